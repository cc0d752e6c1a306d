"""Array kernels that sort, keep and read pools of one size: a row for each die, and a column for each trial."""

from typing import Any

import numpy as np

from xldice.core.builtins.pools import whole_face
from xldice.core.values import in_order
from xldice.simulate.adding import added
from xldice.simulate.arithmetic import calculate, compare, passing
from xldice.simulate.arrays import Array, Values, constant, int_type, listed, truths, where
from xldice.simulate.mixing import gathered
from xldice.simulate.work import CALL, spend

# Up to this many dice, comparing whole rows with each other beats sorting each trial's dice.
_FEW_DICE = 64
_SAMPLE = 128


def _zeros(pool: Values) -> Values:
    return constant(0, pool.shape[1])


def total(pool: Values) -> Values:
    """The sum of each trial's dice."""
    if len(pool) <= 1:
        return pool[0] if len(pool) else _zeros(pool)
    return added(pool, len(pool), lambda dice, kind: np.add.reduce(dice, axis=0, dtype=kind), len(pool))


def count(holds: Array) -> Values:
    """How many of each trial's dice are marked."""
    return total(truths(holds))


def ordered(pool: Values) -> Values:
    """The same pool with its table sorted, so that its array's elements compare as their outcomes do."""
    if pool.table is None:
        return pool
    found, positions = pool.distinct()
    spend(positions.size * 1.5, 1_000 * len(found) * len(found).bit_length())
    rising = in_order(dict.fromkeys(found))
    place = {outcome: at for at, outcome in enumerate(rising)}
    moves = np.array([place[outcome] for outcome in found], int_type(0, len(rising)))
    return listed(rising, moves.take(positions))


def ranked(pool: Values) -> Values:
    """Each trial's dice from high to low. Small pools go through an odd-even sorting network."""
    pool = ordered(pool)
    dice, trials = pool.array.shape
    if dice * pool.array.itemsize > _FEW_DICE or trials < 8 * dice:
        spend(pool.array.size * 6 + trials * 50, 5 * CALL)
        rows = pool.array.T.astype(np.promote_types(pool.array.dtype, np.int32), order="C")
        rows.sort()
        return pool.with_array(rows.T[::-1].astype(pool.array.dtype))
    spend(pool.array.nbytes * dice * 0.05, 4 * CALL * dice)
    rows = pool.array.copy()
    for sweep in range(dice):
        upper, lower = rows[sweep % 2 : dice - 1 : 2], rows[sweep % 2 + 1 :: 2]
        lesser = np.minimum(upper, lower)
        np.maximum(upper, lower, out=upper)
        lower[:] = lesser
    return pool.with_array(rows)


def select(pool: Values, rule: str, number: int) -> Values:
    """Keeps or drops `number` dice, by the rule `kh`, `kl`, `dh` or `dl`."""
    dice = len(pool)
    kept = min(number, dice) if rule[0] == "k" else max(dice - number, 0)
    highest = rule in ("kh", "dl")
    if kept in (0, dice):
        return pool[:kept]
    if kept == 1:
        return extreme(pool, "max" if highest else "min")[None]
    return ranked(pool)[:kept] if highest else ranked(pool)[dice - kept :]


def extreme(pool: Values, which: str) -> Values:
    """Each trial's highest die if `which` is `max`, or else its lowest. An empty pool gives 0."""
    if not len(pool):
        return _zeros(pool)
    pool = ordered(pool)
    spend(pool.array.nbytes * 0.08, 3 * CALL)
    return pool.with_array(pool.array.max(axis=0) if which == "max" else pool.array.min(axis=0))


def _set_sizes(pool: Values) -> tuple[Array, bool]:
    """Either each face's set size, or each die's number within its set, from 1. The flag is true for the first."""
    pool = ordered(pool)
    rows, (dice, trials), faces = pool.array, pool.array.shape, pool.high - pool.low + 1
    kind = int_type(0, dice)
    if faces <= min(dice // 2, _FEW_DICE):
        spend(rows.nbytes * faces * (0.07 if kind is np.int8 else 0.3), 3 * CALL * faces)
        shown_by = [np.add.reduce((rows == pool.low + face).view(np.int8), 0, kind) for face in range(faces)]
        return np.array(shown_by), True
    if dice <= _FEW_DICE:
        spend(rows.nbytes * dice * 0.035, 3 * CALL * dice)
        numbers = np.ones((dice, trials), kind)
        for apart in range(1, dice):
            numbers[apart:] += (rows[apart:] == rows[:-apart]).view(np.int8)
        return numbers, False
    return numbers_in_sets(ranked(pool).array), False


def numbers_in_sets(rows: Array) -> Array:
    """For each die of sorted pools, its number among the dice that show its face, from 1."""
    kind = int_type(0, len(rows))
    same = rows[1:] == rows[:-1]
    if len(rows) > _FEW_DICE:
        spend(rows.size * 6, 6 * CALL)
        places = np.arange(len(rows), dtype=kind)[:, None]
        starts = np.zeros_like(rows, kind)
        starts[1:] = places[1:] * ~same
        counted: Array = places + 1 - np.maximum.accumulate(starts, axis=0)
        return counted
    spend(rows.size * 0.2, 2 * CALL * len(rows))
    numbers = np.ones(rows.shape, kind)
    for row, repeats in enumerate(same.view(np.int8), 1):
        numbers[row] += numbers[row - 1] * repeats
    return numbers


def match(pool: Values) -> Values:
    """The size of each trial's largest set of like dice."""
    return Values(_set_sizes(pool)[0].max(axis=0), 1, len(pool)) if len(pool) else _zeros(pool)


def match_up_to(pool: Values, enough: int) -> Values:
    """As `match`, but a size of `enough` or more may be understated down to that. Half the dice often decide it."""
    dice, trials = pool.array.shape
    half = pool[: dice // 2 + 1]
    if dice < 8 or trials < 64 * _SAMPLE or passing("<", match(half[:, :_SAMPLE]), enough).mean() > 1 / 4:
        return match(pool)
    sizes = match(half)
    if not (undecided := where(passing("<", sizes, enough))).size:
        return sizes
    return gathered([(None, sizes), (undecided, match(pool.of_trials(undecided)))], trials)


def sets(pool: Values, size: Values) -> Values:
    """How many faces are shown by at least `size` dice."""
    if not len(pool):
        return _zeros(pool)
    sizes, by_face = _set_sizes(pool)
    return count(compare(">=" if by_face else "=", Values(sizes, 0, len(pool)), size))


def run(pool: Values) -> Values:
    """The length of each trial's longest straight."""
    if not len(pool):
        return _zeros(pool)
    pool = ordered(pool)
    if pool.table is not None:
        pool = _closed_up(pool)
    if pool.high - pool.low < 63:
        return _run_of_bits(calculate("-", pool, constant(pool.low, pool.array.shape[1])))
    rows = ranked(pool).array.astype(np.int64)
    spend(rows.size * 15, 10 * CALL)
    gaps = rows[:-1] - rows[1:]
    climbed = np.cumsum(gaps == 1, axis=0, dtype=np.int32)
    longest = (climbed - np.maximum.accumulate(climbed * (gaps > 1), axis=0)).max(axis=0, initial=0)
    return Values(longest + 1, 1, len(pool))


def _closed_up(pool: Values) -> Values:
    """The pool with its faces renumbered as small numbers, which are consecutive just where the faces were."""
    places: list[int] = []
    faces: Any = pool.table
    for at, face in enumerate(faces):
        whole_face(face)
        places.append(places[-1] + min(face - faces[at - 1], 2) if at else 0)
    return listed(places, pool.array).decoded()


def _run_of_bits(pool: Values) -> Values:
    """Each face is a bit. Keeping only the bits whose neighbour is set shortens every straight by one."""
    kind = int_type(0, 2 ** (pool.high + 1) - 1)
    spend(pool.array.size * (1 + 0.3 * kind().itemsize), 4 * CALL * len(pool).bit_length())
    shown_faces = np.bitwise_or.reduce(np.left_shift(1, pool.array, dtype=kind), axis=0)
    longest = np.zeros(shown_faces.shape, np.int8)
    while (left := shown_faces != 0).any():
        longest += left.view(np.int8)
        shown_faces &= shown_faces >> 1
    return Values(longest, 1, min(len(pool), pool.high + 1))


def wins(pool: Values, against: Values) -> Values:
    """How many of the pool's dice beat the opposing die, when both sides are paired off from the highest down."""
    pairs = min(len(pool), len(against))
    if not pairs:
        return _zeros(pool)
    return count(compare(">", ranked(pool)[:pairs], ranked(against)[:pairs]))
