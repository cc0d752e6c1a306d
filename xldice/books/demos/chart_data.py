"""The sheet that holds the points of a workbook's charts, since a chart cannot follow a table that grows."""

from collections.abc import Sequence
from dataclasses import dataclass

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xldice.books.demos import style
from xldice.books.demos.page import Page

POINTS = 300
"""The most points that a line has."""
_TOP, _WIDTH = 8, 12


@dataclass(frozen=True)
class Column:
    """A column of the chart data. Its points count from 0, and its addresses have no sheet name."""

    letter: str
    points: int

    def cell(self, point: int) -> str:
        return f"{self.letter}{_TOP + point}"

    def cells(self, up: int = 0) -> str:
        """The range of its points, moved `up` rows."""
        return f"{self.cell(-up)}:{self.cell(self.points - 1 - up)}"


class ChartData:
    """Columns are added from left to right. Formulas are given without their "="."""

    def __init__(self, book: Workbook) -> None:
        subtitle = "The points of each line, picked from its table. There is nothing to change here."
        self.page = Page(book, "Chart data", "What the charts draw", subtitle, [_WIDTH] * 12)
        self.page.freeze(f"A{_TOP}")
        self.page.sheet.sheet_properties.tabColor = style.FAINT
        self._used = 1
        self._numbers = self._next("Point", POINTS)
        self.page.texts(self._numbers.cells(), range(POINTS), style.figure(style.WHOLE))

    def point_numbers(self, points: int = POINTS) -> str:
        """The range that holds 0, 1, 2 and so on."""
        return Column(self._numbers.letter, points).cells()

    def array(self, header: str, formula: str, number: str, points: int = POINTS) -> Column:
        """Adds a column that one array formula fills."""
        column = self._next(header, points)
        self.page.array(column.cells(), f"={formula}", style.figure(number).but(shrink=True))
        return column

    def series(self, header: str, formula: str, number: str, points: int = POINTS) -> str:
        """As `array`, but gives the range as a chart names it."""
        return self.page.ref(self.array(header, formula, number, points).cells())

    def formulas(self, header: str, formulas: Sequence[str], number: str) -> Column:
        """Adds a column with a formula for each point."""
        column = self._next(header, len(formulas))
        for point, formula in enumerate(formulas):
            self.page.formula(column.cell(point), f"={formula}", style.figure(number).but(shrink=True))
        return column

    def above_next(self, row: int, formula: str, label: str) -> str:
        """Puts one number in row 5 or 6, over the column that is added next, and gives its address."""
        letter = get_column_letter(self._used + 1)
        look = style.NOTE.but(align="right", number=f'"{label} "General', shrink=True)
        self.page.array(f"{letter}{row}", f"={formula}", look)
        return f"${letter}${row}"

    def _next(self, header: str, points: int) -> Column:
        self._used += 1
        column = Column(get_column_letter(self._used), points)
        self.page.sheet.column_dimensions[column.letter].width = _WIDTH
        if self._used > 2:
            self.page.paint(f"{column.letter}1:{column.letter}2", style.TITLE)
        self.page.text(column.cell(-1), header, style.HEADER)
        self.page.colour_if(column.cells(), f"ISNA({column.cell(0)})", style.FAINT)
        return column
