"""The one path from cells to cells, which every host and the headless functions take."""

from collections.abc import Sequence
from typing import NamedTuple

from xldice import budget, cautions, limits, stack
from xldice.catalogue import refusals, sweep
from xldice.catalogue.cells import cell_or_range, is_blank, number_or_none
from xldice.catalogue.declaration import FUNCTIONS, Function, Result
from xldice.catalogue.results import fitted
from xldice.catalogue.sweep import Answer, Arguments
from xldice.errors import BadValue, DiceError, TooBig, quoted


class Reply(NamedTuple):
    """What a host shows for one call."""

    rows: list[list[Answer]]
    """Floats, text and error values."""
    cautions: tuple[str, ...] = ()
    """Ways in which the writer may have meant something else. The host shows them without being asked."""


def reply(name: str, arguments: Sequence[object]) -> Reply:
    """For hosts: the result of a call and its cautions, and never an exception.

    An argument is a value, a list of rows, `None` if blank or omitted, or a `DiceError` for an error value.
    """
    if name not in FUNCTIONS:
        return Reply([[DiceError(f"xldice has no function {quoted(name)}", "#NAME?")]])
    try:
        result, raised = call(FUNCTIONS[name], arguments)
    except DiceError as error:
        return Reply([[error]])
    except Exception as fault:
        report = BadValue(f"a fault in xldice, please report it: {type(fault).__name__}: {fault}")
        refusals.note(name, [], report)
        return Reply([[report]])
    return Reply(result if isinstance(result, list) else [[result]], raised)


def answer(name: str, arguments: Sequence[object]) -> list[list[Answer]]:
    """The rows of `reply`, for a caller with nowhere to show a caution."""
    return reply(name, arguments).rows


def call(function: Function, given: Sequence[object]) -> tuple[Result, tuple[str, ...]]:
    """The result and its cautions. A refusal is raised, and both kinds are listed in `refusals`."""
    arguments = list(map(cell_or_range, given))
    while arguments and arguments[-1] is None:
        arguments.pop()
    try:
        with cautions.collected() as raised:
            result = stack.with_room(lambda: _call(function, arguments))
    except DiceError as error:
        refusals.note(function.name, arguments, error)
        raise
    raised = list(map(str, raised[: limits.CAUTIONS_OF_A_CALL]))
    for text in reversed(raised):
        refusals.note_caution(function.name, arguments, text)
    return result, tuple(raised)


def _call(function: Function, arguments: Arguments) -> Result:
    """Runs a function once, or for each cell of a sweep."""
    if len(arguments) > len(function.parameters):
        raise BadValue(f"too many arguments: write {function.usage}")
    if len(arguments) <= function.named and list not in map(type, arguments):
        return _run(function, arguments)
    if function.long_form and len(arguments) > function.named:
        function = function.long_form
    sweep.caution_unused(function, arguments)
    positions = sweep.swept(function, arguments)
    if not positions:
        _refuse_idle_values(function, arguments)
        return _run(function, arguments)
    if not (function.sweeps or _gives_one_value_with(function, arguments)):
        name = function.parameters[positions[0]].name
        raise BadValue(f"{name} must be one cell here, not a range: a table cannot spill once for each cell")
    sweep.caution_faces(function, arguments, positions)
    return sweep.spill(function, arguments, positions, lambda picked: _one_cell(function, picked))


def _gives_one_value_with(function: Function, arguments: Arguments) -> bool:
    at = function.sweeps_with
    return at is not None and at < len(arguments) and arguments[at] is not None


def _refuse_idle_values(function: Function, arguments: Arguments) -> None:
    """Refuses values after a plain number. DICE_MEAN(3,6) would otherwise be 3, which looks like an answer."""
    if function.takes_values and len(arguments) > function.named:
        given = [x for x, parameter in zip(arguments, function.parameters, strict=False) if parameter.kind.holds_rolls]
        if given and all(not isinstance(roll, list) and number_or_none(roll) is not None for roll in given):
            raise BadValue(
                'the roll is a plain number, so the values after it do nothing: write dice as text, such as "3d6"'
            )


def _one_cell(function: Function, arguments: Arguments) -> Answer:
    """The answer for one cell of a sweep. A refusal is returned, so that the other cells keep theirs."""
    try:
        if function.sweeps_with is not None and not _gives_one_value_with(function, arguments):
            raise BadValue(f"{function.parameters[function.sweeps_with].name} is blank in this cell of the range")
        result = _run(function, arguments)
    except DiceError as error:
        refusals.note(function.name, arguments, error)
        return DiceError(str(error), error.code)
    assert not isinstance(result, list)
    return result


def _run(function: Function, arguments: Arguments) -> Result:
    """Reads the arguments by their kinds, and runs the function's body within its budget."""
    for given in arguments:
        if isinstance(given, DiceError):
            raise DiceError(str(given), given.code)
    values = arguments[function.named :]
    read = []
    try:
        with budget.Budget(function.work):
            for position, parameter in enumerate(function.parameters[: function.named]):
                given = arguments[position] if position < len(arguments) else None
                is_missing = given is None or (parameter.kind.name == "range" and is_blank(given))
                if parameter.kind.takes_blank or not is_missing:
                    read.append(parameter.kind.read(given, parameter.name, values))
                elif parameter.optional:
                    read.append(parameter.default)
                else:
                    raise BadValue(f"{parameter.name} is blank or missing: write {function.usage}")
            return fitted(function.body(*read))
    except MemoryError:
        raise TooBig("this needs more memory than there is: use fewer dice, or DICE_SIM") from None
    except OverflowError:
        raise TooBig("a number in the answer is past 1e308, which no cell can hold") from None
