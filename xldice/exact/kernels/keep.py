"""The sum of the highest few dice of a pool, by conditioning on the lowest face that is kept."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise, repeat
from operator import add, mul, sub

import numpy as np

from xldice import budget
from xldice.core.numbers import Rational
from xldice.exact.kernels.keep_sizes import highest_of_sizes
from xldice.exact.kernels.sums import power
from xldice.exact.weights import lattice, precision
from xldice.exact.weights.distribution import Distribution, Weights, certain, normalised, running, wholes, yes_or_no
from xldice.exact.weights.operators import by_doubling, higher
from xldice.exact.weights.precision import product_work, stays_whole

Group = tuple[int, Distribution]
"""A number of dice, and their kind."""
_SCALE = 2.0**900
# With fewer rolls than this many bits hold, the walk over faces keeps whole weights.
_WALK_BITS = 52
# Past so many multiplications, a product of matrices would leave the processor's cache and start BLAS's threads.
_MOST_PRODUCTS = 2**16


def highest(groups: Sequence[Group], keep: int) -> Distribution | None:
    """The distribution of the sum of the highest `keep` dice. None if the pool must be taken face by face.

    `keep` is at least 1, and less than the number of dice.
    """
    if keep == 1 and sum(count for count, _ in groups) < 2000:
        return reduce(higher, [_highest_one(count, die) for count, die in groups])
    lowest = min([die.outcomes[0] for _, die in groups])
    top, listed, gaps = lowest, 0, list[Rational]()
    for _, die in groups:
        top, listed = max(top, die.outcomes[-1]), listed + len(die)
        gaps += lattice.step_of(die), die.outcomes[0] - lowest
    step = lattice.shared_step(gaps) or 1
    span = (top - lowest) // step
    faces = min(span + 1, listed)
    if span > 50 * faces:
        return None
    budget.hold(keep * span * 16)
    count, die = groups[0]
    float_work = faces * _horner_work(keep, span * 0.55) + 200_000 if len(groups) == 1 else faces * 150_000
    if all(die.whole and count < 10**9 for count, die in groups):
        bits = sum([count * math.log2(die.total) for count, die in groups])
        is_plain = len(groups) == 1 and die.uniform and faces == span + 1
        if is_plain:
            work = faces * (keep * (0.6 * keep + 2) * product_work(bits, keep) + product_work(bits, bits) / 4)
            work += keep * keep * 500
        else:
            packed = keep * span * (bits + 16) / 4
            work = (
                faces * keep * len(groups) * (1000 + (1 + keep * (len(groups) > 1)) * product_work(packed, packed) / 4)
            )
        if stays_whole(work, float_work, keep * (span + 2) * (40 + bits / 7)):
            ways = _plain_ways(count, faces, keep) if is_plain else _packed_ways(groups, keep, lowest, step, bits)
            return lattice.from_ways(lowest * keep, step, ways, math.prod(die.total**count for count, die in groups))
        if len(groups) > 1 and bits >= _WALK_BITS:
            return highest_of_sizes(groups, keep)
    if len(groups) > 1:
        return None
    return lattice.from_dense(
        lowest * keep, step, _float_chances(count, die, keep, step), 1.0, _possible(die, keep, step)
    )


def _highest_one(count: int, die: Distribution) -> Distribution:
    """The distribution of the highest die, which is at most a face when all of the dice are."""
    if count == 1:
        return die
    bits = count * die.bits
    if not (die.whole and stays_whole(len(die) * 2 * product_work(bits / 2, bits / 2), 0, len(die) * (80 + bits / 3))):
        return by_doubling(higher, die, count)
    at_most = [ways**count for ways in accumulate(die.weights.tolist())]
    return Distribution(die.outcomes, wholes(list(map(sub, at_most, [0, *at_most]))), at_most[-1])


def ties(count: int, die: Distribution) -> Distribution:
    """The distribution of how many dice tie for the highest.

    For each face, it counts the rolls that have some dice on it and the rest below.
    """
    if len(die) == 1:
        return certain(count)
    budget.hold(count * 100)
    bits = count * die.bits
    if die.whole and stays_whole(count * len(die) * 2 * product_work(bits, die.bits), len(die) * 50_000, count * bits):
        ways = [0] * count + [die.weights[0] ** count]
        for on, below in zip(die.weights[1:].tolist(), accumulate(die.weights.tolist()), strict=False):
            rolls = below**count
            for tied in range(1, count + 1):
                rolls = rolls * (count - tied + 1) * on // (tied * below)
                ways[tied] += rolls
        return lattice.from_ways(1, 1, ways[1:], die.total**count)
    chances, tied_chances = die.chances(), np.zeros(count + 1)
    at_most, above = running(chances), [*running(chances[::-1])[-2::-1], 0]
    with precision.among(math.inf):
        for place in budget.paced(range(len(die))):
            budget.spend(20_000 + count * 5)
            share = math.exp(count * math.log1p(-above[place])) if above[place] < 0.5 else at_most[place] ** count
            if share:
                shown = power(yes_or_no(chances[place], at_most[place - 1] if place else 0.0), count)
                tied_chances += share * shown.chances()
    return normalised(range(1, count + 1), tied_chances[1:])


def _horner_work(keep: int, above: float) -> float:
    """The work of `_by_horner` for one face, which has `above` points above it."""
    return keep * (3500 + above * keep * (above / 10 + 0.4 if above <= lattice.UNROLLED else above / 14 + 8))


def _plain_ways(count: int, faces: int, keep: int) -> list[int]:
    """The ways to keep each total, for a plain die with faces 0 to f.

    With t the lowest face kept, each die above it multiplies x^(keep t) by x (1 - x^(f-t)) / (1 - x). The numerators
    have few terms, and Horner's rule turns the denominators into `keep` running totals.
    """
    top, dropped = faces - 1, count - keep
    # For each t, the rolls of the other dice in which none is above it, and only those dropped may be below it.
    rest = list(map(pow, range(1, faces + 1), repeat(dropped)))
    below = [0, *map(mul, rest[:-1], range(1, faces))]
    ways = [0] * (keep * faces)
    for above in range(keep - 1, -1, -1):
        too_low = map(mul, below, repeat(math.comb(count - above - 1, dropped)))
        rest = list(map(sub, map(mul, rest, range(1, faces + 1)), too_low))
        ways, choices = list(accumulate(ways)), math.comb(count, above)
        for half in range(above // 2 + 1):
            terms = list(map(mul, rest, repeat(choices * math.comb(above, half))))
            # A binomial coefficient stands at both ends of its row.
            for taken in {half, above - half}:
                places = slice(taken * top + above, keep * top + above + 1, keep - taken)
                ways[places] = map(sub if taken % 2 else add, ways[places], terms)
    return ways[: keep * top + 1]


def _packed_ways(groups: Sequence[Group], keep: int, lowest: Rational, step: Rational, bits: float) -> list[int]:
    """The ways to keep each total, for any whole weights. A polynomial in x is held as one integer.

    With P[a] the rolls that have a dice above the face t, and u the next face up, the answer is the sum over t and a <
    keep of P[a] (x^((keep-a) t) - x^((keep-a) u)).
    """
    field = int(bits / 8) + 2
    width = 8 * field
    weights = [{(face - lowest) // step: weight for face, weight in die.items()} for _, die in groups]
    faces = sorted({face for die in weights for face in die}, reverse=True)
    below = [die.total for _, die in groups]
    above = [0] * len(groups)
    packed = math.prod(die.total**count for count, die in groups) << (width * keep * faces[0])
    for upper, face in pairwise(faces):
        gap = width * (upper - face)
        rolls = [1]
        for index, (count, _) in enumerate(groups):
            passed = weights[index].get(upper, 0)
            below[index] -= passed
            above[index] = (above[index] + passed) << gap
            own = _binomial_terms(count, below[index], above[index], keep)
            rolls = _truncated_product(rolls, own, keep) if index else own
        packed += sum(ways - (ways << (gap * (keep - high))) for high, ways in enumerate(rolls)) << (
            width * keep * face
        )
    return lattice.unpacked(packed, field, keep * faces[0] + 1)


def _binomial_terms(count: int, below: int, above: int, keep: int) -> list[int]:
    """The first `keep` terms of (below + above)^count, by rising powers of `above`."""
    terms, raised = [below**count], 1
    for high in range(1, min(keep, count + 1) if above else 1):
        raised *= above
        terms.append(raised * (math.comb(count, high) * below ** (count - high)))
    return terms


def _truncated_product(first: list[int], second: list[int], most: int) -> list[int]:
    """The first `most` coefficients of the product of two polynomials."""
    product = [0] * min(most, len(first) + len(second) - 1)
    for place, left in enumerate(first):
        for offset, right in enumerate(second[: most - place], place):
            product[offset] += left * right
    return product


def _log_choices(count: int, most: int) -> Weights:
    """The logarithm of C(count, k), for k from 0 to `most`."""
    choices = accumulate(range(most), lambda ways, taken: ways * (count - taken) // (taken + 1), initial=1)
    return np.array([math.log(ways) for ways in choices])


def _log_shares(part: Weights, rest: Weights) -> tuple[Weights, Weights]:
    """The logarithms of part / (part + rest) and rest / (part + rest), as columns. Both are accurate near 1."""
    tiny = 1e-320
    both = np.maximum(part + rest, tiny)
    shares = np.maximum(np.array([part / both, rest / both]), tiny)
    logs = np.where(shares < 0.5, np.log(shares), np.log1p(-np.minimum(shares[::-1], 0.5)))
    logs = np.where(np.array([part, rest]) > 0, logs, -1e30)
    return logs[0][:, None], logs[1][:, None]


def _thresholds(count: int, chances: Weights, keep: int) -> Weights:
    """For each face, and each number of dice above it, the chance that it is the lowest face kept."""
    zero = np.zeros(1)
    below = np.concatenate((zero, running(chances)[:-1]))
    above = np.concatenate((running(chances[::-1])[-2::-1], zero)) if len(chances) > 1 else zero
    # When fewer than `keep` are expected, the binomial's terms past this many are negligible.
    reach = min(count, keep + 40 + 10 * math.isqrt(keep))
    budget.hold(len(chances) * reach * 32)
    budget.spend(len(chances) * reach * 60 + reach * reach * count.bit_length() / 4)
    choices, taken = _log_choices(count, reach), np.arange(reach + 1, dtype=np.float64)
    over, not_over = _log_shares(above, below + chances)
    on, under = _log_shares(chances, below)
    tied = np.exp(choices + taken * on + (float(count) - taken) * under)
    short = tied[:, :keep].sum(axis=1)
    enough = np.where(short < 0.5, 1 - short, tied[:, keep:].sum(axis=1))
    # With one more die above the face, one fewer must tie with it: each step adds the rolls that just suffice.
    needed, dropped = taken[keep - 1 : 0 : -1], count - keep
    orders = accumulate(range(1, keep), lambda ways, more: ways * (dropped + more) // more, initial=1)
    log_orders = np.array([math.log(ways) for ways in orders])[:0:-1]
    just = np.exp(log_orders + needed * on + float(dropped + 1) * under)
    filled = np.concatenate((enough[:, None], just), axis=1).cumsum(axis=1)
    exactly = np.exp(choices[:keep] + taken[:keep] * over + (float(count) - taken[:keep]) * not_over)
    return np.array(exactly * filled)


def _float_chances(count: int, die: Distribution, keep: int, step: Rational) -> Weights:
    """The chance of keeping each total on the lattice, for dice of one kind."""
    chances = die.chances()
    faces = lattice.dense_weights(die, step, chances)
    with np.errstate(over="ignore"):
        thresholds = _thresholds(count, chances, keep)
    if precision.current().followed.is_cut:
        # The roll is endless, so the faces that are too rarely the lowest one kept can go with the rest of its tail.
        thresholds[running(thresholds.sum(axis=1)[::-1])[::-1] < precision.cut()] = 0
    places = lattice.places(die, step)
    sums = np.zeros(keep * (len(faces) - 1) + 1)
    thresholds *= _SCALE
    sums[keep * np.array(places)] = thresholds[:, 0]
    thresholds[:, 0] = 0
    budget.spend(len(places) * 1000)
    # For these faces, some dice above the lowest one kept must be added up.
    if len(needed := thresholds.sum(axis=1).nonzero()[0]):
        blocks = _blocks(places, int(needed[0]), int(needed[-1]) + 1, keep)
        above = running(chances[::-1])[-2::-1]
        for block in blocks:
            rows = _block_rows(places[block], chances[block], above[block], thresholds[block])
            totals = _by_horner(rows, faces[places[block.stop - 1] :])
            start = keep * places[block.start]
            sums[start : start + len(totals)] += totals
    return np.array(sums / sums.sum())


def _blocks(places: list[int], start: int, stop: int, keep: int) -> list[slice]:
    """Parts the faces from `start` to `stop` into blocks that each share one `_by_horner`, and charges for them all."""
    blocks, work, per_place = [], 0.0, keep * keep * (0.5 + keep / 16)
    while start < stop:
        width = min(math.sqrt(_horner_work(keep, places[-1] - places[start]) / per_place), _MOST_PRODUCTS // keep**3)
        end = bisect_right(places, places[start] + width, start, stop)
        work += 8000 + _horner_work(keep, places[-1] - places[end - 1] + 1)
        if width := places[end - 1] - places[start]:
            work += 20_000 + (end - start) * (4000 + keep * keep * 10 + width * per_place)
            work += keep * lattice.convolution_work(keep * width, places[-1] - places[end - 1])
        blocks.append(slice(start, end))
        start = end
    budget.spend(work)
    return blocks


def _block_rows(places: list[int], on: Weights, above: Weights, thresholds: Weights) -> Weights:
    """The chances of the rolls whose lowest kept face is in one block. Row a has those with a dice above the block.

    A column is a total, from the least, in which those dice count as the block's last face. From each face to the next,
    row a moves a columns for each point between them. Then the rows mix, by how many of those dice show the new face.
    """
    keep, width = thresholds.shape[1], places[-1] - places[0]
    if not width:
        return thresholds.T
    taken = np.arange(keep)
    choices = np.array([[math.comb(dice, higher) for dice in range(keep)] for higher in range(keep)], dtype=np.float64)
    both = (on + above)[:, None]
    passes, stops = (above[:, None] / both) ** taken, (on[:, None] / both) ** taken
    mixes = choices * passes[:, :, None] * stops[:, np.maximum(taken - taken[:, None], 0)]
    length = (keep + 1) * width + 1
    cells = np.zeros(keep * length)
    for place, mix, entering in zip(places, mixes, thresholds, strict=True):
        # Read with rows that are shorter by one, row a comes out a columns further along.
        moved = place - places[0]
        rows = cells[: keep * (length - moved)].reshape(keep, -1)[:, : keep * moved + 1]
        rows[:] = mix @ rows
        rows[:, -1] = entering
    return rows


def _by_horner(rows: Weights, faces: Weights) -> Weights:
    """The sum over a of row a convolved with a dice, each of which is known to be above the first of these faces."""
    # `np.convolve` would reverse and copy it again at every step.
    backwards = faces[::-1].copy()
    backwards[-1] = 0
    backwards /= backwards.sum()
    totals: Weights = rows[-1]
    width = len(totals)
    for row in rows[-2::-1]:
        totals = np.correlate(totals, backwards, "full")
        totals[:width] += row
    return totals


def _possible(die: Distribution, keep: int, step: Rational) -> Weights | None:
    """Which totals can be kept, or None if all can. Any faces can be the highest, since the rest can tie the lowest."""
    if lattice.points(die, step) == len(die):
        return None
    sums = marks = lattice.indicator(die, step)
    for _ in range(keep - 1):
        sums = lattice.reachable(sums, marks).astype(np.float64)
        # Once the totals have no gap, more dice cannot make one.
        if np.count_nonzero(sums) == len(sums):
            return None
    return sums > 0
