"""Rolls the nodes that only some trials go into: `if`, `and`, `or`, `given` and the default of a `lookup`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xldice.core import tree
from xldice.core.tree import Node
from xldice.core.values import shown
from xldice.errors import NotFound
from xldice.simulate.arithmetic import calculate, is_true
from xldice.simulate.arrays import (
    Array,
    Index,
    Values,
    constant,
    int_type,
    listed,
    truths,
    where,
)
from xldice.simulate.mixing import blended, gathered
from xldice.simulate.pieces import Pieces, under
from xldice.simulate.rolling import dice_of, outcomes_of, pool, value
from xldice.simulate.scope import Scope
from xldice.simulate.work import CALL, spend

_KEYS_TABULATED = 256
# In the units of `Survey.passes`: finding the trials that take a branch, and moving one name or result of theirs.
_FINDING = 15
_MOVING = 35


def _has_plain_names(node: Node, scope: Scope) -> bool:
    return all(isinstance(named := scope.names[name], Values) and named.is_plain for name in node.free)


def _can_roll_for_all(node: Node, scope: Scope) -> bool:
    """Whether a branch may be rolled by the trials that do not take it too, which is quicker than picking them out."""
    survey = scope.tray.survey
    return not survey.is_first_notation and survey.is_harmless(node) and _has_plain_names(node, scope)


def _pays_to_roll_for_all(node: Node, scope: Scope, share: float) -> bool:
    """As `_can_roll_for_all`, in later blocks, where the `share` of trials that take the branch counts too."""
    if node.type.labels and not node.type.fields:
        # Labels are mixed through a table of all that were rolled, which is slow.
        return False
    picking_out = _FINDING + share * _MOVING * (1 + len(node.free))
    return scope.tray.survey.passes(node) * (1 - share) < picking_out and _has_plain_names(node, scope)


def _side(node: Node, scope: Scope, taken: Array) -> tuple[Index, Values]:
    """Rolls a branch for only the trials that take it. Gives their index and outcomes."""
    index = where(taken)
    return index, value(node, scope.narrowed(index, node.free))


def _branches_unpinned(holds: Array, share: float, scope: Scope, then: Node, otherwise: Node | Values) -> Values:
    """As `_branches`, where each side is rolled for all trials or only for its own, whichever is quicker."""
    branches: list[tuple[Node | Values, Array, float]] = [(then, holds, share), (otherwise, ~holds, 1 - share)]
    picked = [
        _side(branch, scope, taken)
        if isinstance(branch, Node) and not _pays_to_roll_for_all(branch, scope, own)
        else None
        for branch, taken, own in branches
    ]
    # Mixing with a table is slow for each trial, so none should be mixed twice.
    has_table = any(done and not done[1].is_plain for done in picked)

    def side(branch: Node | Values, taken: Array) -> tuple[Index, Values]:
        if isinstance(branch, Values):
            return None, branch
        return _side(branch, scope, taken) if has_table else (None, value(branch, scope.shown_where(taken)))

    first, second = (done or side(branch, taken) for done, (branch, taken, _) in zip(picked, branches, strict=True))
    if first[0] is None and second[0] is None:
        return blended(holds, first[1], second[1])
    return gathered([first, second] if first[0] is None else [second, first], scope.size)


def _branches(holds: Array, scope: Scope, then: Node, otherwise: Node | Values) -> Values:
    """`then` where the condition holds. Elsewhere it is another roll, or values already known for every trial."""
    chosen = int(np.count_nonzero(holds))
    if chosen == scope.size:
        return value(then, scope)
    if not chosen:
        return value(otherwise, scope) if isinstance(otherwise, Node) else otherwise
    if scope.takes_quick_ways:
        return _branches_unpinned(holds, chosen / scope.size, scope, then, otherwise)
    if _can_roll_for_all(then, scope) and (not isinstance(otherwise, Node) or _can_roll_for_all(otherwise, scope)):
        taken = value(then, scope.shown_where(holds))
        others = value(otherwise, scope.shown_where(~holds)) if isinstance(otherwise, Node) else otherwise
        return blended(holds, taken, others)
    first = _side(then, scope, holds)
    if isinstance(otherwise, tree.Constant) and not isinstance(otherwise.value, str):
        otherwise = constant(otherwise.value, scope.size)
    second = _side(otherwise, scope, ~holds) if isinstance(otherwise, Node) else (None, otherwise)
    return gathered([second, first], scope.size)


@outcomes_of(tree.If)
def _if(node: tree.If, scope: Scope) -> Values:
    holds = is_true(value(node.condition, scope))
    is_blended = not scope.tray.survey.is_first_notation and not node.type.is_symbolic
    if isinstance(node.then, tree.Constant) and isinstance(node.otherwise, tree.Constant) and not is_blended:
        return listed([node.otherwise.value, node.then.value], holds.view(np.int8))
    return _branches(holds, scope, node.then, node.otherwise)


def taken_branches(node: tree.If, condition: Values, scope: Scope) -> Iterator[tuple[Index, Node, Scope]]:
    """Each branch that some trials take, with those trials and their scope."""
    holds = is_true(condition)
    for branch, taken in ((node.then, holds), (node.otherwise, ~holds)):
        if (found := where(taken)).size:
            index = None if found.size == scope.size else found
            yield index, branch, scope.narrowed(index, branch.free)


@dice_of(tree.If)
def _if_dice(node: tree.If, scope: Scope) -> Pieces:
    for index, branch, some in taken_branches(node, value(node.condition, scope), scope):
        yield from under(index, pool(branch, some))


@outcomes_of(tree.Logic)
def _logic(node: tree.Logic, scope: Scope) -> Values:
    holds = is_true(value(node.operands[0], scope))
    for operand in node.operands[1:]:
        undecided = holds if node.operator == "and" else ~holds
        if scope.takes_quick_ways and not operand.type.is_symbolic and _pays_to_roll_for_all(operand, scope, 0):
            spend(scope.size * 0.05, CALL)
            more = is_true(value(operand, scope.shown_where(undecided)))
            holds = holds & more if node.operator == "and" else holds | more
        else:
            holds = is_true(_branches(undecided, scope, operand, truths(holds)))
    return truths(holds)


@outcomes_of(tree.Given)
def _given(node: tree.Given, scope: Scope) -> Values:
    holds = is_true(value(node.condition, scope))
    assert scope.trials is not None
    scope.tray.accepted.append(scope.trials[where(holds)])
    return _branches(holds, scope, node.roll, constant(0, scope.size))


@outcomes_of(tree.Lookup)
def _lookup(node: tree.Lookup, scope: Scope) -> Values:
    keys, entry = value(node.key, scope), node.table.get
    fixed = node.default.value if isinstance(node.default, tree.Constant) else None
    if keys.table is None and keys.high - keys.low < _KEYS_TABULATED:
        # When every key that could be rolled has a result, nobody need look at which ones were.
        results: list[Any] = [
            fixed if (found := entry(key)) is None else found for key in range(keys.low, keys.high + 1)
        ]
        spend(0, 100 * len(results))
        if None not in results:
            places = calculate("-", keys, constant(keys.low, scope.size)) if keys.low else keys
            return listed(results, places.array.astype(int_type(0, len(results)), copy=False))
    rolled, positions = keys.distinct()
    spend(positions.size * 1.5, 300 * len(rolled))
    known = listed([entry(key) or 0 for key in rolled], positions)
    missing = [entry(key) is None for key in rolled]
    if not any(missing):
        return known
    if node.default is None:
        raise NotFound(f"lookup has no row for {shown(rolled[missing.index(True)])}: add one, or give a default")
    return _branches(np.array(missing).take(positions), scope, node.default, known)
