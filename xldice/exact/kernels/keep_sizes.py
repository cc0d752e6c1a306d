"""The sum of the highest few of plain dice of several sizes, in floats."""

import math
from collections.abc import Sequence
from itertools import accumulate, repeat

import numpy as np

from xldice import budget
from xldice.exact.weights import lattice
from xldice.exact.weights.distribution import Distribution, Weights
from xldice.exact.weights.precision import product_work

_SCALE = 2.0**900


def highest_of_sizes(groups: Sequence[tuple[int, Distribution]], keep: int) -> Distribution | None:
    """As `keep.highest`. None unless the kinds of dice differ only in where their faces stop.

    From a d8's top face down, a d12 that has yet to show is one more d8. So the faces are taken from the top, with a
    table whose row a has the rolls in which a dice have shown, by how far they exceed the present face in all.
    """
    faces = max((die.outcomes for _, die in groups), key=len)
    if not (isinstance(faces, range) and all(die.uniform and die.outcomes == faces[: len(die)] for _, die in groups)):
        return None
    top = len(faces) - 1
    budget.spend(len(faces) * (15_000 + 200 * len(groups)))
    # For each face from the top, how many dice have it, and how far those that are kept above it can exceed it.
    reaching = [sum([count for count, die in groups if len(die) > place]) for place in range(top, -1, -1)]
    excesses = list(accumulate((min(dice, keep - 1) for dice in reaching[:-1]), initial=0))
    length = top + excesses[-1] + keep + 1
    budget.hold(keep * (length + keep) * 16)
    budget.spend(sum(map(_face_work, range(top, -1, -1), reaching, excesses, repeat(keep))))
    cells, sums = np.zeros(keep * length), np.zeros(keep * top + 1)
    cells[0] = _SCALE
    for moved, (dice, excess) in enumerate(zip(reaching, excesses, strict=True)):
        height, place = min(keep, dice + 1), top - moved
        # Read with rows that are shorter by one, row a comes out a columns further along.
        rows = cells[: height * (length - moved)].reshape(height, -1)[:, : excess + 1]
        # For a product of matrices this large, numpy's BLAS would start threads.
        after = np.einsum("ba,ac->bc", _moves(dice, place, height), rows)
        rows[:] = after[:-1]
        sums[keep * place : keep * place + excess + 1] += after[-1]
    most = sum(min(dice, keep) for dice in reaching[:-1])
    return lattice.from_dense(keep * faces.start, faces.step, sums[: most + 1] / sums.sum(), 1.0)


def _face_work(lower: int, dice: int, excess: int, keep: int) -> float:
    height, bits = min(keep, dice + 1), dice * math.log2(lower + 1)
    return product_work(bits, bits) / 4 + height * (6000 + 5 * product_work(bits) + excess * (3 + height / 2))


def _moves(dice: int, lower: int, height: int) -> Weights:
    """The transition matrix of one face, which has `lower` faces below it, for the number of `dice` that have shown.

    If a have shown, column a has the chances of how many have after that face. The last row is for `height` or more.
    """
    left, ways = dice - height + 1, [0] * height
    if lower:
        ways[0] = lower**left
        for more in range(1, height):
            ways[more] = ways[more - 1] * (left - more + 1) // (more * lower)
    elif left < height:
        ways[left] = 1
    rolls, moves = (lower + 1) ** left, np.zeros((height + 1, height))
    showing = np.array([each / rolls for each in [*ways, rolls - sum(ways)]])
    for shown in range(height - 1, -1, -1):
        moves[shown:height, shown], moves[height, shown] = showing[: height - shown], showing[height - shown :].sum()
        # With one die fewer shown, there is one more to show.
        showing = np.convolve(showing, (lower / (lower + 1), 1 / (lower + 1)))
    return moves
