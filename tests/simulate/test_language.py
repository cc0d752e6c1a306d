"""Records, symbols, pool functions, decks, loops and calls. Expected values are closed forms or plain listings."""

import itertools
import json
import math
import tracemalloc
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import xldice
from tests.simulate.fit import UNLIKELY, against_exact, p_value, play, tally
from tests.simulate.test_rules import refusal
from xldice import limits, simulate
from xldice.catalogue import kinds

ATTACK = "d{'hit':3,'crit':1,'focus':2,'blank':2}"
BOOST = "d{'-','hit','2 hit + surge','surge'}"


def listing(sizes, outcome):
    """The chances of an outcome of dice of these sizes."""
    ways = Counter(outcome(*dice) for dice in itertools.product(*[range(1, size + 1) for size in sizes]))
    return {each: Fraction(count, math.prod(sizes)) for each, count in sorted(ways.items())}


def binomial(dice, chance):
    return {k: math.comb(dice, k) * chance**k * (1 - chance) ** (dice - k) for k in range(dice + 1)}


def hypergeometric(drawn, marked, others):
    hands = math.comb(marked + others, drawn)
    return {k: math.comb(marked, k) * math.comb(others, drawn - k) / hands for k in range(drawn + 1)}


def geometric(chance):
    return {failures: (1 - chance) ** failures * chance for failures in range(400)}


def unblocked(ours, theirs):
    left = sorted(ours)
    for die in sorted(theirs, reverse=True):
        if lower := [each for each in left if each <= die]:
            left.remove(lower[-1])
    return sum(left)


def lowest_rerolled(a, b, c, new):
    low, *others = sorted([a, b, c])
    return sum(others) + (new if low <= 2 else low)


def slain(*damages):
    dead, wounds = 0, 3
    for damage in damages:
        dead, wounds = (dead + 1, 3) if damage >= wounds else (dead, wounds - damage)
    return dead


KNOWN = {
    f"7{ATTACK}.hit": binomial(7, 3 / 8),
    f"count(7{ATTACK}, {{'hit','crit'}})": binomial(7, 1 / 2),
    f"4{ATTACK}ro('blank').hit": binomial(4, 3 / 8 * 5 / 4),
    f"4{ATTACK}rr(<>'hit').hit": {4: 1},
    f"size({ATTACK}!('crit'))-1": geometric(7 / 8),
    f"{BOOST}!!('surge').surge": geometric(1 / 2),
    f"let r=pool(3{BOOST},2{BOOST}); 10*r.hit+r.surge": listing(
        [4] * 5, lambda *dice: sum([0, 10, 21, 1][die - 1] for die in dice)
    ),
    f"let r=3{BOOST}; let t=d{{'hit','surge'}}; count(r, t)": binomial(3, 1 / 2),
    "let r=3d{'2 a + -1 b','0.5 b'}; r.a+2*r.b": listing([2] * 3, lambda *dice: dice.count(2)),
    "(3d{1,2,'a'}).a": binomial(3, 1 / 3),
    "(2*(a:d4,b:1)-(a:d4)).a": listing([4, 4], lambda a, b: 2 * a - b),
    "(a:d2,b:d2)=(b:d2,a:1)": {0: 3 / 4, 1: 1 / 4},
    "((who:if(d4=1,'x','y'))+(n:d6)).who='x'": {0: 3 / 4, 1: 1 / 4},
    "count(5d6, 2..5)": binomial(5, 2 / 3),
    "count(2d6, d2..d2+3)": listing([6, 6, 2, 2], lambda a, b, x, y: (x <= a <= y + 3) + (x <= b <= y + 3)),
    "d6rr(2..5)": {1: 1 / 2, 6: 1 / 2},
    "nth(3d4, d4)": listing([4] * 4, lambda k, *dice: [*sorted(dice, reverse=True), 0][k - 1]),
    "max(only(3d6, <d6))": listing([6] * 4, lambda top, *dice: max([x for x in dice if x < top], default=0)),
    "unique(4d6)": listing([6] * 4, lambda *dice: sum(set(dice))),
    "cancel(3d4, 2d4)": listing([4] * 5, lambda *dice: sum((Counter(dice[:3]) - Counter(dice[3:])).elements())),
    "block(3d4, 2d4)": listing([4] * 5, lambda *dice: unblocked(dice[:3], dice[3:])),
    "size(cancel(100d2, 70#1))": {size: binomial(100, 0.5)[100 - size] for size in range(30, 101)},
    "size(each(x in 2d4, only((x)d1, 1)))": listing([4, 4], lambda a, b: a + b),
    "max(each(x in 2d3, (x)d2))": {1: (7 / 24) ** 2, 2: 1 - (7 / 24) ** 2},
    "eachset(x, n in 4d4, x*n*n)": listing([4] * 4, lambda *dice: sum(x * dice.count(x) for x in dice)),
    "reroll(3d6, <=2, 1)": listing([6] * 4, lowest_rerolled),
    "explode(d4, >=3, 2)": listing([4] * 3, lambda a, b, c: a + (a >= 3) * (b + (b >= 3) * c)),
    "size(explode(3d1, 1, 4))": {15: 1},
    "draw(7, deck(d{'land':24,'spell':36})).land": hypergeometric(7, 24, 36),
    "let c=deck(d{1:4,0:6}); let h=draw(3,c); h+draw(2,cancel(c,h))": hypergeometric(5, 4, 6),
    "size(if(d4=1, pool(2d6), pool()))": {0: 3 / 4, 2: 1 / 4},
    "times(d2, s=1, s+d3)": listing([2, 3, 3], lambda steps, a, b: 1 + a + b * (steps - 1)),
    "times(d3-1, s=1, s*2)": {1: 1 / 3, 2: 1 / 3, 4: 1 / 3},
    "times(4, s=(dead:0,hp:3), let x=d4; if(x>=s.hp,(dead:s.dead+1,hp:3),s-(hp:x))).dead": listing([4] * 4, slain),
    "repeat(s=(a:0), s+if(d30=1,(b:1),(a:1)), s.b=1).a": geometric(1 / 30),
    "size(repeat(s=pool(), pool(s,d30), count(s,1)=1))-1": geometric(1 / 30),
    "steps(s=deck(d5), cancel(s,draw(1,s)), count(s,1)=0)": dict.fromkeys(range(1, 6), 1 / 5),
    "let f()=if(d3=1, 0, 1+f()); f()": geometric(1 / 3),
    "let f(p)=if(d3=1, pool(p), f(pool(p,d6))); size(f(pool()))": geometric(1 / 3),
    "let f()=if(d3=1, (b:1), (a:1)+f()); f().a": geometric(1 / 3),
    "let f(n)=if(n=0, d2-1, f(n-1)+f(n-1)); f(3)": binomial(8, 1 / 2),
    "let f(n)=if(n=0, d2-1, 2#f(n-1)); f(3)": binomial(8, 1 / 2),
    "let f(n)=if(n=0, d2-1, times(2, s=0, s+f(n-1))); f(3)": binomial(8, 1 / 2),
    "let f(n)=if(n=0, 1, (f(n-1))d(1+f(0))); f(1)": {1: 1 / 2, 2: 1 / 2},
    "let f()=d2=1 or (d2=1 and f()); f()": {0: 1 / 3, 1: 2 / 3},
}


@pytest.mark.parametrize("roll", KNOWN)
def test_known_chances(roll):
    assert p_value(tally(roll, 12_000), KNOWN[roll]) > UNLIKELY


@pytest.mark.parametrize(
    ("roll", "mean"),
    [
        ("let boom() = let r=d6; if(r=6, 6+boom(), r); boom()", 4.2),
        ("let family() = 1+if(d3=1, 2, 0)#family(); family()", 3),
        ("repeat(s=(ok:0,bad:0), s+if(d2=1,(ok:1),(bad:1)), s.ok=3 or s.bad=3).bad=3", 0.5),
        ("steps(s=deck(d{1:4,0:56}), cancel(s,draw(1,s)), count(s,1)<4)", 61 / 5),
        ("steps(s=pool(3d6), pool(3d6), match(s)=3)", 35),
    ],
)
def test_known_means(roll, mean):
    [[estimate, _, _, error]] = xldice.DICE_ESTIMATE(roll, 8000, 1)
    assert abs(estimate - mean) < 4.5 * error


@pytest.mark.parametrize(
    "roll",
    [
        f"cancel(4{ATTACK}, 3d{{'hit','blank'}})",
        f"reroll(3{ATTACK}, 'blank', d2)",
        f"explode(2{BOOST}, 'surge', 2)",
        "let p=6d6; let k=eachset(x, n in p, if(n>=2, pool(n#x), pool())); match(pool(k,(6-size(k))d6))",
        "let p=3d6; (low:min(p), high:max(p)) given p>8",
    ],
)
def test_fits_the_exact_engine(roll):
    assert against_exact(roll, 12_000) > UNLIKELY


def test_the_mechanics_of_real_games():
    """Each line is a roll, its values, and its mean as found by enumeration, a closed form or icepool."""
    for line in Path(__file__).with_name("mechanics.jsonl").read_text(encoding="utf-8").splitlines():
        roll, values, mean = json.loads(line)
        [[estimate, _, _, error]] = xldice.DICE_ESTIMATE(roll, 20_000, 1, *values)
        assert abs(estimate - mean) < 4.5 * error, roll


def test_records_are_listed_as_text_by_their_first_field():
    rows = xldice.DICE_SIM("(hit: d{0,2,10}, surge: d2-1)", 200, 1)
    assert [text for text, *_ in rows] == ["-", "surge", "2 hit", "2 hit + surge", "10 hit", "10 hit + surge"]


@pytest.mark.parametrize("call", [xldice.DICE_ESTIMATE, xldice.DICE_TRACE])
def test_a_record_has_no_mean(call):
    assert refusal(call, "(a:d6)", 100, 1) == refusal(xldice.DICE_MEAN, "(a:d6)")


def test_calls_go_deeper_than_pythons_stack():
    assert xldice.DICE_ROLL("let f(n)=if(n=0, 0, 1+f(n-1)); f(4500)", 1) == 4500


@pytest.mark.parametrize(
    "roll", ["let f(n)=if(n<0, 0, f(n+d6)); f(0)", "let f()=if(d3=1, 1, f()+f()); f()", "let f()=1+(d4-1)#f(); f()"]
)
def test_a_call_that_need_not_end(roll, monkeypatch):
    monkeypatch.setattr(limits, "CALL_DEPTH", 100)
    assert refusal(xldice.DICE_SIM, roll, 1000, 1).startswith('#NUM! "f" may never end')


@pytest.mark.parametrize(
    "roll",
    [
        "(a:2)+d1",
        "(a:2)/(d1-1)",
        "if((a:2*d1), 1, 2)",
        "(a:(b:2*d1))",
        "2#(a:'x')",
        "max(2d{1,'a'})",
        "nth(3d6, d2-1)",
        "draw(4, 3d6)",
        "draw(d2-2, 3d6)",
        "reroll(3d6, 1, d2-2)",
        "explode(3d6, 1, d2-2)",
        "count(3d6, d1+2..2)",
        "deck(d(d1*100000))",
        "d{'a','b'}rr({'a','b'})",
        "d{'a'}!('a')",
    ],
)
def test_refusals_are_those_of_the_exact_engine(roll):
    assert refusal(xldice.DICE_SIM, roll, 100, 1) == refusal(xldice.DICE_DIST, roll)


@pytest.mark.parametrize(
    ("roll", "outcomes"),
    [
        ("let x=d2-1; if(x=0, (a:7), (a:6/x)).a", {6, 7}),
        ("let r=if(d2=1, 3, (a:2)); if(r=3, r+1, r.a)", {2, 4}),
        ("each(x in only(2d6,7), 1/0)", {0}),
        ("times(0, s=1, 1/0+s)", {1}),
    ],
)
def test_a_branch_that_is_not_taken_is_never_refused(roll, outcomes):
    assert set(tally(roll, 500)) == outcomes


def test_the_tray_shows_symbols_as_text_and_only_the_dice_that_count():
    stream = simulate.Stream(kinds.EVENT.read("if(d2=1, d4, 0)+d{'2 a','-'}.a", "roll", ()), "1")
    for _ in range(20):
        [outcome] = play(stream, 1)
        coin, *extra, symbols = [die.face for die in stream.faces()]
        assert len(extra) == (coin == 1)
        assert outcome == sum(extra) + {"2 a": 2, "-": 0}[symbols]


@pytest.mark.parametrize(
    ("roll", "trials"),
    [
        (f"13{BOOST}.hit", 5e6),
        (f"30000000{BOOST}.hit", 1),
        ("max(draw(5, deck(d10000)))", 20_000),
        ("size(times(8, s=pool(8d6), pool(s,s)))", 30_000),
        ("let f(n)=if(n=0, d6, 10#f(n-1)); f(3)", 2_000),
    ],
)
def test_memory_does_not_grow_with_the_dice(roll, trials):
    tracemalloc.start()
    try:
        xldice.DICE_ESTIMATE(roll, trials, 1)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
