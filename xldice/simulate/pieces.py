"""Pools whose number of dice differs from trial to trial: as rectangular `Pieces`, or as one `Ragged` array."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from xldice import limits
from xldice.errors import TooBig
from xldice.simulate.arrays import Array, Index, Values, groups, no_dice, within
from xldice.simulate.mixing import joined
from xldice.simulate.work import CALL, spend

Pieces = Iterator[tuple[Index, Values]]
"""Pools for all the trials, in groups that each have one number of dice: the index of a group, and its dice."""


def check_held(dice: int) -> None:
    """Refuses a trial that would hold too many dice at once."""
    if dice > limits.POOL_DICE:
        raise TooBig(
            f"one trial would hold {dice:,} dice at once, and the limit is {limits.POOL_DICE:,}: "
            "only a plain sum or count can take more"
        )


def under(outer: Index, pieces: Iterable[tuple[Index, Values]]) -> Pieces:
    """Pieces of the trials that `outer` picked, as pieces of all the trials."""
    return ((within(outer, index), dice) for index, dice in pieces)


class Ragged(NamedTuple):
    """A ragged array: each trial's pool is a slice of one row of dice, so trials of any sizes can go on together."""

    dice: Values
    starts: Array
    sizes: Array

    @classmethod
    def of_sizes(cls, dice: Values, sizes: Array) -> "Ragged":
        """From pools that lie end to end."""
        return cls(dice, np.cumsum(sizes) - sizes, sizes)

    def of_trials(self, index: Index) -> "Ragged":
        if index is None:
            return self
        spend(index.size * 3, 2 * CALL)
        return Ragged(self.dice, self.starts[index], self.sizes[index])

    def packed(self) -> "Ragged":
        """With its pools end to end, and no other dice."""
        spend(int(self.sizes.sum()) * 3.5, 10 * CALL)
        starts = np.cumsum(self.sizes) - self.sizes
        places = np.repeat(self.starts - starts, self.sizes)
        return Ragged(self.dice[places + np.arange(places.size)], starts, self.sizes)

    def pieces(self) -> Pieces:
        """The pools, grouped by their size."""
        for alike, (size,) in groups(Values(self.sizes, 0, len(self.dice)).tightened()):
            check_held(size)
            starts = self.starts if alike is None else self.starts[alike]
            spend(starts.size * size * 3, 4 * CALL)
            yield alike, self.dice[starts + np.arange(size)[:, None]] if size else no_dice(starts.size)


def pieces_of(pool: Values | Ragged) -> Pieces:
    """A pool as `Pieces`. One that was kept only as its total becomes a pool of one die."""
    if isinstance(pool, Ragged):
        return pool.pieces()
    return iter([(None, pool if len(pool.shape) == 2 else pool[None])])


def all_pools(pieces: Iterable[tuple[Index, Values]], trials: int) -> Values | Ragged:
    """The pieces as one value that a name can stand for. It is `Ragged` unless there is only one piece."""
    every = list(pieces)
    if len(every) == 1:
        return every[0][1]
    starts, sizes = np.empty(trials, np.intp), np.empty(trials, np.intp)
    rows, used = [], 0
    for index, dice in every:
        size, own = dice.shape
        spend(own * (size + 4), 6 * CALL)
        starts[index], sizes[index] = used + size * np.arange(own), size
        used += size * own
        if size:
            rows.append(dice.rearranged(lambda array: array.ravel("F")))
    return Ragged(joined(rows), starts, sizes) if rows else no_dice(trials)


def dice_in(pool: Values | Ragged) -> int:
    """How many dice all the trials hold."""
    return int(pool.sizes.sum()) if isinstance(pool, Ragged) else math.prod(pool.shape)


def _picked(places: Array, pool: Array) -> Array:
    return pool.ravel("F").take(places)


def kept(stays: Array, *pools: Values) -> Iterator[tuple[Index, list[Values]]]:
    """Filters pools of one shape by the marks in `stays`. Gives them grouped by how many dice stay."""
    spend(stays.size * 0.1, 3 * CALL)
    sizes = np.add.reduce(stays.view(np.int8), axis=0, dtype=np.int8 if len(stays) < 2**7 else np.int32)
    for alike, (size,) in groups(Values(sizes, 0, len(stays)).tightened()):
        own = [pool.of_trials(alike) for pool in pools]
        if not size:
            own = [no_dice(pool.shape[1]) for pool in own]
        elif size < len(stays):
            marks = (stays if alike is None else stays.take(alike, axis=1)).T.ravel()
            spend(marks.size * (2 + 2 * len(pools)), 8 * CALL)
            places = marks.nonzero()[0].reshape(-1, size).T
            own = [pool.rearranged(partial(_picked, places)) for pool in own]
        yield alike, own
