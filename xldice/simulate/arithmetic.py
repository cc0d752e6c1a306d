"""Exact arithmetic on many trials at once: in numpy where the bounds rule out overflow, and in Python otherwise."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from xldice.core.builtins import maths
from xldice.core.numbers import Rational, plain
from xldice.core.values import COMPARISONS, Test
from xldice.errors import DivisionByZero
from xldice.simulate.arrays import Array, Records, Values, constant, fits, int_type, tabulated, truths
from xldice.simulate.mixing import by_field, fields_in
from xldice.simulate.work import CALL, spend

_EXACT: dict[str, Callable[[Any, Any], Rational]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "mod": operator.mod,
    "min": min,
    "max": max,
}
_IN_NUMPY: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "//": np.floor_divide,
    "mod": np.remainder,
    "min": np.minimum,
    "max": np.maximum,
}
_SHORT_TABLE = 256
_DIVISIONS = ("/", "//", "mod")
_BY_ZERO = "the roll can divide by zero: guard the division with if"


def _round(number: Rational) -> int:
    return math.floor(number + Fraction(1, 2)) if number >= 0 else math.ceil(number - Fraction(1, 2))


_OF_ONE: dict[str, Callable[[Any], Rational]] = {"floor": math.floor, "ceil": math.ceil, "round": _round, "abs": abs}


def calculate(symbol: str, left: Values, right: Values) -> Values:
    """`left symbol right` in each trial. The symbol is an arithmetic operator, `mod`, `min` or `max`."""
    if left.is_symbolic or right.is_symbolic:
        if (result := _field_by_field(symbol, left, right)) is not None:
            return result
        left, right = left.pruned(), right.pruned()
        if left.is_symbolic or right.is_symbolic:
            return tabulated(maths.mod.meaning if symbol == "mod" else maths.OPERATORS[symbol], left, right)
    left, right = left.decoded(), right.decoded()
    if left.table is None and right.table is None and symbol in _IN_NUMPY:
        if symbol in _DIVISIONS and right.low <= 0 <= right.high and not right.array.all():
            raise DivisionByZero(_BY_ZERO)
        low, high = _bounds(symbol, left, right)
        if fits(low, high):
            kind = int_type(min(low, left.low, right.low), max(high, left.high, right.high))
            spend(left.array.size * (5 if symbol in _DIVISIONS else 0.15 * kind().itemsize), 3 * CALL)
            # numpy has no vector loop for the lesser or greater of an array and one number.
            other = np.ascontiguousarray(right.array) if symbol in ("min", "max") else right.array
            return Values(_IN_NUMPY[symbol](left.array, other, dtype=kind), low, high)

    def exactly(first: Rational, second: Rational) -> Rational:
        if second == 0 and symbol in _DIVISIONS:
            raise DivisionByZero(_BY_ZERO)
        return plain(_EXACT[symbol](first, second))

    return tabulated(exactly, left, right)


def _field_by_field(symbol: str, left: Values, right: Values) -> Values | None:
    """Arithmetic on records, a field at a time. `None` if it might be an error in some trial."""
    if symbol in ("+", "-"):
        sides = {name: (left.field(name), right.field(name)) for name in fields_in([left, right])}
    elif symbol in ("*", "/", "//") and not right.is_symbolic:
        sides = {name: (left.field(name), right) for name in fields_in([left])}
    elif symbol == "*" and not left.is_symbolic:
        sides = {name: (left, right.field(name)) for name in fields_in([right])}
    else:
        return None
    fields = {}
    for name, (ours, theirs) in sides.items():
        if symbol in ("+", "-") and theirs.shared_outcome == 0:
            fields[name] = ours
        elif symbol == "+" and ours.shared_outcome == 0:
            fields[name] = theirs
        elif ours.is_symbolic or theirs.is_symbolic:
            return None
        else:
            fields[name] = calculate(symbol, ours, theirs)
    return Records(fields) if fields else None


def _bounds(symbol: str, left: Values, right: Values) -> tuple[int, int]:
    """Interval arithmetic: the least and greatest result that the operands' bounds allow."""
    if symbol == "mod":
        return min(0, right.low + 1), max(0, right.high - 1)
    if symbol == "//" and right.low <= 0 <= right.high:
        reach = max(-left.low, left.high)
        return -reach, reach
    exact: Callable[[int, int], Any] = _EXACT[symbol]
    corners = [exact(first, second) for first in (left.low, left.high) for second in (right.low, right.high)]
    return min(corners), max(corners)


def rounded_or_abs(function: str, values: Values) -> Values:
    """Applies `floor`, `ceil`, `round` or `abs` to each value."""
    values = values.numbers(function)
    if values.table is not None:
        return tabulated(_OF_ONE[function], values)
    if function != "abs":
        return values
    spend(values.array.nbytes * 0.1, CALL)
    return Values(np.abs(values.array), 0, max(-values.low, values.high))


def compare(comparison: str, left: Values, right: Values) -> Array:
    """Where the comparison holds. The left side may be a pool, whose dice each meet their trial's right side."""
    holds = COMPARISONS[comparison]
    if comparison in ("=", "<>") and (fields := by_field([left, right])):
        equal: Array = np.logical_and.reduce([compare("=", *columns) for columns in fields.values()])
        return equal if comparison == "=" else ~equal
    if left.table is None and right.table is None:
        spend(left.array.nbytes * 0.08, 2 * CALL)
        return np.asarray(holds(left.array, right.low if right.low == right.high else right.array))
    if comparison not in ("=", "<>"):
        left, right = left.numbers(maths.ORDERING), right.numbers(maths.ORDERING)
    right = right.with_array(np.broadcast_to(right.array, left.array.shape))
    return is_true(tabulated(lambda first, second: int(holds(first, second)), left, right))


def passing(comparison: str, values: Values, operand: Rational) -> Array:
    """Where each value compares so with one fixed number."""
    return compare(comparison, values, constant(operand, values.array.shape[-1]))


def passes(test: Test, dice: Values) -> Array:
    """Which dice pass a test that is the same for all."""
    comparison, target = test
    if dice.table is not None:
        found, positions = (dice.table, dice.array) if len(dice.table) <= _SHORT_TABLE else dice.distinct()
        spend(0, 1_500 * len(found))
        return _marked([test.passes(face) for face in found], positions)
    if comparison in COMPARISONS:
        return passing(comparison, dice, target)
    if comparison == "between":
        passed: Array = passing(">=", dice, target[0]) & passing("<=", dice, target[1])
    elif comparison in ("any", "none"):
        passed = reduce(operator.or_, (passes(each, dice) for each in target))
        passed = passed if comparison == "any" else ~passed
    else:
        # A test for symbols treats all numbers alike.
        passed = np.full(dice.shape, test.passes(0))
    return passed


def _marked(marks: list[bool], positions: Array) -> Array:
    """`marks[positions]`. Where the marks change only a few times, comparisons are quicker than the lookup."""
    edges = [at for at in range(1, len(marks)) if marks[at] != marks[at - 1]]
    if len(edges) > 8 or len(marks) > np.iinfo(positions.dtype).max:
        spend(positions.size * 1.5, 2 * CALL)
        return np.array(marks).take(positions)
    spend(positions.nbytes * 0.1 * len(edges), CALL * (1 + 2 * len(edges)))
    marked = np.full(positions.shape, bool(marks) and marks[0])
    for edge in edges:
        marked ^= positions >= edge
    return marked


def is_true(values: Values) -> Array:
    """Where a condition holds, which is where it is not 0. A symbol is refused."""
    if values.table is None and values.low >= 0 and values.high <= 1 and values.array.itemsize == 1:
        return values.array.view(np.bool_)
    return passing("<>", values.numbers("a condition"), 0)


def negation(values: Values) -> Values:
    return truths(~is_true(values))
