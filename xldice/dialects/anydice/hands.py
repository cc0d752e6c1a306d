"""The hands of a pool of like dice: all of them, or one for each way that some readings can come out."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from xldice import budget
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Distribution

Hand = tuple[int, ...]
Weighted = list[tuple[Any, Any]]
"""Values with their weights, which are all integers or all floats."""
_LONGEST_BITS = 1500
# With more dice than this, the number of their orders is past a float.
_MOST_IN_FLOATS = 1000


class Readings(NamedTuple):
    """All that a function reads of a hand. Hands that agree on these give the same result."""

    scores: Sequence[Callable[[int], int]] = ()
    """Functions of a face, each of which is summed over the hand."""
    ranks: Sequence[Sequence[int]] = ()
    """Lists of positions in the hand, counted from 0. The dice at the positions of each list are summed."""


def weighted_faces(odds: Distribution, count: int = 1) -> Weighted:
    """A die's faces and weights. The weights stay integers unless a product of `count` of them would be too long."""
    budget.spend(len(odds) * 100)
    is_long = odds.whole and odds.bits * count > _LONGEST_BITS and not precision.current().whole
    if is_long and count <= _MOST_IN_FLOATS:
        odds = odds.in_floats()
    if count > _MOST_IN_FLOATS and not odds.whole:
        budget.refuse()
    return list(odds.items())


def _step_work(count: int, faces: Weighted) -> float:
    weight = max(weight for _, weight in faces) * len(faces)
    bits = count * weight.bit_length() if isinstance(weight, int) else 30
    return 200 + precision.product_work(bits / 2, bits / 2)


def all_hands(count: int, faces: Weighted) -> Weighted:
    """Every hand of `count` dice, with its weight. The dice in a hand, and the hands, are in the order of `faces`."""
    budget.hold(count * len(faces) * 8)
    if min(count, len(faces) - 1) > 40:
        budget.refuse()
    made = math.comb(count + len(faces) - 1, count) + math.comb(count + len(faces) - 2, len(faces) - 1)
    budget.hold(made * (110 + 8 * count))
    budget.spend(made * (_step_work(count, faces) + 10 * count))
    tails: list[Weighted] = [[((), 1)], *[[] for _ in range(count)]]
    for index, (face, weight) in reversed(list(enumerate(faces))):
        for size in range(count, 0, -1) if index else [count]:
            # Each list is built backwards, so that adding a face copies nothing.
            for times in range(1, size + 1) if index < len(faces) - 1 else [size]:
                head, factor = (face,) * times, math.comb(size, times) * weight**times
                tails[size] += [(head + tail, factor * ways) for tail, ways in tails[size - times]]
    return tails[count][::-1]


def distinct_hands(count: int, faces: Weighted, readings: Readings) -> Weighted:
    """One hand for each combination of the readings, with the weight of all the hands that read alike.

    It walks over the faces in their order. A state is how many dice have shown, and the readings so far, packed into
    one number.
    """
    budget.hold(count * 200)
    budget.spend(len(faces) * (500 + 300 * len(readings.scores)) + count * 100)
    columns = [[score(face) for face, _ in faces] for score in readings.scores]
    largest = max(abs(x) for column in [*columns, [face for face, _ in faces]] for x in column)
    # Each reading has a field of this many bits in the packed number.
    field_bits = (2 * largest * max([count, *map(len, readings.ranks)])).bit_length() + 1
    scores = [sum(column[index] << field_bits * at for at, column in enumerate(columns)) for index in range(len(faces))]
    # `before[n]` is what the first n positions add to the packed number, for each point that their faces show.
    before = [0] * (count + 1)
    for at, ranks in enumerate(readings.ranks, len(columns)):
        for rank in ranks:
            before[rank + 1] += 1 << field_bits * at
    last = count if columns else max([rank + 1 for ranks in readings.ranks for rank in ranks], default=1)
    for rank in range(count):
        before[rank + 1] += before[rank]
    if not before[-1]:
        # No position is read, so faces that score alike can be merged.
        alike: dict[int, tuple[int, Any]] = {}
        for score, (face, weight) in zip(scores, faces, strict=True):
            first, so_far = alike.get(score, (face, 0))
            alike[score] = first, so_far + weight
        scores, faces = list(alike), list(alike.values())
    rest = [0 * faces[0][1]]
    for _, weight in faces[:0:-1]:
        rest.append(rest[-1] + weight)
    work = _step_work(count, faces) + 4 * count
    # By the number of dice shown, then by the packed readings: the weight, and one hand that stands for the rest.
    states: dict[int, dict[int, list[Any]]] = {0: {0: [1, ()]}, count: {}}
    for (face, weight), score, later in zip(faces, scores, reversed(rest), strict=True):
        for shown in sorted(states, reverse=True)[1:]:
            left, source = count - shown, states[shown]
            # Once the last position that is read has its die, the dice after it can be any that are no earlier.
            enough = last - shown if later else left
            moves = [(times, math.comb(left, times) * weight**times) for times in range(1, enough)] if later else []
            budget.spend((len(moves) + 1) * (len(source) + 2) * work + (left - enough) * 2 * work)
            ends = (math.comb(left, n) * weight**n * later ** (left - n) for n in range(enough, left + 1))
            for times, factor in [*moves, (left, sum(ends))]:
                target, dice = states.setdefault(shown + times, {}), (face,) * times
                added = times * score + face * (before[shown + times] - before[shown])
                for key, (ways, hand) in source.items():
                    if state := target.get(key + added):
                        state[0] += ways * factor
                    else:
                        target[key + added] = [ways * factor, hand + dice]
            budget.hold(sum(map(len, states.values())) * (200 + 8 * count))
        if not later:
            break
    return [(hand, ways) for ways, hand in states[count].values()]
