"""The tallies of one pool for many sizes of it. Each size is built on the last, and all become one joint."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.exact.plan.columns import with_columns
from xldice.exact.plan.faults import skipping_faults, tentative_faults
from xldice.exact.plan.gauges import Problem
from xldice.exact.plan.tallies import tallied
from xldice.exact.pools.pool_roller import PoolRoller
from xldice.exact.roller import Roller
from xldice.exact.weights import lattice, precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import EXACT_FLOATS, Column, Joint, Scope, column_of, joined_by, stacked, strides_of

Sizes = list[tuple[int, int]]
"""Numbers of dice, each with the place of the scope that has it."""
_WAY = " way"
_FEW_SIZES, _BATCH_ROWS = 4, 100_000
# What solving one size by itself costs at the least, and the most rows to hold at once.
_SIZE_WORK, _MOST_ROWS = 600_000, 2_000_000


def read(problem: Problem, roll: Roller, joint: Joint) -> Iterator[Joint] | None:
    """The joint joined with the problem's results, in batches.

    None unless its rows have many numbers of dice, and differ little in anything else that the problem reads.
    """
    pool = problem.pools[0][1]
    if not (isinstance(pool, tree.Dice | tree.Repeat) and isinstance(count := pool.children[0], tree.Name)):
        return None
    die = pool.children[1]
    settings = sorted(problem.free & die.free.union(*(reading.free for reading in problem.readings)))
    if count.name not in joint.names or count.name in settings or (die.random and isinstance(pool, tree.Dice)):
        return None
    scopes, kinds = joint.groups(problem.free)
    sizes = [scope[count.name] for scope in scopes]
    if precision.current().whole or not all(type(size) is int and size >= 0 for size in sizes):
        return None
    alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for way, scope in enumerate(scopes):
        alike[tuple([scope[name] for name in settings])].append(way)
    if len(alike) * _FEW_SIZES > len(scopes) or not max(sizes):
        return None
    pools = []
    for ways in alike.values():
        one = None
        with skipping_faults():
            one = tallied(problem, PoolRoller(roll, {**scopes[ways[0]], count.name: 1}))
        own = [(sizes[way], way) for way in ways]
        if one is None or one.values or not _is_worth_it(one, own):
            return None
        pools.append((one, own))
    return _batches(problem, joint, scopes, kinds, pools)


def _batches(
    problem: Problem, joint: Joint, scopes: list[Scope], kinds: Weights, pools: list[tuple[Joint, Sizes]]
) -> Iterator[Joint]:
    """The pools are joined to their rows a few at a time, so that all of their tables are never held at once."""
    settings = {name: column_of([scope[name] for scope in scopes]) for name in problem.results.free & problem.free}
    parts, is_due, rows = [], np.zeros(len(scopes), dtype=bool), 0
    for number, (one, sizes) in enumerate(pools, 1):
        with tentative_faults():
            parts.append(_results(problem, _summed(one, sizes), settings))
        is_due[[way for _, way in sizes]] = True
        if (rows := rows + len(parts[-1])) > _BATCH_ROWS or number == len(pools):
            due = is_due[kinds].nonzero()[0]
            yield from joined_by(joint.rows(due), kinds[due], stacked(parts), _WAY)
            parts, is_due[:], rows = [], False, 0


def _results(problem: Problem, gauges: Joint, settings: dict[str, Column]) -> Joint:
    columns = {name: gauges.column(name) for name in gauges.names}
    for name, (codes, values) in settings.items():
        columns[name] = Column(codes[columns[_WAY].codes], values)
    formulas = {f"={place}": result for place, result in enumerate(problem.results.children)}
    return with_columns(Joint.of(columns, {}, gauges.weights, gauges.total), formulas, [_WAY]).merged()


def _layout(one: Joint, most: int) -> tuple[list[int], float]:
    """For up to `most` dice, the number of values that each gauge may have, and the work of building the tables."""
    spans = [most * span + 1 for span in np.ptp(one.codes, axis=1).tolist()]
    points = min(math.prod(spans), 10**30)
    return spans, (most + 1) * (2 * lattice.convolution_work(points / 2, points / max(most, 1)) + 5000)


def _is_worth_it(one: Joint, sizes: Sizes) -> bool:
    if not 0 < (most := max(sizes)[0]) < 2**31 or abs(one.codes).max() >= 2**31:
        return False
    spans, work = _layout(one, most)
    return work <= len(sizes) * _SIZE_WORK and math.prod(spans) * len(sizes) <= _MOST_ROWS


def _summed(one: Joint, sizes: Sizes) -> Joint:
    """The joint of the gauges for each size, from that of one die. They are convolved as the digits of one number."""
    most, lows = max(sizes)[0], one.codes.min(axis=1)
    spans, work = _layout(one, most)
    strides = strides_of(spans)
    budget.spend(work + math.prod(spans) * len(sizes) * 10)
    is_whole = one.whole and most * math.log2(one.total) < math.log2(EXACT_FLOATS) - 1
    places = np.array(strides) @ (one.codes - lows[:, None])
    die, marks = np.bincount(places, (one if is_whole else one.in_floats()).weights), np.bincount(places) * 1.0
    # A total that can happen keeps its row, though its chance may underflow.
    table, possible, rolled, found = np.ones(1), np.ones(1), 0, []
    for size, way in sorted(sizes):
        for _ in range(size - rolled):
            table, possible = np.convolve(table, die), np.sign(np.convolve(possible, marks))
        rolled, at = size, possible.nonzero()[0]
        found.append((way, size, at, table[at] * (one.total ** (most - size) if is_whole else 1 / table.sum())))
    ways, counts, totals, weights = zip(*found, strict=True)
    lengths, packed = list(map(len, totals)), np.concatenate(totals)
    columns = {_WAY: Column(np.repeat(ways, lengths))}
    for name, low, span, stride in zip(one.names, lows, spans, strides, strict=True):
        columns[name] = Column(packed // stride % span + low * np.repeat(counts, lengths))
    return Joint.of(columns, {}, np.concatenate(weights), one.total**most if is_whole else 1.0)
