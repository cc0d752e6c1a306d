"""What a part of a formula can give: one value, an array, or a reference to cells."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from xldice import limits
from xldice.catalogue import cells as catalogue_cells
from xldice.errors import DiceError
from xldice.formulas.addresses import Area
from xldice.formulas.book import CannotCompute, Rows, Sheet, Value

Derived = TypeVar("Derived")


class Date(float):
    """A serial number that is known to be a date or time. Our functions refuse one: it is often a mistyped 1-6."""

    __slots__ = ()


class Reference(NamedTuple):
    sheet: Sheet
    area: Area


class Array:
    """A rectangle of values, listed row by row. It is never changed, so many formulas can share one."""

    is_direct = False
    """Whether it is one value written as the argument, where SUM counts "7" and TRUE. In a range it skips them."""
    blanks_cut = 0
    """How many blank cells of whole columns or rows were left out."""

    def __init__(self, cells: Sequence[Value], width: int = 1) -> None:
        self.cells, self.width, self.height = cells, width, len(cells) // width
        self._derived: dict[Hashable, Any] = {}

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Value]]) -> "Array":
        return cls([cell for row in rows for cell in row], len(rows[0]))

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def rows(self) -> Rows:
        return [list(self.cells[start : start + self.width]) for start in range(0, len(self.cells), self.width)]

    def row(self, index: int) -> "Array":
        return self.cached(("row", index), lambda: Array(self.cells[index * self.width :][: self.width], self.width))

    def column(self, index: int) -> "Array":
        return self.cached(("column", index), lambda: Array(self.cells[index :: self.width]))

    def transposed(self) -> "Array":
        return Array([cell for index in range(self.width) for cell in self.cells[index :: self.width]], self.height)

    def cached(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Computes something of the array once, such as an index for all the lookups into it."""
        if key not in self._derived:
            self._derived[key] = compute()
        found: Derived = self._derived[key]
        return found

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.cells))

    @cached_property
    def first_error(self) -> DiceError | None:
        if not any(issubclass(each, DiceError) for each in self.types):
            return None
        return next(cell for cell in self.cells if isinstance(cell, DiceError))

    @cached_property
    def _numbers(self) -> list[float]:
        return [cell for cell in self.cells if isinstance(cell, float)]

    def numbers(self) -> list[float]:
        """Its numbers, without text, logical values or blanks. Raises its first error value."""
        propagate(self.first_error)
        return self._numbers

    def stretched(self, height: int, width: int) -> "Array":
        return self if self.shape == (height, width) else Array.of_rows(stretched(self.rows, height, width))


Operand = Value | Array | Reference


def as_array(value: Value | Array) -> Array:
    if isinstance(value, Array):
        return value
    array = Array([value])
    array.is_direct = True
    return array


def propagate(value: object) -> None:
    """Raises a value if it is an error value."""
    if isinstance(value, DiceError):
        # A copy, or a shared error value would gather the traceback of every formula that reads it.
        raise DiceError(str(value), value.code)


def check_size(height: float, width: float) -> None:
    if height * width > limits.RESULT_CELLS:
        raise CannotCompute(f"it makes an array of more than {limits.RESULT_CELLS:,} cells")


def broadcast(function: Callable[..., Value], arguments: Sequence[Value | Array]) -> Value | Array:
    """Applies a function cell by cell. One value, row or column repeats, and a shorter array is padded with #N/A."""
    arrays = [each for each in arguments if isinstance(each, Array)]
    if not arrays:
        return function(*arguments)
    height, width = max(each.height for each in arrays), max(each.width for each in arrays)
    check_size(height, width)
    columns: list[Iterable[Value]] = [
        each.stretched(height, width).cells if isinstance(each, Array) else [each] * (height * width)
        for each in arguments
    ]
    return Array(list(map(function, *columns)), width)


def stretched(rows: Rows, height: int, width: int) -> Rows:
    return catalogue_cells.stretched(rows, height, width, DiceError("the array has no value for this cell", "#N/A"))


def same(first: Rows, second: Rows) -> bool:
    """Whether two results agree. Numbers need do so only to 12 digits, since programs round differently."""
    return [len(row) for row in first] == [len(row) for row in second] and all(
        _same_cell(*pair) for rows in zip(first, second, strict=True) for pair in zip(*rows, strict=True)
    )


def _same_cell(first: Value, second: Value) -> bool:
    if isinstance(first, DiceError) and isinstance(second, DiceError):
        return first.code == second.code
    if isinstance(first, float) and isinstance(second, float):
        return abs(first - second) <= 1e-12 * abs(first)
    return type(first) is type(second) and first == second
