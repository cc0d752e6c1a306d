"""The situations that a roll can come to, and the moves between them. They are rolled depth by depth."""

import copy
import math
from collections.abc import Callable, Sequence
from operator import itemgetter, truediv
from typing import Any

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.choices import Choice, Hold, Situation
from xldice.core.records import Record
from xldice.core.tree import Node
from xldice.core.values import shown
from xldice.errors import TooBig
from xldice.exact.plan.columns import computed
from xldice.exact.plan.rewrite import ZERO
from xldice.exact.process import listing, planning
from xldice.exact.process.routines import ONE, Jump, Routine
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights, least_multiple
from xldice.exact.weights.joint import EXACT_FLOATS, Column, Joint, Scope, column_of, distinct, stacked

END, START = 0, 1
"""Two situations that every graph has. The outcome of the first is 0."""
ACTION, TARGET, OFFSET, SCALE = _COLUMNS = " action", "target", "offset", "scale"
"""The columns of the moves."""
Offer = Callable[[Choice, list[Situation]], Sequence[Sequence[Any]]]
"""Gives the options to roll in each of some situations of a choice."""
_SITUATION_BYTES = 250
_Move = tuple[int, int, Any, Any, Any, Any]
"""Its value in each of the columns, and its chance as a weight and a total."""


class Graph:
    """The transitions of a Markov decision process, whose states are called situations.

    An *action* is one part or one option of one situation, and its *moves* have chances that add up to 1.
    """

    def __init__(self, roll: Roller, start: Node, scope: Scope, offer: Offer | None = None) -> None:
        """Starts from a roll that ends in jumps. `offer` gives the options to roll, if there are choices."""
        self._roll, self.offer = roll, offer
        root = Routine(sorted(start.free))
        root.parts = [start]
        arguments = tuple(scope[name] for name in root.parameters)
        self.situations: list[tuple[Routine, tuple[Any, ...]]] = [(root, ()), (root, arguments)]
        self.numbers: dict[Routine, dict[tuple[Any, ...], int]] = {}
        self.owners: list[int] = []
        """The situation of each action."""
        self.times: list[int] = []
        """How often each action is rolled."""
        self.options: list[Any] = []
        """The option that each action is, or None."""
        self.depth = 0
        self.call_depth = 0
        """The depths at which a definition was rolled, rather than nothing but its choices."""
        self.opened = START
        """The situations from this one on have been met, but not rolled."""
        self._waiting: dict[Routine, list[int]] = {root: [START]}
        self._shortest = np.array([0.0, 1.0])
        """The chance of the shortest ways to each situation."""
        self._moves: list[Joint] = []
        self._loose: list[_Move] = []
        self._move_count = 0
        self._listers: dict[Node, listing.Lister] = {}
        self._ways: dict[Node, float] = {}
        """For each part, how many ways it had when they were last listed."""

    def __len__(self) -> int:
        return len(self.situations)

    @property
    def is_complete(self) -> bool:
        return not self._waiting

    @property
    def waiting(self) -> list[int]:
        """The situations that are not rolled."""
        return [number for numbers in self._waiting.values() for number in numbers]

    @property
    def held_bytes(self) -> float:
        return len(self) * _SITUATION_BYTES + self._move_count * 50

    @property
    def least_left(self) -> float:
        """A quick lower bound on the chance of coming to a situation that is not rolled."""
        return float(self._shortest[self.opened : len(self)].sum())

    def copy(self) -> "Graph":
        """A graph that can be deepened while this one stays as it is."""
        budget.spend(20_000 + 100 * len(self))
        other = copy.copy(self)
        vars(other).update(
            {name: copy.copy(x) for name, x in vars(self).items() if isinstance(x, list | dict | np.ndarray)}
        )
        other.numbers = {routine: dict(numbers) for routine, numbers in self.numbers.items()}
        other._waiting = {routine: list(numbers) for routine, numbers in self._waiting.items()}
        other._listers = {}
        return other

    def forget_chances(self) -> None:
        """Stops `least_left` from being kept up, where nothing needs it."""
        self._shortest[:] = 0

    def moves(self) -> Joint:
        if self._loose:
            self._moves.append(_joint_of(self._loose))
        if len(self._moves) > 1:
            # Fresh memory for a long table costs more than the copy that `stacked` charges for.
            budget.spend(100 * self._move_count)
        self._moves, self._loose = [stacked(self._moves)], []
        return self._moves[0]

    def deepen(self) -> None:
        """Rolls every situation that is waiting."""
        waiting, self._waiting, self.opened = self._waiting, {}, len(self)
        self.depth += 1
        self.call_depth += any(routine.is_step for routine in waiting)
        with precision.among(len(self)):
            for routine, situations in waiting.items():
                rows = [self.situations[number][1] for number in situations]
                if isinstance(routine.function, Choice):
                    self._choose(routine, routine.function, situations, rows)
                    continue
                for part in routine.parts:
                    self.options += [None] * len(rows)
                    self._act(routine, part, situations, rows, routine.parameters)
        self._check_size()

    def _check_size(self, coming: int = 0) -> None:
        moves = self._move_count + coming
        if len(self) > limits.SITUATIONS or moves > limits.MOVES:
            raise TooBig(
                f"the roll comes to at least {len(self):,} situations with {moves:,} moves between them, "
                f"and the limits are {limits.SITUATIONS:,} and {limits.MOVES:,}: pass on fewer or smaller numbers"
            )

    def _choose(self, routine: Routine, choice: Choice, situations: list[int], rows: list[Situation]) -> None:
        assert self.offer
        offered = self.offer(choice, rows)
        self._check_size(count := sum(map(len, offered)))
        budget.spend(count * 200)
        if choice.form != "listed":
            self.options += [option for options in offered for option in options]
            owners = [number for number, options in zip(situations, offered, strict=True) for _ in options]
            rows = [(*row, option) for row, options in zip(rows, offered, strict=True) for option in options]
            self._act(routine, routine.parts[0], owners, rows, (*routine.parameters, choice.bound))
            return
        for option, part in enumerate(routine.parts):
            if at := [place for place, options in enumerate(offered) if option in options]:
                self.options += [option] * len(at)
                self._act(routine, part, [situations[x] for x in at], [rows[x] for x in at], routine.parameters)

    def _act(
        self, routine: Routine, part: Node, situations: list[int], rows: list[Situation], names: Sequence[str]
    ) -> None:
        """Rolls one action for each row, which has a value for each of the names."""
        first = len(self.owners)
        budget.spend(10_000 + 300 * len(rows))
        self.owners += situations
        at = routine.parameters.index(routine.times) if routine.times else None
        self.times += [1] * len(rows) if at is None else [row[at] for row in rows]
        done = self._list_ways(routine, part, first, rows, names)
        if done < len(rows):
            columns = {name: column_of(list(map(itemgetter(at), rows[done:]))) for at, name in enumerate(names)}
            columns[ACTION] = Column(np.arange(first + done, first + len(rows)))
            start, shortest = Joint.of(columns, routine.fixed, np.ones(len(rows) - done), 1), self._shortest[situations]
            for ending, joint in planning.jumps(self._roll, part, start):
                self._add_many(ending, joint, shortest[joint.column(ACTION).codes - first])

    def _list_ways(self, routine: Routine, part: Node, first: int, rows: list[Situation], names: Sequence[str]) -> int:
        """Adds the moves of the actions from `first` on, while that is quicker than planning. Gives how many it did."""
        for done, row in enumerate(rows):
            if (len(rows) - done) * self._ways.get(part, 1) > listing.MOST_WAYS:
                return done
            if part not in self._listers:
                self._listers[part] = listing.lister(self._roll, part, routine.fixed)
            try:
                found = self._listers[part](dict(zip(names, row, strict=True), **routine.fixed))
            except listing.TooManyWaysError:
                self._ways[part] = math.inf
                return done
            self._ways[part] = len(found)
            self._add_ways(first + done, found)
        return len(rows)

    def _add_ways(self, action: int, found: list[listing.Way]) -> None:
        budget.spend(3000 + len(found) * (2500 + _record_work(found[0][0][3])))
        self._move_count += len(found)
        shortest, opened = float(self._shortest[self.owners[action]]), self.opened
        for (routine, offset, scale, arguments), weight, total in found:
            target = END
            if routine:
                target = self.numbers.get(routine, {}).get(arguments) or self.numbered(routine, [arguments])[0]
                if shortest and target >= opened:
                    self._shortest[target] += shortest * (weight / total)
            self._loose.append((action, target, offset, scale, weight, total))

    def _add_many(self, ending: Jump, joint: Joint, shortest: Weights) -> None:
        budget.spend(80_000 + 40 * len(joint))
        offset, scale, *arguments = (_column(child, joint) for child in ending.children)
        targets = self._targets(ending.routine, arguments, len(joint)) if ending.routine else np.zeros(len(joint), int)
        columns = dict(zip(_COLUMNS, (joint.column(ACTION), Column(targets), offset, scale), strict=True))
        self._moves.append(Joint.of(columns, {}, joint.weights, joint.total))
        self._move_count += len(joint)
        np.add.at(self._shortest, targets, shortest * joint.in_floats().weights * (targets >= self.opened))

    def _targets(self, routine: Routine, arguments: list[Column], size: int) -> Weights:
        rows, kinds = distinct(np.array([each.codes for each in arguments]).reshape(len(arguments), size))
        budget.spend(len(rows) * (600 + 150 * len(arguments)))
        keys = list(zip(*[Column(codes[rows], values).listed() for codes, values in arguments], strict=True)) or [()]
        budget.spend(size * _record_work(keys[-1]))
        numbers: Weights = np.array(self.numbered(routine, keys))[kinds]
        return numbers

    def numbered(self, routine: Routine, keys: Sequence[Situation]) -> list[int]:
        """The numbers of some distinct situations. Those that are new wait to be rolled."""
        numbers = self.numbers.setdefault(routine, {})
        size, before = len(self), len(numbers)
        found = [numbers.setdefault(key, size - before + len(numbers)) for key in keys]
        if len(numbers) > before:
            self.situations += [(routine, key) for key, number in zip(keys, found, strict=True) if number >= size]
            self._waiting.setdefault(routine, []).extend([number for number in found if number >= size])
            if len(self._shortest) < len(self):
                self._shortest = np.concatenate((self._shortest, np.zeros(len(self))))
        return found

    def described(self, situations: Sequence[int]) -> str:
        """The first of them that is a call, as it would be written, or else the first call of all."""
        for routine, arguments in (self.situations[number] for number in (*situations, *range(min(len(self), 9)))):
            if routine.function and not isinstance(routine.function, Choice | Hold):
                return call_in_words(routine.function, arguments)
        return "the roll"


def goes_onward(sources: Weights, targets: Weights) -> bool:
    """Whether every move ends the roll or leads to a later situation. If so, none recurs."""
    return bool(((targets > sources) | (targets == END)).all())


def call_in_words(function: tree.Function, arguments: tuple[Any, ...]) -> str:
    written = ", ".join(map(shown, arguments[: function.written]))
    return f"{function.name}({written})" if function.name else f"the loop, from the state {written},"


def _record_work(arguments: Situation) -> float:
    """The work of making and comparing the records among some arguments, which a formula's length does not show."""
    return sum([2500 + 1200 * len(each.fields) for each in arguments if type(each) is Record])


def _joint_of(moves: list[_Move]) -> Joint:
    *values, shares, totals = zip(*moves, strict=True)
    columns = dict(zip(_COLUMNS, map(column_of, values), strict=True))
    if float in map(type, shares):
        return Joint.of(columns, {}, np.array(list(map(truediv, shares, totals)), dtype=float), 1.0)
    denominators = [share.denominator * total for share, total in zip(shares, totals, strict=True)]
    total = least_multiple(denominators)
    budget.spend(len(moves) * 2 * precision.product_work(total.bit_length()))
    budget.hold(len(moves) * total.bit_length() / 7)
    scaled = [share.numerator * (total // own) for share, own in zip(shares, denominators, strict=True)]
    if (shared := math.gcd(total, *scaled)) > 1:
        scaled, total = [weight // shared for weight in scaled], total // shared
    return Joint.of(columns, {}, np.array(scaled, float if total < EXACT_FLOATS else object), total)


def _column(node: Node, joint: Joint) -> Column:
    if node is ZERO or node is ONE:
        return Column(np.full(len(joint), int(node is ONE)))
    return computed(node, joint)
