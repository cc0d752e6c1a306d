"""The chance of a repeat among six d20: exact beside simulated, and as a curve."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page, new_book
from xldice.books.demos.style import WHOLE, figure

_EVENTS = {"Two alike": "match(@1d@2)>=2", "Three alike": "match(@1d@2)>=3", "Two pairs": "sets(@1d@2,2)>=2"}
_CHANCE = figure('[<0.000005]"<0.001%";[>=0.999995]">99.999%";0.000%')
_CURVE_STEPS = 18
_LACKS_DICE = 'OR(Dice_count="",Faces="")'


def build() -> Workbook:
    book = new_book("Repeated dice")
    subtitle = "Roll a handful of dice. How often do at least two show the same face? Change the yellow cells."
    front = Page(book, "Answer", "Repeated dice", subtitle, [12, 10.5, 10.5, 10.5, 10.5, 9.5, 12, 2, 40, 40])
    front.required("B13", {"Dice_count": "Dice", "Faces": "Faces", "Trials": "Trials"})
    front.answer("B:H", 5, "=C16", _CHANCE.number, '="the chance of a repeat among "&Dice_count&"d"&Faces')
    front.plain_ends("B5")
    front.headers("B9:C9", ["The roll", None])
    front.texts("B10:B11", ["Dice", "Faces"])
    front.whole_input("C10", [6], 2, 100, "Dice_count")
    front.whole_input("C11", [20], 2, 1000, "Faces")
    front.headers("F9:H9", ["The simulation", None, None])
    front.texts("F10:G11", ["Trials", None, "Seed", None])
    front.whole_input("H10", [100_000], 1, 10_000_000, "Trials")
    front.text_input("H11", ["lucky"], "Seed")
    front.text("B12", "23 dice of 365 faces is the birthday problem. Another seed rolls the trials again.", style.NOTE)
    _exact_and_simulated(front)
    _curve(front, book)
    return book


def _exact_and_simulated(page: Page) -> None:
    page.heading("B14:H14", "Exact beside simulated")
    page.headers("B15:H15", ["At least", "Exact", "Simulated", "95% low", "95% high", "Std error", "Exact is"])
    page.headers("B21:H21", ["At least", "The event", None, "The exact fraction"], left=7)
    for row, (label, event) in enumerate(_EVENTS.items(), 16):
        cell = f"C{row + 6}"
        page.text(f"B{row}", label)
        page.formula(f"C{row}", f'=IF({_LACKS_DICE},"",DICE_PROB({cell},Dice_count,Faces))', _CHANCE.but(bold=True))
        # Calc would hand over a blank seed as 0.
        estimate = f'DICE_ESTIMATE({cell},Trials,Seed&"",Dice_count,Faces)'
        page.array(f"D{row}:G{row}", f'=IF(OR({_LACKS_DICE},Trials=""),"",{estimate})', _CHANCE)
        page.formula(f"H{row}", f'=IF(D{row}="","",IF(AND(C{row}>=E{row},C{row}<=F{row}),"inside","outside"))')
        page.text(f"B{row + 6}", label)
        page.text(f"{cell}:D{row + 6}", event, style.CODE)
        page.fraction(f"E{row + 6}:H{row + 6}", f"{cell},Dice_count,Faces", 38, unless=_LACKS_DICE)
    page.plain_ends("C16:G18")
    page.cautions("C22:C24,Dice_count,Faces", "B22:B24")
    page.colour_if("H16:H18", 'H16="inside"', style.GREEN)
    page.text("B19", "A sound simulation leaves the exact value outside its interval 1 time in 20.", style.NOTE)


def _curve(front: Page, book: Workbook) -> None:
    subtitle = "From 2 to 20 dice, or to your number if that is larger. The inputs are on the first sheet."
    page = Page(book, "Curve", "More dice, more repeats", subtitle, [10, 14, 14, 14, 16, 14, 14, 14])
    page.headers("B5:I5", ["Dice", *_EVENTS, "Two alike, rolled", "95% low", "95% high", "Standard error"], left=0)
    top, bottom = 6, 6 + _CURVE_STEPS
    for step, row in enumerate(range(top, bottom + 1)):
        page.formula(f"B{row}", f"=2+ROUND({step}*(MAX(20,Dice_count)-2)/{_CURVE_STEPS},0)", figure(WHOLE))
        page.formula(f"F{row}:I{row}", f'=DICE_ESTIMATE("match(@1d@2)>=2",Trials,Seed&"",B{row},Faces)', _CHANCE)
        page.colour_if(f"B{row}", f"B{row}=Dice_count", style.ORANGE)
    page.plain_ends(f"C{top}:I{bottom}")
    page.hide_errors(f"C{top}:I{bottom}")
    faults = {
        f'{front.ref("B13")}<>""': front.ref("B13"),
        f"ISERROR(SUM(C{top}:I{bottom}))": '"A blank cell was refused. =DICE_WHY() in a free cell says why."',
    }
    page.formula(f"B{bottom + 1}", f"={first_that_holds(faults)}", style.WARNING)
    dice = f"B{top}:B{bottom}"
    calls = [f"DICE_MATCH({dice},Faces)", f"DICE_MATCH({dice},Faces,3)"]
    calls.append(f'DICE_PROB("{_EVENTS["Two pairs"]}",{dice},Faces)')
    lines = []
    for column, call, label, colour in zip("CDE", calls, _EVENTS, (style.BLUE, style.TEAL, style.GOLD), strict=True):
        at = f"{column}{top}:{column}{bottom}"
        page.formula(at, f"={call}", _CHANCE)
        lines.append(Line(label, page.ref(dice), page.ref(at), colour, "line"))
    lines.append(Line("Two alike, simulated", page.ref(dice), page.ref(f"F{top}:F{bottom}"), style.NAVY, "dots"))
    charts.lines(front, "J5:K24", "The chance by number of dice", Axis("Dice"), charts.ALL_CHANCES, lines)
