"""A loop as a Markov chain: where it ends, and after how many steps."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xldice import budget, limits
from xldice.exact.process.elimination import REWARD, Row, TooCostlyError, TrappedError, eliminated
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Chance, Distribution, from_chances, least_multiple

_START, _STEPS = -2, REWARD


class Chain(NamedTuple):
    """State 0 is the start, and an end can be reached from every state."""

    stops: list[Distribution]
    """For each state, 1 if the loop stops there."""
    moves: list[tuple[list[int], Distribution] | None]
    """For each state that the loop can leave, the states that it can go to and their weights."""

    @property
    def whole(self) -> bool:
        return all(stop.whole for stop in self.stops) and all(move[1].whole for move in self.moves if move)

    @property
    def edges(self) -> int:
        return sum(len(move[0]) for move in self.moves if move) + len(self.stops)


def _rows(chain: Chain, whole: bool) -> dict[int, dict[int, Any]]:
    """Each state's chances of what comes next. Stopping in state i is a move to the number of states plus i."""
    size = len(chain.stops)
    rows: dict[int, dict[int, Any]] = {_START: {0: Fraction(1) if whole else 1.0}}
    for state, (stop, move) in enumerate(zip(chain.stops, chain.moves, strict=True)):
        shares = dict(zip(stop.outcomes, _shares(stop, whole), strict=True))
        row = rows[state] = {size + state: shares[1]} if 1 in shares else {}
        if move:
            row[_STEPS] = shares[0]
            row.update(zip(move[0], [shares[0] * share for share in _shares(move[1], whole)], strict=True))
    return rows


def _shares(roll: Distribution, whole: bool) -> list[Any]:
    return [roll.share(weight) for weight in roll.weights.tolist()] if whole else list(roll.chances().tolist())


def _eliminated(chain: Chain, whole: bool) -> dict[int, Any]:
    """The start's row once each state has been folded into those that lead to it."""
    allowance = 4 * precision.allowance()

    def charge(products: int, sample: Any) -> None:
        nonlocal allowance
        bits = sample.denominator.bit_length() if whole else 0
        work = 6000 + products * (5000 + 12 * precision.product_work(bits, bits) if whole else 300)
        allowance -= work
        if whole and allowance < 0:
            raise TooCostlyError
        budget.spend(work)

    def charge_row(sources: int, row: Row) -> None:
        charge((sources + 1) * len(row), next(reversed(row.values())))

    charge(chain.edges, 1)
    rows = _rows(chain, whole)
    try:
        for _ in eliminated(rows, range(len(chain.stops)), charge_row, least=0 if whole else 1e-290):
            pass
    except TrappedError:
        budget.refuse()
    return rows[_START]


def _solved(chain: Chain) -> dict[int, Any]:
    try:
        return _eliminated(chain, chain.whole)
    except TooCostlyError:
        return _eliminated(chain, whole=False)


def endings(chain: Chain) -> Distribution:
    """The state in which the loop stops."""
    size = len(chain.stops)
    return from_chances({end - size: chance for end, chance in _solved(chain).items() if end != _STEPS})


def mean_steps(chain: Chain) -> Chance:
    steps: Chance = _solved(chain).get(_STEPS, 0)
    return steps


def _has_cycle(chain: Chain) -> bool:
    entries = [0] * len(chain.stops)
    for move in filter(None, chain.moves):
        for target in move[0]:
            entries[target] += 1
    free = [state for state, count in enumerate(entries) if not count]
    for state in free:
        for target in (chain.moves[state] or ([],))[0]:
            entries[target] -= 1
            if not entries[target]:
                free.append(target)
    return len(free) < len(entries)


def _edges(chain: Chain, whole: bool) -> tuple[Any, Any, Any, Any]:
    """Sources, targets and weights sorted by target, and the weights' total. Stopping is a move to one last state."""
    size = len(chain.stops)
    budget.spend(chain.edges * (6000 if whole else 1000))
    rows = _rows(chain, whole)
    edges = sorted(
        (min(target, size), source, chance)
        for source in range(size)
        for target, chance in rows[source].items()
        if target != _STEPS
    )
    targets, sources, chances = zip(*edges, strict=True)
    if not whole:
        return np.array(sources), np.array(targets), np.array(chances), 1.0
    total = least_multiple(chance.denominator for chance in chances)
    weights = [chance.numerator * (total // chance.denominator) for chance in chances]
    return np.array(sources), np.array(targets), np.array(weights, dtype=object), total


def step_counts(chain: Chain) -> Distribution:
    """Plays the loop forward a step at a time, until nothing is left or, with a cycle, less than the cut.

    Floats drift a little at each step, so the bulk of the chance is moved in fixed-point whole numbers.
    """
    size, cut = len(chain.stops), precision.cut() if _has_cycle(chain) else 0.0
    whole = chain.whole and (precision.current().whole or chain.edges < 50_000)
    sources, targets, weights, total = _edges(chain, whole)
    reached, starts = np.unique(targets, return_index=True)
    unit: Any = 2**128 if cut and whole else 1
    here, possible = np.zeros(size + 1, dtype=weights.dtype), np.zeros(size + 1, dtype=bool)
    here[0], possible[0] = unit, True
    stopped: dict[int, Any] = {}
    allowance = limits.SECOND if cut else 4 * precision.allowance()
    steps, left, earlier = 0, 1.0, 1.0
    while possible[:size].any() and left >= cut:
        work = 12_000 + len(weights) * (12 + whole * 1.5 * precision.product_work(unit.bit_length() if whole else 0))
        budget.spend(work)
        allowance -= work
        if whole and (allowance < 0 or (cut and left < 1e-3)):
            whole, here, weights = False, (here / unit).astype(np.float64), (weights / total).astype(np.float64)
            unit, stopped = 1.0, {count: float(chance) for count, chance in stopped.items()}
        moved, entered = np.zeros_like(here), np.zeros_like(possible)
        moved[reached] = np.add.reduceat(here[sources] * weights, starts)
        entered[reached] = np.logical_or.reduceat(possible[sources], starts)
        here, possible = moved // total if whole and cut else moved, entered
        unit *= total if whole and not cut else 1
        if possible[size]:
            stopped[steps] = Fraction(here[size], unit) if whole and not cut else float(here[size] / unit)
        steps, left = steps + 1, float(here[:size].sum() / unit)
        if cut and steps % 4096 == 0 and steps > 4 * size and left > cut:
            # By now the chance left shrinks at a steady rate, which shows how many steps are still to come.
            budget.foresee(12_000 * 2048 * math.log(cut / left) / min(math.log(left / earlier), -1e-30))
        if steps % 4096 == 0:
            earlier = left
    if cut:
        precision.cut(precision.Followed(steps=steps))
    return from_chances(stopped)
