"""The manual's figures, worked out with icepool, by enumeration or in closed form, and with no part of xldice.

Each is found by the start of its question, or by its roll. A list is a row.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import icepool
from icepool import Deck, Die, d, d2, d3, d4, d6, d8, d10, d12, d20

from benchmarks.play import holding, pig, tokyo
from tests.language import meanings

NOTHING = Die([0])


def chance(event):
    return event.probability(True)


def over(reading, *pools):
    """The mean of a function of pools, each a count and the faces or the size of its die."""

    def hands(count, faces):
        faces = range(1, faces + 1) if isinstance(faces, int) else faces
        for places in combinations_with_replacement(range(len(faces)), count):
            orders = factorial(count) // prod(map(factorial, Counter(places).values()))
            yield [faces[at] for at in reversed(places)], orders / len(faces) ** count

    taken = product(*(list(hands(*pool)) for pool in pools))
    return sum(reading(*(dice for dice, _ in each)) * prod(share for _, share in each) for each in taken)


def drawn(wanted, copies, cards, hand):
    """The chance that a hand holds one of the wanted numbers of a card."""
    return sum(comb(copies, k) * comb(cards - copies, hand - k) for k in wanted) / comb(cards, hand)


def attack(bonus, armour, die=d20):
    return die.map(lambda a: 4 @ d6 + 4 if a == 20 else 2 @ d6 + 4 if a > 1 and a + bonus >= armour else 0)


def sneak_attack():
    def turn(first, second):
        return first @ d6 + second @ d6 + (3 * (first or second)) @ d6

    doublings = Die({0: 7, 1: 12, 2: 1})
    return icepool.map(turn, doublings, doublings)


def dies(ok=0, bad=0):
    if ok >= 3 or bad >= 3:
        return bad >= 3
    return (10 * dies(ok + 1, bad) + 8 * dies(ok, bad + 1) + dies(ok, bad + 2)) / 20


def duel():
    """The knight's chance and the mean rounds, from how many blows each needs."""

    def needs_more_than(blow, points):
        dealt, chances = NOTHING, []
        for _ in range(80):
            chances.append(float(chance(dealt < points)))
            dealt = (dealt + blow).map(lambda total: min(total, points))
        return chances

    knight = needs_more_than(d20.map(lambda a: d8 + 4 if a >= 7 else 0), 30)
    ogre = needs_more_than(d20.map(lambda a: 2 @ d8 + 4 if a >= 13 else 0), 20)
    wins = sum((knight[n] - knight[n + 1]) * ogre[n] for n in range(79))
    return wins, sum(a * b for a, b in zip(knight, ogre, strict=True))


def slain(shots, wounds=3, models=5):
    """It follows the wounds that the unit has lost."""
    lost = {0: 1.0}
    for _ in range(shots):
        earlier, lost = lost, Counter()
        for (taken, share), (damage, ways) in product(earlier.items(), {0: 21, 1: 2, 2: 2, 3: 2}.items()):
            lost[min(taken + damage, (taken // wounds + 1) * wounds, wounds * models)] += share * ways / 27
    return [sum(share for taken, share in lost.items() if taken // wounds == dead) for dead in range(models + 1)]


def mean_slain(shots, *unit):
    return sum(dead * share for dead, share in enumerate(slain(shots, *unit)))


@cache
def shots_to_remove(wounds):
    return 0 if wounds <= 0 else 27 / 10 + sum(shots_to_remove(wounds - damage) for damage in range(1, 7)) / 6


def narrative(ability, proficiency, difficulty):
    """The net successes and advantages of Genesys."""
    faces = [
        [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2)],
        [(0, 0), *[(1, 0)] * 3, (2, 0), (2, 0), (0, 1), *[(1, 1)] * 3, (0, 2), (0, 2)],
        [(0, 0), (-1, 0), (-2, 0), *[(0, -1)] * 3, (0, -2), (-1, -1)],
    ]
    dice = [Die([icepool.Vector(face) for face in die]) for die in faces]
    return ability @ dice[0] + proficiency @ dice[1] + difficulty @ dice[2]


def vampire(event):
    def read(plain, hunger):
        pairs = (plain + hunger).count(10) // 2
        return event(sum(die >= 6 for die in plain + hunger) + 2 * pairs >= 3, pairs, hunger)

    faces = [1, 2, 2, 2, 2, 6, 6, 6, 6, 10]
    return over(read, (4, faces), (2, faces))


def farkle(dice):
    counts = Counter(dice)
    if len(counts) == 6 or sorted(counts.values()) == [2, 2, 2]:
        return 1500
    triples = sum((n - 2) * (1000 if face == 1 else 100 * face) for face, n in counts.items() if n >= 3)
    return triples + sum(counts[face] * points for face, points in ((1, 100), (5, 50)) if counts[face] < 3)


def blades(dice):
    return "critical" if dice.count(6) > 1 else "success" if 6 in dice else "partial" if max(dice) > 3 else "failure"


def sets_of(dice):
    return [face for face in set(dice) if dice.count(face) > 1]


def successes(dice, lowest):
    return sum(die >= lowest for die in dice)


def wounding(damage=1):
    return Die([damage, 0], times=[2, 7])


def encounter_size():
    return (2 @ d6).map(lambda r: 2 @ d4 if r <= 4 else d6 + 1 if r <= 8 else d2 if r <= 11 else 1)


def through(hit):
    return (3 @ hit - 2 @ Die({1: 3, 0: 5})).map(lambda left: max(left, 0)).mean()


def new_world():
    return 6 @ d10.explode(depth=8).map(lambda total: total // 10 + (total % 10 >= 8))


KEPT = drawn(range(2, 6), 24, 60, 7)
SHIELD, HEARTS = Die([0, 1, 1, 2]), Die([0, 2, 2, 1])


def _nearest_pool():
    def miss(count, target):
        passed = count @ (d10 >= target)
        return (passed.probability(0) - 0.125) ** 2 + (passed.probability(">=", 3) - 0.333) ** 2

    return "count({}d10,>={})".format(*min(product(range(1, 13), range(1, 11)), key=lambda each: miss(*each)))


def _nearest_keep():
    """Of the usual rolls from 3 to 17, only those that keep their highest dice have a mean above 10."""
    keeps = [(count, 14 // kept + 1, kept) for kept in (1, 2, 7) for count in range(kept + 1, 13)]
    count, size, kept = min(keeps, key=lambda x: abs(d(x[1]).highest(x[0], x[2]).mean() + 3 - x[2] - 12))
    return f"{count}d{size}kh{kept}{3 - kept:+}"


@cache
def _pig_turn(total):
    """From 100 on, a roll risks far more than it can add."""
    return total if total >= 100 else max(total, sum(_pig_turn(total + face) for face in range(2, 7)) / 6)


def _boldly(cash, bets=60):
    """Against the odds, it is best to stake all that can be of use (Dubins and Savage)."""
    if cash in (0, 100) or not bets:
        return cash // 100
    stake = min(cash, 100 - cash)
    return (18 * _boldly(cash + stake, bets - 1) + 20 * _boldly(cash - stake, bets - 1)) / 38


COOKBOOK = {
    "A large straight at Yahtzee": lambda: holding(5, lambda hand: meanings.run(hand) == 5),
    "The mean score of Chance": lambda: 5 * 14 / 3,
    "Three claws at King": tokyo,
    "The most points that a turn": lambda: _pig_turn(0),
    "The first total to bank": lambda: f"t is {next(t for t in range(2, 100) if _pig_turn(t) < t + 1e-12)}",
    "The fewest turns to 100": lambda: pig(100),
    "The best chance, with a table limit": lambda: [((20 / 18) ** 20 - 1) / ((20 / 18) ** 100 - 1), _boldly(20)],
    "A pool of d10 that": _nearest_pool,
    "Damage from 3 to 17": _nearest_keep,
    "Mean damage": lambda: attack(7, 15).mean(),
    "The same with advantage": lambda: attack(7, 15, d20.highest(2)).mean(),
    "Two attacks deal 20": lambda: chance(2 @ attack(7, 15) >= 20),
    "A check at +5": lambda: [0.55, 1 - 0.45**2, 0.55**2],
    "A greatsword": lambda: 2 * d6.reroll([1, 2], depth=1).mean(),
    "At least one 18": lambda: 1 - (1 - 21 / 1296) ** 6,
    "The rogue's mean": lambda: sneak_attack().mean(),
    "The rogue deals": lambda: chance(sneak_attack() >= 20),
    "The hero dies": dies,
    "The knight wins": lambda: duel()[0],
    "Mean rounds of the duel": lambda: duel()[1],
    "The party meets wolves": lambda: over(lambda dice: 5 <= sum(dice) <= 8, (2, 6)),
    "It meets five": lambda: over(lambda dice, many: 5 <= sum(dice) <= 8 and many[0] >= 4, (2, 6), (1, 6)),
    "Mean creatures": lambda: encounter_size().mean() / 2,
    "Every result of three": lambda: [
        [over(lambda dice, result=result: blades(dice) == result, (3, 6))]
        for result in ("critical", "success", "partial", "failure")
    ],
    "At least a partial": lambda: [1 - 0.5**dice for dice in range(1, 5)],
    "The same with no dice": lambda: 0.5**2,
    "Six dice get one": lambda: [chance(new_world() >= needed) for needed in (1, 5)],
    "Six dice succeed": lambda: over(lambda dice: successes(dice, 6) > dice.count(1), (6, 10)),
    "A botch": lambda: 0.5**6 - 0.4**6,
    "A win at difficulty 3": lambda: vampire(lambda wins, pairs, hunger: wins),
    "A messy critical": lambda: vampire(lambda wins, pairs, hunger: wins and pairs > 0 and 10 in hunger),
    "A bestial failure": lambda: vampire(lambda wins, pairs, hunger: not wins and 1 in hunger),
    "A d8 gets a success": lambda: [chance(icepool.highest(d8.explode(), d6.explode()) >= x) for x in (4, 8)],
    "Mean wounds from 20": lambda: 20 * wounding().mean(),
    "Five or more": lambda: chance(20 @ wounding() >= 5),
    "2d6 attacks": lambda: chance((2 @ d6) @ wounding(d3) >= 6),
    "Mean shots to remove": lambda: shots_to_remove(8),
    "The usual shortcut": lambda: 8 / (10 / 27 * 3.5),
    "Mean models slain": lambda: [mean_slain(shots) for shots in (10, 20, 60)],
    "40 shots": lambda: slain(40)[5],
    "Two ability dice": lambda: chance(narrative(2, 1, 2).marginals[0] > 0),
    "They succeed with": lambda: chance(narrative(2, 1, 2).map(lambda net: min(net) > 0, star=False)),
    "Mean damage with a focus": lambda: [through(Die({1: 3, 0: 1})), through(Die({1: 15, 0: 1}))],
    "With no token": lambda: over(
        lambda red, green: "c" in red and red.count("h") + red.count("c") > green.count("e"),
        (3, "hhhcffbb"),
        (2, "eeeffbbb"),
    ),
    "Six dice give a set": lambda: [chance(d10.pool(6).largest_count() >= width) for width in (2, 3)],
    "They give a set of height": lambda: over(lambda dice: max(sets_of(dice), default=0) >= 7, (6, 10)),
    "The mean height": lambda: over(lambda dice: max(sets_of(dice), default=0), (6, 10)),
    "The mean score": lambda: over(farkle, (6, 6)),
    "Nothing scores": lambda: [over(lambda dice: not farkle(dice), (count, 6)) for count in (2, 4, 6)],
    "A skill of +2": lambda: chance(4 @ (d3 - 2) + 2 >= 3),
    "A skill of +3": lambda: chance(4 @ d3 + 3 > 4 @ d3 + 2),
    "An opening hand": lambda: drawn(range(1, 5), 4, 60, 7),
    "It holds two to four": lambda: drawn(range(2, 5), 24, 60, 7),
    "It holds both": lambda: 1 - 2 * drawn([0], 4, 60, 7) + drawn([0], 8, 60, 7),
    "A full house": lambda: str(Fraction(13 * comb(4, 3) * 12 * comb(4, 2), comb(52, 5))),
    "The game starts": lambda: [KEPT, (1 - KEPT) * KEPT, (1 - KEPT) ** 2],
    "Three attack dice": lambda: chance(3 @ Die([0, 1, 1, 1, 2, 2]) > 2 @ Die([0, 0, 1, 1, 1, 2])),
}

GUIDES = {
    "let a=d6, b=a+d8; a*b": lambda: over(lambda a, b: a[0] * (a[0] + b[0]), (1, 6), (1, 8)),
    "if(d20>=11, 2d6, 1)": lambda: (7 + 1) / 2,
    "if(d20>=11, 2d6)": lambda: 7 / 2,
    "let a=d20; ifs(": lambda: (14 + 9 * 7) / 20,
    "count(6d6, 2..5)": lambda: 6 * 4 / 6,
    "count(6d6, {1,6})": lambda: 6 * 2 / 6,
    "nth(3d6, 2)": lambda: d6.pool(3)[1].mean(),
    "match(5d6)": lambda: d6.pool(5).largest_count().mean(),
    "size(3d6!)": lambda: 3 * 6 / 5,
    "only(4d6": lambda: 4 * 11 / 6,
    "unique(3d6)": lambda: d6.pool(3).unique().sum().mean(),
    "cancel(3d6": lambda: (d6.pool(3) - d6.pool(2)).sum().mean(),
    "block(3d6": lambda: over(lambda ours, theirs: sum(meanings.block(ours, theirs)), (3, 6), (2, 6)),
    "each(x in 3d6": lambda: 3 / 3 * 4.5,
    "eachset(": lambda: over(lambda dice: sum(sets_of(dice)), (5, 6)),
    "reroll(4d6": lambda: over(lambda dice: sum(dice) + (3.5 - min(dice)) * (min(dice) <= 2), (4, 6)),
    "explode(4d6": lambda: 4 * d6.explode([5, 6], depth=1).mean(),
    "max(if(": lambda: (d6.highest(2).mean() + d6.highest(3).mean()) / 2,
    "times(3": lambda: NOTHING.map(lambda s: icepool.highest(s, d6) + 1, repeat=3).mean(),
    "steps(p=pool(3d6)": lambda: sum(1 - (1 - (5 / 6) ** throws) ** 3 for throws in range(300)),
    "Mean damage against": lambda: attack(7, 15).mean(),
    "Two attacks, against": lambda: [2 * attack(7, armour).mean() for armour in (12, 15, 18)],
    "The same attack with": lambda: attack(9, 15).mean(),
    "The greatsword wins": lambda: [(2 @ d6 - d12 - 1).sign().probability(sign) for sign in (1, 0, -1)],
    "A hit that is no": lambda: len(range(10, 19)) / 20,
    "The archers'": lambda: 10 * 3 / 6 * 3 / 6,
    "The cannon's": lambda: 7 * 4 / 6 * 5 / 6,
    "let hit()": lambda: 10 * 4 / 6,
    "let score(p)": lambda: over(lambda dice: 50 if len(set(dice)) == 1 else sum(dice), (3, 6)),
    "let better(": lambda: (2 @ d6).highest(2).mean(),
    "let boom()": lambda: 3.5 * 6 / 5,
    "3d{'hit':3": lambda: 3 * 3 / 8,
    "2d{'2 hit": lambda: 2 * 4 / 3,
    "count(2d{'2 hit": lambda: 2 * 2 / 3,
    "4d{'hit':3": lambda: 4 * (1 - (5 / 8) ** 2),
    "d{'hit':2": lambda: 3 / 6 * 6 / 5,
    "let r=2d{": lambda: over(lambda dice: dice.count("h") + ("s" in dice), (2, "hhhs--")),
    "Mean shields": lambda: 2 * SHIELD.mean(),
    "Two attack dice get": lambda: chance(2 @ HEARTS > SHIELD),
    "(damage: d6": d6.mean,
    "((damage": (d6 + 2 * d4).mean,
    "(3#if(": lambda: 3 / 6,
    "repeat(s=(won": lambda: over(lambda dice: min(2, successes(dice, 3)), (3, 6)) - (1 / 3) ** 2 * 2 / 3,
    "Two hits pay 5": lambda: over(lambda dice: [0, 2, 5][dice.count("h")], (2, "hs")),
    "The lower and the higher": lambda: [["low", "high", "chance"], [1, 1, 1 / 4], [1, 2, 2 / 4], [2, 2, 1 / 4]],
    "draw(7, d{'land'": lambda: 7 * 24 / 60,
    "max(draw(5": lambda: Deck(range(1, 14), times=4).deal(5).highest(1).sum().mean(),
    "draw(2, 5d6kh3)": lambda: d6.highest(5, 3).mean() * 2 / 3,
    "A hand of seven holds": lambda: drawn(range(1, 5), 4, 60, 7),
    "A hand with two lands": lambda: drawn(range(1, 4), 22, 53, 3),
    "Mean cards drawn": lambda: 61 / 5,
    "Mean gold": lambda: d(100).map(lambda r: 2 @ d6 if r <= 50 else 10 * d4 if r <= 90 else 100).mean(),
    "A strong attack": lambda: [len(faces) / 6 for faces in ([1, 2], [3, 4, 5], [6])],
}


def figure(known, example):
    """As rows, or None. The longest start that fits is the one meant."""
    if not (starts := [start for start in known if example.startswith(start)]):
        return None
    found = known[max(starts, key=len)]()
    rows = [[found]] if not isinstance(found, list) else found if isinstance(found[0], list) else [found]
    return [[cell if isinstance(cell, str) else float(cell) for cell in row] for row in rows]
