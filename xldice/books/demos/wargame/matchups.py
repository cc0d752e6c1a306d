"""Every weapon against every target, as a heat map."""

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xldice.books.demos import style
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.page import Page
from xldice.books.demos.wargame.profiles import READY, Profiles

_CHANCE = "Chance to wipe out"
_MEASURES = {"Mean models slain": "slain", _CHANCE: "slain=models", "Mean damage dealt": "dealt"}
_TOP = 8


def add(book: Workbook, weapons: Profiles, targets: Profiles) -> None:
    subtitle = "Each target's column is shaded by itself, so the darkest cell is the best weapon against it."
    page = Page(book, "Matchups", "Every weapon against every target", subtitle, [24, *[13] * len(targets.rows)])
    page.list_input("B5", list(_MEASURES)[:1], list(_MEASURES), "Measure")
    page.text("C5", "Pick what to show. Against one large model, damage dealt says most.", style.NOTE.but(indent=1))
    roll = first_that_holds({f'Measure="{label}"': f'"{each}"' for label, each in _MEASURES.items()})
    bottom = _TOP + len(weapons.rows) - 1
    grid = f"C{_TOP}:{get_column_letter(2 + len(targets.rows))}{bottom}"
    page.text(f"B{_TOP - 1}", "Weapon", style.ROW_HEADER)
    page.height(_TOP - 1, 42)
    for row, weapon in enumerate(weapons.rows, _TOP):
        page.formula(f"B{row}", f"={weapons.name(weapon)}", style.LABEL.but(bold=True, shrink=True))
        page.height(row, 21)
    look = style.figure('[=0]0;[<0.005]"<0.01";0.00').but(align="center")
    for place, target in enumerate(targets.rows, 3):
        letter = get_column_letter(place)
        page.formula(f"{letter}{_TOP - 1}", f"={targets.name(target)}", style.HEADER.but(align="center", wrap=True))
        for row, weapon in enumerate(weapons.rows, _TOP):
            first, second = weapons.state(weapon), targets.state(target)
            mean = (
                f"DICE_MEAN({roll},Rules,Weapon_fields,{weapons.values(weapon)},Target_fields,{targets.values(target)})"
            )
            shown = f'IF(AND({first}="{READY}",{second}="{READY}"),IFERROR({mean},"refused"),"check its row")'
            page.formula(f"{letter}{row}", f'=IF(OR({first}="",{second}="",Measure=""),"",{shown})', look)
        _colour(page, f"{letter}{_TOP}", f"{letter}{bottom}", look)
    refusal = f'IF(COUNTIF({grid},"refused"),"To read why a pair is refused, pick it on the Attack sheet.","")'
    page.formula("B6", f'=IF({roll}="","Pick what to show from the list.",{refusal})', style.WARNING)


def _colour(page: Page, top: str, bottom: str, look: style.Look) -> None:
    """All on one range, since Calc passes over a conditional format whose range overlaps another's."""
    at, is_chance = f"{top}:{bottom}", f'$B$5="{_CHANCE}"'
    page.shade(at, look)
    page.colour_if(at, f"ISTEXT({top})", style.RED)
    page.number_if(at, f"AND({is_chance},OR({top}=0,{top}=1))", "0%")
    page.number_if(at, f"AND({is_chance},{top}>0,{top}<1)", style.ROUGH_CHANCE)
