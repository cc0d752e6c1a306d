"""Array kernels that mark which dice of a pool stay, for `unique`, `cancel` and `block`, or pick one, for `nth`.

As in `pools`, all the trials have the same number of dice.
"""

import numpy as np

from xldice.simulate import pools
from xldice.simulate.arrays import Array, Values, constant, groups, int_type
from xldice.simulate.mixing import aligned, gathered
from xldice.simulate.work import CALL, spend

# Up to this many rows, a call into numpy for each beats one call that runs down the columns.
_FEW_ROWS = 64


def running_count(marks: Array) -> Array:
    """The cumulative sum of the marks down each trial's dice."""
    kind = int_type(0, len(marks))
    if len(marks) > _FEW_ROWS:
        spend(marks.size * 3, CALL)
        return np.cumsum(marks, axis=0, dtype=kind)
    spend(marks.size * 0.15, CALL * len(marks))
    counts = marks.astype(kind)
    for row in range(1, len(marks)):
        counts[row] += counts[row - 1]
    return counts


def _sorted(pool: Values) -> Values:
    """The pool from high to low, so that equal dice are side by side. A deck is so already, and is not sorted again."""
    spend(pool.array.nbytes * 0.1, 3 * CALL)
    pool = pools.ordered(pool)
    return pool if (pool.array[1:] <= pool.array[:-1]).all() else pools.ranked(pool)


def sets(pool: Values) -> tuple[Array, Values, Values]:
    """Marks one die of each face. Gives the marks, the dice, and the size of each marked die's set."""
    pool = _sorted(pool)
    lasts = np.ones(pool.shape, np.bool_)
    lasts[:-1] = pool.array[:-1] != pool.array[1:]
    return lasts, pool, Values(pools.numbers_in_sets(pool.array), 1, len(pool))


def unique(pool: Values) -> tuple[Array, Values]:
    """Marks one die of each face. Gives the marks and the sorted dice."""
    return sets(pool)[:2]


def _comparable(ours: Values, theirs: Values) -> tuple[Values, Values]:
    """Both pools with one sorted table, so that their arrays compare as their outcomes do."""
    ours, theirs = aligned([ours, theirs])
    if ours.table is None:
        return ours, theirs
    both = pools.ordered(ours.with_array(np.concatenate([ours.array, theirs.array])))
    return both[: len(ours)], both[len(ours) :]


def _by_position(pool: Values) -> Values:
    return Values(pool.array, pool.low, pool.high)


def cancel(ours: Values, theirs: Values) -> tuple[Array, Values]:
    """Each of their dice removes one of ours with the same face. Gives which of ours stay, and ours sorted."""
    ours, theirs = _comparable(ours, theirs)
    rows = _sorted(_by_position(ours)).array
    if len(theirs) <= _FEW_ROWS:
        spend(rows.nbytes * len(theirs) * 0.1, 2 * CALL * len(theirs))
        against = np.zeros(rows.shape, np.int8)
        for die in theirs.array:
            against += (rows == die).view(np.int8)
    else:
        spend((rows.size + theirs.array.size) * 80, 4 * CALL * rows.shape[1])
        against = np.empty(rows.shape, np.int32)
        for trial, dice in enumerate(np.sort(theirs.array.T)):
            against[:, trial] = dice.searchsorted(rows[:, trial], "right") - dice.searchsorted(rows[:, trial])
    return pools.numbers_in_sets(rows) > against, ours.with_array(rows)


def block(ours: Values, theirs: Values) -> tuple[Array, Values]:
    """Each of their dice removes one of ours that is no higher. Gives which of ours stay, and ours sorted."""
    ours, theirs = _comparable(ours, theirs)
    rows = _sorted(_by_position(ours)).array
    spend(rows.nbytes * len(theirs) * 0.1, 6 * CALL * len(rows))
    kind = int_type(0, len(theirs))
    used = np.zeros(rows.shape[1], kind)
    stays = np.empty(rows.shape, np.bool_)
    for place, die in enumerate(rows):
        # Those that were used are all at least as high as this die, so it is removed if any other is.
        stays[place] = np.add.reduce((theirs.array >= die).view(np.int8), axis=0, dtype=kind) <= used
        used += (~stays[place]).view(np.int8)
    return stays, ours.with_array(rows)


def nth(pool: Values, places: Values) -> Values:
    """Each trial's die at its place from the highest, which is 1. A place past the last die gives 0."""
    ranked, trials = pools.ranked(pool) if len(pool) else pool, pool.shape[1]
    pieces = [
        (alike, ranked[place - 1].of_trials(alike))
        if place <= len(pool)
        else (alike, constant(0, trials if alike is None else alike.size))
        for alike, (place,) in groups(places)
    ]
    return gathered(pieces, trials)
