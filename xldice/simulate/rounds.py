"""Sums and counts of dice whose number differs from trial to trial, as it does once some explode.

Each trial keeps only how many dice it is still owed. In a round, all roll the same handful and use as many of them as
they are owed, since an unused die costs less than picking out the trials that need it.
"""

import math

import numpy as np

from xldice.simulate import pools
from xldice.simulate.arithmetic import calculate
from xldice.simulate.arrays import Array, Values, constant, truths, where
from xldice.simulate.batching import Score
from xldice.simulate.die import Die
from xldice.simulate.mixing import gathered, masked
from xldice.simulate.scope import Scope
from xldice.simulate.sizes import ROOM, die_bytes
from xldice.simulate.work import CALL, spend

# The trials that are still owed dice go on alone once they are fewer than one in this many.
_FEW = 4
_LEAST_AVERAGED = 8
_NEGLIGIBLE_DICE = 2**14
# Past this many dice that do not explode, the unused ones cost more than picking out trials does.
_MOST_VARYING = 12


def can_roll(die: Die, scope: Scope, counts: Values, *, is_scored: bool) -> bool:
    """Whether `total` can roll this term, and is quicker than `batching.total`."""
    if not scope.takes_quick_ways or not die.can_roll_singly or (is_scored and die.rule == "!!"):
        return False
    gains = bool(die.rule) or (counts.low < counts.high <= _MOST_VARYING and die.is_numbered)
    return gains and counts.high * scope.size * die_bytes(die.plain.highest) <= 8 * ROOM


def total(die: Die, scope: Scope, counts: Values, score: Score | None) -> Values:
    """The sum of each trial's `counts` dice and their explosions, or of their scores."""
    return _owed(die, scope, counts, score, is_extra=False)


def _owed(die: Die, scope: Scope, owed: Values, score: Score | None, *, is_extra: bool) -> Values:
    """The sum of the dice that each trial is owed, and of their explosions. `is_extra` if explosions owe them."""
    sums = extra = constant(0, scope.size)
    while owed.high:
        spend(scope.size * 0.1, 3 * CALL)
        waiting = scope.size if owed.low else int(np.count_nonzero(owed.array))
        if not waiting or (waiting * _FEW < scope.size and owed.high * scope.size > _NEGLIGIBLE_DICE):
            if waiting:
                index = where(owed.array != 0)
                rest = _owed(die, scope.narrowed(index), owed.of_trials(index).tightened(), score, is_extra=is_extra)
                sums = _plus(sums, gathered([(None, constant(0, scope.size)), (index, rest)], scope.size))
            break
        handful = owed.low or _handful(owed)
        used = None if owed.low else owed.array > np.arange(handful, dtype=owed.array.dtype)[:, None]
        more, exploded = _round(die, scope, handful, used, score, is_extra=is_extra)
        sums = _plus(sums, more)
        left = owed.array - (handful if used is None else pools.count(used).array)
        owed = Values(left, 0, owed.high - handful)
        # Extra dice wait for the others, since they may count differently.
        if is_extra:
            owed = _plus(owed, exploded).tightened()
        else:
            extra = _plus(extra, exploded)
    return _plus(sums, _owed(die, scope, extra.tightened(), score, is_extra=True)) if extra.high else sums


def _handful(owed: Values) -> int:
    """How many dice each trial rolls in a round: the most that any is owed if that is cheap, or about the mean."""
    if owed.high * len(owed) <= _NEGLIGIBLE_DICE:
        return owed.high
    if owed.high < _LEAST_AVERAGED:
        return 1
    spend(len(owed) * 0.3, CALL)
    return math.ceil(int(owed.array.sum(dtype=np.int64)) / len(owed))


def _plus(left: Values, right: Values) -> Values:
    if not left.is_symbolic and left.shared_outcome == 0:
        return right
    return left if not right.is_symbolic and right.shared_outcome == 0 else calculate("+", left, right)


def _round(
    die: Die, scope: Scope, handful: int, used: Array | None, score: Score | None, *, is_extra: bool
) -> tuple[Values, Values]:
    """What the used dice of a handful add to each trial, and how many of them explode."""
    shape = handful, scope.size
    dice, explode = die.singly(scope.tray.bits, handful * scope.size, is_extra)
    if scope.tray.shown and scope.trials is not None:
        owners = np.broadcast_to(scope.trials, shape) if used is None else np.where(used, scope.trials, -1)
        scope.tray.show(dice, owners.ravel(), die.plain.highest)
    scores = (score(dice) if score else dice).rearranged(lambda row: row.reshape(shape))
    sums = pools.total(scores if used is None else masked(used, scores))
    if explode is None:
        return sums, constant(0, scope.size)
    return sums, pools.total(truths(explode.reshape(shape) if used is None else explode.reshape(shape) & used))
