"""Sam Loyd's carnival game: its pay table and edge, a long run of bets, and the chance of ruin."""

from openpyxl import Workbook

from xldice import limits
from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page, new_book, whole_numbers
from xldice.books.demos.style import CHANCE, DECIMAL, GENERAL, HEADLINE_CHANCE, PERCENT, WHOLE, figure
from xldice.books.demos.tables import growing_table

_MOST_DICE = 6
# A pay for more matches than there are dice may be blank.
_PAYS = 'IF(INDEX(Pays,0,2)="","",Pays)'
_GAME = f"Dice_count,Faces,{_PAYS},Stake"
_LACKS_INPUT = 'Game!$B$16<>""'
_MEAN = "0.0000"
# One round's net win, and the values that it reads.
_BET, _BET_VALUES = '"@1*lookup(count(@2d@3,1),@4,-1)"', f"Stake,Dice_count,Faces,{_PAYS}"


def build() -> Workbook:
    book = new_book("The carnival game")
    subtitle = (
        "Back one face and roll. No match loses the stake, and each match pays. Is it fair? Change the yellow cells."
    )
    front = Page(book, "Game", "The carnival game", subtitle, [14, 11, 10, 10, 13, 2, 8, 13, 8, 13, 44])
    _rules(front)
    _returns(front)
    _ruin(front, book)
    _run(front, book)
    return book


def _rules(page: Page) -> None:
    page.headers("B9:C9", ["The game", None])
    page.texts("B10:B12", ["Dice", "Faces", "Stake"])
    page.whole_input("C10", [3], 1, _MOST_DICE, "Dice_count")
    page.whole_input("C11", [6], 2, 100, "Faces")
    page.amount_input("C12", [1], 0.01, 1_000_000, "Stake")
    page.texts("B13:B15", ["Mean win", "As a fraction", "Chance to win"])
    counts = range(1, _MOST_DICE + 1)
    pays = {f'IF({count}>Dice_count+0,0,F{9 + count}&"")': f"the pay in F{9 + count}" for count in counts}
    page.required("B16", {"Dice_count": "Dice", "Faces": "Faces", "Stake": "Stake"} | pays)
    page.formula("C13", f'=IF({_LACKS_INPUT},"",CARNIVAL_EV({_GAME}))', figure(_MEAN).but(shrink=True))
    page.fraction("C14", f"{_BET},{_BET_VALUES}", 16, style.FIGURE.but(shrink=True), unless=_LACKS_INPUT)
    page.formula("C15", f'=IF({_LACKS_INPUT},"",DICE_PROB({_BET}&">0",{_BET_VALUES}))', figure(PERCENT))
    page.headers("E9:F9", ["Matches", "Pays, to 1"], left=0)
    page.texts("E10:E15", counts, style.FIGURE)
    page.amount_input("F10:F15", counts, -1, 1_000_000)
    page.name("E10:F15", "Pays")
    page.cautions(f"{_BET},{_BET_VALUES}")
    page.colour_if("E10:F15", "$E10>Dice_count", style.FAINT)
    whose = (
        'IF(ABS(C13)<1E-12,"the game is fair",IF(C13<0,"the house keeps this share of each stake","the house loses"))'
    )
    caption = f'=IF({_LACKS_INPUT},"","House edge: "&{whose})'
    page.answer("B:F", 5, f'=IF({_LACKS_INPUT},"",-C13/Stake)', PERCENT, caption)


def _returns(page: Page) -> None:
    """The table has room for the most dice, so it is never cut. Its spare rows are blank."""
    page.headers("B17:F17", ["Matches", "Ways", "Chance", "Net win", "Adds to mean"], left=0)
    bottom = 18 + _MOST_DICE
    rows = whole_numbers(_MOST_DICE + 1, ";")
    table = f"INDEX(CARNIVAL_TABLE({_GAME}),{rows},{{1,2,3,4,5}})"
    page.array(f"B18:F{bottom}", f'=IF(({rows}>Dice_count+1)+({_LACKS_INPUT}),"",IF(ISERROR(C13),C13,{table}))')
    for column, number in zip("BCDEF", (GENERAL, WHOLE, CHANCE, DECIMAL, _MEAN), strict=True):
        page.paint(f"{column}18:{column}{bottom}", style.PLAIN.but(align="right", number=number, shrink=True))


def _run(front: Page, book: Workbook) -> None:
    front.text("H5", "Bets", style.HEADER.but(indent=1))
    front.whole_input("I5", [20_000], 1, 100_000_000, "Bets")
    front.text("J5", "Seed", style.HEADER.but(indent=1))
    front.text_input("K5", ["loyd"], "Seed")
    front.text("L5", "Another seed plays the bets again.", style.NOTE.but(indent=1))
    subtitle = f"Up to {limits.TRACE_ROWS} evenly spaced moments of the run. Bets and Seed are on the first sheet."
    page = Page(book, "Run", "A long run of bets", subtitle, [16, 16, 16, 16, 50])
    page.freeze("A7")
    columns = [("Bet", WHOLE), ("Total winnings", DECIMAL), ("Winnings per bet", _MEAN), ("Exact mean", _MEAN)]
    lacks_bets = front.required("H6", {"Bets": "Bets"})
    page.formula("F6", f'=TRIM({front.ref("B16")}&" "&{front.ref("H6")})', style.WARNING.but(indent=1))
    # Calc would hand over a blank seed as 0.
    call = f'CARNIVAL_SIM(Bets,Seed&"",{_GAME})'
    table = growing_table(page, 2, 5, call, columns, unused=f"OR({_LACKS_INPUT},{lacks_bets})")
    bet, total, mean, exact = (
        page.ref(f"{each}{table.top}:{each}{table.top + limits.TRACE_ROWS - 1}") for each in "BCDE"
    )
    per_bet = [Line("Winnings per bet (right)", bet, mean, style.ORANGE, "line")]
    per_bet.append(Line("Exact mean (right)", bet, exact, style.INK, "dashes"))
    charts.lines(
        front,
        "H7:L25",
        "Winnings per bet close in on the exact mean",
        Axis("Bets", WHOLE),
        Axis("Total winnings", WHOLE),
        [Line("Total winnings (left)", bet, total, style.BLUE, "line")],
        (Axis("Winnings per bet", "0.00"), per_bet),
    )
    front.formula("H26", f"={table.warning}", style.WARNING)


def _ruin(front: Page, book: Workbook) -> None:
    subtitle = "How likely is a player of the game on the first sheet to go broke? Change the yellow cells."
    page = Page(book, "Ruin", "The chance of ruin", subtitle, [12, 12, 12, 12, 12, 2, 45, 45])
    caption = '"the chance of losing "&Bankroll&IF(Goal=""," in the end"," before it grows to "&Goal)'
    page.answer("B:F", 5, "=F10", HEADLINE_CHANCE, f"={caption}")
    page.headers("B9:F9", ["Bankroll", "Goal", None, None, "Goes broke"], left=0)
    page.paint("D10:E10", style.LABEL)
    page.amount_input("B10", [20], 0.01, 1_000_000, "Bankroll")
    page.amount_input("C10", [40], 0.01, 1_000_000, "Goal")
    faults = {
        _LACKS_INPUT: '"The game on the first sheet lacks a number."',
        'Bankroll=""': '"Type a number for Bankroll."',
        'AND(Goal<>"",Goal<Bankroll)': '"The goal is the bankroll to reach, so it cannot be lower."',
    }
    page.formula("B11", f"={first_that_holds(faults)}", style.WARNING)
    ruin = f'DICE_RUIN({_BET},Bankroll,IF(Goal="","",Goal),,{_BET_VALUES})'
    page.formula("F10", f'=IF(B11="",{ruin},"")', figure(HEADLINE_CHANCE))
    page.heading("B12:F12", "With no goal: broke within so many bets")
    page.text("B13", "Bankroll", style.FIGURE)
    page.amount_input("C13:F13", [5, 10, 20, 40], 0.01, 1_000_000)
    page.text("B14", "Bets", style.HEADER)
    page.whole_input("B15:B24", [10, 25, 50, 75, 100, 150, 200, 300, 400, 500], 0, 10_000)
    # A blank number of bets would mean no limit. #N/A is what a chart passes over.
    broke = f"DICE_RUIN({_BET},C13:F13,,B15:B24+0,{_BET_VALUES})"
    page.array("C15:F24", f'=IF((B15:B24="")+(C13:F13="")+({_LACKS_INPUT}),NA(),{broke})', figure(CHANCE))
    page.colour_if("C15:F24", "ISNA(C15)", style.WHITE)
    lines = []
    for column, colour in zip("CDEF", style.SERIES, strict=False):
        page.formula(f"{column}14", f'="From "&{column}13', style.HEADER)
        chances = page.ref(f"{column}15:{column}24")
        lines.append(Line(f"={page.ref(f'{column}14')}", page.ref("B15:B24"), chances, colour))
    charts.lines(page, "H5:I24", "The chance of being broke", Axis("Bets", WHOLE), charts.ALL_CHANCES, lines)
    front.formula("B25:E25", f'="Ruin: "&{caption}', style.ROW_HEADER)
    front.formula("F25", f"={page.ref('F10')}", style.HEADER.but(number=HEADLINE_CHANCE))
    for sheet, chance in [(page, "B5"), (page, "F10"), (front, "F25")]:
        sheet.plain_ends(chance)
