"""A hand from a deck: the chances of some questions, and how they change with the cards drawn."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page, Rule
from xldice.books.demos.symbols.workings import Workings, count, face, joined, message, numbered, reason

_DECK = {"Land": 24, "Cheap spell": 14, "Big spell": 14, "Lock": 4, "Key": 4}
_RULES = [
    Rule("let hand", "draw(drawn, cards)", "One hand from the deck."),
    Rule("lands", "hand.land", "The lands in it."),
    Rule("playable", "lands >= 2 and lands <= 4", "Two to four lands."),
]
_QUESTIONS = {
    "A good start": "playable and hand.cheap_spell >= 1",
    "Two to four lands": "playable",
    "Lock and key": "hand.lock >= 1 and hand.key >= 1",
    "Short of lands": "lands <= 1",
}
_POINTS, _LAST_CARD = 14, 29
_ROWS = range(12, 18)
_VALUES = "Card_rules,Cards_dealt"


def add_sheets(book: Workbook, workings: Workings) -> None:
    subtitle = "What does a hand hold? Type your deck and your questions in the yellow cells."
    page = Page(book, "Cards", "Cards", subtitle, [19, 38, 24, 2, 19, 8, 2, 56])
    page.sheet.page_setup.fitToHeight = 1
    workings.heading("Cards")
    page.text("B9", "Cards in hand")
    page.whole_input("C9", [7], 0, 1000)
    workings.array("Cards in hand", count(page.ref("C9")), "Hand_size")
    _deck(page, workings)
    bottom = page.rule_table("B:D", 19, _RULES, "Card_rules", spare=4)
    page.text(f"B{bottom + 1}", "hand.cheap_spell counts the cards named Cheap spell: a space becomes _.", style.NOTE)
    page.text(
        f"B{bottom + 2}",
        "For a number or an odd name, write count(hand, 7) or count(hand, 'Ash, Jr.'). Leave out its apostrophes.",
        style.NOTE,
    )
    page.text(f"B{bottom + 3}", "If you rename a card, do so in the rules and the questions too.", style.NOTE)
    _questions(page, workings)
    _by_cards_drawn(page, book, workings)
    asked = 'IF(B12="",C12,B12)&", in "&Hand_size&" cards from "&Deck_size'
    caption = f'=IF(TRIM(C12)="","Type a question in the first row.",IF(ISNUMBER(D12),{asked},""))'
    page.answer("B:D", 5, '=IF(ISNUMBER(D12),D12,"No answer")', style.CHANCE, caption)
    unanswered = 'IF(COUNTIF(D12:D17,"No answer")>0,"A question has no answer: the reason is under the chart.","")'
    page.formula("B10", f'=IF(Cards_fault="",{unanswered},Cards_fault)', style.WARNING)
    page.fix_heights(range(6, 20))


def _deck(page: Page, workings: Workings) -> None:
    """Copies with no name still fill the deck, and a name with no copies can still be asked about."""
    names, copies = f"F6:F{_LAST_CARD}", f"G6:G{_LAST_CARD}"
    page.headers("F5:G5", ["Card", "Copies"])
    page.text_input(names, list(_DECK), look=style.INPUT.but(shrink=True))
    page.whole_input(copies, list(_DECK.values()), 0, 1000)
    page.text(f"F{_LAST_CARD + 1}", "In the deck", style.ROW_HEADER)
    counts = workings.array(numbered("Copies of card", _LAST_CARD - 5), count(page.ref(copies)))
    page.formula(f"G{_LAST_CARD + 1}", f'=SUMIF({counts},">0")', style.HEADER)
    page.name(f"G{_LAST_CARD + 1}", "Deck_size")
    faults = {
        f"MIN({counts})<0": f'"The copies in row "&(5+MATCH(-1,{counts},0))&" must be a whole number."',
        "Deck_size=0": '"Type some cards and their copies."',
        f'OR(Hand_size<0,TRIM({page.ref("C9")})="")': '"Type how many cards are in the hand, as a whole number."',
        "Hand_size>Deck_size": '"A hand of "&Hand_size&" is more than the "&Deck_size&" cards in the deck."',
    }
    workings.array("Fault", first_that_holds(faults), "Cards_fault")
    names = page.ref(names)
    unnamed = f"""IF({counts}>0,"'unnamed':"&{counts},"")"""
    cards = joined(",", f'IF(TRIM({names})="",{unnamed},{face(names)}&":"&{counts})')
    workings.rules("Cards_dealt", {"cards": f'"deck(d{{"&{cards}&"}})"', "drawn": '"@3"'})


def _questions(page: Page, workings: Workings) -> None:
    labels, events, chances = (f"{column}{_ROWS[0]}:{column}{_ROWS[-1]}" for column in "BCD")
    page.headers("B11:D11", ["Question", "True when", "Chance"], left=2)
    page.text_input(labels, list(_QUESTIONS), look=style.INPUT.but(shrink=True))
    page.text_input(events, list(_QUESTIONS.values()), look=style.INPUT.but(size=10, shrink=True))
    page.cautions(f'IF({events}="","drawn",{events}),{_VALUES},Hand_size&""', f'IF({labels}="",{events},{labels})')
    reasons = []
    for row in _ROWS:
        call = f'{page.ref(f"C{row}")}&"",{_VALUES},Hand_size&""'
        chance = f'=IF(TRIM(C{row})="","",IF(Cards_fault="",IFERROR(DICE_PROB({call}),"No answer"),"No answer"))'
        page.array(f"D{row}", chance, style.figure(style.CHANCE).but(bold=True))
        why = reason(call, "It must be true or false, and not too much to work out.")
        reasons.append(f'IF({page.ref(f"D{row}")}="No answer","Row {row}: "&{why},"")')
    page.colour_if(chances, f"ISTEXT(D{_ROWS[0]})", style.RED)
    told = workings.array("Refusals", joined(" ", workings.column("Why not, for question", reasons)), lines=2)
    message(page, f"I24:I{_LAST_CARD + 1}", f'IF(Cards_fault="",{told},"")')


def _by_cards_drawn(front: Page, book: Workbook, workings: Workings) -> None:
    subtitle = "The questions on Cards, for hands of other sizes. There is nothing to change here."
    page = Page(book, "Cards drawn", "The chances by cards drawn", subtitle, [12, *[21] * len(_ROWS)])
    page.text("B5", "Cards drawn", style.HEADER)
    most = workings.array("Most cards charted", f"MIN(Deck_size,MAX({_POINTS},2*Hand_size))")
    bottom = 5 + _POINTS
    for step in range(1, _POINTS + 1):
        page.formula(f"B{5 + step}", f"=MIN({most},ROUND({step}*MAX(1,{most}/{_POINTS}),0))")
    drawn, lines = f"B6:B{bottom}", []
    for row, column, colour in zip(_ROWS, "CDEFGH", style.SERIES, strict=True):
        label, event, at = front.ref(f"B{row}"), front.ref(f"C{row}"), f"{column}6:{column}{bottom}"
        name = f'=IF(TRIM({event})="","(spare)",IF({label}="",{event},{label}))'
        page.formula(f"{column}5", name, style.HEADER.but(shrink=True))
        # A chart would draw blanks as 0, so a question with no answer has its line below the axis.
        chances = f'IFERROR(DICE_PROB({event}&"",{_VALUES},{drawn}),NA())'
        # If an array formula gives a single value, Calc keeps the old figures in all but its first cell.
        page.array(at, f"=IF(ISNUMBER({front.ref(f'D{row}')}),{chances},0*{drawn}-1)", style.figure(style.CHANCE))
        lines.append(Line(f"={page.ref(f'{column}5')}", page.ref(drawn), page.ref(at), colour))
    # A small deck's last row is repeated to fill the table.
    page.colour_if(f"B6:H{bottom}", "OR(B6<0,$B6=$B5)", style.WHITE)
    page.colour_if(f"B6:H{bottom}", "AND(B6>=0,$B6<>$B5,$B6=Hand_size)", style.ORANGE)
    axes = Axis("Cards drawn"), Axis("Chance", "0%", 0, 1)
    charts.lines(front, "I5:I23", "The chances by cards drawn", *axes, lines)
