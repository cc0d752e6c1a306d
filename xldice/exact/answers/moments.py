"""Means and variances. Where a roll is a sum or a product of independent parts, no table of it is needed.

That makes huge sums instant, and gives endless rolls their true fractions.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from xldice import budget
from xldice.core import terms, tree
from xldice.core.builtin import Scored
from xldice.core.builtins import maths, pools
from xldice.core.builtins.symbols import Field, Text
from xldice.core.choices import Choice
from xldice.core.tree import Node
from xldice.core.values import Die, shown
from xldice.errors import BadValue
from xldice.exact import engine, roller
from xldice.exact.kernels import dice
from xldice.exact.kernels.dice import Exploding
from xldice.exact.kernels.scores import FACE, Score
from xldice.exact.plan import fields, lets, run
from xldice.exact.pools.pool_roller import LISTED_POOLS, PoolRoller
from xldice.exact.process import calls, loops
from xldice.exact.process.routines import is_game
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Chance, Distribution, common_denominator
from xldice.exact.weights.joint import Scope
from xldice.exact.weights.mixture import cases_of, mix


class Moments(NamedTuple):
    mean: Fraction
    variance: Fraction = Fraction(0)
    rounding: float = 0.0
    """How far the rounding of floats may have moved the mean."""

    def plus(self, other: "Moments") -> "Moments":
        """The moments of the sum of two independent rolls."""
        return Moments(self.mean + other.mean, self.variance + other.variance, self.rounding + other.rounding)

    def times(self, other: "Moments") -> "Moments":
        """The moments of the product of two independent rolls."""
        variance = self.variance * (other.variance + other.mean**2) + other.variance * self.mean**2
        return Moments(self.mean * other.mean, variance, self._product_rounding(other))

    def repeated(self, counts: "Moments") -> "Moments":
        """The moments of the sum of a rolled number of independent rolls."""
        variance = counts.mean * self.variance + counts.variance * self.mean**2
        return Moments(counts.mean * self.mean, variance, self._product_rounding(counts))

    def _product_rounding(self, other: "Moments") -> float:
        return (self.rounding and self.rounding * abs(other.mean)) + (
            other.rounding and other.rounding * abs(self.mean)
        )

    def charged(self) -> "Moments":
        """Itself, once the work on fractions of its length has been charged."""
        bits = max(self.variance.numerator.bit_length(), 2 * self.mean.denominator.bit_length())
        budget.spend(20_000 + bits * bits / 30)
        return self


_MINUS = Moments(Fraction(-1))
_MOST_WAYS = 1000


def of_table(roll: Distribution) -> Moments:
    """The moments of a distribution. Refuses one that has labels."""
    if roll.numbers < len(roll):
        raise BadValue(
            f"the roll can give the label {shown(roll.outcomes[-1])}, and labels have no mean: "
            "use DICE_DIST or DICE_PROB, or give numbers"
        )
    outcomes = roll.outcomes
    if len(outcomes) == 1:
        return Moments(Fraction(outcomes[0]))
    if roll.whole:
        denominators = {outcome.denominator for outcome in outcomes[:5000]}
        unit_bits = sum(denominator.bit_length() for denominator in denominators) * max(1, len(roll) / 5000)
        if precision.stays_whole(
            len(roll) * 3 * precision.product_work(roll.bits + unit_bits, unit_bits), len(roll) * 2e3
        ):
            unit = 1 if isinstance(outcomes, range) else common_denominator(outcomes)
            budget.hold(len(roll) * (100 + roll.bits / 7))
            values = [outcome.numerator * (unit // outcome.denominator) for outcome in outcomes]
            weighted, scale = list(map(mul, roll.weights.tolist(), values)), roll.total * unit
            first, second = sum(weighted), sum(map(mul, weighted, values))
            return Moments(Fraction(first, scale), Fraction(second * roll.total - first**2, scale**2)).charged()
    chances = roll.chances()
    likeliest = int(chances.argmax())
    # Distances from a likely outcome keep their digits where the outcomes themselves would not.
    if isinstance(outcomes, range):
        distances = (np.arange(len(roll)) - likeliest) * float(outcomes.step)
    else:
        budget.spend(len(roll) * 2500)
        distances = np.array([float(outcome - outcomes[likeliest]) for outcome in outcomes])
    budget.spend(len(roll) * 200)
    scale = 2.0 ** math.frexp(abs(distances).max())[1] if abs(distances).max() > 1e100 else 1.0
    distances, total = distances / scale, math.fsum(chances)
    offset = math.fsum(chances * distances) / total
    variance = Fraction(math.fsum(chances * (distances - offset) ** 2) / total) * Fraction(scale) ** 2
    rounding = precision.ROUNDING * float(chances @ abs(distances)) * scale
    return Moments(outcomes[likeliest] + Fraction(offset * scale), variance, rounding)


def _mixed(parts: Iterable[tuple[Chance, Moments]]) -> Moments:
    """The moments of a mixture, from the chance and the moments of each part."""
    cases = list(parts)
    if len(cases) == 1:
        return cases[0][1]
    total = sum(Fraction(chance) for chance, _ in cases)
    mixed = Moments(Fraction(0))
    for chance, part in cases:
        share = Fraction(chance) / total
        rounding = (
            chance * (part.rounding + precision.ROUNDING * abs(part.mean))
            if isinstance(chance, float)
            else part.rounding
        )
        mixed = mixed.plus(Moments(share * part.mean, share * (part.variance + part.mean**2), rounding)).charged()
    return mixed._replace(variance=mixed.variance - mixed.mean**2)


def _of_exploding_die(die: Exploding, score: Score) -> Moments:
    """The moments of the score of one die and all that it adds. The number of explosions is geometric."""
    ends, goes_on = (Fraction(die.explodes.share(weight)) for weight in die.explodes.weights.tolist())
    explosions = Moments(goes_on / ends, goes_on / ends**2)
    ending, exploding = (of_table(score.of_die(die.extra(part))) for part in (die.ending, die.exploding))
    extras = exploding.repeated(explosions).plus(ending)
    first_ends, first_explodes = (of_table(score.of_die(part)) for part in (die.ending, die.exploding))
    return _mixed([(ends, first_ends), (goes_on, first_explodes.plus(extras))])


def _of_die(kind: Die, score: Score) -> Moments:
    if score is FACE and isinstance(size := kind.faces, int) and not kind.modifiers:
        return Moments(Fraction(size + 1, 2), Fraction(size * size - 1, 12))
    die = dice.rolled(kind)
    if isinstance(die, Distribution):
        return of_table(score.of_die(die))
    if isinstance(die, Exploding) and (score is FACE or die.rule != "!!"):
        return _of_exploding_die(die, score)
    return of_table(die.chain(score))


def _is_endless(node: Node) -> bool:
    budget.spend(min(node.length, 50_000) * 500)
    return any(isinstance(part, tree.Loop | tree.Apply) or terms.explodes(part) for part in tree.walk(node))


class MomentFinder:
    """Finds the moments of nodes, and keeps them. Without `with_variance`, only the means are right."""

    def __init__(self, *, with_variance: bool) -> None:
        self.with_variance = with_variance
        self._known: dict[tuple[Any, ...], Moments] = {}

    def of(self, node: Node, scope: Scope) -> Moments:
        key = (node, *[scope[name] for name in sorted(node.free)])
        if key not in self._known:
            found = self._by_parts(node, scope) if node.random else None
            self._known[key] = (found or of_table(engine.roll(node, scope))).charged()
        return self._known[key]

    def _by_parts(self, node: Node, scope: Scope) -> Moments | None:
        """The moments from those of the node's parts. None if its table is needed."""
        match node:
            case tree.Call(function, (tree.Dice() as term, *_)) if isinstance(function.by_face, Scored):
                scores = PoolRoller(engine.roll, scope).scores(node)
                return _mixed((chance, self._dice(term, score, scope)) for chance, score in scores)
            case tree.Call(pools.total | pools.summed, (pool,)):
                return self._total(pool, scope)
            case tree.Call(Text(), (shown_as_text,)):
                return self.of(shown_as_text, scope)
            case tree.Call(Field()) if (inner := fields.pushed(node)) is not node:
                # Narrowing a `let` may only take the field out of it again.
                inner = engine.narrowed(inner) if isinstance(inner, tree.Let) else inner
                return None if isinstance(inner.kind, Field) else self.of(inner, scope)
            case tree.Call(maths.negate, (operand,)):
                return self.of(operand, scope).times(_MINUS)
            case tree.Arithmetic() if "//" not in node.operators:
                return self._arithmetic(node, scope)
            case tree.If(condition, then, otherwise):
                cases = cases_of(engine.truth(condition, scope))
                return _mixed((chance, self.of(then if holds else otherwise, scope)) for chance, holds in cases)
            case tree.Loop():
                return self._loop(node, scope)
            case tree.Apply(Choice() as choice) if not is_game(choice):
                situations = calls.situations(engine.roll, node, scope)
                if len(situations) > _MOST_WAYS:
                    return None
                return _mixed((chance, self.of(*calls.taken(choice, seen))) for chance, seen in situations)
            case tree.Apply():
                found = calls.moments(engine.roll, node, scope, with_variance=self.with_variance)
                return found and Moments(*found)
            case tree.Let() if _is_endless(node):
                return self._let(engine.narrowed(node), scope)
        return None

    def _total(self, pool: Node, scope: Scope) -> Moments | None:
        match pool:
            case tree.Repeat(times, roll):
                # A count of steps is sure to be whole, and its table would have to be cut.
                is_steps = isinstance(times, tree.Loop) and times.function == "steps"
                if is_steps or roller.counts(engine.roll, pool, scope).outcomes[-1]:
                    counts = self.of(times, scope)
                    return self.of(roll, scope).repeated(counts) if counts.mean else None
            case tree.Call(function, parts) if function in LISTED_POOLS or function is pools.merge:
                totals = [tree.Call(pools.total, part) if part.is_pool else part for part in parts]
                return reduce(Moments.plus, [self.of(total, scope) for total in totals])
        return None

    def _arithmetic(self, node: tree.Arithmetic, scope: Scope) -> Moments:
        result = self.of(node.operands[0], scope)
        for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
            if symbol == "/":
                other = of_table(engine.roll(operand, scope).mapped(lambda by: maths.OPERATORS["/"](1, by)))
            else:
                other = self.of(operand, scope).times(_MINUS) if symbol == "-" else self.of(operand, scope)
            result = (result.plus(other) if node.is_sum else result.times(other)).charged()
        return result

    def _dice(self, term: tree.Dice, score: Score, scope: Scope) -> Moments:
        roller.counts(engine.roll, term, scope)
        counts, kinds = self.of(term.count, scope), PoolRoller(engine.roll, scope).settings(term.die)
        return _mixed((chance, _of_die(kind, score).repeated(counts)) for chance, kind in kinds)

    def _loop(self, loop: tree.Loop, scope: Scope) -> Moments | None:
        if simpler := loops.as_sum(loop) or loops.as_call(loop):
            return self.of(simpler, scope)
        if (
            loop.function != "steps"
            or self.with_variance
            or (steps := loops.mean_steps(engine.roll, loop, scope)) is None
        ):
            return None
        return Moments(Fraction(steps), rounding=precision.ROUNDING * (steps + 1) if isinstance(steps, float) else 0)

    def _let(self, node: Node, scope: Scope) -> Moments | None:
        if not isinstance(node, tree.Let):
            return self.of(node, scope)
        if not _is_endless(lets.opened(node)[1]):
            return None
        leaves = engine.leaves(node, scope)
        if sum(len(joint) for _, joint in leaves) > _MOST_WAYS:
            return of_table(mix(run.parts(engine.roll, leaves)))
        return _mixed((chance, self.of(rest, way)) for rest, joint in leaves for chance, way in run.ways(rest, joint))
