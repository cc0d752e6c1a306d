"""The distribution of one roll, and the ways to build one."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xldice import budget
from xldice.core.builtins.maths import negate
from xldice.core.numbers import Rational, plain
from xldice.core.records import SYMBOLIC, Record, not_a_number
from xldice.core.values import in_order
from xldice.exact.weights.precision import product_work

Weights = NDArray[Any]
"""An array of weights, or of the codes or places that go with them."""
Chance = Rational | float
ENTRY_BYTES = 150
"""What an outcome costs while it is the key of a dictionary."""


class Distribution:
    """A discrete probability distribution, which is never changed once made.

    `outcomes` are all that can happen, even where a float weight has underflowed to 0: numbers rising, then labels,
    then records.

    `weights` are Python integers out of an integer `total`, and then it is `whole`. Otherwise they are floats out of
    1.0.
    """

    __slots__ = ("outcomes", "total", "weights", "whole")

    def __init__(self, outcomes: Sequence[Any], weights: Weights, total: Any) -> None:
        self.outcomes, self.weights, self.total = outcomes, weights, total
        self.whole = type(total) is int

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def bits(self) -> int:
        """The length of a weight in bits, for pricing work."""
        return int(self.total.bit_length()) if self.whole else 30

    @property
    def uniform(self) -> bool:
        return self.whole and bool(self.total == len(self.outcomes))

    @property
    def numbers(self) -> int:
        """How many of the outcomes are numbers."""
        if type(self.outcomes[-1]) not in SYMBOLIC:
            return len(self.outcomes)
        return bisect_left(self.outcomes, True, key=lambda outcome: type(outcome) in SYMBOLIC)

    @property
    def held_bytes(self) -> float:
        last = self.outcomes[-1]
        outcome = 0 if type(self.outcomes) is range else 100 + 8 * len(last) if type(last) is tuple else 100
        outcome += 300 * (type(last) is Record)
        return len(self.outcomes) * (8 + self.whole * (32 + self.bits / 7) + outcome)

    def items(self) -> Iterable[tuple[Any, Any]]:
        return zip(self.outcomes, self.weights.tolist(), strict=True)

    def share(self, weight: Any) -> Chance:
        """A weight as a chance: a fraction if the weights are whole."""
        return Fraction(weight, self.total) if self.whole else float(weight)

    def chances(self, weights: Weights | None = None) -> Weights:
        """Its weights, or others on the same scale, as probabilities."""
        weights = self.weights if weights is None else weights
        if not self.whole:
            return weights
        if self.total < 2**53:
            return weights.astype(np.float64) / float(self.total)
        budget.spend(len(weights) * 2 * product_work(self.bits))
        return np.array(weights / self.total, dtype=np.float64)

    def in_floats(self) -> "Distribution":
        return Distribution(self.outcomes, self.chances(), 1.0) if self.whole else self

    def numeric(self, use: str) -> "Distribution":
        """Itself, or a refusal if it can give a label or a record. `use` says what needed a number."""
        if type(last := self.outcomes[-1]) in SYMBOLIC:
            raise not_a_number(last, use)
        return self

    def mapped(self, change: Callable[[Any], Any]) -> "Distribution":
        """The distribution of a function of the outcome."""
        budget.hold(len(self) * ENTRY_BYTES)
        budget.spend(len(self) * (400 + self.bits / 20))
        merged: dict[Any, Any] = {}
        for outcome, weight in self.items():
            changed = change(outcome)
            merged[changed] = merged.get(changed, 0) + weight
        return tabled(merged, self.total)

    def where(self, kept: Sequence[bool]) -> "Distribution":
        """The conditional distribution, given that the outcome is one of those marked True."""
        budget.spend(len(self) * 150)
        weights = self.weights[np.array(kept, dtype=bool)]
        outcomes = compact([outcome for outcome, keep in zip(self.outcomes, kept, strict=True) if keep])
        return reduced(outcomes, weights, weights.sum()) if self.whole else normalised(outcomes, weights)

    def negated(self) -> "Distribution":
        outcomes = self.outcomes
        if type(outcomes[-1]) in SYMBOLIC:
            return self.mapped(negate.meaning)
        if isinstance(outcomes, range):
            return Distribution(range(-outcomes[-1], 1 - outcomes[0], outcomes.step), self.weights[::-1], self.total)
        budget.spend(len(self) * 600)
        return Distribution([-outcome for outcome in reversed(outcomes)], self.weights[::-1], self.total)


def wholes(weights: Sequence[int]) -> Weights:
    """An array of Python integers, which cannot overflow."""
    return np.array(weights, dtype=object)


_ONE = wholes([1])


def certain(outcome: Any) -> Distribution:
    """The distribution with one outcome."""
    return Distribution(range(outcome, outcome + 1) if type(outcome) is int else [outcome], _ONE, 1)


def evenly(outcomes: range) -> Distribution:
    """The uniform distribution."""
    size = (outcomes.stop - outcomes.start) // outcomes.step
    budget.hold(size * 16)
    budget.spend(size * 10)
    return Distribution(outcomes, _ONE.repeat(size), size)


def yes_or_no(yes: Any, no: Any, *, can_be: tuple[bool, bool] = (True, True)) -> Distribution:
    """The distribution of an event, from the weights of 1 and of 0.

    `can_be` says whether each is possible, since a float weight of 0 may have underflowed.
    """
    if not (can_be[0] and can_be[1]):
        return certain(int(can_be[0]))
    if isinstance(yes, float):
        return normalised(range(2), np.array([no, yes]))
    shared = math.gcd(yes, no)
    return Distribution(range(2), wholes([no // shared, yes // shared]), (yes + no) // shared)


def normalised(outcomes: Sequence[Any], weights: Weights) -> Distribution:
    """A distribution from floats on any scale. Dividing by their sum stops rounding from drifting over many steps."""
    total = weights.sum()
    if total <= 0:
        budget.refuse()
    return Distribution(outcomes, weights / total, 1.0)


def reduced(outcomes: Sequence[Any], weights: Weights, total: int) -> Distribution:
    """A distribution from whole weights, put in their lowest terms."""
    if total.bit_length() > 2000:
        budget.spend(total.bit_length() ** 2 / 200)
    shared = math.gcd(total, *weights.tolist())
    return Distribution(outcomes, weights // shared if shared > 1 else weights, total // shared)


def compact(outcomes: list[Any]) -> Sequence[Any]:
    """Rising outcomes, as a range if they are consecutive whole numbers."""
    first, last = outcomes[0], outcomes[-1]
    if type(first) is type(last) is int and last - first == len(outcomes) - 1 and Fraction not in map(type, outcomes):
        return range(first, last + 1)
    return outcomes


def tabled(weights: dict[Any, Any], total: Any) -> Distribution:
    """A distribution from the weight of each outcome, in any order."""
    kinds = set(map(type, weights))
    budget.spend(len(weights) * (4000 if Fraction in kinds or Record in kinds else 500) + 3000)
    if Record in kinds or tuple in kinds:
        outcomes = in_order(weights)
    elif Fraction in kinds or (str in kinds and len(kinds) > 1):
        # Fractions compare slowly, so their floats decide wherever they can.
        outcomes = sorted(weights, key=lambda outcome: (math.inf if type(outcome) is str else float(outcome), outcome))
    else:
        outcomes = sorted(weights)
    column = [weights[outcome] for outcome in outcomes]
    if type(total) is int:
        return reduced(compact(outcomes), wholes(column), total)
    return Distribution(compact(outcomes), np.array(column, dtype=np.float64), 1.0)


def from_chances(chances: dict[Any, Any]) -> Distribution:
    """A distribution from the weight of each outcome, on any scale. They are all exact, or all floats."""
    if isinstance(next(iter(chances.values())), float):
        rough = tabled(chances, 1.0)
        return normalised(rough.outcomes, rough.weights)
    common = common_denominator(chances.values())
    scaled = {outcome: chance.numerator * (common // chance.denominator) for outcome, chance in chances.items()}
    return tabled(scaled, sum(scaled.values()))


def common_denominator(numbers: Iterable[Rational]) -> int:
    """The least common denominator. It charges for scaling each of the numbers by it as well."""
    denominators = [number.denominator for number in numbers]
    common = least_multiple(denominators)
    budget.hold(len(denominators) * common.bit_length() / 7)
    budget.spend(len(denominators) * 2 * product_work(common.bit_length(), max(denominators).bit_length()))
    return common


def least_multiple(numbers: Iterable[int]) -> int:
    common = 1
    for number in set(numbers):
        budget.spend(3 * product_work(common.bit_length(), number.bit_length()))
        common = math.lcm(common, number)
    return common


def running(weights: Weights) -> Weights:
    """Running totals. Floats are compensated for what each addition rounds away, so long tables keep their digits."""
    totals = weights.cumsum()
    if weights.dtype != object and len(weights) > 2:
        before, after = totals[:-1], totals[1:]
        added = after - before
        totals[1:] += ((before - (after - added)) + (weights[1:] - added)).cumsum()
    return totals


def spaced(first: Rational, step: Rational, size: int) -> Sequence[Rational]:
    """An arithmetic sequence of `size` numbers, as a range if they are whole."""
    if type(first) is type(step) is int and abs(first) + step * size < 2**62:
        return range(first, first + step * (size - 1) + 1, step)
    first, last = plain(first), plain(first + step * (size - 1))
    if isinstance(first, int) and isinstance(last, int) and step.denominator == 1:
        return range(first, last + 1, step.numerator)
    budget.hold(size * ENTRY_BYTES)
    budget.spend(size * 2500)
    unit = math.lcm(first.denominator, step.denominator)
    start, stride = int(first * unit), int(step * unit)
    return [plain(Fraction(start + stride * index, unit)) for index in range(size)]
