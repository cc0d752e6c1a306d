import threading
import time
from itertools import pairwise
from types import SimpleNamespace

import pytest

import xldice
from tests.live.waiting import until
from xldice import simulate
from xldice.live import bet, moments_process, session


@pytest.fixture
def started():
    sessions = []

    def start(roll=None, seed="7"):
        sessions.append(session.Session(bet.on_roll(roll) if roll else bet.carnival(), seed))
        return sessions[-1]

    yield start
    for each in sessions:
        each.close()


def states(playing):
    """Every state until it is idle."""
    seen = []
    until(lambda: playing.is_idle, lambda: seen.append(playing.poll()))
    return [state for state in seen if state]


@pytest.mark.parametrize(("speed", "step"), [(-1, 1), (0, 1), (1, 1), (7, 7)])
def test_the_speed_is_the_bets_between_redraws(started, speed, step):
    playing = started()
    playing.set_speed(speed)
    playing.start()
    seen = {0}
    until(lambda: len(seen) > 5, lambda: (state := playing.poll()) and seen.add(state.standing.bets))
    assert {later - earlier for earlier, later in pairwise(sorted(seen))} == {step}


def test_below_zero_the_speed_is_a_delay_in_hundredths_of_a_second(started, monkeypatch):
    clock, latest = SimpleNamespace(now=0.0), SimpleNamespace(bets=0)
    monkeypatch.setattr(session, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    playing = started()

    def look():
        if state := playing.poll():
            latest.bets = state.standing.bets

    playing.set_speed(-3)
    playing.start()
    for bets in 1, 2, 3:
        until(lambda bets=bets: latest.bets >= bets, look)
        clock.now += 0.029
        time.sleep(0.05)
        look()
        assert latest.bets == bets
        clock.now += 0.002


def test_a_stop_keeps_the_goal(started):
    playing = started()
    playing.start(3_000_000)
    playing.stop()
    assert states(playing)[-1].standing.bets < 3_000_000
    playing.start()
    last = states(playing)[-1]
    assert [last.standing.bets, last.standing.earnings] == xldice.CARNIVAL_SIM(3_000_000, 7)[-1][:2]


def test_no_order_waits_for_a_slow_bet(started, monkeypatch):
    rolling, finish, feed = threading.Event(), threading.Event(), simulate.Stream.feed

    def slow(*arguments):
        rolling.set()
        finish.wait(60)
        feed(*arguments)

    monkeypatch.setattr(simulate.Stream, "feed", slow)
    playing = started()
    playing.one_bet()
    until(rolling.is_set, playing.poll)
    playing.set_speed(3)
    playing.clear()
    assert playing.poll().speed == 3
    assert not playing.is_idle
    finish.set()
    assert all(state.standing.bets == 0 for state in states(playing))


def test_a_slow_exact_answer_arrives_while_the_bets_go_on(started, monkeypatch):
    finish, answer = threading.Event(), moments_process.MomentsProcess.answer
    monkeypatch.setattr(session, "_WORK_BEFORE_OPENING", 0)
    monkeypatch.setattr(moments_process.MomentsProcess, "answer", lambda self: finish.wait(60) and answer(self))
    playing, seen = started("4d6kh3 − 12"), []
    playing.one_bet()
    until(lambda: seen and seen[-1].standing.bets, lambda: (state := playing.poll()) and seen.append(state))
    assert (seen[-1].moments.mean, seen[-1].moments.note) == (None, "working it out…")
    finish.set()
    found = states(playing)[-1].moments
    assert (found.mean, found.note) == (pytest.approx(15869 / 1296 - 12), "317/1296")


@pytest.mark.parametrize(
    ("roll", "closed", "note"), [("6/(d6-1)", False, "none: it can give #DIV/0!"), ("4d6kh3", True, "out of reach")]
)
def test_a_slow_exact_answer_may_never_come(started, monkeypatch, roll, closed, note):
    monkeypatch.setattr(session, "exact_moments", lambda roll, work: bet.Moments(note="out of reach", final=False))
    if closed:
        # The answer cannot come before the roll is sent, so the session is sure to be closed first.
        sent, answer = threading.Event(), moments_process.MomentsProcess.answer
        monkeypatch.setattr(moments_process.MomentsProcess, "answer", lambda self: sent.wait(60) and answer(self))
    playing = started(roll)
    if closed:
        playing.close()
        sent.set()
    found = states(playing)[-1].moments
    assert (found.mean, found.note) == (None, note)


def test_a_fault_on_the_rolling_thread_is_shown(started, monkeypatch):
    monkeypatch.setattr(simulate.Stream, "feed", lambda *_: 1 / 0)
    playing = started()
    playing.start()
    assert "please report it: ZeroDivisionError" in states(playing)[-1].refusal
