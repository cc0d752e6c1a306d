"""A loop whose states have no end, played forward until less chance is left than the cut."""

import math
from typing import NamedTuple, NoReturn

import numpy as np

from xldice import budget, limits
from xldice.errors import Impossible
from xldice.exact.process.flow import NEGLIGIBLE_SHARE
from xldice.exact.process.loop_states import States
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import fanned_out

_STEP_WORK = 40_000


class LoopEnds(NamedTuple):
    endings: dict[int, float]
    """The chance of stopping in each state."""
    steps: dict[int, float]
    """The chance of stopping after so many steps, the roll of the start being one."""


def refuse_growth() -> NoReturn:
    raise Impossible(
        "the loop's states never stop growing, and the chance that it goes on does not die away, so it need not end "
        "or its mean may be infinite: make it stop, or cap the state with min or max"
    )


class _Edges:
    """The moves of the states that have had some chance, as arrays that grow."""

    def __init__(self, states: States) -> None:
        self._states = states
        self.firsts, self.counts = np.full(64, -1, dtype=np.intp), np.zeros(64, dtype=np.intp)
        self.stops, self.targets, self.chances = np.zeros(64), np.zeros(64, dtype=np.intp), np.zeros(64)
        self._size = 0

    def learn(self, live: Weights) -> None:
        for state in live[self.firsts[live] < 0].tolist():
            move, stop = self._states.moves(state), self._states.stops[state]
            budget.spend(15_000)
            shares = dict(zip(stop.outcomes, stop.chances().tolist(), strict=True))
            targets = move[0] if move else []
            self._make_room(len(self._states.stops), self._size + len(targets))
            self.firsts[state], self.counts[state], self.stops[state] = self._size, len(targets), shares.get(1, 0)
            if move:
                place = slice(self._size, self._size + len(targets))
                self.targets[place], self.chances[place] = targets, move[1].chances() * shares[0]
                self._size = place.stop

    def _make_room(self, states: int, edges: int) -> None:
        if states > len(self.firsts):
            self.firsts = np.pad(self.firsts, (0, states), constant_values=-1)
            self.counts, self.stops = np.pad(self.counts, (0, states)), np.pad(self.stops, (0, states))
        if edges > len(self.targets):
            self.targets, self.chances = np.pad(self.targets, (0, edges)), np.pad(self.chances, (0, edges))


def played(states: States) -> LoopEnds:
    cut, edges = precision.cut(), _Edges(states)
    live: Weights = np.zeros(1, dtype=np.intp)
    chances: Weights = np.ones(1)
    endings, steps, lefts = np.zeros(0), {}, [1.0]
    while lefts[-1] >= cut:
        edges.learn(live)
        origins, numbers = fanned_out(edges.counts[live])
        budget.spend(_STEP_WORK + len(origins) * 25 + len(edges.stops) * 0.5)
        if (stopped := chances * edges.stops[live]).any():
            endings = (
                np.pad(endings, (0, len(edges.stops) - len(endings))) if len(endings) < len(edges.stops) else endings
            )
            endings[live] += stopped
            steps[len(lefts) - 1] = float(stopped.sum())
        taken = edges.firsts[live][origins] + numbers
        targets = edges.targets[taken]
        first = int(targets.min()) if len(targets) else 0
        moved = np.bincount(targets - first, chances[origins] * edges.chances[taken])
        kept = (moved > cut * NEGLIGIBLE_SHARE).nonzero()[0]
        live, chances = kept + first, moved[kept]
        lefts.append(float(chances.sum()))
        _check_pace(lefts, cut, len(origins), len(states.numbers))
    precision.cut(precision.Followed(steps=len(lefts), grows=True))
    return LoopEnds({state: float(endings[state]) for state in endings.nonzero()[0].tolist()}, steps)


def _check_pace(lefts: list[float], cut: float, edges: int, states: int) -> None:
    """Refuses once the chance left is seen to shrink ever more slowly, and too slowly to reach the cut."""
    done = len(lefts) - 1
    if states > limits.GROWING_STATES:
        refuse_growth()
    if done < 1024 or done & (done - 1) or lefts[-1] < cut:
        return
    earlier, later = math.log(lefts[done // 4] / lefts[done // 2]) * 4, math.log(lefts[done // 2] / lefts[done]) * 2
    to_come = math.log(lefts[done] / cut) / max(later / done, 1e-30)
    if later < 0.75 * earlier and earlier > 1e-9 and to_come * (_STEP_WORK + edges * 25) > limits.EXACT_WORK:
        refuse_growth()
