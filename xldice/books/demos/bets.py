"""A casino game as a list of bets, each with its chance and the house's edge."""

from collections.abc import Sequence
from typing import NamedTuple

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.formulas import first_that_holds, why_no_mean
from xldice.books.demos.page import ROW_POINTS, Page
from xldice.books.demos.style import GENERAL, PERCENT, figure

_ONE_LINE = 62
_SPARE_ROWS = 4


class Bet(NamedTuple):
    name: str
    net_win: str
    """A roll, in which @1 is what a winning bet pays."""
    pays: int
    to: int = 1


class Edges(NamedTuple):
    """A sheet's ranges for its chart of house edges."""

    page: Page
    chart: str
    names: str
    edges: str


def _if(event: str) -> str:
    return f"if({event},@1,-1)"


def _before_seven(total: int) -> str:
    return _if(f"repeat(s=0,2d6,s={total} or s=7)={total}")


def _hard(total: int) -> str:
    return _if(f"repeat(s=0,let p=2d6; if(p={total} and match(p)=2,1,if(p={total} or p=7,2,0)),s>0)=1")


SIC_BO = [
    Bet("Small or big", "let p=3d6; " + _if("p<=10 and match(p)<3"), 1),
    Bet("One number", "let n=count(3d6,6); if(n>0,n*@1,-1)", 1),
    Bet("Two numbers", "let p=3d6; " + _if("count(p,1)>0 and count(p,2)>0"), 5),
    Bet("A named double", _if("count(3d6,6)>=2"), 10),
    Bet("Any triple", _if("match(3d6)=3"), 30),
    Bet("A named triple", _if("count(3d6,6)=3"), 180),
    *(
        Bet(f"Total {total} or {21 - total}", _if(f"sum(3d6)={total}"), pays)
        for total, pays in enumerate([60, 30, 17, 12, 8, 6, 6], 4)
    ),
]

_POINT_MADE = "repeat(s=0,2d6,s=p or s=7)=p"
CRAPS = [
    Bet("Pass line", f"let p=sum(2d6); if(p=7 or p=11,@1, if(p<=3 or p=12,-1, if({_POINT_MADE},@1,-1)))", 1),
    Bet("Don't pass", f"let p=sum(2d6); if(p=12,0, if(p<=3,@1, if(p=7 or p=11,-1, if({_POINT_MADE},-1,@1))))", 1),
    Bet("Odds on 6 or 8", _before_seven(6), 6, 5),
    Bet("Place 6 or 8", _before_seven(6), 7, 6),
    Bet("Place 5 or 9", _before_seven(5), 7, 5),
    Bet("Place 4 or 10", _before_seven(4), 9, 5),
    Bet("Field", "let p=sum(2d6); if(p=2 or p=12,2*@1, if(p<=4 or p>=9,@1,-1))", 1),
    Bet("Hard 6 or 8", _hard(6), 9),
    Bet("Hard 4 or 10", _hard(4), 7),
    Bet("Any craps", "let p=sum(2d6); " + _if("p<=3 or p=12"), 7),
    Bet("Any seven", _if("sum(2d6)=7"), 4),
]


def sheet(book: Workbook, game: str, how: str, bets: Sequence[Bet]) -> Edges:
    subtitle = f"{how} Which bet costs least? Pays differ from house to house: change the yellow cells."
    page = Page(book, game, f"{game}: the edge of every bet", subtitle, [16, 6, 5, 9, 11, 11, 48, 2, 56])
    top, bottom = 10, 9 + len(bets) + _SPARE_ROWS
    names, pays, to, edges, rules = (f"{column}{top}:{column}{bottom}" for column in "BCDFH")
    page.headers("B9:H9", ["Bet", "Pays", "to", "Wins", "House edge", "Mean win", None])
    page.paint("G9", style.HEADER.but(indent=1))
    page.text("H9", "Net win of 1 staked, where @1 is the pay", style.ROW_HEADER.but(indent=1))
    page.text_input(names, [bet.name for bet in bets], look=style.INPUT.but(shrink=True))
    page.whole_input(pays, [bet.pays for bet in bets], 0, 100_000)
    page.whole_input(to, [bet.to for bet in bets], 1, 1000)
    page.text_input(rules, [bet.net_win for bet in bets], look=style.INPUT.but(size=9, wrap=True, indent=1))
    for row, bet in enumerate(bets, top):
        page.height(row, 26 if len(bet.net_win) > _ONE_LINE else ROW_POINTS + 2)
    page.cautions(f"{rules},{_odds(pays, to)}", named(names))
    for row in range(top, bottom + 1):
        _price(page, row)
    page.colour_if(edges, f"ISTEXT(F{top})", style.RED)
    for columns, pick, word in [("B:F", "MIN", "lowest"), ("G:H", "MAX", "highest")]:
        place = f"MATCH({pick}({edges}),{edges},0)"
        which = f'IF(INDEX({names},{place})="","row "&(ROW(B9)+{place}),INDEX({names},{place}))'
        caption = f'=IF(COUNT({edges}),"the {word} edge: "&{which},"no bet has a price")'
        page.answer(columns, 5, f'=IF(COUNT({edges}),{pick}({edges}),"")', PERCENT, caption)
    bad = f'MATCH("left out",{edges},0)'
    rule, pay = f"INDEX({rules},{bad})", f"INDEX({pays},{bad})"
    reasons = {
        f'TRIM({rule})=""': '"It needs a net win."',
        f'AND({pay}="",ISNUMBER(FIND("@1",{rule})))': '"It needs a pay."',
    }
    why = first_that_holds(reasons, otherwise=why_no_mean(f"{rule},{_odds(pay, f'INDEX({to},{bad})')}"))
    say_left_out(page, bottom + 2, f"ROW(B9)+{bad}", why)
    note = "The edge is the share of each stake that the house keeps. A name with “or” is a bet on just one of the two."
    page.text(f"B{bottom + 1}", note, style.NOTE)
    return Edges(page, f"J5:J{bottom}", names, edges)


def say_left_out(page: Page, row: int, bad_row: str, why: str) -> None:
    """Says in `row` why a bet is left out, and points there from the headlines.

    `bad_row` is a formula for the row of that bet, or for an error value if there is none.
    """
    words = f'=IF(ISNUMBER({bad_row}),"Row "&({bad_row})&" is left out. "&{why},"")'
    page.long_text(f"B{row}:J{row + 1}", words, style.WARNING)
    page.formula("B8", f'=IF(B{row}="","","A bet is left out. The reason is under the table.")', style.WARNING)


def named(names: str) -> str:
    """An array formula for the bets' names, in which one that has none is called by its row."""
    return f'IF({names}="","Row "&ROW({names}),{names})'


def _odds(pays: str, to: str) -> str:
    """A formula for the pay as text, so that 7/6 stays exact. A blank "to" is 1."""
    return f'IF({pays}="","",{pays}&"/"&IF({to}="",1,{to}))'


def _price(page: Page, row: int) -> None:
    """A row has calls of its own, so that a bad one spoils no other."""
    odds, priced = _odds(f"C{row}", f"D{row}"), f"ISNUMBER(F{row})"
    edge = f'IF(TRIM(B{row}&C{row}&H{row})="","",IFERROR(-DICE_MEAN(H{row}&"",{odds}),"left out"))'
    page.formula(f"F{row}", f"={edge}", figure(PERCENT).but(bold=True, shrink=True))
    page.formula(f"E{row}", f'=IF({priced},DICE_PROB("("&H{row}&")>0",{odds}),"")', figure(PERCENT))
    fraction = f'=IF({priced},IFERROR(DICE_FRACTION(H{row},{odds}),""),"")'
    page.formula(f"G{row}", fraction, style.FIGURE.but(shrink=True, indent=1))


def chart(drawn: Edges, data: ChartData) -> None:
    """A bet with no price has no name on the chart either, or it would look fair."""
    page = drawn.page
    names, edges, count = page.ref(drawn.names), page.ref(drawn.edges), len(page.cells(drawn.edges))
    labels = data.series(page.sheet.title, f'IF(ISNUMBER({edges}),{named(names)},"")', GENERAL, count)
    values = data.series("House edge", f"IF(ISNUMBER({edges}),{edges},0)", PERCENT, count)
    charts.bars(page, drawn.chart, "House edge", labels, values, "0%")
