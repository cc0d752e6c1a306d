"""A die that explodes at most a fixed number of times."""

from collections.abc import Iterator
from typing import NamedTuple

from xldice import budget
from xldice.exact.kernels.scores import DieScorer
from xldice.exact.kernels.sums import add, power
from xldice.exact.weights.distribution import Chance, Distribution, from_chances
from xldice.exact.weights.mixture import cases_of, mix


class Capped(NamedTuple):
    """As `Exploding`, where a chain has at most `most` explosions."""

    die: Distribution
    explodes: Distribution
    """The distribution of whether one roll explodes, as 1 or 0."""
    ending: Distribution | None
    """The die, given that it does not explode. None if every face does."""
    exploding: Distribution
    most: int

    @property
    def held_bytes(self) -> float:
        return 2 * self.die.held_bytes

    def chain(self, score: DieScorer) -> Distribution:
        """The distribution of the total score of one chain."""
        last, exploding = score.of_die(self.die), score.of_die(self.exploding)
        if self.ending is None:
            return add(power(exploding, self.most), last)
        budget.foresee(self.most * 40_000)
        ending = score.of_die(self.ending)
        for _ in budget.paced(range(self.most)):
            last = mix(
                zip(self.explodes.weights.tolist(), (ending, add(exploding, last)), strict=True), self.explodes.total
            )
        return last

    def pools(self, count: int) -> Iterator[tuple[Chance, list[tuple[int, Distribution]]]]:
        """The pools that `count` dice can grow into, each with its chance, as a number of dice of each kind.

        A chain ends in a die that does not explode, or else at the limit in a die that may show any face.
        """
        if self.ending is None:
            yield 1, [(count * self.most, self.exploding), (count, self.die)]
            return
        budget.spend(self.most * 10_000)
        ends, goes_on = (self.explodes.share(weight) for weight in self.explodes.weights.tolist())
        # Both numbers are packed into one: the chains that reach the limit, and the explosions of the others.
        unit = count * self.most
        one = from_chances(
            {**{explosions: goes_on**explosions * ends for explosions in range(self.most)}, unit: goes_on**self.most}
        )
        for chance, packed in cases_of(power(one, count)):
            full, explosions = divmod(packed, unit)
            yield (
                chance,
                [(count - full, self.ending), (explosions + full * self.most, self.exploding), (full, self.die)],
            )
