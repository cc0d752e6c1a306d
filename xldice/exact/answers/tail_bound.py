"""A bound on what an endless roll's tail, the part past its cut, can add to a moment.

The chance that some explosion or loop goes k times as far as it was followed is about the cut to the power k. The tree
bounds the size of the outcome when none goes further than that. So the tail adds at most the sum, over rising k, of
that chance times that size.

Sizes are natural logarithms, in arrays with an entry for each k in `_MULTIPLES`.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from xldice import budget, limits
from xldice.core import terms, tree
from xldice.core.builtin import Shape
from xldice.core.builtins import hands, pools, powers, samples
from xldice.core.builtins.symbols import Literal
from xldice.core.choices import Choice, Hold
from xldice.core.constants import Parameters
from xldice.core.numbers import Rational
from xldice.core.records import fields_of
from xldice.core.roll import Roll
from xldice.core.slips.rules import behind
from xldice.core.tree import Node
from xldice.errors import DivisionByZero
from xldice.exact.process.routines import recurring_with
from xldice.exact.weights.precision import Precision

_MULTIPLES = 1.05 ** np.arange(130)
# An explosion or a wait whose mean has a formula was not followed at all, so it counts as followed this far.
_LEAST_FOLLOWED = 30
_HUGE = 1e100
_ROUNDED_DENOMINATOR = powers.DIGITS * math.log(10)


class Bound(NamedTuple):
    """Upper bounds on a node's outcome. All but `slope` are logarithms, and none is below 0."""

    size: Any
    """Bounds its absolute value. For a pool, it bounds the sum of the absolute values of the dice."""
    denominator: Any = 0.0
    """Bounds its denominator, and so how near to 0 a divisor can come."""
    dice: Any = 0.0
    """Bounds the number of dice in a pool."""
    slope: Any = 0.0
    """In the step of a loop, the outcome may be larger by this many times the absolute value of the state."""


class _Probe(NamedTuple):
    """One pass over the bodies of functions that call each other, in which those calls are recorded, not followed."""

    functions: frozenset[tree.Function]
    slope: float
    """The slope that each such call is taken to have."""
    only_call: int | None
    """If it is not None, only the call at this place has that slope, and the others have 0."""
    passed: dict[str, list[Bound]]
    """Filled with the bounds of what the calls pass to each parameter."""
    calls: list[Node]
    """Filled with the calls, in the order that they are met."""


def log_left_out(roll: Roll, now: Precision, power: int) -> float:
    """The logarithm of the most that the tail can add to the mean of the outcome to this power.

    `now` is the precision under which the roll was followed. The result is infinite if the outcomes may grow faster
    than their chances shrink.
    """
    bounds = _Bounds(now, Parameters(roll.parameters))
    with np.errstate(all="ignore"):
        size = bounds.of(roll.root, {name: _of_argument(x) for name, x in roll.parameters.items()}, 0.0).size
        size = np.nan_to_num(np.broadcast_to(size, _MULTIPLES.shape), nan=math.inf, posinf=math.inf)
        added = math.log(2) + power * size[1:] + _MULTIPLES[:-1] * math.log(now.cut) + bounds.log_cuts
    return float(np.logaddexp.reduce(added)) if added[-1] < added[-2] else math.inf


def _of_values(values: Any) -> Bound:
    """The bound of an outcome that is one of these."""
    # A record is as large as the sizes of its fields together.
    sizes = (sum([abs(x) for x in fields_of(value).values() if type(x) is not str]) or value for value in values)
    numbers: list[Any] = [size for size in sizes if isinstance(size, Rational)]
    denominator = sum(map(math.log, {number.denominator for number in numbers}))
    return Bound(math.log(max(1, math.ceil(max(map(abs, numbers), default=1)))), denominator)


def _of_argument(value: Any) -> Bound:
    """The bound of a parameter's value, which may be a hand."""
    if type(value) is not tuple:
        return _of_values([value])
    one, dice = _of_values(value), math.log(max(len(value), 1))
    return Bound(one.size + dice, one.denominator, dice)


def _either(bounds: list[Bound]) -> Bound:
    """The bound of an outcome that is within any one of these bounds."""
    size, dice, slope = (
        np.maximum.reduce(np.broadcast_arrays(*own))
        for own in zip(*((x.size, x.dice, x.slope) for x in bounds), strict=True)
    )
    return Bound(size, sum(bound.denominator for bound in bounds), dice, slope)


def _sum(bounds: list[Bound]) -> Bound:
    size, dice = (
        np.logaddexp.reduce(np.broadcast_arrays(*own)) for own in zip(*((x.size, x.dice) for x in bounds), strict=True)
    )
    return Bound(size, sum(bound.denominator for bound in bounds), dice, sum(bound.slope for bound in bounds))


def _product(a: Bound, b: Bound) -> Bound:
    slope = np.where(a.slope * b.slope > 0, math.inf, _scaled_slope(a.slope, b.size) + _scaled_slope(b.slope, a.size))
    return Bound(a.size + b.size, a.denominator + b.denominator, 0.0, slope)


def _scaled_slope(slope: Any, size: Any) -> Any:
    return np.where(slope > 0, slope * np.exp(size), 0.0)


class _Bounds:
    """Finds the bounds of a tree's nodes."""

    def __init__(self, now: Precision, parameters: Parameters) -> None:
        self._followed, self._parameters = now.followed, parameters
        self.log_cuts = 0.0
        """The logarithm of how many times one roll can meet a cut."""
        self._probe = _Probe(frozenset(), 0.0, None, {}, [])

    def of(self, node: Node, names: Mapping[str, Bound], log_rolls: float) -> Bound:
        """The bound of a node, given those of its names. `log_rolls` is the logarithm of how often it is rolled."""
        budget.spend(15_000)
        match node:
            case tree.Constant(value):
                faces = getattr(getattr(value, "faces", None), "rows", None)
                return _of_values([value] if faces is None else [face for face, _ in faces])
            case tree.Name(name):
                return names[name]
            case tree.Let(name, value, body):
                return self.of(body, {**names, name: self.of(value, names, log_rolls)}, log_rolls)
            case tree.Dice(count, each) | tree.Draw(count, each) | tree.Repeat(count, each):
                return self._pool(self.of(count, names, log_rolls), each, names, log_rolls)
            case tree.Reroll(count, die):
                return self._pool(self.of(count, names, log_rolls), die, names, log_rolls)
            case tree.Deal(_, pool):
                return self.of(pool, names, log_rolls)
            case tree.Each():
                return self._each(node, names, log_rolls)
            case tree.Call(hands.deck, (die,)):
                return _product(cards := Bound(math.log(limits.DECK_CARDS)), self.of(die, names, log_rolls))._replace(
                    dice=cards.size
                )
            case tree.Call(pools.highest | pools.lowest, (tree.Call(pools.totals, outcomes),)):
                return _either([self.of(outcome, names, log_rolls) for outcome in outcomes])
            case tree.Loop():
                return self._loop(node, names, log_rolls)
            case tree.Apply(Choice() | Hold()):
                return self._choice(
                    node, [self.of(argument, names, log_rolls) for argument in node.arguments], log_rolls
                )
            case tree.Apply():
                return self._call(node, [self.of(argument, names, log_rolls) for argument in node.arguments], log_rolls)
        parts = [self.of(child, names, log_rolls) for child in node.children]
        match node:
            case tree.Arithmetic(_, operators) if not node.is_sum:
                result = parts[0]
                for symbol, other in zip(operators, parts[1:], strict=True):
                    inverse = Bound(other.denominator, other.size + other.denominator)
                    result = _product(result, other if symbol == "*" else inverse)
                return result
            case tree.If():
                return _either(parts[1:])
            case tree.Given():
                return parts[0]
            case tree.Lookup(_, table):
                return _either([_of_values(result for _, result in table.rows), *parts[1:]])
            case tree.Logic():
                return Bound(0.0)
            case tree.Call(powers.power, (base, _)) if constant := self._constant(base):
                bound = _power(abs(math.log(math.fabs(constant))), *parts)
                is_discount = -1 <= constant <= 1 and _is_count(node.children[1])
                return bound._replace(size=0.0, slope=0.0) if is_discount else bound
            case tree.Call(function):
                return _of_builtin(function, parts)
        return _sum(parts)

    def _constant(self, node: Node) -> Rational | None:
        # A fault here lies in a branch that is never taken, or the roll would have been refused.
        with suppress(DivisionByZero):
            return self._parameters.constant(node)
        return None

    def _pool(self, count: Bound, each: Node, names: Mapping[str, Bound], log_rolls: float) -> Bound:
        """The bound of `count` dice, cards or rolls, each of which is the node `each`."""
        log_rolls += float(np.ravel(count.size)[0])
        one, dice = self.of(each, names, log_rolls), count.size
        if terms.explodes(each):
            self.log_cuts = np.logaddexp(self.log_cuts, log_rolls)
            dice = dice + np.log(_MULTIPLES * max(self._followed.explosions, _LEAST_FOLLOWED))
            count = count._replace(size=dice)
        counts_one_call = self._probe.only_call is not None and not any(np.any(names[name].slope) for name in each.free)
        many = _product(count, one)
        return many._replace(
            slope=one.slope if counts_one_call and not np.any(count.slope) else many.slope,
            dice=dice,
            denominator=one.denominator * np.exp(dice) if each.random and np.any(one.denominator) else one.denominator,
        )

    def _each(self, node: tree.Each, names: Mapping[str, Bound], log_rolls: float) -> Bound:
        pool = self.of(node.pool, names, log_rolls)
        count = Bound(pool.dice, slope=pool.slope)
        inner = {**names, **dict(zip(node.binds, (pool._replace(dice=0.0), count), strict=False))}
        one = self.of(node.body, inner, log_rolls + float(np.ravel(pool.dice)[0]))
        denominator = one.denominator * np.exp(pool.dice) if np.any(one.denominator) else 0.0
        return _product(count, one)._replace(dice=pool.dice + one.dice, denominator=denominator)

    def _loop(self, loop: tree.Loop, names: Mapping[str, Bound], log_rolls: float) -> Bound:
        followed, start = self._followed, self.of(loop.start, names, log_rolls)
        steps, is_listed = _MULTIPLES * max(followed.steps, followed.depth, _LEAST_FOLLOWED), not followed.grows
        if loop.function == "times":
            steps = np.exp(self.of(loop.stop, names, log_rolls).size) * np.ones(len(_MULTIPLES))
            is_listed = steps[0] == steps[-1]
        log_rolls += math.log(steps[0])
        self.log_cuts = np.logaddexp(self.log_cuts, log_rolls)
        outer = math.inf if any(np.any(names[name].slope) for name in loop.free) else 0.0
        inner = {name: bound._replace(slope=0.0) for name, bound in names.items()} | {
            loop.name: Bound(0.0, start.denominator, 0.0, 1.0)
        }
        step = self.of(loop.next, inner, log_rolls)
        self.of(loop.stop, inner, log_rolls)
        if loop.function == "steps":
            return Bound(np.log(steps))
        denominator = step.denominator * steps if np.any(step.denominator) else 0.0
        added = step.size + np.log(steps) * (loop.function == "times")
        size = self._with_listed_states(np.logaddexp(start.size, added)) if is_listed else _grown(start, step, steps)
        return Bound(size, denominator, size if loop.is_pool else 0.0, outer)

    def _with_listed_states(self, size: Any) -> Any:
        """The size of a state or an argument, where all were listed. Only an endless roll can take one further."""
        return np.logaddexp(math.log(max(self._followed.widest, 1)) + 4 * np.log(_MULTIPLES), size)

    def _choice(self, call: tree.Apply, arguments: list[Bound], log_rolls: float) -> Bound:
        """A bound that holds whichever option is taken."""
        function = call.function
        names = {name.name: bound for name, bound in zip(function.parameters, arguments, strict=True)}
        if isinstance(function, Hold):
            dice = self._pool(arguments[1], function.die, names, log_rolls)
            return self.of(function.payoff, names | {function.bound: dice}, log_rolls)
        assert isinstance(function, Choice)
        names[function.bound] = self.of(function.source, names, log_rolls)
        return _either([self.of(roll, names, log_rolls) for roll in function.rolls])

    def _call(self, call: tree.Apply, arguments: list[Bound], log_rolls: float) -> Bound:
        """Bounds a recursive call as two loops: the arguments grow on the way in, and the outcome on the way out."""
        given = dict(zip(map(_written_name, call.function.parameters), arguments, strict=True))
        if call.function in self._probe.functions:
            for name, bound in given.items():
                self._probe.passed.setdefault(name, []).append(bound)
            self._probe.calls.append(call)
            return Bound(0.0, slope=self._probe.slope * (self._probe.only_call in (None, len(self._probe.calls) - 1)))
        followed, family = self._followed, recurring_with(call.function) | {call.function}
        functions = frozenset(function for function in family if not isinstance(function, Choice | Hold))
        steps = _MULTIPLES * max(followed.depth, _LEAST_FOLLOWED)
        log_rolls += math.log(steps[0])
        self.log_cuts = np.logaddexp(self.log_cuts, log_rolls)
        start = _either([Bound(0.0), *arguments])
        outer, start = math.inf if np.any(start.slope) else 0.0, start._replace(slope=0.0)
        known = {_written_name(name): start for function in functions for name in function.parameters}
        known |= {name: bound._replace(slope=0.0) for name, bound in given.items()}
        if followed.grows:
            known = self._grown_arguments(functions, known, steps, log_rolls)
        else:
            known = {
                name: x._replace(size=(size := self._with_listed_states(x.size)), dice=size)
                for name, x in known.items()
            }
        step = self._bodies(probe := _Probe(functions, 1.0, None, {}, []), known, log_rolls)
        size = self._with_listed_states(step.size)
        if followed.depth and np.all(step.slope < _HUGE) and np.any(step.slope > 1):
            # Adding up several calls is no growth, since the chance of many calls shrinks as that of many steps does.
            each = [_Probe(functions, 1.0, only_call, {}, []) for only_call in range(len(probe.calls))]
            step = _either([self._bodies(one, known, log_rolls) for one in each])._replace(size=size)
        size = _grown(Bound(0.0), step, steps) if followed.depth else size
        return Bound(
            size, step.denominator * steps if np.any(step.denominator) else 0.0, size if call.is_pool else 0.0, outer
        )

    def _grown_arguments(
        self, functions: frozenset[tree.Function], starts: dict[str, Bound], steps: Any, log_rolls: float
    ) -> dict[str, Bound]:
        """The bound of each parameter after `steps` calls, from its bound at the start.

        A parameter is bounded after those that it grows with. Those that grow with each other are bounded together.
        """
        known: dict[str, Bound] = {}
        while left := sorted(starts.keys() - known.keys()):
            for group in [*([name] for name in left), left]:
                trial = {
                    name: Bound(0.0, starts[name].denominator, 0.0, 1.0 if name in group else _HUGE) for name in left
                }
                self._bodies(probe := _Probe(functions, _HUGE, None, {}, []), trial | known, log_rolls)
                step = _either([bound for name in group for bound in probe.passed.get(name, [Bound(0.0)])])
                if group is left or np.all(step.slope < _HUGE):
                    size = _grown(_either([starts[name] for name in group]), step, steps)
                    known |= dict.fromkeys(
                        group, Bound(size, step.denominator * steps if np.any(step.denominator) else 0.0, size)
                    )
                    break
        return known

    def _bodies(self, probe: _Probe, names: Mapping[str, Bound], log_rolls: float) -> Bound:
        """A bound on the bodies of the probe's functions, given those of their parameters. It fills the probe."""
        outside, self._probe = self._probe, probe
        bodies = [
            self.of(function.body, {name.name: names[_written_name(name)] for name in function.parameters}, log_rolls)
            for function in probe.functions
        ]
        self._probe = outside
        return _either(bodies)


def _written_name(parameter: tree.Name) -> str:
    """A parameter's name as it was typed. Definitions that call each other mostly share such names."""
    return tree.as_written(parameter.name)


def _grown(start: Bound, step: Bound, steps: Any) -> Any:
    """The size after `steps` steps, each of which multiplies the state by `step.slope` and adds `step.size`."""
    return np.logaddexp(start.size, step.size + np.log(steps)) + steps * np.log(np.maximum(step.slope, 1))


def _is_count(node: Node) -> bool:
    """Whether the node counts dice or steps, and so is never negative."""
    node = behind(node)
    if isinstance(node, tree.Call):
        return node.function.gives is Shape.COUNT
    return isinstance(node, tree.Loop) and node.function == "steps"


def _power(rate: Any, base: Bound, exponent: Bound) -> Bound:
    """The bound of a power. `rate` bounds the absolute value of the base's logarithm."""
    largest = np.exp(exponent.size)
    denominator = largest * (rate + base.denominator) + _ROUNDED_DENOMINATOR
    return Bound(largest * rate, denominator, 0.0, np.where(base.slope + exponent.slope > 0, math.inf, 0.0))


def _of_builtin(function: Any, parts: list[Bound]) -> Bound:
    """The bound of a built-in function's result, from those of its arguments."""
    if function is powers.power:
        return _power(np.maximum(parts[0].size, parts[0].denominator), *parts)
    if function is powers.exp:
        return _power(1.0, Bound(0.0), *parts)
    if function.rounds:
        # A root or a logarithm. A number near 0 has a large logarithm, which its denominator bounds.
        [x] = parts
        return Bound(
            np.logaddexp(x.size, np.log1p(2 * x.denominator)), 2 * x.denominator + _ROUNDED_DENOMINATOR, 0.0, x.slope
        )
    if function in (samples.mean_of, samples.median_of, samples.variance_of):
        *_, total, dice = parts
        return total._replace(denominator=2 * (parts[0].denominator + total.denominator + dice.size))
    if function.gives is Shape.TRUTH or function.gives is Shape.TEST:
        return Bound(0.0)
    if function.gives is Shape.COUNT:
        return Bound(_sum(parts).dice, slope=_sum(parts).slope)
    if function in (pools.totals, pools.merge) or isinstance(function, Literal):
        return _sum(parts or [Bound(0.0)])
    if function.name == "mod":
        return parts[1]._replace(denominator=parts[0].denominator + parts[1].denominator)
    return _either(parts)
