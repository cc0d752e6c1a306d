"""Best play, beside a plain memoised Python solver of the same game. Times are taken as in `exact`."""

import math
import sys
from collections import Counter
from functools import cache
from itertools import combinations

from benchmarks.exact import least, ours

PIG = (
    "let turns(s,t) = if(s+t>=100, 0, least(1+turns(s+t,0), let r=d6; if(r=1, 1+turns(s,0), turns(s,t+r)))); "
    "1+turns(0,0)"
)
TOKYO = "hold(p=6d{'1 point','2 point','3 point','claw','heart','bolt'}, 2, p.claw>=3)"


def holding(dice, score):
    """Hands are sorted, each distinct part of a hand is tried once, and dice are thrown one at a time."""

    @cache
    def parts(hand):
        return {part for size in range(dice + 1) for part in combinations(hand, size)}

    @cache
    def held(kept, left):
        if len(kept) < dice:
            return sum([held(tuple(sorted((*kept, face))), left) for face in range(6)]) / 6
        return max([held(part, left - 1) for part in parts(kept)]) if left else score(kept)

    return held((), 2)


def pig(goal):
    """From the highest score down. A lost turn comes back to its score, so each is repeated until it settles."""
    turns = [0.0] * (goal + 1)
    for score in reversed(range(goal)):

        @cache
        def rest(total, score=score):
            if score + total >= goal:
                return 0.0
            rolled = (1 + turns[score] + sum([rest(total + face) for face in range(2, 7)])) / 6
            return min(1 + turns[score + total], rolled)

        turns[score], before = turns[score + 1], math.inf
        while abs(turns[score] - before) > 1e-13:
            rest.cache_clear()
            before, turns[score] = turns[score], rest(0)
    return 1 + turns[0]


def yahtzee():
    return holding(5, lambda hand: hand[0] == hand[-1])


def tokyo():
    return holding(6, lambda hand: hand.count(3) >= 3)


def largest_set():
    return holding(10, lambda hand: max(Counter(hand).values()))


GAMES = {
    "a Yahtzee in three throws": ("hold(p=5d6, 2, match(p)=5)", yahtzee),
    "three claws at King of Tokyo": (TOKYO, tokyo),
    "the fewest turns to 100 at Pig": (PIG, pig, 100),
    "the largest set of ten dice": ("hold(p=10d6, 2, match(p))", largest_set),
}


def main():
    print("## Best play\n\n| Game | xldice, ms | plain Python, ms | times as fast |\n|---|--:|--:|--:|")
    for title, (roll, *solver) in GAMES.items():
        (ours_took, _, found), (theirs_took, _, mean) = least((ours, "DICE_MEAN", roll), solver)
        if not math.isclose(found, mean, rel_tol=1e-11):
            sys.exit(f"for {title}, xldice gives {found} and the plain solver {mean}")
        print(f"| {title} | {ours_took:,.1f} | {theirs_took:,.0f} | {theirs_took / ours_took:.1f} |", flush=True)
