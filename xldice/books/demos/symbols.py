"""Symbol dice and cards."""

from openpyxl import Workbook

from xldice.books.demos.page import Page, new_book


def build() -> Workbook:
    book = new_book("Symbol dice and cards")
    Page(book, "Start", "Symbol dice and cards", "", [])
    return book
