"""From a `roll` argument and its values to a checked roll."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from xldice import cautions
from xldice.catalogue import ranges
from xldice.catalogue.cells import Cell, Grid, described, number_or_none
from xldice.catalogue.inputs import Cells
from xldice.catalogue.mentions import Values, reads_as_roll
from xldice.core import slips, tree
from xldice.core.builtins import pools
from xldice.core.check import Checked, checked
from xldice.core.constants import Parameters
from xldice.core.numbers import Rational, plain
from xldice.core.roll import Roll
from xldice.core.values import Die, Faces, Outcome, Table
from xldice.errors import BadValue, DiceError


def is_table(grid: Grid) -> bool:
    """Whether a range given as a roll is one roll's outcomes and weights, rather than many rolls to sweep."""
    return ranges.is_table(grid, reads_as_roll)


def read(given: Cell | Grid, name: str, values: Values) -> Roll:
    """The checked roll or event in an argument, which may be text, a number or a table of outcomes and weights."""
    if isinstance(given, list):
        return _table_as_roll(ranges.outcomes(given, name, reads_as_roll))
    number = number_or_none(given)
    if number is not None:
        return Roll(tree.Constant(plain(number)))
    if not isinstance(given, str):
        raise BadValue(f"{name} must be dice such as 2d6, a number or a table, but it is {described(given)}")
    compiled, parameters = _compiled(given, values)
    return compiled.roll(parameters)


def read_number(given: Cell | Grid, name: str, values: Values) -> Roll:
    """As `read`, where a comparison is wanted as a number, so that `5d10>=8` could be taken two ways."""
    roll = read(given, name, values)
    refuse_doubtful_number(roll)
    return roll


def refuse_doubtful_number(roll: Roll) -> None:
    slips.refuse_doubtful_number(roll.root, Parameters(roll.parameters))


Verdict = Callable[[Mapping[str, Rational]], bool]
"""Whether a roll has no fault and no further caution with these numbers as its parameters."""


def for_any_numbers(given: Cell | Grid, values: Values, *, as_number: bool) -> tuple[Roll, Verdict | None] | None:
    """The roll, if it is a text whose tree is the same with any other numbers among its values.

    Its verdict is None if no check depends on those numbers. `as_number` adds the checks of `read_number`.
    """
    if not isinstance(given, str) or number_or_none(given) is not None:
        return None
    compiled, parameters = _compiled(given, values)
    if not compiled.is_general:
        return None
    numbers = Parameters(parameters)

    def is_clean(own: Mapping[str, Rational]) -> bool:
        with cautions.collected() as raised, suppress(DiceError):
            roll = compiled.roll(own)
            if as_number:
                refuse_doubtful_number(roll)
            return not raised
        return False

    with cautions.collected() as raised, suppress(DiceError):
        if as_number:
            slips.refuse_doubtful_number(compiled.root, numbers)
        if not (raised or numbers.asked or compiled.rechecks):
            return compiled.roll(parameters), None
    return Roll(compiled.root, parameters, compiled.labels), is_clean


def _compiled(text: str, values: Values) -> tuple[Checked, Mapping[str, Rational]]:
    """The checked tree of a text and its parameters, from the cache if it can be. Its cautions are raised again."""
    cells = Cells(text, values)
    compiled, raised, numbers = _checked(text, cells)
    if not compiled.is_general and numbers != cells.parameters:
        compiled, raised, _ = _checked.__wrapped__(text, cells)
    for text in raised:
        cautions.caution(text)
    return compiled, cells.parameters


@lru_cache(maxsize=128)
def _checked(text: str, cells: Cells) -> tuple[Checked, list[str], Mapping[str, Rational]]:
    """The roll, its cautions, and the numbers that it was checked with."""
    with cautions.collected() as raised:
        return checked(cells.written, cells.parameters, cells), raised, cells.parameters


def _table_as_roll(weighted: list[tuple[Outcome, Rational]]) -> Roll:
    """The roll that gives these outcomes, by their weights."""

    def one_die(faces: Iterable[tuple[Outcome, Rational]]) -> tree.Node:
        return tree.Call(pools.total, tree.Dice(tree.Constant(1), tree.Constant(Die(Faces.merged(faces)))))

    spellings = {label.casefold(): label for label, _ in reversed(weighted) if isinstance(label, str)}
    if not spellings:
        return Roll(one_die(weighted))
    outcomes = [spellings[x.casefold()] if isinstance(x, str) else x for x, _ in weighted]
    row = one_die((row, weight) for row, (_, weight) in enumerate(weighted, 1))
    labels = dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, str))
    return Roll(tree.Lookup(row, Table(dict(enumerate(outcomes, 1)))), labels=tuple(labels))
