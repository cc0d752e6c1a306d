"""The value of every cell as a calculation stands, read one at a time or as arrays."""

from collections import defaultdict
from collections.abc import Iterable

from xldice import limits
from xldice.errors import DiceError
from xldice.formulas.addresses import Area, Place, on_sheet
from xldice.formulas.book import CannotCompute, Sheet, Value
from xldice.formulas.operands import Array, Date

_LARGEST_RANGE = 15 * limits.RESULT_CELLS
_SMALL_RANGE = 16
_CACHED_RANGES = 64


class CellStore:
    def __init__(self) -> None:
        self._cells: dict[Sheet, dict[Place, Value]] = defaultdict(dict)
        self._last_rows: dict[tuple[Sheet, int], int] = defaultdict(int)
        self._columns: dict[tuple[Sheet, int], list[Value]] = defaultdict(list)
        """The top of each column that a range has read, since slicing a list is far faster than a look-up a cell."""
        self._arrays: dict[tuple[Sheet, Area, Area], Array] = {}
        """The latest ranges, oldest first, with the indexes that lookups have built on them."""

    def write(self, sheet: Sheet, values: Iterable[tuple[Place, Value]]) -> None:
        """Call `forget` too, for cells that a range may already have read."""
        cells = self._cells[sheet]
        for place, value in values:
            if isinstance(value, DiceError):
                value = DiceError(
                    f"it uses {on_sheet(sheet.name, Area.at(place))}, which holds {value.code}", value.code
                )
            elif isinstance(value, float) and place in sheet.dates:
                value = Date(value)
            cells[place] = value
            row, column = place[0], (sheet, place[1])
            if row > self._last_rows[column]:
                self._last_rows[column] = row
            if row <= len(self._columns[column]):
                self._columns[column][row - 1] = value

    def forget(self, sheet: Sheet, area: Area) -> None:
        """Drops the cached ranges that meet an area."""
        for key in [key for key in self._arrays if key[0] is sheet and key[1].meets(area)]:
            del self._arrays[key]

    def cell(self, sheet: Sheet, place: Place) -> Value:
        return self._cells[sheet].get(place)

    def array(self, sheet: Sheet, area: Area, height: int, width: int) -> Array:
        """The first rows and columns of an area. The caller knows that the rest is blank."""
        part = Area.at(area.corner, height, width)
        if area.size <= _SMALL_RANGE:
            return Array(list(map(self._cells[sheet].get, part.places())), width)
        if part.size > _LARGEST_RANGE:
            raise CannotCompute(f"it reads a range of more than {_LARGEST_RANGE:,} cells")
        array = self._arrays.pop((sheet, area, part), None)
        if array is None:
            array = self._read(sheet, part)
            array.blanks_cut = area.size - part.size
            room = _LARGEST_RANGE - part.size
            while len(self._arrays) >= _CACHED_RANGES or sum(len(each.cells) for each in self._arrays.values()) > room:
                del self._arrays[next(iter(self._arrays))]
        self._arrays[sheet, area, part] = array
        return array

    def _read(self, sheet: Sheet, area: Area) -> Array:
        cells: list[Value] = [None] * area.size
        stored, width = self._cells[sheet], area.width
        for across, column in enumerate(range(area.left, area.right + 1)):
            known, bottom = self._columns[sheet, column], min(area.bottom, self._last_rows[sheet, column])
            if bottom >= area.top:
                known += [stored.get((row, column)) for row in range(len(known) + 1, bottom + 1)]
                cells[across : (bottom - area.top + 1) * width : width] = known[area.top - 1 : bottom]
        return Array(cells, width)
