"""How a built-in function is declared. The parser, the checker, both engines and the docs follow from that alone."""

import inspect
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from xldice.core import values


class Shape(Enum):
    """What an argument or a result is."""

    VALUE = auto()
    """One outcome. A pool stands for its total here."""
    POOL = auto()
    """Dice. An outcome stands for a pool of one here."""
    TEST = auto()
    DIE = auto()
    COUNT = auto()
    """Only for a result: a whole number that is at most the number of dice read."""
    TRUTH = auto()
    """Only for a result: 1 or 0."""


class Parameter(NamedTuple):
    """One parameter of a built-in function."""

    shape: Shape
    check: Callable[[Any], Any] | None = None
    """Refuses a value that is unfit."""
    is_ordered: bool = False
    """Whether a pool's dice must be numbers. The checker sees to that."""


VALUE, POOL, TEST, DIE = (Parameter(shape) for shape in (Shape.VALUE, Shape.POOL, Shape.TEST, Shape.DIE))
ORDERED = Parameter(Shape.POOL, is_ordered=True)


def number(use: str) -> Parameter:
    """A parameter that must be a number. `use` is what it is wanted for, as a refusal words it."""
    return Parameter(Shape.VALUE, partial(values.number, use=use))


def whole(what: str, least: int) -> Parameter:
    """A parameter that must be a whole number of at least `least`. `what` names it in a refusal."""
    return Parameter(Shape.VALUE, partial(values.whole, what=what, least=least))


class Slice(NamedTuple):
    """Some of a pool's dice by rank: skip so many from one end, then take so many, or with None all the rest."""

    from_highest: bool
    skip: int
    take: int | None

    def ranks(self, size: int) -> tuple[int, int]:
        """Where the dice start and stop in a hand of this size, sorted highest first."""
        start = min(self.skip, size)
        stop = size if self.take is None else min(start + self.take, size)
        return (start, stop) if self.from_highest else (size - stop, size - start)


class Ranked(NamedTuple):
    """Face by face: the function takes a slice of its pool. If it gives a number, that is the slice's total."""

    slice: Callable[..., Slice]
    """Takes the function's other arguments, and gives the slice."""


class Scored(NamedTuple):
    """Face by face: each die adds a score to the result. If that is a pool, the score says whether the die stays."""

    score: Callable[..., Any]
    """Takes a face, then the function's other arguments, and gives the score."""


class Stepped(NamedTuple):
    """Face by face: any other function of how many dice of each pool show a face."""

    step: Callable[..., Any]
    """Takes the function's arguments, each pool as an array of such counts. Gives the amount for this face.

    For a function that gives a pool, the amount is its dice on this face. With `carries`, the step first takes the
    number that it carried from the face before (0 at the first), and gives the amount and the number to carry on.
    """
    peak: bool = False
    """Whether the result is the greatest of the amounts, rather than their sum."""
    carries: bool = False
    falling: bool = False
    """Whether the faces must come highest first."""
    straight: bool = False
    """Whether the faces must be whole numbers, with nothing carried over a gap between them."""
    staged: bool = False
    """Whether a face may be taken in several steps, the second pool's dice before the first's."""


class Gathered(NamedTuple):
    """Face by face, in any order: each face that shows may give an amount, and those are joined. None at all is 0."""

    amount: Callable[..., Any]
    """Takes a face, how many dice show it, then the function's other arguments. Gives the amount, or None."""
    join: Callable[[Any, Any], Any]
    """`max`, `min` or the sum of two amounts."""


ByFace = Ranked | Scored | Stepped | Gathered


class Builtin:
    """A built-in function of the notation. `builtin` declares one, and describes its fields."""

    def __init__(self, name: str, parameters: tuple[Parameter, ...], meaning: Callable[..., Any]) -> None:
        self.name, self.parameters, self.meaning = name, parameters, meaning
        self.gives = Shape.VALUE
        self.words = self.usage = ""
        self.example: tuple[str, float] | None = None
        self.by_face: ByFace | None = None
        self.repeats = self.gathers = False
        self.rounds = False
        """Whether its result may be rounded to 15 digits."""

    def __repr__(self) -> str:
        return self.name

    @property
    def summary(self) -> str:
        return " ".join(inspect.cleandoc(self.meaning.__doc__ or "").split())

    def parameter(self, position: int) -> Parameter:
        return self.parameters[position] if position < len(self.parameters) else self.parameters[-1]

    def apply(self, *arguments: Any) -> Any:
        """Checks arguments that have been rolled, and returns the function's value for them."""
        for position, argument in enumerate(arguments):
            if check := self.parameter(position).check:
                check(argument)
        return self.meaning(*arguments)


BUILTINS: dict[str, Builtin] = {}


def builtin(
    name: str,
    *parameters: Parameter,
    gives: Shape = Shape.VALUE,
    words: str = "",
    usage: str = "",
    example: tuple[str, float] | None = None,
    by_face: ByFace | None = None,
    repeats: bool = False,
    gathers: bool = False,
) -> Callable[[Callable[..., Any]], Builtin]:
    """Declare a built-in function by its meaning on rolled arguments, with each pool as a hand.

    `words` is its phrase in DICE_EXPLAIN, with {0}, {1}... for its arguments, or {all} for a list of them.
    With a `usage` it can be called by name, and the manual lists it with its docstring and its `example`, a roll and
    that roll's mean. `by_face` lets the exact engine read large pools without listing their hands.
    With `repeats` the last parameter may be given again and again. With `gathers`, several arguments in place of its
    one pool are a pool of their totals.
    """

    def declare(meaning: Callable[..., Any]) -> Builtin:
        made = BUILTINS[name] = Builtin(name, parameters, meaning)
        made.gives, made.words, made.usage, made.example = gives, words, usage, example
        made.by_face, made.repeats, made.gathers = by_face, repeats, gathers
        return made

    return declare
