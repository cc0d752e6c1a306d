"""Records: outcomes with a number or a label in each of some fields.

Each has one form, so that equal outcomes are equal in Python. A field that is 0 is left out, the record with no field
is the number 0, and the record with 1 in its only field is that field's label.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from xldice.core.numbers import Rational, plain, written
from xldice.errors import BadValue

BLANK = "-"
"""The text of a face that shows nothing."""
_COUNTED = re.compile(r"(-?[0-9]{1,30}(?:\.[0-9]{1,30})?)(?: *[×*] *| *x +| +)(\S.*)")


class Record:
    """Made by `record`, and never changed."""

    __slots__ = ("_hash", "fields")

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self._hash = hash(frozenset(fields.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Record and self.fields == other.fields

    def __repr__(self) -> str:
        return f"Record({self.fields})"


SYMBOLIC = (str, Record)
"""The types of the outcomes that are no numbers."""


def record(fields: Mapping[str, Any]) -> Any:
    """The outcome that has these fields."""
    kept = {name: value for name, value in fields.items() if value != 0}
    if len(kept) == 1 and 1 in kept.values():
        return next(iter(kept))
    return Record(kept) if kept else 0


def fields_of(outcome: Any) -> Mapping[str, Any]:
    """An outcome's fields by name. A label has one, and a number has none."""
    return outcome.fields if type(outcome) is Record else {outcome: 1} if type(outcome) is str else {}


def rank(outcome: Any) -> tuple[Any, ...]:
    """A key that sorts any outcomes, or hands of them: numbers, then labels, then records."""
    if type(outcome) is Record:
        return 2, sorted([(name, rank(value)) for name, value in outcome.fields.items()])
    if type(outcome) is tuple:
        return 3, [rank(die) for die in outcome]
    return int(type(outcome) is str), outcome


def magnitude(outcome: Any) -> float:
    """How far a number is from 0. The fields of a record add up, and so do the dice of a hand, each as at least 1."""
    if type(outcome) is tuple:
        return sum([max(1.0, magnitude(die)) for die in outcome])
    if type(outcome) is Record:
        return sum(map(magnitude, outcome.fields.values()))
    return 1.0 if type(outcome) is str else float(abs(outcome))


def shows(face: Any, symbols: Any) -> bool:
    """Whether a face has at least the symbols of a label or a record."""
    own = fields_of(face)
    return all(
        own.get(name, 0) == wanted if str in (type(wanted), type(own.get(name))) else own.get(name, 0) >= wanted
        for name, wanted in fields_of(symbols).items()
    )


def text(outcome: Any, order: Mapping[str, int] | None = None) -> str:
    """A label or a record as a face is written: "2 hit + surge". `order` gives each field its place."""
    fields = fields_of(outcome)
    parts = [
        f"{name}: {value}" if type(value) is str else name if value == 1 else f"{written(value)} {name}"
        for name in sorted(fields, key=order.__getitem__ if order else None)
        for value in [fields[name]]
    ]
    return " + ".join(parts) or BLANK


def symbols_in(face: str) -> list[tuple[str, Rational]]:
    """Each symbol in the text of a face, with its count."""
    parts = [" ".join(part.split()) for part in face.replace(",", "+").split("+")]
    if parts == [BLANK] or parts in (["–"], ["—"]):
        return []
    if not all(parts):
        return [(" ".join(face.split()), 1)]
    return [_with_count(part) for part in parts]


def _with_count(symbol: str) -> tuple[str, Rational]:
    """The name and the count in text such as "2 hit". With no count it is 1."""
    if not (found := _COUNTED.fullmatch(symbol)):
        return symbol, 1
    return found[2], plain(int(found[1]) if found[1].isdecimal() else Fraction(found[1]))


def in_rising_order(texts: Iterable[str], order: Sequence[str]) -> list[str]:
    """Sorts records, written as `text` writes them, by their first field in `order`, then by the next."""

    def key(shown: str) -> list[Any]:
        values: dict[str, Any] = {}
        for part in shown.split(" + "):
            (count, _, name), (field, _, label) = part.partition(" "), part.partition(": ")
            if part in places:
                values[part] = 1
            elif name in places and re.fullmatch(r"-?[0-9./]+", count):
                values[name] = Fraction(count)
            else:
                values[field] = label
        return [rank(values.get(name, 0)) for name in order]

    places = set(order)
    return sorted(texts, key=key)


def combined(operation: Callable[[Any, Any], Any], symbol: str, left: Any, right: Any) -> Any:
    """`+`, `-`, `*` or `/` where a side is a label or a record. `operation` is the same on numbers."""
    ours, theirs = fields_of(left), fields_of(right)
    if symbol in "+-" and (ours or left == 0) and (theirs or right == 0):
        result = dict(ours)
        for name, value in theirs.items():
            is_new = symbol == "+" and name not in result
            result[name] = value if is_new else operation(_count(result.get(name, 0)), _count(value))
        return record(result)
    if symbol in ("*", "/", "//") and not theirs:
        return record({name: operation(_count(value), right) for name, value in ours.items()})
    if symbol == "*" and not ours:
        return record({name: operation(left, _count(value)) for name, value in theirs.items()})
    raise not_a_number(left if ours else right, "arithmetic")


def _count(value: Any) -> Any:
    if type(value) is str:
        raise not_a_number(value, "arithmetic")
    return value


def not_a_number(outcome: Any, use: str) -> BadValue:
    """The refusal for a label or a record where a number is needed. `use` is what it was needed for."""
    if type(outcome) is str:
        return BadValue(f"the label '{outcome}' is no number, so it cannot be used in {use}")
    return BadValue(
        f"the record '{text(outcome)}' is no number, so it cannot be used in {use}: "
        f"take one field, as in .{spelt_as_field(min(outcome.fields))}"
    )


def spelt_as_field(symbol: str) -> str:
    """A symbol as it is written after a point: `lightning_bolt`, or in quotes if it is no name."""
    name = "_".join(symbol.lower().replace("-", " ").split())
    return name if name.isidentifier() else f"'{symbol}'"
