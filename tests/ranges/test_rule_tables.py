"""Ranges that name numbers and rolls."""

import datetime
from fractions import Fraction

import pytest

from tests.examples import refusal
from tests.ranges.answers import column
from xldice import DICE_MEAN, DiceError
from xldice.catalogue.ranges import Rule, Rules


def rules(*values):
    return Rules(dict(enumerate(values, 1)))


@pytest.mark.parametrize(
    "values",
    [
        [[["Attacks", "2d6"], ["Skill", "3+"], ["To wound", 4.0]]],
        [[["Marine", None, None], ["attacks", "2d6", "a note"], [None] * 3, ["SKILL:", 3, None], ["to-wound", "4", 1]]],
        [[["Name", "Value"], ["attacks", "2d6"], ["skill", 3], ["to_wound", 4], ["7 (", "#"], ["x", DiceError("")]]],
        [[["Units", None, None], [None, "attacks", "2d6"], [None, "skill", 3], [None, "to wound", 4]]],
        [[[1, "attacks", "2d6"], [2, "skill", 3], [3, "to wound", 4]]],
        [[["Attacks", "Skill", "To wound"], ["2d6", "3+", "4+"]]],
        [[["Marine", None, None, None], ["Attacks", "S/T", "Skill", "To\xa0wound"], ["2d6", 1, "3+", "4+"]]],
        [[["Attacks", "Skill", "To wound"]], [["2d6", "3+", "4+"]]],
        [[["Unit", "Attacks", "Skill", "To wound"]], [["Marine", "2d6", "3+", "4+"]]],
        [column("Attacks", "Skill", "To wound"), column("2d6", "3+", "4+")],
        [[["attacks", "2d6"]], [["skill", 3]], "to wound", 4],
        [[["attacks", 1], ["attacks", 2], ["skill", 3]], [["attacks", "2d6"], ["to wound", 4]]],
    ],
)
def test_every_layout(values):
    found = rules(*values)
    assert [found.find(name).value for name in ("attacks", "Skill", "to_wound")] == ["2d6", 3, 4]
    assert found.find("armour") is None


def test_what_a_name_says():
    found = Rules({3: [["Hit bonus", 0.1], ["attack(ac, fresh d)", "d20>=ac"], ["Let  roll", "d20"], ["letter", True]]})
    assert found.names() == ["hit_bonus", "attack", "roll", "letter"]
    place = '"Hit bonus", at row 1, column 2 of value 3'
    assert found.find("hit_bonus") == Rule("hit_bonus", "Hit bonus", None, False, Fraction(1, 10), place)
    assert found.find("attack")[2:5] == ("ac, fresh d", False, "d20>=ac")
    assert found.find("roll")[2:5] == (None, True, "d20")
    assert found.find("letter").value is True


def test_a_roll_that_ends_in_plus_is_left_for_the_parser():
    assert rules([["swing", "2d6+"], ["other", 1]]).find("swing").value == "2d6+"


def test_a_range_that_reads_both_ways_is_rows():
    found = rules([["a", "b"], ["c", 1]])
    assert "row 1, column 2 of value 1" in found.hint("b")
    assert (found.find("a").value, found.find("c").value, found.find("b")) == ("b", 1, None)
    assert found.hint("z") is None
    assert rules([["a", "b"], ["d6", 1]]).find("a").value == "d6"
    assert rules([["a", "b"]], [["b", 1]]).find("a").value == "b"


def test_a_mentioned_range_parts_names_from_values():
    assert Rules({1: [["a", "b", "c"]], 3: [[1, 2, 3]]}).find("c") is None


def test_a_name_twice_is_refused_only_when_used():
    found = rules([["Hit bonus", 1], ["x", 2], ["hit_bonus", 3]])
    assert found.find("x").value == 2
    assert "row 1, column 1 and at row 3, column 1" in refusal("#VALUE!", found.find, "hit_bonus")


def test_a_title_is_no_second_row_of_its_name():
    assert rules([["x", 1], ["Damage", None], ["damage", "d8"]]).find("damage").value == "d8"


@pytest.mark.parametrize(
    ("value", "code", "mention"),
    [(None, "#VALUE!", "blank"), (datetime.date(2026, 1, 6), "#VALUE!", "date"), (DiceError("", "#REF!"), "#REF!", "")],
)
def test_a_bad_value_names_its_place(value, code, mention):
    found = rules([["a", "b", "c"]], [[1, value, 3]])
    assert found.find("c").value == 3
    reason = refusal(code, found.find, "b")
    assert '"b", at row 1, column 2 of value 2' in reason
    assert mention in reason


def test_too_many_rows_but_not_too_many_blanks():
    assert "2,000" in refusal("#NUM!", rules([[f"n{n}", n] for n in range(10_000)]).find, "n1")
    assert rules([["a", 1], *[[None, None]] * 10_000]).find("a").value == 1


def test_a_misspelt_name_as_a_value_gets_the_nearest_name():
    reason = refusal("#VALUE!", DICE_MEAN, "once", [["sneak attack", "d6"], ["once", "sneak_atack"]])
    assert reason.endswith("Did you mean sneak_attack?")


def test_a_name_in_the_wrong_column_is_pointed_out():
    reason = refusal("#VALUE!", DICE_MEAN, "d20+bonus", [["Fighter", "bonus", 5]])
    assert "row 1, column 2 of value 1, but was given no value" in reason
