"""Cell addresses in A1 style."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

Place = tuple[int, int]
"""Row and column, counted from 1."""

_CORNER = re.compile(r"(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)([0-9]{1,7}))?")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def at(cls, place: Place, height: int = 1, width: int = 1) -> "Area":
        return cls(*place, place[0] + height - 1, place[1] + width - 1)

    @property
    def corner(self) -> Place:
        return self.top, self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def size(self) -> int:
        return self.height * self.width

    def places(self) -> Iterator[Place]:
        return product(range(self.top, self.bottom + 1), range(self.left, self.right + 1))

    def holds(self, place: Place) -> bool:
        return self.top <= place[0] <= self.bottom and self.left <= place[1] <= self.right

    def meets(self, other: "Area") -> bool:
        rows_meet = self.top <= other.bottom and other.top <= self.bottom
        return rows_meet and self.left <= other.right and other.left <= self.right

    def __str__(self) -> str:
        return address(self.corner) + ("" if self.size == 1 else ":" + address((self.bottom, self.right)))


WHOLE_SHEET = Area(1, 1, LAST_ROW, LAST_COLUMN)


def around(first: Area, last: Area) -> Area:
    """The least area that holds both."""
    tops, lefts, bottoms, rights = zip(first, last, strict=True)
    return Area(min(tops), min(lefts), max(bottoms), max(rights))


@cache
def letters(column: int) -> str:
    higher, letter = divmod(column - 1, 26)
    return (letters(higher) if higher else "") + chr(ord("A") + letter)


@cache
def _column(name: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(name.upper())))


def address(place: Place) -> str:
    return f"{letters(place[1])}{place[0]}"


@lru_cache(4096)
def area_of(text: str) -> Area | None:
    """The area of `B2`, `$B$2:C9`, `B:C` or `2:9`. Anything else, such as a name, has none."""
    corners = [_CORNER.fullmatch(part) for part in text.split(":")]
    columns = [_column(corner[2]) for corner in corners if corner and corner[2]]
    rows = [int(corner[4]) for corner in corners if corner and corner[4]]
    if (len(corners), len(rows), len(columns)) not in ((1, 1, 1), (2, 2, 2), (2, 0, 2), (2, 2, 0)):
        return None
    rows, columns = rows or [1, LAST_ROW], columns or [1, LAST_COLUMN]
    area = Area(min(rows), min(columns), max(rows), max(columns))
    return area if area.top >= 1 and area.bottom <= LAST_ROW and area.right <= LAST_COLUMN else None


def moved(text: str, down: int, across: int) -> str:
    """An area's text as it reads when filled that far. It wraps at the sheet's edge, as a defined name does."""
    if area_of(text) is None:
        return text

    def corner(part: str) -> str:
        found = _CORNER.fullmatch(part)
        assert found
        fixed_column, column, fixed_row, row = found.groups("")
        if column and not fixed_column:
            column = letters((_column(column) + across - 1) % LAST_COLUMN + 1)
        if row and not fixed_row:
            row = str((int(row) + down - 1) % LAST_ROW + 1)
        return fixed_column + column + fixed_row + row

    return ":".join(map(corner, text.split(":")))


def on_sheet(sheet: str, area: Area) -> str:
    """As a person would type it: `Odds!B2`, `'My odds'!B2:C9`."""
    name = sheet if sheet.isidentifier() else "'" + sheet.replace("'", "''") + "'"
    return f"{name}!{area}"
