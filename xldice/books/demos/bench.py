"""A game designer's bench: six rolls side by side, design by goal, dice with faces of your own, and dice pools."""

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xldice.books.demos import charts, goal, style
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.charts import Axis
from xldice.books.demos.curves import ENDLESS_NOTE, Curve, curve_notes
from xldice.books.demos.formulas import first_that_holds, why_no_mean
from xldice.books.demos.page import Page, new_book
from xldice.books.demos.style import CHANCE, DECIMAL, GENERAL, figure
from xldice.books.demos.tables import DISTRIBUTION, Table, growing_table

_ROLLS = ("d12", "2d6", "3d4", "2d12kh1", "d8!", "2d6ro<=2")
_ROWS = range(6, 6 + len(_ROLLS))
_STATISTICS = ["Mean", "Std dev", "Variance", "Min", "Median", "Mode", "Max"]
_TIDY = figure(GENERAL).but(shrink=True)
_MOMENT = f"[>=1000000]0.00E+00;{DECIMAL}"
_FACE_ROWS = 20
# A half-filled row is left out.
_CUSTOM_DIE = ",".join(f'IF(ISNUMBER(Faces)*ISNUMBER(Weights),{column},"")' for column in ("Faces", "Weights"))
_CUSTOM_ROLL = f'Custom_roll&"",{_CUSTOM_DIE}'
_VIEWS = {"exactly": "The chance of each outcome", "at least": "The chance of that outcome or more"}


def build() -> Workbook:
    book = new_book("A designer's bench")
    subtitle = "Type up to six rolls in the yellow cells, such as 4d6kh3, 2d20kl1+5, 3d6! or 6d10cs>=8."
    front = Page(book, "Compare", "A designer's bench", subtitle, [1.5, 18, *[8.5] * 7, 2, 14, *[9.5] * 6])
    front.sheet.page_setup.fitToHeight = 1
    _rolls(front)
    _who_beats_whom(front)
    winner = goal.sheet(book)
    custom = _custom_faces(book)
    _pools(book)
    for view in _VIEWS:
        _comparison(book, view)
    tables = _own_tables(front)
    data = ChartData(book)
    _comparison_charts(front, data, tables)
    goal.chart(winner, data)
    _custom_chart(custom, data)
    return book


def _statistics(arguments: str) -> str:
    """A formula for the row of `_STATISTICS`, or dashes if the roll has no mean."""
    return f'IF(ISERROR(DICE_MEAN({arguments})),"-",TRANSPOSE(INDEX(DICE_STATS({arguments}),0,2)))'


def _rolls(page: Page) -> None:
    page.headers("B5:J5", [None, "Roll", *_STATISTICS], left=2)
    page.text_input(f"C{_ROWS[0]}:C{_ROWS[-1]}", _ROLLS, "Rolls")
    page.cautions("Rolls", "Rolls")
    page.heading("B31:R31", "Each roll in words, or why it is refused")
    for row, colour in zip(_ROWS, style.SERIES, strict=True):
        page.paint(f"B{row}", style.PLAIN.but(fill=colour))
        page.array(f"D{row}:J{row}", f'=IF(TRIM(C{row})="","",{_statistics(f"C{row}")})', _TIDY)
        page.paint(f"D{row}:F{row}", _TIDY.but(number=_MOMENT))
        below = row + 26
        page.paint(f"B{below}", style.PLAIN.but(fill=colour))
        page.formula(f"C{below}", f'=C{row}&""', style.LABEL.but(shrink=True))
        page.formula(f"D{below}:R{below}", f'=IF(TRIM(C{row})="","",DICE_EXPLAIN(C{row}))', style.LABEL)
    page.colour_if("D32:D37", 'LEFT(D32,7)="Refused"', style.RED)


def _who_beats_whom(page: Page) -> None:
    page.text("L5", "Row beats column", style.ROW_HEADER.but(shrink=True))
    for row, column in zip(_ROWS, "MNOPQR", strict=True):
        page.formula(f"L{row}", f'=C{row}&""', style.ROW_HEADER.but(shrink=True))
        page.formula(f"{column}5", f'=C{row}&""', style.HEADER.but(shrink=True))
        for mine in _ROWS:
            beats = f'=IF(AND(ISNUMBER(D{mine}),ISNUMBER(D{row})),DICE_BEATS(C{mine},C{row}),"")'
            if mine != row:
                page.formula(f"{column}{mine}", beats)
    page.heat("M6:R11")


def _comparison(book: Workbook, view: str) -> None:
    subtitle = "The rolls of the first sheet that its charts draw. The table grows with them."
    page = Page(book, view.capitalize(), _VIEWS[view], subtitle, [12, *[17] * len(_ROLLS)])
    page.freeze("A7")
    call = f'DICE_COMPARE(Drawn_rolls,"{view}")'
    columns = [("", GENERAL), *[("", CHANCE)] * len(_ROLLS)]
    growing_table(page, 2, 5, call, columns, unused='COUNTIF(Drawn_rolls,"?*")=0')


def _own_tables(front: Page) -> list[Table]:
    subtitle = "Each roll of the first sheet on its own outcomes, labels and records too. The tables grow with them."
    page = Page(front.book, "Each roll", "The odds of each roll", subtitle, [9, 8.5, 9, 9, 1] * len(_ROLLS))
    page.freeze("A8")
    tables = []
    for place, row in enumerate(_ROWS):
        left, roll = 2 + 5 * place, f'{front.ref(f"C{row}")}&""'
        first, last = get_column_letter(left), get_column_letter(left + 3)
        has_none = f"ISERROR({first}8)"
        heading = f'=IF(AND({has_none},TRIM({roll})<>""),"No table: see the first sheet",{roll})'
        page.formula(f"{first}5:{last}5", heading, style.HEADING)
        tables.append(growing_table(page, left, 6, f"DICE_DIST({roll})", DISTRIBUTION, unused=has_none))
    return tables


def _comparison_charts(front: Page, data: ChartData, tables: list[Table]) -> None:
    """One bad roll must not spoil the others, so only those with a mean and a table are drawn and compared."""
    rolls = [front.ref(f"C{row}") for row in _ROWS]
    if_drawn = [
        f'IF(COUNT({front.ref(f"D{row}")},{table.corner})=2,{roll},"")'
        for row, roll, table in zip(_ROWS, rolls, tables, strict=True)
    ]
    drawn = data.formulas("Drawn roll", if_drawn, GENERAL)
    data.page.name(drawn.cells(), "Drawn_rolls")
    legend = data.array("Legend", f'IF({drawn.cells()}="","(none)",{drawn.cells()})', GENERAL, len(_ROLLS))
    first_median = f'IFERROR(INDEX({front.ref("H6:H11")},MATCH(TRUE,Drawn_rolls<>"",0)),0)'
    curves, exactly, at_least = [], [], []
    for place, (roll, table, colour) in enumerate(zip(rolls, tables, style.SERIES, strict=True)):
        curves.append(curve := Curve(data, table, roll, f'{data.page.ref(drawn.cell(place))}<>""', first_median))
        name = f"={data.page.ref(legend.cell(place))}"
        exactly.append(curve.exactly(name, colour))
        at_least.append(curve.at_least(name, colour))
    charts.lines(front, "B13:J29", _VIEWS["exactly"], Axis(), charts.SMALL_CHANCES, exactly)
    charts.lines(front, "L13:R29", _VIEWS["at least"], Axis(), charts.ALL_CHANCES, at_least)
    curve_notes(front, "B30", curves)
    endless = "SUMPRODUCT(ISNUMBER(D6:D11)*(ISTEXT(G6:G11)+ISTEXT(J6:J11)))"
    front.formula("R30", f'=IF({endless},"{ENDLESS_NOTE}","")', style.NOTE.but(align="right"))
    _left_out(front)


def _left_out(page: Page) -> None:
    is_left_out = '(TRIM(Rolls)<>"")*(Drawn_rolls="")'
    first = f"MATCH(1,{is_left_out},0)"
    roll = f"INDEX(Rolls,{first})"
    why = f'IF(ISNUMBER(INDEX(D6:D11,{first})),"It has too many outcomes to list.",{why_no_mean(roll)})'
    more = f'IF(SUM({is_left_out})>1," (and "&(SUM({is_left_out})-1)&" more)","")'
    page.array("C12", f'=IF(ISNUMBER({first}),{roll}&{more}&" is not drawn. "&{why},"")', style.WARNING)


def _custom_faces(book: Workbook) -> Table:
    subtitle = "List each face and its weight: 2 is twice as likely as 1. The roll calls that die d{@1:@2}."
    page = Page(book, "Custom faces", "Dice with faces of your own", subtitle, [8, 8, 2, *[10.5] * 7, 1, 2, *[11] * 4])
    bottom = 6 + _FACE_ROWS
    page.headers("B6:C6", ["Face", "Weight"], left=0)
    page.amount_input(f"B7:B{bottom}", [0, 1, 2, 4], -1_000_000, 1_000_000, "Faces")
    page.amount_input(f"C7:C{bottom}", [2, 2, 1, 1], 0, 1_000_000, "Weights")
    page.text("E6", "Roll", style.ROW_HEADER)
    page.text_input("F6:L6", ["4d{@1:@2}kh3"])
    page.merge("F6:L6")
    page.name("F6", "Custom_roll")
    page.cautions(f'IF(Custom_roll="",0,Custom_roll),{_CUSTOM_DIE}')
    halves = 'SUMPRODUCT((Faces&Weights<>"")*(1-ISNUMBER(Faces)*ISNUMBER(Weights)))'
    page.formula("B5", f'=IF({halves},"A row without both a face and a weight is left out.","")', style.WARNING)
    page.long_text("E7:L9", f"=DICE_EXPLAIN({_CUSTOM_ROLL})")
    is_refused = 'LEFT(E7,7)="Refused"'
    page.colour_if("E7", is_refused, style.RED)
    page.headers("E10:K10", _STATISTICS, left=0)
    page.array("E11:K11", f"={_statistics(_CUSTOM_ROLL)}", _TIDY)
    page.paint("E11:G11", _TIDY.but(number=_MOMENT))
    return growing_table(page, 14, 5, f"DICE_DIST({_CUSTOM_ROLL})", DISTRIBUTION, unused=is_refused)


def _custom_chart(table: Table, data: ChartData) -> None:
    curve = Curve(data, table, _CUSTOM_ROLL)
    line = curve.exactly("Custom roll", style.BLUE)
    charts.lines(table.page, "E13:L26", _VIEWS["exactly"], Axis("Outcome"), charts.SMALL_CHANCES, [line])
    curve_notes(table.page, "E27", [curve])


def _pools(book: Workbook) -> None:
    subtitle = (
        "In the event, @1 stands for the pool size on the left and @2 for the target on top. Change the yellow cells."
    )
    page = Page(book, "Pools", "Pool size by target", subtitle, [18, *[12] * 10])
    page.text("B5", "Event", style.ROW_HEADER)
    page.text_input("C5:L5", ["count(@1d10,>=8)>=@2"])
    page.merge("C5:L5")
    page.name("C5", "Event")
    # The words are for one cell of the table, whose pool or target may have been cleared.
    pool, target = 'IF(B11="",3,B11)', 'IF(C8="",1,C8)'
    sample = f'Event&"",{pool},{target}'
    page.cautions(sample)
    page.formula("B6", f'="Pool "&{pool}&", target "&{target}', style.NOTE)
    page.formula("C6", f'=IF(TRIM(Event)="","",DICE_EXPLAIN({sample}))', style.NOTE)
    page.colour_if("C6", 'LEFT(C6,7)="Refused"', style.RED)
    dashes = 'COUNTIF(C9:L23,"-")'
    faults = {
        'TRIM(Event)=""': '"Type an event."',
        f"AND({dashes},COUNT(C9:L23)=0)": '"No cell has a chance. An event is a test, such as @1d10>=@2."',
        dashes: '"A dash is refused, or too much work. Type =DICE_WHY() in a free cell to read why."',
    }
    page.formula("C7", f"={first_that_holds(faults)}", style.WARNING)
    page.text("B8", "Pool \\ target", style.HEADER)
    page.amount_input("C8:L8", range(1, 11), -1_000_000, 1_000_000)
    page.whole_input("B9:B23", range(1, 16), 0, 1000)
    page.array("C9:L23", '=IF((B9:B23="")+(C8:L8=""),"",IFERROR(DICE_PROB(Event&"",B9:B23,C8:L8),"-"))')
    page.heat("C9:L23")
    ideas = "Also try count(@1d6!,>=5)>=@2 for dice that explode, or match(@1d10)>=@2 for sets alike."
    page.text("B24", ideas, style.NOTE)
