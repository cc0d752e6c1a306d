"""The total of the highest few dice, for many sizes of pool and many keeps at once, with no table of any of them."""

import math
from itertools import accumulate, repeat
from operator import mul

import numpy as np

from xldice import budget
from xldice.exact.weights import lattice
from xldice.exact.weights.distribution import Distribution, Weights, running, wholes
from xldice.exact.weights.joint import batches, fanned_out
from xldice.exact.weights.precision import product_work

# Within these a roll's own table is answered too, so a cell of a sweep is refused no less than a single call.
_MOST_DICE, _MOST_FACES, _MOST_BITS = 300, 100, 1500
_LEAST_CHANCE = 1e-300


def most_dice(die: Distribution) -> int:
    """The most dice of this kind that these methods serve. It is 0 unless the faces are whole and close together."""
    faces = die.outcomes
    if not (die.whole and 1 < len(faces) <= _MOST_FACES and all(type(face) is int for face in faces)):
        return 0
    is_close = faces[-1] - faces[0] < _MOST_FACES and abs(faces[0]) < 2**31
    return min(_MOST_DICE, _MOST_BITS // die.bits) if is_close else 0


def _moments_work(die: Distribution, count: int, keep: int) -> float:
    bits = count * die.bits
    return 25_000 + len(die) * (3000 + keep * (product_work(bits / 2, bits / 2) / 4 + product_work(bits) * 0.8))


def raw_moments(die: Distribution, count: int, keep: int) -> tuple[Weights, Weights, int]:
    """For each keep from 0 to `keep`, the kept total and its square, summed over all rolls. Then the number of rolls.

    Start as if every kept die showed the top face. Then for each gap between faces, a roll with only a dice above the
    gap has (kept - a) kept dice below it, each of which loses the width of the gap.
    """
    budget.spend(_moments_work(die, count, keep))
    faces, weights, keep = list(die.outcomes), die.weights.tolist(), max(keep, 1)
    above = list(accumulate(weights[:0:-1]))[::-1]
    pips = list(accumulate(map(mul, weights[:0:-1], faces[:0:-1])))[::-1]
    rolls = []
    for high in above:
        low = die.total - high
        lows = list(accumulate(repeat(low, keep - 1), mul, initial=low ** (count - keep + 1)))
        rolls.append(list(map(mul, accumulate(repeat(high, keep - 1), mul, initial=1), reversed(lows))))
    ways, lower, upper = np.array(rolls, dtype=object), wholes(faces[:-1]), wholes(faces[1:])
    choices, kept = wholes([math.comb(count, a) for a in range(keep)]), wholes(range(keep + 1))
    # The dice above a gap show pips / above on average.
    unit = math.lcm(*above)
    shown = wholes([own * (unit // high) for own, high in zip(pips, above, strict=True)])
    lost = _ramped(choices * ((upper - lower) @ ways))
    crossed = _ramped(choices * kept[:-1] * ((upper - lower) * shown @ ways) // unit)
    # The squares are the running totals of the odd numbers.
    squares = _ramped(choices * ((upper**2 - lower**2) @ ways))
    total = die.total**count
    tops = kept * faces[-1]
    return tops * total - lost, tops**2 * total - 2 * crossed - (2 * squares.cumsum() - squares), total


def _ramped(terms: Weights) -> Weights:
    """For each k from 0, the sum over a < k of (k - a) times term a."""
    return wholes([0, *accumulate(accumulate(terms.tolist()))])


def versus(die: Distribution, counts: Weights, keeps: Weights, targets: Weights) -> Weights | None:
    """For each row, the chances of a total below, at and above its whole target. None if a chance could underflow.

    Each row keeps from one to all of its dice. Given the lowest face kept and how many dice are above it, those dice
    are independent, and the table of their total is the same for every row.
    """
    chances, most, keep = lattice.dense_weights(die, 1, die.chances()), int(counts.max()), int(keeps.max())
    if die.chances().min() ** most < _LEAST_CHANCE:
        return None
    budget.spend(len(die) * (most * 25_000 + keep * keep * len(chances) * 20 + int(keeps.sum()) * 25))
    below, beyond = np.r_[0, running(chances)], np.r_[running(chances[::-1])[::-1], 0]
    sides = np.zeros((3, len(counts)))
    for place in chances.nonzero()[0].tolist():
        higher = _binomials(most, beyond[place + 1], below[place + 1])
        ties = _binomials(most, chances[place], below[place])[:, ::-1].cumsum(axis=1)[:, ::-1]
        tables = _excesses(chances[place:], keep)
        columns = (targets - keeps * (die.outcomes[0] + place) + 1).clip(0, tables.shape[2] - 1)
        for rows in batches(keeps, 400):
            row, dice = fanned_out(keeps[rows])
            own = row + rows.start
            weights = higher[counts[own], dice] * ties[counts[own] - dice, keeps[own] - dice]
            cells = dice * tables.shape[2] + columns[own]
            for side, table in zip(sides, tables, strict=True):
                side[rows] += np.bincount(row, weights * table.take(cells))
    return sides


def _binomials(most: int, yes: float, no: float) -> Weights:
    """Row n has the chances of each number of successes in n tries."""
    yes, no = yes / (yes + no), no / (yes + no)
    rows = np.zeros((most + 1, most + 1))
    rows[0, 0] = 1
    for tries in range(1, most + 1):
        rows[tries, : tries + 1] = np.convolve(rows[tries - 1, :tries], (no, yes))
    return rows


def _excesses(chances: Weights, keep: int) -> Weights:
    """The chances that dice above the first face exceed it in all by less than, just, and more than an amount.

    Each of the three tables has a row for each number of dice, and a column for each amount from -1 to one past the
    most.
    """
    one = np.r_[0, chances[1:] / (chances[1:].sum() or 1)]
    tables, total = np.zeros((3, keep, (keep - 1) * (len(one) - 1) + 3)), np.ones(1)
    for row in tables[1]:
        row[1 : 1 + len(total)], total = total, np.convolve(total, one)
    tables[0, :, 1:] = tables[1, :, :-1].cumsum(axis=1)
    tables[2, :, -2::-1] = tables[1, :, :0:-1].cumsum(axis=1)
    return tables
