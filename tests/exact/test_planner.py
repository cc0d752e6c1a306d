"""Named pools that are read together. The order of the `let`s, and what was asked before, must not matter."""

import math
import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import xldice
from tests import generated, oracle
from tests.exact.test_against_oracle import check
from tests.examples import refusal
from xldice import DICE_DIST, DICE_FRACTION, DICE_MEAN, DICE_PROB, DiceError, budget, exact, limits

CANCELLING = "count(a,1)>count(b,1)"
for face in (2, 3, 4, 5):
    CANCELLING = f"if(count(a,{face})>count(b,{face}),{face},{CANCELLING})"


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("let p=20d10; count(p,max(p))", 2.3013989020402503),
        ("let a=6d10; let b=6d10; wins(a,b)>wins(b,a)", 0.46068966441),
        ("let p=20d10; let m=d4; let t=d10; if(count(p,>=t)>t+m, m, count(p,1))", 2.2820380017320727),
        ("let t=d10; let m=d4; let p=20d10; if(count(p,>=t)>t+m, m, count(p,1))", 2.2820380017320727),
        (f"let a=11d6; let b=11d6; if(count(a,6)>count(b,6),5+count(a,6)-count(b,6),{CANCELLING})", 5.058234814916258),
        (
            "".join(f"let {name}=6#4d6kh3; " for name in "abcef")
            + "max(min(a),min(b),min(c),min(e),min(f))>min(max(a),max(b),max(c),max(e),max(f))",
            0.00973080546637972,
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_known_answers(text, mean):
    assert DICE_MEAN(text) == pytest.approx(mean, rel=1e-12)


def test_ties_for_the_highest_of_many_dice():
    """A die ties for the highest if none of the others is above it."""
    ties = 40 * sum(Fraction(face, 10) ** 39 for face in range(1, 11)) / 10
    assert DICE_FRACTION("let p=40d10; count(p,max(p))") == str(ties)


def test_a_fault_on_a_wrong_guess_is_no_fault():
    """Some die always shows the highest face, though none may show another that the highest could have been."""
    expected = sum(
        math.comb(12, ties) * (face - 1) ** (12 - ties) / ties for face in range(1, 11) for ties in range(1, 13)
    )
    assert DICE_MEAN("let p=12d10; 1/count(p,max(p))") == pytest.approx(expected / 10**12, rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "let n=d3-1; if(n>0, (6/n)d2, n)",
        "let a=d3; let b=d3; if(b>a and a>1, 6/(a-1), b)+a*b",
        "let p=3d3; if(max(p)>1, sum((p)kh(max(p)-2)), d2)",
        "let p=3d3; let q=(count(p,3))d3; wins(p,q)+max(q)*min(q)",
        "let p=3d3; let t=max(p)+d2-2; count(p,>=t)+t",
        "let p=3d3; 1+(let t=d3; count(p,>=t)*t)",
        "let p=3d3; if(d2=1, let t=d3; count(p,>=t)*t, max(p))",
        "let p=3d4; if(run(p)>1, let a=max(pool(p,d6)); a+(sum(p)>a), 0)",
        "let p=3d3; let a=if(match(p)>1, sum(p), min(pool(p,d4))); a*a given count(p,3)+count(p,1)<>a",
        "let p=3d3; match(p)*sum(pool(d4,pool(p,2d2),(count(p,3))d2))",
        "let p=3d3; count(pool(2d3,p),>=max(p))*match(p)",
        "let p=3d3; count(pool(2d3,p),>=d3)*match(p)",
        "let p=3d3; 2#wins(p,2d2)",
        "let p=2d3; steps(s=0, s+max(p), s>=sum(p))",
        "let a=d14; let b=a+d3; let c=b+d2; if(c>12, a*b, c-a)+(b>d2)",
        "let a=d20; if(a+d6>12, a+d4+d2, d3*a)",
        "let x=d2; let y=x+(let x=d3; x*x); let x=d2+y; x*x+y",
        "let p=4d{0.5,1,2.5}; let q=2d2; sum(p)*count(p,>=1)-wins(p,q)+max(q)",
        "let p=pool(2d4,2d{0,1,5}); count(p,>=2)*sum(p)+count(p,1)*count(p,5)",
        "let a=3d3; let b=3d3; if(count(a,1)>count(b,1),1,if(count(a,2)>count(b,2),2,count(a,3)*count(b,3)))",
    ],
)
def test_dependent_readings(text):
    check(text)


def test_a_pool_of_few_hands_is_listed_if_its_walk_is_too_big():
    """The largest set is the commoner face. A d12 that explodes has a mean of 6.5 times 12/11."""
    alike = sum(math.comb(40, high) * 999 ** (40 - high) * max(high, 40 - high) for high in range(41)) / 1000**40
    found = DICE_MEAN("let p=40d{1:999,500:1}; match(p)+sum(pool(20d12!!,p)dl0)")
    assert found == pytest.approx(alike + 40 * 1.499 + 20 * 6.5 * 12 / 11, rel=1e-12)


def test_fresh_dice_in_a_tally_stay_out_of_a_named_pool_s_walk():
    """Five dice have a largest set of 925/432. A d3 that explodes ends on a 1 half the time."""
    found = DICE_MEAN("let p=5d6; match(p)+sum(pool(200d100,p))")
    assert found == pytest.approx(925 / 432 + 200 * 50.5 + 5 * 3.5, rel=1e-12)
    assert DICE_FRACTION("let p=2d3; count(pool(2d3!,p),1)*match(p)") == str(Fraction(4, 3) + Fraction(8, 9))


def test_a_fault_is_found_wherever_its_name_is_read():
    assert "zero" in refusal("#DIV/0!", DICE_MEAN, "let a=d6; let x=1/(a-1); if(a>1, x*x, 0)")
    assert "whole faces" in refusal("#VALUE!", DICE_MEAN, "let p=60d{1,1.5,2..20}; run(p)+max(p)")


def outcome(text, allowed):
    """The answer or the refusal, and the work that was charged."""
    with budget.Budget(allowed) as spent:
        try:
            return xldice.DICE_DIST(text), pytest.approx(allowed - spent.left)
        except DiceError as error:
            return error.code, None


@settings(max_examples=25)
@given(generated.named_pools(), st.randoms(use_true_random=False))
def test_generated_pools_agree_with_enumeration_in_any_order(parts, random):
    first, dependent, body = parts
    texts = ["".join([*lets, *dependent, body]) for lets in (first, random.sample(first, len(first)))]
    try:
        check(texts[1])
    except oracle.TooSlowError:
        reject()
    exact.KEPT.clear()
    cold, work = outcome(texts[0], limits.EXACT_WORK)
    assert outcome(texts[0], limits.EXACT_WORK) == (cold, work)
    assert outcome(texts[1], limits.EXACT_WORK)[0] == cold
    for share in (0.7, 1.5) if work is not None else ():
        warm = [outcome(text, work.expected * share)[0] for text in texts]
        exact.KEPT.clear()
        assert warm == [outcome(texts[0], work.expected * share)[0]] * 2


def test_a_refusal_leaves_nothing_that_lets_the_next_call_pass():
    text = "max(wins(12d20,12d20),wins(12d20,11d20),wins(11d20,12d20))"
    work = outcome(text, limits.EXACT_WORK)[1].expected
    exact.KEPT.clear()
    assert [outcome(text, work * 0.8)[0] for _ in range(4)] == ["#NUM!"] * 4


def test_a_session_changes_no_later_answer():
    def answer():
        exact.KEPT.clear()
        return xldice.DICE_SESSION("d{1:18,-1:19}", 150), DICE_PROB("100d6>=360")

    before = answer()
    for rounds in range(300, 330):
        xldice.DICE_SESSION("d{2:1,1:17,-1:19}", rounds)
    assert answer() == before


def test_the_recursion_limit_is_left_alone():
    program = (
        "import sys; usual = sys.getrecursionlimit(); import xldice; assert sys.getrecursionlimit() == usual;"
        "assert xldice.DICE_MEAN('max(1,' * 99 + 'd2' + ')' * 99) == 1.5; assert sys.getrecursionlimit() == usual"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_name_in_several_terms_that_are_all_subtracted():
    assert DICE_DIST("let x=d2; d2-x-x*x") == DICE_DIST("d2-d{2,6}")


def test_a_field_of_a_loop_that_reads_a_name():
    assert DICE_MEAN("(let n=d2; times(n, x='hit', n*x)).hit") == 2.5
    assert DICE_PROB("times(d2, x='hit', 2*x).hit=4") == 0.5
