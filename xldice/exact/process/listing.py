"""The moves of a part of a routine that has few, listed one situation at a time with no arrays and no planning.

The part is compiled to closures. A roll that reads no name is made once, and what depends on it is a plain formula.
"""

from collections.abc import Callable
from typing import Any

from xldice import budget
from xldice.core import terms, tree
from xldice.core.tree import Node
from xldice.core.values import number
from xldice.exact.evaluation import NODE_WORK, formula, is_die_or_test
from xldice.exact.plan.folding import as_truth
from xldice.exact.plan.rewrite import VISIT_WORK, ZERO, fresh, wrapped
from xldice.exact.process.routines import ONE, Jump
from xldice.exact.roller import Roller
from xldice.exact.weights.joint import Scope

Way = tuple[Any, Any, Any]
"""An outcome, and its chance as a weight and a total. A jump's outcome is its routine, offset, scale and arguments."""
Lister = Callable[[Scope], list[Way]]
MOST_WAYS = 100
"""The planner takes about as long to start as so many ways take to list."""
_WAY_WORK = 1000
# Past this a weight is a fraction, so that no product of totals outgrows a float.
_MOST_TOTAL = 2**10


class TooManyWaysError(Exception):
    pass


def lister(roll: Roller, part: Node, fixed: Scope) -> Lister:
    """Compiles a tree that ends in jumps. `fixed` has the names whose values are the same in every situation."""
    return _Compiler(roll).ways(part, frozenset(fixed))


def may_have_many_hands(value: Node) -> bool:
    is_one_die = isinstance(value, tree.Dice) and value.count == tree.Constant(1) and not terms.explodes(value.die)
    return value.is_pool and value.random and not is_one_die


class _Compiler:
    def __init__(self, roll: Roller) -> None:
        self._roll = roll

    def ways(self, node: Node, fixed: frozenset[str]) -> Lister:
        budget.spend(VISIT_WORK)
        if isinstance(node, Jump) or not node.random:
            value = _formula(node)
            return _charged(node, lambda scope: [(value(scope), 1, 1)])
        if isinstance(node, tree.If):
            return self._if(node, fixed)
        assert isinstance(node, tree.Let)
        return self._let(node, fixed)

    def _if(self, node: tree.If, fixed: frozenset[str]) -> Lister:
        then, otherwise = self._branch(node.then, fixed), self._branch(node.otherwise, fixed)
        if not node.condition.random:
            holds = formula(node.condition)
            return _charged(
                node.condition, lambda scope: (then if number(holds(scope), "a condition") else otherwise)(scope)
            )
        condition = self._value(as_truth(node.condition), fixed)

        def rolled(scope: Scope) -> list[Way]:
            return _mixed(condition(scope), lambda holds: (then if holds else otherwise)(scope))

        return rolled

    def _let(self, node: tree.Let, fixed: frozenset[str]) -> Lister:
        name, body = node.name, node.body
        if not node.value.random:
            known, then = formula(node.value), self._branch(body, fixed - {name})
            return _charged(node.value, lambda scope: then({**scope, name: known(scope)}))
        named = self._value(node.value, fixed)
        if isinstance(body, Jump) or not body.random:
            if isinstance(body, Jump) and body.children == (ZERO, ONE, tree.Name(name)):
                return lambda scope: [((body.routine, 0, 1, (x,)), weight, total) for x, weight, total in named(scope)]
            value, work = _formula(body), _WAY_WORK + body.length * NODE_WORK

            def mapped(scope: Scope) -> list[Way]:
                ways, inner, merged = named(scope), dict(scope), dict[tuple[Any, Any], Any]()
                budget.spend(2000 + len(ways) * work)
                for inner[name], weight, total in ways:
                    key = value(inner), total
                    merged[key] = merged.get(key, 0) + weight
                return [(outcome, weight, total) for (outcome, total), weight in merged.items()]

            return mapped
        rest = self._branch(body, fixed - {name})
        return lambda scope: _mixed(named(scope), lambda outcome: rest({**scope, name: outcome}))

    def _branch(self, node: Node, fixed: frozenset[str]) -> Lister:
        return self.ways(node, fixed) if _jumps(node) else self._value(node, fixed)

    def _value(self, node: Node, fixed: frozenset[str]) -> Lister:
        """Compiles a roll with no jump. The engine takes it, unless it is a formula of rolls with few outcomes."""
        if not node.random:
            return self.ways(node, fixed)
        if may_have_many_hands(node):
            return _too_many
        if node.free <= fixed:
            return self._once(node)
        if (apart := _taken_apart(node, fixed)) is None:
            return lambda scope: self._rolled(node, scope)
        by_parts: Lister | None = self.ways(apart, fixed)

        def either(scope: Scope) -> list[Way]:
            nonlocal by_parts
            if by_parts:
                try:
                    return by_parts(scope)
                except TooManyWaysError:
                    by_parts = None
            return self._rolled(node, scope)

        return either

    def _once(self, node: Node) -> Lister:
        """Compiles a roll that is the same in every situation. It may fail, so it is not made until it is needed."""
        found: list[Way] = []

        def ways(scope: Scope) -> list[Way]:
            if not found:
                found.extend(self._rolled(node, scope))
            return found

        return ways

    def _rolled(self, node: Node, scope: Scope) -> list[Way]:
        rolled = self._roll(node, scope)
        if len(rolled) > MOST_WAYS:
            raise TooManyWaysError
        budget.spend(2000 + len(rolled) * 300)
        if rolled.total <= _MOST_TOTAL:
            return [(outcome, weight, rolled.total) for outcome, weight in rolled.items()]
        budget.spend(len(rolled) * (4000 + rolled.bits**2 / 100))
        return [(outcome, rolled.share(weight), 1) for outcome, weight in rolled.items()]


def _charged(worked_out: Node, ways: Lister) -> Lister:
    work = _WAY_WORK + worked_out.length * NODE_WORK

    def charged(scope: Scope) -> list[Way]:
        budget.spend(work)
        return ways(scope)

    return charged


def _too_many(scope: Scope) -> list[Way]:
    raise TooManyWaysError


def _jumps(node: Node) -> bool:
    while isinstance(node, tree.If | tree.Let):
        node = node.children[-1]
    return isinstance(node, Jump)


def _formula(node: Node) -> Callable[[Scope], Any]:
    if not isinstance(node, Jump):
        return formula(node)
    routine, (offset, scale, *arguments) = node.routine, map(formula, node.children)
    return lambda scope: (routine, offset(scope), scale(scope), tuple([each(scope) for each in arguments]))


def _taken_apart(node: Node, fixed: frozenset[str]) -> Node | None:
    """The same roll as an `if` or a `let`. None unless it is one, or has just one part that rolls a number."""
    if isinstance(node, tree.If | tree.Let):
        return node
    name, path, taken = tree.Name(fresh("drawn", node.free)), [], node.free
    while node.is_pool or is_die_or_test(node) or not (node.free <= fixed or isinstance(node, tree.If)):
        rolling = [place for place, child in enumerate(node.children) if child.random]
        if len(rolling) != 1 or not isinstance(node, tree.Call | tree.Arithmetic) or is_die_or_test(node):
            return None
        path.append((node, rolling[0]))
        node = node.children[rolling[0]]
    rest: Node = name
    once: dict[str, Node] = {}
    for outer, at in reversed(path):
        parts = [rest if place == at else _named(part, once, taken) for place, part in enumerate(outer.children)]
        rest = outer.with_children(parts)
    return wrapped(once, tree.Let(name.name, node, rest))


def _named(part: Node, once: dict[str, Node], taken: frozenset[str]) -> Node:
    """Puts a name in the place of some arithmetic, so that it is not done again for each outcome of the roll."""
    if not isinstance(part, tree.Arithmetic):
        return part
    once[name := fresh(f"known {len(once)}", taken)] = part
    return tree.Name(name)


def _mixed(firsts: list[Way], then: Callable[[Any], list[Way]]) -> list[Way]:
    """The ways that follow from each outcome of a first roll."""
    found: list[Way] = []
    for first, share, out_of in firsts:
        found += [(outcome, share * weight, out_of * total) for outcome, weight, total in then(first)]
        if len(found) > MOST_WAYS:
            raise TooManyWaysError
    budget.spend(1500 * len(firsts) + 300 * len(found))
    return found
