"""Other tools' rolls. A prefix such as `roll20:` chooses a front end, which gives the checker a tree as written.

A front end is a module that is imported when it is first needed. It has two functions:

    template(text, start) -> Template    the roll in `text[start:]`. A fault gives its place in the whole text
    reads(text) -> bool                  whether a text with no prefix is plainly one of that tool's. It never raises

`Template.names` lists what the roll may take from rule tables, and `Deferred` lets it look at them first.
The rules in `core.slips` pass over a node that has no span, so a front end gives none to the nodes that it makes.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from xldice import limits
from xldice.core import written
from xldice.core.check.checker import Checker, Scope, checks
from xldice.core.tree import Node
from xldice.notation import parse
from xldice.notation.scanner import LOOK_ALIKES


class Dialect(NamedTuple):
    """A tool's prefix without its colon, its name in messages, and the module of its front end."""

    prefix: str
    tool: str
    module: str


DIALECTS: tuple[Dialect, ...] = (
    Dialect("roll20", "Roll20", "xldice.dialects.roll20"),
    Dialect("foundry", "Foundry", "xldice.dialects.foundry"),
    Dialect("avrae", "Avrae", "xldice.dialects.avrae"),
    Dialect("anydice", "AnyDice", "xldice.dialects.anydice"),
)

_LONGEST_OFFER = 80
_PREFIX = re.compile(r'[ ="]*+([a-z][a-z0-9 ]{3,12}):', re.IGNORECASE)


class Deferred(Node):
    """A node that is built only when it is checked. `make` returns a checked node, and may read `checker.inputs`."""

    def __init__(self, make: Callable[[Checker, Scope], Node]) -> None:
        self.make = make
        self._holds(make, ())


@checks(Deferred)
def _deferred(checker: Checker, node: Deferred, scope: Scope) -> Node:
    return node.make(checker, scope)


def prefixed(text: str) -> tuple[Dialect, int] | None:
    """The dialect whose prefix starts a text, and the offset after that prefix. None if it has no prefix."""
    if ":" not in text and "：" not in text:
        return None
    if found := _PREFIX.match(text[:100].translate(LOOK_ALIKES)):
        word = found[1].replace(" ", "").lower()
        return next(((dialect, found.end()) for dialect in DIALECTS if dialect.prefix == word), None)
    return None


def template(text: str, own: frozenset[str], parameters: str | None) -> written.Template | None:
    """Parses a text that has a prefix or a pasted wrapping, or returns None. The arguments are those of `parse`."""
    if not (found := prefixed(text)):
        from xldice.dialects import pasted

        if len(text) > limits.NOTATION_LENGTH:
            return None
        return pasted.template(text, lambda inside: parse(inside, own, parameters))
    dialect, start = found
    if '"' in text[:start].translate(LOOK_ALIKES):
        text = text.rstrip().rstrip('"”')
    roll: written.Template = import_module(dialect.module).template(text, start)
    bound = parse("0", own, parameters).parameters
    names = tuple(name for name in roll.names if name not in {each.name for each in bound})
    return roll._replace(names=names, parameters=bound)


def advice(text: str, accepts: Callable[[str], bool]) -> str:
    """The sentence to add to a refusal, which offers each prefix with which `accepts` takes the text. It may be ""."""
    if prefixed(text) or len(text) > limits.NOTATION_LENGTH:
        return ""
    readers = [each for each in DIALECTS if import_module(each.module).reads(text)]
    if "[" in text:
        # What AnyDice reads as a call, the others would pass over as a label.
        readers = [each for each in readers if each.prefix == "anydice"] or readers
    offers = {each: roll for each in readers if accepts(roll := f"{each.prefix}: {text.strip()}")}
    if not offers:
        return ""
    if len(text) > _LONGEST_OFFER or '"' in text or "\n" in text:
        return ". If it is another tool's roll, put " + " or ".join(f"{each.prefix}:" for each in offers) + " before it"
    return ". If it is another tool's roll, write " + " or ".join(f'"{roll}"' for roll in offers.values())
