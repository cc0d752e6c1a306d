"""A simulation's counts beside the exact chances, by outcome or in bins."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from xldice import budget, exact
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.values import Outcome
from xldice.errors import BadValue


class Row(NamedTuple):
    outcome: Outcome
    times: int
    chance: float


def lined_up(roll: Roll, table: exact.Table, counts: Mapping[Outcome, int]) -> list[Row]:
    """A row of count and chance for each outcome. One past the end of an endless roll's table has a chance of 0."""
    budget.spend(len(table.outcomes) * 1500)
    chances = dict(zip(table.outcomes, map(float, table.exactly), strict=True))
    outcomes = list(chances)
    if beyond := [outcome for outcome in counts if outcome not in chances]:
        outcomes = [*sorted(x for x in outcomes + beyond if not isinstance(x, str)), *roll.listed(outcomes + beyond)]
    return [Row(outcome, counts.get(outcome, 0), chances.get(outcome, 0.0)) for outcome in outcomes]


def _step(numbers: list[Rational]) -> Rational:
    """The greatest common divisor of the numbers' differences, or 0 if they lie on no coarse grid."""
    unit = 1
    for number in numbers:
        if (unit := math.lcm(unit, number.denominator)) > 10**9:
            return 0
    return Fraction(math.gcd(*(int((number - numbers[0]) * unit) for number in numbers)), unit)


def binned(rows: list[Row], bins: int) -> list[Row]:
    """Equal bins from half a step below the least number to half a step above the greatest. Labels keep their rows.

    A number on an edge goes in the upper bin.
    """
    numbers = [row.outcome for row in rows if not isinstance(row.outcome, str)]
    if not numbers:
        raise BadValue("the roll gives no numbers, so it has no bins: leave bins out, or take one field of a record")
    budget.spend((len(numbers) + bins) * 6000)
    step = _step(numbers) if len(numbers) > 1 else 1
    start, width = numbers[0] - Fraction(step, 2), Fraction(numbers[-1] - numbers[0] + step, bins)
    held: list[list[Row]] = [[] for _ in range(bins)]
    for number, row in zip(numbers, rows, strict=False):
        held[min((number - start) // width, bins - 1)].append(row)
    return [
        Row(start + width * Fraction(2 * at + 1, 2), sum(x.times for x in own), math.fsum(x.chance for x in own))
        for at, own in enumerate(held)
    ] + rows[len(numbers) :]
