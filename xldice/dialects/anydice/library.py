"""AnyDice's built-in functions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from xldice import budget
from xldice.dialects.anydice import dice, values
from xldice.dialects.anydice.arithmetic import ON_NUMBERS
from xldice.dialects.anydice.dice import EMPTY, Die
from xldice.dialects.anydice.syntax import Signature
from xldice.dialects.anydice.values import Numbers, Value


@dataclass
class Settings:
    """What a `set` statement can change."""

    highest_first: bool = True
    explode_depth: int = 2
    function_depth: int = 10


class Builtin(NamedTuple):
    """A built-in function."""

    types: str
    """A letter for each parameter, as in `syntax.Definition`. With ?, it takes a die whole, and not roll by roll."""
    meaning: Callable[..., Value]
    """Takes the settings, then the arguments."""


def _as_number(value: Value) -> Value:
    """A sequence in place of a number makes the result a die, as it does in a program's own functions."""
    return values.as_die(value) if isinstance(value, tuple) else value


def _count(_: Settings, wanted: Numbers, among: Value) -> Value:
    if isinstance(among, Die):
        if among.is_empty:
            return EMPTY
        return values.bounded(dice.Counted(wanted, among)) if wanted else values.as_die(0)
    if isinstance(among, int):
        return wanted.count(among)
    if len(wanted) * len(among) > 100:
        budget.spend(len(wanted) * len(among) * 15)
    return sum(map(among.count, wanted))


def _contains(settings: Settings, among: Value, wanted: int) -> Value:
    return values.binary(">", _count(settings, (wanted,), among), 0)


def _highest_or_lowest(which: str, _: Settings, left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return ON_NUMBERS[which](left, right)
    return values.binary(which, _as_number(left), _as_number(right))


def _keep(which: str, _: Settings, number: int, *groups: Die) -> Value:
    """The total of the highest, middle or lowest `number` dice of some pools."""
    groups = tuple(group for group in groups if not group.is_empty)
    if not groups:
        return EMPTY if number > 0 or which == "middle" else values.as_die(0)
    count = sum([group.count for group in groups])
    number = max(0, min(number, count))
    skipped = {"highest": 0, "middle": (count - number) // 2, "lowest": count - number}[which]
    return values.ranked(range(skipped, skipped + number), *groups)


def _explode(settings: Settings, die: Die) -> Value:
    return EMPTY if die.is_empty else values.bounded(dice.Exploded(die, settings.explode_depth))


def _maximum(_: Settings, die: Die) -> Value:
    return 0 if die.is_empty else int(die.count * die.single_die.odds.outcomes[-1])


def _sort(settings: Settings, value: Value) -> Value:
    """Each roll of a die gives a sequence, which is then added up, so its order is lost."""
    if isinstance(value, Die):
        return values.single(value)
    budget.spend(len(numbers := values.elements(value)) * 100)
    return tuple(sorted(numbers, reverse=settings.highest_first))


def _reverse(_: Settings, value: Value) -> Value:
    return values.single(value) if isinstance(value, Die) else tuple(values.elements(value))[::-1] or 0


_BY_WORDS = {
    "absolute _": Builtin("?", lambda _, value: values.unary("absolute", _as_number(value))),
    "_ contains _": Builtin("?n", _contains),
    "count _ in _": Builtin("s?", _count),
    "explode _": Builtin("d", _explode),
    "maximum of _": Builtin("d", _maximum),
    "middle _ of _": Builtin("nd", partial(_keep, "middle")),
    "reverse _": Builtin("?", _reverse),
    "sort _": Builtin("?", _sort),
    **{f"{which} of _ and _": Builtin("??", partial(_highest_or_lowest, which)) for which in ("highest", "lowest")},
    **{
        f"{which} _ of _{' and _' * more}": Builtin("nd" + "d" * more, partial(_keep, which))
        for which in ("highest", "lowest")
        for more in range(3)
    },
}
LIBRARY: dict[Signature, Builtin] = {
    tuple(None if word == "_" else word for word in words.split()): builtin for words, builtin in _BY_WORDS.items()
}
