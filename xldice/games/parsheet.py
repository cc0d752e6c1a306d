"""The figures of a bet on a par sheet."""

import math
from typing import NamedTuple

from xldice import exact
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.values import shown
from xldice.errors import BadValue


class Figures(NamedTuple):
    """The figures of a bet's net win, for a stake of 1."""

    mean: Rational
    stdev: float
    wins: float
    """The chance of a net win above 0."""
    never_loses: bool = False
    """Whether its worst is to win nothing, as when an event or a pay "for 1" was written for a net win."""

    def staked(self, stake: Rational) -> "Figures":
        """The same figures for another stake."""
        return self._replace(mean=self.mean * stake, stdev=self.stdev * stake, wins=self.wins * (stake > 0))


def figures(bet: Roll) -> Figures:
    """The exact figures of a bet. Refuses one that can give a label or a record."""
    bet.refuse_records()
    odds = exact.odds(bet).roll
    if odds.numbers < len(odds):
        raise BadValue(f"a net win must be a number, but it can be {shown(odds.outcomes[-1])}")
    wins = odds.share(sum(weight for outcome, weight in odds.items() if outcome > 0))
    never_loses = odds.outcomes[0] == 0 and len(odds) > 1
    return Figures(exact.mean(bet), math.sqrt(exact.variance(bet)), min(float(wins), 1), never_loses)
