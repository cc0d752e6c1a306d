"""Powers, trigonometry, rounding, counting and random numbers."""

import math
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal
from fractions import Fraction
from functools import partial

from xldice.errors import BadValue, DivisionByZero
from xldice.formulas.coercion import to_15_digits, to_decimal, to_number
from xldice.formulas.context import Context
from xldice.formulas.functions.registry import builtin, define, require
from xldice.formulas.operands import Array, check_size
from xldice.formulas.operators import divide, power

_LARGEST_ANGLE = 2**27
_LARGEST_FACTORIAL = 170


def _of_one_number(
    names: str, function: Callable[[float], float], domain: Callable[[float], bool] | None = None
) -> None:
    @builtin(names, "n")
    def body(x: float) -> float:
        require(domain is None or domain(x))
        return function(x)


def _is_angle(x: float) -> bool:
    return abs(x) < _LARGEST_ANGLE


def _away_from_zero(x: float, remainder: int) -> float:
    """The nearest integer that is no smaller in size and leaves this remainder when halved."""
    size = math.ceil(abs(to_15_digits(x)))
    return (size + (size - remainder) % 2) * (-1 if x < 0 else 1)


_of_one_number("ABS", abs)
_of_one_number("ACOS", math.acos, lambda x: abs(x) <= 1)
_of_one_number("ACOSH", math.acosh, lambda x: x >= 1)
_of_one_number("ACOT", lambda x: math.atan2(1, x))
_of_one_number("ACOTH", lambda x: math.atanh(1 / x), lambda x: abs(x) > 1)
_of_one_number("ASIN", math.asin, lambda x: abs(x) <= 1)
_of_one_number("ASINH", math.asinh)
_of_one_number("ATAN", math.atan)
_of_one_number("ATANH FISHER", math.atanh, lambda x: abs(x) < 1)
_of_one_number("COS", math.cos, _is_angle)
_of_one_number("COSH", math.cosh)
_of_one_number("COT", lambda x: divide(1, math.tan(x)), _is_angle)
_of_one_number("COTH", lambda x: divide(1, math.tanh(x)))
_of_one_number("CSC", lambda x: divide(1, math.sin(x)), _is_angle)
_of_one_number("CSCH", lambda x: divide(1, math.sinh(x)) if abs(x) < 710 else 0.0)
_of_one_number("DEGREES", math.degrees)
_of_one_number("EVEN", lambda x: _away_from_zero(x, 0))
_of_one_number("EXP", math.exp)
_of_one_number("GAMMA", math.gamma, lambda x: x > 0 or x % 1 != 0)
_of_one_number("GAMMALN GAMMALN.PRECISE", math.lgamma, lambda x: x > 0)
_of_one_number("INT", lambda x: math.floor(to_15_digits(x)))
_of_one_number("LN", math.log, lambda x: x > 0)
_of_one_number("LOG10", math.log10, lambda x: x > 0)
_of_one_number("ODD", lambda x: _away_from_zero(x, 1))
_of_one_number("RADIANS", math.radians)
_of_one_number("SEC", lambda x: 1 / math.cos(x), _is_angle)
_of_one_number("SECH", lambda x: 1 / math.cosh(x) if abs(x) < 710 else 0.0)
_of_one_number("SIGN", lambda x: (x > 0) - (x < 0))
_of_one_number("SIN", math.sin, _is_angle)
_of_one_number("SINH", math.sinh)
_of_one_number("SQRT", math.sqrt, lambda x: x >= 0)
_of_one_number("SQRTPI", lambda x: math.sqrt(x * math.pi), lambda x: x >= 0)
_of_one_number("TAN", math.tan, _is_angle)
_of_one_number("TANH FISHERINV", math.tanh)
define("PI", "", lambda: math.pi)
define("POWER", "nn", power)
define("QUOTIENT", "nn", lambda top, bottom: int(to_15_digits(divide(top, bottom))))


@builtin("ATAN2", "nn")
def atan2(x: float, y: float) -> float:
    if not (x or y):
        raise DivisionByZero("ATAN2 has no angle for the point 0, 0")
    return math.atan2(y + 0.0, x)


@builtin("LOG", "nn")
def log(x: float, base: float = 10) -> float:
    require(x > 0 and base > 0)
    return math.log2(x) if base == 2 else divide(math.log10(x), math.log10(base))


@builtin("MOD", "nn")
def mod(x: float, divisor: float) -> float:
    divide(x, divisor)
    return x % divisor


@builtin("SERIESSUM", "nnna")
def seriessum(x: float, first: float, step: float, coefficients: Array) -> float:
    return math.fsum(to_number(each) * power(x, first + at * step) for at, each in enumerate(coefficients.cells))


def rounded(x: float, digits: int, *, mode: str = ROUND_HALF_UP) -> float:
    shown = to_decimal(x)
    if shown.adjusted() + digits >= 15:
        return float(x)
    return float(shown.quantize(Decimal(1).scaleb(-max(digits, -400)), mode))


define("ROUND", "ni", rounded)
define("ROUNDUP", "ni", partial(rounded, mode=ROUND_UP))
define("ROUNDDOWN", "ni", partial(rounded, mode=ROUND_DOWN))
define("TRUNC", "ni", lambda x, digits=0: rounded(x, digits, mode=ROUND_DOWN))


def _to_multiple(rounding: Callable[[float], int], x: float, step: float) -> float:
    """FLOOR and CEILING, of the numbers as they are shown: 0.07*100 is no more than 7."""
    if not step and x and rounding is math.floor:
        raise DivisionByZero("FLOOR's step is 0")
    require(not step < 0 < x)
    if not step:
        return 0.0
    steps = rounding(to_15_digits(x / step))
    # A step such as 1/3 is no decimal, and three of its 15 digits would not make 1.
    return float(steps * Fraction(to_decimal(step))) if to_15_digits(step) == step else steps * step


def _to_any_multiple(rounding: Callable[[float], int], x: float, step: float = 1.0, mode: float = 0.0) -> float:
    return _to_multiple(rounding, x, -abs(step) if mode and x < 0 else abs(step)) if step else 0.0


define("CEILING", "nn", partial(_to_multiple, math.ceil))
define("FLOOR", "nn", partial(_to_multiple, math.floor))
define("CEILING.MATH", "nNn", partial(_to_any_multiple, math.ceil))
define("FLOOR.MATH", "nNn", partial(_to_any_multiple, math.floor))


@builtin("MROUND", "nn")
def mround(x: float, step: float) -> float:
    require(x * step >= 0)
    return _to_multiple(lambda steps: int(rounded(steps, 0)), x, step)


@builtin("FACT", "n")
def fact(n: float) -> int:
    require(0 <= n < _LARGEST_FACTORIAL + 1)
    return math.factorial(int(to_15_digits(n)))


@builtin("FACTDOUBLE", "n")
def factdouble(n: float) -> int:
    require(0 <= n < 301)
    return math.prod(range(int(to_15_digits(n)), 0, -2))


@builtin("COMBIN", "nn")
def combin(n: float, k: float) -> int:
    require(n >= 0 and k >= 0)
    n, k = int(to_15_digits(n)), int(to_15_digits(k))
    # Past this the count is over 1e308, and could take minutes to find.
    require(0 <= min(k, n - k) < 520)
    return math.comb(n, k)


@builtin("COMBINA", "nn")
def combina(n: float, k: float) -> int:
    require(n >= 0 and k >= 0)
    n, k = int(to_15_digits(n)), int(to_15_digits(k))
    return combin(n + k - 1, k) if n else int(k == 0)


@builtin("PERMUT", "nn")
def permut(n: float, k: float) -> int:
    return combin(n, k) * fact(k)


def _counts(arrays: tuple[Array, ...]) -> list[int]:
    cells = [cell for array in arrays for cell in array.cells if cell is not None]
    if any(isinstance(cell, bool) for cell in cells):
        raise BadValue("it has TRUE or FALSE where a count belongs")
    numbers = [to_15_digits(to_number(cell)) for cell in cells]
    require(all(0 <= each < 2**53 for each in numbers))
    return list(map(int, numbers))


define("GCD", "|a", lambda *arrays: math.gcd(*_counts(arrays)))


@builtin("LCM", "|a")
def lcm(*arrays: Array) -> int:
    result = math.lcm(*_counts(arrays))
    require(result < 2**53)
    return result


@builtin("MULTINOMIAL", "|a")
def multinomial(*arrays: Array) -> int:
    ways, total = 1, 0
    for count in _counts(arrays):
        total += count
        ways *= combin(total, count)
        require(ways < 2**1024)
    return ways


define("RAND", "", lambda context: context.random.random())


@builtin("RANDBETWEEN", "nn")
def randbetween(context: Context, bottom: float, top: float) -> float:
    require(bottom <= top)
    return float(context.random.randint(math.ceil(bottom), max(math.ceil(bottom), math.floor(top))))


@builtin("RANDARRAY", "IINNb")
def randarray(
    context: Context, height: int = 1, width: int = 1, low: float = 0.0, high: float = 1.0, whole: bool = False
) -> Array:
    if height < 1 or width < 1 or low > high or (whole and (low % 1 or high % 1)):
        raise BadValue(
            "RANDARRAY needs at least one row and column, its least number first, and whole ends for integers"
        )
    check_size(height, width)
    draw = partial(randbetween, context) if whole else context.random.uniform
    return Array([draw(low, high) for _ in range(height * width)], width)
