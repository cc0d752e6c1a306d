"""How many trials to roll at once, estimated from the tree. Changing an estimate changes the pinned trials' dice."""

import math
from collections.abc import Mapping
from functools import lru_cache

from xldice import limits
from xldice.core import terms, tree
from xldice.core.builtin import Shape
from xldice.core.builtins import hands, maths, pools, symbols
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.values import Die, Faces
from xldice.simulate.survey import is_first_notation

ROOM = 2**21
"""About how many bytes of dice are held at once."""
PINNED_TRIALS = 200_000
"""As many as `DICE_ROLLS` can list. The blocks after these trials may be rolled by any fair method."""
_LARGEST_BLOCK = 2**18
_LARGEST_LATER_BLOCK = 2**19
_GROWTH = 12
_MOST_GROWING_BYTES = 4096
_BLOCKS_BEFORE_GROWING = 8
FAR = 1e300
"""Sizes are capped at this, so that they stay finite."""
# The space keeps this from clashing with a name in the roll.
_DICE_OF = "dice of "


def die_bytes(highest: Rational | float) -> int:
    """The bytes that one die with this highest face takes. Past 62 bits it is a Python object."""
    return 1 if -(2**7) < highest < 2**7 else 4 if -(2**62) < highest < 2**62 else 128


def reach(node: Node, names: Mapping[str, float]) -> float:
    """Roughly how far from 0 the outcome can be. Explosions and loops can go further."""
    far: float
    match node:
        case tree.Constant(Die(Faces() as faces)):
            far = max(
                abs(float(face)) if isinstance(face, Rational) else 1 for face, _ in (faces.rows[0], faces.rows[-1])
            )
        case tree.Constant(value):
            far = abs(float(value)) if isinstance(value, Rational) else 1
        case tree.Name(name):
            far = names.get(name, 1)
        case tree.Dice(count, die) | tree.Reroll(count, die):
            far = reach(count, names) * reach(terms.plain_die(die), names)
        case tree.Draw(count, each) | tree.Repeat(count, each):
            far = reach(count, names) * reach(each, names)
        case tree.Each(_, pool, each):
            far = _dice(pool, names) * reach(each, _in_each(node, names))
        case tree.Loop("times", name, start, step, count):
            far = reach(start, names) + reach(count, names) * reach(step, {**names, name: 1})
        case tree.Logic():
            far = 1
        case tree.Let(name, value, body):
            far = reach(body, {**names, name: reach(value, names)})
        case tree.Arithmetic((first, *rest), operators):
            far = reach(first, names)
            for symbol, operand in zip(operators, rest, strict=True):
                other = reach(operand, names)
                if symbol in ("+", "-", "*"):
                    far = min(far * other if symbol == "*" else far + other, FAR)
                elif isinstance(operand, tree.Constant) and isinstance(operand.value, Rational) and other:
                    far = min(far / other, FAR)
        case tree.Call(maths.mod, (_, divisor)):
            far = reach(divisor, names)
        case tree.Call(pools.lowest, (tree.Call(pools.totals, rolls),)):
            far = min(reach(roll, names) for roll in rolls)
        case tree.Call(function) if function.gives is Shape.TRUTH:
            far = 1
        case tree.Call(function, (pool, *_)) if function.gives is Shape.COUNT:
            far = reach(pool.count if isinstance(pool, tree.Dice | tree.Draw) else pool, names)
        case tree.If(_, then, otherwise):
            far = max(reach(then, names), reach(otherwise, names))
        case tree.Lookup(_, table, default):
            far = max((abs(float(result)) for _, result in table.rows if isinstance(result, Rational)), default=1)
            far = max(far, reach(default, names)) if default else far
        case _:
            far = max((reach(child, names) for child in node.children), default=1)
    return min(far, FAR)


def _dice(node: Node, names: Mapping[str, float]) -> float:
    """Roughly how many dice a pool has."""
    match node:
        case tree.Dice() | tree.Draw() | tree.Deal() | tree.Reroll() | tree.Repeat():
            return reach(node.children[0], names)
        case tree.Name(name):
            return names.get(_DICE_OF + name, 1)
        case tree.Let(name, value, body):
            return _dice(body, _naming(name, value, names))
        case tree.Each(_, pool, body):
            return min(_dice(pool, names) * _dice(body, _in_each(node, names)), FAR)
        case tree.Call(hands.deck, (die,)):
            cards = (
                sum(copies for _, copies in die.value.faces.rows)
                if isinstance(die, tree.Constant)
                else reach(die, names)
            )
            return min(cards, limits.DECK_CARDS)
        case tree.Call(pools.merge | pools.totals, parts):
            return math.fsum(_dice(part, names) for part in parts)
    return max((_dice(child, names) for child in node.children if child.is_pool), default=1) if node.is_pool else 1


def _naming(name: str, value: Node, names: Mapping[str, float]) -> dict[str, float]:
    return {**names, name: reach(value, names), _DICE_OF + name: _dice(value, names)}


def _in_each(node: tree.Each, names: Mapping[str, float]) -> dict[str, float]:
    face = reach(node.pool, names) / max(_dice(node.pool, names), 1)
    return {**names, **dict(zip(node.binds, (face, 2), strict=False))}


def _bytes(node: Node, names: Mapping[str, float], *, first_notation: bool) -> float:
    def of(part: Node, names: Mapping[str, float] = names) -> float:
        return _bytes(part, names, first_notation=first_notation)

    match node:
        case tree.Let(name, value, body):
            return of(value) + of(body, _naming(name, value, names))
        case tree.Repeat(times, roll):
            return min(of(times) + reach(times, names) * (1 + of(roll)), FAR)
        case tree.Each(_, pool, body):
            return min(of(pool) + _dice(pool, names) * (4 + of(body, _in_each(node, names))), FAR)
    below = math.fsum(map(of, node.children))
    match node:
        case tree.Dice(count, die) | tree.Reroll(count, die):
            each = die_bytes(reach(terms.plain_die(die), names))
            return min(below + reach(count, names) * each * (8 if terms.explodes(die) else 1), FAR)
        case tree.Draw(count, deck):
            return min(below + reach(count, names) * die_bytes(reach(deck, names)), FAR)
        case tree.Deal(count, _):
            return min(below + reach(count, names) * 8, FAR)
        case tree.Call(symbols.Literal(), fields):
            return below + len(fields)
        case tree.Call(hands.deck):
            return below + 2 * _dice(node, names)
        case tree.Arithmetic(_, operators) if "/" in operators:
            return below + 32
        case tree.Loop("repeat" | "steps") | tree.Apply():
            return below + 16
        case tree.If() | tree.Logic() | tree.Arithmetic():
            return below + (4 if first_notation else 1)
    return below


@lru_cache(maxsize=64)
def trial_bytes(roll: Node) -> int:
    """Roughly how many bytes one trial of the roll takes."""
    return math.ceil(_bytes(roll, {}, first_notation=is_first_notation(roll))) or 1


@lru_cache(maxsize=256)
def call_bytes(function: tree.Function, arguments: tuple[int, ...]) -> int:
    """Roughly the bytes of one call, without those that it makes.

    `arguments` has the size of each number, or how many dice each pool has.
    """
    names: dict[str, float] = {}
    held = 0
    for parameter, size in zip(function.parameters, arguments, strict=True):
        names[parameter.name] = size
        if parameter.is_pool:
            names[_DICE_OF + parameter.name] = size
            held += size
    return math.ceil(_bytes(function.body, names, first_notation=False)) + held


def largest_block(roll: Node) -> int:
    """How many trials the largest pinned block has."""
    return max(1, min(ROOM // trial_bytes(roll), _LARGEST_BLOCK))


@lru_cache(maxsize=64)
def growth(roll: Node) -> int:
    """How many times as many trials to roll at once after the pinned ones, so that each call into numpy serves more.

    `trial_bytes` adds up the arrays of all branches, steps and explosions, which are never held at once. Fractions and
    waiting calls do take their room.
    """
    nodes = list(tree.walk(roll))
    has_spare = any(isinstance(node, tree.If | tree.Logic | tree.Loop) or terms.explodes(node) for node in nodes)
    is_full = any(isinstance(x, tree.Apply) or (isinstance(x, tree.Arithmetic) and "/" in x.operators) for x in nodes)
    return _GROWTH if has_spare and not is_full and trial_bytes(roll) <= _MOST_GROWING_BYTES else 1


class Schedule:
    """The size of a run's next block. A block is always rolled whole, so it is small beside the run so far."""

    def __init__(self, roll: Node) -> None:
        self.size, self.is_pinned = 1, True
        self.tried = self.accepted = 0
        """The trials so far, and those of them that `given` kept."""
        self.largest_pinned = largest_block(roll)
        self._largest = min(self.largest_pinned * growth(roll), _LARGEST_LATER_BLOCK)

    def advance(self, accepted: int) -> None:
        """Moves past the next block, in which `given` kept `accepted` trials."""
        self.tried += self.size
        self.accepted += accepted
        self.is_pinned = self.accepted < PINNED_TRIALS
        if self.is_pinned or self.size < self.largest_pinned:
            factor = 16 if self.size < 4096 and self.size * 64 <= self.largest_pinned else 2
            self.size = min(self.size * factor, self.largest_pinned)
        elif self.tried >= _BLOCKS_BEFORE_GROWING * self.size:
            self.size = min(2 * self.size, self._largest)

    @property
    def alike(self) -> float:
        """How many of the coming blocks are sure to have the same size and method as the next one."""
        if self.is_pinned:
            return math.ceil((PINNED_TRIALS - self.accepted) / self.size)
        return math.inf if self.size == self._largest else math.ceil(_BLOCKS_BEFORE_GROWING - self.tried / self.size)
