"""A par sheet: many bets on one throw, each by itself and all together."""

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.bets import Edges, named, say_left_out
from xldice.books.demos.formulas import first_that_holds, why_no_mean
from xldice.books.demos.page import ROW_POINTS, Page, Rule
from xldice.books.demos.style import CHANCE, DECIMAL, PERCENT, figure

_RULES = [
    Rule("pays(won, odds)", "if(won, odds, -1)", "Win so many to 1, or lose the stake"),
    Rule("triple", "match(throw)=3", "All three dice are alike"),
    Rule("shows(face)", "count(throw, face)", "How many dice show that face"),
    Rule("single(face)", "pays(shows(face)>0, shows(face))", "Win 1 for each die that shows it"),
    Rule("both(a, b)", "shows(a)>0 and shows(b)>0", "Each of two faces shows"),
]
_BETS = [
    ("Small", "pays(throw<=10 and not triple, 1)", 10),
    ("Big", "pays(throw>=11 and not triple, 1)", 0),
    ("Any triple", "pays(triple, 30)", 1),
    ("Total 11", "pays(throw=11, 6)", 2),
    ("Total 14", "pays(throw=14, 12)", 2),
    ("Single 6", "single(6)", 5),
    ("Double 5", "pays(shows(5)>=2, 10)", 1),
    ("Triple 6", "pays(shows(6)=3, 180)", 1),
    ("4 and 5", "pays(both(4, 5), 5)", 3),
]
_HEADER, _TOP, _BOTTOM = 11, 12, 27
_ALL = _BOTTOM + 1
_NAMES, _ROLLS, _STAKES, _MEANS, _EDGES, _NOTES = (f"{column}{_TOP}:{column}{_BOTTOM}" for column in "BCDEHI")
_MONEY = figure(DECIMAL).but(shrink=True)
# For the functions that take the throw as one more rule.
_WITH_THROW = "Bet_rules,B9:C9"


def sheet(book: Workbook) -> Edges:
    subtitle = "Many bets ride on one throw. What does the whole layout cost, and how far does it swing?"
    page = Page(book, "Par sheet", "A par sheet", subtitle, [13, 29, 8, 9, 9, 8, 10, 13, 15, 28, 28])
    page.sheet.page_setup.fitToHeight = 1
    page.text("B9", "let throw", style.ROW_HEADER)
    page.text_input("C9", ["3d6"], "The_throw")
    page.text("D9", "Thrown once. Every bet and rule reads it as throw.", style.NOTE.but(indent=1))
    page.height(10, 6)
    page.rule_table("J:L", 20, _RULES, "Bet_rules")
    _bets(page)
    _whole_layout(page)
    page.cautions(f"{_ROLLS},{_WITH_THROW}", named(_NAMES))
    bad = f'MATCH("refused",{_NOTES},0)'
    why = why_no_mean(f'INDEX({_ROLLS},{bad})&"",{_WITH_THROW}')
    say_left_out(page, _ALL + 2, f"ROW(B{_HEADER})+{bad}", f'IF(TRIM(The_throw)="","It needs a throw.",{why})')
    note = "Mean win and its deviation are for the whole stake. The edge is the share of it that the house keeps."
    page.text(f"B{_ALL + 1}", note, style.NOTE)
    return Edges(page, "J5:L18", f"B{_TOP}:B{_ALL}", f"H{_TOP}:H{_ALL}")


def _bets(page: Page) -> None:
    """Each is priced by itself, so that a bad one spoils only its own row."""
    headers = ["Bet", "Net win of 1 staked", "Stake", "Mean win", "Std dev", "Wins", "House edge"]
    page.headers(f"B{_HEADER}:H{_HEADER}", headers, left=2)
    names, rolls, stakes = zip(*_BETS, strict=True)
    page.text_input(_NAMES, names, look=style.INPUT.but(shrink=True))
    page.text_input(_ROLLS, rolls, look=style.INPUT.but(size=10, shrink=True))
    page.amount_input(_STAKES, stakes, 0, 1_000_000)
    for row in range(_TOP, _BOTTOM + 1):
        roll, edge = f'C{row}&""', f"H{row}"
        mean, stdev, wins = (f'INDEX(DICE_PARSHEET(The_throw&"",{roll},Bet_rules),2,{column})' for column in (3, 4, 5))
        staked = f"AND(ISNUMBER({edge}),IFERROR(D{row}+0,0)>0)"
        page.formula(edge, f'=IF(TRIM({roll})="","",IFERROR(-{mean},""))', figure(PERCENT).but(bold=True, shrink=True))
        page.formula(f"E{row}", f'=IF({staked},-{edge}*D{row},"")', _MONEY)
        page.formula(f"F{row}", f'=IF({staked},{stdev}*D{row},"")', _MONEY)
        page.formula(f"G{row}", f'=IF(ISNUMBER({edge}),{wins},"")', figure(CHANCE).but(shrink=True))
        notes = {
            f'TRIM(B{row}&C{row}&D{row})=""': '""',
            f'TRIM({roll})=""': '"no net win"',
            f'{edge}=""': '"refused"',
            f'AND(TRIM(D{row})<>"",IFERROR(D{row}+0,-1)<0)': '"bad stake"',
            # A bet that can be read without the throw does not use it.
            f'LEFT(DICE_EXPLAIN({roll},Bet_rules),7)<>"Refused"': '"ignores throw"',
            f"IFERROR(DICE_PERCENTILE({roll},0,{_WITH_THROW})>=0,FALSE)": '"never loses"',
            f'E{row}=""': '"not staked"',
        }
        page.formula(f"I{row}", f"={first_that_holds(notes)}", style.CAUTION.but(indent=1))
        page.height(row, ROW_POINTS + 2)
    page.colour_if(_NOTES, f'OR(I{_TOP}="refused",I{_TOP}="bad stake")', style.RED)
    page.colour_if(_NOTES, f'I{_TOP}="not staked"', style.GREY)


def _whole_layout(page: Page) -> None:
    """The total row and the headlines, of the bets that have a price and a stake."""
    count = f"COUNT({_MEANS})"
    # Beside a net win that is a plain number, the stake would be taken for the net win.
    rolls = f'IF(ISNUMBER({_ROLLS}+0),{_ROLLS}&"+0",{_ROLLS})'
    layout = (
        f'DICE_PARSHEET(The_throw&"",IF(ISNUMBER({_MEANS}),IF({{1,0}},{rolls},IFERROR({_STAKES}+0,0)),""),Bet_rules)'
    )
    total = style.HEADER.but(size=11, shrink=True)
    page.text(f"B{_ALL}:C{_ALL}", "All together", style.ROW_HEADER.but(size=11))
    for place, (column, number) in enumerate(zip("DEFG", (style.GENERAL, DECIMAL, DECIMAL, CHANCE), strict=True), 2):
        figure_of_all = f'=IF({count},INDEX({layout},{count}+2,{place}),"")'
        page.formula(f"{column}{_ALL}", figure_of_all, total.but(number=number))
    page.formula(f"H{_ALL}", f'=IF({count},-E{_ALL}/D{_ALL},"")', total.but(number=PERCENT))
    staked = f'"house edge on "&D{_ALL}&" staked over "&{count}&IF({count}=1," bet"," bets")'
    page.answer("B:C", 5, f"=H{_ALL}", PERCENT, f'=IF({count},{staked},"no bet has a price and a stake")')
    page.answer("D:H", 5, f"=G{_ALL}", style.HEADLINE_CHANCE, "the chance of coming out ahead on a throw")
    page.plain_ends("D5")
