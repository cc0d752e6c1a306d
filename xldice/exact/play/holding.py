"""Best play of `hold`, by backward induction: one pass a throw over all the hands that can be held.

A *full* hand has all the dice, and a *held* hand is any part of one. Hands are numbered by size, and within a size by
their lowest dice, which is the order that settles ties.

A held hand's mean is the mean, over one more die, of the larger hands. A hand's best part is the hand itself, or the
best part of a hand with one die fewer.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, combinations_with_replacement
from typing import Any

import numpy as np

from xldice import budget, limits
from xldice.core.choices import TIE, Decision, Hold, Situation, large, worth
from xldice.core.values import Hand, whole
from xldice.errors import TooBig
from xldice.exact.evaluation import value_of, values_of
from xldice.exact.kernels import dice as kernels
from xldice.exact.play.single import judge
from xldice.exact.process.routines import prepared_part, recurring_with
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Distribution, Weights, tabled, yes_or_no
from xldice.exact.weights.joint import EXACT_FLOATS
from xldice.exact.weights.mixture import cases_of, over

_PASS_WORK, _CELL_WORK = 40_000, 40


def never_recurs(hold: Hold) -> bool:
    """Whether a hold's payoff never leads back to it, so that only the hold and its own choice call each other."""
    return len(recurring_with(hold)) == 2


def _growth_tables(faces: int, dice: int) -> list[Weights]:
    """For each size short of a full hand, a table by hand and face of the hand with one more die of that face."""
    every = np.arange(faces)
    tables, is_last = [every[None]], every[None] >= 0
    for _ in range(1, dice):
        # Each hand is a smaller one and a last die, which is as high as any in it.
        parents, highest = is_last.nonzero()
        is_last = every >= (highest := highest[:, None])
        places = is_last.cumsum().reshape(-1, faces) - 1
        # A lower face joins the hand without its last die, and then that die is put back.
        tables.append(np.where(is_last, places, places[tables[-1][parents], highest]))
    return tables[:dice]


class Holding:
    """The best play of one `hold`, for one number of dice and one value of each name around it."""

    def __init__(self, roll: Roller, hold: Hold, dice: Any, around: Sequence[Any]) -> None:
        self._roll, self._hold, self._dice = roll, hold, whole(dice, "the number of dice", 0)
        self._scope = {name.name: value for name, value in zip(hold.parameters[3:], around, strict=True)}
        die = kernels.rolled(value_of(hold.die, self._scope))
        assert isinstance(die, Distribution)
        self._die, self._faces = die, die.outcomes
        faces, most = len(self._faces), min(dice, len(self._faces))
        held = math.comb(dice + faces, most if most < 1000 else 1000)
        if held > limits.SITUATIONS:
            raise TooBig(
                f"hold of {large(dice)} dice with {faces:,} faces has {'over ' * (most > 1000)}{large(held)} "
                f"situations a throw, and the limit is {limits.SITUATIONS:,}: "
                "use fewer dice, or give the faces that count alike one name"
            )
        full_hands = math.comb(dice + faces - 1, dice)
        self._pass_work = (dice + 1) * _PASS_WORK + (held - full_hands) * faces * _CELL_WORK
        budget.hold(max((held - full_hands) * faces * 8, full_hands * (100 + 8 * dice)))
        budget.spend(self._pass_work + full_hands * (300 + 20 * dice))
        self._growth = _growth_tables(faces, dice)
        self._starts = list(accumulate([0, *map(len, self._growth), full_hands]))
        self._hands = [hand[::-1] for hand in combinations_with_replacement(self._faces, dice)]
        self._payoffs = [] if hold.payoff.random else values_of(hold.payoff, self._scope, hold.bound, self._hands)
        self._means: Weights | None = None
        """For each full hand, with as many throws left as have been solved: its mean, and that with no signs."""
        self._throws: list[tuple[Weights, Weights]] = []
        """For 1 throw left, 2 and so on: the mean of each held hand, and the best one for each full hand."""
        self._all_parts: list[Hand] = []
        self._decisions: dict[int, dict[Hand, Decision]] = {}

    def _final_means(self) -> Weights:
        """The mean payoff of each full hand, and under it the absolute value of that."""
        hold = self._hold
        if self._payoffs:
            worths = {outcome: float(worth(outcome, hold.choice.aim)) for outcome in dict.fromkeys(self._payoffs)}
            means = np.array([worths[outcome] for outcome in self._payoffs])
        else:
            mean = judge(hold.payoff, hold.choice.aim)
            means = np.array([mean(self._scope | {hold.bound: hand}) for hand in budget.paced(self._hands)])
        return np.array([means, abs(means)])

    def _held_sums(self, full: Weights, weights: Weights) -> list[Weights]:
        """By size from 0, for each held hand: the weighted sum of `full` over the full hands that it can become."""
        by_size = [full]
        for larger in reversed(self._growth):
            by_size.append(by_size[-1].take(larger, axis=-1).dot(weights))
        return by_size[::-1]

    def _solve(self, left: int) -> None:
        """Finds the best holds for up to `left` throws left."""
        more = max(0, left - len(self._throws))
        budget.spend(more * 2 * self._pass_work)
        budget.hold(left * (500 + self._starts[-1] * 16))
        if self._means is None:
            self._means = self._final_means()
        for _ in range(more):
            held = np.concatenate(self._held_sums(self._means, self._die.chances()), axis=1)
            chosen = self._best_parts(held[0] - TIE / 2 * held[1], held[0] + TIE / 2 * held[1])
            self._throws.append((held[0], chosen))
            self._means = held.take(chosen, axis=1)

    def _best_parts(self, lows: Weights, highs: Weights) -> Weights:
        """For each full hand, its first part whose mean may be the highest. Each mean lies between its two bounds."""
        enough, chosen = lows[:1], np.zeros(1, np.intp)
        for larger, start, stop in zip(self._growth, self._starts[1:], self._starts[2:], strict=False):
            hands, faces = larger.ravel(), larger.shape[1]
            smaller, enough = enough.repeat(faces), lows[start:stop].copy()
            np.maximum.at(enough, hands, smaller)
            offered, chosen = chosen.repeat(faces), np.arange(start, stop)
            np.minimum.at(chosen, hands, np.where(highs[offered] >= enough[hands], offered, stop))
        return chosen

    def decision(self, hand: Hand, left: int) -> Decision:
        """The dice to hold from a full hand, with `left` throws left."""
        if left not in self._decisions:
            self._solve(left)
            budget.spend(self._pass_work + self._starts[-1] * (1200 + 20 * self._dice))
            means, chosen = self._throws[left - 1]
            self._all_parts = self._all_parts or [
                part[::-1]
                for size in range(self._dice + 1)
                for part in combinations_with_replacement(self._faces, size)
            ]
            others = [None if x == -math.inf else x for x in self._second_best_means(means, chosen).tolist()]
            made = map(Decision, [self._all_parts[x] for x in chosen.tolist()], means[chosen].tolist(), others)
            self._decisions[left] = dict(zip(self._hands, made, strict=True))
        return self._decisions[left][hand]

    def _second_best_means(self, means: Weights, chosen: Weights) -> Weights:
        """For each full hand, the highest mean among its parts other than the one chosen."""
        ranked = np.append(np.argsort(-means, kind="stable"), len(means))
        ranks, none = np.argsort(ranked), len(means)
        first, second = ranks[:1], np.array([none])
        for larger, start, stop in zip(self._growth, self._starts[1:], self._starts[2:], strict=False):
            hands, faces, own = larger.ravel(), larger.shape[1], ranks[start:stop]
            firsts, seconds, first = first.repeat(faces), second.repeat(faces), own.copy()
            np.minimum.at(first, hands, firsts)
            second = np.where(own == first, none, own)
            np.minimum.at(second, hands, np.where(firsts == first[hands], seconds, firsts))
        return np.append(means, -math.inf).take(ranked[np.where(ranked[first] == chosen, second, first)])

    def _thrown(self, held: Weights, weights: Weights, total: Any) -> Weights:
        """The weight of each full hand, from that of each held one. Every die multiplies the total, thrown or not."""
        hands = held[:1]
        for size, larger in enumerate(self._growth, 1):
            thrown, hands = np.outer(hands, weights), held[self._starts[size] : self._starts[size + 1]] * total**size
            np.add.at(hands, larger.ravel(), thrown.ravel())
        return hands

    def _last_hands(self, left: int, weights: Weights, total: Any, *, as_indicator: bool = False) -> Weights:
        """The weight of each full hand at the end of best play. With `as_indicator`, only whether it is 0 counts."""
        held = np.zeros(self._starts[-1], weights.dtype)
        held[0] = 1
        for _, chosen in reversed(self._throws[:left]):
            hands, held = self._thrown(held, weights, total), np.zeros_like(held)
            np.add.at(held, chosen, hands > 0 if as_indicator else hands)
        return self._thrown(held, weights, total)

    def _ways_to_succeed(self, left: int) -> int:
        """The ways for a payoff of 1 or 0 to be 1 under best play. Floats must be able to count all the ways.

        It does not matter here how ties are settled, so no choices are kept.
        """
        weights, total = np.array(self._die.weights.tolist(), float), self._die.total
        ways, *by_size = self._held_sums(np.array(self._payoffs, float), weights)
        for _ in range(left):
            for size, larger in enumerate(self._growth, 1):
                # Every die multiplies the ways, thrown or not.
                smaller, ways = ways, by_size[size - 1] * float(total**size)
                np.maximum.at(ways, larger.ravel(), smaller.repeat(len(weights)))
            ways, *by_size = self._held_sums(ways, weights)
        return int(ways[0])

    def outcomes(self, left: int) -> Distribution:
        """The distribution of the payoff under best play, with `left` throws after the first."""
        die, thrown = self._die, self._dice * (left + 1)
        budget.spend(2 * (left + 1) * self._pass_work + 300 * len(self._hands))
        bits, cells = thrown * math.log2(die.total), (left + 1) * self._starts[-1] * len(die)
        fits_floats = die.whole and 2 ** min(bits, 60) < EXACT_FLOATS / 2
        if fits_floats and set(self._payoffs) == {0, 1}:
            ways = self._ways_to_succeed(left)
            return yes_or_no(ways, die.total**thrown - ways)
        self._solve(left)
        if fits_floats:
            total, found = die.total**thrown, self._last_hands(left, die.weights.astype(float), die.total)
            possible = (found := found.astype(np.int64)) > 0
        elif die.whole and precision.stays_whole(cells * 2 * precision.product_work(bits), 0, cells * bits / 7):
            total, found = die.total**thrown, self._last_hands(left, die.weights, die.total)
            possible = found > 0
        else:
            total, found = 1.0, self._last_hands(left, die.chances(), 1)
            with np.errstate(over="ignore"):
                possible = self._last_hands(left, np.ones(len(die)), 1, as_indicator=True) > 0
        weights: dict[Any, Any] = {}
        for outcome, weight, can in zip(self._payoffs or self._hands, found.tolist(), possible.tolist(), strict=True):
            if can:
                weights[outcome] = weights.get(outcome, 0) + weight
        if self._payoffs:
            return tabled(weights, total)
        payoff, name = prepared_part(self._hold.payoff), self._hold.bound
        return over(cases_of(tabled(weights, total)), lambda hand: self._roll(payoff, self._scope | {name: hand}))


def outcomes(roll: Roller, hold: Hold, situation: Situation) -> Distribution:
    """The distribution of a hold's payoff, from the first throw on."""
    _, dice, left, *around = situation
    return Holding(roll, hold, dice, around).outcomes(left)
