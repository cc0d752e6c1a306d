"""A Risk battle, fought until one side has no armies left."""

from functools import cache

import numpy as np

from xldice import budget, exact
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.roll import Roll, plain_dice
from xldice.exact.weights.distribution import normalised


def battle(attackers: int, defenders: int, attack_dice: int, defence_dice: int, faces: int) -> exact.Distribution:
    """The distribution of the attackers left at the end, or of minus the defenders left if those win."""
    armies = attackers + defenders
    attack_dice, defence_dice = min(attack_dice, attackers), min(defence_dice, defenders)
    most_lost = min(attack_dice, defence_dice)
    budget.hold(attackers * (most_lost + 1) * 8)
    budget.spend(armies * (6000 + attackers * 2 + (attack_dice + defence_dice + 3) * (most_lost + 1) * 700))
    budget.spend(attackers * defenders * (most_lost + 1) * 2)

    @cache
    def throw(attack: int, defence: int) -> list[tuple[int, float]]:
        """Each number of armies that the attacker can lose in one throw, and its chance."""
        wins = exact.odds(Roll(tree.Call(pools.wins, plain_dice(attack, faces), plain_dice(defence, faces)))).roll
        lost = [min(attack, defence) - won for won in wins.outcomes]
        return list(zip(lost, wins.chances().tolist(), strict=True))

    # Each throw lowers the armies on the field, so states go by that total, then by the attackers among them.
    field = {armies: np.zeros(attackers + 1)}
    field[armies][attackers] = 1
    ends: dict[int, float] = {}
    for total in range(armies, 0, -1):
        for lower in range(max(total - most_lost, 0), total):
            if lower not in field:
                field[lower] = np.zeros(attackers + 1)
        here = field.pop(total)
        fewest, most = max(0, total - defenders), min(attackers, total)
        start, stop = max(fewest, attack_dice), min(most, total - defence_dice) + 1
        if start < stop:
            for lost, chance in throw(attack_dice, defence_dice):
                field[total - most_lost][start - lost : stop - lost] += here[start:stop] * chance
        for left in (*range(fewest, min(start, most + 1)), *range(max(start, stop), most + 1)):
            if not (reached := float(here[left])):
                continue
            attack, defence = min(left, attack_dice), min(total - left, defence_dice)
            if not (attack and defence):
                ends[left or -total] = reached
                continue
            for lost, chance in throw(attack, defence):
                field[total - min(attack, defence)][left - lost] += reached * chance
    outcomes = sorted(ends)
    return normalised(outcomes, np.array([ends[outcome] for outcome in outcomes]))
