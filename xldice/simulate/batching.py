"""Rolls many copies of one thing for each trial, as in `10d6` or `6#4d6kh3`, in batches that fit `ROOM`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from xldice.errors import TooBig
from xldice.simulate import pools
from xldice.simulate.arithmetic import calculate
from xldice.simulate.arrays import Index, Values, constant, groups, no_dice, where, within
from xldice.simulate.die import Chains, Die
from xldice.simulate.mixing import gathered
from xldice.simulate.pieces import Pieces, Ragged, check_held
from xldice.simulate.scope import Scope
from xldice.simulate.sizes import ROOM
from xldice.simulate.work import foresee

Score = Callable[[Values], Values]
"""Turns dice into what each adds to a total: 1 or 0, for a count."""


class Term(NamedTuple):
    """The thing that is rolled many times: the `d6` of `10d6`, or the `4d6kh3` of `6#4d6kh3`."""

    roll: Callable[[Scope], Chains]
    """Rolls one of the things for each trial of the scope."""
    bytes: int
    """About how much room one takes."""
    die: Die | None = None
    """The thing, if it is one die that is the same for all the trials."""


def check_room(trial_bytes: int) -> None:
    """Refuses a trial that is too big for memory even in a batch by itself."""
    if trial_bytes > 32 * ROOM:
        raise TooBig("one trial of this pool would not fit in memory: use fewer dice, or only their sum or count")


def batches(size: int, bytes_each: int) -> Iterator[Index]:
    """Splits `size` trials of so many bytes each into batches that fit `ROOM`."""
    most = max(ROOM // max(bytes_each, 1), 1)
    if size <= most:
        return iter([None])
    return (np.arange(start, min(start + most, size)) for start in range(0, size, most))


def total(term: Term, scope: Scope, counts: Values, score: Score | None = None) -> Values:
    """The sum of each trial's `counts` dice, or of their scores. They are never all held, so any number will do."""
    if counts.low == counts.high:
        return _total_of_each(term, scope, counts.low, score)
    # Each bit of the count is a handful of dice, rolled together by all the trials whose count has that bit.
    sums = zeros = constant(0, scope.size)
    for bit in range(counts.high.bit_length()):
        if (index := where(counts.array & (1 << bit) != 0)).size:
            handful = _total_of_each(term, scope.narrowed(index), 1 << bit, score)
            sums = calculate("+", sums, gathered([(None, zeros), (index, handful)], scope.size))
    return sums


def _total_of_each(term: Term, scope: Scope, count: int, score: Score | None) -> Values:
    """As `total`, where all the trials have the same count."""
    if not count:
        return constant(0, scope.size)
    foresee(count * scope.size * 0.4)
    bytes_each = term.bytes + scope.held_dice
    handful = min(count, max(ROOM // bytes_each, 1))
    pieces = []
    for index in batches(scope.size, handful * bytes_each):
        some, sums = scope.narrowed(index), None
        for rolled in range(0, count, handful):
            dice = min(handful, count - rolled)
            chains = term.roll(some.copied(dice))
            if score:
                chains = Chains(score(chains.dice), chains.starts)
            more = pools.total(some.as_pool(chains.totals(), dice))
            sums = more if sums is None else calculate("+", sums, more)
        assert sums is not None
        pieces.append((index, sums))
    return gathered(pieces, scope.size)


def held(term: Term, scope: Scope, counts: Values) -> Pieces:
    """Each trial's `counts` dice as a pool, with the extra dice of any explosions."""
    for alike, (count,) in groups(counts):
        check_held(count)
        group = scope.narrowed(alike)
        if not count:
            yield alike, no_dice(group.size)
            continue
        for index in batches(group.size, count * (term.bytes + group.held_dice)):
            for exploded_alike, pool in _laid_out(term, group.narrowed(index), count):
                yield within(alike, within(index, exploded_alike)), pool


def _laid_out(term: Term, scope: Scope, count: int) -> Pieces:
    check_room(count * (term.bytes + scope.held_dice))
    chains = term.roll(scope.copied(count))
    if chains.starts is None:
        yield None, scope.as_pool(chains.dice, count)
        return
    yield from scope.as_ragged(Ragged(chains.dice, chains.starts, chains.lengths()), count).pieces()
