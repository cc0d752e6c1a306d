"""The stored values, against published figures, closed forms and icepool."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import icepool
import numpy as np
import pytest

from tests.workbooks.books import column, stored, values, written
from xldice.catalogue import FUNCTIONS


def close(expected):
    return pytest.approx(expected, rel=1e-12, abs=0)


def test_peter_wins_in_all_four_ways():
    book = stored("peter-and-colin")
    answer, count = book["Answer"], book["1 Count"]
    assert [answer["B5"].value, *column(answer, "C18:C21")] == close([48679795 / 84934656] * 5)
    assert answer["D14"].value == close(865_512_042 / 12_230_590_464)
    assert (answer["C15"].value, answer["B22"].value) == ("48679795/84934656", "All four ways agree.")
    assert column(count, "E7:E8") == [7_009_890_480, 12_230_590_464]
    assert values(count, "B17:D19") == [[9, 1, 28], [10, 9, 84], [11, 45, 210]]
    assert values(book["3 Colin's grid"], "C9:I9") == [close([1] * 7)]
    assert book["4 Troll"]["C5"].value == "count (sum 9d4) > (sum 6d6)"


def test_the_grids_need_no_add_in():
    book = written("peter-and-colin")
    cells = [cell for name in ("3 Peter's grid", "3 Colin's grid") for row in book[name] for cell in row]
    formulas = [cell.value for cell in cells if cell.data_type == "f"]
    assert len(formulas) > 2000
    assert [formula for formula in formulas if "DICE" in formula] == []


def test_repeated_dice():
    answer, curve = stored("repeated-dice").worksheets
    different, one_pair = math.perm(20, 6), math.comb(6, 2) * math.perm(20, 5)
    two_pairs, three_pairs = 45 * math.perm(20, 4), 15 * math.perm(20, 3)
    one_set = sum(math.comb(6, size) * math.perm(20, 7 - size) for size in range(2, 7))
    no_triple = different + one_pair + two_pairs + three_pairs
    assert column(answer, "C16:C18") == close([11279 / 20000, 1 - no_triple / 20**6, 1 - (different + one_set) / 20**6])
    for exact, simulated, low, high in values(answer, "C16:F18"):
        assert low < min(exact, simulated) < max(exact, simulated) < high < low + 0.007
    assert column(curve, "B6:B24") == list(range(2, 21))
    assert column(curve, "C6:C24") == close([1 - math.perm(20, dice) / 20**dice for dice in range(2, 21)])
    assert column(curve, "F6:F24") == pytest.approx(column(curve, "C6:C24"), abs=0.007)


def test_the_carnival_game():
    game, _, run = stored("carnival").worksheets
    assert [game["B5"].value, *column(game, "C13:C15")] == [
        close(17 / 216),
        close(-17 / 216),
        "-17/216",
        close(91 / 216),
    ]
    assert column(game, "C18:C21") == [125, 75, 15, 1]
    bets, total, mean, exact = values(run, "B606:E606")[0]
    assert (bets, mean, exact) == close((20_000, total / 20_000, -17 / 216))
    assert abs(mean - exact) < 4 * math.sqrt(57815 / 46656 / 20_000)


def test_the_carnival_s_ruin():
    ruin, steps = stored("carnival")["Ruin"], {-1: 125 / 216, 1: 75 / 216, 2: 15 / 216, 3: 1 / 216}

    def chain(goal):
        moves = np.zeros((goal + 1, goal + 1))
        moves[0, 0] = moves[goal, goal] = 1
        for money, (step, chance) in product(range(1, goal), steps.items()):
            moves[money, min(money + step, goal)] += chance
        return moves

    assert ruin["B5"].value == pytest.approx(np.linalg.matrix_power(chain(40), 2**15)[20, 0], rel=1e-9)
    assert ruin["B17"].value == 50
    assert values(ruin, "C17:F17") == [close(list(np.linalg.matrix_power(chain(200), 50)[[5, 10, 20, 40], 0]))]


def test_the_bench():
    book, d = stored("designers-bench"), icepool.d
    dice = [d(12), 2 @ d(6), 3 @ d(4), d(12).highest(2, 1), d(8).explode(depth=20), 2 @ d(6).reroll([1, 2], depth=1)]
    assert column(book["Compare"], "D6:D11") == close([float(die.mean()) for die in dice])
    for mine, row in zip(dice, values(book["Compare"], "M6:R11"), strict=True):
        assert row == [None if other is mine else close(float((mine > other).mean())) for other in dice]
    assert values(book["At least"], "B13:H13") == [close([7, *(float(die.probability(">=", 7)) for die in dice)])]

    totals = Counter(sum(sorted(roll)[1:]) for roll in product([0, 0, 1, 1, 2, 4], repeat=4))
    assert dict(values(book["Custom faces"], "N7:O18")) == close({total: n / 6**4 for total, n in totals.items()})

    for pool, row in enumerate(values(book["Pools"], "C9:L23"), 1):
        exactly = [math.comb(pool, hits) * 0.3**hits * 0.7 ** (pool - hits) for hits in range(pool + 1)]
        assert row == close([sum(exactly[target:]) for target in range(1, 11)])


def test_the_winner_meets_its_targets():
    sheet, die = stored("designers-bench")["By goal"], icepool.d(10) + icepool.d(8)
    measures = [float(die.mean()), die.min_outcome(), die.max_outcome(), float(die.probability(">=", 12))]
    assert [float(wanted.strip("%")) for wanted in column(sheet, "C10:C13")] == close(
        [*measures[:3], 100 * measures[3]]
    )
    assert [sheet[at].value for at in ("B5", "B7")] == ["d10+d8", "meets every target"]
    assert values(sheet, "L6:O6") == [close(measures)]


def test_the_par_sheet():
    def net_wins(dice):
        total, is_triple = sum(dice), len(set(dice)) == 1
        pays = [total <= 10 and not is_triple, total >= 11 and not is_triple, 30 * is_triple]
        pays += [6 * (total == 11), 12 * (total == 14), dice.count(6), 10 * (dice.count(5) >= 2)]
        return [pay or -1 for pay in [*pays, 180 * (total == 18), 5 * (4 in dice and 5 in dice)]]

    sheet, stakes = stored("table-games")["Par sheet"], [10, 0, 1, 2, 2, 5, 1, 1, 3]
    wins = np.array([net_wins(dice) for dice in product(range(1, 7), repeat=3)])
    rows = [*zip(range(12, 21), stakes, wins.T, strict=True), (28, 25, wins @ stakes / 25)]
    for row, stake, unit in rows:
        money = [close(stake * unit.mean()), close(stake * unit.std())] if stake else [None, None]
        assert values(sheet, f"D{row}:H{row}") == [[stake, *money, close((unit > 0).mean()), close(-unit.mean())]]
    assert (sheet["B5"].value, sheet["D5"].value) == (sheet["H28"].value, sheet["G28"].value)


def test_sic_bo():
    # Winning rolls of the 216, and the pay. One number is the carnival game.
    bets = [
        (105, 1),
        (30, 5),
        (16, 10),
        (6, 30),
        (1, 180),
        (3, 60),
        (6, 30),
        (10, 17),
        (15, 12),
        (21, 8),
        (25, 6),
        (27, 6),
    ]
    edges = [1 - Fraction(ways * (pay + 1), 216) for ways, pay in bets]
    edges.insert(1, Fraction(17, 216))
    sheet = stored("table-games")["Sic bo"]
    assert column(sheet, "F10:F22") == close([float(edge) for edge in edges])
    assert column(sheet, "G10:G22") == [str(-edge) for edge in edges]


def test_craps():
    sheet = stored("table-games")["Craps"]
    assert {name: mean for name, *_, mean in values(sheet, "B10:G20")} == {
        "Pass line": "-7/495",
        "Don't pass": "-3/220",
        "Odds on 6 or 8": "0",
        "Place 6 or 8": "-1/66",
        "Place 5 or 9": "-1/25",
        "Place 4 or 10": "-1/15",
        "Field": "-1/18",
        "Hard 6 or 8": "-1/11",
        "Hard 4 or 10": "-1/9",
        "Any craps": "-1/9",
        "Any seven": "-1/6",
    }
    assert sheet["E10"].value == close(244 / 495)


def test_risk():
    book = stored("table-games")
    grid = book["Risk"]
    assert values(grid, "C7:D7") == [close([15 / 36, 55 / 216 * 15 / 36])]
    assert grid["C8"].value == close(125 / 216 + 91 / 216 * 15 / 36)
    # The well-known figures for even armies, which turn in the attacker's favour at five.
    assert [round(grid[at].value, 3) for at in ("D8", "E9", "F10", "G11", "L16")] == [0.363, 0.470, 0.477, 0.506, 0.568]
    assert book["Battle"]["E6"].value == grid["J16"].value


def test_the_sample_die_is_found_out():
    sheet = stored("table-games")["Fair die"]
    log = Counter(roll for row in values(sheet, "B7:K106") for roll in row if roll)
    assert dict(values(sheet, "T7:U12")) == log
    assert column(sheet, "N7:N9") == close([180, sum((count - 30) ** 2 / 30 for count in log.values()), 5])
    assert sheet["N11"].value.startswith("probably biased")


def test_the_gallery_passes_every_example():
    book, examples = stored("gallery"), sum(len(function.examples) for function in FUNCTIONS.values())
    assert book["Start"]["B5"].value == f"{examples} of {examples} examples pass"
    assert set(FUNCTIONS) <= {cell.value for cell in book["Start"]["B"]}
