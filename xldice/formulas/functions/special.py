"""The incomplete gamma and beta functions behind the distributions, with full relative accuracy in both tails.

Terms use Loader's saddle-point form, since a difference of log-gammas loses digits as the counts grow.
"""

import math
import struct
from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import NamedTuple

from xldice.formulas.book import CannotCompute

_MOST_TERMS = 500_000
TOO_LARGE = "a distribution in it has parameters too large for the engine"


class Tails(NamedTuple):
    """The smaller is computed directly: 1 minus the other would lose the small chances."""

    lower: float
    upper: float


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def _stirling_error(n: float) -> float:
    """log n! less Stirling's approximation of it."""
    if n < 16:
        return math.lgamma(n + 1) - (n + 0.5) * math.log(n) + n - math.log(math.tau) / 2
    s = 1 / (n * n)
    return (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / n


def _deviance(x: float, mean: float) -> float:
    """x log(x / mean) + mean - x, by a series where its terms would cancel."""
    v = (x - mean) / (x + mean)
    if abs(v) < 0.1:
        return (x - mean) * v + 2 * x * math.fsum(v**odd / odd for odd in range(3, 21, 2))
    if not mean:
        return math.inf
    ratio = x / mean
    return x * (math.log(ratio) if 0 < ratio < math.inf else math.log(x) - math.log(mean)) + mean - x


def poisson_term(k: float, mean: float) -> float:
    """mean^k e^-mean / k!, for any k from 0 up."""
    if not k or not mean:
        return 0.0 if k else math.exp(-mean)
    return math.exp(-_stirling_error(k) - _deviance(k, mean)) / math.sqrt(math.tau * k)


def binomial_term(hits: float, misses: float, p: float, q: float) -> float:
    """(hits + misses)! / (hits! misses!) p^hits q^misses, where q is 1 - p."""
    if (hits and not p) or (misses and not q):
        return 0.0
    if not (hits and misses):
        times, chance, other = (hits, p, q) if hits else (misses, q, p)
        return math.pow(chance, times) if chance <= 0.5 else math.exp(times * math.log1p(-other))
    n = hits + misses
    errors = _stirling_error(n) - _stirling_error(hits) - _stirling_error(misses)
    return math.exp(errors - _deviance(hits, n * p) - _deviance(misses, n * q)) * math.sqrt(
        n / math.tau / hits / misses
    )


def _continued_fraction(first: float, terms: Iterator[tuple[float, float]]) -> float:
    """first + a1 / (b1 + a2 / (b2 + ...)), by Lentz's method."""
    tiny = 1e-300
    value = c = first or tiny
    d = 0.0
    for a, b in islice(terms, _MOST_TERMS):
        c, d = (b + a / c) or tiny, 1 / ((b + a * d) or tiny)
        value *= c * d
        if abs(c * d - 1) < 3e-16:
            return value
    raise CannotCompute(TOO_LARGE)


def gamma_tails(shape: float, x: float) -> Tails:
    """The regularised incomplete gamma functions P and Q."""
    front = poisson_term(shape, x) if x < math.inf else 0.0
    if not front:
        return Tails(0.0, 1.0) if x < shape else Tails(1.0, 0.0)
    if x >= shape + 1:
        terms = ((n * (shape - n), x - shape + 2 * n + 1) for n in count(1))
        upper = front * shape / _continued_fraction(x - shape + 1, terms)
        return Tails(1 - upper, upper)
    total = term = 1.0
    for n in range(1, _MOST_TERMS):
        term *= x / (shape + n)
        total += term
        if term < total * 1e-18:
            lower = min(1.0, front * total)
            return Tails(lower, 1 - lower)
    raise CannotCompute(TOO_LARGE)


def beta_tails(a: float, b: float, x: float, y: float) -> Tails:
    """The regularised incomplete beta function and its complement. `y` is 1 - x, which the caller may know better."""
    if x * (b + 1) > y * (a + 1):
        return Tails(*reversed(beta_tails(b, a, y, x)))
    front = binomial_term(a, b, x, y) * b / (a + b)
    if not front:
        return Tails(0.0, 1.0)

    def terms() -> Iterator[tuple[float, float]]:
        """The even part of the usual fraction, whose terms do not cancel when x is near 1."""
        for m in count(1):
            low, high = a + 2 * m - 1, a + 2 * m + 1
            top = (a + m - 1) * (a + b + m - 1) * m * (b - m) * (x / low) ** 2
            yield top, m + m * (b - m) * x / low + (a + m) * (gap + m * (1 + y)) / high

    gap = a * y - b * x + 1
    lower = min(1.0, front * a / _continued_fraction(a * gap / (a + 1), terms()))
    return Tails(lower, 1 - lower)


def f_tails(x: float, first: float, second: float) -> Tails:
    ratio = x * first / second
    return beta_tails(first / 2, second / 2, ratio / (1 + ratio), 1 / (1 + ratio)) if ratio < math.inf else Tails(1, 0)


def quantile(tails: Callable[[float], Tails], chances: Tails, highest: float = 1e300) -> float:
    """The least x from 0 up whose tails are `chances`. It bisects a float's bits, so 63 steps give every digit."""

    def number(bits: int) -> float:
        return float(struct.unpack("<d", struct.pack("<q", bits))[0])

    def is_reached(x: float) -> bool:
        return tails(x).lower >= chances.lower if chances.lower <= chances.upper else tails(x).upper <= chances.upper

    if not chances.lower:
        return 0.0
    if not is_reached(highest):
        raise CannotCompute(TOO_LARGE)
    low, high = 0, struct.unpack("<q", struct.pack("<d", highest))[0]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_reached(number(middle)) else (middle, high)
    return number(high)
