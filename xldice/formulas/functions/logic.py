"""Logical functions, and those that ask what type a value is. IF and its kin are in `branching`."""

from xldice.errors import ERROR_VALUES, BadValue, DiceError, NotFound
from xldice.formulas.book import Value
from xldice.formulas.coercion import to_integer, to_logical
from xldice.formulas.functions.registry import builtin, define
from xldice.formulas.operands import Array, propagate

_ERROR_TYPES = dict(zip(ERROR_VALUES, (1, 2, 3, 4, 5, 6, 7, 9, 14), strict=True))


def _logicals(arrays: tuple[Array, ...]) -> list[bool]:
    found = []
    for array in arrays:
        propagate(array.first_error)
        found += [to_logical(cell) for cell in array.cells if array.is_direct or isinstance(cell, float | bool)]
    if not found:
        raise BadValue("it has no TRUE, FALSE or number to test")
    return found


define("AND", "|r", lambda *arrays: all(_logicals(arrays)))
define("OR", "|r", lambda *arrays: any(_logicals(arrays)))
define("XOR", "|r", lambda *arrays: sum(_logicals(arrays)) % 2 == 1)
define("NOT", "b", lambda value: not value)
define("TRUE", "", lambda: True)
define("FALSE", "", lambda: False)
define("NA", "", lambda: NotFound("a value is not available"))
define("N", "v", lambda value: float(value) if isinstance(value, float | bool) else 0.0)
define("T", "v", lambda value: value if isinstance(value, str) else "")
define("ISBLANK", "e", lambda value: value is None)
define("ISERROR", "e", lambda value: isinstance(value, DiceError))
define("ISERR", "e", lambda value: isinstance(value, DiceError) and value.code != "#N/A")
define("ISNA", "e", lambda value: isinstance(value, DiceError) and value.code == "#N/A")
define("ISLOGICAL", "e", lambda value: isinstance(value, bool))
define("ISNUMBER", "e", lambda value: isinstance(value, float))
define("ISTEXT", "e", lambda value: isinstance(value, str))
define("ISNONTEXT", "e", lambda value: not isinstance(value, str))


@builtin("ISODD", "v")
def is_odd(value: Value) -> bool:
    if isinstance(value, bool):
        raise BadValue("it has TRUE or FALSE where a number belongs")
    return to_integer(value) % 2 == 1


define("ISEVEN", "v", lambda value: not is_odd(value))


@builtin("ERROR.TYPE", "e")
def error_type(value: Value) -> int:
    if not isinstance(value, DiceError):
        raise NotFound("ERROR.TYPE was given no error value")
    return _ERROR_TYPES[value.code]


@builtin("TYPE", "a")
def type_of(array: Array) -> int:
    if len(array.cells) > 1:
        return 64
    value = array.cells[0]
    return 2 if isinstance(value, str) else 4 if isinstance(value, bool) else 16 if isinstance(value, DiceError) else 1
