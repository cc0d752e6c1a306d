"""Whole programs in AnyDice's language."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Annotated, Any

from xldice import budget, exact
from xldice.catalogue import programs, results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.odds import VIEWS, View, view_column
from xldice.catalogue.functions.plain_dice import CATEGORY
from xldice.catalogue.kinds import Program


def _column(odds: exact.Distribution | None, outcomes: Sequence[int], view: int) -> list[float]:
    """The chances that a view shows of one output, at each of the outcomes of them all."""
    if odds is None:
        return [0.0] * len(outcomes)
    own, chances = odds.outcomes, (odds.chances() if view == 1 else exact.tabulated(odds)[view]).tolist()  # type: ignore[union-attr]
    if view == 1:
        found = dict(zip(own, chances, strict=True))
        return [found.get(outcome, 0.0) for outcome in outcomes]
    padded, place = ([*chances, 0.0], bisect_left) if view == 2 else ([0.0, *chances], bisect_right)
    return [padded[place(own, outcome)] for outcome in outcomes]


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            [["function: twice N:n { result: 2 * N }"], ['output [twice d2] named "doubled"'], ["output 1@2d2"]],
            gives=[["outcome", "doubled", "output 2"], [1, 0, 1 / 4], [2, 1 / 2, 3 / 4], [4, 1 / 2, 0]],
        ),
        Example("output d2 + BONUS", "at least", [["bonus", 3]], gives=[["outcome", "output 1"], [4, 1], [5, 1 / 2]]),
        Example("output [highest 3 of 4d6", error="#VALUE!", mentions="line 1, column 8"),
    ],
)
def dice_anydice(
    program: Annotated[Program, "An AnyDice program, in one cell or in a column of cells."], view: View = VIEWS[0]
) -> list[list[Any]]:
    """A header row, then each outcome with its chance under every output of an AnyDice program.

    A rule table gives values to the variables that the program does not set.
    """
    column = view_column(view)
    names, tables = zip(*programs.outputs(*program), strict=True)
    outcomes: set[int] = set()
    for odds in filter(None, tables):
        results.check_shape(len(odds))
        outcomes.update(odds.outcomes)
        results.check_shape(len(outcomes), 1 + len(tables))
    budget.spend(len(outcomes) * len(tables) * 500)
    rising = sorted(outcomes)
    return [["outcome", *names], *results.rows(rising, *(_column(odds, rising, column) for odds in tables))]
