"""The flow of chance through situations, held as a grid: a row for each situation, and a column for each sum so far."""

from typing import NamedTuple

import numpy as np

from xldice import budget
from xldice.exact.process.graph import END
from xldice.exact.weights.distribution import Weights

_GROUP_WORK = 30_000
_CELL_WORK = 3


class _Group(NamedTuple):
    """The moves that add the same, in the order of their targets."""

    adds: int
    sources: Weights
    chances: Weights
    targets: Weights
    """Each once."""
    starts: Weights
    """Where each target's moves start."""


class Grid:
    """For moves that add small whole numbers. It is quicker than a list of rows once most of its cells are in use."""

    def __init__(self, size: int, sources: Weights, targets: Weights, adds: Weights, chances: Weights) -> None:
        budget.spend(200 * len(sources))
        self._size, self._moves, self._groups = size, len(sources), []
        order = np.lexsort((targets, adds))
        for own in np.split(order, np.flatnonzero(np.diff(adds[order])) + 1):
            group = _Group(int(adds[own[0]]), sources[own], chances[own, None], *np.unique(targets[own], True))
            self._groups.append(group)
        self._cells, self._lowest = np.zeros((size, 0)), 0

    def fill(self, situations: Weights, sums: Weights, chances: Weights) -> None:
        self._lowest = int(sums.min())
        self._cells = np.zeros((self._size, int(sums.max()) - self._lowest + 1))
        self._cells[situations, sums - self._lowest] = chances

    def step(self, negligible: float) -> tuple[Weights, Weights, float]:
        """Makes one move. Gives the sums that end with it, their chances, and the chance that goes on.

        A sum at either end is dropped once its chance is `negligible`.
        """
        width, least = self._cells.shape[1], self._groups[0].adds
        wider = width + self._groups[-1].adds - least
        budget.spend(len(self._groups) * _GROUP_WORK + (self._moves * width + self._size * wider) * _CELL_WORK)
        budget.hold(8 * (self._moves * width + 2 * self._size * wider))
        cells = np.zeros((self._size, wider))
        for adds, sources, chances, targets, starts in self._groups:
            moving = self._cells[sources]
            moving *= chances
            cells[targets, adds - least : adds - least + width] += np.add.reduceat(moving, starts)
        self._lowest += least
        ending = cells[END].nonzero()[0]
        sums, chances = ending + self._lowest, cells[END, ending]
        cells[END] = 0
        going = cells.sum(axis=0)
        first, last = kept[[0, -1]].tolist() if len(kept := (going > negligible).nonzero()[0]) else (0, -1)
        self._cells, self._lowest = cells[:, first : last + 1], self._lowest + first
        return sums, chances, float(going[first : last + 1].sum())
