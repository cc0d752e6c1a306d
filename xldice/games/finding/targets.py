"""Targets for a roll's odds, how far a roll misses them, and a lower bound on that from its mean and spread."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

SUMMARIES = ("mean", "stdev", "min", "median", "max")


class Stretch(NamedTuple):
    """The outcomes from `low` to `high`, both included. An end may be infinite."""

    low: float
    high: float


class Target(NamedTuple):
    """One measure of a roll, and the value that is wanted for it."""

    measure: str | tuple[Stretch, ...]
    """One of `SUMMARIES`, or the chance of an outcome in one of some stretches that do not overlap."""
    wanted: float

    @property
    def scale(self) -> float:
        """What a difference from the target is divided by. A summary's miss is relative, and a chance's is absolute."""
        return max(1.0, abs(self.wanted)) if isinstance(self.measure, str) else 1.0


def miss(targets: Sequence[Target], measures: Iterable[Any]) -> Any:
    """The root of the summed squares of the scaled differences. Each measure may be an array, for many rolls."""
    squares = (((got - target.wanted) / target.scale) ** 2 for target, got in zip(targets, measures, strict=True))
    return np.sqrt(sum(squares))


class Events:
    """The targets that are chances, as columns of the ends of all their stretches, so that one pass weighs them."""

    def __init__(self, targets: Sequence[Target]) -> None:
        own = [target for target in targets if not isinstance(target.measure, str)]
        ends = np.array([stretch for target in own for stretch in target.measure], dtype=np.float64).reshape(-1, 2)
        self.lows, self.highs = ends[:, :1], ends[:, 1:]
        self.starts = np.cumsum([0, *(len(target.measure) for target in own)])[:-1]
        self.wanted = np.array([[target.wanted] for target in own])


class FloatTable(NamedTuple):
    """An outcome table in floats: rising outcomes and their chances."""

    outcomes: Any
    chances: Any

    def chances_of(self, events: Events, bonuses: Any) -> Any:
        """The chances of the events: a row for each, and a column for each bonus that is added to the roll."""
        start = self.outcomes.searchsorted(events.lows - bonuses)
        stop = self.outcomes.searchsorted(events.highs - bonuses, "right")
        below, above = np.zeros((2, len(self.chances) + 1))
        below[1:], above[-2::-1] = self.chances.cumsum(), self.chances[::-1].cumsum()
        # Each stretch is summed from the nearer end, since a difference from 1 would lose a small chance.
        inside = np.where(below[stop] < above[start], below[stop] - below[start], above[start] - above[stop])
        return inside if len(inside) == len(events.starts) else np.add.reduceat(inside, events.starts)

    def summary(self, name: str) -> float:
        """One of `SUMMARIES`."""
        if name in ("min", "max"):
            return float(self.outcomes[0 if name == "min" else -1])
        if name == "median":
            return float(self.outcomes[self.chances.cumsum().searchsorted(0.5 - 1e-12)])
        mean = float(self.chances @ self.outcomes)
        return mean if name == "mean" else math.sqrt(self.chances @ (self.outcomes - mean) ** 2)


class Outline(NamedTuple):
    """What is known of a roll without its table: its mean, and bounds on its deviation. Arrays serve many rolls."""

    mean: Any
    least_stdev: Any = 0.0
    most_stdev: Any = math.inf
    lowest: Any = None
    highest: Any = None
    """The ends of its range, if they are known."""

    def least_miss(self, targets: Sequence[Target]) -> Any:
        """A lower bound on the miss of any roll with this outline."""
        return miss(targets, (np.clip(target.wanted, *self._range_of(target.measure)) for target in targets))

    def _range_of(self, measure: str | tuple[Stretch, ...]) -> tuple[Any, Any]:
        """The least and the most that a measure can be."""
        match measure:
            case "mean":
                return self.mean, self.mean
            case "stdev":
                return self.least_stdev, self.most_stdev
            case "median":
                return self.mean - self.most_stdev, self.mean + self.most_stdev
            case "min":
                return (-math.inf, self.mean) if self.lowest is None else (self.lowest, self.lowest)
            case "max":
                return (self.mean, math.inf) if self.highest is None else (self.highest, self.highest)
        assert not isinstance(measure, str)
        most = sum(np.minimum(self._most_beyond(low, 1), self._most_beyond(high, -1)) for low, high in measure)
        outside = [self._most_beyond(low, -1) + self._most_beyond(high, 1) for low, high in measure]
        return np.maximum(1 - np.minimum.reduce(np.broadcast_arrays(*outside)), 0), np.minimum(most, 1)

    def _most_beyond(self, end: float, direction: int) -> Any:
        """The most chance that there can be from `end` on, upwards or downwards, by Cantelli's inequality."""
        if math.isinf(end):
            return float(end * direction < 0)
        last = self.highest if direction > 0 else self.lowest
        gap = np.maximum(direction * (end - self.mean), 0)
        with np.errstate(all="ignore"):
            most = np.where(gap > 1e-9 * (1 + abs(end)), 1 / (1 + (gap / self.most_stdev) ** 2), 1.0)
        return most if last is None else np.where(direction * (end - last) > 0, 0.0, most)
