"""Powers, roots and logarithms. A rational result is exact, and any other is rounded to 15 digits.

The rounding is done in decimal arithmetic, so that it is the same on every platform.
"""

import decimal
import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from xldice import budget, limits
from xldice.core.builtin import builtin, number
from xldice.core.builtins.maths import FRACTION_WORK
from xldice.core.numbers import Rational, plain
from xldice.core.values import shown
from xldice.errors import DivisionByZero, Impossible, TooBig

DIGITS = 15
# Its exponents keep a result's numerator and denominator within the 300 digits of any number.
_CELL = decimal.Context(DIGITS, decimal.ROUND_HALF_EVEN, Emin=DIGITS - 301, Emax=299, traps=[decimal.Overflow])
_WORK = {"sqrt": 12_000, "exp": 30_000, "ln": 50_000, "power": 120_000}

IS_UNROUNDED: ContextVar[bool] = ContextVar("is unrounded", default=False)
"""Whether a result that must be rounded is refused. Whatever keeps results must keep them apart by this."""


class RoundedError(Impossible):
    """A true value was asked for, and there is only a rounded one."""


@contextmanager
def unrounded() -> Iterator[None]:
    """Inside the block, a result that must be rounded is refused."""
    token = IS_UNROUNDED.set(True)
    try:
        yield
    finally:
        IS_UNROUNDED.reset(token)


def check_rounding(what: str) -> None:
    """Refuses a result that is about to be rounded, if a true one is wanted. `what` names it in the refusal."""
    if IS_UNROUNDED.get():
        raise RoundedError(
            f"{what} is rounded to {DIGITS} digits, so no fraction made from it would be true: "
            "use DICE_MEAN or DICE_PROB"
        )


def _rounded(operation: str, form: str, *arguments: Rational) -> Rational:
    """The result of a method of `decimal.Context`, to 15 digits. `form` writes the call for a refusal."""
    budget.spend(_WORK[operation] * (1 + max(x.denominator.bit_length() for x in arguments) / 200) ** 2)
    result = _in_decimals(operation, *arguments)
    if result is None or IS_UNROUNDED.get():
        what = form.format(*(shown(x) if len(shown(x)) < 20 else f"{float(x):.15g}" for x in arguments))
        if result is None:
            raise TooBig(f"the roll can come to {what}, which has more than 300 digits")
        check_rounding(what)
    return result


@lru_cache(maxsize=4096)
def _in_decimals(operation: str, *arguments: Rational) -> Rational | None:
    """The rounded result, or None if it is too large."""
    # A number near 1 needs all the digits of its distance from 1.
    operands = (
        decimal.Context(3 * DIGITS + x.denominator.bit_length() // 3).divide(Decimal(x.numerator), x.denominator)
        for x in arguments
    )
    try:
        return plain(Fraction(getattr(_CELL, operation)(*operands)))
    except decimal.Overflow:
        return None


def _whole_root(whole: int, degree: int) -> int | None:
    """The integer root by Newton's method, or None if it is not exact."""
    if whole < 2 or degree >= whole.bit_length():
        return whole if whole < 2 else None
    root = math.isqrt(whole) if degree == 2 else int(whole ** (1 / degree) * (1 + 1e-12)) + 1
    while (lower := ((degree - 1) * root + whole // root ** (degree - 1)) // degree) < root:
        root = lower
    return root if root**degree == whole else None


def root(x: Rational, degree: int) -> Rational | None:
    """The root of a number that is not negative, if it is rational."""
    above = _whole_root(x.numerator, degree)
    below = None if above is None else _whole_root(x.denominator, degree)
    return None if above is None or below is None else plain(Fraction(above, below))


@builtin("^", number("a power"), number("a power"), words="{0} to the power {1}")
def power(base: Rational, exponent: Rational) -> Rational:
    if base == 0 and exponent < 0:
        raise DivisionByZero("the roll can take 0 to a negative power, which divides by zero: guard it with if")
    if base < 0 and exponent.denominator > 1:
        raise Impossible(
            f"a negative number has only whole powers, but the roll can take {shown(base)} to the power "
            f"{shown(exponent)}: guard it with if, or use abs"
        )
    budget.spend(FRACTION_WORK)
    exact = base if exponent.denominator == 1 else root(base, exponent.denominator)
    if exact is not None:
        longest, times = max(abs(exact.numerator), exact.denominator), exponent.numerator
        if math.log2(longest) * abs(times) < limits.NUMBER_BITS:
            return plain((exact if times >= 0 else Fraction(1, exact)) ** abs(times))
    return _rounded("power", "{} to the power {}", base, exponent)


@builtin("sqrt", number("sqrt"), usage="sqrt(x)", words="the square root of {0}", example=("sqrt(d{1,4,9})", 2))
def sqrt(x: Rational) -> Rational:
    """The square root."""
    if x < 0:
        raise Impossible(f"sqrt needs a number of 0 or more, but it can get {shown(x)}: guard it with if, or use abs")
    budget.spend(FRACTION_WORK)
    return _rounded("sqrt", "the square root of {}", x) if (exact := root(x, 2)) is None else exact


@builtin("ln", number("ln"), usage="ln(x)", words="the natural logarithm of {0}", example=("ln(d6)", math.log(720) / 6))
def ln(x: Rational) -> Rational:
    """The natural logarithm."""
    if x <= 0:
        raise Impossible(f"ln needs a number above 0, but it can get {shown(x)}: guard it with if")
    return 0 if x == 1 else _rounded("ln", "ln({})", x)


@builtin("exp", number("exp"), usage="exp(x)", words="e to the power {0}", example=("exp(d2-1)", (1 + math.e) / 2))
def exp(x: Rational) -> Rational:
    """e to this power."""
    return 1 if x == 0 else _rounded("exp", "exp({})", x)


power.rounds = sqrt.rounds = ln.rounds = exp.rounds = True
