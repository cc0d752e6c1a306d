"""The type of `engine.roll`, which is handed to the modules that the engine imports, and two uses of it."""

from collections.abc import Callable

from xldice.core import tree
from xldice.core.tree import Node
from xldice.core.values import whole
from xldice.exact.evaluation import is_die_or_test, value_of
from xldice.exact.weights.distribution import Distribution
from xldice.exact.weights.joint import Scope
from xldice.exact.weights.mixture import Cases, cases_of, every

Roller = Callable[[Node, Scope], Distribution]
"""Gives the distribution of a node's outcomes, or of its hands if it is a pool, once its free names have values."""


def settings(roll: Roller, node: Node, scope: Scope) -> Cases[object]:
    """Each value of a *setting*, with its chance: a number, a test or a die that is rolled once for a whole pool."""
    if not node.random:
        return [(1, value_of(node, scope))]
    if is_die_or_test(node):
        taken = every(*[settings(roll, argument, scope) for argument in node.arguments])
        return [(chance, node.function.apply(*arguments)) for chance, arguments in taken]
    return cases_of(roll(node, scope))


def counts(roll: Roller, pool: Node, scope: Scope) -> Distribution:
    """The distribution of a pool's number of dice, cards or rolls. Refuses one that is negative or a fraction."""
    found = roll(pool.children[0], scope)
    for count in found.outcomes[:1] if isinstance(found.outcomes, range) else found.outcomes:
        whole(count, _COUNTED[pool.kind], 0)
    return found


_COUNTED = {
    tree.Dice: "the number of dice",
    tree.Reroll: "the number of dice",
    tree.Draw: "the number of cards",
    tree.Deal: "the number of cards",
    tree.Repeat: "the number of rolls before #",
}
