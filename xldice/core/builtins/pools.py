"""Functions that make pools, and that read them."""

import operator
from collections import Counter
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from xldice import budget
from xldice.core import values
from xldice.core.builtin import (
    ORDERED,
    POOL,
    TEST,
    VALUE,
    Builtin,
    Ranked,
    Scored,
    Shape,
    Slice,
    Stepped,
    builtin,
    whole,
)
from xldice.core.builtins.maths import FRACTION_WORK, OPERATORS
from xldice.core.numbers import Rational, plain
from xldice.core.records import SYMBOLIC
from xldice.core.values import Hand, Test, Value
from xldice.errors import BadValue

_FACE = Scored(lambda face: face)


@builtin(
    "sum", POOL, usage="sum(pool)", words="the total of {0}", example=("sum(3d6)", 10.5), by_face=_FACE, gathers=True
)
def summed(dice: Hand) -> Value:
    """The total."""
    if dice and type(dice[0]) in SYMBOLIC:
        added: Value = reduce(OPERATORS["+"], dice)
        return added
    result = sum(dice)
    if type(result) is not int:
        budget.spend(len(dice) * FRACTION_WORK)
    return plain(result)


total = builtin("total", POOL, by_face=_FACE)(summed.meaning)
"""An implicit `sum`: the checker puts it around a pool that stands where one outcome is needed."""
SUMS = (total, summed)


@builtin("totals", VALUE, gives=Shape.POOL, words="{all}", repeats=True)
def totals(*outcomes: Value) -> Hand:
    """`{a, b}`: a pool with one die for each outcome."""
    return values.hand(outcomes)


single = builtin("single", VALUE, gives=Shape.POOL)(totals.meaning)
"""An implicit pool of one: the checker puts it around an outcome that stands where a pool is needed."""


def _is_number(face: Value) -> bool:
    if type(face) in SYMBOLIC:
        raise BadValue(
            f"symbols have no order, but a die that is kept, dropped or ranked can show {values.shown(face)}"
        )
    return True


@builtin("numbers", POOL, gives=Shape.POOL, words="{0}", by_face=Scored(_is_number))
def numbers(dice: Hand) -> Hand:
    """An implicit guard around a pool that must be ordered. It refuses a symbol, and otherwise gives the pool."""
    return dice if not dice or _is_number(dice[0]) else ()


@builtin("number", VALUE, words="{0}")
def one_number(outcome: Value) -> Value:
    """The guard of `numbers`, for one outcome in braces."""
    return values.number(outcome, "a pool that is kept, dropped or ranked")


@builtin(
    "count",
    POOL,
    TEST,
    gives=Shape.COUNT,
    usage="count(pool, test)",
    words="how many of {0} are {1}",
    example=("count(5d10, >=8)", 1.5),
    by_face=Scored(lambda face, test: int(test.passes(face))),
)
def count(dice: Hand, test: Test) -> int:
    """How many dice pass. The test's number is rolled once, for all of them."""
    return sum(map(test.passes, dice))


@builtin(
    "max",
    ORDERED,
    usage="max(pool)",
    words="the highest of {0}",
    example=("max(2d6, d12)", 1223 / 144),
    by_face=Ranked(lambda: Slice(True, 0, 1)),
    gathers=True,
)
def highest(dice: Hand) -> Any:
    """The highest die, or 0 if there is none. With several arguments, the highest total."""
    return dice[0] if dice else 0


@builtin(
    "min",
    ORDERED,
    usage="min(pool)",
    words="the lowest of {0}",
    example=("min(3d6)", 49 / 24),
    by_face=Ranked(lambda: Slice(False, 0, 1)),
    gathers=True,
)
def lowest(dice: Hand) -> Any:
    """The lowest die, or 0 if there is none. With several arguments, the lowest total."""
    return dice[-1] if dice else 0


@builtin(
    "match",
    POOL,
    gives=Shape.COUNT,
    usage="match(pool)",
    words="the size of the largest set alike among {0}",
    example=("match(5d6)", 925 / 432),
    by_face=Stepped(lambda showing: showing, peak=True),
)
def match(dice: Hand) -> int:
    """The size of the largest set alike."""
    # A Counter costs more to make than a small hand does to count.
    return max(map(dice.count, dice)) if 0 < len(dice) < 10 else max(Counter(dice).values(), default=0)


@builtin(
    "sets",
    POOL,
    whole("the size of a set", 1),
    gives=Shape.COUNT,
    usage="sets(pool, size)",
    words="how many faces show at least {1} times among {0}",
    example=("sets(5d6, 2)", 763 / 648),
    by_face=Stepped(lambda showing, size: showing >= size),
)
def sets(dice: Hand, size: int) -> int:
    """How many faces show at least so many times."""
    return sum([times >= size for times in Counter(dice).values()])


def whole_face(face: Rational) -> int:
    """The face, if it is a whole number, as a straight needs."""
    if not isinstance(face, int):
        raise BadValue(f"run needs whole faces, but a die can show {values.shown(face)}")
    return face


def _run_step(length: Any, showing: Any) -> tuple[Any, Any]:
    """The length of the straight that ends on this face, as both the amount and the number to carry."""
    length = (length + 1) * (showing > 0)
    return length, length


@builtin(
    "run",
    ORDERED,
    gives=Shape.COUNT,
    usage="run(pool)",
    words="the length of the longest straight among {0}",
    example=("run(5d6)", 1087 / 432),
    by_face=Stepped(_run_step, peak=True, carries=True, straight=True),
)
def run(dice: Hand) -> int:
    """The length of the longest straight."""
    longest = length = 0
    above = None
    for face in dict.fromkeys(map(whole_face, dice)):
        length = length + 1 if above == face + 1 else 1
        longest, above = max(longest, length), face
    return longest


@builtin(
    "pool",
    POOL,
    gives=Shape.POOL,
    usage="pool(a, b, ...)",
    words="a pool of {all}",
    example=("pool(2d6, d8)", 11.5),
    by_face=Stepped(lambda *showing: sum(showing)),
    repeats=True,
)
def merge(*hands: Hand) -> Hand:
    """All their dice in one pool. `pool()` is no dice."""
    return values.hand([die for dice in hands for die in dice])


def _wins_step(lead: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Gives the pairs won on a face, and our new lead in dice shown. Their die loses if its pair showed higher."""
    return np.minimum(np.maximum(lead, 0), theirs), lead + ours - theirs


@builtin(
    "wins",
    ORDERED,
    ORDERED,
    gives=Shape.COUNT,
    usage="wins(a, b)",
    words="how many pairs {0} win outright against {1}, matched from the highest down",
    example=("wins(3d6, 2d6)", 8391 / 7776),
    by_face=Stepped(_wins_step, carries=True, falling=True, staged=True),
)
def wins(ours: Hand, theirs: Hand) -> int:
    """With both sorted and paired from the top, the pairs that the first wins outright."""
    return sum(map(operator.gt, ours, theirs))


def _selection(rule: str, words: str, part: Callable[[int], Slice]) -> Builtin:
    many = whole("the number of dice to keep or drop", 0)
    declare = builtin(rule, ORDERED, many, gives=Shape.POOL, words=words, by_face=Ranked(part))
    return declare(lambda dice, number: dice[slice(*part(number).ranks(len(dice)))])


SELECTIONS = {
    "kh": _selection("kh", "the highest {1} of {0}", lambda number: Slice(True, 0, number)),
    "kl": _selection("kl", "the lowest {1} of {0}", lambda number: Slice(False, 0, number)),
    "dh": _selection("dh", "all but the highest {1} of {0}", lambda number: Slice(True, number, None)),
    "dl": _selection("dl", "all but the lowest {1} of {0}", lambda number: Slice(False, number, None)),
}
