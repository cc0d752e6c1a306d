"""Taking the die of a dice term apart, into its faces and its modifiers."""

from xldice.core import tree
from xldice.core.builtins import dice
from xldice.core.tree import Node


def plain_die(die: Node) -> Node:
    """The die without its modifiers: a call of `sides`, or a constant with listed faces."""
    while isinstance(die, tree.Call) and die.function is not dice.sides:
        die = die.arguments[0]
    return die


def modifiers(die: Node) -> list[tree.Call]:
    """A die's modifiers, in the order that they apply. Each takes the die so far, and then its settings."""
    found: list[tree.Call] = []
    while isinstance(die, tree.Call) and die.function is not dice.sides:
        found.insert(0, die)
        die = die.arguments[0]
    return found


def explodes(die: Node) -> bool:
    """Whether the die's last modifier is an explosion."""
    return die.kind in dice.EXPLOSIONS
