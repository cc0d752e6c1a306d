"""Other inputs give true tables and charts: on the embedded engine, which spills as Excel does, and in real Calc."""

import io
import math
import re
from collections import Counter
from itertools import product

import numpy as np
import openpyxl
import pytest
from icepool import d

from tests.workbooks import books
from xldice.books.demos import DEMOS, is_untouched
from xldice.books.finish import finished

BENCH = "designers-bench"


def line(read, name, sheet, chart=0, series=0):
    """The points that a chart draws, each once. `read` gives the rows of a range."""
    drawn = books.written(name)[sheet]._charts[chart].series[series]
    xs, ys = (read(re.sub("['$]", "", source.numRef.f)) for source in (drawn.xVal, drawn.yVal))
    return list(dict.fromkeys((x, y) for (x,), (y,) in zip(xs, ys, strict=True) if isinstance(y, int | float)))


def points(expected):
    return [pytest.approx((float(x), float(y)), abs=1e-12) for x, y in expected]


def reader(book):
    return lambda place: books.values(book[place.partition("!")[0]], place.partition("!")[2])


def chances(die):
    return list(zip(die.outcomes(), die.probabilities(), strict=True))


def test_the_stored_charts_show_gaps():
    read = reader(books.stored(BENCH))
    exploding = [(x, (x % 8 > 0) / 8 ** (x // 8 + 1)) for x in range(1, 23)]
    assert line(read, BENCH, "Compare", 0, 4) == points(exploding)
    assert line(read, BENCH, "Compare", 0, 1) == points(chances(2 @ d(6)))
    assert line(read, BENCH, "Custom faces")[-2:] == points([(11, 0), (12, 21 / 6**4)])
    assert (0, 0) in line(reader(books.stored("table-games")), "table-games", "Battle")


def test_a_spill_and_its_chart_follow_a_larger_roll():
    book = DEMOS[BENCH]()
    for row, roll in enumerate(["if(d2=1,500,d2000)", None, "oops", "2d6", "if(d2=1,d900,5000+d900)", None], 6):
        book["Compare"][f"C{row}"] = roll
    book = openpyxl.load_workbook(io.BytesIO(finished(book)), data_only=True)
    assert books.values(book["Each roll"], "B2007:C2008") == [pytest.approx([2000, 1 / 4000]), [None] * 2]
    peaked, blank, bad, _, apart = (line(reader(book), BENCH, "Compare", 0, series) for series in range(5))
    assert [point for point in peaked if point[1] != pytest.approx(1 / 4000)] == points([(500, 0.5 + 1 / 4000)])
    assert blank == bad == []
    or_more = dict(line(reader(book), BENCH, "Compare", 1, 0))
    assert or_more[500] == pytest.approx(0.5 + 1501 / 4000)
    assert or_more == pytest.approx({x: (x <= 500) / 2 + (2001 - x) / 4000 for x in or_more})
    assert [point for point in apart if 900 < point[0] <= 5000] == [(901, 0), (5000, 0)]
    assert book["Compare"]["B30"].value.startswith("Drawn through the likeliest")
    assert '"oops"' in book["Compare"]["C12"].value


def test_larger_dice(running, tmp_path):
    books.edited(running, "peter-and-colin", tmp_path, {"C10": "12", "D10": "10", "D11": "20"})
    assert not is_untouched((tmp_path / "peter-and-colin.xlsx").read_bytes())
    assert running.value("B5") == pytest.approx(float((12 @ d(10) > 6 @ d(20)).mean()))
    assert running.value("B22") == "All four ways agree."
    assert running.read("Totals!B115:C116") == [pytest.approx([120, 1e-12], abs=0, rel=1e-12), ["", ""]]
    assert line(running.read, "peter-and-colin", "Answer") == points(chances(12 @ d(10)))
    assert running.value("G23") == ""
    # Past the grid, and past the 15 digits that a count has as a number.
    running.fill("C10:D10", [[20, 20]])
    assert (running.value("C20"), running.value("B22")) == ("too large", "All three other ways agree.")
    running.settle()
    assert running.state()["warnings"] == []


def test_a_blocked_table(running):
    """As a program that cannot resize a table leaves it."""
    running.open(books.path("peter-and-colin"))
    running.type("Totals!B36", "in the way")
    running.type("C10", "12")
    assert running.value("G23") == "A table is cut short or out of date: enter Totals!B7 again over 37 rows."


def test_birthdays(running, tmp_path):
    books.edited(running, "repeated-dice", tmp_path, {"H10": "2000", "C10": "23", "C11": "365", "H11": ""})
    shared = 1 - math.perm(365, 23) / 365**23
    assert running.value("B5") == pytest.approx(shared)
    assert running.read("Curve!B24:C24") == [pytest.approx([23, shared])]
    assert running.value("D16") == pytest.approx(shared, abs=0.05)


def test_another_carnival_game(running, tmp_path):
    inputs = {"Ruin!B16": "", "Ruin!D13": "", "Ruin!C10": "", "C10": "6", "F15": "1000", "I5": "10"}
    books.edited(running, "carnival", tmp_path, inputs)
    ways = [math.comb(6, matches) * 5 ** (6 - matches) for matches in range(7)]
    assert running.read("C18:C24") == [[count] for count in ways]
    pays = [-1, 1, 2, 3, 4, 5, 1000]
    assert running.value("C13") == pytest.approx(np.dot(ways, pays) / 6**6)
    assert running.read("Run!B16:B17") == [[10], [""]]
    assert [x for x, _ in line(running.read, "carnival", "Ruin")][:2] == [10, 50]
    assert line(running.read, "carnival", "Ruin", 0, 1) == []
    # With no goal, ruin is r to the bankroll, where r is the fixed point of the step's generating function.
    r = 0
    for _ in range(200):
        r = sum(count * r ** (pay + 1) for count, pay in zip(ways, pays, strict=True)) / 6**6
    assert running.value("Ruin!B5") == pytest.approx(r**20)


@pytest.mark.parametrize(
    ("name", "cleared"),
    [
        ("peter-and-colin", [("C11", "B5", "B12", "Colin's dice")]),
        ("repeated-dice", [("C10", "B5", "B13", "Dice"), ("H10", "D16", "B13", "Trials")]),
        ("carnival", [("C12", "B5", "B16", "Stake"), ("F11", "F25", "B16", "the pay in F11")]),
        (
            "table-games",
            [
                ("Risk!Q7", "Risk!C7", "Risk!P10", "Attack dice"),
                ("Battle!C8", "Battle!E6", "Battle!B11", "Defenders"),
                ("Fair die!R8", "Fair die!N10", "Fair die!P10", "Lowest face"),
            ],
        ),
    ],
)
def test_a_cleared_input_is_asked_for(running, name, cleared):
    """Calc hands over a blank as 0, which would give an error value or the answer to another question."""
    running.open(books.path(name))
    for typed, result, warning, label in cleared:
        before, answer = running.value(typed), running.value(result)
        running.fill(typed, [[""]])
        assert (running.value(result), running.value(warning)) == ("", f"Type a number for {label}.")
        running.fill(typed, [[before]])
        assert (running.value(result), running.value(warning)) == (pytest.approx(answer), "")


def test_a_pay_that_cannot_be_won_may_be_blank(running):
    running.open(books.path("carnival"))
    running.fill("F13:F15", [[""]] * 3)
    running.type("F12", "10")
    assert running.read("C13:C15") == [[pytest.approx(-10 / 216)], ["-5/108"], [pytest.approx(91 / 216)]]
    assert running.value("Run!E7") == pytest.approx(-10 / 216)
    assert running.state()["warnings"] == []


def test_each_roll_is_drawn_on_its_own_outcomes(running, tmp_path):
    rolls = ["10d6/10", "d6!", "2*d6", "5", "-d6!", "(a: d6, b: d4)"]
    inputs = {f"C{row}": roll for row, roll in enumerate(rolls, 6)}
    inputs |= {"Custom faces!F6": "d{@1:@2}", "Custom faces!B10": "10", "Custom faces!B12": "7", "Pools!B10": ""}
    books.edited(running, BENCH, tmp_path, inputs)
    tenths, exploding, doubled, constant, negative, record = (
        line(running.read, BENCH, "Compare", 0, series) for series in range(6)
    )
    assert tenths == points((x / 10, y) for x, y in chances(10 @ d(6)))
    expected = [(x, (x % 6 > 0) / 6 ** (x // 6 + 1)) for x in range(1, 18)]
    assert (exploding, negative) == (points(expected), points((-x, y) for x, y in reversed(expected)))
    assert doubled == points((x, (x % 2 == 0) / 6) for x in range(2, 13))
    assert (constant, record) == ([(5, 1)], [])
    assert running.value("C12").startswith("(a: d6, b: d4) is not drawn. It has no mean")

    d6_or_more = [(x, (6 - max(0, x % 6 - 1)) / 6 ** (x // 6 + 1)) for x in range(1, 18)]
    assert line(running.read, BENCH, "Compare", 1, 1) == points(d6_or_more)
    assert line(running.read, BENCH, "Compare", 1, 2) == points((x, (7 - math.ceil(x / 2)) / 6) for x in range(2, 13))

    faces = [(0, 2 / 6), (1, 2 / 6), (2, 1 / 6), (3, 0), (9, 0), (10, 1 / 6)]
    assert line(running.read, BENCH, "Custom faces") == points(faces)
    assert "left out" in running.value("Custom faces!B5")
    assert running.read("Pools!C9:C11") == [[pytest.approx(0.3)], [""], [pytest.approx(1 - 0.7**3)]]
    running.type("Pools!C5", "@1d10+@2")
    assert running.value("Pools!C7").startswith("No cell has a chance")
    assert running.read("Pools!C9:D9") == [["-", "-"]]


def test_an_empty_bench_fills_again(running):
    running.open(books.path(BENCH))
    running.fill("C6:C11", [[""]] * 6)
    assert [running.value(at) for at in ("B4", "C12", "B30", "Exactly!B5")] == [""] * 4
    assert line(running.read, BENCH, "Compare") == []
    for row, roll in enumerate(["=d2000", "d1000000", "1-6", "oops", "D66", "2d6!k1"], 6):
        running.type(f"C{row}", roll)
    assert running.read("C6:D8") == [["=d2000", 1000.5], ["d1000000", 500000.5], ["1-6", -5]]
    assert running.read("D9:J9") == [["-"] * 7]
    assert running.value("C12") == "d1000000 (and 1 more) is not drawn. It has too many outcomes to list."
    assert running.read("Exactly!B2007:C2008") == [pytest.approx([2000, 1 / 2000]), ["", ""]]
    assert {y for _, y in line(running.read, BENCH, "Compare")} == {1 / 2000}
    assert re.fullmatch(r'D66\. Caution: .* 2d6!k1\. Caution: .*"2d6!!k1" [a-z ]*\.', running.value("B4"))
    assert "labels" not in running.state()["warnings"]


def test_design_by_goal(running, tmp_path):
    inputs = {"F10": "@1d@2+@3", "G19": "oops", "C10": "12.5", "C11": "", "B12": "maks", "B15": "4-9", "C15": "20%"}
    books.edited(running, BENCH, tmp_path, {f"By goal!{at}": text for at, text in inputs.items()})
    misses = {}
    for dice, faces, bonus in product(range(1, 7), (4, 6, 8, 10, 12, 20), range(-3, 6)):
        die = dice @ d(faces) + bonus
        band = die.probability("<=", 9) - die.probability("<", 4)
        misses[dice, faces, bonus] = math.hypot(die.mean() / 12.5 - 1, die.probability(">=", 12) - 0.35, band - 0.2)
    assert running.read("By goal!K6:K15") == [[pytest.approx(miss)] for miss in sorted(misses.values())[:10]]
    dice, faces, bonus = min(misses, key=misses.get)
    assert running.value("By goal!B5") == f"{dice}d{faces}{bonus:+}".removesuffix("+0")
    assert line(running.read, BENCH, "By goal") == points(chances(dice @ d(faces) + bonus))
    assert running.read("By goal!D10:D15") == [["in use"], ["left out"], ["left out"], ["in use"], [""], ["in use"]]
    running.type("By goal!F10", "@1d@2+")
    assert running.read("By goal!B4:B5") == [[""], ["no roll"]]
    assert running.value("By goal!B8").startswith("Nothing was found")
    assert running.value("By goal!B30").startswith("Refused")
    running.type("By goal!F10", "@1d6")
    assert running.value("By goal!B5") == "3d6"


def test_a_bad_bet_spoils_only_its_row(running, tmp_path):
    inputs = dict.fromkeys(["B10", "C10", "D10", "H10", "C11", "D12", "Craps!H12", "Risk!B8"], "")
    inputs |= {"H21": "if(sum(3d6=9", "B23": "Odd", "C23": "9", "D23": "10", "H23": "if(mod(3d6,2)=1,@1,-1)"}
    books.edited(running, "table-games", tmp_path, inputs | {"Battle!C7": "2", "Battle!C8": "1", "Fair die!B7": ""})
    assert running.read("F10:F12") == [[""], ["left out"], [pytest.approx(1 / 6)]]
    assert [running.value(at) for at in ("B5", "G5", "F21")] == [pytest.approx(0.05), pytest.approx(5 / 27), "left out"]
    assert [running.value(at) for at in ("B7", "B28")] == [
        "the lowest edge: Odd",
        "Row 11 is left out. It needs a pay.",
    ]
    assert running.read("Chart data!C8:D10") == [["", 0], ["", 0], ["Two numbers", pytest.approx(1 / 6)]]
    assert running.value("Craps!B5") == pytest.approx(3 / 220)
    assert running.read("Risk!C7:C8") == [[pytest.approx(15 / 36)], [""]]
    assert running.value("Battle!E6") == pytest.approx(125 / 216 + 91 / 216 * 15 / 36)
    assert running.value("Fair die!N7") == 179
    log = Counter(roll for row in running.read("Fair die!B7:K106") for roll in row if roll)
    assert line(running.read, "table-games", "Fair die") == sorted(log.items())
    assert line(running.read, "table-games", "Fair die", 0, 1) == points((face, 179 / 6) for face in range(1, 7))


def test_another_par_sheet(running, tmp_path):
    inputs = {
        "C9": "3d4",
        "K22": "match(throw)=3 and throw>3",
        "D13": "'2.5",
        "C14": "pays(tripel, 30)",
        "D15": "",
        "D23": "-3",
        "C23": "single(1)",
    }
    inputs |= dict.fromkeys(["B16", "C16", "D16", "C17", "B18", "D19", "D20"], "")
    inputs |= {"C18": "pays(shows(4)>=2, 5)", "C21": "throw>6", "C22": "pays(d6=6, 4)"}
    books.edited(running, "table-games", tmp_path, {f"Par sheet!{at}": text for at, text in inputs.items()})

    def net_win(dice):
        is_triple = len(set(dice)) == 1 and dice[0] > 1
        small, big = (1 if won and not is_triple else -1 for won in (sum(dice) <= 10, sum(dice) >= 11))
        return 10 * small + 2.5 * big + (5 if dice.count(4) >= 2 else -1)

    wins = np.array([net_win(dice) for dice in product(range(1, 5), repeat=3)])
    expected = [13.5, wins.mean(), wins.std(), (wins > 0).mean(), -wins.mean() / 13.5]
    assert running.read("Par sheet!D28:H28") == [pytest.approx(expected)]
    assert running.value("Par sheet!B5") == pytest.approx(expected[-1])
    notes = [note for (note,) in running.read("Par sheet!I12:I23")]
    assert notes[:7] == ["", "", "refused", "not staked", "", "no net win", ""]
    assert notes[-3:] == ["never loses", "ignores throw", "bad stake"]
    assert re.match(r'Row 14 is left out\. Refused .*"tripel"', running.value("Par sheet!B30"))
    running.fill("Par sheet!C12:D23", [["-1", 2]] + [["", ""]] * 11)
    assert running.read("Par sheet!D28:H28") == [[2, -2, 0, 0, 1]]
