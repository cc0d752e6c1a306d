"""The syntax tree of an AnyDice program. `at` is an offset in its text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xldice import limits
from xldice.budget import OverBudget
from xldice.errors import DiceError, TooBig

Signature = tuple[str | None, ...]
"""What tells one function from another: its words, with None for each parameter."""
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
SLOTS = frozenset(f"@{number}" for number in range(1, limits.VALUES + 1))
"""The variables that stand for the values after the program."""


class Number(NamedTuple):
    value: int


class Variable(NamedTuple):
    """A name in capitals, or `@1` or `@name`, which stand for cells."""

    name: str
    at: int


class Unary(NamedTuple):
    symbol: str
    operand: "Expression"
    at: int


class Binary(NamedTuple):
    symbol: str
    left: "Expression"
    right: "Expression"
    at: int


class Element(NamedTuple):
    """`first..last:times`, inside braces."""

    first: "Expression"
    last: "Expression | None"
    times: "Expression | None"


class Braces(NamedTuple):
    """A sequence, such as `{1..3, 5}`."""

    elements: tuple[Element, ...]
    at: int


class Call(NamedTuple):
    signature: Signature
    arguments: tuple["Expression", ...]
    at: int


Expression = Number | Variable | Unary | Binary | Braces | Call


class Assignment(NamedTuple):
    name: str
    value: Expression


class Result(NamedTuple):
    value: Expression


class If(NamedTuple):
    condition: Expression
    then: "Block"
    otherwise: "Block"
    at: int


class Loop(NamedTuple):
    name: str
    over: Expression
    body: "Block"
    at: int


class Output(NamedTuple):
    value: Expression
    name: tuple[str | Variable, ...] | None
    at: int


class Setting(NamedTuple):
    name: str
    value: Expression | str
    at: int


class Definition(NamedTuple):
    signature: Signature
    names: tuple[str, ...]
    types: str
    """A letter for each parameter: n, s, d, or ? if it takes anything as it is."""
    body: "Block"
    at: int


Statement = Assignment | Result | If | Loop | Output | Setting | Definition
Block = tuple[Statement, ...]


class Fault(DiceError):
    """A refusal that gives its line and column."""


class Program(NamedTuple):
    """The statements of a program, with its text for error positions."""

    text: str
    body: Block

    def place(self, at: int) -> str:
        """An offset as a message gives it: its line and column."""
        lines = re.split(r"\r\n|[\r\n]", self.text[:at])
        return f"line {len(lines)}, column {len(lines[-1]) + 1}"

    def fault(self, at: int, reason: str | DiceError) -> Fault:
        """The error to raise for a reason at this offset. One that has a position already keeps it."""
        if isinstance(reason, Fault):
            return reason
        if isinstance(reason, OverBudget):
            reason = TooBig("this is too much work: use fewer dice or faces, shorter loops or a lower depth")
        return Fault(f"{self.place(at)}: {reason}", getattr(reason, "code", None))


def parts(expression: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside one."""
    match expression:
        case Binary():
            return expression.left, expression.right
        case Unary():
            return (expression.operand,)
        case Call():
            return expression.arguments
        case Braces():
            return tuple([part for element in expression.elements for part in element if part is not None])
    return ()


def walk(root: Expression) -> list[Expression]:
    """An expression and all those inside it."""
    found = [root]
    for expression in found:
        found += parts(expression)
    return found


def statements(block: Block) -> Iterator[Statement]:
    """The statements of a block and of its conditions and loops, but not of the functions that it defines."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements(statement.then + statement.otherwise)
        elif isinstance(statement, Loop):
            yield from statements(statement.body)


def expressions(statement: Statement) -> tuple[Expression, ...]:
    """The expressions of a statement itself, without those in its blocks."""
    match statement:
        case Assignment() | Result():
            return (statement.value,)
        case If():
            return (statement.condition,)
        case Loop():
            return (statement.over,)
        case Output():
            return statement.value, *[part for part in statement.name or () if not isinstance(part, str)]
        case Setting() if not isinstance(statement.value, str):
            return (statement.value,)
    return ()


def spelt(signature: Signature) -> str:
    """A signature as a message gives it, such as `[highest _ of _]`."""
    return "[" + " ".join(word or "_" for word in signature) + "]"
