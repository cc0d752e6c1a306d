"""Sets alike, straights and opposed pairs among dice of one kind, counted in whole numbers."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate, pairwise, product, repeat
from operator import mul, sub
from typing import Any

import numpy as np

from xldice import budget
from xldice.exact.weights import lattice
from xldice.exact.weights.distribution import Distribution, tabled
from xldice.exact.weights.precision import allowance, product_work


def _alike_work(count: int, faces: int, most: int) -> float:
    steps, bits = min(count * most, count * count / (2 * most + 2)), count * math.log2(faces)
    return 5000 + steps * (60 + product_work(bits / 2, min(count, most * 12) / 8))


def _binomial_column(count: int, most: int) -> list[int]:
    """C(n, most), for n from `most` to one less than `count`."""
    return list(accumulate(range(most + 1, count), lambda ways, dice: ways * dice // (dice - most), initial=1))


def _at_most_alike(count: int, faces: int, most: int, choices: list[int]) -> int:
    """The number of rolls in which no face shows more than `most` times. `most` is less than `count`."""
    if 2 * most * (most + 1) < count:
        return _by_power(count, faces, most)
    return _by_overflow(count, faces, most, choices)


def _by_power(count: int, faces: int, most: int) -> int:
    """Miller's recurrence for (1 + x + ... + x^most / most!)^faces, as an exponential generating function."""
    rolls = [1]
    for dice in range(1, count + 1):
        summed, choices = 0, 1
        for alike in range(1, min(most, dice) + 1):
            choices = choices * (dice - alike + 1) // alike
            summed += ((faces + 1) * alike - dice) * choices * rolls[-alike]
        rolls.append(summed // dice)
    return rolls[-1]


def _by_overflow(count: int, faces: int, most: int, choices: list[int]) -> int:
    """As `_at_most_alike`, a die at a time. A new die may show any face, less the rolls in which that face is full."""
    fewer: list[int] = []
    for full in range(min(count // (most + 1), faces), -1, -1):
        left, dice = faces - full, count - full * (most + 1)
        rolls = list(accumulate(repeat(left, min(most, dice)), mul, initial=1))
        if not left:
            rolls += [0] * (dice - most)
        elif dice > most:
            ways = rolls[-1]
            rolls += [ways := left * (ways - over) for over in map(mul, choices, fewer)]
        fewer = rolls
    return fewer[-1]


def chance_of_match(count: int, faces: int, alike: int) -> float:
    """The chance that at least `alike` of the dice show the same face, as in the birthday problem."""
    if alike > count or count > faces * (alike - 1):
        return float(alike <= count)
    if alike == 2 and _alike_work(count, faces, 1) > allowance():
        budget.hold(count * 24)
        budget.spend(count * 20)
        return -math.expm1(np.log1p(np.arange(count) / -float(faces)).sum())
    budget.hold(count * count * math.log2(faces) / 8)
    budget.spend(_alike_work(count, faces, alike - 1))
    without, rolls = _at_most_alike(count, faces, alike - 1, _binomial_column(count, alike - 1)), int(faces**count)
    return (rolls - without) / rolls


def _from_at_most(at_most: list[int]) -> Distribution:
    """The distribution of a size from 1 up, given the ways for it to be at most each size."""
    return lattice.from_ways(1, 1, list(map(sub, at_most, [0, *at_most])), at_most[-1])


def match_work(count: int, faces: int) -> float:
    if count >= 20_000:
        return math.inf
    least = -(-count // faces)
    sizes = max(count // 2 - least, 0)
    # A size a quarter of the way up costs about the mean of them all.
    return count * (2 + sizes / 4) * product_work(count * math.log2(faces)) + sizes * _alike_work(
        count, faces, least + sizes // 4
    )


def match(count: int, faces: int) -> Distribution:
    """The distribution of the size of the largest set alike.

    Only one face can show on more than half of the dice, so the larger sets are counted directly.
    """
    budget.hold(count * count * math.log2(faces) / 8)
    budget.spend(match_work(count, faces))
    at_most, exactly = [faces**count], faces
    for alike in range(count, max(count // 2, 1), -1):
        at_most.append(at_most[-1] - exactly)
        exactly = exactly * alike * (faces - 1) // (count - alike + 1)
    least = min(-(-count // faces), count // 2) or 1
    smaller, choices = [0] * (least - 1), _binomial_column(count, least)
    for most in range(least, count // 2):
        smaller.append(_at_most_alike(count, faces, most, choices))
        choices = list(accumulate(choices[:-1]))
    return _from_at_most(smaller + at_most[::-1])


def sets_work(count: int, faces: int, least: int) -> float:
    count = min(count, 10**12)
    most, bits = min(faces, count // least), count * math.log2(faces)
    return (most + 1) * (count + most) * (200 + product_work(bits, count / 4) / 2)


def sets(count: int, faces: int, least: int) -> Distribution:
    """The distribution of how many faces show at least `least` times.

    It is by inclusion and exclusion, from the rolls in which some chosen faces each show that often.
    """
    budget.spend(sets_work(count, faces, least))
    companions = [math.comb(dice, least - 1) for dice in range(count)]
    choices = list(accumulate(range(count), lambda ways, dice: ways * (count - dice) // (dice + 1), initial=1))
    filled, having = [1] + [0] * count, [faces**count]
    for chosen in range(1, min(faces, count // least) + 1):
        # The last die joins a face that has enough already, or completes one.
        fewer, filled = filled, [0] * (chosen * least)
        for dice in range(chosen * least - 1, count):
            filled.append(chosen * (filled[dice] + companions[dice] * fewer[dice - least + 1]))
        rolls = 0
        for ways, on_chosen in zip(choices, filled, strict=True):
            rolls = rolls * (faces - chosen) + ways * on_chosen
        having.append(math.comb(faces, chosen) * rolls)
    for start in range(len(having) - 1):
        for size in range(len(having) - 2, start - 1, -1):
            having[size] -= having[size + 1]
    return tabled({size: ways for size, ways in enumerate(having) if ways}, faces**count)


def run(count: int, faces: int) -> Distribution:
    """The distribution of the length of the longest straight.

    It counts the sets of faces that hold each length, and multiplies by the rolls that show exactly such a set.
    """
    most = min(count, faces)
    bits = min(count, 10**12) * math.log2(most)
    budget.hold(most * bits / 4)
    # Those of the ways to choose the faces that show.
    set_bits = min(faces, most * math.log2(3 * min(faces, 10**18) // most))
    choosing = most * most * (1 + math.log(most)) * (250 + product_work(set_bits, set_bits) / 5)
    covering = most * most * product_work(bits, set_bits) / 3 + most * product_work(bits, bits) / 4
    budget.spend(choosing + covering)
    covers, differences = [], list(map(pow, range(most + 1), repeat(count)))
    while differences:
        covers.append(differences[0])
        differences = list(map(sub, differences[1:], differences))
    at_most = [faces**count] * most
    for shown in range(2, most + 1):
        # The missing faces leave gaps, and by inclusion and exclusion no gap holds more than `longest`.
        missing = faces - shown
        for longest in range(1, shown):
            subsets = 0
            for long in range(shown // (longest + 1), 0, -1):
                subsets = math.comb(missing + 1, long) * math.comb(faces - long * (longest + 1), missing) - subsets
            at_most[longest - 1] -= subsets * covers[shown]
    return _from_at_most(at_most)


def wins_work(count: int, against: int, faces: int) -> float:
    sizes = min(count + 1, 10**6) * min(against + 1, 10**6)
    pairs = min(count, against, 10**6)
    return min(count + against, faces) * sizes * sizes * min(pairs * 40, 100 + pairs * 8)


def wins(count: int, against: int, faces: int) -> Distribution:
    """The distribution of how many pairs `count` dice win against `against` dice, when both are sorted, as in Risk.

    Only the order of the faces that show matters, so each ordering is counted once and the faces are chosen after.
    """
    budget.spend(wins_work(count, against, faces))
    ways: dict[int, int] = defaultdict(int)
    states = {(0, 0): {0: 1}}
    for shown in range(1, min(count + against, faces) + 1):
        earlier, states = states, defaultdict(lambda: defaultdict(int))
        for (ours, theirs), by_wins in earlier.items():
            for now_ours, now_theirs in product(range(ours, count + 1), range(theirs, against + 1)):
                if now_ours > ours or now_theirs > theirs:
                    orders = math.comb(count - ours, count - now_ours) * math.comb(
                        against - theirs, against - now_theirs
                    )
                    more, after = max(0, min(now_ours, against) - max(ours, now_theirs)), states[now_ours, now_theirs]
                    for won, rolls in by_wins.items():
                        after[won + more] += rolls * orders
        for won, rolls in states.pop((count, against)).items():
            ways[won] += rolls * math.comb(faces, shown)
    return tabled(ways, faces ** (count + against))


def best_set_work(count: int, faces: int, bits: float) -> float:
    """The work of `best_set` at its most, which is when no two sets are worth the same."""
    cells = count * faces * faces * (count + 1) ** 2
    return faces * 40_000 + cells * (4 if bits < 63 else 2 * product_work(bits))


def best_set(count: int, die: Distribution, worth: Callable[[Any, int], Any], *, is_highest: bool) -> Distribution:
    """The distribution of the highest or the lowest `worth(face, times)` among the faces that show.

    A worth of None does not count, and a roll with none that counts gives 0. For each worth, it counts the rolls in
    which no set is better, a face at a time. The die must have whole weights.
    """
    worths = [[None, *(worth(face, times) for times in range(1, count + 1))] for face in die.outcomes]
    levels = [None, *sorted({x for own in worths for x in own if x is not None}, reverse=not is_highest)]
    budget.spend(best_set_work(count, len(die), (total := die.total**count).bit_length()))
    rank, dtype = {each: place for place, each in enumerate(levels)}, np.int64 if total.bit_length() < 63 else object
    dice = np.arange(count + 1)
    choices = np.array([[math.comb(used, times) for times in range(count + 1)] for used in range(count + 1)], dtype)
    rolls, before = np.zeros((len(levels), count + 1), dtype), np.maximum(dice[:, None] - dice, 0)
    rolls[:, 0] = 1
    for own, weight in zip(worths, die.weights.tolist(), strict=True):
        is_allowed = np.array([rank[each] for each in own]) <= np.arange(len(levels))[:, None]
        ways = choices * np.array([weight**times for times in range(count + 1)], dtype)
        rolls = ((rolls[:, before] * ways) @ is_allowed.astype(np.int64).astype(dtype)[:, :, None])[:, :, 0]
    found: dict[Any, int] = defaultdict(int)
    for level, (fewer, at_most) in zip(levels, pairwise([0, *rolls[:, count].tolist()]), strict=True):
        if at_most > fewer:
            found[level or 0] += at_most - fewer
    return tabled(found, total)
