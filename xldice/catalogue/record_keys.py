"""Records as the keys of a table. A roll's record has one text, but a cell may list its symbols in any way."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from xldice.catalogue.cells import Cell, Grid, tidy
from xldice.catalogue.ranges import figures
from xldice.core.check.spellings import record_text
from xldice.core.values import Outcome, shown
from xldice.errors import BadValue

Result = TypeVar("Result")


def record_keys(given: Cell | Grid, fields: Sequence[str]) -> dict[str, str]:
    """From each text in a range that spells a record of these fields, in lower case, to that record's text."""
    if not fields or not isinstance(given, list):
        return {}
    cells = {cell for row in given for cell in row if isinstance(cell, str) and figures.face(cell) is None}
    texts = {figures.label(text).casefold() for cell in cells for text in (cell, tidy(cell))}
    return {text: found for text in texts if text and (found := record_text(text, fields))}


def rekeyed(rows: Mapping[Outcome, Result], keys: Mapping[str, str], name: str) -> dict[Outcome, Result]:
    """The rows, keyed by their records' texts in lower case. Refuses two results for one record."""
    table: dict[Outcome, Result] = {}
    for typed, result in rows.items():
        key = keys.get(typed, typed).casefold() if isinstance(typed, str) else typed
        if table.setdefault(key, result) != result:
            raise BadValue(f"{name} lists the outcome {shown(key)} twice, once as {shown(typed)}: keep one row")
    return table
