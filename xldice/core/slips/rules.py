"""How a lint rule is declared, and what such rules share: seeing through names, and rewriting a part of a roll."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from operator import attrgetter
from typing import Any

from xldice.core import tree
from xldice.core.constants import Parameters
from xldice.core.roll import Roll
from xldice.core.source import Span
from xldice.core.tree import Node

Rule = Callable[[Any, Parameters], None]
RULES: dict[Any, list[Rule]] = {}
"""By the `kind` of node. The checker runs them on each node that it has typed, children first.

Those under `Roll` run last, on the root of the whole roll.
"""


def rule(*kinds: Any) -> Callable[[Rule], Rule]:
    """Declares a lint rule for nodes of these kinds. It takes a node and the parameters, and may refuse or caution."""

    def add(check: Rule) -> Rule:
        for kind in kinds:
            RULES.setdefault(kind, []).append(check)
        return check

    return add


TreeRule = Callable[[list[Node], Parameters], None]
_KIND = attrgetter("kind")
_TREE_RULES: list[tuple[frozenset[Any], TreeRule]] = []


def tree_rule(*kinds: Any) -> Callable[[TreeRule], TreeRule]:
    """Declares a rule that is given all the nodes of a roll, the root first. Such rules share one walk.

    With `kinds`, it runs only for a roll that holds a node of one of them.
    """

    def add(check: TreeRule) -> TreeRule:
        _TREE_RULES.append((frozenset(kinds), check))
        return check

    return add


@rule(Roll)
def _run_tree_rules(root: Node, parameters: Parameters) -> None:
    nodes = list(tree.walk(root))
    held = set(map(_KIND, nodes))
    for kinds, check in _TREE_RULES:
        if not (kinds and kinds.isdisjoint(held)):
            check(nodes, parameters)


def behind(node: Node) -> Node:
    """The node that gives the value of a name or of a `let`. Any other node is itself."""
    while True:
        if isinstance(node, tree.Name) and node.named:
            node = node.named
        elif isinstance(node, tree.Let):
            node = node.body
        else:
            return node


def mentions(node: Node) -> Iterator[tree.Name]:
    """Each mention in a node of a name that a `let` outside it gave."""
    for part in tree.walk(node) if node.free else ():
        if isinstance(part, tree.Name) and part.named and part.name in node.free:
            yield part


def named_rolls(node: Node) -> set[str]:
    """The names of the rolls outside a node that it depends on, however many other names lie between."""
    met: dict[str, Node] = {}
    waiting = [node]
    while waiting:
        for name in mentions(waiting.pop()):
            if name.named and name.name not in met:
                met[name.name] = name.named
                waiting.append(name.named)
    return {name for name, value in met.items() if value.random}


def text(node: Node) -> str:
    """A node as it was written."""
    return node.span.text if node.span else ""


def within(outer: Span | None, *nodes: Node) -> bool:
    """Whether the nodes were written inside a span, rather than elsewhere in its text or in a cell."""
    return outer is not None and all(
        node.span and node.span.source is outer.source and outer.start <= node.span.start <= node.span.end <= outer.end
        for node in nodes
    )


def edited(outer: Span, edits: Iterable[tuple[Span | None, str]]) -> str:
    """The text of a span, with other text in place of some spans inside it, which do not overlap."""
    pieces, at = [], outer.start
    for span, replacement in sorted(edit for edit in edits if edit[0]):
        assert span
        pieces += [outer.source[at : span.start], replacement]
        at = len(span.source[: span.end].rstrip())
    return "".join([*pieces, outer.source[at : outer.end]]).strip()


def bracketed(place: Span, replacement: str) -> str:
    """The replacement, in brackets unless nothing beside its place could bind to a part of it."""
    before, after = place.source[: place.start].rstrip()[-1:], place.source[place.end :].lstrip()[:1]
    return replacement if before in "(,;" and after in "),;" else f"({replacement})"


def new_name(place: Span) -> str:
    """A name that the text does not hold."""
    words = set(re.findall(r"[^\W\d]\w*", place.source.casefold()))
    return next(name for number in count(1) if (name := f"x{number}" if number > 1 else "x") not in words)
