"""The sheets that have a column and a line for each build: by armour class, by level and by rounds."""

from dataclasses import dataclass

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.damage.layout import BUILDS, FAULTS_AT, REFUSED, RESULT_TOP, every
from xldice.books.demos.page import Page
from xldice.books.demos.style import DECIMAL, figure

_LAST = BUILDS[-1].column
_ROUNDS_ROWS, _LONGEST_STEP = 12, 25
_OFF_THE_CHART = -1000
_GAP_EMU = 133_350


@dataclass(frozen=True)
class Grid:
    """A table with what varies in column B, and the axes of its chart."""

    page: Page
    rows: range
    title: str
    x: Axis
    y: Axis

    def cells(self, first: str, last: str = "") -> str:
        return f"{first}{self.rows[0]}:{last or first}{self.rows[-1]}"

    def draw(self, page: Page, at: str, lines: list[Line]) -> None:
        """With no legend, and a gap from the table on its left."""
        chart = charts.lines(page, at, self.title, self.x, self.y, lines)
        chart.legend, chart.anchor._from.colOff = None, _GAP_EMU


def add_sheets(book: Workbook) -> list[Grid]:
    by_armour = _means(book, "Armour class", range(10, 26), '"At level "&Level')
    by_level = _means(book, "Level", range(1, 21), '"Against armour class "&Armour_class&" at every level"')
    return [by_armour, by_level, _rounds(book)]


def _page(book: Workbook, name: str, title: str, subtitle: str) -> Page:
    page = Page(book, name, title, "", [14, *[13] * len(BUILDS), 63])
    page.formula("B2", f'={subtitle}&". The inputs are on the first sheet."', style.SUBTITLE)
    page.sheet.page_setup.fitToHeight = 1
    return page


def _headers(page: Page, row: int, first: str) -> None:
    """In two rows: the builds' names, and their colours."""
    page.texts(f"B{row}:B{row + 1}", [first], style.ROW_HEADER)
    for build in BUILDS:
        page.formula(f"{build.column}{row}", f"={build.name}", style.HEADER.but(wrap=True))
        build.add_key(page, f"{build.column}{row + 1}", style.HEADER)
    page.height(row, 28)
    page.height(row + 1, 13)


def _fill(grid: Grid, function: str, roll: str, swept: str, number: str) -> None:
    """One sweep for each build, and a warning above. `swept` are the values that follow the build's own."""
    for build in BUILDS:
        formula = f'=IF({build.is_ready},IFERROR({function}("{roll}",{build.values},{swept}),"refused"),"")'
        grid.page.array(grid.cells(build.column), formula, figure(number).but(shrink=True))
    refused = f'IF(COUNTIF({grid.cells("C", _LAST)},"refused")>0,"{REFUSED}","")'
    fault = "The first sheet has a fault, and says what it is under the builds."
    grid.page.formula("B4", f'=IF(Builds!{FAULTS_AT}="",{refused},"{fault}")', style.WARNING)
    grid.page.height(4, 14)


def _means(book: Workbook, varied: str, values: range, subtitle: str) -> Grid:
    title = f"Mean damage by {varied.lower()}"
    page = _page(book, f"By {varied.lower()}", title, subtitle)
    x = Axis(varied, least=values[0], most=values[-1])
    grid = Grid(page, range(7, 7 + len(values)), title, x, Axis(least=0))
    _headers(page, 5, varied)
    page.texts(grid.cells("B"), values, style.LABEL)
    # With 0*@6, a build that never grows gets no caution for an unused value.
    _fill(grid, "DICE_MEAN", "turn+0*@6", f'{{"{varied}","@6"}},{grid.cells("B")}', DECIMAL)
    page.colour_if(grid.cells("B"), f"B7={varied.replace(' ', '_')}", style.ORANGE)
    page.colour_if(grid.cells("C", _LAST), f"N(C7)>MAX($C7:${_LAST}7)*(1-1E-10)", style.GREEN)
    note = f"Green is the most in its row. Orange is the {varied.lower()} you chose."
    page.text(f"B{grid.rows.stop}", note, style.NOTE)
    return grid


def _rounds(book: Workbook) -> Grid:
    subtitle = '"At level "&Level&", against armour class "&Armour_class&" and "&Hit_points&" hit points"'
    page = _page(book, "Rounds to a kill", "Rounds to a kill", subtitle)
    _headers(page, 5, "Mean rounds")
    page.texts("B7:B8", ["Exact", "Short cut"])
    for build in BUILDS:
        page.formula(f"{build.column}7", f"={build.result('D')}", figure(DECIMAL).but(bold=True, shrink=True))
        quotient = f'=IF({build.mean}>0,Hit_points/{build.mean},"")'
        page.formula(f"{build.column}8", quotient, figure(DECIMAL).but(shrink=True))
    note = "The short cut is hit points over mean damage. It runs low, since the last round's spare damage is wasted."
    page.text("B9", note, style.NOTE)
    page.heading(f"B10:{_LAST}10", "The chance of a kill within")
    page.height(10, 24)
    rows = range(11, 11 + _ROUNDS_ROWS)
    grid = Grid(page, rows, "The chance of a kill within so many rounds", Axis("Rounds", least=0), charts.ALL_CHANCES)
    # The rows reach twice as far as the middle build needs, so that one feeble build does not stretch them.
    middle = f"IFERROR(MEDIAN(Builds!{every('D', RESULT_TOP)}),1)"
    rounds = style.LABEL.but(number='[=1]0" round";0" rounds"')
    page.formula("B11", f"=MIN({_LONGEST_STEP},ROUNDUP(2*{middle}/{_ROUNDS_ROWS},0))", rounds)
    for row in rows[1:]:
        page.formula(f"B{row}", f"=B{row - 1}+$B$11", rounds)
    _fill(grid, "DICE_PROB", "killed_within(@5)", grid.cells("B"), style.PERCENT)
    page.heat(grid.cells("C", _LAST))
    return grid


def add_charts(book: Workbook, grids: list[Grid]) -> list[list[Line]]:
    """Gives each grid's lines. A chart draws text as 0, so a line that lacks a number is put below the axis instead."""
    subtitle = f"What the charts draw. A line at {_OFF_THE_CHART} is out of sight. There is nothing to change here."
    page = Page(book, "Chart data", "Chart data", subtitle, [19, *[17] * len(BUILDS)])
    page.sheet.sheet_properties.tabColor = style.FAINT
    page.sheet.page_setup.fitToHeight = 1
    top, drawn = 5, []
    for grid in grids:
        page.heading(f"B{top}:{_LAST}{top}", grid.title)
        first, last = top + 1, top + len(grid.rows)
        xs, lines = grid.page.ref(grid.cells("B")), []
        page.array(f"B{first}:B{last}", f"={xs}", style.CODE)
        for build in BUILDS:
            ys, at = grid.page.ref(grid.cells(build.column)), f"{build.column}{first}:{build.column}{last}"
            formula = f"=IF(ISNUMBER({ys})*(COUNT({ys})={len(grid.rows)}),{ys},{_OFF_THE_CHART})"
            page.array(at, formula, style.CODE.but(number=DECIMAL, align="right"))
            lines.append(Line(f"={build.name}", xs, page.ref(at), build.colour, "line"))
        grid.draw(grid.page, f"J5:J{grid.rows[-1]}", lines)
        drawn.append(lines)
        top = last + 2
    return drawn
