"""The sums that a walk's states hold, carried along the moves of their cores and added into one table."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import batches, strides_of

# Batches this small stay in the processor's cache.
_ROW_BYTES, _BATCH_BYTES = 40, 500_000


class Links(NamedTuple):
    """Where some moves lead."""

    ends: Weights
    """The different states or cores, with a line of codes for each column."""
    end_of: Weights
    """For each move, the place of its end among those."""


class Sums:
    """Columns that moves only add to, as the digits of one number below `size`.

    Each column of `held` has a number for each state, and its fellow in `added` has one for each move.
    """

    def __init__(self, held: Sequence[Weights], added: Sequence[Weights]) -> None:
        self._held, self._added = ([(column, int(column.min())) for column in each] for each in (held, added))
        self._lows = [own + more for (_, own), (_, more) in zip(self._held, self._added, strict=True)]
        highs = [int(own.max()) + int(more.max()) for own, more in zip(held, added, strict=True)]
        self._spans = [high - low + 1 for low, high in zip(self._lows, highs, strict=True)]
        self._strides, self.size = strides_of(self._spans), math.prod(self._spans)
        self.furthest = max(map(abs, self._lows + highs))
        """No sum ends further from 0."""

    def _packed(self, columns: list[tuple[Weights, int]], batch: slice) -> Weights:
        packed, *others = [np.subtract(column[batch], low, dtype=np.int64) for column, low in columns]
        for digits, stride in zip(others, self._strides[1:], strict=True):
            packed += digits * stride
        return np.asarray(packed, dtype=np.intp)

    def moved(
        self, weights: Weights, core_of: Weights, fans: Weights, links: Links, factors: Weights
    ) -> tuple[Weights, Weights]:
        """Takes each state along each move of its core, and multiplies its weight by the move's factor.

        The moves are in the order of their cores, and `fans` says how many each core has.
        Gives each new state as its end times `size` plus its sums, and the weights of those states.
        """
        more = self._packed(self._added, slice(None)) + links.end_of * self.size
        table = np.zeros(links.ends.shape[1] * self.size, dtype=weights.dtype)
        # A state keeps its row even if its chance underflows.
        may_vanish = weights.dtype != object and bool(weights.min() * factors.min() < 1e-300)
        is_reached = np.zeros(len(table) * may_vanish, dtype=bool)
        stops = fans.cumsum()
        for batch in batches(fans[core_of], _ROW_BYTES, _BATCH_BYTES):
            counts = fans[core_of[batch]]
            origins = np.arange(len(counts)).repeat(counts)
            moves = (stops[core_of[batch]] - counts.cumsum()).take(origins, mode="clip")
            moves += np.arange(len(moves))
            keys = self._packed(self._held, batch).take(origins, mode="clip")
            keys += more.take(moves, mode="clip")
            products = weights[batch].take(origins, mode="clip")
            products *= factors.take(moves, mode="clip")
            np.add.at(table, keys, products)
            if may_vanish:
                is_reached[keys] = True
        keys = (is_reached if may_vanish else table > 0).nonzero()[0]
        return keys, table[keys]

    def unpacked(self, packed: Weights) -> Iterator[Weights]:
        for low, span, stride in zip(self._lows, self._spans, self._strides, strict=True):
            yield np.add(packed if span == self.size else packed // stride % span, low, dtype=np.int64)
