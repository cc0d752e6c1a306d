"""Ruin and sessions at a casino's sizes and with fine pays, against plain loops and closed forms."""

import math
import random
import re
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest

from tests.examples import assert_same, read, refusal
from xldice import DICE_BANKROLL, DICE_KELLY, DICE_RUIN, DICE_SESSION, budget, limits
from xldice.catalogue import reply
from xldice.games import forward, rounding, ruin
from xldice.games.martingales import lundberg_exponent
from xldice.games.walk import game_of

FINE = Fraction("1.107482099833")
CHUCK_A_LUCK = {-1: 125, 1: 75, 2: 15, 9 + FINE: 1}


def written(bet):
    return "d{" + ",".join(f"{Decimal(pay.numerator) / pay.denominator}:{ways}" for pay, ways in bet.items()) + "}"


def generated(chance, parts, outcomes=(2, 3, 3, 4, 5)):
    """A bet that can win and can lose, is nearly fair, and pays in whole parts of a unit."""
    bet = {
        Fraction(chance.randint(-2 * parts, 4 * parts), parts): chance.randint(1, 9)
        for _ in range(chance.choice(outcomes) - 1)
    }
    bet[Fraction(chance.randint(1, 2 * parts), parts) if max(bet) <= 0 else max(bet)] = chance.randint(4, 9)
    if len(bet) > 1 and chance.random() < 0.4:
        bet[0] = chance.randint(1, 9)
    bet[-1] = max(round(sum(pay * ways for pay, ways in bet.items() if pay != -1)) + chance.randint(-2, 1), 1)
    return bet


def looped(bet, parts, rounds, bankroll, goal=None):
    """Every net win in parts of a unit, round by round."""
    moves = {int(pay * parts): ways / sum(bet.values()) for pay, ways in bet.items()}
    far = max(map(abs, moves))
    start, top = (
        math.ceil(bankroll * parts) + far,
        far * rounds if goal is None else math.ceil((goal - bankroll) * parts),
    )
    nets = np.zeros(start + top + far + 1)
    nets[start] = 1
    for _ in range(rounds):
        playing = nets[far + 1 : start + top].copy()
        nets[far + 1 : start + top] = 0
        for move, share in moves.items():
            nets[far + 1 + move : start + top + move] += playing * share
    return {Fraction(int(place) - start, parts): nets[place] for place in np.flatnonzero(nets)}


def listed(bet, rounds, bankroll, goal=math.inf):
    parts = math.lcm(*(pay.denominator for pay in bet))
    moves = [(int(pay * parts), ways / sum(bet.values())) for pay, ways in bet.items()]
    playing, ended, bottom, top = {0: 1.0}, Counter(), -bankroll * parts, (goal - bankroll) * parts
    for _ in range(rounds):
        before, playing = playing, Counter()
        for net, chance in before.items():
            for move, share in moves:
                (playing if bottom < net + move < top else ended)[net + move] += chance * share
    return {Fraction(net, parts): chance for net, chance in sorted((ended + playing).items())}


def broke(nets, bankroll):
    return math.fsum(chance for net, chance in nets.items() if net <= -bankroll)


def holds(bounds, chance):
    return bounds.low * (1 - 1e-11) <= chance <= bounds.high * (1 + 1e-11)


def answer_and_bounds(*arguments):
    found = reply("DICE_RUIN", list(arguments))
    [caution] = found.cautions
    return found.rows[0][0], *map(float, re.search(r"between (\S+) and (\S+)\.", caution).groups())


@pytest.mark.parametrize("seed", range(12))
def test_leaps_agree_with_a_plain_loop(seed, monkeypatch):
    monkeypatch.setattr(forward, "_LEAP_WORK", 0)
    chance = random.Random(seed)
    parts, rounds, bankroll = chance.choice((1, 2, 4)), chance.randint(300, 900), chance.randint(4, 1200) / 4
    bet, goal = generated(chance, parts), chance.choice((None, bankroll + chance.randint(1, 600)))
    nets = looped(bet, parts, rounds, bankroll, goal)
    assert DICE_RUIN(written(bet), bankroll, goal, rounds) == pytest.approx(
        broke(nets, bankroll), rel=1e-11, abs=1e-300
    )
    rows = {net: exactly for net, exactly, *_ in DICE_SESSION(written(bet), rounds, bankroll, goal)}
    assert all(abs(rows.get(net, 0) - share) <= share * 1e-11 + 1e-305 for net, share in nets.items())


@pytest.mark.parametrize("seed", range(8))
def test_the_doubt_covers_what_is_left_out(seed, monkeypatch):
    monkeypatch.setattr(forward, "_LEAP_WORK", 0)
    bet = generated(random.Random(seed), 2)
    play = forward.Play(game_of(read(written(bet)), 60, 200), 9, itemised=True).through(1000)
    lost = sum(part.sum() for part in play.lost.values())
    assert (
        abs(lost / forward.SCALE - broke(looped(bet, 2, 1000, 60, 200), 60)) <= play.error_bound / forward.SCALE < 0.3
    )


@pytest.mark.parametrize("losses", [440, 700, 950])
def test_the_doubt_covers_what_a_large_prize_leaves_out(losses):
    """The weights sum to different shares of a power of two, by which play is scaled."""
    bet = {-1: losses, 2: 70, 200: 2}
    game, house = game_of(read(written(bet)), 40, None), {-pay: ways for pay, ways in bet.items()}
    play, truth = forward.Play(game, 16).through(128), broke(looped(bet, 1, 128, 40), 40)
    lost = sum(part.sum() for part in play.lost.values())
    assert abs(lost / forward.SCALE - truth) <= play.error_bound / forward.SCALE < 0.01
    money = DICE_BANKROLL(written(house), 0.01, 128)
    assert broke(looped(house, 1, 128, money), money) <= 0.01 < broke(looped(house, 1, 128, money - 1), money - 1)


def test_a_hundred_thousand_spins_by_the_hitting_time_theorem():
    """Losing 1 at a time, a player first gets 5,000 down at spin n with 5000 / n of the chance to be there."""
    with localcontext(prec=40):
        spins, share, total = 5000, (Decimal(37) / 38) ** 5000, 0
        for wins in range(1, 2640):
            total += share * 5000 / spins
            share *= Decimal(math.perm(spins + 36, 36)) / (wins * math.perm(spins + 36 - wins, 35))
            spins, share = spins + 36, share * Decimal(37**35) / 38**36
    found = reply("DICE_RUIN", ["d{35:1,-1:37}", 5000, None, 100_000])
    assert_same(found.rows, [[float(total)]])
    assert not found.cautions


@pytest.mark.parametrize("bet", [{Fraction(19, 20): 46, 0: 9, -1: 44}, {-1: 600, 0: 90, 1: 300, 9: 20, 5000: 1}])
@pytest.mark.parametrize("goal", [None, 70])
def test_pushes_and_jackpots_only_change_which_rounds_count(bet, goal):
    # No win above the rounds that are left can be lost again.
    capped, parts = {min(pay, 200): ways for pay, ways in bet.items()}, 1 if 5000 in bet else 20
    assert_same(DICE_RUIN(written(bet), 30, goal, 200), broke(looped(capped, parts, 200, 30, goal), 30))


def test_two_outcomes_are_exact_at_any_number_of_decimals():
    bet = {FINE: 18, -1: 19}
    found = reply("DICE_RUIN", [written(bet), 5, 10])
    assert_same(found.rows, [[broke(listed(bet, 1200, 5, 10), 5)]])
    assert not found.cautions
    assert_same(
        [row[:2] for row in DICE_SESSION(written(bet), 400, 9, 30)], list(map(list, listed(bet, 400, 9, 30).items()))
    )


def test_a_few_rounds_of_fine_pays_are_listed_in_full():
    rows = DICE_SESSION(written(CHUCK_A_LUCK), 12, 5, 22)
    assert_same([row[:2] for row in rows], list(map(list, listed(CHUCK_A_LUCK, 12, 5, 22).items())))


@pytest.mark.parametrize("seed", range(12))
def test_each_bound_holds_the_true_chance(seed):
    chance = random.Random(seed)
    bet, bankroll = generated(chance, 25, (3, 4, 5)), chance.randint(2, 30)
    game = game_of(read(written(bet)), bankroll, goal := bankroll + chance.randint(2, 30))
    with budget.Budget(limits.RUIN_WORK):
        ever, soon = ruin.bounds(game, None).estimate, broke(looped(bet, 25, 300, bankroll, goal), bankroll)
        assert holds(ruin.by_wald(game, lundberg_exponent(game)), ever)
        assert holds(ruin._played(game, math.inf, 44, effort=10**6), ever)
        assert ever - soon <= ruin._late_ruin(game, 300) + 1e-12
        assert holds(ruin._bracketed(rounding.down_and_up(game, 0.15, 1), ruin._by_levels), ever)
        for bracket in (rounding.down_and_up(game, 0.11, 300), rounding.around_a_fit(game, 0.11, 300, 7)):
            assert holds(ruin._bracketed(bracket, lambda side: ruin._played(side, 300, 24)), soon)


def test_a_caution_gives_bounds_that_hold_the_chance():
    bet = {-1: 48, 0: 9, FINE: 40, 2: 3}
    answer, low, high = answer_and_bounds(written(bet), 3, 8)
    assert low <= broke(listed(bet, 260, 3, 8), 3) <= high < low + 1e-3
    assert low <= answer <= high


def test_lundbergs_exponent_keeps_the_digits_of_a_slight_edge():
    game = game_of(read("d{1:1000000000001,-1:1000000000000}"), 1, None)
    assert lundberg_exponent(game) == pytest.approx(math.log1p(1e-12), rel=1e-14, abs=0)
    assert "too large" in refusal("#NUM!", DICE_BANKROLL, "d{1.0555555555556:18,-1:19}", 0.05)


def test_ruin_falls_as_a_fine_pay_rises():
    chances = [row[0] for row in DICE_RUIN("d{-1:125,1:75,2:15,@1:1}", 20, 40, None, [[9 + n / 7.3] for n in range(4)])]
    assert chances == sorted(set(chances), reverse=True)


def test_bounds_too_far_apart_are_refused(monkeypatch):
    monkeypatch.setattr(ruin, "_EFFORTS", ())
    assert "all that is sure" in refusal("#NUM!", DICE_RUIN, written({FINE: 40, 2: 3, -1: 48}), 2, 5)
    assert "fewer rounds" in refusal("#NUM!", DICE_RUIN, "d{1,-1}", 1000, None, 1e12)
    assert "fewer rounds" in refusal("#NUM!", DICE_SESSION, "d{1,-1}", 1e12, 1000)


def test_a_bankroll_in_doubt_says_between_what(monkeypatch):
    bet = "d{1.13:40,2:3,-1:48}"
    truth = DICE_BANKROLL(bet, 0.01)
    monkeypatch.setattr(ruin, "bounds", lambda game, rounds: ruin.by_wald(game, lundberg_exponent(game)))
    [caution] = reply("DICE_BANKROLL", [bet, 0.01]).cautions
    least, most = map(int, re.search(r"from (\d+) to (\d+)", caution).groups())
    assert least <= truth <= most <= least + 3


def test_a_long_session_leaves_out_its_rarest_rows():
    found = reply("DICE_SESSION", ["d{0.95:46,0:9,-1:45}", 30_000])
    nets, chances = np.array(found.rows)[:, :2].T
    assert "rarest" in found.cautions[0]
    assert chances @ nets == pytest.approx(30_000 * -0.013, rel=1e-11)
    assert chances @ (nets + 390) ** 2 == pytest.approx(30_000 * (0.46 * 0.95**2 + 0.45 - 0.013**2), rel=1e-11)


def test_a_session_of_rounded_pays_is_as_close_as_its_caution_says():
    rounds, bet = 400, {FINE: 44, 0: 9, -1: 47}
    found = reply("DICE_SESSION", [written(bet), rounds])
    stray = float(re.search(r"more than (\S+)", found.cautions[0])[1])
    wins, losses = np.mgrid[: rounds + 1, : rounds + 1].reshape(2, -1)
    wins, losses = wins[wins + losses <= rounds], losses[wins + losses <= rounds]
    logs = np.array([math.lgamma(n + 1) for n in range(rounds + 1)])
    counts = {0.44: wins, 0.47: losses, 0.09: rounds - wins - losses}
    chances = np.exp(logs[-1] + sum(count * math.log(share) - logs[count] for share, count in counts.items()))
    nets = wins * float(FINE) - losses
    assert stray < 0.1
    for net, _, _, at_most in found.rows[:: len(found.rows) // 40]:
        assert chances[nets <= net - stray].sum() - 2e-9 <= at_most <= chances[nets <= net + stray].sum() + 2e-9


@pytest.mark.parametrize("seed", range(10))
def test_a_bankroll_is_the_least_that_meets_the_risk(seed):
    chance = random.Random(seed)
    parts, rounds, risk = chance.choice((1, 2, 20)), chance.randint(20, 200), chance.choice((0.5, 0.05, 1e-3, 1e-9))
    bet = generated(chance, parts)
    money = DICE_BANKROLL(written(bet), risk, rounds)
    assert broke(looped(bet, parts, rounds, money), money) <= risk
    assert money == 1 or broke(looped(bet, parts, rounds, money - 1), money - 1) > risk


@pytest.mark.parametrize(("wins", "risk"), [(501, 0.01), (600, 1e-30), (999, 0.5), (510, 0.999)])
def test_a_bankroll_for_the_gamblers_ruin(wins, risk):
    expected = math.ceil(math.log(risk) / math.log((1000 - wins) / wins))
    assert DICE_BANKROLL("d{1:@1,-1:@2}", risk, None, wins, 1000 - wins) == expected


@pytest.mark.parametrize(
    ("bet", "rounds"), [("-d{35:1,-1:36}", None), (written({FINE: 18, -1: 17}), None), (written(CHUCK_A_LUCK), 60)]
)
def test_a_bankroll_agrees_with_ruin(bet, rounds):
    money = DICE_BANKROLL(bet, "5%", rounds)
    [[less, enough]] = DICE_RUIN(bet, [[money - 1, money]], None, rounds)
    assert less > 0.05 >= enough


def test_bankrolls_at_the_ends():
    assert DICE_BANKROLL("d{1:2,-1:1}", [[0.25, 0.125]]) == [[2, 3]]
    assert DICE_BANKROLL("d{1,-1.5}", 0, [[0, 3, 4]]) == [[1, 5, 7]]
    assert DICE_BANKROLL("-2", 0.5, 10) == 21
    assert "cannot lose" in refusal("#NUM!", DICE_BANKROLL, "d6", 0.05)
    assert "no edge" in refusal("#NUM!", DICE_BANKROLL, "d{1,-1}", 0.05)
    assert "above 0" in refusal("#NUM!", DICE_BANKROLL, "d{2,-1}", 0)
    for risk in (1, 5, -0.1):
        assert "5%" in refusal("#NUM!", DICE_BANKROLL, "d{2,-1}", risk)


@pytest.mark.parametrize("seed", range(10))
def test_kellys_stake_for_two_outcomes(seed):
    chance = random.Random(seed)
    win, loss, wins = (
        Fraction(chance.randint(1, 4000), 100),
        Fraction(chance.randint(1, 300), 100),
        chance.randint(1, 99),
    )
    stake = (wins / loss - (100 - wins) / win) / 100
    assert_same(DICE_KELLY(written({win: wins, -loss: 100 - wins})), max(stake, 0))


@pytest.mark.parametrize(
    ("bet", "chances"),
    [
        ("d{-2:1,-1:40,0:9,1:45,1.5:5}", {-2: 0.01, -1: 0.4, 1: 0.45, 1.5: 0.05}),
        ("d2!-2", {2 * twos - 1: 0.5 ** (twos + 1) for twos in range(90)}),
    ],
)
def test_growth_is_level_at_kellys_stake(bet, chances):
    stake = DICE_KELLY(bet)
    assert sum(share * pay / (1 + stake * pay) for pay, share in chances.items()) == pytest.approx(0, abs=1e-13)


def test_a_loss_with_no_limit_is_not_taken_for_its_cut():
    assert "no limit" in refusal("#NUM!", DICE_KELLY, "5-d6!")
    assert "no limit" in refusal("#NUM!", DICE_BANKROLL, "5-d6!", 0, 10)
    assert DICE_KELLY("4-d6!") == 0
    # The house's side of the St Petersburg game has no mean, whatever the fee.
    for function in (DICE_RUIN, DICE_BANKROLL):
        refusal("#NUM!", function, "100-repeat(s=-1, if(d2=1, -s, 2*s), s>0)", 0.5)


def test_kellys_stake_at_the_ends():
    assert DICE_KELLY("d{1:1000000000001,-1:999999999999}") == pytest.approx(1e-12, rel=1e-12, abs=0)
    assert_same(DICE_KELLY("d{@1,-1}", 1e200), 0.5)
    assert DICE_KELLY("0") == DICE_KELLY("d{2:1,-1:2}") == DICE_KELLY("d6!-4.2") == DICE_KELLY("-1") == 0
    assert_same(DICE_KELLY("if(win, pay, -1)", [["win", "d5<=3"], ["pay", 1]]), 0.2)
    assert_same(DICE_KELLY("d{@1,-1}", [[1, 2, 3]]), [[0, 1 / 4, 1 / 3]])
