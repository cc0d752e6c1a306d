"""The choice between whole numbers and floats, and how deep an endless roll is followed.

Weights stay whole while that is cheap, so everyday answers are rounded once. Past that they become floats, which are
only ever added and multiplied as non-negative terms, so far tails keep their digits.
"""

import math
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

from xldice import budget, limits
from xldice.errors import Impossible

CUTS: tuple[float, ...] = (1e-22, 1e-32, 1e-64, 1e-128, 1e-300)
"""The chance that each endless part of a roll may leave out, at the first try and at each deeper one."""

MARGIN = 1e18
"""A chance this many times the cut has all its digits."""

ROUNDING = 4e-16
"""The relative error of a float weight, which is a few units in its last place."""

_STEP_ALLOWANCE = limits.SECOND / 40
_NEGLIGIBLE = 200_000
_MANY_PARTS = 24
_WHOLE_TABLE_BYTES = 24 * 2**20


class TooShallowError(Exception):
    """The answer depends on a chance so near the cut that the roll must be followed deeper."""


class Followed(NamedTuple):
    """How far the endless parts of a roll were followed, which bounds what the rest of them can add."""

    is_cut: bool = False
    """Whether any chance was left out."""
    explosions: float = 0
    """The most times that one die exploded."""
    steps: float = 0
    """The steps after which a loop had less chance left than the cut."""
    widest: float = 0
    """The furthest from 0 that the state of a loop went, or an argument or an outcome of a call."""
    grows: bool = False
    """Whether some loop's states, or some definition's arguments, have no end."""
    depth: float = 0
    """How deep calls went, if they were cut."""


NOT_FOLLOWED = Followed()


class Precision:
    """The precision of one question, in force inside `with Precision(...):`.

    Each endless part may leave out a chance of `cut`. With `whole`, nothing may be rounded or cut.
    """

    __slots__ = ("cut", "followed", "is_one_of_many", "outer", "whole")

    def __init__(self, cut: float = CUTS[0], *, whole: bool = False) -> None:
        self.cut, self.whole = cut, whole
        self.is_one_of_many = False
        """Set by `among`: whole numbers are used only where they cost next to nothing, or less than floats."""
        self.followed = NOT_FOLLOWED

    def __enter__(self) -> "Precision":
        self.outer = _current.set(self)
        return self

    def __exit__(self, *raised: object) -> None:
        _current.reset(self.outer)

    def note(self, followed: Followed) -> None:
        """Records how far one more part was followed."""
        if followed is not NOT_FOLLOWED:
            furthest: Iterator[Any] = map(max, self.followed, followed)
            self.followed = followed if self.followed is NOT_FOLLOWED else Followed(*furthest)


_current: ContextVar[Precision | None] = ContextVar("precision", default=None)


def current() -> Precision:
    return _current.get() or Precision()


class among:
    """Inside `with among(parts):`, weights turn to floats sooner if there are many like parts to work out."""

    __slots__ = ("_now", "_parts", "_was")

    def __init__(self, parts: float) -> None:
        self._parts = parts

    def __enter__(self) -> None:
        self._now = now = current()
        self._was, now.is_one_of_many = now.is_one_of_many, now.is_one_of_many or self._parts > _MANY_PARTS

    def __exit__(self, *raised: object) -> None:
        self._now.is_one_of_many = self._was


def allowance() -> float:
    """The most that one step may spend on whole numbers where floats would be quicker."""
    precision = current()
    if precision.whole:
        return math.inf
    return _NEGLIGIBLE if precision.is_one_of_many else _STEP_ALLOWANCE


def stays_whole(work: float, float_work: float = 0, table_bytes: float = 0) -> bool:
    """Whether to do a step in whole numbers, given its work in those and in floats. If so, that work is charged."""
    if work > max(float_work, allowance()) or (table_bytes > _WHOLE_TABLE_BYTES and not current().whole):
        return False
    budget.hold(table_bytes)
    budget.spend(work)
    return True


def cut(followed: Followed = NOT_FOLLOWED) -> float:
    """The chance that the caller may leave out of an endless roll. Records the cut, or refuses if none is allowed."""
    precision = current()
    if precision.whole:
        raise Impossible("this roll is endless and xldice cannot give its true fraction: use DICE_MEAN or DICE_PROB")
    precision.note(followed._replace(is_cut=True))
    return precision.cut


def product_work(bits: float, other_bits: float = 30) -> float:
    """The work of multiplying two Python integers and adding the product to a third."""
    small, large = (bits / 30, other_bits / 30) if bits < other_bits else (other_bits / 30, bits / 30)
    if small > 70:
        # Python changes to Karatsuba's method here.
        small = 70 * math.pow(small / 70, 0.585)
    return 90 + 2 * large * (small + 1.5)
