"""The targets of DICE_FIND: rows of a measure and its wanted value."""

import math
import re
from typing import NamedTuple

from xldice import limits
from xldice.catalogue.cells import Cell, Grid, number_or_none, tidy
from xldice.catalogue.ranges import figures, layout
from xldice.catalogue.ranges.bands import Band, bands
from xldice.catalogue.ranges.layout import Block, Entry
from xldice.core.numbers import written
from xldice.errors import BadValue, TooBig
from xldice.games.finding import SUMMARIES, Stretch, Target

_NAMES = {
    **{name: name for name in SUMMARIES},
    **dict.fromkeys(("average", "avg", "expected value"), "mean"),
    **dict.fromkeys(("sd", "st dev", "std dev", "stddev", "std", "standard deviation", "deviation"), "stdev"),
    **dict.fromkeys(("minimum", "lowest"), "min"),
    **dict.fromkeys(("maximum", "highest"), "max"),
}
_EQUAL = re.compile(r"(==?|exactly|<>|!=|≠) ?(.+)")


class Row(NamedTuple):
    heading: str
    target: Target


def _stretch(band: Band) -> Stretch:
    low, high = float(band.low), float(band.high)
    return Stretch(_past(low, 1) if band.without_low else low, _past(high, -1) if band.without_high else high)


def _past(end: float, direction: int) -> float:
    """A number just past an end, by more than adding a bonus can round away."""
    return end + direction * 1e-13 * max(abs(end), 100)


def _measure(value: Cell) -> str | tuple[Stretch, ...] | None:
    """The name of the summary that a cell asks for, or the stretches of outcomes whose chance it asks for, or None."""
    if isinstance(value, str):
        text = " ".join(tidy(value).lower().replace(".", " ").split()).rstrip(":")
        if text in _NAMES:
            return _NAMES[text]
        if (found := _EQUAL.fullmatch(tidy(value).lower())) and (number := figures.face(found[2])) is not None:
            at = float(number)
            is_equal = found[1][0] in "=e"
            return (
                (Stretch(at, at),) if is_equal else (Stretch(-math.inf, _past(at, -1)), Stretch(_past(at, 1), math.inf))
            )
    listed = sorted(bands(value))
    is_sound = all(band.low <= band.high for band in listed) and not any(map(Band.reaches, listed, listed[1:]))
    return tuple(map(_stretch, listed)) if listed and is_sound else None


def _is_words(row: list[Entry]) -> bool:
    """Whether a row is a title or a heading."""
    return all(
        isinstance(x.value, str) and _measure(x.value) is None and figures.weight(x.value) is None
        for x in layout.non_blank(row)
    )


def _below_headings(block: Block) -> Block:
    count = 0
    # A misspelt measure beside a blank is taken for a title, which loses no target.
    while count < len(block) - 1 and _is_words(block[count]):
        count += 1
    return layout.trimmed(block[count:])


def _fits(rows: Block) -> bool:
    return len(rows[0]) == 2 and all(_measure(name.value) and figures.weight(x.value) is not None for name, x in rows)


def targets(given: Cell | Grid, name: str) -> list[Row]:
    """The targets in two columns, or in two rows with measures above values. A measure beside a blank is skipped."""
    rows = _below_headings(layout.trimmed(layout.entries(given)))
    across = _below_headings(layout.transposed(layout.split_titles(layout.entries(given), figures.weight)[1]))
    if across and not _fits(rows) and (_fits(across) or len(across[0]) == 2 < len(rows[0])):
        rows = across
    if not rows or len(rows[0]) < 2:
        raise BadValue(f'{name} must be rows of a measure and its wanted value, such as "mean" beside 7')
    if further := [entry for row in rows for entry in layout.non_blank(row[2:])]:
        further[0].caution(name, "was left out. Give only measures and their wanted values")
    found = [_row(row[0], row[1], name) for row in rows if row[1].value is not None or _measure(row[0].value) is None]
    if not found:
        raise BadValue(f"{name} has no wanted value beside any measure")
    if len(found) > limits.TARGETS:
        raise TooBig(f"{name} has {len(found):,} rows and the limit is {limits.TARGETS}: keep those that matter most")
    return found


def _row(cell: Entry, value: Entry, name: str) -> Row:
    measure, wanted = _measure(cell.value), figures.weight(value.value)
    if measure is None:
        cell.refuse(name, "mean, stdev, min, median, max, a test such as >=8, or an outcome")
    if wanted is None or not -1e150 <= wanted <= 1e150:
        value.refuse(name, "the wanted value")
    if not isinstance(measure, str) and not 0 <= wanted <= 1:
        value.refuse(name, "a chance from 0 to 1, such as 0.25 or 25%")
    if measure == "stdev" and wanted < 0:
        value.refuse(name, "a deviation of 0 or more")
    number = number_or_none(cell.value)
    return Row(
        tidy(str(cell.value)) if number is None else f"exactly {written(number)}", Target(measure, float(wanted))
    )
