"""Before a message offers a rewrite, that roll is read just as the user's was, with the same values."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from xldice import cautions
from xldice.catalogue.cells import Cell, Grid
from xldice.catalogue.mentions import Values
from xldice.core.source import Advice, Caution, Slip
from xldice.errors import BadValue, DiceError
from xldice.notation.scanner import LOOK_ALIKES

Read = TypeVar("Read")
Reader = Callable[[Cell | Grid, str, Values], Read]


def proofreading(read: Reader[Read]) -> Reader[Read]:
    """Wraps a reader of rolls, so that its refusals and cautions offer only whole rolls that it accepts."""

    def proofread(given: Cell | Grid, name: str, values: Values) -> Read:
        def checked(advice: Advice) -> Advice:
            if _is_text(given, advice.place.source) or not (cell := _holding(advice.place.source, values)):
                return advice._replace(cell="").proofread(lambda roll: read(roll, name, values))
            return advice.lying_in(cell.name).proofread(lambda roll: read(given, name, cell.changed(values, roll)))

        try:
            with cautions.collected() as raised:
                result = read(given, name, values)
        except Slip as slip:
            refusal, source = Slip(checked(slip.advice)), slip.advice.place.source
            cell = None if _is_text(given, source) else _holding(source, values)
            if cell:
                raise _with_prefixes(
                    refusal, source, lambda roll: read(given, name, cell.changed(values, roll))
                ) from None
            raise _with_prefixes(refusal, given, lambda roll: read(roll, name, values)) from None
        except BadValue as error:
            raise _with_prefixes(error, given, lambda roll: read(roll, name, values)) from None
        for text in raised:
            cautions.caution(str(checked(text.advice)) if isinstance(text, Caution) else text)
        return result

    return proofread


def _with_prefixes(refusal: BadValue, text: Cell | Grid, read: Callable[[str], object]) -> BadValue:
    """The refusal, with each prefix of another tool that makes `read` accept the text."""
    from xldice import dialects

    def accepts(roll: str) -> bool:
        try:
            with cautions.collected():
                read(roll)
        except DiceError:
            return False
        return True

    advice = dialects.advice(text, accepts) if isinstance(text, str) else ""
    return BadValue(f"{refusal}{advice}") if advice else refusal


class _Place(NamedTuple):
    """A cell among the values. `row` is None if it is a value by itself."""

    value: int
    row: int | None = None
    column: int = 0

    @property
    def name(self) -> str:
        if self.row is None:
            return f"@{self.value + 1}"
        return f"the cell at row {self.row + 1}, column {self.column + 1} of value {self.value + 1}"

    def changed(self, values: Values, text: str) -> Values:
        """A copy of the values, with this text in the cell."""
        given, new = values[self.value], list(values)
        new[self.value] = text
        if isinstance(given, list) and self.row is not None:
            new[self.value] = rows = [list(row) for row in given]
            rows[self.row][self.column] = text
        return new


def _is_text(cell: Cell | Grid, source: str) -> bool:
    """Whether a cell holds this source text, which may have spaces in place of a wrapping such as a chat command."""
    if not isinstance(cell, str):
        return False
    typed = cell.translate(LOOK_ALIKES)
    is_wrapped = len(typed) == len(source) and all(read in (" ", own) for own, read in zip(typed, source, strict=True))
    return is_wrapped or typed.strip('=" ') == source.strip('=" ')


def _holding(source: str, values: Values) -> _Place | None:
    """The first cell among the values that holds this source text, if any does."""
    for at, given in enumerate(values):
        if _is_text(given, source):
            return _Place(at)
        for row, cells in enumerate(given if isinstance(given, list) else ()):
            for column, cell in enumerate(cells):
                if _is_text(cell, source):
                    return _Place(at, row, column)
    return None
