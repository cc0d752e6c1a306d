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


class Rule(NamedTuple):
    """A row of a rule table."""

    roll: Template
    is_shared: bool
    """Whether it is rolled once for the whole roll."""
    place: str


class Printed(NamedTuple):
    """A table as a book prints it."""

    find: Callable[..., int]
    """From the value of each key to the place of its result."""
    results: Sequence[tuple[Outcome | Template, str]]
    """Each with where its cell is."""


class Inputs(Protocol):
    """The cells that a roll uses, other than its plain numbers."""

    def roll(self, slot: Slot) -> Template:
        """The roll that a value holds as text."""

    def words(self) -> Mapping[int, str]:
        """By their numbers, the values whose text is no roll without rule tables."""

    def faces(self, faces: Slot, weights: Slot | None) -> Iterable[tuple[Shows, Rational]]: ...

    def table(self, slot: Slot, key: Type, labels: Iterable[str]) -> Mapping[Outcome, Outcome]:
        """The rows of `lookup`, for a key of this type. `labels` are the roll's, which tell keys from headings."""

    def printed(self, slot: Slot, keys: Sequence[Type]) -> Printed:
        """The rows of `table`, for one or two keys of these types."""

    def rule(self, name: str) -> Rule | None: ...

    def names(self) -> Iterable[str]:
        """Those of all the rules."""

    def hint(self, name: str) -> str | None:
        """If a cell holds a name that no rule has: where, and why that gave it no value."""
