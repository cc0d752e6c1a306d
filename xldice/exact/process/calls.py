"""Definitions that call themselves. A linear one is a graph of situations, and any other is worked out call by call."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

from xldice import budget, limits
from xldice.core import tree
from xldice.core.choices import Choice, Hold
from xldice.core.records import magnitude
from xldice.errors import TooBig
from xldice.exact.play import holding, single
from xldice.exact.play.games import Game, Mean
from xldice.exact.process import flow, means, nested, reach
from xldice.exact.process.graph import START, Graph
from xldice.exact.process.routines import ending_in, is_game, is_truth, prepared_part, routine_of
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import Distribution, yes_or_no
from xldice.exact.weights.joint import Scope
from xldice.exact.weights.mixture import Cases, cases_of, every, over

_Span = tuple[float, float]
_MIDDLING_CHANCES = 0.01, 0.99
"""The mean of an event is its whole table, if it is so far from 0 and 1 that subtracting loses no digit that shows."""
_open: ContextVar[tuple[tree.Function, ...]] = ContextVar("open calls", default=())


@contextmanager
def _inside(function: tree.Function) -> Iterator[None]:
    """Only a call from the step of a loop comes back through the engine, and that takes Python's stack."""
    if _open.get().count(function) >= limits.CALLS_IN_LOOPS:
        raise TooBig(
            f"{function.name} calls itself from inside a loop more than {limits.CALLS_IN_LOOPS} deep: "
            "write that loop as a definition, or estimate it with DICE_SIM"
        )
    token = _open.set((*_open.get(), function))
    try:
        yield
    finally:
        _open.reset(token)


def _graph_of(roll: Roller, call: tree.Apply, scope: Scope, or_mean: _Span | None = None) -> Graph | Mean | None:
    """The situations that a call comes to, under best play if it has choices. None unless the function is linear.

    It gives the mean instead, if finding the best play of a large game has given one within `or_mean`.
    """

    def followed() -> Graph | Mean:
        assert routine
        start = ending_in(routine, *call.arguments)
        game = Game(roll, routine, start, scope) if is_game(call.function) else None
        if game and or_mean and (mean := game.mean()) and or_mean[0] <= mean.mean <= or_mean[1]:
            return mean
        graph = Graph(roll, start, scope, game.chosen if game else None)
        reach.follow(graph)
        graph.offer = None
        budget.spend(len(graph) * 100)
        latest = graph.situations[-1000:]
        precision.current().note(precision.Followed(widest=max(magnitude(arguments) for _, arguments in latest)))
        return graph

    if (routine := routine_of(call.function)) is None:
        return None
    or_mean = or_mean if is_game(call.function) and not precision.current().whole else None
    return remembered((_graph_of, call, or_mean, *[scope[name] for name in sorted(call.free)]), followed, call.length)


def situations(roll: Roller, call: tree.Apply, scope: Scope) -> Cases[tuple[Any, ...]]:
    """Each way that the arguments can fall."""
    return every(*[cases_of(roll(argument, scope)) for argument in call.arguments])


def taken(choice: Choice, situation: tuple[Any, ...]) -> tuple[tree.Node, Scope]:
    """The roll that a choice takes, if it never comes back to itself."""
    option, named = choice.taking(single.decision(choice, situation).option)
    return prepared_part(option), choice.scope(situation) | named


def outcomes(roll: Roller, call: tree.Apply, scope: Scope) -> Distribution:
    function = call.function
    if isinstance(function, Choice) and not is_game(function):
        return over(situations(roll, call, scope), lambda situation: roll(*taken(function, situation)))
    if isinstance(function, Hold) and holding.never_recurs(function):
        return over(situations(roll, call, scope), lambda situation: holding.outcomes(roll, function, situation))
    routine = routine_of(function)
    if routine is None or routine.branches:
        game = Game(roll, routine) if routine and is_game(function) else None
        with _inside(function):
            return nested.outcomes(roll, call, scope, game)
    graph = _graph_of(roll, call, scope, _MIDDLING_CHANCES if is_truth(call) else None)
    if isinstance(graph, Mean):
        precision.current().note(precision.Followed(widest=1))
        return yes_or_no(graph.mean, 1 - graph.mean)
    assert graph
    found = flow.outcomes(graph)
    precision.current().note(precision.Followed(widest=max(map(magnitude, (found.outcomes[0], found.outcomes[-1])))))
    return found


def moments(
    roll: Roller, call: tree.Apply, scope: Scope, *, with_variance: bool
) -> tuple[Fraction, Fraction, float] | None:
    """The mean, the variance if asked, and how far rounding may have moved the mean. None if they need a table."""

    def solved(system: means.System) -> tuple[Any, Any, float]:
        found = system.means()
        is_mixed = not system.exact and ((system.offsets < 0).any() or (system.scales < 0).any())
        rounding = 0.0 if system.exact else precision.ROUNDING * (system.sizes() if is_mixed else found)[START]
        precision.current().note(precision.Followed(widest=float(means.as_fraction(abs(found).max()))))
        return found[START], system.variances(found)[START] if with_variance else 0, float(rounding)

    if isinstance(call.function, Hold) and holding.never_recurs(call.function):
        return None
    graph = _graph_of(roll, call, scope, None if with_variance else (-math.inf, math.inf))
    if isinstance(graph, Mean):
        precision.current().note(precision.Followed(widest=graph.size))
        return Fraction(graph.mean), Fraction(0), precision.ROUNDING * graph.size
    if graph is None or not means.has_numbers(graph):
        return None
    mean, variance, rounding = means.in_fractions_if_cheap(graph, solved)
    return means.as_fraction(mean), means.as_fraction(variance), rounding
