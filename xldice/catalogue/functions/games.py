"""Whole games: pay tables, battles and the fairness of a die."""

import math
from fractions import Fraction
from typing import Annotated, Any

from xldice import exact
from xldice.catalogue import ranges, results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.carnival import CATEGORY
from xldice.catalogue.functions.odds import AnyRoll
from xldice.catalogue.functions.plain_dice import at_least_one
from xldice.catalogue.kinds import Range, Roll, Whole
from xldice.catalogue.record_keys import record_keys, rekeyed
from xldice.core.values import shown
from xldice.errors import BadValue, Impossible
from xldice.games.battle import battle
from xldice.games.fairness import fit
from xldice.games.paytable import PayTable


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            "count(2d6,6)",
            [["Sixes", "Wins"], [1, "3 to 2"], [2, 8]],
            gives=[[0, 25 / 36, -1, -25 / 36], [1, 10 / 36, 1.5, 15 / 36], [2, 1 / 36, 8, 8 / 36]],
        ),
        Example("d6", [[6, 4], [6, 5]], error="#VALUE!", mentions="twice"),
    ],
)
def dice_paytable(
    roll: AnyRoll, pays: Annotated[Range, "Rows of outcome and net win. An outcome that is not listed loses 1."]
) -> list[list[Any]]:
    """Rows of outcome, probability, net win and contribution to the mean, for one unit staked.

    A net win is a number, or odds as a table prints them: "3 to 2", "3:2", "4 for 1", "evens", "push". Given to
    another function as a roll, the result stands for the bet.
    """
    records = record_keys(pays, roll.text.fields if roll.text else ())
    spellings = {text.casefold(): text for text in (*roll.labels, *records.values())}
    listed: dict[Any, Any] = rekeyed(ranges.pay_table(pays, "pays", {*spellings, *records}), records, "pays")
    game = PayTable(roll, {spellings.get(key, key): pay for key, pay in listed.items()})
    returns = game.returns()
    # An outcome out of reach is usual in a table shared by several games. These cases mean that it was misread.
    unreached = game.pays.keys() - set(exact.odds(roll).roll.outcomes)
    for outcome in game.pays:
        if outcome in unreached and (isinstance(outcome, Fraction) or len(unreached) == len(game.pays)):
            raise BadValue(
                f"pays lists {shown(outcome)}, which the roll cannot give: write rows of outcome and net win"
            )
    return results.rows(*returns)


@worksheet(
    category=CATEGORY,
    examples=[
        Example(1, 1, gives=[[-1, 7 / 12, 1, 7 / 12], [1, 5 / 12, 5 / 12, 1]]),
        Example(1, 1, None, None, 20, gives=[[-1, 21 / 40, 1, 21 / 40], [1, 19 / 40, 19 / 40, 1]]),
        Example(5, 0, error="#NUM!", mentions="at least 1"),
    ],
)
def dice_battle(
    attackers: Annotated[Whole, "The armies that attack. All of them fight."],
    defenders: Annotated[Whole, "The armies that defend."],
    attack_dice: Annotated[Whole, "The most dice that the attacker throws. 3 if left out."] = 3,
    defence_dice: Annotated[Whole, "The most dice that the defender throws. 2 if left out."] = 2,
    faces: Annotated[Whole, "How many faces each die has. 6 if left out."] = 6,
) -> list[list[Any]]:
    """A DICE_DIST table of a Risk battle fought to the end: the attackers left, or minus the defenders left.

    Ties go to the defender. The army that must stay behind in Risk is not counted, so leave it out of `attackers`.
    """
    sides = {"attackers": attackers, "defenders": defenders, "attack_dice": attack_dice, "defence_dice": defence_dice}
    at_least_one(**sides, faces=faces)
    return results.rows(*exact.tabulated(battle(**sides, faces=faces)))


@worksheet(
    category=CATEGORY,
    examples=[
        Example(
            [[1], [2], [3]],
            "d3",
            [[12], [8], [10]],
            gives=[
                ["rolls", 30],
                ["chi-square", 0.8],
                ["degrees of freedom", 2],
                ["p-value", math.exp(-0.4)],
                ["verdict", "no sign of bias"],
            ],
        ),
        Example([[1, 4, 7]], "d6", error="#VALUE!", mentions="7"),
    ],
)
def dice_fair(
    rolls: Annotated[Range, "The logged rolls, in any shape. With `counts`, the faces that they count."],
    die: Annotated[Roll, 'What was rolled, such as "d6".'],
    counts: Annotated[Range, "How often each of the faces in `rolls` came up."] = None,
) -> list[list[Any]]:
    """Tests logged rolls against a fair die. Rows of rolls, chi-square, degrees of freedom, p-value and verdict.

    The p-value is the chance that a fair die strays at least this far. The verdict needs every face to be expected at
    least 5 times, and otherwise says that there are too few rolls to tell.
    """
    odds, cut = exact.odds(die)
    if cut:
        raise Impossible("an endless roll cannot be tested: log each throw of the die by itself")
    if len(odds) == 1:
        raise Impossible(f'die always gives {shown(odds.outcomes[0])}, so there is nothing to test: write it as "d6"')
    *numbers, verdict = fit(ranges.tallies(rolls, counts, odds.outcomes), odds)
    labels = ("rolls", "chi-square", "degrees of freedom", "p-value")
    return [*([label, float(number)] for label, number in zip(labels, numbers, strict=True)), ["verdict", verdict]]
