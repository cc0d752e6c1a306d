"""Number formats in which only the impossible reads as 0%, and only the certain as 100%."""

from openpyxl.formatting.rule import Rule
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from xldice.books.demos.page import Page

NEAR_ENDS = '[<0.0005]"<0.1%";[>=0.9995]">99.9%";0.0%'
# 9 is built in. The other is past those that openpyxl gives to the cells' own formats.
_IDS = {"0%": 9, NEAR_ENDS: 300}


def show_as(page: Page, at: str, condition: str, number: str) -> None:
    """Gives cells the format "0%" or `NEAR_ENDS` where `condition`, written for the first of them, holds."""
    look = DifferentialStyle(numFmt=NumberFormat(_IDS[number], number))
    page.sheet.conditional_formatting.add(at, Rule("expression", formula=[condition], dxf=look))
