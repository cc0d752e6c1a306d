"""Sam Loyd's carnival game, also known as chuck-a-luck: back one face, and win by how many dice show it."""

from typing import Annotated, Any

from xldice import budget, exact
from xldice.catalogue import ranges, results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.plain_dice import at_least_one
from xldice.catalogue.kinds import Amount, Range, Whole
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.builtins.dice import TESTS
from xldice.core.numbers import Rational, plain
from xldice.core.roll import Roll, plain_dice
from xldice.core.values import Outcome, shown
from xldice.errors import BadValue, Impossible
from xldice.games.paytable import PayTable

CATEGORY = "Games"
Dice = Annotated[Whole | None, "How many dice. 3 if left out."]
Faces = Annotated[Whole | None, "How many faces each die has. 6 if left out."]
Pays = Annotated[Range, "The net win per unit staked for 1, 2, 3... matches. 1, 2, 3... if left out."]
Stake = Annotated[Amount | None, "The size of the bet. 1 if left out."]


def _pays(given: Range, dice: int) -> dict[Outcome, Any]:
    """The net win for each number of matches, from a row or a column of pays, or a table of matches and pays."""
    if given is None:
        budget.hold(dice * 400)
        budget.spend(dice * 2000)
        return {matches: matches for matches in range(1, dice + 1)}
    pays = ranges.pays_by_matches(given, "pays", dice)
    for matches in range(1, dice + 1):
        if matches not in pays:
            raise BadValue(f"pays has no net win for {matches} matches: give one for each number from 1 to {dice:.15g}")
    return pays


def game(dice: int | None, faces: int | None, pays: Range, stake: Rational | None) -> PayTable:
    """The carnival game, with the usual dice, pays and stake in place of any that are None."""
    dice, faces, stake = 3 if dice is None else dice, 6 if faces is None else faces, 1 if stake is None else stake
    at_least_one(dice=dice, faces=faces)
    if stake <= 0:
        raise Impossible(f"stake must be above 0, but it is {shown(stake)}")
    matches = Roll(tree.Call(pools.count, plain_dice(dice, faces), tree.Call(TESTS["="], tree.Constant(faces))))
    return PayTable(matches, {count: plain(pay * stake) for count, pay in _pays(pays, dice).items()}, stake)


@worksheet(
    category=CATEGORY,
    examples=[
        Example(gives=-17 / 216),
        Example(3, 6, [[1, 2, 10]], gives=-10 / 216),
        Example(None, None, None, 5, gives=-85 / 216),
        Example(4, 6, [[1, 2, 3]], error="#VALUE!", mentions="4 matches"),
    ],
)
def carnival_ev(dice: Dice = None, faces: Faces = None, pays: Pays = None, stake: Stake = None) -> float:
    """The mean net win of backing one face in the carnival game. With no match the stake is lost.

    `pays` is a row or a column, or a table of matches and net win. Pays for more matches than dice are unused.
    """
    return float(game(dice, faces, pays, stake).mean())


@worksheet(
    category=CATEGORY,
    examples=[
        Example(
            gives=[
                [0, 125, 125 / 216, -1, -125 / 216],
                [1, 75, 75 / 216, 1, 75 / 216],
                [2, 15, 15 / 216, 2, 30 / 216],
                [3, 1, 1 / 216, 3, 3 / 216],
            ]
        ),
        Example(3, 0, error="#NUM!", mentions="at least 1"),
    ],
)
def carnival_table(dice: Dice = None, faces: Faces = None, pays: Pays = None, stake: Stake = None) -> list[list[Any]]:
    """Rows of matches, ways, probability, net win and contribution to the mean, for the carnival game."""
    carnival = game(dice, faces, pays, stake)
    ways = exact.ways(carnival.roll).values()
    table = results.rows(*carnival.returns())
    return [[matches, results.count(count), *rest] for (matches, *rest), count in zip(table, ways, strict=True)]
