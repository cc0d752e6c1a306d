"""Definitions that call themselves."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb, factorial
from random import Random

import pytest
from icepool import Die, d, highest

from tests.exact.test_times import assert_agrees, chances
from tests.examples import refusal
from xldice import DICE_DIST, DICE_FRACTION, DICE_MEAN, DICE_PROB, DICE_STATS, DICE_STDEV, DICE_WAYS
from xldice.exact.process import flow

BOOM = "let boom() = let r=d6; if(r=6, 6+boom(), r); "
FAMILY = "let z() = 1+(d{0,0,1,2})#z(); "


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        (BOOM + "boom()", Fraction(21, 5)),
        (BOOM + "3#boom()", Fraction(63, 5)),
        (FAMILY + "z()", 4),
        ("let g(n) = if(n=0, 0, if(n=100, 1, g(n+d{-1,1}))); g(30)", Fraction(3, 10)),
        ("let g(n) = if(n=0, 0, if(n=20, 1, g(n+d{-1:2,1}))); g(5)=1", Fraction(2**5 - 1, 2**20 - 1)),
        ("let g(n) = if(n=0 or n=400, 0, 1+g(n+d{-1,1})); g(100)", 30_000),
        ("let first() = d6=6 or not first(); first()", Fraction(6, 11)),
        ("let f() = if(d2=1, 1, f()/2); f()", Fraction(2, 3)),
        ("let f(n) = if(n<2, d2, f(n-1)+f(n-2)); f(40)", Fraction(3, 2) * 165_580_141),
        ("let f(n) = if(n=0, 1, n*f(n-1)); f(25)", factorial(25)),
        ("let f(n) = if(n=0, 0, d2+f(n-1)); f(3000)", 4500),
        ("let f(n) = if(n=0, 0, abs(f(n-1))+1); f(2000)", 2000),
        ("let f(p) = if(size(p)=4, 0, 1+f(unique(pool(p, d4)))); f(pool())", Fraction(25, 3)),
        ("let f(s) = if(s.a=2 or s.b=2, s, f(s+d{'a','b'})); f(0).a", Fraction(5, 4)),
        ("let f(m, n) = if(m=0, n+1, if(n=0, f(m-1, 1), f(m-1, f(m, n-1)))); f(2, 3)", 9),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_true_means(text, mean):
    assert Fraction(DICE_FRACTION(text)) == mean
    assert DICE_MEAN(text) == pytest.approx(float(mean), rel=1e-12)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("let f(n) = if(d6=6, n, f(n+1)); f(0)", 5),
        ("let f(n) = if(d2=1, (n)d6, f(n+1)); f(0)", 3.5),
        ("let f(n, t) = if(d2=1, t, f(n+1, t+2*n)); f(1, 0)", 4),
        ("let f(n) = if(d3>1, n, f(n*2)); f(1)", 2),
        ("let f(n) = if(n=0, 0, 1+f(n+d{1:1,-1:2})); f(1)", 3),
        ("let f(n) = if(d2=1, n, max(n, f(n+1))); f(0)", 1),
        # It is at most x with the chance x/(12-x).
        ("let f() = if(d2=1, d6, max(d6, f())); f()", sum(1 - x / (12 - x) for x in range(6))),
        ("let f() = if(d6>1, 6, d(f())); f()", 61 / 11),
        ("let f() = if(d4=1, abs(f())+f(), 1); f()", 1.5),
        ("let z() = 1+abs((d{0,0,0,1,2})#z()); z()", 2.5),
        ("let f(s) = if(s.a=3, s, f(s+d{'a','b'})); f(0).b", 3),
        ("let f() = if(d2=1, 'a', 'b'+f()); f().b", 1),
        ("let f() = let r=d4; if(r=4, pool(r, f()), pool(r)); size(f())", 4 / 3),
        ("let f() = if(d4=1, 1+d4!, 1+f()); f()", 4 + 10 / 3),
        ("let f(n) = if(n=0, 1, n*f(n-1)); max(f(3), d4!)", 6 + (1 + 2 + 10 / 3) / 16),
        (f"let f(n) = if(d2=1, if(n=150, 1{'0' * 45}, 1), f(n+1)); f(0)", 1 + 1e45 / 2**151),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_endless_means(text, mean):
    assert DICE_MEAN(text) == pytest.approx(mean, rel=1e-12)


def test_an_explosion_written_out():
    assert chances(BOOM + "boom()") == pytest.approx(chances("d6!"), rel=1e-12)
    assert DICE_STDEV(BOOM + "boom()") == pytest.approx(10.64**0.5, rel=1e-13)
    assert DICE_PROB(BOOM + "boom()>300") == pytest.approx(6.0**-50, rel=1e-12)
    assert DICE_STATS(BOOM + "boom()")[-1] == ["max", "no limit"]


def test_a_branching_process():
    """Each has two children with the chance 1/5, and the trees of 2n+1 are counted by the Catalan numbers."""
    text = "let z() = if(d5=1, 1+z()+z(), 1); z()"
    expected = [comb(2 * n, n) / (n + 1) * 0.2**n * 0.8 ** (n + 1) for n in range(20)]
    assert [row[1] for row in DICE_DIST(text)[:20]] == pytest.approx(expected, rel=1e-12)
    assert [row[1] for row in DICE_DIST("let z() = 1+(d{0:4,2})#z(); z()")[:20]] == pytest.approx(expected, rel=1e-12)
    assert DICE_STDEV(text) == pytest.approx((0.64 / 0.6**3) ** 0.5, rel=1e-13)


def test_a_duel_of_many_situations():
    """Both strike at once, and each side's blows are its own."""
    text = "let f(a, b) = if(b<=0, 1, if(a<=0, 0, f(a-if(d2=1, d8, 0), b-if(d2=1, d6, 0)))); f(40, 30)"
    theirs, ours = (
        {int(k): p for k, p in chances(f"steps(s=0, s+if(d2=1, {x}, 0), s>={n})").items()}
        for x, n in [("d8", 40), ("d6", 30)]
    )
    expected = sum(p * q for k, p in ours.items() for j, q in theirs.items() if k <= j)
    assert DICE_PROB(text) == pytest.approx(expected, rel=1e-12)


def test_rules_that_call_each_other():
    rules = [["mine", "if(d6>=5, 1, theirs)"], ["theirs", "if(d6>=4, 0, mine)"]]
    assert DICE_FRACTION("mine", rules) == DICE_FRACTION("mine=1", rules) == "1/2"
    rules = [["a", "if(d2=1, 1, max(2, b))"], ["b", "if(d2=1, 3, a)"]]
    assert [row[1] for row in DICE_DIST("a", rules)] == pytest.approx([1 / 2, 1 / 6, 1 / 3], rel=1e-13)


@cache
def tournament(rounds):
    return highest(tournament(rounds - 1), tournament(rounds - 1) - d(2)) if rounds else d(12)


@cache
def second_try(n):
    return second_try(n - 1).map(lambda x: x + 1 if x > 3 else second_try(n - 1)) if n else d(6)


@cache
def cascade(n):
    return (d(3) - 1) @ cascade(n - 1) + d(2) if n else Die([0])


@cache
def each_lower(n):
    return 2 @ d(n).map(lambda x: each_lower(x - 1) + x) if n else Die([0])


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("let f(n) = if(n=0, d12, max(f(n-1), f(n-1)-d2)); f(5)", lambda: tournament(5)),
        ("let f(n) = if(n=0, d6, let x=f(n-1); if(x>3, x+1, f(n-1))); f(6)", lambda: second_try(6)),
        ("let f(n) = if(n=0, 0, (d3-1)#f(n-1)+d2); f(4)", lambda: cascade(4)),
        ("let f(n) = if(n=0, 0, times(d3-1, s=d2, s+f(n-1))); f(3)", lambda: cascade(3)),
        ("let f(n) = if(n=0, 0, sum(each(x in 2d(n), x+f(x-1)))); f(3)", lambda: each_lower(3)),
        ("let f(n) = if(n=0, pool(), pool(d8, f(n-1))kh2); f(5)", lambda: d(8).highest(5, 2)),
        ("let f(n) = if(n=0, 0, let p=6d6; count(p, 6)+f(n-1)+0*match(p)); f(4)", lambda: 24 @ (d(6) == 6)),
    ],
    ids=lambda value: str(value)[-40:] if isinstance(value, str) else "",
)
def test_against_icepool(text, die):
    assert_agrees(text, die())
    assert Fraction(DICE_FRACTION(text)) == die().mean()


@pytest.mark.parametrize(
    "text",
    [
        "let f(n) = if(n=0, 0, f(n)); f(1)",
        "let f(n) = if(n=0, 0, max(1, f(n))); f(1)",
        "let f(n) = if(n=0, 0, f(n+1)); f(1)",
        "let f(n) = if(n=0, 0, 1+f(n+d{1:2,-1:1})); f(1)",
        "let z() = 1+(d{0,1,2})#z(); z()",
        "let z() = 1+(d{0,2,2})#z(); z()",
        "let z() = if(d3=1, 0, max(z(), z())); z()",
    ],
)
def test_what_need_not_end_is_refused(text):
    assert "need not end" in refusal("#NUM!", DICE_MEAN, text)
    assert "need not end" in refusal("#NUM!", DICE_DIST, text)


@pytest.mark.parametrize("body", ["if(d2=1, 1, 2*f(n))", "if(d2=1, n, f(2*n))", "if(d2=1, 1, 2*abs(f(n)))"])
def test_an_infinite_mean_is_refused_but_its_chances_are_not(body):
    assert "infinite" in refusal("#NUM!", DICE_MEAN, f"let f(n) = {body}; f(1)")
    assert DICE_PROB(f"let f(n) = {body}; f(1)>=1024") == pytest.approx(2**-10, rel=1e-12)


def test_a_sum_that_settles_only_by_its_signs_is_refused():
    assert "infinite" in refusal("#NUM!", DICE_MEAN, "let f() = if(d2=1, 1, -3*f()); f()")


def test_other_refusals():
    assert "300 digits" in refusal("#NUM!", DICE_MEAN, "let f(n) = if(n=0, 1, n*f(n-1)); f(200)")
    assert "inside a loop" in refusal("#NUM!", DICE_MEAN, "let f() = if(d6>1, 1, times(2, s=0, max(s, f()))); f()")
    assert "situations" in refusal("#NUM!", DICE_MEAN, "let f(n) = if(n>99999999, 0, f(n*800+d800)); f(0)")
    assert "call itself" in refusal("#VALUE!", DICE_WAYS, BOOM + "boom()")
    refusal("#DIV/0!", DICE_MEAN, "let f(n) = if(d2=1, 1/n, f(n-1)); f(3)")


def generated(rng, depth, call):
    """A number that may read `x` and `t`, with `call` where a definition is called."""

    def part():
        return generated(rng, depth - 1, call)

    def plain():
        return rng.choice(["x", "t", "d2", "d3-2", "1", "0", "1/2", "max(t, d2)"])

    if not depth:
        return rng.choice([plain(), call.format(plain()), call.format(f"mod(t+{plain()}, 3)")])
    return rng.choice(
        [
            lambda: f"({part()})+({plain()})",
            lambda: f"({plain()})-({part()})",
            lambda: f"({part()})+({part()})",
            lambda: f"({part()})*({plain()})",
            lambda: f"if(({plain()})>0, {part()}, {part()})",
            lambda: f"if(d3=1, {part()}, {plain()})",
            lambda: f"if(({part()})>1, {part()}, {plain()})",
            lambda: f"(let x=d3-1; {part()})",
            lambda: f"(let x=({part()})+0; {part()})",
            lambda: f"(let p=2d3; let x=match(p); max(p)+({part()}))",
            lambda: f"(({plain()})>0 or ({part()})>1)",
            lambda: f"max({part()}, {plain()})",
            lambda: f"sum((d3-1)#({part()}))",
            lambda: f"times(2, x=0, min(2, x+({part()})))",
            lambda: call.format(f"min(1, {part()})"),
        ]
    )()


def assert_as_written_out(seed):
    depth = 1 + seed % 2
    body = generated(Random(seed), depth, "CALL{})")
    calling = f"let x=1; let f(n, t) = if(n=0, t+d2, {body.replace('CALL', 'f(n-1, ')}); f(2, d2-1)"
    steps = "".join(f"let f{n}(t) = {body.replace('CALL', f'f{n - 1}(')}; " for n in (1, 2))
    written_out = f"let x=1; let f0(t) = t+d2; {steps}f2(d2-1)"
    assert chances(calling) == pytest.approx(chances(written_out), rel=1e-12), calling
    assert DICE_FRACTION(calling) == DICE_FRACTION(written_out), calling
    assert DICE_STDEV(calling) == pytest.approx(DICE_STDEV(written_out), rel=1e-12), calling


@pytest.mark.parametrize("seed", range(60))
def test_a_generated_definition_agrees_with_itself_written_out(seed):
    assert_as_written_out(seed)


def test_a_long_game_with_many_sums_flows_as_a_grid(monkeypatch):
    steps = []
    monkeypatch.setattr(flow.Grid, "step", lambda *given, step=flow.Grid.step: steps.append(1) or step(*given))
    live, ended = {(0, 0): 1.0}, Counter()
    while sum(live.values()) > 1e-13:
        moved = Counter()
        for (place, paid), chance in live.items():
            for ahead, pays in ((place + 3, -1), (place + 8, 1), (place + 13, 0), (max(place - 1, 0), 2)):
                if ahead >= 150:
                    ended[paid + pays] += chance / 4
                else:
                    moved[ahead, paid + pays] += chance / 4
        live = {state: chance for state, chance in moved.items() if chance > 1e-20}
    roll = "let f(s) = if(s>=150, 0, let r=d4; ifs(r=1, f(s+3)-1, r=2, 1+f(s+8), r=3, f(s+13), 2+f(max(s-1,0)))); f(0)"
    found = {outcome: chance for outcome, chance, *_ in DICE_DIST(roll)}
    assert steps
    assert [found.get(paid, 0) for paid in ended] == pytest.approx(list(ended.values()), abs=1e-12)


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("let r=(a:z(),b:d4); r.a*r.a", d(2).map(lambda x: x * x)),
        ("let r=(a:z(),b:1)+(a:z()); r.a*r.a", (2 @ d(2)).map(lambda x: x * x)),
        ("each(x in 2d3, 2#z())", 4 @ d(2)),
        ("each(x in 2d3, x#z())", (2 @ d(3)) @ d(2)),
    ],
)
def test_a_call_with_no_arguments_is_no_constant(text, die):
    a_d2 = "let z() = let r=d3; if(r=3, z(), r); "
    found = {row[0]: row[1] for row in DICE_DIST(a_d2 + text)}
    assert found == pytest.approx({outcome: float(die.probability(outcome)) for outcome in die})
