"""Five lessons in probability, a sheet each, with a simulation beside the exact answer."""

from openpyxl import Workbook

from xldice.books.demos.classroom import birthdays, central_limit, intervals, large_numbers, nontransitive
from xldice.books.demos.page import new_book


def build() -> Workbook:
    book = new_book("The classroom")
    for lesson in (large_numbers, central_limit, intervals, birthdays, nontransitive):
        lesson.add(book)
    return book
