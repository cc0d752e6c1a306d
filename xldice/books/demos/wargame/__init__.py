"""Wargame attacks: weapons against targets, through hit, wound, save and damage, to the models slain."""

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.page import Page, new_book
from xldice.books.demos.wargame import attack, matchups, profiles, rules

_SHEETS = ["Attack", "Weapons", "Targets", "Matchups", "Rules", "Every count", "Workings"]


def build() -> Workbook:
    book = new_book("Wargame attacks")
    subtitle = (
        "The weapons and targets as the rules read them, and the sums behind the first sheet. Change nothing here."
    )
    workings = Page(book, "Workings", "Workings", subtitle, [24, *[14] * 18])
    workings.sheet.sheet_properties.tabColor = style.FAINT
    weapons = profiles.add(book, profiles.WEAPONS, workings, 5)
    targets = profiles.add(book, profiles.TARGETS, workings, weapons.faults_row + 1)
    attack.add(book, weapons, targets, workings, targets.faults_row + 1)
    matchups.add(book, weapons, targets)
    rules.add(book)
    for place, name in enumerate(_SHEETS):
        book.move_sheet(name, place - book.sheetnames.index(name))
    for sheet in book.worksheets:
        if sheet.title != "Every count":
            sheet.page_setup.fitToHeight = 1
    return book
