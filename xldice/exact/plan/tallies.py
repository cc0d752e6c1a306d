"""Several tallies of one pool at once. They are packed as the digits of one number, which is convolved."""

import math
from fractions import Fraction
from operator import mul

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.builtins.symbols import FieldTotal, Literal
from xldice.core.numbers import Rational, plain
from xldice.core.records import fields_of
from xldice.core.tree import Node
from xldice.exact.evaluation import value_of
from xldice.exact.kernels import dice
from xldice.exact.kernels.scores import Score, combined
from xldice.exact.plan.gauges import Problem
from xldice.exact.plan.groups import is_tally
from xldice.exact.pools.pool_roller import PoolRoller, RolledScore, adds_by_die
from xldice.exact.weights import lattice, precision
from xldice.exact.weights.distribution import Distribution, certain, spaced
from xldice.exact.weights.joint import EXACT_FLOATS, FLOAT_BITS, Column, Joint, column_of, strides_of
from xldice.exact.weights.operators import by_doubling

Scores = dict[str, Score]
"""For each gauge, what one die adds to it."""
# Past so many points, most of a lattice is out of reach, and the walk's states are fewer.
_MOST_POINTS = 100_000
# Past this work, or these faces, plain convolution is slower than the kernels' ways with many dice.
_MODEST_WORK, _FEW_FACES = 1_000_000, 100


def tallied(problem: Problem, roller: PoolRoller) -> Joint | None:
    """The joint of the problem's gauges. None unless they are all tallies of one pool, and a convolution suits them."""
    if len(problem.pools) > 1:
        return None
    [(name, pool)] = problem.pools
    of_readings = []
    for reading in problem.readings:
        if not (is_tally(reading) and reading.children[0] == tree.Name(name, True) and not reading.random):
            return None
        assert isinstance(reading, tree.Call)
        of_readings.append(roller.scores(reading)[0][1])
    scores = {
        gauge_name: combined([(times, of_readings[place]) for times, place in gauge.multiples])
        for gauge_name, gauge in problem.gauges
    }
    if len(scores) == 1:
        [(gauge_name, score)] = scores.items()
        return Joint.single(gauge_name, roller.tally(pool, score))
    if not adds_by_die(pool):
        return None
    if (kinds := _kinds_of_dice(pool, roller)) and (found := _in_floats(kinds, scores)):
        return found
    alone = [roller.tally(pool, score) for score in scores.values()]
    if any(each.numbers < len(each) for each in alone):
        return None
    steps = [lattice.step_of(each) or 1 for each in alone]
    spans = [lattice.points(each, step) for each, step in zip(alone, steps, strict=True)]
    if math.prod(spans) <= _MOST_POINTS:
        return _as_digits(roller, pool, scores, [each.outcomes[0] for each in alone], steps, spans)
    is_of_symbols = any(isinstance(reading.kind, FieldTotal) for reading in problem.readings)
    return _as_record(roller, pool, scores) if is_of_symbols else None


def _kinds_of_dice(pool: Node, roller: PoolRoller) -> list[tuple[int, Distribution]] | None:
    """The number and the die of each kind in a pool. None unless it is just small dice with whole weights."""
    kinds = []
    for term in pool.children if pool.kind is pools.merge else [pool]:
        if not isinstance(term, tree.Dice) or term.count.random or term.die.random:
            return None
        count, die = value_of(term.count, roller.scope), dice.rolled(value_of(term.die, roller.scope))
        if not (type(count) is int and 0 < count < FLOAT_BITS and isinstance(die, Distribution)):
            return None
        if not die.whole or len(die) > _FEW_FACES:
            return None
        kinds.append((count, die))
    return kinds


def _in_floats(kinds: list[tuple[int, Distribution]], scores: Scores) -> Joint | None:
    """The joint of the gauges, with ways counted in floats. None unless the pool is modest and its scores are whole."""
    if sum([count * die.bits for count, die in kinds]) > FLOAT_BITS:
        return None
    total = math.prod([die.total**count for count, die in kinds])
    if total >= EXACT_FLOATS and precision.current().whole:
        return None
    lows, spans, digits = [0] * len(scores), [1] * len(scores), []
    for count, die in kinds:
        budget.spend(len(die) * len(scores) * 1500)
        digits.append([list(map(score.of_face, die.outcomes)) for score in scores.values()])
        for place, own in enumerate(digits[-1]):
            if set(map(type, own)) != {int} or max(map(abs, own)) >= 2**31:
                return None
            low = min(own)
            lows[place] += count * low
            spans[place] += count * (max(own) - low)
            own[:] = [each - low for each in own]
    points, strides = math.prod(spans), strides_of(spans)
    if points > _MOST_POINTS:
        return None
    places = [[sum(map(mul, face, strides)) for face in zip(*own, strict=True)] for own in digits]
    work = lattice.convolution_work(points, points / 2) + sum([5000 * count.bit_length() for count, _ in kinds])
    if work > _MODEST_WORK:
        return None
    budget.spend(work)
    ways = np.ones(1)
    for (count, die), own in zip(kinds, places, strict=True):
        ways = np.convolve(ways, by_doubling(np.convolve, np.bincount(own, die.weights.astype(np.float64)), count))
    at = ways.nonzero()[0]
    codes = np.array(
        [at // stride % span + low for low, span, stride in zip(lows, spans, strides, strict=True)], np.int64
    )
    weights, out_of = (ways[at], total) if total < EXACT_FLOATS else (ways[at] / float(total), 1.0)
    return Joint(list(scores), codes, {}, {}, weights, out_of)


def _as_digits(
    roller: PoolRoller, pool: Node, scores: Scores, lows: list[Rational], steps: list[Rational], spans: list[int]
) -> Joint:
    """The joint of gauges that each have `spans` evenly spaced values.

    Digits may run over on the way, so long as the final sums do not.
    """
    strides = strides_of(spans)
    units = [plain(stride / Fraction(step)) for stride, step in zip(strides, steps, strict=True)]
    summed = roller.tally(pool, combined(list(zip(units, scores.values(), strict=True))))
    least = plain(sum(map(mul, units, lows)))
    budget.spend(len(summed) * (200 + 20 * len(scores)))
    codes = np.array([int(outcome - least) for outcome in summed.outcomes], dtype=np.int64)
    columns = {}
    for name, low, step, stride, span in zip(scores, lows, steps, strides, spans, strict=True):
        values = column_of(spaced(low, step, span))
        columns[name] = Column(values.codes[codes // stride % span], values.values)
    return Joint.rolled(columns, summed.weights, summed.total)


def _as_record(roller: PoolRoller, pool: Node, scores: Scores) -> Joint:
    """The joint of gauges whose lattice would be mostly empty. Each is a field, and only possible sums are held."""
    record = Literal(list(scores)).meaning
    summed = roller.tally(
        pool, RolledScore(lambda face: certain(record(*[each.of_face(face) for each in scores.values()])))
    )
    budget.spend(len(summed) * 300 * len(scores))
    rows = [fields_of(outcome) for outcome in summed.outcomes]
    columns = {name: column_of([row.get(name, 0) for row in rows]) for name in scores}
    return Joint.rolled(columns, summed.weights, summed.total)
