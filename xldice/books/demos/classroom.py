"""The classroom."""

from openpyxl import Workbook

from xldice.books.demos.page import Page, new_book


def build() -> Workbook:
    book = new_book("The classroom")
    Page(book, "Start", "The classroom", "", [])
    return book
