"""Axes with round ticks, in units that follow the size of their numbers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xldice.live.trace import Floats

# Both vertical axes have this many steps, so that one grid serves them both.
_STEPS = 6
# The chart has this share of a step to spare past each end, so a brief early gain does not cost it a whole step.
_OVERHANG = 0.08
_UNITS = {3: "thousands", 6: "millions", 9: "billions", 12: "trillions"}
# The choices for the axis of bets, as pairs of end and step. Both are multiplied by one power of ten.
_ENDS = ((10, 2), (12, 2), (15, 3), (20, 5), (25, 5), (30, 5), (40, 10), (50, 10), (60, 10), (80, 10))
# Points are clipped to this many axis lengths, since Qt draws slowly or wrongly far outside the picture.
_FAR = 20


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    labels: tuple[str, ...]
    """Evenly spaced, from `low` to `high`."""

    def places(self, values: Floats) -> Floats:
        """The positions of the values along the axis: 0 at its low end, and 1 at its high end."""
        span = self.high - self.low
        return np.clip(values - self.low, -_FAR * span, _FAR * span) / span


def for_bets(bets: int) -> Axis:
    """The horizontal axis for so many bets. It grows in jumps, so that it stands still for most redraws."""
    scale = 10 ** max(len(str(bets)) - 2, 0)
    end, step = next(((end, step) for end, step in _ENDS if end * scale >= bets), (100, 20))
    return _axis("Bets", 0, end // step, step * scale)


def covering(title: str, low: float, high: float) -> Axis:
    """A vertical axis of `_STEPS` round steps that covers the values from `low` to `high`."""
    if low == high:
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    # Ticks any closer than this would differ only in digits that a float does not have.
    least_step = max((high - low) / _STEPS, max(-low, high) * 1e-11, 1e-305)
    for step in _round_numbers(least_step):
        first, last = math.floor(low / step + _OVERHANG), math.ceil(high / step - _OVERHANG)
        if last - first <= _STEPS:
            break
    spare = _STEPS - (last - first)
    first -= 0 if first == 0 else spare if last == 0 else spare // 2
    return _axis(title, first, _STEPS, step)


def _round_numbers(near: float) -> Iterator[float]:
    """The round steps to try, rising from the power of ten at or below `near`."""
    power = math.floor(math.log10(near))
    for scale in 10.0**power, 10.0 ** (power + 1):
        yield from (digit * scale for digit in (1, 2, 3, 4, 5))


def _axis(title: str, first: int, steps: int, step: float) -> Axis:
    """An axis of `steps` steps that starts at `first * step`. Its title names the unit of its labels."""
    low, high = first * step, (first + steps) * step
    largest = max(-low, high)
    power = 3 * math.floor(math.log10(largest) / 3 + 1e-12) if largest > 2000 or largest < 1e-6 else 0
    if power:
        title += f" ({_UNITS.get(power, f'× 1E{power}')})"
    shown_step = step / 10.0**power
    decimals = max(-math.floor(math.log10(shown_step) + 1e-9), 0)
    labels = (f"{tick * shown_step:,.{decimals}f}" if tick else "0" for tick in range(first, first + steps + 1))
    return Axis(title, low, high, tuple(label.replace("-", "−") for label in labels))
