"""The first sheet: the fight, the builds, and which of them deals most."""

from typing import NamedTuple

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.damage.layout import BUILDS, FAULTS_AT, INPUT_TOP, REFUSED, RESULT_TOP, WORKINGS_TOP, every
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page
from xldice.books.demos.style import DECIMAL, figure

CHART = "G5:J17"


class _Column(NamedTuple):
    header: str
    hint: str
    width: float
    samples: list[str | None]


_NAMES: list[str | None] = ["Greatsword fighter", "Two-blade rogue", "Reckless barbarian", "Sharpshooter", "Warlock"]
_TO_HIT, _FIGHTER = "proficiency+ability", "1+from(5)+from(11)+from(20)"
_COLUMNS = [
    _Column("Build", "any name", 19, _NAMES),
    _Column("Attacks", "how many a turn", 27, [_FIGHTER, "1", "1+from(5)", _FIGHTER, "1+from(5)+from(11)+from(17)"]),
    _Column("To hit", "such as +7", 22, [_TO_HIT, _TO_HIT, _TO_HIT, f"{_TO_HIT}+2-5", _TO_HIT]),
    _Column("Attack roll", "pick one", 12, ["normal", "normal", "reckless", "normal", "normal"]),
    _Column("Critical on", "such as 19-20", 15, ["champion", "20", "20", "20", "20"]),
    _Column(
        "Damage",
        "of a hit, such as 2d6+3",
        24,
        ["2d6ro<=2+ability", "d6+ability", "d12+ability+rage", "d8+ability+10", "d10+from(2)*ability"],
    ),
    _Column("Bonus attack", "its damage, if any", 15, [None, "d6"]),
    _Column("Once a turn", "added to the first hit", 17, [None, "sneak_attack"]),
    _Column("Critical extra", "added to a critical", 16, [None, None, "brutal_critical"]),
]
_HELP = (
    "Type numbers and dice, or let them grow: from(5) is 1 from level 5 on. The other names are on the Rules sheet."
    " ro<=2 rerolls each 1 or 2 once."
)
_FIGHT = {"Level": (5, 20), "Armour class": (15, 40), "Hit points": (80, 1000)}
_READY, _FAULTS, _MEANS = (f"Workings!{every(column, WORKINGS_TOP)}" for column in "CDE")


def add_sheet(book: Workbook) -> Page:
    subtitle = "Which build deals most in a d20 fantasy game, and how soon does it kill? Change the yellow cells."
    page = Page(book, "Builds", "Damage per round", subtitle, [column.width for column in _COLUMNS])
    page.sheet.page_setup.fitToHeight = 1
    page.sheet.column_dimensions["A"].width = 2.5
    page.fix_heights(range(5, INPUT_TOP + len(BUILDS)))
    _fight(page)
    _headline(page)
    _results(page)
    _inputs(page)
    _cautions(page)
    _faults(page)
    return page


def _fight(page: Page) -> None:
    page.texts("B5:B7", list(_FIGHT))
    for row, (label, (sample, most)) in enumerate(_FIGHT.items(), 5):
        page.whole_input(f"C{row}", [sample], 1, most, label.replace(" ", "_"))
        page.paint(f"C{row}", style.INPUT.but(number=style.WHOLE, align="center", bold=True))
    page.name("B5:C7", "Fight")
    page.height(8, 6)


def _headline(page: Page) -> None:
    """Builds that differ only by rounding error tie."""
    most = f"MAX({_MEANS})"
    names = ",".join(f'IF({build.mean}>{most}*(1-1E-10),{build.name},"")' for build in BUILDS)
    nobody = f'IF(SUM({_READY})=0,"No build is ready","No build deals damage")'
    left_out = f'IF(SUMPRODUCT(LEN({_FAULTS}))>0,", but for those left out","")'
    caption = f'=IF({most}>0,"deals most: "&FIXED({most},2)&" a round"&{left_out},Fight_fault)'
    page.answer("D:F", 5, f'=IF({most}>0,_xlfn.TEXTJOIN(" = ",TRUE,{names}),{nobody})', style.GENERAL, caption)
    page.paint("D5", style.ANSWER.but(shrink=True))
    page.colour_if("D7", "D7=Fight_fault", style.RED)


def _results(page: Page) -> None:
    page.headers("B9:F9", ["Build", "Mean damage a round", "Mean rounds to a kill", "Spread", "Chance to hit"])
    for row, build in enumerate(BUILDS, RESULT_TOP):
        build.add_key(page, f"A{row}", style.PLAIN.but(align="center"))
        page.formula(f"B{row}", f"={build.name}", style.LABEL.but(shrink=True))
        mean = f'=IF({build.is_ready},{build.mean},IF(B{row}="","","left out"))'
        page.formula(f"C{row}", mean, figure(DECIMAL).but(bold=True, shrink=True))
        figures = [
            ("D", f'IF(C{row}=0,"never",DICE_MEAN("rounds",{build.values}))', figure(DECIMAL).but(bold=True)),
            ("E", f'DICE_STDEV("turn",{build.values})', figure(f'"\N{PLUS-MINUS SIGN}"{DECIMAL}')),
            ("F", f"""DICE_PROB("swing<>'miss'",{build.values})""", figure(style.PERCENT)),
        ]
        for column, call, look in figures:
            formula = f'=IF({build.is_ready},IFERROR({call},"refused"),"")'
            page.array(f"{column}{row}", formula, look.but(shrink=True))
    page.colour_if(f"C{RESULT_TOP}:F16", f'OR(C{RESULT_TOP}="left out",C{RESULT_TOP}="refused")', style.RED)
    note = "The rounds are exact, not hit points over mean damage. The spread is the standard deviation of one round."
    page.text("B17", note, style.NOTE)


def _inputs(page: Page) -> None:
    page.heading("B18:J18", "The builds")
    page.text("C18", _HELP, style.NOTE.but(under=style.NAVY))
    page.height(18, 21)
    page.headers("B19:J19", [column.header for column in _COLUMNS], left=len(_COLUMNS))
    page.texts("B20:J20", [column.hint for column in _COLUMNS], style.NOTE.but(fill=style.PALE, top=True))
    page.height(20, 13)
    for letter, column in zip("BCDEFGHIJ", _COLUMNS, strict=True):
        at = every(letter, INPUT_TOP).replace("$", "")
        if column.header == "Attack roll":
            page.list_input(at, column.samples, ["normal", "advantage", "disadvantage", "reckless"])
        else:
            page.text_input(at, column.samples, look=style.INPUT.but(shrink=column.header != "Build"))


def _cautions(page: Page) -> None:
    """`Page.cautions` makes one call, and each build needs its own."""
    # The dice alone would repeat the cautions of the damage that they come from.
    cautions, no_dice = [], '{"Damage dice",0;"Bonus dice",0;"Once dice",0}'
    for build in BUILDS:
        check = f'IFERROR(DICE_CHECK("turn",{build.values},{no_dice}),"ok")'
        cautions.append(f'IF({build.is_ready},IF(LEFT({check},2)="ok","",{build.name}&". "&{check}),"")')
    page.array("B4", f'=_xlfn.TEXTJOIN(" ",TRUE,{",".join(cautions)})', style.CAUTION)
    page.height(4, 14)


def _faults(page: Page) -> None:
    reasons = ["Fight_fault"]
    reasons += [f'IF({build.fault}="","",{build.name}&": "&{build.fault})' for build in BUILDS]
    refused = f'COUNTIF(D{RESULT_TOP}:F16,"refused")'
    reasons.append(f'IF({refused}>0,"{REFUSED}","")')
    page.long_text(f"{FAULTS_AT}:J40", f"=_xlfn.TEXTJOIN(CHAR(10),TRUE,{','.join(reasons)})")
    page.paint(FAULTS_AT, style.WARNING.but(wrap=True, top=True))


def fight_fault() -> str:
    """A formula for what is wrong with the fight, or "". A paste gets past a cell's validation."""
    faults = {}
    for label, (_, most) in _FIGHT.items():
        number = f"N({label.replace(' ', '_')})"
        faults[f"OR({number}<1,{number}>{most},{number}<>INT({number}))"] = (
            f'"{label}: type a whole number from 1 to {most:,}."'
        )
    return first_that_holds(faults)
