"""Sums of independent rolls."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from xldice import budget
from xldice.core.builtins.maths import OPERATORS
from xldice.core.numbers import Rational, plain
from xldice.exact.weights import lattice, record_sums
from xldice.exact.weights.distribution import Distribution, certain, reduced, spaced
from xldice.exact.weights.mixture import Component, mix
from xldice.exact.weights.operators import by_doubling, pairwise
from xldice.exact.weights.precision import allowance, among, current, product_work, stays_whole

ZERO = certain(0)
# A float underflows about this many deviations either side of the mean, so no more of a sum is ever convolved.
_DEVIATIONS = 38
_LONGEST_BITS = 1000


def shifted(roll: Distribution, by: Rational) -> Distribution:
    outcomes = roll.outcomes
    if not by:
        return roll
    if isinstance(outcomes, range):
        return Distribution(spaced(outcomes.start + by, outcomes.step, len(outcomes)), roll.weights, roll.total)
    budget.spend(len(outcomes) * 400)
    return Distribution([OPERATORS["+"](outcome, by) for outcome in outcomes], roll.weights, roll.total)


def add(a: Distribution, b: Distribution) -> Distribution:
    """The distribution of the sum of two independent rolls."""
    left, right = a.outcomes, b.outcomes
    if type(left) is type(right) is range and left.step == right.step == 1 and a.whole and b.whole:
        # For small rolls with no gaps, choosing a method would cost more than the sum.
        cells, outcomes = len(left) * len(right), range(left.start + right.start, left.stop + right.stop - 1)
        if cells <= 300 and abs(outcomes.start) < 2**62 and a.total * b.total < 2**300:
            budget.spend(6000 + cells * 120)
            return Distribution(outcomes, np.convolve(a.weights, b.weights), a.total * b.total)
    return _added(a, b)


def _added(a: Distribution, b: Distribution) -> Distribution:
    """As `add`, by a convolution where the outcomes are close together, and else pair by pair."""
    if a.numbers < len(a) or b.numbers < len(b):
        return record_sums.total([(1, a), (1, b)])
    if len(b) == 1 or len(a) == 1:
        return shifted(a, b.outcomes[0]) if len(b) == 1 else shifted(b, a.outcomes[0])
    step = lattice.shared_step([lattice.step_of(a), lattice.step_of(b)])
    size, other = lattice.points(a, step), lattice.points(b, step)
    pairs, cells = len(a) * len(b), size * other
    if cells > 1000 * pairs or size + other > 20 * pairs:
        return pairwise(OPERATORS["+"], a, b)
    budget.spend(12_000)
    first = a.outcomes[0] + b.outcomes[0]
    if a.whole and b.whole:
        native = a.bits + b.bits < 63
        work = cells * (1 if native else product_work(a.bits, b.bits)) + (size + other) * 150
        if not native and cells > 5 * pairs and current().whole:
            return pairwise(OPERATORS["+"], a, b)
        if stays_whole(work, lattice.convolution_work(size, other), (size + other) * (40 + (a.bits + b.bits) / 7)):
            left, right = (lattice.dense_weights(roll, step).astype(np.int64 if native else object) for roll in (a, b))
            return lattice.from_dense(first, step, np.convolve(left, right).astype(object), a.total * b.total)
    chances = lattice.convolved(
        lattice.dense_weights(a, step, a.chances()), lattice.dense_weights(b, step, b.chances())
    )
    possible = None if cells == pairs else lattice.reachable(lattice.indicator(a, step), lattice.indicator(b, step))
    return lattice.from_dense(first, step, chances, 1.0, possible)


def power(die: Distribution, count: int) -> Distribution:
    """The sum of `count` rolls of the die."""
    if count < 2:
        return die if count else ZERO
    if die.numbers < len(die):
        return record_sums.total([(count, die)])
    if len(die) == 1:
        return certain(plain(die.outcomes[0] * count))
    budget.hold(count * (len(die) - 1) * 16)
    step = lattice.step_of(die)
    faces = lattice.points(die, step)
    size = count * (faces - 1) + 1
    dense = faces <= 8 * len(die) or (faces < 10**6 and size <= count ** min(len(die) - 1, 8))
    if not dense:
        return by_doubling(add, die, count)
    width = _likely_totals(die, step, count // 2)
    float_work = lattice.convolution_work(width, width) * 1.5
    if die.whole:
        bits = count * math.log2(die.total)
        plain_die = die.uniform and faces == len(die)
        work = size * product_work(bits, die.bits) * (3 if plain_die else 1 + 1.6 * len(die))
        if stays_whole(work + 8000, float_work, size * (40 + bits / 10)):
            ways = (
                _plain_ways(count, faces)
                if plain_die
                else _power_ways(count, lattice.dense_weights(die, step).tolist())
            )
            return lattice.from_ways(die.outcomes[0] * count, step, ways, die.total**count)
    budget.foresee(float_work / 2)
    half = power(die, count // 2).in_floats()
    doubled = add(half, half)
    return add(doubled, die) if count % 2 else doubled


def _likely_totals(die: Distribution, step: Rational, count: int) -> float:
    """About how many totals of `count` dice have a chance that a float can hold. It only prices the work."""
    faces = lattice.points(die, step)
    if count < 200:
        return count * faces
    chances = lattice.dense_weights(die, step, die.chances())
    places = np.arange(len(chances))
    variance = float(chances @ (places - chances @ places) ** 2)
    return min(count * faces, 2 * _DEVIATIONS * math.sqrt(count * variance) + faces)


def _plain_ways(count: int, faces: int) -> list[int]:
    """The coefficients of ((1 - x^f) / (1 - x))^n, by the three-term recurrence of its differential equation."""
    last = count * (faces - 1)
    rising, beyond, falling = count - 1, (count + 1) * faces, last + faces + 1
    ways, latest = [0] * faces + [1], 1
    # The two readers of the list stay f and f + 1 terms behind its end.
    for k, behind, further in zip(range(1, last // 2 + 1), islice(ways, 1, None), ways, strict=False):
        latest = ((k + rising) * latest + (k - beyond) * behind + (falling - k) * further) // k
        ways.append(latest)
    del ways[:faces]
    return ways + ways[: (last + 1) // 2][::-1]


def _power_ways(count: int, weights: list[int]) -> list[int]:
    """The coefficients of a polynomial's power, by J. C. P. Miller's recurrence."""
    terms = [(place, (count + 1) * place, weight) for place, weight in enumerate(weights) if place and weight]
    ways = [weights[0] ** count]
    for k in range(1, count * (len(weights) - 1) + 1):
        summed = 0
        for place, reach, weight in terms:
            if place > k:
                break
            summed += (reach - k) * weight * ways[k - place]
        ways.append(summed // (k * weights[0]))
    return ways


def random_power(die: Distribution, counts: Distribution) -> Distribution:
    """The sum of a rolled number of dice, which is a compound distribution."""
    if len(counts) == 1:
        return power(die, counts.outcomes[0])
    if die.numbers == len(die):
        if len(die) == 1:
            return _scaled(counts, die.outcomes[0])
        budget.hold(counts.outcomes[-1] * (len(die) - 1) * 16)
        if packed := _packed_random_power(die, counts):
            return packed
        typical = counts.outcomes[len(counts) // 2]
        step = lattice.step_of(die)
        dense = lattice.points(die, step) == len(die)
        each = lattice.convolution_work(_likely_totals(die, step, typical), len(die)) if dense else 0
        budget.foresee(len(counts) * (20_000 + each + typical * (len(die) - 1) * 7))

    def sums() -> Iterator[Component]:
        summed, rolled = ZERO, 0
        for count, weight in counts.items():
            summed, rolled = add(summed, power(die, count - rolled)), count
            # Weights that grow at every step soon cost more than their exactness is worth.
            if summed.bits > _LONGEST_BITS and not current().whole:
                summed = summed.in_floats()
            yield weight, summed

    # If the mixture must end in floats, whole numbers on the way are worth only what floats would cost.
    ends_whole = counts.whole and die.whole and counts.outcomes[-1] * math.log2(die.total) <= _LONGEST_BITS
    with among(1 if ends_whole else len(counts)):
        return mix(sums(), counts.total)


def _scaled(roll: Distribution, by: Rational) -> Distribution:
    outcomes = roll.outcomes
    if isinstance(outcomes, range) and by > 0:
        return Distribution(spaced(outcomes.start * by, outcomes.step * by, len(outcomes)), roll.weights, roll.total)
    return roll.mapped(lambda outcome: plain(outcome * by))


def _packed_random_power(die: Distribution, counts: Distribution) -> Distribution | None:
    """As `random_power`, by Horner's rule on a polynomial held as one integer. None unless the roll is small."""
    faces, most = die.outcomes, counts.outcomes[-1]
    if not (die.whole and counts.whole and isinstance(faces, range) and 0 <= faces.start < len(faces)):
        return None
    field, size = (most * (die.total - 1).bit_length() + counts.bits) // 8 + 1, most * faces[-1] + 1
    work = most * len(faces) * (200 + size * field / 2) + size * 500
    if work > min(len(counts) * 30_000, allowance()):
        return None
    budget.spend(work)
    shifts = [(8 * field * face, weight) for face, weight in die.items()]
    ways, polynomial, scale = dict(counts.items()), 0, 1
    for count in range(most, -1, -1):
        polynomial = sum([polynomial * weight << shift for shift, weight in shifts]) + ways.get(count, 0) * scale
        scale *= die.total
    first = counts.outcomes[0] * faces.start
    roll = lattice.from_ways(
        first, 1, lattice.unpacked(polynomial, field, size)[first:], counts.total * die.total**most
    )
    return reduced(roll.outcomes, roll.weights, roll.total)
