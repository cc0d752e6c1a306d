"""Symbol dice, hands of cards and the best holds, for the designer of a board game."""

from openpyxl import Workbook

from xldice.books.demos.page import new_book
from xldice.books.demos.symbols import cards, dice, holds
from xldice.books.demos.symbols.workings import Workings


def build() -> Workbook:
    book = new_book("Symbol dice and cards")
    workings = Workings(book)
    for task in (dice, cards, holds):
        task.add_sheets(book, workings)
    book.move_sheet(workings.page.sheet.title, len(book.worksheets) - 1)
    book.active = 0
    return book
