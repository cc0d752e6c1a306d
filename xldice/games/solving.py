"""Root finding for a mean that may be a step function, or have a value only for some numbers, such as whole ones."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import groupby, islice, pairwise

from xldice import budget, limits
from xldice.cautions import caution
from xldice.core.numbers import Rational
from xldice.errors import BadValue, DiceError, Impossible, TooBig

Mean = Callable[[Rational], Rational]
_COARSE_GRID: list[Rational] = [*(2**n for n in range(11)), *(10**n for n in (4, 5, 6, 7, 8, 10, 12, 15))]
_FINE_GRID: list[Rational] = [
    *(Fraction(n, 10) for n in (5, 1, 9, 3, 7, 15, 25)),
    *(n for n in range(3, 21) if n not in _COARSE_GRID),
    *(Fraction(1, 10**n) for n in (2, 4, 9)),
    *(25, 40, 50, 80, 100, 200, 350, 700, 2000, 5000),
]
# The work for each of the four passes over those grids, before a solution is bracketed and after.
_SEEKING, _CHECKING = 1.5 * limits.SECOND, limits.SECOND / 10
_TRIAL_WORK = 150_000
_RESOLUTION = Fraction(1, 10**15)
_NEXT_TO_0 = Fraction(1, 10**30)
# A mean is good to about 1e-13.
_TOLERANCE = Fraction(1, 10**12)
_MOST_BRACKETS = 12
# A slope that is taken this far out keeps all its digits, even where the means came from floats.
_FAR = 10**60


def _magnitude(number: Rational) -> Rational:
    return -number if number < 0 else number


def _shown(number: Rational) -> str:
    return f"{float(number):.12g}"


def solve_linear(mean: Mean, target: Rational) -> Rational:
    """The x at which the mean is the target, for a mean that is known to be a + b*x."""
    start, slope = mean(0), Fraction(mean(_FAR) - mean(-_FAR), 2 * _FAR)
    if not slope:
        raise Impossible(f"the mean is {_shown(start)} whatever x is, so no one x gives {_shown(target)}")
    return (target - start) / slope


def solve(mean: Mean, target: Rational) -> Rational:
    """The x nearest to 0 whose mean is the target, not negative if it can be. Others that are met get a caution."""
    return _Search(mean, target).solution()


def _simplest(low: Rational, high: Rational) -> Rational:
    """The fraction with the least denominator from `low` to `high`. Of several whole numbers, the middle one."""
    if math.ceil(low) <= high:
        return (math.ceil(low) + math.floor(high)) // 2
    floor = math.floor(low)
    return floor + Fraction(1, _simplest_above(Fraction(1, high - floor), Fraction(1, low - floor)))


def _simplest_above(low: Rational, high: Rational) -> Rational:
    return math.ceil(low) if math.ceil(low) <= high else _simplest(low, high)


class _Search:
    """Scans a grid of x, and then narrows each bracket across which the *miss*, mean less target, changes its sign."""

    def __init__(self, mean: Mean, target: Rational) -> None:
        self._mean, self._target = mean, target
        self._misses: dict[Rational, Rational | None] = {}
        """The mean less the target, or None where the roll is refused."""
        self._faults: dict[Rational, DiceError] = {}
        self._is_whole = False
        self._most_work = 0.0
        """The most work that one mean has taken."""
        self._near_miss = ""

    def _miss(self, x: Rational, most_work: float = math.inf) -> Rational | None:
        if x not in self._misses:
            budget.spend(_TRIAL_WORK)
            try:
                with budget.Budget(min(most_work, budget.current().left / 2)) as own:
                    self._misses[x] = self._mean(x) - self._target
                self._most_work = max(self._most_work, own.allowed - own.left)
            except DiceError as fault:
                self._misses[x], self._faults[x] = None, fault
        return self._misses[x]

    def _side(self, x: Rational) -> int | None:
        """1 above the target, -1 below it, and 0 on it."""
        if (miss := self._miss(x)) is None:
            return None
        return 0 if _magnitude(miss) <= _TOLERANCE * _magnitude(self._target) else 1 if miss > 0 else -1

    def _known(self) -> list[tuple[Rational, Rational]]:
        return sorted((x, miss) for x, miss in self._misses.items() if miss is not None)

    def _is_bracketed(self) -> bool:
        """Whether some x so far hits the target, or two lie on either side of it."""
        sides = {self._side(x) for x in self._misses}
        return 0 in sides or sides >= {1, -1}

    def _scan(self, grid: list[Rational], sign: int) -> None:
        """Tries each number of the grid with this sign, until the work for one pass is spent."""
        start = budget.current().left
        for size in grid:
            too_big = [x * sign for x, fault in self._faults.items() if isinstance(fault, TooBig) and x * sign > 0]
            if size > min(too_big, default=math.inf) or (self._is_whole and size.denominator > 1):
                continue
            is_bracketed = self._is_bracketed()
            if start - budget.current().left > (_CHECKING if is_bracketed else _SEEKING):
                return
            self._miss(size * sign, _CHECKING + 3 * self._most_work if is_bracketed else math.inf)

    def _scan_grids(self) -> None:
        """Tries both grids with both signs, and finds out whether the roll takes only whole x."""
        self._miss(0)
        for grid in (_COARSE_GRID, _FINE_GRID):
            self._scan(grid, 1)
            self._scan(grid, -1)
            if grid is _COARSE_GRID and (known := [x for x, _ in self._known()]):
                beside = [x + Fraction(1, 7) for x in sorted(known, key=_magnitude)[:2]]
                self._is_whole = all(self._miss(x) is None and isinstance(self._faults[x], BadValue) for x in beside)
        if not self._known():
            raise self._faults.get(1) or self._faults[0]

    def _between(self, low: Rational, high: Rational, *, whole: bool = False) -> Rational | None:
        """A simple number near the middle. None if they are as near as numbers get."""
        if (first := math.floor(low) + 1) < high:
            return (first + math.ceil(high) - 1) // 2
        if whole or self._is_whole or high - low <= max(_RESOLUTION * max(high, -low), _NEXT_TO_0):
            return None
        third = Fraction(high - low, 3)
        return _simplest(low + third, high - third)

    def _edge(self, inside: Rational, outside: Rational, *, whole: bool = False) -> Rational:
        """The last number from `inside` towards `outside` that is on the same side of the target."""
        side = self._side(inside)
        while (x := self._between(*sorted((inside, outside)), whole=whole)) is not None:
            inside, outside = (x, outside) if self._side(x) == side else (inside, x)
        return inside

    def _explore_edges(self) -> None:
        """Bisects towards each place where the roll starts to be refused, since a solution may hide next to it."""
        for low, high in pairwise(sorted(self._misses)):
            inside, outside = (low, high) if high in self._faults else (high, low)
            if self._side(inside) and outside in self._faults and not isinstance(self._faults[outside], TooBig):
                self._edge(inside, outside)

    def _explore_extrema(self) -> None:
        """Searches each local minimum of the miss's size, since two solutions may hide between grid points."""
        known, start = self._known(), budget.current().left
        for (low, before), (x, miss), (high, after) in zip(known, known[1:], known[2:], strict=False):
            if start - budget.current().left > (_CHECKING if self._is_bracketed() else _SEEKING):
                return
            is_extremum = (
                _magnitude(miss) < _magnitude(before)
                and _magnitude(miss) <= _magnitude(after)
                and (miss != after or self._is_whole)
            )
            if is_extremum and before * miss > 0 < miss * after and high - low > _magnitude(x) / 1000:
                self._descend(low, x, high)

    def _descend(self, low: Rational, best: Rational, high: Rational) -> None:
        """Narrows in on the least miss from `low` to `high`, until the target is met or passed."""
        side = self._side(best)
        while side and high - low > _magnitude(best) / 10**7:
            gaps = sorted([(low, best), (best, high)], key=lambda gap: gap[0] - gap[1])
            x = next((x for gap in gaps if (x := self._between(*gap)) is not None), None)
            if x is None or self._side(x) != side:
                return
            if side * (self._miss(x) or 0) < side * (self._miss(best) or 0):
                low, best, high = (low, x, best) if x < best else (best, x, high)
            else:
                low, high = (x, high) if x < best else (low, x)

    def _crossing(self, low: Rational, high: Rational) -> Rational | None:
        """Dekker's method: secants while they gain, and else halves. None if the mean jumps over the target."""
        side, latest, gains = self._side(low), [low, high], True
        while (x := self._between(low, high)) is not None:
            (a, miss_a), (b, miss_b) = ((end, self._miss(end) or 0) for end in latest)
            if x.denominator > 1 and gains and miss_a != miss_b:
                secant = b - Fraction(miss_b * (b - a), miss_b - miss_a)
                slack = _magnitude(secant) * _RESOLUTION / 4
                x = guess if low < (guess := _simplest(secant - slack, secant + slack)) < high else x
            if (miss := self._miss(x)) is None:
                fault, place = self._faults[x], f"{float(x):.15g}"
                if isinstance(fault, TooBig):
                    raise TooBig(f"at x={place}, {fault}")
                # An odd x in `(x/2)d6` is refused, and so is the pole of `1/x`.
                if not low < (x := x + 1) < high:
                    x = Fraction(low + 2 * (x - 1), 3)
                if (miss := self._miss(x)) is None:
                    self._near_miss = f"between {self._point(low)} and {self._point(high)}, at x={place}, {fault}"
                    return None
            if not miss or (self._side(x) == 0 and (x.denominator == 1 or miss == miss_b)):
                return x
            gains, latest = _magnitude(miss) < min(_magnitude(miss_a), _magnitude(miss_b)) / 2, [b, x]
            low, high = (x, high) if miss * (side or 0) > 0 else (low, x)
        best = min(low, high, key=lambda end: _magnitude(self._miss(end) or 0))
        if self._side(best) == 0 or (not self._is_whole and self._is_on_slope(best)):
            return best
        self._near_miss = self._near_miss or self._jump(low, high)
        return None

    def _jump(self, low: Rational, high: Rational) -> str:
        """Words for a mean that jumps over the target between these two x."""
        before, after = self._miss(low) or 0, self._miss(high) or 0
        if (self._miss(math.floor(low)), self._miss(math.ceil(high))) == (before, after):
            return f"it jumps from {self._point(math.floor(low))} to {self._point(math.ceil(high))}"
        place = min(low, high, key=lambda end: end.denominator)
        return f"it jumps from {_shown(before + self._target)} to {_shown(after + self._target)} at x={_shown(place)}"

    def _is_on_slope(self, x: Rational) -> bool:
        """Whether x is a root but for rounding: a tiny step to either side misses by far more."""
        step, miss = max(_magnitude(x), _NEXT_TO_0) * Fraction(1, 10**10), self._miss(x) or 0
        beside = [self._miss(x + step), self._miss(x - step)]
        return all(other is not None and _magnitude(other) > 1000 * _magnitude(miss) for other in beside)

    def _point(self, x: Rational) -> str:
        return f"{_shown((self._miss(x) or 0) + self._target)} at x={float(x):.15g}"

    def _solutions_among(self, hits: list[Rational], below: Rational | None, above: Rational | None) -> list[Rational]:
        """The solutions to report from neighbouring x that hit the target. `below` and `above` are the next x tried.

        Where the mean is flat, only whole numbers count, if there are any.
        """
        wholes = [x for x in hits if x.denominator == 1]
        if below is not None and above is not None and not wholes:
            x = min(hits, key=lambda x: x.denominator)
            beside = (x * (1 + Fraction(sign, 10**steps)) for steps in (2, 6) for sign in (1, -1))
            return [x, *islice((other for other in beside if self._miss(other) == self._miss(x)), 1)]
        ends = [
            (self._edge(inside, outside, whole=True), sign)
            for inside, outside, sign in (((wholes or hits)[0], below, -1), ((wholes or hits)[-1], above, 1))
            if outside is not None
        ]
        if len(ends) == 1:
            [(end, sign)] = ends
            miss = self._miss(end + sign * (math.ceil(_magnitude(end) / 100) or 1))
            if miss and _magnitude(miss) <= 1000 * _TOLERANCE * _magnitude(self._target) + _RESOLUTION:
                self._near_miss = self._near_miss or "it only comes ever nearer, until no cell can show the difference"
                return []
            return [end, *[end - sign] * (self._side(end - sign) == 0)]
        return list(dict.fromkeys([*(end for end, _ in ends), *(wholes or hits)]))

    def _solutions(self) -> Iterator[list[Rational]]:
        """Lists of solutions that lie side by side: those nearest to 0 first, and negative ones last."""
        points = [x for x, _ in self._known()]
        runs = [list(run) for _, run in groupby(points, self._side)]
        tasks: list[tuple[Rational, int, bool]] = []
        for at in range(len(runs)):
            if self._side(runs[at][0]) == 0:
                tasks.append((min(runs[at], key=lambda x: (x < 0, _magnitude(x))), at, True))
            elif at + 1 < len(runs) and self._side(runs[at + 1][0]):
                tasks.append((Fraction(runs[at][-1] + runs[at + 1][0], 2), at, False))
        for _, at, is_hit in sorted(tasks, key=lambda task: (task[0] < 0, _magnitude(task[0])))[:_MOST_BRACKETS]:
            below, above = runs[at - 1][-1] if at else None, runs[at + 1][0] if at + 1 < len(runs) else None
            if is_hit:
                yield self._solutions_among(runs[at], below, above)
            elif above is not None and (x := self._crossing(runs[at][-1], above)) is not None:
                yield self._solutions_among([x], runs[at][-1], above)

    def _first_two(self) -> list[Rational]:
        found: list[Rational] = []
        try:
            for more in self._solutions():
                if len(found := found + more) > 1:
                    break
        except TooBig:
            if not found:
                raise
            caution("there may be another x that gives the target, but it is too much work to find")
        return found

    def solution(self) -> Rational:
        """The preferred solution, with a caution if there is another. Refuses if none is found."""
        self._scan_grids()
        self._explore_extrema()
        if not (found := self._first_two()):
            self._explore_edges()
            found = self._first_two()
        if not found:
            raise self._refusal()
        if len(found) > 1:
            caution(f"several x give {_shown(self._target)}: {_shown(found[0])} does, and so does {_shown(found[1])}")
        return found[0]

    def _refusal(self) -> Impossible:
        known, kind = self._known(), "whole x" if self._is_whole else "x"
        if self._near_miss:
            return Impossible(f"no {kind} was found that gives exactly {_shown(self._target)}: {self._near_miss}")
        nearest = min(known, key=lambda point: (float(_magnitude(point[1])), _magnitude(point[0])))[0]
        is_cut_short = any(isinstance(fault, budget.OverBudget) for fault in self._faults.values())
        return Impossible(
            f"no {kind} that was tried, from {_shown(known[0][0])} to {_shown(known[-1][0])}, gives "
            f"{_shown(self._target)}: the nearest is {self._point(nearest)}"
            + ". To go further is too much work"
            * is_cut_short
        )
