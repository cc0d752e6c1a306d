"""A range in place of one value spills a grid, a column against a row as in Excel."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from xldice import budget, limits
from xldice.catalogue import kinds, ranges, rolls
from xldice.catalogue.batches import picked, together
from xldice.catalogue.cells import Cell, Grid, as_grid, described, is_blank, stretched
from xldice.catalogue.declaration import Function
from xldice.catalogue.mentions import mentions
from xldice.catalogue.results import check_shape
from xldice.cautions import caution
from xldice.errors import DiceError, NotFound

Arguments = Sequence[Cell | Grid]
Answer = float | str | DiceError
# For every cell, and more for one that is asked by itself, whose arguments are read anew.
_CELL_WORK, _ALONE_WORK = 300, 25_000
_MENTION = re.compile(r"[@＠]\s*(\d)")


def swept(function: Function, arguments: Arguments) -> list[int]:
    """The positions of the ranges that stand where one value belongs."""
    positions = [
        position
        for position, given in enumerate(arguments)
        if isinstance(given, list) and not function.parameters[position].kind.takes_range(given)
    ]
    if not positions or not function.takes_values:
        return positions
    texts = [
        cell
        for given, parameter in zip(arguments[: function.named], function.parameters, strict=False)
        if parameter.kind.holds_rolls
        for row in as_grid(given)
        for cell in row
    ]
    slots = mentions(texts, arguments[function.named :]).slots
    as_ranges, used = {slot.number for slot in slots if slot.takes_range}, {slot.number for slot in slots}
    return [at for at in positions if at < function.named or at - function.named + 1 in used - as_ranges]


def caution_unused(function: Function, arguments: Arguments) -> None:
    """Cautions a value that no roll uses, as in `DICE_PROB("d20>=15", 5)`. A range with text may be rules."""
    if not function.takes_values or len(arguments) <= function.named:
        return
    grids = [as_grid(given) for given in arguments]
    texts = [[cell for cell in chain.from_iterable(grid) if isinstance(cell, str)] for grid in grids]
    used = {int(number) for cells in texts for text in cells for number in _MENTION.findall(text)}
    for number, given in enumerate(arguments[function.named :], 1):
        if isinstance(given, list):
            is_idle = not texts[function.named + number - 1] and not is_blank(given)
        else:
            is_idle = given is not None
        if is_idle and number not in used:
            what = "a range" if isinstance(given, list) else described(given)
            caution(
                f"value {number} after the roll, {what}, is never used: write @{number} where it belongs in the roll"
            )


def caution_faces(function: Function, arguments: Arguments, positions: list[int]) -> None:
    """Cautions a range that sweeps, where its writer may have meant the faces of a die or a table of chances."""
    for at in positions:
        given, parameter = arguments[at], function.parameters[at]
        assert isinstance(given, list)
        takes_table = parameter.kind.takes_range is rolls.is_table
        if parameter.kind is kinds.VALUE and ranges.is_distribution(given):
            slot = f"@{at - function.named + 1}"
            caution(
                f"{slot} is a table of outcomes and chances, but each of its cells gets its own answer. "
                f"To roll on the table, write d{{{slot}}} in place of {slot}"
            )
        elif takes_table and ranges.may_be_table(given):
            caution(
                f"{parameter.name} is two rows or columns of numbers, and each cell gets its own answer. If they are "
                'outcomes and their weights, head them "Outcome" and "Weight"'
            )
        elif parameter.kind is kinds.ROLL and all(type(cell) in (int, float) for row in given for cell in row):
            caution(
                f"{parameter.name} is a range of plain numbers, so each gets its own answer. If they are the faces "
                'of one die, write DICE_DIST("d{@1}", the range) in its place'
            )


def spill(
    function: Function, arguments: Arguments, positions: list[int], answer: Callable[[Arguments], Answer]
) -> list[list[Answer]]:
    """The grid of answers for the ranges at `positions`. `answer` gives each cell that no batch has answered."""
    grids = [given for position in positions if isinstance(given := arguments[position], list)]
    height, width = max(len(grid) for grid in grids), max(len(grid[0]) for grid in grids)
    check_shape(height, width)
    with budget.Budget(limits.SWEEP_WORK) as shared:
        budget.spend(height * width * _CELL_WORK)
        columns = {at: _stretched(grid, height, width) for at, grid in zip(positions, grids, strict=True)}
        known = list(map(together(function, arguments, columns).get, range(height * width)))
        if (work := known.count(None) * _ALONE_WORK) > shared.allowed:
            budget.refuse()
        # If too little is left for the others, the cells that have their answers keep them.
        budget.spend(min(work, shared.left))
        answers = [
            answer(picked(arguments, columns, index)) if found is None else found for index, found in enumerate(known)
        ]
    return [answers[start : start + width] for start in range(0, len(answers), width)]


def _stretched(grid: Grid, height: int, width: int) -> list[Cell]:
    """The cells of a range, row by row, once it is broadcast to the shape of the result."""
    missing = NotFound("the ranges differ in size: give ranges of one shape, or a column and a row")
    return list(chain.from_iterable(stretched(grid, height, width, missing)))
