"""Fair whole numbers from a bit generator's raw stream, which numpy keeps the same across versions and platforms."""

import hashlib
import os
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from xldice.simulate.arrays import Array, int_type
from xldice.simulate.work import CALL, spend

# Below this many dice, the calls that unpack several from one lane cost more than the bits that they save.
_WORTH_PACKING = 2048


def key(seed: str | None) -> int:
    """The 128-bit key of a run: a hash of the seed, or random if there is none."""
    digest = os.urandom(16) if seed is None else hashlib.sha256(seed.encode("utf-8", "surrogatepass")).digest()
    return int.from_bytes(digest[:16], "little")


@lru_cache(maxsize=256)
def _packing(faces: int) -> tuple[int, int]:
    """The bytes in a lane, and how many dice are read from it: the most for which at most 1 lane in 32 is rejected."""
    for lane_bytes in (2, 4):
        lanes = 256**lane_bytes
        for dice in range(16, 0, -1):
            if faces < lanes and lanes % faces**dice * 32 <= lanes:
                return lane_bytes, dice
    return 8, 1


class Bits:
    """The random bits of one block of one run. A *lane* is 2, 4 or 8 bytes of them, read as an unsigned number."""

    def __init__(self, run: int, block: int) -> None:
        self._raw = np.random.SFC64(np.random.SeedSequence(run, spawn_key=(block,))).random_raw

    def _lanes(self, lane_bytes: int, count: int) -> Array:
        words = self._raw(-(-count * lane_bytes // 8))
        return words.astype("<u8", copy=False).view(f"<u{lane_bytes}")[:count]

    def _fair_lanes(self, lane_bytes: int, count: int, outcomes: int) -> Array:
        """Rejection sampling: lanes below the highest multiple of `outcomes`. The others would favour low faces."""
        lanes = self._lanes(lane_bytes, count)
        highest = 256**lane_bytes // outcomes * outcomes - 1
        if highest == 256**lane_bytes - 1:
            return lanes
        unfair = (lanes > highest).nonzero()[0]
        while unfair.size:
            spare = self._lanes(lane_bytes, unfair.size + unfair.size // 16 + 8)
            spare = spare[spare <= highest][: unfair.size]
            lanes[unfair[: spare.size]] = spare
            unfair = unfair[spare.size :]
        return lanes

    def dice(self, faces: int, count: int, first: int = 0) -> Array:
        """`count` rolls of a die whose `faces` run up from `first`. They are the lanes' digits in base `faces`."""
        kind = int_type(min(first, 0), max(faces, first + faces - 1))
        if count < _WORTH_PACKING:
            lane_bytes = _packing(faces)[0] if faces > 1 else 2
            spend(count * 5, 6 * CALL)
            few: Array = (self._fair_lanes(lane_bytes, count, faces) % faces).astype(kind)
            return few + first
        digits = self._digits(faces, count, kind)
        if first:
            digits += first
        rolls: Array = digits.reshape(-1)[:count]
        return rolls

    def _digits(self, faces: int, count: int, kind: Any) -> Array:
        lane_bytes, packed = _packing(faces) if faces > 1 else (2, 1)
        spend(count * (0.2 * kind().itemsize + 0.45 * lane_bytes / packed), (10 + 2 * packed) * CALL)
        lanes = self._fair_lanes(lane_bytes, -(-count // packed), faces**packed)
        # A digit is one quotient less `faces` times the next. That stays true when both wrap in a narrow type.
        quotients: Array = np.empty((packed + 1, lanes.size), kind)
        quotients[0] = lanes
        for row in quotients[1:]:
            lanes //= faces
            row[:] = lanes
        digits = quotients[1:] * -faces
        digits += quotients[:-1]
        return digits

    def below_each(self, bounds: Array) -> Array:
        """One number from 0 up to each bound, the bound excluded."""
        spend(bounds.size * 15, 10 * CALL)
        wide: Any = bounds.astype(np.uint64)
        words = self._lanes(8, wide.size)
        rolls: Array = words % wide
        unfair = (words - rolls > ~wide + np.uint64(1)).nonzero()[0]
        if unfair.size:
            rolls[unfair] = self.below_each(bounds[unfair]).astype(np.uint64)
        return rolls.astype(np.int64)

    def below(self, bound: int) -> int:
        """One number below a bound of any size."""
        length = (bound - 1).bit_length()
        while True:
            spend(0, 3 * CALL)
            number = int.from_bytes(self._lanes(8, length // 64 + 1).tobytes(), "little") & ((1 << length) - 1)
            if number < bound:
                return number


class LaterBits(Bits):
    """For the blocks after the pinned ones. It reads a lane's leading digits, which takes fewer passes."""

    def _digits(self, faces: int, count: int, kind: Any) -> Array:
        if faces == 1:
            return np.zeros(count, kind)
        lane_bytes, packed = _packing(faces)
        spend(count * (0.12 * kind().itemsize + 0.42 * lane_bytes / packed), (8 + 2 * packed) * CALL)
        lanes = self._fair_lanes(lane_bytes, -(-count // packed), faces**packed)
        # Fair lanes lie below a multiple of the outcomes, so each outcome has this many in a row.
        if (share := 256**lane_bytes // faces**packed) > 1:
            lanes //= share
        if packed == 1:
            return lanes.view(f"<i{lane_bytes}") if kind().itemsize == lane_bytes else lanes.astype(kind)
        digits: Array = np.empty((packed, lanes.size), kind)
        digits[0] = lanes
        for lower, row in pairwise(digits):
            lanes //= faces
            row[:] = lanes
            lower -= row * faces
        return digits
