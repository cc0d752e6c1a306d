"""A choice asks the player once for each situation that some trial is in. The dice of its option are then rolled."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xldice.core.choices import Picked
from xldice.simulate import meanings, pools
from xldice.simulate.arrays import Array, Index, Values, combinations, listed
from xldice.simulate.mixing import gathered
from xldice.simulate.pieces import Pieces, under
from xldice.simulate.rolling import arguments, dice_of, outcomes_of, reading
from xldice.simulate.scope import Scope
from xldice.simulate.work import CALL, spend


def _options(node: Picked, scope: Scope) -> Iterator[tuple[Index, list[Any], Array]]:
    """For each group of trials: the options that the player chose, and the position of each trial's among them."""
    assert scope.tray.player
    for index, seen in arguments(node.children, scope):
        if seen:
            situations, positions = combinations([meanings.as_outcomes(values) for values in seen])
        else:
            situations, positions = [()], np.zeros(scope.size, np.int8)
        spend(0, 2 * CALL + 1000 * len(situations))
        decisions = scope.tray.player.decisions(node.choice, [tuple(situation) for situation in situations])
        places: dict[Any, int] = {}
        own = np.array([places.setdefault(decision.option, len(places)) for decision in decisions], np.int32)
        yield index, list(places), own.take(positions)


@outcomes_of(Picked)
def _picked(node: Picked, scope: Scope) -> Values:
    if node.is_pool:
        return reading(pools.total, node, scope)
    pieces = [(index, listed(options, positions).decoded()) for index, options, positions in _options(node, scope)]
    return gathered(pieces, scope.size)


@dice_of(Picked)
def _picked_dice(node: Picked, scope: Scope) -> Pieces:
    for index, hands, positions in _options(node, scope):
        yield from under(index, meanings.laid_out(hands, positions))
