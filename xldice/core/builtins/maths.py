"""Operators and functions of single outcomes."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from xldice import budget, limits
from xldice.core import records, values
from xldice.core.builtin import VALUE, Builtin, Shape, builtin, number
from xldice.core.numbers import Rational, plain
from xldice.core.records import SYMBOLIC
from xldice.core.values import Value
from xldice.errors import DivisionByZero

ORDERING = "a comparison other than = and <>"
RELATIONS = {"=": "", "<>": "not ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_LARGEST = 1 << limits.NUMBER_BITS
FRACTION_WORK = 3000
RECORD_WORK = 3000


def _exact_operator(symbol: str, operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """An operator on outcomes, from one on numbers. It takes records too, and charges for slow arithmetic."""

    def apply(left: Value, right: Value) -> Any:
        if type(left) in SYMBOLIC or type(right) in SYMBOLIC:
            budget.spend(RECORD_WORK + 400 * (len(records.fields_of(left)) + len(records.fields_of(right))))
            return records.combined(apply, symbol, left, right)
        try:
            result = operation(left, right)
        except ZeroDivisionError:
            raise DivisionByZero("the roll can divide by zero: guard the division with if") from None
        if type(result) is int and -_LARGEST < result < _LARGEST:
            return result
        budget.spend(FRACTION_WORK + result.denominator.bit_length() * 10)
        return plain(result)

    return apply


_OPERATIONS: dict[str, Any] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
}
OPERATORS = {symbol: _exact_operator(symbol, operation) for symbol, operation in _OPERATIONS.items()}
_REMAINDER = _exact_operator("mod", operator.mod)


def _comparison(symbol: str) -> Builtin:
    side, holds = VALUE if symbol in ("=", "<>") else number(ORDERING), values.COMPARISONS[symbol]
    declare = builtin(symbol, side, side, gives=Shape.TRUTH, words=f"{{0}} is {RELATIONS[symbol]}{{1}}")
    return declare(lambda left, right: 1 if holds(left, right) else 0)


COMPARE = {symbol: _comparison(symbol) for symbol in values.COMPARISONS}
COMPARATORS = frozenset(COMPARE.values())


@builtin("minus", VALUE, words="minus {0}")
def negate(x: Any) -> Any:
    return OPERATORS["-"](0, x) if type(x) in SYMBOLIC else -x


@builtin("not", number("a condition"), gives=Shape.TRUTH)
def negation(condition: Rational) -> int:
    return 0 if condition else 1


@builtin("truth", number("a condition"), gives=Shape.TRUTH)
def truth(condition: Rational) -> int:
    return 1 if condition else 0


@builtin("floor", number("floor"), usage="floor(x)", words="{0} rounded down", example=("floor(d6/2)", 1.5))
def floor(x: Rational) -> int:
    """Rounded down."""
    return math.floor(x)


@builtin("ceil", number("ceil"), usage="ceil(x)", words="{0} rounded up", example=("ceil(d6/2)", 2))
def ceil(x: Rational) -> int:
    """Rounded up."""
    return math.ceil(x)


@builtin(
    "round",
    number("round"),
    usage="round(x)",
    words="{0} rounded to the nearest whole number",
    example=("round(-2.5)", -3),
)
def nearest(x: Rational) -> int:
    """The nearest whole number. Halves go away from zero, as in Excel."""
    size = (2 * abs(x.numerator) + x.denominator) // (2 * x.denominator)
    return size if x >= 0 else -size


@builtin("abs", number("abs"), usage="abs(x)", words="{0} without its sign", example=("abs(d6-d6)", 35 / 18))
def absolute(x: Rational) -> Rational:
    """Without its sign."""
    return -x if x < 0 else x


@builtin(
    "mod", VALUE, VALUE, usage="mod(x, divisor)", words="the remainder of {0} divided by {1}", example=("mod(-1, 3)", 2)
)
def mod(x: Value, divisor: Value) -> Any:
    """The remainder. It takes the divisor's sign, as in Excel."""
    return _REMAINDER(x, divisor)
