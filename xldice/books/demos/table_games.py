"""Games that are played at a table: sic bo, craps, a par sheet and Risk, and a test of a real die."""

from openpyxl import Workbook

from xldice.books.demos import bets, par_sheet, real_die, risk
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.page import new_book


def build() -> Workbook:
    book = new_book("Table games")
    edges = [
        bets.sheet(book, "Sic bo", "Three dice are rolled once.", bets.SIC_BO),
        bets.sheet(book, "Craps", "Two dice are rolled until the bet is settled.", bets.CRAPS),
        par_sheet.sheet(book),
    ]
    risk.grid(book)
    battle = risk.battle(book)
    fair_die = real_die.sheet(book)
    data = ChartData(book)
    for each in edges:
        bets.chart(each, data)
    risk.chart(battle, data)
    real_die.chart(fair_die, data)
    return book
