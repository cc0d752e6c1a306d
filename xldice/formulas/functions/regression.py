"""Statistics of paired numbers: covariance, least squares and significance tests."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xldice.errors import BadValue, DiceError, DivisionByZero, NotFound
from xldice.formulas.book import CannotCompute, Rows
from xldice.formulas.functions.arrays import from_numbers
from xldice.formulas.functions.registry import builtin, define, require
from xldice.formulas.functions.special import f_tails, gamma_tails, normal_cdf
from xldice.formulas.functions.statistics import deviation, deviations, mean, numbers_in, sum_of_squares, variance
from xldice.formulas.operands import Array, propagate
from xldice.formulas.operators import divide

Matrix = NDArray[np.float64]


def _paired(first: Array, second: Array) -> tuple[list[float], list[float]]:
    """The pairs of cells in which both are numbers."""
    propagate(first.first_error or second.first_error)
    if len(first.cells) != len(second.cells):
        raise NotFound("its two arrays differ in size")
    cells = zip(*(numbers_in(each) if each.is_direct else each.cells for each in (first, second)), strict=True)
    pairs = [(x, y) for x, y in cells if isinstance(x, float) and isinstance(y, float)]
    return [x for x, _ in pairs], [y for _, y in pairs]


def _sum_over_pairs(term: Callable[[float, float], float], first: Array, second: Array) -> float:
    return math.fsum(map(term, *_paired(first, second)))


define("SUMX2MY2", "aa", partial(_sum_over_pairs, lambda x, y: (x - y) * (x + y)))
define("SUMX2PY2", "aa", partial(_sum_over_pairs, lambda x, y: x * x + y * y))
define("SUMXMY2", "aa", partial(_sum_over_pairs, lambda x, y: (x - y) ** 2))


def _co_deviation(xs: list[float], ys: list[float]) -> float:
    return math.fsum(x * y for x, y in zip(deviations(xs), deviations(ys), strict=True))


def _covariance(first: Array, second: Array, *, sample: bool) -> float:
    xs, ys = _paired(first, second)
    return divide(_co_deviation(xs, ys), len(xs) - sample)


define("COVAR COVARIANCE.P", "aa", partial(_covariance, sample=False))
define("COVARIANCE.S", "aa", partial(_covariance, sample=True))


@builtin("CORREL PEARSON", "aa")
def correlation(first: Array, second: Array) -> float:
    xs, ys = _paired(first, second)
    spreads = math.sqrt(_co_deviation(xs, xs)) * math.sqrt(_co_deviation(ys, ys))
    return max(-1.0, min(1.0, divide(_co_deviation(xs, ys), spreads)))


@builtin("SLOPE", "aa")
def slope(known_y: Array, known_x: Array) -> float:
    ys, xs = _paired(known_y, known_x)
    return divide(_co_deviation(xs, ys), _co_deviation(xs, xs))


@builtin("FORECAST FORECAST.LINEAR", "naa")
def forecast(x: float, known_y: Array, known_x: Array) -> float:
    ys, xs = _paired(known_y, known_x)
    return mean(ys) + slope(known_y, known_x) * (x - mean(xs))


@builtin("STEYX", "aa")
def steyx(known_y: Array, known_x: Array) -> float:
    (ys, xs), rise = _paired(known_y, known_x), slope(known_y, known_x)
    residuals = [y - rise * x for x, y in zip(deviations(xs), deviations(ys), strict=True)]
    return math.sqrt(divide(sum_of_squares(residuals), len(xs) - 2))


define("RSQ", "aa", lambda first, second: correlation(first, second) ** 2)
define("INTERCEPT", "aa", lambda known_y, known_x: forecast(0, known_y, known_x))


class _Fit(NamedTuple):
    x: Matrix
    """A row for each observation, and a column for each variable."""
    y: Matrix
    slopes: Matrix
    intercept: float
    inverse: Matrix
    """The pseudo-inverse of `x`, centred if there is an intercept."""


def _matrix(array: Array) -> Matrix:
    if len(array.numbers()) != len(array.cells):
        raise BadValue("a regression takes arrays that hold only numbers")
    return np.array(array.numbers()).reshape(array.shape)


def _fit(known_y: Array, known_x: Array | None, has_intercept: bool, logarithmic: bool) -> _Fit:
    y = _matrix(known_y).ravel()
    x = np.arange(1.0, len(y) + 1).reshape(known_y.shape) if known_x is None else _matrix(known_x)
    if x.shape == known_y.shape:
        x = x.reshape(-1, 1)
    elif known_y.shape == (1, x.shape[1]):
        x = x.T
    elif known_y.shape != (x.shape[0], 1):
        raise DiceError("a regression's x and y differ in size", "#REF!")
    if logarithmic:
        require(y.min() > 0)
        y = np.log(y)
    x_mean, y_mean = x.mean(axis=0) * has_intercept, mean(y.tolist()) * has_intercept
    scales = np.abs(x).max(axis=0)
    if not scales.all() or np.linalg.matrix_rank(scaled := (x - x_mean) / scales, 1e-10) < x.shape[1]:
        raise CannotCompute("its regression has no single answer: there are too few points, or variables that repeat")
    inverse = np.linalg.pinv(scaled) / scales[:, None]
    slopes = inverse @ (y - y_mean)
    return _Fit(x, y, slopes, float(y_mean - x_mean @ slopes), inverse)


def _linest(
    known_y: Array, known_x: Array | None = None, has_intercept: bool = True, full: bool = False, *, logarithmic: bool
) -> Array:
    fit = _fit(known_y, known_x, has_intercept, logarithmic)
    coefficients = [*fit.slopes[::-1].tolist(), fit.intercept]
    rows = from_numbers(list(map(math.exp, coefficients)) if logarithmic else coefficients, len(coefficients)).rows
    if full:
        rows += _fit_statistics(fit, has_intercept)
    padding = NotFound("the regression has no statistic for this cell")
    return Array.of_rows([row + [padding] * (len(coefficients) - len(row)) for row in rows])


def _fit_statistics(fit: _Fit, has_intercept: bool) -> Rows:
    count, variables = fit.x.shape
    freedom = count - variables - has_intercept
    residual = sum_of_squares((fit.y - fit.x @ fit.slopes - fit.intercept).tolist())
    total = sum_of_squares(deviations(fit.y.tolist()) if has_intercept else fit.y.tolist())
    if not freedom or not total:
        raise CannotCompute("its regression has too few points, or equal ones, to have statistics")
    # What is left of an exact fit is rounding error, and F would be 1 over it.
    residual = residual if residual > total * 1e-26 else 0.0
    error = math.sqrt(residual / freedom)
    explained = sum_of_squares((fit.x @ fit.slopes + fit.intercept - fit.y.mean() * has_intercept).tolist())
    errors = (error * np.linalg.norm(fit.inverse, axis=1))[::-1].tolist()
    if has_intercept:
        errors.append(error * math.sqrt(1 / count + sum_of_squares((fit.x.mean(axis=0) @ fit.inverse).tolist())))
    f = explained / variables / error**2 if error else DiceError("an exact fit has no F statistic", "#NUM!")
    return [errors, [min(1.0, explained / total), error], [f, float(freedom)], [explained, residual]]


def _trend(
    known_y: Array,
    known_x: Array | None = None,
    new_x: Array | None = None,
    has_intercept: bool = True,
    *,
    logarithmic: bool,
) -> Array:
    fit = _fit(known_y, known_x, has_intercept, logarithmic)
    x, width = fit.x, known_y.width
    if new_x is not None:
        x = _matrix(new_x)
        if len(fit.slopes) == 1:
            x, width = x.reshape(-1, 1), new_x.width
        elif width > 1:
            x, width = x.T, new_x.width
        if x.shape[1] != len(fit.slopes):
            raise DiceError("the new x has other variables than the known x", "#REF!")
    values = (x @ fit.slopes + fit.intercept).tolist()
    return from_numbers(list(map(math.exp, values)) if logarithmic else values, width)


define("LINEST", "aABb", partial(_linest, logarithmic=False))
define("LOGEST", "aABb", partial(_linest, logarithmic=True))
define("TREND", "aAAB", partial(_trend, logarithmic=False))
define("GROWTH", "aAAB", partial(_trend, logarithmic=True))


@builtin("CHISQ.TEST CHITEST", "aa")
def chi_square_test(actual: Array, expected: Array) -> float:
    seen, due = _paired(actual, expected)
    if actual.shape != expected.shape or len(actual.cells) == 1:
        raise NotFound("the test needs two arrays of one shape, with more than one cell")
    if len(seen) < len(actual.cells):
        raise CannotCompute("spreadsheet programs differ on a chi-square test of cells that are not all numbers")
    statistic = math.fsum(divide((count - each) ** 2, each) for count, each in zip(seen, due, strict=True))
    require(min(due) > 0)
    return gamma_tails(max(actual.height - 1, 1) * max(actual.width - 1, 1) / 2, statistic / 2).upper


@builtin("F.TEST FTEST", "aa")
def f_test(first: Array, second: Array) -> float:
    xs, ys = numbers_in(first), numbers_in(second)
    if not (variance(xs) and variance(ys)):
        raise DivisionByZero("the numbers of one array are all equal")
    return min(1.0, 2 * min(f_tails(variance(xs) / variance(ys), len(xs) - 1, len(ys) - 1)))


@builtin("Z.TEST ZTEST", "anN")
def z_test(array: Array, centre: float, spread: float | None = None) -> float:
    if not (numbers := numbers_in(array)):
        raise NotFound("the test has no numbers")
    require(spread is None or spread > 0)
    error = (deviation(numbers) if spread is None else spread) / math.sqrt(len(numbers))
    return normal_cdf(divide(centre - mean(numbers), error))
