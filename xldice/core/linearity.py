"""Whether a roll's mean is linear in one of its parameters."""

from collections.abc import Mapping

from xldice.core import tree
from xldice.core.builtins import maths, pools
from xldice.core.tree import Node

_ADDING = (maths.negate, pools.total, pools.summed, pools.single, pools.totals, pools.merge)
_NONLINEAR = 2


def is_linear(root: Node, parameter: str) -> bool:
    """True if no chance depends on the parameter, and each outcome is a + b times it. False may be wrong."""
    known: dict[tuple[int, ...], int] = {}

    def degree(node: Node, names: Mapping[str, int]) -> int:
        """0, 1, or more for anything else."""
        own = [names.get(name, 0) for name in sorted(node.free)]
        if not any(own) or isinstance(node, tree.Name):
            return max(own, default=0)
        if (key := (id(node), *own)) not in known:
            known[key] = from_children(node, names)
        return known[key]

    def from_children(node: Node, names: Mapping[str, int]) -> int:
        if isinstance(node, tree.Let):
            value = degree(node.value, names)
            return value if value > 1 else degree(node.body, {**names, node.name: value})
        if node.binds:
            return _NONLINEAR
        first, *others = (degree(child, names) for child in node.children)
        match node:
            case tree.Arithmetic(_, operators) if not node.is_sum:
                divides = any(by for symbol, by in zip(operators, others, strict=True) if symbol == "/")
                return _NONLINEAR if divides or "//" in operators else first + sum(others)
            case tree.If() | tree.Lookup() | tree.Repeat():
                return _NONLINEAR if first else max(others, default=0)
            case tree.Given():
                return _NONLINEAR if others[0] else first
        return max([first, *others]) if node.kind in (tree.Arithmetic, *_ADDING) else _NONLINEAR

    return degree(root, {parameter: 1}) <= 1
