"""Outcomes as evenly spaced points, on which a sum of rolls is a convolution."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import compress

import numpy as np

from xldice import budget
from xldice.core.numbers import Rational
from xldice.exact.weights.distribution import Distribution, Weights, common_denominator, compact, spaced, wholes

# Convolving scaled floats keeps their products clear of the subnormal range, where a processor crawls.
_SCALE = 2.0**500
# Pieces this long stay in the processor's cache, and numpy's BLAS does not start threads for them.
_PIECE = 1024
UNROLLED = 11
"""numpy convolves with up to so many terms in an unrolled loop, several times as fast."""


def shared_step(numbers: Sequence[Rational]) -> Rational:
    """The largest step of which each of the numbers is a multiple."""
    if Fraction not in map(type, numbers):
        return math.gcd(*numbers)  # type: ignore[arg-type]
    unit = common_denominator(numbers)
    step = Fraction(math.gcd(*(number.numerator * (unit // number.denominator) for number in numbers)), unit)
    return step.numerator if step.denominator == 1 else step


def step_of(roll: Distribution) -> Rational:
    """The largest step of a lattice that holds all of a roll's outcomes. It is 0 for a roll with one outcome."""
    outcomes = roll.outcomes
    if isinstance(outcomes, range):
        return outcomes.step if len(outcomes) > 1 else 0
    budget.spend(len(outcomes) * (2500 if Fraction in map(type, outcomes) else 150))
    return shared_step([outcome - outcomes[0] for outcome in outcomes])


def points(roll: Distribution, step: Rational) -> int:
    """The number of points from a roll's least outcome to its greatest, capped far past any budget."""
    return min(int((roll.outcomes[-1] - roll.outcomes[0]) // step) + 1, 10**30)


def places(roll: Distribution, step: Rational) -> list[int]:
    """The place of each outcome on the lattice, counted from the least."""
    first = roll.outcomes[0]
    return [(outcome - first) // step for outcome in roll.outcomes]


def dense_weights(roll: Distribution, step: Rational, weights: Weights | None = None) -> Weights:
    """A weight for every point: the roll's, or else these, with 0 between its outcomes."""
    weights = roll.weights if weights is None else weights
    size = points(roll, step)
    if size == len(weights):
        return weights
    budget.hold(size * 8)
    budget.spend(size * 5 + len(weights) * (150 if isinstance(step, int) else 4000))
    full = np.zeros(size, dtype=weights.dtype)
    full[places(roll, step)] = weights
    return full


def from_dense(
    first: Rational, step: Rational, weights: Weights, total: int | float, possible: Weights | None = None
) -> Distribution:
    """The distribution with these weights at the points from `first` on, without the points that cannot happen.

    A float weight of 0 may have underflowed, so for floats `possible` says which can. None means all.
    """
    if type(total) is int:
        possible = weights != 0
    outcomes = spaced(first, step, len(weights))
    if possible is None or possible.all():
        return Distribution(outcomes, weights, total)
    kept = np.flatnonzero(possible)
    budget.hold(len(kept) * 50)
    budget.spend(len(kept) * 150)
    return Distribution(compact([outcomes[place] for place in kept.tolist()]), weights[kept], total)


def from_ways(first: Rational, step: Rational, ways: list[int], total: int) -> Distribution:
    """As `from_dense`, for a list of whole weights."""
    outcomes = spaced(first, step, len(ways))
    if not all(ways):
        budget.hold((len(ways) - ways.count(0)) * 50)
        budget.spend(len(ways) * 80)
        outcomes, ways = compact(list(compress(outcomes, ways))), list(filter(None, ways))
    return Distribution(outcomes, wholes(ways), total)


def unpacked(polynomial: int, field: int, size: int) -> list[int]:
    """The first `size` coefficients of a polynomial that is held as one integer, with `field` bytes for each."""
    data = polynomial.to_bytes(field * size, "little")
    return [int.from_bytes(data[at : at + field], "little") for at in range(0, len(data), field)]


def indicator(roll: Distribution, step: Rational) -> Weights:
    """1 at each point that is an outcome, and 0 at the others."""
    return dense_weights(roll, step, np.ones(len(roll)))


def reachable(first: Weights, second: Weights) -> Weights:
    """The indicator of the sums of two sets, from theirs. Counts are whole, so an FFT's rounding does no harm."""
    size = len(first) + len(second) - 1
    if len(first) * len(second) < 200 * size:
        budget.spend(convolution_work(len(first), len(second)))
        return np.convolve(first, second) > 0.5
    padded = 1 << size.bit_length()
    budget.hold(padded * 32)
    budget.spend(padded * 100)
    return np.fft.irfft(np.fft.rfft(first, padded) * np.fft.rfft(second, padded), padded)[:size] > 0.5


def convolution_work(size: float, other: float) -> float:
    return 3000 + size * other * 0.25 + (size + other) * (6 if min(size, other) <= UNROLLED else 20)


def _above_zero(chances: Weights) -> tuple[int, Weights]:
    """The chances without the zeros at either end, after the place where they then start."""
    if chances[0] and chances[-1]:
        return 0, chances
    seen = chances > 0
    start = int(seen.argmax())
    return start, chances[start : len(seen) - int(seen[::-1].argmax())]


def convolved(first: Weights, second: Weights) -> Weights:
    """Direct convolution of chances. An FFT would bury the tails under its rounding."""
    size = len(first) + len(second) - 1
    budget.hold(size * 16)
    (start, first), (other_start, second) = _above_zero(first), _above_zero(second)
    budget.spend(convolution_work(len(first), len(second)) + size * 3)
    longer, shorter = (chances * _SCALE for chances in sorted((first, second), key=len, reverse=True))
    scaled = np.zeros(len(longer) + len(shorter) - 1)
    for at in range(0, len(shorter), _PIECE):
        piece = np.convolve(longer, shorter[at : at + _PIECE])
        scaled[at : at + len(piece)] += piece
    chances = np.zeros(size)
    start += other_start
    chances[start : start + len(scaled)] = scaled / scaled.sum()
    return chances
