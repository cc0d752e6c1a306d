"""A formula's value in every row of a joint: by numpy for small whole numbers, and else once for each distinct row."""

from functools import reduce
from typing import Any

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.builtins import maths, pools
from xldice.core.tree import Node
from xldice.core.values import COMPARISONS
from xldice.exact.evaluation import formula, value_of
from xldice.exact.weights.joint import Column, Joint, column_of

# Sums of numbers this small, and products of two, stay far inside 64 bits.
_SMALL = 2**31
_FEW_ROWS = 30
# Half the nodes of a formula are names and numbers, which cost next to nothing.
_NODE_WORK = 180
_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "//": np.floor_divide}


class _NotPlainError(Exception):
    """Some value is no small whole number, or some step could fail."""


def computed(node: Node, joint: Joint) -> Column:
    """A formula's value in every row."""
    if isinstance(node, tree.Name):
        return joint.column(node.name)
    if len(joint) > _FEW_ROWS:
        try:
            budget.spend(node.length * (3000 + 2 * len(joint)))
            found = np.asarray(_in_numpy(node, joint), dtype=np.int64)
            return Column(found if found.ndim else found.repeat(len(joint)))
        except _NotPlainError:
            pass
    scopes, kinds = joint.groups(node.free)
    budget.spend(len(scopes) * node.length * _NODE_WORK)
    codes, values = column_of(list(map(formula(node), scopes)))
    return Column(codes[kinds], values)


def with_columns(joint: Joint, formulas: dict[str, Node], kept: list[str]) -> Joint:
    """A joint of the columns that are kept, and of a new name for each formula."""
    columns, fixed = {name: joint.column(name) for name in kept}, {}
    for name, node in formulas.items():
        if node.free <= joint.fixed.keys():
            fixed[name] = value_of(node, joint.fixed)
        else:
            columns[name] = computed(node, joint)
    return Joint.of(columns, fixed, joint.weights, joint.total)


def _small(numbers: Any) -> Any:
    if type(numbers) is int:
        low = high = numbers
    elif isinstance(numbers, np.ndarray | np.integer):
        low, high = numbers.min(), numbers.max()
    else:
        raise _NotPlainError
    if not -_SMALL < low <= high < _SMALL:
        raise _NotPlainError
    return numbers


def _in_numpy(node: Node, joint: Joint) -> Any:
    """A formula's values as an array, or as one number. Raises `_NotPlainError` if numpy cannot be trusted with it."""
    if node.free <= joint.fixed.keys() and not node.children:
        return _small(value_of(node, joint.fixed))
    if isinstance(node, tree.Name):
        codes, values = joint.column(node.name)
        return _small(codes if values is None else None)
    match node:
        case tree.Call(pools.highest | pools.lowest as function, (tree.Call(pools.totals, outcomes),)):
            arrays = [_in_numpy(outcome, joint) for outcome in outcomes]
            return reduce(np.maximum if function is pools.highest else np.minimum, arrays)
        case tree.Call(function) if function.name not in _OF_ARRAYS:
            raise _NotPlainError
        case tree.Let() | tree.Lookup():
            raise _NotPlainError
    first, *others = parts = [_in_numpy(child, joint) for child in node.children]
    match node:
        case tree.Call(function):
            return np.asarray(_OF_ARRAYS[function.name](*parts), dtype=np.int64)
        case tree.If():
            return np.where(first, *others)
        case tree.Logic(word):
            join = np.logical_and if word == "and" else np.logical_or
            return join.reduce(np.broadcast_arrays(*parts)).astype(np.int64)
    assert isinstance(node, tree.Arithmetic)
    for symbol, other in zip(node.operators, others, strict=True):
        if symbol == "/" or (symbol == "//" and not np.all(other)):
            raise _NotPlainError
        first = _OPERATORS[symbol](first if node.is_sum else _small(first), other, dtype=np.int64)
    return _small(first)


def _remainder(number: Any, divisor: Any) -> Any:
    if not np.all(divisor):
        raise _NotPlainError
    return np.mod(number, divisor)


_OF_ARRAYS: dict[str, Any] = {
    "mod": _remainder,
    **COMPARISONS,
    maths.negate.name: np.negative,
    maths.negation.name: np.logical_not,
    maths.truth.name: lambda condition: condition != 0,
    maths.absolute.name: np.abs,
}
