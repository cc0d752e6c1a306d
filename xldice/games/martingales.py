"""Bounds that hold for any pays, all from the martingale exp(-t S) / M(t)^n, where M(t) is the mean of exp(-t pay)."""

import math
from typing import Any

import numpy as np

from xldice import budget
from xldice.exact.weights.distribution import Weights
from xldice.games.walk import Game

_RATES = np.geomspace(1e-9, 1e4, 320)
# The series of exp(x) - 1 - x, for x up to this size.
_SMALL_POWER = 0.25
_ORDERS = np.arange(2, 14)
_TAYLOR = 1 / np.cumprod(_ORDERS, dtype=np.float64)


class FallBound:
    """Chernoff bounds on how far a running total of random values can fall, by Ville's inequality.

    Each rate t gives a true bound, and the best on a grid is taken. A *rarity* r stands for the chance exp(-r).
    """

    def __init__(self, values: Weights, chances: Weights) -> None:
        budget.hold(len(values) * len(_RATES) * 8)
        budget.spend(60_000 + len(values) * len(_RATES) * 20)
        values, chances = values[chances > 0], chances[chances > 0]
        self.worst = max(-float(values.min()), 0.0)
        self._rates = _RATES / max(self.worst, float(values.max()) * 1e-6, 1e-280)
        powers = np.log(chances) - np.outer(self._rates, values)
        top = powers.max(axis=1)
        # log M(t), raised by more than its rounding.
        self._growth = top + np.log(np.exp(powers - top[:, None]).sum(axis=1)) + 1e-15 * (1 + abs(top))

    def reach(self, rounds: float, rarity: float) -> float:
        """A fall so deep that the chance of passing it within so many rounds is at most exp(-rarity)."""
        likely = ((rarity + rounds * np.maximum(self._growth, 0)) / self._rates).min()
        return min(float(likely), self.worst * rounds) * (1 + 1e-12)

    def rarity(self, fall: float, rounds: float) -> float:
        """At least how rare it is to fall so far within so many rounds."""
        with np.errstate(over="ignore"):
            return max(float((self._rates * fall - rounds * np.maximum(self._growth, 0)).max()), 0.0)

    def late_rarity(self, fall: float, rounds: float) -> float:
        """At least how rare it is to be down so far at any time after so many rounds."""
        with np.errstate(over="ignore"):
            return float((self._rates * fall - rounds * self._growth)[self._growth < 0].max(initial=0))

    def line(self, rounds: float, rarity: float) -> tuple[float, float]:
        """A margin and a slope: ever to fall by margin + n slope in n rounds has a chance of at most exp(-rarity)."""
        best = ((rarity + rounds * self._growth) / self._rates).argmin()
        return float(rarity / self._rates[best]), float(self._growth[best] / self._rates[best])


def lundberg_exponent(game: Game) -> float:
    """The t other than 0 at which M(t) is 1. It has the sign of the edge."""
    mean, chances = game.mean, game.chances
    sign = (mean > 0) - (mean < 0)
    values, edge = game.values * sign, abs(float(mean))
    budget.spend(62 * (15_000 + 60 * len(values)))
    if values.min() >= 0:
        return sign and sign * math.inf
    high, largest = 700 / -float(values.min()), float(abs(values).max())
    low = high * 1e-40
    with np.errstate(over="ignore"):
        for _ in range(62):
            rate = math.sqrt(low) * math.sqrt(high)
            powers = -rate * values
            if rate * largest > _SMALL_POWER:
                below = chances @ np.expm1(powers) < 0
            else:
                # The terms of first order would cancel and bury a slight edge, so their exact sum stands for them.
                below = chances @ (powers[:, None] ** _ORDERS @ _TAYLOR) < rate * edge
            low, high = (rate, high) if below else (low, rate)
    return sign * low


def wald_bounds(game: Game, rate: float, net: Any) -> tuple[Any, Any]:
    """Wald's bounds on the chance of ruin with no last round, low and high, from each of these net wins.

    `rate` is Lundberg's exponent. The martingale fixes the chance once the places where play ends are known, and each
    is within a pay of its barrier.
    """

    def ending(bottom: float, top: float) -> Any:
        if not rate:
            return np.ones_like(net) if top == math.inf else (top - net) / (top - bottom)
        with np.errstate(over="ignore"):
            short = np.expm1(-abs(rate) * (top - net)) / math.expm1(-abs(rate) * (top - bottom))
            return short * np.exp(-max(rate, 0) * (net - bottom))

    broke, goal = float(game.broke), float(game.goal)
    if math.isinf(rate):
        return np.zeros_like(net), np.full_like(net, rate < 0)
    return ending(float(game.pays[0]) - broke, goal), ending(-broke, goal + float(game.pays[-1]))


def lifetime(game: Game) -> float:
    """About how many rounds it takes for nearly every game to be decided. It is used only to estimate work."""
    values, chances = game.values, game.chances
    scale = float(abs(values).max()) or 1.0
    mean = float(chances @ values) / scale
    variance = max(float(chances @ (values / scale - mean) ** 2), 1e-30)
    room = min((float(game.broke) + float(game.goal)) / scale, 1e100) + math.sqrt(variance)
    rate = mean**2 / (2 * variance) + 5 * variance / room**2
    return 40 / rate + 2 * min(float(game.broke) / scale, 1e100) / (abs(mean) + variance / room)
