"""Every function that takes a range gives the clean result, a caution or a refusal, however the range is kept."""

import itertools
import random

import pytest

from tests.examples import assert_same
from tests.ranges.answers import on_its_side, quiet
from xldice import DiceError
from xldice.catalogue import FUNCTIONS, kinds, reply

HERE = object()
# The last headings of each kind are in a language that the reader does not know.
WEIGHTS = (
    [[1, 0.5], [2, 0.3], [4, 0.2]],
    [["Outcome", "Chance"], ["Wert", "Wahrscheinlichkeit"], ["Résultat", "Probabilité (%)"], ["Tulos", "Osuus"]],
)
WAYS = ([[1, 5], [2, 3], [4, 2]], [["Outcome", "Ways"], ["Wert", "Anzahl"], ["Face", "Count"]])
EVENT = ([[0, 0.75], [1, 0.25]], WEIGHTS[1])
BET = ([[-1, 0.5], [1, 0.3], [2, 0.2]], WEIGHTS[1])
FACES = ([[3], [1], [1], [6]], [["Face"], ["Würfel"], ["Dégâts (pv)"], ["Silmäluku"]])
PAYS = ([[1, 2], [2, 3], [3, 10]], [["Roll", "Pays"], ["Wurf", "Auszahlung"], ["d6", "Gain (€)"], ["Heitto", "Voitto"]])
PAY_LIST = ([[1], [2], [10], [20]], [["Pays"], ["Gewinn"], ["Voitto"]])
LOG = ([[3, 1], [1, 4], [4, 4], [2, 6], [6, 1], [5, 3]], [["Red die", "Blue die"], ["Rot", "Blau"]])
ROLLS = ([["d4"], ["2d3"], ["d6+1"]], [["Rolls"], ["Waffe"]])
TARGETS = ([["mean", 4], ["max", 6], [">=5", 0.25]], [["Measure", "Wanted"], ["Maß", "Ziel"]])
BETS = (
    [["Low", "if(throw<3,1,-1)", 5], ["Four", "if(throw=4,9,-1)", 2], ["Even", "1-2*mod(throw,2)", 10]],
    [["Bet", "Net win", "Stake"], ["Wette", "Gewinn", "Einsatz (€)"], ["Veto", "Voitto", "Panos"]],
)
OTHER_ARGUMENTS = {kinds.WHOLE: 3, kinds.AMOUNT: 1, kinds.SEED: "seed", kinds.SEEDS: "seed", kinds.ROLL: "d3"}


def uses():
    """Each function, its arguments with the place of a range, and the clean range with its headings."""
    for function in FUNCTIONS.values():
        named = function.parameters[: function.named]
        for at, parameter in enumerate(named):
            is_other = function.name in ("DICE_FAIR", "DICE_JOINT", "DICE_STRATEGY")
            is_other |= parameter.kind in (kinds.UNREAD, kinds.SEEDS)
            if is_other or not parameter.kind.takes_range(WEIGHTS[0]):
                continue
            if parameter.kind.name == "range" or any(p.kind is kinds.RANGE and not p.optional for p in named):
                continue
            others = [None if p.optional and not p.kind.is_seed else OTHER_ARGUMENTS.get(p.kind) for p in named]
            others = [0.1 if p.name == "risk" else other for p, other in zip(named, others, strict=True)]
            table = WAYS if function.name == "DICE_WAYS" else {"event": EVENT, "bet": BET}.get(parameter.name, WEIGHTS)
            yield function.name, [*others[:at], HERE, *others[at + 1 :]], table
    yield "DICE_MEAN", ["d{@1}", HERE], FACES
    yield "DICE_MEAN", ["d{@1}", HERE], WEIGHTS
    yield "DICE_MEAN", ["d{@1:@2}", HERE, [[1, 2, 3, 4]]], FACES
    yield "DICE_MEAN", ["d{@1:@2}", [[1, 2, 3, 4]], HERE], (FACES[0], [["Weight"], ["Anzahl"], ["Paino"]])
    yield "DICE_MEAN", ["lookup(d6,@1,-1)", HERE], PAYS
    yield "DICE_PAYTABLE", ["d6", HERE], PAYS
    yield "DICE_PAYTABLE", [HERE, [[4, 3]]], WEIGHTS
    for pays in (PAYS, PAY_LIST):
        yield "CARNIVAL_EV", [3, 6, HERE], pays
        yield "CARNIVAL_TABLE", [3, 6, HERE], pays
        yield "CARNIVAL_SIM", [5, "seed", 3, 6, HERE], pays
    yield "DICE_FAIR", [HERE, "d6"], LOG
    yield "DICE_FAIR", [HERE, "d6"], FACES
    yield "DICE_FAIR", [[[1, 2, 3, 4]], "d4", HERE], (FACES[0], [["Count"], ["Häufigkeit"], ["Määrä"]])
    yield "DICE_FAIR", [[[1, 2, 4, 4]], HERE], WEIGHTS
    yield "DICE_FIND", ["d@1", HERE, [[4, 6, 8]]], TARGETS
    yield "DICE_FIND", ["d@1", TARGETS[0], HERE], FACES
    yield "DICE_PARSHEET", ["2d6", HERE], BETS
    yield "DICE_PARSHEET", [HERE, BETS[0]], WEIGHTS
    yield "DICE_COMPARE", [HERE], ROLLS
    yield "DICE_COMPARE", [HERE], WEIGHTS


def kept(clean, headings, chance):
    """The range with some of the things that people do to one."""
    rows, does = [list(row) for row in clean], lambda share: chance.random() < share
    is_numeric = not isinstance(rows[0][0], str)
    heading = chance.choice([None, *range(len(headings))])
    if is_numeric and does(0.2):
        rows = [[f" {cell}" for cell in row] for row in rows]
    if is_numeric and does(0.15):
        row = chance.choice([rows[0], rows[-1]])
        at = chance.randrange(len(row))
        row[at] = f"{row[at]}{chance.choice([' gp', 'x', ' pts'])}"
    if len(rows[0]) == 2 and clean is not LOG[0] and does(0.25):
        rows.append([chance.choice(["Total", "Gesamt", "Somme", "Kokku"]), sum(row[1] for row in clean)])
    if does(0.15):
        rows.insert(chance.randrange(len(rows)), [None] * len(rows[0]))
    if heading is not None:
        units = [["(each)"] * len(rows[0])] if does(0.15) else []
        rows = [headings[heading], *units, *rows]
    # Nothing shows that two columns of whole numbers are swapped, but a heading that can be understood.
    if does(0.25) and (clean not in (PAYS[0], WAYS[0]) or heading in (0, 1, 2)):
        rows = [row[::-1] for row in rows]
    if is_numeric and heading is not None and does(0.2):
        numbers = itertools.count(1)
        rows = [["No.", *rows[0]], *([next(numbers) if any(row) else None, *row] for row in rows[1:])]
    if does(0.3):
        rows = on_its_side(rows)
    if does(0.3):
        title = chance.choice(["Table 3: prizes", "Spielplan", "Level 5"])
        blank = [None] * len(rows[0])
        rows = [[title, *blank[1:]], *[blank] * does(0.5), *rows]
    if does(0.2):
        rows = [[*row, None] for row in [*rows, [None] * len(rows[0])]]
    if does(0.15):
        rows = [[None, *row] for row in rows]
    return rows


def misread(name, arguments, table, tries):
    """The kept ranges that give another result than the clean one, in silence."""

    def given(grid):
        return [grid if argument is HERE else argument for argument in arguments]

    expected, chance = quiet(name, *given(table[0])), random.Random(f"{name}{len(arguments)}{table}")
    for _ in range(tries):
        grid = kept(*table, chance)
        rows, cautions = reply(name, given(grid))
        errors = [cell for row in rows for cell in row if isinstance(cell, DiceError)]
        assert "a fault in xldice" not in str(errors), grid
        if not (cautions or errors or str(rows[0][0]).startswith(("Refused", "Caution"))):
            try:
                assert_same(rows, expected)
            except AssertionError:
                yield grid


USES = list(uses())


def test_every_range_of_every_function_is_tried():
    tried = {(name, arguments.index(HERE)) for name, arguments, _ in USES}
    for function in FUNCTIONS.values():
        for at, parameter in enumerate(function.parameters[: function.named]):
            is_text = function.name in ("DICE_JOINT", "DICE_STRATEGY", "DICE_ANYDICE")
            is_text |= parameter.kind in (kinds.PATTERN, kinds.SEEDS) or function.name == "DICE_SOLVE"
            assert (function.name, at) in tried or is_text or not parameter.kind.takes_range(WEIGHTS[0]), function.name


@pytest.mark.parametrize(("name", "arguments", "table"), USES, ids=[use[0] for use in USES])
def test_the_clean_result_a_caution_or_a_refusal(name, arguments, table):
    assert not list(misread(name, arguments, table, 40))
