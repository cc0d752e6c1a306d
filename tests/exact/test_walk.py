"""The walk's ways with large pools, which small ones are made to take here, and what it foresees."""

import math
from collections import Counter
from contextlib import nullcontext
from itertools import combinations, permutations, product
from unittest import mock

import pytest

from benchmarks import mechanics
from benchmarks.icepool_rolls import table
from tests.examples import assert_same, refusal
from xldice import DICE_DIST, DICE_PROB, budget, exact, limits
from xldice.exact.pools import layout, stage, walk


def by_cores():
    return mock.patch.multiple(stage, _FEW_ROWS=0, _FEW_BRANCHES=0, _FEW_STATES_A_CORE=1, _MANY_STATES=3)


def in_batches():
    return mock.patch.multiple(stage, _ONE_BATCH_BYTES=0)


def rounded():
    return mock.patch.object(layout, "EXACT_FLOATS", 1)


def rolls(*dice):
    """Every way for these dice to fall. A die is its number of sides, or its faces."""
    return list(product(*[range(1, die + 1) if isinstance(die, int) else die for die in dice]))


def match(dice):
    return max(Counter(dice).values())


def run(dice):
    return max(length for low in dice for length in range(1, 9) if set(range(low, low + length)) <= set(dice))


def wins(ours, theirs):
    return sum(a > b for a, b in zip(sorted(ours), sorted(theirs), strict=True))


def uncancelled(ours, theirs):
    left = list((Counter(ours) - Counter(theirs)).elements())
    return max(left, default=0) * left.count(5) - len(left)


CASES = {
    "let p=4d6; sum((p)kh2)+count(p,>=5)+match(p)": (
        rolls(6, 6, 6, 6),
        lambda p: sum(sorted(p)[2:]) + sum(x >= 5 for x in p) + match(p),
    ),
    "let p=3d{1:1,2:3,3:1,4:1,6:2,7:2}; 10*match(p)-sum((p)kl2)/2+run(p)": (
        rolls(*[[1, 2, 2, 2, 3, 4, 6, 6, 7, 7]] * 3),
        lambda p: 10 * match(p) - sum(sorted(p)[:2]) / 2 + run(p),
    ),
    "let a=2d7; let b=2d7; wins(a,b)-2*wins(b,a)": (
        rolls(7, 7, 7, 7),
        lambda p: wins(p[:2], p[2:]) - 2 * wins(p[2:], p[:2]),
    ),
    "let p=cancel(3d5,2d5); max(p)*count(p,5)-size(p)": (rolls(5, 5, 5, 5, 5), lambda p: uncancelled(p[:3], p[3:])),
    "let p=pool(2d4,2d6); match(p)*sum(only(p,>=3))": (
        rolls(4, 4, 6, 6),
        lambda p: match(p) * sum(x for x in p if x >= 3),
    ),
    "let p=4d6; (count(p,>=3)>=2)*sum(p)+match(p)": (
        rolls(6, 6, 6, 6),
        lambda p: (sum(x >= 3 for x in p) >= 2) * sum(p) + match(p),
    ),
    "let p=draw(4,d{1:2,2:2,3:2,4:1,5:3}); sum(p)*match(p)": (
        list(combinations([1, 1, 2, 2, 3, 3, 4, 5, 5, 5], 4)),
        lambda p: sum(p) * match(p),
    ),
    "let c=deck(d{1:2,2:2,3:3}); let a=draw(2,c); let b=draw(3,cancel(c,a)); sum(a)*match(b)": (
        list(permutations([1, 1, 2, 2, 3, 3, 3], 5)),
        lambda p: sum(p[:2]) * match(p[2:]),
    ),
}


@pytest.mark.parametrize("text", CASES)
def test_each_way_agrees_with_enumeration(text):
    ways, outcome = CASES[text]
    expected = [[found, times / len(ways)] for found, times in sorted(Counter(map(outcome, ways)).items())]
    for way, weights in product([nullcontext, by_cores, in_batches], [nullcontext, rounded]):
        exact.KEPT.clear()
        with way(), weights():
            assert_same([row[:2] for row in DICE_DIST(text)], expected)
    exact.KEPT.clear()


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


@pytest.mark.parametrize("text", [*CASES, "let p=cancel(9d6,9d6); max(p)+max(count(p,6)-1,0)"])
def test_what_is_foreseen_is_sure_to_come(text):
    """A stage that is said to repeat has no more states than each of those repeats."""
    stages, applied = [], stage.Stage.applied

    def noted(self, states):
        stages.append((self, len(states)))
        return applied(self, states)

    exact.KEPT.clear()
    with mock.patch.object(stage.Stage, "applied", noted), mock.patch.object(walk, "_FEW_STATES", 0):
        DICE_DIST(text)
    assert stages
    for one, size in stages:
        for step in range(one.step + 1, one.step + 1 + one.repeats):
            later = [own for other, own in stages if other.step == step and other.sources == one.sources]
            assert max(later) >= size


def test_a_walk_whose_later_steps_cannot_fit_is_refused_before_them():
    with budget.Budget(limits.EXACT_WORK) as spent:
        assert "DICE_SIM" in refusal("#NUM!", DICE_DIST, "let a=60d10; let b=60d10; wins(a,b)>wins(b,a)")
    assert spent.allowed - spent.left < limits.SECOND
