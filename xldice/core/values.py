"""The values that a roll works with: outcomes, hands of dice, and the tests, dice and tables that shape them."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from xldice.core import records
from xldice.core.numbers import Rational, written
from xldice.core.records import SYMBOLIC, Record, not_a_number
from xldice.errors import BadValue, Impossible

Outcome = Rational | str
"""What a whole roll gives. Text is a label, and a checked roll spells each label one way."""
Value = Outcome | Record
"""What a part of a roll gives, or one die of a pool."""
Hand = tuple[Any, ...]
"""The outcomes of a pool's dice, highest first. Any records and labels come before the numbers."""

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def shown(outcome: Value | Hand) -> str:
    """An outcome or a hand as a reason or an explanation names it."""
    if isinstance(outcome, tuple):
        return "{" + ", ".join([*map(shown, outcome[:12]), *["..."] * (len(outcome) > 12)]) + "}"
    return f"'{records.text(outcome)}'" if isinstance(outcome, SYMBOLIC) else written(outcome)


def in_order(outcomes: Iterable[Any], *, reverse: bool = False) -> list[Any]:
    """Outcomes or hands, sorted as `records.rank` sorts them."""
    listed = list(outcomes)
    try:
        return sorted(listed, reverse=reverse)
    except TypeError:
        return sorted(listed, reverse=reverse, key=records.rank)


def hand(dice: Iterable[Value]) -> Hand:
    return tuple(in_order(dice, reverse=True))


def number(outcome: Value, use: str) -> Rational:
    """The outcome, if it is a number. `use` is what it is wanted for, as the refusal words it."""
    if isinstance(outcome, SYMBOLIC):
        raise not_a_number(outcome, use)
    return outcome


def whole(outcome: Value, what: str, least: int) -> int:
    """The outcome, if it is a whole number of at least `least`. `what` names it in the refusal."""
    if not isinstance(outcome, int):
        raise BadValue(f"{what} must be a whole number, but it can be {shown(outcome)}")
    if outcome < least:
        raise Impossible(f"{what} must be at least {least}, but it can be {outcome:.15g}")
    return outcome


class Test(NamedTuple):
    """What a die must show to be counted, rerolled or exploded."""

    comparison: str
    """One of `COMPARISONS` if the target is a number. Else "shows" or "lacks" with a label or a record, "between" with
    a low and a high, or "any" or "none" with other tests."""
    target: Any

    def passes(self, face: Value) -> bool:
        comparison, target = self
        if comparison in ("shows", "lacks"):
            return records.shows(face, target) == (comparison == "shows")
        if comparison in ("any", "none"):
            return any(test.passes(face) for test in target) == (comparison == "any")
        if type(face) in SYMBOLIC:
            return comparison == "<>"
        return bool(
            target[0] <= face <= target[1] if comparison == "between" else COMPARISONS[comparison](face, target)
        )


class _Rows:
    """A long constant. It is part of cache keys, so its hash is worked out once."""

    __slots__ = ("_hash", "rows")

    def __init__(self, rows: Iterable[tuple[Any, Any]]) -> None:
        self.rows = tuple(rows)
        self._hash = hash(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self._hash == other._hash and self.rows == other.rows)


class Faces(_Rows):
    """Rows of face and weight: distinct faces in rising order, each with a weight above 0."""

    __slots__ = ()

    @classmethod
    def merged(cls, weighted: Iterable[tuple[Value, Rational]]) -> "Faces":
        """Takes faces and weights in any order. The weights of a repeated face are added."""
        weights: dict[Value, Rational] = {}
        for face, weight in weighted:
            if weight < 0:
                raise Impossible(f"the face {shown(face)} has the weight {float(weight):g}: weights cannot be negative")
            if weight:
                weights[face] = weights.get(face, 0) + weight
        if not weights:
            raise Impossible("the die has no face with a weight above 0")
        return cls(
            (face, int(weights[face]) if weights[face] % 1 == 0 else weights[face]) for face in in_order(weights)
        )


class Modifier(NamedTuple):
    rule: str
    """As it is written after a die: ro, rr, min, max, !, !! or !p. Or it is "explode", which has a limit."""
    settings: tuple[Any, ...]
    """A reroll's tests, a clamp's bound, or an explosion's test. With no test, the highest face explodes.

    Those of "explode" are its test, and the most dice that one die adds.
    """


class Die(NamedTuple):
    """One die of a dice term, once the numbers that shape it are known."""

    faces: int | Faces
    """A number stands for the faces from 1 up to it."""
    modifiers: tuple[Modifier, ...] = ()
    """In the order in which they apply. An explosion can only be the last."""


class Table(_Rows):
    """Rows of key and result, with distinct keys. A label as a key is in lower case."""

    __slots__ = ("_results",)

    def __init__(self, results: Mapping[Outcome, Outcome]) -> None:
        super().__init__(results.items())
        self._results = dict(results)

    def get(self, key: Outcome) -> Outcome | None:
        return self._results.get(key.casefold() if type(key) is str else key)
