"""Dice that are taken at random out of another pool, one step of a walk at a time."""

import math
from typing import Any

import numpy as np

from xldice import budget
from xldice.exact.pools.streams import Dealt
from xldice.exact.pools.supply import TABULATED, binomials
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import distinct, fanned_out


class Dealer:
    """The hypergeometric factors of a deal: ways out of `ways(start)` with `counts_ways`, and else chances.

    A state holds two numbers as one: the dice of the pool that have yet to show, and how many of them are taken. It is
    0 once none is left to take.
    """

    def __init__(self, dealt: Dealt, counts_ways: bool) -> None:
        assert dealt.pool.size is not None
        self._counts_ways, self._unit = counts_ways, dealt.size + 1
        self.start = dealt.pool.size * self._unit + dealt.size

    def ways(self, held: Weights, dtype: Any) -> Weights:
        """In each state, the ways to take the dice that are still wanted, wherever they fall."""
        rows, kinds = distinct(held[None])
        budget.spend(len(rows) * 1000)
        return np.array([math.comb(*divmod(each, self._unit)) for each in held[rows].tolist()], dtype=dtype)[kinds]

    def branches(self, held: Weights, showing: Weights, dtype: Any) -> tuple[Weights, Weights, Weights, Weights]:
        """Each way to take some of the dice that show: its row, how many, its weight, and what it then holds."""
        left = held // self._unit
        wanted, later = held - left * self._unit, np.maximum(left - showing, 0)
        fewest = np.maximum(wanted - later, 0)
        choices = np.minimum(wanted, showing) - fewest + 1
        ways = float(choices.sum())
        budget.hold(ways * 100)
        budget.spend(40_000 + ways * 60)
        origins, taken = fanned_out(choices.astype(np.intp, copy=False))
        taken = taken + fewest[origins]
        later, wanted = later[origins], wanted[origins] - taken
        factors = self._factors(showing[origins], taken, later, wanted, dtype)
        return origins, taken, factors, (later * self._unit + wanted) * (wanted > 0)

    def _factors(self, showing: Weights, taken: Weights, later: Weights, wanted_later: Weights, dtype: Any) -> Weights:
        if dtype.kind == "f" and (most := int((showing if self._counts_ways else showing + later).max())) <= TABULATED:
            ways = binomials(most)
            here: Weights = ways.ravel()[showing * (most + 1) + taken]
            return (
                here
                if self._counts_ways
                else here * ways[later, wanted_later] / ways[showing + later, taken + wanted_later]
            )
        cases = np.array([showing, taken, later, wanted_later])
        rows, kinds = distinct(cases)
        budget.spend(len(rows) * (1500 + 3 * precision.product_work(14 * self._unit, 14 * self._unit)))
        return np.array([self._factor(*case) for case in cases[:, rows].T.tolist()], dtype=dtype)[kinds]

    def _factor(self, showing: int, taken: int, later: int, wanted_later: int) -> float:
        here = math.comb(showing, taken)
        return (
            here
            if self._counts_ways
            else here * math.comb(later, wanted_later) / math.comb(showing + later, taken + wanted_later)
        )
