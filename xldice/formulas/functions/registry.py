"""Declaring a spreadsheet function, and calling one.

A declaration has one letter an argument, and the letters after a `|` repeat:

  n, i, t, b  a number, an integer (cut towards zero), a text, a logical value
  v           one value of any type; an error value becomes the result
  e           the same, and the function gets an error value too
  r           a range or an array, as an `Array`
  a           the same, and computed as an array even in an ordinary formula
  p           as `a`, but a `Reference` comes unread

An array where one value belongs applies the function to each of its cells. A skipped argument is a blank, or the
parameter's default if its letter is a capital. A first parameter named `context` gets the formula's `Context`.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from xldice import limits
from xldice.errors import DiceError, Impossible
from xldice.formulas.book import CannotCompute, Value
from xldice.formulas.coercion import to_integer, to_logical, to_number, to_text
from xldice.formulas.context import Context
from xldice.formulas.operands import Array, Operand, Reference, broadcast, propagate
from xldice.formulas.operators import too_large, too_long

Body = TypeVar("Body", bound=Callable[..., Any])
MOST_ARGUMENTS = 255


def _unless_error(value: Value) -> Value:
    propagate(value)
    return value


SCALAR_KINDS: dict[str, Callable[[Value], object]] = {
    "n": to_number,
    "i": to_integer,
    "t": to_text,
    "b": to_logical,
    "v": _unless_error,
    "e": lambda value: value,
}


class _OutOfRange(Exception):
    """Becomes a #NUM! that names the function."""


def require(condition: object) -> None:
    """Gives #NUM! unless the arguments meet the condition."""
    if not condition:
        raise _OutOfRange


@dataclass(frozen=True)
class Builtin:
    name: str
    letters: str
    body: Callable[..., Any]
    defaults: tuple[object, ...]
    least: int
    most: int
    takes_context: bool

    def kinds(self, count: int) -> str:
        first, _, repeated = self.letters.partition("|")
        return (first + repeated * count)[:count]

    def call(self, context: Context, arguments: Sequence[Any], scalars: dict[int, str]) -> Operand:
        """`scalars` gives the letter of each argument that is still to be made one value of its type."""

        def once(*values: Value) -> Operand:
            given = list(arguments)
            try:
                for (position, kind), value in zip(scalars.items(), values, strict=True):
                    given[position] = SCALAR_KINDS[kind](value)
                return _checked(self.body(context, *given) if self.takes_context else self.body(*given))
            except DiceError as error:
                return error.with_traceback(None)
            except _OutOfRange:
                return Impossible(f"an argument of {self.name} is out of range")
            except OverflowError:
                return too_large()

        def first_cell(*values: Value) -> Value:
            result = once(*values)
            if isinstance(result, Reference) and self.name in ("OFFSET", "INDIRECT"):
                raise CannotCompute("the engine cannot make a reference for each cell of an array")
            loaded = context.load(result)
            return loaded.cells[0] if isinstance(loaded, Array) else loaded

        values = [arguments[position] for position in scalars]
        values = [each.cells[0] if isinstance(each, Array) and len(each.cells) == 1 else each for each in values]
        return broadcast(first_cell, values) if any(isinstance(each, Array) for each in values) else once(*values)


def _checked(result: Operand | int) -> Operand:
    if isinstance(result, float):
        if math.isnan(result):
            raise CannotCompute("the engine lost a number in it")
        return too_large() if math.isinf(result) else result
    if isinstance(result, int) and not isinstance(result, bool):
        return float(result)
    return too_long() if isinstance(result, str) and len(result) > limits.CELL_TEXT else result


BUILTINS: dict[str, Builtin] = {}


def define(names: str, letters: str, body: Callable[..., Any]) -> None:
    """Declares a function under each of the names. Its parameters say how many arguments it takes."""
    parameters = list(inspect.signature(body).parameters.values())
    takes_context = bool(parameters) and parameters[0].name == "context"
    given = [each for each in parameters[takes_context:] if each.kind is not each.KEYWORD_ONLY]
    named = [each for each in given if each.kind is not each.VAR_POSITIONAL]
    least = max(sum(each.default is each.empty for each in named), bool(given) and not named)
    most = len(named) if named == given else MOST_ARGUMENTS
    for name in names.split():
        BUILTINS[name] = Builtin(name, letters, body, tuple(each.default for each in named), least, most, takes_context)


def builtin(names: str, letters: str) -> Callable[[Body], Body]:
    """`define`, as a decorator."""

    def declare(body: Body) -> Body:
        define(names, letters, body)
        return body

    return declare
