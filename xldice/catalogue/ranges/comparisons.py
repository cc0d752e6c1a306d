"""Lists of rolls to compare, with or without a name beside each."""

from typing import NamedTuple

from xldice.catalogue.cells import Cell, Grid, tidy
from xldice.catalogue.ranges import figures, headings, layout
from xldice.catalogue.ranges.layout import Block, Entry
from xldice.catalogue.ranges.weighted import IsRoll


class Series(NamedTuple):
    name: str | None
    """None if the range holds only rolls."""
    roll: Entry


def _is_title(value: Cell, is_roll: IsRoll) -> bool:
    """Whether a cell is words that are no roll. With dice in them, they are a roll gone wrong."""
    is_words = isinstance(value, str) and any(map(str.isalpha, value)) and not headings.names_dice(value)
    return is_words and not is_roll(str(value))


def _named(block: Block, name: str, is_roll_alone: IsRoll, is_roll: IsRoll) -> list[Series] | None:
    """The rows of a name and a roll, or None if the range is not laid out so."""
    titles, rows = layout.split_titles(block, lambda value: 1 if is_roll(str(value)) else None)
    if not rows or len(rows[0]) != 2:
        return None
    if not all(figures.is_words(left.value, figures.face) and not is_roll_alone(str(left.value)) for left, _ in rows):
        return None
    count = 0
    while count < len(rows) - 1 and _is_title(rows[count][1].value, is_roll):
        count += 1
    layout.check_headings(titles + rows[:count], name, among_words=True)
    for _, right in rows[count:]:
        if right.value is None:
            right.refuse(name, "the roll for the name beside it")
    return [Series(tidy(str(left.value)), right) for left, right in rows[count:]]


def series(given: Cell | Grid, name: str, is_roll_alone: IsRoll, is_roll: IsRoll) -> list[Series]:
    """Rows of a name and a roll, if no cell of the first column is a roll. Otherwise every cell below the titles.

    `is_roll_alone` judges a text with no rule table, and `is_roll` with the call's.
    """
    block = layout.entries(given)
    if named := _named(block, name, is_roll_alone, is_roll):
        return named
    cells = [entry for row in block for entry in layout.non_blank(row)]
    count = 0
    while count < len(cells) - 1 and _is_title(cells[count].value, is_roll):
        count += 1
    titles: dict[int, list[Entry]] = {}
    for entry in cells[:count]:
        # Words in the same row as a roll are judged one by one.
        titles.setdefault(entry.row if entry.row < cells[count].row else -1 - entry.column, []).append(entry)
    layout.check_headings(list(titles.values()), name)
    return [Series(None, entry) for entry in cells[count:]]
