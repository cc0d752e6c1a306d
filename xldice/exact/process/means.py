"""The mean and the variance of every situation of a graph, from the equations that tie them together."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from xldice import budget, limits
from xldice.core.numbers import Rational
from xldice.errors import Impossible, TooBig
from xldice.exact.process.elimination import TooCostlyError
from xldice.exact.process.equations import DivergesError, Matrix, solved
from xldice.exact.process.graph import END, OFFSET, SCALE, Graph, goes_onward
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import Column, summed_by_kind

Result = TypeVar("Result")
_FRACTION_WORK = 25_000


class System:
    """A graph's moves as arrays, all of fractions or all of floats. The offsets must be numbers to be read."""

    def __init__(self, graph: Graph, *, exact: bool) -> None:
        moves = graph.moves()
        budget.spend(50_000 + len(moves) * (_FRACTION_WORK if exact else 60))
        self.graph, self.exact, self.size = graph, exact, len(graph)
        self.actions, self.targets = moves.codes[:2]
        self.owners, self.times = np.array(graph.owners), np.array(graph.times, object if exact else float)
        """For each action: its situation, and how often it is rolled."""
        self.chances = (
            np.array([Fraction(weight, moves.total) for weight in moves.exact_weights().tolist()])
            if exact
            else moves.in_floats().weights
        )
        self.scales = self._numbers(moves.column(SCALE))

    def _numbers(self, column: Column) -> Weights:
        kind = object if self.exact else float
        return column.codes.astype(kind) if column.values is None else np.array(column.values, kind)[column.codes]

    @property
    def offsets(self) -> Weights:
        return self._numbers(self.graph.moves().column(OFFSET))

    def by_action(self, amounts: Weights) -> Weights:
        """The mean of an amount for each move."""
        return summed_by_kind(self.chances * amounts, self.actions, len(self.owners))

    def total(self, constants: Weights, scales: Any = 1) -> Weights:
        """For each situation, the mean total of the constants of those met from it on, each scaled on its way."""
        times, owners = self.times[self.actions], self.owners[self.actions]
        weights = np.where(self.targets == END, 0, self.chances * scales)
        leaks = summed_by_kind(times * (self.chances - weights), owners, self.size)
        leaks += 1 - summed_by_kind(self.times, self.owners, self.size)
        kept = (self.targets != END) & (times != 0)
        matrix = Matrix(owners[kept], self.targets[kept], (times * weights)[kept], leaks)
        with np.errstate(all="ignore"):
            return solved(matrix, constants)

    def by_situation(self, amounts: Weights) -> Weights:
        """The total of an amount for each action."""
        return summed_by_kind(self.times * amounts, self.owners, self.size)

    def refuse_endless(self) -> None:
        """Raises `NeedNotEndError` unless the mean number of calls is finite."""
        if goes_onward(self.owners[self.actions], self.targets):
            return
        try:
            self.total(np.ones(self.size))
        except DivergesError as error:
            raise NeedNotEndError(
                f"{self.graph.described(sorted(error.unknowns))} need not end, or on average takes endless steps: "
                "make it stop sooner, or count its steps and stop at a limit"
            ) from None

    def _converged(self, amounts: Weights, scales: Weights) -> Weights:
        try:
            if (scales < 0).any():
                self.total(self.by_situation(abs(amounts)), abs(scales))
            values = self.total(self.by_situation(amounts), scales)
        except DivergesError as error:
            raise Impossible(
                f"{self.graph.described(sorted(error.unknowns))} grows faster than its chance of going on shrinks, "
                "so the answer is infinite: cap it with min or max"
            ) from None
        return values

    def means(self) -> Weights:
        return self._converged(self.by_action(self.offsets), self.scales)

    def sizes(self) -> Weights:
        """What the means would be if nothing were subtracted, which says how far rounding can move them."""
        return self._converged(self.by_action(abs(self.offsets)), abs(self.scales))

    def variances(self, means: Weights) -> Weights:
        outcomes = self.offsets + self.scales * means[self.targets]
        with np.errstate(all="ignore"):
            spreads = self.by_action((outcomes - self.by_action(outcomes)[self.actions]) ** 2)
        return self._converged(spreads, self.scales**2)


class NeedNotEndError(Impossible):
    pass


def has_numbers(graph: Graph) -> bool:
    """Whether all that its moves add and multiply by are numbers."""
    return all(isinstance(value, Rational) for values in graph.moves().values.values() for value in values)


def in_fractions_if_cheap(graph: Graph, task: Callable[[System], Result]) -> Result:
    moves = graph.moves()
    if moves.whole and graph.is_complete and len(moves) * _FRACTION_WORK <= 2 * precision.allowance():
        try:
            return task(System(graph, exact=True))
        except TooCostlyError:
            pass
    return task(System(graph, exact=False))


def as_fraction(number: Any) -> Fraction:
    """The number as a fraction. Raises TooBig if no cell could hold it."""
    if not abs(number) < 2**limits.NUMBER_BITS:
        raise TooBig("a number in this roll has more than 300 digits, which no cell can hold")
    return Fraction(number)
