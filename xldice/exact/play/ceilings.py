"""The best outcome that any play could give from some situations on, from the ranges that the rolls allow.

It settles a game that could go on for ever, but at a cost, as when each reroll is paid for.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from xldice import budget
from xldice.core import choices, terms, tree
from xldice.core.builtins import maths, pools
from xldice.core.choices import Choice, Situation
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.exact.evaluation import EXTREMES
from xldice.exact.plan.folding import as_truth
from xldice.exact.process.routines import ONE, Jump, Routine
from xldice.exact.roller import Roller

Range = tuple[float, float]
"""An interval that holds every value that a number, or the total of a pool, can have."""
Ranges = Mapping[str, Range]
_ANY = -math.inf, math.inf
_PATIENCE = 4
"""A range that still grows after so many rounds is taken to have no end on that side."""


def ceiling(roll: Roller, situations: Iterable[tuple[Routine, Situation]], sense: int) -> float | None:
    """The highest outcome if the sense is 1, and the lowest if it is -1. None if the ranges show no bound.

    The routines must not branch.
    """
    known: dict[Routine, list[Range]] = {}
    for routine, values in situations:
        budget.spend(3000 + 1500 * len(values))
        own = list(map(_of_value, values))
        known[routine] = list(map(_hull, known.get(routine, own), own))
    before, rounds, best = None, 0, -math.inf
    while known != before:
        before, rounds = dict(known), rounds + 1
        for routine, ranges in before.items():
            for jump, (offset, _, *passed) in _jumps_of(roll, routine, ranges):
                gain = max(sense * offset[0], sense * offset[1])
                if jump.routine is None:
                    best = max(best, gain)
                elif gain > 0 or jump.children[1] != ONE:
                    return None
                else:
                    grown = _widened if rounds > _PATIENCE else _hull
                    known[jump.routine] = list(map(grown, known.get(jump.routine, passed), passed))
    return sense * best if math.isfinite(best) else None


def _hull(first: Range, second: Range) -> Range:
    return min(first[0], second[0]), max(first[1], second[1])


def _widened(old: Range, new: Range) -> Range:
    return old[0] if old[0] <= new[0] else -math.inf, old[1] if old[1] >= new[1] else math.inf


def _of_value(value: Any) -> Range:
    dice = value if type(value) is tuple else (value,)
    return (float(sum(dice)),) * 2 if all(isinstance(die, Rational) for die in dice) else _ANY


def _jumps_of(roll: Roller, routine: Routine, ranges: list[Range]) -> Iterator[tuple[Jump, list[Range]]]:
    names = dict(zip(routine.parameters, ranges, strict=True))
    if isinstance(choice := routine.function, Choice):
        names[choice.bound] = _range(roll, choice.source, names) if choice.form == "span" else _ANY
    waiting = [(part, names) for part in routine.parts]
    while waiting:
        node, names = waiting.pop()
        if isinstance(node, Jump):
            yield node, [_range(roll, child, names) for child in node.children]
        elif isinstance(node, tree.Let):
            waiting.append((node.body, names | {node.name: _range(roll, node.value, names)}))
        else:
            waiting += [(branch, names) for branch in node.children[1:]]


def _range(roll: Roller, node: Node, names: Ranges) -> Range:
    budget.spend(4000)

    def of(part: Node) -> Range:
        return _range(roll, part, names)

    match node:
        case tree.Name(name):
            return names[name]
        case tree.Constant(value):
            return _of_value(value)
        case tree.Dice(count, die) if not (node.free or count.random or die.random or terms.explodes(die)):
            outcomes = roll(tree.Call(pools.total, node), {}).outcomes
            return _hull(_of_value(outcomes[0]), _of_value(outcomes[-1]))
        case tree.Call(pools.total | pools.summed | pools.single, (inside,)):
            return of(inside)
        case tree.Call(choices.span, (one, other)) | tree.If(_, one, other):
            return _hull(of(one), of(other))
        case tree.Call(maths.negate, (inside,)):
            return _combined("-", (0, 0), of(inside))
        case tree.Call(pools.highest | pools.lowest as function, (tree.Call(pools.totals, parts),)):
            low, high = map(EXTREMES[function], zip(*map(of, parts), strict=True))
            return low, high
        case tree.Let(name, value, body):
            return _range(roll, body, {**names, name: of(value)})
        case tree.Arithmetic((first, *others), operators):
            result = of(first)
            for symbol, other in zip(operators, others, strict=True):
                result = _combined(symbol, result, of(other))
            return result
    return (0, 1) if as_truth(node) is node else _ANY


def _combined(symbol: str, left: Range, right: Range) -> Range:
    if symbol in "+-":
        return (left[0] + right[0], left[1] + right[1]) if symbol == "+" else (left[0] - right[1], left[1] - right[0])
    if symbol == "//" or (symbol == "/" and right[0] <= 0 <= right[1]):
        return _ANY
    factors = right if symbol == "*" else (1 / right[0], 1 / right[1])
    products = [x * y if x and y else 0 for x in left for y in factors]
    return min(products), max(products)
