"""The engine's input, a `Book`, and its output, an `Outcome` for each formula."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from xldice.errors import DiceError
from xldice.formulas.addresses import Area, Place, on_sheet

Value = float | str | bool | DiceError | None
"""A date is its serial number, `None` a blank, and a `DiceError` an error value."""
Rows = list[list[Value]]


class CannotCompute(Exception):
    """The engine would not give what a spreadsheet program gives. The message says why."""


class Form(Enum):
    ORDINARY = auto()
    FIXED_ARRAY = auto()
    SPILL = auto()
    DATA_TABLE = auto()
    QUESTION = auto()
    """A formula in no cell, such as a chart's source. Its result keeps its blanks."""


@dataclass(eq=False)
class Sheet:
    name: str
    cells: dict[Place, Value] = field(default_factory=dict)
    """What is stored, the old results of formulas included."""
    dates: set[Place] = field(default_factory=set)
    """The cells that are formatted as a date or time."""
    merged: list[Area] = field(default_factory=list)
    hides_rows: bool = False
    names: dict[str, str] = field(default_factory=dict)
    """The formula of each name that is local to the sheet, by the name in capitals."""


@dataclass(eq=False)
class Formula:
    sheet: Sheet
    area: Area
    """The cells that hold its result now."""
    text: str
    """With no leading `=`."""
    form: Form = Form.ORDINARY

    @property
    def where(self) -> str:
        return on_sheet(self.sheet.name, Area.at(self.area.corner))

    @property
    def stored(self) -> Rows:
        columns = range(self.area.left, self.area.right + 1)
        rows = range(self.area.top, self.area.bottom + 1)
        return [[self.sheet.cells.get((row, column)) for column in columns] for row in rows]


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    area: Area
    columns: tuple[str, ...]
    header_rows: int
    totals_rows: int


@dataclass
class Book:
    sheets: list[Sheet]
    formulas: list[Formula] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """The formula of each name, by the name in capitals."""
    tables: dict[str, Table] = field(default_factory=dict)
    """By name, in capitals."""
    from_1904: bool = False
    zero_is_placeholder: bool = False
    """Whether its writer may have stored 0 for a formula without computing it, as XlsxWriter does."""

    @cached_property
    def subtotals(self) -> list[Formula]:
        return [formula for formula in self.formulas if re.search(r"(?i)SUBTOTAL\(|AGGREGATE\(", formula.text)]


@dataclass
class Outcome:
    rows: Rows
    """What the formula's cells are to hold."""
    failure: str = ""
    """Why it was not computed, if it was not. Then `rows` is what was stored, or #N/A if that is known to be stale."""
    whole: tuple[int, int] = (1, 1)
    """The height and width of the result, which its cells may cut or pad."""
    ours: bool = False
    """Whether it calls one of our functions, directly or through a name."""
    cautions: tuple[str, ...] = ()
    """The cautions that our functions gave with their answers."""

    @property
    def is_cut(self) -> bool:
        return not self.failure and (self.whole[0] > len(self.rows) or self.whole[1] > len(self.rows[0]))


Region = tuple[Sheet, Area]
