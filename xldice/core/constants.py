"""Constant folding: the parts of a roll that are fixed before anything is rolled."""

from collections.abc import Mapping

from xldice.core import tree
from xldice.core.builtins import maths, powers
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.errors import DiceError


class Parameters:
    """The numbers behind `@1` to `@8`. `asked` is set once one is read: until then, results hold for any numbers."""

    def __init__(self, numbers: Mapping[str, Rational]) -> None:
        self.numbers = numbers
        self.asked = False

    def constant(self, node: Node) -> Rational | None:
        """The value of plain arithmetic on numbers and parameters, or None for any other node."""
        if isinstance(node, tree.Constant):
            return node.value if isinstance(node.value, Rational) else None
        if isinstance(node, tree.Name) and node.name in self.numbers:
            self.asked = True
            return self.numbers[node.name]
        if node.random or node.kind not in (maths.negate, powers.power, tree.Arithmetic):
            return None
        operands = [value for child in node.children if (value := self.constant(child)) is not None]
        if len(operands) < len(node.children):
            return None
        if node.kind is powers.power:
            return _exact_power(*operands)
        if not isinstance(node, tree.Arithmetic):
            return -operands[0]
        value = operands[0]
        for symbol, operand in zip(node.operators, operands[1:], strict=True):
            value = maths.OPERATORS[symbol](value, operand)
        return value


def _exact_power(base: Rational, exponent: Rational) -> Rational | None:
    """The power, or None if it would be rounded: a constant would no longer show that, so the engines take it."""
    try:
        with powers.unrounded():
            result: Rational = powers.power.meaning(base, exponent)
    except DiceError:
        return None
    return result
