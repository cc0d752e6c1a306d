"""Text that Calc can compare.

Calc keeps a pool of texts, and `=`, COUNTIF and VLOOKUP find only those in it. It pools a lone text and a table of
nothing but text, and forgets to pool the text in an add-in's mixed table. From Python, the one way to choose a
table's type call by call is to send it as a volatile result. For a mixed table, see `labels`.
Such a result must be sent twice: see `resending`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import uno
import unohelper
from com.sun.star.sheet import ResultEvent, XVolatileResult

from .protocol import Reply


class Delivery(unohelper.Base, XVolatileResult):
    """A reply as a volatile result. `on_first_sent` is told when Calc takes it, which is in the midst of a call."""

    def __init__(self, reply: Reply, on_first_sent: Callable[[Delivery], None]) -> None:
        self.reply, self._on_first_sent = reply, on_first_sent
        self.listeners: list[Any] = []

    def addResultListener(self, listener: Any) -> None:
        self.listeners.append(listener)
        self._on_first_sent(self)
        self.send()

    def removeResultListener(self, listener: Any) -> None:
        self.listeners = [each for each in self.listeners if each != listener]

    def send(self) -> None:
        """Calc computes each cell again that has had this result."""
        rows = self.reply.rows
        all_text = all(isinstance(cell, str) for row in rows for cell in row)
        event = ResultEvent()
        event.Value = uno.Any("[][]string" if all_text else "[][]any", rows)
        for listener in self.listeners:
            listener.modified(event)
