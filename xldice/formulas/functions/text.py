"""Functions of text."""

import re
from itertools import cycle

from xldice import limits
from xldice.errors import BadValue, DiceError, NotFound, quoted
from xldice.formulas import date_text, number_text
from xldice.formulas.book import CannotCompute, Value
from xldice.formulas.coercion import number_in_text, plain_number_in_text, to_number, to_text
from xldice.formulas.comparison import wildcard_pattern
from xldice.formulas.functions.arithmetic import rounded
from xldice.formulas.functions.registry import builtin, define
from xldice.formulas.operands import Array, check_size
from xldice.formulas.operators import too_long

# Windows Excel's characters, in the countries that write in Latin letters.
_CHARACTERS = [bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(256)]


def _in_range(condition: bool) -> None:
    if not condition:
        raise BadValue("a position, length or character code in it is out of range")


def _countable(text: str) -> str:
    """Excel counts an emoji as one character or two, by its version and a setting of the workbook."""
    if not text.isascii() and max(text) > "\uffff":
        raise CannotCompute(f"versions of Excel count the characters of {quoted(text)} differently")
    return text


def _upper(text: str) -> str:
    """Letter for letter: a spreadsheet leaves ß as it is."""
    return "".join(capital if len(capital := letter.upper()) == 1 else letter for letter in text)


define("LEN", "t", lambda text: len(_countable(text)))
define("LOWER", "t", lambda text: text.lower())
define("UPPER", "t", _upper)
define("PROPER", "t", lambda text: re.sub(r"[^\W\d_]+", lambda word: _upper(word[0][0]) + word[0][1:].lower(), text))
define("TRIM", "t", lambda text: " ".join(filter(None, text.split(" "))))
define("CLEAN", "t", lambda text: re.sub(r"[\x00-\x1f]", "", text))
define("EXACT", "tt", lambda first, second: first == second)
define("CONCATENATE", "|t", lambda *texts: "".join(texts))
define("CONCAT", "|r", lambda *arrays: "".join(to_text(cell) for array in arrays for cell in array.cells))
define("HYPERLINK", "tV", lambda link, shown=None: link if shown is None else shown)


@builtin("MID", "tii")
def mid(text: str, start: int, count: int) -> str:
    _in_range(start >= 1 and count >= 0)
    return _countable(text[: start - 1 + count])[start - 1 :]


define("LEFT", "ti", lambda text, count=1: mid(text, 1, count))


@builtin("RIGHT", "ti")
def right(text: str, count: int = 1) -> str:
    _in_range(count >= 0)
    return _countable(text[-count:]) if count else ""


@builtin("REPLACE", "tiit")
def replace(text: str, start: int, count: int, new: str) -> str:
    _in_range(start >= 1 and count >= 0)
    return mid(text, 1, start - 1 + count)[: start - 1] + new + text[start - 1 + count :]


@builtin("REPT", "ti")
def rept(text: str, times: int) -> Value:
    _in_range(times >= 0)
    return too_long() if len(text) * times > limits.CELL_TEXT else text and text * times


@builtin("SUBSTITUTE", "ttti")
def substitute(text: str, old: str, new: str, instance: int | None = None) -> str:
    _in_range(instance is None or instance >= 1)
    pieces = text.split(old) if old else [text]
    if instance is None:
        if len(new) * (len(pieces) - 1) > limits.CELL_TEXT:
            raise too_long()
        return new.join(pieces)
    return old.join(pieces[:instance]) + new + old.join(pieces[instance:]) if instance < len(pieces) else text


def _position(pattern: re.Pattern[str], wanted: str, text: str, start: int) -> int:
    _in_range(1 <= start <= len(text) + (not wanted))
    if not (found := pattern.search(text, start - 1)):
        raise BadValue(f"{quoted(wanted)} is not in {quoted(text)}")
    return len(_countable(text[: found.start()])) + 1


define("FIND", "tti", lambda wanted, text, start=1: _position(re.compile(re.escape(wanted)), wanted, text, start))


@builtin("SEARCH", "tti")
def search(wanted: str, text: str, start: int = 1) -> int:
    ends_in_escape = (len(wanted) - len(wanted.rstrip("~"))) % 2
    return _position(wildcard_pattern(wanted + "~" * ends_in_escape + "*"), wanted, text, start)


@builtin("TEXTJOIN", "rB|r")
def textjoin(delimiters: Array, skip_empty: bool = True, *arrays: Array) -> str:
    texts = [text for array in arrays for text in map(to_text, array.cells) if text or not skip_empty]
    between = cycle(map(to_text, delimiters.cells))
    return "".join((next(between) if at else "") + text for at, text in enumerate(texts))


@builtin("TEXTSPLIT", "tAAbiE")
def textsplit(
    text: str,
    across: Array | None = None,
    down: Array | None = None,
    skip_empty: bool = False,
    any_case: int = 0,
    padding: Value = None,
) -> Array:
    def split(piece: str, delimiters: Array | None) -> list[str]:
        marks = [] if delimiters is None else [re.escape(to_text(cell)) for cell in delimiters.cells]
        if not text or "" in marks or (across is None and down is None):
            raise BadValue("TEXTSPLIT needs a text and a delimiter that are not empty")
        pieces = re.split("|".join(marks), piece, flags=re.IGNORECASE if any_case else 0) if marks else [piece]
        return [each for each in pieces if each or not skip_empty]

    rows = [row for line in split(text, down) if (row := split(line, across))]
    if not rows:
        raise DiceError("TEXTSPLIT kept nothing", "#CALC!")
    width = max(map(len, rows))
    check_size(len(rows), width)
    filler = NotFound("the rows of TEXTSPLIT differ in length") if padding is None else padding
    return Array.of_rows([[*row, *[filler] * (width - len(row))] for row in rows])


@builtin("CHAR", "i")
def char(code: int) -> str:
    _in_range(1 <= code <= 255)
    return _CHARACTERS[code]


@builtin("CODE", "t")
def code_of(text: str) -> int:
    _in_range(text != "")
    return _CHARACTERS.index(text[0] if text[0] in _CHARACTERS else "?")


@builtin("UNICHAR", "i")
def unichar(code: int) -> Value:
    _in_range(1 <= code <= 0x10FFFF)
    return NotFound("UNICHAR was given half of a surrogate pair") if 0xD800 <= code <= 0xDFFF else chr(code)


@builtin("UNICODE", "t")
def unicode(text: str) -> int:
    _in_range(text != "")
    return ord(text[0])


@builtin("VALUE", "v")
def value_of(value: Value) -> float:
    return to_number(to_text(value) if isinstance(value, bool) else value)


@builtin("NUMBERVALUE", "tTT")
def numbervalue(text: str, point: str = ".", group: str | None = None) -> float:
    point, group = point[:1], ("," if point[:1] != "," else ".") if group is None else group[:1]
    bare = "".join(text.split())
    whole, found, fraction = bare.rstrip("%").partition(point) if point else ("", "", "")
    if not point or point == group or (group and group in fraction):
        raise BadValue(f"NUMBERVALUE cannot read {quoted(text)} with those separators")
    whole = whole.replace(group, "")
    number = None if "." in whole or "," in whole else plain_number_in_text(whole + "." * len(found) + fraction)
    if number is None and bare:
        if number_in_text(text) is not None:
            raise CannotCompute(f"whether NUMBERVALUE reads {quoted(text)} depends on regional settings")
        raise BadValue(f"NUMBERVALUE cannot read {quoted(text)}")
    return (number or 0.0) / 100.0 ** bare.count("%")


@builtin("FIXED", "nIb")
def fixed(number: float, digits: int = 2, no_commas: bool = False) -> str:
    _in_range(digits <= 127)
    pattern = ("0" if no_commas else "#,##0") + ("." + "0" * digits if digits > 0 else "")
    return number_text.formatted(rounded(number, digits), pattern)


@builtin("DOLLAR", "nI")
def dollar(number: float, digits: int = 2) -> str:
    text = fixed(number, digits)
    return f"(${text[1:]})" if text.startswith("-") else f"${text}"


@builtin("TEXT", "vt")
def formatted(value: Value, pattern: str) -> str:
    number = None if isinstance(value, bool) else value or 0.0
    if isinstance(value, str):
        number = None if pattern == "@" else number_in_text(value)
    if not isinstance(number, float):
        if pattern != "@" and ("@" in pattern or pattern.count(";") > 2):
            raise CannotCompute("the engine lacks TEXT formats for text")
        return to_text(value)
    return (date_text.formatted if date_text.is_date_format(pattern) else number_text.formatted)(number, pattern)
