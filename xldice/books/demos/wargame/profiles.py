"""The Weapons and Targets sheets, and each of their rows as the rules read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from xldice.books.demos import style
from xldice.books.demos.page import Content, Page

READY = "ready"
_TOP = 7
_UNREAD = '"?"'
_PLAIN = 'TRIM(SUBSTITUTE({cell},"\N{NO-BREAK SPACE}"," "))'
_TYPED = f'LOWER(SUBSTITUTE(SUBSTITUTE({_PLAIN},"\N{MINUS SIGN}","-"),"\N{EN DASH}","-"))'
_NONE = f'OR({_TYPED}="",{_TYPED}="-",{_TYPED}="no",{_TYPED}="none")'
_DIGIT = f'TRIM(SUBSTITUTE({_PLAIN},"+",""))'
_INSERTED = "A row that you insert is not read. Copy it to a spare row, and delete it."


class Kind(NamedTuple):
    """What a column takes. `reading` is a formula of `{cell}`: the value for the rules, or an error if it has none."""

    reading: str
    wanted: str
    choices: Sequence[str] = ()
    bounds: tuple[int, int] | None = None
    is_roll: bool = False


def _between(number: str, least: int, most: int) -> str:
    return f"IF(AND({number}=INT({number}),{number}>={least},{number}<={most}),{number},NA())"


def _whole(least: int, most: int) -> Kind:
    reading = _between(f"VALUE({_PLAIN})", least, most)
    return Kind(f'IF({_PLAIN}="",NA(),{reading})', f"a whole number from {least} to {most}", bounds=(least, most))


def _needs(least: int, most: int) -> str:
    """The number in 3, 3+ or 3++."""
    return f"IF(LEN({_DIGIT})=1,{_between(f'VALUE({_DIGIT})', least, most)},NA())"


_IS_COUNT = 'DICE_PROB("let n=@1; n>=0 and n<=100 and n=floor(n)",TRIM({cell}))>1-1E-9'
_ROLL = Kind(f"IF({_IS_COUNT},TRIM({{cell}}),NA())", "0 to 100, or a roll such as D6+1", is_roll=True)
_OPTIONAL_ROLL = _ROLL._replace(reading=f"IF({_NONE},0,{_ROLL.reading})")
_SKILL = Kind(f'IF(OR({_TYPED}="auto",{_TYPED}="n/a"),0,{_needs(1, 7)})', "2+ to 6+, or auto")
_SAVE = Kind(f"IF({_NONE},7,{_needs(1, 7)})", "2+ to 6+, or blank")
_CRITICAL = Kind(f"IF({_NONE},6,{_needs(2, 6)})", "2+ to 6+, or blank")
_SIGNED = f"IF({_NONE},0,{_between(f'VALUE({_TYPED})', -6, 6)})"
_MODIFIER = Kind(_SIGNED, "-6 to +6, or blank")
_PENALTY = Kind(f"ABS({_SIGNED})", "0 to -6, or blank")
_YES = Kind(f'IF({_NONE},0,IF({_TYPED}="yes",1,NA()))', "yes, no or blank", ("yes", "no"))
_REROLL = Kind(
    f"""IF({_NONE},"'none'",IF(OR({_TYPED}="ones",{_TYPED}="failed"),"'"&{_TYPED}&"'",NA()))""",
    "ones, failed or blank",
    ("ones", "failed", "none"),
)


class Column(NamedTuple):
    heading: str
    """Also its name in the rules."""
    kind: Kind
    hint: str


class Example(NamedTuple):
    name: str
    first_columns: Sequence[Content]
    by_heading: Mapping[str, Content]

    def value(self, place: int, heading: str) -> Content:
        return self.first_columns[place] if place < len(self.first_columns) else self.by_heading.get(heading)


class Sheet(NamedTuple):
    noun: str
    subtitle: str
    columns: Sequence[Column]
    column_width: float
    examples: Sequence[Example]
    spare: int


WEAPONS = Sheet(
    "Weapon",
    "One row for each group of like weapons. The columns after Damage may stay blank.",
    [
        Column("How many", _whole(0, 200), "weapons that attack"),
        Column("Attacks", _ROLL, "for each weapon: 2 or D6"),
        Column("Skill", _SKILL, "3+, or auto to hit with no roll"),
        Column("Strength", _whole(1, 100), "against toughness"),
        Column("Piercing", _PENALTY, "-1 and 1 both worsen a save by 1"),
        Column("Damage", _ROLL, "1, D3 or D6+1"),
        Column("Hit modifier", _MODIFIER, "+1 or -1: more counts as 1"),
        Column("Wound modifier", _MODIFIER, "+1 or -1: more counts as 1"),
        Column("Reroll hits", _REROLL, "ones, or all that failed"),
        Column("Reroll wounds", _REROLL, "ones, or all that failed"),
        Column("Extra hits", _OPTIONAL_ROLL, "sustained: 1 or D3 for a critical hit"),
        Column("Auto wound", _YES, "lethal: a critical hit wounds"),
        Column("Skip saves", _YES, "devastating: on a critical wound"),
        Column("Blast", _YES, "+1 attack for every 5 models"),
        Column("Ignore cover", _YES, "also yes for close combat"),
        Column("Critical hit", _CRITICAL, "5+, or 6 if blank"),
        Column("Critical wound", _CRITICAL, "anti: 4+, or 6 if blank"),
    ],
    8.6,
    [
        Example("Rifles", (10, "2", "3+", 4, "-1", "1"), {"Reroll hits": "ones"}),
        Example("Flame guns", (5, "D6", "auto", 4, "0", "1"), {"Ignore cover": "yes"}),
        Example("Rotary cannons", (4, "6", "4+", 6, "-1", "2"), {"Hit modifier": "+1", "Extra hits": "1"}),
        Example("Rocket battery", (6, "D6", "3+", 7, "-1", "D3"), {"Blast": "yes"}),
        Example("Tank hunters", (4, "1", "3+", 12, "-3", "D6+1"), {"Reroll wounds": "failed"}),
        Example(
            "Venom blades",
            (5, "4", "3+", 5, "-2", "1"),
            {"Auto wound": "yes", "Skip saves": "yes", "Ignore cover": "yes", "Critical wound": "5+"},
        ),
    ],
    8,
)
TARGETS = Sheet(
    "Target",
    "One row for each unit of like models. The columns after Wounds may stay blank.",
    [
        Column("Models", _whole(1, 100), "in the unit, all unhurt"),
        Column("Toughness", _whole(1, 100), "against strength"),
        Column("Save", _SAVE, "3+, which piercing worsens"),
        Column("Wounds", _whole(1, 100), "of each model"),
        Column("Fixed save", _SAVE, "invulnerable: piercing cannot worsen it"),
        Column("Shrug", _SAVE, "feel no pain: the roll to ignore each point of damage"),
        Column("Damage cut", _PENALTY, "-1 and 1 both take 1 from each attack's damage"),
        Column("Cover", _YES, "betters the save by 1"),
    ],
    15,
    [
        Example("Swarm", (30, 3, "6+", 1), {}),
        Example("Brute mob", (15, 5, "5+", 2), {"Shrug": "6+"}),
        Example("Armoured squad", (5, 4, "3+", 2), {"Cover": "yes"}),
        Example("Elite guard", (5, 5, "2+", 3), {"Fixed save": "4+", "Damage cut": "-1"}),
        Example("Battle tank", (1, 11, "3+", 13), {}),
    ],
    5,
)


@dataclass(frozen=True)
class Profiles:
    """Where the rows of one sheet stand on the Workings sheet: a name, a state, and a value for each column."""

    sheet: Sheet
    workings: Page
    header_row: int

    @property
    def rows(self) -> range:
        return range(self.header_row + 1, self.header_row + 1 + len(self.sheet.examples) + self.sheet.spare)

    @property
    def picked_row(self) -> int:
        """A copy of the row that the drop-down names."""
        return self.rows.stop

    @property
    def faults_row(self) -> int:
        return self.picked_row + 1

    @property
    def last(self) -> str:
        return get_column_letter(3 + len(self.sheet.columns))

    def name(self, row: int) -> str:
        return self.workings.ref(f"B{row}")

    def state(self, row: int) -> str:
        """`READY`, or what is wrong, or "" for an empty row."""
        return self.workings.ref(f"C{row}")

    def values(self, row: int) -> str:
        """With the state, since a row of nothing but numbers would get a caution that it is never used."""
        return self.workings.ref(f"C{row}:{self.last}{row}")

    def picked(self, heading: str) -> str:
        place = [column.heading for column in self.sheet.columns].index(heading)
        return self.workings.ref(f"{get_column_letter(4 + place)}{self.picked_row}")


def add(book: Workbook, sheet: Sheet, workings: Page, header_row: int) -> Profiles:
    """Adds the sheet, and its rows on `workings` from `header_row` down.

    For weapons, it defines the names Weapon_names, Weapon_fields and Weapon_values, and reads Picked_weapon.
    """
    profiles = Profiles(sheet, workings, header_row)
    widths = [20, *[sheet.column_width] * len(sheet.columns)]
    page = Page(book, f"{sheet.noun}s", f"{sheet.noun}s", sheet.subtitle, widths)
    _inputs(page, profiles)
    _readings(page, profiles)
    _faults(page, profiles)
    _picked(profiles)
    return profiles


def _inputs(page: Page, profiles: Profiles) -> None:
    sheet, bottom = profiles.sheet, _TOP + len(profiles.rows) - 1
    page.text("B5", sheet.noun, style.ROW_HEADER)
    page.text("B6", "its name in the drop-down", style.PARAGRAPH)
    names = [example.name for example in sheet.examples]
    page.text_input(f"B{_TOP}:B{bottom}", names, f"{sheet.noun}_names", style.INPUT.but(shrink=True))
    rolls = []
    for place, (heading, kind, hint) in enumerate(sheet.columns):
        letter = get_column_letter(3 + place)
        at = f"{letter}{_TOP}:{letter}{bottom}"
        values = [example.value(place, heading) for example in sheet.examples]
        page.text(f"{letter}5", heading, style.HEADER.but(wrap=True, align="center"))
        page.text(f"{letter}6", hint, style.PARAGRAPH.but(align="center"))
        if kind.bounds:
            page.whole_input(at, values, *kind.bounds)
        elif kind.choices:
            page.list_input(at, values, kind.choices)
        else:
            page.text_input(at, values)
        page.paint(at, style.INPUT.but(align="center", shrink=True, number=style.WHOLE if kind.bounds else style.TEXT))
        if kind.is_roll:
            rolls.append(at)
    if rolls:
        # Side by side, and with 0 for a blank, so that no needless refusal crowds DICE_WHY.
        joined = f"CHOOSE({{{','.join(str(place) for place, _ in enumerate(rolls, 1))}}},{','.join(rolls)})"
        page.cautions(f'IF({joined}="","0",{joined})', f"B{_TOP}:B{bottom}")
    page.height(5, 30)
    page.height(6, 50)
    page.freeze(f"C{_TOP}")


def _readings(page: Page, profiles: Profiles) -> None:
    sheet, workings, header, last = profiles.sheet, profiles.workings, profiles.header_row, profiles.last
    workings.headers(
        f"B{header}:{last}{header}", [sheet.noun, "State", *(each.heading for each in sheet.columns)], left=2
    )
    workings.name(f"C{header}:{last}{header}", f"{sheet.noun}_fields")
    complaints = ",".join(f'"{each.heading} must be {each.kind.wanted}."' for each in sheet.columns)
    for typed, row in enumerate(profiles.rows, _TOP):
        # A plain reference would follow a cell that is cut and pasted into another row.
        whole_row = page.ref(f"B{typed}:{get_column_letter(2 + len(sheet.columns))}{typed}")
        cells = [f"INDEX({whole_row},1,{place})" for place in range(1, len(sheet.columns) + 2)]
        # A row that the user deletes leaves #REF! here, and then counts as empty.
        workings.formula(f"B{row}", f'=IFERROR(TRIM({cells[0]}),"")', style.LABEL.but(shrink=True))
        for place, (cell, column) in enumerate(zip(cells[1:], sheet.columns, strict=True), 4):
            reading = f'=IF($B{row}="","",IFERROR({column.kind.reading.format(cell=cell)},{_UNREAD}))'
            workings.formula(f"{get_column_letter(place)}{row}", reading)
        filled = page.ref(f"C{typed}:{get_column_letter(2 + len(sheet.columns))}{typed}")
        is_empty = f"IF(ISERROR({cells[0]}),TRUE,COUNTA({filled})=0)"
        is_repeat = f"SUMPRODUCT(--(TRIM({page.ref(f'B{_TOP - 1}:B{typed}')})=B{row}))>1"
        # In MATCH, ~ makes the ? a plain character.
        fault = f'IFERROR(CHOOSE(MATCH("~?",D{row}:{last}{row},0),{complaints}),"{READY}")'
        nameless = f'IF({is_empty},"","Name it, or clear it.")'
        state = f'=IF(B{row}="",{nameless},IF({is_repeat},"A row above has this name.",{fault}))'
        workings.formula(f"C{row}", state, style.LABEL.but(shrink=True))


def _faults(page: Page, profiles: Profiles) -> None:
    """Under the table: what is wrong with each row that is not ready."""
    workings, rows, sheet = profiles.workings, profiles.rows, profiles.sheet
    names, states = (f"{letter}{rows[0]}:{letter}{rows[-1]}" for letter in "BC")
    named = f'IF({names}="","A row with no name",{names})&": "&{states}'
    each = f'IF(({states}="")+({states}="{READY}"),"",{named})'
    unread = f'IF(SUM(--(TRIM({sheet.noun}_names)<>""))>SUM(--({names}<>"")),"{_INSERTED}","")'
    joined = f"B{profiles.faults_row}"
    workings.array(joined, f'=_xlfn.TEXTJOIN("   ",TRUE,{unread},{each})', style.WARNING)
    top = _TOP + len(rows)
    at = f"B{top}:{get_column_letter(2 + len(sheet.columns))}{top + 5}"
    page.formula(at, f"={workings.ref(joined)}", style.WARNING.but(wrap=True, top=True))
    page.merge(at)


def _picked(profiles: Profiles) -> None:
    workings, noun, row, rows = profiles.workings, profiles.sheet.noun, profiles.picked_row, profiles.rows
    pick, look = f"TRIM(Picked_{noun.lower()})", style.FIGURE.but(bold=True)
    # An ordinary MATCH would read a * or ? in a name as a wildcard.
    place = f'=IF({pick}="",0,IFERROR(MATCH(TRUE,B{rows[0]}:B{rows[-1]}={pick},0),0))'
    workings.array(f"B{row}", place, look.but(align="left", number='"Picked: number "0'))
    is_listed = f'AND({pick}<>"",SUMPRODUCT(--(TRIM({noun}_names)={pick}))>0)'
    missing = f'IF({is_listed},"{_INSERTED}","Pick one from the list.")'
    state = f"=IF(B{row}=0,{missing},INDEX(C{rows[0]}:C{rows[-1]},B{row}))"
    workings.formula(f"C{row}", state, look.but(align="left", shrink=True))
    for cell in workings.cells(f"D{row}:{profiles.last}{row}"):
        above = f"{cell.column_letter}{rows[0]}:{cell.column_letter}{rows[-1]}"
        workings.formula(cell.coordinate, f'=IF($C{row}="{READY}",INDEX({above},$B{row}),{_UNREAD})', look)
    workings.name(f"C{row}:{profiles.last}{row}", f"{noun}_values")
