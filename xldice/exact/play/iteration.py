"""The best action of every situation of a graph: by backward induction, with policy iteration where it has cycles.

Some situations, the *hubs*, lie on every cycle. Given their means, one sweep by levels makes every choice. The
equations of the hubs under those choices then give their means anew, and so on until no choice changes.

It starts from a policy that ends, and leaves an action only for one that is strictly better. So it comes to a policy
that never ends only if going on for ever gains something, and a cycle that costs nothing cannot trap it.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xldice import budget
from xldice.core.choices import TIE
from xldice.exact.process.equations import DivergesError, Links, Matrix, components, solved
from xldice.exact.process.graph import END
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import distinct, fanned_out

Levels = tuple[list[Weights], Weights]
_Flows = tuple[Weights, Weights, Weights]
"""Rows of chance under way: the hub that each came from, where it is, and its weights."""
_MOST_ROUNDS = 300
_BATCH = 500_000
_LEVEL_WORK = 30_000
_MANY_HUBS = 300
"""With more hubs than this, rough rounds come first, since each exact round solves their equations."""
_ROUGH_ROUNDS, _ROUGH_STEPS = 15, 60


class Problem(NamedTuple):
    """A Markov decision process. Every situation but `END` has an action, and every action has a move."""

    senses: Weights
    """For each situation: 1 if it wants the highest mean, -1 the lowest, and 0 if it has no choice."""
    aims: Weights
    """For each situation: the column of the gains that it goes by."""
    owners: Weights
    """For each action: its situation. The actions of one situation are in the order that settles ties."""
    gains: Weights
    """For each action: the mean of what it adds. There is a column for each aim, and then one for the size of each."""
    leaks: Weights
    """For each action: 1 minus the chances of its moves that go on."""
    actions: Weights
    targets: Weights
    chances: Weights
    scales: Weights
    """These four have an entry for each move."""


class Solution(NamedTuple):
    policy: Weights
    """The action of each situation."""
    values: Weights
    """The means of each situation, in the columns of the gains."""
    means: Weights
    """The mean of each action, by the aim of its situation."""


class EndlessError(Exception):
    """These situations cannot end, or do best by not ending."""

    def __init__(self, situations: list[int], *, by_choice: bool) -> None:
        self.situations, self.by_choice = situations, by_choice


class UnsettledError(Exception):
    """Choices with opposed aims keep changing each other."""


def solution(problem: Problem, levels: Levels) -> Solution:
    with np.errstate(all="ignore"):
        return _Solver(problem, levels).solution()


def means_under(policy: Weights, problem: Problem, levels: Levels) -> Weights:
    """The mean of each action by the first aim, if a policy that ends takes all those after it."""
    with np.errstate(all="ignore"):
        return _Solver(problem, levels).means_under(policy)


def early_means(problem: Problem, levels: Levels, sweeps: int) -> Weights:
    """The mean of each situation if the game were stopped after so many visits to hubs."""
    return _Solver(problem, levels).early_means(sweeps)


def _once_each(numbers: Weights, slots: Weights) -> Weights:
    """The distinct numbers, found without a sort. `slots` is room to work in, with a place for every number."""
    slots[numbers] = places = np.arange(len(numbers))
    return numbers[slots[numbers] == places]  # type: ignore[no-any-return]


def levels_of(problem: Problem) -> Levels:
    """Groups of situations that each lead only to earlier groups and to hubs, and the hubs.

    Where the rest all lie on cycles, those that the most moves lead to become hubs.
    """
    size, sources, targets = len(problem.senses), problem.owners[problem.actions], problem.targets
    users, needs = Links(targets, size), np.bincount(sources, minlength=size)
    is_open, is_hub, found = np.ones(size, bool), np.zeros(size, bool), []
    level, slots = np.array([END]), np.zeros(size, np.intp)
    while True:
        while len(level):
            is_open[level] = False
            freed = sources[users.of(level)[1]]
            budget.spend(5000 + 50 * len(freed))
            np.subtract.at(needs, freed, 1)
            freed = freed[needs[freed] == 0]
            if len(level := _once_each(freed[is_open[freed]], slots)):
                found.append(level)
        if not is_open.any():
            return found, is_hub.nonzero()[0]
        budget.spend(20_000 + 10 * len(targets))
        uses = np.bincount(targets[is_open[sources]], minlength=size) * is_open
        is_hub[level := (2 * uses >= uses.max()).nonzero()[0]] = True


class _Level(NamedTuple):
    situations: Weights
    actions: slice
    moves: slice
    first_moves: Weights
    """The first move of each action, counted from the level's first."""
    first_actions: Weights
    has_choice: bool


class _Solver:
    def __init__(self, problem: Problem, levels: Levels) -> None:
        self._size = size = len(problem.senses)
        budget.spend(300_000 + 250 * len(problem.targets))
        budget.hold(len(problem.targets) * 8 * problem.gains.shape[1])
        groups, self._hubs = levels
        groups = [*groups, self._hubs] if len(self._hubs) else groups
        self._order = order = np.concatenate(groups)
        places = np.zeros(size, np.intp)
        places[order] = np.arange(len(order))
        self._given = given = places[problem.owners].argsort(kind="stable")
        """For each action, its number in the problem. Here they are in the order of the sweep, and so are the moves."""
        self._numbers = np.empty_like(given)
        """For each action of the problem, its number here."""
        self._numbers[given] = np.arange(len(given))
        renumbered = self._numbers[problem.actions]
        moves = renumbered.argsort(kind="stable")
        self._owners, self._gains, self._leaks = problem.owners[given], problem.gains[given], problem.leaks[given]
        self._actions, self._targets = renumbered[moves], problem.targets[moves]
        self._chances, self._scales = problem.chances[moves], problem.scales[moves]
        self._width = width = problem.gains.shape[1] // 2
        self._weights = np.empty((len(moves), 2 * width))
        np.multiply(self._chances[:, None], self._scales[:, None], out=self._weights[:, :width])
        np.abs(self._weights[:, :width], out=self._weights[:, width:])
        self._senses, self._aims, self._places = problem.senses[self._owners], problem.aims[self._owners], places
        self._move_counts = np.bincount(self._actions)
        self._first_moves = self._move_counts.cumsum() - self._move_counts
        self._first_actions = places[self._owners].searchsorted(np.arange(len(order)))
        self._is_opposed = self._opposed(np.ones(len(given), bool))
        actions, firsts = np.append(self._first_actions, len(given)), np.append(self._first_moves, len(moves))
        ends = np.cumsum([0, *map(len, groups)])
        spans = pairwise(zip(ends.tolist(), actions[ends].tolist(), firsts[actions[ends]].tolist(), strict=True))
        self._levels = [
            _Level(order[a:x], slice(b, y), slice(c, z), firsts[b:y] - c, actions[a:x] - b, y - b > x - a)
            for (a, b, c), (x, y, z) in spans
        ]
        self._heights = np.zeros(size, np.intp)
        """The level of each situation."""
        self._heights[order] = np.arange(len(groups)).repeat(np.diff(ends))
        self._values, self._means = np.zeros((size, 2 * width)), np.zeros_like(self._gains)

    def _opposed(self, among: Weights) -> bool:
        """Whether these actions serve more than one aim."""
        aims = (self._senses * (1 + self._aims))[among & (self._senses != 0)]
        return bool((aims != aims[:1]).any() or (self._scales[among[self._actions]] < 0).any())

    def solution(self) -> Solution:
        policy = np.zeros(self._size, np.intp)
        policy[self._order] = self._first_actions
        if len(self._hubs):
            policy = self._roughly_improved(policy) if len(self._hubs) > _MANY_HUBS else policy
            policy = self._ending(policy, np.ones(len(self._owners), bool))
            policy = self._first_of_equals(self._iterated(policy))
        else:
            self._sweep(policy, keeps=False)
        means = np.empty(len(self._given))
        means[self._given] = self._means[np.arange(len(means)), self._aims]
        return Solution(self._given[policy], self._values, means)

    def means_under(self, policy: Weights) -> Weights:
        own = self._numbers[policy]
        if len(self._hubs):
            self._solve_hubs(own)
        self._sweep(own, chooses=False)
        return self._means[:, 0].take(self._numbers)

    def early_means(self, sweeps: int) -> Weights:
        policy = np.zeros(self._size, np.intp)
        for _ in range(sweeps):
            self._sweep(policy, keeps=False)
        return self._values[:, 0]

    def _roughly_improved(self, start: Weights) -> Weights:
        """A policy near the best, by modified policy iteration: the equations of the hubs are iterated, not solved."""
        hubs, width, policy = self._hubs, self._width, start.copy()
        for _ in range(_ROUGH_ROUNDS):
            origins, targets, weights, totals = self._between_hubs(policy)
            budget.spend(_ROUGH_STEPS * 2 * width * (10_000 + 6 * len(origins)))
            for column in range(2 * width):
                kind, values = -(column >= width), self._values[hubs, column]
                for _ in range(_ROUGH_STEPS):
                    values = totals[kind, column] + np.bincount(origins, weights[kind] * values[targets], len(hubs))
                self._values[hubs, column] = values
            before = policy.copy()
            self._sweep(policy)
            if np.array_equal(before, policy):
                break
        is_finite = np.isfinite(self._values).all()
        self._values[:] = 0
        return policy if is_finite else start

    def _tied(self, actions: slice, firsts: Weights) -> Weights:
        """Which actions of some situations are as good as any of theirs."""
        means = self._means[actions]
        if self._width == 1:
            scores, slack = means[:, 0] * self._senses[actions], means[:, 1] * (TIE / 2)
        else:
            each, aims = np.arange(len(means)), self._aims[actions]
            scores, slack = means[each, aims] * self._senses[actions], means[each, aims + self._width] * (TIE / 2)
        places = self._places[self._owners[actions]]
        tied: Weights = ~(scores + slack < np.maximum.reduceat(scores - slack, firsts)[places - places[0]])
        return tied

    def _first(self, tied: Weights, actions: slice, firsts: Weights) -> Weights:
        return np.minimum.reduceat(np.where(tied, np.arange(actions.start, actions.stop), actions.stop), firsts)

    def _sweep(self, policy: Weights, *, keeps: bool = True, chooses: bool = True) -> None:
        """Works out each mean from those of the hubs. With `keeps`, a situation leaves its action only for a better."""
        budget.spend(len(self._levels) * _LEVEL_WORK + len(self._targets) * 25 * self._width)
        for situations, actions, moves, first_moves, first_actions, has_choice in self._levels:
            terms = self._weights[moves] * self._values.take(self._targets[moves], axis=0)
            means = np.add(self._gains[actions], np.add.reduceat(terms, first_moves), out=self._means[actions])
            if has_choice:
                taken = policy[situations]
                if chooses:
                    first = self._first(tied := self._tied(actions, first_actions), actions, first_actions)
                    taken = policy[situations] = np.where(tied[taken - actions.start], taken, first) if keeps else first
                means = self._means.take(taken, axis=0)
            self._values[situations] = means

    def _iterated(self, policy: Weights) -> Weights:
        """Policy iteration. Where a policy comes back or has no finite mean, sweeps alone lead on from it."""
        met: set[bytes] = set()
        endless, is_finite = None, False
        for done in range(_MOST_ROUNDS):
            is_solved = False
            if (key := policy.tobytes()) not in met:
                met.add(key)
                try:
                    self._solve_hubs(policy)
                    endless, is_solved, is_finite = None, True, True
                except DivergesError as error:
                    endless = EndlessError(self._hubs[error.unknowns].tolist(), by_choice=True)
                    if is_finite and not self._is_opposed:
                        break
            self._sweep(policy)
            if policy.tobytes() == key and is_solved:
                return policy
            if policy.tobytes() == key and not endless:
                met.discard(key)
            # Along a chain of hubs a gain spreads by one situation a sweep, and sweeps cost less than equations.
            for _ in range(0 if self._is_opposed or not is_solved else 2**done // 16):
                before = policy.copy()
                self._sweep(policy)
                if np.array_equal(before, policy):
                    break
            budget.hold(len(met) * len(key) / 4)
        raise endless or UnsettledError

    def _solve_hubs(self, policy: Weights) -> None:
        """Finds the means of the hubs under a policy."""
        hubs, width = self._hubs, self._width
        origins, targets, weights, totals = self._between_hubs(policy)
        # Sizes go first, since they show whether sums with terms of both signs have a limit.
        for column in reversed(range(2 * width)):
            kind = (len(weights) - 1) * (column >= width)
            if column < width and len(weights) == 1 and np.array_equal(totals[0, column], totals[0, column + width]):
                self._values[hubs, column] = self._values[hubs, column + width]
            else:
                matrix = Matrix(origins, targets, weights[kind], totals[kind, 2 * width + kind])
                self._values[hubs, column] = solved(matrix, totals[kind, column])

    def _between_hubs(self, policy: Weights) -> tuple[Weights, Weights, Weights, Weights]:
        """The equations of the hubs: the chance from each is followed until it ends or comes to a hub.

        Gives the two ends of each link, its weight, and for each hub the totals of the gains and then of the leaks.
        If some scale is negative, the weights and the totals come twice: with their signs, and without.
        """
        hubs = self._hubs
        numbers = np.full(self._size, -1)
        numbers[hubs] = origins = np.arange(len(hubs))
        is_inner = numbers < 0
        is_inner[END] = False
        gains, own = self._gains_and_leaks
        kinds = own.shape[1]
        at, weights, slots = hubs, np.ones((kinds, len(hubs))), np.zeros(self._size, np.intp)
        totals, links, visits, held = np.zeros((kinds, len(gains), len(hubs))), [], [], 0
        later = origins[:0], at[:0], weights[:, :0]
        while len(at):
            visits.append((origins, taken := policy[at], weights))
            counts = self._move_counts[taken]
            budget.spend(150_000 + (count := int(counts.sum())) * 70 + len(later[0]) * 20)
            budget.hold((count + len(later[0])) * 16)
            rows, places = fanned_out(counts)
            moves = self._first_moves[taken][rows] + places
            origins, at = origins[rows], self._targets[moves]
            weights = weights.take(rows, axis=1) * own.take(moves, axis=0).T
            if len(arrives := (numbers[at] >= 0).nonzero()[0]):
                links.append((origins[arrives], numbers[at[arrives]], weights.take(arrives, axis=1)))
            inner = _joined([later, _among((origins, at, weights), is_inner[at])])
            # Each hub's chance moves on only from the highest level that it is at, so that it leaves a situation once.
            heights, highest = self._heights[inner[1]], np.zeros(len(hubs), np.intp)
            np.maximum.at(highest, inner[0], heights)
            is_next = heights == highest[inner[0]]
            (origins, at, weights), later = _merged(*_among(inner, is_next), slots), _among(inner, ~is_next)
            if (held := held + len(taken)) > _BATCH or not len(at):
                starts, taken, shares = _joined(visits)
                totals += [[np.bincount(starts, x[taken] * share, len(hubs)) for x in gains] for share in shares]
                visits, held = [], 0
                if links:
                    links = [_merged(*_joined(links), slots)]
        origins, at, weights = links[0] if links else (origins, at, weights)
        return origins, at, weights, totals

    @cached_property
    def _gains_and_leaks(self) -> tuple[list[Weights], Weights]:
        """The columns that `_between_hubs` adds up, and the weights of the moves."""
        own = self._weights[:, :: self._width] if (self._scales < 0).any() else self._weights[:, :1]
        leaks = [self._leaks]
        if (self._scales != 1).any():
            goes_on = self._targets != END
            leaks = [self._leaks + np.bincount(self._actions, (self._chances - each) * goes_on) for each in own.T]
        return [*self._gains.T, *leaks], np.ascontiguousarray(own)

    def _ending(self, preferred: Weights, allowed: Weights, looping: Weights | None = None) -> Weights:
        """A policy under which every situation can come to the end: the preferred, changed where it cannot.

        The situations that are `looping` change before any others do.
        """
        policy, ends, slots = preferred.copy(), np.zeros(self._size, bool), np.zeros(self._size, np.intp)
        users, reached, offers = Links(self._targets, self._size), np.array([END]), np.zeros(0, np.intp)
        while len(reached):
            ends[reached] = True
            actions = self._actions[users.of(reached)[1]]
            budget.spend(50_000 + 50 * len(actions) + 10 * len(offers))
            actions = actions[allowed[actions] & ~ends[self._owners[actions]]]
            owners, offers = self._owners[actions], np.concatenate((offers, actions))
            if not len(reached := _once_each(owners[policy[owners] == actions], slots)):
                offers = changes = offers[~ends[self._owners[offers]]]
                if looping is not None and (is_first := looping[self._owners[offers]]).any():
                    changes = offers[is_first]
                policy[reached := _once_each(self._owners[changes], slots)] = len(self._owners)
                np.minimum.at(policy, self._owners[changes], changes)
        if not ends.all():
            raise EndlessError((~ends).nonzero()[0].tolist(), by_choice=not allowed.all())
        return policy

    def _lasting(self, actions: Weights) -> Weights:
        """Which of the actions let play go on for ever, with no chance of ending."""
        actions, slots = actions.copy(), np.zeros(self._size, np.intp)
        moves = actions[self._actions].nonzero()[0]
        users, left = Links(self._targets[moves], self._size), np.bincount(self._owners[actions], minlength=self._size)
        reached, places = (left == 0).nonzero()[0], np.zeros(len(actions), np.intp)
        while len(reached):
            lost = self._actions[moves[users.of(reached)[1]]]
            budget.spend(50_000 + 40 * len(lost))
            actions[lost := _once_each(lost[actions[lost]], places)] = False
            np.subtract.at(left, owners := self._owners[lost], 1)
            reached = _once_each(owners[left[owners] == 0], slots)
        return actions

    def _closed(self, actions: Weights) -> list[list[int]]:
        """The groups of situations that can keep to these actions and never leave the group."""
        while True:
            budget.spend(50_000 + 10 * len(self._targets))
            moves = actions[self._actions]
            sources, targets = self._owners[self._actions[moves]], self._targets[moves]
            budget.spend(1500 * len(sources))
            links: dict[int, dict[int, None]] = {}
            for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
                links.setdefault(source, {})[target] = None
            groups, marks = list(components(links)), np.full(self._size, -1)
            for mark, group in enumerate(groups):
                marks[group] = mark
            leaving = self._actions[moves][marks[sources] != marks[targets]]
            if not len(leaving):
                return groups
            actions = actions.copy()
            actions[leaving] = False

    def _first_of_equals(self, policy: Weights) -> Weights:
        """The policy that takes the first of equal actions, unless that would never end."""
        every = slice(0, len(self._owners))
        tied, first = self._tied(every, self._first_actions), policy.copy()
        first[self._order] = self._first(tied, every, self._first_actions)
        # Where less is gained with each step, a policy that never ends still has a mean.
        if np.array_equal(first, policy) and (self._scales == 1).all() and not self._is_opposed:
            return policy
        lasting = self._lasting(tied)
        if np.array_equal(first, policy) and not lasting.any():
            return policy
        if self._is_opposed and tied.sum() >= self._size:
            for group in self._closed(lasting):
                if self._opposed(tied & np.isin(self._owners, group)):
                    raise EndlessError(group, by_choice=True)
        is_first, looping = np.zeros(len(tied), bool), np.zeros(self._size, bool)
        is_first[first[self._order]] = True
        try:
            if lasting.any():
                self._ending(first, is_first)
        except EndlessError as stuck:
            for group in self._closed(is_first & np.isin(self._owners, stuck.situations)):
                looping[group] = True
            first = self._ending(first, tied, looping)
        values, means = self._values.copy(), self._means.copy()
        try:
            self._solve_hubs(first)
            self._sweep(first, chooses=False)
            # A loss too slight to count in one step may add up round a cycle.
            if (abs(self._values - values)[:, : self._width] <= 100 * TIE * values[:, self._width :]).all():
                return first
            if self._width > 1 and self._tied(every, self._first_actions)[first[self._order]].all():
                return first
        except DivergesError:
            pass
        self._values, self._means = values, means
        return self._ending(policy, np.isin(np.arange(len(tied)), policy[self._order]))


def _among(flows: _Flows, kept: Weights) -> _Flows:
    rows = kept.nonzero()[0]
    return flows[0][rows], flows[1][rows], flows[2].take(rows, axis=1)


def _joined(parts: list[_Flows]) -> _Flows:
    origins, at, weights = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    return origins, at, weights


def _merged(origins: Weights, at: Weights, weights: Weights, slots: Weights) -> _Flows:
    """The flows with equal rows made one. `slots` has a place for every situation, which often saves a sort."""
    slots[at] = places = np.arange(len(at))
    if np.array_equal(origins[kinds := slots[at]], origins):
        rows = (kinds == places).nonzero()[0]
        return origins[rows], at[rows], np.array([np.bincount(kinds, weight, len(at))[rows] for weight in weights])
    rows, kinds = distinct(np.array([origins, at]))
    return origins[rows], at[rows], np.array([np.bincount(kinds, weight, len(rows)) for weight in weights])
