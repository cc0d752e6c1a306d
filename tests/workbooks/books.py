"""The committed workbooks, read once."""

from functools import cache
from pathlib import Path

import openpyxl

from xldice.books.demos import DEMOS

FOLDER = Path(__file__).parents[2] / "workbooks"
NAMES = list(DEMOS)


def path(name):
    return FOLDER / f"{name}.xlsx"


@cache
def stored(name):
    """What a preview shows."""
    return openpyxl.load_workbook(path(name), data_only=True)


@cache
def written(name):
    """With formulas in place of their values."""
    return openpyxl.load_workbook(path(name))


def edited(calc, name, folder, inputs):
    """Types into a workbook in Calc, by place, then saves it and opens the saved file."""
    calc.open(path(name))
    for at, text in inputs.items():
        calc.type(at, text) if text else calc.fill(at, [[""]])
    calc.save(folder / f"{name}.xlsx")
    calc.open(folder / f"{name}.xlsx")


def values(sheet, at):
    return [[cell.value for cell in row] for row in sheet[at]]


def column(sheet, at):
    return [value for (value,) in values(sheet, at)]
