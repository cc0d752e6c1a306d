"""Volatile functions. Calc never recalculates an add-in's call unasked, but the add-in may send it a new result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .documents import Soon
from .protocol import Reply
from .resending import Resender
from .results import Delivery
from .session import Session


class _Result(Delivery):
    def __init__(self, name: str, arguments: Sequence[Any], resender: Resender) -> None:
        super().__init__(Reply(()), resender.note)
        self.call = (name, arguments)


class Volatiles:
    """Each is computed again after any other of our functions has been."""

    def __init__(self, session: Session, resender: Resender) -> None:
        self._session, self._resender = session, resender
        self._results: dict[str, _Result] = {}
        self._soon = Soon()

    def result(self, name: str, arguments: Sequence[Any]) -> _Result:
        result = self._results.setdefault(repr((name, arguments)), _Result(name, arguments, self._resender))
        if not result.listeners:
            result.reply = Reply(self._session.answer(name, arguments).rows)
        return result

    def refresh_soon(self) -> None:
        if self._results:
            self._soon.request(self._refresh)

    def _refresh(self) -> None:
        self._results = {call: result for call, result in self._results.items() if result.listeners}
        for result in list(self._results.values()):
            rows = self._session.answer(*result.call).rows
            # As text, since an error value is a NaN and unequal to itself.
            if repr(rows) != repr(result.reply.rows):
                result.reply = Reply(rows)
                result.send()
