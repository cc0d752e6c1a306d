"""The sheet that reads each build as it was typed, and says what is wrong with one that cannot be used."""

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.damage import builds, criticals
from xldice.books.demos.damage.layout import BUILDS, WORKINGS_TOP, Build
from xldice.books.demos.formulas import first_that_holds, refusal
from xldice.books.demos.page import Page

# The names by which the rules know the typed cells, and what each is when it is blank.
_TYPED = {
    "Attacks": "",
    "To hit": "",
    "Attack roll": "normal",
    "Critical on": "20",
    "Damage": "0",
    "Bonus attack": "0",
    "Once a turn": "0",
    "Critical extra": "0",
}
_DERIVED = ["Has bonus", "Damage dice", "Bonus dice", "Once dice"]
_LONGEST_NAME = 26
_FIGHT_ROW = WORKINGS_TOP + len(BUILDS)
_TERMS_TOP = _FIGHT_ROW + 4
_TEXT = style.LABEL.but(size=10, shrink=True)


def add_sheet(book: Workbook) -> None:
    subtitle = "How each build is read. There is nothing to change here."
    page = Page(book, "Workings", "Workings", subtitle, [22, 7, 24, 8, 26, 21, 12, 12, 22, *[16] * 8])
    page.sheet.sheet_properties.tabColor = style.FAINT
    page.heading("B5:R5", "The builds, as the rules see them")
    page.headers("B6:R6", ["Build", "Ready", "Fault", "Mean", *_TYPED, *_DERIVED, "Refusal"], left=17)
    page.text(f"B{_FIGHT_ROW}", "The fight", _TEXT)
    page.formula(f"D{_FIGHT_ROW}", f"={builds.fight_fault()}", _TEXT)
    page.name(f"D{_FIGHT_ROW}", "Fight_fault")
    criticals.add_headers(page, _TERMS_TOP - 2)
    for build in BUILDS:
        _read(page, build)
        _judge(page, build, _split(page, build))


def _read(page: Page, build: Build) -> None:
    row = WORKINGS_TOP + build.index
    name = f"TRIM({build.typed('B')})"
    short = f'IF(LEN({name})>{_LONGEST_NAME},LEFT({name},{_LONGEST_NAME - 1})&"\N{HORIZONTAL ELLIPSIS}",{name})'
    name = f'IF({name}="","Build {build.index + 1}",{short})'
    page.formula(f"B{row}", f'=IF(TRIM({_joined(build, "BCDGHIJ")})="","",{name})', _TEXT)
    for column, source, (header, usual) in zip("FGHIJKLM", "CDEFGHIJ", _TYPED.items(), strict=True):
        typed = f"TRIM({build.typed(source)})"
        if header == "Critical on":
            # 19-20 is a range of faces here, and no subtraction.
            dashed = f'SUBSTITUTE(SUBSTITUTE({typed}," ",""),"\N{EN DASH}","-")'
            typed = f'IF(RIGHT({dashed},3)="-20",LEFT({dashed},LEN({dashed})-3),{typed})'
        page.formula(f"{column}{row}", f'=IF({typed}="","{usual}",{typed})', _TEXT)
    page.formula(f"N{row}", f'=IF(K{row}="0",0,1)', _TEXT)


def _joined(build: Build, columns: str) -> str:
    return "&".join(map(build.typed, columns))


def _split(page: Page, build: Build) -> str:
    """Writes the dice of the build's three kinds of damage. Gives the condition that all of them are sound."""
    row, sound = WORKINGS_TOP + build.index, []
    for line, (typed, dice) in enumerate(zip("JKL", "OPQ", strict=True), _TERMS_TOP + 3 * build.index):
        split = criticals.split(page, line, f"{typed}{row}")
        page.array(f"{dice}{row}", f"={split.dice}", _TEXT)
        sound.append(f"{split.is_sound}=1")
    return f"AND({','.join(sound)})"


def _plainly(cell: str) -> str:
    """The refusal in a cell, less its error value and its row and column, which are this sheet's and not the user's."""
    place = f'FIND(", at row ",{cell})'
    unplaced = f'IFERROR(REPLACE({cell},{place},FIND(": ",{cell},{place})-{place},""),{cell})'
    return f'MID({unplaced},FIND(": ",{cell})+2,LEN({cell}))'


def _judge(page: Page, build: Build, is_sound: str) -> None:
    row = WORKINGS_TOP + build.index
    refused = refusal(f'"turn",{build.values}', otherwise="")
    page.array(f"R{row}", f'=IF(B{row}="","",{refused})', _TEXT.but(shrink=False))

    def can_be(event: str) -> str:
        return f'IFERROR(DICE_PROB("{event}",{build.values}),0)>0'

    faults = {
        f'OR(B{row}="",Fight_fault<>"")': '""',
        f'F{row}=""': '"type how many attacks it makes."',
        f'G{row}=""': '"type its bonus to hit, or 0."',
        f'TRIM({_joined(build, "GHIJ")})=""': '"type its damage."',
        can_be("critical_on<2 or critical_on>20 or mod(critical_on,1)>0"): '"start criticals on a face from 2 to 20."',
        can_be("attacks<0 or attacks>20 or mod(attacks,1)>0"): '"attacks must be a whole number from 0 to 20."',
        f'R{row}<>""': _plainly(f"R{row}"),
        f"NOT({is_sound})": f'"{criticals.ADVICE}"',
        f'ISERROR(DICE_MEAN("turn",{build.values}))': '"its damage was refused. Type =DICE_WHY() to read why."',
    }
    page.array(f"D{row}", f"={first_that_holds(faults)}", _TEXT.but(shrink=False))
    page.formula(f"C{row}", f'=IF(AND(B{row}<>"",D{row}="",Fight_fault=""),1,0)', _TEXT)
    mean = f'=IF({build.is_ready},DICE_MEAN("turn",{build.values}),0)'
    page.array(f"E{row}", mean, _TEXT.but(number=style.DECIMAL))
