"""`Values`, the array of exact outcomes that the whole simulator works on, and ways to make, map and group them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xldice.core.records import SYMBOLIC, fields_of, not_a_number, record
from xldice.core.values import Value
from xldice.simulate.work import CALL, spend

Array = NDArray[Any]
Index = Array | None
"""Some of the trials, in rising order. `None` is all of them."""

LARGEST = 2**62
"""Whole numbers nearer to 0 than this are held as themselves, and the difference of any two fits 64 bits."""


def int_type(low: int, high: int) -> type[np.signedinteger[Any]]:
    """The narrowest type for these bounds: a vector instruction handles eight times as many int8 as int64."""
    reach = max(-low, high)
    return np.int8 if reach < 2**7 else np.int16 if reach < 2**15 else np.int32 if reach < 2**31 else np.int64


def fits(low: int, high: int) -> bool:
    """Whether whole numbers within these bounds can be held in numpy, with no table."""
    return low > -LARGEST and high < LARGEST


class Values:
    """One exact outcome for each trial or die: an array of whole numbers within `low..high`.

    With a `table`, the numbers are positions in it (dictionary encoding), which keeps fractions, symbols and huge
    numbers exact. The table may repeat an outcome, or hold one that no trial has, so only `distinct` says what was
    rolled.

    A pool has a row for each die and a column for each trial. Arrays are shared freely and never changed.
    """

    __slots__ = ("array", "high", "low", "table")

    def __init__(self, array: Array, low: int, high: int, table: Sequence[Any] | None = None) -> None:
        self.array, self.low, self.high, self.table = array, low, high, table

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def __getitem__(self, rows: Any) -> "Values":
        return self.rearranged(lambda array: array[rows])

    def rearranged(self, move: Callable[[Array], Array]) -> "Values":
        """With its elements picked or rearranged by `move`, which must not look at them."""
        return self.with_array(move(self.array))

    def with_array(self, array: Array) -> "Values":
        """Other elements, with the same bounds and table."""
        return Values(array, self.low, self.high, self.table)

    def of_trials(self, index: Index) -> "Values":
        """Only the trials that `index` picks."""
        if index is None:
            return self
        if not self.array.strides[-1] and self.array.size:
            spend(0, 2 * CALL)
            return self.with_array(np.broadcast_to(self.array[..., :1], (*self.shape[:-1], index.size)))
        spend(index.size * (len(self) if self.array.ndim == 2 else 1), CALL)
        return self.with_array(self.array.take(index, axis=-1))

    @property
    def shared_outcome(self) -> Any:
        """The outcome that all elements have, if the bounds alone show it, or else `None`."""
        if self.low != self.high:
            return None
        return self.low if self.table is None else self.table[self.low]

    def tightened(self) -> "Values":
        """The same values, with the least and greatest element as their bounds."""
        if self.low == self.high or not self.array.size:
            return self
        spend(self.array.nbytes * 0.1, 4 * CALL)
        return Values(self.array, int(self.array.min()), int(self.array.max()), self.table)

    def decoded(self) -> "Values":
        """The same values without a table, if it holds only whole numbers that fit numpy. Otherwise unchanged."""
        if self.table is None:
            return self
        spend(0, 60 * len(self.table))
        wholes = [outcome for outcome in self.table if type(outcome) is int]
        if len(wholes) < len(self.table) or not fits(low := min(wholes), high := max(wholes)):
            return self
        return looked_up(Values(np.array(wholes, int_type(low, high)), low, high), self.array)

    def distinct(self) -> tuple[list[Any], Array]:
        """The outcomes that occur, and the position of each element's among them."""
        found, positions = _ranks(self.array, self.low, self.high)
        return self._named(found), positions

    def counted(self) -> tuple[list[Any], list[int]]:
        """The outcomes that occur, and how often."""
        span, size = self.high - self.low + 1, self.array.size
        if span <= 12:
            spend(span * size * 0.1, span * CALL)
            counts = [int(np.count_nonzero(self.array == each)) for each in range(self.low, self.high)]
            counts.append(size - sum(counts))
            return self._named([self.low + at for at in range(span) if counts[at]]), list(filter(None, counts))
        if span <= 4 * size:
            spend(size * 3 + span, 4 * CALL)
            every = np.bincount(np.subtract(self.array, self.low, dtype=np.int64).astype(np.intp, copy=False))
            found = np.flatnonzero(every)
            return self._named((found.astype(np.int64) + self.low).tolist()), every[found].tolist()
        spend(size * 15, 10 * CALL)
        found, times = np.unique(self.array, return_counts=True)
        return self._named(found.tolist()), times.tolist()

    def _named(self, found: list[Any]) -> list[Any]:
        spend(0, 50 * len(found))
        return found if self.table is None else [self.table[position] for position in found]

    def outcomes(self) -> list[Any]:
        """The outcomes of a row, as Python values."""
        return self._named(self.array.tolist())

    def floats(self) -> NDArray[np.float64]:
        """A new array of the outcomes as floats. They must all be numbers."""
        if self.table is None:
            return self.array.astype(np.float64)
        return np.array(self.table, np.float64).take(self.array)

    @property
    def is_plain(self) -> bool:
        """Whether it is held as whole numbers alone."""
        return self.table is None

    @property
    def is_symbolic(self) -> bool:
        """Whether it may hold a label or a record."""
        if self.table is None:
            return False
        spend(0, 40 * len(self.table))
        return any(type(outcome) in SYMBOLIC for outcome in self.table)

    def pruned(self) -> "Values":
        """If its table mixes symbols and numbers, the same with only the outcomes that were rolled."""
        is_mixed = self.is_symbolic and not all(type(outcome) in SYMBOLIC for outcome in self.table or ())
        return listed(*self.distinct()) if is_mixed else self

    def numbers(self, use: str) -> "Values":
        """The same values with no symbol in their table. If one was rolled, the error names this `use`."""
        if not self.is_symbolic:
            return self
        found, positions = self.distinct()
        for outcome in found:
            if type(outcome) in SYMBOLIC:
                raise not_a_number(outcome, use)
        return listed(found, positions)

    def field(self, name: str) -> "Values":
        """One field of each outcome. A number has 0 in every field."""
        if self.table is None:
            return filled(0, self.shape)
        spend(0, 200 * len(self.table))
        return listed([fields_of(outcome).get(name, 0) for outcome in self.table], self.array).decoded()

    def field_names(self) -> Iterable[str] | None:
        """The names of the fields that it may have, or `None` if it may hold a number other than 0."""
        if self.table is None:
            return () if self.shared_outcome == 0 else None
        spend(0, 300 * len(self.table))
        if any(type(outcome) not in SYMBOLIC and outcome != 0 for outcome in self.table):
            return None
        return dict.fromkeys(name for outcome in self.table for name in fields_of(outcome))


class Records(Values):
    """Records, held as a column for each of one or more fields.

    Whatever does not know about columns sees a table of the records that were rolled, which is made when first read.
    """

    __slots__ = ("fields",)

    def __init__(self, fields: dict[str, Values]) -> None:
        self.fields = fields

    def __getattr__(self, slot: str) -> Any:
        if slot not in Values.__slots__:
            raise AttributeError(slot)
        names = tuple(self.fields)
        made = tabulated(lambda *row: record(dict(zip(names, row, strict=True))), *self.fields.values())
        super().__init__(made.array, made.low, made.high, made.table)
        return getattr(made, slot)

    def _each(self, change: Callable[[Values], Values]) -> "Records":
        return Records({name: change(column) for name, column in self.fields.items()})

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.fields.values())).shape

    def rearranged(self, move: Callable[[Array], Array]) -> Values:
        return self._each(lambda column: column.rearranged(move))

    def of_trials(self, index: Index) -> Values:
        return self if index is None else self._each(lambda column: column.of_trials(index))

    def tightened(self) -> Values:
        return self._each(Values.tightened)

    def decoded(self) -> Values:
        return self._each(Values.decoded)

    @property
    def is_plain(self) -> bool:
        return all(column.is_plain for column in self.fields.values())

    @property
    def is_symbolic(self) -> bool:
        return True

    def pruned(self) -> Values:
        return self

    def field(self, name: str) -> Values:
        return self.fields[name] if name in self.fields else filled(0, self.shape)

    def field_names(self) -> Iterable[str]:
        return self.fields


def _ranks(array: Array, low: int, high: int) -> tuple[list[int], Array]:
    """As `np.unique` with its inverse: the distinct elements, rising, and each element's position among them."""
    span = high - low + 1
    if array.size == 1 or span == 1:
        spend(0, 2 * CALL)
        return array.ravel()[:1].tolist(), np.zeros(array.shape, np.int8)
    if span > 4 * array.size + 256:
        spend(array.size * 60, 15 * CALL)
        found, positions = np.unique(array, return_inverse=True)
        return found.tolist(), positions.reshape(array.shape)
    spend(array.size * 4 + span, 8 * CALL)
    offsets = np.subtract(array, low, dtype=np.int64).astype(np.intp, copy=False)
    seen = np.zeros(span, np.bool_)
    seen[offsets] = True
    found = np.flatnonzero(seen)
    rank = np.zeros(span, int_type(0, len(found)))
    rank[found] = np.arange(len(found))
    return (found.astype(np.int64) + low).tolist(), rank.take(offsets)


@lru_cache(maxsize=1024)
def _everywhere(number: int, size: int) -> Array:
    one = np.array([number], int_type(number, number))
    return one if size == 1 else np.broadcast_to(one, size)


def constant(outcome: Value, size: int) -> Values:
    """The same outcome for `size` trials."""
    if type(outcome) is int and fits(outcome, outcome):
        return Values(_everywhere(outcome, size), outcome, outcome)
    return Values(_everywhere(0, size), 0, 0, [outcome])


def filled(outcome: Value, shape: tuple[int, ...]) -> Values:
    """As `constant`, in any shape."""
    one = constant(outcome, shape[-1])
    return one if len(shape) == 1 else one.with_array(np.broadcast_to(one.array, shape))


def no_dice(size: int) -> Values:
    """An empty pool for each of `size` trials."""
    return Values(np.empty((0, size), np.int8), 0, 0)


def truths(holds: Array) -> Values:
    """Booleans as outcomes of 1 and 0."""
    return Values(holds.view(np.int8), 0, 1)


def listed(outcomes: Sequence[Any], positions: Array) -> Values:
    """Values whose elements are the `outcomes` at these positions."""
    return Values(positions, 0, len(outcomes) - 1, outcomes) if outcomes else Values(positions, 0, 0)


def entries_of(table: Array, positions: Array) -> Array:
    """`table[positions]`, for positions that are sure to be in it. numpy clips them sooner than it checks them."""
    return table.take(positions, mode="clip")


def looked_up(numbers: Values, positions: Array) -> Values:
    """`numbers[positions]`. Where a short table changes only a few times, comparisons are quicker than the lookup."""
    table = numbers.array
    may_compare = positions.size >= 2**15 and table.size < 2**7
    edges = (np.flatnonzero(table[1:] != table[:-1]) + 1).tolist() if may_compare else []
    if not may_compare or len(edges) * table.itemsize * positions.itemsize > 6:
        spend(positions.size * 1.2, 2 * CALL)
        return numbers.with_array(table.take(positions))
    spend(positions.nbytes * 0.15 * len(edges), CALL * (4 + 3 * len(edges)))
    found = np.full(positions.shape, table[0])
    # The differences may wrap in a narrow type, and their sums then wrap back.
    for edge, rise in zip(edges, np.diff(table)[[edge - 1 for edge in edges]], strict=True):
        found += (positions >= edge).view(np.int8) * rise
    return numbers.with_array(found)


def combinations(columns: Sequence[Values]) -> tuple[list[tuple[Any, ...]], Array]:
    """The distinct rows of outcomes across the columns, and the position of each trial's row among them."""
    found, positions = columns[0].distinct()
    rows: list[tuple[Any, ...]] = [(outcome,) for outcome in found]
    for column in columns[1:]:
        found, own = column.distinct()
        if (kinds := len(found)) == 1:
            rows = [(*row, found[0]) for row in rows]
        else:
            pairs, positions = _ranks(positions.astype(np.int64) * kinds + own, 0, len(rows) * kinds - 1)
            rows = [(*rows[pair // kinds], found[pair % kinds]) for pair in pairs]
        spend(0, 250 * len(rows))
    return rows, positions


def tabulated(function: Callable[..., Any], *columns: Values) -> Values:
    """Maps a Python function over the columns, calling it once for each distinct row of their outcomes."""
    rows, positions = combinations(columns)
    spend(0, 2_500 * len(rows))
    return listed([function(*row) for row in rows], positions).decoded()


def groups(*columns: Values) -> Iterator[tuple[Index, tuple[Any, ...]]]:
    """Groups the trials by their outcomes in the columns. Gives each group's index and its row of outcomes."""
    shared = tuple(column.shared_outcome for column in columns)
    if None not in shared:
        yield None, shared
        return
    rows, positions = combinations(columns)
    if len(rows) == 1:
        yield None, rows[0]
    elif len(rows) <= 8:
        spend(positions.size * len(rows) * 0.6, 2 * CALL * len(rows))
        for position, row in enumerate(rows):
            yield np.flatnonzero(positions == position), row
    else:
        spend(positions.size * 10, CALL * len(rows))
        order = np.argsort(positions.astype(int_type(0, len(rows))), kind="stable")
        ends = np.cumsum(np.bincount(positions.astype(np.intp))).tolist()
        for start, end, row in zip([0, *ends], ends, rows, strict=False):
            yield order[start:end], row


def within(outer: Index, inner: Index) -> Index:
    """The trials that `inner` picks from those that `outer` picked."""
    return inner if outer is None else outer if inner is None else outer[inner]


def where(holds: Array) -> Array:
    """The positions at which a row of booleans is true."""
    spend(holds.size * 0.8, CALL)
    return holds.nonzero()[0]
