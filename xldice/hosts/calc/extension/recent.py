"""The latest results. Calc never says which cell made a call, so a table is matched to its result by its values."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from .protocol import Reply, Rows, is_error

_CELLS_KEPT = 1_000_000
# What a result costs to keep, beyond its cells.
_OVERHEAD_CELLS = 20


class Result(NamedTuple):
    name: str
    call: int
    rows: Rows
    cautions: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def shows_as(self, shown: Rows) -> bool:
        """Whether the two agree wherever both have a cell. Calc reads an error value back as None."""
        return all(
            seen[column] is None if is_error(row[column]) else seen[column] == row[column]
            for row, seen in ((self.rows[at], shown[at]) for at in range(min(len(self.rows), len(shown))))
            for column in range(min(len(row), len(seen)))
        )


class Recent:
    def __init__(self) -> None:
        self._results: deque[Result] = deque()
        self._cells = 0
        self._replayed: Result | None = None

    def note(self, name: str, arguments: Sequence[Any], reply: Reply) -> Result:
        result = Result(name, key_of(name, arguments), *reply)
        self._results.append(result)
        self._cells += _cost(result.rows)
        while self._cells > _CELLS_KEPT and len(self._results) > 1:
            self._cells -= _cost(self._results.popleft().rows)
        return result

    def take(self) -> dict[str, list[Result]]:
        """The results since the last time, newest first, by function. A refusal has no shape, and is left out."""
        taken: dict[str, list[Result]] = {}
        for result in reversed(self._results):
            if not _is_refusal(result.rows):
                taken.setdefault(result.name, []).append(result)
        self._results.clear()
        self._cells = 0
        return taken

    @contextmanager
    def replaying(self, result: Result | None) -> Iterator[None]:
        """A formula entered again gets its result again: no second wait, and no new roll of another shape."""
        self._replayed = result
        try:
            yield
        finally:
            self._replayed = None

    def replay(self, name: str, arguments: Sequence[Any]) -> Reply | None:
        result = self._replayed
        if result is None or result.call != key_of(name, arguments):
            return None
        return Reply(result.rows, result.cautions)


def key_of(name: str, arguments: Sequence[Any]) -> int:
    """A hash of a call."""
    # Of the text, since -1.0 and -2.0 have one hash.
    return hash(repr((name, arguments)))


def _is_refusal(rows: Rows) -> bool:
    return len(rows) == len(rows[0]) == 1 and is_error(rows[0][0])


def _cost(rows: Rows) -> int:
    return len(rows) * len(rows[0]) + _OVERHEAD_CELLS
