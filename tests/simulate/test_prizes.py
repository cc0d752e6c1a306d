"""An estimate that missed the rare outcome of an explosion or a small divisor says so."""

import pytest

from tests.ranges.answers import cautioned, quiet


@pytest.mark.parametrize(
    "roll",
    [
        "1000000/d1000000",
        "let x=d1000000; 1000000//x+d6",
        "1000000/max(d1000000-5,1)",
        "1000000/d{1:1,1000000:99999}+d6",
        "1000000/abs(d1000000)",
        "1000000/min(d1000000,999999)",
        "1000000/(d1000*d1000)",
        "max(d6!-40,0)*1000000+d6",
        "d6!//50*1000000+d6",
    ],
)
def test_a_prize_that_was_not_seen(roll):
    assert "none of the 1,000 trials" in cautioned("DICE_ESTIMATE", roll, 1000, 1)[1]


@pytest.mark.parametrize(
    "roll",
    [
        "d1000!",
        "mean(100d6!)",
        "d100/d100",
        "100//(d6+100)",
        "d4//(d6+10)",
        "min(d6!,1)*1000+d2/100",
        "100000*d6/(d6*1000)",
        "3500/100d6",
        "d6/(d6+1000)",
        "1000/d{1,2,4}",
        "100000/(3-1)+d6",
        "let n=3-1; let m=n+1; 100000/m+d6",
    ],
)
def test_explosions_and_divisors_that_hide_no_prize(roll):
    assert quiet("DICE_ESTIMATE", roll, 1000, 1)
