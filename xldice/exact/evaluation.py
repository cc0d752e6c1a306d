"""Evaluation of a *formula*: a tree that rolls nothing once its names have values.

A formula is compiled to closures, since it may be evaluated for every way that those names can fall.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeGuard

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Shape
from xldice.core.builtins import pools
from xldice.core.builtins.maths import OPERATORS
from xldice.core.tree import Node
from xldice.core.values import Hand, Outcome, hand, number, shown
from xldice.errors import NotFound
from xldice.exact.weights.joint import Scope

Formula = Callable[[Scope], Any]
NODE_WORK = 220
_DIE_WORK = 150
_SETTING_SHAPES = (Shape.DIE, Shape.TEST)
EXTREMES: dict[Any, Callable[..., Any]] = {pools.highest: max, pools.lowest: min}


def is_die_or_test(node: Node) -> TypeGuard[tree.Call]:
    """Whether a node gives a value that shapes a pool or a reading, and is no outcome."""
    return isinstance(node, tree.Call) and node.function.gives in _SETTING_SHAPES


def value_of(node: Node, scope: Scope) -> Any:
    """The value of a formula, with its work charged."""
    if type(node) is tree.Constant:
        return node.value
    budget.spend(1500 + node.length * NODE_WORK)
    if type(node) is tree.Call and node.length == 2 and is_die_or_test(node):
        # Such as the die of `d6` or the test `>=8`, which would take longer to compile than to work out.
        [only] = node.arguments
        return node.function.apply(only.value if isinstance(only, tree.Constant) else formula(only)(scope))
    return formula(node)(scope)


def values_of(node: Node, scope: Scope, name: str, values: list[Any]) -> list[Any]:
    """A formula's value for each of these values of `name`. Functions are mapped over lists, which saves calls."""
    if name not in node.free:
        return [value_of(node, scope)] * len(values)
    if type(node) is tree.Name:
        return values
    if type(node) is not tree.Call:
        budget.spend(len(values) * (500 + node.length * NODE_WORK))
        value, scope = formula(node), dict(scope)
        return [value(scope) for scope[name] in values]
    columns: list[Iterable[Any]] = []
    for position, argument in enumerate(node.arguments):
        column = values_of(argument, scope, name, values)
        budget.spend(len(values) * NODE_WORK + (argument.is_pool and sum(map(len, column)) * _DIE_WORK))
        check = None if argument.is_pool else node.function.parameter(position).check
        columns.append(map(check, column) if check else column)
    return list(map(node.function.meaning, *columns))


def not_found(key: Outcome) -> NotFound:
    return NotFound(f"lookup has no row for {shown(key)}: add that row to the table, or give a default")


@lru_cache(maxsize=1024)
def formula(node: Node) -> Formula:
    """Compiles a formula to a function of its scope. The caller charges for each use, at `NODE_WORK` a node."""
    match node:
        case tree.Name(name):
            return operator.itemgetter(name)
        case tree.Constant(value):
            return lambda scope: value
        case tree.Call(pools.highest | pools.lowest as extreme, (tree.Call(pools.totals, (_, *_) as outcomes),)):
            pick, parts = EXTREMES[extreme], list(map(formula, outcomes))
            return lambda scope: pick([part(scope) for part in parts])
        case tree.Call():
            return _call(node)
        case tree.Arithmetic():
            return _arithmetic(node)
        case tree.Logic():
            return _logic(node)
        case tree.If(condition, then, otherwise):
            holds, yes, no = formula(condition), formula(then), formula(otherwise)
            return lambda scope: yes(scope) if number(holds(scope), "a condition") else no(scope)
        case tree.Let(name, named, body):
            first, rest = formula(named), formula(body)
            return lambda scope: rest({**scope, name: first(scope)})
        case tree.Each():
            return _each(node)
    assert isinstance(node, tree.Lookup)
    return _lookup(node)


def _charged(hand: Hand) -> Hand:
    budget.spend(1000 + len(hand) * _DIE_WORK)
    return hand


def _call(call: tree.Call) -> Formula:
    def argument(position: int) -> Formula:
        node = call.arguments[position]
        value, check = formula(node), _charged if node.is_pool else call.function.parameter(position).check
        return value if check is None else lambda scope: check(value(scope))

    meaning, arguments = call.function.meaning, list(map(argument, range(len(call.arguments))))
    match arguments:
        case [only]:
            return lambda scope: meaning(only(scope))
        case [first, second]:
            return lambda scope: meaning(first(scope), second(scope))
    return lambda scope: meaning(*[each(scope) for each in arguments])


def _each(node: tree.Each) -> Formula:
    pool, body = formula(node.pool), formula(node.body)

    def each(scope: Scope) -> Hand:
        dice: list[Any] = []
        for face, times in Counter(_charged(pool(scope))).items():
            budget.spend(1000 + node.body.length * NODE_WORK)
            own = body({**scope, **dict(zip(node.binds, (face, times), strict=False))})
            copies = times if len(node.binds) == 1 else 1
            budget.hold((len(dice) + len(own) * copies) * _DIE_WORK)
            dice += own * copies
        return hand(dice)

    return each


def _arithmetic(node: tree.Arithmetic) -> Formula:
    first, *others = map(formula, node.operands)
    steps = [(OPERATORS[symbol], operand) for symbol, operand in zip(node.operators, others, strict=True)]

    def chain(scope: Scope) -> Any:
        value = first(scope)
        for apply, operand in steps:
            value = apply(value, operand(scope))
        return value

    return chain


def _logic(node: tree.Logic) -> Formula:
    operands, decisive = list(map(formula, node.operands)), int(node.operator == "or")

    def logic(scope: Scope) -> int:
        for operand in operands:
            if bool(number(operand(scope), "a condition")) == decisive:
                return decisive
        return 1 - decisive

    return logic


def _lookup(node: tree.Lookup) -> Formula:
    key, default = formula(node.key), formula(node.default) if node.default else None

    def lookup(scope: Scope) -> Any:
        if (found := node.table.get(wanted := key(scope))) is not None:
            return found
        if default is None:
            raise not_found(wanted)
        return default(scope)

    return lookup
