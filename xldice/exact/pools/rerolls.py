"""Dice of which a limited number are rolled again."""

from collections.abc import Iterator

from xldice import budget
from xldice.core.builtin import Slice
from xldice.core.values import Test
from xldice.exact.kernels.sums import power
from xldice.exact.pools.streams import Source, Stream, merged, sliced
from xldice.exact.weights.distribution import Chance, Distribution
from xldice.exact.weights.mixture import CASE_WORK, cases_of


def rerolled(count: int, die: Distribution, test: Test, most: int) -> Iterator[tuple[Chance, Stream]]:
    """The streams of `count` dice, of which up to `most` that pass the test are rolled again, lowest first.

    There is one for each number that pass: the dice that fail, those that pass less the lowest few, and the fresh ones.
    """
    budget.spend(len(die) * 1000)
    passes = [test.passes(face) for face in die.outcomes]
    if not (count and most and any(passes)):
        yield 1, merged([Source(count, die)])
        return
    passing, failing = die.where(passes), die if all(passes) else die.where([not each for each in passes])
    for chance, passed in cases_of(power(die.mapped(lambda face: int(test.passes(face))), count)):
        budget.spend(3 * CASE_WORK)
        again = min(passed, most)
        is_alike = len(passing) == 1
        left = (
            Source(passed - again, passing) if is_alike else sliced(Source(passed, passing), Slice(False, again, None))
        )
        yield chance, merged([Source(count - passed, failing), left, Source(again, die)])
