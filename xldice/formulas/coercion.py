"""A value where a spreadsheet wants a number, a text or a logical value. Each raises an error value that it meets."""

import math
import re
from decimal import Decimal
from functools import lru_cache

from xldice.errors import BadValue, quoted
from xldice.formulas.book import Value
from xldice.formulas.number_text import general
from xldice.formulas.operands import propagate
from xldice.formulas.serials import date_in_text

_DIGITS = r"(?:(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?"
_NUMBER = re.compile(rf"([-+(]?) *[$€£¥]? *([-+]?)({_DIGITS}) *([%€]?)(\)?)")
_MIXED_FRACTION = re.compile(r"(-?)([0-9]{1,15}) ([0-9]{1,5})/([1-9][0-9]{0,4})")


def to_number(value: Value) -> float:
    if isinstance(value, float):
        return value
    if isinstance(value, str):
        if (found := number_in_text(value)) is None:
            raise BadValue(f"it has the text {quoted(value)} where a number belongs")
        return found
    propagate(value)
    return 1.0 if value else 0.0


def to_integer(value: Value) -> int:
    """Cut towards zero."""
    return int(to_15_digits(to_number(value)))


def to_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return general(value)
    propagate(value)
    return "" if value is None else str(value).upper()


def to_logical(value: Value) -> bool:
    if isinstance(value, str):
        if value.upper() not in ("TRUE", "FALSE"):
            raise BadValue(f"it has the text {quoted(value)} where TRUE or FALSE belongs")
        return value.upper() == "TRUE"
    propagate(value)
    return bool(value)


def to_15_digits(number: float) -> float:
    """A spreadsheet compares and cuts numbers at 15 digits, so that 0.1+0.2=0.3 is true and INT(4.35*100) is 435."""
    return _rounded(number) if number % 1 else number


@lru_cache(65_536)
def _rounded(number: float) -> float:
    return float(f"{number:.15g}")


def to_decimal(number: float) -> Decimal:
    """The number as it is shown, for rounding: 2.675 is not 2.67499..."""
    return Decimal(f"{number:.15g}" if number % 1 else repr(number))


def number_in_text(text: str) -> float | None:
    """The number, date or time that a text spells, if any. Raises `CannotCompute` if that depends on the country."""
    found = plain_number_in_text(text)
    return date_in_text(text) if found is None else found


@lru_cache(4096)
def plain_number_in_text(text: str) -> float | None:
    text = text.strip(" ")
    if found := _MIXED_FRACTION.fullmatch(text):
        return (int(found[2]) + int(found[3]) / int(found[4])) * (-1 if found[1] else 1)
    found = _NUMBER.fullmatch(text)
    if not found or (found[1] and found[2]) or (found[1] == "(") != bool(found[5]):
        return None
    size = float(Decimal(found[3].replace(",", "")).scaleb(-2 if found[4] == "%" else 0))
    return None if math.isinf(size) else -size if found[1] + found[2] in ("-", "(") else size
