"""A roll's table as lines on a chart: on its own outcomes, with its peaks and its gaps."""

from collections.abc import Sequence

from xldice.books.demos import style
from xldice.books.demos.chart_data import POINTS, ChartData, Column
from xldice.books.demos.charts import Line
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page
from xldice.books.demos.tables import Table

# The columns of DICE_DIST, and the rows of DICE_STATS that are text if a roll has no limit on that side.
_OUTCOME, _EXACTLY, _AT_LEAST, _AT_MOST = 1, 2, 3, 4
_MIN, _MAX = 4, 7
# An endless roll's table runs far into a tail that would flatten the rest of its chart.
_TAIL = 0.005
ENDLESS_NOTE = f"An endless roll is drawn until less than {_TAIL:.1%} is left."


class Curve:
    """Cuts the span of a table's outcomes into equal slices, and draws a point for each.

    A slice gives its likeliest outcome. An empty slice repeats the point before it, unless it lies in a gap: between
    neighbours that are further apart than the closest two, or than 1. There it gives a value that cannot be rolled.

    The table's columns are those of DICE_DIST, or its first two. Labels have no place on an axis, and are left out.
    `roll` is the arguments that gave the table, if it may be endless. Nothing is drawn unless the formula `shown`
    holds. A line with nothing to draw has x = `idle_x`, since Calc would number its points and stretch the axis.
    """

    def __init__(self, data: ChartData, table: Table, roll: str = "", shown: str = "TRUE", idle_x: str = "0") -> None:
        self._data, self._table = data, table
        self.warning = f'IF({shown},{table.warning},"")'
        first, last = _rows_to_draw(table, roll)
        has_numbers = f"COUNT({table.column(_OUTCOME)})>0"
        self._first = data.above_next(5, f"IF(AND({shown},{has_numbers}),{first},NA())", "from row")
        self._last = data.above_next(6, self._if_drawn(last), "to row")
        self._ends = ends = self._last_row_of_each_slice()
        step = data.above_next(6, self._if_drawn(self._step()), "step")
        self._peaks = peaks = self._likeliest_row_of_each_slice().cells()

        # For an empty slice, that row is the last one before it.
        self._next_rows = f"{peaks}+({peaks}<{self._last})"
        here, following = self._cell(_OUTCOME, peaks), self._cell(_OUTCOME, self._next_rows)
        self._in_gap = f"({ends.cells()}={ends.cells(1)})*({following}-{here}>1.001*{step})"
        # A gap's first slice is drawn one step above the outcome below it, and the rest one step below the one above.
        begins_gap = f"{ends.cells(1)}<>{ends.cells(2)}"
        in_wide_gap = f"IF({begins_gap},{here}+{step},{following}-{step})"
        missing = f"IF({following}-{here}<2*{step},({here}+{following})/2,{in_wide_gap})"
        self._x = data.series("Outcome", self._if_drawn(f"IF({self._in_gap},{missing},{here})", idle_x), style.GENERAL)

    def exactly(self, name: str, colour: str) -> Line:
        """The chance of each outcome, which falls to 0 in a gap."""
        chances = f"IF({self._in_gap},0,{self._cell(_EXACTLY, self._peaks)})"
        return Line(name, self._x, self._data.series("Exactly", self._if_drawn(chances), style.CHANCE), colour)

    def at_least(self, name: str, colour: str) -> Line:
        """The chance of each outcome or more, which is level across a gap."""
        chances = f"IF({self._in_gap},{self._cell(_AT_LEAST, self._next_rows)},{self._cell(_AT_LEAST, self._peaks)})"
        return Line(name, self._x, self._data.series("At least", self._if_drawn(chances), style.CHANCE), colour)

    @property
    def crowded_slices(self) -> str:
        """A formula for any sheet: how many slices hold several outcomes."""
        ends, ref = self._ends, self._data.page.ref
        later, earlier = (ref(f"{ends.cell(start)}:{ends.cell(start + POINTS - 2)}") for start in (1, 0))
        return f"IFERROR(SUMPRODUCT(--({later}-{earlier}>1)),0)"

    def _last_row_of_each_slice(self) -> Column:
        low, high = self._cell(_OUTCOME, self._first), self._cell(_OUTCOME, self._last)
        points, last_point = self._data.point_numbers(), POINTS - 1
        # The highest outcome is not computed, since rounding could leave it out.
        edges = f"IF({points}<{last_point},{low}+{points}*({high}-{low})/{last_point},{high})"
        rows = f"{self._first}-1+MATCH({edges},{self._cells(_OUTCOME, self._first, self._last)},1)"
        return self._data.array("Last row", self._if_drawn(rows), style.WHOLE)

    def _likeliest_row_of_each_slice(self) -> Column:
        rows = [self._ends.cell(0)]
        for point in range(1, POINTS):
            before, end = self._ends.cell(point - 1), self._ends.cell(point)
            chances = self._cells(_EXACTLY, f"{before}+1", end)
            rows.append(f"IF({end}-{before}<2,{end},{before}+MATCH(MAX({chances}),{chances},0))")
        return self._data.formulas("Likeliest row", rows, style.WHOLE)

    def _step(self) -> str:
        """The distance between the closest two outcomes, or 1 if that is less."""
        first, last = self._first, self._last
        distances = f"{self._cells(_OUTCOME, f'{first}+1', last)}-{self._cells(_OUTCOME, first, f'{last}-1')}"
        return f"IF({last}>{first},MIN(1,{distances}),1)"

    def _cell(self, column: int, row: str) -> str:
        return f"INDEX({self._table.column(column)},{row})"

    def _cells(self, column: int, first: str, last: str) -> str:
        return f"{self._cell(column, first)}:{self._cell(column, last)}"

    def _if_drawn(self, formula: str, otherwise: str = "NA()") -> str:
        """#N/A is what a chart passes over."""
        return f"IF(ISNUMBER({self._first}),{formula},{otherwise})"


def _rows_to_draw(table: Table, roll: str) -> tuple[str, str]:
    """Formulas for the first and last row of the table's numbers, less the tails of an endless roll."""
    # In an array formula, ROW gives an array.
    top = f"MIN(ROW({table.corner}))"
    bottom = f"{top}+COUNT({table.column(_OUTCOME)})-1"
    if not roll:
        return top, bottom
    endless_below, endless_above = (f"ISTEXT(INDEX(DICE_STATS({roll}),{row},2))" for row in (_MIN, _MAX))
    first, last = (f'{top}+COUNTIF({table.column(_AT_MOST)},"<"&{chance})' for chance in (_TAIL, 1 - _TAIL))
    return f"IF({endless_below},{first},{top})", f"IF({endless_above},{last},{bottom})"


def curve_notes(page: Page, at: str, curves: Sequence[Curve]) -> None:
    """Under a chart: says in red if a table behind it is not whole, or else if outcomes are too close to draw apart."""
    notes = {f'{curve.warning}<>""': curve.warning for curve in curves}
    crowded = "+".join(curve.crowded_slices for curve in curves)
    notes[crowded] = '"Drawn through the likeliest of outcomes that are too close to tell apart."'
    page.formula(at, f"={first_that_holds(notes)}", style.NOTE)
    page.colour_if(at, f'LEFT({at},5)<>"Drawn"', style.RED)
