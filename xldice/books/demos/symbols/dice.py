"""A handful of symbol dice: the chance of a win, and two results together."""

from typing import NamedTuple

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Bars
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page, Rule
from xldice.books.demos.symbols.workings import Workings, count, face, joined, message, numbered, reason

_DICE = {
    "Skill": (2, "-, success, success, 2 success, advantage, advantage, success + advantage, 2 advantage"),
    "Expert": (
        1,
        "-, success, success, 2 success, 2 success, advantage, success + advantage, success + advantage,"
        " success + advantage, 2 advantage, 2 advantage, success + triumph",
    ),
    "Help": (0, "-, -, success, success + advantage, 2 advantage, advantage"),
    "Obstacle": (2, "-, failure, 2 failure, threat, threat, threat, 2 threat, failure + threat"),
    "Hindrance": (1, "-, -, failure, failure, threat, threat"),
}
_RULES = [
    Rule("let roll", "dice", "The dice above. All rules read one throw."),
    Rule("successes", "roll.success - roll.failure", "Each failure cancels a success."),
    Rule("advantages", "roll.advantage - roll.threat", "Each threat cancels an advantage."),
    Rule("triumphs", "roll.triumph", "Nothing cancels a triumph."),
    Rule("win", "successes >= 1", "At least one success is left."),
    Rule("clean win", "win and advantages >= 0", "A win with no threat left."),
]
_KINDS, _MOST_FACES, _MOST_DICE, _BANDS = "CDEFGHIJ", 20, 30, 11
_VALUES = "Dice_rules,Dice_rolled"
_NAME = style.LABEL.but(shrink=True)
_SHARE = style.figure('[=0]"";[<0.0005]"<0.1%";0.0%').but(size=9, align="center")


class _Bands(NamedTuple):
    """The rows or the columns of the heat map. The first and the last take in all that lies beyond them."""

    number: str
    """A formula for the text of a roll that gives the band's number, from 0."""
    start: str
    step: str

    def label(self, band: int) -> str:
        low, high = f"({self.start}+{band}*{self.step})", f"({self.start}+{band + 1}*{self.step}-1)"
        ends = {0: f'"≤ "&{high}', _BANDS - 1: f'"≥ "&{low}'}
        inner = f'{low}&IF({self.step}>1," to "&{high},"")'
        return f'=IFERROR({ends.get(band, inner)},"")'


def add_sheets(book: Workbook, workings: Workings) -> None:
    subtitle = "How often does a handful of symbol dice win? Change the yellow cells here, and the dice on Faces."
    page = Page(book, "Symbol dice", "Symbol dice", subtitle, [14, 29, 41, 2, 11, *[6.3] * _BANDS, 7])
    page.sheet.page_setup.fitToHeight = 1
    faces = _faces(book)
    workings.heading("Symbol dice")
    _handful(page, faces, workings)
    bottom = page.rule_table("B:D", 21, _RULES, "Dice_rules", spare=4)
    page.text(f"B{bottom + 1}", "roll.success counts that symbol. If you rename a symbol, do so here too.", style.NOTE)
    page.fix_heights(range(6, 22))
    names = f"$B$22:$B${bottom}"

    page.text("B10", "Chance of")
    page.list_input("C10", ["win"], names)
    page.text("D10", "Pick any rule that is true or false.", style.CODE.but(indent=1))
    event = workings.array("Event", _rule_name(page.ref("C10")))
    chance = workings.array("Its chance", f"DICE_PROB({event},{_VALUES})")
    dice = 'SUM(Dice_counts)&IF(SUM(Dice_counts)=1," die"," dice")'
    caption = f'=IF(ISNUMBER(B5),"the chance of “"&C10&"” with "&{dice},"")'
    page.answer("B:D", 5, f'=IFERROR({chance},"No answer")', style.CHANCE, caption)
    page.cautions(f'IF({event}="","0",{event}),{_VALUES}')
    why = reason(f"{event},{_VALUES}", "Pick a rule that is true or false, or roll fewer dice.")
    why = workings.array("Why not", first_that_holds({'Dice_fault<>""': "Dice_fault", f"ISERROR({chance})": why}))
    # A misspelt face is such a symbol, and would pass for a blank.
    unread = workings.unread_symbols("Every_face", "Dice_rules")
    warning = f'"On Faces, but in no rule: "&{unread}&". If that is misspelt, it counts for nothing."'
    unread = workings.array("Warning", f'IF({unread}="","",{warning})')
    faces.formula("B4", f"={unread}", style.WARNING)
    faces.height(4, 16)
    no_map = _heat_map(page, workings, names)
    message(page, "B8:D9", f'IF({why}="",TRIM({unread}&" "&{no_map}),{why})')


def _rule_name(cell: str) -> str:
    return f'SUBSTITUTE(IF(LEFT(TRIM({cell}),4)="let ",MID(TRIM({cell}),5,999),TRIM({cell}))," ","_")'


def _faces(book: Workbook) -> Page:
    subtitle = 'A column for each kind of die, and a cell for each face: "2 success", "success + advantage", or "-".'
    page = Page(book, "Faces", "The faces of the dice", subtitle, [7, *[20] * len(_KINDS)])
    page.sheet.page_setup.fitToHeight = 1
    page.text("B6", "Die", style.ROW_HEADER)
    page.text_input("C6:J6", list(_DICE), look=style.INPUT.but(bold=True, shrink=True))
    page.texts(f"B7:B{6 + _MOST_FACES}", range(1, _MOST_FACES + 1), style.CODE)
    typed = [faces.split(", ") for _, faces in _DICE.values()]
    for kind, column in enumerate(_KINDS):
        shown = typed[kind] if kind < len(typed) else []
        page.text_input(f"{column}7:{column}{6 + _MOST_FACES}", shown, look=style.INPUT.but(size=10, shrink=True))
    page.text(f"C{7 + _MOST_FACES}", 'An empty cell is no face. Type "-" for a face that shows nothing.', style.NOTE)
    return page


def _handful(page: Page, faces: Page, workings: Workings) -> None:
    """A die that is not rolled stays in the pool as 0 dice, so that the rules may still name its symbols."""
    page.headers("B11:D11", ["Die", "How many", None])
    page.whole_input("C12:C19", [rolled for rolled, _ in _DICE.values()], 0, _MOST_DICE)
    columns = [faces.ref(f"{column}7:{column}{6 + _MOST_FACES}") for column in _KINDS]
    counts = workings.array(numbered("Dice of kind", len(_KINDS)), count(page.ref("C12:C19")), "Dice_counts")
    lists = workings.column("Faces of kind", [joined(",", face(cells)) for cells in columns], lines=2)
    for row, (column, cells) in enumerate(zip(_KINDS, columns, strict=True), 12):
        name, sides = faces.ref(f"{column}6"), f'SUMPRODUCT(--(TRIM({cells})<>""))'
        page.formula(f"B{row}", f'=IF({name}="",IF({sides}=0,"(spare)","(no name)"),{name})', _NAME)
        rolled = f"INDEX({counts},{row - 11},1)"
        status = {
            f"{rolled}<0": '"Type a whole number."',
            f"{sides}>0": f'{sides}&IF({sides}=1," face"," faces")',
            f"{rolled}>0": '"Type its faces on the sheet Faces."',
        }
        page.formula(f"D{row}", f"={first_that_holds(status)}", style.CODE.but(indent=1))
    page.colour_if("D12:D19", 'LEFT(D12,4)="Type"', style.RED)
    is_wrong = f'SUM(--(LEFT({page.ref("D12:D19")},4)="Type"))>0'
    every_face = workings.array("Every face on one die", f'"d{{"&{joined(",", lists)}&"}}"', "Every_face", lines=4)
    faults = {is_wrong: '"See the red note beside the dice."', f'{every_face}="d{{}}"': '"Type some dice on Faces."'}
    workings.array("Fault", first_that_holds(faults), "Dice_fault")
    # A cell for each, since Excel 2019 may refuse a text of over 255 characters inside an array.
    kinds = [(f"INDEX({counts},{kind},1)", f"INDEX({lists},{kind},1)") for kind in range(1, len(_KINDS) + 1)]
    terms = [f'IF({listed}="","",{rolled}&"d{{"&{listed}&"}}")' for rolled, listed in kinds]
    pool = joined(", ", workings.column("Roll of kind", terms, lines=2))
    workings.rules("Dice_rolled", {"dice": f'IF(Dice_fault="","pool("&{pool}&")","")'})


def _bands(workings: Workings, label: str, picked: str) -> _Bands:
    """Whole steps that cover 96% of a result, and start no lower than it is likely to go."""
    result = workings.array(label, _rule_name(picked))
    labels = [f"Its {share} point" for share in ("0.1%", "2%", "98%")]
    points = workings.array(labels, f"DICE_PERCENTILE({result},{{0.001;0.02;0.98}},{_VALUES})")
    least, low, high = (f"INT(INDEX({points},{place},1))" for place in (1, 2, 3))
    step = workings.array("Step", f"ROUNDUP(({high}-{low}+1)/{_BANDS},0)")
    start = workings.array("Start", f"MAX({least},INT(({low}+{high}+2-{_BANDS}*{step})/2))")
    return _Bands(f'"max(0,min({_BANDS - 1},floor(("&{result}&"-("&{start}&"))/"&{step}&")))"', start, step)


def _heat_map(page: Page, workings: Workings, names: str) -> str:
    """Gives the cell that says why there is no map."""
    page.heading("F5:R5", "Two results together")
    for label, beside, at, rule in (("Down", "F6", "G6:I6", "successes"), ("Across", "K6", "L6:N6", "advantages")):
        page.text(beside, label, style.PLAIN.but(size=10))
        page.list_input(at[:2], [rule], names)
        page.merge(at)
    down, across = _bands(workings, "Down", page.ref("G6")), _bands(workings, "Across", page.ref("L6"))
    roll = workings.array("The cell of the map", f'IFERROR({_BANDS}&"*"&{down.number}&"+"&{across.number}&"=@3","")')
    cells = f"{_BANDS}*(ROW(G9:G19)-ROW(G9))+COLUMN(G9:Q9)-COLUMN(G9)"
    page.array("G9:Q19", f'=IFERROR(DICE_PROB({roll},{_VALUES},{cells}),"")')
    page.shade("G9:Q19", _SHARE)
    header, margin = style.HEADER.but(align="center", size=9, shrink=True), _SHARE.but(bold=True, fill=style.PALE)
    page.paint("F8", header)
    for at in ("R8", "F20"):
        page.text(at, "Any", header)
    for band, column in enumerate("GHIJKLMNOPQ"):
        row = 9 + band
        page.formula(f"{column}8", across.label(band), header)
        page.formula(f"F{row}", down.label(band), header)
        page.formula(f"{column}20", f"=SUM({column}9:{column}19)", margin)
        page.formula(f"R{row}", f"=SUM(G{row}:Q{row})", margin)
    page.formula("R20", "=SUM(G9:Q19)", margin.but(number='[=0]"";0%'))
    both = f'{_rule_name(page.ref("G6"))}&"+"&{_rule_name(page.ref("L6"))},{_VALUES}'
    why = reason(both, "Pick two rules that give numbers, or roll fewer dice.")
    why = workings.array("Why no map", f'IF(COUNT({page.ref("G9:Q19")})={_BANDS**2},"","No map. "&{why})')
    note = '"Each cell is the chance of both results at once. Fractions are rounded down."'
    page.formula("F7", f'=IF({why}="",{note},"No map: the reason is on the left.")', style.NOTE)
    bars = [Bars(f"={page.ref('G6')}", page.ref("R9:R19"), style.BLUE)]
    axes = Axis(), Axis("Chance", "0%", least=0)
    charts.columns(page, "F21:R28", "The chance of each row of the map", *axes, page.ref("F9:F19"), bars)
    return why
