"""`repeat`, `steps` and `times`: all the trials step together, and the last few to stop finish one by one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from xldice import limits
from xldice.core import tree
from xldice.errors import DiceError, TooBig
from xldice.simulate import meanings, pools, step_tables
from xldice.simulate.arithmetic import calculate, is_true, passing
from xldice.simulate.arrays import Array, Index, Records, Values, constant, fits, listed, where
from xldice.simulate.mixing import gathered
from xldice.simulate.pieces import Pieces, Ragged, all_pools, dice_in, pieces_of, under
from xldice.simulate.rolling import dice_of, outcomes_of, reading, rolled, value, whole_numbers
from xldice.simulate.scope import Scope
from xldice.simulate.sizes import ROOM
from xldice.simulate.work import CALL, foresee, spend

State = Any
"""An outcome, or a hand."""
STEPS = "the number of steps"

# The space keeps this from clashing with a name in the roll.
_COUNT = "step count"
_DICE_AS_A_STATE = 100
_STRAGGLERS = 32
_LEAST_STEPS_TOGETHER = 60
# Every so often one trial goes on alone, which soon shows up a loop that many trials are stuck in.
_SCOUT_EVERY = 1024
_MOST_ROLLED_AHEAD = 4096
_STATES_BEFORE_GUESSING = 32
_NEARBY = 256


@outcomes_of(tree.Loop)
def _outcomes(loop: tree.Loop, scope: Scope) -> Values:
    if loop.is_pool and _keeps_dice(loop, scope):
        return reading(pools.total, loop, scope)
    if (gain := _gain(loop)) is not None:
        start, counts = value(loop.start, scope), whole_numbers(loop.stop, scope, STEPS, 0)
        return calculate("+", start, value(tree.Repeat(tree.Name(_COUNT), gain), scope.naming(_COUNT, counts)))
    return gathered(list(_play(loop, scope)), scope.size)


def _gain(loop: tree.Loop) -> tree.Node | None:
    """What each step adds, if `times` only adds to its state. Its steps can then all be rolled at once."""
    match loop:
        case tree.Loop("times", name, _, tree.Arithmetic((tree.Name(first), *rest), ("+", *operators))) if (
            first == name
        ):
            gain = tree.Arithmetic(rest, operators) if operators else rest[0]
            if name not in gain.free and not loop.type.is_symbolic:
                return gain
    return None


def _keeps_dice(loop: tree.Loop, scope: Scope) -> bool:
    """Whether the loop's state must be held as single dice, not as their total."""
    return loop.start.is_pool and loop not in scope.tray.survey.totalled


@dice_of(tree.Loop)
def _dice(loop: tree.Loop, scope: Scope) -> Pieces:
    for index, states in _play(loop, scope):
        yield from under(index, pieces_of(states))


def _play(loop: tree.Loop, outer: Scope) -> Iterator[tuple[Index, Any]]:
    """Each group of trials as it ends, with its results."""
    state = rolled(loop.start, outer) if _keeps_dice(loop, outer) else value(loop.start, outer)
    scope = outer.narrowed(None, (loop.next.free | loop.stop.free) - {loop.name})
    if loop.function == "times":
        counts = whole_numbers(loop.stop, outer, STEPS, 0).tightened()
        if counts.table is not None or counts.high > limits.LOOP_STEPS:
            raise TooBig(f"times can take at most {limits.LOOP_STEPS:,} steps in a simulation: use fewer")
        foresee(counts.low * (outer.size + CALL * min(loop.next.length, 8)))
        scope = scope.naming(_COUNT, counts)
    scope = scope.naming(loop.name, state)
    if scope.takes_quick_ways and not _keeps_dice(loop, scope) and (table := _table(loop, scope)):
        yield from _by_table(loop, table, scope)
        return
    for index, results in _onwards(loop, scope, np.arange(scope.size), 0):
        yield None if index.size == outer.size else index, results


def _table(loop: tree.Loop, scope: Scope) -> step_tables.Table | None:
    if loop.function != "times":
        return step_tables.table(loop, scope, None)
    steps = scope.names[_COUNT].shared_outcome
    return step_tables.table(loop, scope, steps) if steps else None


def _by_table(loop: tree.Loop, table: step_tables.Table, scope: Scope) -> Iterator[tuple[Index, Any]]:
    """All the trials' results, and then the true ones of any that the table left unfinished."""
    if loop.function == "times":
        yield None, table.after(scope, scope.names[_COUNT].low)
        return
    results, unfinished, rest, steps = table.until_stopped(scope)
    yield None, results
    if rest:
        yield from _onwards(loop, rest, unfinished, steps)


def _stops(loop: tree.Loop, scope: Scope, steps: int) -> Array | None:
    """Which trials end after so many steps, or `None` if none do."""
    if loop.function != "times":
        stops = is_true(value(loop.stop, scope))
    elif steps < scope.names[_COUNT].low:
        return None
    else:
        stops = passing("=", scope.names[_COUNT], steps)
    return stops if stops.any() else None


def _onwards(loop: tree.Loop, scope: Scope, playing: Array, steps: int) -> Iterator[tuple[Array, Any]]:
    """Steps the trials numbered `playing`, which have taken `steps` so far. Gives each group as it ends."""
    keeps_dice = _keeps_dice(loop, scope)
    alone = _SingleTrial(loop)
    while True:
        state = scope.names[loop.name]
        if keeps_dice and playing.size > 1 and dice_in(state) > ROOM:
            for half in np.array_split(np.arange(playing.size), 2):
                yield from _onwards(loop, scope.narrowed(half), playing[half], steps)
            return
        if (stops := _stops(loop, scope, steps)) is not None:
            done = None if stops.all() else where(stops)
            ending = playing if done is None else playing[done]
            yield ending, constant(steps, ending.size) if loop.function == "steps" else _own(state.of_trials(done))
            if done is None:
                return
            going = where(~stops)
            playing, scope = playing[going], scope.narrowed(going)
        few = playing.size <= _STRAGGLERS and steps >= _LEAST_STEPS_TOGETHER
        if loop.function != "times" and (few or steps % _SCOUT_EVERY == _SCOUT_EVERY - 1):
            leaving = playing.size if few else 1
            results = [alone.finish(scope.narrowed(np.array([trial])), steps) for trial in range(leaving)]
            yield playing[:leaving], _listed(results, np.arange(leaving), are_hands=keeps_dice and loop.is_pool)
            if few:
                return
            playing, scope = playing[1:], scope.narrowed(np.arange(1, playing.size))
        state = rolled(loop.next, scope) if keeps_dice else value(loop.next, scope).decoded().tightened()
        scope = scope.naming(loop.name, state)
        steps += 1


def _own(states: Values | Ragged) -> Values | Ragged:
    """The states with only their own outcomes in their table. Each step's full table would else be kept to the end."""
    if isinstance(states, Records):
        return Records({name: listed(*x.distinct()) if x.table else x for name, x in states.fields.items()})
    return states if isinstance(states, Ragged) or states.table is None else listed(*states.distinct())


def _listed(states: list[State], positions: Array, *, are_hands: bool) -> Values | Ragged:
    return all_pools(meanings.laid_out(states, positions), positions.size) if are_hands else listed(states, positions)


@lru_cache(maxsize=64)
def _holds_a_loop(loop: tree.Loop) -> bool:
    return any(isinstance(node, tree.Loop | tree.Apply) for part in (loop.next, loop.stop) for node in tree.walk(part))


class _SingleTrial:
    """Steps one trial in plain Python. Many rolls of `next` are made ahead for each state, and each is used once."""

    def __init__(self, loop: tree.Loop) -> None:
        self._loop = loop
        self._ahead: dict[State, list[State | None]] = {}
        """What follows each state: the next one, or `None` where `stop` holds."""
        self._rolled: dict[State, int] = {}
        self._guessed: dict[int, State | None] = {}
        self._guessing = not _holds_a_loop(loop)

    def finish(self, trial: Scope, steps: int) -> State:
        """The loop's result, for a trial in which `stop` has just failed."""
        loop, ahead, trial = self._loop, self._ahead, trial.unwatched()
        if len(trial.names) > 1 or len(ahead) > limits.LOOP_STATES // 2:
            ahead.clear()
            self._rolled.clear()
            self._guessed.clear()
        most_states = len(ahead) + limits.LOOP_STATES
        [state] = self._next(trial)
        for step in range(steps + 1, limits.LOOP_STEPS):
            if not (waiting := ahead.get(state)):
                waiting = ahead[state] = self._roll_ahead(trial, state)
                if type(state) is tuple:
                    most_states -= len(state) // _DICE_AS_A_STATE
                if len(ahead) > most_states:
                    raise TooBig(
                        f"the loop's states never stop growing: one trial passed through {limits.LOOP_STATES:,} "
                        "of them without ending, so give it a stop that it must reach"
                    )
            if (following := waiting.pop()) is None:
                return step if loop.function == "steps" else state
            state = following
        raise TooBig(
            f"the loop does not end: one trial took {limits.LOOP_STEPS:,} steps without stopping, "
            "so give it a stop that it must reach"
        )

    def _next(self, scope: Scope) -> list[State]:
        step = self._loop.next
        states = reading(meanings.as_outcomes, step, scope) if _keeps_dice(self._loop, scope) else value(step, scope)
        return states.outcomes()

    def _roll_ahead(self, trial: Scope, state: State) -> list[State | None]:
        """A fresh supply of what follows this state. It grows each time that the state uses one up."""
        before = self._rolled.get(state, 0)
        dice = len(state) if type(state) is tuple else 0
        most = max(_MOST_ROLLED_AHEAD // max(trial.held_dice, dice, len(self._rolled) // 64), 1)
        count = self._rolled[state] = min(before * 8 or 1, most)
        if type(state) is tuple:
            return self._following(trial, next(meanings.laid_out([state], np.zeros(count, np.int8)))[1])
        if not before and self._guessing and len(self._rolled) > _STATES_BEFORE_GUESSING and type(state) is int:
            if state not in self._guessed:
                self._guess_around(trial, state)
            if state in self._guessed:
                return [self._guessed.pop(state)]
        return self._following(trial, constant(state, count))

    def _guess_around(self, trial: Scope, state: int) -> None:
        """A loop that keeps finding new states mostly finds them nearby, and rolling those together is far quicker."""
        low, high = state - _NEARBY, state + _NEARBY
        if fits(low, high) and trial.held_dice < _NEARBY:
            try:
                states = Values(np.arange(low, high + 1, dtype=np.int64), low, high)
                self._guessed = dict(zip(range(low, high + 1), self._following(trial, states), strict=True))
            except DiceError:
                # The state that failed may be one that no trial can reach.
                self._guessing = False

    def _following(self, trial: Scope, states: Values) -> list[State | None]:
        """One step from each of these states: the next state, or `None` where `stop` holds."""
        loop, count = self._loop, states.shape[-1]
        spend(0, 200 * count + 10 * CALL)
        scope = trial.narrowed(None, trial.names.keys() - {loop.name}).copied(count).naming(loop.name, states)
        going = where(~is_true(value(loop.stop, scope)))
        if going.size == count:
            return self._next(scope)
        follows: list[State | None] = [None] * count
        if going.size:
            for at, outcome in zip(going.tolist(), self._next(scope.narrowed(going)), strict=True):
                follows[at] = outcome
        return follows
