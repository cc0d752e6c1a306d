"""A checked roll: what the engines take."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from xldice.core import records, tree
from xldice.core.builtins import dice, pools
from xldice.core.builtins.symbols import Text
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.errors import BadValue


class Roll(NamedTuple):
    root: Node
    """Gives one outcome, never a pool. Its free names are the parameters."""
    parameters: Mapping[str, Rational] = MappingProxyType({})
    """The numbers that `@1` to `@8` stand for. The cells of a sweep share one root, and differ only in these."""
    labels: tuple[str, ...] = ()
    """The labels that the roll mentions, as first written. Tables list them in this order."""

    @property
    def text(self) -> Text | None:
        """The function at the root that shows a record as text, or None if the outcome is never a record."""
        root = self.root
        while isinstance(root, tree.Let | tree.Given):
            root = root.body if isinstance(root, tree.Let) else root.roll
        return root.kind if isinstance(root.kind, Text) else None

    def refuse_records(self) -> None:
        """Refuses a roll that gives records, since they have no mean."""
        if (text := self.text) and not text.gives_numbers:
            raise BadValue(
                "the roll gives a record, and records have no mean: take one field, as in "
                f".{records.spelt_as_field(text.fields[0])}, or use DICE_JOINT"
            )

    def listed(self, outcomes: Iterable[object]) -> list[str]:
        """The labels among some of its outcomes, in the order of a table. Records rise by their first field."""
        labels = {outcome for outcome in outcomes if isinstance(outcome, str)}
        if text := self.text:
            return records.in_rising_order(labels, text.fields)
        return [label for label in self.labels if label in labels]

    def filled(self) -> Node:
        """The root, with the number of each parameter in its place."""
        done: dict[int, Node] = {}

        def fill(node: Node) -> Node:
            if node.free.isdisjoint(self.parameters):
                return node
            if id(node) not in done:
                new = tree.Constant(self.parameters[node.name]) if isinstance(node, tree.Name) else node.rebuilt(fill)
                new.span, new.type, done[id(node)] = node.span, node.type, new
            return done[id(node)]

        return fill(self.root)


def plain_dice(count: int, faces: int) -> Node:
    """The pool that `3d6` stands for."""
    return tree.Dice(tree.Constant(count), tree.Call(dice.sides, tree.Constant(faces)))


def total_of(pool: Node) -> Roll:
    """The roll that adds up a pool."""
    return Roll(tree.Call(pools.total, pool))
