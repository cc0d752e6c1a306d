"""The rolls that people use, before any bonus. Their outlines are quick, and a table is made only if asked for."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from xldice import budget, exact
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.roll import plain_dice, total_of
from xldice.games.finding.targets import FloatTable

MOST_DICE = 12
SIZES = (*range(2, 21), 100)
BONUSES = np.arange(-20, 21)
# An exploding die is followed until less chance than this is left.
_CUT = 1e-17


class Usual(NamedTuple):
    """A roll's text, the fields of its `Outline`, and a function that makes its table."""

    text: str
    mean: float
    least_stdev: float
    most_stdev: float
    lowest: float
    highest: float
    table: Callable[[], FloatTable]


def with_bonus(text: str, bonus: int) -> str:
    return f"{text}{bonus:+}" if bonus else text


def usual() -> Iterator[Usual]:
    """Every sum of one or two sizes of dice, exploding sum, count of successes and keep, up to `MOST_DICE` dice."""
    sums = _Sums()
    counts = range(1, MOST_DICE + 1)
    for size in SIZES:
        for count in counts:
            yield _summed(sums, (count, size))
            yield _exploding(sums, count, size)
            yield from _successes(sums, count, size)
            yield from _kept(count, size)
    for small, large in combinations(SIZES, 2):
        for count in counts:
            yield from (_summed(sums, (count, large), (other, small)) for other in counts[: MOST_DICE - count])


class _Sums:
    """A cache of convolution powers: `of(die, count, *settings)` has the chances of each total, from the lowest."""

    def __init__(self) -> None:
        self.of = cache(self._of)

    def _of(self, die: Callable[..., Any], count: int, *settings: int) -> Any:
        one = die(*settings) if count == 1 else self.of(die, 1, *settings)
        return one if count == 1 else _convolved(self.of(die, count - 1, *settings), one)


def _convolved(first: Any, second: Any) -> Any:
    budget.spend(3000 + len(first) * len(second) / 2)
    return np.convolve(first, second)


def _table(lowest: int, chances: Any) -> FloatTable:
    return FloatTable(np.arange(lowest, lowest + len(chances)), chances)


def _term(count: int, size: int) -> str:
    return f"{count if count > 1 else ''}d{size}"


def _plain(size: int) -> Any:
    return np.full(size, 1 / size)


def _summed(sums: _Sums, *terms: tuple[int, int]) -> Usual:
    def table() -> FloatTable:
        first, *other = (sums.of(_plain, count, size) for count, size in terms)
        return _table(lowest, _convolved(first, *other) if other else first)

    lowest, highest = sum([count for count, _ in terms]), sum([count * size for count, size in terms])
    stdev = math.sqrt(sum([count * (size * size - 1) for count, size in terms]) / 12)
    return Usual(
        "+".join([_term(*term) for term in terms]), (lowest + highest) / 2, stdev, stdev, lowest, highest, table
    )


def _chain(size: int) -> Any:
    """The chances of one exploding die's totals, from 1."""
    explosions = np.arange(math.ceil(math.log(_CUT) / -math.log(size)) + 1)
    return np.outer(float(size) ** -(explosions + 1.0), np.arange(1, size + 1) < size).ravel()


def _exploding(sums: _Sums, count: int, size: int) -> Usual:
    # One die is its size times a geometric number of explosions, plus a last face below its size.
    mean, variance = size / (size - 1) + size / 2, size**3 / (size - 1) ** 2 + size * (size - 2) / 12
    stdev = math.sqrt(count * variance)
    return Usual(
        f"{_term(count, size)}!",
        count * mean,
        stdev,
        stdev,
        count,
        math.inf,
        lambda: _table(count, sums.of(_chain, count, size)),
    )


def _passes(size: int, target: int) -> Any:
    """The chances that one die falls short of the target, and that it reaches it."""
    return np.array([target - 1, size - target + 1]) / size


def _successes(sums: _Sums, count: int, size: int) -> Iterator[Usual]:
    def table(target: int) -> FloatTable:
        return _table(0, sums.of(_passes, count, size, target))

    for target in range(2, size + 1):
        chance = (size - target + 1) / size
        stdev = math.sqrt(count * chance * (1 - chance))
        yield Usual(
            f"count({_term(count, size)},>={target})", count * chance, stdev, stdev, 0, count, partial(table, target)
        )


def _kept(count: int, size: int) -> Iterator[Usual]:
    @cache
    def highest(kept: int) -> FloatTable:
        roll = exact.odds(
            total_of(tree.Call(pools.SELECTIONS["kh"], plain_dice(count, size), tree.Constant(kept)))
        ).roll
        return _table(kept, roll.chances())

    def lowest(kept: int) -> FloatTable:
        return _table(kept, highest(kept).chances[::-1])

    # The k-th highest die reaches a face if at least k dice do.
    reach, passing = np.arange(1, size + 1)[:, None] / size, np.arange(count + 1)
    ways = np.array([math.comb(count, each) for each in passing])
    exactly = (ways * reach**passing * (1 - reach) ** (count - passing)).sum(axis=0)
    means = exactly[::-1].cumsum()[::-1][1:].cumsum().tolist()
    # The sorted dice rise and fall together, so some of them vary less than all of them.
    most_stdev = math.sqrt(count * (size * size - 1) / 12)
    for kept in range(1, count):
        for rule, mean, table in (
            ("kh", means[kept - 1], highest),
            ("kl", kept * (size + 1) - means[kept - 1], lowest),
        ):
            yield Usual(
                f"{_term(count, size)}{rule}{kept}", mean, 0.0, most_stdev, kept, kept * size, partial(table, kept)
            )
