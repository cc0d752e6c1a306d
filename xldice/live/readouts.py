"""The figures and words above the chart."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xldice.core.numbers import Rational
from xldice.live import plot
from xldice.live.session import State
from xldice.simulate.scope import DICE_SHOWN

NOTHING = "–"


class Readout(NamedTuple):
    figure: str
    note: str = ""


class Readouts(NamedTuple):
    result: Readout
    bets: Readout
    earnings: Readout
    per_bet: Readout
    mean: Readout


def readouts(state: State) -> Readouts:
    """The five figures for a state, each with the note below it."""
    standing, moments = state.standing, state.moments
    return Readouts(
        Readout(_result(standing.result), f"the first {DICE_SHOWN} dice" if len(standing.dice) >= DICE_SHOWN else ""),
        Readout(f"{standing.bets:,}", _rate(state.rate)),
        Readout(_amount(standing.earnings), _expected(state)),
        _per_bet(state),
        Readout(NOTHING if moments.mean is None else _average(moments.mean), _typeset(moments.note)),
    )


def _result(win: Rational | None) -> str:
    if win is None:
        return NOTHING
    return f"{'Won' if win > 0 else 'Lost'} {_amount(max(win, -win))}" if win else "Won 0"


def _expected(state: State) -> str:
    """The note that gives the earnings that the exact mean predicts for so many bets."""
    if state.moments.mean is None or not state.standing.bets:
        return ""
    expected = Fraction(state.moments.mean) * state.standing.bets
    rounded: Rational = round(expected) if abs(float(expected)) >= 100 else Fraction(f"{float(expected):.3g}")
    return f"expected {_amount(rounded)}"


def _per_bet(state: State) -> Readout:
    """The earnings per bet, and whether they are in the band. With no exact mean, the note is their interval."""
    estimate, (mean, stdev, *_) = state.standing.estimate, state.moments
    if estimate is None:
        return Readout(NOTHING)
    note = ""
    if mean is not None and stdev:
        inside = abs(estimate.mean - mean) <= plot.margin(stdev, np.array([float(state.standing.bets)]))[0]
        note = f"{'inside' if inside else 'outside'} the 95% band"
    elif mean is None and not state.moments.may_be_infinite and estimate.standard_error:
        note = f"95%: {_average(estimate.low)} to {_average(estimate.high)}"
    return Readout(_average(estimate.mean), note)


def _rate(per_second: float | None) -> str:
    if per_second is None:
        return ""
    steady = float(f"{per_second:.3g}" if per_second >= 100 else f"{per_second:.2g}")
    return f"{steady / 1e6:,g} million a second" if steady >= 1e6 else f"{steady:,g} a second"


def _amount(number: Rational) -> str:
    """A sum of money as text: in full if it is whole, and otherwise without trailing zeros."""
    if number.denominator == 1 and -(10**18) < number < 10**18:
        return _typeset(f"{int(number):,}")
    average = _average(float(number))
    return average if "e" in average else average.rstrip("0").rstrip(".")


def _average(number: float) -> str:
    """A number as text, to six digits and never fewer than two decimals."""
    if not 1e-6 <= abs(number) < 1e13:
        return _typeset(f"{number + 0.0:.6g}")
    return _typeset(f"{number:,.{max(5 - math.floor(math.log10(abs(number))), 2)}f}")


def _typeset(text: str) -> str:
    """The text with true minus signs."""
    return text.replace("-", "−")
