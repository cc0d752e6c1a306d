"""A loop with few states and few dice in a step, as a finite automaton: a lookup table gives the next state.

The table holds no chances. It is what the simulator's own arithmetic gives for each state and each way that the dice
can lie, and every trial still rolls its own. The dice of a step are the digits of one number, its *throw*.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from xldice import limits
from xldice.core import terms, tree
from xldice.core.builtins import dice as die_functions
from xldice.core.builtins import hands
from xldice.core.tree import Node
from xldice.core.values import Die
from xldice.errors import DiceError
from xldice.simulate import die, faces, pools
from xldice.simulate.arithmetic import calculate, is_true
from xldice.simulate.arrays import (
    Array,
    Records,
    Values,
    combinations,
    constant,
    entries_of,
    int_type,
    looked_up,
    where,
)
from xldice.simulate.pieces import Pieces
from xldice.simulate.rolling import dice_of, outcomes_of, reading, value
from xldice.simulate.scope import DICE_SHOWN, Scope, Tray
from xldice.simulate.survey import Survey
from xldice.simulate.work import CALL, Meter, spend

_MOST_THROWS = 2**13
_MOST_STATES = 2**13
_MOST_ENTRIES = 2**18
# One lookup serves several steps while its table is no longer than this, which a processor's cache holds.
_QUICK_ENTRIES = 2**15
_MOST_STEPS_AT_ONCE = 12
_LONGEST_STEP = 400
# These bound the work of making a table: its entries, and the depth of its states, each times the loop's length.
_MOST_ENTRY_WORK = 2**24
_MOST_DEPTH_WORK = 2**13
_TABLES_KEPT = 16
_STRAGGLERS = 32
_LEAST_LOOKUPS_TOGETHER = 64
# The trials that still play go on alone once they are fewer than this share.
_FEW = 0.3

Column = tuple[str, str | None]
"""A name, with its field if it stands for records."""
Bounds = dict[Column, tuple[int, int]]
State = tuple[int, ...]
"""A number for each column: of the loop's own name, and of the outer names that it reads."""


class _Thrown(Node):
    """A dice term of a step, whose dice are read from the step's throw."""

    is_pool = True

    def __init__(self, count: int, plain: faces.Plain, place: int) -> None:
        """`place` is what its first die counts for in the throw."""
        self.count, self.plain, self.place = count, plain, place
        self._holds((count, plain, place), (tree.Name(_THROW),))


# The space keeps this from clashing with a name in the roll.
_THROW = "the throw"


@dice_of(_Thrown)
def _thrown(node: _Thrown, scope: Scope) -> Pieces:
    sides = node.plain.tickets
    spend(scope.size * node.count * 6, 6 * CALL)
    places = node.place * sides ** np.arange(node.count, dtype=np.int32)[:, None]
    dice = node.plain.showing((scope.names[_THROW].array // places % sides).astype(int_type(0, sides)))
    if scope.tray.shown and scope.trials is not None:
        scope.tray.show(dice.rearranged(np.ravel), np.tile(scope.trials, node.count), node.plain.highest)
    yield None, dice


@outcomes_of(_Thrown)
def _thrown_total(node: _Thrown, scope: Scope) -> Values:
    return reading(pools.total, node, scope)


class _NoTableError(Exception):
    """The loop has no table."""


class _Step(NamedTuple):
    next: Node
    """With `_Thrown` for each dice term."""
    throws: int


def _step(written: Node) -> _Step:
    """The step rewritten to read its dice from a throw, and how many throws there are. It may have no such form."""
    throws = 1

    def rewritten(node: Node) -> Node:
        nonlocal throws
        new: Node
        match node:
            case tree.Dice(tree.Constant(int(count)), one) if terms.plain_die(one) is one and not one.random:
                if one.free or not 0 < count < _MOST_THROWS.bit_length():
                    raise _NoTableError
                new = _Thrown(count, plain := _plain(one), throws)
                throws *= plain.tickets**count
            case tree.Call(hands.deck):
                raise _NoTableError
            case tree.If() | tree.Logic() | tree.Let() | tree.Arithmetic() | tree.Lookup() | tree.Call():
                new = node.rebuilt(rewritten)
            case tree.Constant() | tree.Name():
                new = node
            case _:
                raise _NoTableError
        if throws > _MOST_THROWS:
            raise _NoTableError
        new.type = node.type
        return new

    return _Step(rewritten(written), throws)


def _plain(one: Node) -> faces.Plain:
    match one:
        case tree.Call(die_functions.sides, (tree.Constant(int(size)),)) if size > 0:
            return faces.Numbered(1, size)
        case tree.Constant(Die(_, ())):
            return die.shaped(one, ()).plain
    raise _NoTableError


def _columns(names: Mapping[str, Any]) -> dict[Column, Values]:
    """The names' values as columns of whole numbers: one for a number, or one for each field of a record."""
    columns: dict[Column, Values] = {}
    for name, named in names.items():
        if not isinstance(named, Values) or len(named.shape) != 1 or not (named := named.decoded()).is_plain:
            raise _NoTableError
        own: Mapping[Any, Values] = named.fields if isinstance(named, Records) else {None: named}
        columns.update({(name, field): column for field, column in own.items()})
    return columns


def _names(columns: Mapping[Column, Values]) -> dict[str, Values]:
    """The reverse of `_columns`."""
    names: dict[str, Any] = {}
    for (name, field), column in columns.items():
        if field is None:
            names[name] = column
        else:
            names.setdefault(name, Records({})).fields[field] = column
    return names


def _starts(loop: tree.Loop, scope: Scope) -> dict[Column, Values]:
    """The columns of the state in which each trial enters the loop."""
    names = {name: scope.names[name] for name in sorted(loop.next.free | loop.stop.free | {loop.name})}
    if isinstance(state := names[loop.name], Records):
        names[loop.name] = Records({field: state.field(field) for field in [*state.fields, *loop.next.type.symbols]})
    return _columns(names)


class _Stride(NamedTuple):
    """The table of some steps in a row. It has a row for each state, and a column for each way that their dice lie."""

    steps: int
    throws: int
    moves: Array
    played: Array
    """How many of the steps come before the stop."""


class Table:
    """A loop's transition table. Its states are numbered, with those in which the loop stops last."""

    def __init__(self, loop: tree.Loop, tray: Tray, bounds: Bounds, steps: int | None) -> None:
        """The trials may start in any state within the `bounds`. `steps` is the count of a `times`."""
        self.bounds, self.steps = bounds, steps
        self._loop, self._step = loop, _step(loop.next)
        # A stop that rolls would need dice of its own in the throw.
        if steps is None and _step(loop.stop).next is not loop.stop:
            raise _NoTableError
        self._survey = Survey(tree.Loop(loop.function, loop.name, loop.start, self._step.next, loop.stop))
        self._most_states = min(min(_MOST_ENTRIES, _MOST_ENTRY_WORK // loop.length) // self._step.throws, _MOST_STATES)
        if (starts := math.prod(high - low + 1 for low, high in bounds.values())) > self._most_states:
            raise _NoTableError
        numbers = {state: at for at, state in enumerate(product(*[range(a, b + 1) for a, b in bounds.values()]))}
        moves, stopped = self._explored(numbers, self._tray(tray, {}))
        states = np.array(list(numbers), np.int64).T
        order = np.lexsort([*states[::-1], stopped])
        renumbered = np.argsort(order).astype(int_type(0, order.size))
        self._states, self._first_stopped = states[:, order], int(np.count_nonzero(~stopped))
        self._starts = Values(renumbered[:starts], 0, order.size - 1)
        self._strides = list(self._strides_of(renumbered[moves[order]]))

    def _tray(self, tray: Tray, shown: dict[int, Any]) -> Tray:
        own = Tray(tray.bits, tray.size, self._survey, is_pinned=False)
        own.shown = shown
        return own

    def _scope(self, states: Array, tray: Tray, trials: Array | None = None) -> Scope:
        """Trials in these states, which have a row for each column."""
        columns = {column: _numbers(row) for column, row in zip(self.bounds, states, strict=True)}
        return Scope(tray, states.shape[1], _names(columns), trials)

    def _explored(self, numbers: dict[State, int], tray: Tray) -> tuple[Array, Array]:
        """Breadth-first search, which adds every reachable state to `numbers`.

        It gives the next state for each state and throw, and which states stop.
        """
        throws, done = self._step.throws, 0
        moves: list[Array] = []
        stopped = []
        while done < len(numbers):
            is_deep = len(moves) * (self._loop.length + 30) > _MOST_DEPTH_WORK
            if is_deep or len(numbers) > self._most_states:
                raise _NoTableError
            states = np.array(list(numbers)[done:], np.int64).T
            if self.steps is None:
                stops = is_true(value(self._loop.stop, self._scope(states, tray)))
            else:
                stops = np.full(states.shape[1], len(moves) == self.steps)
            # A state that stops stays as it is.
            rows = np.arange(done, done := len(numbers)).repeat(throws).reshape(-1, throws)
            if (going := where(~stops)).size:
                rows[going] = self._followers(self._scope(states[:, going], tray), numbers).reshape(-1, throws)
            moves.append(rows)
            stopped.append(stops)
        return np.concatenate(moves), np.concatenate(stopped)

    def _followers(self, states: Scope, numbers: dict[State, int]) -> Array:
        """The number of the state that follows each of these, for each throw."""
        throws, name = self._step.throws, self._loop.name
        scope = states.narrowed(np.arange(states.size).repeat(throws))
        every = Values(np.tile(np.arange(throws, dtype=np.int32), states.size), 0, throws - 1)
        following = value(self._step.next, scope.naming(_THROW, every))
        if isinstance(state := states.names[name], Records):
            if (fields := following.field_names()) is None:
                raise _NoTableError
            following = Records({field: following.field(field) for field in [*state.fields, *fields]})
        columns = _columns({**scope.names, name: following})
        if columns.keys() != self.bounds.keys():
            raise _NoTableError
        rows, positions = combinations([columns[column] for column in self.bounds])
        return np.array([numbers.setdefault(row, len(numbers)) for row in rows]).take(positions)

    def _strides_of(self, one: Array) -> Iterator[_Stride]:
        """The tables of one step, two steps and so on. The first step's throw is the highest digit of theirs."""
        states, throws = one.shape
        moves, played = np.arange(states)[:, None], np.zeros((states, 1), np.int8)
        for steps in range(1, min(self.steps or _MOST_STEPS_AT_ONCE, _MOST_STEPS_AT_ONCE) + 1):
            played = (played + (moves < self._first_stopped)).repeat(throws, axis=1)
            moves = one[moves].reshape(states, -1)
            yield _Stride(steps, throws**steps, moves.ravel(), played.ravel())
            if moves.size * throws > _QUICK_ENTRIES:
                return

    @property
    def can_stop(self) -> bool:
        return self._first_stopped < len(self._states.T)

    def covers(self, columns: Mapping[Column, Values], steps: int | None) -> bool:
        """Whether trials can start from these values."""
        return (steps, columns.keys()) == (self.steps, self.bounds.keys()) and all(
            low <= columns[column].low and columns[column].high <= high for column, (low, high) in self.bounds.items()
        )

    def _started(self, scope: Scope) -> Array:
        """The number of each trial's first state."""
        columns, places = _starts(self._loop, scope), constant(0, scope.size)
        for column, (low, high) in self.bounds.items():
            if low < high:
                places = calculate("*", places, constant(high - low + 1, scope.size))
                places = calculate("+", places, calculate("-", columns[column], constant(low, scope.size)))
        if places.shared_outcome is not None:
            return np.full(scope.size, self._starts.array[places.shared_outcome])
        return looked_up(self._starts, places.array.astype(int_type(0, places.high), copy=False)).array

    def _rolled(self, stride: _Stride, states: Array, tray: Tray, trials: Array | None) -> Array:
        """Rolls the dice of a stride for each trial, and gives the trial's entry in the table."""
        throws = tray.bits.dice(stride.throws, states.size)
        if tray.shown and trials is not None:
            self._show(stride, states, throws, self._tray(tray, tray.shown), trials)
        spend(states.size * 0.8, 5 * CALL)
        entries: Array = np.multiply(states, stride.throws, dtype=int_type(0, stride.moves.size))
        entries += throws
        return entries

    def _show(self, stride: _Stride, states: Array, throws: Array, tray: Tray, trials: Array) -> None:
        """Plays the watched trials' steps without the table, which shows just the dice that they reach."""
        watched = where(np.isin(trials, [trial for trial, shown in tray.shown.items() if len(shown) < DICE_SHOWN]))
        states, throws, trials = states[watched], throws[watched].astype(np.int32), trials[watched]
        one = self._strides[0]
        for later in reversed(range(stride.steps)):
            throw = throws // one.throws**later % one.throws
            if (going := where(states < self._first_stopped)).size:
                scope = self._scope(self._states[:, states[going]], tray, trials[going])
                value(self._step.next, scope.naming(_THROW, _numbers(throw[going])))
            states = one.moves[states.astype(np.int32) * one.throws + throw]

    def _outcomes(self, states: Array, least: int) -> Values:
        """What the loop's name stands for in these states. It may be wrong for those numbered below `least`."""
        rows = self._states[:, np.arange(self._states.shape[1]).clip(least)]
        own = [(column, row) for column, row in zip(self.bounds, rows, strict=True) if column[0] == self._loop.name]
        return _names({column: looked_up(_numbers(row), states) for column, row in own})[self._loop.name]

    def after(self, scope: Scope, steps: int) -> Values:
        """The results of a `times` of so many steps."""
        states = self._started(scope)
        while steps:
            stride = self._strides[:steps][-1]
            states = entries_of(stride.moves, self._rolled(stride, states, scope.tray, scope.trials))
            steps -= stride.steps
        return self._outcomes(states, 0)

    def until_stopped(self, scope: Scope) -> tuple[Values, Array, Scope | None, int]:
        """The results of a `repeat` or `steps`, but for a few trials that go on very long.

        With them come those trials, their scope, and how many steps they have taken.
        """
        stride, trials, steps = self._strides[-1], scope.trials, 0
        states = self._started(scope)
        ends, playing = states, None
        counts = np.zeros(scope.size if self._loop.function == "steps" else 0, np.int32)
        while True:
            spend(states.size * 0.15, 3 * CALL)
            left = int(np.count_nonzero(going := states < self._first_stopped))
            is_long = left <= _STRAGGLERS and steps >= _LEAST_LOOKUPS_TOGETHER * stride.steps
            if (is_over := not left or is_long or steps >= limits.LOOP_STEPS) or left < _FEW * states.size:
                if playing is None:
                    ends = states
                else:
                    spend(states.size * 2, CALL)
                    ends[playing] = states
                index = where(going)
                playing, states = index if playing is None else playing[index], states[index]
                trials = None if trials is None else trials[index]
                if is_over:
                    break
            entries = self._rolled(stride, states, scope.tray, trials)
            states, steps = entries_of(stride.moves, entries), steps + stride.steps
            if counts.size:
                spend(states.size * (1.5 if playing is None else 5), 3 * CALL)
                counts[slice(None) if playing is None else playing] += entries_of(stride.played, entries)
        results = Values(counts, 0, steps) if counts.size else self._outcomes(ends, self._first_stopped)
        return results, playing, self._scope(self._states[:, states], scope.tray, trials) if left else None, steps


def _numbers(array: Array) -> Values:
    low, high = int(array.min()), int(array.max())
    return Values(array.astype(int_type(low, high)), low, high)


def table(loop: tree.Loop, scope: Scope, steps: int | None) -> Table | None:
    """The loop's table for trials that start in this scope, or `None`. `steps` is the count of a `times`.

    Making it is not charged to the block, or a block's work would depend on the blocks before it. So that work has
    small limits of its own, which are the same on every platform, and a block gets one table for a loop.
    """
    if loop.length > _LONGEST_STEP:
        return None
    try:
        columns = _starts(loop, scope)
    except _NoTableError:
        return None
    tray = scope.tray
    if loop not in tray.step_tables:
        bounds = {column: (values.low, values.high) for column, values in columns.items()}
        kept, key = tray.survey.step_tables, (loop, steps, *bounds.items())
        if (made := kept.get(key, key)) is key:
            if len(kept) >= _TABLES_KEPT:
                kept.clear()
            made = kept[key] = _made(loop, tray, bounds, steps)
        tray.step_tables[loop] = made
    found: Table | None = tray.step_tables[loop]
    return found if found and found.covers(columns, steps) else None


def _made(loop: tree.Loop, tray: Tray, bounds: Bounds, steps: int | None) -> Table | None:
    try:
        with Meter(math.inf):
            made = Table(loop, tray, bounds, steps)
    except (_NoTableError, DiceError):
        # What failed may be in a state that no trial reaches.
        return None
    return made if steps or made.can_stop else None
