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
    """A row for each outcome, with its three chances."""

    outcomes: Sequence[Any]
    exactly: Weights
    at_least: Weights
    at_most: Weights

    def rows(self, start: int, stop: int, labels_from: int) -> "Table":
        """The rows from `start` to `stop`, and then those of the labels, which begin at `labels_from`."""
        if labels_from == len(self.outcomes):
            return Table._make(column[start:stop] for column in self)
        kept = np.r_[start:stop, labels_from : len(self.outcomes)]
        outcomes = [*self.outcomes[start:stop], *self.outcomes[labels_from:]]
        return Table(outcomes, self.exactly[kept], self.at_least[kept], self.at_most[kept])


def tabulated(odds: Distribution) -> Table:
    """A distribution's table. Each tail is summed from its own end: 1 minus the other would lose the small chances."""
    if odds.whole:
        return Table(odds.outcomes, *np.array(_counted_columns(odds)))
    budget.hold(len(odds) * 50)
    budget.spend(len(odds) * 50)
    weights = odds.weights
    at_least, at_most = running(weights[::-1])[::-1], running(weights)
    return Table(odds.outcomes, weights / at_most[-1], at_least / at_least[0], at_most / at_most[-1])


def _counted_columns(odds: Distribution) -> list[list[float]]:
    """The three columns of chances, from whole weights. Each chance is a ratio that is rounded once."""
    size, bits, total = len(odds), odds.bits, odds.total
    budget.hold(size * (50 + bits / 3))
    budget.spend(size * (200 + bits / 10))
    ways = odds.weights.tolist()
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


def _in_label_order(odds: Distribution, roll: Roll) -> Distribution:
    """The distribution with its labels in the order that the roll first wrote them."""
    numbers = odds.numbers
    if len(odds) - numbers < 2:
        return odds
    # Records are read back from their text to be sorted.
    budget.spend(len(odds) * 30_000 if roll.text else 0)
    places = {outcome: place for place, outcome in enumerate(odds.outcomes[numbers:], numbers)}
    order = [*range(numbers), *(places[label] for label in roll.listed(places))]
    return Distribution([odds.outcomes[place] for place in order], odds.weights[order], odds.total)


def fewest_rows(roll: Roll) -> int:
    """A lower bound on a roll's number of outcomes, found without rolling it."""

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


def table(roll: Roll) -> Table:
    """A roll's table. On each endless side, it ends where next to no chance remains."""
    return _table(roll, *questions.odds(roll))


def columns(roll: Roll) -> Sequence[Any]:
    """The columns of `table`, for a caller that needs no arrays. They are lists where the weights are whole."""
    odds, cut = questions.odds(roll)
    if cut or not odds.whole:
        return _table(roll, odds, cut)
    odds = _in_label_order(odds, roll)
    return odds.outcomes, *_counted_columns(odds)


def _table(roll: Roll, odds: Distribution, cut: float) -> Table:
    """The table of a roll's distribution, which was found at this cut."""
    full, numbers = tabulated(_in_label_order(odds, roll)), odds.numbers
    if not cut or not numbers:
        return full
    start, tail = 0, limits.ENDLESS_TAIL
    if full.at_most[0] < tail and questions.odds(roll, (cut**0.5, *CUTS)).roll.outcomes[0] != odds.outcomes[0]:
        tail /= 2
        start = int((full.at_most[:numbers] < tail).sum())
    stop = int((running(full.exactly[numbers - 1 :: -1]) >= tail).sum())
    return full.rows(start, max(start, stop), numbers)


def percentile(roll: Roll, share: Rational) -> Any:
    """The least outcome whose "at most" reaches the share."""
    if share in (0, 1):
        questions.odds(roll).roll.numeric("a percentile")
        if (end := questions.bounded(roll)[int(share)]) is None:
            raise Impossible(f"the roll is endless, so it has no {'greatest' if share else 'least'} outcome")
        return end
    rest = float(1 - share)
    odds = questions.odds(roll, tuple(cut for cut in CUTS if cut < min(share, rest) / 1e13) or CUTS[-1:]).roll
    _, _, at_least, at_most = tabulated(odds.numeric("a percentile"))
    # A share taken from another cell has been rounded, and must still reach the row that it came from.
    slack = min(float(share) * 1e-12, rest * 1e-6)
    if share <= 0.5:
        return odds.outcomes[int((at_most < float(share) - slack).sum())]
    return odds.outcomes[int((at_least[1:] > rest + slack).sum())]


def mode(roll: Roll) -> Any:
    """The lowest of the likeliest outcomes."""
    odds = questions.odds(roll).roll
    most = odds.weights.max()
    return odds.outcomes[int((odds.weights >= (most if odds.whole else most * (1 - 1e-13))).argmax())]


def side_by_side(rolls: Sequence[Roll]) -> list[Table]:
    """A table for each roll, all on the same outcomes."""
    spellings = {label.casefold(): label for roll in reversed(rolls) for label in roll.labels}

    def spelt(outcome: Any) -> Any:
        return spellings.get(outcome.casefold(), outcome) if isinstance(outcome, str) else outcome

    all_odds = [questions.odds(roll).roll for roll in rolls]
    all_odds = [odds if odds.numbers == len(odds) else odds.mapped(spelt) for odds in all_odds]
    listed = sum(map(len, all_odds))
    budget.hold(listed * 100)
    budget.spend(listed * 1500)
    shown = dict.fromkeys(spelt(outcome) for roll in rolls for outcome in table(roll).outcomes)
    numbers = sorted({outcome for odds in all_odds for outcome in odds.outcomes[: odds.numbers]})
    outcomes = [*numbers, *(outcome for outcome in shown if isinstance(outcome, str))]
    budget.hold(len(shown) * len(all_odds) * 24)
    places = {outcome: place for place, outcome in enumerate(outcomes)}
    kept = np.array([outcome in shown for outcome in outcomes])
    rows = [outcome for outcome in outcomes if outcome in shown]
    tables = []
    for odds in all_odds:
        weights = np.zeros(len(outcomes), dtype=odds.weights.dtype)
        weights[[places[outcome] for outcome in odds.outcomes]] = odds.weights
        _, *own = tabulated(Distribution(outcomes, weights, odds.total))
        tables.append(Table(rows, *(np.asarray(column)[kept] for column in own)))
    return tables
