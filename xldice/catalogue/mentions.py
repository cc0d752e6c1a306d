"""Which of a call's values a roll mentions as `@n`, by itself or through rules. The others are its rule tables."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from xldice.catalogue import ranges
from xldice.catalogue.cells import Cell, Grid, as_grid, number_or_none
from xldice.core import tree
from xldice.core.written import Slot, Template
from xldice.errors import BadValue, DiceError
from xldice.notation import is_function, parse

Values = Sequence[Cell | Grid]
Names = frozenset[str]

_SLOT = re.compile(r"@ *([1-8])")
_HEADING = re.compile(r"\s*(\w+)\s*\((?:\s*[^\W\d]\w*[\s,;]*+)*+\)\s*[:=]?\s*")


@lru_cache(maxsize=1024)
def template(text: str, own: Names = frozenset(), parameters: str | None = None) -> Template:
    """Parses a roll. Only a text that the notation refuses is tried as another tool's, so no other pays for that.

    `own` are the functions that rules take the place of, and `parameters` the text in the brackets of a rule's name.
    """
    try:
        roll = parse(text, own, parameters)
    except BadValue:
        if (found := _pasted(text, own, parameters)) is None:
            raise
        return found
    # The repeat of a rule may be a chat command's comment, and a label may be a prefixed roll with its quotes on.
    if (roll.names and "#" in text) or (roll.labels and text[0] in '"“' and ":" in text):
        return _pasted(text, own, parameters) or roll
    return roll


def _pasted(text: str, own: Names, parameters: str | None) -> Template | None:
    from xldice import dialects

    return dialects.template(text, own, parameters)


def with_prefixes(error: DiceError, text: str) -> DiceError:
    """The refusal of a cell's text, with the prefixes that would make it a roll."""
    from xldice import dialects

    advice = dialects.advice(text, lambda roll: template_or_none(roll) is not None)
    return BadValue(f"{error}{advice}") if advice else error


def template_or_none(value: Cell, own: Names = frozenset()) -> Template | None:
    """The parsed roll in a cell, or None if it holds none."""
    try:
        return template(value, own) if isinstance(value, str) else None
    except DiceError:
        return None


def reads_as_roll(text: str) -> bool:
    """Whether a text is a roll by itself, with no rule table."""
    return (found := template_or_none(text)) is not None and not found.needs_rules


def rule_template(rule: ranges.Rule, own: Names) -> Template:
    """The parsed value of a rule."""
    if isinstance(rule.value, str):
        return template(rule.value, own, rule.parameters)
    number = tree.Constant(int(rule.value) if isinstance(rule.value, bool) else rule.value)
    return template("0", own, rule.parameters)._replace(root=number)


def identity(given: Cell | Grid) -> Hashable:
    """A cache key for a value. A range is told by its identity, which it keeps through the cells of a sweep."""
    return id(given) if isinstance(given, list) else repr(given)


class Mentions(NamedTuple):
    """The slots that some rolls reach, by themselves or through rules."""

    slots: tuple[Slot, ...]
    own: Names = frozenset()
    """The functions of the notation that a rule takes the place of."""
    uses_rules: bool = False

    def rules(self, values: Values) -> ranges.Rules:
        """The rule tables: the values that are not mentioned."""
        return _rules(values, {slot.number for slot in self.slots})


def _rules(values: Values, mentioned: set[int]) -> ranges.Rules:
    return ranges.Rules({n: given for n, given in enumerate(values, 1) if n not in mentioned and given is not None})


def mentions(texts: Iterable[Cell], values: Values) -> Mentions:
    """What these rolls mention between them. One that cannot be read mentions nothing, and is refused when checked."""
    rolls = tuple({text: None for text in texts if isinstance(text, str)})
    if len(rolls) == 1 and not (values and any(isinstance(given, list | str) for given in values)):
        return Mentions(found.slots if (found := template_or_none(rolls[0])) else ())
    return _mentions(rolls, _ValuesKey(values))


def is_roll(text: str, values: Values) -> bool:
    """Whether a text is a roll, given the rule tables among these values."""
    found = mentions([text], values)
    written = template_or_none(text, found.own)
    if written is None:
        return False
    return not written.needs_rules or not set(written.names).isdisjoint(found.rules(values).names())


class _ValuesKey:
    """Values as a key. Plain numbers mention nothing, so they are all alike."""

    def __init__(self, values: Values) -> None:
        self.values = values
        self._key = tuple(identity(given) if isinstance(given, list | str) else given is None for given in values)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ValuesKey) and self._key == other._key


def _has_text(given: Cell | Grid) -> bool:
    return str in map(type, chain.from_iterable(given)) if isinstance(given, list) else isinstance(given, str)


def _texts(given: Cell | Grid) -> Iterator[str]:
    return (cell for row in as_grid(given) for cell in row if isinstance(cell, str))


@lru_cache(maxsize=128)
def _mentions(rolls: tuple[str, ...], key: _ValuesKey) -> Mentions:
    values = key.values
    alone = template_or_none(rolls[0]) if len(rolls) == 1 and not any(map(_has_text, values)) else None
    if alone and not alone.names:
        return Mentions(alone.slots)
    own = _overridden(values)
    # A range that some rule mentions must not be taken for a rule table while the rules are being found.
    left_out = {
        int(n) for at, given in enumerate(values, 1) for x in _texts(given) for n in _SLOT.findall(x) if int(n) != at
    }
    left_out |= {slot.number for roll in rolls if (found := template_or_none(roll, own)) for slot in found.slots}
    for _ in range(len(values) + 1):
        reached = _reached(rolls, values, _rules(values, left_out), own)
        if left_out == (left_out := {slot.number for slot in reached.slots}):
            break
    return reached


def _overridden(values: Values) -> Names:
    """The functions of the notation that a rule among the values defines anew."""
    headings = (_HEADING.fullmatch(text) for given in values for text in _texts(given) if "(" in text)
    own = set()
    for name in {found[1].casefold() for found in headings if found and is_function(found[1].casefold())}:
        with suppress(DiceError):
            if (rule := _rules(values, set()).find(name)) and rule.parameters is not None:
                own.add(name)
    return frozenset(own)


def _reached(rolls: Sequence[str], values: Values, rules: ranges.Rules, own: Names) -> Mentions:
    """Follows the rolls through the rules and the values that they use, and gathers the slots."""
    slots: dict[Slot, None] = {}
    names: set[str] = set()
    waiting = [found for roll in rolls if (found := template_or_none(roll, own))]
    while waiting:
        written = waiting.pop()
        for slot in written.slots:
            if slot not in slots and slot.number <= len(values) and slot.use not in ("faces", "weights", "table"):
                texts = {text for text in _texts(values[slot.number - 1]) if number_or_none(text) is None}
                waiting += [
                    found._replace(slots=()) for text in sorted(texts) if (found := template_or_none(text, own))
                ]
            slots[slot] = None
        for name in sorted(set(written.names) - names):
            names.add(name)
            with suppress(DiceError):
                if rule := rules.find(name):
                    waiting.append(rule_template(rule, own))
    return Mentions(tuple(slots), own, bool(names))
