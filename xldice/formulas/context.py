"""What a formula can see while it is computed: its own place, the cells, the clock and its random numbers."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from xldice.errors import BadValue
from xldice.formulas.addresses import LAST_COLUMN, LAST_ROW, Area
from xldice.formulas.book import Book, Formula, Region, Value
from xldice.formulas.layout import Layout
from xldice.formulas.operands import Array, Operand, Reference
from xldice.formulas.store import CellStore


class NeedsWholeRanges(Exception):
    """The result may depend on the blank ends that were cut from whole columns or rows."""


@dataclass
class Workspace:
    """What all the formulas of one calculation share."""

    book: Book
    layout: Layout
    store: CellStore
    require: Callable[[Region], None]
    """Called before cells are read. It raises if some are still to be computed."""
    now: datetime.datetime
    seed: str


@dataclass
class Context:
    """One attempt at one formula."""

    workspace: Workspace
    formula: Formula
    reads: list[Region] = field(default_factory=list)
    margin: int = 1
    """How many blank rows or columns past the last in use are kept of a range that spans most of the sheet."""
    has_cut: bool = False
    in_array: bool = False
    """Whether the function being called stands where a spreadsheet computes arrays."""

    @cached_property
    def random(self) -> Random:
        """The same draws in each attempt. New ones would favour whichever cells happened to be computed already."""
        return Random(f"{self.workspace.seed} {self.formula.where}")

    def note_read(self, reference: Reference) -> None:
        self.reads.append(reference)
        self.workspace.require(reference)

    def load(self, operand: Operand) -> Value | Array:
        """A reference's value or values. Anything else is left as it is."""
        if not isinstance(operand, Reference):
            return operand
        sheet, area = operand
        if area.top == area.bottom and area.left == area.right:
            self.note_read(operand)
            return self.workspace.store.cell(sheet, area.corner)
        return self.array(operand)

    def array(self, reference: Reference) -> Array:
        self.note_read(reference)
        return self.workspace.store.array(*reference, *self.kept_shape(reference.area))

    def used_part(self, reference: Reference) -> Array:
        """As `array`, with no margin, for a function that ignores blank ends."""
        self.note_read(reference)
        return self.workspace.store.array(*reference, *self._shape(reference.area, 0))

    def kept_shape(self, area: Area) -> tuple[int, int]:
        height, width = self._shape(area, self.margin)
        self.has_cut |= height * width != area.size
        return height, width

    def _shape(self, area: Area, margin: int) -> tuple[int, int]:
        def kept(length: int, used: int, of_sheet: int) -> int:
            if length <= of_sheet // 2:
                return length
            # The remainder keeps ranges of one size equal once cut, and A:A unequal to A2:A1048576.
            return min(length, used + margin + (length % 64 if margin else 0))

        rows, columns = self.workspace.layout.extent
        return kept(area.height, rows, LAST_ROW), kept(area.width, columns, LAST_COLUMN)

    def intersected(self, operand: Operand) -> Operand:
        """Implicit intersection: the cell of a range that is in the formula's row or column."""
        if not isinstance(operand, Reference) or operand.area.size == 1:
            return operand
        (row, column), area = self.formula.area.corner, operand.area
        place = (row if area.height > 1 else area.top, column if area.width > 1 else area.left)
        if not area.holds(place):
            return BadValue(f"it uses {area} as one value: enter it as an array formula")
        return Reference(operand.sheet, Area.at(place))
