"""Where each build stands on the sheets, and how a formula asks about one."""

from dataclasses import dataclass

from xldice.books.demos import style
from xldice.books.demos.page import Page

_COLOURS = (*style.SERIES, style.NAVY)
RESULT_TOP, INPUT_TOP, WORKINGS_TOP = 10, 21, 7
FAULTS_AT = "B28"
REFUSED = "A figure was refused. Type =DICE_WHY() in a free cell to read why."
_NAMES = "Workings!$F$6:$Q$6"


@dataclass(frozen=True)
class Build:
    index: int
    colour: str

    @property
    def column(self) -> str:
        """Its column in a grid of all builds."""
        return chr(ord("C") + self.index)

    def typed(self, column: str) -> str:
        return f"Builds!${column}${INPUT_TOP + self.index}"

    def result(self, column: str) -> str:
        return f"Builds!${column}${RESULT_TOP + self.index}"

    def worked(self, column: str) -> str:
        return f"Workings!${column}${WORKINGS_TOP + self.index}"

    @property
    def name(self) -> str:
        return self.worked("B")

    @property
    def is_ready(self) -> str:
        return f"{self.worked('C')}=1"

    @property
    def fault(self) -> str:
        return self.worked("D")

    @property
    def mean(self) -> str:
        return self.worked("E")

    @property
    def values(self) -> str:
        """The first four values after a roll, which give it the rules, the fight and this build."""
        return f"Rules,Fight,{_NAMES},{self.worked('F')}:$Q${WORKINGS_TOP + self.index}"

    def add_key(self, page: Page, at: str, look: style.Look) -> None:
        """A dot in the colour of its line. A chart's own legend would list the spare builds too."""
        page.formula(at, f'=IF({self.is_ready},"\N{BLACK CIRCLE}","")', look.but(colour=self.colour))


BUILDS = [Build(index, colour) for index, colour in enumerate(_COLOURS)]


def every(column: str, top: int) -> str:
    """The cells of all builds in one column."""
    return f"${column}${top}:${column}${top + len(BUILDS) - 1}"
