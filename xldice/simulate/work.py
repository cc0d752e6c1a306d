"""The counted work of a block of trials, in nanoseconds of the benchmark machine, charged before it is done."""

from contextvars import ContextVar
from typing import NoReturn

from xldice.errors import TooBig

CALL = 3_000
"""One call into numpy, whatever the size of its arrays."""


class Abandoned(Exception):
    """Nobody is waiting for this block any more."""


class Meter:
    """Inside `with Meter(n):` at most `n` units can be spent by this thread."""

    def __init__(self, allowed: float) -> None:
        self.allowed = allowed
        self.spent = 0.0
        self.interpreted = 0.0
        """The part spent in Python itself, which a second thread cannot share."""
        self.abandoned = False

    def __enter__(self) -> "Meter":
        self._outer = _current.set(self)
        return self

    def __exit__(self, *raised: object) -> None:
        _current.reset(self._outer)


_current: ContextVar[Meter | None] = ContextVar("meter", default=None)


def refuse() -> NoReturn:
    """Raises the error for a run that is too much work."""
    raise TooBig(
        "this is too much work to simulate in a cell: ask for fewer trials or dice, "
        "or run `xldice sim` in a terminal, which has no limit"
    )


def spend(in_arrays: float = 0, in_python: float = 0) -> None:
    """Charges this thread's meter, if it has one, for work in numpy's loops and in the interpreter."""
    if meter := _current.get():
        meter.spent += in_arrays + in_python
        meter.interpreted += in_python
        if meter.abandoned:
            raise Abandoned
        if meter.spent > meter.allowed:
            refuse()


def foresee(work: float) -> None:
    """Refuses now if work that is sure to come will not fit."""
    if (meter := _current.get()) and meter.spent + work > meter.allowed:
        refuse()
