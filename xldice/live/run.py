"""One seeded run of a bet, from its first roll on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xldice import exact, simulate
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.errors import TooBig
from xldice.live.trace import Points, Trace

# This leaves room for one more batch, and for the axes to round outwards, below the largest float.
_MOST_EARNINGS = 1e305


class Standing(NamedTuple):
    """A snapshot of a run, which later bets do not change."""

    seed: str
    bets: int
    earnings: Rational
    estimate: simulate.Estimate | None
    result: Rational | None
    """The net win of the latest bet."""
    dice: list[simulate.Shown]
    earnings_trace: Points
    per_bet_trace: Points


class Run:
    """Plays the bets, and keeps their exact sums and the two traces for the chart."""

    def __init__(self, roll: Roll, seed: str) -> None:
        self._roll, self._seed = roll, seed
        self._stream, self._sums = simulate.Stream(roll, seed, player=exact.Policy()), simulate.Sums()
        self._earnings, self._per_bet = Trace(), Trace()
        self._result: Rational | None = None

    @property
    def bets(self) -> int:
        return self._sums.so_far.trials

    def play(self, bets: int, between: Callable[[], None] = lambda: None) -> None:
        """Makes so many more bets. `between` is called between batches, and may read the standing or raise to stop."""
        last = self.bets + bets

        def note(batch: simulate.Values) -> None:
            self._add(batch.numbers("a bet"))
            if self.bets < last:
                between()

        self._stream.feed(bets, note)

    def _add(self, batch: simulate.Values) -> None:
        before, earned, _ = self._sums.so_far
        line = batch.floats()
        # Each batch starts from the exact earnings, so rounding never builds up in the traces.
        line[0] += float(earned)
        np.cumsum(line, out=line)
        if abs(line[-1]) > _MOST_EARNINGS:
            raise TooBig("the earnings have passed 1e305, which is too much to plot")
        self._sums.add(batch)
        self._earnings.add(line)
        line /= np.arange(before + 1, self.bets + 1, dtype=np.float64)
        self._per_bet.add(line)
        [result] = batch[-1:].outcomes()
        assert not isinstance(result, str)
        self._result = result

    def standing(self) -> Standing:
        bets, earnings, _ = self._sums.so_far
        estimate = simulate.estimate(self._roll, self._sums) if bets else None
        # After a refused batch, the stream's latest dice are those of a bet that was never counted.
        dice = self._stream.faces() if self._stream.played == bets else []
        return Standing(
            self._seed, bets, earnings, estimate, self._result, dice, self._earnings.points(), self._per_bet.points()
        )
