"""The mean or the standard deviation of one roll in every cell of a sweep.

The method is that of `moments`, on arrays. Each part is worked out once for each set of the parameters that it reads.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.builtin import VALUE, Builtin
from xldice.core.builtins import maths, pools
from xldice.core.builtins.symbols import Field
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.errors import DiceError, TooBig
from xldice.exact import engine
from xldice.exact.answers import tail_bound
from xldice.exact.answers.moments import MomentFinder, Moments
from xldice.exact.answers.questions import planned
from xldice.exact.answers.swept_cells import CELL, Swept, as_joint, counts_in, keeps_in, numbered
from xldice.exact.evaluation import EXTREMES
from xldice.exact.kernels import keep_sweeps
from xldice.exact.plan import run
from xldice.exact.plan.columns import computed
from xldice.exact.plan.faults import skipping_faults
from xldice.exact.plan.folding import as_truth
from xldice.exact.plan.groups import is_tally
from xldice.exact.plan.rewrite import terms_of
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights, wholes
from xldice.exact.weights.joint import Column, Joint, distinct

_FEW_ROWS = 12
# Work that is given up is done again cell by cell, out of what the sweep has left.
_PLAN_WORK, _CELL_WORK = 2 * limits.SECOND, limits.SECOND / 4
_RECIPROCAL = Builtin("reciprocal", (VALUE,), lambda by: maths.OPERATORS["/"](1, by))
# A weight of a joint has been through a few dozen roundings.
_ROUNDING = 2e-15
_FLOAT_BITS = 53


class MomentRows(NamedTuple):
    """The moments of a roll in each row. The mean is `sums / unit`, and the mean square is `squares / unit`.

    All three hold Python integers, so that no digit is lost.
    """

    sums: Weights
    squares: Weights
    unit: Weights
    rounding: Weights
    """As in `Moments`. It is NaN for a row that has no answer here."""

    @classmethod
    def of(cls, each: Sequence[Moments | None]) -> "MomentRows":
        """A row for each item. None gives a row that has no answer."""
        budget.spend(len(each) * 6000)
        rows = []
        for found in each:
            mean, variance, rounding = found or Moments(Fraction(0), rounding=math.nan)
            square = variance + mean * mean
            unit = math.lcm(mean.denominator, square.denominator)
            rows.append((*[x.numerator * (unit // x.denominator) for x in (mean, square)], unit, rounding))
        sums, squares, units, roundings = zip(*rows, strict=True)
        return cls(wholes(sums), wholes(squares), wholes(units), np.array(roundings, dtype=np.float64))

    @classmethod
    def certain(cls, column: Column) -> "MomentRows":
        """The moments of a value that is not rolled."""
        if column.values is not None:
            each = [Moments(Fraction(x)) if isinstance(x, Rational) else None for x in column.values]
            return cls.of(each).taken(column.codes)
        values = column.codes.astype(object)
        return cls(values, values * values, np.ones(len(values), dtype=object), np.zeros(len(values)))

    def taken(self, rows: Weights) -> "MomentRows":
        return MomentRows(*(column[rows] for column in self))

    def put(self, rows: Weights, other: "MomentRows") -> None:
        for column, new in zip(self, other, strict=True):
            column[rows] = new

    def charged(self) -> "MomentRows":
        bits = int(max(self.unit.max(), self.squares.max())).bit_length()
        budget.hold(len(self.unit) * (100 + bits / 2))
        budget.spend(20_000 + len(self.unit) * 5 * precision.product_work(bits, bits))
        return self

    def means(self) -> Weights:
        return np.array(self.sums / self.unit, dtype=np.float64)

    def negated(self) -> "MomentRows":
        return self._replace(sums=-self.sums)

    def plus(self, other: "MomentRows") -> "MomentRows":
        sums = self.sums * other.unit + other.sums * self.unit
        squares = self.squares * other.unit + 2 * self.sums * other.sums + other.squares * self.unit
        return MomentRows(sums, squares, self.unit * other.unit, self.rounding + other.rounding).charged()

    def times(self, other: "MomentRows") -> "MomentRows":
        rounding = self.rounding * abs(other.means()) + other.rounding * abs(self.means())
        return MomentRows(
            self.sums * other.sums, self.squares * other.squares, self.unit * other.unit, rounding
        ).charged()

    def repeated(self, counts: Weights) -> "MomentRows":
        """The moments of the sum of `counts` independent rolls."""
        many = counts.astype(object)
        squares = many * (self.squares * self.unit + (many - 1) * self.sums * self.sums)
        return MomentRows(
            many * self.sums * self.unit, squares, self.unit * self.unit, self.rounding * counts
        ).charged()


def means(roll: Roll, swept: Swept) -> list[float | None]:
    """The mean in each cell. None for a cell that must be asked by itself."""
    return _answers(roll, swept, with_variance=False)


def deviations(roll: Roll, swept: Swept) -> list[float | None]:
    """As `means`, for standard deviations."""
    return [None if variance is None else math.sqrt(variance) for variance in _answers(roll, swept, with_variance=True)]


def _answers(roll: Roll, swept: Swept, *, with_variance: bool) -> list[float | None]:
    """The mean in each cell, or else the variance. None where it cannot be vouched for."""
    cells = as_joint(roll, swept)
    if tree.is_conditioned(roll.root) or roll.text:
        return [None] * len(cells)
    try:
        with precision.Precision() as now, np.errstate(all="ignore"):
            rows = _Sweep(with_variance).of(planned(roll.root), cells)
            exact = rows.squares * rows.unit - rows.sums * rows.sums if with_variance else rows.sums
            found = np.array(exact / (rows.unit * rows.unit if with_variance else rows.unit), dtype=np.float64)
    except (OverflowError, precision.TooShallowError):
        return [None] * len(cells)
    # Where wins and losses nearly cancel, or the answer is near the end of the floats, a single call takes more care.
    is_sure = (rows.rounding == 0) & (exact == 0) | (abs(found) > 1e-250) & np.isfinite(rows.rounding)
    if not with_variance:
        is_sure &= abs(found) >= rows.rounding * 1e13
    if now.followed.is_cut:
        for cell in is_sure.nonzero()[0].tolist():
            own = roll._replace(parameters={**roll.parameters, **{name: swept[name][cell] for name in swept}})
            rest = tail_bound.log_left_out(own, now, power=1 + with_variance)
            is_sure[cell] = found[cell] and rest <= math.log(abs(found[cell]) * 1e-13)
    return [value if sure else None for value, sure in zip(found.tolist(), is_sure.tolist(), strict=True)]


class _Sweep:
    def __init__(self, with_variance: bool) -> None:
        self._finder = MomentFinder(with_variance=with_variance)

    def of(self, node: Node, joint: Joint, *, is_leaf: bool = False) -> MomentRows:
        """A node's moments in each row of the joint, whatever the row's weight.

        With `is_leaf`, the node is what a plan has left, and is not planned again.
        """
        if not node.random:
            with skipping_faults():
                return MomentRows.certain(computed(node, joint))
            return self._one_by_one(node, joint)
        columns = {name: joint.column(name) for name in sorted(node.free) if name in joint.names}
        own = Joint.of(columns, joint.fixed, joint.weights, joint.total)
        firsts, kinds = distinct(own.codes)
        cells = own.rows(firsts)
        found = self._by_parts(node, cells, is_leaf) if len(cells) > _FEW_ROWS else None
        return (found or self._one_by_one(node, cells)).taken(kinds)

    def _one_by_one(self, node: Node, cells: Joint) -> MomentRows:
        scopes, kinds = cells.groups(node.free)
        found: list[Moments | None] = [None] * len(scopes)
        with precision.among(len(scopes)), suppress(TooBig):
            for place, scope in enumerate(scopes):
                budget.foresee(_PLAN_WORK)
                with budget.Budget(_CELL_WORK), skipping_faults():
                    found[place] = self._finder.of(node, scope)
        return MomentRows.of(found).taken(kinds)

    def _by_parts(self, node: Node, cells: Joint, is_leaf: bool) -> MomentRows | None:
        """The moments from those of the node's parts. None if each row must be worked out by itself."""
        if (one := _count_and_one_die(node)) is not None:
            counts = counts_in(one[0], cells)
            found = self.of(one[1], cells).repeated(counts)
            found.rounding[counts < 0] = math.nan
            return found
        match node:
            case tree.Call(maths.negate, (operand,)):
                return self.of(operand, cells).negated()
            case tree.Arithmetic(operands, operators) if "//" not in operators:
                found = self.of(operands[0], cells)
                for symbol, operand in zip(operators, operands[1:], strict=True):
                    other = self.of(tree.Call(_RECIPROCAL, operand) if symbol == "/" else operand, cells)
                    other = other.negated() if symbol == "-" else other
                    found = found.plus(other) if node.is_sum else found.times(other)
                return found
            case tree.Call(pools.total | pools.summed) if (kept := self._of_keeps(node, cells)) is not None:
                return kept
        if not isinstance(node, tree.If) and (is_leaf or not _is_worth_planning(node)):
            return None
        try:
            with budget.Budget(_PLAN_WORK):
                leaves = _branches(node, cells) if isinstance(node, tree.If) else _leaves(node, cells)
        except DiceError:
            return None
        is_planned = not isinstance(node, tree.If)
        return _mixed([(joint, self.of(rest, joint, is_leaf=is_planned)) for rest, joint in leaves], len(cells))

    def _of_keeps(self, node: Node, cells: Joint) -> MomentRows | None:
        """The moments of the total of a keep or a drop. None if `keeps_in` finds no row."""
        found, is_left = (
            MomentRows.certain(Column(np.zeros(len(cells), dtype=np.int64))),
            np.ones(len(cells), dtype=bool),
        )
        for rows, die, counts, keeps, sign in keeps_in(node, cells):
            for count in set(counts.tolist()):
                own = counts == count
                sums, squares, total = keep_sweeps.raw_moments(die, count, int(keeps[own].max()))
                at = rows[own]
                found.sums[at], found.squares[at], found.unit[at] = sign * sums[keeps[own]], squares[keeps[own]], total
            is_left[rows] = False
        if is_left.all():
            return None
        if len(left := is_left.nonzero()[0]):
            found.put(left, self._one_by_one(node, cells.rows(left)))
        return found


def _leaves(node: Node, cells: Joint) -> list[run.Leaf]:
    return run.leaves(engine.roll, node, numbered(cells))


def _branches(node: tree.If, cells: Joint) -> list[run.Leaf]:
    """Each branch of an `if`, with the cells that can take it and their chances of doing so."""
    found = []
    for rest, start in _leaves(as_truth(node.condition), cells):
        for joint, holds in run.outcomes(engine.roll, rest, start):
            for side, branch in enumerate((node.otherwise, node.then)):
                if len(rows := (holds.codes == side).nonzero()[0]):
                    own = numbered(cells).rows(joint.column(CELL).codes[rows])
                    found.append(run.Leaf(branch, own.weighted(joint.weights[rows], joint.total)))
    return found


def _is_worth_planning(node: Node) -> bool:
    """Whether a single call would make the node's table too, so that a plan adds no work."""
    if isinstance(node, tree.Call):
        is_plain = node.function.by_face is None and not isinstance(node.function, Field)
        return is_plain or node.kind in EXTREMES
    if isinstance(node, tree.Arithmetic):
        return "//" in node.operators
    return isinstance(node, tree.Let | tree.Logic | tree.Lookup)


def _is_fixed_tally(reading: Node) -> bool:
    """Whether each die adds its own score to the reading, by a rule that is not rolled."""
    return is_tally(reading) and not any(setting.random for setting in reading.children[1:])


def _count_and_one_die(node: Node) -> tuple[Node, Node] | None:
    """For a sum over a swept number of independent dice, gives that number and the same roll of one die."""

    if isinstance(node, tree.Let):
        name, terms = tree.Name(node.name, True), [term for _, term in terms_of(node.body)]
        if not all(_is_fixed_tally(term) and term.children[0] == name for term in terms):
            return None
        if any(node.name in setting.free for term in terms for setting in term.children[1:]):
            return None
    elif not _is_fixed_tally(node):
        return None
    match pool := node.children[0]:
        case tree.Dice(count, die) | tree.Repeat(count, die) if count.free and not count.random:
            # A die that is rolled for, as in `@1d(d6)`, is rolled for once.
            if not (die.random and isinstance(pool, tree.Dice)):
                return count, node.with_children([pool.with_children([tree.Constant(1), die]), *node.children[1:]])
    return None


def _mixed(parts: list[tuple[Joint, MomentRows]], size: int) -> MomentRows:
    """The moments of a mixture, for `size` cells. Each row of each joint is one weighted way for its cell to go."""
    cell = np.concatenate([joint.column(CELL).codes for joint, _ in parts]).astype(np.intp)
    budget.spend(50_000 + len(cell) * 700)
    order = cell.argsort(kind="stable")
    cell, starts = cell[order], np.searchsorted(cell[order], np.arange(size))
    rows = MomentRows(*map(np.concatenate, zip(*[own for _, own in parts], strict=True))).taken(order).charged()
    chances = np.concatenate([joint.in_floats().weights for joint, _ in parts])[order]
    rounding = rows.rounding
    if all(joint.whole for joint, _ in parts):
        total = math.lcm(*[joint.total for joint, _ in parts])
        weights = np.concatenate([joint.exact_weights() * (total // joint.total) for joint, _ in parts])[order]
    else:
        # Every float is a whole number times a power of 2.
        digits, powers = np.frexp(chances)
        shifts = powers - np.minimum.reduceat(powers, starts)[cell]
        weights = np.ldexp(digits, _FLOAT_BITS).astype(np.int64).astype(object) << shifts.astype(object)
        rounding = rounding + _ROUNDING * abs(rows.means()) + 1e-300
    units = np.lcm.reduceat(rows.unit, starts)
    scaled = weights * (units[cell] // rows.unit)
    sums, squares = (np.add.reduceat(scaled * each, starts) for each in rows[:2])
    return MomentRows(
        sums, squares, units * np.add.reduceat(weights, starts), np.add.reduceat(chances * rounding, starts)
    )
