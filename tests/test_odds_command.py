import csv
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from xldice import cli


@pytest.fixture
def odds(monkeypatch, capsys, tmp_path):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["xldice", "odds", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        printed = capsys.readouterr()
        return SimpleNamespace(stdout=printed.out, stderr=printed.err, refusal=ended.value.code)

    monkeypatch.chdir(tmp_path)
    return run


def in_a_process(*arguments, encoding="utf-8"):
    command = [sys.executable, "-m", "xldice", "odds", *arguments]
    environment = {**os.environ, "PYTHONIOENCODING": encoding, "COLUMNS": "80"}
    return subprocess.run(command, capture_output=True, encoding=encoding, env=environment, check=False)


@pytest.mark.parametrize(("encoding", "block"), [("utf-8", "█"), ("cp1252", "#")])
def test_the_table_has_bars(encoding, block):
    heading, *rows = in_a_process("2d2", encoding=encoding).stdout.splitlines()
    assert heading.split() == ["outcome", "exactly", "at", "least", "at", "most"]
    assert rows[1].split() == ["3", "50.0000%", "75.0000%", "75.0000%", block * 35]
    assert rows[0].count(block) in (17, 18)


def test_json_for_a_roll_that_starts_with_a_minus_and_is_not_quoted(odds):
    assert json.loads(odds("-d2", "+", "0.5", "--json").stdout) == [
        {"outcome": -1.5, "exactly": 0.5, "at_least": 1, "at_most": 0.5},
        {"outcome": -0.5, "exactly": 0.5, "at_least": 0.5, "at_most": 1},
    ]


def test_a_rule_named_outcome_does_not_replace_the_outcomes_in_json(odds, tmp_path):
    (tmp_path / "rules.csv").write_text("outcome,d2+4\n")
    rows = json.loads(odds("outcome", "vs", "d2", "--json", "--rules", "rules.csv").stdout)
    assert rows[-1] == {"outcome": 6, "outcome (1)": 0.5, "d2": 0}


def test_one_in_two_million_is_not_shown_as_never(odds):
    assert ["1", "5.0e-05%", "5.0e-05%", "100.0000%"] in words(odds("d{1:1,0:1999999}").stdout)


def test_labels_stay_text_in_csv(odds):
    labels = ["=1+1", "@x", "1-6", "true", "May 5", 'a,"b"', "hit"]
    roll = "".join(f"if(d2=1,'{label}'," for label in labels) + "-2" + ")" * len(labels)
    heading, *rows = csv.reader(odds(roll, "--csv").stdout.splitlines())
    assert heading == ["outcome", "exactly", "at least", "at most"]
    assert [row[0] for row in rows] == ["-2", "'=1+1", "'@x", "'1-6", "'true", "'May 5", 'a,"b"', "hit"]
    assert rows[1][1] == "0.5"


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [(["2d6+"], "#VALUE! column 5"), (["d6", "--csv", "--json"], "not both"), (["d6", "--cvs"], "no option --cvs")],
)
def test_a_mistake_gets_one_line(arguments, mention):
    ended = in_a_process(*arguments)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert mention in ended.stderr
    assert len(ended.stderr.splitlines()) == 1


def words(text):
    return [line.split() for line in text.splitlines()]


def test_the_mean_and_deviation_stand_under_the_table(odds):
    assert words(odds("2d6").stdout)[-3:] == [[], ["mean", "7"], ["deviation", f"{(35 / 6) ** 0.5:.4f}"]]
    assert words(odds("10d6=60").stdout)[-2] == ["mean", f"{6**-10:.4g}"]
    assert "mean" not in odds("if(d2=1,'hit','miss')").stdout


def test_a_mean_that_is_refused_leaves_the_table(odds):
    ended = odds("repeat(s=1, s*2, d2=1)")
    assert words(ended.stdout)[1][:2] == ["1", "50.0000%"]
    assert ["mean", "#NUM!"] in words(ended.stdout)
    assert "#NUM!" in ended.stderr


@pytest.mark.parametrize("arguments", [["2d2", "d3"], ["2d2", "vs", "d3"], ["2", "d2", "VS", "d3"]])
def test_rolls_are_compared(odds, arguments):
    assert words(odds(*arguments).stdout)[1:] == [
        ["1", "-", "33.3333%"],
        ["2", "25.0000%", "33.3333%"],
        ["3", "50.0000%", "33.3333%"],
        ["4", "25.0000%", "-"],
        [],
        ["mean", "3", "2"],
        ["deviation", "0.7071", "0.8165"],
    ]


def test_a_comparison_for_another_program(odds):
    assert odds("d2", "vs", "-1+d2", "--view", "at least", "--csv").stdout.split() == [
        "outcome,d2,'-1+d2",
        "0,1.0,1.0",
        "1,1.0,0.5",
        "2,0.5,0.0",
    ]
    assert json.loads(odds("d2", "vs", "1", "--json").stdout)[1] == {"outcome": 2, "d2": 0.5, "1": 0}


@pytest.mark.parametrize(
    ("arguments", "mean", "cautioned"),
    [(["d6", "-d4"], "1", False), (["d6+1", "d4"], "6", True), (["let", "vs", "=", "d6;", "vs"], "3.5", False)],
)
def test_words_that_make_one_roll_are_one_roll(odds, arguments, mean, cautioned):
    ended = odds(*arguments)
    assert ["mean", mean] in words(ended.stdout)
    assert ("put vs between" in ended.stderr) == cautioned


def test_vs_is_no_comment_of_another_tools_roll(odds):
    assert ["mean", "6", "5"] in words(odds("roll20:", "2d4r1", "vs", "2d4").stdout)


def test_rules_and_a_printed_table_from_files(odds, tmp_path):
    (tmp_path / "rules.csv").write_text('bonus,7\nsword,d8+bonus\nswing(ac),"if(d20+bonus>=ac, sword, 0)"\n')
    (tmp_path / "loot.csv").write_text("d6,Gold\n1-4,0\n5+,sword\n")
    assert ["mean", "11.5", "7"] in words(odds("sword", "vs", "7", "--rules", "rules.csv").stdout)
    assert ["mean", "7.475"] in words(odds("swing(15)", "--rules", "rules.csv").stdout)
    assert ["mean", "3.8333"] in words(odds("table(d6,@1)", "--rules", "loot.csv", "--rules", "rules.csv").stdout)


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        (["broken", "--rules", "rules.csv"], "row 2, column 2 of rules.csv"),
        (["swrod", "vs", "d6", "--rules", "rules.csv"], 'in "swrod", '),
        (["sword", "--rules", "rule.csv"], "rule.csv does not exist"),
        (["d{@1}"], "--rules"),
        (["d6", "vs"], "a roll on each side"),
        (["d6", "d4", "--view", "roughly"], "at least"),
        (["d6", *["--rules", "rules.csv"] * 9], "at most 8"),
    ],
)
def test_a_mistake_is_named(odds, tmp_path, arguments, mention):
    (tmp_path / "rules.csv").write_text("sword,d8\nbroken,2d6+\n")
    ended = odds(*arguments)
    assert mention in ended.refusal
    assert not ended.stdout
