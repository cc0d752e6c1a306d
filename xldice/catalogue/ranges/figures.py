"""What a cell of a range means as a face, a weight, a tally or a pay. Each reader gives `None` if it is not one."""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from xldice.catalogue.cells import Cell, number_in_text, number_or_none, tidy
from xldice.core.numbers import Rational, plain
from xldice.errors import DiceError

Reader = Callable[[Cell], Rational | None]
# A copied table may have been rounded to whole percentages.
ROUNDING = 0.02
_ODDS = re.compile(r"(.+?)[ -]?(to|for|:|/)[ -]?(.+)")
_SHARE = re.compile(r"(.+?) ?(?:/|in|out of) ?(.+)")
_PAY_WORDS = {"push": 0, "even": 1, "evens": 1, "even money": 1, "lose": -1}


def face(value: Cell) -> Rational | None:
    """A number, with no decimal comma: "1,2" in a list of faces may as well be two of them."""
    found = number_or_none(value)
    return None if found is None else plain(found)


def weight(value: Cell) -> Rational | None:
    """A number, or a share such as "1/4" or "1 in 4"."""
    found = number_or_none(value, comma="decimal")
    if found is None and isinstance(value, str) and (share := _SHARE.fullmatch(tidy(value)[:100])):
        above, below = (number_in_text(part, comma="thousands") for part in share.groups())
        if above is not None and below:
            return plain(Fraction(above, below))
    return found


def tally(value: Cell) -> Rational | None:
    """A number, in which a comma parts thousands."""
    return number_or_none(value, comma="thousands")


def pay(value: Cell) -> Rational | None:
    """A net win: a number, or odds as a table prints them. "3 for 1" includes the stake, "3 to 1" does not."""
    found = number_or_none(value, comma="decimal")
    if found is not None or not isinstance(value, str):
        return None if found is None else plain(found)
    text = " ".join(tidy(value).lower().split())
    if odds := _ODDS.fullmatch(text[:100]):
        win, stake = number_in_text(odds[1], comma="thousands"), number_in_text(odds[3], comma="thousands")
        if win is not None and stake:
            return plain(Fraction(win, stake) - (odds[2] == "for"))
    if not set(text).isdisjoint("$£"):
        return number_in_text(text, comma="thousands")
    return _PAY_WORDS.get(text)


def as_float(value: Cell, read: Reader = weight) -> float:
    """The number as a float, for judging a layout. NaN for anything else, an error value included."""
    if isinstance(value, float):
        return value if -1e300 < value < 1e300 else math.nan
    found = None if isinstance(value, DiceError) else read(value)
    return float(found) if found is not None and -1e300 < found < 1e300 else math.nan


def are_chances(values: Sequence[Cell]) -> bool:
    """Whether the cells sum to 1. Whole numbers do not count, since 0, 0, 1 is as likely a list of faces."""
    shares = [as_float(value) for value in values]
    is_split = all(0 <= share <= 1 for share in shares) and any(0 < share < 1 for share in shares)
    return len(shares) > 1 and is_split and abs(sum(shares) - 1) <= ROUNDING


def label(text: str) -> str:
    """The text without the quotes around it."""
    return text.strip().strip("'‘’\"“”").strip()


def is_quoted(value: Cell) -> bool:
    return isinstance(value, str) and len(text := tidy(value)) > 2 and text[0] == text[-1] and text[0] in "'\""


def is_words(value: Cell, read: Reader) -> bool:
    """Whether a cell is text that is neither a number nor a number gone wrong, such as "1,2"."""
    return (
        isinstance(value, str)
        and read(value) is None
        and (any(map(str.isalpha, value)) or not any(map(str.isdigit, value)))
    )
