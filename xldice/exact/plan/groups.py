"""Groups: named pools that one walk takes together, and the readings of them that a roll needs."""

from typing import NamedTuple

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Scored
from xldice.core.builtins import pools
from xldice.core.tree import Node
from xldice.exact.evaluation import is_die_or_test
from xldice.exact.plan.folding import Names
from xldice.exact.plan.rewrite import VISIT_WORK, Bindings
from xldice.exact.pools.pool_roller import has_stream

# A pool whose faces are counted so many ways is nearly as long as its hands, unless its rivals walk beside it.
_MANY_COUNTS = 3


def _takes_streams(node: Node) -> bool:
    return isinstance(node, tree.Deal) or (isinstance(node, tree.Call) and node.function.by_face is not None)


def streams_in(node: Node) -> set[str]:
    """The named pools that a pool or a reading takes face by face."""
    if isinstance(node, tree.Name):
        return {node.name} if node.is_pool else set()
    if not (_takes_streams(node) or (isinstance(node, tree.If) and node.is_pool)):
        return set()
    return {name for child in node.children if child.is_pool and child.free for name in streams_in(child)}


def settings_in(node: Node) -> list[Node]:
    """The settings of a pool or a reading: the parts that must have their values before the walk starts."""
    if not node.free or (isinstance(node, tree.Name) and node.is_pool):
        return []
    if isinstance(node, tree.Each):
        return list({part: None for part in tree.walk(node) if isinstance(part, tree.Name) and part.name in node.free})
    if not (is_die_or_test(node) or _takes_streams(node) or (node.is_pool and has_stream(node))):
        return [node]
    parts = []
    for child in node.children:
        is_outcome = not (child.is_pool or is_die_or_test(child))
        parts += ([child] if child.free else []) if is_outcome else settings_in(child)
    return parts


class _ReadingFinder:
    """Puts a name in place of each reading of a group of pools. Where no reading fits, it is a whole hand."""

    def __init__(self, group: Names, downstream: Names) -> None:
        self._group, self._downstream = group, downstream
        self.readings: list[Node] = []
        """The reading that is named "#0", then the one named "#1", and so on."""
        self._names: dict[Node, Node] = {}

    def of(self, node: Node, inner: Names = frozenset(), is_repeated: bool = False) -> Node:
        """The node with names for its readings. `inner` are the names bound between the pools and the node."""
        if node.free.isdisjoint(self._group - inner):
            return node
        budget.spend(2 * VISIT_WORK + 1000 * len(node.children))
        if self._can_walk(node, inner, is_repeated):
            if node.random or node not in self._names:
                self._names[node] = tree.Name(f"#{len(self.readings)}", node.is_pool)
                self.readings.append(node)
            return self._names[node]
        return node.with_children(
            [
                self.of(child, inner.union(node.binds) if place else inner, is_repeated or place >= node.repeats_from)
                for place, child in enumerate(node.children)
            ]
        )

    def _can_walk(self, node: Node, inner: Names, is_repeated: bool) -> bool:
        if self._group.isdisjoint(streams_in(node)) or not inner.isdisjoint(node.free) or (is_repeated and node.random):
            return False
        if node.random and any(isinstance(part, tree.Apply) for part in tree.walk(node)):
            # The call may be one that comes back, which only its own definition can take.
            return False
        return all(can_guess(setting) for setting in settings_in(node) if not setting.free.isdisjoint(self._downstream))


def can_guess(setting: Node) -> bool:
    return not setting.random and not setting.is_pool


class Group(NamedTuple):
    pools: Bindings
    readings: list[Node]
    others: Bindings
    """The other bindings, with names in place of the readings."""
    body: Node
    downstream: Names
    """The pools, and the names that depend on them."""


def group_of(first: str, bindings: Bindings, body: Node) -> Group:
    """The pools that are read together with the first."""
    names = {first} | _rivals(first, bindings, body)
    walkable = {name for name, value in bindings.items() if value.is_pool and has_stream(value)}
    while True:
        downstream = set(names)
        for name, value in bindings.items():
            if not value.free.isdisjoint(downstream):
                downstream.add(name)
        finder = _ReadingFinder(frozenset(names), frozenset(downstream))
        others = {name: finder.of(value) for name, value in bindings.items() if name not in names}
        rest = finder.of(body)
        parts = [*finder.readings, *(bindings[name] for name in names)]
        more = {name for part in parts for name in streams_in(part)}
        more |= {name for name in walkable if not names.isdisjoint(streams_in(bindings[name]))}
        if not (more := more & walkable - names):
            own = {name: value for name, value in bindings.items() if name in names}
            return Group(own, finder.readings, others, rest, frozenset(downstream))
        names |= more


def _rivals(first: str, bindings: Bindings, body: Node) -> set[str]:
    """The pools that are counted many ways, if the first is one of them."""
    if sum(value.is_pool for value in bindings.values()) < 2:
        return set()
    budget.spend(min(body.length, 100_000) * 1000)
    counts = {node for part in (body, *bindings.values()) for node in tree.walk(part) if node.kind is pools.count}
    counted = [name for count in counts for name in streams_in(count)]
    many = {name for name, value in bindings.items() if counted.count(name) >= _MANY_COUNTS and has_stream(value)}
    return many if first in many and len(many) == 2 else set()


def is_tally(reading: Node) -> bool:
    """Whether a reading is a sum to which each die adds its own score."""
    return isinstance(reading, tree.Call) and not reading.is_pool and isinstance(reading.function.by_face, Scored)
