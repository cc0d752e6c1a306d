"""Small books for the engine, and small files for `finish` and `recalc`."""

import io
import zipfile

import openpyxl
import xlsxwriter

from xldice import DiceError
from xldice.books.recalc import recalculate
from xldice.formulas import calculate
from xldice.formulas.addresses import Area, address, area_of
from xldice.formulas.book import Book, Form, Formula, Sheet

SHEET = "xl/worksheets/sheet1.xml"


def plain(rows):
    """With each error value as its text."""
    return [[cell.code if isinstance(cell, DiceError) else cell for cell in row] for row in rows]


def computed(cells, **names):
    """Every cell's value by address, and "?" where it was not computed.

    A key is a cell, a range for a fixed array, or a cell and "#" for a spill.
    """
    sheet = Sheet("S")
    book = Book([sheet], names={name.upper(): text for name, text in names.items()})
    for key, value in cells.items():
        area = area_of(key.rstrip("#"))
        if isinstance(value, str) and value.startswith("="):
            form = Form.SPILL if "#" in key else Form.FIXED_ARRAY if ":" in key else Form.ORDINARY
            book.formulas.append(Formula(sheet, area, value[1:], form))
        else:
            sheet.cells[area.corner] = float(value) if type(value) is int else value
    shown = {address(place): value for place, value in sheet.cells.items()}
    for formula, outcome in calculate(book).items():
        area = Area.at(formula.area.corner, len(outcome.rows), len(outcome.rows[0]))
        values = ["?" if outcome.failure else cell for row in plain(outcome.rows) for cell in row]
        shown.update(zip(map(address, area.places()), values, strict=True))
    return shown


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(named_parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in named_parts.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def edited(data, part, old, new):
    found = parts(data)
    assert old.encode() in found[part]
    return packed({**found, part: found[part].replace(old.encode(), new.encode())})


def workbook_of(cells):
    workbook = openpyxl.Workbook()
    for place, value in cells.items():
        workbook.active[place] = value
    return workbook


def by_openpyxl(workbook):
    buffer = io.BytesIO()
    (workbook_of(workbook) if isinstance(workbook, dict) else workbook).save(buffer)
    return buffer.getvalue()


def by_xlsxwriter(fill, **options):
    """`fill` takes the workbook and its first sheet."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, **options}) as workbook:
        fill(workbook, workbook.add_worksheet("Sheet"))
    return buffer.getvalue()


def with_sheet_data(xml):
    return edited(by_openpyxl({}), SHEET, "<sheetData></sheetData>", f"<sheetData>{xml}</sheetData>")


def stored(data, *, sheet=0, formulas=False):
    """The cells that hold something, as openpyxl reads them."""
    found = openpyxl.load_workbook(io.BytesIO(data), data_only=not formulas).worksheets[sheet]
    return {cell.coordinate: cell.value for row in found.iter_rows() for cell in row if cell.value is not None}


def recalculated(folder, data, *, values=False, suffix=".xlsx"):
    """The new file and the report."""
    book, out = folder / f"book{suffix}", folder / f"new{suffix}"
    book.write_bytes(data)
    report = recalculate(book, out, values=values)
    assert book.read_bytes() == data
    return out.read_bytes(), report
