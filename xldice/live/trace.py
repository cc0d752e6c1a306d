"""A line through any number of bets, held in a few thousand points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MOST_POINTS = 6000


class Points(NamedTuple):
    bets: Floats
    values: Floats


class Trace:
    """Min-max downsampling of a value for each bet, which thins the points tenfold whenever they pass 6,000.

    The bets are cut into buckets of equal length. Each keeps its lowest and its highest point, so no peak is lost.
    """

    def __init__(self) -> None:
        self._bets, self._latest, self._bucket = 0, 0.0, 1
        self._sides = _Peaks(highest=False), _Peaks(highest=True)

    def add(self, values: Floats) -> None:
        """Appends the values of the next bets."""
        while self._bets + len(values) > self._capacity():
            # A bucket of one bet is one point, and a longer one is two.
            merged = 20 if self._bucket == 1 else 10
            self._bucket *= merged
            for side in self._sides:
                side.merge(merged)
        ends_bucket = min(-self._bets % self._bucket, len(values))
        starts_bucket = len(values) - (len(values) - ends_bucket) % self._bucket
        for part in values[:ends_bucket], values[ends_bucket:starts_bucket], values[starts_bucket:]:
            if len(part):
                rows = part.reshape(-1, min(self._bucket, len(part)))
                for side in self._sides:
                    side.note(rows, self._bets // self._bucket, self._bets + 1)
                self._bets += len(part)
                self._latest = float(part[-1])

    def _capacity(self) -> int:
        """How many bets fit before the buckets must be merged."""
        return MOST_POINTS if self._bucket == 1 else MOST_POINTS // 2 * self._bucket

    def points(self) -> Points:
        """The points that are kept, in order of play and ending with the latest bet."""
        if not self._bets:
            return Points(np.empty(0), np.empty(0))
        used = -(-self._bets // self._bucket)
        bets = np.concatenate([*(side.bets[:used] for side in self._sides), [self._bets]])
        values = np.concatenate([*(side.values[:used] for side in self._sides), [self._latest]])
        bets, first = np.unique(bets, return_index=True)
        return Points(bets.astype(np.float64), values[first])


class _Peaks:
    """For each bucket, the first bet at which it reached its highest value, or its lowest."""

    def __init__(self, highest: bool) -> None:
        self._highest, self._unset = highest, -np.inf if highest else np.inf
        self.bets, self.values = np.zeros(MOST_POINTS, np.int64), np.full(MOST_POINTS, self._unset)

    def _places(self, rows: Floats) -> NDArray[np.intp]:
        """The position of each row's peak in the flattened rows."""
        within: NDArray[np.intp] = rows.argmax(axis=1) if self._highest else rows.argmin(axis=1)
        return within + np.arange(0, rows.size, rows.shape[1])

    def note(self, rows: Floats, first_bucket: int, first_bet: int) -> None:
        """Takes in the values of consecutive bets, which have a row for each bucket that they fall in."""
        places = self._places(rows)
        found, buckets = rows.take(places), slice(first_bucket, first_bucket + len(rows))
        further = found > self.values[buckets] if self._highest else found < self.values[buckets]
        np.copyto(self.values[buckets], found, where=further)
        np.copyto(self.bets[buckets], places + first_bet, where=further)

    def merge(self, buckets: int) -> None:
        """Merges every so many buckets into one."""
        places = self._places(self.values.reshape(-1, buckets))
        self.bets[: len(places)], self.values[: len(places)] = self.bets[places], self.values[places]
        self.values[len(places) :] = self._unset
