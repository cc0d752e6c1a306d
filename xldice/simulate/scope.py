"""The trials that reach one part of a roll, and what their names stand for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from xldice.core import records
from xldice.core.choices import Player
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.values import Outcome
from xldice.simulate.arrays import Array, Index, Values, where
from xldice.simulate.bits import Bits
from xldice.simulate.pieces import Ragged
from xldice.simulate.survey import Survey
from xldice.simulate.work import CALL, spend

DICE_SHOWN = 60
LEAST_QUICK_TRIALS = 2048


class Shown(NamedTuple):
    """A die as it lies in the tray, after any reroll or clamp."""

    face: Outcome
    """Symbols are given as their text."""
    highest: Rational
    """The highest face of the plain die, so 6 for a d6. For a die with symbols, it is the number of sides."""


class Tray:
    """What all the trials of a block share: its bits, the roll's survey, the player, and the dice kept for showing."""

    def __init__(
        self,
        bits: Bits,
        size: int,
        survey: Survey,
        watched: Iterable[int] = (),
        player: Player | None = None,
        *,
        is_pinned: bool = True,
    ) -> None:
        self.bits, self.size, self.survey, self.player = bits, size, survey, player
        self.is_pinned = is_pinned
        """Whether `DICE_ROLLS` can list some of its trials, so that every release must give them the same dice."""
        self.step_tables: dict[Node, Any] = {}
        """The table that this block uses for each loop, or `None` if it has none."""
        self.accepted: list[Array] = []
        """The trials in which `given` held."""
        self.shown: dict[int, list[Shown]] = {trial: [] for trial in watched}

    def show(self, dice: Values, trials: Array, highest: Rational | Array) -> None:
        """Keeps those of the dice that belong to watched trials. `trials` says whose each one is."""
        if not (unfilled := {trial for trial, shown in self.shown.items() if len(shown) < DICE_SHOWN}):
            return
        near = where((trials >= min(unfilled)) & (trials <= max(unfilled)))
        for trial in unfilled.intersection(trials[near].tolist()):
            shown = self.shown[trial]
            own = near[trials[near] == trial][: DICE_SHOWN - len(shown)]
            tops = highest[own].tolist() if isinstance(highest, np.ndarray) else [highest] * own.size
            faces = dice[own].outcomes()
            if dice.is_symbolic:
                faces = [records.text(face) if type(face) is records.Record or face == 0 else face for face in faces]
            shown += map(Shown, faces, tops)


class Scope:
    """An environment: the `size` trials that reach a node, and what each name stands for in them."""

    __slots__ = ("names", "size", "tray", "trials")

    def __init__(self, tray: Tray, size: int, names: dict[str, Any], trials: Array | None) -> None:
        """Each of the `names` is `Values`, or `Ragged` for a pool whose size differs from trial to trial."""
        self.tray, self.size, self.names = tray, size, names
        self.trials = trials
        """Each trial's number within the block, where `given` or a watcher needs it."""

    def naming(self, name: str, values: Values | Ragged) -> "Scope":
        """With one more name bound."""
        return Scope(self.tray, self.size, {**self.names, name: values}, self.trials)

    def narrowed(self, index: Index, needed: Iterable[str] | None = None) -> "Scope":
        """Some of the trials, with only the names that are still needed."""
        names = {name: self.names[name].of_trials(index) for name in (self.names if needed is None else needed)}
        if index is None:
            return Scope(self.tray, self.size, names, self.trials)
        return Scope(self.tray, index.size, names, None if self.trials is None else self.trials[index])

    def shown_where(self, counts: Array) -> "Scope":
        """For dice that all the trials roll and only some use: a watcher sees only those of the marked trials."""
        if self.trials is None or not self.tray.shown:
            return self
        return Scope(self.tray, self.size, self.names, np.where(counts, self.trials, -1))

    @property
    def takes_quick_ways(self) -> bool:
        """Whether to use the quicker methods, which draw other bits than pinned trials do and need many trials."""
        return not self.tray.is_pinned and self.size >= LEAST_QUICK_TRIALS

    def unwatched(self) -> "Scope":
        """The same trials, none of whose dice are kept for showing."""
        return Scope(self.tray, self.size, self.names, None)

    @property
    def held_dice(self) -> int:
        """How many dice the names hold for each trial."""
        return sum(
            len(values) if isinstance(values, Values) and len(values.shape) == 2 else 1
            for values in self.names.values()
        )

    def copied(self, times: int) -> "Scope":
        """Each trial several times over, in the order that `as_pool` expects."""
        if not self.names and self.trials is None:
            return Scope(self.tray, self.size * times, {}, None)
        spend(self.size * times, 3 * CALL)
        each = np.arange(self.size)
        return self.narrowed(each.repeat(times) if times > self.size else np.tile(each, times))

    def as_pool(self, values: Values, dice: int) -> Values:
        """One value for each trial of `copied(dice)`, as a pool of so many dice for each trial of this scope.

        The longer side runs along memory, which is where numpy is quick.
        """
        size = self.size
        return values.rearranged(
            lambda array: array.reshape(size, dice).T if dice > size else array.reshape(dice, size)
        )

    def as_row(self, pool: Values) -> Values:
        """The reverse of `as_pool`."""
        return pool.rearranged(lambda array: array.ravel("F" if len(pool) > self.size else "C"))

    def as_ragged(self, pools: Ragged, each: int) -> Ragged:
        """As `as_pool`, where each copy of a trial gave a pool. A trial gets the dice of all its `each` copies."""
        numbers = self.as_pool(Values(np.arange(each * self.size), 0, 0), each).array.T.ravel()
        dice, _, sizes = pools.of_trials(numbers).packed()
        return Ragged.of_sizes(dice, sizes.reshape(self.size, each).sum(axis=1))
