"""Rolls too large for brute force."""

from collections import Counter

import pytest
from icepool import Deck, Die, Pool, d, multiset_function

from benchmarks import icepool_rolls, mechanics
from tests.exact.test_against_oracle import in_floats
from tests.examples import assert_same
from xldice import DICE_BATTLE, DICE_DIST
from xldice.exact.kernels.dice import plain
from xldice.exact.kernels.keep_sizes import highest_of_sizes


@multiset_function
def three_ways(pool):
    return pool.sum(), pool.keep_outcomes(lambda face: face >= 5).size(), pool.largest_count()


CUSTOM = Die({0: 3, 1: 1, 4: 2, 9: 5})
FINITE = {
    **{text: roll for text, roll in icepool_rolls.ROLLS.items() if "!" not in text and "d100" not in text},
    "12d100kh4": lambda: d(100).highest(12, 4),
    "40d{0:3,1,4:2,9:5}": lambda: 40 @ CUSTOM,
    "30d{0:3,1,4:2,9:5}kl12": lambda: CUSTOM.lowest(30, 12),
    "60d12ro1kh25": lambda: d(12).reroll([1], depth=1).highest(60, 25),
    "25d8dh5dl7": lambda: d(8).pool(25)[7:20].sum(),
    "pool(10d6,10d8,10d12)kh14": lambda: Pool({d(6): 10, d(8): 10, d(12): 10}).highest(14).sum(),
    "match(pool(6d6,6d8,6d12))": lambda: Pool({d(6): 6, d(8): 6, d(12): 6}).largest_count(),
    "sets(20d10,3)": lambda: d(10).pool(20).keep_counts(">=", 3).unique().size(),
    "sets(14d30,2)": lambda: d(30).pool(14).keep_counts(">=", 2).unique().size(),
    "run(9d20)": lambda: d(20).pool(9).largest_straight(),
    "wins(7d8,5d8)": lambda: d(8).pool(7).sort_pair(">", d(8).pool(5), extra="drop").size(),
    "draw(13,d{1..13:4})": lambda: Deck(range(1, 14), times=4).deal(13).sum(),
    "(2d6)#(3d6kh2)": lambda: (2 @ d(6)) @ d(6).highest(3, 2),
    "let p=18d6; sum(p)-3*count(p,>=5)+2*match(p)": lambda: three_ways(d(6).pool(18)).map(
        lambda total, high, alike: total - 3 * high + 2 * alike, star=True
    ),
}
ENDLESS = {
    "10d10!!kh5": lambda: d(10).explode(depth=18).highest(10, 5),
    "6d6!-2d8!": lambda: 6 @ d(6).explode(depth=26) - 2 @ d(8).explode(depth=22),
    "max(d8!,d6!)": lambda: Pool([d(8).explode(depth=22), d(6).explode(depth=26)]).highest(1).sum(),
    "4d6!kh3": lambda: d(6).explode_to_pool(4, depth=24).highest(3).sum(),
}


@pytest.mark.parametrize("text", FINITE)
def test_finite(text):
    assert_same(DICE_DIST(text), icepool_rolls.table(FINITE[text]()))


@pytest.mark.parametrize("text", ENDLESS)
def test_endless(text):
    expected = {outcome: chances for outcome, *chances in icepool_rolls.table(ENDLESS[text]())}
    for outcome, *chances in DICE_DIST(text):
        assert chances == pytest.approx(expected.pop(outcome), rel=0, abs=1e-15)
    assert sum(exactly for exactly, _, _ in expected.values()) < 1e-15


@pytest.mark.parametrize(
    ("count", "keep", "listed"),
    [
        (12, 5, [*range(1, 70), *range(90, 260, 3)]),
        # The more dice are kept, the fewer faces share one use of Horner's rule: here about five, and then one.
        (30, 25, [*range(1, 12), 14, 20, 21]),
        (50, 42, [1, 2, 3, 7]),
    ],
)
def test_a_keep_in_floats_keeps_the_far_tails(count, keep, listed):
    faces = {face: 1 + face % 5 for face in listed}
    with in_floats():
        rows = DICE_DIST(f"{count}d{{@1:@2}}kh{keep}", list(faces), list(faces.values()))
    expected = icepool_rolls.table(Die(faces).highest(count, keep))
    assert rows == [pytest.approx(row, rel=1e-12, abs=0) for row in expected]


@pytest.mark.parametrize(
    ("kinds", "keep"), [({6: 9, 8: 7, 12: 2}, 11), ({1: 3, 2: 40, 30: 3}, 5), ({4: 30, 5: 1}, 30), ({3: 300, 7: 90}, 2)]
)
def test_a_keep_of_several_sizes_of_dice_in_floats_keeps_the_far_tails(kinds, keep):
    found = highest_of_sizes([(count, plain(faces)) for faces, count in kinds.items()], keep)
    expected = Pool({d(faces): count for faces, count in kinds.items()}).highest(keep).sum()
    chances = {total: ways / expected.denominator() for total, ways in expected.items()}
    assert dict(found.items()) == pytest.approx(chances, rel=1e-12, abs=0)


def test_battle():
    assert_same(DICE_BATTLE(14, 11), icepool_rolls.battle(14, 11))


@pytest.mark.parametrize("title", [title for title in mechanics.MECHANICS if not title.startswith(("one of", "20d10"))])
def test_the_benchmarks_mechanics(title):
    assert_same(DICE_DIST(mechanics.MECHANICS[title][0]), mechanics.theirs(title))


def test_ties_for_the_highest_in_floats_keep_the_far_tails():
    with in_floats():
        rows = DICE_DIST("let p=12d{0:3,1,4:2,9:5}; count(p,max(p))")
    expected = icepool_rolls.table(CUSTOM.pool(12).highest_outcome_and_count().marginals[1])
    assert rows == [pytest.approx(row, rel=1e-12, abs=0) for row in expected]


@pytest.mark.parametrize("passing", [[1, 2], [2, 5], [5, 6]])
@pytest.mark.parametrize("keep", [1, 3, 4])
def test_a_keep_after_limited_rerolls(passing, keep):
    pool = d(6).reroll_to_pool(5, passing, max_rerolls=2, mode="low")
    rows = DICE_DIST(f"reroll(5d6,{{{passing[0]},{passing[1]}}},2)kh{keep}")
    assert_same(rows, icepool_rolls.table(pool.highest(keep).sum()))


@pytest.mark.parametrize("extreme", [max, min])
@pytest.mark.parametrize("count", [1, 5, 18])
def test_the_best_set_where_some_sets_have_no_worth(extreme, count):
    def best(hand):
        return extreme((n * x - 5 for x, n in Counter(hand).items() if n > 1), default=0)

    rows = DICE_DIST(f"{extreme.__name__}(eachset(x, n in {count}d{{0:3,1,4:2,9:5}}, if(n>1, pool(n*x-5), pool())))")
    assert_same(rows, icepool_rolls.table(CUSTOM.pool(count).expand().map(best, star=False)))
