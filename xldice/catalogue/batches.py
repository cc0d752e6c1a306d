"""The cells of a sweep that differ only in plain numbers are one compiled roll, and are worked out together."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from xldice import budget, limits
from xldice.catalogue import kinds, rolls
from xldice.catalogue.cells import Cell, Grid, exact
from xldice.catalogue.declaration import Function
from xldice.catalogue.proofreading import proofreading
from xldice.core.numbers import Rational
from xldice.errors import DiceError

Columns = dict[int, list[Cell]]
"""For the position of each swept argument, its value in every cell of the result."""
# One bad cell sends its whole batch the slow way.
_BATCH = 20_000


def picked(arguments: Sequence[Cell | Grid], columns: Columns, index: int) -> list[Cell | Grid]:
    """The arguments for one cell of a sweep."""
    return [columns[at][index] if at in columns else given for at, given in enumerate(arguments)]


def _numbers(column: list[Cell]) -> list[Rational | None]:
    """The exact number in each cell, or None where it holds anything else."""
    plain: list[Any] = column
    if not {float, int}.issuperset(map(type, column)):
        # TRUE would be taken for 1, since Python holds them equal.
        plain = [cell if type(cell) is float or type(cell) is int else None for cell in column]
    known = {cell: exact(float(cell)) for cell in set(plain) if cell is not None and -1e15 < cell < 1e15}
    return list(map(known.get, plain))


def together(function: Function, arguments: Sequence[Cell | Grid], columns: Columns) -> dict[int, float | None]:
    """The answers of some cells, by index. One that is missing or None, as a bad one is, must be asked by itself."""
    if function.together is None or any(isinstance(given, DiceError) for given in arguments):
        return {}
    numbers = {at: _numbers(column) for at, column in columns.items() if at >= function.named}
    gaps = {at: column.count(None) for at, column in numbers.items()}
    numbers = {at: column for at, column in numbers.items() if gaps[at] < len(column)}
    others = [column for at, column in columns.items() if at not in numbers]
    cells = list(range(max(map(len, numbers.values()), default=0)))
    for at, column in numbers.items():
        cells = [index for index in cells if column[index] is not None] if gaps[at] else cells
    alike: dict[tuple[object, ...], list[int]] = defaultdict(list, {} if others else {(): cells})
    for index in cells if others else ():
        alike[tuple((type(column[index]), column[index]) for column in others)].append(index)
    known: dict[int, float | None] = {}
    for batch in (group[start : start + _BATCH] for group in alike.values() for start in range(0, len(group), _BATCH)):
        with suppress(DiceError), budget.Budget(limits.EXACT_WORK):
            swept = {f"@{at - function.named + 1}": list(map(own.__getitem__, batch)) for at, own in numbers.items()}
            known.update(zip(batch, _answers(function, picked(arguments, columns, batch[0]), swept), strict=False))
    return known


def _answers(function: Function, first: Sequence[Cell | Grid], swept: dict[str, list[Any]]) -> Sequence[float | None]:
    """The answers for one batch, from its first cell's arguments and the swept numbers. Empty if they share no roll."""
    as_number = function.parameters[0].kind is kinds.ROLL
    read = proofreading(lambda given, _, values: rolls.for_any_numbers(given, values, as_number=as_number))
    if not function.together or not (found := read(first[0], "roll", first[function.named :])):
        return []
    roll, is_clean = found
    answers = function.together(roll, swept)
    if is_clean is None:
        return answers
    cells = (dict(zip(swept, cell, strict=True)) for cell in zip(*swept.values(), strict=True))
    return [x if is_clean({**roll.parameters, **cell}) else None for x, cell in zip(answers, cells, strict=True)]
