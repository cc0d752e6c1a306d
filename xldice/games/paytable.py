"""What a bet returns, outcome by outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xldice import budget, exact
from xldice.core import tree
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.values import Outcome, Table
from xldice.exact.weights.distribution import Weights


class Returns(NamedTuple):
    """The columns of a pay table: each outcome, its chance, its net win, and their product."""

    outcomes: Sequence[Any]
    chances: Weights
    wins: Weights
    contributions: Weights


@dataclass(frozen=True)
class PayTable:
    """A roll, and the net win on some of its outcomes. Any other outcome loses the stake."""

    roll: Roll
    pays: Mapping[Outcome, Rational]
    stake: Rational = 1

    @property
    def bet(self) -> Roll:
        """The net win of one round."""
        pays = Table({key.casefold() if isinstance(key, str) else key: pay for key, pay in self.pays.items()})
        return Roll(tree.Lookup(self.roll.root, pays, tree.Constant(-self.stake)), self.roll.parameters)

    def mean(self) -> Fraction:
        """The mean net win of one round."""
        return exact.mean(self.bet)

    def returns(self) -> Returns:
        table = exact.table(self.roll)
        budget.spend(len(table.outcomes) * 1000)
        wins = np.array([float(self.pays.get(outcome, -self.stake)) for outcome in table.outcomes])
        # Adding 0 turns the -0 of a loss too rare for a float into 0.
        return Returns(table.outcomes, table.exactly, wins, table.exactly * wins + 0.0)
