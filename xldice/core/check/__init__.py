"""The checker: from a tree as written and the cells that it uses to a typed tree that an engine can take.

Importing a module of this package declares how its kinds of written node are checked.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from xldice import cautions
from xldice.core import slips, tree
from xldice.core.check import basics, choices, definitions, dice, loops, samples, symbols, tables  # noqa: F401
from xldice.core.check.afresh import caution_afresh
from xldice.core.check.checker import Checker
from xldice.core.check.enclosing import enclosed
from xldice.core.check.inputs import Inputs
from xldice.core.constants import Parameters
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.core.written import Template
from xldice.errors import DiceError


class Checked(NamedTuple):
    """A roll that is compiled once, for any numbers in place of its parameters."""

    root: Node
    labels: tuple[str, ...]
    rechecks: tuple[tuple[slips.Rule, Node], ...]
    """The lint rules whose verdict depends on those numbers, each with its node."""
    is_general: bool
    """False if a number is built into the tree, as in `d{@1,@2}`, so that other numbers need another check."""

    def roll(self, parameters: Mapping[str, Rational]) -> Roll:
        """The roll for these numbers. It runs the `rechecks`, which may refuse it or raise a caution."""
        for rule, node in self.rechecks:
            rule(node, Parameters(parameters))
        return Roll(self.root, parameters, self.labels)


def checked(template: Template, parameters: Mapping[str, Rational], inputs: Inputs) -> Checked:
    """Checks a written tree, and gives the typed one.

    `parameters` has the values that are plain numbers, by names such as "@1". `inputs` reads all the other cells.
    """
    checker = Checker(parameters, inputs, _labels_among(template, parameters, inputs))
    root = checker.value(template.root, {})
    for name, value in reversed(checker.shared):
        root = checker.made(tree.Let(name, value, root), root, root.type)
    checker.finish(root)
    caution_afresh(checker, template.root)
    if checker.has_choices:
        root = enclosed(root)
    root = symbols.as_text(checker, root)
    return Checked(root, checker.spellings.all(), tuple(checker.rechecks), not checker.built_in.asked)


def _labels_among(template: Template, parameters: Mapping[str, Rational], inputs: Inputs) -> dict[int, str]:
    """By slot number, the values in plain words that are labels of the roll. A trial check finds its labels."""
    if not (words := inputs.words()):
        return {}
    trial = Checker(parameters, inputs, dict.fromkeys(words, 0))
    with suppress(DiceError), cautions.collected():
        trial.value(template.root, {})
    found = {number: trial.spellings.known(text) for number, text in words.items()}
    return {number: label for number, label in found.items() if label is not None}
