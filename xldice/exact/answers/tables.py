"""A distribution as the columns that a sheet shows, and what is read from them."""

from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import truediv
from typing import Any, NamedTuple

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.builtins import dice, pools
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.errors import Impossible
from xldice.exact.answers import questions
from xldice.exact.weights.distribution import Distribution, Weights, running
from xldice.exact.weights.precision import CUTS, product_work


class Table(NamedTuple):
    outcomes: Sequence[Any]
    exactly: Weights
    at_least: Weights
    at_most: Weights

    def rows(self, start: int, stop: int, labels_from: int) -> "Table":
        """Without the numbers before `start`, or from `stop` on."""
        if labels_from == len(self.outcomes):
            return Table._make(column[start:stop] for column in self)
        kept = np.r_[start:stop, labels_from : len(self.outcomes)]
        outcomes = [*self.outcomes[start:stop], *self.outcomes[labels_from:]]
        return Table(outcomes, self.exactly[kept], self.at_least[kept], self.at_most[kept])


def tabulated(roll: Distribution) -> Table:
    """Each tail is summed from its own end: 1 minus the other would lose the small chances."""
    if roll.whole:
        return Table(roll.outcomes, *np.array(_counted_columns(roll)))
    budget.hold(len(roll) * 50)
    budget.spend(len(roll) * 50)
    weights = roll.weights
    at_least, at_most = running(weights[::-1])[::-1], running(weights)
    return Table(roll.outcomes, weights / at_most[-1], at_least / at_least[0], at_most / at_most[-1])


def _counted_columns(roll: Distribution) -> list[list[float]]:
    """Each chance is a ratio of whole numbers, rounded once."""
    size, bits, total = len(roll), roll.bits, roll.total
    budget.hold(size * (50 + bits / 3))
    budget.spend(size * (200 + bits / 10))
    ways = roll.weights.tolist()
    backwards = ways[::-1]
    is_symmetric = ways == backwards
    if bits > 53:
        budget.spend(size * (4 if is_symmetric else 6) * product_work(bits))
    rising = list(map(truediv, accumulate(ways), repeat(total)))
    if is_symmetric:
        # Long divisions are most of the work, and a symmetric roll needs only half of them.
        half = list(map(truediv, ways, repeat(total, (size + 1) // 2)))
        return [half + half[: size // 2][::-1], rising[::-1], rising]
    falling = list(map(truediv, accumulate(backwards), repeat(total)))
    return [list(map(truediv, ways, repeat(total))), falling[::-1], rising]


def label_order(roll: Distribution, root: Roll) -> Distribution:
    """With its labels as the roll first wrote them."""
    numbers = roll.numbers
    if len(roll) - numbers < 2:
        return roll
    # Records are read back from their text to be sorted.
    budget.spend(len(roll) * 30_000 if root.text else 0)
    places = {outcome: place for place, outcome in enumerate(roll.outcomes[numbers:], numbers)}
    order = [*range(numbers), *(places[label] for label in root.listed(places))]
    return Distribution([roll.outcomes[place] for place in order], roll.weights[order], roll.total)


def fewest_rows(roll: Roll) -> int:
    """So many outcomes the roll is sure to have, known without working it out."""

    def fixed(node: Node) -> Any:
        return roll.parameters.get(node.name) if isinstance(node, tree.Name) else getattr(node, "value", None)

    def rows(node: Node) -> int:
        match node:
            case tree.Call(pools.total, (tree.Dice(count, tree.Call(dice.sides, (faces,))),)):
                if type(many := fixed(count)) is type(size := fixed(faces)) is int and many > 0:
                    return int(many * (size - 1) + 1)
            case tree.Arithmetic(operands, operators) if node.is_sum:
                return sum(map(rows, operands)) - len(operators)
        return 1

    return rows(roll.root)


def table(root: Roll) -> Table:
    """An endless roll's table ends, on each endless side, where next to nothing remains."""
    return _table(root, *questions.odds(root))


def columns(root: Roll) -> Sequence[Any]:
    """Those of `table`, for a caller that wants no arrays: whole weights give lists."""
    roll, cut = questions.odds(root)
    if cut or not roll.whole:
        return _table(root, roll, cut)
    roll = label_order(roll, root)
    return roll.outcomes, *_counted_columns(roll)


def _table(root: Roll, roll: Distribution, cut: float) -> Table:
    full, numbers = tabulated(label_order(roll, root)), roll.numbers
    if not cut or not numbers:
        return full
    start, tail = 0, limits.ENDLESS_TAIL
    if full.at_most[0] < tail and questions.odds(root, (cut**0.5, *CUTS)).roll.outcomes[0] != roll.outcomes[0]:
        tail /= 2
        start = int((full.at_most[:numbers] < tail).sum())
    stop = int((running(full.exactly[numbers - 1 :: -1]) >= tail).sum())
    return full.rows(start, max(start, stop), numbers)


def percentile(root: Roll, share: Rational) -> Any:
    """The least outcome whose "at most" reaches the share."""
    if share in (0, 1):
        questions.odds(root).roll.numeric("a percentile")
        if (end := questions.bounded(root)[int(share)]) is None:
            raise Impossible(f"the roll is endless, so it has no {'greatest' if share else 'least'} outcome")
        return end
    rest = float(1 - share)
    roll = questions.odds(root, tuple(cut for cut in CUTS if cut < min(share, rest) / 1e13) or CUTS[-1:]).roll
    _, _, at_least, at_most = tabulated(roll.numeric("a percentile"))
    # A share taken from another cell has been rounded, and must still reach the row that it came from.
    slack = min(float(share) * 1e-12, rest * 1e-6)
    if share <= 0.5:
        return roll.outcomes[int((at_most < float(share) - slack).sum())]
    return roll.outcomes[int((at_least[1:] > rest + slack).sum())]


def mode(root: Roll) -> Any:
    """The lowest of the likeliest outcomes."""
    roll = questions.odds(root).roll
    most = roll.weights.max()
    return roll.outcomes[int((roll.weights >= (most if roll.whole else most * (1 - 1e-13))).argmax())]


def side_by_side(roots: Sequence[Roll]) -> list[Table]:
    """A table for each roll, all on the same outcomes."""
    spellings = {label.casefold(): label for root in reversed(roots) for label in root.labels}

    def spelt(outcome: Any) -> Any:
        return spellings.get(outcome.casefold(), outcome) if isinstance(outcome, str) else outcome

    rolls = [questions.odds(root).roll for root in roots]
    rolls = [roll if roll.numbers == len(roll) else roll.mapped(spelt) for roll in rolls]
    listed = sum(map(len, rolls))
    budget.hold(listed * 100)
    budget.spend(listed * 1500)
    shown = dict.fromkeys(spelt(outcome) for root in roots for outcome in table(root).outcomes)
    numbers = sorted({outcome for roll in rolls for outcome in roll.outcomes[: roll.numbers]})
    outcomes = [*numbers, *(outcome for outcome in shown if isinstance(outcome, str))]
    budget.hold(len(shown) * len(rolls) * 24)
    places = {outcome: place for place, outcome in enumerate(outcomes)}
    kept = np.array([outcome in shown for outcome in outcomes])
    rows = [outcome for outcome in outcomes if outcome in shown]
    tables = []
    for roll in rolls:
        weights = np.zeros(len(outcomes), dtype=roll.weights.dtype)
        weights[[places[outcome] for outcome in roll.outcomes]] = roll.weights
        _, *own = tabulated(Distribution(outcomes, weights, roll.total))
        tables.append(Table(rows, *(np.asarray(column)[kept] for column in own)))
    return tables
