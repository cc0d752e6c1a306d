"""Functions that are made for one roll: those of records, for the fields as written, and those of its tables."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import Any

from xldice.core import records
from xldice.core.builtin import POOL, VALUE, Builtin, Parameter, Scored
from xldice.core.builtins.maths import OPERATORS
from xldice.core.records import Record, fields_of
from xldice.core.values import shown
from xldice.errors import BadValue


class Made(Builtin):
    """A built-in function that is made for one roll. Two of one class are equal if their keys are."""

    def __init__(self, key: Hashable, parameter: Parameter, meaning: Callable[..., Any], words: str = "") -> None:
        super().__init__(type(self).__name__.lower(), (parameter,), meaning)
        self.key, self.words, self._hash = key, words, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.key == other.key

    def __repr__(self) -> str:
        return f"{self.name} {self.key}"


def _in_words(name: str) -> str:
    return name.replace("{", "{{").replace("}", "}}")


def _one_field(value: Any) -> Any:
    if type(value) is Record:
        raise BadValue(f"a field holds a number or a label, but it can be the record '{records.text(value)}'")
    return value


def _no_number(outcome: Any) -> Any:
    if outcome != 0 and type(outcome) not in records.SYMBOLIC:
        raise BadValue(
            f"a record and the number {shown(outcome)} cannot be added: put the number in a field, as in (hit: 2)"
        )
    return outcome


no_number = Builtin("no number", (VALUE,), _no_number)
"""An implicit guard around what is added to a record. It refuses any number but 0."""
no_number.words = "{0}"


class Literal(Made):
    """`(hit: a, surge: b)`, from the value of each field."""

    def __init__(self, fields: Sequence[str]) -> None:
        self.fields = names = tuple(fields)
        parts = ", ".join(f"{_in_words(name)} {{{place}}}" for place, name in enumerate(names))
        super().__init__(
            names,
            VALUE._replace(check=_one_field),
            lambda *values: records.record(dict(zip(names, values, strict=True))),
            f"a record of {parts}",
        )


class Field(Made):
    """`r.hit`: one field of an outcome."""

    def __init__(self, field: str) -> None:
        self.field = field
        super().__init__(
            field, VALUE, lambda outcome: fields_of(outcome).get(field, 0), f"the {_in_words(field)} of {{0}}"
        )


class FieldTotal(Made):
    """`p.hit`: one field, added up over a pool. A die that shows a number adds nothing."""

    def __init__(self, field: str) -> None:
        self.field, score = field, Field(field).meaning
        super().__init__(
            field,
            POOL,
            lambda dice: reduce(OPERATORS["+"], map(score, dice), 0),
            f"the total {_in_words(field)} on {{0}}",
        )
        self.by_face = Scored(score)


class Line(Made):
    """Takes the keys of a printed table, and gives the index of their result."""

    def __init__(self, find: Callable[..., int], keys: int, results: int) -> None:
        named = " and ".join(f"{{{place}}}" for place in range(keys))
        super().__init__(find, VALUE, find, f"the result for {named} in a table of {results:,} different results")


class Text(Made):
    """A record as the text that a cell shows. The checker puts it around a roll whose outcome can be a record.

    Unless the roll `gives_numbers`, 0 is the record that shows nothing.
    """

    def __init__(self, fields: Sequence[str], *, gives_numbers: bool) -> None:
        self.fields, self.gives_numbers = tuple(fields), gives_numbers
        order = {name: place for place, name in enumerate(fields)}

        def as_text(outcome: Any) -> Any:
            is_record = type(outcome) is Record or (outcome == 0 and not gives_numbers)
            return records.text(outcome, order) if is_record else outcome

        super().__init__((self.fields, gives_numbers), VALUE, as_text, "{0}")
