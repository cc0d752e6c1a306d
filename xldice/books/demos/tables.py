"""Tables whose length follows the inputs, and charts that show all of one."""

from collections.abc import Sequence
from dataclasses import dataclass

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xldice import limits
from xldice.books.demos import style
from xldice.books.demos.page import Page

POINTS = 600
"""How many points a line on a chart has."""
DISTRIBUTION = [("Outcome", style.GENERAL), *((view, style.CHANCE) for view in ("Exactly", "At least", "At most"))]
"""The columns of DICE_DIST."""
_REFUSED = "xldice refused an input. Type =DICE_WHY() in a free cell to read why."
_CUT = "A table is cut short or out of date: "


@dataclass(frozen=True)
class Table:
    page: Page
    left: int
    top: int
    warning: str
    """The cell that says when the table is not whole."""

    @property
    def corner(self) -> str:
        return self.page.ref(f"{get_column_letter(self.left)}{self.top}")

    def column(self, first: int, last: int = 0) -> str:
        """One whole column of the sheet or several, where 1 is the table's first. Only text stands above a table."""
        left, right = (get_column_letter(self.left + number - 1) for number in (first, last or first))
        return self.page.ref(f"{left}:{right}")


def growing_table(
    page: Page,
    left: int,
    row: int,
    call: str,
    columns: Sequence[tuple[str, str]],
    *,
    all_numbers: bool = True,
    unused: str = "",
) -> Table:
    """A warning in `row`, headers under it, and then the call's result, with nothing below. Columns count from A = 1.

    `call` is one function of ours and nothing more, since that is all that the Calc extension resizes. Excel before
    2021 resizes nothing, so the warning compares the rows on the sheet with the rows of the result. `columns` are
    header and number format, with no headers if the result brings its own. Its second column is counted. While the
    formula `unused` holds, the call has nothing to work on, and its error value is no cause for a warning.
    """
    own_headers = not any(header for header, _ in columns)
    first, last = get_column_letter(left), get_column_letter(left + len(columns) - 1)
    for place, (_, number) in enumerate(columns, left):
        style.PLAIN.but(align="right", number=number, shrink=True).apply(
            page.sheet.column_dimensions[get_column_letter(place)]
        )
    page.headers(f"{first}{row + 1}:{last}{row + 1}", [header or None for header, _ in columns], left=0)
    if own_headers:
        page.spill(f"{first}{row + 1}", f"={call}", style.HEADER)
    else:
        page.spill(f"{first}{row + 2}", f"={call}", style.PLAIN.but(align="right", number=columns[0][1]))
    table = Table(page, left, row + 2, page.ref(f"{first}{row}"))
    counted = table.column(2)
    if own_headers and all_numbers:
        # Calc warns of a formula that reads the headers of a long result.
        second = get_column_letter(left + 1)
        counted = f"{second}{table.top}:{second}{table.top + limits.RESULT_ROWS}"
    shown = f"COUNT({counted})" if all_numbers else f"COUNTA({counted})-1"
    whole = f"ROWS({call})={shown}" + "+1" * own_headers
    if own_headers:
        across = f"{first}{table.top}:{last}{table.top}"
        whole = f"AND({whole},OR(ROWS({call})=1,COLUMNS({call})=SUM(ISNUMBER({across})+ISTEXT({across}))))"
    cut = f'"{_CUT}enter {page.sheet.title}!{first}{row + 2 - own_headers} again over "&ROWS({call})&" rows."'
    check = f'IF(ISERROR(INDEX({call},1,1)),"{_REFUSED}",IF({whole},"",{cut}))'
    page.formula(f"{first}{row}", f'=IF({unused},"",{check})' if unused else f"={check}", style.WARNING)
    if unused:
        # Calc keeps the table's size, and fills it with the error value.
        corner = f"{first}{row + 2 - own_headers}"
        page.colour_if(f"{corner}:{last}{limits.RESULT_ROWS}", f"ISERROR({corner})", style.FAINT)
    return table


@dataclass(frozen=True)
class Column:
    """Cells of the chart data, as that sheet names them."""

    letter: str
    top: int
    points: int

    def cell(self, point: int) -> str:
        return f"{self.letter}{self.top + point}"

    def cells(self, back: int = 0) -> str:
        """All of them, or for each the cell that is `back` rows above it."""
        return f"{self.cell(-back)}:{self.cell(self.points - 1 - back)}"


class ChartData:
    """A sheet of lines to chart, each of at most `POINTS` points.

    A chart cannot follow a spill in every program, so each line spreads its points over however many rows its table
    has. A short table gives the same row several times, which draws nothing extra.
    """

    _TOP = 8

    def __init__(self, book: Workbook, columns: int) -> None:
        subtitle = "The points of each line, picked from its table. There is nothing to change here."
        self.page = Page(book, "Chart data", "What the charts draw", subtitle, [12] * max(columns, 10))
        self.page.freeze(f"A{self._TOP}")
        self.page.sheet.sheet_properties.tabColor = style.FAINT
        self._used = 2
        self.page.text("B7", "Point", style.HEADER)
        self.page.texts(self.points(), range(POINTS), style.figure(style.WHOLE))

    def points(self, count: int = POINTS) -> str:
        """The cells that number the points from 0."""
        return Column("B", self._TOP, count).cells()

    def _next(self, header: str, points: int) -> Column:
        self._used += 1
        column = Column(get_column_letter(self._used), self._TOP, points)
        self.page.text(column.cell(-1), header, style.HEADER)
        self.page.colour_if(column.cells(), f"ISNA({column.cell(0)})", style.FAINT)
        return column

    def column(self, header: str, formula: str, number: str, points: int) -> Column:
        """Filled by one array formula."""
        column = self._next(header, points)
        self.page.array(column.cells(), f"={formula}", style.figure(number).but(shrink=True))
        return column

    def cells(self, header: str, formulas: Sequence[str], number: str) -> Column:
        """A column with a formula for each point."""
        column = self._next(header, len(formulas))
        for point, formula in enumerate(formulas):
            self.page.formula(column.cell(point), f"={formula}", style.figure(number))
        return column

    def add(self, header: str, formula: str, number: str = style.CHANCE, points: int = POINTS) -> str:
        """As `column`, but gives its range as a chart names it."""
        return self.page.ref(self.column(header, formula, number, points).cells())

    def above(self, row: int, formula: str, label: str) -> str:
        """One number in row 5 or 6, over the next column. Gives its cell."""
        letter = get_column_letter(self._used + 1)
        self.page.array(f"{letter}{row}", f"={formula}", style.NOTE.but(align="right", number=f'"{label} "General'))
        return f"${letter}${row}"

    def rows(self, table: Table, first: str = "", last: str = "") -> "Rows":
        """Picks evenly from rows `first` to `last` of the table's sheet, or from the whole table.

        A roll's chances need a `curves.Curve`, which keeps their peaks and gaps.
        """
        start = self.above(5, first or f"ROW({table.corner})", "from row")
        end = self.above(6, last or f"ROW({table.corner})+COUNT({table.column(2)})-1", "to row")
        picks = self.add("Row", f"{start}+ROUND({self.points()}*({end}-{start})/{POINTS - 1},0)", style.WHOLE)
        count = f"({self.page.ref(end)}-{self.page.ref(start)}+1)"
        return Rows(self, table, picks, count)


@dataclass(frozen=True)
class Rows:
    data: ChartData
    table: Table
    picks: str
    count: str

    def of(self, column: int) -> str:
        return f"INDEX({self.table.column(column)},{self.picks})"

    def line(self, header: str, column: int, number: str = style.CHANCE) -> str:
        """A label such as 'crit' has no place on an axis, and #N/A is what a chart passes over."""
        return self.data.add(header, f"IF(ISNUMBER({self.of(1)}),{self.of(column)},NA())", number)


def chart_notes(page: Page, at: str, *drawn: Rows, warnings: Sequence[str] = ()) -> None:
    """Under a chart: says if a table behind it is not whole, or has more rows than the chart has points."""
    most = f"MAX({','.join(rows.count for rows in drawn)})"
    sampled = f'"Drawn through {POINTS} of "&{most}&" outcomes, so a narrow peak may be missing."'
    note = f'IFERROR(IF({most}>{POINTS},{sampled},""),"")'
    note_under_chart(page, at, note, [*(rows.table.warning for rows in drawn), *warnings])


def note_under_chart(page: Page, at: str, formula: str, warnings: Sequence[str]) -> None:
    """The first of the formulas in `warnings` that says anything, in red, or else a note that starts with "Drawn"."""
    for warning in reversed(warnings):
        formula = f'IF({warning}<>"",{warning},{formula})'
    page.formula(at, f"={formula}", style.NOTE)
    page.colour_if(at, f'LEFT({at},5)<>"Drawn"', style.RED)
