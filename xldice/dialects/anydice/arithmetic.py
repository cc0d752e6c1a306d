"""AnyDice's operators on whole numbers, and those of them that the core does not have."""

import operator
from collections.abc import Callable
from typing import NoReturn

from xldice import limits
from xldice.core.builtin import VALUE, builtin
from xldice.errors import DivisionByZero, TooBig

LARGEST = 1 << limits.NUMBER_BITS


def refuse_size() -> NoReturn:
    raise TooBig("a number grows past 1e300, which is more than a cell can hold")


@builtin("anydice /", VALUE, VALUE, words="{0} divided by {1}, without the fraction")
def quotient(left: int, right: int) -> int:
    """Integer division, rounded toward zero. Division by 0 gives 0."""
    if not right:
        return 0
    return left // right if (left < 0) == (right < 0) else -(-left // right)


@builtin("anydice ^", VALUE, VALUE, words="{0} to the power of {1}, without the fraction")
def power(base: int, exponent: int) -> int:
    """An integer power, rounded toward zero, so most negative exponents give 0."""
    if exponent < 0 and not base:
        raise DivisionByZero("0 has no negative power")
    if abs(base) <= 1:
        return int(base ** (2 + exponent % 2)) if exponent else 1
    if exponent < 0:
        return 0
    if exponent * (base.bit_length() - 1) > limits.NUMBER_BITS or abs(raised := int(base**exponent)) >= LARGEST:
        refuse_size()
    return raised


ON_NUMBERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient.meaning,
    "^": power.meaning,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": lambda left, right: 1 if left and right else 0,
    "|": lambda left, right: 1 if left or right else 0,
    "highest": max,
    "lowest": min,
}
"""Each binary operator on two integers. A comparison gives a bool, which callers make an int with a unary plus."""
