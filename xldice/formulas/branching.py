"""IF and its kin, which compute only the arguments that they choose."""

from collections.abc import Callable
from typing import NamedTuple

from xldice.errors import BadValue, DiceError, NotFound
from xldice.formulas.book import Value
from xldice.formulas.coercion import to_integer, to_logical
from xldice.formulas.operands import propagate
from xldice.formulas.operators import BINARY


class Argument(NamedTuple):
    """The choice of an argument as the result."""

    position: int


Chooser = Callable[[Callable[[int], Value], int], Argument | Value]
"""Takes a function that computes the argument at a position, and the number of arguments."""


def _if(value_at: Callable[[int], Value], count: int) -> Argument | Value:
    return Argument(1) if to_logical(value_at(0)) else Argument(2) if count > 2 else False


def _iferror(value_at: Callable[[int], Value], _: int) -> Argument | Value:
    value = value_at(0)
    return Argument(1) if isinstance(value, DiceError) else value


def _ifna(value_at: Callable[[int], Value], _: int) -> Argument | Value:
    value = value_at(0)
    return Argument(1) if isinstance(value, DiceError) and value.code == "#N/A" else value


def _choose(value_at: Callable[[int], Value], count: int) -> Argument | Value:
    position = to_integer(value_at(0))
    return Argument(position) if 1 <= position < count else BadValue(f"CHOOSE has no value number {position}")


def _ifs(value_at: Callable[[int], Value], count: int) -> Argument | Value:
    for position in range(0, count - 1, 2):
        if to_logical(value_at(position)):
            return Argument(position + 1)
    return NotFound("no condition of IFS is true")


def _switch(value_at: Callable[[int], Value], count: int) -> Argument | Value:
    for position in range(1, count - 1, 2):
        propagate(matches := BINARY["="](value_at(0), value_at(position)))
        if matches:
            return Argument(position + 1)
    return NotFound("no case of SWITCH matches") if count % 2 else Argument(count - 1)


BRANCHING: dict[str, tuple[Chooser, range]] = {
    "IF": (_if, range(2, 4)),
    "IFERROR": (_iferror, range(2, 3)),
    "IFNA": (_ifna, range(2, 3)),
    "CHOOSE": (_choose, range(2, 256)),
    "IFS": (_ifs, range(2, 256, 2)),
    "SWITCH": (_switch, range(3, 256)),
}
"""Each function's chooser, and the numbers of arguments that it takes."""
