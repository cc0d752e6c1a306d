"""One die as its modifiers leave it, and what its explosions add."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from xldice import budget
from xldice.core.numbers import Rational
from xldice.core.values import Die, Test
from xldice.errors import Impossible
from xldice.exact.kernels.capped import Capped
from xldice.exact.kernels.scores import FACE, DieScorer
from xldice.exact.kernels.sums import add, power, random_power, shifted
from xldice.exact.weights import precision
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import (
    Chance,
    Distribution,
    certain,
    evenly,
    from_chances,
    normalised,
    reduced,
    running,
    wholes,
    yes_or_no,
)
from xldice.exact.weights.mixture import mix

_FEW_FACES = 100


def _passes(die: Distribution, tests: Sequence[Test]) -> list[bool]:
    """For each face, whether it passes any of the tests."""
    budget.hold(len(die) * 100)
    budget.spend(len(die) * (400 + 200 * len(tests)))
    return [any(test.passes(face) for test in tests) for face in die.outcomes]


def _with_rerolls(die: Distribution, tests: Sequence[Test], *, once: bool) -> Distribution:
    again = _passes(die, tests)
    if once:
        budget.hold(len(die) * die.bits / 3)
        budget.spend(len(die) * 2 * precision.product_work(die.bits, die.bits))
        matched = die.weights[np.array(again)].sum()
        factors = np.array([matched if face else matched + die.total for face in again], dtype=die.weights.dtype)
        if not any(again):
            return die
        if not die.whole:
            return normalised(die.outcomes, die.weights * factors)
        result = reduced(die.outcomes, die.weights * factors, die.total**2)
        # Each reroll doubles the digits of the weights.
        return result if result.bits < 2000 or precision.current().whole else result.in_floats()
    if all(again):
        raise Impossible("the reroll matches every face, so the roll can never end")
    return die.where([not face for face in again])


def _with_bound(die: Distribution, rule: str, bound: Rational) -> Distribution:
    return die.mapped(lambda face: max(face, bound) if rule == "min" else min(face, bound))


class Exploding(NamedTuple):
    """An exploding die. Its *chain* is its first roll and all the rolls that explosions add."""

    rule: str
    explodes: Distribution
    """The distribution of whether one roll explodes, as 1 or 0."""
    ending: Distribution
    """The die, given that it does not explode."""
    exploding: Distribution
    """The die, given that it explodes."""

    @property
    def held_bytes(self) -> float:
        return self.ending.held_bytes + self.exploding.held_bytes

    def extra(self, part: Distribution) -> Distribution:
        """A roll after the first in a chain. A penetrating die takes 1 from it."""
        return shifted(part, -1) if self.rule == "!p" else part

    def explosions(self) -> Distribution:
        """The geometric distribution of the number of explosions in one chain, as far as the cut."""
        ends, goes_on = self.explodes.chances().tolist()
        log = math.log1p(-ends) if ends < 0.5 else math.log(max(goes_on, 1e-320))
        depth = math.log(precision.cut()) / min(log, -1e-30) + 2
        precision.cut(precision.Followed(explosions=depth))
        budget.hold(depth * 16)
        budget.spend(depth * 30)
        times = np.arange(int(depth), dtype=np.float64)
        return normalised(range(int(depth)), np.exp(times * log) if ends < 0.5 else goes_on**times)

    def chain(self, score: DieScorer) -> Distribution:
        """The distribution of the total score of one chain."""
        if score is not FACE and self.rule == "!!":
            return score.of_die(self.chain(FACE))
        ending, exploding = (score.of_die(self.extra(part)) for part in (self.ending, self.exploding))
        extras = add(random_power(exploding, self.explosions()), ending)
        if self.rule != "!p":
            return extras
        parts = (score.of_die(self.ending), add(score.of_die(self.exploding), extras))
        return mix(zip(self.explodes.weights.tolist(), parts, strict=True), self.explodes.total)

    def pools(self, count: int) -> Iterator[tuple[Chance, list[tuple[int, Distribution]]]]:
        """The pools that `count` dice can grow into, each with its chance, as a number of dice of each kind.

        Each chain ends in one die that does not explode, so only the number that did explode varies.
        """
        if self.rule == "!!":
            yield 1, [(count, self.chain(FACE))]
        elif self.rule == "!":
            for explosions, chance in self._explosions_among(count):
                yield chance, [(count, self.ending), (explosions, self.exploding)]
        else:
            ending, exploding = self.extra(self.ending), self.extra(self.exploding)
            for chains, share in _cases_above_cut(power(self.explodes, count).in_floats()):
                first = [(count - chains, self.ending), (chains, self.exploding), (chains, ending)]
                for explosions, chance in self._explosions_among(chains):
                    yield share * chance, [*first, (explosions, exploding)]

    def _explosions_among(self, count: int) -> list[tuple[int, float]]:
        return _cases_above_cut(power(self.explosions(), count).in_floats())


def _cases_above_cut(counts: Distribution) -> list[tuple[int, float]]:
    """Each count with its chance, without the highest ones, whose chances together are below the cut."""
    kept = int((running(counts.weights[::-1]) >= precision.cut()).sum())
    budget.hold(kept * 1000)
    return list(zip(counts.outcomes[:kept], counts.weights[:kept].tolist(), strict=True))


def _with_explosions(die: Distribution, rule: str, tests: Sequence[Test]) -> Exploding | Distribution:
    """The die split by which faces explode: by default, its highest. It is the die itself if none does."""
    passes = _passes(die, tests or [Test("=", die.outcomes[-1])])
    if all(passes):
        raise Impossible("every face of the die explodes, so the roll can never end")
    if not any(passes):
        return die
    chosen = np.array(passes)
    explodes = yes_or_no(die.weights[chosen].sum(), die.weights[~chosen].sum())
    return Exploding(rule, explodes, die.where([not face for face in passes]), die.where(passes))


def _with_capped_explosions(die: Distribution, test: Test, most: int) -> Capped | Exploding | Distribution:
    """As `_with_explosions`, where a die adds at most `most` more."""
    passes = _passes(die, [test])
    if not (most and any(passes)):
        return die
    if all(passes):
        return Capped(die, certain(1), None, die, most)
    endless = _with_explosions(die, "!", [test])
    assert isinstance(endless, Exploding)
    # A limit that no cut would ever reach is none.
    if min(most, 10**9) * math.log(max(endless.explodes.chances()[1], 1e-320)) < math.log(precision.CUTS[-1]):
        return endless
    return Capped(die, endless.explodes, endless.ending, endless.exploding, most)


def rolled(die: Die) -> Distribution | Exploding | Capped:
    """One die, with its modifiers applied."""
    if not die.modifiers and isinstance(die.faces, int):
        return plain(die.faces)
    return remembered(die, lambda: _with_modifiers(die))


def plain(faces: int) -> Distribution:
    """The die whose faces run from 1 up."""
    if faces <= _FEW_FACES:
        return _small_plain(faces)
    return remembered(Die(faces), lambda: evenly(range(1, faces + 1)))


@cache
def _small_plain(faces: int) -> Distribution:
    """A plain die that is never charged for, since the bill would cost more than the die."""
    return Distribution(range(1, faces + 1), wholes([1] * faces), faces)


def _with_modifiers(die: Die) -> Distribution | Exploding | Capped:
    if not die.modifiers:
        assert not isinstance(die.faces, int)
        return from_chances(dict(die.faces.rows))
    so_far, (rule, settings) = rolled(Die(die.faces, die.modifiers[:-1])), die.modifiers[-1]
    assert isinstance(so_far, Distribution)
    if rule == "explode":
        return _with_capped_explosions(so_far, *settings)
    if rule in ("min", "max"):
        return _with_bound(so_far, rule, *settings)
    if rule in ("ro", "rr"):
        return _with_rerolls(so_far, settings, once=rule == "ro")
    return _with_explosions(so_far, rule, settings)
