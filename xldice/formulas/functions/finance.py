"""Interest, annuities and depreciation."""

import math

from xldice.formulas.book import CannotCompute
from xldice.formulas.functions.registry import builtin, define, require
from xldice.formulas.functions.statistics import numbers_in
from xldice.formulas.operands import Array
from xldice.formulas.operators import divide, power


def _growth(rate: float, periods: float) -> float:
    return math.exp(periods * math.log1p(rate)) if rate > -1 else power(1 + rate, periods)


def _annuity(rate: float, periods: float, at_start: float) -> float:
    """What a payment of 1 in each period has grown to at the end."""
    if not rate:
        return periods
    gain = math.expm1(periods * math.log1p(rate)) if rate > -1 else _growth(rate, periods) - 1
    return gain / rate * (1 + rate if at_start else 1)


@builtin("FV", "|n")
def fv(rate: float, periods: float, payment: float, present: float = 0, at_start: float = 0) -> float:
    return -(present * _growth(rate, periods) + payment * _annuity(rate, periods, at_start))


@builtin("PV", "|n")
def pv(rate: float, periods: float, payment: float, future: float = 0, at_start: float = 0) -> float:
    return -divide(future + payment * _annuity(rate, periods, at_start), _growth(rate, periods))


@builtin("PMT", "|n")
def pmt(rate: float, periods: float, present: float, future: float = 0, at_start: float = 0) -> float:
    require(periods and rate > -1)
    return -(future + present * _growth(rate, periods)) / _annuity(rate, periods, at_start)


@builtin("NPER", "|n")
def nper(rate: float, payment: float, present: float, future: float = 0, at_start: float = 0) -> float:
    if not rate:
        return -divide(present + future, payment)
    owed = payment * (1 + rate if at_start else 1) + present * rate
    require(rate > -1 and owed and (gain := -(present + future) * rate / owed) > -1)
    return math.log1p(gain) / math.log1p(rate)


@builtin("RATE", "nnnnnN")
def interest_rate(
    periods: float, payment: float, present: float, future: float = 0, at_start: float = 0, guess: float = 0.1
) -> float:
    """Where several rates fit, the one nearest to the guess."""
    flows = (payment, present, future)
    require(periods > 0 and guess > -1 and min(flows) < 0 < max(flows))

    def is_short(log_growth: float) -> bool:
        return fv(math.expm1(log_growth), periods, payment, present, at_start) < future

    if not present + payment * periods + future:
        return 0.0
    start = math.log1p(guess)
    steps = (sign * 0.001 * 1.05**step for step in range(200) for sign in (1, -1))
    ends = (start + step for step in steps if abs(start + step) * periods < 600)
    end = next((end for end in ends if is_short(end) != is_short(start)), None)
    if end is None:
        raise CannotCompute("the engine found no RATE near the guess")
    while start != (middle := (start + end) / 2) != end:
        start, end = (middle, end) if is_short(middle) == is_short(start) else (start, middle)
    return math.expm1(middle)


@builtin("NPV", "n|r")
def npv(rate: float, first: Array, *others: Array) -> float:
    flows = numbers_in(first, *others)
    return math.fsum(divide(flow, power(1 + rate, period)) for period, flow in enumerate(flows, 1))


@builtin("EFFECT", "ni")
def effect(nominal_rate: float, periods: int) -> float:
    require(nominal_rate > 0 and periods >= 1)
    return math.expm1(periods * math.log1p(nominal_rate / periods))


@builtin("NOMINAL", "ni")
def nominal(effective_rate: float, periods: int) -> float:
    require(effective_rate > 0 and periods >= 1)
    return periods * math.expm1(math.log1p(effective_rate) / periods)


@builtin("PDURATION", "nnn")
def pduration(rate: float, present: float, future: float) -> float:
    require(min(rate, present, future) > 0)
    return math.log(future / present) / math.log1p(rate)


@builtin("RRI", "nnn")
def rri(periods: float, present: float, future: float) -> float:
    require(periods > 0 and present)
    return power(future / present, 1 / periods) - 1


@builtin("SYD", "nnnn")
def syd(cost: float, salvage: float, life: float, period: float) -> float:
    require(0 < period <= life and salvage >= 0)
    return (cost - salvage) * (life - period + 1) * 2 / (life * (life + 1))


define("SLN", "nnn", lambda cost, salvage, life: divide(cost - salvage, life))
define("ISPMT", "nnnn", lambda rate, period, periods, present: present * rate * (divide(period, periods) - 1))
