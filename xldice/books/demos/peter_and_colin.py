"""Nine d4 against six d6 (Project Euler 205), answered in four ways that must agree."""

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xldice.books.demos import charts, style
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.charts import Axis
from xldice.books.demos.curves import Curve, curve_notes
from xldice.books.demos.page import Page, new_book
from xldice.books.demos.style import CHANCE, DIGITS, GENERAL, WHOLE, figure
from xldice.books.demos.tables import growing_table

_PLAYERS = ("Peter", "Colin")
_GRID_DICE, _GRID_TOTAL = 12, 120
_WORKED_TOTALS = 14


def build() -> Workbook:
    book = new_book("Peter against Colin")
    front = Page(
        book,
        "Answer",
        "Peter against Colin",
        "Each rolls his own dice, and the higher total wins. How often does Peter win? Change the yellow cells.",
        [25, 13, 13, 13, 2, 40, 40],
    )
    _inputs(front)
    ways = [
        ("1  Count the rolls", _counting(book)),
        ("2  One array formula", _array_formula(book)),
        ("3  A grid, with no add-in", _grids(book)),
        ("4  One line of Troll", _troll(book)),
    ]
    _answers(front, ways)
    _chart(front, book)
    return book


def _inputs(page: Page) -> None:
    page.headers("B9:E9", ["Player", "Dice", "Faces", "Roll"])
    for row, player, dice, faces in [(10, "Peter", 9, 4), (11, "Colin", 6, 6)]:
        page.text(f"B{row}", player)
        page.whole_input(f"C{row}", [dice], 1, 30, f"{player}_dice")
        page.whole_input(f"D{row}", [faces], 2, 100, f"{player}_faces")
        page.formula(f"E{row}", f'=IF(OR(C{row}="",D{row}=""),"",C{row}&"d"&D{row})')
        page.name(f"E{row}", f"{player}_roll")
    page.cautions("E10:E11", "B10:B11")


def _answers(page: Page, ways: list[tuple[str, str]]) -> None:
    inputs = {f"{player}_{part}": f"{player}'s {part}" for player in _PLAYERS for part in ("dice", "faces")}
    lacks_input = page.required("B12", inputs)
    page.answer("B:E", 5, "=C14", DIGITS, '="the chance that Peter\'s "&Peter_roll&" beats Colin\'s "&Colin_roll')
    page.headers("B13:E13", ["Chance", "Peter wins", "Tie", "Colin wins"])
    page.text("B14", "DICE_VERSUS")
    page.array("C14:E14", f'=IF({lacks_input},"",DICE_VERSUS(Peter_roll,Colin_roll))', figure(DIGITS))
    page.text("B15", "Peter's, as a fraction")
    page.fraction("C15:E15", 'Peter_roll&">"&Colin_roll', 36, unless=lacks_input)
    page.headers("B17:E17", ["Four ways, a sheet each", "Peter wins", None, None])
    for row, (way, cell) in enumerate(ways, 18):
        page.text(f"B{row}", way)
        page.formula(f"C{row}", f'=IF({lacks_input},"",{cell})', figure(DIGITS))
        agrees = f'IF(ABS(C{row}-$C$14)<=1E-12*$C$14,"agrees","DIFFERS")'
        verdict = f'=IF({lacks_input},"",IF(ISTEXT(C{row}),"for its grid",{agrees}))'
        page.formula(f"D{row}:E{row}", verdict, style.LABEL.but(indent=1))
    page.verdicts("D18:D21", "agrees")
    agreed = 'COUNTIF(D18:D21,"agrees")=IF(ISTEXT(C20),3,4)'
    ways_tried = 'IF(ISTEXT(C20),"All three other ways","All four ways")'
    summary = f'=IF({lacks_input},"",IF({agreed},{ways_tried}&" agree.","The ways do not agree."))'
    page.formula("B22", summary, style.PLAIN.but(bold=True))
    page.verdicts("B22", "All")


def _way(book: Workbook, name: str, title: str, subtitle: str, widths: list[float]) -> Page:
    """The sheet of one way. It repeats the first sheet's request for a missing input."""
    page = Page(book, name, title, subtitle, widths)
    page.sheet.sheet_properties.tabColor = style.SKY
    page.formula("B4", "=Answer!B12", style.WARNING)
    page.height(4, 14)
    return page


def _counting(book: Workbook) -> str:
    subtitle = "Number every roll, count those that give each total, and count the pairs of rolls that Peter wins."
    page = _way(book, "1 Count", "Way 1: count the rolls", subtitle, [12, 19, 19, 21, 2, 12, 24, 2, 12, 24])
    calls = peter, colin = [f"DICE_WAYS({player}_roll)" for player in _PLAYERS]
    # Rows are counted by their totals, since a large number of ways is text.
    for left, player, call in zip((7, 10), _PLAYERS, calls, strict=True):
        growing_table(page, left, 5, call, [(f"{player}'s total", GENERAL), ("Ways", WHOLE)], counted=1)
    count = figure("[<1000000000000000]#,##0;0.000000E+00")
    page.headers("B6:E6", ["The count", None, None, None])
    for row, label in enumerate(["Pairs of rolls that Peter wins", "All pairs of rolls", "Peter's chance"], 7):
        page.text(f"B{row}:D{row}", label)
    # A count of more than 15 digits arrives as text.
    beats = f"(INDEX({peter},0,1)>TRANSPOSE(INDEX({colin},0,1)))"
    page.formula("E7", f"=SUM({beats}*VALUE(INDEX({peter},0,2))*TRANSPOSE(VALUE(INDEX({colin},0,2))))", count)
    page.formula("E8", "=Peter_faces^Peter_dice*Colin_faces^Colin_dice", count)
    page.formula("E9", "=E7/E8", figure(DIGITS).but(bold=True))

    page.headers("B11:E11", ["One of Colin's rolls, by its number", None, None, None])
    page.text("B12:D12", "Roll number")
    hint = "Type a whole number from 1 to the number of Colin's rolls."
    page.whole_input("E12", [66], 1, "Colin_faces^Colin_dice", hint=hint)
    page.text("B13", "Its faces")
    faces = '_xlfn.TEXTJOIN(" ",TRUE,DICE_NTH(Colin_dice,Colin_faces,E12))'
    page.formula("C13:E13", f'=IF(OR(E12="",E12>Colin_faces^Colin_dice),"no such roll",{faces})', style.LABEL)

    page.heading("B15:E15", f"Peter's {_WORKED_TOTALS} lowest totals, step by step")
    page.headers("B16:E16", ["His total", "His ways", "Colin's lower rolls", "Pairs that he wins"], left=0)
    for step in range(_WORKED_TOTALS):
        row = 17 + step
        page.formula(f"B{row}", f'=IF({step}>Peter_dice*(Peter_faces-1),"",Peter_dice+{step})')
        lower = f"SUM((INDEX({colin},0,1)<B{row})*VALUE(INDEX({colin},0,2)))"
        for column, formula in {
            "C": f"VALUE(DICE_WAYS(Peter_roll,B{row}))",
            "D": lower,
            "E": f"C{row}*D{row}",
        }.items():
            page.formula(f"{column}{row}", f'=IF(B{row}="","",{formula})', count)
    for results in ("E7:E9", f"B17:E{16 + _WORKED_TOTALS}"):
        page.colour_if(results, '$B$4<>""', style.WHITE)
    return page.ref("E9")


def _shown_formula(page: Page, row: int, formula: str, height: int) -> str:
    page.text(f"B{row}", "Peter's chance")
    page.formula(f"C{row}", formula, figure(DIGITS).but(bold=True, align="left"))
    page.text(f"B{row + 1}", "The formula")
    page.text(f"C{row + 1}", formula, style.CODE.but(size=10, wrap=True))
    page.height(row + 1, height)
    return page.ref(f"C{row}")


def _array_formula(book: Workbook) -> str:
    subtitle = "DICE gives rows of total and probability. Two matrix products add up the pairs that Peter wins."
    page = _way(book, "2 Array", "Way 2: one array formula", subtitle, [16, 122])
    peter, colin = (f"DICE({player}_dice,{player}_faces)" for player in _PLAYERS)
    beats = f"--(INDEX({peter},0,1)>TRANSPOSE(INDEX({colin},0,1)))"
    cell = _shown_formula(page, 5, f"=MMULT(TRANSPOSE(INDEX({peter},0,2)),MMULT({beats},INDEX({colin},0,2)))", 48)
    page.heading("B8:C8", "From the inside out")
    steps = [
        "Compare Peter's totals, down, with Colin's, across. That is a grid with 1 where Peter is higher, and else 0.",
        "Multiply the grid by Colin's probabilities. That is the chance that Colin is below each total of Peter's.",
        "Multiply those by Peter's probabilities, and add them up.",
    ]
    page.texts("B9:B11", ["Compare", "Inner MMULT", "Outer MMULT"])
    page.texts("C9:C11", steps)
    page.text("B13", "DICE_BEATS(9,4,6,6) does all of this in one call.", style.NOTE)
    return cell


def _grids(book: Workbook) -> str:
    """A sheet for each player. Peter's also combines the two."""
    top, bottom = 11, 11 + _GRID_TOTAL
    pages = {}
    for player in _PLAYERS:
        subtitle = "With six faces, each cell is the mean of the six above it in the column to its left."
        widths = [8, *[8.5] * (_GRID_DICE + 1), 2, 11, 11]
        page = pages[player] = _way(book, f"3 {player}'s grid", f"Way 3: {player}'s grid", subtitle, widths)
        dice, faces, small = f"{player}_dice", f"{player}_faces", style.FIGURE.but(size=9, number="0.000000;;")
        page.text("B9", "Sum", style.CODE)
        page.text("B10", "Total", style.HEADER)
        page.texts(f"B{top}:B{bottom}", range(_GRID_TOTAL + 1), style.HEADER)
        page.texts(f"C{top}:C{bottom}", [1] + [0] * _GRID_TOTAL, small)
        for count in range(_GRID_DICE + 1):
            before, column = get_column_letter(count + 2), get_column_letter(count + 3)
            page.text(f"{column}10", count, style.HEADER.but(number='[=1]0" die";0" dice"'))
            page.formula(f"{column}9", f'=IF({column}10>{dice},"",SUM({column}{top}:{column}{bottom}))', small)
            if count:
                page.text(f"{column}{top}", 0, small)
                for row in range(top + 1, bottom + 1):
                    above = f'SUMIF($B${top}:$B{row - 1},">="&($B{row}-{faces}),{before}${top}:{before}{row - 1})'
                    page.formula(f"{column}{row}", f"=IF({column}$10>{dice},0,{above}/{faces})", small)
        page.text("Q10", f"{player} has it", style.HEADER)
        for row in range(top, bottom + 1):
            page.formula(f"Q{row}", f"=SUMIF($C$10:$O$10,{dice},C{row}:O{row})", small)
        fits = f"AND({dice}<={_GRID_DICE},{dice}*{faces}<={_GRID_TOTAL})"
        room = f"The grid holds {_GRID_DICE} dice and totals up to {_GRID_TOTAL}, and {player}'s roll is larger."
        page.formula("B7", f'=IF({fits},"","{room}")', style.WARNING)
        page.freeze(f"A{top}")
    peter, colin = pages.values()
    colin.text("R10", "He is lower", style.HEADER)
    colin.text(f"R{top}", 0, small)
    for row in range(top + 1, bottom + 1):
        colin.formula(f"R{row}", f"=R{row - 1}+Q{row - 1}", small)
    colin.text("B5", "The last column is the chance that Colin rolls less than the row's total.", style.PLAIN)
    peter.text("R10", "And wins", style.HEADER)
    for row in range(top, bottom + 1):
        peter.formula(f"R{row}", f"=Q{row}*{colin.ref(f'R{row}')}", small)
    peter.text("B5:G5", "Peter's chance: the sum of the last column")
    peter.formula(
        "H5:I5",
        f'=IF(B4<>"","",IF(B7&{colin.ref("B7")}="",SUM(R{top}:R{bottom}),"too large"))',
        figure(DIGITS).but(bold=True),
    )
    peter.merge("H5:I5")
    for page in pages.values():
        page.height(6, 4)
        page.height(8, 4)
    return peter.ref("H5")


def _troll(book: Workbook) -> str:
    subtitle = "The whole question is one line in the Troll dice language, and xldice reads that line as it stands."
    page = _way(book, "4 Troll", "Way 4: one line of Troll", subtitle, [16, 122])
    page.texts("B5:B6", ["The line", "In words"])
    page.formula("C5", '="count (sum "&Peter_roll&") > (sum "&Colin_roll&")"', style.LABEL)
    page.formula("C6", "=DICE_EXPLAIN(C5)", style.LABEL)
    return _shown_formula(page, 7, "=DICE_PROB(C5)", 17)


def _chart(front: Page, book: Workbook) -> None:
    page = Page(book, "Totals", "The chance of each total", "The tables grow with the dice.", [14, 14, 30, 14, 14, 30])
    page.freeze("A7")
    tables = [
        growing_table(
            page, left, 5, f"DICE({player}_dice,{player}_faces)", [(f"{player}'s total", GENERAL), ("Chance", CHANCE)]
        )
        for left, player in zip((2, 5), _PLAYERS, strict=True)
    ]
    data = ChartData(book)
    curves, lines = [], []
    for player, table, colour in zip(_PLAYERS, tables, style.SERIES, strict=False):
        curves.append(curve := Curve(data, table))
        lines.append(curve.exactly(player, colour))
    charts.lines(front, "G5:H22", "The chance of each total", Axis("Total"), charts.SMALL_CHANCES, lines)
    curve_notes(front, "G23", curves)
