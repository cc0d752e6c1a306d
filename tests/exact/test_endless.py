"""Rolls with no last outcome. Where they are cut must rest on a bound on what the rest can add."""

from fractions import Fraction

import pytest

from tests.examples import refusal
from xldice import DICE_DIST, DICE_FRACTION, DICE_MEAN, DICE_PROB, DICE_RUIN, DICE_STATS, DICE_STDEV

HUGE = "1" + "0" * 45


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("repeat(s=0, s+1, d6=6)", 5),
        ("repeat(s=1, s*2, d3>1)", 2),
        ("steps(s=1, s+d{1:1,-1:2}, s=0)", 3),
        ("repeat(s=0, if(d2=1,s+1,s+2), d6=6)", 7.5),
        # The die is at least 300 just when it explodes fifty times.
        (f"d6+if(d6!>=300,{HUGE},0)", 3.5 + 1e45 / 6**50),
        (f"if(repeat(s=0, s+1, d2=1)>=200, {HUGE}, 0)", 1e45 / 2**200),
        (f"repeat(s=0, if(s=150, {HUGE}, if(s>150, s, s+1)), d2=1)", 1 + 1e45 / 2**151),
    ],
    ids=lambda value: str(value)[:30],
)
def test_means(text, mean):
    assert DICE_MEAN(text) == pytest.approx(mean, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("steps(s=0, d15000, s=1)", 15000),
        ("steps(s=0, d1000!, s=1)", 1000),
        ("repeat(s=0, d15000, s=1 or s=2)", 1.5),
        # It passes 1 a hundred times, and takes 3001/2 + 1 steps to come round, but a step less the first time.
        ("steps(s=0, if(s>0,s-1,d3000), s=1 and d100=1)", 100 * 1501.5 - 1),
        # The wait for 3,000 steps in a row with no reset, after a reset in the first five.
        ("steps(s=5, if(d1000=1,3000,s-1), s=0)", (1 - 0.999**5) * 1000 / 0.999**3000),
        ("steps(s=0, if(s<0,1/(d2-1),s+1), s=2000)", 2000),
    ],
)
def test_many_states_are_not_taken_for_endless(text, mean):
    assert DICE_MEAN(text) == pytest.approx(mean, rel=1e-12)


def test_a_long_wait_on_a_wide_roll_keeps_its_digits():
    assert DICE_PROB("steps(s=0, d1000!, s=1)>3000") == pytest.approx(float(Fraction(999, 1000) ** 3000), rel=1e-12)


def test_a_count_kept_in_the_state():
    assert DICE_FRACTION("repeat(s=0, s+1, d6=6)") == "5"
    assert DICE_STDEV("repeat(s=0, s+1, d6=6)") == pytest.approx(30**0.5, rel=1e-12)
    assert DICE_STATS("repeat(s=0, s+1, d6=6)")[-1] == ["max", "no limit"]
    assert DICE_STATS("repeat(s=0, s+1, d6=6 or s=900)")[-1] == ["max", 900]


def test_a_walk_that_drifts_home():
    """The ways home in 2n+1 steps are the Catalan numbers."""
    rows = DICE_DIST("steps(s=1, s+d{1:1,-1:2}, s=0)")
    expected = [ways * 2 ** (n + 1) / 3 ** (2 * n + 1) for n, ways in enumerate([1, 1, 2, 5, 14, 42])]
    assert [row[1] for row in rows[:6]] == pytest.approx(expected, rel=1e-12)


def test_an_infinite_mean_is_refused_but_its_chances_are_not():
    assert "infinite" in refusal("#NUM!", DICE_MEAN, "repeat(s=1, s*2, d2=1)")
    assert "infinite" in refusal("#NUM!", DICE_STDEV, "repeat(s=1, s*2, d3>1)")
    assert DICE_PROB("repeat(s=1, s*2, d2=1)>=1024") == pytest.approx(2**-10, rel=1e-12)


def test_a_walk_that_may_never_come_home():
    assert "need not end" in refusal("#NUM!", DICE_MEAN, "steps(s=1, s+d{1:2,-1:1}, s=0)")


def test_a_far_tail_of_ruin_keeps_its_digits():
    assert DICE_RUIN("d{1:501,-1:499}", 100_000, 200_000) == pytest.approx(1.9141484428102338e-174, rel=1e-13)
    # A loss of 2 that is too rare to matter takes the general method.
    nearly = "d{1:501,-1:499,-2:0.000000000000000000001}"
    assert DICE_RUIN(nearly, 30_000, 60_000) == pytest.approx(float(Fraction(499, 501) ** 30_000), rel=1e-12)
