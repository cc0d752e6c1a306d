"""Gambler's ruin, exactly, with no last round: an absorbing chain whose states are the levels of money."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Decimal, Overflow, localcontext

import numpy as np

from xldice import budget, limits
from xldice.exact.weights.distribution import Weights
from xldice.games import doubling
from xldice.games.walk import Walk

# A chance of exp(-_FAR) is lost in a float's rounding beside 1, and one of exp(-_UNDERFLOW) is 0.
_FAR = 38
_UNDERFLOW = 750
_DIGITS = 80
_HALVINGS = 140


def ruin(game: Walk) -> float:
    """The chance of ruin, for a bet that can win and can lose. With no goal, it must have an edge."""
    decay = _decay(game)
    if decay * game.broke > _UNDERFLOW:
        return 0.0
    if decay:
        return _tilted_ruin(game, decay)
    if math.isinf(game.goal):
        # The edge is too slight for a float to show.
        return float(_root(game) ** int(game.broke))
    if climb := _decay(game._replace(moves=[-move for move in reversed(game.moves)], weights=game.weights[::-1])):
        if climb * game.goal > _FAR:
            return 1.0
        game = game._replace(broke=min(game.broke, math.ceil(_FAR / climb)))
    return float(_depths(game).sum())


def estimated_work(span: tuple[float, float], room: float, step: float) -> float:
    """About how much work `ruin` takes if the pays are whole multiples of `step`.

    `span` has the least and greatest pay, and `room` is the money between ruin and the goal.
    """
    moves = [math.floor(span[0] / step), math.ceil(span[1] / step)]
    game = Walk(moves, np.ones(2), 2.0, 1, room / step + 1)
    return min(_work(game), doubling.work(game))


def _tilted_ruin(game: Walk, decay: float) -> float:
    """The chance of ruin by exponential tilting, for a bet with an edge, whose ruin may be very rare.

    Each level would add its rounding to so small a chance. So each move's weight is multiplied by r^move, which makes
    ruin likely, and the tilt is taken out again with digits to spare.
    """
    root, out_of_reach = _root(game), -game.moves[0] + _FAR / decay
    with localcontext(prec=_DIGITS):
        if game.moves[0] == -1 and game.goal > out_of_reach:
            return float(root ** int(game.broke))
        game = game._replace(goal=min(game.goal, out_of_reach))
        if decay * game.broke < 1 or -game.moves[0] >= game.broke:
            return float(_depths(game).sum())
        budget.spend(len(game.moves) * 30_000)
        tilted = [
            float(Decimal(weight) * root**move) for move, weight in zip(game.moves, game.weights.tolist(), strict=True)
        ]
        depths = _depths(game._replace(weights=np.array(tilted)))
        return float(root ** int(game.broke) * Decimal(float(depths @ float(root) ** np.arange(len(depths)))))


def _depths(game: Walk) -> Weights:
    """The chance of ruin at each depth below the level where the money is gone."""
    if _work(game) > limits.SECOND / 4 and doubling.work(game) < _work(game):
        return doubling.ruin(game)
    return _eliminated(game)


def _decay(game: Walk) -> float:
    """Lundberg's exponent, rounded down: the chance of ever losing n steps is at most exp(-decay n)."""
    moves = np.array(game.moves, dtype=np.float64)
    budget.spend(80 * (10_000 + 30 * len(moves)))
    low, high = 0.0, 700 / -moves[0]
    if game.weights @ moves <= 0:
        return low
    for _ in range(80):
        middle = (low + high) / 2
        low, high = (middle, high) if game.weights / game.total @ np.expm1(-middle * moves) < 0 else (low, middle)
    return low


def _root(game: Walk) -> Decimal:
    """The r below 1 for which the mean of r^move is 1. With no loss above one step, ruin from n steps is r^n."""
    budget.spend(_HALVINGS * len(game.moves) * 6000)
    with localcontext(prec=_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX) as context:
        # A 32-bit Python has less room for exponents. Past it, a power is infinite, which still compares rightly.
        context.traps[Overflow] = False
        terms = [(move, Decimal(weight)) for move, weight in zip(game.moves, game.weights.tolist(), strict=True)]
        total = sum(weight for _, weight in terms)
        # Halving the exponent of r rather than r itself gives a tiny r all its digits too.
        low, high = Decimal("1e-330"), Decimal(1)
        for _ in range(_HALVINGS):
            middle = (low * high).sqrt()
            too_low = sum(weight * middle**move for move, weight in terms) > total
            low, high = (middle, high) if too_low else (low, middle)
        return high


def _work(game: Walk) -> float:
    levels = game.goal + game.broke
    depth, reach = min(-game.moves[0], levels), min(game.moves[-1], levels)
    return levels * (16_000 + (depth + 2) * (reach + 1) * 4 + reach * 25)


def _eliminated(game: Walk) -> Weights:
    """`_depths` by state elimination: removes the levels one at a time from the goal down, with no subtraction.

    Row i of `falls` is for a start i levels above the one in hand. It holds the chance of first coming back down to
    that level or below at each depth, and last the chance of reaching the goal before that.
    """
    budget.spend(_work(game))
    above, levels = math.ceil(game.goal), math.ceil(game.goal) + int(game.broke) - 1
    moves = np.array([max(-levels, min(move, levels)) for move in game.moves])
    depth, reach = int(-moves[0]), int(moves[-1])
    budget.hold((depth + 2) * reach * 32)
    ups = np.bincount(moves[moves > 0], game.weights[moves > 0])[1:]
    downs = np.bincount(-moves[moves < 0], game.weights[moves < 0], depth + 2)
    # The last row follows the player, from the level where play starts.
    falls = np.zeros((reach + 1, depth + 2))
    falls[:reach, -1] = 1
    for level in range(1, levels + 1):
        leaves = (ups @ falls[:reach] + downs)[1:]
        leaves /= leaves.sum()
        if level == above:
            falls[reach, 0] = 1
        lowered = falls[:, 1:] + falls[:, :1] * leaves
        falls[1:reach, :depth], falls[1:reach, -1] = lowered[: reach - 1, :depth], lowered[: reach - 1, -1]
        for row, chances in ((0, leaves), (reach, lowered[reach])):
            falls[row, :depth], falls[row, -1] = chances[:depth], chances[-1]
    return np.asarray(falls[reach, :-1] / falls[reach].sum())
