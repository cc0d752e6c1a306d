"""SUBTOTAL and AGGREGATE."""

from xldice.errors import BadValue, DiceError
from xldice.formulas.book import CannotCompute
from xldice.formulas.context import Context
from xldice.formulas.functions.ranges import as_reference
from xldice.formulas.functions.registry import BUILTINS, builtin
from xldice.formulas.operands import Array, Operand, Reference

_BY_NUMBER = [
    *("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP"),
    *("MEDIAN", "MODE", "LARGE", "SMALL", "PERCENTILE", "QUARTILE", "PERCENTILE.EXC", "QUARTILE.EXC"),
]
_FIRST_WITH_A_RANK = 14


def _read(context: Context, place: Reference | Array, name: str) -> Array:
    if isinstance(place, Array):
        return place
    if place.sheet.hides_rows:
        raise CannotCompute(f"the engine cannot leave hidden rows out of {name}")
    for other in context.workspace.book.subtotals:
        if other is not context.formula and other.sheet is place.sheet and other.area.meets(place.area):
            raise CannotCompute(f"the engine cannot leave other subtotals out of {name}")
    return context.array(place)


@builtin("SUBTOTAL", "i|p")
def subtotal(context: Context, which: int, first: Reference | Array, *others: Reference | Array) -> Operand:
    if not (1 <= which <= 11 or 101 <= which <= 111):
        raise BadValue(f"SUBTOTAL has no function number {which}")
    arrays = [_read(context, as_reference(place), "SUBTOTAL") for place in (first, *others)]
    return BUILTINS[_BY_NUMBER[which % 100 - 1]].call(context, arrays, {})


@builtin("AGGREGATE", "ii|p")
def aggregate(
    context: Context, which: int, options: int, first: Reference | Array, *others: Reference | Array
) -> Operand:
    has_rank = which >= _FIRST_WITH_A_RANK
    if not (1 <= which <= len(_BY_NUMBER) and 0 <= options <= 7) or (has_rank and len(others) != 1):
        raise BadValue("AGGREGATE needs a function from 1 to 19, options from 0 to 7, and from 14 up one array and a k")
    places = [first] if has_rank else list(map(as_reference, (first, *others)))
    arrays = [_read(context, place, "AGGREGATE") for place in places]
    if options & 2:
        arrays = [Array([cell for cell in array.cells if not isinstance(cell, DiceError)]) for array in arrays]
    function = BUILTINS[_BY_NUMBER[which - 1]]
    if has_rank:
        return function.call(context, [arrays[0], context.load(others[0])], {1: "n"})
    return function.call(context, arrays, {})
