"""The operators, on single values. Each gives an error value, and never raises one."""

import math
import operator
from collections.abc import Callable

from xldice import limits
from xldice.errors import BadValue, DiceError, DivisionByZero, Impossible
from xldice.formulas.book import Value
from xldice.formulas.coercion import to_number, to_text
from xldice.formulas.comparison import Key, sort_key
from xldice.formulas.operands import Date

Operator = Callable[[Value, Value], Value]


def too_large() -> DiceError:
    return Impossible("a number in it is past 1e308")


def divide(top: float, bottom: float) -> float:
    if not bottom:
        raise DivisionByZero("it divides by zero")
    return top / bottom


def power(base: float, exponent: float) -> float:
    if not base and exponent <= 0:
        raise DivisionByZero("it divides by zero") if exponent else Impossible("0 to the power 0 has no value")
    if base >= 0 or exponent % 1 == 0:
        return math.pow(base, exponent)
    if (1 / exponent) % 2 == 1:
        return -math.pow(-base, exponent)
    raise Impossible("a negative number has no such power")


def _add(left: float, right: float) -> float:
    return Date(left + right) if isinstance(left, Date) or isinstance(right, Date) else left + right


def _subtract(left: float, right: float) -> float:
    return Date(left - right) if isinstance(left, Date) and not isinstance(right, Date) else left - right


def _arithmetic(function: Callable[[float, float], float]) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        try:
            result = function(to_number(left), to_number(right))
        except DiceError as error:
            return error.with_traceback(None)
        except OverflowError:
            return too_large()
        return result if math.isfinite(result) else too_large()

    return apply


def _snapping_to_zero(function: Callable[[float, float], float]) -> Operator:
    def snapped(left: float, right: float) -> float:
        result = function(left, right)
        return 0.0 if left % 1 + right % 1 and abs(result) < abs(left) * 2**-50 else result

    return _arithmetic(snapped)


def _comparison(holds: Callable[[Key, Key], bool]) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        if isinstance(left, DiceError) or isinstance(right, DiceError):
            return left if isinstance(left, DiceError) else right
        # A blank stands for 0, "" or FALSE, to suit the other side.
        if left is None:
            left = None if right is None else type(right)()
        elif right is None:
            right = type(left)()
        return holds(sort_key(left), sort_key(right))

    return apply


def _join(left: Value, right: Value) -> Value:
    if isinstance(left, DiceError) or isinstance(right, DiceError):
        return left if isinstance(left, DiceError) else right
    text = to_text(left) + to_text(right)
    return text if len(text) <= limits.CELL_TEXT else too_long()


def too_long() -> DiceError:
    return BadValue(f"its text is longer than {limits.CELL_TEXT:,} characters")


BINARY: dict[str, Operator] = {
    "+": _arithmetic(_add),
    "-": _arithmetic(_subtract),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(divide),
    "^": _arithmetic(power),
    "&": _join,
    "=": _comparison(operator.eq),
    "<>": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
}
AS_LAST_STEP = BINARY | {"+": _snapping_to_zero(_add), "-": _snapping_to_zero(_subtract)}
"""Excel gives 0 where a formula's last step leaves only rounding error, as in =0.3-0.1-0.2."""
UNARY: dict[str, Callable[[Value], Value]] = {
    "+": lambda value: value,
    "-": lambda value: BINARY["-"](0.0, value),
    "%": lambda value: BINARY["/"](value, 100.0),
}
