"""A pool whose modifiers apply one after another, as chat tools apply them, built as a tree of the core.

In the notation a modifier shapes the die, so an extra die is shaped too. Here it acts on the dice that lie on the
table, and any die that it adds is a plain one.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xldice.core import tree, written
from xldice.core.builtins import dice, hands, maths, pools
from xldice.core.tree import Node
from xldice.core.values import Die, Faces
from xldice.dialects.arithmetic import greatest, least

ZERO, ONE = tree.Constant(0), tree.Constant(1)
SELECTIONS = {"k": "kh", "kh": "kh", "kl": "kl", "d": "dl", "dh": "dh", "dl": "dl"}
"""The notation's spelling of each keep and drop of Roll20 and Foundry."""
Step = Callable[[Node, Node, Callable[[Node, Node], Node]], Node]
"""Builds the body of a recursion from its pool, its number, and a function that builds the recursive call."""


def die_of(*faces: int) -> Node:
    """A die with these faces, all equally likely."""
    return tree.Constant(Die(Faces((face, 1) for face in faces)))


def chained(operands: Sequence[Node], operators: Sequence[str]) -> Node:
    """The operands with an operator between each two. There may be only one operand."""
    return tree.Arithmetic(operands, operators) if operators else operands[0]


def added(*parts: Node) -> Node:
    return chained(parts, "+" * (len(parts) - 1))


def total(pool: Node) -> Node:
    return tree.Call(pools.total, pool)


def pool_in(node: Node) -> Node:
    """The inverse of `total`."""
    [pool] = node.children
    return pool


def merged(*parts: Node) -> Node:
    return tree.Call(pools.merge, *parts)


def size(pool: Node) -> Node:
    return tree.Call(hands.size, pool)


def without(pool: Node, part: Node) -> Node:
    """The pool without one equal die for each die of `part`."""
    return tree.Call(hands.cancel, pool, part)


def selected(rule: str, pool: Node, many: Node) -> Node:
    """The pool after keeping or dropping `many` dice. `rule` is kh, kl, dh or dl."""
    return tree.Call(pools.SELECTIONS[rule], pool, many)


def either(*conditions: Node) -> Node:
    return tree.Logic("or", conditions) if len(conditions) > 1 else conditions[0]


class ComparePoint(NamedTuple):
    """A comparison with a target, such as `>=5`. The target rolls nothing."""

    comparison: str
    target: Node


class Test(NamedTuple):
    """A test of a face, which passes if any of its compare points holds. Its methods build the nodes that use it."""

    points: tuple[ComparePoint, ...]

    @classmethod
    def of(cls, comparison: str, target: Node) -> "Test":
        return cls((ComparePoint(comparison, target),))

    @classmethod
    def any(cls, tests: Sequence["Test"]) -> "Test":
        """The test that passes if any of these does."""
        return cls(tuple(point for test in tests for point in test.points))

    @property
    def _parts(self) -> list[Node]:
        return [tree.Call(dice.TESTS[comparison], target) for comparison, target in self.points]

    @property
    def node(self) -> Node:
        """The test as an argument of the core's functions."""
        return tree.Call(dice.any_of, *self._parts) if len(self.points) > 1 else self._parts[0]

    @property
    def is_one_face(self) -> bool:
        return len(self.points) == 1 and self.points[0].comparison == "="

    def holds(self, face: Node) -> Node:
        """1 if the face passes, and otherwise 0."""
        return either(*(tree.Call(maths.COMPARE[comparison], face, target) for comparison, target in self.points))

    def counted(self, pool: Node) -> Node:
        """How many dice of the pool pass."""
        return tree.Call(pools.count, pool, self.node)

    def passing(self, pool: Node) -> Node:
        return tree.Call(hands.only, pool, self.node)

    @property
    def opposite(self) -> Node:
        return tree.Call(dice.none_of, *self._parts)

    def failing(self, pool: Node) -> Node:
        return tree.Call(hands.only, pool, self.opposite)


class Throw:
    """Builds the tree of one dice term or group. Each modifier replaces `pool` with a node that holds the last.

    `die` is None for a group, whose members cannot be rolled again.
    """

    def __init__(self, names: Counter[str]) -> None:
        """`names` counts the names that the whole roll has made, by their role."""
        self.pool: Node = ZERO
        self.die: Node | None = None
        self._names = names
        self._lets: list[tuple[str, Node]] = []
        self._keepable: tuple[Node, Node] | None = None
        """A pool that exploded die by die, and the same pool in the form that the engine keeps from far faster."""

    def roll(self, count: Node, die: Node) -> None:
        """Starts the pool as `count` of this die."""
        self.pool, self.die = tree.Dice(count, die), die

    @property
    def is_unmodified(self) -> bool:
        """Whether no modifier has touched the dice."""
        return isinstance(self.pool, tree.Dice) and self.pool.die is self.die

    def new_name(self, role: str) -> tree.Name:
        """A name that the roll has not used. Its prime keeps it apart from a rule's arguments, and is not shown."""
        self._names[role] += 1
        return tree.Name(f"{role}{self._names[role] if self._names[role] > 1 else ''}′")

    def bind(self, value: Node, role: str = "n") -> Node:
        """Names one roll of a value, so that it can be read twice. `with_bindings` adds the `let`."""
        if isinstance(value, tree.Constant | tree.Name):
            return value
        name = self.new_name(role)
        self._lets.append((name.name, value))
        return name

    def bind_pool(self) -> Node:
        """Names the pool as it is now, and returns that name."""
        self.pool = self.bind(self.pool, "pool")
        return self.pool

    def with_bindings(self, result: Node) -> Node:
        """The result inside a `let` for each name that `bind` gave."""
        for name, value in reversed(self._lets):
            result = tree.Let(name, value, result)
        return result

    def each(self, pool: Node, change: Callable[[Node], Node]) -> Node:
        """The pool with each die replaced by what `change` builds from its face."""
        face = self.new_name("x")
        return tree.Each([face.name], pool, change(face))

    def new_dice(self, count: Node, rule: str | None = None, test: Test | None = None) -> Node:
        """`count` more of the term's die, with one modifier of the notation if a `rule` is given."""
        assert self.die
        return tree.Dice(count, tree.Call(dice.MODIFIERS[rule], self.die, test.node) if rule and test else self.die)

    def select(self, rule: str, many: Node) -> None:
        """Keeps or drops `many` dice. `rule` is kh, kl, dh or dl."""
        if self._keepable:
            die_by_die, at_once = self._keepable
            self.pool = at_once if self.pool is die_by_die else self.pool
        self.pool = selected(rule, self.pool, many)

    def _modify_die(self, rule: str, test: Test) -> None:
        """Until another modifier has acted, the notation's own modifier means the same, and is faster."""
        assert isinstance(self.pool, tree.Dice)
        self.pool = self.new_dice(self.pool.count, rule, test)

    def reroll(self, test: Test, *, again: bool) -> None:
        """Rerolls each die that passes: once, or with `again` until it fails."""
        if self.is_unmodified:
            self._modify_die("rr" if again else "ro", test)
        else:
            new = self.new_dice(ONE, "rr" if again else None, test)
            self.pool = self.each(self.pool, lambda face: tree.If(test.holds(face), new, face))

    def explode(self, test: Test, *, again: bool) -> None:
        """Adds a die for each that passes. With `again`, the new dice explode too."""
        if self.is_unmodified and again:
            self._modify_die("!", test)
        elif self.is_unmodified:
            self.pool = written.Reshaped("explode", self.pool, test.node, ONE)
        else:
            new, before = self.new_dice(ONE, "!" if again else None, test), self.new_name("pool")
            extra = self.new_dice(test.counted(before), "!" if again else None, test)
            at_once = tree.Let(before.name, self.pool, merged(before, extra))
            self.pool = self.each(self.pool, lambda face: tree.If(test.holds(face), merged(face, new), merged(face)))
            self._keepable = self.pool, at_once

    def clamp(self, rule: str, bound: Node) -> None:
        """Raises each face to `bound` if `rule` is min, or lowers it to `bound` if it is max."""
        if isinstance(self.pool, tree.Dice) and self.pool.die.kind not in dice.EXPLOSIONS:
            self.pool = tree.Dice(self.pool.count, tree.Call(dice.MODIFIERS[rule], self.pool.die, bound))
        else:
            self.pool = self.each(self.pool, lambda face: (greatest if rule == "min" else least)(face, bound))

    def recursion(self, first: Node, number: Node, step: Step) -> Node:
        """Defines a recursive function of a pool and a number, with the body that `step` builds, and calls it."""
        pool, left = self.new_name("pool"), self.new_name("n")
        name = "roll on"
        parameters = [written.Parameter(each.name, is_fresh=False) for each in (pool, left)]
        body = step(pool, left, lambda *arguments: written.Reference(name, arguments))
        return written.Define(name, parameters, body, written.Reference(name, [first, number]))
