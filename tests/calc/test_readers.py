"""Cells in view that read a table which may be text. Calc computes them while the table's own call is running."""

import pytest

import xldice

READERS = ["=SUM({0})", "=MAX({0})", "=COUNT({0})", '=COUNTIF({0};">2")']


def read_by(calc, column, table):
    for row, reader in enumerate(READERS, 1):
        calc.type(f"{column}{row}", reader.format(table))


def assert_read(calc, column, table):
    rolls = [roll for (roll,) in calc.read(table)]
    assert calc.read(f"{column}1:{column}4") == [[sum(rolls)], [max(rolls)], [5], [sum(roll > 2 for roll in rolls)]]


@pytest.mark.parametrize("table", ["E1:E5", "E501:E505"])
@pytest.mark.parametrize(
    "formula",
    [
        '=DICE_ROLLS("d6";5;A1)',
        '=DICE_ROLLS("d6+"&A1;5)',
        '=DICE_ROLLS("d6+"&A1;5;RAND())',
        '=DICE_ROLL("d6+@1";A1;{1;2;3;4;5})',
    ],
)
def test_readers_follow_an_edit_and_a_full_recalculation(calc, formula, table):
    calc.type("A1", "1")
    calc.type_array(table, formula)
    read_by(calc, "B", table)
    calc.type("A1", "2")
    assert_read(calc, "B", table)
    calc.command("CalculateHard")
    assert_read(calc, "B", table)
    assert calc.state()["warnings"] == []


def test_a_chain_of_tables_keeps_its_seeded_rolls(calc):
    calc.type("A1", "1")
    for column, seed in zip("EFG", ["A1", "MAX(E1:E5)", "MAX(F1:F5)"], strict=True):
        calc.type_array(f"{column}1:{column}5", f'=DICE_ROLLS("d100";5;{seed})')
    read_by(calc, "B", "G1:G5")
    read_by(calc, "C", "E1:E5")
    calc.type("A1", "2")
    seed = 2
    for column in "EFG":
        rolls = xldice.DICE_ROLLS("d100", 5, seed)
        assert calc.read(f"{column}1:{column}5") == rolls
        (seed,) = max(rolls)
    assert_read(calc, "B", "G1:G5")
    assert_read(calc, "C", "E1:E5")


def test_a_table_follows_the_size_of_another(calc):
    calc.type("A1", "3")
    calc.type("E1", '=DICE_ROLLS("d6",A1,1)')
    calc.type("B1", "=COUNT(E1:E20)")
    calc.type("F1", '=DICE_ROLLS("d8",B1+1,1)')
    calc.type("A1", "9")
    assert calc.read("F1:F11") == [*xldice.DICE_ROLLS("d8", 10, 1), [""]]


def test_like_formulas_with_no_seed_roll_apart(calc):
    calc.type("A1", "d1000")
    for column in "EFG":
        calc.type_array(f"{column}1:{column}5", "=DICE_ROLLS(A1;5)")
    read_by(calc, "B", "F1:F5")
    calc.type("A1", "d100000")
    assert len(set(zip(*calc.read("E1:G5"), strict=True))) == 3
    assert_read(calc, "B", "F1:F5")


def test_readers_of_a_check_follow(calc):
    calc.type("A1", "d6")
    calc.type("E1", "=DICE_CHECK(A1)")
    calc.fill("B1:B2", [["=LEFT(E1;7)"], ['=COUNTIF(E1:E2;"ok")']])
    calc.type("A1", "2d6!k1")
    assert calc.read("B1:B2") == [["Caution"], [0]]
    calc.type("A1", "2d6")
    assert calc.read("B1:B2") == [["ok"], [1]]


def test_a_caution_outlasts_the_second_sending(calc):
    calc.type("E1", '=DICE_ROLLS("2d6!k1",5,1)')
    calc.type("A9", "1")
    assert calc.state()["warnings"] == ["caution"]


def test_a_table_that_never_settles_gets_a_warning(calc):
    calc.type_array("E1:E5", '=DICE_ROLLS("d"&RANDBETWEEN(2;1000000);5)')
    assert any("random argument other than its seed" in bar for bar in calc.bars())
