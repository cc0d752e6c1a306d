"""The damage workbook against icepool, which is given each build as plain numbers and dice."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod

import icepool
import pytest
from icepool import d4, d6, d8, d10, d12, d20

from tests.workbooks import books
from xldice import DiceError

NAME = "damage-per-round"
NONE = icepool.Die([0])
PROFICIENCY = [None, *[2] * 4, *[3] * 4, *[4] * 4, *[5] * 4, *[6] * 4]
ABILITY = [None, *[3] * 3, *[4] * 4, *[5] * 13]


@dataclass
class Build:
    """Each kind of damage is its dice and its flat part."""

    hits: list
    to_hit: int | icepool.Die
    roll: icepool.Die = None
    critical_on: int = 20
    once: tuple = (NONE, 0)
    extra: int | icepool.Die = 0

    def swing(self, armour):
        """0 for a miss, and otherwise how many times the dice are rolled."""

        def result(face, bonus):
            return 2 if face >= self.critical_on else int(face > 1 and face + bonus >= armour)

        return icepool.map(result, d20 if self.roll is None else self.roll, self.to_hit)

    def turn(self, armour):
        """Lists every way that the attacks can fall."""
        swing, cases, weights = self.swing(armour), [], []

        @cache
        def dealt(attack, times, is_first):
            parts = [self.hits[attack], self.once] if is_first else [self.hits[attack]]
            total = sum(times @ dice + flat for dice, flat in parts) + (self.extra if times == 2 else 0)
            return total.clip(0)

        for results in product(swing.outcomes(), repeat=len(self.hits)):
            hits = [(attack, times) for attack, times in enumerate(results) if times]
            cases.append(sum((dealt(*hit, hit == hits[0]) for hit in hits), NONE))
            weights.append(prod(map(swing.quantity, results)))
        return icepool.Die(cases, times=weights)


def samples(level):
    ability, to_hit = ABILITY[level], PROFICIENCY[level] + ABILITY[level]

    def since(*levels):
        return sum(level >= each for each in levels)

    greatsword = 2 @ d6.reroll([1, 2], depth=1)
    return [
        Build([(greatsword, ability)] * since(1, 5, 11, 20), to_hit, critical_on=20 - since(3, 15)),
        Build([(d6, ability), (d6, 0)], to_hit, once=(since(*range(1, 20, 2)) @ d6, 0)),
        Build(
            [(d12, ability + 2 + since(9, 16))] * since(1, 5),
            to_hit,
            d20.highest(since(1, 2)),
            extra=since(9, 13, 17) @ d12,
        ),
        Build([(d8, ability + 10)] * since(1, 5, 11, 20), to_hit - 3),
        Build([(d10, ability * since(2))] * since(1, 5, 11, 17), to_hit),
    ]


def mean_rounds(turn, hit_points):
    chances = dict(zip(turn.outcomes(), map(float, turn.probabilities()), strict=True))
    rounds = [0]
    for left in range(1, hit_points + 1):
        onward = sum(chance * rounds[left - damage] for damage, chance in chances.items() if 0 < damage < left)
        rounds.append((1 + onward) / (1 - chances.get(0, 0)))
    return rounds[-1]


def results(build, armour, hit_points):
    """A row of the first sheet."""
    turn, hits = build.turn(armour), 1 - build.swing(armour).probability(0)
    return pytest.approx([float(turn.mean()), mean_rounds(turn, hit_points), float(turn.sd()), float(hits)], rel=1e-10)


def means(builds, armour):
    return pytest.approx([float(build.turn(armour).mean()) for build in builds], rel=1e-10)


def paste(calc, top, *builds):
    """All at once, since Calc recalculates after each entry."""
    rows = [[f"'{text}" if text else "" for text in build] + [""] * (9 - len(build)) for build in builds]
    calc.fill(f"B{top}:J{top + len(rows) - 1}", rows)


def test_the_stored_first_screen():
    sheet = books.stored(NAME)["Builds"]
    assert books.values(sheet, "C10:F14") == [results(build, 15, 80) for build in samples(5)]
    # Two attacks, each with 87.75% for d12+6 and 9.75% for another d12.
    assert sheet["C12"].value == pytest.approx(2 * (0.8775 * 12.5 + 0.0975 * 6.5))
    assert (sheet["D5"].value, sheet["D7"].value) == ("Reckless barbarian", "deals most: 23.21 a round")


def test_the_stored_comparisons():
    book = books.stored(NAME)
    assert books.values(book["By armour class"], "C7:G22") == [means(samples(5), armour) for armour in range(10, 26)]
    assert books.values(book["By level"], "C7:G26") == [means(samples(level), 15) for level in range(1, 21)]
    turns = [build.turn(15) for build in samples(5)]
    assert books.values(book["Rounds to a kill"], "C8:G8") == [pytest.approx([80 / turn.mean() for turn in turns])]
    within = [[count, *(float((count @ turn).probability(">=", 80)) for turn in turns)] for count in range(1, 13)]
    assert books.values(book["Rounds to a kill"], "B11:G22") == [pytest.approx(each) for each in within]


def test_other_builds_and_rules_in_calc(running, tmp_path):
    running.open(books.path(NAME))
    paste(running, 21, *[[]] * 7)
    running.fill("C5:C7", [[9], [17], [45]])
    running.fill("Rules!B14:C14", [["advantage", "3d20kh"]])
    running.fill("Rules!B26:C26", [["hex", "d6"]])
    paste(
        running,
        21,
        ["Blessed", "2", "", "disadvantage", "18 \N{EN DASH} 20", "1D8 + 3 slashing", "d4+3", "2d6+1", "7"],
        ["Rogue", "1", "proficiency+ability", "normal", "20", "d6+ability", "d6", "sneak_attack"],
        [],
        ["", "3", "-1", "", "19+", "d4\N{MINUS SIGN}3"],
        ["Harmless", "0", "5", "", "", "d6"],
        [],
        ["Hexer", "1+from(5)", "6", "advantage", "19-20", "4+hex+(1+from(9))d8"],
    )
    running.type("D21", "+7+d4")
    running.save(tmp_path / "saved.xlsx")
    running.open(tmp_path / "saved.xlsx")
    builds = {
        10: Build([(d8, 3), (d8, 3), (d4, 3)], 7 + d4, d20.lowest(2), 18, (2 @ d6, 1), 7),
        11: samples(9)[1],
        13: Build([(d4, -3)] * 3, -1, critical_on=19),
        16: Build([(d6 + 2 @ d8, 4)] * 2, 6, d20.highest(3), 19),
    }
    shown = dict(enumerate(running.read("B10:F16"), 10))
    assert [shown[at][1:] for at in builds] == [results(build, 17, 45) for build in builds.values()]
    assert (shown[12], shown[13][0], shown[14][:3]) == ([""] * 5, "Build 4", ["Harmless", 0, "never"])
    assert [running.value(at) for at in ("D5", "B4", "B28")] == ["Hexer", "", ""]
    assert running.value("By level!I7") == pytest.approx(
        float(Build([(d6 + d8, 4)], 6, d20.highest(3), 19).turn(17).mean())
    )


def test_a_faulty_build_is_left_out_with_its_reason(running):
    running.open(books.path(NAME))
    paste(
        running,
        21,
        ["Typo", "1", "5", "", "", "2d6+abilty"],
        ["Sound", "1", "5", "", "", "2d6+3"],
        ["Bracket", "1", "5", "", "", "2*(d6+3)"],
        ["Fraction", "1", "5", "", "19/20", "d6"],
        ["Half", "1.5", "5", "", "", "d6"],
        ["No aim", "1", "", "", "", "d6"],
        ["Mixed rule", "1", "5", "", "", "d8+hex"],
    )
    running.fill("Rules!B26:C26", [["hex", "d6+2"]])
    shown = running.read("C10:F16")
    assert shown.pop(1) == results(Build([(2 @ d6, 3)], 5), 15, 80)
    assert shown == [["left out", "", "", ""]] * 6
    reasons = [
        'Typo: in the rule "Damage": "abilty"',
        "plain sum",
        "from 2 to 20",
        "whole number",
        "bonus to hit",
        "plain sum",
    ]
    assert all(words in line for words, line in zip(reasons, running.value("B28").split("\n"), strict=True))
    assert running.value("D7").endswith("but for those left out")

    assert running.value("Rules!B4").startswith("Typo: ")

    paste(running, 21, ["Doubtful", "1", "5", "", "", "2d6!k1"], ["Word", "1", "5", "", "", "d6", "", "sneak_atack"])
    assert running.value("B4").startswith("Doubtful. Caution")
    assert running.value("B4").count("Caution") == 1
    assert running.value("B28").startswith('Word: in the rule "Once a turn": "sneak_atack" is no die')
    assert "Did you mean sneak_attack?" in running.value("B28")

    running.fill("C6", [[""]])
    assert running.value("D7") == "Armour class: type a whole number from 1 to 40."
    assert running.value("D5") == "No build is ready"
    for sheet in books.stored(NAME):
        cells = running.read(f"{sheet.title}!{sheet.dimensions}")
        assert not any(isinstance(cell, DiceError) for line in cells for cell in line)
