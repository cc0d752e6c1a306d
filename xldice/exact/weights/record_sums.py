"""Sums of independent rolls whose outcomes are labels or records. Each field is a column of a joint."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xldice import budget
from xldice.core import records
from xldice.core.builtins.maths import OPERATORS
from xldice.core.records import SYMBOLIC, fields_of
from xldice.exact.weights.distribution import ENTRY_BYTES, Distribution, tabled
from xldice.exact.weights.joint import Column, Joint, Pile, joined_to
from xldice.exact.weights.operators import pairwise

_SMALL = 2**31
_FEW_PAIRS = 40


def total(rolls: Sequence[tuple[int, Distribution]]) -> Distribution:
    """The distribution of the total, given how many there are of each roll."""
    outcomes = [outcome for _, roll in rolls for outcome in roll.outcomes]
    budget.spend(len(outcomes) * 1500)
    dice = sum(count for count, _ in rolls)
    budget.foresee(dice * 50_000)
    if (dice == 2 and len(outcomes) ** 2 < 4 * _FEW_PAIRS) or not all(map(_is_small, outcomes)):
        result, *others = [roll for count, roll in rolls for _ in range(count)]
        for roll in budget.paced(others):
            result = pairwise(OPERATORS["+"], result, roll)
        return result
    names = list(dict.fromkeys(name for outcome in outcomes for name in fields_of(outcome)))
    so_far = _joint(names, [0], np.ones(1, dtype=object), 1)
    for count, roll in rolls:
        die = _joint(names, roll.outcomes, roll.weights, roll.total)
        for _ in budget.paced(range(count)):
            so_far = _added(so_far, die)
    budget.hold(len(so_far) * (ENTRY_BYTES + 250 + 30 * len(names)))
    budget.spend(len(so_far) * (6000 + 500 * len(names)))
    totals = [records.record(dict(zip(names, row, strict=True))) for row in so_far.codes.T.tolist()]
    return tabled(dict(zip(totals, so_far.exact_weights().tolist(), strict=True)), so_far.total)


def _is_small(outcome: Any) -> bool:
    """Whether it is a record of small whole numbers."""
    if type(outcome) not in SYMBOLIC:
        return bool(outcome == 0)
    return all(type(value) is int and abs(value) < _SMALL for value in fields_of(outcome).values())


def _joint(names: list[str], outcomes: Sequence[Any], weights: Any, out_of: Any) -> Joint:
    budget.hold(len(outcomes) * len(names) * 16)
    budget.spend(len(outcomes) * len(names) * 150)
    rows = [fields_of(outcome) for outcome in outcomes]
    columns = {name: Column(np.array([row.get(name, 0) for row in rows], dtype=np.int64)) for name in names}
    return Joint.rolled(columns, weights, out_of)


def _added(so_far: Joint, die: Joint) -> Joint:
    """The sum of two independent records, each a joint of the same fields."""
    pile, width = Pile(), len(so_far.names)
    for pairs in joined_to(so_far, die, np.zeros(len(so_far), dtype=np.intp), np.full(len(so_far), len(die))):
        codes = pairs.codes[:width] + pairs.codes[width:]
        pile.add(Joint(so_far.names, codes, {}, {}, pairs.weights, pairs.total).merged())
    return pile.joint()
