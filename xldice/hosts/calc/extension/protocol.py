"""Calc's values as lines of JSON. An error value is {"error": "#NUM!"} in a line, and a NaN with a code in Calc."""

from __future__ import annotations

import json
import math
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from typing import TypeAlias

# Python 3.8 cannot subscript Sequence as it runs.
Rows: TypeAlias = "Sequence[Sequence[Any]]"
CODES = {"#NUM!": 503, "#VALUE!": 519, "#NULL!": 521, "#REF!": 524, "#NAME?": 525, "#DIV/0!": 532, "#N/A": 32767}
_NAMES = {code: name for name, code in CODES.items()}
_NAN = 0x7FF8 << 48
_PROTOCOL = 2


class Reply(NamedTuple):
    rows: Rows
    cautions: tuple[str, ...] = ()


def error_value(name: str) -> float:
    return float(struct.unpack("<d", struct.pack("<Q", _NAN | CODES.get(name, CODES["#VALUE!"])))[0])


def is_error(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def _plain(given: Any) -> Any:
    if isinstance(given, (tuple, list)):
        return [_plain(each) for each in given]
    if is_error(given):
        return {"error": _NAMES.get(struct.unpack("<Q", struct.pack("<d", given))[0] & 0xFFFF, "#VALUE!")}
    return given


def call_line(name: str, arguments: Sequence[Any], failures: Sequence[Sequence[str]]) -> bytes:
    """A call as the worker reads it. `failures` are calls that an earlier worker never answered, for DICE_WHY."""
    try:
        line = json.dumps([name, arguments, failures, _PROTOCOL], allow_nan=False)
    except ValueError:
        line = json.dumps([name, _plain(arguments), failures, _PROTOCOL])
    return line.encode() + b"\n"


# Calc would read a whole number past 32 bits as 0.
_DECODER = json.JSONDecoder(parse_int=float, object_hook=lambda found: error_value(found["error"]))


def reply(line: bytes) -> Reply:
    rows, cautions = _DECODER.decode(line.decode())
    return Reply(rows, tuple(cautions))
