"""Exact numbers: how they are held, and how they are shown."""

from fractions import Fraction

from xldice import limits
from xldice.errors import TooBig

Rational = int | Fraction
"""A whole number is always an `int`, never a `Fraction`."""


def plain(number: Rational) -> Rational:
    """The number as an `int` if it is whole. Refuses one that no cell could hold."""
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > limits.NUMBER_BITS:
        raise TooBig("a number in this roll has more than 300 digits, which no cell can hold")
    return number.numerator if number.denominator == 1 else number


def written(number: Rational) -> str:
    """The number as text: a decimal if that is exact, and otherwise a fraction."""
    if isinstance(number, int):
        return str(number)
    decimal = f"{float(number):.15f}".rstrip("0")
    return decimal if Fraction(decimal) == number else str(number)
