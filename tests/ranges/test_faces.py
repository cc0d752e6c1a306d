"""The faces of `d{@1}` in every layout."""

from fractions import Fraction

import pytest

import xldice
from tests.examples import refusal
from tests.ranges.answers import column, on_its_side
from xldice import cautions
from xldice.catalogue import ranges


def faces(grid):
    with cautions.collected() as raised:
        found = ranges.faces(grid, "@1")
    assert not raised
    return [(face.shows, face.weight) for face in found]


TEXTS = ["-", "hit", "hit", "2 hit + surge"]


@pytest.mark.parametrize("turn", [list, on_its_side])
@pytest.mark.parametrize(
    "grid",
    [
        column(*TEXTS),
        column("Faces", *TEXTS, None),
        column("Attack die", None, "Symbol", *TEXTS),
        [["Side", "Symbols"], *map(list, enumerate(TEXTS, 1))],
    ],
)
def test_a_list_of_text(grid, turn):
    assert faces(turn(grid)) == [(text, 1) for text in TEXTS]


def test_only_a_few_words_head_a_list_of_text():
    assert faces(column("Damage", "Shield")) == [("Damage", 1), ("Shield", 1)]


@pytest.mark.parametrize("turn", [list, on_its_side])
@pytest.mark.parametrize(
    "grid",
    [
        [["Card", "Copies"], ["Land", 24], ["7 of hearts", "36"]],
        [["Count", "Name"], [24, "Land"], [36, "7 of hearts"]],
        [["#", "Karte", "Anzahl"], [1, "Land", 24], [2, "7 of hearts", 36]],
        [["Card", "Weight"], ["Land", 24], [None, None], ["7 of hearts", 36], ["Total", 60]],
    ],
)
def test_faces_beside_weights(grid, turn):
    assert faces(turn(grid)) == [("Land", 24), ("7 of hearts", 36)]
    assert faces([["My deck", *[None] * (len(turn(grid)[0]) - 1)], *turn(grid)])[0] == ("Land", 24)


def test_a_column_for_each_symbol():
    counts = [{"Hearts": 0, "Lightning Bolt": 0}, {"Hearts": 2, "Lightning Bolt": 1}]
    numbered = [["Side", "Hearts", "Lightning Bolt"], [1, None, "-"], [2, 2, 1]]
    for grid in (numbered, on_its_side(numbered), [["Hearts", "Lightning Bolt"], [0, None], [2, 1]]):
        assert faces(grid) == [(shown, 1) for shown in counts]
    weighed = [["#", "Hearts", "Weight", "Lightning Bolt"], [1, 0, 5, 0], [2, 2, 1, 1], ["Total", 2, 6, 1]]
    assert faces(weighed) == list(zip(counts, [5, 1], strict=True))


def test_outcomes_beside_chances():
    expected = [(1, Fraction(1, 4)), ("miss", Fraction(3, 4))]
    assert faces([[1, 0.25], ["miss", 0.75]]) == expected
    assert faces([["Gold", "Share"], [1, 0.25], ["miss", 0.75]]) == expected
    assert faces([[1, 0.25, 1, 0.25], ["miss", 0.75, 0.75, 1]]) == expected


def test_numbers():
    assert faces([["Side", "Value"], [1, 0], [2, 0], [3, 5]]) == [(0, 1), (0, 1), (5, 1)]
    assert faces([[3, 1, 1], [0, 0, 2], [2, 2, 2]]) == [(face, 1) for face in (3, 1, 1, 0, 0, 2, 2, 2, 2)]
    assert faces(column('"A"', 2, '"J"')) == [("A", 1), (2, 1), ("J", 1)]


@pytest.mark.parametrize(
    ("grid", "mention"),
    [
        (column("hit", None, "miss"), "row 2, column 1"),
        (column("Attack die", "hit", "miss"), '"Attack die"'),
        ([["Hit", "Surge"], [1, 0], [None, None], [2, 1]], "row 3, column 1"),
        ([["Side", "Symbol"], [1, None], [2, "hit"]], "row 2, column 2"),
    ],
)
def test_cautions(grid, mention):
    with cautions.collected() as raised:
        ranges.faces(grid, "@1")
    assert mention in raised[0]


@pytest.mark.parametrize(
    ("grid", "mention"),
    [
        ([["Hit", "Surge"], [1, "x"], [2, 1]], "row 2, column 2"),
        ([["Side", "Hit", "hit"], [1, 0, 1], [2, 1, 0]], "row 1, column 3"),
        ([["Card", "Copies"], ["Land", None], ["Spell", 3]], "row 2, column 2"),
        ([["a", "b"], ["c", "d"]], "one row or one column"),
    ],
)
def test_refusals(grid, mention):
    assert mention in refusal("#VALUE!", ranges.faces, grid, "@1")


@pytest.mark.parametrize("face", ["2hit", "2 hits", "hit x2", "Hit Hit", "hit & surge", "surge/hit"])
def test_symbols_that_run_together_get_a_caution(face):
    assert "does not count as 'hit'" in xldice.DICE_CHECK("d{@1}.hit", [["hit", face, "miss"]])


@pytest.mark.parametrize("face", ["critical hit", "2 hit + surge", "sword & board", "x", "hitch"])
def test_a_symbol_with_a_long_name_gets_none(face):
    assert xldice.DICE_CHECK("d{@1}.hit", [["hit", face, "miss"]]) == "ok"


@pytest.mark.parametrize(
    ("face", "reading", "plain"),
    [
        ("7 of hearts", "7 is read as a count of the symbol 'of hearts'", "7_of_hearts"),
        ("1 Of Cups", "1 is read as a count of the symbol 'Of Cups'", "1_Of_Cups"),
        ("7 de coeur", "'de coeur'", "7_de_coeur"),
        ("2 or 3", "'or 3'", "2_or_3"),
        ("2 x 3", "the symbol '3'", "2_x_3"),
        ("1 000 gold", "'000 gold'", "1_000_gold"),
        ("1,000 gold", "'1' is a symbol", "1_000_gold"),
        ("Sword +1", "'1' is a symbol", "Sword_plus_1"),
    ],
)
def test_a_name_that_is_read_as_symbols_gets_a_caution(face, reading, plain):
    for found in (xldice.DICE_CHECK(f"2d{{'{face}','king'}}"), xldice.DICE_CHECK("2d{@1}", [["king", face]])):
        assert reading in found and f"write '{plain}'" in found
    assert xldice.DICE_CHECK(f"2d{{'{plain}','king'}}") == "ok"
    assert f"2 {plain}" in [row[0] for row in xldice.DICE_DIST(f"2d{{'{plain}','king'}}")]
    assert xldice.DICE_CHECK(f"draw(2, d{{'{face}','king'}})") == "ok"


def test_a_whole_suit_gets_one_caution():
    assert xldice.DICE_CHECK("d{@1}", [[f"{n} of hearts" for n in range(2, 11)]]).count("Caution") == 1


@pytest.mark.parametrize("face", ["2 hit", "2 offence", "3 dice", "2 a", "2 bolts of fire", "-1 hit", "+1", "7", "2-4"])
def test_an_ordinary_count_gets_none(face):
    assert xldice.DICE_CHECK(f"2d{{'{face}','miss'}}") == "ok"


def test_a_card_that_looks_like_a_count_gets_a_caution():
    assert "d{(coin: 2):3}" in xldice.DICE_CHECK("draw(5, d{'2 coin':3, 'coin':7}).coin")
    assert xldice.DICE_MEAN("draw(5, d{(coin: 2):3, 'coin':7}).coin") == pytest.approx(5 * 13 / 10)
