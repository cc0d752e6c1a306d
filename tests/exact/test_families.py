"""Pools of many sizes in one walk, against every way that their dice can fall."""

from collections import Counter
from itertools import product

import pytest

from xldice.core.builtin import Slice
from xldice.core.builtins import pools
from xldice.exact.pools import readers, shortcuts, streams
from xldice.exact.pools.families import families
from xldice.exact.weights.distribution import evenly

ENDING, BURSTING, RIVAL = range(1, 4), range(3, 5), range(2, 5)
DICE = {faces: evenly(faces) for faces in (ENDING, BURSTING, RIVAL)}
SIZES = list(product(range(1, 4), range(6)))
PARTS = {
    "all": ([], slice(None)),
    "kh2": ([Slice(True, 0, 2)], slice(2)),
    "kl2": ([Slice(False, 0, 2)], slice(-2, None)),
    "dh2": ([Slice(True, 2, None)], slice(2, None)),
    "dl1": ([Slice(False, 1, None)], slice(-1)),
    "dh1dl1": ([Slice(True, 1, None), Slice(False, 1, None)], slice(1, -1)),
    "dh1kh2": ([Slice(True, 1, None), Slice(True, 0, 2)], slice(1, 3)),
}
READINGS = {
    pools.summed: lambda dice, rival: sum(dice),
    pools.lowest: lambda dice, rival: min(dice, default=0),
    pools.match: lambda dice, rival: max(map(dice.count, dice), default=0),
    pools.wins: lambda dice, rival: sum(ours > theirs for ours, theirs in zip(dice, rival, strict=False)),
}


def reading(function, ending, going_on, slices):
    pool = streams.merged([streams.Source(ending, DICE[ENDING]), streams.Source(going_on, DICE[BURSTING])])
    for kept in slices:
        pool = streams.sliced(pool, kept)
    return readers.reading(function, [pool, streams.Source(1, DICE[RIVAL])] if function is pools.wins else [pool])


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("function", READINGS, ids=lambda function: function.name)
def test_sizes_walked_together_agree_with_enumeration(function, part):
    slices, kept = PARTS[part]
    chances = [2 * place / len(SIZES) / (len(SIZES) + 1) for place in range(1, len(SIZES) + 1)]
    expected = Counter()
    for chance, (ending, going_on) in zip(chances, SIZES, strict=True):
        rolls = list(product(RIVAL, *[ENDING] * ending, *[BURSTING] * going_on))
        for rival, *dice in rolls:
            expected[READINGS[function](sorted(dice, reverse=True)[kept], [rival])] += chance / len(rolls)
    cases = [(chance, reading(function, *sizes, slices)) for chance, sizes in zip(chances, SIZES, strict=True)]
    assert dict(shortcuts.mixed(cases).items()) == pytest.approx(dict(expected), rel=1e-11, abs=0)


def test_the_bursts_of_an_exploding_pool_share_a_walk():
    cases = [(0.5**explosions, [reading(pools.match, 5, explosions, [])]) for explosions in range(2, 60)]
    [family] = families(cases)
    assert [chance for chance, _ in family.members] == [chance for chance, _ in cases]
