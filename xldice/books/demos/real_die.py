"""A sheet on which to log the rolls of a real die, and test it."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.page import Page
from xldice.books.demos.style import DECIMAL, GENERAL, WHOLE, figure
from xldice.catalogue import answer

_LOG_TOP, _LOG_BOTTOM, _LAST_COUNTED = 7, 106, 2006
_MOST_FACES = 100
_LOADED_DIE, _SAMPLE_ROLLS, _SAMPLE_SEED = "d{1..5:2,6:4}", 180, "sample"


def sheet(book: Workbook) -> Page:
    subtitle = "Clear the log, type one roll in each cell, and read the verdict. The sample is a simulated loaded die."
    page = Page(book, "Fair die", "Is this die fair?", subtitle, [*[4.3] * 10, 2, 19, 10, 4, 14, 14, 14, 2, 7, 8, 10])
    page.headers("B6:K6", ["The log", *[None] * 9])
    sample = [row[0] for row in answer("DICE_ROLLS", [_LOADED_DIE, _SAMPLE_ROLLS, _SAMPLE_SEED])]
    rolls = [roll for roll in sample if isinstance(roll, float)]
    hint = "This die has no such face. Check Faces and Lowest face."
    log = f"B{_LOG_TOP}:K{_LOG_BOTTOM}"
    page.whole_input(log, rolls, "Lowest_face", "Lowest_face+Die_faces-1", hint=hint)
    # Rolls typed under the yellow cells count too.
    page.name(f"B{_LOG_TOP}:K{_LAST_COUNTED}", "Roll_log")
    beyond = f"Rolls below row {_LAST_COUNTED} are not counted."
    page.formula("M5", f'=IF(COUNT(B:K)>COUNT(Roll_log),"{beyond}","")', style.WARNING)

    page.headers("M6:R6", ["The test", *[None] * 5])
    lacks_input = page.required("P10", {"Die_faces": "Faces", "Lowest_face": "Lowest face"})
    is_idle = f"OR({lacks_input},COUNTA(Roll_log)=0)"
    page.array("M7:N11", f'=IF({is_idle},"",IFERROR(DICE_FAIR(Roll_log,R9),""))', style.LABEL)
    for row, number in enumerate([WHOLE, DECIMAL, GENERAL, '[<0.0001]"<0.0001";0.0000'], 7):
        page.paint(f"N{row}", figure(number))
    page.paint("N11:R11", style.LABEL.but(bold=True, size=10))
    page.colour_if("N11", 'LEFT(N11,7)="no sign"', style.GREEN)
    page.colour_if("N11", 'LEFT(N11,8)="probably"', style.RED)
    page.texts("Q7:Q9", ["Faces", "Lowest face", "The die"])
    page.whole_input("R7", [6], 2, _MOST_FACES, "Die_faces")
    page.whole_input("R8", [1], -100, 100, "Lowest_face")
    page.formula("R9", f'=IF({lacks_input},"","d{{"&Lowest_face&".."&(Lowest_face+Die_faces-1)&"}}")')
    stray = "The log holds something that this die cannot show. Type =DICE_WHY() in a free cell to find it."
    page.formula("M12", f'=IF(OR({is_idle},ISNUMBER(N7)),"","{stray}")', style.WARNING)
    _tally(page)
    return page


def _tally(page: Page) -> None:
    page.headers("T6:V6", ["Face", "Rolled", "Expected"], left=0)
    plain = style.PLAIN.but(align="right")
    for step in range(_MOST_FACES):
        row = _LOG_TOP + step
        page.formula(f"T{row}", f'=IF({step}<Die_faces+0,Lowest_face+{step},"")', plain)
        page.formula(f"U{row}", f'=IF(T{row}="","",COUNTIF(Roll_log,T{row}))', plain)
        page.formula(f"V{row}", f'=IF(T{row}="","",SUM(U:U)/Die_faces)', plain.but(number="#,##0.0"))
    page.formula("T5", f'=IF(Die_faces>{_MOST_FACES},"The tally stops at {_MOST_FACES} faces.","")', style.WARNING)


def chart(page: Page, data: ChartData) -> None:
    """The tally's spare rows repeat its last face, since a chart would draw their blanks as 0."""
    points = data.point_numbers(_MOST_FACES)
    row = f"{_LOG_TOP}+IF({points}<Die_faces+0,{points},MAX(0,Die_faces-1))"
    faces, rolled, expected = (
        data.series(header, f"INDEX({page.ref(column)},{row})", number, _MOST_FACES)
        for column, header, number in [("T:T", "Face", GENERAL), ("U:U", "Rolled", WHOLE), ("V:V", "Expected", DECIMAL)]
    )
    lines = [
        Line("Rolled", faces, rolled, style.BLUE, "dots"),
        Line("A fair die", faces, expected, style.GREY, "dashes"),
    ]
    charts.lines(page, "M13:R26", "How often each face came up", Axis(), Axis(least=0), lines)
