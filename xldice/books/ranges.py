"""A range of cells from a file: a CSV file, or a sheet of a workbook."""

import datetime
import re
from collections.abc import Mapping
from pathlib import Path

from xldice import limits
from xldice.books import delimited
from xldice.books.files import read_file
from xldice.books.xlsx.package import NotAWorkbook, Package
from xldice.catalogue.cells import Cell, Grid
from xldice.errors import CommandError, DiceError, quoted

_WORKBOOK_STARTS = (b"PK\x03\x04", bytes.fromhex("d0cf11e0"))
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
_WITH_PART = re.compile(r"(.+\.\w{3,4})[:!]([^\\/]+)")
_WITH_AREA = re.compile(r"(?:(.*?)[:!])?((?:\$?[A-Z]{1,3}\$?[0-9]*):(?:\$?[A-Z]{1,3}\$?[0-9]*))", re.IGNORECASE)

Cells = Mapping[tuple[int, int], Cell]
"""By row and column, counted from 1."""


def read_range(source: str) -> Grid:
    """The cells of `FILE`, `FILE:SHEET`, `FILE:A1:C9` or `FILE:SHEET:A1:C9`. Raises `CommandError`."""
    found = None if Path(source).exists() else _WITH_PART.fullmatch(source)
    path, part = (Path(found[1]), found[2]) if found else (Path(source), "")
    with_area = _WITH_AREA.fullmatch(part)
    sheet, area = (with_area[1] or "", with_area[2]) if with_area else (part, "")
    try:
        data = read_file(path)
        if data.startswith(_WORKBOOK_STARTS) or path.suffix.lower() in _WORKBOOK_SUFFIXES:
            return _grid(_sheet_cells(data, sheet), area)
        if sheet:
            raise NotAWorkbook(f"is a text file, so it has no sheet {quoted(sheet)}: leave that out")
        rows = enumerate(delimited.rows(data), 1)
        return _grid({(down, across): x for down, row in rows for across, x in enumerate(row, 1)}, area)
    except NotAWorkbook as fault:
        raise CommandError(f"{path} {fault}") from None


def _grid(cells: Cells, area_text: str) -> Grid:
    """A whole sheet starts at A1, so that a reason's row and column are the file's own."""
    filled = [place for place, value in cells.items() if value is not None]
    top = left = 1
    if area_text:
        from xldice.formulas.addresses import area_of

        if (area := area_of(area_text)) is None:
            raise NotAWorkbook(f"has no range {area_text}: write one such as A1:C9")
        filled, top, left = list(filter(area.holds, filled)), area.top, area.left
    if not filled:
        raise NotAWorkbook(f"has nothing in {area_text}" if area_text else "is empty")
    rows, columns = (range(first, max(place[at] for place in filled) + 1) for at, first in enumerate((top, left)))
    if len(rows) * len(columns) > limits.RESULT_CELLS:
        raise NotAWorkbook(f"spans more than {limits.RESULT_CELLS:,} cells: name a range after it, as in :A1:C9")
    return [[cells.get((row, column)) for column in columns] for row in rows]


def _sheet_cells(data: bytes, name: str) -> Cells:
    # These take a third of a second to import, which a CSV file need not wait for.
    from xldice.books.xlsx.reading import Reader
    from xldice.formulas import calculate
    from xldice.formulas.addresses import Area

    book = Reader(Package(data)).book
    used = [each for each in book.sheets if each.cells or any(formula.sheet is each for formula in book.formulas)]
    wanted = name.strip("'").strip().casefold() or "rules"
    named = [each for each in book.sheets if each.name.strip().casefold() == wanted]
    if not named and (name or len(used) > 1):
        fault = f"has no sheet {quoted(name)}" if name else "has several sheets, and none is named Rules"
        listed = ", ".join(quoted(each.name) for each in used)
        raise NotAWorkbook(f"{fault}: after the file's name, write a colon and one of {listed}")
    sheet = (named or used or book.sheets)[0]
    cells: dict[tuple[int, int], Cell] = dict(sheet.cells)
    formulas = [formula for formula in book.formulas if formula.sheet is sheet]
    # A program that writes a workbook may store no result for a formula, or a 0 in its place.
    if any(book.zero_is_placeholder or formula.stored[0][0] is None for formula in formulas):
        outcomes = calculate(book)
        for formula in formulas:
            rows, failure = outcomes[formula].rows, outcomes[formula].failure
            places = Area.at(formula.area.corner, len(rows), len(rows[0])).places()
            unknown = DiceError(f"the formula in {formula.where} cannot be computed: {failure}", "#N/A")
            cells.update(zip(places, (unknown if failure else value for row in rows for value in row), strict=True))
    for place, value in cells.items():
        if isinstance(value, DiceError) and not str(value):
            cells[place] = value.code
        elif isinstance(value, float) and place in sheet.dates:
            # Any date is refused, so which one it is does not matter.
            cells[place] = datetime.date.min
    return cells
