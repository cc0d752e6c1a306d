import hashlib
import math
import threading
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest

import xldice
from tests.examples import read
from tests.simulate.fit import play
from xldice import DiceError
from xldice.simulate import Stream, blocks

CRAPS = "repeat(s=0, let r=2d6; if(s=0, if(r=7 or r=11,1,if(r<=3 or r=12,-1,r)), if(r=s,1,if(r=7,-1,s))), abs(s)=1)"
ROLLS = ["3d6", "5d10!kh2", "(d4)d6/2", "let p=(d3)d6; p given max(p)=6", "count(draw(5,d{1:4,0:48}),1)", CRAPS]

# People keep seeded rolls in their workbooks, so no release may change these.
# Each is the first rolls under the seed "pinned", and a digest of the first 20,000.
PINNED = {
    "d20": ([1, 15, 20, 12], "e2eb491e4818"),
    "3d6+2": ([10, 15, 10, 15], "9b8adb4fa4ae"),
    "4dF": ([3, 1, -2, 0], "8c3ae1f7a99c"),
    "d1000000": ([226433, 151079, 418344, 598917], "708841dc8aa7"),
    "300d6": ([1056, 1036, 1086, 1106], "6490318a8b23"),
    "4d6kh3": ([9, 15, 11, 13], "b73484e348be"),
    "6#4d6dl1": ([66, 67, 72, 77], "835952654cbd"),
    "2d6ro<=2": ([5, 10, 7, 12], "af556e2439bc"),
    "3d8rr1min3": ([16, 16, 19, 18], "079d24d05ada"),
    "2d6!": ([5, 10, 9, 17], "90982a3577e5"),
    "5d10!kh2": ([17, 17, 17, 17], "6c93175b1ff5"),
    "2d6!p": ([5, 10, 9, 15], "8f66b7467e57"),
    "5d10!!kh3": ([24, 24, 25, 25], "3bbe41bff74a"),
    "10d10cs>=8": ([3, 1, 3, 4], "2825ad61b95e"),
    "(d4)d6": ([2, 12, 9, 11], "2d5858c97562"),
    "d(d20)": ([1, 1, 19, 2], "060b40ffff1a"),
    "3d{0,1,1,2}": ([1, 2, 4, 3], "30b2d229245e"),
    "d{1:0.1,2:0.9}": ([1, 2, 2, 2], "8228a30b5747"),
    "d6/d4": ([1.5, 5, 1.3333333333333333, 3], "ccfc02b89288"),
    "match(6d20)": ([1, 2, 2, 1], "1148d4f584bd"),
    "run(5d6)": ([2, 1, 2, 1], "464591fc3182"),
    "wins(3d6,2d6)": ([1, 1, 0, 2], "175a1e171c67"),
    "pool(2d6,d8)kh2": ([5, 12, 7, 12], "971600f96706"),
    "draw(5,d13)": ([26, 43, 39, 31], "c84cdaa53903"),
    "if(d20>=11,2d6,d4)": ([2, 11, 4, 11], "aba2109e6a8f"),
    "d6>3 or d6>3": ([0, 1, 1, 1], "62fb1854b5b7"),
    "let p=2d6; p given max(p)=6": ([12, 10, 10, 10], "4a24ad986e17"),
    "steps(s=0,d20,s=1)": ([1, 5, 19, 9], "b75ce22f5388"),
    CRAPS: ([1, -1, -1, -1], "f3b6084c2f58"),
}


def column(roll, count, seed):
    return [outcome for [outcome] in xldice.DICE_ROLLS(roll, count, seed)]


@pytest.mark.parametrize("roll", PINNED)
def test_seeded_rolls_never_change(roll):
    first, digest = PINNED[roll]
    rolls = column(roll, 20_000, "pinned")
    assert xldice.DICE_ROLL(roll, "pinned") == first[0]
    assert rolls[: len(first)] == first
    assert hashlib.sha256(repr(rolls).encode()).hexdigest()[:12] == digest


def test_seeded_rolls_follow_from_the_raw_stream_alone():
    """The recipe in docs/simulation.md, with no help from the simulator."""
    key = int.from_bytes(hashlib.sha256(b"42").digest()[:16], "little")
    expected = []
    for block, size in enumerate([1, 16, 256]):
        words = np.random.SFC64(np.random.SeedSequence(key, spawn_key=(block,))).random_raw(size).tolist()
        lanes = [word >> shift & 0xFFFF for word in words for shift in (0, 16, 32, 48)][:size]
        assert max(lanes) < 65520
        expected += [1 + lane % 20 for lane in lanes]
    assert column("d20", 273, 42) == expected


def test_one_seed_however_it_is_typed():
    rolls = [column("d1000", 5, seed) for seed in (42, 42.0, "42", " 42 ")]
    assert rolls == [rolls[0]] * 4
    assert len({tuple(column("d1000", 5, seed)) for seed in (0, 1, -1, 0.5, "a", "A", "é")}) == 7


def test_without_a_seed_each_call_rolls_anew():
    assert column("d1000000", 5, None) != column("d1000000", 5, None)


@pytest.mark.parametrize("roll", ROLLS)
def test_a_longer_run_begins_with_the_shorter(roll):
    longest = column(roll, 6000, 3)
    for count in (1, 2, 17, 18, 273, 274, 4370):
        assert column(roll, count, 3) == longest[:count]


@pytest.mark.parametrize("roll", ROLLS)
def test_every_function_sees_the_same_rolls(roll):
    rolls = column(roll, 5000, 9)
    tally = [[outcome, count, count / 5000] for outcome, count in sorted(Counter(rolls).items())]
    assert xldice.DICE_SIM(roll, 5000, 9) == tally
    assert xldice.DICE_ESTIMATE(roll, 5000, 9)[0][0] == math.fsum(rolls) / 5000
    totals, trace = [0, *accumulate(rolls)], xldice.DICE_TRACE(roll, 5000, 9)
    assert trace == [[trial, totals[int(trial)], totals[int(trial)] / trial] for trial, *_ in trace]


@pytest.mark.parametrize("pool", ["20d20", "9d5", "14d{0.5,1,2,3}", "(d2+15)d12"])
def test_a_match_settled_by_half_of_the_dice_is_the_same_match(pool):
    sizes = play(Stream(read(f"match({pool})"), "1"), 30_000)
    for size in (2, 3):
        for comparison, holds in {">=": np.greater_equal, ">": np.greater, "=": np.equal, "<": np.less}.items():
            events = play(Stream(read(f"match({pool}){comparison}{size}"), "1"), 30_000)
            assert np.array_equal(events, holds(sizes, size))


@pytest.mark.parametrize("trials", [1, 599, 600, 601, 1199, 1_000_003])
def test_a_trace_has_evenly_spaced_rows_up_to_the_last_trial(trials):
    numbers = [trial for trial, *_ in xldice.DICE_TRACE("d6", trials, 1)]
    gaps = np.diff([0, *numbers])
    assert (len(numbers), numbers[-1]) == (min(trials, 600), trials)
    assert gaps.min() >= max(gaps.max() - 1, 1)


def test_one_more_bet_is_one_more_row_of_the_same_game():
    games = [xldice.CARNIVAL_SIM(bets, "fair") for bets in range(1, 41)]
    assert all(game == games[-1][: len(game)] for game in games)
    before, after = (xldice.CARNIVAL_SIM(bets, "fair")[-1] for bets in (300_000, 300_001))
    assert after[1] - before[1] in (-1, 1, 2, 3)


@pytest.fixture
def threads_used(monkeypatch):
    used, roll = set(), blocks.Blocks.roll
    monkeypatch.setattr(blocks.Blocks, "roll", lambda *given: used.add(threading.get_ident()) or roll(*given))
    return used


@pytest.mark.parametrize("roll", ["match(6d20)", "let p=5d6; p given max(p)=6"])
def test_threads_change_nothing(roll, monkeypatch, threads_used):
    monkeypatch.setattr(blocks, "cores", lambda: 1)
    alone = xldice.DICE_TRACE(roll, 3e6, 5)
    assert len(threads_used) == 1
    for cores in (2, 4):
        monkeypatch.setattr(blocks, "cores", lambda cores=cores: cores)
        assert xldice.DICE_TRACE(roll, 3e6, 5) == alone
    assert len(threads_used) > 1
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("xldice")]


def test_it_runs_where_no_thread_can_start(monkeypatch):
    expected, refused = xldice.DICE_TRACE("match(6d20)", 3e6, 5), []

    def as_pyodide_does(thread):
        refused.append(thread)
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(blocks, "cores", lambda: 2)
    monkeypatch.setattr(threading.Thread, "start", as_pyodide_does)
    assert xldice.DICE_TRACE("match(6d20)", 3e6, 5) == expected
    assert len(refused) == 1


def test_a_refusal_on_another_thread_reaches_the_cell(monkeypatch):
    monkeypatch.setattr(blocks, "cores", lambda: 2)
    assert xldice.DICE_ESTIMATE("if(d5000000=1,1/0,0)", 1e6, 1)[0][0] == 0
    with pytest.raises(DiceError, match="divide by zero"):
        xldice.DICE_ESTIMATE("if(d5000000=1,1/0,0)", 1e8, 1)


@pytest.mark.parametrize("roll", ROLLS)
def test_a_stream_plays_the_same_trials_in_any_portions(roll):
    stream = Stream(read(roll), "3")
    portions = [play(stream, trials) for trials in (1, 1, 0, 15, 1, 3000, 2982)]
    assert np.concatenate(portions).tolist() == column(roll, 6000, 3)
    assert stream.played == 6000


@pytest.mark.parametrize(
    ("roll", "from_faces"),
    [
        ("3d6", sum),
        ("40d6", sum),
        ("count(3d6,6)", lambda faces: faces.count(6)),
        ("4d6ro1kh3", lambda faces: sum(sorted(faces)[1:])),
        ("max(3d4!)", max),
        ("2d4!p", sum),
        ("(d4)d6", lambda faces: sum(faces[1:])),
        ("d(d20)", lambda faces: faces[1]),
        ("2#3d6", sum),
        ("draw(3,d10)", sum),
        ("if(d2=1,d4,2d8)", lambda faces: sum(faces[1:])),
        ("let p=(d3)d6; p given max(p)=6", lambda faces: sum(faces[1:])),
        ("steps(s=0,d4,s=4)", len),
    ],
)
def test_a_stream_shows_the_dice_of_its_latest_trial(roll, from_faces):
    stream = Stream(read(roll), "faces")
    assert stream.faces() == []
    for trials in (1, 1, 1, 14, 1, 40, 1, 5000, 1):
        outcome = play(stream, trials)[-1]
        assert from_faces([die.face for die in stream.faces()]) == outcome


def test_each_shown_die_says_what_kind_it_is():
    stream = Stream(read("2d6+d20"), "1")
    play(stream, 50)
    assert [die.highest for die in stream.faces()] == [6, 6, 20]
