"""What our own VBA calls. Users keep add-ins and workbooks that name these, so none may ever move or change form."""

import inspect
from collections.abc import Callable

import xlwings as xw

from xldice import budget, catalogue, limits
from xldice.catalogue import refusals
from xldice.catalogue.sweep import Answer
from xldice.errors import DiceError
from xldice.hosts.excel.values import ERROR_NUMBERS, NOT_READY, from_com, long_texts, without_long_texts

Rows = list[list[float | str | int]]

_PREVIEW_WORK = limits.SECOND // 4
# The cautions that the status bar has not yet shown, each with the first cell that raised it.
_unshown: dict[str, str] = {}


def reply(name: str, *arguments: object) -> Rows:
    """Rows of numbers, texts and error values.

    pywin32 cannot send an error value, so each goes as the integer that CVErr takes. Every number is a float,
    so the VBA tells them apart by type, and no text can be taken for an error.
    """
    return _for_com(name, catalogue.answer(name, _from_com(arguments)))


def reply_in(place: str, name: str, *arguments: object) -> Rows:
    """As `reply`, to the cell at `place`, or to a macro if that is "". Its cautions wait for `take_cautions`."""
    replied = catalogue.reply(name, _from_com(arguments))
    for caution in replied.cautions:
        _unshown.setdefault(caution, place or name)
    return _for_com(name, replied.rows)


def take_cautions(length: int) -> Rows:
    """One line of at most that length for the status bar, or "" if no call has raised a caution since the last."""
    if not _unshown:
        return [[""]]
    (caution, place), others = next(iter(_unshown.items())), len(_unshown) - 1
    _unshown.clear()
    line = f"xldice caution, {place}: {' '.join(caution.split())}"
    if others or len(line) > length:
        ending = f" =DICE_CHECK() lists {f'this and {others} more' if others else 'all of it'}."
        room = length - len(ending) - len("...")
        line = (f"{line[:room]}..." if len(line) > room else f"{line}.") + ending
    return [[line]]


def preview(name: str, *arguments: object) -> Rows:
    """As `reply`, for the Function Wizard: it is quick, and DICE_WHY and DICE_CHECK never hear of it.

    Any #NUM! may come from its small budget alone, so such a result is #GETTING_DATA.
    """
    with refusals.restored(), budget.Budget(_PREVIEW_WORK):
        rows = reply(name, *arguments)
    refused = any(type(cell) is int and cell == ERROR_NUMBERS["#NUM!"] for row in rows for cell in row)
    return [[NOT_READY]] if refused else rows


def _from_com(arguments: tuple[object, ...]) -> list[object]:
    return [from_com(argument) for argument in arguments]


def _for_com(name: str, rows: list[list[Answer]]) -> Rows:
    return [[_to_com(cell) for cell in row] for row in _within_text_limit(name, rows)]


def _within_text_limit(name: str, rows: list[list[Answer]]) -> list[list[Answer]]:
    """Long texts reach the sheet only in an array of nothing but text."""
    long = long_texts(rows)
    cells = [cell for row in rows for cell in row] if long else []
    if all(isinstance(cell, str) for cell in cells):
        return rows
    # A table of exact counts holds numbers as text already. Anywhere else they would sum and chart as 0.
    if all(text.isdigit() for text in long) and not any(isinstance(cell, DiceError) for cell in cells):
        return [[cell if isinstance(cell, str) else f"{cell:.15g}" for cell in row] for row in rows]
    return without_long_texts(name, rows)


def _to_com(cell: Answer) -> float | str | int:
    if isinstance(cell, DiceError):
        return ERROR_NUMBERS[cell.code]
    return cell if isinstance(cell, str) else float(cell)


def _expose(*functions: Callable[..., Rows]) -> None:
    for function in functions:
        # xlwings would choose converters by the type hints.
        function.__annotations__ = {}
        for argument in inspect.signature(function).parameters:
            xw.arg(argument, "raw")(function)
        xw.func(xw.ret("raw")(function))


_expose(reply, reply_in, take_cautions, preview)
