"""Pricing: all the bets on one throw, and the number that gives a bet its price."""

import re
from fractions import Fraction
from functools import cache
from typing import Annotated, Any

from xldice import cautions, exact
from xldice.catalogue import mentions, ranges
from xldice.catalogue.added_rules import UNKNOWN, AddedRules, InTermsOfX
from xldice.catalogue.cells import Cell, Grid
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.carnival import CATEGORY
from xldice.catalogue.kinds import Amount, Rolls, Unread
from xldice.core import tree, written
from xldice.core.linearity import is_linear
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.errors import BadValue, DiceError, TooBig
from xldice.games import solving
from xldice.games.parsheet import Figures, figures

THROW = "throw"


def _figures(cells: AddedRules, net_win: tree.Node, place: str) -> Figures:
    """The figures of one net win. A fault is said to lie in `place`, unless the throw has it by itself."""
    try:
        return figures(cells.check(written.Template(net_win), {}).roll(cells.parameters))
    except DiceError as error:
        if str(error).startswith((f"in {place},", f"in {THROW},")):
            raise
        if place != THROW and not isinstance(error, TooBig):
            _figures(cells, tree.Let("thrown", written.Reference(THROW, None), tree.Constant(0)), THROW)
        raise DiceError(f"in {place}, {error}", error.code) from None


def _cells(thrown: Cell | Grid, bets: list[ranges.Bet], values: mentions.Values) -> AddedRules:
    """The values for the throw and all the bets. One that is missing or unfit is blamed on the first roll to use it."""
    try:
        return AddedRules([thrown, *(bet.roll for bet in bets)], values)
    except DiceError:
        for roll, place in [(thrown, THROW), *((bet.roll, bet.place) for bet in bets)]:
            try:
                AddedRules([roll], values)
            except DiceError as error:
                raise DiceError(f"in {place}, {error}", error.code) from None
        raise


def _add_throw(cells: AddedRules, thrown: Cell | Grid) -> None:
    """Adds `throw` as a rule that is rolled once for all the bets."""
    if isinstance(thrown, str) and thrown.strip().casefold() == THROW and (rule := cells.rule(THROW)):
        cells.added[THROW] = rule._replace(is_shared=True)
    else:
        cells.add(THROW, thrown, THROW, is_shared=True)
    if cells.added[THROW].roll.is_conditioned:
        raise BadValue('throw cannot hold "given": throw again until the condition holds, with repeat or rr')


def _row(name: str, stake: Rational, found: Figures) -> list[Any]:
    return [name, float(stake), float(found.mean), found.stdev, found.wins]


_HEADINGS = ["bet", "stake", "mean", "stdev", "chance of a win"]


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            "d2",
            [["Heads", "if(throw=1,1,-1)", 5], ["Tails", "if(throw=2,1,-1)", 3]],
            gives=[_HEADINGS, ["Heads", 5, 0, 5, 0.5], ["Tails", 3, 0, 3, 0.5], ["all", 8, 0, 2, 0.5]],
        ),
        Example("2d6", [["Seven", "if(throw=7,4,-1)"], ["Yo", "if(throw=11"]], error="#VALUE!", mentions="row 2"),
    ],
)
def dice_parsheet(
    throw: Annotated[Unread, 'What is thrown, once for all the bets: "3d6".'],
    bets: Annotated[Rolls, 'Rows of a name, the net win per unit, such as "if(throw=7,4,-1)", and a stake.'],
) -> list[list[Any]]:
    """Each bet's stake, mean net win, standard deviation and chance of a net win, then those of all on one throw.

    The first row is headings. A blank stake is 1, and the mean and the deviation are of the whole stake. The bets read
    the name `throw`, and so may the rule tables.
    """
    (thrown, values), (given, _) = throw, bets

    @cache
    def is_roll(text: str) -> bool:
        found = mentions.template_or_none(text)
        return bool(found and THROW in found.names) or mentions.is_roll(text, values)

    listed = ranges.bets(given, "bets", is_roll)
    cells = _cells(thrown, listed, values)
    _add_throw(cells, thrown)
    rows: list[list[Any]] = [list(_HEADINGS)]
    staked: list[tree.Node] = []
    for number, bet in enumerate(listed):
        cells.add(name := f"bet {number}", bet.roll, bet.place)
        found = _figures(cells, net_win := written.Reference(name, None), bet.place)
        if THROW not in cells.read:
            cautions.caution(
                f"{bet.place}, never reads {THROW}, so it is not on the same throw as the others: "
                f"write {THROW} in place of its dice, as in if({THROW}=7, 4, -1)"
            )
        if found.never_loses:
            cautions.caution(f"{bet.place}, never loses: its net win must be -1 where the stake is lost")
        rows.append(_row(bet.name, bet.stake, found.staked(bet.stake)))
        staked += [tree.Arithmetic([tree.Constant(bet.stake), net_win], "*")] * (bet.stake > 0)
    all_bets = tree.Arithmetic([tree.Constant(0), *staked], "+" * len(staked)) if staked else tree.Constant(0)
    return [*rows, _row("all", sum(bet.stake for bet in listed), _figures(cells, all_bets, "all the bets together"))]


def _some_roll(rolls: InTermsOfX) -> Roll:
    """The roll for the first of a few numbers that the checker accepts as x."""
    faults = []
    for x in (2, Fraction(1, 7), 0, -2, 1000):
        try:
            with cautions.collected():
                return rolls.at(x)
        except DiceError as fault:
            faults.append(fault)
    if found := re.search(r'"x(d[0-9]+)\w*" is no', str(faults[0])):
        raise BadValue(f"a number of dice that is a name needs brackets: write (x){found[1]}")
    raise faults[0]


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("if(2d6=12, x, -1)", 0, gives=35),
        Example("d20+x>=15", "50%", gives=4),
        Example("if(d6=6, x, -1)", [[0], [-0.1]], gives=[[5], [4.4]]),
        Example("count((x)d6, 6)>=1", 0.5, error="#NUM!", mentions="x=4"),
    ],
)
def dice_solve(
    roll: Annotated[Unread, 'A roll or an event that reads x: "if(2d6=12, x, -1)".'],
    target: Annotated[Amount, "The wanted mean of the roll, or chance of the event."],
) -> float:
    """The number x that gives the roll this mean, or the event this chance.

    Rule tables may read `x` too. If several x give the target, there is a caution. If none gives it exactly, the reason
    names the nearest.
    """
    rolls = InTermsOfX(*roll)
    first = _some_roll(rolls)
    if not rolls.reads_x:
        raise BadValue("the roll never reads x: write x for the number to find, and give that name to nothing else")
    first.refuse_records()

    def mean(x: Rational) -> Rational:
        with cautions.collected():
            return exact.mean(rolls.at(x))

    is_exact = rolls.is_general and is_linear(first.root, UNKNOWN)
    x = (solving.solve_linear if is_exact else solving.solve)(mean, target)
    # The roll's own cautions are those that it has with this x.
    InTermsOfX(*roll).at(x)
    return float(x)
