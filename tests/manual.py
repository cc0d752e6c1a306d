"""The tables of the manual's pages: their examples, and the cells that those refer to."""

import re
from pathlib import Path

import pytest

from xldice.formulas import calculate
from xldice.formulas.addresses import Area, area_of
from xldice.formulas.book import Book, Form, Formula, Sheet

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def _tables(page):
    for table in re.findall(r"(?:^\|.*\n)+", page.read_text("utf-8"), re.MULTILINE):
        names, _, *rows = ([x.strip().strip("`") for x in line.split("|")[1:-1]] for line in table.splitlines())
        yield names, rows


def table_rows(page, *headings):
    """The cells under those headings, from every table of the page that has them all."""
    for names, rows in _tables(page):
        if set(headings) <= set(names):
            yield from ([row[names.index(heading)] for heading in headings] for row in rows)


def outcome_on(page, text):
    """A formula's result, on a sheet that holds each of the page's tables that is headed by column letters."""
    sheet = Sheet("Sheet1")
    for (corner, *letters), rows in _tables(page):
        if not corner and all(len(letter) == 1 for letter in letters):
            for number, *cells in rows:
                for letter, cell in zip(letters, cells, strict=True):
                    place = area_of(letter + number).corner
                    assert place not in sheet.cells
                    if cell:
                        sheet.cells[place] = cell
    formula = Formula(sheet, Area.at((1, 100)), text.removeprefix("="), Form.QUESTION)
    outcome = calculate(Book([sheet], [formula]))[formula]
    assert not outcome.failure
    return outcome


def assert_shown(value, printed):
    if isinstance(value, str):
        assert value == printed
    else:
        digits = printed.removesuffix("%")
        half_a_digit = 0.5001 * 10.0 ** -len(digits.partition(".")[2]) if len(digits) > 3 else 1e-12
        assert value * (100 if printed.endswith("%") else 1) == pytest.approx(float(digits), abs=half_a_digit), value


def assert_rows_shown(rows, printed):
    for row, printed_row in zip(rows, printed.split("; "), strict=True):
        for value, cell in zip(row, printed_row.split(", "), strict=True):
            assert_shown(value, cell)
