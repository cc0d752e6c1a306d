"""Rolls the nodes that make one pool from others, and those that read a pool. `pools` and `thinning` do the work."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from xldice.core import records, tree
from xldice.core.builtins import hands as hand_functions
from xldice.core.builtins import pools as pool_functions
from xldice.core.builtins import symbols
from xldice.core.tree import Node
from xldice.simulate import batching, pools, sizes, thinning
from xldice.simulate.arithmetic import calculate
from xldice.simulate.arrays import (
    Array,
    Index,
    Records,
    Values,
    constant,
    filled,
    groups,
    listed,
    no_dice,
    truths,
    within,
)
from xldice.simulate.batching import Score
from xldice.simulate.dice_nodes import term_total
from xldice.simulate.mixing import blended, gathered, joined
from xldice.simulate.pieces import Pieces, Ragged, check_held, kept, under
from xldice.simulate.rolled_tests import RolledTest
from xldice.simulate.rolling import (
    FieldTotals,
    arguments,
    dice_of,
    outcomes_of,
    pool,
    reading,
    rolled,
    value,
    whole_numbers,
)
from xldice.simulate.scope import Scope
from xldice.simulate.work import spend

_READ_BY: dict[object, Callable[[Values], Values]] = {
    pool_functions.highest: partial(pools.extreme, which="max"),
    pool_functions.lowest: partial(pools.extreme, which="min"),
    pool_functions.match: pools.match,
    pool_functions.run: pools.run,
}
_THINNED_BY: dict[object, Callable[..., tuple[Array, Values]]] = {
    hand_functions.unique: thinning.unique,
    hand_functions.cancel: thinning.cancel,
    hand_functions.block: thinning.block,
}


@dice_of(pool_functions.totals, pool_functions.single)
def _listed(node: tree.Call, scope: Scope) -> Pieces:
    yield None, joined([value(roll, scope).pruned()[None] for roll in node.arguments])


def _pairs(first: Pieces, second: Callable[[Index], Pieces]) -> Iterator[tuple[Index, Values, Values]]:
    """Two pools for each group of trials in which both have one size. `second` rolls the pool of given trials."""
    for outer, left in first:
        for inner, right in second(outer):
            check_held(len(left) + len(right))
            yield within(outer, inner), left.of_trials(inner), right


def _merged(parts: Sequence[Node], scope: Scope) -> Pieces:
    if len(parts) == 1:
        return pool(parts[0], scope)
    half = len(parts) // 2
    pairs = _pairs(_merged(parts[:half], scope), lambda index: _merged(parts[half:], scope.narrowed(index)))
    return ((index, joined([left, right])) for index, left, right in pairs)


@dice_of(pool_functions.merge)
def _merge(node: tree.Call, scope: Scope) -> Pieces:
    return _merged(node.arguments, scope) if node.arguments else iter([(None, no_dice(scope.size))])


@dice_of(*pool_functions.SELECTIONS.values())
def _selected(node: tree.Call, scope: Scope) -> Pieces:
    numbers = whole_numbers(node.arguments[1], scope, "the number of dice to keep or drop", 0)
    for index, dice in pool(node.arguments[0], scope):
        for alike, (number,) in groups(numbers.of_trials(index)):
            yield within(index, alike), pools.select(dice.of_trials(alike), node.function.name, number)


@dice_of(pool_functions.numbers)
def _numbers(node: tree.Call, scope: Scope) -> Pieces:
    for index, dice in pool(node.arguments[0], scope):
        yield index, _without_symbols(dice, lambda face: pool_functions.numbers.apply((face,)))


@outcomes_of(pool_functions.one_number)
def _one_number(node: tree.Call, scope: Scope) -> Values:
    return _without_symbols(value(node.arguments[0], scope), pool_functions.one_number.apply)


def _without_symbols(dice: Values, check: Callable[[object], object]) -> Values:
    """The dice with no symbol in their table. `check` raises the error for one that was rolled."""
    if not dice.is_symbolic:
        return dice
    found, positions = dice.distinct()
    for face in found:
        check(face)
    return listed(found, positions)


def _marked(node: tree.Call, scope: Scope) -> Iterator[tuple[Index, Array, Values]]:
    """For a function that takes dice out of a pool: groups of trials, which dice stay, and all the dice."""
    if node.function is hand_functions.only:
        test = RolledTest.of(node.arguments[1], scope)
        for index, dice in pool(node.arguments[0], scope):
            yield index, test.passed(dice, index), dice
        return
    for index, own in arguments(node.arguments, scope):
        if all(map(len, own)):
            yield index, *_THINNED_BY[node.function](*own)
        else:
            yield index, np.ones(own[0].shape, np.bool_), own[0]


@dice_of(hand_functions.only, *_THINNED_BY)
def _thinned(node: tree.Call, scope: Scope) -> Pieces:
    for index, stays, dice in _marked(node, scope):
        for alike, (left,) in kept(stays, dice):
            yield within(index, alike), left


def spread(node: tree.Each, pieces: Pieces, scope: Scope) -> Iterator[tuple[Index, Scope, int, Scope | None]]:
    """Sets up an `each`, by copying every trial once for each of its dice, or of its sets.

    For each group of trials it gives their index, their scope, the number of copies, and the scope of all the copies,
    in which the `each`'s names are bound. That last is `None` for an empty pool.
    """
    scope = scope.narrowed(None, node.body.free.difference(node.binds))
    each_bytes = sizes.trial_bytes(node.body) + scope.held_dice
    for outer, dice in pieces:
        by_set = len(node.binds) == 2 and len(dice)
        for alike, columns in kept(*thinning.sets(dice)) if by_set else [(None, [dice])]:
            group, times = scope.narrowed(trials := within(outer, alike)), len(columns[0])
            batching.check_room(times * each_bytes)
            for index in batching.batches(group.size, times * each_bytes):
                some = group.narrowed(index)
                inner = some.copied(times) if times else None
                for name, column in zip(node.binds, columns, strict=False):
                    inner = inner and inner.naming(name, some.as_row(column.of_trials(index)))
                yield within(trials, index), some, times, inner


def collected(some: Scope, times: int, results: Values | Ragged) -> Pieces:
    """The reverse of `spread`: one pool for each trial, from the pools that its `times` copies gave."""
    if isinstance(results, Ragged):
        return some.as_ragged(results, times).pieces()
    check_held(times * len(results))
    if len(results) >= 4:
        size, trials = results.shape
        return collected(
            some, times, Ragged.of_sizes(results.rearranged(lambda x: x.ravel("F")), np.full(trials, size))
        )
    parts = [some.as_pool(results[row], times) for row in range(len(results))]
    return iter([(None, joined(parts) if parts else no_dice(some.size))])


@dice_of(tree.Each)
def _each(node: tree.Each, scope: Scope) -> Pieces:
    for index, some, times, inner in spread(node, pool(node.pool, scope), scope):
        yield from under(index, collected(some, times, rolled(node.body, inner) if inner else no_dice(some.size)))


def _scored(node: Node, scope: Scope, score: Score) -> Values:
    """The total of the scores of a pool's dice. Where it can, it does not hold them, or pick out those that stay."""
    match node:
        case tree.Dice() | tree.Repeat():
            return term_total(node, scope, score)
        case tree.Call(pool_functions.merge, parts):
            sums = constant(0, scope.size)
            for at, part in enumerate(parts):
                more = _scored(part, scope, score)
                sums = calculate("+", sums, more) if at else more
            return sums
        case tree.Call(function) if function is hand_functions.only or function in _THINNED_BY:
            pieces = [
                (index, pools.total(blended(stays, score(dice), filled(0, dice.shape)) if len(dice) else dice))
                for index, stays, dice in _marked(node, scope)
            ]
        case tree.Each():
            pieces = [
                (
                    index,
                    pools.total(some.as_pool(_scored(node.body, inner, score), times) if inner else no_dice(some.size)),
                )
                for index, some, times, inner in spread(node, pool(node.pool, scope), scope)
            ]
        case _:
            return reading(lambda dice: pools.total(score(dice) if len(dice) else dice), node, scope)
    return gathered(pieces, scope.size)


@outcomes_of(tree.Each, hand_functions.only, *_THINNED_BY)
def _total_of_some(node: Node, scope: Scope) -> Values:
    return _scored(node, scope, lambda dice: dice)


@outcomes_of(pool_functions.merge)
def _total_of_parts(node: Node, scope: Scope) -> Values:
    if scope.tray.survey.is_first_notation:
        return reading(pools.total, node, scope)
    return _total_of_some(node, scope)


@outcomes_of(pool_functions.total, pool_functions.summed)
def _total(node: tree.Call, scope: Scope) -> Values:
    return value(node.arguments[0], scope)


@outcomes_of(pool_functions.single)
def _single(node: tree.Call, scope: Scope) -> Values:
    return value(node.arguments[0], scope).pruned()


@outcomes_of(hand_functions.size)
def _size(node: tree.Call, scope: Scope) -> Values:
    if isinstance(dice := node.arguments[0], tree.Name) and isinstance(named := scope.names[dice.name], Ragged):
        return Values(named.sizes, 0, len(named.dice)).tightened()
    return _scored(dice, scope, lambda each: filled(1, each.shape))


@outcomes_of(pool_functions.count)
def _count(node: tree.Call, scope: Scope) -> Values:
    dice, test = node.arguments[0], RolledTest.of(node.arguments[1], scope)
    if test.shared and (isinstance(dice, tree.Dice | tree.Repeat) or not scope.tray.survey.is_first_notation):
        return _scored(dice, scope, lambda each: truths(test.passed(each, None)))
    return gathered([(index, pools.count(test.passed(own, index))) for index, own in pool(dice, scope)], scope.size)


def _with_fields(names: Sequence[str], dice: Values) -> Values:
    """The dice as records with no other fields."""
    if isinstance(dice, Records) or dice.table is None:
        return Records({name: dice.field(name) for name in names})
    spend(0, 1_500 * len(dice.table))
    shown = map(records.fields_of, dice.table)
    return listed([records.record({name: face.get(name, 0) for name in names}) for face in shown], dice.array)


@outcomes_of(FieldTotals)
def _field_totals(node: FieldTotals, scope: Scope) -> Values:
    return _scored(node.pool, scope, partial(_with_fields, node.fields))


@outcomes_of(symbols.FieldTotal)
def _field_total(node: tree.Call, scope: Scope) -> Values:
    dice, name = node.arguments[0], node.kind.field
    if isinstance(dice, tree.Name) and isinstance(named := scope.names[dice.name], Values) and len(named.shape) == 1:
        return named.field(name)
    return _scored(dice, scope, partial(_with_fields, [name])).field(name)


@outcomes_of(*_READ_BY)
def _read(node: tree.Call, scope: Scope) -> Values:
    return reading(_READ_BY[node.function], node.arguments[0], scope)


@outcomes_of(pool_functions.sets)
def _sets(node: tree.Call, scope: Scope) -> Values:
    size = whole_numbers(node.arguments[1], scope, "the size of a set", 1)
    pieces = [(index, pools.sets(dice, size.of_trials(index))) for index, dice in pool(node.arguments[0], scope)]
    return gathered(pieces, scope.size)


@outcomes_of(hand_functions.nth)
def _nth(node: tree.Call, scope: Scope) -> Values:
    places = whole_numbers(node.arguments[1], scope, "the place in nth", 1)
    pieces = [(index, thinning.nth(dice, places.of_trials(index))) for index, dice in pool(node.arguments[0], scope)]
    return gathered(pieces, scope.size)


@outcomes_of(pool_functions.wins)
def _wins(node: tree.Call, scope: Scope) -> Values:
    ours, theirs = node.arguments
    pairs = _pairs(pool(ours, scope), lambda index: pool(theirs, scope.narrowed(index, theirs.free)))
    return gathered([(index, pools.wins(*sides)) for index, *sides in pairs], scope.size)
