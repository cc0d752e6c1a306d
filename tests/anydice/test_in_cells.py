"""Programs as people paste them, and as rolls for the other functions."""

import io
import json
import sys
from types import SimpleNamespace

import pytest

import xldice
from tests.examples import refusal
from tests.manual import DOCS, table_rows
from tests.test_odds_command import odds  # noqa: F401
from xldice import DiceError, limits

CLEAN = 'X: {\n1,\n3\n}\nif 1 >= 0 {\n  output dX - 1 named "a b"\n}'
TABLE = [["outcome", "a b"], [0, 0.5], [2, 0.5]]


@pytest.mark.parametrize(
    "given",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").replace("  ", "\xa0\xa0").replace("-", "–").replace(">=", "≥"),
        CLEAN.replace('"a b"', "“a b”"),
        "\ufeffAnyDice: " + CLEAN,
        '"' + CLEAN.replace('"', '""') + '"',
        [[None], ["X: {"], ["1,"], [3.0], [None], ["}"], ['output dX - 1 named "a b"'], [None]],
        [["if 1 {", None], [None, 'output d{0, 2} named "a b"'], ["}", None]],
    ],
)
def test_pasted(given):
    assert xldice.DICE_ANYDICE(given) == TABLE


@pytest.mark.parametrize("slot", ["@{0}", "@{9}", "@{12}", "@{01}", "@²"])
def test_a_number_that_is_no_slot_takes_no_other_value(slot):
    assert "are @1 to @8" in refusal("#VALUE!", xldice.DICE_MEAN, f"anydice: {slot}", 5, 7)
    assert "are @1 to @8" in refusal("#VALUE!", xldice.DICE_ANYDICE, f"output {slot}", None, 5, 7)


def test_a_slot_may_stand_in_braces():
    assert xldice.DICE_MEAN("anydice: 10 * @{1} + @{2}", 5, 7) == 57


def test_a_row_is_a_line():
    assert "line 3, column 8" in refusal("#VALUE!", xldice.DICE_ANYDICE, [[None], ["output 1"], ["output Y"]])


@pytest.mark.parametrize(("cell", "code"), [(1.2, "#VALUE!"), (DiceError("no such name", "#NAME?"), "#NAME?")])
def test_a_line_that_the_sheet_changed(cell, code):
    assert "row 2 of the program" in refusal(code, xldice.DICE_ANYDICE, [["output {"], [cell], ["}"]])


def test_views():
    program = "output d{1, 3} output 2"
    assert xldice.DICE_ANYDICE(program, "at least")[1:] == [[1, 1, 1], [2, 0.5, 1], [3, 0.5, 0]]
    assert xldice.DICE_ANYDICE(program, "at most")[1:] == [[1, 0.5, 0], [2, 0.5, 1], [3, 1, 1]]


def test_cells_give_what_the_program_does_not_set():
    rules = [["Hit bonus", 10], ["d", 2], ["x", 99], ["pool", "2d2"]]
    program = 'X: 0 output 1@POOL + HIT_BONUS + X + @2 named "[D]"'
    assert xldice.DICE_ANYDICE(program, None, rules, 100) == [["outcome", "2"], [111, 0.25], [112, 0.75]]
    assert xldice.DICE_MEAN("anydice: Nd6 + MORE", [["n", "@2"], ["more", "d4*2"]], [[1, 2]]) == [[8.5, 12]]
    assert xldice.DICE_MEAN("half(3) + 1", [["half(n)", "anydice: d(2 * N) / 2"]]) == 2.5


@pytest.mark.parametrize(
    ("row", "mentions"), [(["x", 1.5], "whole"), (["x", "d6/2"], "whole"), (["let x", "d6"], "let")]
)
def test_a_rule_that_anydice_cannot_hold(row, mentions):
    assert mentions in refusal("#VALUE!", xldice.DICE_MEAN, "anydice: X - X", [row])


@pytest.mark.parametrize(
    ("roll", "fraction"),
    [
        ("5d2 >= 10", "1/32"),
        ("{1, 3}@3d6 + {1, 3}@3d6", "14"),
        ("(d4 - 3) / 2 + d2 ^ 2", "9/4"),
        ("(d3 - 1)d(2d2)", "3"),
        ("[count {1, 5} in 6d6] + [highest of d2 and d2]", "15/4"),
        ("[explode d2]", "21/8"),
        ("function: square N:n { result: N * N } output 2d[square d3]", "28/3"),
    ],
)
def test_both_engines_take_a_roll(roll, fraction):
    top, _, bottom = fraction.partition("/")
    assert xldice.DICE_FRACTION(f"anydice: {roll}") == fraction
    assert xldice.DICE_CHECK(f"anydice: {roll}") == "ok"
    [[mean, *_, error]] = xldice.DICE_ESTIMATE(f"anydice: {roll}", 20_000, 1)
    assert mean == pytest.approx(int(top) / int(bottom or 1), abs=4 * error)


def test_a_roll_keeps_its_dice():
    assert xldice.DICE_EXPLAIN("anydice: [highest 3 of 4d6]") == xldice.DICE_EXPLAIN("4d6kh3")
    assert xldice.DICE_MEAN("anydice: 100000d100000") == 100_000 * 50_000.5


def test_no_count_or_fraction_comes_from_a_table_that_lacks_it():
    program = "anydice: function: f N:n { result: N > 3000 } output [f %s]"
    refusal("#NUM!", xldice.DICE_FRACTION, program % "1000d6")
    refusal("#VALUE!", xldice.DICE_WAYS, program % "2d6")


def test_a_roll_has_one_output():
    assert "DICE_ANYDICE" in refusal("#VALUE!", xldice.DICE_MEAN, "anydice: output 1 output 2")
    assert "empty die" in refusal("#NUM!", xldice.DICE_MEAN, "anydice: d{}")


@pytest.mark.parametrize(
    ("text", "is_anydice"),
    [("output 3d6", True), ("[highest 1 of 2d20]", True), ("1@3d6", True), ("3d6", False), ("output per turn", False)],
)
def test_only_anydices_own_text_is_offered_the_prefix(text, is_anydice):
    assert (f'write "anydice: {text}"' in xldice.DICE_EXPLAIN(text)) == is_anydice


def test_the_stated_limits():
    stated = [int(most.replace(",", "")) for (most,) in table_rows(DOCS / "anydice.md", "At most")]
    assert stated == [limits.PROGRAM_LENGTH, limits.SEQUENCE_LENGTH, limits.NESTING]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_command_reads_a_file(odds, tmp_path, encoding):  # noqa: F811
    (tmp_path / "a.txt").write_text("output d2 + B named “é”\r\noutput 3 named “é”\r\n", encoding)
    (tmp_path / "rules.csv").write_text("b,1\n")
    assert json.loads(odds("--anydice", "a.txt", "--rules", "rules.csv", "--json").stdout) == [
        {"outcome": 2, "é": 0.5, "é (2)": 0},
        {"outcome": 3, "é": 0.5, "é (2)": 1},
    ]


def test_the_command_gives_each_output_a_table(odds, monkeypatch):  # noqa: F811
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(b'output d2 named "coin" output d{}')))
    printed = odds("--anydice", "-")
    lines = [line.split()[:4] for line in printed.stdout.splitlines() if line]
    assert lines[0] == ["coin"]
    assert lines[3:] == [
        *(["2", "50.0000%", "50.0000%", "100.0000%"], ["mean", "1.5"], ["deviation", "0.5"]),
        *(["output", "2"], ["no", "outcomes"]),
    ]
    assert "empty die" in printed.stderr


@pytest.mark.parametrize(
    ("arguments", "mentions"),
    [((), "either a roll"), (("d6", "--anydice", "a"), "either a roll"), (("--anydice", "b"), "b does not exist")],
)
def test_the_command_refuses(odds, arguments, mentions):  # noqa: F811
    assert mentions in odds(*arguments).refusal
