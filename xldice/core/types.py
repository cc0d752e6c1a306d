"""Static types: what can be known of a value before anything is rolled."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from xldice.core.records import Record


class Type(NamedTuple):
    """What a value can be. For a pool, it is what each of its dice can show.

    A record can always be 0 or the label of one of its fields, whatever `number` and `labels` say.
    """

    pool: bool = False
    number: bool = True
    labels: tuple[str, ...] = ()
    fields: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each field of a record as first written, with the labels that it can hold. Empty if it is never a record."""

    @property
    def is_symbolic(self) -> bool:
        return bool(self.labels or self.fields)

    @property
    def symbols(self) -> dict[str, tuple[str, ...]]:
        """Its fields, with each label counted as one."""
        return dict(self.fields) | {label: () for label in self.labels if label not in dict(self.fields)}

    def joined(self, other: "Type") -> "Type":
        """The type of a value that is of either type."""
        if self == other:
            return self
        fields: dict[str, tuple[str, ...]] = {}
        if self.fields or other.fields:
            for name, held in (*self.symbols.items(), *other.symbols.items()):
                fields[name] = tuple(dict.fromkeys(fields.get(name, ()) + held))
        labels = tuple(dict.fromkeys(self.labels + other.labels))
        return Type(self.pool or other.pool, self.number or other.number, labels, tuple(fields.items()))

    def as_pool(self) -> "Type":
        return POOL if self is NUMBER else self._replace(pool=True)

    def as_die(self) -> "Type":
        """One die of a pool of this type."""
        return NUMBER if self is POOL else self._replace(pool=False)

    def added(self) -> "Type":
        """The type of a sum or a multiple of any number of values of this type."""
        return Type(False, self.number, (), tuple(self.symbols.items())) if self.is_symbolic else NUMBER


NUMBER = Type()
POOL = Type(pool=True)
NOTHING = Type(number=False)
"""The bottom type. The dice of an empty pool have it, and so does a call that is still being checked."""


def of_outcomes(outcomes: Iterable[Any]) -> Type:
    """The narrowest type that holds all these outcomes."""
    distinct = dict.fromkeys(outcomes)
    labels = tuple(outcome for outcome in distinct if type(outcome) is str)
    records = [outcome for outcome in distinct if type(outcome) is Record]
    if not labels and not records:
        return NUMBER
    names = [name for x in distinct for name in (x.fields if type(x) is Record else [x] if type(x) is str else ())]
    fields = tuple(dict.fromkeys(names, ()).items()) if records else ()
    return Type(False, len(labels) + len(records) < len(distinct), labels, fields)


def either(types: Iterable[Type]) -> Type:
    """The type of a value that has any one of these types."""
    result = NOTHING
    for each in types:
        result = each if result is NOTHING else result.joined(each)
    return result
