"""How a worksheet function is declared. Hosts, help, docs and tests are all made from that alone."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from xldice import limits
from xldice.catalogue import kinds
from xldice.core.roll import Roll
from xldice.errors import DiceError

Result = float | str | list[list[float | str | DiceError]]
"""A `DiceError` inside a grid is the error value of that cell alone."""
Together = Callable[[Roll, Mapping[str, Sequence[Any]]], Sequence[float | None]]
"""Answers one roll for many numbers in place of its parameters, as `exact.chances` does."""
Body = TypeVar("Body", bound=Callable[..., Any])


@dataclass(frozen=True, init=False)
class Example:
    """A call and its known result, or the error value that it must give. A range is a list of rows."""

    arguments: tuple[Any, ...]
    gives: Any
    """A number, text, or rows of them. An error value inside the rows is its text, such as "#NUM!".

    With neither this nor `error`, the result differs from call to call and must only be no error.
    """
    error: str | None
    mentions: str
    """Text that the reason for the error holds."""

    def __init__(self, *arguments: Any, gives: Any = None, error: str | None = None, mentions: str = "") -> None:
        self.__dict__.update(arguments=arguments, gives=gives, error=error, mentions=mentions)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: kinds.Kind
    help: str
    optional: bool
    default: Any = None


@dataclass(frozen=True)
class Function:
    """A declared worksheet function."""

    name: str
    category: str
    summary: str
    """One sentence, short enough for a Function Wizard."""
    details: str
    parameters: tuple[Parameter, ...]
    """Every argument that a host must pass on, `value1` to `value8` included."""
    examples: tuple[Example, ...]
    """Results and refusals alike."""
    volatile: bool
    """Whether a host should compute it again at every recalculation."""
    body: Callable[..., Any]
    named: int
    """How many of the parameters the body takes. Values and a long form's extra arguments follow them."""
    sweeps: bool
    """Whether it always gives one value, so that a range spills a grid."""
    sweeps_with: int | None
    """The optional parameter that, once given, makes it give one value."""
    long_form: "Function | None"
    """The function that takes its place when there are more arguments, as in DICE_BEATS(9,4,6,6)."""
    together: Together | None
    work: float
    """The budget of one call, or of one cell of a sweep."""

    @property
    def takes_values(self) -> bool:
        return bool(self.parameters) and self.parameters[-1].kind is kinds.VALUE

    @property
    def usage(self) -> str:
        """The call as the docs write it: `DICE(n, f, [s])`."""
        names = [f"[{each.name}]" if each.optional else each.name for each in self.parameters[: self.named]]
        usage = f"{self.name}({', '.join(names + ['values...'] * self.takes_values)})"
        return f"{usage} or {self.long_form.usage}" if self.long_form else usage


FUNCTIONS: dict[str, Function] = {}

_VALUES = tuple(
    Parameter(f"value{slot}", kinds.VALUE, f"What @{slot} stands for: a number, a roll or a range.", True)
    for slot in range(1, limits.VALUES + 1)
)


def _parameters(body: Callable[..., Any]) -> tuple[Parameter, ...]:
    parameters = []
    for name, declared in inspect.signature(body).parameters.items():
        annotated, *extras = get_args(declared.annotation)
        # `Annotated[Whole | None, ...]` holds its kind one level down.
        extras += [extra for member in get_args(annotated) for extra in get_args(member)]
        kind = next(extra for extra in extras if isinstance(extra, kinds.Kind))
        help_text = next(extra for extra in extras if isinstance(extra, str))
        optional = declared.default is not declared.empty
        parameters.append(Parameter(name, kind, help_text, optional, declared.default if optional else None))
    return tuple(parameters)


def worksheet(
    *,
    category: str,
    examples: Sequence[Example],
    values: bool = False,
    volatile: bool = False,
    sweeps_with: str | None = None,
    long_form: Callable[..., Any] | None = None,
    together: Together | None = None,
    work: float = limits.EXACT_WORK,
) -> Callable[[Body], Body]:
    """Declare a worksheet function, named as the Python function is, in capitals.

    With `values`, up to eight more arguments are bound into its roll before the body runs.
    A body annotated to return `float` or `str` sweeps.
    """

    def declare(body: Body) -> Body:
        summary, _, details = inspect.cleandoc(body.__doc__ or "").partition("\n\n")
        own = _parameters(body)
        function = Function(
            name=body.__name__.upper(),
            category=category,
            summary=" ".join(summary.split()),
            details=details,
            parameters=own + _VALUES * values,
            examples=tuple(examples),
            volatile=volatile,
            body=body,
            named=len(own),
            sweeps=body.__annotations__["return"] in (float, str, float | str),
            sweeps_with=[each.name for each in own].index(sweeps_with) if sweeps_with else None,
            long_form=None,
            together=together,
            work=work,
        )
        if long_form:
            longer = _parameters(long_form)
            function = replace(
                function,
                parameters=own + tuple(replace(each, optional=True) for each in longer[len(own) :]),
                long_form=replace(function, body=long_form, parameters=longer, named=len(longer)),
            )
        FUNCTIONS[function.name] = function
        return body

    return declare
