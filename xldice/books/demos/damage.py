"""Damage per round."""

from openpyxl import Workbook

from xldice.books.demos.page import Page, new_book


def build() -> Workbook:
    book = new_book("Damage per round")
    Page(book, "Start", "Damage per round", "", [])
    return book
