"""What the window's controls do. The dice roll on another thread, so that no speed and no roll can freeze it."""

import secrets
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from xldice import limits
from xldice.errors import DiceError
from xldice.live import speed as speeds
from xldice.live.bet import Bet, Moments, exact_moments
from xldice.live.moments_process import MomentsProcess
from xldice.live.run import Run, Standing

_MOST_SECONDS_BETWEEN_UPDATES = 0.2
# The exact answer gets this much work before the window opens, and the rest while it plays.
_WORK_BEFORE_OPENING = limits.SECOND / 4


class State(NamedTuple):
    """All that the window draws."""

    standing: Standing
    moments: Moments
    running: bool
    speed: int
    rate: float | None
    refusal: str
    """Why this run cannot go on, if it cannot."""


class _Turn(NamedTuple):
    """The bets to make between two redraws."""

    run: Run
    bets: int
    command: int | None
    """How many commands had been given when it began. `None` for a single bet, which is never interrupted."""


class _Interrupted(Exception):
    """The user gave another command during a turn."""


class Session:
    """The window's model. Its commands return at once, and the window calls `poll` often to see what they did."""

    def __init__(self, bet: Bet, seed: str | None = None) -> None:
        self.bet, self._seed = bet, seed
        self._lock = threading.Condition()
        self._moments = exact_moments(bet.roll, _WORK_BEFORE_OPENING)
        self._speed, self._command = speeds.DEFAULT, 0
        self._closed = self._playing = self._changed = False
        self._latest_turn = 0.0
        self.clear()
        threading.Thread(target=self._play, name="xldice bets", daemon=True).start()
        self._process = None if self._moments.final else MomentsProcess(bet.text)
        if self._process:
            so_far = self._moments
            if self._moments.mean is None:
                self._moments = Moments(note="working it out…", final=False)
            threading.Thread(target=self._await_moments, args=(self._process, so_far), daemon=True).start()

    def clear(self) -> None:
        """Stops, and goes back to no bets. A seed that was given plays the same game again."""
        with self._lock:
            self._run = Run(self.bet.roll, str(secrets.randbelow(10**9)) if self._seed is None else self._seed)
            self._standing, self._rate, self._refusal = self._run.standing(), speeds.Rate(), ""
            self._running, self._single_bets, self._goal, self._drawn = False, 0, 0, True
            self._note_command()

    def start(self, goal: int | None = None) -> None:
        """Runs until stopped, or until `goal` bets have been made. A goal outlasts a stop."""
        with self._lock:
            if goal:
                self._goal, self._speed = goal, speeds.to_reach(goal)
            self._running, self._latest_turn = not self._refusal, float("-inf")
            self._note_command()

    def stop(self) -> None:
        with self._lock:
            self._running = False
            self._note_command()

    def start_or_stop(self) -> None:
        with self._lock:
            if self._running:
                self.stop()
            else:
                self.start()

    def one_bet(self) -> None:
        with self._lock:
            if not self._refusal:
                self._single_bets += 1
            self.stop()

    def set_speed(self, speed: int) -> None:
        with self._lock:
            self._speed = speed
            self._note_command()

    def close(self) -> None:
        if self._process:
            self._process.abandon()
        with self._lock:
            self._closed = True
            self._note_command()

    def poll(self) -> State | None:
        """The state, if it has changed since the last call. A run waits for this call before it plays on."""
        with self._lock:
            if not self._changed:
                return None
            self._changed, self._drawn = False, True
            self._lock.notify()
            return State(
                self._standing, self._moments, self._running, self._speed, self._rate.per_second, self._refusal
            )

    @property
    def is_idle(self) -> bool:
        """Whether the state will stay as it is until the next command."""
        with self._lock:
            return self._moments.final and not (self._running or self._single_bets or self._playing or self._changed)

    def _note_command(self) -> None:
        """Wakes the thread that plays, and interrupts its turn. The lock must be held."""
        self._command += 1
        self._changed = True
        self._rate.restart()
        self._lock.notify()

    def _next_turn(self) -> _Turn | None:
        """Waits until there are bets to make and the last ones have been drawn. Gives `None` once closed."""
        with self._lock:
            self._playing = False
            while not self._closed:
                if self._drawn and self._single_bets:
                    self._single_bets -= 1
                    self._playing = True
                    return _Turn(self._run, 1, None)
                delay = self._latest_turn + speeds.delay(self._speed) - time.perf_counter()
                if self._drawn and self._running and delay <= 0:
                    bets, to_goal = speeds.bets_between_redraws(self._speed), self._goal - self._run.bets
                    self._playing = True
                    return _Turn(self._run, min(bets, to_goal) if to_goal > 0 else bets, self._command)
                self._lock.wait(delay if delay > 0 else None)
            return None

    def _play(self) -> None:
        """The loop of the thread that plays."""
        while turn := self._next_turn():
            try:
                self._play_turn(turn)
            except DiceError as error:
                self._refuse(turn.run, f"{error.code} {error}")
            except Exception as fault:
                self._refuse(turn.run, f"a fault in xldice, please report it: {type(fault).__name__}: {fault}")

    def _play_turn(self, turn: _Turn) -> None:
        published = time.perf_counter()

        def between() -> None:
            nonlocal published
            if turn.command != self._command:
                raise _Interrupted
            if time.perf_counter() - published > _MOST_SECONDS_BETWEEN_UPDATES:
                self._publish(turn)
                published = time.perf_counter()

        try:
            with suppress(_Interrupted):
                turn.run.play(turn.bets, between)
        finally:
            self._publish(turn)

    def _publish(self, turn: _Turn) -> None:
        """Makes the run's standing the one to draw, unless the run has been cleared since."""
        standing = turn.run.standing()
        with self._lock:
            if turn.run is not self._run:
                return
            self._standing, self._changed, self._drawn, self._latest_turn = standing, True, False, time.perf_counter()
            if turn.command == self._command:
                self._rate.mark(self._latest_turn, standing.bets)
            if self._goal and standing.bets >= self._goal:
                self._running, self._goal = False, 0

    def _refuse(self, run: Run, reason: str) -> None:
        """Ends the run, and keeps the reason to show."""
        with self._lock:
            if run is self._run:
                self._refusal, self._single_bets = reason, 0
                self.stop()

    def _await_moments(self, process: MomentsProcess, so_far: Moments) -> None:
        found = process.answer() or so_far
        with self._lock:
            self._moments, self._changed = found._replace(final=True), True
