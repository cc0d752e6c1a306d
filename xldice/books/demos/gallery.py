"""Every example of every function, live beside its expected result. It doubles as a test of a user's set-up."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from xldice.books.demos import style
from xldice.books.demos.page import ROW_POINTS, Page, new_book
from xldice.books.demos.style import Look
from xldice.catalogue import FUNCTIONS, Example, Function
from xldice.errors import ERROR_VALUES
from xldice.formulas import example_formula

_TOLERANCE = "1E-12"
# In the order of ERROR.TYPE.
_ERROR_TYPES = '{"#NULL!","#DIV/0!","#VALUE!","#REF!","#NAME?","#NUM!","#N/A"}'
_WIDE, _NARROW = 16, 11
_LEAST_RESULT_WIDTH = 72
_CELL = style.PLAIN.but(size=10)
_SUMMARY_WIDTH = 103


def _expected(example: Example) -> list[list[Any]]:
    result = example.error or example.gives
    return result if isinstance(result, list) else [[result]]


def _summary(function: Function) -> str:
    return function.summary.replace("`", "")


def build() -> Workbook:
    book = new_book("The xldice gallery")
    subtitle = "Each function beside its known result. To test your set-up, press Ctrl+Alt+F9 (Ctrl+Shift+F9 in Calc)."
    front = Page(book, "Start", "The xldice gallery", subtitle, [19, 8, 8, _SUMMARY_WIDTH])
    front.headers("B9:E9", ["Function", "Passes", "Of", None])
    front.text("E9", "What it gives", style.ROW_HEADER.but(indent=1))
    row = 10
    for category in dict.fromkeys(function.category for function in FUNCTIONS.values()):
        functions = [function for function in FUNCTIONS.values() if function.category == category]
        sheet = _Category(book, category, functions)
        front.heading(f"B{row}:E{row}", category)
        for function in functions:
            row += 1
            _list(front, row, function, sheet.page, sheet.add(function))
        row += 1
    passes, examples = f"SUM(C10:C{row})", f"SUM(D10:D{row})"
    caption = "Error values and omitted arguments are among them. Click a function to see its examples."
    front.answer("B:E", 5, f'={passes}&" of "&{examples}&" examples pass"', style.GENERAL, caption)
    front.colour_if("B5", f"SUM($C$10:$C${row})=SUM($D$10:$D${row})", style.GREEN)
    front.colour_if("B5", f"SUM($C$10:$C${row})<SUM($D$10:$D${row})", style.RED)
    front.colour_if(f"C10:C{row}", "C10<D10", style.RED)
    return book


def _list(front: Page, row: int, function: Function, page: Page, verdicts: str) -> None:
    front.text(f"B{row}", function.name, style.LABEL.but(colour=style.BLUE))
    front.sheet[f"B{row}"].hyperlink = Hyperlink(f"B{row}", page.ref(verdicts.partition(":")[0]))
    front.formula(f"C{row}", f'=COUNTIF({page.ref(verdicts)},"pass")')
    front.text(f"D{row}", len(function.examples), style.FIGURE)
    front.text(f"E{row}", _summary(function), style.LABEL.but(size=10, wrap=True, indent=1))
    front.height(row, ROW_POINTS if len(_summary(function)) < _SUMMARY_WIDTH * 1.15 else 28)


class _Category:
    """A sheet of examples, each a formula over its live result, with the expected one on the right."""

    def __init__(self, book: Workbook, name: str, functions: Sequence[Function]) -> None:
        results = [_expected(example) for function in functions for example in function.examples]
        columns = max(len(rows[0]) for rows in results)
        self.widths = [_WIDE if place < 2 else _NARROW for place in range(columns)]
        self.widths[-1] += max(0, _LEAST_RESULT_WIDTH - sum(self.widths))
        subtitle = f"A number passes if it is within {_TOLERANCE} of the expected one, relative to its size."
        self.page = Page(book, name, name, subtitle, [6, *self.widths, 2, *self.widths])
        self.live, self.known = 3, 4 + columns
        self.last = get_column_letter(self.known + columns - 1)
        self.page.text(f"B5:{self.last}5", "Check", style.ROW_HEADER)
        self.page.text("C5", "Formula and result", style.ROW_HEADER)
        self.page.text(f"{get_column_letter(self.known)}5", "Expected", style.ROW_HEADER)
        self.page.freeze("A6")
        self.row = 6

    def add(self, function: Function) -> str:
        """Gives the range that holds its verdicts."""
        top = self.row + 1
        self.page.heading(f"B{top}:{self.last}{top}", function.usage)
        self.page.text(f"B{top + 1}", _summary(function), style.NOTE)
        self.row = top + 2
        for example in function.examples:
            self._example(function, example)
        self.page.verdicts(f"B{top + 2}:B{self.row - 1}", "pass")
        return f"B{top}:B{self.row - 1}"

    def _block(self, left: int, rows: list[list[Any]]) -> str:
        right = get_column_letter(left + len(rows[0]) - 1)
        return f"{get_column_letter(left)}{self.row + 1}:{right}{self.row + len(rows)}"

    def _example(self, function: Function, example: Example) -> None:
        page, formula, rows = self.page, example_formula(function, example), _expected(example)
        live, known = self._block(self.live, rows), self._block(self.known, rows)
        page.text(
            f"C{self.row}:{self.last}{self.row}", formula, style.PLAIN.but(size=10, colour=style.NAVY, fill=style.PALE)
        )
        if rows == [[None]]:
            varying = _own_sheet(page.book, function, formula)
            page.text(live, f"It varies, so it has a sheet of its own: {varying.sheet.title}.", _CELL)
            page.text(known, "no error value", _CELL)
            check = f"NOT(ISERROR({varying.ref('B5')}))"
        else:
            page.spill(live, formula)
            expected = [cell for row in rows for cell in row]
            pairs = zip(page.cells(live), page.cells(known), expected, strict=True)
            checks = []
            for got, wanted, value in pairs:
                page.paint(got.coordinate, _look(value))
                page.text(wanted.coordinate, value, _look(value))
                checks.append(_same(got.coordinate, wanted.coordinate, value))
            if len(expected) > 1:
                checks += [f"ROWS({formula[1:]})={len(rows)}", f"COLUMNS({formula[1:]})={len(rows[0])}"]
            check = f"AND({','.join(checks)})"
            self._make_room(rows)
        # An ordinary formula, since ERROR.TYPE in Calc cannot see an error value from inside an array formula.
        page.paint(f"B{self.row}", style.PLAIN.but(size=10, bold=True, fill=style.PALE))
        page.sheet[f"B{self.row}"] = f'=IF(IFERROR({check},FALSE),"pass","FAIL")'
        self.row += len(rows) + 1

    def _make_room(self, rows: list[list[Any]]) -> None:
        """Text runs on into the empty cells on its right, and wraps where there are too few."""
        for number, cells in enumerate(rows, self.row + 1):
            lines = 1
            for place, cell in enumerate(cells):
                width = self.widths[place]
                room = sum(self.widths[place:]) if place == len(cells) - 1 else width
                if isinstance(cell, str) and len(cell) > room * 1.2:
                    lines = max(lines, ceil(len(cell) / width))
                    for left in (self.live, self.known):
                        self.page.paint(f"{get_column_letter(left + place)}{number}", _CELL.but(wrap=True))
            if lines > 1:
                self.page.height(number, 13.5 * lines)


def _look(value: float | str) -> Look:
    if isinstance(value, str) or value == int(value):
        return _CELL
    return _CELL.but(number="0.0000000" if 1e-4 < abs(value) < 100 else style.GENERAL)


def _same(live: str, known: str, value: float | str) -> str:
    """An expected error value is its text, and the live one must be a real error."""
    if value in ERROR_VALUES:
        return f"ERROR.TYPE({live})=MATCH({known},{_ERROR_TYPES},0)"
    if isinstance(value, str):
        # Calc 7.4 finds text in an add-in's table unequal to the same text in a cell, until it is joined to something.
        return f'ISTEXT({live}),EXACT({live}&"",{known})'
    return f"ISNUMBER({live}),ABS({live}-{known})<={_TOLERANCE}*ABS({known})"


def _own_sheet(book: Workbook, function: Function, formula: str) -> Page:
    """For a result whose size varies, which needs room to spill."""
    widths = [48, 10, 120] if function.name == "DICE_WHY" else [48, 130]
    page = Page(book, function.name, formula, _summary(function), widths)
    for column in "BCD":
        _CELL.but(shrink=True).apply(page.sheet.column_dimensions[column])
    page.spill("B5", formula, _CELL.but(shrink=True))
    return page
