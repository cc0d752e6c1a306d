"""Damage per round in a d20 fantasy game: builds in rows, by armour class and level, and the rounds to a kill."""

from openpyxl import Workbook

from xldice.books.demos.damage import builds, comparisons, rules, workings
from xldice.books.demos.page import new_book


def build() -> Workbook:
    book = new_book("Damage per round")
    front = builds.add_sheet(book)
    by_armour, by_level, by_rounds = comparisons.add_sheets(book)
    rules.add_sheet(book)
    workings.add_sheet(book)
    lines = comparisons.add_charts(book, [by_armour, by_level, by_rounds])
    by_armour.draw(front, builds.CHART, lines[0])
    return book
