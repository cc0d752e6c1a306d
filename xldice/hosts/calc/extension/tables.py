"""Calc does not spill: it shows a table's first cell alone, and cuts a table that outgrows its array formula.

So after each change, a formula that is one call of ours becomes an array formula of its result's size. One that a
newer Calc spills by itself is left alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import unohelper
from com.sun.star.util import XModifyListener

from . import documents, indexing, names, protocol
from .edits import Edits
from .labels import Labels
from .recent import Recent, Result
from .resending import Resender
from .resizing import resize

# Resizing one table recalculates any that use it, and all that use RAND().
_ROUNDS = 30
# A result of random size settles only once its table has stopped shrinking.
_SHRINKING_ROUNDS = 5


class _Table(unohelper.Base, XModifyListener):
    def __init__(self, corner: Any, on_change: Callable[[], None]) -> None:
        self.corner, self._on_change = corner, on_change
        cells = documents.whole_array(corner)
        height, width = documents.shape(cells)
        # Other formulas may count on the spare #N/A rows of an array that was made too large on purpose.
        self.may_shrink = cells.getCellByPosition(width - 1, height - 1).getError() != protocol.CODES["#N/A"]
        self.changed = False
        self.cut: Result | None = None
        """The result, while it has no room."""
        self.result: Result | None = None
        """The result that it shows, if that is known."""
        corner.addModifyListener(self)

    def modified(self, event: Any) -> None:
        self.changed = True
        self._on_change()

    def disposing(self, event: Any) -> None:
        pass


class Tables:
    """The tables of one document."""

    def __init__(self, document: Any, functions: Mapping[str, Any], recent: Recent, resender: Resender) -> None:
        self._document, self._functions, self._recent, self._resender = document, functions, recent, resender
        self._tables: list[_Table] = []
        self._areas: list[Any] = []
        self._edited = self._fitting = False
        self._soon = documents.Soon()
        self._labels = Labels(document, functions, self._index)
        self._bar = documents.Bar(document, "room")
        Edits(document, self._notice_edit)

    def opened(self, formulas: Iterable[documents.Formula]) -> None:
        """Call once, with our formulas in the file."""
        for table in self._watch(filter(self._is_table, formulas)):
            self._labels.note(table, table.corner)
        self._fitting = True
        try:
            self._labels.review(self._document.Sheets)
        finally:
            self._fitting = False

    def _is_table(self, formula: documents.Formula) -> bool:
        """Whether it is an array formula that fills several cells, or that a change of its inputs alone can outgrow."""
        if not formula.is_array or formula.height * formula.width > 1:
            return formula.is_array
        name = self._sole_call(formula.text)
        return name is not None and not self._functions[name]["sweeps"]

    def _sole_call(self, formula: str) -> str | None:
        return names.sole_call(indexing.plain(formula), self._functions) if formula.startswith("=") else None

    def _watch(self, formulas: Iterable[documents.Formula]) -> list[_Table]:
        """The tables that were not yet watched."""
        corners = [formula.corner for formula in formulas]
        known = {table.corner.AbsoluteName for table in self._tables} if corners else set()
        added = [_Table(corner, self._fit_soon) for corner in corners if corner.AbsoluteName not in known]
        self._tables += added
        return added

    def _notice_edit(self, area: Any) -> None:
        if not self._fitting:
            self._areas += [] if area is None else [area]
            self._edited = True
            self._fit_soon()

    def _fit_soon(self) -> None:
        self._soon.request(self._fit_all)

    def _fit_all(self) -> None:
        areas, edited, self._areas, self._edited = self._areas, self._edited, [], False
        # After Undo, a change of ours would lose the user's Redo.
        if self._document.UndoManager.isRedoPossible():
            return
        if edited:
            # Calc names no range for Ctrl+Shift+Enter, but leaves the array selected.
            selection = self._document.CurrentSelection
            selected = [selection.getCellByPosition(0, 0)] if hasattr(selection, "getCellByPosition") else []
            self._discover(areas, selected)
            areas += selected
        self._fitting = True
        try:
            for round_ in range(_ROUNDS):
                if not (self._fit_round(shrink=edited and round_ < _SHRINKING_ROUNDS) or self._labels.review(areas)):
                    break
        finally:
            self._fitting = False
        self._bar.show(next((_no_room(table.corner, table.cut) for table in self._tables if table.cut), ""))

    def _discover(self, edited: list[Any], selected: list[Any]) -> None:
        for area in edited + selected:
            typed = area in edited and documents.shape(area) == (1, 1)
            formulas = documents.our_formulas(area, self._functions)
            for table in self._watch(f for f in formulas if self._is_table(f) or (typed and self._sole_call(f.text))):
                table.changed = True

    def _fit_round(self, *, shrink: bool) -> bool:
        """Fits each table that has changed. Whether any was resized."""
        due = [table for table in self._tables if table.changed or table.cut]
        for table in due:
            table.changed = False
            # Calc computes a cell only once something asks for it.
            table.corner.getError()
        # Until then, a table that reads another may have had wrong arguments.
        self._resender.resend_all()
        results = self._recent.take() if due else {}
        resized = sum(self._fit(table, results, shrink) for table in due) > 0
        for table in due:
            self._labels.note(table, table.corner)
        return resized

    def _fit(self, table: _Table, results: Mapping[str, list[Result]], shrink: bool) -> bool:
        """Whether the table was entered again."""
        waiting, table.cut, table.result = table.cut, None, None
        text = documents.without_braces(table.corner.Formula)
        name = self._sole_call(text)
        if name is None or documents.is_dynamic_array(table.corner):
            return False
        cells = documents.whole_array(table.corner)
        size, shown = documents.shape(cells), cells.getDataArray()
        matches = [each for each in [*results.get(name, []), waiting] if each and each.shows_as(shown)]
        table.result = next((result for result in matches if result.shape == size), None)
        plain = indexing.plain(text)
        if plain != text and not any(isinstance(cell, str) for row in shown for cell in row):
            # With no label left INDEX does no good, and it would hide a refusal behind errors of its own.
            return self._enter(table, plain, *size, next(iter(matches), None))
        if table.result or not matches:
            return False
        # If this is another cell's result that begins alike, the next round finds the cell's own.
        result, volatile = matches[0], self._functions[name]["volatile"]
        least = (1, 1) if shrink and table.may_shrink and not volatile else size
        height, width = max(result.shape[0], least[0]), max(result.shape[1], least[1])
        if (height, width) == size:
            return False
        formula = text if plain == text else indexing.indexed(plain, height, width)
        if not self._enter(table, formula, height, width, result):
            # DICE_WHY lists the newest first, so a part of it is no wrong answer.
            table.cut = None if volatile else result
            return False
        table.may_shrink = table.may_shrink or (height, width) == result.shape
        return True

    def _enter(self, table: _Table, formula: str, height: int, width: int, result: Result | None) -> bool:
        """Whether there was room."""
        cells = documents.whole_array(table.corner)
        with self._recent.replaying(result):
            if not resize(self._document, cells, height, width, names.bound(formula, self._functions)):
                return False
            table.corner.getError()
        table.changed = True
        return True

    def _index(self, table: _Table) -> bool:
        """Puts the table's formula inside INDEX. Whether it could."""
        text = documents.without_braces(table.corner.Formula)
        size = documents.shape(documents.whole_array(table.corner))
        # INDEX must follow the table's size, and would turn spare #N/A cells into another error.
        follows = self._sole_call(text) and table.may_shrink and not documents.is_dynamic_array(table.corner)
        if not (follows and indexing.fits(*size)):
            return False
        entered = self._enter(table, indexing.indexed(text, *size), *size, table.result or table.cut)
        self._labels.note(table, table.corner)
        return entered


def _no_room(corner: Any, result: Result) -> str:
    height, width = result.shape
    return (
        f"The table at {documents.place(corner)} is cut short. It needs {height:,} by {width:,} cells "
        "(rows by columns): clear those in its way, or move it."
    )
