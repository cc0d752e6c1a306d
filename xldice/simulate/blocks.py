"""A run is a row of blocks. Each has bits of its own, so it rolls the same on any thread and in any order."""

import os
import sys
from collections import deque
from collections.abc import Generator, Iterable
from contextvars import Context
from itertools import islice
from typing import NamedTuple

import numpy as np

from xldice.core import tree
from xldice.core.choices import Player
from xldice.core.tree import Node

# Importing a module of nodes registers them with `rolling`.
from xldice.simulate import bits, branches, calls, choices, dice_nodes, loops, pool_nodes, rolling  # noqa: F401
from xldice.simulate.arrays import Array, Values, where
from xldice.simulate.scope import Scope, Shown, Tray
from xldice.simulate.survey import Survey
from xldice.simulate.work import CALL, Meter, spend

# More threads than this only queue for the interpreter, and each holds a block's memory.
_MOST_THREADS = 4


class Block(NamedTuple):
    """The result of rolling one block. `shown` has the dice of each watched trial."""

    number: int
    size: int
    is_pinned: bool
    outcomes: Values
    """Fewer than `size` if `given` turned some trials away."""
    accepted: Array | None
    """Under `given`, which trials gave the outcomes."""
    meter: Meter
    shown: dict[int, list[Shown]]


class Blocks:
    """Rolls any block of one run, by its number."""

    def __init__(self, roll: Node, seed: str | None, player: Player | None) -> None:
        self._roll, self._key = roll, bits.key(seed)
        self._survey = Survey(roll)
        self._player = player
        self._conditioned = tree.is_conditioned(roll)

    def roll(self, number: int, size: int, is_pinned: bool, meter: Meter, watched: Iterable[int] = ()) -> Block:
        """Rolls `size` trials, charging `meter`. The dice of the `watched` trials are kept, to be shown."""
        # The core charges its arithmetic to the exact engine's budget, which an empty context hides.
        return Context().run(self._rolled, number, size, is_pinned, meter, watched)

    def _rolled(self, number: int, size: int, is_pinned: bool, meter: Meter, watched: Iterable[int]) -> Block:
        with meter:
            spend(0, 30 * CALL)
            own = (bits.Bits if is_pinned else bits.LaterBits)(self._key, number)
            tray = Tray(own, size, self._survey, watched, self._player, is_pinned=is_pinned)
            trials = np.arange(size, dtype=np.int32) if self._conditioned or tray.shown else None
            outcomes, accepted = rolling.value(self._roll, Scope(tray, size, {}, trials)), None
            if self._conditioned:
                held = np.zeros(size, np.bool_)
                held[np.concatenate(tray.accepted)] = True
                outcomes = outcomes.of_trials(accepted := where(held))
        return Block(number, size, is_pinned, outcomes, accepted, meter, tray.shown)

    def on_threads(self, numbers: range, size: int, is_pinned: bool, allowed: float) -> Generator[Block, None, None]:
        """These blocks in order, rolled a few ahead on threads. It ends early where threads cannot be had."""
        if (threads := cores()) < 2:
            return
        try:
            from concurrent.futures import Future, ThreadPoolExecutor
        except ImportError:
            return
        ahead: deque[tuple[Meter, Future[Block]]] = deque()
        waiting = iter(numbers)
        with ThreadPoolExecutor(threads, "xldice") as workers:
            try:
                while True:
                    for number in islice(waiting, 2 * threads - len(ahead)):
                        meter = Meter(allowed)
                        try:
                            ahead.append((meter, workers.submit(self.roll, number, size, is_pinned, meter)))
                        except RuntimeError:
                            return
                    if not ahead:
                        return
                    block = ahead[0][1].result()
                    ahead.popleft()
                    yield block
            finally:
                for meter, _ in ahead:
                    meter.abandoned = True


def cores() -> int:
    """How many threads to roll on."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MOST_THREADS)


def keep_freed_memory() -> None:
    """Frees one big allocation. After that glibc reuses smaller ones, instead of faulting in fresh pages for each."""
    if sys.platform == "linux":
        np.empty(30 * 2**20, np.uint8)
