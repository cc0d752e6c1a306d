"""What the checker asks of the cells that come with a roll."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from xldice.core.numbers import Rational
from xldice.core.types import Type
from xldice.core.values import Outcome
from xldice.core.written import Slot, Template
from xldice.errors import DiceError

Shows = Rational | str | Mapping[str, Rational]
"""A face in cells: a number, text, or the count of each symbol."""


class PlacedError(DiceError):
    """A fault whose reason says already which cell it lies in."""


class ParsedRule(NamedTuple):
    """A row of a rule table, with its roll parsed."""

    roll: Template
    is_shared: bool
    """Whether it is rolled once for the whole roll."""
    place: str


class PrintedTable(NamedTuple):
    """A table as a book prints it."""

    find: Callable[..., int]
    """Takes the value of each key, and gives the index of their result."""
    results: Sequence[tuple[Outcome | Template, str]]
    """Each distinct result, with the place of its cell."""


class Inputs(Protocol):
    """The cells that a roll uses, other than its plain numbers."""

    def roll(self, slot: Slot) -> Template:
        """The roll that a value holds as text."""

    def words(self) -> Mapping[int, str]:
        """By slot number, the values whose text is no roll without rule tables."""

    def faces(self, faces: Slot, weights: Slot | None) -> Iterable[tuple[Shows, Rational]]:
        """Each face in a range, with its weight."""

    def table(self, slot: Slot, key: Type, labels: Iterable[str]) -> Mapping[Outcome, Outcome]:
        """The rows of `lookup`, for a key of this type. `labels` are the roll's, which tell keys from headings."""

    def printed(self, slot: Slot, keys: Sequence[Type]) -> PrintedTable:
        """The rows of `table`, for one or two keys of these types."""

    def rule(self, name: str) -> ParsedRule | None:
        """The rule that has this name, if any does."""

    def names(self) -> Iterable[str]:
        """The names of all the rules."""

    def hint(self, name: str) -> str | None:
        """Where a cell holds a name that no rule has, and why that gave it no value. None if no cell does."""
