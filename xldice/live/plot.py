"""The chart of a run: its axes, and where its lines lie between them."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from xldice.live import axes
from xldice.live.axes import Axis
from xldice.live.bet import Moments
from xldice.live.run import Standing
from xldice.live.trace import Floats

_Z = NormalDist().inv_cdf(0.975)
# The right axis closes in by leaving out the wild swings of this first share of the bets.
_BURN_IN = 0.08
# This many vertical strokes side by side would fill the chart, so finer detail would only slow the drawing.
_COLUMNS = 500


class Line(NamedTuple):
    """Points, as their positions along the horizontal and the vertical axis, from 0 to 1."""

    across: Floats
    up: Floats


class Plot(NamedTuple):
    bottom: Axis
    left: Axis
    right: Axis
    earnings: Line
    per_bet: Line
    mean: Line
    band: Line
    """The outline of the 95% band. It and `mean` are empty where the exact engine has no answer."""


def margin(stdev: float, bets: Floats) -> Floats:
    """After so many bets, about 95% of runs have earnings per bet within this of the mean."""
    return _Z * stdev / np.sqrt(bets)


def plot(standing: Standing, moments: Moments) -> Plot:
    """The axes and lines for a run, with the exact mean and its band if they are known."""
    bottom = axes.for_bets(standing.bets)
    bets, earnings = (np.concatenate([[0], part]) for part in standing.earnings_trace)
    left = axes.covering("Earnings", *_padded(float(earnings.min()), float(earnings.max()), standing.bets))
    right = axes.covering("Earnings per bet", *_per_bet_range(standing, moments, max(bottom.high * _BURN_IN, 1)))

    def on_right(bets: Floats, values: Floats) -> Line:
        return Line(bottom.places(bets), right.places(values))

    mean = band = Line(np.empty(0), np.empty(0))
    if moments.mean is not None:
        mean = on_right(np.array([0, bottom.high]), np.full(2, moments.mean))
        if moments.stdev:
            along = 1 + (bottom.high - 1) * np.linspace(0, 1, 80) ** 3
            above = margin(moments.stdev, along)
            band = on_right(np.concatenate([along, along[::-1]]), moments.mean + np.concatenate([above, -above[::-1]]))
    on_left = Line(bottom.places(bets), left.places(earnings))
    return Plot(bottom, left, right, _downsampled(on_left), _downsampled(on_right(*standing.per_bet_trace)), mean, band)


def _downsampled(line: Line) -> Line:
    """The line with only its ends, and its lowest and highest point in each narrow column."""
    if len(line.up) <= 2 * _COLUMNS:
        return line
    columns = (line.across * _COLUMNS).astype(np.intp)
    rising, starts = np.lexsort((line.up, columns)), np.flatnonzero(np.diff(columns, prepend=-1))
    kept = np.unique(np.concatenate([rising[starts], rising[starts - 1], [0, len(columns) - 1]]))
    return Line(line.across[kept], line.up[kept])


def _padded(low: float, high: float, bets: int) -> tuple[float, float]:
    """The range of the earnings, widened to ±3 for the first few whole bets so that the axis does not jump."""
    return (min(low, -3), max(high, 3)) if bets <= 10 and low.is_integer() and high.is_integer() else (low, high)


def _per_bet_range(standing: Standing, moments: Moments, from_bet: float) -> tuple[float, float]:
    """The least and greatest value of the earnings per bet and of the band, from this bet on."""
    bets, per_bet = standing.per_bet_trace
    later = per_bet[bets >= from_bet]
    ends = [later.min(), later.max()] if len(later) else []
    if moments.mean is not None:
        half_band = margin(moments.stdev or 0, np.array([from_bet]))[0]
        ends += [moments.mean - half_band, moments.mean + half_band]
    return float(min(ends, default=0)), float(max(ends, default=0))
