"""What best play does."""

from typing import Annotated, Any

from xldice import exact
from xldice.catalogue import results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.plain_dice import CATEGORY
from xldice.catalogue.kinds import Event
from xldice.errors import BadValue
from xldice.notation import strategy_rows

HEADING = ["situation", "choice", "mean", "next best"]


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            "let r=d3; best(r, d4)",
            gives=[
                HEADING,
                ["r is 1", "option 2: roll d4", 2.5, 1],
                ["r is 2", "option 2: roll d4", 2.5, 2],
                ["r is 3", "option 1: take r", 3, 2.5],
            ],
        ),
        Example("2d6", error="#VALUE!", mentions="no choice"),
    ],
)
def dice_strategy(
    roll: Annotated[Event, 'A roll with best, least or hold in it: "let r=d6; best(r, d6)".'],
) -> list[list[Any]]:
    """A heading row, then a row for each situation that best play can meet.

    A row has the situation, the choice to make, its mean, and the mean of the next best choice.
    """
    if not (rows := strategy_rows(exact.strategy(roll))):
        raise BadValue("the roll comes to no choice: write one with best, least or hold, as in let r=d6; best(r, d6)")
    results.check_shape(1 + len(rows), len(HEADING))
    return [HEADING.copy(), *([*words, "" if other is None else other] for *words, other in rows)]
