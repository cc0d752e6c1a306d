"""Functions that make or measure references. None reads a cell, so none makes a circular reference by itself."""

import re
from functools import partial

from xldice.errors import BadValue, DiceError
from xldice.formulas import references
from xldice.formulas.addresses import WHOLE_SHEET, Area, area_of, letters
from xldice.formulas.book import CannotCompute, Form
from xldice.formulas.context import Context, NeedsWholeRanges
from xldice.formulas.functions.registry import builtin, define
from xldice.formulas.operands import Array, Operand, Reference, propagate


def as_reference(place: Reference | Array) -> Reference:
    if isinstance(place, Array):
        propagate(place.cells[0] if place.is_direct else None)
        raise BadValue("it has a value or an array where a range of cells belongs")
    return place


def shape_of(place: Reference | Array) -> tuple[int, int]:
    """Height and width. Raises an error value that stands in place of the array."""
    if isinstance(place, Reference):
        return place.area.height, place.area.width
    propagate(place.cells[0] if len(place.cells) == 1 else None)
    return place.shape


define("ISREF", "p", lambda place: isinstance(place, Reference))
define("ROWS", "p", lambda place: shape_of(place)[0])
define("COLUMNS", "p", lambda place: shape_of(place)[1])


def _numbering(context: Context, place: Reference | Array | None = None, *, axis: int) -> Operand:
    """ROW for axis 0, and COLUMN for axis 1."""
    area = context.formula.area if place is None else as_reference(place).area
    is_array = context.formula.form is Form.FIXED_ARRAY if place is None else context.in_array
    if not is_array or (area.height, area.width)[axis] == 1:
        return float(area.corner[axis])
    line = area._replace(bottom=area.top) if axis else area._replace(right=area.left)
    count = context.kept_shape(line)[axis]
    return Array([float(area.corner[axis] + step) for step in range(count)], count if axis else 1)


define("ROW", "P", partial(_numbering, axis=0))
define("COLUMN", "P", partial(_numbering, axis=1))


@builtin("INDEX", "piiI")
def index(context: Context, place: Reference | Array, row: int, column: int | None = None, which: int = 1) -> Operand:
    """Row or column 0 is all of them."""
    height, width = shape_of(place)
    if column is None:
        row, column = (0, row) if height == 1 else (row, 0)
    if row < 0 or column < 0 or which < 1:
        raise BadValue("INDEX takes no negative number")
    if row > height or column > width or which > 1:
        if context.has_cut and isinstance(place, Array):
            raise NeedsWholeRanges
        raise DiceError(f"INDEX points outside its {height:,} by {width:,} array", "#REF!")
    if isinstance(place, Reference):
        corner = (place.area.top + max(row - 1, 0), place.area.left + max(column - 1, 0))
        return Reference(place.sheet, Area.at(corner, 1 if row else height, 1 if column else width))
    if row and column:
        return place.cells[(row - 1) * width + column - 1]
    return place.row(row - 1) if row else place.column(column - 1) if column else place


@builtin("OFFSET", "piiII")
def offset(
    start: Reference | Array, down: int, across: int, height: int | None = None, width: int | None = None
) -> Reference:
    """A negative height or width reaches up or to the left."""
    sheet, area = as_reference(start)
    top, left = area.top + down, area.left + across
    height, width = area.height if height is None else height, area.width if width is None else width
    area = Area.at((min(top, top + height + 1), min(left, left + width + 1)), abs(height), abs(width))
    if not (height and width and WHOLE_SHEET.holds(area[:2]) and WHOLE_SHEET.holds(area[2:])):
        raise DiceError("OFFSET's range is empty or off the sheet", "#REF!")
    return Reference(sheet, area)


@builtin("INDIRECT", "tb")
def indirect(context: Context, text: str, a1_style: bool = True) -> Reference:
    if not a1_style:
        raise CannotCompute("the engine lacks INDIRECT in R1C1 style")
    formula = context.formula
    try:
        target = references.resolve(context.workspace.book, text.strip(), formula.sheet, formula.area.corner)
    except DiceError as error:
        if text.strip().endswith("#"):
            raise CannotCompute("the engine lacks INDIRECT of a spill") from None
        raise DiceError(str(error), "#REF!") from None
    if isinstance(target, references.Name):
        if "$" not in target.formula or "(" in target.formula:
            raise CannotCompute("the engine lacks INDIRECT of a name that is no fixed range")
        return indirect(context, target.formula)
    if len(target) != 1:
        raise DiceError("INDIRECT cannot reach across sheets", "#REF!")
    return Reference(*target[0])


@builtin("ADDRESS", "iiIBT")
def address(row: int, column: int, kind: int = 1, a1_style: bool = True, sheet: str | None = None) -> str:
    fixed_row, fixed_column = kind in (1, 2), kind in (1, 3)
    # In R1C1 style, a relative row or column is a distance.
    place = (row if a1_style or fixed_row else abs(row) + 1, column if a1_style or fixed_column else abs(column) + 1)
    if not (1 <= kind <= 4 and WHOLE_SHEET.holds(place)):
        raise BadValue("ADDRESS was given no cell of a sheet, or a kind other than 1 to 4")
    if a1_style:
        cell = "$" * fixed_column + letters(column) + "$" * fixed_row + str(row)
    else:
        parts = (("R", row, fixed_row), ("C", column, fixed_column))
        cell = "".join(axis + (str(at) if fixed else f"[{at}]" if at else "") for axis, at, fixed in parts)
    if sheet is None:
        return cell
    is_plain = re.fullmatch(r"(?:\[[\w.]+\])?(?:[^\W\d][\w.]*)?", sheet) and not area_of(sheet)
    return (sheet if is_plain else "'" + sheet.replace("'", "''") + "'") + f"!{cell}"
