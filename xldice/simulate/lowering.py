"""Rewrites a node that holds a call as an `Apply`, `Let`, `If` or `Each`: the only nodes that can wait for one."""

from functools import lru_cache
from typing import TypeVar

from xldice.core import tree
from xldice.core.builtin import Builtin, Shape, whole
from xldice.core.builtins import maths, pools
from xldice.core.tree import Node
from xldice.core.values import Table
from xldice.simulate.loops import STEPS

_ZERO, _ONE = tree.Constant(0), tree.Constant(1)
_Made = TypeVar("_Made", bound=Node)
_STEP_COUNT = Builtin("step count", (whole(STEPS, 0),), lambda count: count)


@lru_cache(maxsize=4096)
def holds_a_call(node: Node) -> bool:
    """Whether a call of a recursive definition is anywhere in it."""
    return node.random and (isinstance(node, tree.Apply) or any(map(holds_a_call, node.children)))


def _typed(node: _Made, like: Node) -> _Made:
    node.type = like.type
    return node


def _name(text: str, like: Node) -> tree.Name:
    """A name with the type of `like`. Its text has a space, so it cannot clash with a name in the roll."""
    return _typed(tree.Name(text, like.is_pool), like)


@lru_cache(maxsize=4096)
def lowered(node: Node) -> Node:
    """An `Apply`, `Let`, `If` or `Each` that means the same as this node, which holds a call."""
    if isinstance(node, tree.Apply | tree.Let | tree.If | tree.Each):
        return node
    if not any(map(holds_a_call, node.children[node.lazy_from :])):
        return _calls_first(node)
    match node:
        case tree.Logic(operator, (first, *others)):
            rest = tree.Logic(operator, others) if len(others) > 1 else tree.Call(maths.truth, *others)
            return tree.If(first, rest, _ZERO) if operator == "and" else tree.If(first, _ONE, rest)
        case tree.Lookup(key, table, Node() as default):
            name = _name("lookup key", key)
            is_missing = tree.Lookup(name, Table({listed: 0 for listed, _ in table.rows}), _ONE)
            return tree.Let(name.name, key, _typed(tree.If(is_missing, default, tree.Lookup(name, table)), node))
        case tree.Repeat(times, roll):
            return tree.Each(["each time"], tree.Repeat(times, _ZERO), tree.Call(pools.single, roll))
    assert isinstance(node, tree.Loop)
    return _as_a_call(node)


def _calls_first(node: Node) -> Node:
    """The node after a `Let` for each part that holds a call. All of those parts are sure to be rolled."""
    parts: list[tuple[str, Node]] = []

    def named(part: Node) -> Node:
        if not holds_a_call(part):
            return part
        if isinstance(part, tree.Call) and part.function.gives in (Shape.DIE, Shape.TEST):
            return _typed(part.rebuilt(named), part)
        parts.append((f"part {len(parts)}", part))
        return _name(*parts[-1])

    body = _typed(node.rebuilt(named), node)
    for name, part in reversed(parts):
        body = tree.Let(name, part, body)
    return body


def _as_a_call(loop: tree.Loop) -> Node:
    """A loop as a tail-recursive function of its state and of the steps so far."""
    state, steps = _typed(tree.Name(loop.name, loop.start.is_pool), loop.next), tree.Name("steps taken")
    used = (loop.next.free | loop.stop.free) - {loop.name}
    outer = {x.name: x for x in tree.walk(loop) if isinstance(x, tree.Name) and x.name in used}.values()
    function = tree.Function()
    function.name, function.parameters = loop.function, (state, steps, *outer)
    stop = loop.stop
    if loop.function == "times":
        stop = tree.Call(maths.COMPARE["="], steps, tree.Call(_STEP_COUNT, stop))
    again = tree.Apply(function, [loop.next, tree.Arithmetic([steps, _ONE], ["+"]), *outer], loop.is_pool)
    function.body = tree.If(stop, steps if loop.function == "steps" else state, again)
    return tree.Apply(function, [loop.start, _ZERO, *outer], loop.is_pool)
