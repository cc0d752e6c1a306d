"""Saving a workbook that openpyxl built, with what openpyxl leaves out: stored values, chart data and spills."""

import datetime
import io
import zipfile

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.writer.excel import ExcelWriter

from xldice.books.xlsx.opening import open_with_stored_results
from xldice.books.xlsx.package import Package
from xldice.books.xlsx.reading import Reader
from xldice.books.xlsx.storing import ComputedWorkbook
from xldice.cautions import caution
from xldice.errors import CommandError
from xldice.formulas.book import Form, Formula, Outcome

_SAVED_AT = datetime.datetime(2000, 1, 1)

# What a cell's cm="1" points to: the first entry of cellMetadata, which says "dynamic array".
_SPILL_METADATA = (
    '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    '<metadata xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    ' xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray">'
    '<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" pasteAll="1"'
    ' pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1"'
    ' coerce="1" cellMeta="1"/></metadataTypes>'
    '<futureMetadata name="XLDAPR" count="1"><bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}">'
    '<xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/></ext></extLst></bk></futureMetadata>'
    '<cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata></metadata>'
)


class Spill(ArrayFormula):
    """A formula that takes as many cells as its result needs: `sheet["B2"] = Spill("=DICE(9,4)")`."""

    def __init__(self, formula: str) -> None:
        super().__init__("", "=" + formula.removeprefix("="))


def put_text(cell: Cell, text: str) -> None:
    """Stores text as text. openpyxl would make a formula of "=d20+5", and an error value of "#N/A"."""
    cell.value = text
    cell.data_type = "s"
    if text.startswith(("=", "+", "-", "@", "#")):
        # So that it is still text after someone edits the cell.
        cell.quotePrefix = True


def finished(workbook: Workbook, *, recalculated_on_opening: bool = False) -> bytes:
    """The file's bytes, the same each time, with every formula computed and stored, and every chart's data too.

    A builder writes a formula in one of three ways:

    - A spill, `sheet["B2"] = Spill("=DICE(9,4)")`. Its stored range is the size of its result. Excel 365 grows and
      shrinks it as inputs change. Calc and older Excel see a fixed array of that size, and cut a larger result.
      Other formulas name it as `_xlfn.ANCHORARRAY(B2)`, which is how a file spells `B2#`; Calc lacks that.
    - A fixed array, `sheet["B2"] = ArrayFormula("B2:C41", "=DICE(9,4)")`. A smaller result is padded with #N/A,
      except that a single row, column or value repeats. A range of one cell suits a formula that works on arrays
      and gives one value.
    - An ordinary formula, `sheet["B2"] = "=B1*2"`. It gives one value, and reads a range that stands where one
      value belongs as the cell in line with it. Excel 365 shows `=@DICE_MEAN(B1)` for a call to one of our
      functions written this way, so prefer a spill for those.

    Write formulas as a file stores them (`_xlfn.SEQUENCE`, `_xlfn.LET(_xlpm.x,...)`), and users' text with
    `put_text`. A chart may read a range or a defined name. Rolls with no seed, RAND() and NOW() are stored as if
    they had a fixed seed or time. Excel shows the stored results on opening, unless `recalculated_on_opening`.

    Error values are stored like any result. Raises `CommandError` for a formula that the engine cannot compute, a
    spill that is blocked, and a result larger than its fixed array or its ordinary cell.
    """
    spills = set()
    for sheet in workbook.worksheets:
        # Not iter_rows(), which would create every empty cell that it passes.
        for place, cell in sheet._cells.items():
            if isinstance(cell.value, Spill):
                cell.value = Spill(cell.value.text or "")
                cell.value.ref = cell.coordinate
                spills.add((sheet.title, place))
    reader = Reader(Package(_saved(workbook)))
    for formula in reader.book.formulas:
        if (formula.sheet.name, formula.area.corner) in spills:
            formula.form = Form.SPILL
    computed = ComputedWorkbook(reader, repeatable=True)
    faults = [
        f"{formula.text if formula.form is Form.QUESTION else formula.where}: {fault}"
        for formula, outcome in computed.outcomes.items()
        if (fault := _fault(formula, outcome))
    ]
    if faults:
        raise CommandError("cannot finish the workbook:\n" + "\n".join(faults))
    for formula, outcome in computed.outcomes.items():
        for text in outcome.cautions:
            caution(f"{formula.where}: {text}")
    package = computed.store()
    if not recalculated_on_opening:
        open_with_stored_results(computed)
    if spills:
        package.add(
            "xl/metadata.xml",
            _SPILL_METADATA,
            content_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheetMetadata+xml",
            link_type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/sheetMetadata",
        )
    return package.packed()


def _saved(workbook: Workbook) -> bytes:
    """Not `workbook.save`, which stamps the file with the time."""
    workbook.properties.created = workbook.properties.modified = _SAVED_AT
    buffer = io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(buffer, "w")).save()
    return buffer.getvalue()


def _fault(formula: Formula, outcome: Outcome) -> str:
    if outcome.failure or not outcome.is_cut:
        return outcome.failure
    if formula.form is Form.SPILL:
        return str(outcome.rows[0][0])
    return f"its result of {outcome.whole[0]} by {outcome.whole[1]} does not fit {formula.area}"
