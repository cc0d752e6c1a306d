"""Choices that come back to themselves: the graph of all their options, followed until their means are sure.

Endless situations are solved with a bound. Those not yet rolled count as 0. What they could add instead is at most
the greatest chance of coming to one, under any play, times the size that the tree allows an outcome there.

If some play comes to one for sure, they count as the best outcome that any of them could give. Play that avoids them
even so is best, and then only its own chance of coming to one matters.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.choices import Choice, Decision, Situation, worth
from xldice.core.records import magnitude
from xldice.core.tree import Node
from xldice.core.values import number
from xldice.errors import Impossible, TooBig
from xldice.exact.evaluation import value_of
from xldice.exact.plan.rewrite import ZERO
from xldice.exact.play import bounds, iteration
from xldice.exact.play.ceilings import ceiling
from xldice.exact.play.iteration import Levels, Problem, Solution
from xldice.exact.process.graph import END, OFFSET, SCALE, START, Graph
from xldice.exact.process.means import as_fraction
from xldice.exact.process.routines import ONE, Jump, Routine
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import Column, Scope

_FIRST_DEPTH, _FIRST_BYTES = 100, 30e6
"""Short of both, the graph is followed in the hope that it is finite."""
_MOST_DEPTH = 10_000
_CUT = precision.CUTS[1]
_LIKELY = 0.5
_LEAST_SIZE = 1e-17
_FEW_MOVES = 2000
_NOWHERE = Jump(None, ZERO, ONE)


class Mean(NamedTuple):
    mean: float
    size: float
    """What the mean would be if nothing were subtracted."""


class Game:
    """Gives the best option in any situation of a game. Its graph grows as it is asked about more of them."""

    def __init__(self, roll: Roller, routine: Routine, start: Node = _NOWHERE, scope: Scope | None = None) -> None:
        self._roll, self._routine, self._now = roll, routine, precision.Precision(_CUT)
        self._graph = Graph(roll, start, scope or {}, _all_options)
        self._graph.forget_chances()
        choices = [function for function in routine.family if isinstance(function, Choice)]
        self._aims = list(dict.fromkeys(choice.aim for choice in choices))
        self._solution: Solution | None = None
        self._sure = np.zeros(0, bool)
        """For each situation that was there when it was last solved, whether its choice is sure."""
        self._others = np.zeros(0)
        """The mean of the next best option of each."""
        self._kept = np.zeros(0, np.intp)
        """For each action of the problem, its number in the graph."""
        self._made: dict[int, Decision] = {}

    def mean(self) -> Mean | None:
        """The mean of the start under best play. None unless the game is finite, and too large for a fraction."""
        graph = self._graph
        with self._working():
            self._follow(_FIRST_DEPTH, _FIRST_BYTES)
            is_plain = self._aims == [None] and not self._routine.branches
            if is_plain and self._is_far_from_sure():
                self._follow(5 * graph.depth, math.inf)
            is_plain = is_plain and not self._now.followed.is_cut
            if not (is_plain and graph.is_complete and len(graph.moves()) > _FEW_MOVES):
                return None
            self._solve_and_keep(*self._problem())
        assert self._solution
        return Mean(*self._solution.values[START].tolist())

    @property
    def is_endless(self) -> bool:
        """Whether situations were left out, since they could change no mean."""
        return not self._graph.is_complete

    def chosen(self, choice: Choice, situations: list[Situation]) -> list[list[Any]]:
        return [[decision.option] for decision in self.decisions(choice, situations)]

    def decisions(self, choice: Choice, situations: Sequence[Situation]) -> list[Decision]:
        budget.spend(5000 + 1500 * len(situations))
        numbers = self._graph.numbered(self._routine.family[choice], situations)
        if wanted := [x for x in numbers if x not in self._made and not (x < len(self._sure) and self._sure[x])]:
            with self._working():
                self._follow_until_sure(choice, wanted)
        assert self._solution
        policy, _, means = self._solution
        for own in numbers:
            if own not in self._made:
                other = choice.sense * float(self._others[own])
                option, mean = self._graph.options[self._kept[policy[own]]], float(means[policy[own]])
                self._made[own] = Decision(option, mean, other if math.isfinite(other) else None)
        return [self._made[own] for own in numbers]

    @contextmanager
    def _working(self) -> Iterator[None]:
        try:
            with self._now:
                yield
        except TooBig as error:
            if "situations" in str(error) or "digits" in str(error):
                raise
            raise TooBig(
                f"best play in {self._graph.described([])} is too much work, with at least {len(self._graph):,} "
                "situations: use smaller numbers, fewer dice or fewer options"
            ) from None

    def _follow(self, depth: float, held_bytes: float) -> None:
        graph = self._graph
        while not graph.is_complete and graph.depth < depth and graph.held_bytes < held_bytes:
            graph.deepen()

    def _is_far_from_sure(self) -> bool:
        """Whether a wide game must be followed much further, since some play is likely to get past what is rolled."""
        if self._graph.is_complete or self._graph.depth >= _FIRST_DEPTH:
            return False
        problem, levels = self._problem()
        reach = iteration.early_means(self._reaching(problem), levels, sweeps=8)[START]
        return bool(reach > _LIKELY) and not self._optimistic(problem)

    def _follow_until_sure(self, choice: Choice, wanted: list[int]) -> None:
        """Follows the graph until what lies beyond it cannot change these choices."""
        graph, now = self._graph, self._now
        first = graph.depth if self._solution else 0
        self._follow(first + _FIRST_DEPTH, _FIRST_BYTES + graph.held_bytes * bool(first))
        earlier = first, 1.0
        while True:
            problem, levels = self._problem()
            if graph.is_complete and not now.followed.is_cut:
                self._solve_and_keep(problem, levels)
                return
            reach = self._greatest_reach(problem, levels)
            if reach[wanted].max() > _LIKELY and (optimistic := self._optimistic(problem)):
                problem, policy = optimistic, self._solved(optimistic, levels).policy
                reach = self._reach_under(policy, problem, levels)
            left, short = float(reach[wanted].max()), 1 / bounds.TRUSTED
            if left < 1e-6:
                values = self._solve_and_keep(problem, levels).values
                sizes = np.maximum(values[:, len(self._aims) :].min(axis=1), _LEAST_SIZE)
                errors = (reach + _CUT * now.followed.is_cut) * self._size_beyond_cut(choice, wanted, left, values)
                self._sure = errors <= bounds.TRUSTED * sizes
                if (short := float((errors / sizes)[wanted].max()) / bounds.TRUSTED) <= 1:
                    return
                if left < _CUT * now.followed.is_cut or left < 1e-290:
                    self._refuse_endless()
            else:
                short *= left * 1000
            rate = math.log(earlier[1] / max(left, 1e-300)) / max(graph.depth - earlier[0], 1)
            to_go, earlier = math.log(short * 100) / max(rate, 1e-30), (graph.depth, max(left, 1e-300))
            if graph.depth - first >= _MOST_DEPTH:
                self._refuse_endless()
            depth = graph.depth + min(max(1.1 * to_go, 10), 4 * graph.depth)
            self._follow(min(depth, first + _MOST_DEPTH), math.inf)

    def _size_beyond_cut(self, choice: Choice, wanted: list[int], left: float, values: Weights) -> float:
        """The most that a unit of the chance that is not followed can add to a mean."""
        graph, followed = self._graph, self._now.followed
        budget.spend(2000 * (len(wanted) + min(len(graph), 1000)))
        widest = max(float(values.max()), *(magnitude(seen) for _, seen in graph.situations[-1000:]))
        now = precision.Precision(max(left, _CUT * followed.is_cut, 1e-300))
        now.note(followed)
        now.note(precision.Followed(True, widest=widest, grows=not graph.is_complete, depth=graph.call_depth))
        furthest = max((graph.situations[own][1] for own in wanted), key=magnitude)
        return bounds.beyond_cut(tree.Apply(choice, choice.parameters, False), choice.scope(furthest), now)

    def _refuse_endless(self) -> NoReturn:
        graph = self._graph
        raise Impossible(
            f"{graph.described([])} comes to ever new situations ({len(graph):,} so far), and some play "
            "keeps it going for longer than can be followed, so it need not end or may have no finite mean: "
            "stop it at a limit with if"
        )

    def _greatest_reach(self, problem: Problem, levels: Levels) -> Weights:
        """For each situation, the greatest chance under any play of coming to one that is not rolled."""
        if self._graph.is_complete:
            return np.zeros(len(self._graph))
        return self._solved(self._reaching(problem), levels).values[:, 0]

    def _reaching(self, problem: Problem) -> Problem:
        gains, ones = np.zeros((len(problem.owners), 2)), np.ones(len(problem.scales))
        gains[len(gains) - len(self._graph.waiting) :] = 1
        return problem._replace(senses=abs(problem.senses), aims=0 * problem.aims, gains=gains, scales=ones)

    def _reach_under(self, policy: Weights, problem: Problem, levels: Levels) -> Weights:
        """As `_greatest_reach`, where only the first option is free, and the policy takes the rest."""
        reach = np.zeros(len(self._graph))
        np.maximum.at(reach, problem.owners, iteration.means_under(policy, self._reaching(problem), levels))
        return reach

    def _optimistic(self, problem: Problem) -> Problem | None:
        """The problem with the best possible outcome in each unrolled situation. None if there is no bound."""
        graph, senses = self._graph, {x.sense for x in self._routine.family if isinstance(x, Choice)}
        if len(senses) > 1 or self._aims != [None] or self._routine.branches:
            return None
        best = ceiling(self._roll, [graph.situations[number] for number in graph.waiting], senses.pop())
        if best is None:
            return None
        gains = problem.gains.copy()
        gains[len(gains) - len(graph.waiting) :] = best, abs(best)
        return problem._replace(gains=gains)

    def _solve_and_keep(self, problem: Problem, levels: Levels) -> Solution:
        self._solution, self._sure = (found := self._solved(problem, levels)), np.ones(len(self._graph), bool)
        as_fraction(float(abs(found.values).max()))
        scores = found.means * problem.senses[problem.owners]
        scores[found.policy[START:]] = -math.inf
        self._others = np.full(len(self._graph), -math.inf)
        np.maximum.at(self._others, problem.owners, scores)
        return found

    def _solved(self, problem: Problem, levels: Levels) -> Solution:
        try:
            return iteration.solution(problem, levels)
        except iteration.EndlessError as error:
            call = self._graph.described(sorted(error.situations))
            if error.by_choice:
                raise Impossible(
                    f"{call} does best by going on for ever, so it need not end or has no finite mean: "
                    "give going on a risk or a cost, or stop it at a limit"
                ) from None
            raise Impossible(f"{call} can never end, whatever is chosen: stop it with if") from None
        except iteration.UnsettledError:
            raise Impossible(
                "the choices have opposed aims and keep changing each other, so no play is best: stop them at a limit"
            ) from None

    def _problem(self) -> tuple[Problem, Levels]:
        """The graph as arrays for the solver.

        The parts of a situation that is no choice become one action. Situations not rolled give 0, and come last.
        """
        graph, moves = self._graph, self._graph.moves()
        size, (actions, targets) = len(graph), moves.codes[:2]
        budget.spend(200_000 + 100 * size + 60 * len(moves))
        senses, aims = np.zeros(size), np.zeros(size, np.intp)
        for routine, numbers in graph.numbers.items():
            if isinstance(choice := routine.function, Choice):
                own = list(numbers.values())
                senses[own], aims[own] = choice.sense, self._aims.index(choice.aim)
        owners, times = np.array(graph.owners), np.array(graph.times, float)
        chances, count = moves.in_floats().weights * times[actions], len(owners)
        waiting = (np.bincount(owners, minlength=size) == 0).nonzero()[0][1:]
        leaks: Weights = np.zeros(count)
        self._kept = np.arange(count)
        if self._routine.branches:
            firsts = np.full(size, count)
            np.minimum.at(firsts, owners, np.arange(count))
            kept, merged = np.unique(np.where(senses[owners], np.arange(count), firsts[owners]), return_inverse=True)
            owners, actions, count, self._kept = owners[kept], merged[actions], len(kept), kept
            leaks = 1 - np.bincount(merged, times, count)
        leaks += np.bincount(actions, chances * (targets == END), count)
        offsets = [_numbers(moves.column(OFFSET), aim) for aim in self._aims]
        gains = np.array([np.bincount(actions, chances * x, count) for x in (*offsets, *map(abs, offsets))]).T
        codes, values = moves.column(SCALE)
        scales = _numbers(Column(codes, values and [number(x, "multiplying a choice") for x in values]), None)
        problem = Problem(senses, aims, owners, gains, leaks, actions, targets, chances, scales)
        if len(waiting):
            ones, idle = np.ones(len(waiting)), count + np.arange(len(waiting))
            added = waiting, np.zeros((len(waiting), gains.shape[1])), ones, idle, np.full(len(idle), END), ones, ones
            problem = Problem(senses, aims, *map(np.concatenate, zip(problem[2:], added, strict=True)))
        return problem, iteration.levels_of(problem)


def _numbers(column: Column, aim: str | None) -> Weights:
    if column.values is None:
        return column.codes * float(aim is None)
    budget.spend(1000 * len(column.values))
    return np.array([worth(value, aim) for value in column.values], float)[column.codes]


def _all_options(choice: Choice, situations: list[Situation]) -> list[Sequence[Any]]:
    if not choice.source.free:
        return [choice.options(value_of(choice.source, {}))] * len(situations)
    offered, count = [], 0
    for situation in situations:
        offered.append(choice.options(value_of(choice.source, choice.scope(situation))))
        if (count := count + len(offered[-1])) > limits.MOVES:
            break
    return offered
