"""`times`, and loops whose state is a record or a pool."""

from fractions import Fraction
from math import comb

import pytest
from icepool import Die, d

from tests.examples import refusal
from xldice import DICE_DIST, DICE_FRACTION, DICE_MEAN, DICE_PROB, DICE_STDEV, DICE_WAYS


def chances(text):
    return {row[0]: row[1] for row in DICE_DIST(text)}


def assert_agrees(text, die):
    expected = {outcome: float(die.probability(outcome)) for outcome in die.outcomes() if die.quantity(outcome)}
    assert chances(text) == pytest.approx(expected, rel=1e-12, abs=0)


def test_sixty_attacks_into_twenty_models():
    def attack(state, damage):
        dead, wounds = state
        return state if dead == 20 else (dead + 1, 3) if damage >= wounds else (dead, wounds - damage)

    unit, damage = Die([(0, 3)]), Die({0: 30, **dict.fromkeys(range(1, 7), 4)})
    for _ in range(60):
        unit = unit.map(attack, damage, star=False)
    text = (
        "times(60, s=(dead:0, hp:3), if(s.dead=20, s, let x=if(d6>=3 and d6>=3, d6, 0); "
        "if(x>=s.hp, (dead:s.dead+1, hp:3), (dead:s.dead, hp:s.hp-x)))).dead"
    )
    assert_agrees(text, unit.marginals[0])
    assert Fraction(DICE_FRACTION(text)) == unit.marginals[0].mean()


def test_a_million_steps_come_to_the_steady_state():
    """Each state of this walk is half as likely as the one below."""
    found = chances("times(1000000, s=0, max(0, min(9, s+d{1:1,-1:2})))")
    assert found == pytest.approx({state: 2 ** (9 - state) / 1023 for state in range(10)}, rel=1e-13)
    assert chances("times(1000000, s=0, mod(s+1, 7))") == {1: 1}
    assert DICE_PROB("times(1000, s=1, s and d2=1)") == pytest.approx(2.0**-1000, rel=1e-12)


def test_a_million_steps_through_endless_states_are_refused():
    assert "too much work" in refusal("#NUM!", DICE_MEAN, "times(1000000, s=0, max(0, s+d3-2))")


def test_steps_that_only_add_need_no_states():
    assert DICE_FRACTION("times(1000000, s=2, s+d6)") == "3500002"
    assert DICE_STDEV("times(1200, s=2, s+d6)") == pytest.approx(3500**0.5, rel=1e-13)


def test_a_rolled_count():
    assert_agrees("times(d30-1, s=0, max(s, d8))", (d(30) - 1).map(lambda n: d(8).highest(n, 1) if n else 0))
    assert DICE_FRACTION("let n=d4; times(n, s=1, s*d2)-n") == str(
        sum(Fraction(3, 2) ** n - n for n in (1, 2, 3, 4)) / 4
    )


def test_an_endless_count():
    # The count is k with the chance 3/4 of 4 to the -k.
    assert DICE_MEAN("times(steps(t=0, 0, d4>1), s=1, s*2)") == pytest.approx(1.5, rel=1e-12)
    assert "infinite" in refusal("#NUM!", DICE_MEAN, "times(d6!, s=1, s*2)")


@pytest.mark.parametrize("step", ["s+d6", "s*d6"])
def test_a_count_must_be_whole(step):
    assert "number of steps" in refusal("#NUM!", DICE_MEAN, f"times(d2-2, s=1, {step})")
    assert "number of steps" in refusal("#VALUE!", DICE_MEAN, f"times(d2/2, s=1, {step})")


def test_only_the_steps_that_are_taken_can_fail():
    assert DICE_MEAN("times(2, s=2, s-1+0/s)") == 0
    refusal("#DIV/0!", DICE_MEAN, "times(3, s=2, s-1+0/s)")


@pytest.mark.parametrize(
    ("step", "rolls", "moved"),
    [
        (
            "min(s+if(d6>=3, d3, 0), s//3*3+3, 9)",
            [d(6), d(3)],
            lambda s, x, y: min(s + y * (x >= 3), s // 3 * 3 + 3, 9),
        ),
        ("if(d6>s, min(s+d2, 5), s-1)", [d(6), d(2)], lambda s, x, y: min(s + y, 5) if x > s else s - 1),
        ("let x=d3; let s=s+x; mod(s*d2+x, 7)", [d(3), d(2)], lambda s, x, y: ((s + x) * y + x) % 7),
        ("(s+d200)//150", [d(200)], lambda s, x: (s + x) // 150),
        ("mod(s+5d6, 4)", [5 @ d(6)], lambda s, x: (s + x) % 4),
        ("count(pool(s, d4, 2), >=d3)", [d(4), d(3)], lambda s, x, y: (s >= y) + (x >= y) + (y <= 2)),
        ("if(s>9, 1/(d2-1), mod(s+d2, 3))", [d(2)], lambda s, x: (s + x) % 3),
    ],
)
def test_steps_that_are_formulas_of_a_few_rolls(step, rolls, moved):
    assert_agrees(f"times(6, s=0, {step})", Die([0]).map(moved, *rolls, repeat=6))


def test_counts_that_share_their_first_states():
    for count in (7, 5, 4, 6):
        walk = Die([0]).map(lambda s, x: max(0, s + x - 2), d(4), repeat=count)
        assert_agrees(f"times({count}, s=0, max(0, s+d4-2))", walk)


def test_a_long_run_through_many_states():
    """Every state is as likely as any other in the end."""
    assert chances("times(2000, s=0, mod(3*s+d20, 701))") == pytest.approx(dict.fromkeys(range(701), 1 / 701))


def test_a_pool_as_the_state():
    assert_agrees("times(4, s=pool(), pool(s, d6)kh2)", d(6).highest(4, 2))
    assert DICE_FRACTION("steps(s=pool(), unique(pool(s, d4)), size(s)=4)") == "25/3"
    assert DICE_MEAN("size(repeat(s=pool(), pool(s, 1), d4=1))") == pytest.approx(3, rel=1e-12)


def test_a_record_as_the_state():
    race = "repeat(s=(a:0), s+d{'a':2,'b':1}, s.a=3 or s.b=3).a=3"
    assert Fraction(DICE_FRACTION(race)) == sum(comb(5, k) * Fraction(2**k, 243) for k in (3, 4, 5))
    assert DICE_MEAN("repeat(s=(a:0), s+d{'a','b'}, s.a=3).b") == pytest.approx(3, rel=1e-12)
    assert "infinite" in refusal("#NUM!", DICE_MEAN, "repeat(s=(a:2), 2*s, d2=1).a")


def test_ways():
    assert [row[:2] for row in DICE_WAYS("times(2, s=0, max(s, d3))")] == [[1, 1], [2, 3], [3, 5]]
