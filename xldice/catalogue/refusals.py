"""The latest refusals and cautions. A cell carries no message, so `DICE_WHY` and `DICE_CHECK` list them from here."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from xldice import limits
from xldice.catalogue.cells import Cell, Grid, Moment, described
from xldice.errors import DiceError, quoted


class Refusal(NamedTuple):
    call: str
    code: str
    reason: str


class Caution(NamedTuple):
    call: str
    text: str


Entry = TypeVar("Entry")

# Newest first.
LATEST: deque[Refusal] = deque(maxlen=limits.REFUSALS_KEPT)
CAUTIONS: deque[Caution] = deque(maxlen=limits.REFUSALS_KEPT)


def note(name: str, arguments: Sequence[Cell | Grid], error: DiceError) -> None:
    """Lists a refusal of this call."""
    _put_first(LATEST, Refusal(_call(name, arguments), error.code, str(error)))


def note_caution(name: str, arguments: Sequence[Cell | Grid], text: str) -> None:
    """Lists a caution of this call."""
    _put_first(CAUTIONS, Caution(_call(name, arguments), text))


@contextmanager
def restored() -> Iterator[None]:
    """Puts both lists back as they were, whatever is listed or cleared meanwhile."""
    refused, cautioned = list(LATEST), list(CAUTIONS)
    try:
        yield
    finally:
        LATEST.clear()
        LATEST.extend(refused)
        CAUTIONS.clear()
        CAUTIONS.extend(cautioned)


def _put_first(entries: deque[Entry], entry: Entry) -> None:
    # Each recalculation repeats its entries, which would otherwise crowd out the rest.
    others = [earlier for earlier in list(entries) if earlier != entry][: limits.REFUSALS_KEPT - 1]
    entries.clear()
    entries.append(entry)
    entries.extend(others)


def _call(name: str, arguments: Sequence[Cell | Grid]) -> str:
    return f"{name}({', '.join(map(_written, arguments)).rstrip(', ')})"


def _written(argument: Cell | Grid) -> str:
    if isinstance(argument, list):
        return f"{len(argument)} by {len(argument[0])} range"
    if isinstance(argument, str):
        return quoted(argument, 80)
    if isinstance(argument, Moment):
        return str(argument)
    return "" if argument is None else described(argument)
