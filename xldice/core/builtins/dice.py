"""What shapes one die of a dice term: its faces, its modifiers, and their tests."""

from typing import Any

from xldice.core import values
from xldice.core.builtin import DIE, TEST, VALUE, Builtin, Parameter, Shape, builtin, number, whole
from xldice.core.builtins.maths import RELATIONS
from xldice.core.numbers import Rational
from xldice.core.records import SYMBOLIC
from xldice.core.values import Die, Modifier, Test, shown
from xldice.errors import Impossible


@builtin("sides", whole("the number of faces", 1), gives=Shape.DIE)
def sides(size: int) -> Die:
    return Die(size)


_SYMBOL_TESTS = {"=": "shows", "<>": "lacks"}


def _test(symbol: str) -> Builtin:
    target = VALUE if symbol in _SYMBOL_TESTS else number("a test of dice")
    declare = builtin(f"test {symbol}", target, gives=Shape.TEST, words=RELATIONS[symbol] + "{0}")
    return declare(lambda target: Test(_SYMBOL_TESTS[symbol] if type(target) in SYMBOLIC else symbol, target))


TESTS = {symbol: _test(symbol) for symbol in values.COMPARISONS}


@builtin("test between", number("a span"), number("a span"), gives=Shape.TEST, words="from {0} to {1}")
def between(low: Rational, high: Rational) -> Test:
    if low > high:
        raise Impossible(f"the span {shown(low)}..{shown(high)} holds nothing: write the lower number first")
    return Test("between", (low, high))


@builtin("test any", TEST, gives=Shape.TEST, words="{all}", repeats=True)
def any_of(*tests: Test) -> Test:
    return Test("any", tests)


@builtin("test none", TEST, gives=Shape.TEST, words="not {all}", repeats=True)
def none_of(*tests: Test) -> Test:
    return Test("none", tests)


def _modifier(rule: str, setting: Parameter, words: str) -> Builtin:
    def modified(die: Die, *settings: Any) -> Die:
        return Die(die.faces, (*die.modifiers, Modifier(rule, settings)))

    return builtin(f"die {rule}", DIE, setting, gives=Shape.DIE, words=words, repeats=True)(modified)


MODIFIERS = {
    "ro": _modifier("ro", TEST, "rerolling once a die that is {}"),
    "rr": _modifier("rr", TEST, "rerolling a die as long as it is {}"),
    "min": _modifier("min", number("min"), "raising any lower face to {}"),
    "max": _modifier("max", number("max"), "lowering any higher face to {}"),
    "!": _modifier("!", TEST, "adding another die for each that shows {}"),
    "!!": _modifier("!!", TEST, "rolling again and adding into the same die whenever it shows {}"),
    "!p": _modifier("!p", TEST, "adding another die, which counts one less, for each that shows {}"),
}


@builtin(
    "die explode",
    DIE,
    TEST,
    whole("the most dice that an explosion adds", 0),
    gives=Shape.DIE,
    words="adding another die for each that shows {}, but at most {} for each die thrown",
)
def capped(die: Die, test: Test, most: int) -> Die:
    return Die(die.faces, (*die.modifiers, Modifier("explode", (test, most))))


REROLLS = (MODIFIERS["ro"], MODIFIERS["rr"])
EXPLOSIONS = (MODIFIERS["!"], MODIFIERS["!!"], MODIFIERS["!p"], capped)
