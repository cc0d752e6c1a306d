"""The faces of a die or the cards of a deck, from cells: numbers, text, or a column of counts for each symbol."""

from typing import NamedTuple

from xldice.catalogue.cells import Cell, Grid, described, tidy
from xldice.catalogue.ranges import figures, headings, layout, lists, weighted
from xldice.catalogue.ranges.layout import Block, Entry, Table
from xldice.cautions import caution
from xldice.core.check.inputs import Shows
from xldice.core.numbers import Rational
from xldice.errors import BadValue

_GAP = "was skipped. If it is a blank face, write 0 there, or - among symbols"
_TWO_RANGES = "write d{@1:@2} with the faces and their weights as two ranges"


class Face(NamedTuple):
    shows: Shows
    """A number, text not yet parsed, or the count of each symbol (0 included) by its heading."""
    weight: Rational
    entry: Entry
    """The face's cell, or the first of its counts."""


def faces(given: Cell | Grid, name: str) -> list[Face]:
    """The faces in the order of the range, which `name` names in a reason."""
    block = layout.entries(given)
    titles, rest = layout.split_titles(block, figures.face)
    if len(rest) > 1 and len(rest[0]) > 1:
        chances = weighted.marked_table(block)
        for lines in (rest, layout.transposed(rest)):
            table = _under_first_row(lines)
            # Chances that sum to 1 are no counts of a symbol, whatever heads them.
            may_decide = not chances or any(headings.is_one_of(entry.value, headings.WEIGHT) for entry in lines[0])
            if may_decide and (found := _by_headings(table, name, is_upright=lines is rest)):
                return found
        if chances:
            return [Face(*row) for row in weighted.weighted_rows(chances, name)]
    cells = [entry for row in rest for entry in layout.non_blank(row)]
    if cells and all(figures.is_words(entry.value, figures.face) for entry in cells):
        if len(rest) > 1 and len(rest[0]) > 1:
            raise BadValue(f"{name} is a block of text: give the faces as one row or one column")
        layout.check_headings(titles, name)
        return _texts(block, cells, name)
    return _numbers(block, name)


def weighted_faces(faces: Cell | Grid, weights: Cell | Grid, names: tuple[str, str]) -> list[tuple[Rational, Rational]]:
    """The faces of one range, each with its weight from another."""
    return [(face, weight) for face, _, weight in lists.side_by_side(faces, weights, names, figures.weight)]


def _under_first_row(block: Block) -> Table:
    """The table under a first row of headings, or an empty one. Faces may be words, so only units join it."""
    if not all(figures.is_words(entry.value, figures.weight) for entry in layout.non_blank(block[0])):
        return Table([], [])
    count = 1
    while count < len(block) and all(headings.is_unit(entry.value) for entry in layout.non_blank(block[count])):
        count += 1
    return Table(block[:count], block[count:])


def _by_headings(table: Table, name: str, *, is_upright: bool) -> list[Face] | None:
    """The faces of a table whose headings tell its columns apart."""
    heads = [table.heading(at).value for at in range(table.width)]
    weights = [at for at, head in enumerate(heads) if headings.is_one_of(head, headings.WEIGHT)]
    notes = [at for at in range(table.width) if layout.is_notes(table.heading(at), table.column(at))]
    if notes and table.width - len(notes) > 1:
        return _by_headings(
            table.only([at for at in range(table.width) if at not in notes]), name, is_upright=is_upright
        )
    others = [at for at in range(table.width) if at not in weights]
    shown = [
        at for at in others if not (headings.is_one_of(heads[at], headings.SIDE) or headings.is_numbering(heads[at]))
    ]
    # Beside nothing but weights or numbering, "Face" heads the faces themselves.
    shown = shown or [at for at in others if not headings.is_numbering(heads[at])][-1:] or others[-1:]
    if len(weights) > 1 or not shown:
        return None
    if len(shown) == 1:
        if weights:
            return [Face(*row) for row in weighted.weighted_rows(table.only(shown + weights), name)]
        numbering = [at for at in others if at not in shown]
        return _numbered(table, shown[0], numbering, name)
    is_marked = len(shown) < table.width
    are_symbols = all(heads[at] is not None and _is_symbol(heads[at]) for at in shown)
    has_counts = any(figures.face(entry.value) is not None for at in shown for entry in table.column(at))
    if not (are_symbols and has_counts and (is_marked or (is_upright and len(table.rows) > 1))):
        return None
    return _symbols(table, shown, weights, name)


def _is_symbol(heading: Cell) -> bool:
    names_a_column = headings.FACE_LIST | headings.THROW | headings.TOTAL | {"value", "values"}
    is_name = not headings.has_digit(heading) and not headings.is_one_of(heading, names_a_column)
    return is_name and any(map(str.isalpha, str(heading)))


def _numbered(table: Table, column: int, numbering: list[int], name: str) -> list[Face] | None:
    """Faces beside their numbering. Under a heading that may mean weights, numbers are not taken for faces."""
    if not all(layout.counts_up(table.column(at)) for at in numbering):
        return None
    cells, heading = layout.non_blank(table.column(column)), table.heading(column).value
    if cells and all(figures.is_words(entry.value, figures.face) for entry in cells):
        found = [Face(figures.label(tidy(str(entry.value))), 1, entry) for entry in cells]
    elif headings.is_one_of(heading, headings.VALUE | headings.SIDE | headings.FACE_LIST):
        found = [Face(face, 1, entry) for face, entry in lists.numbers_in([cells], name, figures.face)]
    else:
        return None
    for entry in table.column(column):
        if entry.value is None:
            entry.caution(name, _GAP)
    return found


def _symbols(table: Table, shown: list[int], weights: list[int], name: str) -> list[Face]:
    """The faces of a table that has a column of counts for each symbol."""
    symbols = [" ".join(tidy(str(table.heading(at).value)).split()) for at in shown]
    spellings = [symbol.casefold() for symbol in symbols]
    for at, spelling in enumerate(spellings):
        if spelling in spellings[:at]:
            table.heading(shown[at]).refuse(name, "a symbol that heads no other column")
    names = table.column(next((at for at in range(table.width) if at not in shown + weights), shown[0]))
    rows = layout.without_total(table.only(shown + weights).rows, names, name, figures.weight)
    found = []
    for row in rows:
        counts = {symbol: _count(entry, name) for symbol, entry in zip(symbols, row, strict=False)}
        weight = figures.weight(row[-1].value) if weights else 1
        found.append(Face(counts, row[-1].refuse(name) if weight is None else weight, row[0]))
    # With no numbering or weight beside it, a face that shows nothing is a blank row.
    if len(shown) == table.width:
        used = {row[0].row for row in rows}
        if gaps := set(range(table.above[-1][0].row + 1, max(used))) - used:
            Entry(None, min(gaps), rows[0][0].column).caution(name, _GAP)
    return found


def _count(entry: Entry, name: str) -> Rational:
    is_none = entry.value is None or (isinstance(entry.value, str) and tidy(entry.value) == "-")
    count = 0 if is_none else figures.face(entry.value)
    return entry.refuse(name, "a count of its symbol") if count is None else count


def _texts(block: Block, cells: list[Entry], name: str) -> list[Face]:
    """The faces of a list of text, less its heading."""
    # A title may stand above the heading.
    heads = [at for at, entry in enumerate(cells[:-1][:3]) if _heads_texts(entry.value)]
    if heads and all(headings.is_known(entry.value) for entry in cells[: heads[0]]):
        cells = cells[heads[0] + 1 :]
    elif heads:
        cells[heads[0]].caution(name, "was read as a face. If it is a heading, start the range there")
    elif set(headings.words(cells[0].value)) & headings.THROW or headings.names_dice(cells[0].value):
        cells[0].caution(name, 'was read as a face. If it is a heading, write "Face" there')
    if gap := lists.first_gap(block, cells):
        gap.caution(name, _GAP)
    return [Face(figures.label(tidy(str(entry.value))), 1, entry) for entry in cells]


def _heads_texts(value: Cell) -> bool:
    return tidy(str(value)).casefold().rstrip(":") in headings.FACE_LIST


def _numbers(block: Block, name: str) -> list[Face]:
    """The faces of a list or a block of numbers, less its headings and totals."""
    body = lists.body(block, figures.face)
    totals = {
        (entry.row, entry.column)
        for table, other in (body, body[::-1])
        for row in table.rows[len(layout.without_total(table.rows, other.headings(), name, figures.face)) :]
        for entry in row
    }
    cells = [entry for row in body.rows for entry in layout.non_blank(row) if (entry.row, entry.column) not in totals]
    if not cells:
        raise BadValue(f"{name} holds no numbers")
    found = []
    for entry in cells:
        # Among numbers, bare text is more often a slip than a face.
        shows = figures.label(str(entry.value)) if figures.is_quoted(entry.value) else figures.face(entry.value)
        found.append(Face(entry.refuse(name) if shows is None else shows, 1, entry))
    if body.is_block:
        _check_block(body, name)
    body.check_headings(name, among_words=True)
    if gap := lists.first_gap(block, cells):
        gap.caution(name, _GAP)
    return found


def _check_block(body: lists.Body, name: str) -> None:
    """Refuses or cautions a block of faces whose columns or rows may be different things."""
    lines = [head for table in body for at in range(table.width) if (head := table.heading(at)).value is not None]
    heads = [tidy(str(head.value)).lower() for head in lines]
    if len(heads) == 2 and heads[0] != heads[1]:
        raise BadValue(
            f"{name} has two lists, {described(lines[0].value)} and {described(lines[1].value)}: "
            f"give only the faces, or {_TWO_RANGES}"
        )
    has_numbering = any(len(table.rows) > 2 and layout.counts_up(table.column(0)) for table in body)
    if len(set(heads)) > 2 or has_numbering or 2 in (len(body.rows), body.down.width):
        caution(
            f"{name}: every number from {body.rows[0][0].place} to {body.rows[-1][-1].place} of the range was read as "
            f"a face. If some number or weigh the others, give only the faces, or {_TWO_RANGES}"
        )
