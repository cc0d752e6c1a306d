"""Totals, averages, spreads and ranks of one list of numbers."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from decimal import ROUND_DOWN
from functools import partial

from xldice.errors import DiceError, DivisionByZero, NotFound
from xldice.formulas.coercion import number_in_text, to_15_digits, to_number
from xldice.formulas.functions.arithmetic import rounded
from xldice.formulas.functions.registry import builtin, define, require
from xldice.formulas.operands import Array, propagate
from xldice.formulas.operators import divide

Statistic = Callable[[list[float]], float]


def numbers_in(*arrays: Array) -> list[float]:
    """Text, logical values and blanks in a range are skipped. A value given directly is made a number."""
    lists = [[to_number(array.cells[0])] if array.is_direct else array.numbers() for array in arrays]
    return lists[0] if len(lists) == 1 else [each for numbers in lists for each in numbers]


def _values_in(*arrays: Array) -> list[float]:
    """For AVERAGEA and its kin: text in a range is 0, and TRUE is 1."""
    return [
        0.0 if isinstance(cell, str) and not array.is_direct else to_number(cell)
        for array in arrays
        for cell in array.cells
        if cell is not None or array.is_direct
    ]


def _ascending(array: Array) -> list[float]:
    return array.cached("ascending", lambda: sorted(numbers_in(array)))


def _ascending_as_shown(array: Array) -> list[float]:
    return array.cached("ascending as shown", lambda: list(map(to_15_digits, _ascending(array))))


def mean(numbers: list[float]) -> float:
    if not numbers:
        raise DivisionByZero("it has no number to average")
    # Equal numbers must have exactly their own mean, or their spread would not be 0.
    return float(numbers[0]) if min(numbers) == max(numbers) else math.fsum(numbers) / len(numbers)


def deviations(numbers: list[float]) -> list[float]:
    centre = mean(numbers)
    return [each - centre for each in numbers]


def sum_of_squares(numbers: list[float]) -> float:
    return math.fsum(each * each for each in numbers)


def variance(numbers: list[float], *, sample: bool = True) -> float:
    return divide(sum_of_squares(deviations(numbers)), len(numbers) - sample)


def deviation(numbers: list[float], *, sample: bool = True) -> float:
    return math.sqrt(variance(numbers, sample=sample))


def _some(numbers: list[float]) -> list[float]:
    require(numbers)
    return numbers


def _positive(numbers: list[float]) -> list[float]:
    require(numbers and min(numbers) > 0)
    return numbers


def _standard_moment(numbers: list[float], order: int, *, sample: bool = True) -> float:
    if len(numbers) < order:
        raise DivisionByZero(f"it needs at least {order} numbers")
    spread = deviation(numbers, sample=sample)
    return math.fsum(divide(each, spread) ** order for each in deviations(numbers))


def _skew(numbers: list[float]) -> float:
    n = len(numbers)
    return _standard_moment(numbers, 3) * n / ((n - 1) * (n - 2))


def _kurtosis(numbers: list[float]) -> float:
    n = len(numbers)
    return (_standard_moment(numbers, 4) * n * (n + 1) / (n - 1) - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))


def _between(ascending: list[float], position: float) -> float:
    """Interpolates at a position counted from 0."""
    position = to_15_digits(position)
    require(0 <= position <= len(ascending) - 1)
    low, share = ascending[int(position)], position % 1
    return low + share * (ascending[int(position) + 1] - low) if share else low


def _modes(numbers: list[float]) -> list[float]:
    """In the order that they first appear."""
    counts = Counter(numbers)
    if (most := max(counts.values(), default=0)) < 2:
        raise NotFound("no number appears twice")
    return [each for each, count in counts.items() if count == most]


def _of_numbers(read: Callable[..., list[float]], statistic: Statistic, *arrays: Array) -> float:
    if len(arrays) == 1:
        return arrays[0].cached((read, statistic), lambda: statistic(read(*arrays)))
    return statistic(read(*arrays))


_STATISTICS: list[tuple[str, str, Statistic]] = [
    # The names, the name of the form that counts text and logical values, and the statistic.
    ("SUM", "", math.fsum),
    ("SUMSQ", "", sum_of_squares),
    ("PRODUCT", "", lambda numbers: math.prod(numbers) if numbers and 0 not in numbers else 0.0),
    ("AVERAGE", "AVERAGEA", mean),
    ("MAX", "MAXA", partial(max, default=0.0)),
    ("MIN", "MINA", partial(min, default=0.0)),
    ("MEDIAN", "", lambda numbers: _between(sorted(numbers), (len(numbers) - 1) / 2)),
    ("GEOMEAN", "", lambda numbers: math.exp(mean(list(map(math.log, _positive(numbers)))))),
    ("HARMEAN", "", lambda numbers: 1 / mean([1 / each for each in _positive(numbers)])),
    ("AVEDEV", "", lambda numbers: mean(list(map(abs, deviations(_some(numbers)))))),
    ("DEVSQ", "", lambda numbers: sum_of_squares(deviations(_some(numbers)))),
    ("VAR VAR.S", "VARA", variance),
    ("VARP VAR.P", "VARPA", partial(variance, sample=False)),
    ("STDEV STDEV.S", "STDEVA", deviation),
    ("STDEVP STDEV.P", "STDEVPA", partial(deviation, sample=False)),
    ("SKEW", "", _skew),
    ("SKEW.P", "", lambda numbers: _standard_moment(numbers, 3, sample=False) / len(numbers)),
    ("KURT", "", _kurtosis),
]
for _names, _with_text, _statistic in _STATISTICS:
    define(_names, "|r", partial(_of_numbers, numbers_in, _statistic))
    define(_with_text, "|r", partial(_of_numbers, _values_in, _statistic))
define("MODE MODE.SNGL", "|a", lambda *arrays: _modes(numbers_in(*arrays))[0])
define("MODE.MULT", "|a", lambda *arrays: Array(_modes(numbers_in(*arrays))))


@builtin("COUNT", "|r")
def count(*arrays: Array) -> int:
    def counted(array: Array) -> int:
        if not array.is_direct:
            return sum(isinstance(cell, float) for cell in array.cells)
        value = array.cells[0]
        return number_in_text(value) is not None if isinstance(value, str) else not isinstance(value, DiceError)

    return sum(array.cached("count", partial(counted, array)) for array in arrays)


define(
    "COUNTA", "|r", lambda *arrays: sum(each.is_direct or len(each.cells) - each.cells.count(None) for each in arrays)
)


def _nth(array: Array, rank: float, *, largest: bool) -> float:
    ascending, rank = _ascending(array), to_15_digits(rank)
    require(1 <= rank <= len(ascending))
    # Excel takes a fraction of a rank towards the smaller number.
    return ascending[-math.ceil(rank) if largest else int(rank) - 1]


define("LARGE", "an", partial(_nth, largest=True))
define("SMALL", "an", partial(_nth, largest=False))


@builtin("PERCENTILE PERCENTILE.INC", "an")
def percentile(array: Array, share: float) -> float:
    ascending = _ascending(array)
    require(ascending and 0 <= share <= 1)
    return _between(ascending, share * (len(ascending) - 1))


@builtin("PERCENTILE.EXC", "an")
def percentile_exclusive(array: Array, share: float) -> float:
    ascending = _ascending(array)
    return _between(ascending, to_15_digits(share * (len(ascending) + 1)) - 1)


define("QUARTILE QUARTILE.INC", "an", lambda array, quarter: percentile(array, quarter // 1 / 4))
define("QUARTILE.EXC", "an", lambda array, quarter: percentile_exclusive(array, quarter // 1 / 4))


def _percent_rank(array: Array, x: float, digits: int = 3, *, exclusive: bool) -> float:
    ascending, x = _ascending_as_shown(array), to_15_digits(x)
    require(ascending and digits >= 1)
    if not ascending[0] <= x <= ascending[-1]:
        raise NotFound("the number is outside those that it is ranked among")
    at = bisect_left(ascending, x)
    below = at if ascending[at] == x else at - (ascending[at] - x) / (ascending[at] - ascending[at - 1])
    if len(ascending) == 1:
        return 1.0
    share = (below + 1) / (len(ascending) + 1) if exclusive else below / (len(ascending) - 1)
    return rounded(share, digits, mode=ROUND_DOWN)


define("PERCENTRANK PERCENTRANK.INC", "anI", partial(_percent_rank, exclusive=False))
define("PERCENTRANK.EXC", "anI", partial(_percent_rank, exclusive=True))


def _rank(x: float, array: Array, upwards: bool = False, *, average: bool) -> float:
    propagate(array.cells[0] if array.is_direct else None)
    # The #N/A that pads a table does not spoil the ranks of its numbers.
    ascending = array.cached(
        "ranked", lambda: sorted(to_15_digits(cell) for cell in array.cells if isinstance(cell, float))
    )
    below, up_to = bisect_left(ascending, to_15_digits(x)), bisect_right(ascending, to_15_digits(x))
    if below == up_to:
        raise NotFound("the number is not among those that it is ranked in")
    return (below if upwards else len(ascending) - up_to) + 1 + ((up_to - below - 1) / 2 if average else 0)


define("RANK RANK.EQ", "nab", partial(_rank, average=False))
define("RANK.AVG", "nab", partial(_rank, average=True))


@builtin("TRIMMEAN", "an")
def trimmean(array: Array, share: float) -> float:
    ascending = _ascending(array)
    require(ascending and 0 <= share < 1)
    dropped = int(to_15_digits(len(ascending) * share / 2))
    return mean(ascending[dropped : len(ascending) - dropped])


@builtin("FREQUENCY", "aa")
def frequency(data: Array, bins: Array) -> Array:
    """The counts are in the order of the bins, which need not be sorted."""
    numbers, tops = data.numbers(), bins.numbers() or [0.0]
    ascending, order = sorted(tops), [*sorted(range(len(tops)), key=tops.__getitem__), len(tops)]
    counts = Counter(order[bisect_left(ascending, each)] for each in numbers)
    return Array([float(counts[at]) for at in range(len(order))])


@builtin("STANDARDIZE", "nnn")
def standardize(x: float, centre: float, spread: float) -> float:
    require(spread > 0)
    return (x - centre) / spread
