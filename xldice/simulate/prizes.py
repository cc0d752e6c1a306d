"""A caution for an estimate that never saw a rare large outcome, since its interval knows only what was seen."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from xldice.cautions import caution
from xldice.core import terms, tree
from xldice.core.builtin import Shape
from xldice.core.builtins import dice, maths, pools
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.values import Die, Faces
from xldice.simulate.sizes import FAR, reach

# No two outcomes of a run differ by more than 1.5 times its standard error times its trials. This is twice that.
_UNSEEN = 3


class _Names(NamedTuple):
    """The `_swing`, `reach` and `_least` of each name. A fixed number has no `_least`, as it is no rare divisor."""

    swings: Mapping[str, float]
    reaches: Mapping[str, float]
    leasts: Mapping[str, float]

    def naming(self, name: str, value: Node) -> "_Names":
        return _Names(
            {**self.swings, name: _swing(value, self)},
            {**self.reaches, name: reach(value, self.reaches)},
            {**self.leasts, name: -math.inf if _is_fixed(value) else _least(value, self)},
        )


def caution_unseen(roll: Node, trials: int, standard_error: float) -> None:
    """Gives a caution if the roll has a prize so large that this standard error shows that no trial won it."""
    swing = _swing(roll, _Names({}, {}, {}))
    if swing > _UNSEEN * standard_error * trials:
        caution(
            f"the roll allows an outcome about {float(f'{swing:.2g}'):,.15g} away from the usual ones, and none of the "
            f"{trials:,} trials had it, so the estimate and its interval may be far off: use DICE_MEAN, or more trials"
        )


def _swing(node: Node, names: _Names) -> float:
    """Roughly the most that one branch, table row, listed face, explosion or small divisor can change the outcome."""

    def of(part: Node) -> float:
        return _swing(part, names)

    def far(part: Node) -> float:
        return reach(part, names.reaches)

    match node:
        case tree.Constant(Die(Faces() as faces)):
            return _spread([face for face, _ in faces.rows])
        case tree.Name(name):
            return names.swings.get(name, 0)
        case tree.Let(name, value, body):
            return _swing(body, names.naming(name, value))
        case tree.Dice(count, die):
            plain = terms.plain_die(die)
            return max(of(plain), of(count) * far(plain), far(plain) if terms.explodes(die) else 0)
        case tree.Repeat(count, each) | tree.Draw(count, each):
            return max(of(each), of(count) * far(each))
        case tree.If(_, then, otherwise):
            return max(of(then), of(otherwise), abs(far(then) - far(otherwise)))
        case tree.Lookup(_, table, default):
            results = [result for _, result in table.rows]
            return max(_spread([*results, far(default)]), of(default)) if default else _spread(results)
        case tree.Given(roll, _):
            return of(roll)
        case tree.Loop():
            return of(node.next) if node.function == "repeat" else 0
        case tree.Logic():
            return 1
        case tree.Call(function) if function.gives in (Shape.TRUTH, Shape.COUNT):
            return 1
        case tree.Arithmetic(operands) if not node.is_sum:
            signed = list(zip(("*", *node.operators), operands, strict=True))
            shares = [of(factor) / far(factor) for sign, factor in signed if sign == "*" and far(factor)]
            leasts = [_least(divisor, names) for sign, divisor in signed if sign != "*" and not _is_fixed(divisor)]
            if node.operators[-1] == "//" and leasts and far(node) < min(leasts):
                # The quotient never reaches 1, so a smaller divisor changes nothing.
                leasts = []
            # `reach` takes a rolled divisor to be 1. From its least value n, a step of 1 moves 1/n by about 1/n^2.
            shares += [1 / least / max(least, 1) for least in leasts if least > 0]
            return min(far(node) * max(shares, default=0), FAR)
    most = max(map(of, node.children), default=0)
    if node.kind in (pools.lowest, maths.mod):
        return min(most, far(node) - max(_least(node, names), 0))
    return most


def _is_fixed(node: Node) -> bool:
    return not node.random and not node.free


def _least(node: Node, names: _Names) -> float:
    """Roughly the least outcome of a sum, product, `min` or `max` of dice, or minus infinity for other rolls."""
    match node:
        case tree.Constant(value) if isinstance(value, Rational):
            return float(value)
        case tree.Constant(Die(Faces() as faces)):
            return min((float(face) for face, _ in faces.rows if isinstance(face, Rational)), default=-math.inf)
        case tree.Call(dice.sides):
            return 1
        case tree.Name(name):
            return names.leasts.get(name, -math.inf)
        case tree.Dice(tree.Constant(int(count)), die) if count:
            return count * _least(terms.plain_die(die), names)
        case tree.Call(pools.total | pools.summed | maths.absolute, (roll,)):
            return _least(roll, names)
        case tree.Call(pools.highest, (tree.Call(pools.totals, rolls),)):
            return max(_least(roll, names) for roll in rolls)
        case tree.Call(pools.lowest, (tree.Call(pools.totals, rolls),)):
            return min(_least(roll, names) for roll in rolls)
        case tree.Arithmetic(operands, operators) if set(operators) == {"*"}:
            leasts = [_least(factor, names) for factor in operands]
            return math.prod(leasts) if min(leasts) > 0 else -math.inf
        case tree.Arithmetic(operands, operators) if node.is_sum:
            signed = zip(("+", *operators), operands, strict=True)
            return sum(_least(x, names) if sign == "+" else -reach(x, names.reaches) for sign, x in signed)
    return -math.inf


def _spread(outcomes: list[object]) -> float:
    numbers = [float(outcome) for outcome in outcomes if isinstance(outcome, Rational | float)]
    return max(numbers) - min(numbers) if numbers else 0
