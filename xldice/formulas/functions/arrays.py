"""Functions that make, reshape, filter, sort or multiply arrays."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from xldice.errors import BadValue, DiceError, NotFound
from xldice.formulas.book import CannotCompute, Rows, Value
from xldice.formulas.coercion import to_integer, to_logical
from xldice.formulas.comparison import BLANK, ERROR, Key, sort_key
from xldice.formulas.functions.ranges import shape_of
from xldice.formulas.functions.registry import builtin, define
from xldice.formulas.operands import Array, check_size, propagate
from xldice.formulas.operators import too_large


def from_numbers(numbers: Sequence[float], width: int = 1) -> Array:
    return Array([each if math.isfinite(each) else too_large() for each in numbers], width)


def _from_rows(rows: Rows) -> Array:
    if not rows or not rows[0]:
        raise DiceError("its result is an empty array", "#CALC!")
    return Array.of_rows(rows)


def _rows(array: Array) -> Rows:
    shape_of(array)
    return array.rows


def _by_columns(function: Callable[..., Array], array: Array, *arguments: object) -> Array:
    return function(array.transposed(), *arguments).transposed()


define("TRANSPOSE", "a", Array.transposed)


@builtin("SEQUENCE", "IINN")
def sequence(height: int = 1, width: int = 1, start: float = 1.0, step: float = 1.0) -> Array:
    if height < 1 or width < 1:
        raise DiceError("SEQUENCE needs at least one row and column", "#VALUE!" if min(height, width) < 0 else "#CALC!")
    check_size(height, width)
    return from_numbers([start + step * at for at in range(height * width)], width)


@builtin("VSTACK", "|a")
def vstack(*arrays: Array) -> Array:
    width = max(array.width for array in arrays)
    check_size(sum(array.height for array in arrays), width)
    padding = NotFound("the stacked arrays differ in size")
    return Array.of_rows([row + [padding] * (width - len(row)) for array in arrays for row in array.rows])


define("HSTACK", "|a", lambda *arrays: vstack(*map(Array.transposed, arrays)).transposed())


@builtin("CHOOSEROWS", "|a")
def chooserows(array: Array, first: Array, *others: Array) -> Array:
    rows, chosen = _rows(array), [to_integer(cell) for numbers in (first, *others) for cell in numbers.cells]
    if not all(0 < abs(each) <= len(rows) for each in chosen):
        raise BadValue("the array has no such row or column")
    check_size(len(chosen), array.width)
    return Array.of_rows([rows[each - (each > 0)] for each in chosen])


define("CHOOSECOLS", "|a", lambda array, first, *others: _by_columns(chooserows, array, first, *others))


def _sliced(part: Callable[[int], slice], array: Array, down: int | None = None, across: int | None = None) -> Array:
    rows, columns = (slice(None) if count is None else part(count) for count in (down, across))
    return _from_rows([row[columns] for row in _rows(array)[rows]])


define("TAKE", "aII", partial(_sliced, lambda count: slice(count) if count >= 0 else slice(count, None)))
define("DROP", "aII", partial(_sliced, lambda count: slice(count, None) if count >= 0 else slice(count)))


@builtin("TOCOL", "aib")
def tocol(array: Array, ignore: int = 0, by_columns: bool = False) -> Array:
    if not 0 <= ignore <= 3:
        raise BadValue("what to ignore is 0, 1 for blanks, 2 for error values or 3 for both")
    cells = (array.transposed() if by_columns else array).cells
    cells = [cell for cell in cells if cell is not None] if ignore & 1 else cells
    return _from_rows([[cell] for cell in cells if not (ignore & 2 and isinstance(cell, DiceError))])


define("TOROW", "aib", lambda array, ignore=0, by_columns=False: tocol(array, ignore, by_columns).transposed())


@builtin("UNIQUE", "abb")
def unique(array: Array, by_columns: bool = False, only_once: bool = False) -> Array:
    if by_columns:
        return _by_columns(unique, array, False, only_once)
    alike: dict[tuple[Key, ...], Rows] = {}
    for row in array.rows:
        alike.setdefault(tuple(map(sort_key, row)), []).append(row)
    return _from_rows([found[0] for found in alike.values() if len(found) == 1 or not only_once])


@builtin("FILTER", "aaA")
def filtered(array: Array, include: Array, otherwise: Array | None = None) -> Array:
    flags, (height, width) = list(map(to_logical, include.cells)), shape_of(array)
    if include.shape not in ((height, 1), (1, width)):
        raise BadValue("FILTER's condition is not as long as its array")
    if otherwise and not any(flags):
        return otherwise
    if include.shape == (height, 1):
        return _from_rows([row for row, flag in zip(array.rows, flags, strict=True) if flag])
    return _by_columns(filtered, array, include.transposed())


def _sorted_rows(array: Array, levels: list[tuple[Sequence[Value], int]]) -> Array:
    """Each level is a value for every row, and 1 or -1 for its direction. Ties keep their order."""
    rows, order = _rows(array), list(range(array.height))
    for values, direction in reversed(levels):
        if direction not in (1, -1):
            raise BadValue("a sort's order is 1 or -1")
        keys = [(ERROR, 0) if isinstance(value, DiceError) else sort_key(value) for value in values]
        order.sort(key=keys.__getitem__, reverse=direction < 0)
        # Blanks go last in both directions.
        order = [at for at in order if keys[at][0] != BLANK] + [at for at in order if keys[at][0] == BLANK]
    return Array.of_rows([rows[at] for at in order])


@builtin("SORT", "aAAb")
def sort(array: Array, by: Array | None = None, orders: Array | None = None, by_columns: bool = False) -> Array:
    if by_columns:
        return _by_columns(sort, array, by, orders)
    columns, directions = ([1] if each is None else list(map(to_integer, each.cells)) for each in (by, orders))
    if len(directions) == 1:
        directions *= len(columns)
    if len(directions) != len(columns) or not all(1 <= column <= shape_of(array)[1] for column in columns):
        raise BadValue("SORT needs rows or columns of its array to sort by, and one order for all or for each")
    levels = zip(columns, directions, strict=True)
    return _sorted_rows(array, [(array.column(column - 1).cells, direction) for column, direction in levels])


@builtin("SORTBY", "|a")
def sortby(array: Array, first: Array, *others: Array) -> Array:
    keys, orders = [first, *others[1::2]], [each.cells for each in others[::2]] + [[None]]
    if any(len(order) > 1 for order in orders):
        raise CannotCompute("the engine lacks SORTBY with an array of orders")
    height, width = shape_of(array)
    shapes = set(map(shape_of, keys))
    levels = [(key.cells, 1 if cell is None else to_integer(cell)) for key, [cell] in zip(keys, orders, strict=False)]
    if shapes == {(height, 1)}:
        return _sorted_rows(array, levels)
    if shapes == {(1, width)}:
        return _by_columns(_sorted_rows, array, levels)
    raise BadValue("SORTBY's keys are not as long as its array")


@builtin("MMULT", "aa")
def mmult(first: Array, second: Array) -> Array:
    if any(len(array.numbers()) != len(array.cells) for array in (first, second)):
        propagate(second.first_error)
        raise BadValue("MMULT takes two arrays that hold only numbers")
    if first.width != second.height:
        raise BadValue(f"MMULT's first array has {first.width} columns, but its second has {second.height} rows")
    check_size(first.height, second.width)
    # Term by term: a matrix library adds in an order that depends on the processor, which changes the last digit.
    product = np.zeros((first.height, second.width))
    with np.errstate(all="ignore"):
        for column, row in zip(np.array(first.rows).T, np.array(second.rows), strict=True):
            product += np.outer(column, row)
    return from_numbers(product.ravel().tolist(), second.width)


@builtin("SUMPRODUCT", "|a")
def sumproduct(*arrays: Array) -> float:
    for array in arrays:
        propagate(array.first_error)
    if len({array.shape for array in arrays}) > 1:
        raise BadValue("SUMPRODUCT's arrays differ in size")
    factors = [[cell if isinstance(cell, float) else 0.0 for cell in array.cells] for array in arrays]
    return math.fsum(map(math.prod, zip(*factors, strict=True)))
