"""Probability distributions and their inverses, under their new and old names."""

import math
from bisect import bisect_left
from functools import partial
from statistics import NormalDist

from xldice.errors import DivisionByZero
from xldice.formulas.book import CannotCompute
from xldice.formulas.coercion import to_15_digits
from xldice.formulas.functions.registry import builtin, define, require
from xldice.formulas.functions.special import (
    TOO_LARGE,
    Tails,
    beta_tails,
    binomial_term,
    f_tails,
    gamma_tails,
    normal_cdf,
    poisson_term,
    quantile,
)

_MOST_FREEDOM = 10**10
# Up to this many trials, chances come from exact counts, so that one half is 0.5 and not 0.4999999999999999.
_FEW_TRIALS = 100
_MOST_TERMS = 200_000


def _lower(chance: float) -> Tails:
    require(0 <= chance < 1)
    return Tails(chance, 1 - chance)


def _upper(chance: float) -> Tails:
    require(0 < chance <= 1)
    return Tails(1 - chance, chance)


def _freedom(degrees: int) -> int:
    require(1 <= degrees <= _MOST_FREEDOM)
    return degrees


def _count(number: float) -> int:
    require(number >= 0)
    return int(to_15_digits(number))


@builtin("NORM.DIST NORMDIST", "nnnb")
def normal(x: float, mean: float, spread: float, cumulative: bool) -> float:
    require(spread > 0)
    z = (x - mean) / spread
    return normal_cdf(z) if cumulative else math.exp(-z * z / 2) / math.sqrt(math.tau) / spread


@builtin("NORM.INV NORMINV", "nnn")
def normal_inverse(chance: float, mean: float, spread: float) -> float:
    require(0 < chance < 1 and spread > 0)
    return mean + spread * NormalDist().inv_cdf(chance)


@builtin("LOGNORM.DIST", "nnnb")
def lognormal(x: float, mean: float, spread: float, cumulative: bool) -> float:
    require(x > 0)
    return normal(math.log(x), mean, spread, cumulative) / (1 if cumulative else x)


define("NORM.S.DIST", "nb", lambda z, cumulative: normal(z, 0, 1, cumulative))
define("NORMSDIST", "n", normal_cdf)
define("NORM.S.INV NORMSINV", "n", lambda chance: normal_inverse(chance, 0, 1))
define("PHI", "n", lambda z: normal(z, 0, 1, False))
define("GAUSS", "n", lambda z: math.erf(z / math.sqrt(2)) / 2)
define("LOGNORMDIST", "nnn", lambda x, mean, spread: lognormal(x, mean, spread, True))
define("LOGNORM.INV LOGINV", "nnn", lambda chance, mean, spread: math.exp(normal_inverse(chance, mean, spread)))


@builtin("GAMMA.DIST GAMMADIST", "nnnb")
def gamma(x: float, shape: float, scale: float, cumulative: bool) -> float:
    require(x >= 0 and shape > 0 and scale > 0)
    if cumulative:
        return gamma_tails(shape, x / scale).lower
    if shape >= 1:
        return poisson_term(shape - 1, x / scale) / scale
    require(x)
    return poisson_term(shape, x / scale) * shape / x


@builtin("GAMMA.INV GAMMAINV", "nnn")
def gamma_inverse(chance: float, shape: float, scale: float) -> float:
    require(shape > 0 and scale > 0)
    return scale * quantile(partial(gamma_tails, shape), _lower(chance))


@builtin("CHISQ.DIST.RT CHIDIST", "ni")
def chi_square_upper(x: float, degrees: int) -> float:
    require(x >= 0)
    return gamma_tails(_freedom(degrees) / 2, x / 2).upper


@builtin("CHISQ.INV.RT CHIINV", "ni")
def chi_square_upper_inverse(chance: float, degrees: int) -> float:
    return 2 * quantile(partial(gamma_tails, _freedom(degrees) / 2), _upper(chance))


define("CHISQ.DIST", "nib", lambda x, degrees, cumulative: gamma(x, _freedom(degrees) / 2, 2, cumulative))
define("CHISQ.INV", "ni", lambda chance, degrees: gamma_inverse(chance, _freedom(degrees) / 2, 2))


@builtin("EXPON.DIST EXPONDIST", "nnb")
def exponential(x: float, rate: float, cumulative: bool) -> float:
    require(x >= 0 and rate > 0)
    return -math.expm1(-rate * x) if cumulative else rate * math.exp(-rate * x)


@builtin("WEIBULL.DIST WEIBULL", "nnnb")
def weibull(x: float, shape: float, scale: float, cumulative: bool) -> float:
    require(x >= 0 and shape > 0 and scale > 0 and (x or cumulative or shape >= 1))
    if not x:
        return 1 / scale if shape == 1 and not cumulative else 0.0
    hazard = math.exp(min(shape * math.log(x / scale), 700))
    return -math.expm1(-hazard) if cumulative else hazard * math.exp(-hazard) * shape / x


def _beta_density(a: float, b: float, x: float, y: float) -> float:
    if x and y:
        return binomial_term(a, b, x, y) * a * b / (a + b) / x / y
    near, far = (b, a) if x else (a, b)
    require(near >= 1)
    return far if near == 1 else 0.0


@builtin("BETA.DIST", "nnnbNN")
def beta(x: float, a: float, b: float, cumulative: bool, low: float = 0, high: float = 1) -> float:
    require(a > 0 and b > 0 and low <= x <= high and low < high)
    shares = (x - low) / (high - low), (high - x) / (high - low)
    return beta_tails(a, b, *shares).lower if cumulative else _beta_density(a, b, *shares) / (high - low)


@builtin("BETA.INV BETAINV", "nnnNN")
def beta_inverse(chance: float, a: float, b: float, low: float = 0, high: float = 1) -> float:
    require(0 < chance <= 1 and a > 0 and b > 0 and low < high)
    share = 1.0 if chance == 1 else quantile(lambda x: beta_tails(a, b, x, 1 - x), _lower(chance), 1.0)
    return low + (high - low) * share


define("BETADIST", "nnnNN", lambda x, a, b, low=0, high=1: beta(x, a, b, True, low, high))


def _f_tails(x: float, first: int, second: int) -> Tails:
    require(x >= 0)
    return f_tails(x, _freedom(first), _freedom(second))


@builtin("F.DIST", "niib")
def f(x: float, first: int, second: int, cumulative: bool) -> float:
    lower, ratio = _f_tails(x, first, second).lower, x * first / second
    if cumulative:
        return lower
    y = 1 / (1 + ratio)
    return _beta_density(first / 2, second / 2, ratio * y, y) * y * y * first / second


def _f_inverse(chances: Tails, first: int, second: int) -> float:
    return quantile(partial(f_tails, first=_freedom(first), second=_freedom(second)), chances, 1e290)


define("F.DIST.RT FDIST", "nii", lambda x, first, second: _f_tails(x, first, second).upper)
define("F.INV", "nii", lambda chance, first, second: _f_inverse(_lower(chance), first, second))
define("F.INV.RT FINV", "nii", lambda chance, first, second: _f_inverse(_upper(chance), first, second))


@builtin("T.DIST.2T", "ni")
def t_two_tails(x: float, degrees: int) -> float:
    require(x >= 0)
    return _f_tails(x * x, 1, degrees).upper


@builtin("T.DIST", "nib")
def t(x: float, degrees: int, cumulative: bool) -> float:
    tail = t_two_tails(abs(x), degrees) / 2
    if cumulative:
        return tail if x < 0 else 1 - tail
    # From the beta density at 1 / (degrees + 1), since a ratio of gammas would lose digits.
    peak = binomial_term(0.5, degrees / 2, 1 / (degrees + 1), degrees / (degrees + 1)) / 2
    return peak * math.exp(
        (degrees - 1) / 2 * math.log1p(1 / degrees) - (degrees + 1) / 2 * math.log1p(x * x / degrees)
    )


@builtin("TDIST", "nii")
def t_old(x: float, degrees: int, tails: int) -> float:
    require(tails in (1, 2))
    return t_two_tails(x, degrees) * tails / 2


@builtin("T.INV.2T TINV", "ni")
def t_two_tails_inverse(chance: float, degrees: int) -> float:
    return math.sqrt(_f_inverse(_upper(chance), 1, degrees))


@builtin("T.INV", "ni")
def t_inverse(chance: float, degrees: int) -> float:
    return math.copysign(t_two_tails_inverse(2 * min(chance, 1 - chance), degrees), chance - 0.5)


define("T.DIST.RT", "ni", lambda x, degrees: t(-x, degrees, True))


@builtin("CONFIDENCE.NORM CONFIDENCE", "nni")
def confidence(alpha: float, spread: float, size: int) -> float:
    require(alpha < 1 and size >= 1)
    return -normal_inverse(alpha / 2, 0, spread) / math.sqrt(size)


@builtin("CONFIDENCE.T", "nni")
def confidence_t(alpha: float, spread: float, size: int) -> float:
    require(0 < alpha < 1 and spread > 0 and size >= 1)
    if size == 1:
        raise DivisionByZero("a sample of one has no spread")
    return t_two_tails_inverse(alpha, size - 1) * spread / math.sqrt(size)


@builtin("POISSON.DIST POISSON", "nnb")
def poisson(events: float, mean: float, cumulative: bool) -> float:
    require(mean >= 0)
    return gamma_tails(_count(events) + 1, mean).upper if cumulative else poisson_term(_count(events), mean)


def _binomial_chance(hits: int, trials: int, p: float) -> float:
    if trials <= _FEW_TRIALS and 0.01 < p < 0.99:
        return math.comb(trials, hits) * p**hits * (1 - p) ** (trials - hits)
    return binomial_term(hits, trials - hits, p, 1 - p)


def _binomial_tails(hits: int, trials: int, p: float) -> Tails:
    """At most `hits`, and more."""
    if not 0 <= hits < trials:
        return Tails(0.0, 1.0) if hits < 0 else Tails(1.0, 0.0)
    if trials > _FEW_TRIALS:
        return beta_tails(trials - hits, hits + 1, 1 - p, p)
    chances = [_binomial_chance(each, trials, p) for each in range(trials + 1)]
    lower, upper = math.fsum(chances[: hits + 1]), math.fsum(chances[hits + 1 :])
    return Tails(lower, 1 - lower) if lower < upper else Tails(1 - upper, upper)


@builtin("BINOM.DIST.RANGE", "nnnN")
def binomial_range(trials: float, p: float, least: float, most: float | None = None) -> float:
    trials, least, most = _count(trials), _count(least), _count(least if most is None else most)
    require(0 <= p <= 1 and least <= most <= trials)
    if least == most:
        return _binomial_chance(least, trials, p)
    before, through = _binomial_tails(least - 1, trials, p), _binomial_tails(most, trials, p)
    return through.lower - before.lower if before.lower < 0.5 else before.upper - through.upper


@builtin("BINOM.DIST BINOMDIST", "nnnb")
def binomial(hits: float, trials: float, p: float, cumulative: bool) -> float:
    return binomial_range(trials, p, 0 if cumulative else hits, hits)


@builtin("BINOM.INV CRITBINOM", "nnn")
def binomial_inverse(trials: float, p: float, chance: float) -> int:
    count = _count(trials)
    require(0 <= p <= 1 and 0 <= chance <= 1)

    def is_enough(hits: int) -> bool:
        lower, upper = _binomial_tails(hits, count, p)
        # A chance that is met exactly must not be missed by a rounding error.
        return lower >= chance * (1 - 1e-13) if chance <= 0.5 else upper <= (1 - chance) * (1 + 1e-13)

    return count if chance == 1 and p else bisect_left(range(count), True, key=is_enough)


@builtin("NEGBINOM.DIST", "nnnb")
def negative_binomial(failures: float, successes: float, p: float, cumulative: bool) -> float:
    misses, hits = _count(failures), _count(successes)
    require(hits >= 1 and 0 <= p <= 1)
    if cumulative:
        return _binomial_tails(hits - 1, hits + misses, p).upper
    return p * _binomial_chance(hits - 1, hits + misses - 1, p)


define("NEGBINOMDIST", "nnn", lambda failures, successes, p: negative_binomial(failures, successes, p, False))


@builtin("HYPGEOM.DIST", "nnnnb")
def hypergeometric(hits: float, drawn: float, marked: float, population: float, cumulative: bool) -> float:
    hits, drawn, marked, population = map(_count, (hits, drawn, marked, population))
    require(max(drawn, marked) <= population and population)
    possible = range(max(0, drawn + marked - population), min(drawn, marked) + 1)
    counted = range(max(possible.start, 0 if cumulative else hits), min(possible.stop, hits + 1))
    if len(counted) == len(possible):
        return 1.0
    if population <= 10 * _FEW_TRIALS:
        ways = sum(math.comb(marked, each) * math.comb(population - marked, drawn - each) for each in counted)
        return ways / math.comb(population, drawn)
    if len(counted) > _MOST_TERMS:
        raise CannotCompute(TOO_LARGE)
    term = partial(binomial_term, p=drawn / population, q=(population - drawn) / population)
    terms = (term(each, marked - each) * term(drawn - each, population - marked - drawn + each) for each in counted)
    return min(1.0, math.fsum(terms) / term(drawn, population - drawn))


define("HYPGEOMDIST", "nnnn", lambda hits, drawn, marked, whole: hypergeometric(hits, drawn, marked, whole, False))
