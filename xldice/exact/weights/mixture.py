"""Mixtures: one of several rolls, each with its chance."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, TypeVar

import numpy as np

from xldice import budget
from xldice.exact.weights import lattice
from xldice.exact.weights.distribution import (
    ENTRY_BYTES,
    Chance,
    Distribution,
    Weights,
    least_multiple,
    reduced,
    tabled,
)
from xldice.exact.weights.precision import among, product_work, stays_whole

Component = tuple[Chance, Distribution]
Case = TypeVar("Case")
Cases = list[tuple[Chance, Case]]
"""What can happen, each with its chance."""
CASE_WORK = 4000
_BATCH_BYTES = 16 * 2**20


def every(*choices: Cases[Any]) -> Cases[tuple[Any, ...]]:
    """The product of independent lists of cases: each way to take one from every list, with its chance."""
    count = math.prod(map(len, choices))
    if count == 1:
        budget.spend(CASE_WORK * len(choices) / 4)
        chance: Chance = 1
        cases: tuple[Any, ...] = ()
        for [(share, case)] in choices:
            chance, cases = chance * share, (*cases, case)
        return [(chance, cases)]
    budget.hold(count * (500 + 50 * len(choices)))
    budget.spend(count * CASE_WORK * len(choices))
    return [
        (math.prod([chance for chance, _ in taken]), tuple([case for _, case in taken])) for taken in product(*choices)
    ]


def cases_of(roll: Distribution) -> Cases[Any]:
    """Each outcome of a roll, after its chance."""
    if len(roll) == 1:
        return [(1, roll.outcomes[0])]
    budget.hold(len(roll) * 500)
    budget.spend(len(roll) * (CASE_WORK + roll.bits**2 / 100))
    return [(roll.share(weight), outcome) for outcome, weight in roll.items()]


def over(cases: Sequence[tuple[Chance, Case]], roll: Callable[[Case], Distribution]) -> Distribution:
    """The roll that each case leads to, mixed by the chances of the cases."""
    if len(cases) == 1:
        return roll(cases[0][1])
    with among(len(cases)):
        return mix((chance, roll(case)) for chance, case in budget.paced(cases))


def mix(parts: Iterable[Component], total: Any = 1) -> Distribution:
    """The mixture of rolls, each with its weight out of `total`. They are taken in batches, so memory stays bounded."""
    waiting: dict[int, Component] = {}
    held, room = 0.0, float(_BATCH_BYTES)
    for weight, roll in parts:
        if id(roll) in waiting:
            weight += waiting[id(roll)][0]
        else:
            held += 200 + len(roll) * (8 + roll.whole * (30 + roll.bits / 8))
        waiting[id(roll)] = (weight, roll)
        if held > room:
            so_far = _mixed_batch(list(waiting.values()), total)
            waiting, held = {id(so_far): (total, so_far)}, 0
            room = max(room, len(so_far) * 40)
    if len(waiting) == 1:
        return next(iter(waiting.values()))[1]
    return _mixed_batch(list(waiting.values()), total)


def _on_one_scale(parts: list[Component], total: Any, cells: int) -> tuple[Iterable[Weights], Any]:
    """The weights of each part on one scale, and the total of that scale."""
    if all(roll.whole and not isinstance(weight, float) for weight, roll in parts):
        exact: list[tuple[Any, Distribution]] = parts
        denominators = [weight.denominator * roll.total for weight, roll in exact]
        common = least_multiple(denominators)
        bits = common.bit_length() + total.bit_length()
        if stays_whole(cells * product_work(bits / 2, bits / 2), cells * (200 + bits / 8)):
            budget.hold(max(len(roll) for _, roll in parts) * bits / 7)
            factors = [
                weight.numerator * (common // denominator)
                for (weight, _), denominator in zip(exact, denominators, strict=True)
            ]
            return (roll.weights * factor for (_, roll), factor in zip(parts, factors, strict=True)), common * total
    return (roll.chances() * float(weight / total) for weight, roll in parts), 1.0


def _mixed_batch(parts: list[Component], total: Any) -> Distribution:
    cells = sum(len(roll) for _, roll in parts)
    budget.spend(len(parts) * 3500)
    columns, total = _on_one_scale(parts, total, cells)
    spans = [roll.outcomes for _, roll in parts if isinstance(roll.outcomes, range) and roll.outcomes.step == 1]
    if len(spans) == len(parts):
        first = min(span.start for span in spans)
        size = max(span.stop for span in spans) - first
        if size <= 2 * cells:
            budget.hold(size * 16)
            budget.spend(cells * 4)
            return _overlaid(spans, columns, first, size, total)
    merged: dict[Any, Any] = {}
    for (_, roll), column in zip(parts, columns, strict=True):
        budget.hold(max(len(merged), len(roll)) * ENTRY_BYTES)
        budget.spend(len(roll) * (2000 if Fraction in map(type, roll.outcomes[:50]) else 250))
        for outcome, weight in zip(roll.outcomes, column.tolist(), strict=True):
            merged[outcome] = merged.get(outcome, 0) + weight
    return tabled(merged, total)


def _overlaid(spans: list[range], columns: Iterable[Weights], first: int, size: int, total: Any) -> Distribution:
    """The sum of columns of weights, each over its own span of whole numbers."""
    whole = type(total) is int
    weights, possible = np.zeros(size, dtype=object if whole else np.float64), np.zeros(size, dtype=bool)
    for span, column in zip(spans, columns, strict=True):
        place = slice(span.start - first, span.stop - first)
        weights[place] += column
        possible[place] = True
    roll = lattice.from_dense(first, 1, weights, total, possible)
    return reduced(roll.outcomes, roll.weights, total) if whole else roll
