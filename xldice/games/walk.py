"""A bet with a bankroll and a goal, and the same as a walk on whole steps."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import compress
from operator import mul
from typing import NamedTuple, TypeVar

import numpy as np

from xldice import budget, exact, limits
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.values import shown
from xldice.errors import Impossible
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.lattice import shared_step

Result = TypeVar("Result")


class Game(NamedTuple):
    """A bet that is made round after round, until the player is broke or at the goal."""

    pays: list[Rational]
    """The net wins of one round, rising."""
    weights: Weights
    """Whole weights are kept as they are, since the rounding of a chance would be repeated at every round."""
    broke: Rational | float
    """The net loss at which play stops, or infinity."""
    goal: Rational | float
    """The net win at which play stops, or infinity."""
    bottomless: bool = False
    """Whether the bet is endless, and has rarer and greater losses than these."""

    @property
    def chances(self) -> Weights:
        return np.asarray(self.weights / self.weights.sum())

    @property
    def values(self) -> Weights:
        """The pays as floats."""
        budget.spend(5000 + len(self.pays) * 400)
        return np.array(self.pays, dtype=np.float64)

    @property
    def spacing(self) -> Fraction:
        """The gap between the net wins that a given number of rounds can bring: 36 for a single number at roulette."""
        budget.spend(len(self.pays) * 4000)
        return Fraction(shared_step([pay - self.pays[0] for pay in self.pays]) or 1)

    @property
    def mean(self) -> Fraction:
        budget.spend(len(self.pays) * 10_000)
        weights = list(map(Fraction, self.weights.tolist()))
        return Fraction(sum(map(mul, self.pays, weights)), sum(weights))

    @property
    def has_edge(self) -> bool:
        """Whether the mean is above 0. With weights that are not whole, it must be so by more than their rounding."""
        return bool(self.mean > (0 if self.weights.max() >= 1 else 1e-15 * (self.weights @ abs(self.values))))

    def with_pays(self, pays: Iterable[Rational]) -> "Game":
        """The same game with another pay in place of each. Equal pays are merged."""
        budget.spend(len(self.pays) * 10_000)
        merged: dict[Rational, float] = {}
        for pay, weight in zip(pays, self.weights.tolist(), strict=True):
            merged[pay] = merged.get(pay, 0) + weight
        rising = sorted(merged)
        return self._replace(pays=rising, weights=np.array([merged[pay] for pay in rising]))

    def restricted_to(self, holds: Callable[[Rational], bool]) -> "Game":
        """The same game with only the pays for which this holds."""
        kept = list(map(holds, self.pays))
        return self._replace(pays=list(compress(self.pays, kept)), weights=self.weights[np.array(kept, dtype=bool)])


def game_of(bet: Roll, bankroll: Rational | None, goal: Rational | None, *, unending: bool = False) -> Game:
    """The game of repeating a bet. The goal is a size of bankroll, or a net win if there is no bankroll.

    An `unending` game has no last round, and needs a bet that has a mean.
    """
    if bankroll is not None and bankroll < 0:
        raise Impossible(f"bankroll cannot be negative, but it is {shown(bankroll)}")
    if goal is not None and goal < (bankroll or 0):
        raise Impossible(
            f"goal is the bankroll to reach, so it cannot be {shown(goal)}, below the {shown(bankroll or 0)} that you "
            "start with: add the bankroll to the win that you want"
        )
    odds, cut = exact.odds(bet)
    wins = odds.numeric("a bet")
    if cut and unending and bankroll != 0 and wins.outcomes[0] < 0 < wins.outcomes[-1]:
        # This refuses a bet whose mean lies in the part that was cut off.
        exact.mean(bet)
    budget.hold(len(wins) * 200)
    budget.spend(len(wins) * 3000)
    return Game(
        list(wins.outcomes),
        wins.weights.astype(np.float64) if wins.whole and wins.total < 2**53 else wins.chances(),
        math.inf if bankroll is None else bankroll,
        math.inf if goal is None else goal - (bankroll or 0),
        bool(cut and wins.chances()[0] < limits.ENDLESS_TAIL),
    )


class Walk(NamedTuple):
    """A game as a random walk on whole steps. `total` is the sum of the weights."""

    moves: list[int]
    """The net wins of the bet, in steps, rising."""
    weights: Weights
    total: float
    broke: float
    """How many steps down the bankroll is gone."""
    goal: float
    """How many steps up the goal is reached, or infinity."""


def walk(game: Game) -> Walk:
    """The game measured in steps of the greatest common divisor of its pays."""
    step = shared_step(game.pays) or 1
    broke, goal = (math.inf if far == math.inf else math.ceil(Fraction(far) / step) for far in (game.broke, game.goal))
    moves = [pay // step for pay in game.pays]
    if max(moves[-1] - moves[0], broke, 0 if goal == math.inf else goal) > 1e305:
        budget.refuse()
    return Walk(moves, game.weights, float(game.weights.sum()), broke, goal)


def try_within(work: float, task: Callable[[], Result]) -> Result | None:
    """The task's result, or None if it takes more than this work.

    If less than that is left of the call's budget, it is refused instead: the method never depends on what came before.
    """
    fits = budget.current().left >= work
    try:
        with budget.Budget(work):
            return task()
    except budget.OverBudget:
        if not fits:
            raise
        return None
