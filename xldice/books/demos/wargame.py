"""Wargame attacks."""

from openpyxl import Workbook

from xldice.books.demos.page import Page, new_book


def build() -> Workbook:
    book = new_book("Wargame attacks")
    Page(book, "Start", "Wargame attacks", "", [])
    return book
