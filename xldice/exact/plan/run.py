"""Carries out a plan on a joint: roll one name, forget what the rest does not need, and go on."""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.tree import Node
from xldice.errors import DiceError, TooBig
from xldice.exact.plan import joint_readings, sizes, steps
from xldice.exact.plan.columns import computed
from xldice.exact.plan.faults import BY_HANDS, EAGER, TentativeError, tentative_faults
from xldice.exact.plan.folding import fork
from xldice.exact.plan.simplify import NEVER, simplified
from xldice.exact.roller import Roller
from xldice.exact.weights import operators, precision
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import Chance, Distribution
from xldice.exact.weights.joint import (
    Column,
    Joint,
    Pile,
    Scope,
    column_of,
    joined,
    joined_by,
    joined_to,
    stacked,
    summed_by_kind,
)

Part = TypeVar("Part", Joint, Distribution)
# So few ways are quicker rolled one by one than planned for, and so many outcomes quicker convolved than joined.
_FEW_WAYS = 12
_MANY_OUTCOMES = 300
_SCOPE = " scope"


class Leaf(NamedTuple):
    """What is left of a roll for some rows. It shares no name between its parts, so each row can be rolled alone."""

    rest: Node
    joint: Joint


def leaves(roll: Roller, root: Node, start: Joint) -> list[Leaf]:
    """Every way that the roll can go from each row of the start. Columns whose names start with a space are kept."""
    care, refusal = EAGER, None
    while care <= BY_HANDS:
        run = _Run(roll, care)
        try:
            return run.leaves(root, start)
        except TentativeError as tentative:
            care, refusal = care + 1, tentative.fault
        except TooBig as too_big:
            refusal = refusal or too_big
            if not run.has_walked:
                break
            # A pool of few hands is better listed than walked beside a large one.
            care = BY_HANDS
    assert refusal is not None
    raise refusal


class _Run:
    def __init__(self, roll: Roller, care: int) -> None:
        self._roll, self._care = roll, care
        self._piles: dict[Node, Pile] = {}
        self._waiting: list[tuple[int, int, Node]] = []
        self._order = count()
        self.has_walked = False

    def leaves(self, root: Node, start: Joint) -> list[Leaf]:
        found = []
        if start.names:
            self._queue_rest(root, start)
        else:
            self._enqueue(root, start)
        # The longest rest goes first, so that all the rows that come to a shorter one are merged before it is rolled.
        while self._waiting:
            node = heapq.heappop(self._waiting)[2]
            joint = self._piles.pop(node).joint()
            try:
                if leaf := self._step(node, joint):
                    found.append(leaf)
            except DiceError as fault:
                if NEVER.name in node.free and not isinstance(fault, TooBig):
                    raise TentativeError(fault) from None
                raise
        return found

    def _enqueue(self, node: Node, joint: Joint) -> None:
        if node not in self._piles:
            self._piles[node] = Pile()
            heapq.heappush(self._waiting, (-node.length, next(self._order), node))
        self._piles[node].add(joint)

    def _queue_rest(self, node: Node, joint: Joint, *, forks: bool = False) -> None:
        """Queues the rest of a roll for these rows, once they hold no more than it needs."""
        for rest, part in simplified(node, joint, self._care, forks=forks):
            self._enqueue(rest, part)

    def _step(self, node: Node, joint: Joint) -> Leaf | None:
        """Takes the next step of a roll and queues what follows. If no step is left, it gives the leaf."""
        if not node.random and NEVER.name not in node.free:
            return Leaf(node, joint)
        varying, care = node.free.intersection(joint.names), self._care
        step = remembered(
            (steps.next_step, node, varying, care), lambda: steps.next_step(node, varying, care), node.length
        )
        if isinstance(step, Node):
            return None if len(joint) > _FEW_WAYS and self._split(step, joint, None) else Leaf(step, joint)
        self._take(step, joint)
        return None

    def _take(self, step: steps.Step, joint: Joint) -> None:
        if isinstance(step, steps.ReadStep):
            self.has_walked = True
            if len(joint) <= _FEW_WAYS or not self._by_sizes(step, joint):
                self._joined(step.rest, joint, *self._by_scope(joint, step.problem.free, partial(self._read, step)))
        elif isinstance(step, steps.GuessStep):
            self._joined(step.rest, joint, *self._by_scope(joint, step.value.free, partial(self._guessed, step)))
        elif not step.value.random:
            columns = {name: joint.column(name) for name in joint.names} | {step.name: computed(step.value, joint)}
            self._queue_rest(step.rest, Joint.of(columns, joint.fixed, joint.weights, joint.total))
        else:
            assert isinstance(step, steps.RollStep)
            scopes, kinds = joint.groups(step.value.free)
            if len(scopes) > _FEW_WAYS and self._split(step.value, joint, step):
                return
            if len(scopes) > _FEW_WAYS and _needs_plan(step.value):
                for batch in joined_by(joint, kinds, self._planned_together(step, scopes), _SCOPE):
                    self._queue_rest(step.rest, batch)
            else:
                parts = self._for_each_scope(
                    scopes, lambda scope: Joint.single(step.name, self._roll(step.value, scope))
                )
                self._joined(step.rest, joint, parts, kinds)

    def _planned_together(self, step: steps.RollStep, scopes: list[Scope]) -> Joint:
        """The outcomes of a step's roll in each of these scopes, by one plan for all of them."""
        columns = {name: column_of([scope[name] for scope in scopes]) for name in scopes[0]}
        fixed = {name: scopes[0][name] for name, column in columns.items() if (column.codes == column.codes[0]).all()}
        columns = {_SCOPE: Column(np.arange(len(scopes)))} | {x: columns[x] for x in columns if x not in fixed}
        pile = Pile()
        for rest, start in leaves(self._roll, step.value, Joint.of(columns, fixed, np.ones(len(scopes)), 1)):
            for joint, found in outcomes(self._roll, rest, start):
                own = {_SCOPE: joint.column(_SCOPE), step.name: found}
                pile.add(Joint.of(own, {}, joint.weights, joint.total).merged())
        return pile.joint()

    def _split(self, value: Node, joint: Joint, around: steps.RollStep | None) -> bool:
        """Takes a roll that must be made in many ways part by part, for all the rows at once, if that is quicker."""
        if not value.random:
            return False
        root = value if around is None else tree.Let(around.name, value, around.rest)
        varying = value.free.intersection(joint.names)
        if remembered((fork, value), lambda: fork(value, value.free), value.length):
            self._queue_rest(root, joint, forks=True)
            return True
        step = remembered(
            (steps.split_step, root, varying), lambda: steps.split_step(value, varying, around), root.length
        )
        if step is None:
            return False
        scopes, kinds = joint.groups(step.value.free)
        has_parts = len(scopes) > _FEW_WAYS and isinstance(step.value, tree.Let | tree.If | tree.Arithmetic)
        if isinstance(step, steps.RollStep) and (has_parts or not step.value.random):
            read = steps.as_read(step, root.free.intersection(joint.names), self._care) if has_parts else None
            self._take(read or step, joint)
            return True
        rolls = self._for_each_scope(scopes, lambda scope: self._roll(step.value, scope))
        if isinstance(step, steps.CompareStep):
            return self._compared(step, joint, rolls, kinds)
        if sum(map(len, rolls)) > _MANY_OUTCOMES * len(rolls):
            return False
        self._joined(step.rest, joint, [Joint.single(step.name, roll) for roll in rolls], kinds)
        return True

    def _compared(self, step: steps.CompareStep, joint: Joint, rolls: list[Distribution], kinds: np.ndarray) -> bool:
        """Tests each row's roll against that row's target. False, with nothing done, unless all are numbers."""
        targets = computed(step.target, joint)
        if any(roll.numbers < len(roll) for roll in rolls) or any(isinstance(x, str) for x in targets.values or ()):
            return False
        order = kinds.argsort(kind="stable")
        parts, counts = [], []
        for roll, rows in zip(rolls, np.split(order, np.bincount(kinds).cumsum()[:-1]), strict=True):
            own = Column(targets.codes[rows], targets.values).listed()
            weights, possible = operators.passing_each(roll, step.comparison, own)
            parts.append(Joint.rolled({step.name: Column(possible.T.nonzero()[1])}, weights.T[possible.T], roll.total))
            counts.append(possible.sum(axis=0))
        lengths = np.concatenate(counts).astype(np.intp)
        for batch in joined_to(joint.rows(order), stacked(parts), lengths.cumsum() - lengths, lengths):
            self._queue_rest(step.rest, batch)
        return True

    def _for_each_scope(self, scopes: list[Scope], make: Callable[[Scope], Part]) -> list[Part]:
        parts, held = [], 0.0
        with precision.among(len(scopes)):
            for scope in budget.paced(scopes):
                parts.append(make(scope))
                budget.hold(held := held + parts[-1].held_bytes)
        return parts

    def _by_scope(
        self, joint: Joint, names: frozenset[str], make: Callable[[Scope], Joint]
    ) -> tuple[list[Joint], np.ndarray]:
        scopes, kinds = joint.groups(names)
        return self._for_each_scope(scopes, make), kinds

    def _joined(self, rest: Node, joint: Joint, parts: list[Joint], kinds: np.ndarray) -> None:
        for batch in joined(joint, kinds, parts):
            self._queue_rest(rest, batch)

    def _by_sizes(self, step: steps.ReadStep, joint: Joint) -> bool:
        """Takes the step for all the rows at once, if they differ much in nothing but the number of dice."""
        batches = sizes.read(step.problem, self._roll, joint)
        for batch in batches or ():
            self._queue_rest(step.rest, batch)
        return batches is not None

    def _read(self, step: steps.ReadStep, scope: Scope) -> Joint:
        problem, care = step.problem, self._care
        with tentative_faults():
            return remembered(
                (problem, care, *sorted(scope.items())), lambda: joint_readings.solved(problem, self._roll, scope, care)
            )

    def _guessed(self, step: steps.GuessStep, scope: Scope) -> Joint:
        with tentative_faults():
            values = self._roll(step.value, scope).outcomes
        return Joint.of({step.name: column_of(values)}, {}, np.ones(len(values)), 1)


def _needs_plan(value: Node) -> bool:
    """Whether each way of rolling an outcome would start a plan of its own."""
    return isinstance(value, tree.Let) and not value.is_pool and NEVER.name not in value.free


def parts(roll: Roller, found: list[Leaf]) -> Iterator[tuple[Chance, Distribution]]:
    """The leaves as rolls to mix, each with its chance."""
    for rest, joint in found:
        if not rest.random:
            yield 1, joint.distribution(computed(rest, joint))
            continue
        with precision.among(len(joint)):
            for chance, scope in budget.paced(ways(rest, joint)):
                yield chance, roll(rest, scope)


def outcomes(roll: Roller, rest: Node, joint: Joint) -> list[tuple[Joint, Column]]:
    """Batches of a leaf's rows, each once for every outcome that it can give, with the column of those outcomes."""
    if not rest.random:
        return [(joint, computed(rest, joint))]
    scopes, kinds = joint.groups(rest.free)
    with precision.among(len(scopes)):
        rolls = [Joint.single("outcome", roll(rest, scope)) for scope in budget.paced(scopes)]
    return [(batch, batch.column("outcome")) for batch in joined(joint, kinds, rolls)]


def ways(rest: Node, joint: Joint) -> list[tuple[Chance, Scope]]:
    """Each way that the names of a leaf fall, with its chance."""
    scopes, kinds = joint.groups(rest.free)
    budget.spend(len(scopes) * 3000)
    weights = summed_by_kind(joint.weights, kinds, len(scopes)).tolist()
    return [(joint.chance_of(weight), scope) for weight, scope in zip(weights, scopes, strict=True)]
