"""The fallback for any built-in function: its declared meaning, applied once to each distinct row of arguments."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xldice.core import values as core
from xldice.core.builtin import Builtin
from xldice.simulate.arrays import Array, Index, Values, combinations, groups, int_type, listed
from xldice.simulate.work import CALL, spend


def as_outcomes(argument: Values) -> Values:
    """A pool as one outcome for each trial, which is its hand as a sorted tuple. Other values are unchanged."""
    if len(argument.shape) == 1:
        return argument
    if not len(argument):
        return listed([()], np.zeros(argument.array.shape[1], np.int8))
    spend(argument.array.size * 10, 3 * CALL)
    if len(argument) > argument.shape[1]:
        spend(0, argument.array.size * 150)
        every = [core.hand(argument[:, trial].outcomes()) for trial in range(argument.shape[1])]
        places = {hand: place for place, hand in enumerate(dict.fromkeys(every))}
        return listed(list(places), np.array([places[hand] for hand in every]))
    in_order = argument.with_array(np.sort(argument.array, axis=0))
    rows, positions = combinations([in_order[die] for die in range(len(argument))])
    return listed([core.hand(row) for row in rows], positions)


def _results(function: Builtin, arguments: Sequence[Values]) -> tuple[list[Any], Array]:
    rows, positions = combinations([as_outcomes(argument) for argument in arguments])
    spend(0, len(rows) * (2500 + 200 * sum(len(each) for each in arguments if len(each.shape) == 2)))
    return [function.apply(*row) for row in rows], positions


def outcomes(function: Builtin, arguments: Sequence[Values]) -> Values:
    """The function's result in each trial."""
    return listed(*_results(function, arguments)).decoded()


def hands(function: Builtin, arguments: Sequence[Values]) -> Iterator[tuple[Index, Values]]:
    """For a function that gives a pool: each group of trials whose results have one size, and their dice."""
    return laid_out(*_results(function, arguments))


def laid_out(results: Sequence[core.Hand], positions: Array) -> Iterator[tuple[Index, Values]]:
    """The reverse of `as_outcomes`: pools in which each trial has the hand at its position, grouped by size."""
    for index, (size,) in groups(listed([len(hand) for hand in results], positions).decoded()):
        faces = list(dict.fromkeys(face for hand in results if len(hand) == size for face in hand))
        places = {face: place for place, face in enumerate(faces)}
        dice = np.array(
            [[places[face] for face in hand] if len(hand) == size else [0] * size for hand in results], np.int32
        )
        spend(positions.size * size * 2, 300 * dice.size)
        own = listed(faces, dice.T.astype(int_type(0, len(faces)))).decoded()
        if len(results) == 1:
            yield index, own.with_array(np.broadcast_to(own.array, (size, positions.size)))
        else:
            yield index, own.of_trials(positions if index is None else positions[index])
