"""Rolls that read names which their function supplies: the `throw` of DICE_PARSHEET, and the `x` of DICE_SOLVE."""

from collections.abc import Iterable, Mapping

from xldice import limits
from xldice.catalogue import mentions, ranges
from xldice.catalogue.cells import Cell, Grid, described, number_or_none
from xldice.catalogue.inputs import Cells
from xldice.catalogue.mentions import Values
from xldice.core import tree, written
from xldice.core.check import Checked, checked
from xldice.core.check.inputs import ParsedRule, PlacedError
from xldice.core.numbers import Rational, plain
from xldice.core.roll import Roll
from xldice.core.written import Template
from xldice.errors import BadValue, DiceError

# No text can mention this slot.
_UNKNOWN = written.Slot(limits.VALUES + 1)
UNKNOWN = f"@{_UNKNOWN.number}"
"""The parameter that stands for `x`."""


class AddedRules(Cells):
    """The values of several rolls, and rules that override those of the rule tables."""

    def __init__(self, rolls: Iterable[Cell | Grid], values: Values) -> None:
        super().__init__("0", values, [roll for roll in rolls if isinstance(roll, str)])
        self.added: dict[str, ParsedRule] = {}
        self.read: set[str] = set()
        """The names that the latest roll reads, by itself or through rules."""

    def rule(self, name: str) -> ParsedRule | None:
        self.read.add(name)
        return self.added.get(name) or super().rule(name)

    def names(self) -> Iterable[str]:
        return [*filter(str.isidentifier, self.added), *super().names()]

    def template(self, given: Cell | Grid, name: str) -> Template:
        """Parses a roll that is given as text, a number, or a table of outcomes and weights."""
        if isinstance(given, list):
            rows = ranges.outcomes(given, name, mentions.reads_as_roll)
            die = written.ListedDie(
                [written.Listed(tree.Constant(x), None, tree.Constant(weight)) for x, weight in rows]
            )
            return Template(tree.Dice(tree.Constant(1), die))
        if (number := number_or_none(given)) is not None:
            return Template(tree.Constant(plain(number)))
        if not isinstance(given, str):
            raise BadValue(f"{name} must be a roll, but it is {described(given)}")
        return mentions.template(given, self.mentions.own)

    def add(self, name: str, given: Cell | Grid, place: str, *, is_shared: bool = False) -> None:
        """Adds a rule that gives this name to a roll. A fault in the roll is said to lie in `place`."""
        try:
            self.added[name] = ParsedRule(self.template(given, "it" if place != name else name), is_shared, place)
        except DiceError as error:
            raise PlacedError(f"in {place}, {error}", error.code) from None

    def check(self, roll: Template, more: Mapping[str, Rational]) -> Checked:
        """Checks a roll against these rules. `more` are parameters besides those of the values."""
        self.read = set()
        return checked(roll, {**self.parameters, **more}, self)


class InTermsOfX:
    """A roll for each number `x`. It is checked once, unless `x` is built into it, as in `d{1:x, 0:1}`."""

    def __init__(self, given: Cell | Grid, values: Values) -> None:
        self._cells = cells = AddedRules([given], values)
        cells.added["x"] = ParsedRule(Template(_UNKNOWN), False, "x")
        self._written = cells.template(given, "roll")
        self._general: Checked | None = None

    @property
    def is_general(self) -> bool:
        """Whether the rolls so far share one tree."""
        return self._general is not None

    @property
    def reads_x(self) -> bool:
        """Whether the roll reads `x`. It is known once `at` has been called."""
        return "x" in self._cells.read

    def at(self, x: Rational) -> Roll:
        """The checked roll for this `x`."""
        found = self._general or self._cells.check(self._written, {UNKNOWN: x})
        self._general = found if found.is_general else None
        return found.roll({**self._cells.parameters, UNKNOWN: x})
