"""A table of outcomes and weights: two columns or rows, or one of the tables that our functions give."""

import math
from collections.abc import Callable
from typing import NamedTuple

from xldice.catalogue.cells import Cell, Grid
from xldice.catalogue.ranges import figures, headings, layout
from xldice.catalogue.ranges.figures import ROUNDING
from xldice.catalogue.ranges.layout import Block, Entry, Table
from xldice.core.numbers import Rational
from xldice.core.values import Outcome

IsRoll = Callable[[str], bool]
_OUTCOME = headings.VALUE | headings.FACE_LIST | headings.THROW


class Weighted(NamedTuple):
    """An outcome, its weight, and the cell that holds the outcome."""

    outcome: Outcome
    weight: Rational
    entry: Entry


def _result_columns(rows: Block) -> tuple[int, int] | None:
    """Where the outcomes and the weights stand in a DICE_DIST table or a table of returns."""
    if len(rows[0]) not in (4, 5):
        return None
    ends = [end for row in rows if not math.isnan(sum(end := [figures.as_float(entry.value) for entry in row[-3:]]))]
    if not ends:
        return None
    # In a DICE_DIST table, "at least" and "at most" overlap by "exactly".
    if len(rows[0]) == 4 and all(abs(least + most - exactly - 1) <= ROUNDING for exactly, least, most in ends):
        return 0, 1
    # A table of returns ends in probability, net win and their product. As a roll it is the bet.
    is_returns = all(math.isclose(chance * win, part, abs_tol=ROUNDING * abs(win)) for chance, win, part in ends)
    return (-2, -3) if is_returns and abs(sum(end[0] for end in ends) - 1) <= ROUNDING else None


def _holds_chances(table: Table, column: int) -> bool:
    """Whether the column sums to 1, apart from a total."""
    has_total = any(headings.starts_total(entry.value) for entry in table.rows[-1])
    return figures.are_chances(layout.values(table.column(column))[: -1 if has_total else None])


def _is_headed_weight(table: Table, column: int) -> bool:
    return headings.is_one_of(table.heading(column).value, headings.WEIGHT)


def marked_table(block: Block) -> Table | None:
    """Outcomes and weights, if the range shows which is which: by a heading, or by chances that sum to 1."""
    tables = [(titles, layout.without_asides(table, 2)) for titles, table in layout.either_way(block, figures.weight)]
    for last in (True, False):
        for titles, table in tables:
            if not table.rows:
                continue
            columns = (0, 1) if table.width == 2 else _result_columns(table.rows)
            if not columns or (table.width != 2 and not last):
                continue
            outcomes, weights = columns if last else columns[::-1]
            if _holds_chances(table, weights) or _is_headed_weight(table, weights):
                found = table.only([outcomes, weights])
                return found if found.above else Table([_title(row) for row in titles], found.rows)
    return None


def _title(row: list[Entry]) -> list[Entry]:
    """A title as a heading row of two columns."""
    [entry] = layout.non_blank(row)
    return [entry, entry._replace(value=None)]


def _is_roll(value: Cell, is_roll: IsRoll) -> bool:
    return isinstance(value, str) and figures.weight(value) is None and is_roll(value)


def _starts_rolls(beside: Entry, below: Block, is_roll: IsRoll) -> bool:
    """Whether a roll in the second column is one of a list of rolls, rather than the heading of its chances."""
    if _is_roll(beside.value, is_roll) or any(_is_roll(row[1].value, is_roll) for row in below):
        return True
    is_named = beside.value is not None and not headings.is_known(beside.value)
    return is_named and all(figures.is_words(row[0].value, figures.face) for row in below)


def _upright(block: Block, is_roll: IsRoll) -> Table | None:
    """The outcomes and weights in any two columns, or in a table that one of our functions gave. Otherwise None."""
    if not 2 <= len(block[0]) <= 8:
        return None
    block = [row for row in block if layout.non_blank(row)]
    while block and len(block[0]) > 2 and all(row[-1].value is None for row in block):
        block = [row[:-1] for row in block]
    count = 0
    for first, second, *_ in block:
        if not (layout.is_heading(first.value, figures.weight) and layout.is_heading(second.value, figures.weight)):
            break
        if _is_roll(second.value, is_roll) and _starts_rolls(first, block[count + 1 :], is_roll):
            break
        count += 1
    table = Table(block[:count], block[count:])
    if table.width == 2:
        return table.only([1, 0]) if _weights_come_first(table) else table
    columns = _result_columns(table.rows) if table.rows else None
    return table.only(columns) if columns else None


def _weights_come_first(table: Table) -> bool:
    if _is_headed_weight(table, 1) or _holds_chances(table, 1):
        return False
    if not _is_headed_weight(table, 0):
        return _holds_chances(table, 0) and all("%" in str(entry.value) for entry in table.column(0)[:2])
    if headings.words(table.heading(0).value) == ("count",) and headings.is_one_of(
        table.heading(1).value, headings.PRIZE
    ):
        # As likely a count of hits and what it pays.
        return False
    has_labels = all(figures.is_words(entry.value, figures.weight) for entry in table.column(1))
    return has_labels or _holds_chances(table, 0) or headings.is_one_of(table.heading(1).value, _OUTCOME)


def _table(block: Block, is_roll: IsRoll) -> Table | None:
    if len(block[0]) < 2:
        return None

    def without_rolls(table: Table | None) -> Table | None:
        has_rolls = table and any(_is_roll(entry.value, is_roll) for row in table.rows for entry in row)
        return None if has_rolls else table

    return without_rolls(_upright(block, is_roll)) or without_rolls(marked_table(block))


def is_table(grid: Grid, is_roll: IsRoll) -> bool:
    """Whether a range given as a roll is one roll's outcomes and weights, rather than many rolls to sweep."""
    return _table(layout.placed(grid), is_roll) is not None


def is_distribution(grid: Grid) -> bool:
    """Whether the range shows itself to be outcomes and their chances or weights."""
    return len(grid) > 1 and len(grid[0]) > 1 and marked_table(layout.placed(grid)) is not None


def may_be_table(grid: Grid) -> bool:
    """Whether a range that is swept is two lines of numbers, which could be outcomes and weights."""
    block = layout.trimmed(layout.placed(grid))
    is_two_lines = len(block) > 1 and min(len(block), len(block[0])) == 2
    return is_two_lines and not any(math.isnan(figures.as_float(entry.value)) for row in block for entry in row)


def weighted_rows(table: Table, name: str) -> list[Weighted]:
    """The rows of a table of two columns, less its total. An outcome in words is its text."""
    has_labels = any(figures.is_words(entry.value, figures.face) for entry in table.column(0)[:-1])
    layout.check_headings(table.above, name, among_words=has_labels, of_a_table=True)
    count = len(layout.without_total([[right] for _, right in table.rows], table.column(0), name, figures.weight))
    found = []
    for left, right in table.rows[:count]:
        outcome: Outcome | None = figures.face(left.value)
        if figures.is_words(left.value, figures.face):
            if headings.is_total(left.value):
                layout.refuse_total(left, name)
            outcome = figures.label(str(left.value))
        if outcome is None:
            left.refuse(name)
        weight = figures.weight(right.value)
        found.append(Weighted(outcome, right.refuse(name) if weight is None else weight, left))
    if not all(isinstance(row.outcome, str) for row in found):
        for row in found:
            if isinstance(row.outcome, str) and headings.is_amount(row.entry.value):
                row.entry.caution(name, layout.READ_AS_LABEL)
    _caution_summary(found, name)
    return found


def _caution_summary(rows: list[Weighted], name: str) -> None:
    """Cautions a last row that looks like a total or a mean. It stays, since a total is known by its word."""
    *others, last = rows
    if len(others) < 2 or not isinstance(last.outcome, str) or figures.is_quoted(last.entry.value):
        return
    rest, weight = sum(figures.as_float(row.weight) for row in others), figures.as_float(last.weight)
    stands_out = abs(rest - 1) <= ROUNDING or not any(isinstance(row.outcome, str) for row in others)
    sums_up = math.isclose(rest, weight, rel_tol=ROUNDING) or headings.is_one_of(last.outcome, headings.AVERAGE)
    if stands_out and sums_up and abs(rest + weight - 1) > ROUNDING:
        last.entry.caution(name, "was read as an outcome. If it is a total or a mean, leave that row out")


def _caution_direction(table: Table, name: str) -> None:
    if _is_headed_weight(table, 1) or _holds_chances(table, 1):
        return
    if _is_headed_weight(table, 0) or _holds_chances(table, 0):
        advice = 'was read as an outcome. If that column holds the weights, head the columns "Weight" and "Outcome"'
        table.rows[0][0].caution(name, advice)
    elif len(table.rows) == 2 and figures.are_chances(layout.values(table.rows[1])):
        advice = 'was read as an outcome. If that row holds the chances, head the rows "Outcome" and "Chance"'
        table.rows[1][0].caution(name, advice)


def outcomes(grid: Grid, name: str, is_roll: IsRoll) -> list[tuple[Outcome, Rational]]:
    """Each outcome and its weight, in a range for which `is_table` holds."""
    table = _table(layout.entries(grid), is_roll)
    assert table
    rows = weighted_rows(table, name)
    first_label = None
    for row in rows:
        if isinstance(row.outcome, str):
            first_label = first_label or row.entry
        elif first_label:
            # Our tables list labels last, so text above a number is a slip.
            first_label.refuse(name, "a number, since labels come after all the numbers")
    _caution_direction(table, name)
    return [(row.outcome, row.weight) for row in rows]
