"""Sparse equations `x = b + M x`, in fractions or in floats: by levels where nothing recurs, else by elimination."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xldice import budget
from xldice.exact.process.elimination import REWARD, Row, TooCostlyError, TrappedError, eliminated
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import fanned_out

_LEAK = -2
_WORTH_A_LEVEL = 5


class DivergesError(Exception):
    """The sum `b + M b + M M b + ...` has no limit, because of these unknowns."""

    def __init__(self, unknowns: list[int]) -> None:
        self.unknowns = unknowns


class Links:
    """An adjacency list in arrays. `firsts` gives one end of each link, as a number below `size`."""

    def __init__(self, firsts: Weights, size: int) -> None:
        budget.spend(20_000 + 30 * len(firsts) + 5 * size)
        self.order = firsts.argsort(kind="stable")
        self.counts = np.bincount(firsts, minlength=size)
        self.starts = self.counts.cumsum() - self.counts

    def of(self, nodes: Weights) -> tuple[Weights, Weights]:
        """For each link from these nodes: the place of its node among them, and the link's own number."""
        origins, numbers = fanned_out(self.counts[nodes])
        budget.spend(15_000 + 20 * len(origins))
        return origins, self.order[self.starts[nodes][origins] + numbers]


def levels(size: int, rows: Weights, columns: Weights, width: int = 0) -> tuple[list[Weights], Weights]:
    """A topological sort: groups of unknowns that need only earlier groups, and the rest, which can come to a cycle.

    With `width`, it stops once the groups have fewer than so many on average, and all the rest count as others.
    """
    users, needs = Links(columns, size), np.bincount(rows, minlength=size)
    found: list[Weights] = []
    level, placed = (needs == 0).nonzero()[0], 0
    while len(level) and (placed := placed + len(level)) >= width * (len(found) - 2):
        found.append(level)
        freed, times = np.unique(rows[users.of(level)[1]], return_counts=True)
        budget.spend(25_000 + 40 * int(times.sum()))
        needs[freed] -= times
        level = freed[needs[freed] == 0]
    needs[level] = 1
    return found, needs.nonzero()[0]


class Matrix(NamedTuple):
    rows: Weights
    columns: Weights
    weights: Weights
    leaks: Weights
    """1 minus the sum of each row. With it nothing need be subtracted, so small chances keep their digits."""


class _Meter:
    """Charges for products, and gives up on fractions that cost more than their exactness is worth."""

    def __init__(self, constants: Weights) -> None:
        self.exact, self._allowance = constants.dtype == object, 4 * precision.allowance()
        self._width, self._bits = constants[:1].size, 0

    def charge(self, products: int, sample: Any, float_work: float) -> None:
        if self.exact:
            self._bits = bits = max(self._bits, *(x.denominator.bit_length() for x in np.ravel(sample).tolist()))
            work = 5000 + products * self._width * (4000 + 10 * precision.product_work(bits, bits))
        else:
            work = 5000 + products * (float_work + 3 * self._width) * (1 + (self._width > 1))
        self._allowance -= work
        if self.exact and self._allowance < 0:
            raise TooCostlyError
        budget.spend(work)


def solved(matrix: Matrix, constants: Weights) -> Weights:
    """The limit of `b + M b + M M b + ...`. Where weights are negative, the caller must know that there is one.

    `constants` is `b`, with a column for each set of equations if there are several.
    """
    size, meter = len(constants), _Meter(constants)
    is_other = matrix.rows != matrix.columns
    rows, columns, weights = (each[is_other] for each in matrix[:3])
    links, values = Links(rows, size), constants.copy()
    # Whole numbers would divide into floats.
    one = Fraction(1) if meter.exact else 1.0
    pivots = matrix.leaks * one
    np.add.at(pivots, rows, weights)
    loops = np.bincount(matrix.rows[~is_other], minlength=size) > 0
    pivots[~loops] = one
    ordered, recurring = levels(size, rows, columns, _WORTH_A_LEVEL)
    for level in ordered:
        origins, taken = links.of(level)
        if (stuck := pivots[level] <= 0).any():
            raise DivergesError(level[stuck].tolist())
        meter.charge(len(taken) + len(level), values[level[0]], 30)
        budget.hold(len(taken) * values[:1].nbytes)
        if len(taken):
            terms = (weights[taken] * values[columns[taken]].T).T
            values[level] += np.add.reduceat(terms, origins.searchsorted(np.arange(len(level))))
        values[level] = (values[level].T / pivots[level]).T
    if len(recurring):
        origins, taken = links.of(recurring)
        meter.charge(len(taken), 1, 900)
        # Only whether an unknown needs itself matters: the weight of that is what the others leave of 1.
        equations: dict[int, Row] = {unknown: {unknown: 0} if loops[unknown] else {} for unknown in recurring.tolist()}
        for row, column, weight in zip(*(each[taken].tolist() for each in (rows, columns, weights)), strict=True):
            equations[row][column] = equations[row].get(column, 0) + weight
        listed, leaks = list(values) if values.ndim > 1 else values.tolist(), (matrix.leaks * one).tolist()
        for cycle in components(equations):
            _eliminate({unknown: equations[unknown] for unknown in cycle}, listed, leaks, meter)
        values[:] = listed
    return values


def components(links: dict[int, dict[int, Any]]) -> Iterator[list[int]]:
    """The strongly connected components, each after those that it needs (Tarjan)."""
    lowest: dict[int, int] = {}
    open_: list[int] = []
    for root in links:
        path = [] if root in lowest else [(root, iter(links[root]), 0)]
        if path:
            lowest[root] = 0
            open_.append(root)
        while path:
            node, targets, place = path[-1]
            for target in targets:
                if target in lowest:
                    lowest[node] = min(lowest[node], lowest[target])
                elif target in links:
                    lowest[target] = len(open_)
                    path.append((target, iter(links[target]), len(open_)))
                    open_.append(target)
                    break
            else:
                path.pop()
                if lowest[node] < place:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                else:
                    yield open_[place:]
                    lowest.update(dict.fromkeys(open_[place:], len(links)))
                    del open_[place:]


def _eliminate(rows: dict[int, Row], values: list[Any], leaks: list[Any], meter: _Meter) -> None:
    """Solves one component. `values` holds its constants, and the answers for all that it needs."""

    def charge(sources: int, row: Row) -> None:
        meter.charge((sources + 3) * len(row), row[REWARD], 250)

    for unknown, row in rows.items():
        meter.charge(len(row), values[unknown], 500)
        constant, leak = values[unknown], leaks[unknown]
        for target in [target for target in row if target not in rows]:
            constant, leak = constant + row[target] * values[target], leak + row.pop(target)
        row[REWARD], row[_LEAK] = constant, leak
    unknowns = list(rows)
    try:
        done = list(eliminated(rows, unknowns, charge))
    except TrappedError:
        raise DivergesError(unknowns) from None
    for unknown, row in reversed(done):
        values[unknown] = row[REWARD] + sum([weight * values[target] for target, weight in row.items() if target >= 0])
