"""What one cell can hold, and the number that it means."""

import datetime
import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

import numpy as np

from xldice.core.numbers import Rational, plain
from xldice.errors import ERROR_VALUES, BadValue, DiceError, quoted
from xldice.notation.scanner import LOOK_ALIKES

Moment = datetime.date | datetime.time | datetime.timedelta
Cell = float | int | Fraction | bool | str | Moment | DiceError | None
"""`None` is a blank. A `DiceError` is an error value."""
Grid = list[list[Cell]]
Held = TypeVar("Held")

_ROW = (list, tuple)
# The largest denominator that is sought behind a float.
_SIMPLE = 10**7
_DECIMAL = r"(?:[0-9]{1,300}(?:\.[0-9]{0,300})?|\.[0-9]{1,300})(?:e[-+]?[0-9]{1,3})?"
_NUMBER = re.compile(rf"([-+]?) ?[$€£¥]? ?([-+]?)({_DECIMAL}) ?([%$€£¥]?)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+$€£¥ ]*[1-9][0-9]{0,2}(?:(,)[0-9]{3})(?:(?:,[0-9]{3})+(?:\.[0-9]+)?|\.[0-9]+)\D*")
_ONE_COMMA = re.compile(r"[-+$€£¥ ]*([0-9]+),([0-9]+)\D*")


def cell(value: object) -> Cell:
    """One value from a host or from Python, in the few types that the catalogue reads."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, float):
        # numpy and pandas mark an empty cell with NaN.
        return None if math.isnan(value) else float(value)
    if isinstance(value, str):
        bare = tidy(value)
        if bare.upper() in ERROR_VALUES:
            return DiceError(f"a cell that it uses holds {bare.upper()}", bare.upper())
        return str(value) if bare else None
    if isinstance(value, bool | Fraction | DiceError | Moment):
        return value
    if isinstance(value, Decimal):
        return Fraction(value) if value.is_finite() and abs(value.adjusted()) < 300 else cell(float(value))
    if isinstance(value, np.floating):
        return cell(float(str(value)))
    if isinstance(value, np.generic):
        return cell(value.item())
    if isinstance(value, numbers.Integral):
        return int(value)
    return BadValue(f"a {type(value).__name__} is nothing that a cell can hold")


def cell_or_range(value: object) -> Cell | Grid:
    """An argument as one cell, or as a rectangle of more than one. A flat list is a row."""
    if isinstance(value, (str, float, int)):
        return cell(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple | range):
        return cell(value)
    rows = [row.tolist() if isinstance(row, np.ndarray) else row for row in value]
    if not any(isinstance(row, _ROW) for row in rows):
        rows = [rows]
    grid = [list(map(cell, row)) if isinstance(row, _ROW) else [cell(row)] for row in rows]
    width = max(map(len, grid))
    if width * len(grid) <= 1:
        return grid[0][0] if width else None
    return [row + [None] * (width - len(row)) for row in grid]


def as_grid(given: Cell | Grid) -> Grid:
    """A range as it is, and one cell as a range of one."""
    return given if isinstance(given, list) else [[given]]


def is_blank(given: Cell | Grid) -> bool:
    """Whether a cell is blank, or every cell of a range."""
    return all(cell is None for row in given for cell in row) if isinstance(given, list) else given is None


def stretched(rows: list[list[Held]], height: int, width: int, padding: Held) -> list[list[Held]]:
    """Broadcasts rows to a shape, as a spreadsheet does: one row or column repeats, and the rest is cut or padded."""
    fitted = [row * width if len(row) == 1 else row[:width] + [padding] * (width - len(row)) for row in rows[:height]]
    if len(rows) == 1:
        return [list(fitted[0]) for _ in range(height)]
    return fitted + [[padding] * width for _ in range(height - len(rows))]


def tidy(text: str) -> str:
    """The text with look-alike characters made plain, and no space at its ends."""
    return (text if text.isascii() else text.translate(LOOK_ALIKES)).strip()


def exact(number: float) -> Rational:
    """The number that a cell means: 0.1 is a tenth, and the result of =1/3 is a third."""
    if not math.isfinite(number):
        raise BadValue("infinity is no number that a roll can use")
    if number.is_integer() and abs(number) <= 2**53:
        return int(number)
    typed = f"{number:.15g}"
    if float(typed) != number:
        # Nobody can type more than 15 digits into a cell, so a formula made this one.
        simple = Fraction(number).limit_denominator(_SIMPLE)
        if float(simple) == number:
            return simple
    fraction = Fraction(typed)
    return fraction.numerator if fraction.denominator == 1 else fraction


def is_rounded(value: Cell) -> bool:
    """Whether the cell holds a long decimal that `exact` can only cut to 15 digits."""
    if not isinstance(value, float) or not math.isfinite(value) or value.is_integer():
        return False
    return float(f"{value:.14g}") != value and exact(value).denominator > _SIMPLE


def number_in_text(text: str, *, comma: str = "") -> Rational | None:
    """The number that the text spells, if any. `comma` says what a lone comma is: "decimal" or "thousands"."""
    text = tidy(text).removeprefix("'")
    if "," in text:
        text = _without_commas(text, comma)
    found = _NUMBER.fullmatch(text)
    if not found or (found[1] and found[2]):
        return None
    value = Fraction(found[3]) / (100 if found[4] == "%" else 1)
    value = -value if "-" in (found[1], found[2]) else value
    return value.numerator if value.denominator == 1 else value


def _without_commas(text: str, comma: str) -> str:
    if _THOUSANDS.fullmatch(text):
        return text.replace(",", "")
    if found := _ONE_COMMA.fullmatch(text):
        may_be_thousands = len(found[2]) == 3 and len(found[1]) <= 3 and found[1][0] != "0"
        if comma == ("thousands" if may_be_thousands else "decimal"):
            return text.replace(",", "" if may_be_thousands else ".")
    return text


def number_or_none(value: Cell, *, comma: str = "") -> Rational | None:
    """The number that a cell holds or spells, if any. An error value is raised."""
    if type(value) is int:
        return value
    if isinstance(value, float):
        return exact(value)
    if isinstance(value, str):
        return number_in_text(value, comma=comma)
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else value
    if isinstance(value, DiceError):
        raise DiceError(str(value), value.code)
    return None


def amount_or_none(value: Cell) -> Rational | None:
    """The number in a cell whose comma may be of either kind: "2,5" is a decimal, and "2,500" is thousands."""
    found = number_or_none(value, comma="decimal")
    return number_or_none(value, comma="thousands") if found is None else found


def amount(value: Cell, name: str) -> Rational:
    """As `amount_or_none`, but refuses a cell that holds no number. `name` names it in the refusal."""
    found = amount_or_none(value)
    if found is None:
        raise BadValue(f"{name} must be a number, but it is {described(value)}")
    return plain(found)


def described(value: Cell) -> str:
    """A cell as a reason names it."""
    if value is None:
        return "blank"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, Moment):
        return "a date or time (the spreadsheet turns text such as 1-6 into a date: format the cell as Text)"
    if isinstance(value, DiceError):
        return value.code
    return f"{float(value):.15g}" if -1e308 < value < 1e308 else "a huge number"
