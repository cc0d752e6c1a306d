"""One weapon against one target: the first sheet, its sums on the Workings sheet, and the table of every count."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Bars
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page
from xldice.books.demos.tables import DISTRIBUTION, growing_table
from xldice.books.demos.wargame.profiles import READY, Profiles

_VALUES = "Rules,Weapon_fields,Weapon_values,Target_fields,Target_values"
_MEANS = {
    "slain": "slain",
    "wiped out": "slain=models",
    "attacks": "shots",
    "hits": "volley.hits",
    "wounds": "volley.wounding",
    "failed saves": "volley.unsaved",
    "damage rolled": "(volley.unsaved)#damage",
    "not cut": "(volley.unsaved)#blow",
    "not shrugged": "(volley.unsaved)#harm",
    "dealt": "dealt",
    "hit on": "if(skill=0, 0, hit_on)",
    "wound on": "wound_on",
    "save on": "save_on",
    "shrug on": "shrug_on",
}
_COUNTS = ["Models slain", "Damage dealt"]
_BARS = 16
_TOP = 15
_MEAN = '[=0]0;[<0.005]"<0.01";#,##0.00'


def add(book: Workbook, weapons: Profiles, targets: Profiles, workings: Page, row: int) -> None:
    """The sums stand on `workings` from `row` down."""
    subtitle = (
        "What does this weapon do to that unit? Pick both here, and type your own on the Weapons and Targets sheets."
    )
    page = Page(book, "Attack", "Wargame attacks", subtitle, [19, 13, 13, 2, 14, 12, 12, 2, 80])
    page.texts("B5:B7", ["Weapon", "Target", "Table and chart"])
    page.list_input("C5:D5", ["Rocket battery"], "Weapon_names")
    page.list_input("C6:D6", ["Brute mob"], "Target_names")
    page.list_input("C7:D7", _COUNTS[:1], _COUNTS)
    for place, name in enumerate(["Picked_weapon", "Picked_target", "Picked_count"], 5):
        page.merge(f"C{place}:D{place}")
        page.name(f"C{place}", name)
    page.cautions(f'"slain",{_VALUES}')
    means = _means(workings, row)
    _problem(page, weapons, targets, workings, row + len(_MEANS) + 1, means["slain"])
    _summaries(page, weapons, targets, means["dealt"])
    page.answer("B:D", 9, f'=IFERROR({means["slain"]},"-")', _MEAN, "models slain, on average")
    page.answer("F:H", 9, f'=IFERROR({means["wiped out"]},"-")', style.ROUGH_CHANCE, "the chance to wipe out the unit")
    page.plain_ends("F9")
    _steps(page, means)
    _chances(page, targets, workings, row)
    _every_count(book)


def _means(workings: Page, top: int) -> dict[str, str]:
    """Gives the cell of each of `_MEANS`."""
    workings.headers(f"B{top}:C{top}", ["Roll", "Mean"])
    for row, roll in enumerate(_MEANS.values(), top + 1):
        workings.text(f"B{row}", roll)
        workings.formula(f"C{row}", f"=IF(Both_ready,DICE_MEAN(B{row},{_VALUES}),NA())", style.figure("0.0000"))
    return {name: workings.ref(f"C{row}") for row, name in enumerate(_MEANS, top + 1)}


def _problem(page: Page, weapons: Profiles, targets: Profiles, workings: Page, row: int, slain: str) -> None:
    weapon, target = (each.state(each.picked_row) for each in (weapons, targets))
    workings.texts(f"B{row}:B{row + 2}", ["Both rows are ready", "Why it is refused", "xldice answers"])
    # Without xldice every roll is unreadable, and the user must not be told to mend them.
    workings.formula(f"C{row + 2}", '=DICE_MEAN("d1")')
    workings.formula(f"C{row}", f'=IF(AND({weapon}="{READY}",{target}="{READY}"),1,0)')
    workings.name(f"C{row}", "Both_ready")
    reason = f'=IF(AND(Both_ready,ISERROR({slain})),DICE_EXPLAIN("slain",{_VALUES}),"")'
    workings.formula(f"C{row + 1}", reason, style.PLAIN)
    why = workings.ref(f"C{row + 1}")
    means = workings.ref(f"C{row - len(_MEANS)}:C{row - 1}")
    other = (
        "Too many dice to work out exactly, or a changed rule no longer fits. =DICE_WHY() in a free cell says which."
    )
    refusal = f'IF(LEFT({why},7)="Refused",{why},"{other}")'
    problems = {
        f"ISERROR({workings.ref(f'C{row + 2}')})": '"xldice is not running: see the note above."',
        f'{weapon}<>"{READY}"': f'"Weapon: "&{weapon}',
        f'{target}<>"{READY}"': f'"Target: "&{target}',
        f"COUNT({means})={len(_MEANS)}": '""',
    }
    page.formula("B8", f"={first_that_holds(problems, refusal)}", style.WARNING)
    page.name("B8", "Problem")


def _summaries(page: Page, weapons: Profiles, targets: Profiles, dealt: str) -> None:
    """Beside each drop-down, the main figures of what it picks."""
    for at, profiles, headings in (
        ("F5", weapons, ["How many", "Attacks", "Strength", "Damage"]),
        ("F6", targets, ["Models", "Toughness", "Wounds"]),
    ):
        parts = '&",  "&'.join(f'"{heading} "&{profiles.picked(heading)}' for heading in headings)
        page.formula(at, f'=IF({profiles.state(profiles.picked_row)}="{READY}",{parts},"")', style.NOTE.but(size=10))
    one_model = f'AND({targets.picked("Models")}=1,Picked_count<>"{_COUNTS[1]}")'
    hint = f'IF({one_model},"Against one model, pick {_COUNTS[1]} to see how near it comes.","")'
    page.formula(
        "F7", f'=IFERROR(IF({dealt}=0,"This weapon cannot hurt this target.",{hint}),"")', style.CAUTION.but(size=10)
    )


def _steps(page: Page, means: dict[str, str]) -> None:
    def needs(name: str, words: str = "") -> str:
        return f'IF({means[name]}=0,"auto",IF({means[name]}>6,"{words or "cannot"}",ROUND({means[name]},1)&"+"))'

    def difference(more: str, less: str) -> str:
        """Rounded, so that no waste reads as 0 and not as a trace."""
        return f"ROUND({means[more]}-{means[less]},9)"

    steps = [
        ("Attacks", "", means["attacks"]),
        ("Hits", needs("hit on"), means["hits"]),
        ("Wounds", needs("wound on"), means["wounds"]),
        ("Failed saves", needs("save on", "no save"), means["failed saves"]),
        ("Damage rolled", "", means["damage rolled"]),
        ("less damage cut", "", difference("damage rolled", "not cut")),
        ("less shrugged off", needs("shrug on", "no shrug"), difference("not cut", "not shrugged")),
        ("less wasted", "", difference("not shrugged", "dealt")),
        ("Damage dealt", "", means["dealt"]),
        ("Models slain", "", means["slain"]),
    ]
    page.heading(f"B{_TOP - 2}:D{_TOP - 2}", "Step by step")
    page.headers(f"B{_TOP - 1}:D{_TOP - 1}", ["Step", "Die needs", "Mean"])
    for row, (label, need, mean) in enumerate(steps, _TOP):
        page.text(f"B{row}", label, style.LABEL.but(indent=int(label.startswith("less"))))
        page.paint(f"C{row}", style.FIGURE)
        if need:
            page.formula(f"C{row}", f'=IFERROR({need},"")')
        page.formula(f"D{row}", f'=IFERROR({mean},"")', style.figure(_MEAN))
    note = f"B{_TOP + len(steps) + 1}:D{_TOP + _BARS - 1}"
    words = (
        "Damage is wasted when it goes past a model's last wound, or comes after the last model has fallen."
        " Hits include extra hits, and wounds include automatic ones. Every figure is exact, not simulated."
    )
    page.text(note, words, style.PARAGRAPH)
    page.merge(note)


def _chances(page: Page, targets: Profiles, workings: Page, top: int) -> None:
    """A chart has a fixed number of bars, so they cover the likely counts, several to a bar if there are many."""
    is_damage = f'Picked_count="{_COUNTS[1]}"'
    roll, most, low, high, step, first = (f"$F${row}" for row in range(top + 1, top + 7))
    window = {
        "Counted": f'IF({is_damage},"dealt","slain")',
        "At most": f"IFERROR({targets.picked('Models')}*IF({is_damage},{targets.picked('Wounds')},1),0)",
        "Likely from": f"IFERROR(DICE_PERCENTILE({roll},0.0005,{_VALUES}),0)",
        "Likely to": f"IFERROR(DICE_PERCENTILE({roll},0.9995,{_VALUES}),0)",
        "In each bar": f"INT(({high}-{low})/{_BARS})+1",
        "First bar": f"MAX(0,{high}+1-{_BARS}*{step})",
    }
    workings.headers(f"E{top}:F{top}", ["The chart", None])
    for row, (label, formula) in enumerate(window.items(), top + 1):
        workings.text(f"E{row}", label)
        workings.formula(f"F{row}", f"={formula}")
    workings.name(f"F{top + 1}", "Counted")
    workings.headers(f"H{top}:J{top}", ["From", "Exactly", "At least"], left=0)
    starts, exactly, at_least = (f"{letter}{top + 1}:{letter}{top + _BARS}" for letter in "HIJ")
    within = f'DICE_PROB("let n="&{roll}&"; n>=@6 and n<@6+@7",{_VALUES},{starts},{step})'
    workings.array(exactly, f"={within}", style.figure(style.CHANCE))
    workings.array(at_least, f'=DICE_PROB({roll}&">=@6",{_VALUES},{starts})', style.figure(style.CHANCE))

    bottom = _TOP + _BARS - 1
    page.heading(f"F{_TOP - 2}:H{_TOP - 2}", "The chances")
    page.headers(f"F{_TOP - 1}:H{_TOP - 1}", [None, None, "At least"])
    page.formula(f"F{_TOP - 1}", f'=IF({is_damage},"{_COUNTS[1]}","{_COUNTS[0]}")', style.HEADER)
    for bar in range(_BARS):
        row, worked = _TOP + bar, top + 1 + bar
        workings.formula(f"H{worked}", f"={first}+{bar}*{step}")
        start, chance, tail = (workings.ref(f"{letter}{worked}") for letter in "HIJ")
        end = f"MIN({workings.ref(most)},{start}+{workings.ref(step)}-1)"
        label = f'{start}&IF({end}>{start},"\N{EN DASH}"&{end},"")'
        page.formula(f"F{row}", f'=IF(AND(ISNUMBER({chance}),{start}<={workings.ref(most)}),{label},"")')
        for letter, cell in (("G", chance), ("H", tail)):
            page.formula(f"{letter}{row}", f'=IF(F{row}="","",{cell})', style.figure(style.ROUGH_CHANCE))
    page.formula(f"G{_TOP - 1}", f'=IF({workings.ref(step)}=1,"Exactly","Within")', style.HEADER)
    page.plain_ends(f"G{_TOP}:H{bottom}")
    rest = "Counts that are left out have a chance of 0.1% or less together. The Every count sheet has them all."
    page.formula(f"F{bottom + 1}", f'=IF(AND(F{_TOP}<>"",SUM(G{_TOP}:G{bottom})<1-1E-9),"{rest}","")', style.NOTE)
    drawn = [
        Bars(f"={page.ref(f'{letter}{_TOP - 1}')}", page.ref(f"{letter}{_TOP}:{letter}{bottom}"), colour)
        for letter, colour in (("G", style.BLUE), ("H", style.FAINT))
    ]
    across, labels = Axis("Models slain or damage dealt, as in the table"), page.ref(f"F{_TOP}:F{bottom}")
    charts.columns(page, "J9:J27", "The chance of each result", across, charts.ALL_CHANCES, labels, drawn)


def _every_count(book: Workbook) -> None:
    subtitle = "The whole table for the weapon and the target that are picked on the Attack sheet."
    page = Page(book, "Every count", "Every count", subtitle, [16, 14, 14, 14])
    page.formula("B4", "=Problem", style.WARNING)
    page.height(4, 14)
    growing_table(page, 2, 5, f"DICE_DIST(Counted,{_VALUES})", DISTRIBUTION, unused='Problem<>""')
    page.formula("B6", f'=IF(Counted="dealt","{_COUNTS[1]}","{_COUNTS[0]}")', style.HEADER)
    page.freeze("A7")
