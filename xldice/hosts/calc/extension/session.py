"""One call from Calc to the worker and back, and what the user sees if the worker fails."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from . import protocol
from .link import Link, WorkerFailed
from .protocol import Reply, Rows

_FAILURES_KEPT = 20


class Session:
    def __init__(self, link: Link, warn: Callable[[str], None]) -> None:
        self._link, self._warn = link, warn
        self._failures: list[tuple[str, str, str]] = []

    def answer(self, name: str, arguments: Sequence[Any]) -> Reply:
        try:
            reply = self._link.ask(protocol.call_line(name, arguments, self._failures))
        except WorkerFailed as failure:
            return Reply(self._failed(name, str(failure)))
        self._failures = []
        return protocol.reply(reply)

    def _failed(self, name: str, reason: str) -> Rows:
        # Not #N/A, which sheets hide as the padding of a table.
        failure = (name, "#VALUE!", reason)
        if name == "DICE_WHY":
            return [(f"{failed}()", code, why) for failed, code, why in reversed(self._failures or [failure])]
        self._failures = [*(each for each in self._failures if each != failure), failure][-_FAILURES_KEPT:]
        self._warn(reason)
        return [[protocol.error_value(failure[1])]]
