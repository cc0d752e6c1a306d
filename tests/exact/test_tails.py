"""Far tails and endless rolls, against closed forms in whole numbers."""

import math
from fractions import Fraction
from itertools import accumulate

import pytest

from tests.examples import refusal
from xldice import DICE_BEATS, DICE_DIST, DICE_FRACTION, DICE_MEAN, DICE_PROB, DICE_STDEV


def assert_table(text, ways):
    """`ways` maps each outcome, rising, to its whole weight."""
    total, rows = sum(ways.values()), DICE_DIST(text)
    assert [row[0] for row in rows] == list(ways)
    at_most = list(accumulate(ways.values()))
    checked = 0
    for (_, *chances), exactly, most in zip(rows, ways.values(), at_most, strict=True):
        for chance, weight in zip(chances, (exactly, total - most + exactly, most), strict=True):
            if (true := weight / total) >= 1e-300:
                assert abs(chance - true) <= 1e-12 * true
                checked += true < 1e-250
    assert checked


def binomial(count, passing, failing):
    ways = accumulate(
        range(count), lambda w, k: w * (count - k) * passing // ((k + 1) * failing), initial=failing**count
    )
    return dict(enumerate(ways))


def test_a_sum_in_whole_numbers():
    ways = [1]
    for _ in range(400):
        ways = [sum(ways[max(0, total - 5) : total + 1]) for total in range(len(ways) + 5)]
    assert_table("400d6", dict(enumerate(ways, 400)))


@pytest.mark.parametrize(("text", "count"), [("count(20000d10,>=8)", 20_000), ("6000d{0:0.7,1:0.3}", 6000)])
def test_a_sum_in_floats(text, count):
    assert_table(text, binomial(count, 3, 7))


def test_a_sum_with_gaps_in_floats():
    assert_table("3*count(9000d10,>=8)+d{0,1}", {3 * k + j: w for k, w in binomial(9000, 3, 7).items() for j in (0, 1)})


def test_the_highest_of_many():
    assert_table("max(900d100)", {face: face**900 - (face - 1) ** 900 for face in range(1, 101)})


def test_keeping_most_of_many():
    ways = binomial(2000, 3, 7)
    kept = {k: ways[k] for k in range(700)} | {700: sum(ways[k] for k in range(700, 2001))}
    assert_table("2000d{0:7,1:3}kh700", kept)


def test_a_named_pool_in_floats():
    assert_table("let p=1500d10; 2*count(p,>=8)+count(p,<8)-1500", binomial(1500, 3, 7))


def test_a_far_comparison():
    assert DICE_BEATS("300d2", "100d2+499") == pytest.approx(2.0**-400, rel=1e-12)
    assert DICE_PROB("10000d2<=13300") == pytest.approx(
        sum(list(binomial(10000, 1, 1).values())[:3301]) / 2**10000, rel=1e-12
    )


def test_a_condition_too_rare_for_floats():
    assert DICE_MEAN("let x=count(3000d6,6); x given x>=2999") == pytest.approx(2999 + 1 / 15001, rel=1e-14)


def test_an_exploding_die():
    rows = DICE_DIST("d6!")
    for outcome, exactly, at_least, _ in rows:
        explosions, face = divmod(int(outcome), 6)
        assert face
        assert exactly == pytest.approx(6.0 ** -(explosions + 1), rel=0, abs=1e-15)
        assert at_least == pytest.approx(6.0**-explosions * (7 - face) / 6, rel=0, abs=1e-15)
    assert rows[-1][2] >= 1e-15 > rows[-1][2] - rows[-1][1]


def test_a_die_that_nearly_always_explodes_is_cut_by_chance_not_depth():
    rows = DICE_DIST("count(d20!(>=2),>=2)")
    assert len(rows) == math.ceil(math.log(1e-15) / math.log(0.95))
    assert all(abs(at_least - Fraction(19, 20) ** int(explosions)) < 1e-15 for explosions, _, at_least, _ in rows)


def test_a_long_wait():
    rows = DICE_DIST("steps(s=0,d200=1,s=1)")
    assert all(abs(at_least - Fraction(199, 200) ** int(steps - 1)) < 1e-15 for steps, _, at_least, _ in rows[::50])
    assert rows[-1][2] - rows[-1][1] < 1e-15


@pytest.mark.parametrize(
    ("text", "mean", "variance"),
    [
        ("d6!", 4.2, 10.64),
        ("max(d6!,0)", 4.2, 10.64),
        ("1000d6!", 4200, 10640),
        ("max(40d6!!,0)", 168, 425.6),
        ("max(d6!p,0)", 4, 8),
        ("d6!p", 4, 8),
        ("steps(s=0,d6,s=6)", 6, 30),
        ("let x=d6!; x given x>600", 604.2, 10.64),
        ("max(d6!-600,0)>0", 6.0**-100, 6.0**-100),
        ("max(d6!-d6!,-9999)", 0, 21.28),
    ],
)
def test_endless_means_and_deviations(text, mean, variance):
    assert DICE_MEAN(text) == pytest.approx(mean, rel=1e-12, abs=0)
    assert DICE_STDEV(text) == pytest.approx(math.sqrt(variance), rel=1e-12, abs=0)


def test_a_rare_endless_event_keeps_its_digits():
    assert DICE_PROB("d6!>600") == pytest.approx(6.0**-100, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "fraction"),
    [("3d6!+1", "68/5"), ("count(5d10!,>=8)", "5/3"), ("steps(s=0,d6,s=6)", "6"), ("let a=d2; if(a=1,d6!,a)", "31/10")],
)
def test_true_fractions_of_endless_rolls(text, fraction):
    assert DICE_FRACTION(text) == fraction


def test_never_the_fraction_of_a_cut_roll():
    DICE_MEAN("max(d6!,d4)")
    assert "endless" in refusal("#NUM!", DICE_FRACTION, "max(d6!,d4)")


def test_a_fair_bet_has_a_mean_of_exactly_zero():
    assert DICE_MEAN("let x=4000d2; if(x>6000,1,if(x<6000,-1,0))") == 0
