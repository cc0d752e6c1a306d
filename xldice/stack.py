"""Room on Python's stack for a roll that is nested to the limit, which passes through a few dozen frames a level."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from xldice import limits
from xldice.errors import BadValue

Result = TypeVar("Result")


class _Room:
    """The recursion limit belongs to the whole process, so it goes back only when the last thread is done with it."""

    def __init__(self) -> None:
        self._lock, self._users, self._usual = threading.Lock(), 0, 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._usual = sys.getrecursionlimit()
                sys.setrecursionlimit(self._usual + 40 * limits.NESTING)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    sys.setrecursionlimit(self._usual)


room = _Room()


def with_room(task: Callable[[], Result]) -> Result:
    """Runs the task and returns its result. If it overflows the stack, it runs again with a higher recursion limit."""
    try:
        return task()
    except RecursionError:
        pass
    try:
        with room():
            return task()
    except RecursionError:
        raise BadValue("the roll is nested too deep: write it with fewer brackets") from None
