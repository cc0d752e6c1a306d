"""What fits the budget, and how the rest is refused. Work is counted, so no test here is timed."""

import math

import pytest

import xldice
from tests.examples import refusal
from xldice import DICE_DIST, DICE_MEAN, budget, limits
from xldice.exact.weights.cache import Cache, Entry


@pytest.mark.parametrize(
    "text",
    [
        "1000000000d6>50",
        "1000d1000kh500",
        "(d1000)d1000",
        "1000#1000#1000#d6",
        "d10000/d10000",
        "match(2000d2000)",
        "run(1000d1000)",
        "run(2000d2000)",
        "draw(1000,d1000000)",
        "d100!(>=2)",
        "2#" * 90 + "d6",
        "steps(s=0,0,d1000000=1)",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_plainly_too_big_is_refused_early(text):
    with budget.Budget(limits.EXACT_WORK) as spent:
        assert "DICE_SIM" in refusal("#NUM!", DICE_DIST, text)
    assert spent.allowed - spent.left < limits.SECOND


def test_too_many_rows():
    assert "200,000" in refusal("#NUM!", DICE_DIST, "100000d6")
    assert "200,000" in refusal("#NUM!", DICE_DIST, "d1000*1000+d1000")


def test_a_number_that_no_cell_could_hold():
    assert "300 digits" in refusal("#NUM!", DICE_DIST, "repeat(s=2,s*s,s<0)")


def test_the_mean_of_a_huge_sum_needs_no_table():
    assert DICE_MEAN("1000000000d1000000+2") == 500000500000002


def test_hundreds_of_dice_of_several_sizes_can_be_kept():
    rows = DICE_DIST("pool(120d6,120d8,120d10,120d12)kh120")
    assert [row[0] for row in rows] == list(range(120, 1441))
    assert rows[-1][1] == pytest.approx(1 / 12**120, rel=1e-12, abs=0)


def test_a_named_pool_of_forty_read_several_ways():
    highest = sum(1 - (face / 20) ** 40 for face in range(20))
    rows = DICE_DIST("let p=40d20; sum(p)+count(p,>=8)-2*count(p,1)+max(p)")
    assert sum(outcome * chance for outcome, chance, *_ in rows) == pytest.approx(420 + 26 - 4 + highest, rel=1e-12)


def test_a_named_pool_of_forty_tested_several_ways():
    """Twenty-one sevens leave too few dice for any other face to be the largest set."""
    event = "let p=40d10; count(p,7)>=21 and match(p)>=21 and max(p)>=7 and run(p)>=1 and sum(p)>=166"
    expected = sum(math.comb(40, sevens) * 9 ** (40 - sevens) for sevens in range(21, 41)) / 10**40
    assert xldice.DICE_PROB(event) == pytest.approx(expected, rel=1e-12)


def test_the_cache_is_bounded_and_keeps_what_is_used():
    cache = Cache(100_000)
    for size in range(100, 200):
        cache.put(size, Entry(range(size), None, None, size * 40))
        assert len(cache.get(100).part) == 100
        assert cache.held <= 100_000
    assert cache.get(101) is None


def test_a_cached_float_never_stands_in_for_a_fraction():
    xldice.DICE_PROB("count(7000d2,1)>=3500")
    assert xldice.DICE_FRACTION("count(7000d2,1)>3500 or 0") == xldice.DICE_FRACTION("count(7000d2,1)<3500")
