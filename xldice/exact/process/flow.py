"""The distribution of a graph's start, where each situation takes one action: its chance flows along the moves."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.exact.plan.columns import computed
from xldice.exact.process.equations import Links, Matrix, levels, solved
from xldice.exact.process.graph import END, OFFSET, SCALE, START, TARGET, Graph, goes_onward
from xldice.exact.process.grid import Grid
from xldice.exact.process.means import System, in_fractions_if_cheap
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Distribution, Weights, from_chances, normalised
from xldice.exact.weights.joint import Column, Joint, Pile, distinct, joined_to

AT, _SUM, _FACTOR = "at", "sum", "factor"
_TERM = tree.Arithmetic([tree.Name(_FACTOR), tree.Name(OFFSET)], "*")
_PRODUCT = tree.Arithmetic([tree.Name(_FACTOR), tree.Name(SCALE)], "*")
# A row with less than this share of the cut is dropped. Within the budget, too few are dropped to add up to the cut.
NEGLIGIBLE_SHARE = 1e-9
STEP_WORK = 150_000
_LONG = 500
_MOST_CELLS = 5_000_000
# Fewer rows than this are quick as they are, and a row costs as much as so many cells of a grid.
_GRID_ROWS, _GRID_CELLS_A_ROW = 2000, 10


class Moves:
    """The moves of a graph, by the situation that they leave."""

    def __init__(self, graph: Graph) -> None:
        moves = graph.moves()
        sources = np.array(graph.owners)[moves.codes[0]]
        links = Links(sources, len(graph))
        self.joint, self.sources = moves.rows(links.order), sources[links.order]
        self.starts, self.counts = links.starts, links.counts
        self.targets = self.joint.column(TARGET).codes

    def made_from(self, rows: Joint) -> Iterator[Joint]:
        """Each row beside each move from where it is."""
        at = rows.column(AT).codes
        budget.spend(STEP_WORK)
        return joined_to(rows, self.joint, self.starts[at], self.counts[at])


def outcomes(graph: Graph) -> Distribution:
    moves = Moves(graph)
    goes_on = moves.targets != END
    recurs = () if goes_onward(moves.sources, moves.targets) else levels(len(graph), moves.sources, moves.targets)[1]
    adds, scales = (not _is_all(moves.joint.column(name), goes_on, x) for name, x in ((OFFSET, 0), (SCALE, 1)))
    if START in recurs and not (adds or scales):
        codes, values = graph.moves().column(OFFSET)
        rows, kinds = distinct((ending := codes[graph.moves().column(TARGET).codes == END])[None])
        if len(rows) * len(graph) <= _MOST_CELLS:
            return _solved(graph, Column(ending[rows], values).listed(), kinds)
    return _flowed(graph, moves, adds=adds or scales, scales=scales, recurs=START in recurs)


def _is_all(column: Column, rows: Weights, wanted: int) -> bool:
    codes = column.codes[rows]
    return bool((codes == codes[:1]).all()) and Column(codes[:1], column.values).listed() in ([], [wanted])


def _solved(graph: Graph, results: list[Any], kinds: Weights) -> Distribution:
    """The chance of each result, by a set of equations for each. `kinds` gives the result of each move that ends."""

    def chances(system: System) -> Distribution:
        ends = system.targets == END
        constants = np.zeros((system.size, len(results)), dtype=system.chances.dtype)
        np.add.at(constants, (system.owners[system.actions[ends]], kinds), system.chances[ends])
        found = system.total(constants)[START].tolist()
        return from_chances(dict(zip(results, found, strict=True)))

    return in_fractions_if_cheap(graph, chances)


def _flowed(graph: Graph, moves: Moves, *, adds: bool, scales: bool, recurs: bool) -> Distribution:
    cut = precision.cut() if recurs else 0.0
    start = {AT: START, _SUM: 0, _FACTOR: 1}
    live = Joint.of(
        {name: Column(np.array([value])) for name, value in start.items()}, {}, np.ones(1), 1.0 if cut else 1
    )
    ended, steps, left, grid = Pile(), 1, 1.0, None
    while len(live) and left >= cut:
        if grid:
            sums, chances, left = grid.step(cut * NEGLIGIBLE_SHARE)
            ended.add(Joint.of({_SUM: Column(sums)}, {}, chances, 1.0))
        else:
            live = _moved(moves, live, ended, adds=adds, scales=scales)
            if cut:
                live = live.rows((live.weights > cut * NEGLIGIBLE_SHARE).nonzero()[0])
                left, grid = float(live.weights.sum()), _as_grid(moves, live) if adds and not scales else None
        if (steps := steps + 1) == _LONG and cut:
            _foresee(moves, 0 if grid else len(live))
    if cut:
        precision.cut(precision.Followed(depth=steps))
    found = (joint := ended.joint()).distribution(joint.column(_SUM))
    return found if found.whole and graph.is_complete else normalised(found.outcomes, found.chances())


def _moved(moves: Moves, live: Joint, ended: Pile, *, adds: bool, scales: bool) -> Joint:
    """The rows that go on after one more move. The sums of those that end are added to `ended`."""
    moved = Pile()
    for pairs in moves.made_from(live):
        term = _TERM if scales else tree.Name(OFFSET)
        total = computed(tree.Arithmetic([tree.Name(_SUM), term], "+") if adds else term, pairs)
        targets = pairs.column(TARGET).codes
        if (ends := targets == END).any():
            ended.add(Joint.of({_SUM: total}, {}, pairs.weights, pairs.total).rows(ends.nonzero()[0]).merged())
        factor = computed(_PRODUCT, pairs) if scales else pairs.column(_FACTOR)
        columns = {AT: Column(targets), _SUM: total if adds else pairs.column(_SUM), _FACTOR: factor}
        if len(rows := (moves.counts[targets] > 0).nonzero()[0]):
            moved.add(Joint.of(columns, {}, pairs.weights, pairs.total).rows(rows).merged())
    return live.rows(np.arange(0)) if moved.is_empty else moved.joint()


def _as_grid(moves: Moves, live: Joint) -> Grid | None:
    """The live rows as a grid, if they fill enough of it."""
    size, (sums, values) = len(moves.counts), live.column(_SUM)
    if len(live) < _GRID_ROWS or values is not None or moves.joint.column(OFFSET).values is not None:
        return None
    adds = moves.joint.column(OFFSET).codes
    if size * (float(np.ptp(sums)) + float(np.ptp(adds))) > _GRID_CELLS_A_ROW * len(live):
        return None
    grid = Grid(size, moves.sources, moves.targets, adds, moves.joint.in_floats().weights)
    grid.fill(live.column(AT).codes, sums, live.weights)
    return grid


def _foresee(moves: Moves, rows: int) -> None:
    """Refuses early if the flow would be too long: it reaches the cut after dozens of times its mean steps."""
    size, chances, goes_on = len(moves.counts), moves.joint.in_floats().weights, moves.targets != END
    leaks = np.bincount(moves.sources, chances * ~goes_on, size) + (moves.counts == 0)
    steps = solved(Matrix(moves.sources[goes_on], moves.targets[goes_on], chances[goes_on], leaks), np.ones(size))
    budget.foresee(25 * max(steps[START] - size, 0) * (STEP_WORK + 30 * rows))
