"""The manual's examples are run, and its links followed."""

import doctest
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import xldice
from tests.examples import refusal
from tests.manual import DOCS, ROOT, assert_rows_shown, assert_shown, outcome_on, table_rows
from tools import reference
from xldice import cli, limits
from xldice.catalogue import FUNCTIONS, reply
from xldice.formulas.calculation import CannotCompute, outcome_of

PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
NAMES = (
    "notation",
    "rules",
    "symbols",
    "decks",
    "best-play",
    "finding",
    "cookbook",
    "pricing",
    "simulation",
    "bankroll",
    "ranges",
    "anydice",
    "dialects",
)
GUIDES = [ROOT / "README.md", *(DOCS / f"{name}.md" for name in NAMES)]
CAUTIONS, UPGRADING = DOCS / "cautions.md", DOCS / "upgrading.md"


def examples(*headings):
    return [pytest.param(page, *row, id=row[0]) for page in GUIDES for row in table_rows(page, *headings)]


@pytest.mark.parametrize(("page", "formula", "gives"), examples("Formula", "Gives"))
def test_formula(page, formula, gives):
    outcome = outcome_on(page, formula)
    assert_rows_shown(outcome.rows, gives)
    assert not outcome.cautions


@pytest.mark.parametrize(("page", "roll", "mean"), examples("Roll", "Mean"))
def test_roll(page, roll, mean):
    assert_shown(xldice.DICE_MEAN(roll), mean)
    assert xldice.DICE_CHECK(roll) == "ok"


@pytest.mark.parametrize(("page", "roll", "rewrites"), examples("Refused", "Write"))
def test_refusal(page, roll, rewrites):
    reason = refusal("#VALUE!", xldice.DICE_MEAN, roll)
    assert all(rewrite in reason for rewrite in rewrites.split("` or `"))


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_formulas_in_the_text_give_no_error(page):
    formulas = re.findall(r"`(=[^`]*(?:DICE|CARNIVAL)[^`]*)`", page.read_text("utf-8"))
    assert formulas
    assert not [formula for formula in formulas if isinstance(outcome_on(page, formula).rows[0][0], xldice.DiceError)]


def test_the_stated_limits_are_the_real_ones():
    stated = [int(most.replace(",", "")) for (most,) in table_rows(DOCS / "notation.md", "At most")]
    assert stated == [
        *(limits.NOTATION_LENGTH, limits.NESTING, limits.VALUES, limits.RULE_ROWS, limits.WRITTEN_OUT),
        *(limits.RECORD_FIELDS, limits.DECK_CARDS, limits.LISTED_FACES, limits.GROWING_STATES),
        *(
            limits.SITUATIONS,
            limits.MOVES,
            limits.CALL_DEPTH,
            limits.CALLS_IN_LOOPS,
            limits.EXACT_WORK // limits.SECOND,
        ),
    ]


@pytest.mark.parametrize("name", ["odds", "recalc", "cautions"])
def test_the_terminal_prints_what_is_shown(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    sessions = re.findall(r"^\$ (.*)\n((?:(?![$`]).*\n)+)", (DOCS / f"{name}.md").read_text("utf-8"), re.MULTILINE)
    assert sessions
    for command, shown in sessions:
        if (words := shlex.split(command))[0] == "cat":
            Path(words[1]).write_text(shown, "utf-8")
            continue
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as ended:
            cli.main()
        printed = capsys.readouterr()
        # Python itself prints the reason for an exit.
        reason = f"{ended.value.code}\n" if isinstance(ended.value.code, str) else ""
        assert printed.err + printed.out + reason == shown


@pytest.mark.parametrize("name", ["calc", "excel-windows", "excel-mac-web", "web"])
def test_the_first_formula_after_an_install(name):
    text = (DOCS / f"{name}.md").read_text("utf-8")
    [(formula, gives)] = re.findall(r"`=(?:XLDICE\.)?([^`]*)` in(?:to)? a cell\. It gives ([0-9.]*[0-9])", text)
    assert_rows_shown(outcome_of(formula).rows, gives)


def test_the_readmes_first_command_prints_what_it_says():
    text = (ROOT / "README.md").read_text("utf-8")
    [(gives, formula)] = re.findall(r"prints ([0-9.]+),.*?xldice eval '([^']*)'", text, re.DOTALL)
    assert_rows_shown(outcome_of(formula).rows, gives)


@pytest.mark.parametrize(("formula", "result"), list(table_rows(DOCS / "simulation.md", "Formula", "Result"))[:2])
def test_seeded_rolls(formula, result):
    assert_rows_shown(outcome_of(formula).rows, result.partition(": ")[2].replace(",", ";"))


@pytest.mark.parametrize(("formula", "now"), list(table_rows(UPGRADING, "Example", "Now")))
def test_a_changed_answer(formula, now):
    [[value]] = outcome_on(UPGRADING, formula).rows
    assert_shown(getattr(value, "code", value), now)


@pytest.mark.parametrize(("roll", "rewrites"), list(table_rows(CAUTIONS, "Doubtful", "With no caution")))
def test_a_doubtful_roll(roll, rewrites):
    assert xldice.DICE_CHECK(roll) != "ok"
    assert {xldice.DICE_CHECK(rewrite) for rewrite in re.split("`.*?`", rewrites)} == {"ok"}


@pytest.mark.parametrize("formula", [formula for [formula] in table_rows(CAUTIONS, "Doubtful formula")])
def test_a_doubtful_formula(formula):
    assert outcome_on(CAUTIONS, formula).cautions


@pytest.mark.parametrize("page", [page for page in PAGES if page != CAUTIONS], ids=lambda page: page.name)
def test_no_example_gets_a_caution_unless_its_line_says_so(page):
    lines = [line for line in page.read_text("utf-8").splitlines() if "caution" not in line.lower()]
    for code in {code for line in lines for code in re.findall("`([^`]+)`", line)}:
        if re.match("=.*(DICE|CARNIVAL)", code):
            with suppress(CannotCompute):
                assert not outcome_of(code).cautions, code
        else:
            assert not str(reply("DICE_CHECK", [code]).rows[0][0]).startswith("Caution"), code


def test_no_example_of_a_function_gets_a_caution():
    examples = [(name, each.arguments) for name in FUNCTIONS for each in FUNCTIONS[name].examples]
    assert [example for example in examples if reply(*example).cautions] == []


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.reference(), "run: python -m tools.reference"


def test_python_examples():
    for failed, tried in (doctest.testfile(str(reference.PAGE), module_relative=False), doctest.testmod(xldice)):
        assert tried
        assert not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text("utf-8").splitlines()
