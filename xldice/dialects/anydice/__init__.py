"""AnyDice's language. A program is run, and each of its outputs is a die that has odds and a tree in the core."""

import math
import re
from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from xldice import cautions, limits, stack
from xldice.core.check.checker import Checker, Scope
from xldice.core.tree import Node
from xldice.core.written import Template
from xldice.dialects import Deferred
from xldice.dialects.anydice import cells, flow, syntax
from xldice.dialects.anydice.dice import Die
from xldice.dialects.anydice.interpreter import Lookup, Output, Run
from xldice.dialects.anydice.parser import parse
from xldice.dialects.anydice.syntax import Program
from xldice.errors import BadValue, DiceError, Impossible, TooBig, quoted
from xldice.exact import Distribution
from xldice.exact.weights import precision

Result = TypeVar("Result")
_ANYDICE_ONLY = re.compile(
    r"\b(?:output\b|function *:)|\[ *(?:highest|lowest|middle|explode|count|absolute|maximum) |[0-9}] *@ *\(?[0-9]*d"
)


def outputs(text: str, start: int, lookup: Lookup) -> list[tuple[str, Distribution | None]]:
    """Runs the program in `text[start:]`. Returns the name and odds of each output, with None for the empty die."""
    program = _with_stack_room(lambda: parse(text, start))
    found: list[tuple[str, Distribution | None]] = []
    # No fraction is asked of these odds, so whole numbers are worth only what floats would cost.
    with precision.Precision(), precision.among(math.inf):
        for output in _with_stack_room(lambda: _run(program, lookup)):
            if output.die.is_empty:
                cautions.caution(f"{program.place(output.at)}: {_empty_reason(output)}")
            found.append(
                (output.name, None if output.die.is_empty else _at_output(program, output, lambda die: die.odds))
            )
    return found


def template(text: str, start: int) -> Template:
    """Parses an expression, or a program with one output, as a roll. It is run when the roll is checked."""
    program = _with_stack_room(lambda: parse(text, start))
    free = sorted(_with_stack_room(lambda: _free_variables(program)))
    slots = tuple(slot for variable in free if (slot := cells.slot(variable)))
    names = tuple(cells.rule_name(variable) for variable in free if not cells.slot(variable))
    return Template(Deferred(partial(_roll, program)), slots, names=names)


def reads(text: str) -> bool:
    """Whether a text is a program, with something in it that only AnyDice writes."""
    try:
        return bool(_ANYDICE_ONLY.search(text) and _with_stack_room(lambda: parse(text)).body)
    except DiceError:
        return False


def _with_stack_room(task: Callable[[], Result]) -> Result:
    """Runs a task with a deep stack from the start, since a second try would be charged again."""
    try:
        with stack.room():
            return task()
    except RecursionError:
        raise TooBig("the program is nested too deep: split its longest expression with a variable") from None


def _free_variables(program: Program) -> set[str]:
    """The variables that the program may read without having set them."""
    defined: dict[syntax.Signature, list[flow.Flow]] = {}
    for statement in syntax.statements(program.body):
        if isinstance(statement, syntax.Definition):
            defined.setdefault(statement.signature, []).append(flow.Flow(statement.body, statement.names))
    return flow.inputs(flow.Flow(program.body), lambda signature: defined.get(signature, ()))


def _run(program: Program, lookup: Lookup) -> list[Output]:
    if not (found := Run(program, cache(lookup)).run()):
        raise BadValue('the program has no output: add a line such as "output 3d6"')
    return found


def _at_output(program: Program, output: Output, work_out: Callable[[Die], Result]) -> Result:
    """Applies `work_out` to an output's die. A refusal gets the line and column of that output."""
    try:
        return _with_stack_room(lambda: work_out(output.die))
    except DiceError as error:
        raise program.fault(output.at, error) from None


def _empty_reason(output: Output) -> str:
    return f"{quoted(output.name)} is the empty die, which has no outcomes"


def _roll(program: Program, checker: Checker, scope: Scope) -> Node:
    """Runs a program, and returns the checked tree of its one output."""
    with precision.Precision():
        first, *others = _with_stack_room(
            lambda: _run(program, lambda variable: cells.value_of(variable, checker, scope))
        )
    if others:
        reason = f"a roll has one output, and this program has {1 + len(others):,}: DICE_ANYDICE gives them all"
        raise program.fault(others[0].at, reason)
    if first.die.is_empty:
        raise program.fault(first.at, Impossible(_empty_reason(first)))
    if (node := _at_output(program, first, lambda die: die.node())).length > 10 * limits.WRITTEN_OUT:
        raise program.fault(first.at, TooBig("the roll has too many faces: use DICE_ANYDICE"))
    return node
