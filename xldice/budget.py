"""The counted budget of exact work. Work is charged before it is done, so a refusal comes early."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator
from contextvars import ContextVar
from typing import NamedTuple, NoReturn, TypeVar

from xldice import limits
from xldice.errors import TooBig

Item = TypeVar("Item")


class Bill(NamedTuple):
    """The cost of one cached part of a roll. A cache hit is charged this, as if the part were worked out anew."""

    key: Hashable
    work: float
    """The part's own work, without that of the parts that it used."""
    needed: float
    """The least budget that passes every `foresee` in the part."""
    parts: tuple["Bill", ...]


class Budget:
    """Inside `with Budget(n):` at most `n` units can be spent. They count against the budget around it too.

    Each budget pays for a part once. So each cell of a sweep pays in full, but the sweep pays only for what is new.
    """

    __slots__ = ("_billed", "_lowest", "_paid", "_parts", "_shared", "allowed", "left", "outer")

    def __init__(self, allowed: float) -> None:
        self.allowed = self.left = self._lowest = allowed
        self._billed = self._shared = 0.0
        self._paid: set[Hashable] = set()
        self._parts: list[Bill] = []

    def __enter__(self) -> "Budget":
        self.outer = _current.get()
        self.allowed = self.left = min(self.allowed, self.outer.left)
        _current.set(self)
        return self

    def __exit__(self, *raised: object) -> None:
        if self.outer is not _NONE:
            self.outer.left -= self.allowed - self.left - self._shared
            self.outer._paid |= self._paid
        _current.set(self.outer)

    def pays(self, bill: Bill) -> bool:
        """Charges for a cached part and returns True. Returns False if it may not fit, and must be worked out anew."""
        if bill.key not in self._paid:
            owed, waiting = {}, [bill]
            while waiting:
                if (part := waiting.pop()).key not in owed and part.key not in self._paid:
                    owed[part.key] = part.work
                    waiting += part.parts
            work = sum(owed.values())
            if work > self.left or bill.needed > self.left:
                return False
            self._lowest = min(self._lowest, self.left - bill.needed)
            self.left -= work
            self._billed += work
            self._paid.update(owed)
            if earlier := self.outer._paid:
                self._shared += sum([work for key, work in owed.items() if key in earlier])
        self._parts.append(bill)
        return True

    def billed(self, make: Callable[[], tuple[Hashable, Item]]) -> tuple[Item, Bill]:
        """Calls `make`, which gives a part's key and its result. Returns that result and the bill for the work."""
        parts, lowest, left, billed = self._parts, self._lowest, self.left, self._billed
        self._parts, self._lowest = [], left
        try:
            key, result = make()
            work = left - self.left - (self._billed - billed)
            bill = Bill(key, work, left - self._lowest, tuple({id(part): part for part in self._parts}.values()))
        finally:
            self._parts, self._lowest = parts, min(lowest, self._lowest)
        self._billed += work
        self._paid.add(key)
        parts.append(bill)
        return result, bill


_NONE = Budget(math.inf)
_current: ContextVar[Budget] = ContextVar("budget", default=_NONE)
current = _current.get


def is_counting() -> bool:
    """Whether a budget is in force."""
    return _current.get() is not _NONE


class OverBudget(TooBig):
    """Too much work or memory, as against any other limit."""


def refuse() -> NoReturn:
    """Raises the refusal for too much work."""
    raise OverBudget(
        "this is too much work to compute exactly: use fewer dice or faces, "
        "or estimate it with DICE_SIM or DICE_ESTIMATE"
    )


def spend(work: float) -> None:
    """Charges work to the current budget, or refuses it if too little is left."""
    budget = _current.get()
    if work > budget.left:
        refuse()
    budget.left -= work


def foresee(work: float) -> None:
    """Refuses now if work that is sure to come will not fit. Nothing is charged."""
    budget = _current.get()
    if work > budget.left:
        refuse()
    budget._lowest = min(budget._lowest, budget.left - work)


def hold(table_bytes: float) -> None:
    """Refuses a table that would take more memory than the limit."""
    if table_bytes > limits.EXACT_TABLE_BYTES:
        refuse()


def paced(items: Collection[Item]) -> Iterator[Item]:
    """The items, refusing early once the cost of the first shows that the rest are far out of reach."""
    budget = _current.get()
    start, first = budget.left, None
    for done, item in enumerate(items):
        if done == 1:
            # The first item often pays for work that the others share.
            first = start - budget.left
        elif first is not None and (spent := start - budget.left - first) > limits.SECOND / 4:
            foresee(spent / (done - 1) * (len(items) - done) / 2)
        yield item
