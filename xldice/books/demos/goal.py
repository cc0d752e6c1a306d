"""Design by goal: the rolls that come nearest to the odds that a designer wants."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.charts import Axis
from xldice.books.demos.curves import Curve, curve_notes
from xldice.books.demos.formulas import first_that_holds, refusal
from xldice.books.demos.page import Page, whole_numbers
from xldice.books.demos.style import DECIMAL, GENERAL, PERCENT, figure
from xldice.books.demos.tables import DISTRIBUTION, Table, growing_table

_TARGETS = ["mean", "10", "min", "2", "max", "18", ">=12", "35%"]
_TARGET_ROWS = range(10, 16)
_LISTS = {"F13:F26": range(1, 7), "G13:G26": (4, 6, 8, 10, 12, 20), "H13:H26": range(-3, 6)}
_MEASURES = "mean, stdev, min, median or max"
_HELP = (
    f"A measure is {_MEASURES}. Or it is a test such as >=8, 4-6 or 7, and then you want a chance such as 25%.\n\n"
    "With no pattern, the dice that people use are tried, each with every bonus from -20 to 20.\n\n"
    "To try your own, type a pattern such as @1d@2+@3 or @1d@2kh2. Each @ takes every number or roll in its list."
)


def sheet(book: Workbook) -> Table:
    """Gives the winner's table."""
    subtitle = "Say what odds you want, and see which rolls come nearest. Change the yellow cells."
    page = Page(book, "By goal", "Design by goal", subtitle, [13, 11, 11, 2, 9, 9, 9, 2, 20, *[9] * 7, 2, *[9.5] * 4])
    _targets(page)
    _candidates(page)
    _ten_best(page)
    caption = 'IF(K6<1E-9,"meets every target","is the nearest, and misses by "&ROUND(K6,4))'
    caption += '&IF(COUNTIF(D10:D15,"left out")," (some targets are left out)","")'
    page.answer("B:H", 5, '=IF(J6="","no roll",J6)', GENERAL, f'=IF(J6="","",{caption})')
    page.paint("B5", style.ANSWER.but(shrink=True))
    page.cautions('IF(J6="",0,J6)')
    _faults(page)
    return growing_table(page, 19, 5, 'DICE_DIST(J6&"")', DISTRIBUTION, unused='J6=""')


def _targets(page: Page) -> None:
    """Each is tried by itself first, so that a bad one is left out and does not stop the search."""
    page.headers("B9:D9", ["Measure", "Wanted", None], left=3)
    page.text_input("B10:C15", _TARGETS)
    for row in _TARGET_ROWS:
        verdict = f'IF(ISNUMBER(INDEX(DICE_FIND("d6",B{row}:C{row}),2,2)),"in use","left out")'
        page.array(f"D{row}", f'=IF(TRIM(B{row}&C{row})="","",{verdict})', style.CODE.but(indent=1))
    page.colour_if("D10:D15", 'D10="left out"', style.RED)
    page.text("B17:D29", _HELP, style.PARAGRAPH.but(size=10))
    page.merge("B17:D29")


def _candidates(page: Page) -> None:
    page.headers("F9:H9", ["Pattern, or leave it blank", None, None])
    page.text_input("F10:H10", [])
    page.merge("F10:H10")
    page.name("F10", "Pattern")
    page.headers("F12:H12", ["@1", "@2", "@3"], left=3)
    for at, values in _LISTS.items():
        page.text_input(at, [str(value) for value in values])
    page.colour_if("F12:H26", "ISERROR(FIND(F$12,$F$10))", style.GREY)


def _is_refused(candidates: str) -> str:
    """An array formula for which are no number or roll."""
    return f'ISERROR(DICE_MEAN(IF(TRIM({candidates})="","0",{candidates})))'


def _ten_best(page: Page) -> None:
    lists = ",".join(f'IF({_is_refused(at)},"",{at}&"")' for at in _LISTS)
    found = f'DICE_FIND(Pattern&"",IF(D10:D15="in use",B10:C15,""),{lists})'
    grid = f"INDEX({found},{whole_numbers(11, ';')},{whole_numbers(2 + len(_TARGET_ROWS), ',')})"
    page.array("J5:Q15", f'=IFERROR({grid},"")', figure(DECIMAL).but(shrink=True))
    page.paint("J5", style.ROW_HEADER)
    page.paint("K5:Q5", style.HEADER)
    page.paint("J6:J15", style.LABEL.but(shrink=True))
    page.paint("K6:K15", figure("0.0000").but(shrink=True))
    page.number_if("L6:Q15", f'ISERROR(SEARCH(L$5&"","{_MEASURES}"))', PERCENT)
    note = "The miss joins the differences from all targets: 0.01 is a mean 1% off, or a chance one point off."
    page.text("J16", note, style.NOTE)


def _faults(page: Page) -> None:
    faults = {
        'COUNTIF(D10:D15,"in use")=0': '"Type at least one target, with a measure and a value."',
        'J6=""': '"Nothing was found: check the pattern and its lists, or type =DICE_WHY()."',
        'COUNTIF(D10:D15,"left out")': '"A target needs a measure and a value, and a chance is at most 100%."',
        f'AND(TRIM(Pattern)<>"",OR({_is_refused("F13:H26")}))': '"A candidate that is no number or roll is left out."',
    }
    page.array("B8", f"={first_that_holds(faults)}", style.WARNING.but(size=9))
    why = refusal('Pattern&"",F13&"",G13&"",H13&""', otherwise="")
    page.long_text("B30:H32", f'=IF(AND(J6="",TRIM(Pattern)<>""),{why},"")', style.WARNING.but(size=9))


def chart(table: Table, data: ChartData) -> None:
    page = table.page
    curve = Curve(data, table, f'{page.ref("J6")}&""')
    line = curve.exactly("The winner", style.BLUE)
    charts.lines(page, "J17:Q29", "The winner's outcomes", Axis("Outcome"), charts.SMALL_CHANCES, [line])
    curve_notes(page, "J30", [curve])
