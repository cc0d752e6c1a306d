"""The rule that every range is read by: its titles, headings, totals, numbering and direction.

docs/ranges.md states the rule for users. The functions that find a layout raise no caution, so that a layout can be
tried and given up. `check_headings` and `without_total` are for the layout that is kept.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, NoReturn

from xldice.catalogue.cells import Cell, Grid, as_grid, described
from xldice.catalogue.ranges import figures, headings
from xldice.catalogue.ranges.figures import Reader
from xldice.cautions import caution
from xldice.errors import BadValue, DiceError

_DECIMAL_POINT = re.compile(r"[0-9]\.[0-9]")
_THOUSANDS_POINT = re.compile(r"[-+$€£ ]*[1-9][0-9]{0,2}\.[0-9]{3}[$€£ ]*")
READ_AS_LABEL = "was read as a label. If it is an amount, write the number by itself"


class Entry(NamedTuple):
    """A cell and its place in the range that the user gave."""

    value: Cell
    row: int
    column: int

    @property
    def place(self) -> str:
        return f"row {self.row + 1}, column {self.column + 1}"

    def refuse(self, name: str, wanted: str = "a number") -> NoReturn:
        raise BadValue(f"{name}: {self.place} of the range must be {wanted}, but it is {described(self.value)}")

    def caution(self, name: str, advice: str) -> None:
        caution(f"{name}: {self.place} of the range, {described(self.value)}, {advice}")


Block = list[list[Entry]]


class Table(NamedTuple):
    """Rows of data, and the rows of titles, headings and units that stand above them."""

    above: Block
    rows: Block

    def heading(self, column: int) -> Entry:
        """The nearest words above a column. A blank entry if there are none."""
        first = self.rows[0][column]
        over = [row[column] for row in reversed(self.above) if row[column].value is not None]
        named = [entry for entry in over if not headings.is_unit(entry.value)]
        return (named or over or [first._replace(value=None)])[0]

    def headings(self) -> list[Entry]:
        return [self.heading(at) for at in range(self.width)]

    def column(self, column: int) -> list[Entry]:
        return [row[column] for row in self.rows]

    def only(self, columns: Sequence[int]) -> "Table":
        above, rows = ([[row[at] for at in columns] for row in block] for block in self)
        return Table(above, rows)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0


def placed(given: Cell | Grid) -> Block:
    """Every cell with its place. An error value is left as it is."""
    grid = as_grid(given)
    return [[Entry(value, row, column) for column, value in enumerate(cells)] for row, cells in enumerate(grid)]


def entries(given: Cell | Grid) -> Block:
    """Every cell with its place. An error value among them is raised."""
    block = placed(given)
    for row in block:
        for entry in row:
            if isinstance(entry.value, DiceError):
                raise DiceError(str(entry.value), entry.value.code)
    if isinstance(given, list):
        _caution_thousands([entry for row in block for entry in row if isinstance(entry.value, str)])
    return block


def _caution_thousands(texts: list[Entry]) -> None:
    """The text "1.000" is 1, but a thousand where decimals take a comma. Another decimal point settles it."""
    pointed = [entry for entry in texts if _DECIMAL_POINT.search(str(entry.value))]
    if pointed and all(_THOUSANDS_POINT.fullmatch(str(entry.value)) for entry in pointed):
        caution(
            f"{pointed[0].place} of a range holds the text {described(pointed[0].value)}, whose point was read as a "
            "decimal point. If it parts thousands, leave it out"
        )


def transposed(block: Block) -> Block:
    return [list(line) for line in zip(*block, strict=True)]


def non_blank(line: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in line if entry.value is not None]


def values(line: Sequence[Entry]) -> list[Cell]:
    return [entry.value for entry in line]


def trimmed(block: Block) -> Block:
    """The block less its blank rows and columns."""
    rows = [row for row in block if non_blank(row)]
    used = [at for at in range(len(rows[0]) if rows else 0) if any(row[at].value is not None for row in rows)]
    return rows if rows and len(used) == len(rows[0]) else [[row[at] for at in used] for row in rows]


def is_heading(value: Cell, read: Reader) -> bool:
    """Whether the cell may be part of a heading row: blank, or words that `read` makes nothing of."""
    return headings.may_head(value) and read(value) is None if isinstance(value, str) else value is None


def split_titles(block: Block, read: Reader) -> tuple[Block, Block]:
    """The titles, which are words alone in their row above a wider table, and the rest, trimmed."""
    block = trimmed(block)
    count = 0
    for row in block[:-1] if block and len(block[0]) > 1 else ():
        alone = non_blank(row)
        if len(alone) > 1 or not is_heading(alone[0].value, read):
            break
        if alone[0] is not row[0] and headings.is_one_of(alone[0].value, headings.WEIGHT):
            break
        count += 1
    return (block[:count], trimmed(block[count:])) if count else ([], block)


def split_headings(block: Block, read: Reader) -> Table:
    """Splits off the leading rows that hold only words."""
    count = 0
    while count < len(block) and all(is_heading(entry.value, read) for entry in block[count]):
        count += 1
    return Table(block[:count], block[count:])


def either_way(block: Block, read: Reader) -> Iterator[tuple[Block, Table]]:
    """The titles and the table, as it stands and then transposed."""
    titles, rest = split_titles(block, read)
    yield titles, split_headings(rest, read)
    yield titles, split_headings(transposed(rest), read)


def _is_data(texts: list[Entry], of_a_table: bool) -> bool:
    """Whether words with an amount among them cannot be a title ("Blackjack pays 3 to 2") or headings ("1 coin")."""
    starts_with_amount = headings.is_amount(texts[0].value) and len(headings.words(texts[0].value)) <= 2
    if not of_a_table:
        return len(texts) == 1 and starts_with_amount
    return len(texts) > 1 and (starts_with_amount or any(headings.has_odds(entry.value) for entry in texts))


def check_headings(above: Block, name: str, *, among_words: bool = False, of_a_table: bool = False) -> None:
    """Refuses or cautions what was taken for a heading but could be data, from the nearest row up to a sure heading.

    Several words side by side are a heading row, unless the data holds words too (`among_words`). In a table, such a
    row with an amount in it is a row gone wrong. Over a block of numbers it may be dates, such as "1 May".
    """
    for row in reversed(above):
        texts = [entry for entry in non_blank(row) if not headings.is_unit(entry.value)]
        amounts = [entry for entry in texts if headings.is_amount(entry.value)]
        is_known = any(headings.is_known(entry.value) for entry in texts)
        if amounts and not is_known and _is_data(texts, of_a_table):
            found = " beside ".join(described(entry.value) for entry in texts[:2])
            raise BadValue(
                f"{name}: {amounts[0].place} of the range holds {found}, which is neither a heading nor data that can "
                "be read: write each number by itself, or leave a heading out of the range"
            )
        if not texts:
            continue
        has_figure = of_a_table and headings.has_digit(texts[0].value)
        if not amounts and (is_known or (len(texts) > 1 and not among_words and not has_figure)):
            return
        (amounts or texts)[0].caution(
            name, "was taken for a heading. If it is data, write it as a number. If not, leave it out of the range"
        )


def without_total(rows: Block, names: Sequence[Entry], name: str, read: Reader) -> Block:
    """The rows less the last, if the last of their `names` calls it a total. It must then add up."""
    if len(rows) < 2 or not headings.starts_total((last := names[-1]).value):
        return rows
    for *parts, total in zip(*([figures.as_float(entry.value, read) for entry in row] for row in rows), strict=True):
        added = sum(part for part in parts if not math.isnan(part))
        if not math.isnan(total) and not math.isclose(total, added, rel_tol=figures.ROUNDING):
            refuse_total(last, name)
    if not headings.is_total(last.value):
        last.caution(name, "was taken for a total and left out. If it is an outcome, give it another name")
    return rows[:-1]


def refuse_total(entry: Entry, name: str) -> NoReturn:
    raise BadValue(f"{name}: {entry.place} of the range looks like a total but does not add up: leave it out")


def steps(line: Sequence[Entry]) -> list[float]:
    """The differences between the filled cells of a line, which are NaN beside text."""
    return [b - a for a, b in pairwise(figures.as_float(entry.value, figures.face) for entry in non_blank(line))]


def counts_up(line: Sequence[Entry]) -> bool:
    """Whether a line rises by 1 from each cell to the next."""
    return set(steps(line)) == {1}


def numbers_rows(heading: Entry, line: Sequence[Entry]) -> bool:
    """Whether a column only numbers its rows: its heading says so, and it rises or falls all the way."""
    if not headings.is_numbering(heading.value):
        return False
    found = steps(line)
    if len(found) < 3:
        return set(found) == {1}
    return all(step >= 1 for step in found) or all(step <= -1 for step in found)


def is_notes(heading: Entry, line: Sequence[Entry]) -> bool:
    """Whether a column is headed as notes, and holds only words."""
    is_words = (figures.is_words(entry.value, figures.pay) for entry in non_blank(line))
    return headings.is_one_of(heading.value, headings.NOTES) and all(is_words)


def without_asides(table: Table, least: int) -> Table:
    """The table less the columns that only number its rows or hold notes, so long as `least` columns are left."""
    lines = [(table.heading(at), table.column(at)) for at in range(table.width)] if table.above else []
    kept = [at for at, line in enumerate(lines) if not (numbers_rows(*line) or is_notes(*line))]
    return table.only(kept) if least <= len(kept) < table.width else table
