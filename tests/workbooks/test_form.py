"""What every demo promises about its sheets, inputs and charts, and the limits that Excel puts on a file."""

import io
import re
from dataclasses import replace

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula

from tests.workbooks.books import NAMES, stored, values, written
from xldice.books.demos import gallery, style
from xldice.books.demos.page import Page, new_book
from xldice.books.finish import finished
from xldice.catalogue import FUNCTIONS, Example

every_book = pytest.mark.parametrize("name", NAMES)


def cells(sheet):
    return sheet._cells.values()


def formulas(sheet):
    return {cell: getattr(cell.value, "text", cell.value) for cell in cells(sheet) if cell.data_type == "f"}


@every_book
def test_every_sheet_says_what_to_do_on_name_errors(name):
    assert all("#NAME?" in sheet["B3"].value for sheet in stored(name))


@pytest.mark.parametrize("name", [name for name in NAMES if name != "gallery"])
def test_no_error_value_or_warning_shows(name):
    shown = [cell for sheet in stored(name) for cell in cells(sheet) if cell.value is not None]
    assert [cell for cell in shown if cell.data_type == "e"] == []
    assert [cell for cell in shown if cell.font.color and cell.font.color.rgb == f"00{style.RED}"] == []


@pytest.mark.parametrize("name", [name for name in NAMES if name != "gallery"])
def test_cautions_have_a_place_and_none_shows(name):
    checked = [sheet.title for sheet in written(name) if "DICE_CHECK(" in getattr(sheet["B4"].value, "text", "")]
    assert written(name).sheetnames[0] in checked
    assert not any(stored(name)[title]["B4"].value for title in checked)


@every_book
def test_the_marked_cells_are_the_validated_ones(name):
    for sheet in written(name):
        rules = sheet.data_validations.dataValidation
        kinds = {place: rule.type for rule in rules for area in rule.sqref for place in area.cells}
        marked = [cell for cell in cells(sheet) if cell.fill.fgColor.rgb == f"00{style.INPUT.fill}"]
        merged = {place for area in sheet.merged_cells for place in list(area.cells)[1:]}
        assert {(cell.row, cell.column) for cell in marked} == kinds.keys() - merged
        assert all(rule.showErrorMessage and 0 < len(rule.error) <= 225 for rule in rules)
        for cell in marked:
            assert cell.data_type != "f"
            assert (cell.number_format == "@") == (kinds[cell.row, cell.column] in ("textLength", "list"))


@every_book
def test_formulas_are_ones_that_excel_and_calc_both_take(name):
    book = written(name)
    # A name would hide the function of that name.
    assert not {defined.upper() for defined in book.defined_names} & set(FUNCTIONS)
    for sheet in book:
        for cell, formula in formulas(sheet).items():
            assert len(formula) <= 8192
            assert all(len(text) <= 257 for text in re.findall(r'"(?:[^"]|"")*"', formula))
            assert set(re.findall(r"_xlfn\.(\w+)", formula)) <= {"TEXTJOIN"}
            if isinstance(cell.value, ArrayFormula):
                assert all(CellRange(cell.value.ref).isdisjoint(merged) for merged in sheet.merged_cells)


@pytest.mark.parametrize(("name", "count"), list(zip(NAMES, [1, 1, 2, 4, 4, 1, 3, 5, 5, 0], strict=True)))
def test_charts_hold_their_data_and_cover_nothing(name, count):
    book = stored(name)
    assert sum(len(sheet._charts) for sheet in book) == count
    assert book.worksheets[0]._charts or name == "gallery"
    for sheet in book:
        taken = [CellRange(cell.coordinate) for cell in cells(sheet) if cell.value is not None] if sheet._charts else []
        for chart in sheet._charts:
            first, last = chart.anchor._from, chart.anchor.to
            area = CellRange(None, first.col + 1, first.row + 1, last.col, last.row)
            assert all(area.isdisjoint(other) for other in taken)
            taken.append(area)
            for series in (series for plot in chart._charts for series in plot.series):
                source = (series.yVal or series.val).numRef
                title, _, at = source.f.rpartition("!")
                expected = [value for (value,) in values(book[title.strip("'")], at)]
                assert [float(point.v) for point in source.numCache.pt] == expected
                assert max(map(abs, expected)) > 0


@pytest.mark.parametrize("title", ["Sic bo", "Craps", "Par sheet"])
def test_every_bet_has_its_name_beside_its_bar(title):
    [chart] = stored("table-games")[title]._charts
    assert (chart.x_axis.tickLblSkip, chart.x_axis.txPr.bodyPr.rot) == (1, 0)


@pytest.mark.parametrize("text", ["=d20+5", "+2", "-d6", "@1d6", "#N/A", "1-6", "4E6", '=HYPERLINK("x")'])
def test_text_stays_text(text):
    book = new_book(text)
    page = Page(book, "Sheet", text, text, [20])
    page.text("B5", text)
    page.text_input("B6", [text])
    page.headers("B7", [text])
    sheet = openpyxl.load_workbook(io.BytesIO(finished(book))).active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("B1", "B2", "B5", "B6", "B7")] == [(text, "s")] * 5


def test_the_gallery_fails_a_wrong_result(monkeypatch):
    right = [Example(1, 2, gives=[[1, 0.5], [2, 0.5]]), Example(0, 6, error="#NUM!")]
    wrong = [
        Example(1, 2, 1, gives=0.5 + 1e-11),
        Example(1, 2, 1, gives="0.5"),
        Example(1, 2, gives=[[1], [2]]),
        Example(1, 2, gives=[[1, 0.5], [2, 0.5], [0, 0]]),
        Example(0, 6, error="#VALUE!"),
        Example(0, 6, gives=0),
        Example(1, 2, 1, error="#NUM!"),
    ]
    monkeypatch.setattr(gallery, "FUNCTIONS", {"DICE": replace(FUNCTIONS["DICE"], examples=(*right, *wrong))})
    book = openpyxl.load_workbook(io.BytesIO(finished(gallery.build())), data_only=True)
    verdicts = [cell.value for cell in book.worksheets[1]["B"] if cell.value in ("pass", "FAIL")]
    assert verdicts == ["pass"] * 2 + ["FAIL"] * 7
    assert book["Start"]["B5"].value == "2 of 9 examples pass"
