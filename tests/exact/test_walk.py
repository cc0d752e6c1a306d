"""The walk's ways with large pools, which small ones are made to take here, and what it foresees."""

import math
from contextlib import nullcontext
from unittest import mock

import pytest

from benchmarks import mechanics
from benchmarks.icepool_rolls import table
from tests.exact.test_against_oracle import check
from tests.examples import assert_same, refusal
from xldice import DICE_DIST, DICE_PROB, budget, limits
from xldice.exact.pools import stage, walk


def by_cores():
    return mock.patch.multiple(stage, _FEW_ROWS=0, _FEW_STATES_A_CORE=1, _MANY_STATES=3)


def in_batches():
    return mock.patch.multiple(stage, _ONE_BATCH_BYTES=0)


def rounded():
    return mock.patch.object(walk, "EXACT_FLOATS", 1)


@pytest.mark.parametrize("way", [nullcontext, by_cores, in_batches])
@pytest.mark.parametrize("weights", [nullcontext, rounded])
@pytest.mark.parametrize(
    "text",
    [
        "let p=4d6; sum((p)kh2)+count(p,>=5)+match(p)",
        "let p=4d{1:1,2:3,3:1,4:1,6:2,7:2}; 10*match(p)-sum((p)kl3)/2+run(p)",
        "let a=2d7; let b=2d7; wins(a,b)-2*wins(b,a)",
        "let p=cancel(3d5,2d5); max(p)*count(p,5)-size(p)",
        "let p=pool(2d4,2d6); match(p)*sum(only(p,>=3))",
        "let p=4d6; (count(p,>=3)>=2)*sum(p)+sets(p,2)",
        "size(block(only(3d5,>=2),2d5))",
        "let p=draw(4,d{1:2,2:2,3:2,4:1,5:3}); sum(p)*match(p)",
        "let c=deck(d{1:2,2:2,3:3}); let a=draw(2,c); let b=draw(3,cancel(c,a)); sum(a)*match(b)",
    ],
)
def test_each_way_agrees_with_enumeration(text, weights, way):
    with way(), weights():
        check(text)


def test_a_pool_whose_states_are_moved_by_their_cores():
    expected = table(mechanics.kept_hits_and_match(18, 8, 6))
    assert_same(DICE_DIST("let p=18d8; sum((p)kh6)+count(p,>=8)+match(p)"), expected)


def test_an_outcome_stays_though_its_chance_underflows():
    with by_cores():
        rows = DICE_DIST("let p=20d{1:1,2:1,3:0.000000000000000000000000000001}; sum(p)+match(p)")
    expected = {20 + b + 2 * c + max(20 - b - c, b, c) for b in range(21) for c in range(21 - b)}
    assert [row[0] for row in rows] == sorted(expected)


def test_two_tallies_of_more_ways_than_a_float_holds():
    ways = math.comb(25, 7) * math.comb(18, 4) * 3**7 * 6**14
    assert DICE_PROB("let p=25d10; count(p,>=8)*100+count(p,1)*count(p,1)=716") == pytest.approx(ways / 1e25, rel=1e-13)


def test_a_walk_whose_later_steps_cannot_fit_is_refused_before_them():
    with budget.Budget(limits.EXACT_WORK) as spent:
        assert "DICE_SIM" in refusal("#NUM!", DICE_DIST, "let a=60d10; let b=60d10; wins(a,b)>wins(b,a)")
    assert spent.allowed - spent.left < limits.SECOND
