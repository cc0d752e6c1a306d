"""Charts in the demos' style. Each fills a range of cells, so it lines up with the tables in every program."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from openpyxl.chart import BarChart, Reference, ScatterChart, Series
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import AxDataSource, StrRef
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun

from xldice.books.demos import style
from xldice.books.demos.page import Page

_EMU_A_POINT = 12_700


@dataclass(frozen=True)
class Line:
    """A series of an XY chart. `x` and `y` are ranges, with their sheet's name."""

    name: str
    """Text, or `=` and the cell that holds it."""
    x: str
    y: str
    colour: str
    drawn: Literal["dots and line", "line", "dashes", "dots"] = "dots and line"


@dataclass(frozen=True)
class Bars:
    name: str
    """As for a `Line`."""
    values: str
    colour: str


@dataclass(frozen=True)
class Axis:
    title: str = ""
    number: str = style.GENERAL
    least: float | None = None
    most: float | None = None


# A roll with thousands of outcomes gives each less than 1%. An axis with nothing to show runs far past 100%.
SMALL_CHANCES = Axis(number=f'[>1]"";{style.ROUGH_PERCENT}', least=0)
ALL_CHANCES = Axis(number="0%", least=0, most=1)


def lines(
    page: Page,
    at: str,
    title: str,
    x: Axis,
    y: Axis,
    drawn: Sequence[Line],
    right: tuple[Axis, Sequence[Line]] | None = None,
) -> Any:
    """Adds an XY chart, and gives it. `right` is a second y axis and the lines that it measures."""
    chart = _scatter(x, y, drawn)
    if right:
        second = _scatter(Axis(), *right)
        second.x_axis.axId, second.y_axis.axId, second.x_axis.crossAx, second.y_axis.crossAx = 30, 40, 40, 30
        second.x_axis.delete, second.y_axis.majorGridlines = True, None
        second.y_axis.crosses, second.y_axis.axPos, second.y_axis.tickLblPos = "max", "r", "high"
        chart += second
    _place(page, at, title, chart, legend=len(drawn) > 1 or right is not None)
    return chart


def bars(page: Page, at: str, title: str, labels: str, values: str, number: str) -> None:
    """A horizontal bar chart, in the order of the rows."""
    chart = _bars("bar", labels, [Bars(title, values, style.BLUE)])
    _format_axis(chart.x_axis, Axis(), "l")
    _format_axis(chart.y_axis, Axis(number=number), "t")
    chart.x_axis.scaling.orientation, chart.x_axis.tickLblSkip = "maxMin", 1
    # Calc ignores `tickLblSkip`, and leaves out every other label of a crowded axis unless their angle is set.
    chart.x_axis.txPr.bodyPr.rot = 0
    chart.y_axis.majorGridlines = ChartLines(_stroke(style.RULE))
    _place(page, at, title, chart, legend=False)


def columns(page: Page, at: str, title: str, x: Axis, y: Axis, labels: str, drawn: Sequence[Bars]) -> Any:
    """Adds a clustered column chart, with a group for each label, and gives it."""
    chart = _bars("col", labels, drawn)
    _format_axis(chart.x_axis, x, "b")
    _format_axis(chart.y_axis, y, "l")
    chart.y_axis.majorGridlines, chart.y_axis.graphicalProperties = ChartLines(_stroke(style.RULE)), _stroke(None)
    _place(page, at, title, chart, legend=len(drawn) > 1)
    return chart


def drop_from_legend(chart: Any, series: int) -> None:
    chart.legend.legendEntry = [LegendEntry(series, delete=True)]


def _bars(direction: Literal["bar", "col"], labels: str, drawn: Sequence[Bars]) -> Any:
    chart = BarChart(barDir=direction, gapWidth=45, varyColors=False)
    for each in drawn:
        series = Series(Reference(range_string=each.values))
        series.tx, series.cat = _label(each.name), AxDataSource(strRef=StrRef(labels))
        series.graphicalProperties, series.invertIfNegative = GraphicalProperties(solidFill=each.colour), False
        chart.series.append(series)
    return chart


def _label(name: str) -> SeriesLabel:
    return SeriesLabel(StrRef(name[1:])) if name.startswith("=") else SeriesLabel(v=name)


def _scatter(x: Axis, y: Axis, drawn: Sequence[Line]) -> Any:
    chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    _format_axis(chart.x_axis, x, "b")
    _format_axis(chart.y_axis, y, "l")
    chart.y_axis.majorGridlines, chart.y_axis.graphicalProperties = ChartLines(_stroke(style.RULE)), _stroke(None)
    chart.series.extend(map(_series, drawn))
    return chart


def _series(line: Line) -> Any:
    series = Series(Reference(range_string=line.y), Reference(range_string=line.x))
    series.tx, series.smooth, series.marker = _label(line.name), False, Marker("none")
    series.graphicalProperties = _stroke(None if line.drawn == "dots" else line.colour, 1.75)
    if line.drawn == "dashes":
        series.graphicalProperties.line.prstDash = "sysDash"
    elif line.drawn != "line":
        series.marker = Marker("circle", 7 if line.drawn == "dots" else 4, _stroke(line.colour))
        series.marker.graphicalProperties.solidFill = line.colour
    return series


def _stroke(colour: str | None, points: float = 0.75) -> Any:
    width = round(points * _EMU_A_POINT)
    return GraphicalProperties(ln=LineProperties(solidFill=colour, w=width) if colour else LineProperties(noFill=True))


def _font(points: int, colour: str = style.GREY, *, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=points * 100, b=bold, solidFill=colour)


def _labels() -> RichText:
    return RichText(p=[Paragraph(ParagraphProperties(defRPr=_font(9)), endParaRPr=_font(9))])


def _title(text: str, font: CharacterProperties) -> Title:
    paragraph = Paragraph(ParagraphProperties(defRPr=font), r=[RegularTextRun(font, text)])
    return Title(Text(rich=RichText(p=[paragraph])), overlay=False)


def _format_axis(axis: Any, wanted: Axis, side: str) -> None:
    axis.delete, axis.axPos, axis.tickLblPos, axis.majorGridlines = False, side, "low", None
    axis.majorTickMark = axis.minorTickMark = None
    axis.number_format = wanted.number
    axis.numFmt.sourceLinked = False
    axis.scaling.min, axis.scaling.max = wanted.least, wanted.most
    axis.txPr, axis.graphicalProperties = _labels(), _stroke(style.FAINT)
    if wanted.title:
        axis.title = _title(wanted.title, _font(9))


def _place(page: Page, at: str, title: str, chart: Any, *, legend: bool) -> None:
    chart.title = _title(title, _font(12, style.NAVY, bold=True))
    chart.roundedCorners, chart.graphical_properties = False, _stroke(style.RULE)
    chart.graphical_properties.solidFill = style.WHITE
    if legend:
        chart.legend.position, chart.legend.overlay, chart.legend.txPr = "b", False, _labels()
    else:
        chart.legend = None
    area = Reference(range_string=page.ref(at))
    corners = AnchorMarker(area.min_col - 1, row=area.min_row - 1), AnchorMarker(area.max_col, row=area.max_row)
    chart.anchor = TwoCellAnchor("twoCell", *corners)
    page.sheet.add_chart(chart)
