"""Branch and bound: rolls are tried in order of the least that they could miss by, until none left can be a result."""

import math
from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from xldice import budget, cautions, exact, limits
from xldice.core.roll import Roll
from xldice.errors import BadValue, DiceError, Impossible, TooBig, quoted
from xldice.games.finding import usual
from xldice.games.finding.targets import Events, FloatTable, Outline, Target, miss

RESULTS = 10
# Misses that differ by less are equal.
_DIGITS = 11
_TRY_WORK = 60_000
# More targets would cost more to bound than they save.
_MOST_BOUNDING_TARGETS = 12
Result = TypeVar("Result")


class Found(NamedTuple):
    """A roll, how far it misses the targets, and its value for each of them."""

    text: str
    miss: float
    measures: list[float]


class _Standing(NamedTuple):
    """A roll's sort key: the smaller miss first, and then the shorter text."""

    miss: float
    length: int
    text: str


def _standing(text: str, missed: float) -> _Standing:
    return _Standing(round(missed, _DIGITS), len(text), text)


class _Candidate(NamedTuple):
    text: str
    read: Callable[[], Roll]
    roll: Roll
    mean: float
    stdev: float


class _Best:
    """The best `RESULTS` rolls so far, in order."""

    def __init__(self) -> None:
        self.standings: list[_Standing] = []

    def add(self, text: str, missed: float) -> None:
        if (standing := _standing(text, missed)) not in self.standings:
            insort(self.standings, standing)
            del self.standings[RESULTS:]

    @property
    def worst(self) -> float:
        """A roll that misses by more has no place."""
        return self.standings[-1].miss + 10.0**-_DIGITS if len(self.standings) == RESULTS else math.inf

    def has_room(self, length: int, least_miss: float) -> bool:
        """Whether a roll could be among them, if its text is at least so long and it misses by at least so much."""
        if len(self.standings) < RESULTS:
            return True
        last = self.standings[-1]
        return (round(max(least_miss - 1e-13, 0), _DIGITS), length) <= (last.miss, last.length)


def measured(text: str, roll: Roll, targets: Sequence[Target]) -> Found:
    """Measures a roll against the targets with the exact engine. Refuses a roll that has no such measure."""

    def summary(name: str) -> float:
        if name == "mean":
            return float(exact.mean(roll))
        if name == "stdev":
            return math.sqrt(exact.variance(roll))
        return float(exact.percentile(roll, Fraction(("min", "median", "max").index(name), 2)))

    def chances() -> Iterator[float]:
        odds = exact.odds(roll).roll.numeric("a target")
        budget.spend(_TRY_WORK + len(odds) * 100 + len(targets) * 2000)
        table = FloatTable(np.array(odds.outcomes, dtype=np.float64), odds.chances())
        yield from table.chances_of(Events(targets), 0).ravel().tolist()

    event_chances = chances()
    measures = [summary(measure) if isinstance(measure, str) else next(event_chances) for measure, _ in targets]
    missed = float(miss(targets, measures))
    return Found(text, missed if round(missed, _DIGITS + 2) else 0.0, measures)


class _Tries:
    """Skips the candidates that are refused, and keeps what must be said of them."""

    def __init__(self, candidates: int) -> None:
        self._candidates = candidates
        self.first: DiceError | None = None
        self.skipped: list[tuple[str, DiceError]] = []
        """Those that were unreadable or too much work, and so might have fitted."""

    def of(self, text: str, task: Callable[[], Result]) -> Result | None:
        """The result of a task for the candidate with this text, or `None` if it was refused."""
        has_its_share = budget.current().left > limits.CANDIDATE_WORK
        try:
            with budget.Budget(limits.CANDIDATE_WORK), cautions.collected():
                budget.spend(_TRY_WORK)
                return task()
        except DiceError as error:
            if isinstance(error, TooBig) and not has_its_share:
                raise TooBig(
                    f"these {self._candidates:,} candidates are too much work to compute exactly: "
                    "give fewer values, or add a target for the mean, which rules most of them out"
                ) from None
            self.first = self.first or DiceError(
                f"every candidate is refused. The first is {quoted(text)}: {error}", error.code
            )
            self.skipped += [(text, error)] * (isinstance(error, TooBig) or error.code == BadValue.code)
        return None


def among(candidates: Sequence[tuple[str, Callable[[], Roll]]], targets: Sequence[Target]) -> list[Found]:
    """The best of some rolls. Each comes with its text, and is read only when it is called."""
    needs_spread = any(target.measure not in ("mean", "min", "max") for target in targets)

    def outlined(text: str, read: Callable[[], Roll]) -> _Candidate:
        roll = read()
        mean, variance = exact.mean_and_variance(roll) if needs_spread else (exact.mean(roll), 0)
        return _Candidate(text, read, roll, float(mean), math.sqrt(variance))

    tries, best, found = _Tries(len(candidates)), _Best(), {}
    rolls = [own for text, read in candidates if (own := tries.of(text, partial(outlined, text, read)))]
    means, stdevs = np.array([own.mean for own in rolls]), np.array([own.stdev for own in rolls])
    bounds = np.broadcast_to(Outline(means, stdevs, stdevs).least_miss(targets), len(rolls)).tolist()
    order = sorted(range(len(rolls)), key=lambda at: _standing(rolls[at].text, bounds[at]))
    for at in order:
        text, read, roll, _, _ = rolls[at]
        if best.has_room(len(text), bounds[at]) and (result := tries.of(text, partial(measured, text, roll, targets))):
            best.add(text, result.miss)
            found[text] = result, read
    if not found:
        raise tries.first or Impossible("there are no candidates")
    if tries.skipped:
        text, error = tries.skipped[0]
        cautions.caution(
            f"{len(tries.skipped):,} of the candidates had to be skipped, and might fit better. "
            f"The first is {quoted(text)}: {error}"
        )
    shown = [found[standing.text] for standing in best.standings]
    for _, read in shown:
        # Reading a roll again gives its cautions, and only those of the rolls that are shown matter.
        read()
    return [result for result, _ in shown]


def among_usual(read: Callable[[str], Roll], targets: Sequence[Target]) -> list[Found]:
    """The best of the rolls that people use. Floats choose them, and the exact engine then measures them."""
    rolls = list(usual.usual())
    budget.spend(len(rolls) * (6000 + 2000 * min(len(targets), _MOST_BOUNDING_TARGETS)))
    rows = [(roll.mean, roll.least_stdev, roll.most_stdev, roll.lowest, roll.highest) for roll in rolls]
    mean, least, most, lowest, highest = np.array(rows).T[:, :, None]
    outline = Outline(mean + usual.BONUSES, least, most, lowest + usual.BONUSES, highest + usual.BONUSES)
    bounds = np.broadcast_to(outline.least_miss(_most_selective(targets)), outline.mean.shape).min(axis=1)
    lengths, best, events = np.array([len(roll.text) for roll in rolls]), _Best(), Events(targets)
    summaries = [target for target in targets if isinstance(target.measure, str)]
    for at in np.lexsort((lengths, bounds.round(_DIGITS))).tolist():
        roll = rolls[at]
        if bounds[at] > best.worst or math.isinf(bounds[at]):
            break
        if best.has_room(len(roll.text), bounds[at]):
            misses = _misses(roll.table(), summaries, events)
            for place in (misses <= best.worst).nonzero()[0].tolist():
                best.add(usual.with_bonus(roll.text, int(usual.BONUSES[place])), float(misses[place]))
    return [measured(text, read(text), targets) for _, _, text in best.standings]


def _most_selective(targets: Sequence[Target]) -> list[Target]:
    """The targets that rule out most rolls. A roll misses by no less on all the targets than on some."""
    return sorted(targets, key=lambda x: (not isinstance(x.measure, str), -x.wanted))[:_MOST_BOUNDING_TARGETS]


def _misses(table: FloatTable, summaries: Sequence[Target], events: Events) -> Any:
    """How far the roll misses the targets with each of the usual bonuses added."""
    budget.spend(40_000 + 15_000 * len(summaries) + 1500 * len(events.lows) + 20 * len(table.chances))
    measures = [table.summary(str(name)) + usual.BONUSES * (name != "stdev") for name, _ in summaries]
    squares = miss(summaries, measures) ** 2
    if len(events.lows):
        squares = squares + ((table.chances_of(events, usual.BONUSES) - events.wanted) ** 2).sum(axis=0)
    return np.sqrt(squares)
