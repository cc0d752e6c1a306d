"""The closed set of argument kinds. A function's annotations choose among them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from xldice.catalogue import cells, ranges, rolls
from xldice.catalogue.cells import Cell, Grid, as_grid, described
from xldice.catalogue.mentions import Values
from xldice.catalogue.proofreading import proofreading
from xldice.core.numbers import Rational, plain
from xldice.core.roll import Roll as CheckedRoll
from xldice.errors import BadValue, Impossible


@dataclass(frozen=True)
class Kind:
    """How one kind of argument is read."""

    name: str
    read: Callable[[Any, str, Values], Any]
    """Takes what was given, the parameter's name and the call's values. Gives what the function's body takes."""
    takes_range: Callable[[Grid], bool] = lambda grid: False
    """Whether this range is one argument. If not, it sweeps."""
    takes_blank: bool = False

    @property
    def is_seed(self) -> bool:
        return self.name == "seed"

    @property
    def holds_rolls(self) -> bool:
        return self.takes_range is rolls.is_table or self is ROLLS


def _whole_number(value: Cell, name: str, _: Values) -> int:
    number = cells.number_or_none(value, comma="thousands")
    if not isinstance(number, int):
        raise BadValue(f"{name} must be a whole number, but it is {described(value)}")
    return plain(number).numerator


def _unrounded(given: Cell | Grid, name: str, values: Values) -> CheckedRoll:
    """Reads a roll, and refuses it if a cell that it was given holds a rounded number."""
    roll = rolls.read(given, name, values)
    for argument in (given, *values):
        for entry in (entry for row in ranges.entries(argument) for entry in row):
            if cells.is_rounded(entry.value):
                raise Impossible(
                    f"{described(entry.value)} is a rounded number, so no fraction made from it would be true: "
                    "write the roll in notation, or use DICE_MEAN"
                )
    return roll


def _seed(value: Cell, name: str, _: Values) -> str:
    """The seed as one text for every host: Calc sends TRUE as 1, and files keep 15 digits of a number."""
    number = int(value) if isinstance(value, bool) else cells.number_or_none(value)
    if isinstance(number, int) and abs(number) < 10**300:
        return str(number)
    if number is not None and -1e300 < number < 1e300:
        return f"{float(number):.15g}"
    if not isinstance(value, str):
        raise BadValue(f"{name} must be a number or text, but it is {described(value)}")
    return cells.tidy(value)


def _unread(given: Cell | Grid, _: str, values: Values) -> tuple[Cell | Grid, Values]:
    return given, values


def _seeds(given: Cell | Grid, name: str, values: Values) -> list[str | None]:
    grid = as_grid(given)
    if min(len(grid), len(grid[0])) > 1:
        raise BadValue(f"{name} must be one cell or one row of them, but it has {len(grid)} rows of {len(grid[0])}")
    return [None if cell is None else _seed(cell, name, values) for row in grid for cell in row]


def _word(value: Cell, name: str, _: Values) -> str:
    if not isinstance(value, str):
        raise BadValue(f"{name} must be text, but it is {described(value)}")
    return " ".join(cells.tidy(value).lower().replace("_", " ").replace("-", " ").split())


WHOLE = Kind("whole number", _whole_number)
AMOUNT = Kind("number", lambda given, name, values: cells.amount(given, name))
ROLL = Kind("roll", proofreading(rolls.read_number), rolls.is_table)
EVENT = Kind("event", proofreading(rolls.read), rolls.is_table)
UNROUNDED = Kind("event", proofreading(_unrounded), rolls.is_table)
DRAFT = Kind("roll", lambda given, name, values: lambda: EVENT.read(given, name, values), rolls.is_table)
UNREAD = Kind("roll", _unread, rolls.is_table)
SEED = Kind("seed", _seed)
SEEDS = Kind("seed", _seeds, lambda grid: True)
WORD = Kind("text", _word)
RANGE = Kind("range", lambda given, name, values: given, lambda grid: True)
ROLLS = Kind("range", _unread, lambda grid: True)
PROGRAM = Kind("range", _unread, lambda grid: True)
PATTERN = Kind("roll", _unread, lambda grid: True, takes_blank=True)
VALUE = Kind("value", lambda given, name, values: given)

Whole = Annotated[int, WHOLE]
Amount = Annotated[Rational, AMOUNT]
Roll = Annotated[CheckedRoll, ROLL]
Event = Annotated[CheckedRoll, EVENT]
"""A roll or an event. Unlike a `Roll`, it reads `5d10>=8` as a comparison of the total."""
Unrounded = Annotated[CheckedRoll, UNROUNDED]
"""An `Event` whose numbers are all known exactly."""
Draft = Annotated[Callable[[], CheckedRoll], DRAFT]
"""A roll not yet read, for a function that reports a refusal instead of raising it."""
Unread = Annotated[tuple[Cell | Grid, Values], UNREAD]
"""A roll not yet read, and its values, for a function that gives it a name to use."""
Seed = Annotated[str, SEED]
Seeds = Annotated[list[str | None], SEEDS]
"""One seed, or a line of them. A blank among them is no seed."""
Word = Annotated[str, WORD]
Range = Annotated[Cell | Grid, RANGE]
Pattern = Annotated[tuple[Cell | Grid, Values], PATTERN]
"""A roll not yet read, and its values, which are lists to choose from and do not sweep."""
Rolls = Annotated[tuple[Cell | Grid, Values], ROLLS]
"""A range of rolls not yet read, and the values that they use."""
Program = Annotated[tuple[Cell | Grid, Values], PROGRAM]
"""The lines of a program not yet read, and its values."""
