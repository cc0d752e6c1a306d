"""Lists and blocks of numbers: faces, weights, pays and logs."""

from typing import NamedTuple

from xldice.catalogue.cells import Cell, Grid
from xldice.catalogue.ranges import figures, headings, layout
from xldice.catalogue.ranges.figures import Reader
from xldice.catalogue.ranges.layout import Block, Entry, Table
from xldice.cautions import caution
from xldice.core.numbers import Rational
from xldice.errors import BadValue


class Body(NamedTuple):
    """The numbers of a range, under the headings above them, and again on their side under those to their left."""

    down: Table
    across: Table

    @property
    def rows(self) -> Block:
        return self.down.rows

    @property
    def is_block(self) -> bool:
        return len(self.rows) > 1 and self.down.width > 1

    def check_headings(self, name: str, *, among_words: bool = False) -> None:
        for table in self:
            layout.check_headings(table.above, name, among_words=among_words)


def _headed(block: Block, read: Reader) -> Table:
    table = layout.split_headings(block, read)
    for at, row in enumerate(table.above):
        # A heading is not written twice running, as the two blank faces of a die would be.
        repeats = layout.non_blank(row) and layout.values(row) == layout.values(block[(at + 1) % len(block)])
        if repeats or any(figures.is_quoted(entry.value) for entry in row):
            return Table(block[:at], block[at:])
    return table


def body(block: Block, read: Reader) -> Body:
    """Splits a range into its numbers, and the headings above them and to their left."""
    top = _headed(block, read)
    across = _headed(layout.transposed(layout.trimmed(top.rows)), read)
    if not across.rows:
        return Body(Table([], []), Table([], []))
    columns = [line[0].column for line in across.rows]
    above = [[row[column] for column in columns] for row in top.above]
    return Body(Table(above, layout.transposed(across.rows)), across)


def numbers_in(block: Block, name: str, read: Reader) -> list[tuple[Rational, Entry]]:
    """Every number in a block, row by row."""
    found = []
    for row in block:
        for entry in layout.non_blank(row):
            value = read(entry.value)
            found.append((entry.refuse(name) if value is None else value, entry))
    if not found:
        raise BadValue(f"{name} holds no numbers")
    return found


def first_gap(block: Block, kept: list[Entry]) -> Entry | None:
    """The first blank between the heading and the last of the `kept` cells. Spare cells after that are no gap."""
    first, last = kept[0], kept[-1]
    rows, columns = sorted({entry.row for entry in kept}), sorted({entry.column for entry in kept})
    if len(block[0]) == 1 or (len(columns) == 1 and len(rows) > 1):
        cells = [row[first.column] for row in block]
    elif len(rows) == 1:
        cells = block[first.row]
    else:
        cells = [block[row][column] for row in rows for column in columns]
    start = cells.index(first)
    if above := layout.non_blank(cells[:start]):
        start = cells.index(above[-1])
    elif len(block) == 1 or len(block[0]) == 1:
        start = 0
    return next((entry for entry in cells[start : cells.index(last)] if entry.value is None), None)


def _heading(found: Body) -> Cell:
    return found.down.heading(0).value or found.across.heading(0).value


def side_by_side(
    keys: Cell | Grid, amounts: Cell | Grid, names: tuple[str, str], read: Reader, read_key: Reader = figures.face
) -> list[tuple[Rational, Entry, Rational]]:
    """Faces in one range, each with its entry and its number from another. Gaps must match."""
    blocks = [layout.entries(keys), layout.entries(amounts)]
    first, second = body(blocks[0], read_key), body(blocks[1], read)
    listed, right = [e for row in first.rows for e in layout.non_blank(row)], numbers_in(second.rows, names[1], read)
    if len(listed) == len(right) and read_key(listed[-1].value) is None:
        count = len(layout.without_total([[entry] for _, entry in right], listed, names[0], read))
        listed, right = listed[:count], right[:count]
    left = numbers_in([listed], names[0], read_key)

    at_left, at_right = (
        [entry.row * len(block[0]) + entry.column for _, entry in found]
        for found, block in zip((left, right), blocks, strict=True)
    )
    sizes = [len(block) * len(block[0]) for block in blocks]
    # Ranges of different sizes can only differ in their headings or their spare cells.
    shift = 0 if sizes[0] == sizes[1] else at_right[0] - at_left[0]
    if [at + shift for at in at_left] != at_right:
        alone = min(set(at_left) ^ set(at_right))
        has, lacks = (0, 1) if alone in at_left else (1, 0)
        _, entry = (left, right)[has][(at_left, at_right)[has].index(alone)]
        raise BadValue(f"{entry.place} of {names[has]} has no number to match it in {names[lacks]}")

    # The two headings are judged as one row, so that a sure word in either vouches for both.
    pair = [next(iter(layout.non_blank([b.down.heading(0), b.across.heading(0)])), None) for b in (first, second)]
    layout.check_headings([[entry for entry in pair if entry]], names[0 if pair[0] else 1], of_a_table=all(pair))
    weighs = [
        headings.is_one_of(_heading(found), headings.WEIGHT)
        or figures.are_chances([entry.value for _, entry in numbers])
        for found, numbers in ((first, left), (second, right))
    ]
    if weighs == [True, False]:
        caution(f"{names[0]} look like weights or counts: if they are, swap them with {names[1]}")
    return [(key, entry, value) for (key, entry), (value, _) in zip(left, right, strict=True)]
