"""Throw, hold some dice and throw the rest: what best play reaches, and what to hold."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Bars
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page, Rule
from xldice.books.demos.symbols.workings import Workings, count, face, joined, message, numbered, reason
from xldice.books.demos.tables import growing_table

_FACES = ["1", "2", "3", "claw", "heart", "bolt"]
_HAND = ["1", "1", "1", "3", "3", "claw"]
_RULES = [
    Rule("points(p)", "triple(p,1) + triple(p,2) + triple(p,3)", "The score of all the triples."),
    Rule("triple(p, n)", "let c=count(p, n); if(c>=3, n+c-3, 0)", "Three n score n. Each more adds 1."),
    Rule("three_claws(p)", "p.claw >= 3", "At least three claws."),
    Rule("one_each(p)", "min(p.claw, p.heart, p.bolt) >= 1", "A claw, a heart and a bolt."),
    Rule("all_alike(p)", "match(p) = size(p)", "Every die shows the same face."),
]
_ROWS, _MOST_THROWS = range(13, 25), 5
# Past these, each change of an input would keep the spreadsheet waiting.
_MOST_HANDS, _MOST_LISTED = 20_000, 10_000
_TOO_LONG = f"The strategy has over {_MOST_LISTED:,} rows. Use fewer dice or throws to see it."
_STRATEGY = "DICE_STRATEGY(Hold_listed,Hold_rules)"
_MEAN = style.figure("#,##0.000").but(shrink=True)


def add_sheets(book: Workbook, workings: Workings) -> None:
    subtitle = "Throw the dice, hold any, and throw the rest again. What does best play reach? Change the yellow cells."
    page = Page(book, "Best holds", "Best holds", subtitle, [16, 39, 35, 2, 14, 2, 14, 2, 15, 13, 18])
    page.sheet.page_setup.fitToHeight = 1
    workings.heading("Best holds")
    page.texts("B11:B13", ["Dice", "Throws", "Aim"])
    page.whole_input("C11", [len(_HAND)], 1, len(_ROWS))
    page.whole_input("C12", [3], 1, _MOST_THROWS)
    workings.array("How many dice", count(page.ref("C11")), "Hold_dice")
    workings.array("Throws", count(page.ref("C12")), "Hold_throws")
    bottom = page.rule_table("B:D", 15, _RULES, "Hold_rules", spare=4)
    page.list_input("C13", [_RULES[0].name], f"$B$16:$B${bottom}", "Hold_aim")
    notes = ["All of one kind.", "The first one included.", "A rule of p, the dice that you end with."]
    page.texts("D11:D13", notes, style.CODE.but(indent=1))
    hint = "With numbers on every face, a rule may be p for the total, or run(p) >= 5 for a straight."
    page.text(f"B{bottom + 1}", hint, style.NOTE)
    page.text("F12", "The die's faces", style.ROW_HEADER)
    page.text_input("F13:F24", _FACES, look=style.INPUT.but(shrink=True))
    page.text("F25", 'Type "-" for a blank face.', style.NOTE)
    faces = workings.array(numbered("Face", len(_ROWS)), face(page.ref("F13:F24")))
    labels = joined(",", f"""IF(LEFT({faces},1)="'",{faces},"")""")
    unread = workings.unread_symbols(workings.array("Its symbols", f'"d{{"&{labels}&"}}"'), "Hold_rules")
    note = f'IF({unread}="","","In no rule, so check the spelling: "&{unread}&".")'
    message(page, "F26:H29", note, style.PARAGRAPH)
    _by_throws(page, workings, faces)
    _best_hold(page, workings, faces)
    _strategy(book)
    page.fix_heights(range(6, 16))
    page.number_if("B5 D5 K25:L29 K8:K9", "Hold_is_event", style.CHANCE)


def _by_throws(page: Page, workings: Workings, faces: str) -> None:
    dice = workings.array("Dice", f'Hold_dice&"d{{"&{joined(",", faces)}&"}}"')
    kinds = f'SUM(({faces}<>"")*(MATCH("x"&{faces},"x"&{faces},0)=ROW({faces})-MIN(ROW({faces}))+1))'
    workings.array("Different faces", kinds, name="Hold_faces")
    workings.array("Different hands", "IFERROR(COMBIN(Hold_dice+Hold_faces-1,Hold_dice),0)", name="Hold_hands")
    too_many = f'"Too many dice: they make "&Hold_hands&" different hands, and this sheet takes {_MOST_HANDS:,}."'
    faults = {
        "MIN(Hold_dice,Hold_throws)<1": '"Dice and Throws must be whole numbers, from 1 up."',
        "Hold_faces=0": '"Type the faces of the die."',
        'TRIM(Hold_aim)=""': '"Pick an aim."',
        f"Hold_hands>{_MOST_HANDS}": too_many,
    }
    fault = workings.array("Fault", first_that_holds(faults))
    aim = 'TRIM(Hold_aim)&IF(ISNUMBER(FIND("(",Hold_aim)),"","(p)")'
    aim = workings.array("Aim", f'SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({aim}," (","("),", ",",")," ","_")')

    def game(again: str) -> str:
        return f'IF({fault}="","hold(p="&{dice}&", "&{again}&", "&{aim}&")","")'

    swept = workings.array("With @2 throws", game('"@2-1"'))
    played = workings.array("As played", game("(Hold_throws-1)"))
    mean = workings.array("Its mean", f"DICE_MEAN({played},Hold_rules)", name="Hold_mean")
    faults = {
        "ISERROR(Hold_mean)": '"There is no strategy while the game has no answer."',
        "Hold_throws=1": '"With one throw there is nothing to hold."',
        f"Hold_hands*(Hold_throws-1)>{_MOST_LISTED}": f'"{_TOO_LONG}"',
    }
    workings.array("Why no strategy", first_that_holds(faults), name="Hold_unlisted")
    # With no choice at all to list, Calc would fill the table with error values.
    workings.array("As listed", f'IF(Hold_unlisted="",{played},"best(0 [nothing], 0)")', name="Hold_listed")
    workings.array("The aim is an event", f"ISNUMBER(DICE_PROB({swept},Hold_rules,1))", name="Hold_is_event")
    measure = 'IF(Hold_is_event,"chance","mean")'
    throws = 'Hold_throws&IF(Hold_throws=1," throw"," throws")'
    caption = f'=IF(ISNUMBER(B5),"the "&{measure}&" of "&Hold_aim&" with best play, in "&{throws},"")'
    page.answer("B:C", 5, f'=IFERROR({mean},"No answer")', _MEAN.number, caption)
    page.answer("D:D", 5, '=IF(K25="","No answer",K25)', _MEAN.number, "with one throw alone")
    page.cautions(f'IF({played}="","0",{played}),Hold_rules')
    why = reason(f"{played},Hold_rules", "The aim must give a number. If it does, try fewer dice.")
    message(page, "B8:D10", workings.array("Why not", f'IF({fault}<>"",{fault},IF(ISNUMBER({mean}),"",{why}))'))

    page.headers("J24:L24", ["Throws", "Best play", "Gain over 1 throw"], left=0)
    page.texts("J25:J29", range(1, _MOST_THROWS + 1), style.FIGURE)
    page.array("K25:K29", f'=IFERROR(DICE_MEAN({swept},Hold_rules,J25:J29),"")', _MEAN)
    for row in range(25, 25 + _MOST_THROWS):
        page.formula(f"L{row}", f'=IF(K{row}="","",K{row}-K$25)', _MEAN)
    page.colour_if("J25:J29", "$J25=Hold_throws", style.ORANGE)
    bars = [Bars("Best play", page.ref("K25:K29"), style.BLUE)]
    axes = Axis("Throws"), Axis("Chance or mean")
    charts.columns(page, "J11:L23", "Best play by throws", *axes, page.ref("J25:J29"), bars)


def _best_hold(page: Page, workings: Workings, faces: str) -> None:
    page.heading("F5:L5", "What to hold")
    page.text("H12", "Your hand", style.ROW_HEADER)
    page.list_input("H13:H24", _HAND, "$F$13:$F$24")
    page.text("F10:G10", "Throws left")
    page.whole_input("H10", [2], 1, _MOST_THROWS - 1)
    workings.array("Throws left", count(page.ref("H10")), "Throws_left")
    hand = workings.array(numbered("In hand: die", len(_ROWS)), face(page.ref("H13:H24")))
    # A choice that takes every die lists them in the words and the order of the strategy: "take claw, 2, 1 as k".
    # A face's words depend on the rest of its die, so each die has all the faces, but no chance of the others.
    others = workings.array("Faces with no chance", joined("", f'IF({faces}="","",{faces}&":0,")'))
    dice = f'"d{{"&{others}&_xlfn.TEXTJOIN("}},d{{"&{others},TRUE,{hand})&"}}"'
    take_all = f'DICE_STRATEGY("let h=pool("&{dice}&"); best(k in any(h), size(k))")'
    taken = workings.array("The hand in order", f'INDEX({take_all},2,2)&""')
    left = 'Throws_left&IF(Throws_left=1," throw left"," throws left")'
    situation = workings.array("Situation", f'"the dice show "&MID({taken},6,LEN({taken})-10)&"; "&{left}')
    row = workings.array("Its row", f'MATCH(1,--(INDEX({_STRATEGY},0,1)&""={situation}),0)')
    found = workings.array(["Found", "Choice", "Mean", "Next best"], f"TRANSPOSE(INDEX({_STRATEGY},{row},0))")
    faults = {
        'Hold_unlisted<>""': "Hold_unlisted",
        f'SUM(--({hand}<>""))<>Hold_dice': '"Put "&Hold_dice&" dice under Your hand."',
        "OR(Throws_left<1,Throws_left>=Hold_throws)": '"Throws left must be from 1 to "&(Hold_throws-1)&"."',
        f"ISERROR({row})": '"Your hand shows a face that the die does not have."',
    }
    workings.array("Why no advice", first_that_holds(faults), name="Hold_fault")
    look = style.ANSWER.but(size=13, wrap=True)
    message(page, "F6:L7", f'IF(Hold_fault="",INDEX({found},2,1)&"",Hold_fault)', look)
    page.colour_if("F6", 'Hold_fault<>""', style.RED)
    for at, label, place in ((8, "That hold gives", 3), (9, "The next best", 4)):
        page.text(f"J{at}", label)
        page.formula(f"K{at}", f'=IF(Hold_fault="",INDEX({found},{place},1),"")', _MEAN)


def _strategy(book: Workbook) -> None:
    subtitle = "Every hand on Best holds, and what to do with it. Where the two figures agree, another hold is as good."
    page = Page(book, "Strategy", "The whole strategy", subtitle, [62, 56, 15, 15])
    growing_table(page, 2, 6, _STRATEGY, [("", style.GENERAL)] * 2 + [("", "0.0000")] * 2, all_numbers=False)
    for column in "BC":
        style.PLAIN.but(shrink=True).apply(page.sheet.column_dimensions[column])
    page.paint("B7:C7", style.ROW_HEADER)
    page.formula("B5", "=Hold_unlisted", style.WARNING)
    page.colour_if("B8:E8", '$B$5<>""', style.WHITE)
    page.freeze("A8")
