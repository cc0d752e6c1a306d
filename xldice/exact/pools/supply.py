"""How the dice of one source fall on the faces, one step of a walk at a time."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from xldice import budget
from xldice.exact.pools.streams import Source
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights, running, wholes

# Up to this many dice, a binomial term underflows only if its true value is next to nothing.
TABULATED = 150


class Supply:
    """The binomial factors of a source's dice, or the hypergeometric ones of its cards.

    With `counts_ways` they are ways, whose product over the steps is out of `ways(0, size)`. Otherwise they are
    chances.
    """

    def __init__(self, source: Source, steps: Sequence[Sequence[Any]], counts_ways: bool) -> None:
        self.counts_ways, self.size, self.is_deck = counts_ways, source.size, source.cards is not None
        by_face = dict(zip(source.die.outcomes, source.cards or source.die.weights.tolist(), strict=True))
        found = [[by_face[face] for face in faces if face in by_face] for faces in steps]
        self.weights: list[Any] = [sum(some) if some else None for some in found]
        """The weight of its faces on each step. None if it has none of those faces."""
        backwards = [0] + [weight or 0 for weight in self.weights[::-1]]
        totals = list(accumulate(backwards)) if source.die.whole else running(np.array(backwards, float)).tolist()
        self.rest: list[Any] = totals[::-1]
        """The weight of the faces from each step on."""
        self.last = max(step for step, weight in enumerate(self.weights) if weight is not None)
        self._tables: dict[tuple[Any, Any, int], Weights] = {}

    def ways(self, step: int, left: int) -> int:
        """The ways for `left` dice to fall on the faces from this step on."""
        return math.comb(self.rest[step], left) if self.is_deck else int(self.rest[step] ** left)

    def all_ways(self, step: int, left: Weights, dtype: Any) -> Weights:
        """As `ways`, for each of an array."""
        return np.array([self.ways(step, dice) for dice in range(int(left.max()) + 1)], dtype=dtype)[left]

    def choices(self, step: int, left: Weights) -> tuple[Any, Any]:
        """The fewest and the most of the dice left that can show on this step."""
        if self.is_deck:
            most_later, most_here = (min(cards, self.size) for cards in (self.rest[step + 1], self.weights[step]))
            return np.maximum(left - most_later, 0), np.minimum(left, most_here)
        return left if step == self.last else 0, left

    def branches(self, step: int, left: Weights) -> Any:
        """How many choices each of these numbers of dice left has, as floats."""
        if not self.is_deck:
            return 1.0 if step == self.last else left + 1.0
        fewest, most = self.choices(step, left)
        return most - fewest + 1.0

    def factors(self, step: int, left: Weights, shown: Weights, dtype: Any) -> Weights:
        """The ways, or the chance, for `shown` of `left` dice to show on this step. Both are arrays."""
        weight, most = self.weights[step], int(left.max())
        if most <= TABULATED and dtype.kind == "f":
            if not self.is_deck:
                places = left * (most + 1)
                places += shown
                return np.asarray(self._table(step, most)[places])
            if self.counts_ways:
                return np.asarray(np.array([float(math.comb(weight, k)) for k in range(most + 1)])[shown])
        lefts = np.bincount(left.astype(np.intp)).nonzero()[0]
        table = (
            self._counted(step, lefts.tolist())
            if self.is_deck or self.counts_ways
            else self._chances(step, lefts.tolist())
        )
        return np.asarray(table[np.searchsorted(lefts, left), shown], dtype=dtype)

    def _table(self, step: int, most: int) -> Weights:
        """The factors of dice, a row for each number left up to `most`, end to end. Like steps share one."""
        here, later = (self.weights[step], 1) if self.counts_ways else _shares(self.weights[step], self.rest[step + 1])
        if (key := (here, later, most)) not in self._tables:
            table = binomials(most) * np.array([float(here**k) for k in range(most + 1)])
            if not self.counts_ways:
                dice = np.arange(most + 1)
                table *= (later**dice)[dice[:, None] - dice]
            self._tables = {key: table.ravel()}
        return self._tables[key]

    def _counted(self, step: int, lefts: list[int]) -> Weights:
        """A row of factors for each number left, worked out in whole numbers."""
        weight, rest, most = self.weights[step], self.rest[step + 1], lefts[-1]
        bits = most * math.log2(2 + weight + rest * self.is_deck)
        budget.hold((most + 1) * (len(lefts) * (8 + bits / 8) + 50))
        budget.spend(len(lefts) * (most + 1) * 2 * precision.product_work(bits, bits * self.is_deck))
        rows = np.zeros((len(lefts), most + 1), dtype=object if self.counts_ways else np.float64)
        here, later = _binomial_row(weight, most, 1), None if self.counts_ways else _binomial_row(rest, most, 1)
        for row, left in zip(rows, lefts, strict=True):
            ways = here[: left + 1] if self.is_deck else _binomial_row(left, left, weight)
            row[: left + 1] = ways if later is None else ways * later[left::-1] / self.ways(step, left)
        return rows

    def _chances(self, step: int, lefts: list[int]) -> Weights:
        """A row of binomial chances for each number left, worked out in floats."""
        most = lefts[-1]
        budget.hold((most + 1) * (len(lefts) * 8 + 50))
        budget.spend(most * (3000 + 3 * most))
        rows, shares = np.zeros((len(lefts), most + 1)), _shares(self.weights[step], self.rest[step + 1])[::-1]
        binomial, dice = np.ones(1), 0
        for row, left in zip(rows, lefts, strict=True):
            for _ in range(left - dice):
                binomial = np.convolve(binomial, shares)
            row[: left + 1], dice = binomial / binomial.sum(), left
        return rows


def _shares(weight: Any, rest: Any) -> tuple[float, float]:
    """The chances of a die that is left to show now, and later. Both weights may have underflowed."""
    return (weight / (weight + rest), rest / (weight + rest)) if weight + rest else (0.5, 0.5)


def binomials(most: int) -> Weights:
    """Pascal's triangle in floats, for up to `TABULATED` things. Its entries below 2^53 are exact."""
    return _small_triangle(most) if most <= 20 else _triangle(64 if most <= 64 else TABULATED)[: most + 1, : most + 1]


@cache
def _small_triangle(most: int) -> Weights:
    return np.array([[math.comb(n, k) for k in range(most + 1)] for n in range(most + 1)], dtype=np.float64)


@cache
def _triangle(most: int) -> Weights:
    rows = np.zeros((most + 1, most + 1))
    rows[:, 0] = 1
    for dice in range(1, most + 1):
        rows[dice, 1:] = rows[dice - 1, 1:] + rows[dice - 1, :-1]
    return rows


def _binomial_row(things: int, most: int, weight: int) -> Weights:
    """C(things, k) weight^k for k up to `most`."""
    return wholes(list(accumulate(range(most), lambda ways, k: ways * (things - k) * weight // (k + 1), initial=1)))
