"""A roll's table as lines on a chart: on its own outcomes, with its peaks and its gaps."""

from collections.abc import Sequence

from xldice.books.demos import style
from xldice.books.demos.charts import Line
from xldice.books.demos.page import Page
from xldice.books.demos.tables import ChartData, Table, note_under_chart

_SLICES = 300
# An endless roll's table runs far into a tail that would flatten the rest of its chart.
_TAIL = 0.005
ENDLESS_NOTE = f"An endless roll is drawn until less than {_TAIL:.1%} is left."


class Curve:
    """Cuts the span of a table's outcomes into equal slices, and draws a point for each.

    The table's columns are those of DICE_DIST, or its first two. Labels have no place on an axis, and are left out.
    `roll` is the arguments that gave the table, if it may be endless. Nothing is drawn unless the formula `shown`
    holds. A line with nothing to draw rests at x = `rest`, since Calc would number its points and stretch the axis.
    """

    def __init__(self, data: ChartData, table: Table, roll: str = "", shown: str = "TRUE", rest: str = "0") -> None:
        self._data, self._table, self._rest = data, table, rest
        self.warning = f'IF({shown},{table.warning},"")'
        # In an array formula, ROW gives an array.
        top, outcomes = f"MIN(ROW({table.corner}))", table.column(1)
        first, last = top, f"{top}+COUNT({outcomes})-1"
        if roll:
            endless_below, endless_above = (f"ISTEXT(INDEX(DICE_STATS({roll}),{row},2))" for row in (4, 7))
            first = f'{top}+IF({endless_below},COUNTIF({table.column(4)},"<"&{_TAIL}),0)'
            last = f'IF({endless_above},{top}+COUNTIF({table.column(4)},"<"&{1 - _TAIL}),{last})'
        self._first = data.above(5, f"IF(AND({shown},COUNT({outcomes})>0),{first},NA())", "from row")
        self._last = data.above(6, f"IF(ISNUMBER({self._first}),{last},NA())", "to row")
        low, high = self._cell(1, self._first), self._cell(1, self._last)
        # The last two slices both end at the highest outcome, so the very last is empty.
        points, steps = data.points(_SLICES), _SLICES - 2
        edges = f"IF({points}<{steps},{low}+{points}*({high}-{low})/{steps},{high})"
        ends = f"{self._first}-1+MATCH({edges},{self._cells(1, self._first, self._last)},1)"
        self._ends = data.column("Last row", self._if_drawn(ends), style.WHOLE, _SLICES)
        self._is_empty = f"{self._ends.cells()}={self._ends.cells(1)}"

    def _cell(self, column: int, row: str) -> str:
        return f"INDEX({self._table.column(column)},{row})"

    def _cells(self, column: int, first: str, last: str) -> str:
        return f"{self._cell(column, first)}:{self._cell(column, last)}"

    def _if_drawn(self, formula: str, otherwise: str = "NA()") -> str:
        """#N/A is what a chart passes over."""
        return f"IF(ISNUMBER({self._first}),{formula},{otherwise})"

    def _outcomes(self, formula: str) -> str:
        return self._data.add("Outcome", self._if_drawn(formula, self._rest), style.GENERAL, _SLICES)

    def _chances(self, header: str, formula: str) -> str:
        return self._data.add(header, self._if_drawn(formula), style.CHANCE, _SLICES)

    def exactly(self, name: str, colour: str) -> Line:
        """Each slice gives its likeliest outcome, and the line falls to 0 where an outcome is missing.

        One is missing between two that are further apart than the closest two, or than 1.
        """
        data, ends, first, last = self._data, self._ends, self._first, self._last
        distances = f"{self._cells(1, f'{first}+1', last)}-{self._cells(1, first, f'{last}-1')}"
        step = data.above(6, self._if_drawn(f"IF({last}>{first},MIN(1,{distances}),1)"), "step")
        likeliest = [ends.cell(0)]
        for point in range(1, _SLICES):
            before, end = ends.cell(point - 1), ends.cell(point)
            chances = self._cells(2, f"{before}+1", end)
            likeliest.append(f"IF({end}-{before}<2,{end},{before}+MATCH(MAX({chances}),{chances},0))")
        peaks = data.cells("Likeliest row", likeliest, style.WHOLE).cells()

        here, following = self._cell(1, peaks), self._cell(1, f"{peaks}+({peaks}<{last})")
        in_gap = f"({self._is_empty})*({following}-{here}>1.001*{step})"
        # A gap's first slice is just after the outcome below it, and its others are just before the one above.
        begins = f"({ends.cells(1)}<>{ends.cells(2)})+({data.points(_SLICES)}=1)"
        at_zero = (
            f"IF({following}-{here}<2*{step},({here}+{following})/2,IF({begins},{here}+{step},{following}-{step}))"
        )
        x = self._outcomes(f"IF({in_gap},{at_zero},{here})")
        return Line(name, x, self._chances("Exactly", f"IF({in_gap},0,{self._cell(2, peaks)})"), colour)

    def at_least(self, name: str, colour: str) -> list[Line]:
        """Stairs, since the chance falls just after each outcome and is level up to the next, and a dot on each."""
        ends = self._ends.cells()
        x, dots = self._outcomes(self._cell(1, ends)), self._chances("At least", self._cell(3, ends))
        stairs = self._chances("Stairs", f"{dots}-({self._is_empty})*{self._cell(2, ends)}")
        return [Line(name, x, stairs, colour, "line"), Line(name, x, dots, colour, "small dots", in_legend=False)]

    @property
    def is_thinned(self) -> str:
        """A formula for any sheet: whether some slice holds several outcomes."""
        ends, ref = self._ends, self._data.page.ref
        later, earlier = (ref(f"{ends.cell(start)}:{ends.cell(start + _SLICES - 2)}") for start in (1, 0))
        return f"IFERROR(SUMPRODUCT(--({later}-{earlier}>1)),0)"


def curve_notes(page: Page, at: str, curves: Sequence[Curve]) -> None:
    """Under a chart: says if a table behind it is not whole, or has outcomes too close to draw apart."""
    thinned = "+".join(curve.is_thinned for curve in curves)
    note = f'IF({thinned},"Drawn through the likeliest of outcomes that are too close to tell apart.","")'
    note_under_chart(page, at, note, [curve.warning for curve in curves])
