"""The chance of one event in every cell of a sweep.

Where cells differ in the target of a comparison, they share a table. Otherwise each cell is a row of a joint.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate, groupby, repeat
from typing import Any

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Scored
from xldice.core.builtins.maths import ORDERING
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.errors import DiceError, TooBig
from xldice.exact import engine
from xldice.exact.answers.questions import needs_depth, planned
from xldice.exact.answers.swept_cells import CELL, Swept, as_joint, keeps_in, numbered
from xldice.exact.evaluation import value_of
from xldice.exact.kernels import keep_sweeps
from xldice.exact.kernels.sums import ZERO, add, power
from xldice.exact.plan import run
from xldice.exact.plan.columns import computed
from xldice.exact.plan.rewrite import opposite, sum_of, terms_of
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Distribution, running
from xldice.exact.weights.joint import Joint, Scope, distinct, summed_by_kind
from xldice.exact.weights.operators import HOLDS

# A table that serves fewer cells than this costs more than their rows of a joint.
_CELLS_A_TABLE = 8
_CELLS_FOR_KEEPS = 100


def chances(event: Roll, swept: Swept) -> list[float | None]:
    """The chance in each cell. None for a cell that must be asked by itself."""
    cells = len(next(iter(swept.values())))
    if tree.is_conditioned(event.root):
        return [None] * cells
    root, fixed = planned(event.root), {name: value for name, value in event.parameters.items() if name not in swept}
    with precision.Precision() as now:
        found = _by_tables(root, fixed, swept, cells)
        if not found:
            joint = as_joint(event, swept)
            found = _by_keeps(root, joint) or _by_joint(root, joint)
    if now.followed.is_cut:
        return [None if chance is None or needs_depth(chance, now.cut) else chance for chance in found]
    return found


def _by_tables(event: tree.Node, fixed: Scope, swept: Swept, cells: int) -> list[float | None] | None:
    """The chances of a roll compared with a plain number. None for any other event, or if few cells share a table.

    Where the number of dice is swept too, each size of pool is built on the last.
    """
    if not (isinstance(event, tree.Call) and event.function.name in HOLDS):
        return None
    roll, target = event.arguments
    if not roll.random or not isinstance(target, tree.Name | tree.Constant):
        return None
    if isinstance(target, tree.Name) and target.name in swept:
        targets = swept[target.name]
    else:
        targets = [value_of(target, fixed)] * cells
    if not isinstance(targets[0], Rational):
        return None
    count = _swept_count(roll, swept)
    names = sorted(roll.free - fixed.keys() - {count})
    budget.spend(cells * 300)
    alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for cell, key in enumerate(zip(*[swept[name] for name in names], swept.get(count, [1] * cells), strict=True)):
        alike[key].append(cell)
    if not count and len(alike) * _CELLS_A_TABLE > cells:
        return None
    found: list[float | None] = [None] * cells
    with precision.among(len(alike)):
        for settings, keys in groupby(budget.paced(sorted(alike)), lambda key: key[:-1]):
            try:
                scope = {**fixed, **dict(zip(names, settings, strict=True)), count: 1}
                one = engine.roll(roll, scope).numeric(ORDERING)
                table, rolled = ZERO, 0
                for key in keys:
                    more = power(one, key[-1] - rolled)
                    table, rolled, own = add(table, more) if rolled else more, key[-1], alike[key]
                    passing = _passing(table, event.function.name, [targets[cell] for cell in own])
                    for cell, chance in zip(own, passing, strict=True):
                        found[cell] = chance
            except TooBig:
                break
            except DiceError:
                continue
    return found


def _swept_count(roll: tree.Node, swept: Swept) -> str:
    """The name of a swept parameter that is only a number of dice, each of which adds its own score. Else ""."""
    match roll:
        case tree.Call(function, (tree.Dice(tree.Name(name)) | tree.Repeat(tree.Name(name)) as pool, *settings)):
            one = pool.children[1]
            # A setting that is rolled, as in `@1d(d6)`, is rolled once for all of the dice.
            is_tied = any(part.random for part in settings) or (one.random and isinstance(pool, tree.Dice))
            is_reused = any(name in part.free for part in (one, *settings))
            if isinstance(function.by_face, Scored) and name in swept and not (is_tied or is_reused):
                return name if all(type(size) is int and size >= 0 for size in set(swept[name])) else ""
    return ""


def _passing(roll: Distribution, comparison: str, targets: list[Rational]) -> list[float]:
    """The chance of passing the test against each target. Each tail is summed from its own end."""
    size, bits = len(roll), roll.bits
    budget.hold(size * (160 + bits / 3))
    budget.spend(5000 + (size + 3 * len(targets)) * (150 + bits / 10))
    outcomes, weights = list(roll.outcomes), roll.weights.tolist()
    if roll.whole:
        rising, falling = accumulate(weights), accumulate(reversed(weights))
    else:
        rising, falling = running(roll.weights).tolist(), running(roll.weights[::-1]).tolist()
    below, above = [0, *rising], [0, *falling][::-1]
    if_lower, if_equal, if_higher = HOLDS[comparison]
    if if_lower != if_higher:
        # One place parts the outcomes that pass from those that fail.
        place = bisect_left if if_equal == if_higher else bisect_right
        passing, failing = (above, below) if if_higher else (below, above)
        return [passing[at] / (passing[at] + failing[at]) for at in map(place, repeat(outcomes), targets)]
    found = []
    for target in targets:
        start = bisect_left(outcomes, target)
        is_outcome = start < size and outcomes[start] == target
        equal, other = weights[start] if is_outcome else 0, below[start] + above[start + is_outcome]
        found.append((equal if if_equal else other) / (equal + other))
    return found


def _by_keeps(event: tree.Node, cells: Joint) -> list[float | None] | None:
    """The chances of a keep's total compared with a number, with no table of it. None for any other event."""
    if not (isinstance(event, tree.Call) and event.function.name in HOLDS) or len(cells) < _CELLS_FOR_KEEPS:
        return None
    terms = terms_of(event.arguments[0]) + opposite(terms_of(event.arguments[1]))
    rolled = [term for term in terms if term[1].random]
    if len(rolled) != 1 or not (groups := list(keeps_in(rolled[0][1], cells))):
        return None
    targets = computed(sum_of(opposite(term for term in terms if not term[1].random)), cells)
    if targets.values is not None:
        return None
    found = np.full(len(cells), None)
    for rows, die, counts, keeps, sign in groups:
        sign, some = sign if rolled[0][0] == "+" else -sign, keeps > 0
        if not some.any():
            continue
        cases = np.array([counts, keeps, sign * targets.codes[rows]])[:, some]
        firsts, kinds = distinct(cases)
        if (sides := keep_sweeps.versus(die, *cases[:, firsts])) is None:
            return None
        holds = np.array(HOLDS[event.function.name][::sign])
        passing, failing = sides[holds].sum(axis=0), sides[~holds].sum(axis=0)
        found[rows[some]] = (passing / (passing + failing))[kinds]
    return list(found)


def _by_joint(event: tree.Node, swept: Joint) -> list[float | None]:
    """The chances of any event, by one plan for all the cells. None in a cell where it can give other than 1 or 0."""
    cells = len(swept)
    sides, is_event = np.zeros((2, cells)), np.ones(cells, dtype=bool)
    for rest, start in run.leaves(engine.roll, event, numbered(swept)):
        for joint, outcomes in run.outcomes(engine.roll, rest, start):
            budget.spend(len(joint) * 30)
            cell, weights = joint.column(CELL).codes.astype(np.intp), joint.in_floats().weights
            codes = outcomes.codes
            if outcomes.values is not None:
                codes = np.array([value if value in (0, 1) else 2 for value in outcomes.values])[codes]
            is_event[cell[(codes < 0) | (codes > 1)]] = False
            sides += summed_by_kind(weights, cell + cells * (codes == 1), 2 * cells).reshape(2, cells)
    found = sides[1] / sides.sum(axis=0)
    return [chance if is_sure else None for chance, is_sure in zip(found.tolist(), is_event.tolist(), strict=True)]
