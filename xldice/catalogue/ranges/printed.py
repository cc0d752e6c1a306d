"""Tables as books print them, for `table(x, @1)` and `table(x, y, @1)`."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import NamedTuple

from xldice.catalogue.cells import Cell, Grid, Moment, described, tidy
from xldice.catalogue.ranges import figures, headings, layout
from xldice.catalogue.ranges.bands import Band, bands, between
from xldice.catalogue.ranges.layout import Block, Entry
from xldice.core.values import Outcome
from xldice.errors import BadValue

# The years 2000 to 2099 as a spreadsheet counts days. Some hosts send a date as that number.
_DATES = range(36_526, 73_051)
_HIGH = frozenset({"high", "max", "maximum", "to", "upper", "bis"})


class Key(NamedTuple):
    holds: Band | str
    """A band of numbers, or a label in lower case."""
    line: int
    """Which row or column of the results it picks. The key "2, 12" is two keys with one line."""
    entry: Entry


class Printed(NamedTuple):
    """A printed table with its keys read, and its results not yet parsed."""

    rows: list[Key]
    columns: list[Key]
    """The keys of the heading row. Empty for a table with one key, whose results are one column."""
    results: Block
    """Raw cells, which may be blank."""

    def respelt(self, name: str, rows: Mapping[str, str], columns: Mapping[str, str]) -> "Printed":
        """The same table, with other labels in place of some keys of its rows and of its columns."""
        return self._replace(rows=_respelt(self.rows, rows, name), columns=_respelt(self.columns, columns, name))


def _respelt(keys: list[Key], labels: Mapping[str, str], name: str) -> list[Key]:
    if labels:
        keys = [
            key._replace(holds=labels.get(key.holds, key.holds).casefold()) if isinstance(key.holds, str) else key
            for key in keys
        ]
        _refuse_overlaps(keys, name)
    return keys


def line_of(keys: list[Key], outcome: Outcome) -> int | None:
    """The line of the key that holds the outcome, if any does."""
    if isinstance(outcome, str):
        return next((key.line for key in keys if key.holds == outcome.casefold()), None)
    return next((key.line for key in keys if isinstance(key.holds, Band) and key.holds.holds(outcome)), None)


def _label(value: Cell) -> str:
    return figures.label(tidy(str(value))).casefold()


def _is_key(value: Cell, labels: Collection[str]) -> bool:
    return isinstance(value, Moment) or bool(bands(value)) or (isinstance(value, str) and _label(value) in labels)


def _is_number(entry: Entry) -> bool:
    return figures.face(entry.value) is not None


def _has_low_and_high(rows: Block) -> bool:
    """Whether two numeric columns come before the results. A single number may leave one of them blank."""
    if not rows or len(rows[0]) < 3:
        return False
    ends = [layout.non_blank(row[:2]) for row in rows]
    return any(len(pair) == 2 for pair in ends) and all(pair and all(map(_is_number, pair)) for pair in ends)


def _key_bands(cells: list[Entry], name: str) -> list[Band]:
    if len(cells) == 2:
        low, high = (figures.face(entry.value) for entry in cells)
        assert low is not None
        assert high is not None
        found = [between(low, high)]
    else:
        found = bands(cells[0].value)
    if any(band.low > band.high for band in found):
        cells[0].refuse(name, "a band with its lower number first")
    return found


def _top_of_percentile_die(lines: Block, line: int) -> int | None:
    """100 or 1000 if a key of 0 is next to one that ends in 99, and so is a die's "00". Else None."""
    beside = [cells for at in (line - 1, line + 1) if 0 <= at < len(lines) and (cells := layout.non_blank(lines[at]))]
    highs = {band.high for cells in beside for band in bands(cells[-1].value)}
    # In "00", "01-99" the die counts from 0.
    counts_from_zero = line == 0 and any(band.low == 1 for cells in beside for band in bands(cells[0].value))
    return None if counts_from_zero else next((top for top in (100, 1000) if top - 1 in highs), None)


def _keys(lines: Block, name: str) -> list[Key]:
    """The keys in lines of one cell, or of a low and a high."""
    keys: list[Key] = []
    for line, cells in enumerate(lines):
        entry = (layout.non_blank(cells) or cells)[0]
        if entry.value is None or isinstance(entry.value, Moment | bool):
            entry.refuse(name, "a key such as 7, 2-4 or 10+")
        found = _key_bands(layout.non_blank(cells), name)
        if found == [Band(0, 0)] and (top := _top_of_percentile_die(lines, line)):
            found = [Band(top, top)]
        keys += [Key(band, line, entry) for band in found] or [Key(_label(entry.value), line, entry)]
    _refuse_dates(keys, name)
    _refuse_overlaps(keys, name)
    return keys


def _refuse_dates(keys: list[Key], name: str) -> None:
    numbered = [(key.holds.low, key.entry) for key in keys if isinstance(key.holds, Band)]
    dates = [entry for low, entry in numbered if not isinstance(entry.value, str) and int(low) in _DATES]
    others = [low for low, entry in numbered if isinstance(entry.value, str) or int(low) not in _DATES]
    if dates and others and max(others) <= 1000:
        raise BadValue(
            f"{name}: {dates[0].place} of the range holds {described(dates[0].value)}, which looks like a date. "
            "The spreadsheet turns text such as 1-6 into a date: format the cell as Text, and type the key again"
        )


def _refuse_overlaps(keys: list[Key], name: str) -> None:
    numbered = sorted(((key.holds, key) for key in keys if isinstance(key.holds, Band)), key=lambda pair: pair[0][::2])
    clashes = [(one, two) for (band, one), (later, two) in pairwise(numbered) if band.reaches(later)]
    first: dict[Band | str, Key] = {}
    clashes += [(first[key.holds], key) for key in keys if first.setdefault(key.holds, key) is not key]
    for one, two in clashes:
        raise BadValue(
            f"{name} has keys that overlap, {described(one.entry.value)} at {one.entry.place} and "
            f"{described(two.entry.value)} at {two.entry.place}: give each value to one of them"
        )


def _without_titles(given: Cell | Grid, name: str, labels: Collection[str]) -> Block:
    """The range less the titles above it and the notes below: words alone in their row that are no key."""
    _, block = layout.split_titles(layout.entries(given), lambda value: 1 if _is_key(value, labels) else None)
    while len(block) > 1 and len(alone := layout.non_blank(block[-1])) == 1 and alone[0] is block[-1][0]:
        if _is_key(alone[0].value, labels) or not isinstance(alone[0].value, str):
            break
        block = block[:-1]
    block = layout.trimmed(block)
    if not block or len(block[0]) < 2:
        raise BadValue(f"{name} must have a column of keys, such as 2-4, and a column of results beside it")
    return block


def _below_headings(block: Block, labels: Collection[str]) -> layout.Table:
    has_keys = any(_is_key(row[0].value, labels) for row in block)
    count = 0
    for row in block[:-1]:
        if _is_key(row[0].value, labels) or (row[0].value is None and _is_number(row[1])):
            break
        is_words = all(layout.is_heading(entry.value, figures.face) for entry in row)
        is_sure = headings.is_known(row[0].value) or row[0].value is None
        if not ((is_words and (has_keys or (is_sure and not count))) or (has_keys and is_sure)):
            break
        count += 1
    return layout.Table(block[:count], block[count:])


def _lies_on_side(block: Block, name: str, labels: Collection[str]) -> bool:
    """Whether keys that may be numbers run across the first row."""

    def are_keys(table: layout.Table) -> bool:
        return all(_is_key((layout.non_blank(row[:2]) or row)[0].value, labels) for row in table.rows)

    if len(block) < 2:
        return False
    upright, on_side = (_below_headings(lines, labels) for lines in (block, layout.transposed(block)))
    if not are_keys(on_side) or len(on_side.rows) < 2:
        return False
    if not are_keys(upright) or (len(upright.rows) == 1 and bool(upright.above)):
        return True
    if len(block) != 2 or len(block[0]) < 3:
        return False
    if not _has_low_and_high(block):
        return True
    if figures.as_float(block[1][0].value) != figures.as_float(block[0][1].value) + 1:
        block[0][1].caution(name, "was read as the high end of a band. If the keys run across, head the two rows")
    return False


def _labels_lie_across(block: Block, labels: Collection[str]) -> bool:
    """Whether keys that are all labels are in the first row. The table may list more than the roll can give."""

    def likeness(line: list[Entry]) -> tuple[int, bool]:
        cells = layout.values(layout.non_blank(line))
        are_names = all(figures.is_words(cell, figures.face) and not headings.names_dice(cell) for cell in cells)
        return sum(isinstance(cell, str) and _label(cell) in labels for cell in cells), are_names

    across, down = likeness(block[0]), likeness([row[0] for row in block])
    return len(block) > 1 and (across > down if across != down else len(block) == 2 < len(block[0]))


def printed_table(given: Cell | Grid, name: str, labels: Collection[str] = (), *, only_labels: bool = False) -> Printed:
    """A table with one key. `labels` are those that the key's roll can give, which tells them from headings.

    With `only_labels` it gives no number, so numbers are not taken for keys.
    """
    block = _without_titles(given, name, labels)
    on_side = _labels_lie_across(block, labels) if only_labels else _lies_on_side(block, name, labels)
    table = _below_headings(layout.transposed(block) if on_side else block, labels)
    if table.width == 2 and not only_labels and _keys_come_second(table.above + table.rows, name, labels):
        table = _below_headings([row[::-1] for row in table.above + table.rows], labels)
    width = 2 if _has_low_and_high(table.rows) else 1
    if further := [entry for row in table.rows for entry in layout.non_blank(row[width + 1 :])]:
        further[0].caution(name, "was left out. Give only keys and results, or pick a column with table(x, y, @1)")
    return Printed(_keys([row[:width] for row in table.rows], name), [], table.only([width]).rows)


def _keys_come_second(block: Block, name: str, labels: Collection[str]) -> bool:
    swapped = _below_headings([row[::-1] for row in block], labels)
    keys, results = swapped.column(0), swapped.column(1)
    is_headed = _heads_keys(swapped, 0) and not _heads_keys(swapped, 1)
    if not all(bands(entry.value) for entry in keys) or (all(map(_is_number, keys)) and not is_headed):
        return False
    if not all(_is_key(entry.value, labels) for entry in results):
        return True
    if all(map(_is_number, results)):
        first = swapped.heading(1) if is_headed else results[0]
        first.caution(name, "starts what was read as the keys. If those are the results, put them second")
    return False


def _heads_keys(table: layout.Table, column: int) -> bool:
    heading = table.heading(column).value
    return headings.names_dice(heading) or headings.is_one_of(heading, headings.THROW)


def printed_grid(given: Cell | Grid, name: str, labels: Collection[str] = ()) -> Printed:
    """A table with two keys: the first down its side, and the second in its heading row."""
    heading, *rows = _without_titles(given, name, labels)
    if not rows:
        raise BadValue(f"{name} must have a heading row of keys, and rows of results below it")
    second = heading[1].value
    heads_high = second is None or (not _is_key(second, labels) and headings.is_one_of(second, _HIGH))
    width = 2 if heads_high and _has_low_and_high(rows) else 1
    columns = _keys([[entry] for entry in heading[width:]], name)
    return Printed(_keys([row[:width] for row in rows], name), columns, [row[width:] for row in rows])
