"""The methods that take over after the pinned trials. Expected values are listings, closed forms or exact odds."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings

import xldice
from tests.examples import read, refusal
from tests.generated import rolls
from tests.language.generator import Generated
from tests.language.judging import check_simulated, judged
from tests.simulate.fit import UNLIKELY, against_exact, by_outcome, p_value, play, tally
from tests.simulate.test_language import BOOST, KNOWN, binomial, geometric, listing
from tests.simulate.test_seeds import CRAPS
from xldice import DiceError, limits
from xldice.simulate import Stream, Sums, Tally, Values, blocks, rounds, scope, sizes, step_tables
from xldice.simulate.arrays import looked_up
from xldice.simulate.bits import LaterBits

ATTACK = "let a=2d20kh; if(a=20, 4d6+4, if(a>1 and a+7>=15, 2d6+4, 0))"
SLAIN = "times(3, s=(dead:0,hp:2), let x=if(d2=1,d3,0); if(x>=s.hp,(dead:s.dead+1,hp:2),s-(hp:x))).dead"
FIRST_LATER = 2**19
"""No pinned block reaches this trial."""


@pytest.fixture
def at_once(monkeypatch):
    """The later methods from the first trial on, however few the trials."""
    monkeypatch.setattr(sizes, "PINNED_TRIALS", 0)
    monkeypatch.setattr(scope, "LEAST_QUICK_TRIALS", 8)


@pytest.fixture
def used(monkeypatch):
    """The names of the later methods that have run."""
    names = set()

    def spy(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: names.add(name) or method(*given))

    for owner, name in ((rounds, "total"), (step_tables.Table, "after"), (step_tables.Table, "until_stopped")):
        spy(owner, name)
    return names


def attack():
    chances = Counter()
    for best in range(1, 21):
        dice = 4 if best == 20 else 2 if best >= 8 else 0
        for damage, chance in listing([6] * dice, lambda *own: sum(own) + 4 * bool(own)).items():
            chances[damage] += chance * (2 * best - 1) / 400
    return chances


def exploding_successes(dice):
    one = [0.7] + [0.2 * 0.1 ** (k - 1) + 0.7 * 0.1**k for k in range(1, 30)]
    chances = [1]
    for _ in range(dice):
        chances = np.convolve(chances, one)
    return dict(enumerate(chances))


def slain(*dice):
    dead, wounds = 0, 2
    for hit, damage in zip(dice[::2], dice[1::2], strict=True):
        wounds -= damage * (hit == 1)
        dead, wounds = (dead + 1, 2) if wounds <= 0 else (dead, wounds)
    return dead


GAMES = {
    ATTACK: (attack(), None),
    "count(8d10!,>=8)": (exploding_successes(8), "total"),
    CRAPS: ({-1: 251 / 495, 1: 244 / 495}, "until_stopped"),
    SLAIN: (listing([2, 3] * 3, slain), "after"),
    f"let r=3{BOOST}; r.hit>1 and r.surge>0": (
        listing([4] * 3, lambda *dice: int(dice.count(2) + 2 * dice.count(3) > 1 and max(dice) >= 3)),
        None,
    ),
}


@pytest.mark.parametrize("roll", GAMES)
def test_the_trials_after_the_pinned_ones_fit(roll, used):
    chances, method = GAMES[roll]
    stream, later = Stream(read(roll), "1"), Tally(read(roll))
    stream.feed(limits.RESULT_ROWS, len)
    assert not used
    stream.feed(FIRST_LATER, len)
    stream.feed(2_000_000, later.add)
    assert used == ({method} if method else set())
    assert p_value(dict(later.rows()), chances) > UNLIKELY


def test_every_trial_that_can_be_listed_is_pinned():
    assert sizes.PINNED_TRIALS >= limits.RESULT_ROWS


@pytest.mark.parametrize("roll", ["if(d2=1,d6!,0)", "let p=2d6!; p given p>7"])
def test_the_last_pinned_trial_is_as_if_no_method_took_over(roll, monkeypatch):
    listed = play(Stream(read(roll), "1"), limits.RESULT_ROWS)
    monkeypatch.setattr(sizes, "PINNED_TRIALS", 10**9)
    assert np.array_equal(play(Stream(read(roll), "1"), limits.RESULT_ROWS), listed)


@pytest.mark.parametrize("roll", [ATTACK, "let p=count(8d10!,>=8); p given p>1", "steps(s=0,d3,s=1)"])
def test_cores_and_portions_change_nothing(roll, monkeypatch):
    monkeypatch.setattr(blocks, "cores", lambda: 1)
    stream = Stream(read(roll), "5")
    alone = np.concatenate([play(stream, trials) for trials in (199_999, 2, 700_000, 1_599_999)])
    monkeypatch.setattr(blocks, "cores", lambda: 4)
    assert np.array_equal(play(Stream(read(roll), "5"), 2_500_000), alone)


@pytest.mark.parametrize("faces", [1, 2, 3, 6, 8, 10, 20, 100, 127, 128, 256, 1296, 2**15 - 1, 2**15, 10**6, 3 * 2**60])
def test_later_dice_are_fair_alone_and_beside_those_of_their_lane(faces):
    dice = LaterBits(1, faces).dice(faces, 240_000, 1).astype(np.int64) - 1
    assert 0 <= dice.min() <= dice.max() < faces
    bins = min(faces, 4096)
    chances = {at: len(range(at, faces, bins)) / faces for at in range(bins)}
    assert p_value(dict(enumerate(np.bincount(dice % bins).tolist())), chances) > UNLIKELY
    high, half = (dice < faces // 2).astype(int), faces // 2 / faces
    for in_a_lane in (2, 3, 4, 5):
        apart = dice.size // in_a_lane
        pairs = Counter((high[:apart] + high[apart : 2 * apart]).tolist())
        assert p_value(pairs, {k: chance for k, chance in binomial(2, half).items() if chance}) > UNLIKELY


IN_ROUNDS = [
    *["3d6!", "2d6!p", "2d6!!", "3d8!(>=7)", "d4!1", "2d6ro1!", "2d6rr2min3!", "3d{-5,0,1,9}!", "3d4!pcs3", "(d5-1)d4"],
    *["(d12)d6", "(d40)d6!", "(d3)d6!p", "(d3)d(d2+3)!", "count((d6)d6!,>=5)", "size((d3)d4!)"],
    # These pass the ends of 8 and 16 bits.
    *[
        "2d63!(>=48)",
        "d127!(>=96)",
        "(d2+126)d4!",
        "(d3+125)d4!1",
        "d{1:3,32767}!",
        "(d3)d{-128,0:2,127}!",
        "count(100d4!,>0)",
    ],
]
BY_TABLE = [
    *["steps(s=0,d20,s=1)", "steps(hp=8,hp-if(d27<=10,d6,0),hp<=0)", "let goal=d6; steps(s=d6,d8,s=goal)"],
    *["repeat(s=7,s+2*d2-3,s=0 or s=40)", "repeat(s=d20,s+2d4kh,s>=10)", "times(13,s=0,mod(s*2+d3,7))"],
    *["times(4,s=d2,s*d3)", "repeat(s=120,s+d6,s>130)", "times(3,s=100,s*d{-7,1,9})", "repeat(s=0,d{-128,0,127},s<>0)"],
    *["repeat(s=(a:0),s+if(d3=1,(b:1),(a:1)),s.a=3 or s.b=2)", f"repeat(s=(hit:0),(hit:s.hit+2{BOOST}.hit),s.hit>4)"],
    *["if(d3=1,0,steps(s=0,d4,s=1))", "3#steps(s=0,d4,s=1)", "repeat(s=1,s+max(let p=3d3; only(p,<3)),s>5)"],
]
WITHOUT_A_TABLE = [
    *["repeat(s=0,s+1,d6=6)", "steps(s=20,d(s),s=1)", "repeat(s=0,s+d3/2,s>2)", "times(d3,s=1,s*d2)"],
    *["repeat(s=2*d2,s+12//(s-3)//(s-3)+d2,s>3)", "repeat(s=0,s+d4!,s>5)", "repeat(s='go',if(d2=1,'go',1),s<>'go')"],
    *["3d4!!cs>=5", "d6!(>=2)", "2d{0.5,1,2}!", "explode(2d4,4,1)"],
]
BRANCHES = [
    *[
        "if(d50=1,8d6,d4)",
        "if(d50>1,d4,8d6)",
        "if(d2=1,127,-128)",
        "if(d2=1,d100+27,-d100-28)",
        "if(d2=1,2d20kh//3,d4)",
    ],
    *[
        "let x=d3-1; if(x=0,7,6//x)",
        "let x=d3-1; x=0 or 6/x>3",
        "d6>2 and d3-1 and 8d6>28",
        "let x=d2; x=1 and if(x=1,d2-1,'a')",
    ],
    *["let x=d2; if(x=1,d4/2,x*x*d4)", "let p=3d6; if(p>9,(p)kh2,min(p)) given p<17", "if(d9=1,(a:d4),(b:d2))"],
]


@pytest.mark.parametrize("roll", IN_ROUNDS + BY_TABLE + WITHOUT_A_TABLE + BRANCHES)
def test_chosen_rolls_fit(roll, at_once, used):
    assert against_exact(roll, 20_000) > UNLIKELY
    assert ("total" in used) == (roll in IN_ROUNDS or "d4!," in roll)
    assert bool(used - {"total"}) == (roll in BY_TABLE)


@pytest.mark.parametrize("roll", [roll for roll in KNOWN if re.search(r"if\(|times|!", roll) and "d30" not in roll])
def test_known_chances(roll, at_once):
    assert p_value(tally(roll, 4000), KNOWN[roll]) > UNLIKELY


@settings(max_examples=40)
@given(rolls(endless=True))
def test_generated_rolls_fit(roll):
    try:
        chances = by_outcome(xldice.DICE_DIST(roll))
    except DiceError:
        assume(False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sizes, "PINNED_TRIALS", 0)
        patch.setattr(scope, "LEAST_QUICK_TRIALS", 8)
        assert p_value(tally(roll, 4000), chances) > UNLIKELY


def test_generated_programs_fit_their_listed_meaning(at_once):
    assert sum(judged(Generated(seed, depth=2, patience=1_000), [check_simulated]) for seed in range(40)) > 20


def test_the_trials_that_outlast_the_table_go_on_without_it(at_once, monkeypatch):
    monkeypatch.setattr(step_tables, "_STRAGGLERS", 10**9)
    monkeypatch.setattr(step_tables, "_LEAST_LOOKUPS_TOGETHER", 1)
    assert p_value(tally("steps(s=0,d8,s=1)-1", 20_000), geometric(1 / 8)) > UNLIKELY
    assert p_value(tally(CRAPS, 20_000), GAMES[CRAPS][0]) > UNLIKELY


def test_a_rare_trap_is_refused(at_once, monkeypatch):
    monkeypatch.setattr(limits, "LOOP_STEPS", 5000)
    assert "does not end" in refusal("#NUM!", xldice.DICE_SIM, "repeat(s=0,if(s=1,1,d1000),s>1)", 50_000, 1)


@pytest.mark.parametrize(
    ("roll", "from_faces"),
    [
        ("3d4!", sum),
        ("2d4!p", sum),
        ("(d4)d6", lambda faces: sum(faces[1:])),
        ("if(d9=1,4d6,if(d2=1,d4,0))", lambda faces: sum(faces[1:] if faces[0] == 1 else faces[2:])),
        ("d2=1 and d2=1", lambda faces: (len(faces) == 3 - faces[0]) * 1.0 - (faces != [1, 1])),
        ("steps(s=0,d4,s=4)", lambda faces: faces.index(4) + 1 if faces.count(4) == 1 == faces[-1] - 3 else None),
        ("repeat(s=0,s+if(d2=1,d1,0)*2,s>=4)", lambda faces: faces.count(1)),
        ("times(7,s=0,mod(2*s+d3,1000))", lambda faces: sum(die << 6 - at for at, die in enumerate(faces))),
    ],
)
def test_the_tray_shows_just_the_dice_that_count(roll, from_faces, at_once):
    stream = Stream(read(roll), "faces")
    play(stream, 300)
    for _ in range(64):
        [outcome] = play(stream, 1)
        assert from_faces([die.face for die in stream.faces()]) == outcome


@pytest.mark.parametrize("largest", [1, 11, 12, 31, 127, 128, 181, 182, 32767, 32768, 46341, 10**6])
@pytest.mark.parametrize("sign", [1, -1])
def test_sums_never_overflow(largest, sign):
    sums, size = Sums(), 70_001
    sums.add(Values(np.full(size, sign * largest, np.min_scalar_type(-largest - 1)), -largest, largest))
    assert sums.so_far == (size, sign * largest * size, largest**2 * size)


def test_a_lookup_by_comparisons_survives_differences_that_wrap():
    table = Values(np.array([-127, -127, 127, -100], np.int8), -127, 127)
    assert looked_up(table, np.array([3, 2, 1, 0] * 10_000, np.int8)).outcomes() == [-100, 127, -127, -127] * 10_000


def test_a_long_run_is_not_judged_by_its_slower_start():
    """At the pace of its pinned trials, it would need several times this much work."""
    stream = Stream(read(CRAPS), "1", limits.SECOND / 2)
    stream.feed(10**7, len)
    assert stream.played == 10**7
    with pytest.raises(DiceError, match="too much work"):
        stream.feed(10**12, len)
    assert stream.played < 3 * 10**7
