"""Dice that beat each other in a ring, and what becomes of the ring when each is rolled twice."""

from openpyxl import Workbook
from openpyxl.formatting.rule import ColorScale, FormatObject
from openpyxl.formatting.rule import Rule as Format
from openpyxl.styles import Color

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Bars
from xldice.books.demos.classroom.lesson import SEED, WORKING, Lesson, Setting
from xldice.books.demos.page import Rule

_DICE = {"Red": "3 3 3 3 3 6", "Blue": "2 2 2 5 5 5", "Green": "1 4 4 4 4 4"}
_ROWS, _FIRST_DIE = 5, 14
_EXACT, _SIMULATED = "GHIJK", "MNOPQ"
_GRIDS = {"once": 19, "twice": 26}
_SETTINGS = [Setting("Games", 2000, 1, 100_000, "How many are simulated for each pair.")]
_UNREAD = "Type numbers, with spaces or commas between."
_RULES = [
    Rule("once(fresh die)", "die", "A player's score in the first game."),
    Rule("twice(fresh die)", "die+die", "And in the second: two rolls, added."),
    Rule("win(a, b)", "ifs(a>b, 1, a=b, 1/2, 0)", "The higher wins. A tie is half a win."),
]


def add(book: Workbook) -> None:
    question = "You pick a die, then I pick one, and the higher roll wins. Is there a best die to pick?"
    page = Lesson(book, "Nontransitive dice", question, _SETTINGS, _RULES, [11, *[7.5] * 5, 2, *[7.5] * 5], _ROWS + 3)
    page.counted("J", _ROWS, "Yours")
    readings, names = _dice(page)
    replies = [_grids(page, game, top, letter) for (game, top), letter in zip(_GRIDS.items(), "HI", strict=True)]
    once, twice = (f"SMALL({best},1)" for best in replies)
    page.headlines(
        style.ROUGH_PERCENT,
        (once, "I win at least this often, whichever die you pick"),
        (twice, "and this often if we roll twice, with another reply"),
    )
    page.refusals(
        f'"win(once(d6),once(d6))+win(twice(d6),twice(d6))",{page.rules}',
        ",".join(replies),
        (f'SUM(1*({readings}="{_UNREAD}"))>0', '"The faces of a die cannot be read: see beside them."'),
        (f'SUM(1*({names}<>""))<2', '"Type the faces of at least two dice."'),
    )
    page.things_to_try(
        "Follow the blue cells round the ring, and see it turn about when each die is rolled twice. "
        "Then add an ordinary die, 1 2 3 4 5 6, which has the same mean.",
        "Type Efron's four dice: 4 4 4 4 0 0, then 3 3 3 3 3 3, then 6 6 2 2 2 2, then 5 5 5 1 1 1.",
    )
    _chart(page, names)


def _dice(page: Lesson) -> tuple[str, str]:
    """The table of dice, and each as a roll in the working. Gives the ranges of how they were read and their names."""
    top, bottom = _FIRST_DIE, _FIRST_DIE + _ROWS - 1
    names, faces, readings = (f"{letter}{top}:{letter}{bottom}" for letter in "BCD")
    page.headers(f"B{top - 1}:D{top - 1}", ["Die", "Faces", "Read as"], left=3)
    page.text_input(names, list(_DICE), look=style.INPUT.but(shrink=True))
    page.text_input(faces, list(_DICE.values()), look=style.INPUT.but(shrink=True))
    spaced = f'TRIM(SUBSTITUTE(SUBSTITUTE(INDEX({faces},J{{row}}),","," "),";"," "))'
    page.column("G", _ROWS, "Die", f'IF({spaced}="","","d{{"&SUBSTITUTE({spaced}," ",",")&"}}")')
    for place in range(_ROWS):
        die = f"G{WORKING + 1 + place}"
        reading = f'=IF({die}="","",IFERROR({die}&", with mean "&ROUND(DICE_MEAN({die}),3),"{_UNREAD}"))'
        page.array(f"D{top + place}", reading, style.CODE.but(indent=1, shrink=True))
    page.colour_if(readings, f'D{top}="{_UNREAD}"', style.RED)
    name = f"INDEX({names},J{{row}})"
    return readings, page.column("F", _ROWS, "Name", f'IF(G{{row}}="","",IF({name}="","Die "&J{{row}},{name}))')


def _grids(page: Lesson, game: str, top: int, letter: str) -> str:
    """The exact and the simulated heat map of a game. Gives the range of the best chance against each die."""
    page.heading(f"F{top - 2}:K{top - 2}", f"Rolled {game}: the row beats the column, exact")
    page.heading(f"M{top - 2}:Q{top - 2}", "Simulated")
    page.paint(f"F{top - 1}", style.HEADER)
    games = page.setting["Games"]
    roll = f'"win({game}(@3),{game}(@4))"'
    for mine in range(_ROWS):
        row, name = top + mine, f"=F{WORKING + 1 + mine}"
        page.formula(f"F{row}", name, style.ROW_HEADER.but(shrink=True))
        for columns in (_EXACT, _SIMULATED):
            page.formula(f"{columns[mine]}{top - 1}", name, style.HEADER.but(shrink=True))
        for yours in set(range(_ROWS)) - {mine}:
            a, b = (f"$G${WORKING + 1 + place}" for place in (mine, yours))
            values, seed = f"{page.rules},{a},{b}", f'{SEED}&" {game} {mine + 1} {yours + 1}"'
            estimate = f"INDEX(DICE_ESTIMATE({roll},{games},{seed},{values}),1,1)"
            for columns, call in ((_EXACT, f"DICE_MEAN({roll},{values})"), (_SIMULATED, estimate)):
                page.array(f"{columns[yours]}{row}", f'=IF(OR({a}="",{b}=""),"",IFERROR({call},"-"))')
    for columns in (_EXACT, _SIMULATED):
        page.paint(_grid(columns, top), style.figure(style.ROUGH_PERCENT))
        # Fair fights are close, so the colours are at their fullest well before 0 and 1.
        scale = ColorScale([FormatObject("num", stop) for stop in (0.35, 0.5, 0.65)], [*map(Color, style.HEAT)])
        page.sheet.conditional_formatting.add(_grid(columns, top), Format("colorScale", colorScale=scale))
        page.colour_if(_grid(columns, top), f"{columns[0]}{top}<0.5-1E-12", style.GREY)
    against = f"INDEX({_grid(_EXACT, top)},0,J{{row}})"
    best = f'IF(OR({against}="-"),NA(),IF(COUNT({against})=0,"",MAX({against})))'
    return page.column(letter, _ROWS, f"Reply, {game}", best, style.ROUGH_PERCENT)


def _grid(columns: str, top: int) -> str:
    return f"{columns[0]}{top}:{columns[-1]}{top + _ROWS - 1}"


def _chart(page: Lesson, names: str) -> None:
    """Each die beside the best reply to it when rolled once. A spare row has no label and no height."""
    once, twice = _GRIDS.values()
    reply = f'IFERROR(IF(H{{row}}="","",MATCH(H{{row}},INDEX({_grid(_EXACT, once)},0,J{{row}}),0)),"")'
    page.column("K", _ROWS, "Mine", reply, style.WHOLE)
    labels = page.column("Q", _ROWS, "Pair", f'IF(K{{row}}="","",INDEX({names},K{{row}})&" v "&F{{row}})')
    series = [
        ("Once, exact", _EXACT, once, style.BLUE),
        ("Once, simulated", _SIMULATED, once, style.SKY),
        ("Twice, exact", _EXACT, twice, style.ORANGE),
        ("Twice, simulated", _SIMULATED, twice, style.GOLD),
    ]
    drawn = []
    for letter, (name, columns, top, colour) in zip("MNOP", series, strict=True):
        chance = f'IF(K{{row}}="",0,INDEX({_grid(columns, top)},K{{row}},J{{row}}))'
        drawn.append(Bars(name, page.ref(page.column(letter, _ROWS, name, chance, style.ROUGH_PERCENT)), colour))
    title = "How often the first die beats the second"
    charts.columns(page, "F5:Q16", title, Axis(), charts.ALL_CHANCES, page.ref(labels), drawn)
