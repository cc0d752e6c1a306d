"""How the demo workbooks look."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.styleable import StyleableObject

NAVY, INK, GREY, FAINT, RULE, PALE, WHITE = "1F3A5F", "222B36", "667080", "B8BEC8", "DDE2E9", "EDF2F8", "FFFFFF"
GREEN, RED, AMBER = "1B7A43", "B3261E", "9A5B00"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
SERIES = BLUE, ORANGE, TEAL, GOLD, PINK, SKY = "0072B2", "D55E00", "009E73", "E69F00", "CC79A7", "56B4E9"
HEAT = ("F9D9C0", WHITE, "8CC0E4")

GENERAL, TEXT, WHOLE, DECIMAL, DIGITS = "General", "@", "#,##0", "#,##0.00", "0.0000000"
PERCENT, ROUGH_PERCENT = "0.00%", "0.0%"
# A chance that is tiny but real must not read as 0.
CHANCE = '[=0]0%;[<0.00005]"<0.01%";0.00%'
# Nor must one that is nearly certain read as 100%. These two need `Page.plain_ends`.
HEADLINE_CHANCE = '[<0.00005]"<0.01%";[>=0.99995]">99.99%";0.00%'
ROUGH_CHANCE = '[<0.0005]"<0.1%";[>=0.9995]">99.9%";0.0%'

Align = Literal["left", "center", "right", "general"]


def solid(colour: str) -> PatternFill:
    """A cell reads the first colour, and a conditional format the second."""
    return PatternFill("solid", fgColor=colour, bgColor=colour)


@dataclass(frozen=True)
class Look:
    size: float = 11
    bold: bool = False
    colour: str = INK
    fill: str = ""
    align: Align = "left"
    wrap: bool = False
    shrink: bool = False
    top: bool = False
    indent: int = 0
    under: str = ""
    box: str = ""
    number: str = GENERAL

    def but(self, **changes: float | str | bool) -> Self:
        return replace(self, **changes)  # type: ignore[arg-type]

    def apply(self, cell: StyleableObject) -> None:
        cell.font = Font("Calibri", self.size, self.bold, color=self.colour, family=2)
        cell.alignment = Alignment(
            self.align,
            "top" if self.top else "center",
            wrap_text=self.wrap,
            shrink_to_fit=self.shrink,
            indent=self.indent,
        )
        cell.number_format = self.number
        if self.fill:
            cell.fill = solid(self.fill)
        if self.box:
            side = Side("thin", self.box)
            cell.border = Border(side, side, side, side)
        elif self.under:
            cell.border = Border(bottom=Side("thin", self.under))


PLAIN = Look()
TITLE = Look(size=18, bold=True, colour=WHITE, fill=NAVY)
SUBTITLE = Look(colour=PALE, fill=NAVY, top=True)
HEADING = Look(size=12, bold=True, colour=NAVY, under=NAVY)
NOTE = Look(size=9, colour=GREY)
PARAGRAPH = NOTE.but(wrap=True, top=True)
WARNING = Look(size=10, bold=True, colour=RED)
CAUTION = Look(size=9, bold=True, colour=AMBER)
ROW_HEADER = Look(size=10, bold=True, colour=NAVY, fill=PALE)
HEADER = ROW_HEADER.but(align="right")
LABEL = Look(under=RULE)
FIGURE = LABEL.but(align="right")
CODE = Look(size=9, colour=GREY, under=RULE)
ANSWER = Look(size=24, bold=True, colour=NAVY, fill=PALE, align="center")
CAPTION = Look(size=10, colour=GREY, fill=PALE, align="center")
INPUT = Look(colour="0B3FA8", fill="FFF6D6", box="E0C56E", align="right")


def figure(number: str) -> Look:
    return FIGURE.but(number=number)
