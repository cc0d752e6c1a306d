"""The keys of a table as books print them: "7", "2-4", "96-00", "10+", "3 or less"."""

import math
import re
from typing import NamedTuple

from xldice.catalogue.cells import Cell, described, number_in_text, tidy
from xldice.catalogue.ranges import figures
from xldice.core.numbers import Rational
from xldice.errors import BadValue

_NUMBER = r"([-+]?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,30})(?:\.[0-9]{1,30})?)"
_BETWEEN = re.compile(rf"{_NUMBER} ?(?:-|to|\.\.\.?|…|~|through|bis|à|a) ?{_NUMBER}")
_OR = "(?:or|and|&|oder|ou|et|o)"
_OR_LESS = f"{_OR} (?:less|lower|under|fewer|below|weniger|moins|menos)"
_OR_MORE = f"{_OR} (?:more|higher|over|greater|above|up|mehr|plus|más)"
# Each with whether the number is the low end, and whether it is itself left out.
_OPEN_ENDED = [
    (re.compile(rf"{_NUMBER} ?(?:\+|{_OR_MORE})|(?:>=|=>|≥|at least) ?{_NUMBER}"), True, False),
    (re.compile(rf"{_NUMBER} ?(?:-|{_OR_LESS})|(?:<=|=<|≤|at most|up to) ?{_NUMBER}"), False, False),
    (re.compile(rf"(?:>|over|above|more than) ?{_NUMBER}"), True, True),
    (re.compile(rf"(?:<|under|below|less than) ?{_NUMBER}"), False, True),
]
_LIST = re.compile(r", (?:or )?| or (?=[-+]?[0-9])")


class Band(NamedTuple):
    """The numbers from `low` to `high`. An open end is infinite, and a single number is both ends."""

    low: Rational | float
    high: Rational | float
    without_low: bool = False
    without_high: bool = False

    def holds(self, number: Rational | float) -> bool:
        above = number > self.low if self.without_low else number >= self.low
        return above and (number < self.high if self.without_high else number <= self.high)

    def reaches(self, later: "Band") -> bool:
        """Whether it overlaps a band that starts no lower."""
        return self.high > later.low or (self.high == later.low and not (self.without_high or later.without_low))


def between(low: Rational, high: Rational) -> Band:
    """The band from low to high. A die prints 10 as 0 and 100 as 00, so a high of 0 is the next power of ten."""
    return Band(low, 10 ** len(str(int(low))) if high == 0 and low >= 1 else high)


def _band(text: str) -> Band | None:
    if (number := number_in_text(text, comma="thousands")) is not None:
        return Band(number, number)
    if found := _BETWEEN.fullmatch(text):
        low, high = (number_in_text(end, comma="thousands") for end in found.groups())
        if low is None or high is None:
            return None
        return Band(low, 10 ** len(found[2])) if low > 0 and re.fullmatch("00+", found[2]) else between(low, high)
    for pattern, is_low, is_left_out in _OPEN_ENDED:
        found = pattern.fullmatch(text)
        if found and (end := number_in_text(found[found.lastindex or 1], comma="thousands")) is not None:
            return Band(end, math.inf, is_left_out) if is_low else Band(-math.inf, end, without_high=is_left_out)
    return None


def bands(value: Cell) -> list[Band]:
    """The bands of one key: several for "2, 12", and none for a label."""
    if not isinstance(value, str):
        number = figures.face(value)
        return [] if number is None else [Band(number, number)]
    text = " ".join(tidy(value)[:200].lower().removeprefix("'").split())
    found = [_band(part) for part in _LIST.split(text)]
    return [band for band in found if band] if all(found) else []


def refuse_band(value: Cell, place: str) -> None:
    """Refuses a band where a roll belongs, since "2-12" would be -10."""
    found = re.fullmatch(r"([0-9]{1,30}) ?- ?([0-9]{1,30})", tidy(value)) if isinstance(value, str) else None
    if found and (low := int(found[1])) < (high := int(found[2])):
        raise BadValue(
            f"{place} is {described(value)}, which a roll would subtract: write one number, "
            f"or dice such as d{{{low}..{high}}}"
        )
