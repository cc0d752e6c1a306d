"""The joint distribution of several named values, as a table with a row for each way that they can fall."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from xldice import budget
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import ENTRY_BYTES, Chance, Distribution, Weights, least_multiple, tabled

Scope = Mapping[str, Any]
"""The value of each name."""
EXACT_FLOATS = 2**53
"""A float holds every whole number below this exactly."""
FLOAT_BITS = 900
"""Ways up to this many bits can be counted in floats: neither they nor their inverses are near overflow."""
_INT64_ROOM = 2**62
_FEW_ROWS = 300
# Past these, sorting the keys of the rows is quicker than marking them in a table.
_SPARSEST, _MOST_MARKS = 40, 1_000_000


class Column(NamedTuple):
    """A value for each row: its code, or `values[code]` if there are `values`. No value has two codes."""

    codes: Weights
    values: Sequence[Any] | None = None

    def listed(self) -> list[Any]:
        codes: list[int] = self.codes.tolist()
        return codes if self.values is None else [self.values[code] for code in codes]


def column_of(values: Sequence[Any]) -> Column:
    if type(values) is range and abs(values.start) < _INT64_ROOM and abs(values.stop) < _INT64_ROOM:
        return Column(np.arange(len(values), dtype=np.int64) * values.step + values.start)
    budget.spend(2000 + 150 * len(values))
    if set(map(type, values)) == {int} and min(values) > -_INT64_ROOM and max(values) < _INT64_ROOM:
        return Column(np.array(values, dtype=np.int64))
    codes: dict[Any, int] = {}
    return Column(np.array([codes.setdefault(value, len(codes)) for value in values], dtype=np.int64), list(codes))


def _keys(codes: Weights) -> tuple[Weights, int]:
    """One number for each row, equal where the rows are, and a bound on those numbers."""
    lows, highs = np.minimum.reduce(codes, axis=1).tolist(), np.maximum.reduce(codes, axis=1).tolist()
    keys, bound = codes[0], 1
    for place, low in enumerate(lows):
        if (span := highs[place] - low + 1) > 1:
            digits = codes[place].astype(np.int64, copy=False)
            digits, span = (digits - low if low else digits, span) if span < 2**31 else _ranked(digits)
            if bound * span >= _INT64_ROOM:
                keys, bound = _ranked(keys)
            if bound > 1:
                keys = keys * span
                keys += digits
            else:
                keys = digits
            bound *= span
    return keys if bound > 1 else np.zeros(len(keys), dtype=np.int64), bound


def _ranked(numbers: Weights) -> tuple[Weights, int]:
    """The dense rank of each number, and the count of distinct numbers."""
    order = numbers.argsort()
    rising, ranks = numbers[order], np.zeros(len(numbers), dtype=np.int64)
    ranks[order[1:]] = (rising[1:] != rising[:-1]).cumsum()
    return ranks, int(ranks[order[-1]]) + 1


def _ranked_by_marking(numbers: Weights, bound: int) -> tuple[Weights, int]:
    """As `_ranked`, without a sort, for numbers from 0 up to a modest bound."""
    is_used = np.zeros(bound, dtype=bool)
    is_used[numbers] = True
    used = is_used.nonzero()[0]
    if len(used) == bound:
        return numbers.copy(), bound
    # A long table is held in few bytes, since each page of fresh memory costs a fault.
    rank_of = np.empty(bound, dtype=np.intp if bound <= len(numbers) else np.uint16 if len(used) < 2**16 else np.int32)
    rank_of[used] = np.arange(len(used))
    return rank_of.take(numbers, mode="clip").astype(np.intp, copy=False), len(used)


def distinct(codes: Weights) -> tuple[Weights, Weights]:
    """The distinct rows, as the index and the inverse of `np.unique`. `codes` has a line for each column.

    Equal rows are of one *kind*. It gives the place of one row of each kind, and the kind of every row.
    """
    size = codes.shape[1]
    if not len(codes) or size == 1:
        return np.zeros(1, dtype=np.intp), np.zeros(size, dtype=np.intp)
    budget.spend(15_000 + size * (7 + 3 * len(codes)))
    keys, bound = _keys(codes)
    if bound > _SPARSEST * size + 20_000 or bound > max(8 * size, _MOST_MARKS):
        budget.spend(size * 60)
        keys, count = _ranked(keys)
        kinds = keys.astype(np.intp, copy=False)
    else:
        kinds, count = _ranked_by_marking(keys.astype(np.intp, copy=False), bound)
    rows = np.empty(count, dtype=np.intp)
    rows[kinds] = np.arange(size)
    return rows, kinds


def take_rows(codes: Weights, rows: Weights, out: Weights | None = None) -> Weights:
    """The codes of these rows. They must all exist, since numpy's check of that would take longer than the copy."""
    return codes.take(rows, axis=1, out=out, mode="clip")


def summed_by_kind(weights: Weights, kinds: Weights, count: int) -> Weights:
    """The total weight of each of `count` kinds, given the weight and the kind of every row."""
    if weights.dtype != object:
        return np.bincount(kinds, weights, count)
    budget.spend(len(weights) * 200)
    totals = np.zeros(count, dtype=object)
    np.add.at(totals, kinds, weights)
    return totals


class Joint:
    """A joint distribution, which is never changed once made. `codes` has a line for each of `names`.

    The weights are out of `total`. If that is an `int` they are whole: floats while those are exact, and then Python's
    integers. They need not add up to the total, since a joint may be one branch of a roll, or the start of many rolls.

    A row stays even if its float weight is 0, since it can still happen.
    """

    __slots__ = ("codes", "fixed", "names", "total", "values", "weights")

    def __init__(
        self,
        names: Sequence[str],
        codes: Weights,
        values: Mapping[str, Sequence[Any]],
        fixed: Scope,
        weights: Weights,
        total: Any,
    ) -> None:
        self.names, self.codes, self.values = names, codes, values
        self.fixed = fixed
        """The names whose value is the same in every row."""
        self.weights, self.total = weights, total

    @classmethod
    def of(cls, columns: Mapping[str, Column], fixed: Scope, weights: Weights, total: Any) -> "Joint":
        codes = np.array([column.codes for column in columns.values()], dtype=np.int64)
        values = {name: column.values for name, column in columns.items() if column.values is not None}
        return cls(list(columns), codes.reshape(len(columns), len(weights)), values, fixed, weights, total)

    @classmethod
    def certain(cls, scope: Scope) -> "Joint":
        """One row, in which every name is fixed."""
        return cls([], np.zeros((0, 1), dtype=np.int64), {}, scope, np.ones(1), 1)

    @classmethod
    def single(cls, name: str, roll: Distribution) -> "Joint":
        """A roll as a joint of one name."""
        return cls.rolled({name: column_of(roll.outcomes)}, roll.weights, roll.total)

    @classmethod
    def rolled(cls, columns: Mapping[str, Column], weights: Weights, total: Any) -> "Joint":
        """A joint of these columns, from weights in the type that a `Distribution` holds."""
        is_small = type(total) is int and total < EXACT_FLOATS
        return cls.of(columns, {}, weights.astype(np.float64) if is_small else weights, total)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def whole(self) -> bool:
        return type(self.total) is int

    @property
    def held_bytes(self) -> float:
        weight = 40 + self.total.bit_length() / 7 if self.weights.dtype == object else 8
        return float(self.codes.nbytes + len(self) * weight + sum(map(len, self.values.values())) * ENTRY_BYTES)

    def has(self, name: str) -> bool:
        return name in self.fixed or name in self.names

    def column(self, name: str) -> Column:
        if name in self.names:
            return Column(self.codes[self.names.index(name)], self.values.get(name))
        codes, values = column_of([self.fixed[name]])
        return Column(codes.repeat(len(self)), values)

    def weighted(self, weights: Weights, total: Any) -> "Joint":
        """The same rows with other weights."""
        return Joint(self.names, self.codes, self.values, self.fixed, weights, total)

    def rows(self, index: Weights) -> "Joint":
        """The rows at these places."""
        budget.spend(4000 + len(index) * (3 + 2 * len(self.names)))
        codes = self.codes.take(index, axis=1)
        return Joint(self.names, codes, self.values, self.fixed, self.weights[index], self.total)

    def merged(self) -> "Joint":
        """The joint with equal rows made one, and their weights added."""
        if len(self) == 1:
            return self
        rows, kinds = distinct(self.codes)
        weights = summed_by_kind(self.weights, kinds, len(rows))
        return Joint(self.names, take_rows(self.codes, rows), self.values, self.fixed, weights, self.total)

    def groups(self, names: Iterable[str]) -> tuple[list[Scope], Weights]:
        """The distinct scopes that these names have in the rows, and for every row the place of its scope."""
        names = sorted(names)
        varying = [name for name in names if name in self.names]
        if not varying:
            return [{name: self.fixed[name] for name in names}], np.zeros(len(self), dtype=np.intp)
        rows, kinds = distinct(self.codes[[self.names.index(name) for name in varying]])
        budget.hold(len(rows) * 400)
        budget.spend(len(rows) * (300 + 50 * len(names)))
        fixed = {name: self.fixed[name] for name in names if name not in varying}
        lists = [Column(self.column(name).codes[rows], self.values.get(name)).listed() for name in varying]
        return [dict(zip(varying, row, strict=True), **fixed) for row in zip(*lists, strict=True)], kinds

    def exact_weights(self) -> Weights:
        """Its weights in the type that a `Distribution` holds: Python integers, if they are whole."""
        is_held_in_floats = self.whole and self.weights.dtype != object
        return self.weights.astype(np.int64).astype(object) if is_held_in_floats else self.weights

    def in_floats(self) -> "Joint":
        if not self.whole:
            return self
        return self.weighted(Distribution((), self.weights, self.total).chances(), 1.0)

    def out_of(self, total: int) -> Weights:
        """Its whole weights, in the type that weights out of this total have."""
        return self.weights if total < EXACT_FLOATS else self.exact_weights()

    def times(self, chance: Chance) -> "Joint":
        """The joint with every weight multiplied by a chance."""
        if chance == 1:
            return self
        if (
            not isinstance(chance, float)
            and self.whole
            and _stays_whole(total := self.total * chance.denominator, self)
        ):
            return self.weighted(self.out_of(total) * chance.numerator, total)
        return self.weighted(self.in_floats().weights * float(chance), 1.0)

    def distribution(self, column: Column) -> Distribution:
        """The marginal distribution of one column."""
        rows, kinds = distinct(column.codes[None])
        totals = self.weighted(summed_by_kind(self.weights, kinds, len(rows)), self.total).exact_weights()
        outcomes = Column(column.codes[rows], column.values).listed()
        return tabled(dict(zip(outcomes, totals.tolist(), strict=True)), self.total)

    def chance_of(self, weight: Any) -> Chance:
        return Fraction(int(weight), self.total) if self.whole else float(weight)


def _stays_whole(total: int, *sized: Any) -> bool:
    """Whether tables as long as these keep whole weights out of this total. If so, any long integers are charged."""
    if total < EXACT_FLOATS:
        return True
    rows, bits = sum(map(len, sized)), total.bit_length()
    is_worth_it = precision.current().whole or (rows <= _FEW_ROWS and bits < 2000)
    return is_worth_it and precision.stays_whole(rows * precision.product_work(bits, bits / 2), 0, rows * bits / 7)


def stacked(parts: Sequence[Joint]) -> Joint:
    """All the rows of these joints, not merged. They have the same names, but a name may be fixed in only some."""
    first = parts[0]
    if len(parts) == 1:
        return first
    budget.hold(sum(part.codes.nbytes + part.weights.nbytes for part in parts))
    budget.spend(sum(5000 + len(part) * (4 + 3 * len(part.names)) for part in parts))
    total: Any = least_multiple(part.total for part in parts) if all(part.whole for part in parts) else None
    if total and _stays_whole(total, *parts):
        weights = [part.out_of(total) * (total // part.total) if part.total < total else part.weights for part in parts]
    else:
        weights, total = [part.in_floats().weights for part in parts], 1.0
    fixed = {
        name: value
        for name, value in first.fixed.items()
        if all(name in part.fixed and part.fixed[name] == value for part in parts)
    }
    names = [name for name in (*first.names, *first.fixed) if name not in fixed]
    if all(list(part.names) == names and _same_values(part, first) for part in parts):
        codes = np.concatenate([part.codes for part in parts], axis=1)
        return Joint(names, codes, first.values, fixed, np.concatenate(weights), total)
    columns = {name: _concatenated([part.column(name) for part in parts]) for name in names}
    return Joint.of(columns, fixed, np.concatenate(weights), total)


def _same_values(one: Joint, other: Joint) -> bool:
    """Whether a code stands for the same in both."""
    return all(one.values.get(name) is other.values.get(name) for name in one.names)


def _concatenated(columns: list[Column]) -> Column:
    if all(column.values is columns[0].values for column in columns):
        return Column(np.concatenate([column.codes for column in columns]), columns[0].values)
    codes: dict[Any, int] = {}
    recoded = []
    for column in columns:
        rows, kinds = distinct(column.codes[None])
        budget.spend(len(rows) * 300)
        values = Column(column.codes[rows], column.values).listed()
        recoded.append(np.array([codes.setdefault(value, len(codes)) for value in values], dtype=np.int64)[kinds])
    return Column(np.concatenate(recoded), list(codes))


def strides_of(spans: Sequence[int]) -> list[int]:
    """The place value of each digit of a mixed-radix number, whose digits have these many values each."""
    return [math.prod(spans[:place]) for place in range(len(spans))]


def fanned_out(counts: Weights) -> tuple[Weights, Weights]:
    """Repeats row i `counts[i]` times. Gives the origin of each new row, and its number among that origin's, from 0."""
    _keep_freed_memory()
    origins = np.arange(len(counts)).repeat(counts)
    numbers = np.arange(len(origins))
    numbers -= (counts.cumsum() - counts)[origins]
    return origins, numbers


@cache
def _keep_freed_memory() -> None:
    """Once it has freed one big block, glibc reuses smaller ones, and does not fault in fresh pages for each array."""
    np.empty(2**23, dtype=np.uint8)


def batches(counts: Weights, row_bytes: float, most_bytes: float = 40e6) -> Iterator[slice]:
    """Slices of the rows, each of which stays a modest size when its row i becomes `counts[i]` rows."""
    reached, most = counts.cumsum(dtype=np.float64), min(400_000, most_bytes / row_bytes)
    stops = np.searchsorted(reached, np.arange(most, reached[-1], most)).tolist() if reached[-1] > most else []
    return (slice(start, stop) for start, stop in zip([0, *stops], [*stops, len(counts)], strict=True) if start < stop)


def joined(joint: Joint, kinds: Weights, parts: Sequence[Joint]) -> Iterator[Joint]:
    """The join of each row with the part for its kind, in batches. A pair of rows has the product of their weights."""
    sizes = np.array([len(part) for part in parts], dtype=np.intp)
    return joined_to(joint, stacked(parts), (sizes.cumsum() - sizes)[kinds], sizes[kinds])


def joined_by(joint: Joint, kinds: Weights, parts: Joint, kind: str) -> Iterator[Joint]:
    """As `joined`, where the parts are stacked in one joint, whose column named `kind` tells them apart."""
    own = parts.column(kind).codes.astype(np.intp)
    sizes, parts = np.bincount(own), parts.rows(own.argsort(kind="stable"))
    columns = {name: parts.column(name) for name in parts.names if name != kind}
    other = Joint.of(columns, parts.fixed, parts.weights, parts.total)
    return joined_to(joint, other, (sizes.cumsum() - sizes)[kinds], sizes[kinds])


def joined_to(joint: Joint, other: Joint, starts: Weights, counts: Weights) -> Iterator[Joint]:
    """As `joined`, where row i is paired with `counts[i]` rows of the other joint, from `starts[i]` on."""
    pairs, names = int(counts.sum(dtype=np.int64)), [*joint.names, *other.names]
    budget.spend(20_000 + pairs * (15 + 4 * len(names)))
    budget.foresee(pairs * 30)
    if joint.whole and other.whole and _stays_whole(total := joint.total * other.total, range(min(pairs, 2**30))):
        ours, theirs = joint.out_of(total), other.out_of(total)
    else:
        ours, theirs, total = joint.in_floats().weights, other.in_floats().weights, 1.0
    values, fixed = {**joint.values, **other.values}, {**joint.fixed, **other.fixed}
    row_bytes = 24 * len(names) + (60 + total.bit_length() / 7 if ours.dtype == object else 24)
    width, is_product = len(joint.names), pairs == len(joint) * len(other)
    for batch in batches(counts, row_bytes):
        if is_product:
            _keep_freed_memory()
            weights = ours[batch, None] * theirs
            codes = np.empty((len(names), *weights.shape), dtype=np.int64)
            codes[:width], codes[width:] = joint.codes[:, batch, None], other.codes[:, None]
            yield Joint(names, codes.reshape(len(names), weights.size), values, fixed, weights.ravel(), total)
            continue
        origins, numbers = fanned_out(counts[batch])
        left, right = origins + batch.start, starts[batch][origins] + numbers
        codes = np.empty((len(names), len(left)), dtype=np.int64)
        take_rows(joint.codes, left, codes[:width])
        take_rows(other.codes, right, codes[width:])
        yield Joint(names, codes, values, fixed, ours[left] * theirs[right], total)


class Pile:
    """Collects joints of the same names into one. It merges them as it grows, so memory stays bounded."""

    def __init__(self) -> None:
        self._parts: list[Joint] = []
        self._rows = 0

    def add(self, joint: Joint) -> None:
        """Adds a joint that has no two equal rows."""
        self._parts.append(joint)
        self._rows += len(joint)
        if len(self._parts) > 1 and self._rows > 2 * len(self._parts[0]) + 500_000:
            self.joint()

    @property
    def first(self) -> Joint:
        """The rows that it had when it last merged, or else those of the first joint added."""
        return self._parts[0]

    @property
    def is_empty(self) -> bool:
        return not self._parts

    def joint(self) -> Joint:
        """All its rows, merged."""
        if len(self._parts) > 1:
            # The parts are let go before the merge needs its own memory.
            self._parts = [stacked(self._parts)]
            self._parts = [self._parts[0].merged()]
            self._rows = len(self._parts[0])
        return self._parts[0]
