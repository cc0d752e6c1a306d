"""Operators on two independent rolls."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from xldice import budget
from xldice.core.builtins.maths import ORDERING
from xldice.core.values import COMPARISONS
from xldice.exact.weights.distribution import (
    ENTRY_BYTES,
    Distribution,
    Weights,
    certain,
    compact,
    normalised,
    running,
    tabled,
    yes_or_no,
)
from xldice.exact.weights.precision import product_work, stays_whole

Rolled = TypeVar("Rolled")
PAIR_WORK = 450
# Whether each comparison holds when the left is lower, equal and higher.
HOLDS = {symbol: tuple(holds(side, 0) for side in (-1, 0, 1)) for symbol, holds in COMPARISONS.items()}


def _in_one_type(a: Distribution, b: Distribution, products: float) -> tuple[Distribution, Distribution]:
    """Both rolls in whole weights, if that many products of their weights are affordable, and else both in floats."""
    if a.whole and b.whole:
        each = product_work(a.bits, b.bits)
        if stays_whole(products * (each - 90), products * 100):
            return a, b
    return a.in_floats(), b.in_floats()


def pairwise(operation: Callable[[Any, Any], Any], a: Distribution, b: Distribution) -> Distribution:
    """The distribution of any operation, applied to every pair of outcomes."""
    fractions = Fraction in map(type, [*a.outcomes[:20], *b.outcomes[:20]])
    budget.hold(max(len(a), len(b)) * ENTRY_BYTES)
    long = any(type(end) is int and abs(end) >> 30 for end in (a.outcomes[0], a.outcomes[-1], b.outcomes[-1]))
    budget.spend(len(a) * len(b) * PAIR_WORK * (1 + 5 * fractions + 2 * long))
    a, b = _in_one_type(a, b, len(a) * len(b))
    merged: dict[Any, Any] = {}
    right = list(b.items())
    entry_bytes = ENTRY_BYTES + (a.bits + b.bits) / 8
    for left, left_weight in budget.paced(list(a.items())):
        for outcome, weight in right:
            result = operation(left, outcome)
            merged[result] = merged.get(result, 0) + left_weight * weight
        budget.hold(len(merged) * entry_bytes)
    return tabled(merged, a.total * b.total)


def _weights_below(roll: Distribution) -> Weights:
    """At each place, and one past the last, the weight of the outcomes before it."""
    return np.concatenate((np.zeros(1, dtype=roll.weights.dtype), running(roll.weights)))


def _weights_from(roll: Distribution) -> Weights:
    """At each place, and one past the last, the weight of the outcomes from it on."""
    return np.concatenate((running(roll.weights[::-1])[::-1], np.zeros(1, dtype=roll.weights.dtype)))


def _places(outcomes: Any, among: Any) -> tuple[Weights, Weights]:
    """For each outcome, how many of `among` are below it, and how many are not above it."""
    if isinstance(outcomes, range) and isinstance(among, range) and outcomes.step == among.step == 1:
        offset = max(-len(outcomes) - 1, min(len(among) + 1, outcomes.start - among.start))
        shifted = np.arange(offset, offset + len(outcomes), dtype=np.int64)
        return shifted.clip(0, len(among)), (shifted + 1).clip(0, len(among))
    fractions = Fraction in map(type, [*outcomes[:20], *among[:20]])
    budget.hold(len(outcomes) * 100)
    budget.spend(len(outcomes) * (2 + len(among).bit_length()) * (1000 if fractions else 100))
    lower = [bisect_left(among, outcome) for outcome in outcomes]
    same = [place < len(among) and among[place] == outcome for place, outcome in zip(lower, outcomes, strict=True)]
    return np.array(lower), np.array(lower) + np.array(same)


def versus(a: Distribution, b: Distribution) -> tuple[list[Any], list[bool]]:
    """The weights of `a` being lower than, equal to and higher than `b`, and whether each can happen."""
    if len(a) > len(b):
        weights, possible = versus(b, a)
        return weights[::-1], possible[::-1]
    a, b = _in_one_type(a.numeric(ORDERING), b.numeric(ORDERING), 3 * len(a))
    budget.spend(15_000 + len(b) * (120 + b.bits / 10 if b.whole else 30))
    lower, upper = _places(a.outcomes, b.outcomes)
    ties = upper > lower
    weights = [
        (a.weights * _weights_from(b)[upper]).sum(),
        (a.weights[ties] * b.weights[lower[ties]]).sum(),
        (a.weights * _weights_below(b)[lower]).sum(),
    ]
    return weights, [a.outcomes[0] < b.outcomes[-1], bool(ties.any()), a.outcomes[-1] > b.outcomes[0]]


def compare(comparison: str, a: Distribution, b: Distribution) -> Distribution:
    """The distribution of a comparison of two rolls, as 1 or 0."""
    if comparison in ("=", "<>") and (a.numbers < len(a) or b.numbers < len(b)):
        budget.spend((len(a) + len(b)) * 500)
        ranks = {outcome: rank for rank, outcome in enumerate([*a.outcomes, *b.outcomes])}
        a, b = a.mapped(ranks.__getitem__), b.mapped(ranks.__getitem__)
    weights, possible = versus(a, b)
    holds = HOLDS[comparison]
    yes, no = (sum(w for w, side in zip(weights, holds, strict=True) if side == wanted) for wanted in (True, False))
    sides = {side for side, can in zip(holds, possible, strict=True) if can}
    return yes_or_no(yes, no, can_be=(True in sides, False in sides))


def passing(roll: Distribution, comparison: str, target: Any) -> Distribution:
    """The distribution of a comparison of a roll of numbers with one target, as 1 or 0."""
    budget.spend(6000 + len(roll) * (50 + roll.bits / 20 if roll.whole else 2))
    size = len(roll)
    lower = bisect_left(roll.outcomes, target)
    upper = lower + (lower < size and roll.outcomes[lower] == target)
    weights, possible = [0 * roll.total] * 2, [False, False]
    for holds, start, stop in zip(HOLDS[comparison], (0, lower, upper), (lower, upper, size), strict=True):
        if start < stop:
            some = roll.weights[start:stop]
            weights[holds] += sum(some.tolist()) if roll.whole else some.sum()
            possible[holds] = True
    return yes_or_no(weights[1], weights[0], can_be=(possible[1], possible[0]))


def passing_each(roll: Distribution, comparison: str, targets: Sequence[Any]) -> tuple[Weights, Weights]:
    """As `passing`, for many targets. Gives the weights, and whether each can happen.

    Both arrays have a row for failing and a row for passing, and a column for each target.
    """
    budget.spend(15_000 + len(roll) * (120 + roll.bits / 10 if roll.whole else 30))
    lower, upper = _places(targets, roll.outcomes)
    ties = upper > lower
    sides = (_weights_below(roll)[lower], np.where(ties, roll.weights[upper - 1], 0), _weights_from(roll)[upper])
    weights, possible = np.zeros((2, len(targets)), roll.weights.dtype), np.zeros((2, len(targets)), bool)
    for holds, side, can in zip(HOLDS[comparison], sides, (lower > 0, ties, upper < len(roll)), strict=True):
        weights[int(holds)] += side
        possible[int(holds)] |= can
    return weights, possible


def truth(roll: Distribution) -> Distribution:
    """The distribution of a roll as a condition: 1 unless it is 0."""
    return roll if roll.outcomes == range(2) else passing(roll.numeric("a condition"), "<>", 0)


def clamped(roll: Distribution, bound: Any, *, is_floor: bool) -> Distribution:
    """The distribution of the higher of a roll and `bound` if that is a floor, and else of the lower."""
    outcomes, size = roll.outcomes, len(roll)
    place = bisect_right(outcomes, bound) if is_floor else bisect_left(outcomes, bound)
    kept, moved = (slice(place, size), slice(place)) if is_floor else (slice(place), slice(place, size))
    if not (left := outcomes[kept]):
        return certain(bound)
    if len(left) == size:
        return roll
    budget.hold(size * 50)
    budget.spend(6000 + size * (100 + roll.bits / 20))
    there = roll.weights[moved].sum(keepdims=True)
    if is_floor:
        return Distribution(compact([bound, *left]), np.concatenate((there, roll.weights[kept])), roll.total)
    return Distribution(compact([*left, bound]), np.concatenate((roll.weights[kept], there)), roll.total)


def higher(a: Distribution, b: Distribution) -> Distribution:
    """The higher of two rolls."""
    floor = max(a.outcomes[0], b.outcomes[0])
    if a.outcomes == b.outcomes:
        outcomes = a.outcomes
    else:
        budget.hold((len(a) + len(b)) * ENTRY_BYTES)
        budget.spend((len(a) + len(b)) * 500)
        outcomes = compact(sorted(outcome for outcome in {*a.outcomes, *b.outcomes} if outcome >= floor))
    a, b = _in_one_type(a, b, 2 * len(outcomes))
    budget.hold(len(outcomes) * (100 + (a.bits + b.bits) / 4))
    budget.spend(30_000 + len(outcomes) * (500 if a.whole else 80))
    (a_lower, a_upper), (b_lower, b_upper) = _places(outcomes, a.outcomes), _places(outcomes, b.outcomes)
    a_here = np.where(a_upper > a_lower, a.weights[a_upper - 1], 0)
    b_here = np.where(b_upper > b_lower, b.weights[b_upper - 1], 0)
    weights = a_here * _weights_below(b)[b_upper] + b_here * _weights_below(a)[a_lower]
    return Distribution(outcomes, weights, a.total * b.total) if a.whole else normalised(outcomes, weights)


def by_doubling(join: Callable[[Rolled, Rolled], Rolled], roll: Rolled, times: int) -> Rolled:
    """Exponentiation by squaring: `times` copies of a roll joined into one, in about log2(times) joins."""
    joined = roll
    for bit in bin(times)[3:]:
        joined = join(joined, joined)
        if bit == "1":
            joined = join(joined, roll)
    return joined
