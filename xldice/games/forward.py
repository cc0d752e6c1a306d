"""Rounds played forward, with the chance of every net win, until the player is broke or at the goal.

After n rounds the net win is n times the least pay, plus a whole number of the game's `spacing`. That number is its
cell. So a bet with two outcomes has a cell for each number of wins, whatever its decimals, and the barriers slope.

Cells too far from a barrier to reach it leap many rounds at once. The others take a quarter of those rounds at a time,
in the same way. Chances are only added and multiplied, and all that is left out is summed in `error_bound`.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import accumulate, repeat
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xldice import budget
from xldice.exact.weights.distribution import Weights
from xldice.games.martingales import FallBound
from xldice.games.walk import Game

# Scaling keeps the far tails clear of the subnormal range, where a processor crawls.
SCALE = 2.0**500
FULL_RARITY = 745.0
"""Leaves out only what is too rare for a float."""
_SHORTEST_LEAP = 32
_TILE = 128
_ROUND_WORK = 5000
_LEAP_WORK = 40_000
WorkEstimator = Callable[[float], float]


class Cells(NamedTuple):
    """The chances of consecutive cells, from the cell numbered `first`."""

    first: int
    chances: Weights
    """Times `SCALE`."""

    def between(self, start: float, stop: float) -> "Cells":
        start, stop = (int(min(max(end - self.first, 0), len(self.chances))) for end in (start, stop))
        return Cells(self.first + start, self.chances[start:stop])


def _joined(parts: list[Cells]) -> Cells:
    """The sum of the parts' chances, cell by cell."""
    parts = [part for part in parts if len(part.chances)] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    first = min(part.first for part in parts)
    chances = np.zeros(max(part.first + len(part.chances) for part in parts) - first)
    for part in parts:
        chances[part.first - first :][: len(part.chances)] += part.chances
    return Cells(first, chances)


def _convolution_work(one: float, other: float) -> float:
    short, long = sorted((one, other))
    return min(long * (15 + short * 0.25), (short + 2 * _TILE) * (150 + long * 0.05))


def _convolved(one: Weights, other: Weights) -> Weights:
    """Their convolution. Long ones go as products of matrices, which a processor does several times faster."""
    short, long = sorted((one, other), key=len)
    budget.hold(len(long) * 48)
    budget.spend(work := _convolution_work(len(short), len(long)))
    if work >= len(long) * (15 + len(short) * 0.25):
        return np.convolve(long, short)
    rows = np.concatenate((long, np.zeros(-len(long) % _TILE))).reshape(-1, _TILE)
    shifts = sliding_window_view(np.concatenate((np.zeros(_TILE - 1), short, np.zeros(2 * _TILE))), _TILE)
    tiles = (len(short) - 2) // _TILE + 2
    result = np.zeros((len(rows) + tiles, _TILE))
    for tile in range(tiles):
        result[tile : tile + len(rows)] += rows @ shifts[tile * _TILE : (tile + 1) * _TILE][::-1].copy()
    return result.ravel()[: len(long) + len(short) - 1]


def _round_works(cells: float, pays: int, span: float) -> tuple[float, float]:
    """The work of one round in two ways: as a convolution, and as a shifted copy for each pay."""
    return (cells + span) * (span * 0.35 if span <= 10 else 12 + span * 0.2), pays * (1300 + cells * 0.6) + span * 0.3


def work_estimator(game: Game, rounds: float, rarity: float) -> WorkEstimator:
    """A function from the spacing of the pays to about how much work it takes to play so many rounds."""
    values, chances = game.values, game.chances
    falls = FallBound(values, chances), FallBound(-values, chances)
    spreads = FallBound(values - chances @ values, chances), FallBound(chances @ values - values, chances)
    barriers = float(game.broke), float(game.goal)
    leaps = [_SHORTEST_LEAP * 4**level for level in range(12) if _SHORTEST_LEAP * 4**level * 4 <= rounds]
    kernels = [sum(spread.reach(leap, rarity) for spread in spreads) for leap in [*leaps, rounds]]
    near = [fall for fall, far in zip(falls, barriers, strict=True) if fall.reach(rounds, rarity) >= far]
    widest = min(
        kernels[-1], sum(min(fall.reach(rounds, rarity), far) for fall, far in zip(falls, barriers, strict=True))
    )
    zones = [min(1.3 * sum(fall.reach(leap, rarity) for fall in near), widest) for leap in leaps] + [widest]

    def work(spacing: float) -> float:
        def each_round(zone: float) -> float:
            return min(_round_works(zone / spacing, len(values), float(values[-1] - values[0]) / spacing + 1))

        if widest + values[-1] - values[0] > 4e6 * spacing:
            return math.inf
        total = _ROUND_WORK + each_round(zones[0])
        for leap, kernel, inner, outer in zip(leaps, kernels, zones, zones[1:], strict=False):
            leaping = _LEAP_WORK + _convolution_work(kernel / spacing, (outer - inner) / spacing)
            total += min(leaping / leap, each_round(outer) - each_round(inner))
        return rounds * total

    return work


class Play:
    """A game in progress, which leaves out chances below exp(-rarity).

    `lost` and `won` hold the scaled chances of the games that have ended, by cells outward from a net win, which is
    their key in `unit`s. Unless `itemised`, that net win is taken to be the barrier itself.
    `counted[n]`, if given, is the share of the games ending in round n that count.
    If `floored`, a game that would be lost goes on from the lowest cell above the barrier.
    """

    def __init__(
        self,
        game: Game,
        rarity: float,
        *,
        itemised: bool = False,
        counted: Weights | None = None,
        floored: bool = False,
    ) -> None:
        self._itemised, self._counted = itemised, counted
        spacing, self._floored = game.spacing, floored
        exactly = [
            Fraction(game.pays[0]),
            spacing,
            *(Fraction(far) for far in (game.broke, game.goal) if far != math.inf),
        ]
        self.unit = Fraction(1, math.lcm(*(each.denominator for each in exactly)))
        self._least, self.spacing = int(game.pays[0] / self.unit), int(spacing / self.unit)
        self._bottom = None if game.broke == math.inf else int(-game.broke / self.unit)
        self._top = None if game.goal == math.inf else int(game.goal / self.unit)
        self._places = [(pay - game.pays[0]) // spacing for pay in game.pays]
        budget.hold(self._places[-1] * 32)
        budget.spend(300_000 + self._places[-1] * 10 + len(self._places) * 8000)
        # A power of two scales the weights without rounding them. What they sum to is divided out now and then.
        self._kernel = np.zeros(self._places[-1] + 1)
        self._kernel[self._places] = np.ldexp(game.weights, -math.frexp(game.weights.sum())[1])
        total = sum(map(Fraction, self._kernel[self._places].tolist()))
        self._rescale = list(map(float, accumulate(repeat(1 / total, _SHORTEST_LEAP), mul, initial=Fraction(1))))
        self._negligible = math.exp(math.log(SCALE) - rarity)
        falls = FallBound(game.values, game.chances), FallBound(-game.values, game.chances)
        self._reaches = cache(
            lambda rounds: [math.ceil(Fraction(fall.reach(rounds, rarity)) / self.unit) for fall in falls]
        )
        self._kernels = {1: (Cells(0, self._kernel * (self._rescale[1] * SCALE)), 0.0)}
        self.rounds, self.playing, self.error_bound = 0, Cells(0, np.array([SCALE])), 0.0
        self.lost: dict[int, Weights] = {}
        self.won: dict[int, Weights] = {}

    @property
    def lowest(self) -> int:
        """The net win of the first cell still playing, in `unit`s."""
        return self.rounds * self._least + self.playing.first * self.spacing

    def stages(self, rounds: float) -> Iterator[None]:
        """Plays until so many rounds are done or every game has ended, with a pause now and then."""
        while self.rounds < rounds and len(self.playing.chances):
            stage = int(min(max(self.rounds // 4, _SHORTEST_LEAP), rounds - self.rounds))
            stage = stage if stage < _SHORTEST_LEAP else 1 << stage.bit_length() - 1
            self.playing = self._advanced(self.playing, self.rounds, stage)
            self.rounds += stage
            yield

    def through(self, rounds: float) -> "Play":
        """Plays until so many rounds are done or every game has ended, and gives itself."""
        for _ in self.stages(rounds):
            pass
        return self

    def _advanced(self, cells: Cells, done: int, rounds: int) -> Cells:
        """The cells `rounds` later, after `done` so far. Those far from a barrier leap there, if that saves work."""
        if rounds < _SHORTEST_LEAP or not len(cells.chances):
            return self._divided(cells, done, rounds)
        budget.spend(6000)
        (down, up), base = self._reaches(rounds), done * self._least
        start = -math.inf if self._bottom is None else (self._bottom + down - base) // self.spacing + 1
        stop = math.inf if self._top is None else -((base + up - self._top) // self.spacing)
        far = cells.between(start, stop)
        size, span = len(far.chances), len(self._kernel)
        leaping = _LEAP_WORK + _convolution_work(size, min((down + up) // self.spacing, rounds * span))
        # With no cell near a barrier, a leap saves the rounds themselves as well.
        fixed = _ROUND_WORK * (size == len(cells.chances))
        saved = min(_round_works(size, len(self._places), span)) - min(_round_works(0, len(self._places), span))
        if not size or leaping > rounds * (fixed + saved):
            return self._divided(cells, done, rounds)
        budget.spend(_LEAP_WORK + 4 * len(cells.chances))
        kernel, missing = self._leap(rounds)
        self.error_bound += float(far.chances.sum()) / SCALE * (missing + 2 * self._negligible)
        leapt = Cells(far.first + kernel.first, _convolved(far.chances, kernel.chances) / SCALE)
        near = cells.between(-math.inf, start), cells.between(stop, math.inf)
        return self._trimmed(_joined([leapt, *(self._divided(part, done, rounds) for part in near)]))

    def _divided(self, cells: Cells, done: int, rounds: int) -> Cells:
        """As `_advanced`, but in four shorter parts, or round by round."""
        if not len(cells.chances):
            return cells
        if rounds <= _SHORTEST_LEAP:
            return self._trimmed(self._round_by_round(cells, done, rounds))
        part = max(rounds // 4, _SHORTEST_LEAP)
        for start in range(done, done + rounds, part):
            cells = self._advanced(cells, start, part)
        return cells

    def _leap(self, rounds: int) -> tuple[Cells, float]:
        """The chances of each cell after a power of two of rounds with no barrier, and their scaled error in all."""
        if rounds not in self._kernels:
            half, missing = self._leap(rounds // 2)
            doubled = Cells(2 * half.first, _convolved(half.chances, half.chances) / SCALE)
            # What a short leap leaves out is left out many times over.
            (first, chances), cut = _trim(doubled, self._negligible * min(rounds / 4096, 1))
            self._kernels[rounds] = Cells(first, chances * (SCALE / chances.sum())), 2 * (missing + cut)
        return self._kernels[rounds]

    def _trimmed(self, cells: Cells, rescale: float = 1.0) -> Cells:
        """Drops negligible cells into `error_bound`. The chances are still to be multiplied by `rescale`."""
        cells, cut = _trim(cells, self._negligible / rescale)
        self.error_bound += cut * rescale
        return cells

    def _round_by_round(self, cells: Cells, done: int, rounds: int) -> Cells:
        """Plays up to `_SHORTEST_LEAP` single rounds, taking out the games that end after each."""
        (first, chances), kernel, spacing = cells, self._kernel, self.spacing
        backwards, shifts = kernel[::-1].copy(), list(zip(self._places, kernel[self._places].tolist(), strict=True))
        work, estimated_for = 0.0, -1
        for played in range(1, rounds + 1):
            if len(chances) > estimated_for:
                estimated_for = len(chances) + len(chances) // 8 + _SHORTEST_LEAP
                budget.hold((estimated_for + len(kernel)) * 24)
                dense, sparse = _round_works(estimated_for, len(shifts), len(kernel))
                work = _ROUND_WORK + min(dense, sparse)
            budget.spend(work)
            if dense < sparse:
                chances = np.correlate(chances, backwards, "full")
            else:
                before, chances = chances, np.zeros(len(chances) + len(kernel) - 1)
                for place, weight in shifts:
                    shifted = chances[place : place + len(before)]
                    shifted += before * weight
            lowest = (done + played) * self._least + first * spacing
            if self._bottom is not None and lowest <= self._bottom:
                count, gap = divmod(self._bottom - lowest, spacing)
                gone, chances = chances[count::-1], chances[count + 1 :]
                if self._floored:
                    chances = chances if len(chances) else np.zeros(1)
                    chances[0] += gone.sum()
                else:
                    self._end(self.lost, self._bottom, -gap, count + 1 - len(gone), gone, done, played)
                first, lowest = first + count + 1, lowest + (count + 1) * spacing
            if self._top is not None and lowest + (len(chances) - 1) * spacing >= self._top and len(chances):
                past, gap = divmod(lowest - self._top, spacing)
                gone, chances = chances[max(-past, 0) :], chances[: max(-past, 0)]
                self._end(self.won, self._top, gap, max(past, 0), gone, done, played)
            if not len(chances):
                break
            if len(kernel) > _TILE and played % 2 == 0:
                # A few large pays in a row are too rare to follow.
                first, chances = self._trimmed(Cells(first, chances), self._rescale[played])
                estimated_for = -1
                if not len(chances):
                    break
        return Cells(first, chances * self._rescale[rounds])

    def _end(
        self, ends: dict[int, Weights], barrier: int, gap: int, skipped: int, gone: Weights, done: int, played: int
    ) -> None:
        """Adds the games that are `gone` past a barrier in round `done + played` to `ends`.

        The cells past the barrier start `gap` units from it, and `gone` starts after the first `skipped` of them.
        """
        share = self._rescale[played] * (1 if self._counted is None else self._counted[done + played])
        key = barrier + gap * self._itemised
        if key not in ends:
            budget.hold(len(ends) * (len(self._kernel) * 8 + 200))
            ends[key] = np.zeros(abs(self._least) // self.spacing + len(self._kernel) + 1)
        if len(gone) == 1:
            ends[key][skipped] += gone[0] * share
        else:
            cells = ends[key][skipped : skipped + len(gone)]
            cells += gone * share


def _trim(cells: Cells, negligible: float) -> tuple[Cells, float]:
    """Without the negligible cells at either end, and the sum of those."""
    chances = cells.chances
    if not len(chances) or min(chances[0], chances[-1]) >= negligible:
        return cells, 0.0
    budget.spend(8000 + len(chances) / 2)
    seen = chances >= negligible
    start, stop = int(seen.argmax()), len(seen) - int(seen[::-1].argmax())
    stop *= bool(seen[start])
    return Cells(cells.first + start, chances[start:stop]), float(chances[:start].sum() + chances[stop:].sum())
