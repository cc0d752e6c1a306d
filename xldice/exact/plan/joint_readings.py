"""The joint distribution of some results that depend on nothing but the readings of a group of pools."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from xldice import budget
from xldice.core.tree import Node
from xldice.core.values import Test
from xldice.errors import BadValue, DivisionByZero
from xldice.exact.evaluation import value_of
from xldice.exact.plan.columns import with_columns
from xldice.exact.plan.gauges import Gauge, Problem
from xldice.exact.plan.simplify import simplified
from xldice.exact.plan.tallies import tallied
from xldice.exact.pools import readers, shortcuts
from xldice.exact.pools.families import Family, families
from xldice.exact.pools.pool_roller import PoolRoller
from xldice.exact.pools.readers import Reader
from xldice.exact.pools.streams import Stream
from xldice.exact.pools.walk import Walk
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Chance
from xldice.exact.weights.joint import Joint, Pile, Scope
from xldice.exact.weights.mixture import every

# With fewer gauges, nothing is gained by working out part of the results before the walk ends.
_MANY_GAUGES = 3


def solved(problem: Problem, roll: Roller, scope: Scope, care: int) -> Joint:
    """The joint of a problem's results: by convolution, by a short cut, or by a walk for each family of cases."""
    gauges = tallied(problem, PoolRoller(roll, scope))
    if gauges is not None:
        return _results(problem.results, gauges, scope)
    pile, cases = Pile(), list(_cases(problem, roll, scope))
    match problem.gauges:
        case [(name, Gauge([(1, place)]))] if not problem.readings[place].is_pool:
            read = shortcuts.mixed([(chance, taken[place]) for chance, taken in cases])
            return _results(problem.results, Joint.single(name, read), scope)
    with precision.among(len(cases)):
        for family in budget.paced(list(families(cases))):
            pile.add(_walked(problem, family, scope, care).times(family.chance))
    return pile.joint()


def _results(row: Node, joint: Joint, scope: Scope) -> Joint:
    if scope:
        joint = Joint(joint.names, joint.codes, joint.values, {**joint.fixed, **scope}, joint.weights, joint.total)
    return with_columns(joint, {f"={place}": result for place, result in enumerate(row.children)}, []).merged()


def _cases(problem: Problem, roll: Roller, scope: Scope) -> Iterator[tuple[Chance, tuple[Any, ...]]]:
    """For each way that the pools' sizes and settings can fall: each reading, or the stream of a whole hand."""
    pools: list[tuple[Chance, dict[str, Stream]]] = [(1, {})]
    for name, pool in problem.pools:
        pools = [
            (chance * share, {**named, name: stream})
            for chance, named in pools
            for share, stream in PoolRoller(roll, scope, named).streams(pool)
        ]
        budget.hold(len(pools) * 2000)
    for chance, named in pools:
        roller = PoolRoller(roll, scope, named)
        choices = [roller.streams(each) if each.is_pool else roller.readings(each) for each in problem.readings]  # type: ignore[arg-type]
        for share, taken in every(*choices):
            yield chance * share, taken


def _reader(gauge: Gauge, taken: Sequence[Any], scope: Scope) -> Reader:
    if isinstance(first := taken[gauge.multiples[0][1]], Stream):
        return readers.Hands(first)
    tests = []
    # A target that cannot be worked out may lie in a branch that is never taken.
    with suppress(BadValue, DivisionByZero):
        tests = [Test(symbol, value_of(target, scope)) for symbol, target in gauge.tests]
    return readers.reader([(times, taken[place]) for times, place in gauge.multiples], tests)


def _walked(problem: Problem, family: Family, scope: Scope, care: int) -> Joint:
    """The joint of the results for one family. Results are folded in as their readers finish, to merge more states."""
    walk = Walk({name: _reader(gauge, family.taken, scope) for name, gauge in problem.gauges}, family.members)
    branches = {problem.results: walk.start(scope)}
    ended = Pile()
    for step in budget.paced(range(walk.steps)):
        piles: dict[Node, Pile] = {}
        for rest, before in branches.items():
            states = walk.advanced(before, step, rest.free)
            is_finished = not any(name[0] == " " for name in states.names)
            has_news = any(name[0] != " " and name not in before.names for name in states.names)
            if is_finished:
                ended.add(_results(rest, states, {}))
            elif has_news and len(problem.gauges) >= _MANY_GAUGES:
                for less, part in simplified(rest, states, care):
                    piles.setdefault(less, Pile()).add(walk.pruned(part, step + 1, walk.live(part, less.free)))
            else:
                piles.setdefault(rest, Pile()).add(states)
        branches = {rest: pile.joint() for rest, pile in piles.items()}
    for rest, states in branches.items():
        ended.add(_results(rest, states, {}))
    return ended.joint()
