"""The distribution, chances and moments of a whole roll, with `given` applied and endless parts followed far enough."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.builtins import powers
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.core.values import Outcome, shown
from xldice.errors import BadValue, Impossible, TooBig
from xldice.exact import engine
from xldice.exact.answers import moments, tail_bound
from xldice.exact.answers.ways import equally_likely_rolls
from xldice.exact.plan.prepare import prepared
from xldice.exact.weights import operators, precision
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import Chance, Distribution
from xldice.exact.weights.precision import CUTS, MARGIN, Precision, TooShallowError, product_work

Answer = TypeVar("Answer")
# No label of a user's can be this one, since a cell's text is stripped.
_RULED_OUT = " ruled out "
_EXTRA_CARE = limits.SECOND / 2
# A roll of this many nodes has too many parts for each to keep whole numbers at length.
_NODES_A_PART = 8


class Odds(NamedTuple):
    roll: Distribution
    cut: float
    """The chance that each endless part left out. It is 0 for a finite roll."""


def _unconditioned(root: Node) -> Node:
    """The root with `given` as an `if`, which gives `_RULED_OUT` where the condition fails."""
    if isinstance(root, tree.Let):
        return tree.Let(root.name, root.value, _unconditioned(root.body))
    assert isinstance(root, tree.Given)
    return tree.If(root.condition, root.roll, tree.Constant(_RULED_OUT))


def _never_holds() -> Impossible:
    return Impossible('the condition after "given" never holds')


def planned(root: Node) -> Node:
    """The tree that the engine rolls: with `given` as an `if`, and its `let`s prepared."""
    if not root.has_let and not isinstance(root, tree.Given):
        return root
    return remembered(
        (planned, root), lambda: prepared(_unconditioned(root) if tree.is_conditioned(root) else root), root.length
    )


def _rolled(roll: Roll) -> Distribution:
    with precision.among(roll.root.length / _NODES_A_PART):
        return engine.roll(planned(roll.root), roll.parameters)


def _conditioned(roll: Roll) -> tuple[Distribution, Chance]:
    """The distribution, and the chance that the condition after `given` holds."""
    rolled = _rolled(roll)
    if not tree.is_conditioned(roll.root):
        return rolled, 1
    budget.spend(len(rolled) * 100)
    kept = [outcome != _RULED_OUT for outcome in rolled.outcomes]
    weights, now = rolled.weights[np.array(kept)], precision.current()
    holds = rolled.share(weights.sum()) if any(kept) else 0
    if now.followed.is_cut and needs_depth(holds, now.cut):
        raise TooShallowError
    if not any(kept):
        raise _never_holds()
    if not rolled.whole and not now.followed.is_cut and weights.min() < 1e-305 and holds < 1e-8:
        # Chances that have underflowed would matter once they are divided by so small a one.
        return _in_whole_numbers(lambda: _conditioned(roll))
    return rolled.where(kept), holds


def _distribution(roll: Roll) -> Distribution:
    return _conditioned(roll)[0]


def _with_precision(now: Precision, task: Callable[[], Answer]) -> Answer:
    """Runs a task at this precision, under a default budget if the caller has set none."""
    with now:
        if budget.is_counting():
            return task()
        with budget.Budget(limits.UNCOUNTED_WORK):
            return task()


def _in_whole_numbers(task: Callable[[], Answer]) -> Answer:
    return _with_precision(Precision(whole=True), task)


def _at_each_cut(task: Callable[[], Answer], cuts: tuple[float, ...] = CUTS) -> Iterator[tuple[Answer, Precision]]:
    """The task's answer and its precision, at each cut that is deep enough. A finite roll has one answer."""
    answered = False
    for cut in cuts:
        try:
            answer = _with_precision(now := Precision(cut), task)
        except TooShallowError:
            continue
        answered = True
        yield answer, now
        if not now.followed.is_cut:
            return
    if not answered:
        raise Impossible('the condition after "given", or the stop of a loop, never holds or is too rare to be weighed')


def _cut_used(now: Precision) -> float:
    return now.cut if now.followed.is_cut else 0.0


def odds(roll: Roll, cuts: tuple[float, ...] = CUTS) -> Odds:
    """A roll's distribution, at the first of the cuts that is deep enough for its conditions and loops."""
    found, now = next(_at_each_cut(lambda: _distribution(roll), cuts))
    return Odds(found, _cut_used(now))


def needs_depth(chance: Chance, cut: float) -> bool:
    """Whether a chance is so near the cut that some of its digits may be wrong."""
    return chance < cut * MARGIN


def _chances_deep_enough(task: Callable[[], list[float]]) -> list[float]:
    """The chances that a task gives. While one is too near the cut, the roll is followed deeper, if that is cheap."""
    tries = _at_each_cut(task)
    found, now = next(tries)
    with suppress(TooBig, StopIteration), budget.Budget(_EXTRA_CARE):
        while needs_depth(min(found), _cut_used(now)):
            found, now = next(tries)
    return found


def chance(event: Roll) -> float:
    """The chance that a roll gives 1. Refuses one that can give anything but 1 or 0."""

    def share() -> list[float]:
        roll = _distribution(event)
        for outcome in reversed(roll.outcomes):
            if outcome not in (0, 1):
                raise BadValue(f"this is no event, since it can give {shown(outcome)}: add a comparison, as in 2d6>=7")
        return [float(roll.weights[-1] / roll.weights.sum()) if roll.outcomes[-1] else 0.0]

    return _chances_deep_enough(share)[0]


def versus(first: Roll, second: Roll) -> list[float]:
    """The chances that the first roll is higher than, equal to and lower than the second."""

    def shares() -> list[float]:
        weights, _ = operators.versus(_distribution(first), _distribution(second))
        return [float(weight / sum(weights)) for weight in reversed(weights)]

    return _chances_deep_enough(shares)


def _moments(roll: Roll, with_variance: bool) -> tuple[moments.Moments, Chance]:
    """The moments at the present precision, and the chance that the condition after `given` holds."""
    roll.refuse_records()
    if tree.is_conditioned(roll.root):
        found, holds = _conditioned(roll)
        return moments.of_table(found), holds
    with precision.among(roll.root.length / _NODES_A_PART):
        return moments.MomentFinder(with_variance=with_variance).of(planned(roll.root), roll.parameters), 1


def _moments_deep_enough(roll: Roll, with_variance: bool) -> tuple[moments.Moments, float]:
    """The moments at the first cut that leaves out too little to show in them, and that cut."""
    cuts, fallback = CUTS, None
    while cuts:
        try:
            with budget.Budget(_EXTRA_CARE) if fallback else nullcontext():
                (found, holds), now = next(_at_each_cut(lambda: _moments(roll, with_variance), cuts))
        except TooBig:
            if fallback:
                return fallback
            raise
        if not now.followed.is_cut:
            return found, 0.0
        left_out = tail_bound.log_left_out(roll, now, power=1 + with_variance) - math.log(holds)
        if left_out == math.inf:
            break
        size = _log(found.variance if with_variance else abs(found.mean) + Fraction(found.rounding * 1e13))
        if left_out <= size + math.log(1e-13):
            return found, now.cut
        # An answer of 0, or next to it, is right to a cell's digits already, but a deeper cut may find its own.
        fallback = (found, now.cut) if left_out <= max(size + math.log(1e-12), math.log(1e-15)) else None
        enough = math.log(now.cut) + size + math.log(1e-13) - left_out if size > -math.inf else 0
        cuts = tuple(cut for cut in CUTS if cut < now.cut and (math.log(cut) <= enough or cut == CUTS[-1]))
    if fallback:
        return fallback
    raise Impossible("the answer does not settle as this endless roll is followed further, so it may be infinite")


def _log(number: Fraction) -> float:
    return math.log(number.numerator) - math.log(number.denominator) if number > 0 else -math.inf


def mean(roll: Roll) -> Fraction:
    """A roll's mean: exact where that is cheap, and otherwise good to about 1e-13."""
    found, cut = _moments_deep_enough(roll, with_variance=False)
    if not found.rounding or abs(found.mean) > found.rounding * 1e13:
        return found.mean
    # Wins and losses nearly cancel, so floats have few digits left.
    if not cut:
        with suppress(TooBig), budget.Budget(6 * _EXTRA_CARE):
            return _exact_mean(roll)
    return found.mean if abs(found.mean) > 4 * found.rounding else Fraction(0)


def variance(roll: Roll) -> Fraction:
    return _moments_deep_enough(roll, with_variance=True)[0].variance


def mean_and_variance(roll: Roll) -> tuple[Fraction, Fraction]:
    """Both from one pass. The mean is only as good as the variance needs, so near 0 it may have few digits."""
    return _moments_deep_enough(roll, with_variance=True)[0][:2]


def fraction(roll: Roll) -> Fraction:
    """A roll's exact mean. Refuses a roll that rounds a number on its way."""
    with powers.unrounded():
        return _exact_mean(roll)


def _exact_mean(roll: Roll) -> Fraction:
    return _in_whole_numbers(lambda: _moments(roll, with_variance=False))[0].mean


def ways(roll: Roll) -> dict[Outcome, int]:
    """For each outcome, how many of the equally likely rolls give it."""

    def counted() -> dict[Any, int]:
        rolls, found = equally_likely_rolls(roll.root, roll.parameters), _rolled(roll)
        budget.hold(len(found) * (150 + rolls.bit_length() / 7))
        budget.spend(len(found) * 3 * product_work(found.bits, rolls.bit_length()))
        return {outcome: weight * rolls // found.total for outcome, weight in found.items() if outcome != _RULED_OUT}

    if not (counts := _in_whole_numbers(counted)):
        raise _never_holds()
    return counts


def bounded(roll: Roll) -> tuple[Outcome | None, Outcome | None]:
    """The least and the greatest number that a roll can give. None for an end that moves with the cut."""
    shallow = deep = odds(roll)
    if deep.cut:
        shallow = odds(roll, (deep.cut**0.5, *CUTS))
        if shallow.cut == deep.cut:
            deep = odds(roll, (deep.cut * 1e-6,))
        with suppress(TooBig), budget.Budget(_EXTRA_CARE):
            shallow, deep = odds(roll, (1e-200, *CUTS[-1:])), odds(roll, CUTS[-1:])
    ends = [(each.roll.outcomes[0], each.roll.outcomes[max(0, each.roll.numbers - 1)]) for each in (shallow, deep)]
    least, greatest = (first if first == second else None for first, second in zip(*ends, strict=True))
    return least, greatest
