"""Text that Calc can compare.

Calc keeps a pool of texts, and `=`, COUNTIF and VLOOKUP find only those in it. It pools a lone text and a table of
nothing but text, and forgets to pool the text in an add-in's mixed table. From Python, the one way to choose a
table's type call by call is to send it as a volatile result. For a mixed table, see `labels`.
"""

from __future__ import annotations

from typing import Any

import uno
import unohelper
from com.sun.star.sheet import ResultEvent, XVolatileResult

from .protocol import Rows


class Delivery(unohelper.Base, XVolatileResult):
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.listeners: list[Any] = []

    def addResultListener(self, listener: Any) -> None:
        self.listeners.append(listener)
        self.send(listener)

    def removeResultListener(self, listener: Any) -> None:
        self.listeners = [each for each in self.listeners if each != listener]

    def send(self, listener: Any) -> None:
        all_text = all(isinstance(cell, str) for row in self.rows for cell in row)
        event = ResultEvent()
        event.Value = uno.Any("[][]string" if all_text else "[][]any", self.rows)
        listener.modified(event)


class _Once(Delivery):
    def addResultListener(self, listener: Any) -> None:
        self.send(listener)
        # Calc holds on to this object until the document closes.
        self.rows = ()


def comparable(rows: Rows, sweeps: bool) -> Any:
    """A table of one cell stays a table, which INDEX and ROWS need."""
    return rows[0][0] if sweeps and len(rows) == len(rows[0]) == 1 else _Once(rows)
