"""The trials of one run, in order."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NoReturn

from xldice import limits
from xldice.core.choices import Player
from xldice.core.roll import Roll
from xldice.errors import DiceError, Impossible, TooBig
from xldice.simulate import sizes, work
from xldice.simulate.arrays import Values
from xldice.simulate.blocks import Block, Blocks, keep_freed_memory
from xldice.simulate.scope import Shown
from xldice.simulate.work import Meter

_WORTH_THREADS = limits.SECOND / 200
_WATCHED_TOGETHER = 32
# Later blocks are taken to be at most this many times as quick as the present ones.
_MOST_SPEED_UP = 50


class Stream:
    """The trials of one roll. A seed fixes every one, whether they are asked for singly or by the million.

    >>> from xldice.core.roll import plain_dice, total_of
    >>> stream = Stream(total_of(plain_dice(3, 6)), "lucky")
    >>> outcomes = []
    >>> stream.feed(1000, lambda batch: outcomes.extend(batch.outcomes()))
    >>> outcomes[-1] == sum(die.face for die in stream.faces())
    True
    """

    def __init__(
        self, roll: Roll, seed: str | None = None, allowed: float = math.inf, player: Player | None = None
    ) -> None:
        """`allowed` is the counted work past which it refuses to go on. A roll with choices needs a player."""
        self.roll = roll
        self.played = 0
        self.spent = 0.0
        root = roll.filled()
        self._blocks, self._allowed = Blocks(root, seed, player), allowed
        self._next = sizes.Schedule(root)
        self._block: Block | None = None
        self._used = 0
        """How many of the block's outcomes have been played."""
        self._shown: dict[int, list[Shown]] = {}
        self._work_since_accepted, self._trials_since_accepted = 0.0, 0
        """The work and the trials since the condition of `given` last held."""
        self._steady, self._steady_trials = 0.0, 0
        """The work and the outcomes of the latest blocks that were alike, from which the rest can be foreseen."""

    def faces(self) -> list[Shown]:
        """The first dice of the latest trial, as rolled: dropped dice and the extra dice of explosions too."""
        if (block := self._block) is None or not self._used:
            return []
        places = range(self._used - 1, min(self._used - 1 + _WATCHED_TOGETHER, len(block.outcomes)))
        watched = [place if block.accepted is None else int(block.accepted[place]) for place in places]
        if watched[0] not in self._shown:
            # Keeping every die would slow every run, so the block is rolled again with a few trials watched.
            self._shown = self._blocks.roll(block.number, block.size, block.is_pinned, Meter(math.inf), watched).shown
        return self._shown[watched[0]]

    def _batches(self, trials: int) -> Generator[Values, None, None]:
        last = self.played + trials
        with closing(self._coming(last)) as coming:
            while self.played < last:
                if self._block is None or self._used == len(self._block.outcomes):
                    self._take(next(coming), last)
                    continue
                batch = self._block.outcomes[self._used : self._used + min(last - self.played, self._block.size)]
                self._used += len(batch)
                self.played += len(batch)
                yield batch

    def feed(self, trials: int, reader: Callable[[Values], object]) -> None:
        """Hands the next trials to `reader` in batches. What it spends on them counts as the run's work."""
        with closing(self._batches(trials)) as batches:
            for batch in batches:
                with Meter(math.inf) as meter:
                    reader(batch)
                self.spent += meter.spent
                if self._steady:
                    self._steady += meter.spent

    def _coming(self, last: int) -> Generator[Block, None, None]:
        """The blocks that lead up to trial `last`, rolled on threads where that pays."""
        threads, coming = True, self._next
        while True:
            number = self._block.number + 1 if self._block else 0
            # Even under `given`, at least this many more blocks are needed.
            needed = int(min((last - self.played) // coming.size, coming.alike))
            if threads and self._block and self._is_steady(self._block) and _worth_threads(self._block, needed):
                numbers = range(number, number + needed)
                yield from self._blocks.on_threads(numbers, coming.size, coming.is_pinned, self._allowed)
                threads = self._block.number >= number
            else:
                yield self._rolled_here(number)

    def _is_steady(self, block: Block) -> bool:
        """Whether the next block will be like this one."""
        return block.size == self._next.size and block.is_pinned == self._next.is_pinned

    def _limit(self, size: int) -> float:
        """The work allowed up to the end of a block of this size. A grown block gets more, for the trials it wastes."""
        return self._allowed * (1 + size / self._next.tried) if size > self._next.largest_pinned else self._allowed

    def _rolled_here(self, number: int) -> Block:
        meter = Meter(self._limit(self._next.size) - self.spent)
        try:
            return self._blocks.roll(number, self._next.size, self._next.is_pinned, meter)
        except DiceError:
            self.spent += meter.spent
            raise

    def _take(self, block: Block, last: int) -> None:
        """Makes this the current block and charges for it. Refuses a run that cannot afford trial `last`."""
        if block.number == 3:
            keep_freed_memory()
        self._block, self._used, self._shown = block, 0, {}
        accepted, spent, limit = len(block.outcomes), block.meter.spent, self._limit(block.size)
        self.spent += spent
        self._next.advance(accepted)
        self._work_since_accepted = 0 if accepted else self._work_since_accepted + spent
        self._trials_since_accepted = 0 if accepted else self._trials_since_accepted + block.size
        if self._work_since_accepted > limits.GIVEN_WORK and self._trials_since_accepted >= 1000:
            self._refuse_given()
        if self._is_steady(block):
            self._steady += spent
            self._steady_trials += accepted
        else:
            self._steady, self._steady_trials = 0.0, 0
        if self.spent + self._foreseen(last) > limit:
            if self._next.accepted * 100 < self._next.tried:
                self._refuse_given()
            work.refuse()

    def _foreseen(self, last: int) -> float:
        """A low estimate of the work still to come, up to trial `last`."""
        if self._steady <= limits.SECOND / 50:
            return 0
        # Three standard deviations of slack, so that bad luck with `given` refuses nothing that would fit.
        hoped = self._steady_trials + 3 * math.sqrt(self._steady_trials) + 9
        left = max(min(last - self._next.accepted, 10**300), 0)
        # Later blocks can be far quicker, so a run gets a moment to reach them.
        if self._steady < limits.SECOND / 2 and left > (alike := self._next.alike * self._next.size):
            return (alike + (left - alike) / _MOST_SPEED_UP) / hoped * self._steady
        return left / hoped * self._steady

    def _refuse_given(self) -> NoReturn:
        accepted, tried = self._next.accepted, self._next.tried
        if not accepted:
            raise Impossible(
                f'the condition after "given" never held in {tried:,} tries: '
                "loosen it, or use an exact function such as DICE_DIST"
            )
        raise TooBig(
            f'the condition after "given" held in only {accepted:,} of {tried:,} tries, which is too '
            "rare for so many trials: loosen it, ask for fewer, or use an exact function such as DICE_DIST"
        )


def _worth_threads(latest: Block, needed: int) -> bool:
    meter = latest.meter
    return needed >= 2 and min(needed, 10**6) * meter.spent > _WORTH_THREADS and meter.interpreted < meter.spent * 0.4
