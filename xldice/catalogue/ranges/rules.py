"""Rule tables: ranges that give names to numbers and rolls."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from xldice import limits
from xldice.catalogue.cells import Cell, Grid, Moment, as_grid, described, number_in_text, number_or_none, tidy
from xldice.catalogue.ranges import figures, layout
from xldice.catalogue.ranges.bands import refuse_band
from xldice.catalogue.ranges.layout import Block, Entry
from xldice.core.numbers import Rational, plain
from xldice.errors import BadValue, DiceError, TooBig, quoted

_HEADING = re.compile(r"(let +)?(?:@\{?)?([^\W\d](?:[\w .|-]*\w)?)\}? *(?:\(([^()]*)\))? *[:=]?", re.IGNORECASE)
_JOINTS = str.maketrans("-.|", "   ")
_DIE = re.compile(r"[dw](?:[0-9]|f$)", re.IGNORECASE)


class Rule(NamedTuple):
    """One name of a rule table."""

    name: str
    """The name as a roll spells it: `hit_bonus` for "Hit bonus"."""
    heading: str
    """The name as the cell spells it."""
    parameters: str | None
    """The text between the brackets of `attack(ac)`, or None if there are no brackets."""
    shared: bool
    """Whether it is written `let roll`, to be rolled once for the whole roll."""
    value: Rational | bool | str
    """A number, TRUE or FALSE, or text not yet parsed."""
    place: str
    """How a reason names it: '"swing", at row 1, column 2 of value 1'."""


class _Row(NamedTuple):
    heading: Entry
    value: Entry
    heading_slot: int
    value_slot: int


def rule_name(text: str) -> str:
    """A name as it is looked up. Letter case means nothing, and spaces, hyphens, points and bars are underscores."""
    return "_".join(tidy(text).casefold().translate(_JOINTS).split())


def _heading(value: Cell) -> re.Match[str] | None:
    found = _HEADING.fullmatch(tidy(value)) if isinstance(value, str) and len(value) <= 200 else None
    return None if found is None or _DIE.match(found[2]) else found


def _are_names(line: Sequence[Entry]) -> bool:
    """Whether most cells of a line are names. One that is wrong may go unused."""
    cells = layout.non_blank(line)
    return 2 * sum(_heading(entry.value) is not None for entry in cells) > len(cells)


def _names_for_next(first: Block, second: Block) -> bool:
    """Whether one range is a line of names, and the next a line of as many values."""
    if (len(first), len(first[0])) != (len(second), len(second[0])) or min(len(first), len(first[0])) > 1:
        return False
    # Two rows of a name and a value can be read both ways.
    is_two_rows = len(first[0]) == 2 and _heading(second[0][0].value)
    return not is_two_rows and _are_names([entry for row in first for entry in row])


def _lies_across(block: Block) -> bool:
    """Whether names stand above values, in a range that cannot be read as rows of name and value."""
    return len(block) == 2 and _are_names(block[0]) and not all(_heading(row[0].value) for row in block)


def _pairs(block: Block) -> list[tuple[Entry, Entry]]:
    """Each name in one range and its value. A title, which is a name with no value, is left out of a list of rows."""
    _, rows = layout.split_titles(block, figures.face)
    if not rows:
        return []
    if _lies_across(rows):
        return list(zip(*rows, strict=True))
    # A column of numbering may come first.
    at = next((at for at in range(len(rows[0]) - 1) if any(_heading(row[at].value) for row in rows)), None)
    return [] if at is None else [(row[at], row[at + 1]) for row in rows if row[at + 1].value is not None]


def _value(row: _Row, place: str) -> Rational | bool | str:
    value = row.value.value
    if isinstance(value, DiceError):
        raise DiceError(f"{place}: {value}", value.code)
    if value is None or isinstance(value, Moment):
        raise BadValue(f"{place} must be a number or a roll, but it is {described(value)}")
    if isinstance(value, bool):
        return value
    refuse_band(value, place)
    # A wargame's "3+" is the number to reach.
    number = number_in_text(tidy(value).removesuffix("+")) if isinstance(value, str) else number_or_none(value)
    return str(value).strip() if number is None else plain(number)


class Rules:
    """The names in the values after a roll. Nothing is read, and no fault is raised, until a name is asked for.

    `values` maps n to the value of `@n`, for each one that the roll does not mention.
    """

    def __init__(self, values: Mapping[int, Cell | Grid]) -> None:
        self._values = values
        self._read: set[tuple[int, str]] = set()
        """The slot and place of each cell that was read as a rule's value."""

    @cached_property
    def _blocks(self) -> dict[int, Block]:
        blocks = {}
        for slot, given in sorted(self._values.items()):
            grid = as_grid(given)
            used = [row for row in grid if any(cell is not None for cell in row)]
            if max(len(used), sum(cell is not None for cell in used[0]) if used else 0) > limits.RULE_ROWS:
                raise TooBig(
                    f"value {slot} is too long for a rule table, which may hold {limits.RULE_ROWS:,} names: "
                    "give only the rows that the roll needs"
                )
            blocks[slot] = layout.placed(grid)
        return blocks

    @cached_property
    def _rows(self) -> dict[str, list[_Row]]:
        """For each name, its rows in the last range that has it."""
        found: dict[str, list[_Row]] = {}
        taken = None
        for slot, block in self._blocks.items():
            if slot == taken:
                continue
            if slot + 1 in self._blocks and _names_for_next(block, self._blocks[slot + 1]):
                taken = slot + 1
                names, values = ([entry for row in self._blocks[at] for entry in row] for at in (slot, taken))
                rows = [_Row(name, value, slot, taken) for name, value in zip(names, values, strict=True)]
            else:
                rows = [_Row(name, value, slot, slot) for name, value in _pairs(block)]
            table: dict[str, list[_Row]] = {}
            for row in rows:
                if heading := _heading(row.heading.value):
                    table.setdefault(rule_name(heading[2]), []).append(row)
            found |= table
        return found

    def names(self) -> list[str]:
        """Every name, as a roll spells it."""
        return list(self._rows)

    def find(self, name: str) -> Rule | None:
        """The rule for a name that is used. Refuses one that stands twice in its range, or has no usable value."""
        if not (rows := self._rows.get(rule_name(name))):
            return None
        row = rows[0]
        text = tidy(str(row.heading.value))
        if len(rows) > 1:
            raise BadValue(
                f"value {row.heading_slot} names {quoted(text)} twice, at {row.heading.place} and at "
                f"{rows[1].heading.place}: rename or remove one"
            )
        heading = _heading(text)
        assert heading
        place = f"{quoted(text)}, at {row.value.place} of value {row.value_slot}"
        value = _value(row, f"{place},")
        self._read.add((row.value_slot, row.value.place))
        # In "Move (in)" beside a number, the brackets hold a unit.
        is_unit = " (" in text and not isinstance(value, str)
        return Rule(rule_name(heading[2]), text, None if is_unit else heading[3], bool(heading[1]), value, place)

    def hint(self, name: str) -> str | None:
        """Where a cell holds a name that has no rule, and why that gave it no value. None if no cell does."""
        for slot, block in self._blocks.items():
            for row in block:
                for entry in row:
                    # A value that is a misspelt name would otherwise find itself.
                    heading = None if (slot, entry.place) in self._read else _heading(entry.value)
                    if heading and rule_name(heading[2]) == rule_name(name):
                        return (
                            f"{described(entry.value)} is at {entry.place} of value {slot}, but was given no value: "
                            "put names in the first column, each with its value to the right"
                        )
        return None
