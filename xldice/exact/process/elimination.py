"""State elimination, which solves both a Markov chain and a set of sparse equations.

Nothing is subtracted, so floats keep small chances (Grassmann, Taksar and Heyman).
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from xldice import budget

Row = dict[int, Any]
"""The weight of each move from a state. They add up to 1, apart from the reward."""
REWARD = -1
"""The key of what a state adds to a total each time that it is visited."""


class TooCostlyError(Exception):
    """Fractions have used up their allowance."""


class TrappedError(Exception):
    """The weight with which some state leaves is too small to divide by."""


def eliminated(
    rows: dict[int, Row], states: Iterable[int], charge: Callable[[int, Row], None], least: float = 0
) -> Iterator[tuple[int, Row]]:
    """Takes each of the states out of `rows`, and folds it into the rows that lead to it.

    Gives each with its row, which leads only to states that are still there. The state with the fewest links goes
    first, which keeps the rows short. `charge` is told how many rows the next row is folded into, and a state must
    leave with a weight above `least`.
    """
    sources: dict[int, set[int]] = {state: set() for state in states}
    for state, row in rows.items():
        for target in row:
            if target in sources:
                sources[target].add(state)
    waiting = [(len(own) * len(rows[state]), state) for state, own in sources.items()]
    heapq.heapify(waiting)
    held = sum(map(len, rows.values()))
    while waiting:
        priced, state = heapq.heappop(waiting)
        links = len(sources[state]) * len(rows[state])
        if links > priced and waiting and links > waiting[0][0]:
            heapq.heappush(waiting, (links, state))
            continue
        row, own = rows.pop(state), sources.pop(state)
        charge(len(own), row)
        own.discard(state)
        if row.pop(state, None) is not None:
            if (leaves := sum([weight for target, weight in row.items() if target != REWARD])) <= least:
                raise TrappedError
            row = {target: weight / leaves for target, weight in row.items()}
        for source in own:
            earlier = rows[source]
            held -= len(earlier)
            through = earlier.pop(state)
            for target, weight in row.items():
                earlier[target] = earlier.get(target, 0) + through * weight
            held += len(earlier)
        held -= len(row)
        budget.hold(held * 150)
        for target in row:
            if target in sources:
                sources[target].discard(state)
                sources[target] |= own
        yield state, row
