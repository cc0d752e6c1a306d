"""The values of a call, as the checker asks for them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property

from xldice.catalogue import mentions, printed_results, ranges
from xldice.catalogue.cells import Cell, Grid, described, is_blank, number_or_none
from xldice.catalogue.mentions import Values, identity, template, template_or_none
from xldice.catalogue.record_keys import record_keys, rekeyed
from xldice.core.check.inputs import ParsedRule, PlacedError, PrintedTable, Shows
from xldice.core.numbers import Rational, plain
from xldice.core.source import Slip
from xldice.core.types import Type
from xldice.core.values import Outcome
from xldice.core.written import Slot, Template
from xldice.errors import BadValue, DiceError


class Cells:
    """The checker's `Inputs` for one call. It is a cache key: two are equal if they differ only in plain numbers."""

    def __init__(self, text: str, values: Values, beside: Iterable[str] = ()) -> None:
        """`beside` are further rolls that use the same values."""
        self._values, self.mentions = values, mentions.mentions([text, *beside], values)
        self.written = template(text, self.mentions.own)
        self.parameters: dict[str, Rational] = {}
        others: dict[int, Hashable] = {}
        for slot in self.mentions.slots:
            given = self._given(slot)
            if not slot.takes_range and (number := _number(given, slot)) is not None:
                self.parameters[f"@{slot.number}"] = number
                others.setdefault(slot.number, None)
            else:
                others[slot.number] = identity(given)
        if self.mentions.uses_rules or self.written.names:
            others = {n: identity(given) for n, given in enumerate(values, 1)} | others
        self._key = (self.mentions.own, *others.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cells) and self._key == other._key

    def _given(self, slot: Slot) -> Cell | Grid:
        given = self._values[slot.number - 1] if slot.number <= len(self._values) else None
        if is_blank(given):
            raise BadValue(f"the roll uses @{slot.number}, but value {slot.number} after it is blank or missing")
        return given

    def _texts(self) -> dict[int, str]:
        """By slot number, the values that hold a roll or a label."""
        slots = [x for x in self.mentions.slots if not x.takes_range and f"@{x.number}" not in self.parameters]
        return {slot.number: str(self._given(slot)) for slot in slots}

    def roll(self, slot: Slot) -> Template:
        text = str(self._given(slot))
        try:
            return template(text, self.mentions.own)
        except Slip:
            raise
        except BadValue as error:
            raise mentions.with_prefixes(error, text) from None

    def words(self) -> Mapping[int, str]:
        if not self.mentions.slots:
            return {}
        return {number: text.strip() for number, text in self._texts().items() if not mentions.reads_as_roll(text)}

    def faces(self, faces: Slot, weights: Slot | None) -> Iterable[tuple[Shows, Rational]]:
        name = f"the faces @{faces.number}"
        if weights is None:
            return [(face.shows, face.weight) for face in ranges.faces(self._given(faces), name)]
        names = (name, f"the weights @{weights.number}")
        return ranges.weighted_faces(self._given(faces), self._given(weights), names)

    def table(self, slot: Slot, key: Type, labels: Iterable[str]) -> Mapping[Outcome, Outcome]:
        given, name = self._given(slot), f"the table @{slot.number}"
        inner = [found for text in self._texts().values() if (found := template_or_none(text))]
        records = record_keys(given, list(key.symbols) if key.fields else ())
        known = [*labels, *records, *(label for each in (self.written, *inner) for label in each.labels)]
        return rekeyed(ranges.lookup_table(given, name, {label.casefold() for label in known}), records, name)

    def printed(self, slot: Slot, keys: Sequence[Type]) -> PrintedTable:
        given, name = self._given(slot), f"the table @{slot.number}"
        records = [record_keys(given, list(key.symbols) if key.fields else ()) for key in keys]
        labels = {label.casefold() for key in keys for label in key.symbols}.union(*records)
        if len(keys) == 1:
            found = ranges.printed_table(given, name, labels, only_labels=bool(labels) and not keys[0].number)
        else:
            found = ranges.printed_grid(given, name, labels)
        found = found.respelt(name, records[0], records[-1])
        return printed_results.parsed(
            found, name, self.mentions.own, set(self.names()) if self.mentions.uses_rules else set()
        )

    @cached_property
    def _rules(self) -> ranges.Rules:
        return self.mentions.rules(self._values)

    def rule(self, name: str) -> ParsedRule | None:
        if (rule := self._rules.find(name)) is None:
            return None
        place = f"the rule {rule.place}"
        try:
            if rule.shared and rule.parameters:
                raise BadValue('a rule that starts with "let" is rolled once, so it can take no arguments')
            return ParsedRule(mentions.rule_template(rule, self.mentions.own), rule.shared, place)
        except DiceError as error:
            is_text = isinstance(rule.value, str) and template_or_none(rule.value) is None
            reason = mentions.with_prefixes(error, str(rule.value)) if is_text else error
            raise PlacedError(f"in {place}, {reason}", error.code) from None

    def names(self) -> Iterable[str]:
        return self._rules.names()

    def hint(self, name: str) -> str | None:
        return self._rules.hint(name)


def _number(given: Cell | Grid, slot: Slot) -> Rational | None:
    """The number in a value, or None if it holds a roll."""
    name = f"@{slot.number}"
    if isinstance(given, list):
        raise BadValue(f"{name} is a range, but here it must be one cell: only d{{@1}}, lookup and table take ranges")
    if isinstance(given, bool) and slot.use == "condition":
        return int(given)
    number = number_or_none(given)
    if number is None and not isinstance(given, str):
        raise BadValue(f"{name} must be a number or dice such as 2d6, but it is {described(given)}")
    return None if number is None else plain(number)
