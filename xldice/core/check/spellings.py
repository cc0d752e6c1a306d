"""One spelling for each label, symbol and field of a roll, and the nearest to one that is misspelt."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from xldice.core import records
from xldice.core.numbers import Rational


def loosely(name: str) -> str:
    """A name as it is compared, so that `Lightning Bolt` and `lightning_bolt` are one field."""
    return "_".join(name.casefold().replace("-", " ").replace("_", " ").split())


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that a misspelt one most likely means, or None."""
    spellings = {loosely(each): each for each in known}
    # Short names with two letters swapped have little in common by difflib's measure.
    swapped = [each for each in spellings if sorted(each) == sorted(loosely(name))]
    found = swapped or get_close_matches(loosely(name), spellings, 1, 0.65)
    return spellings[found[0]] if found else None


def record_text(typed: str, fields: Sequence[str]) -> str | None:
    """The text of the record that a user typed: "2 hit + surge" for "Surge, hit, hit". None if it has other fields."""
    spellings = {loosely(name): name for name in fields}
    counts: dict[str, Rational] = {}
    for name, count in [(typed, 1)] if loosely(typed) in spellings else records.symbols_in(typed):
        if (field := spellings.get(loosely(name))) is None:
            return None
        counts[field] = counts.get(field, 0) + count
    return records.text(records.record(counts), {name: place for place, name in enumerate(fields)})


class Spellings:
    """The labels and fields of one roll. Letter case means nothing, so each keeps the spelling that it first had."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._loose: dict[str, str] = {}
        self._fields: set[str] = set()

    def all(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._labels.values()))

    def label(self, text: str) -> str:
        """Notes a label, and gives its spelling."""
        if (folded := text.casefold()) not in self._labels:
            first = self._loose.setdefault(loose := loosely(text), text)
            self._labels[folded] = first if loose in self._fields else text
        return self._labels[folded]

    def field(self, name: str) -> str:
        """As `label`, for a field or a symbol, in which spaces, hyphens and underscores are alike too."""
        self._fields.add(loosely(name))
        return self.label(name)

    def known(self, text: str) -> str | None:
        """The label that a text is, if the roll has it or all of its symbols."""
        if found := self._labels.get(text.casefold()):
            return found
        is_record = self._loose and all(loosely(name) in self._loose for name, _ in records.symbols_in(text))
        return text if is_record else None
