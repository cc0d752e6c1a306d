"""The cells that a formula reads, from its text as UNO gives it. Calc's own list of dependents stops at the sheet."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from . import names

_LAST = 1 << 24
_SHEET = r"(?:(?:'[^']*')+|\w+)"
_TERM = re.compile(
    rf"""(?<![\w.$])(?:\$?(?P<sheet>{_SHEET})\.)?
    (?:
        (?P<first>\$?[A-Z]{{1,3}}\$?\d+|(?:\$?[A-Z]{{1,3}}|\$?\d+)(?=:))
        (?::(?:\$?{_SHEET}\.)?(?P<last>\$?[A-Z]{{1,3}}(?:\$?\d+)?|\$?\d+))?
        | (?P<name>(?!\d)\w+)
    )(?![\w.(])
    | "[^"]*"
    """,
    re.VERBOSE,
)
_COLUMN_AND_ROW = re.compile(r"\$?([A-Z]*)\$?(\d*)")


class Area(NamedTuple):
    """Columns and rows count from 0, and both ends are included."""

    sheet: str
    left: int
    top: int
    right: int
    bottom: int


def areas(formula: str, sheet: str, defined: Mapping[str, str], functions: Collection[str]) -> Iterator[Area]:
    """The areas that a formula on `sheet` reads, except those that it only joins with & or hands to `functions`.

    `defined` has the formula of each defined name, by the name in lower case.
    """
    handed = [
        (call.end(), end, given)
        for call in names.calls(formula, functions)
        for given, end in [names.arguments(formula, call)]
    ]
    for term in _TERM.finditer(formula):
        before, after = formula[: term.start()].rstrip()[-1:], formula[term.end() :].lstrip()[:1]
        enclosing = [given for start, end, given in handed if start < term.start() < end]
        if "&" in (before, after) or (enclosing and term[0] in enclosing[-1]):
            continue
        if term["first"]:
            on = re.sub("^'|'$", "", term["sheet"]).replace("''", "'") if term["sheet"] else sheet
            yield Area(on, *_position(term["first"], 0), *_position(term["last"] or term["first"], _LAST))
        elif (name := (term["name"] or "").lower()) in defined:
            # Without itself, since names can be defined in a circle.
            others = {other: text for other, text in defined.items() if other != name}
            yield from areas(defined[name], sheet, others, functions)


def _position(address: str, missing: int) -> tuple[int, int]:
    """The column and the row. A whole column has no row, and a whole row no column."""
    ((letters, digits),) = _COLUMN_AND_ROW.findall(address)[:1]
    column = sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
    return column - 1 if letters else missing, int(digits) - 1 if digits else missing
