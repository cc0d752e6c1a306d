"""From a checked tree to its distribution. Parts that share no name are independent, and are rolled apart."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product
from math import prod
from typing import Any

from xldice import budget
from xldice.core import tree
from xldice.core.builtins import maths, pools
from xldice.core.builtins.symbols import Field
from xldice.core.records import SYMBOLIC
from xldice.core.tree import Node
from xldice.exact.evaluation import EXTREMES, not_found, value_of
from xldice.exact.kernels.sums import add, shifted
from xldice.exact.plan import fields, lets, run
from xldice.exact.pools.pool_roller import PoolRoller, has_stream
from xldice.exact.pools.streams import NoRouteError
from xldice.exact.process import calls, loops, nested
from xldice.exact.weights import operators
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import ENTRY_BYTES, Distribution, certain, tabled
from xldice.exact.weights.joint import Joint, Scope
from xldice.exact.weights.mixture import cases_of, mix, over


def roll(node: Node, scope: Scope) -> Distribution:
    """The distribution of a node's outcomes, or of its hands if it is a pool. `scope` has the values of its free names.

    It is cached by the node and those values.
    """
    if not node.random:
        return certain(value_of(node, scope))
    subject = (node, *[scope[name] for name in sorted(node.free)]) if node.free else node
    return remembered(subject, lambda: _rolled(node, scope), node.length)


def _rolled(node: Node, scope: Scope) -> Distribution:
    """As `roll`, without the cache. A pool or a reading of one is taken face by face where it can be."""
    if node.kind in EXTREMES and (clamped := _clamped(node, scope)):
        return clamped
    if node.is_pool:
        if has_stream(node):
            with suppress(NoRouteError):
                return PoolRoller(roll, scope).hands(node)
    elif isinstance(node, tree.Call) and node.function.by_face:
        with suppress(NoRouteError):
            return PoolRoller(roll, scope).read(node)
    return _BY_CLASS[node.__class__](node, scope)


def _clamped(extreme: Node, scope: Scope) -> Distribution | None:
    """The distribution of `max(roll, 0)` and the like, where only one argument is rolled. None for any other."""
    [pool], pick = extreme.children, EXTREMES[extreme.kind]
    if pool.kind is not pools.totals or len(pool.children) < 2 or sum(part.random for part in pool.children) != 1:
        return None
    parts = [roll(part, scope) if part.random else value_of(part, scope) for part in pool.children]
    rolled = parts.pop([part.random for part in pool.children].index(True))
    if rolled.numbers < len(rolled) or any(type(part) in SYMBOLIC for part in parts):
        return None
    return operators.clamped(rolled, pick(parts), is_floor=pick is max)


def truth(condition: Node, scope: Scope) -> Distribution:
    """The distribution of a condition, as 1 or 0."""
    return operators.truth(roll(condition, scope))


def _call(call: tree.Call, scope: Scope) -> Distribution:
    function = call.function
    if isinstance(function, Field) and (inner := fields.pushed(call)) is not call:
        return roll(inner, scope)
    arguments = [roll(argument, scope) for argument in call.arguments]
    if function.name in maths.COMPARE:
        left, right = arguments
        if len(right) == right.numbers == 1 and left.numbers == len(left):
            return operators.passing(left, function.name, right.outcomes[0])
        return operators.compare(function.name, left, right)
    if function is maths.negate:
        return arguments[0].negated()
    if function in (maths.truth, maths.negation):
        holds = operators.truth(arguments[0])
        return holds if function is maths.truth else shifted(holds.negated(), 1)
    return _by_meaning(function.apply, arguments)


def _by_meaning(meaning: Callable[..., Any], arguments: list[Distribution]) -> Distribution:
    """Enumeration, which serves any built-in function: applies it to every combination of its arguments."""
    ways = prod(map(len, arguments))
    longest = max(len(each.outcomes[-1]) if type(each.outcomes[-1]) is tuple else 0 for each in arguments)
    budget.spend(ways * (1000 + 150 * longest))
    if len(arguments) <= 2:
        return arguments[0].mapped(meaning) if len(arguments) == 1 else operators.pairwise(meaning, *arguments)
    budget.hold(ways * ENTRY_BYTES)
    if not all(each.whole for each in arguments):
        arguments = [each.in_floats() for each in arguments]
    merged: dict[Any, Any] = {}
    for taken in product(*(list(each.items()) for each in arguments)):
        outcomes, weights = zip(*taken, strict=True)
        result = meaning(*outcomes)
        merged[result] = merged.get(result, 0) + prod(weights)
    return tabled(merged, prod(each.total for each in arguments))


def _arithmetic(node: tree.Arithmetic, scope: Scope) -> Distribution:
    result = roll(node.operands[0], scope)
    for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
        other = roll(operand, scope)
        budget.spend(4000)
        if node.is_sum:
            result = add(result, other if symbol == "+" else other.negated())
        else:
            result = operators.pairwise(maths.OPERATORS[symbol], result, other)
    return result


def _logic(node: tree.Logic, scope: Scope) -> Distribution:
    join, decisive = (min, 0) if node.operator == "and" else (max, 1)
    result = truth(node.operands[0], scope)
    for operand in node.operands[1:]:
        if list(result.outcomes) == [decisive]:
            break
        budget.spend(10_000)
        result = operators.pairwise(join, result, truth(operand, scope))
    return result


def _if(node: tree.If, scope: Scope) -> Distribution:
    holds = truth(node.condition, scope)
    return mix([(weight, roll(node.then if x else node.otherwise, scope)) for x, weight in holds.items()], holds.total)


def _lookup(node: tree.Lookup, scope: Scope) -> Distribution:
    keys, entry = roll(node.key, scope), node.table.get
    budget.spend(len(keys) * 200)
    missing = [key for key in keys.outcomes if entry(key) is None]
    if not missing:
        return keys.mapped(entry)
    if node.default is None:
        raise not_found(missing[0])
    default = roll(node.default, scope)
    if len(default) == 1:
        return keys.mapped(lambda key: default.outcomes[0] if (found := entry(key)) is None else found)
    entries = {found: certain(found) for key in keys.outcomes if (found := entry(key)) is not None}
    return mix(((weight, entries.get(entry(key), default)) for key, weight in keys.items()), keys.total)  # type: ignore[arg-type]


def _deal(node: tree.Deal, scope: Scope) -> Distribution:
    """Lists the pool's hands, and deals from each in turn."""
    return over(cases_of(roll(node.pool, scope)), lambda hand: roll(tree.Deal(node.count, tree.Constant(hand)), scope))


def narrowed(let: tree.Let) -> Node:
    """`lets.narrowed`, cached."""
    return remembered((lets.narrowed, let), lambda: lets.narrowed(let), let.length)


def leaves(let: Node, scope: Scope) -> list[run.Leaf]:
    """Rolls the names of a `let`, and gives what is then left to roll, with the rows that lead to each part."""
    return run.leaves(roll, let, Joint.certain({name: scope[name] for name in let.free}))


def _let(let: tree.Let, scope: Scope) -> Distribution:
    node = narrowed(let)
    return mix(run.parts(roll, leaves(node, scope))) if isinstance(node, tree.Let) else roll(node, scope)


_BY_CLASS: dict[type[Node], Callable[[Any, Scope], Distribution]] = {
    tree.Call: _call,
    tree.Arithmetic: _arithmetic,
    tree.Logic: _logic,
    tree.If: _if,
    tree.Lookup: _lookup,
    tree.Let: _let,
    tree.Deal: _deal,
    tree.Loop: lambda loop, scope: loops.outcomes(roll, loop, scope),
    tree.Apply: lambda call, scope: calls.outcomes(roll, call, scope),
    nested.Known: lambda known, _: known.table,
}
