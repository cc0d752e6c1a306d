"""Pearson's chi-square test of logged rolls against the odds of a die."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from xldice import budget, exact
from xldice.core.values import Outcome

# The usual rule for trusting the chi-square curve: every face is expected at least this often.
_LEAST_EXPECTED = 5


class Fit(NamedTuple):
    rolls: int
    chi_square: float
    freedom: int
    p_value: float
    verdict: str


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a chi-square statistic at least this large.

    For whole degrees of freedom it is a finite sum of positive terms, so it keeps its digits far out.
    """
    half = statistic / 2
    if not half:
        return 1.0
    powers = (power / 2 for power in range(freedom % 2, freedom - 1, 2))
    terms = [math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers]
    return min(1.0, math.fsum(terms) + freedom % 2 * math.erfc(math.sqrt(half)))


def fit(tallies: Mapping[Outcome, int], die: exact.Distribution) -> Fit:
    """Tests how often each face was logged against the die's chances, and gives the verdict in words."""
    budget.spend(len(die) * (15_000 + die.bits**2 / 20))
    rolls = sum(tallies.values())
    expected = {outcome: rolls * Fraction(die.share(weight)) for outcome, weight in die.items()}
    if not (rarest := min(expected.values())):
        budget.refuse()
    statistic = math.fsum((tallies.get(outcome, 0) - count) ** 2 / count for outcome, count in expected.items())
    p_value = chi_square_tail(statistic, len(die) - 1)
    if rarest < _LEAST_EXPECTED:
        verdict = f"too few rolls to tell: log at least {math.ceil(_LEAST_EXPECTED * rolls / rarest):,.15g}"
    elif p_value < 0.01:
        verdict = "probably biased: a fair die strays this far less than 1 time in 100"
    elif p_value < 0.05:
        verdict = "doubtful: a fair die strays this far less than 1 time in 20, so log more rolls"
    else:
        verdict = "no sign of bias"
    return Fit(rolls, statistic, len(die) - 1, p_value, verdict)
