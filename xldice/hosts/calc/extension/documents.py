"""Small things that the extension does with an open document."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import uno
import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.document import XDocumentEventListener
from com.sun.star.frame.InfobarType import WARNING
from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.sheet.FormulaResult import ERROR
from com.sun.star.uno import Exception as UnoException

from . import names

_SPILL_ERROR = 541


class Formula(NamedTuple):
    sheet: Any
    left: int
    top: int
    height: int
    width: int
    text: str
    is_array: bool

    @property
    def cells(self) -> Any:
        """Made when asked for: Calc tells every living range of every change, which thousands would make slow."""
        if not self.is_array:
            return self.corner
        right, bottom = self.left + self.width - 1, self.top + self.height - 1
        return self.sheet.getCellRangeByPosition(self.left, self.top, right, bottom)

    @property
    def corner(self) -> Any:
        return self.sheet.getCellByPosition(self.left, self.top)


def formula_cells(area: Any) -> Iterator[tuple[int, int, str]]:
    """The column, row and formula of each cell in the area that has one."""
    sheet = area.Spreadsheet
    for address in area.queryContentCells(FORMULA).RangeAddresses:
        block = sheet.getCellRangeByPosition(address.StartColumn, address.StartRow, address.EndColumn, address.EndRow)
        first_column = address.StartColumn
        for row, texts in enumerate(block.getFormulaArray(), address.StartRow):
            for column, text in enumerate(texts, first_column):
                yield column, row, text


def our_formulas(area: Any, functions: Collection[str]) -> Iterator[Formula]:
    """Each formula in the area that calls one of these functions, an array formula once."""
    sheet = area.Spreadsheet
    # Far quicker than a full reading, which most formulas do not need.
    mentions = re.compile("|".join(functions).lower()).search
    array_rows: dict[int, range] = {}
    arrays = set()
    for column, row, text in formula_cells(area):
        if row in array_rows.get(column, ()) or not mentions(text.lower()) or not any(names.calls(text, functions)):
            continue
        cell = sheet.getCellByPosition(column, row)
        if not cell.getArrayFormula():
            yield Formula(sheet, column, row, 1, 1, text, False)
            continue
        cells = whole_array(cell)
        at, (height, width) = cells.RangeAddress, shape(cells)
        left, top = at.StartColumn, at.StartRow
        array_rows.update(dict.fromkeys(range(left, left + width), range(top, top + height)))
        if (left, top) not in arrays:
            arrays.add((left, top))
            yield Formula(sheet, left, top, height, width, without_braces(text), True)


def without_braces(formula: str) -> str:
    return formula[1:-1] if formula.startswith("{=") else formula


def whole_array(cell: Any) -> Any:
    """The range of the array formula that the cell is in, or else the cell."""
    cursor = cell.Spreadsheet.createCursorByRange(cell)
    if cell.getArrayFormula():
        cursor.collapseToCurrentArray()
    return cursor


def is_dynamic_array(corner: Any) -> bool:
    """Whether Calc itself spills this formula. Entering it again would make an array of a fixed size.

    A dynamic array has no braces. LibreOffice 26.8 has none, but expands an array that shows #SPILL! once it has room.
    """
    formula = corner.getArrayFormula()
    if not formula.startswith("{"):
        return bool(formula)
    return shape(whole_array(corner)) == (1, 1) and bool(corner.getError() == _SPILL_ERROR)


def shape(cells: Any) -> tuple[int, int]:
    at = cells.RangeAddress
    return at.EndRow - at.StartRow + 1, at.EndColumn - at.StartColumn + 1


def place(cells: Any) -> str:
    return str(cells.AbsoluteName).replace("$", "")


def _desktop() -> Any:
    return uno.getComponentContext().getValueByName("/singletons/com.sun.star.frame.theDesktop")


def in_front() -> Any:
    """The spreadsheet that the user is working in, if any."""
    document = _desktop().CurrentComponent
    return document if hasattr(document, "Sheets") else None


def open_spreadsheets() -> list[Any]:
    return [document for document in _desktop().Components if hasattr(document, "Sheets")]


def compute_waiting(document: Any) -> None:
    """Computes the cells that Calc has put off until they are seen."""
    for sheet in document.Sheets:
        # To find the errors, Calc computes every cell that is waiting, and no other.
        sheet.queryFormulaCells(ERROR)


def warn(document: Any, topic: str, text: str) -> None:
    """Shows a bar above the sheet, in place of the last one on this topic. No text takes the bar away."""
    view, bar = document.CurrentController, f"xldice-{topic}"
    if view is None:
        document.addDocumentEventListener(_OnceShown(lambda: warn(document, topic, text)))
    elif hasattr(view, "hasInfobar"):
        if view.hasInfobar(bar):
            view.removeInfobar(bar)
        if text:
            view.appendInfobar(bar, "xldice", text, WARNING, (), True)


class _OnceShown(unohelper.Base, XDocumentEventListener):
    """For a document that is still opening, and has no window yet."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work

    def documentEventOccured(self, event: Any) -> None:  # The misspelling is LibreOffice's.
        if event.EventName in ("OnLoad", "OnNew"):
            self._work()

    def disposing(self, event: Any) -> None:
        pass


class Bar:
    """The bar on one topic. Once the user has closed it, it stays closed until it has something else to say."""

    def __init__(self, document: Any, topic: str) -> None:
        self._document, self._topic = document, topic
        self.text = ""

    def show(self, text: str) -> None:
        if text != self.text:
            self.text = text
            warn(self._document, self._topic, text)


class Soon(unohelper.Base, XCallback):
    """Work for the moment when Calc has finished calculating. Many requests before then make one."""

    def __init__(self) -> None:
        self._work: Callable[[], None] | None = None

    def request(self, work: Callable[[], None]) -> None:
        waiting, self._work = self._work, work
        if waiting is None:
            context = uno.getComponentContext()
            queue = context.ServiceManager.createInstanceWithContext("com.sun.star.awt.AsyncCallback", context)
            queue.addCallback(self, None)

    def notify(self, data: Any) -> None:
        work, self._work = self._work, None
        if work is not None:
            # The document may have been closed in the meantime.
            with suppress(UnoException):
                work()


_WARNING = Soon()


def warn_soon(text: str) -> None:
    def show() -> None:
        if (document := in_front()) is not None:
            warn(document, "worker", text)

    _WARNING.request(show)
