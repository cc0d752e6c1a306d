"""A log of real rolls, or a tally of them, as how often each outcome came up."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from xldice.catalogue.cells import Cell, Grid, described
from xldice.catalogue.ranges import figures, headings, layout, lists
from xldice.catalogue.ranges.figures import Reader
from xldice.catalogue.ranges.layout import Block, Entry, Table
from xldice.core.values import Outcome, shown
from xldice.errors import BadValue

# Five rolls of a fair d6 count up once in 3,888 tries: rare at the edge of a log, but not among hundreds of rows.
_NUMBERING_AT_EDGE, _NUMBERING_ANYWHERE = 5, 10
_MAY_NUMBER = headings.THROW | {"number", "n"}


def _numbering(table: Table, read: Reader, possible: Collection[Outcome]) -> list[int]:
    """The columns that only number the rolls."""
    found = []
    rising = {at for at in range(table.width) if layout.counts_up(table.column(at))}
    long = [at for at in rising if len(layout.non_blank(table.column(at))) >= _NUMBERING_AT_EDGE]
    for at in range(table.width):
        heading, line = table.heading(at), layout.non_blank(table.column(at))
        from_one = at in rising and len(line) > 2 and read(line[0].value) == 1
        named = headings.words(heading.value)
        if layout.numbers_rows(heading, line) or (from_one and named and ("#" in named or named[-1] in _MAY_NUMBER)):
            found.append(at)
        elif long == [at] and (at in (0, table.width - 1) or len(line) >= _NUMBERING_ANYWHERE):
            found.append(at)
            if all(read(entry.value) in possible for entry in line):
                line[0].caution(
                    "rolls",
                    'starts a count that was left out as numbering. Head it "#" if it is. If it lists the faces of '
                    "a tally, give the tally as counts",
                )
        elif line and ((from_one and at == 0) or headings.is_numbering(heading.value)):
            line[0].caution("rolls", "and the rest of its line were read as rolls. If they number them, leave them out")
    return found if len(found) < table.width else []


def _not_rolls(table: Table, read: Reader, possible: Collection[Outcome]) -> list[Entry]:
    """The cells of the columns that number the rolls, add them up or hold notes."""
    for heading in table.headings():
        first_word = "".join(headings.words(heading.value)[:1])
        if headings.is_one_of(heading.value, headings.WEIGHT) or first_word in headings.WEIGHT - {"%"}:
            raise BadValue(
                f"rolls holds a tally, {described(heading.value)} at {heading.place}: "
                "give the faces as rolls, and the tally as counts"
            )
    asides = _numbering(table, read, possible)
    asides += [at for at in range(table.width) if layout.is_notes(table.heading(at), table.column(at))]
    left_out = [entry for at in asides for entry in table.column(at)]
    table = table.only([at for at in range(table.width) if at not in asides])
    names = table.headings()
    # Beside a single other column, "Total" may well head the rolls themselves.
    if table.width > 2 and headings.is_total(names[-1].value):
        layout.without_total(layout.transposed(table.rows), names, "rolls", figures.face)
        totals = layout.non_blank(table.column(-1))
        left_out += totals
        if all(read(entry.value) in possible for entry in totals):
            names[-1].caution("rolls", "heads totals, which were left out. To test those, give only them")
        names.pop()
    for heading in names if len(names) > 1 else ():
        if headings.is_one_of(heading.value, headings.TOTAL | headings.AVERAGE | headings.SETTING):
            heading.caution("rolls", "heads numbers that were read as rolls. If they are not, leave them out")
    return left_out


def _log(rolls: Cell | Grid, read: Reader, possible: Collection[Outcome]) -> Block:
    """The cells of a log that are rolls."""
    body = lists.body(layout.entries(rolls), read)
    body.check_headings("rolls")
    # A single list has no other line to number or add up, unless its cells are named one by one.
    tables = [table for table in body if body.is_block or len(layout.non_blank(table.headings())) > 1]
    left_out = {(entry.row, entry.column) for table in tables for entry in _not_rolls(table, read, possible)}
    return [[entry for entry in row if (entry.row, entry.column) not in left_out] for row in body.rows]


def tallies(rolls: Cell | Grid, counts: Cell | Grid, outcomes: Sequence[Outcome]) -> Counter[Outcome]:
    """How often each outcome came up: in a log, or by the `counts` beside the faces in `rolls`."""
    possible = set(outcomes)
    labels = {outcome.casefold(): outcome for outcome in outcomes if isinstance(outcome, str)}

    def read(value: Cell) -> Any:
        number = figures.face(value)
        return labels.get(figures.label(value).casefold()) if number is None and isinstance(value, str) else number

    if counts is None:
        logged = [(face, entry, 1) for face, entry in lists.numbers_in(_log(rolls, read, possible), "rolls", read)]
    else:
        logged = lists.side_by_side(rolls, counts, ("rolls", "counts"), figures.tally, read)  # type: ignore[assignment]
    tally: Counter[Outcome] = Counter()
    for face, entry, count in logged:
        if not isinstance(count, int) or count < 0:
            raise BadValue(f"the count of {shown(face)} must be a whole number, 0 or more, but it is {shown(count)}")
        if count and face not in possible:
            raise BadValue(
                f"rolls: {entry.place} of the range holds {described(entry.value)}, which the die cannot show"
            )
        tally[face] += count
    if not tally.total():
        raise BadValue("the counts are all 0, so there are no rolls to test")
    return tally
