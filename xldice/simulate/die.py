"""One die with its rerolls, clamps and explosion, once their numbers are known."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from xldice import limits
from xldice.core import terms, tree, values
from xldice.core.builtin import Shape
from xldice.core.builtins import dice as builtins
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.values import Test, Value
from xldice.errors import Impossible, TooBig
from xldice.simulate import faces
from xldice.simulate.adding import added
from xldice.simulate.arithmetic import calculate, passes
from xldice.simulate.arrays import Array, Values, constant, truths, where
from xldice.simulate.bits import Bits
from xldice.simulate.mixing import gathered, joined
from xldice.simulate.sizes import ROOM, die_bytes
from xldice.simulate.work import CALL, foresee, spend

Tests = tuple[Test, ...]
_ENDLESS = {"reroll": "the reroll matches every face", "explosion": "every face of the die explodes"}


class Reroll(NamedTuple):
    once: bool
    tests: Tests


class Clamp(NamedTuple):
    rule: str
    bound: Rational


class Chains(NamedTuple):
    """Dice in the order rolled. A chain is one die and the extra dice of its explosions."""

    dice: Values
    starts: Array | None = None
    """Where each chain starts, or `None` if every die stands alone."""

    def lengths(self) -> Array:
        return np.ones(len(self.dice), np.intp) if self.starts is None else np.diff(self.starts, append=len(self.dice))

    def totals(self) -> Values:
        """The sum of each chain."""
        if (starts := self.starts) is None:
            return self.dice
        spend(starts.size * 12, 5 * CALL)
        return added(self.dice, int(self.lengths().max()), lambda dice, kind: np.add.reduceat(dice, starts, dtype=kind))


def _passes(tests: Tests, face: Value) -> bool:
    return any(test.passes(face) for test in tests)


def _passing(tests: Tests, dice: Values) -> Array:
    return passes(Test("any", tests), dice)


def _cuts(tests: Tests) -> list[Rational]:
    """The numbers at which the result of some test can change."""
    cuts: list[Rational] = []
    for comparison, target in tests:
        if comparison in ("any", "none"):
            cuts += _cuts(target)
        elif comparison not in ("shows", "lacks"):
            cuts += target if comparison == "between" else [target]
    return cuts


def _enough(wanted: int, chance: float) -> int:
    """How many dice to roll so that `wanted` of them will nearly always pass."""
    return int((wanted + 3 * math.sqrt(wanted)) / chance) + 1


class Die:
    """A plain die with its modifiers. Rerolls use rejection sampling, and explosions are cut from one row of rolls.

    It works out some chances, but only to know whether it can end, its top face, and how many dice to roll at once.
    """

    def __init__(
        self, plain: faces.Plain, reshapes: tuple[Reroll | Clamp, ...], rule: str, test: Tests, most: int | None = None
    ) -> None:
        """`reshapes` apply in order, before any explosion.

        `rule` is `!`, `!!`, `!p`, or empty for no explosion. `test` says which faces explode, or is empty for the top
        one. `most` is how many dice the explosions may add to each die.
        """
        self.plain, self._reshapes, self.rule, self._explodes, self._most = plain, reshapes, rule, test, most
        self._stay_chances: list[float] = []
        self._stop_chance = 1.0
        if reshapes or rule:
            self._find_chances()
        self.bytes = math.ceil(die_bytes(plain.highest) * (8 if rule else 1) / self._stop_chance)

    def _find_chances(self) -> None:
        """Finds the chance that a die stays at each reroll, and that it does not explode. Refuses an endless die."""
        cuts = _cuts(self._explodes)
        for step in self._reshapes:
            cuts += [step.bound] if isinstance(step, Clamp) else _cuts(step.tests)
        chances = self.plain.chances(cuts)
        for step in self._reshapes:
            if isinstance(step, Clamp):
                self._stay_chances.append(1.0)
                chances = _clamped(chances, step)
                continue
            kept = {face: chance for face, chance in chances.items() if not _passes(step.tests, face)}
            self._stay_chances.append(stays := math.fsum(kept.values()))
            if step.once:
                chances = {face: chance * (max(1 - stays, 0) + (face in kept)) for face, chance in chances.items()}
            else:
                _must_end("reroll", bool(kept), stays)
                chances = {face: chance / stays for face, chance in kept.items()}
        if self.rule:
            self._explodes = self._explodes or (Test("=", max(chances)),)
            stopping = [chance for face, chance in chances.items() if not _passes(self._explodes, face)]
            self._stop_chance = math.fsum(stopping)
            if self._most is not None:
                self._stop_chance = max(self._stop_chance, 1 / (self._most + 1))
            _must_end("explosion", bool(stopping) or self._most is not None, self._stop_chance)

    def roll(self, bits: Bits, count: int) -> Chains:
        """`count` dice, each with the extra dice of its explosions."""
        if not self.rule:
            return Chains(self._reshaped(bits, count, len(self._reshapes)))
        # The dice are alike, so a row of them can be cut into chains after each one that does not explode.
        rows, stopping, ended = [], [], 0
        while ended < count:
            rows.append(self._reshaped(bits, _enough(count - ended, self._stop_chance), len(self._reshapes)))
            stopping.append(~_passing(self._explodes, rows[-1]))
            if self._most is not None:
                stopping = [_capped(np.concatenate(stopping), self._most)]
                ended = 0
            ended += int(np.count_nonzero(stopping[-1]))
        first = np.concatenate([[True], *stopping])
        starts = where(first)[: count + 1]
        dice = joined(rows)[: starts[-1]]
        if self.rule == "!p":
            dice = calculate("-", dice, truths(~first[: len(dice)]))
        chains = Chains(dice, starts[:-1])
        return Chains(chains.totals()) if self.rule == "!!" else chains

    @property
    def is_numbered(self) -> bool:
        """Whether it is a die such as a d6, with no reroll or clamp."""
        return isinstance(self.plain, faces.Numbered) and not self._reshapes

    @property
    def can_roll_singly(self) -> bool:
        """Whether `singly` serves: faces are whole numbers, rerolls are few, and so are explosions, with no limit."""
        are_whole = self.plain.is_whole and all(type(x.bound) is int for x in self._reshapes if isinstance(x, Clamp))
        return are_whole and self._most is None and min([self._stop_chance, *self._stay_chances]) > 0.7

    def singly(self, bits: Bits, count: int, is_extra: bool) -> tuple[Values, Array | None]:
        """Dice without the extra dice of their explosions, and which of them explode, if any can."""
        dice = self._reshaped(bits, count, len(self._reshapes))
        explode = _passing(self._explodes, dice) if self.rule else None
        return calculate("-", dice, constant(1, count)) if is_extra and self.rule == "!p" else dice, explode

    def _reshaped(self, bits: Bits, count: int, steps: int) -> Values:
        """`count` dice after the first `steps` of the rerolls and clamps."""
        if not steps:
            return self.plain.roll(bits, count)
        step = self._reshapes[steps - 1]
        if isinstance(step, Clamp):
            dice = self._reshaped(bits, count, steps - 1)
            return calculate("max" if step.rule == "min" else "min", dice, constant(step.bound, count))
        if step.once:
            dice = self._reshaped(bits, count, steps - 1)
            again = where(_passing(step.tests, dice))
            if not again.size:
                return dice
            return gathered([(None, dice), (again, self._reshaped(bits, again.size, steps - 1))], count)
        chance, kept, missing = self._stay_chances[steps - 1], [], count
        foresee(count / chance)
        while missing:
            dice = self._reshaped(bits, min(_enough(missing, chance), ROOM // die_bytes(self.plain.highest)), steps - 1)
            if (stay := where(~_passing(step.tests, dice))[:missing]).size:
                kept.append(dice.of_trials(stay))
                missing -= stay.size
        return joined(kept)


def _capped(ends: Array, most: int) -> Array:
    """Where the chains end, if none may be longer than one die and `most` more."""
    spend(ends.size * 6, 6 * CALL)
    if most >= ends.size:
        return ends
    places = np.arange(1, ends.size + 1, dtype=np.int32)
    since = places - np.maximum.accumulate(places * ends)
    capped: Array = since // (most + 1) * (most + 1) == since
    return capped


def _clamped(chances: dict[Any, float], clamp: Clamp) -> dict[Rational, float]:
    moved: dict[Rational, float] = {}
    for face, chance in chances.items():
        shows = max(face, clamp.bound) if clamp.rule == "min" else min(face, clamp.bound)
        moved[shows] = moved.get(shows, 0) + chance
    return moved


def _must_end(what: str, can_end: bool, chance: float) -> None:
    if not can_end:
        raise Impossible(f"{_ENDLESS[what]}, so the roll can never end")
    if chance * limits.POOL_DICE < 0.5:
        raise TooBig(f"the {what} almost never ends: one die would take over {limits.POOL_DICE:,} rolls")


def settings(die: Node) -> list[Node]:
    """The numbers that shape a die or a test, each of which is rolled once for the whole term."""
    if isinstance(die, tree.Call) and die.function.gives in (Shape.DIE, Shape.TEST):
        return [setting for argument in die.arguments for setting in settings(argument)]
    return [] if isinstance(die, tree.Constant) and isinstance(die.value, values.Die) else [die]


def has_sides(die: Node) -> bool:
    """Whether its first setting is its size."""
    return terms.plain_die(die).kind is builtins.sides


def described(node: Node, numbers: Iterator[Value]) -> Any:
    """A die or a test as the core's value, given the outcomes of its `settings` in order."""
    if isinstance(node, tree.Call) and node.function.gives in (Shape.DIE, Shape.TEST):
        return node.function.apply(*[described(argument, numbers) for argument in node.arguments])
    return node.value if isinstance(node, tree.Constant) and isinstance(node.value, values.Die) else next(numbers)


@lru_cache(maxsize=64)
def shaped(die: Node, numbers: tuple[Value, ...]) -> Die:
    """A term's `Die`, ready to roll, given the outcomes of its `settings`."""
    listed, modifiers = described(die, iter(numbers))
    plain = faces.Numbered(1, listed) if isinstance(listed, int) else faces.with_faces(listed)
    *reshapes, (rule, tests) = modifiers if terms.explodes(die) else (*modifiers, ("", ()))
    steps = tuple(Clamp(rule, *own) if rule in ("min", "max") else Reroll(rule == "ro", own) for rule, own in reshapes)
    return Die(plain, steps, rule, tests[:1], *tests[1:])
