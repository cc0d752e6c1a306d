"""Labels that spell symbols, such as '2 hit', where they meet dice, fields and the keys of tables."""

import pytest

from tests.examples import refusal
from tests.ranges.answers import cautioned, on_its_side, quiet
from xldice import DICE_EXPLAIN, DICE_MEAN

RESULTS = [[1, "hit"], [2, "2 hit"]]


@pytest.mark.parametrize(
    "roll",
    [
        "(3#if(d2=1,'2 hit','hit')).hit",
        "table(d2,@1).hit",
        "count(2#lookup(d2,@1),'hit')",
        "(d{'hit','-'}+'2 hit').hit",
        "count(2d{'hit','hit, hit'}, table(d2,@1))",
        "2d{'hit','-'}=table(d2,@1)",
    ],
)
def test_a_label_that_is_no_face_is_not_read_as_symbols(roll):
    assert "'2 hit' is one label here" in cautioned("DICE_MEAN", roll, RESULTS)[1]


def test_the_mend_counts_them():
    assert quiet("DICE_MEAN", "table(d2,@1).hit", [[1, "d{'hit'}"], [2, "d{'2 hit'}"]]) == 1.5


@pytest.mark.parametrize("roll", ["table(d2,@1)='hit'", "count(2#table(d2,@1),'2 hit')/2"])
def test_labels_that_are_only_told_apart_get_no_caution(roll):
    assert quiet("DICE_MEAN", roll, RESULTS) == 0.5


@pytest.mark.parametrize(
    ("roll", "mean"),
    [
        ("let t='2 hit'; count(2d{'2 hit','hit'},t)", 1),
        ("let t='-'; count(2d{'-','hit'},t)", 1),
        ("let t='2 hit', u=t; d{'2 hit','hit'}=u", 0.5),
        ("let t='2 hit'; t<>2d{'-','hit'}", 0.75),
    ],
)
def test_a_named_label_is_read_as_a_written_one(roll, mean):
    assert quiet("DICE_MEAN", roll) == mean


def test_a_named_label_that_no_face_shows_is_refused():
    assert "Did you mean 'hit'" in refusal("#VALUE!", DICE_MEAN, "let t='hti'; count(2d{'hit','miss'},t)")


@pytest.mark.parametrize(
    ("both", "mixed"), [("2 hit", "hit + surge"), ("Hit, hit", "surge + hit"), ("2×hit", "Surge,Hit")]
)
def test_a_record_is_a_key_however_it_is_spelt(both, mixed):
    rows, dice = [[both, 8], [mixed, 4], ["2 surge", 0]], "2d{'Hit','surge'}"
    for roll in (f"lookup({dice},@1,99)", f"table({dice},@1)"):
        assert quiet("DICE_MEAN", roll, rows) == quiet("DICE_MEAN", roll, on_its_side(rows)) == 8 / 4 + 4 / 2
    assert quiet("DICE_MEAN", f"table(1,{dice},@1)", on_its_side([["Die", 1], *rows])) == 4
    assert sum(row[3] for row in quiet("DICE_PAYTABLE", dice, rows)) == 4


@pytest.mark.parametrize("function", ["lookup", "table"])
def test_two_spellings_of_one_key_are_refused(function):
    reason = refusal("#VALUE!", DICE_MEAN, function + "(2d{'hit'},@1)", [["2 hit", 1], ["hit, hit", 2]])
    assert "hit, hit" in reason


@pytest.mark.parametrize("turn", [list, on_its_side])
@pytest.mark.parametrize("heading", [[], [["Weapon", "Damage"]]])
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(("results", "means"), [([8, 6, 4], [8, 6]), (["d8", "d6", "d4"], [4.5, 3.5])])
def test_a_table_may_list_more_labels_than_the_roll_gives(turn, heading, count, results, means):
    grid = turn([*heading, *map(list, zip(["sword", "axe", "bow"][:count], results, strict=False))])
    assert [quiet("DICE_MEAN", f"table('{key}',@1)", grid) for key in ("sword", "axe")] == means
    assert quiet("DICE_MEAN", "table(d{'sword','axe'},@1)", grid) == sum(means) / 2


def test_a_suggestion_ends_with_its_question_mark_alone():
    assert DICE_EXPLAIN("let damage=d6; damge").endswith("Did you mean damage?")
