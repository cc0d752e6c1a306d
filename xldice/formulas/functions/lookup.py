"""Lookups. A value matches only values of its own type, and numbers match to 15 digits, however small they are."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property

from xldice.errors import BadValue, DiceError, NotFound, quoted
from xldice.formulas.book import CannotCompute, Value
from xldice.formulas.coercion import to_text
from xldice.formulas.comparison import ERROR, Key, has_wildcards, sort_key, wildcard_pattern
from xldice.formulas.context import Context
from xldice.formulas.functions.ranges import index, shape_of
from xldice.formulas.functions.registry import builtin
from xldice.formulas.operands import Array, Operand, Reference


class _Candidates:
    """The cells of one type in a row or column."""

    def __init__(self, keys: list[Key], kind: int) -> None:
        self.positions = [at for at, key in enumerate(keys) if key[0] == kind]
        self.keys = [keys[at] for at in self.positions]

    @cached_property
    def ascending(self) -> list[Key]:
        return sorted(self.keys)

    @cached_property
    def is_ascending(self) -> bool:
        return self.keys == self.ascending

    @cached_property
    def is_descending(self) -> bool:
        return self.keys == self.ascending[::-1]


def _keys(line: Array) -> list[Key]:
    return line.cached("keys", lambda: list(map(sort_key, line.cells)))


def positions_by_key(line: Array) -> dict[Key, list[int]]:
    def build() -> dict[Key, list[int]]:
        positions = defaultdict(list)
        for at, key in enumerate(_keys(line)):
            positions[key].append(at)
        return dict(positions)

    return line.cached("positions", build)


def _exact(wanted: Value, line: Array, *, wildcards: bool, last: bool = False) -> int | None:
    if wildcards and isinstance(wanted, str) and has_wildcards(wanted):
        pattern = wildcard_pattern(wanted)
        found = [at for at, cell in enumerate(line.cells) if isinstance(cell, str) and pattern.match(cell)]
    else:
        found = positions_by_key(line).get(sort_key(wanted), [])
    return found[-1 if last else 0] if found else None


def _in_sorted(wanted: Value, line: Array, *, descending: bool = False) -> int | None:
    """The last cell that is not past `wanted`, as a binary search finds it.

    In a list that is out of order, that depends on the cells which a program happens to try.
    """
    key = sort_key(wanted)
    cells = line.cached(("candidates", key[0]), lambda: _Candidates(_keys(line), key[0]))
    keys = cells.keys
    count = len(keys) - bisect_left(cells.ascending, key) if descending else bisect_right(cells.ascending, key)
    if not (cells.is_descending if descending else cells.is_ascending):
        # -1 before the value, 0 at it and 1 past it. While these are in order, every search ends in the same place.
        sides = [((each > key) - (each < key)) * (-1 if descending else 1) for each in keys]
        # A heading is never tried by a search that ends two cells or more below it.
        if cells.positions[0] == 0 and len(sides) > 2 and sides[2] <= 0:
            sides[0] = -1
        if sides != sorted(sides):
            raise CannotCompute(
                "it looks for the nearest match in a list that is not sorted: sort it, or match exactly"
            )
        count = bisect_right(sides, 0)
    return cells.positions[count - 1] if count else None


def _not_found(wanted: Value) -> DiceError:
    shown = "a blank" if wanted is None else quoted(wanted) if isinstance(wanted, str) else to_text(wanted)
    return NotFound(f"a lookup did not find {shown}")


def _position(wanted: Value, line: Array, order: float) -> int:
    """From 0. `order` is MATCH's: 1 for an ascending list, -1 for a descending one and 0 for an exact match."""
    if wanted is None:
        raise _not_found(wanted)
    found = _in_sorted(wanted, line, descending=order < 0) if order else _exact(wanted, line, wildcards=True)
    if found is None:
        raise _not_found(wanted)
    return found


@builtin("MATCH", "van")
def match(wanted: Value, line: Array, order: float = 1) -> int:
    if 1 not in shape_of(line):
        raise NotFound("MATCH looks in one row or column")
    return _position(wanted, line, order) + 1


def _check_line(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise DiceError(f"a lookup asks for row or column {number} of {count}", "#VALUE!" if number < 1 else "#REF!")


@builtin("VLOOKUP", "vaib")
def vlookup(wanted: Value, table: Array, column: int, is_sorted: bool = True) -> Value:
    shape_of(table)
    row = _position(wanted, table.column(0), is_sorted)
    _check_line(column, table.width)
    return table.cells[row * table.width + column - 1]


@builtin("HLOOKUP", "vaib")
def hlookup(wanted: Value, table: Array, row: int, is_sorted: bool = True) -> Value:
    return vlookup(wanted, table.cached("transposed", table.transposed), row, is_sorted)


@builtin("LOOKUP", "vaa")
def lookup(wanted: Value, table: Array, results: Array | None = None) -> Value:
    height, width = shape_of(table)
    line = table.row(0) if width > height else table.column(0)
    if results is None:
        results = table.row(height - 1) if width > height else table.column(width - 1)
    if 1 not in shape_of(results):
        raise NotFound("LOOKUP takes its result from one row or column")
    position = _position(wanted, line, 1)
    if position >= len(results.cells):
        raise CannotCompute("LOOKUP's results are fewer than its values, and Excel would read on past them")
    return results.cells[position]


def _x_position(wanted: Value, line: Array, mode: int, search: int) -> int | None:
    """For XLOOKUP and XMATCH. Mode -1 or 1 settles for the next smaller or larger value, and 2 reads wildcards."""
    if mode == 3:
        raise CannotCompute("the engine lacks lookups by regular expression")
    if 1 not in shape_of(line) or mode not in (-1, 0, 1, 2) or abs(search) not in (1, 2) or mode == abs(search) == 2:
        raise BadValue("XLOOKUP and XMATCH need one row or column to look in, and modes that go together")
    positions = positions_by_key(line)
    if abs(mode) == 1 and sort_key(wanted) not in positions:
        ascending = line.cached("distinct", lambda: sorted(key for key in positions if key[0] < ERROR))
        at = bisect_left(ascending, sort_key(wanted)) - (mode < 0)
        if not 0 <= at < len(ascending):
            return None
        wanted = line.cells[positions[ascending[at]][0]]
    found = _exact(wanted, line, wildcards=mode == 2, last=search == -1)
    if abs(search) == 2:
        filled = [each for each, cell in zip(_keys(line), line.cells, strict=True) if cell is not None]
        if filled != sorted(filled, reverse=search < 0) or found != _exact(wanted, line, wildcards=False, last=True):
            raise CannotCompute("it makes a binary search of a list that is not sorted, or that repeats the value")
    return found


@builtin("XMATCH", "vaiI")
def xmatch(wanted: Value, line: Array, mode: int = 0, search: int = 1) -> Value | int:
    found = _x_position(wanted, line, mode, search)
    return _not_found(wanted) if found is None else found + 1


@builtin("XLOOKUP", "vppPiI")
def xlookup(
    context: Context,
    wanted: Value,
    among: Reference | Array,
    results: Reference | Array,
    otherwise: Reference | Array | None = None,
    mode: int = 0,
    search: int = 1,
) -> Operand:
    (height, width), (result_height, result_width) = shape_of(among), shape_of(results)
    line = context.array(among) if isinstance(among, Reference) else among
    # An array that was computed from whole columns is as short as they were cut.
    if isinstance(among, Array) != isinstance(results, Array):
        height, width = line.shape
        if isinstance(results, Reference):
            result_height, result_width = context.kept_shape(results.area)
    is_column = width == 1 and height == result_height
    if not is_column and (height, width) != (1, result_width):
        raise BadValue("XLOOKUP's results are not as many as the values that it looks in")
    found = _x_position(wanted, line, mode, search)
    if found is not None:
        return index(context, results, *((found + 1, 0) if is_column else (0, found + 1)))
    if isinstance(otherwise, Array) and otherwise.is_direct:
        return otherwise.cells[0]
    return _not_found(wanted) if otherwise is None else otherwise
