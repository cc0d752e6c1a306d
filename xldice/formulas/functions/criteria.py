"""COUNTIF, SUMIF and their kin."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xldice.errors import ERROR_VALUES, BadValue, DiceError
from xldice.formulas.addresses import LAST_COLUMN, LAST_ROW, Area
from xldice.formulas.book import CannotCompute, Value
from xldice.formulas.coercion import number_in_text, plain_number_in_text, to_15_digits
from xldice.formulas.comparison import ERROR, TEXT, Key, has_wildcards, sort_key, wildcard_pattern
from xldice.formulas.context import Context
from xldice.formulas.functions.lookup import positions_by_key
from xldice.formulas.functions.ranges import shape_of
from xldice.formulas.functions.registry import builtin, define
from xldice.formulas.functions.statistics import mean
from xldice.formulas.operands import Array, Reference, propagate

Mask = NDArray[np.bool_]

_CRITERION = re.compile(r"(<>|<=|>=|<|>|=|)(.*)", re.DOTALL)
_ORDERS: dict[str, Callable[[Key, Key], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BLANKS = Array([None])


def _parsed(criterion: Value) -> tuple[str, Value]:
    """A criterion's comparison sign, which may be empty, and the value after it."""
    if not isinstance(criterion, str):
        return "", 0.0 if criterion is None else criterion
    found = _CRITERION.fullmatch(criterion)
    assert found
    sign, text = found.groups()
    if text.upper() in ERROR_VALUES:
        return sign, DiceError("", text.upper())
    if text.upper() in ("TRUE", "FALSE"):
        return sign, text.upper() == "TRUE"
    number = number_in_text(text)
    return sign, text if number is None else number


def _numbers(array: Array, *, reads_text: bool) -> NDArray[np.float64]:
    """NaN, which meets no comparison, stands for each other cell."""

    def build() -> NDArray[np.float64]:
        cells = array.cells
        if reads_text and str in array.types:
            cells = [plain_number_in_text(cell) if isinstance(cell, str) else cell for cell in cells]
        return np.array([cell if isinstance(cell, float) else math.nan for cell in cells])

    return array.cached(("numbers", reads_text), build)


def _compared(numbers: NDArray[np.float64], holds: Callable[[Any, Any], Any], wanted: float) -> Mask:
    mask: Mask = holds(numbers, wanted)
    # Only a number this near can be equal to 15 digits without being equal.
    low, high = sorted((wanted * (1 - 2e-14), wanted * (1 + 2e-14)))
    for at in np.flatnonzero((low <= numbers) & (numbers <= high) & (numbers != wanted)):
        mask[at] = holds(to_15_digits(float(numbers[at])), to_15_digits(wanted))
    return mask


def _keys_meeting(array: Array, sign: str, wanted: Value) -> list[Key]:
    """For a criterion that is no number. With "<>", these are the values that fail it."""
    key, positions = sort_key(wanted), positions_by_key(array)
    if sign in _ORDERS:
        is_ordered = wanted != "" and key[0] != ERROR
        return [each for each in positions if is_ordered and each[0] == key[0] and _ORDERS[sign](each, key)]
    if wanted == "":
        return [sort_key(None)] if sign else [sort_key(None), key]
    if isinstance(wanted, str) and has_wildcards(wanted):
        matches = wildcard_pattern(wanted).match
        return [each for each, found in positions.items() if each[0] == TEXT and matches(str(array.cells[found[0]]))]
    return [key]


def _meeting(array: Array, criterion: Value) -> Mask:
    """Whether each cell meets a criterion."""
    sign, wanted = _parsed(criterion)
    if isinstance(wanted, float):
        # The text "7" meets the criterion 7, and "<>7" too.
        mask = _compared(_numbers(array, reads_text=sign in ("", "=")), _ORDERS.get(sign, operator.eq), wanted)
    else:
        mask = np.zeros(len(array.cells), dtype=bool)
        positions = positions_by_key(array)
        mask[[at for key in _keys_meeting(array, sign, wanted) for at in positions.get(key, ())]] = True
    return ~mask if sign == "<>" else mask


def _meeting_all(shape: tuple[int, int], pairs: Sequence[Any]) -> NDArray[np.intp]:
    """The positions at which each range meets the criterion after it."""
    if len(pairs) % 2:
        raise CannotCompute("a range in it has no criterion")
    for array in pairs[::2]:
        if (shape_of(array) if array.is_direct else array.shape) != shape:
            raise BadValue("its ranges differ in size")
    return np.flatnonzero(reduce(operator.and_, map(_meeting, pairs[::2], pairs[1::2])))


@builtin("COUNTIFS", "|re")
def countifs(array: Array, criterion: Value, *others: Any) -> int:
    count = len(_meeting_all(array.shape, (array, criterion, *others)))
    counts_blanks = array.blanks_cut and all(_meeting(_BLANKS, each)[0] for each in (criterion, *others[1::2]))
    return count + (array.blanks_cut if counts_blanks else 0)


define("COUNTIF", "re", lambda array, criterion: countifs(array, criterion))
define("COUNTBLANK", "r", lambda array: countifs(array, ""))


def _total_ifs(
    total: Callable[[list[float]], float], values: Array, array: Array, criterion: Value, *others: Any
) -> float:
    chosen = _meeting_all(values.shape, (array, criterion, *others))
    if values.first_error:
        propagate(Array([values.cells[at] for at in chosen]).first_error)
    numbers = _numbers(values, reads_text=False)[chosen]
    return total(numbers[~np.isnan(numbers)].tolist())


def _total_if(
    total: Callable[[list[float]], float],
    context: Context,
    tested: Reference | Array,
    criterion: Value,
    values: Reference | Array | None = None,
) -> float:
    array = context.array(tested) if isinstance(tested, Reference) else tested
    if isinstance(values, Reference):
        # The range to total takes the shape of the range to test, however it is written.
        area = Area.at(values.area.corner, *array.shape)
        if area.bottom > LAST_ROW or area.right > LAST_COLUMN:
            raise CannotCompute("its range to total runs off the sheet")
        context.note_read(Reference(values.sheet, Area.at(area.corner, *shape_of(tested))))
        values = context.workspace.store.array(values.sheet, area, *array.shape)
    return _total_ifs(total, values or array, array, criterion)


define("SUMIF", "peP", partial(_total_if, math.fsum))
define("AVERAGEIF", "peP", partial(_total_if, mean))
define("SUMIFS", "r|re", partial(_total_ifs, math.fsum))
define("AVERAGEIFS", "r|re", partial(_total_ifs, mean))
define("MAXIFS", "r|re", partial(_total_ifs, partial(max, default=0.0)))
define("MINIFS", "r|re", partial(_total_ifs, partial(min, default=0.0)))
