"""The cells of a sweep as the rows of a joint, whose columns are the swept parameters."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Ranked
from xldice.core.builtins import pools
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.exact.evaluation import value_of
from xldice.exact.kernels import dice, keep_sweeps
from xldice.exact.plan.columns import computed
from xldice.exact.plan.faults import skipping_faults
from xldice.exact.weights.distribution import Distribution, Weights
from xldice.exact.weights.joint import Column, Joint, column_of

Swept = Mapping[str, Sequence[Rational]]
"""For each parameter that differs from cell to cell, its value in every cell."""

CELL = " cell"


def as_joint(roll: Roll, swept: Swept) -> Joint:
    """A row for each cell, with a weight of 1."""
    columns = {name: column_of(values) for name, values in swept.items()}
    fixed = {name: value for name, value in roll.parameters.items() if name not in swept}
    return Joint.of(columns, fixed, np.ones(len(next(iter(swept.values())))), 1)


def numbered(cells: Joint) -> Joint:
    """The cells with a column `CELL` of their row numbers, which a plan keeps, and a weight of 1 each."""
    columns = {CELL: Column(np.arange(len(cells)))} | {name: cells.column(name) for name in cells.names}
    return Joint.of(columns, cells.fixed, np.ones(len(cells)), 1)


def counts_in(node: Node, cells: Joint) -> Weights:
    """A formula's value in each row, as a number of dice. It is negative where the value can be none."""
    codes, values = computed(node, cells)
    if values is None:
        return codes
    return np.array([value if type(value) is int and 0 <= value < 2**31 else -1 for value in values])[codes]


class Keeps(NamedTuple):
    """Some rows in which a roll is `sign` times the total of the highest `keeps` of `counts` dice of one kind."""

    rows: Weights
    die: Distribution
    counts: Weights
    keeps: Weights
    sign: int


def keeps_in(node: Node, cells: Joint) -> Iterator[Keeps]:
    """The rows that `keep_sweeps` can serve, grouped by die. There are none unless the node totals a keep or a drop."""
    match node:
        case tree.Call(pools.total | pools.summed, (tree.Call(rule, (tree.Dice(count, kind), number)),)):
            if rule not in pools.SELECTIONS.values() or count.random or kind.random or number.random:
                return
        case _:
            return
    assert isinstance(rule.by_face, Ranked)
    counts, numbers = counts_in(count, cells), counts_in(number, cells)
    from_highest, _, take = rule.by_face.slice(1)
    keeps = np.minimum(numbers, counts) if take else np.maximum(counts - numbers, 0)
    sign = 1 if from_highest == bool(take) else -1
    scopes, kinds = cells.groups(kind.free)
    for place, scope in enumerate(budget.paced(scopes)):
        with skipping_faults():
            die = dice.rolled(value_of(kind, scope))
            if isinstance(die, Distribution):
                budget.spend(20_000 + 10 * len(cells))
                fits = (counts > 0) & (counts <= keep_sweeps.most_dice(die)) & (numbers >= 0)
                if len(rows := (fits & (kinds == place)).nonzero()[0]):
                    yield Keeps(rows, die if sign > 0 else die.negated(), counts[rows], keeps[rows], sign)
