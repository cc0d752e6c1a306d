"""The arithmetic of Roll20 and Foundry, which is JavaScript's, and of Avrae, where it differs from the notation's."""

import math
from collections.abc import Callable
from fractions import Fraction

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Builtin, builtin, number
from xldice.core.builtins import maths, pools, powers
from xldice.core.numbers import Rational, plain
from xldice.core.tree import Node
from xldice.core.values import shown
from xldice.errors import Impossible

ExactResult = Callable[[Rational], Rational | None]


def _real(name: str, words: str, function: Callable[[float], float], exactly: ExactResult) -> Builtin:
    """Declares a function that the notation lacks. It is rounded, except where `exactly` gives a rational result."""

    def meaning(x: Rational) -> Rational:
        budget.spend(3 * maths.FRACTION_WORK)
        try:
            rounded = Fraction(f"{function(float(x)):.{powers.DIGITS}g}")
        except ValueError:
            raise Impossible(f"{name} has no value for {shown(x)}") from None
        if (found := exactly(x)) is not None:
            return found
        powers.check_rounding(f"{name}({shown(x)})")
        return plain(rounded)

    made = builtin(f"chat {name}", number(name), words=words)(meaning)
    made.rounds = True
    return made


def _cube_root(x: Rational) -> Rational | None:
    size = powers.root(max(x, -x), 3)
    return size and (size if x > 0 else -size)


def _integer_logarithm(base: int) -> ExactResult:
    return lambda x: near if Fraction(base) ** (near := round(math.log(x, base))) == x else None


REAL_FUNCTIONS = {
    "sqrt": powers.sqrt,
    "cbrt": _real("cbrt", "the cube root of {0}", math.cbrt, _cube_root),
    "exp": powers.exp,
    "log": powers.ln,
    "log2": _real("log2", "the logarithm to base 2 of {0}", math.log2, _integer_logarithm(2)),
    "log10": _real("log10", "the logarithm to base 10 of {0}", math.log10, _integer_logarithm(10)),
    "sin": _real("sin", "the sine of {0}", math.sin, lambda x: None if x else 0),
    "cos": _real("cos", "the cosine of {0}", math.cos, lambda x: None if x else 1),
}


@builtin("chat remainder", number("%"), number("%"), words="the remainder, with its sign, of {0} divided by {1}")
def remainder(x: Rational, divisor: Rational) -> Rational:
    size: Rational = maths.mod.meaning(abs(x), abs(divisor))
    return -size if x < 0 else size


@builtin("chat trunc", number("trunc"), words="{0} rounded towards zero")
def truncated(x: Rational) -> int:
    return math.trunc(x)


@builtin("chat sign", number("sign"), words="the sign of {0}")
def sign(x: Rational) -> int:
    return (x > 0) - (x < 0)


@builtin("chat round", number("round"), words="{0} rounded to the nearest whole number, halves up")
def rounded(x: Rational) -> int:
    return math.floor(x + Fraction(1, 2))


def least(*numbers: Node) -> Node:
    """The node for the minimum of some numbers."""
    return tree.Call(pools.lowest, tree.Call(pools.totals, *numbers))


def greatest(*numbers: Node) -> Node:
    """The node for the maximum of some numbers."""
    return tree.Call(pools.highest, tree.Call(pools.totals, *numbers))
