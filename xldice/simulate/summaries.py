"""What a run adds up to, in constant memory and exactly, so that no platform's rounding shows."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xldice import limits
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.values import Outcome
from xldice.errors import TooBig
from xldice.simulate.adding import common_denominator
from xldice.simulate.arrays import Array, Values, fits, int_type
from xldice.simulate.stream import Stream
from xldice.simulate.work import CALL, spend

_ROWS = 32


class Totals(NamedTuple):
    trials: int
    total: Rational
    squares: Rational


class Sums:
    """The count, total and total of squares of the outcomes."""

    def __init__(self) -> None:
        self.so_far = Totals(0, 0, 0)
        """One tuple, so that Ctrl-C cannot come between its parts."""

    def add(self, batch: Values) -> None:
        total, squares = _sums(batch.numbers("a mean"))
        self.so_far = Totals(self.so_far.trials + len(batch), self.so_far.total + total, self.so_far.squares + squares)


def _sums(batch: Values) -> tuple[Rational, Rational]:
    if batch.table is None and batch.high - batch.low >= 12 and fits(0, max(-batch.low, batch.high) ** 2 * len(batch)):
        largest = max(-batch.low, batch.high)
        spend(len(batch) * (0.6 if largest**2 < 2**15 else 1.2), 4 * CALL)
        squared = np.multiply(batch.array, batch.array, dtype=int_type(0, largest**2))
        return _total(batch.array, largest), _total(squared, largest**2)
    found, counts = batch.counted()
    spend(0, (400 if batch.table is None else 1_500) * len(found))
    scale = 1 if batch.table is None else common_denominator(found, 64)
    if scale is None:
        # The exact sum of ever new fractions grows without end, so these are rounded as a cell would round them.
        ratios = [float(number).as_integer_ratio() for number in found]
        scale = max(bottom for _, bottom in ratios)
        found = [top * (scale // bottom) for top, bottom in ratios]
    elif scale > 1:
        found = [number.numerator * (scale // number.denominator) for number in found]
    total = sum(number * count for number, count in zip(found, counts, strict=True))
    squares = sum(number * number * count for number, count in zip(found, counts, strict=True))
    return (total, squares) if scale == 1 else (Fraction(total, scale), Fraction(squares, scale * scale))


def _total(numbers: Array, largest: int) -> int:
    """The sum of numbers that are no further than `largest` from 0, in the narrowest types that can hold its parts."""
    rows = min(np.iinfo(numbers.dtype).max // largest, _ROWS)
    if rows < 4 or numbers.size < _ROWS**2:
        return int(numbers.sum(dtype=int_type(0, largest * numbers.size)))
    in_rows = numbers.size // rows * rows
    columns = np.add.reduce(numbers[:in_rows].reshape(rows, -1), axis=0, dtype=numbers.dtype)
    return int(columns.sum(dtype=np.int64)) + int(numbers[in_rows:].sum(dtype=np.int64))


class Tally:
    """How often each outcome came up."""

    def __init__(self, roll: Roll) -> None:
        self._roll = roll
        self._counts: dict[Outcome, int] = {}

    def add(self, batch: Values) -> None:
        found, counts = batch.counted()
        spend(0, (400 if batch.table is None else 3_000) * len(found))
        raised: dict[Outcome, int] = {}
        for outcome, count in zip(found, counts, strict=True):
            raised[outcome] = (raised.get(outcome) or self._counts.get(outcome, 0)) + count
        # In one step, so that Ctrl-C cannot leave half of a batch counted.
        self._counts.update(raised)
        if len(self._counts) > limits.RESULT_ROWS:
            raise TooBig(
                f"the roll has more than {limits.RESULT_ROWS:,} different outcomes, which is too many to list: "
                "round it, or ask DICE_ESTIMATE for its mean"
            )

    def rows(self) -> list[tuple[Outcome, int]]:
        """Each outcome and its count: numbers rising, then labels as first written, or records by their fields."""
        numbers = sorted(outcome for outcome in self._counts if not isinstance(outcome, str))
        return [(outcome, self._counts[outcome]) for outcome in [*numbers, *self._roll.listed(self._counts)]]


def trace(stream: Stream, trials: int) -> list[tuple[int, Rational]]:
    """The running total at evenly spaced trials of a fresh run, the last one included."""
    rows = min(trials, limits.TRACE_ROWS)
    marks = [trials * row // rows for row in range(rows, 0, -1)]
    sums, totals = Sums(), []

    def note(batch: Values) -> None:
        while len(batch):
            before_mark = min(marks[-1] - sums.so_far.trials, len(batch))
            sums.add(batch[:before_mark])
            batch = batch[before_mark:]
            if sums.so_far.trials == marks[-1]:
                totals.append((marks.pop(), sums.so_far.total))

    stream.feed(trials, note)
    return totals
