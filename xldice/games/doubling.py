"""Ruin by doubling: the exit chances of a stretch of money levels give those of one twice as long.

The work grows with the log of the number of levels, which suits long walks of fine steps, as at odds of 0.91.
"""

import math
from typing import NamedTuple

import numpy as np

from xldice import budget
from xldice.exact.weights.distribution import Weights
from xldice.games.walk import Walk

# Rounding errors double with the stretch, so past this many bets' length they would reach the twelfth digit.
_MOST_BETS = 10_000


class Exits(NamedTuple):
    """The chances of where a walk leaves a stretch of levels, when it enters from below or from above.

    A row is how far in it entered, which may be past the other end. The columns are each depth below the stretch, and
    then each height above it.
    """

    from_below: Weights
    from_above: Weights


def _absorbed(loops: Weights, exits: Weights) -> Weights:
    """An absorbing chain's chance of each exit from each state, by block elimination with no subtraction.

    `loops` has the chances of moving among the states, and `exits` those of leaving in one move.
    """
    if len(loops) == 1:
        return exits / float(exits.sum())
    half = len(loops) // 2
    rest = len(loops) - half
    first = _absorbed(loops[:half, :half], np.hstack((loops[:half, half:], exits[:half])))
    through = loops[half:, :half] @ first
    second = _absorbed(loops[half:, half:] + through[:, :rest], exits[half:] + through[:, rest:])
    return np.vstack((first[:, rest:] + first[:, :rest] @ second, second))


def _from_the_seam(lower: Exits, upper: Exits) -> Weights:
    """The exit chances of two adjoining stretches, for a walk that has just crossed from the lower to the upper."""
    depth = len(lower.from_above)
    fallen = upper.from_below[:, :depth] @ lower.from_above
    return _absorbed(fallen[:, depth:], np.hstack((fallen[:, :depth], upper.from_below[:, depth:])))


def _joined(lower: Exits, upper: Exits) -> Exits:
    """The exits of two adjoining stretches, taken as one."""
    depth, seam = len(lower.from_above), _from_the_seam(lower, upper)

    def onward(leaving_lower: Weights) -> Weights:
        leaving = leaving_lower[:, depth:] @ seam
        leaving[:, :depth] += leaving_lower[:, :depth]
        return np.asarray(leaving)

    from_above = onward(upper.from_above[:, :depth] @ lower.from_above)
    from_above[:, depth:] += upper.from_above[:, depth:]
    return Exits(*(rows / rows.sum(axis=1, keepdims=True) for rows in (onward(lower.from_below), from_above)))


def _exits_of(game: Walk, levels: int) -> Exits:
    """The exits of a stretch of so many levels, built by the binary digits of that number."""
    depth, reach = -game.moves[0], game.moves[-1]
    stretch = Exits(np.eye(reach, depth + reach, depth), np.eye(depth, depth + reach))
    leaving = np.zeros(depth + reach)
    for move, weight in zip(game.moves, game.weights.tolist(), strict=True):
        if move:
            leaving[depth + move - 1 if move > 0 else -move - 1] = weight
    one = Exits(*(np.vstack((leaving / leaving.sum(), rows[:-1])) for rows in stretch))
    for bit in f"{levels:b}":
        stretch = _joined(stretch, stretch)
        if bit == "1":
            stretch = _joined(stretch, one)
    return stretch


def work(game: Walk) -> float:
    """About how much work `ruin` takes. It is infinite where this method would lose digits or be far too slow."""
    size = game.moves[-1] - game.moves[0]
    spread = math.sqrt(game.weights / game.total @ np.array(game.moves, dtype=np.float64) ** 2)
    if game.broke + game.goal > _MOST_BETS * spread or size > 2000:
        return math.inf
    return 3 * math.log2(game.broke + game.goal) * (50_000 + 25_000 * game.moves[-1] + 0.25 * size**3)


def ruin(game: Walk) -> Weights:
    """The chance of ruin at each depth below the level where the money is gone."""
    budget.spend(work(game))
    leaving = _from_the_seam(_exits_of(game, int(game.broke) - 1), _exits_of(game, math.ceil(game.goal)))[0]
    return np.asarray(leaving[: -game.moves[0]] / leaving.sum())
