"""The distribution of one reading: by the first short cut that fits it, and otherwise by the walk over faces."""

import math
from collections.abc import Callable, Iterator
from functools import reduce

from xldice import budget
from xldice.core.builtins import pools
from xldice.exact.kernels import keep, patterns
from xldice.exact.kernels.scores import FACE
from xldice.exact.kernels.sums import ZERO, add, power
from xldice.exact.plan.ties import TIES
from xldice.exact.pools import readers
from xldice.exact.pools.families import Members, Taken, families
from xldice.exact.pools.readers import Reader, Reading
from xldice.exact.pools.streams import (
    Dealt,
    Gathering,
    Merge,
    Sliced,
    Source,
    Stepping,
    Stream,
    kinds_of_dice,
    upstream,
)
from xldice.exact.pools.walk import read_alone
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Chance, Distribution
from xldice.exact.weights.mixture import Cases, mix


def read(reading: Reading) -> Distribution:
    return _by_short_cut(reading) or walked(readers.reader([(1, reading)]))


def mixed(cases: Cases[Reading]) -> Distribution:
    """The mixture of several readings, each with its chance. Those that no short cut fits share their walks."""
    if len(cases) == 1:
        return read(cases[0][1])

    def parts() -> Iterator[tuple[Chance, Distribution]]:
        left: Cases[Taken] = []
        for chance, reading in budget.paced(cases):
            if found := _by_short_cut(reading):
                yield chance, found
            else:
                left.append((chance, [reading]))
        for chance, [largest], members in budget.paced(list(families(left))):
            assert isinstance(largest, Reading)
            yield chance, walked(readers.reader([(1, largest)]), members)

    with precision.among(len(cases)):
        return mix(parts())


def _by_short_cut(reading: Reading) -> Distribution | None:
    for short_cut in SHORT_CUTS:
        if found := short_cut(reading):
            return found
    return None


def walked(reader: Reader, members: Members | None = None) -> Distribution:
    """The distribution of a reader's result, by the walk over faces."""
    states, results = read_alone(reader, members)
    return states.distribution(results)


def _are_independent(streams: list[Stream]) -> bool:
    """Whether no two of the streams are fed by the same roll or deal."""
    sources = [each for pool in streams for each in upstream([pool]) if isinstance(each, Source | Dealt)]
    return len(set(sources)) == len(sources)


def _sum_of_dice(reading: Reading) -> Distribution | None:
    """A tally of independent dice, by convolution."""
    pool, score = reading
    if score and isinstance(pool, Source) and not pool.cards:
        return power(score.of_die(pool.die), pool.size)
    if score and isinstance(pool, Merge) and _are_independent(list(pool.inputs)):
        return reduce(add, [read(Reading(part, score)) for part in pool.inputs], ZERO)
    return None


def _with_drops_put_back(part: Sliced) -> Stream:
    """The pool of a keep, with any dice that were dropped from it put back, if they could never be kept."""
    pool = part.pool
    if not isinstance(pool, Merge) or pool.size is None or part.start:
        return pool
    inputs = list(pool.inputs)
    for place, each in enumerate(inputs):
        if isinstance(each, Sliced) and isinstance(source := each.pool, Source) and each.start == 0:
            higher = [
                x.size for x in pool.inputs if isinstance(x, Source) and x.die.outcomes[0] >= source.die.outcomes[-1]
            ]
            if each.stop + sum(higher) >= part.stop:
                inputs[place] = source
    return Merge(inputs)


def _kept_total(reading: Reading) -> Distribution | None:
    """The total of the highest or the lowest few dice."""
    part, score = reading
    if score is not FACE or not isinstance(part, Sliced) or not (kinds := kinds_of_dice(_with_drops_put_back(part))):
        return None
    if part.start == 0:
        return keep.highest(kinds, part.stop)
    if part.stop != part.pool.size:
        return None
    mirrored = keep.highest([(count, die.negated()) for count, die in kinds], part.stop - part.start)
    return mirrored.negated() if mirrored else None


def _uniform_dice(pool: Stream) -> tuple[int, Distribution] | None:
    """The count and the die, if the pool is dice of one kind whose faces are equally likely."""
    kinds = kinds_of_dice(pool)
    return kinds[0] if kinds and len(kinds) == 1 and kinds[0][1].uniform else None


def _pattern(reading: Reading) -> Distribution | None:
    """Sets, straights and opposed pools of uniform dice, by counting, where that is quicker than the walk."""
    step = reading.stream
    if reading.score or not isinstance(step, Stepping) or not (first := _uniform_dice(step.inputs[0])):
        return None
    (count, die), function = first, step.function
    faces = len(die)
    most_work = max(precision.allowance(), faces * (count**3 * 6 + 100_000))
    if function is pools.match and (work := patterns.match_work(count, faces)) <= most_work:
        budget.foresee(work)
        return patterns.match(count, faces)
    if (
        function is pools.sets
        and patterns.sets_work(count, faces, size := min(step.arguments[1], count + 1)) <= most_work
    ):
        return patterns.sets(count, faces, size)
    if function is pools.run and isinstance(die.outcomes, range) and die.outcomes.step == 1:
        return patterns.run(count, faces)
    if function is pools.wins and (other := _uniform_dice(step.inputs[1])) and _are_independent(list(step.inputs)):
        is_quick = patterns.wins_work(count, other[0], faces) < faces * 500_000
        return patterns.wins(count, other[0], faces) if is_quick and other[1].outcomes == die.outcomes else None
    return None


def _ties(reading: Reading) -> Distribution | None:
    """How many dice of one kind tie for the highest."""
    step = reading.stream
    if not (isinstance(step, Stepping) and step.function is TIES and (kinds := kinds_of_dice(step.inputs[0]))):
        return None
    return keep.ties(*kinds[0]) if len(kinds) == 1 else None


def _best_set(reading: Reading) -> Distribution | None:
    """The highest or the lowest worth of a set, among a few dice of one kind."""
    step = reading.stream
    if not (isinstance(step, Gathering) and step.join in (max, min) and (kinds := kinds_of_dice(step.inputs[0]))):
        return None
    count, die = kinds[0]
    # With one face, only one size of set can happen, and the worth of another might be a fault.
    if len(kinds) > 1 or not die.whole or len(die) == 1 or count > 100:
        return None
    if patterns.best_set_work(count, len(die), count * math.log2(die.total) + 1) > len(die) * 500_000:
        return None
    return patterns.best_set(count, die, step.amount, is_highest=step.join is max)


SHORT_CUTS: list[Callable[[Reading], Distribution | None]] = [_sum_of_dice, _kept_total, _ties, _best_set, _pattern]
"""Each gives the distribution of a reading, or None if it does not fit."""
