"""What a file needs as it opens, so that each of our formulas is live and each cell that reads one is current."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from . import documents, names

_ODF_FILTERS = ("calc8", "OpenDocument")


def prepare(document: Any, formulas: list[documents.Formula], functions: Mapping[str, Any], unseeded: set[str]) -> None:
    """`formulas` are ours in the file's cells. Each function that is called without a seed gets into `unseeded`."""
    unseeded.clear()
    if formulas:
        _compute_waiting(document)
    if _bind(document, formulas, functions, unseeded):
        _compute_waiting(document)
        _warn_of_protection(document, functions)


def _compute_waiting(document: Any) -> None:
    """Calc leaves a loaded array formula until it is seen, and until then passes no change on to its readers."""
    with unnoticed(document):
        documents.compute_waiting(document)


def _bind(document: Any, formulas: list[documents.Formula], functions: Mapping[str, Any], unseeded: set[str]) -> bool:
    """Enters again each formula that Calc does not know for ours, or would leave stale. Whether there was any."""
    is_odf = any(each.Name == "FilterName" and each.Value.startswith(_ODF_FILTERS) for each in document.getArgs())

    def is_stale(text: str) -> bool:
        # A stored result of a volatile function has no listener, and would never change.
        return any(
            not names.is_bound(call) or functions[call["name"]]["volatile"] for call in names.calls(text, functions)
        )

    def has_stale_readers(formula: documents.Formula) -> bool:
        # Calc 7.4 rolls an array of an .xlsx afresh, and keeps the stored results of the cells that read it.
        rolled = formula.is_array and not is_odf and any(names.calls(formula.text, unseeded))
        return rolled and not documents.is_dynamic_array(formula.corner)

    defined = [name for owner in [document, *document.Sheets] for name in owner.NamedRanges if is_stale(name.Content)]
    stale = [formula for formula in formulas if is_stale(formula.text) or has_stale_readers(formula)]
    if not (defined or stale):
        return False
    with unnoticed(document):
        for name in defined:
            name.Content = names.bound(name.Content, functions)
        for formula in stale:
            if formula.is_array:
                formula.cells.setArrayFormula(names.bound(formula.text, functions))
            else:
                formula.cells.setFormula(names.bound(formula.text, functions))
    return True


def _warn_of_protection(document: Any, functions: Mapping[str, Any]) -> None:
    for sheet in document.Sheets:
        left = documents.our_formulas(sheet, functions) if sheet.isProtected() else ()
        if not all(names.is_bound(call) for formula in left for call in names.calls(formula.text, functions)):
            warning = (
                f'The dice formulas on the sheet "{sheet.Name}" cannot work while it is protected. Turn off Tools > '
                "Protect Sheet, save the file and open it again."
            )
            documents.warn(document, "protected", warning)


@contextmanager
def unnoticed(document: Any) -> Iterator[None]:
    """Changes that leave nothing to undo, track or save, even in a file that is open for reading only."""
    quiet = {"IsChangeReadOnlyEnabled": True, "IsUndoEnabled": False}
    modified, before = document.isModified(), {name: getattr(document, name) for name in quiet}
    for name, value in quiet.items():
        setattr(document, name, value)
    document.addActionLock()
    try:
        yield
    finally:
        document.removeActionLock()
        for name, value in before.items():
            setattr(document, name, value)
        document.setModified(modified)
