"""Rolls the nodes that draw random bits: dice terms, `#`, rerolls of a pool, and cards."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from xldice.core import tree
from xldice.core.builtins import dice as die_functions
from xldice.core.tree import Node
from xldice.errors import TooBig
from xldice.simulate import batching, die, faces, pools, rounds, sizes, thinning
from xldice.simulate.arithmetic import compare
from xldice.simulate.arrays import LARGEST, Index, Values, groups, no_dice, where, within
from xldice.simulate.batching import Score, Term
from xldice.simulate.die import Chains
from xldice.simulate.mixing import gathered
from xldice.simulate.pieces import Pieces, check_held, under
from xldice.simulate.rolled_tests import RolledTest
from xldice.simulate.rolling import dice_of, outcomes_of, pool, value, whole_numbers
from xldice.simulate.scope import Scope
from xldice.simulate.work import CALL, spend

# The space keeps this from clashing with a name in the roll.
_SIZE = "die size"
_CARDS = "the number of cards"


def _count(node: Node, scope: Scope, what: str = "the number of dice") -> Values:
    counts = whole_numbers(node, scope, what, 0)
    if counts.table is not None:
        raise TooBig(f"{what} can be over {LARGEST:.1e}, which is too many to roll")
    return counts


def _terms(node: tree.Dice | tree.Repeat | tree.Reroll, scope: Scope) -> Iterator[tuple[Index, Term, Scope, Values]]:
    """Groups the trials by the die or roll that they repeat. Gives each group's index, term, scope and counts."""
    if isinstance(node, tree.Repeat):
        room = sizes.trial_bytes(node.roll)
        room = room if scope.tray.is_pinned else math.ceil(room / sizes.growth(node.roll))
        term = Term(lambda each: Chains(value(node.roll, each).pruned()), room)
        yield (
            None,
            term,
            scope.narrowed(None, node.roll.free),
            _count(node.times, scope, "the number of rolls before #"),
        )
        return
    counts = _count(node.count, scope)
    sided = die.has_sides(node.die)
    settings = [
        whole_numbers(setting, scope, "the number of faces", 1) if sided and not at else value(setting, scope).pruned()
        for at, setting in enumerate(die.settings(node.die))
    ]
    scope = scope.narrowed(None, ())
    if node.die.kind is die_functions.sides and settings[0].table is None and settings[0].shared_outcome is None:
        yield None, Term(_roll_own_sizes, 16), scope.naming(_SIZE, settings[0]), counts
        return
    for index, numbers in groups(*settings):
        if index is not None:
            spend(0, 2_000 * len(settings) * (10 if sided else node.die.length))
        shaped = die.shaped(node.die, numbers)
        yield index, Term(partial(_roll, shaped), shaped.bytes, shaped), scope.narrowed(index), counts.of_trials(index)


def _roll(shaped: die.Die, scope: Scope) -> Chains:
    chains = shaped.roll(scope.tray.bits, scope.size)
    if scope.tray.shown and scope.trials is not None:
        owners = scope.trials if chains.starts is None else scope.trials.repeat(chains.lengths())
        scope.tray.show(chains.dice, owners, shaped.plain.highest)
    return chains


def _roll_own_sizes(scope: Scope) -> Chains:
    """One die for each trial, where its size is rolled too, as in `d(d6)`."""
    size = scope.names[_SIZE]
    dice = Values(scope.tray.bits.below_each(size.array) + 1, 1, size.high)
    if scope.tray.shown and scope.trials is not None:
        scope.tray.show(dice, scope.trials, size.array)
    return Chains(dice)


@outcomes_of(tree.Dice, tree.Repeat)
def term_total(node: tree.Dice | tree.Repeat, scope: Scope, score: Score | None = None) -> Values:
    """The sum of a term's dice, or of their scores, without holding them."""
    pieces = []
    for index, term, some, counts in _terms(node, scope):
        if term.die and rounds.can_roll(term.die, some, counts, is_scored=score is not None):
            pieces.append((index, rounds.total(term.die, some, counts, score)))
        else:
            pieces.append((index, batching.total(term, some, counts, score)))
    return gathered(pieces, scope.size)


@dice_of(tree.Dice, tree.Repeat)
def _term_dice(node: tree.Dice | tree.Repeat, scope: Scope) -> Pieces:
    for alike, term, some, counts in _terms(node, scope):
        yield from under(alike, batching.held(term, some, counts))


@dice_of(tree.Reroll)
def _rerolled(node: tree.Reroll, scope: Scope) -> Pieces:
    test, most = RolledTest.of(node.test, scope), whole_numbers(node.most, scope, "the most dice to reroll", 0)
    for alike, term, some, counts in _terms(node, scope):
        for index, dice in batching.held(term, some, counts):
            trials = within(alike, index)
            if len(dice):
                rising = pools.ranked(dice)[::-1]
                again = test.passed(rising, trials)
                again = again & compare(
                    "<=", Values(thinning.running_count(again), 0, len(dice)), most.of_trials(trials)
                )
                if (places := where(again.ravel())).size:
                    new = term.roll(some.narrowed(index).narrowed(places % dice.shape[1])).dice
                    row = gathered([(None, rising.rearranged(np.ravel)), (places, new)], again.size)
                    yield trials, row.with_array(row.array.reshape(dice.shape))
                    continue
            yield trials, dice


@dice_of(tree.Draw)
def _drawn(node: tree.Draw, scope: Scope) -> Pieces:
    columns = [_count(node.count, scope, _CARDS)]
    if not isinstance(node.deck, tree.Constant):
        columns.append(whole_numbers(node.deck.children[0], scope, "the number of faces", 1))
    for alike, (cards, *size) in groups(*columns):
        deck: faces.Plain
        if isinstance(node.deck, tree.Constant):
            deck = faces.with_faces(node.deck.value.faces, deck=True)
        else:
            deck = faces.Numbered(1, size[0])
        check_held(cards)
        group = scope.narrowed(alike, ())
        for index in batching.batches(group.size, cards * sizes.die_bytes(deck.tickets)):
            some = group.narrowed(index)
            drawn = faces.draw(scope.tray.bits, deck, cards, some.size)
            if scope.tray.shown and some.trials is not None:
                scope.tray.show(drawn.with_array(drawn.array.ravel()), np.tile(some.trials, cards), deck.highest)
            yield within(alike, index), drawn


@dice_of(tree.Deal)
def _dealt(node: tree.Deal, scope: Scope) -> Pieces:
    counts = _count(node.count, scope, _CARDS)
    for index, deck in pool(node.pool, scope):
        for alike, (cards,) in groups(counts.of_trials(index)):
            columns = np.arange(deck.shape[1]) if alike is None else alike
            trials = within(index, alike)
            if not cards:
                yield trials, no_dice(columns.size)
                continue
            places = faces.draw(scope.tray.bits, faces.Numbered(0, len(deck)), cards, columns.size).array
            spend(places.size * 5, 3 * CALL)
            drawn = deck[places, columns]
            if scope.tray.shown and scope.trials is not None:
                owners = scope.trials if trials is None else scope.trials[trials]
                scope.tray.show(drawn.rearranged(np.ravel), np.tile(owners, cards), len(deck))
            yield trials, drawn
