"""Ruin, sessions and battles, each against a closed form or a plain enumeration."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import accumulate, product

import numpy as np
import pytest

from tests.examples import assert_same, read, refusal
from xldice import DICE_BATTLE, DICE_DIST, DICE_MEAN, DICE_RUIN, DICE_SESSION
from xldice.games import doubling, levels
from xldice.games.walk import game_of, walk

CARNIVAL = "let n=count(3d6,6); if(n=0,-1,n)"
BETS = {
    "d{1.5:1,1:8,0:2,-1:10}": {Fraction(3, 2): 1, 1: 8, 0: 2, -1: 10},
    "d{5:2,-2:3,-3:1}": {5: 2, -2: 3, -3: 1},
    "d{35:1,-1:36}": {35: 1, -1: 36},
    "d{-1,-4}": {-1: 1, -4: 1},
    "d{0,2}": {0: 1, 2: 1},
}


def played(bet, rounds, bankroll, goal):
    nets = {0: Fraction(1)}
    for _ in range(rounds):
        earlier, nets = nets, Counter()
        for net, chance in earlier.items():
            over = (bankroll is not None and net <= -bankroll) or (goal is not None and (bankroll or 0) + net >= goal)
            for win, weight in {0: sum(bet.values())}.items() if over else bet.items():
                nets[net + win] += chance * weight / sum(bet.values())
    return dict(sorted(nets.items()))


@pytest.mark.parametrize("bet", BETS)
@pytest.mark.parametrize(("bankroll", "goal"), [(None, None), (3, None), (2.25, 7), (None, 4), (50, 60), (1, 1.5)])
def test_a_session_against_enumeration(bet, bankroll, goal):
    nets = played(BETS[bet], 9, bankroll, goal)
    assert_same([row[:2] for row in DICE_SESSION(bet, 9, bankroll, goal)], [list(row) for row in nets.items()])
    if bankroll:
        broke = sum(chance for net, chance in nets.items() if net <= -bankroll)
        assert_same(DICE_RUIN(bet, bankroll, goal, 9), broke)


@pytest.mark.parametrize("bet", list(BETS)[:3])
@pytest.mark.parametrize(("bankroll", "goal"), [(10, 25), (0.5, 3), (24.5, 25)])
def test_ruin_against_a_linear_system(bet, bankroll, goal):
    halves = int(2 * goal)
    equations, broke = np.eye(halves), np.zeros(halves)
    for held, (win, weight) in product(range(1, halves), BETS[bet].items()):
        after, chance = int(held + 2 * win), weight / sum(BETS[bet].values())
        if after <= 0:
            broke[held] += chance
        elif after < halves:
            equations[held, after] -= chance
    assert DICE_RUIN(bet, bankroll, goal) == pytest.approx(
        np.linalg.solve(equations, broke)[int(2 * bankroll)], rel=1e-11
    )


@pytest.mark.parametrize(("wins", "loses"), [(18, 19), (19, 18), (2, 1)])
def test_the_gamblers_ruin_from_a_thousand(wins, loses):
    odds = Fraction(loses, wins)
    expected = (odds**990 - odds**1020) / (1 - odds**1020)
    assert_same(DICE_RUIN(f"d{{1:{wins},-1:{loses}}}", 990, 1020), expected)


def test_a_losing_game_far_from_either_end():
    odds = Fraction(11, 9)
    assert_same(DICE_RUIN("d{1:9,-1:11}", 1e9, 1e9 + 5), 1 - odds**-5)
    assert DICE_RUIN("d{-1,0.91}", 1000, 2000) == 1


@pytest.mark.parametrize("bet", ["d{-1:47,0.91:53}", "d{-3:2,0:1,0.05:9,0.7:4}", "d{-0.02:40,1}"])
@pytest.mark.parametrize(("bankroll", "goal"), [(0.01, 9), (7.5, 12), (20, 20.005)])
def test_joined_stretches_agree_with_removing_each_level(bet, bankroll, goal, monkeypatch):
    level_by_level = DICE_RUIN(bet, bankroll, goal)
    monkeypatch.setattr(levels, "_work", lambda game: math.inf)
    assert_same(DICE_RUIN(bet, bankroll, goal), level_by_level)


def test_a_thousand_units_at_decimal_odds_fall_at_lundbergs_rate():
    """Far from 0, each further unit multiplies the chance by the r for which 0.47 / r + 0.53 r^0.91 = 1."""
    nearer, further = DICE_RUIN("d{-1:47,0.91:53}", [[1000, 1001]])[0]
    rate = further / nearer
    assert rate < 0.99
    assert 0.47 / rate + 0.53 * rate**0.91 == pytest.approx(1, abs=1e-9)


def test_joined_stretches_keep_their_digits():
    assert_same(DICE_RUIN("d{1:1,-1:1,0:5}", 6000, 8000), 0.25)
    game = walk(game_of(read("d{1:1001,-1:1000}"), 5000, 9000))
    odds = Fraction(1000, 1001)
    assert_same(doubling.ruin(game), (odds**5000 - odds**9000) / (1 - odds**9000))


def test_a_fair_game():
    assert_same(DICE_RUIN("d{1,-1}", 1000, 4000), 0.75)
    assert DICE_RUIN("d{2:1,-1:2}", 1000) == 1


def test_a_favourable_game_with_no_goal():
    assert_same(DICE_RUIN("d{1:500001,-1:499999}", 1000), Fraction(499999, 500001) ** 1000)
    assert_same(DICE_RUIN("d{2,-1}", 1000), math.exp(-1000 * math.asinh(0.5)))
    # Wins of 1 and losses of 2, three to one: 3x^3 - 4x^2 + 1 = 0 has the roots 1 and (1 ± sqrt 13) / 6.
    first, second = (1 + math.sqrt(13)) / 6, (1 - math.sqrt(13)) / 6
    share = first * (1 - second) / (first - second)
    assert_same(DICE_RUIN("d{1:3,-2:1}", 200), share * first**200 + (1 - share) * second**200)


def test_games_that_are_over_before_they_start():
    assert_same(DICE_RUIN("d{1,-1}", [[0, 10]], 10), [[1, 0]])
    assert DICE_RUIN("0", 5) == DICE_RUIN("d{1,-1}", 5, None, 0) == 0
    assert DICE_SESSION("d{1,-1}", 0) == DICE_SESSION("d{1,-1}", 5, 0) == [[0, 1, 1, 1]]
    assert "negative" in refusal("#NUM!", DICE_RUIN, "d{1,-1}", -1)
    assert "'win'" in refusal("#VALUE!", DICE_RUIN, "if(d2=1,'win',-1)", 5)


def test_very_many_rounds_are_as_good_as_no_limit():
    assert_same(DICE_RUIN(CARNIVAL, 20, 40, 1e12), DICE_RUIN(CARNIVAL, 20, 40))
    assert_same(DICE_RUIN("d{1:3,-1:2}", 5, None, 1e12), (2 / 3) ** 5)


def test_ten_thousand_rounds_by_reflection():
    ways = list(accumulate(range(4500), lambda ways, wins: ways * (10_000 - wins) // (wins + 1), initial=1))
    assert_same(DICE_RUIN("d{1,-1}", 1000, None, 10_000), (2 * sum(ways) - ways[-1]) / 2**10_000)
    rows = {net: chance for net, chance, *_ in DICE_SESSION("d{1,-1}", 10_000, 1000)}
    assert_same(rows[3000], (math.comb(10_000, 6500) - math.comb(10_000, 7500)) / 2**10_000)


def test_a_session_is_a_roll_in_its_turn():
    assert_same(DICE_MEAN(DICE_SESSION(CARNIVAL, 100)), -1700 / 216)


def test_a_session_of_an_endless_bet():
    assert_same([row[:2] for row in DICE_SESSION("d6!-4", 3)][:40], [row[:2] for row in DICE_DIST("3d6!-12")][:40])


@pytest.mark.parametrize("rules", [(3, 2, 6), (2, 3, 4), (1, 1, 3), (3, 3, 2), (3, 2, 1)])
@pytest.mark.parametrize("armies", [(1, 5), (6, 1), (2, 2), (7, 6)])
def test_a_battle_against_enumeration(armies, rules):
    attack_dice, defence_dice, faces = rules

    @cache
    def throws(attack, defence):
        lost = Counter()
        for dice in product(range(faces), repeat=attack + defence):
            pairs = zip(sorted(dice[:attack])[::-1], sorted(dice[attack:])[::-1], strict=False)
            lost[sum(ours <= theirs for ours, theirs in pairs)] += Fraction(1, faces ** (attack + defence))
        return lost

    @cache
    def fight(attackers, defenders):
        if not attackers or not defenders:
            return {attackers - defenders: 1}
        attack, defence = min(attackers, attack_dice), min(defenders, defence_dice)
        ends = Counter()
        for lost, chance in throws(attack, defence).items():
            for end, share in fight(attackers - lost, defenders - min(attack, defence) + lost).items():
                ends[end] += chance * share
        return ends

    assert_same(
        [row[:2] for row in DICE_BATTLE(*armies, *rules)], [list(row) for row in sorted(fight(*armies).items())]
    )


def test_a_battle_of_two_hundred_a_side():
    rows = DICE_BATTLE(200, 200)
    assert [row[0] for row in rows] == [*range(-200, 0), *range(1, 201)]
    assert_same(rows[-1][1], (2890 / 7776) ** 100)
