"""From a `program` argument and its values to the outputs of an AnyDice program."""

import math
from itertools import accumulate
from typing import Any, NamedTuple

from xldice.catalogue.cells import Cell, Grid, as_grid, described, number_or_none
from xldice.catalogue.inputs import Cells
from xldice.catalogue.mentions import Values
from xldice.core.check.checker import Checker
from xldice.errors import BadValue, DiceError
from xldice.exact import Distribution

Outputs = list[tuple[str, Distribution | None]]
"""The name and the odds of each. The empty die has None."""


class Column(NamedTuple):
    """One output by itself."""

    name: str
    rows: list[list[float]]
    """Its table, as DICE_DIST gives one."""
    figures: dict[str, float]
    """Its mean and its deviation, unless it is the empty die."""


def outputs(given: Cell | Grid, values: Values) -> Outputs:
    """Runs a program, and gives its outputs. The rule tables among the values set its free variables."""
    # Imported here, so that no other function waits for it.
    from xldice import dialects
    from xldice.dialects import anydice
    from xldice.dialects.anydice.values import Value

    def lookup(variable: str) -> Value | None:
        cells = Cells(f"anydice: @{{{variable[1:]}}}" if " " in variable else f"anydice: {variable}", values)
        return anydice.cells.value_of(variable, Checker(cells.parameters, cells, {}), {})

    text = _text(given)
    prefix = dialects.prefixed(text)
    return anydice.outputs(text, prefix[1] if prefix and prefix[0].prefix == "anydice" else 0, lookup)


def _text(given: Cell | Grid) -> str:
    """The program, a line for each row. Pasting moves what follows a tab to the next cell, so cells are joined."""
    lines = []
    for number, row in enumerate(as_grid(given), 1):
        place = f"row {number} of the program" if isinstance(given, list) else "the program"
        lines.append(" ".join([_typed(cell, place) for cell in row]).rstrip())
    text = "\n".join(lines)
    # A cell of several lines is copied with quotes around it, and its own quotes doubled.
    is_quoted = len(bare := text.strip()) > 1 and bare[0] == bare[-1] == '"'
    return bare[1:-1].replace('""', '"') if is_quoted else text


def _typed(cell: Cell, place: str) -> str:
    """What was typed in a cell, where that can be told."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, DiceError) and isinstance(number := number_or_none(cell), int):
        return str(number)
    reason = (
        f"{place} is {cell.code if isinstance(cell, DiceError) else described(cell)}, so the sheet has changed what "
        "was typed: format the cells as text and paste the program again, or paste it into one cell"
    )
    raise DiceError(reason, cell.code) if isinstance(cell, DiceError) else BadValue(reason)


def columns(table: list[list[Any]]) -> list[Column]:
    """Each output by itself, from DICE_ANYDICE's table of exact chances, so that the program is run only once."""
    (_, *outcomes), *others = zip(*table, strict=True)
    return [_column(name, outcomes, chances) for name, *chances in others]


def _column(name: str, outcomes: list[float], chances: list[float]) -> Column:
    pairs = [(outcome, chance) for outcome, chance in zip(outcomes, chances, strict=True) if chance]
    exactly = [chance for _, chance in pairs]
    # Each tail is summed from its own end: 1 minus the other would lose the small chances.
    at_least, at_most = reversed(list(accumulate(reversed(exactly)))), accumulate(exactly)
    rows = [[*pair, min(high, 1), min(low, 1)] for pair, high, low in zip(pairs, at_least, at_most, strict=True)]
    mean = math.fsum(outcome * chance for outcome, chance in pairs)
    deviation = math.hypot(*((outcome - mean) * math.sqrt(chance) for outcome, chance in pairs))
    figures = {"mean": mean if abs(mean) > 1e-12 * deviation else 0, "deviation": deviation} if pairs else {}
    return Column(name, rows, figures)
