"""A table of chances as text for a terminal or for another program."""

import csv
import io
import json
import re
import shutil
import sys
from collections.abc import Sequence
from typing import Any, Literal

Form = Literal["text", "csv", "json"]
Rows = list[list[Any]]
"""Each row is an outcome and its chances."""
HEADINGS = ("outcome", "exactly", "at least", "at most")
# What a spreadsheet would read as a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\D*\d", re.IGNORECASE)
_EIGHTHS = " ▏▎▍▌▋▊▉"


def _plain_outcome(outcome: float | str) -> int | float | str:
    return int(outcome) if isinstance(outcome, float) and outcome.is_integer() and abs(outcome) < 1e15 else outcome


def _distinct(headings: Sequence[str]) -> list[str]:
    """Columns may share a heading, but the keys of an object may not. A repeat gets the index of its column."""
    keys: dict[str, None] = {}
    for index, key in enumerate(headings):
        while key in keys:
            key = f"{key} ({index})"
        keys[key] = None
    return list(keys)


def as_json(headings: Sequence[str], rows: Rows) -> str:
    """A JSON array with an object for each row."""
    keys = _distinct(headings)
    lines = (
        json.dumps(dict(zip(keys, [_plain_outcome(outcome), *chances], strict=True))) for outcome, *chances in rows
    )
    return "[\n" + ",\n".join(lines) + "\n]"


def _csv_cell(cell: float | str) -> int | float | str:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else _plain_outcome(cell)


def as_csv(headings: Sequence[str], rows: Rows) -> str:
    """CSV text. A label or a heading that a spreadsheet would not keep as text gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_csv_cell, headings))
    writer.writerows([_csv_cell(outcome), *chances] for outcome, *chances in rows)
    return text.getvalue().removesuffix("\n")


def figure(number: float) -> str:
    """A mean or a deviation: four decimals, or more where those would show too few digits."""
    if not 0.1 <= abs(number) < 1e11:
        return f"{number + 0.0:.4g}"
    return f"{number:.4f}".rstrip("0").removesuffix(".")


def _percent(chance: float) -> str:
    """A chance as a percentage. It is never rounded to 0% or 100%, which would pass it off as a certainty."""
    if 0.9999995 <= chance < 1:
        return ">99.9999%"
    return f"{chance:.4%}" if chance > 5e-7 else f"{chance * 100:.1e}%" if chance else "<1e-300%"


def _bar(length: float) -> str:
    if not (sys.stdout.encoding or "").lower().startswith("utf"):
        return "#" * round(length)
    full, part = divmod(round(length * 8), 8)
    return "█" * full + _EIGHTHS[part]


def _name(outcome: float | str) -> str:
    return " ".join(outcome.split()) if isinstance(outcome, str) else f"{outcome:.15g}"


def _aligned(table: list[list[str]], footer: list[list[str]]) -> list[str]:
    """The right-aligned lines of a table, then a blank line and the footer, if there is one."""
    rows = [*table, *([[], *footer] if footer else [])]
    widths = [max(len(row[at]) for row in rows if at < len(row)) for at in range(len(table[0]))]
    widths[1:] = [max(11, width + 2) for width in widths[1:]]
    return ["".join(map(str.rjust, row, widths)).rstrip() for row in rows]


def with_bars(rows: Rows, footer: list[list[str]]) -> str:
    """The rows of DICE_DIST as text, with a bar for each chance. `footer` has rows such as the mean."""
    table = [[_name(outcome), *map(_percent, chances)] for outcome, *chances in rows]
    lines = _aligned([list(HEADINGS), *table], footer)
    room = min(50, max(10, shutil.get_terminal_size().columns - len(lines[0]) - 3))
    tallest = max(row[1] for row in rows)
    for at, row in enumerate(rows, 1):
        lines[at] = f"{lines[at]}  {_bar(room * row[1] / tallest)}".rstrip()
    return "\n".join(lines)


def side_by_side(headings: Sequence[str], rows: Rows, footer: list[list[str]]) -> str:
    """The rows of DICE_COMPARE as text, with a dash for an outcome that a roll does not have."""
    table = [[_name(outcome), *(_percent(x) if x else "-" for x in chances)] for outcome, *chances in rows]
    return "\n".join(_aligned([list(map(_name, headings)), *table], footer))
