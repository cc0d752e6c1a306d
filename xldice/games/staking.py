"""How much to bring, and how much of it to stake."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from xldice import budget, limits
from xldice.cautions import caution
from xldice.errors import Impossible, TooBig
from xldice.games import ruin
from xldice.games.martingales import FallBound, lundberg_exponent
from xldice.games.walk import Game

# Past this, the chances of ruin of neighbouring bankrolls differ by no more than their rounding.
_LARGEST = 10**11
# About how many bankrolls a search tries.
_TRIES = 5
# What one pass for every bankroll leaves out is so many e-foldings rarer than the risk.
_ONE_PASS_RARITY = 22
# Below this, the losses that are cut off an endless bet could matter.
_LEAST_ENDLESS_RISK = 1e-9
_BOTTOMLESS, _LIMIT_IT = "there is no limit to what this bet can lose", "limit the loss, as in max(bet, -100)"


def kelly(game: Game) -> float:
    """Kelly's criterion: the stake, as a share of the bankroll, with the greatest mean of log(1 + stake * pay)."""
    if not game.has_edge:
        return 0.0
    if game.pays[0] >= 0:
        raise Impossible(
            "this bet cannot lose, so the more that is staked the better: a bet gives the net win, with -1 for a lost "
            "stake"
        )
    if game.bottomless:
        raise Impossible(f"{_BOTTOMLESS}, so any stake can lose more than the bankroll: {_LIMIT_IT}")
    values, chances = game.values, game.chances
    budget.spend(90 * (10_000 + 10 * len(values)))
    edge, high = float(game.mean), -1 / float(values[0])
    low = high * 1e-300
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        for _ in range(90):
            stake = math.sqrt(low) * math.sqrt(high)
            gains = np.maximum(stake * values, -1)
            if gains[-1] > 1:
                rising = chances @ (values / (1 + gains)) > 0
            else:
                # The same slope, as the mean less a sum of positive terms, so that a slight edge keeps its digits.
                rising = chances @ (values * (gains / (1 + gains))) < edge
            low, high = (stake, high) if rising else (low, stake)
    return low


def bankroll(game: Game, risk: float, rounds: int | None) -> int:
    """The least whole bankroll whose chance of ruin is at most the risk, which is between 0 and 1."""
    if game.pays[0] >= 0:
        raise Impossible(
            "this bet cannot lose, so it needs no bankroll: a bet gives the net win, with -1 for a lost stake"
        )
    if rounds is None and not game.has_edge:
        raise Impossible(
            "this bet has no edge, so with no last round every bankroll is lost in the end: give the number of rounds, "
            "or put a minus before the bet for the house's side"
        )
    if game.bottomless and risk < _LEAST_ENDLESS_RISK and rounds != 0:
        raise Impossible(f"{_BOTTOMLESS}, so no bankroll is sure to meet so small a risk: {_LIMIT_IT}")
    if not risk or rounds == 0:
        if rounds is None:
            raise Impossible("with no last round, no bankroll is free of all risk: give a risk above 0, such as 1%")
        return int(-game.pays[0] * rounds // 1) + 1

    rarity = -math.log(risk)
    # A chance that equals the risk but for the rounding of floats meets it.
    risk *= 1 + 1e-13
    rough: Callable[[int], ruin.Bounds] | None
    if rounds is None:
        rate = lundberg_exponent(game)
        enough = _whole_above(rarity / max(rate, 1e-300))
        rough = lambda money: ruin.by_wald(game._replace(broke=money), rate)  # noqa: E731
    else:
        enough = _whole_above(FallBound(game.values, game.chances).reach(min(rounds, 1e300), rarity))
        allowed = min(_TRIES * ruin.work_of(game._replace(broke=enough), rounds, rarity), limits.EXACT_WORK * 0.6)
        rough = ruin.for_every_bankroll(game, rounds, rarity + _ONE_PASS_RARITY, allowed)

    @cache
    def at(money: int) -> ruin.Bounds:
        """What DICE_RUIN finds, unless cheaper bounds already tell which side of the risk that is."""
        if money > 0 and rough and not (found := rough(money)).low <= risk <= found.high:
            return found
        with budget.Budget(limits.RUIN_WORK):
            return ruin.close_enough(ruin.bounds(game._replace(broke=money), rounds))

    money = _least_bankroll(lambda money: at(money).estimate, risk, enough, _diffusion(game, rounds))
    # The log of the chance falls by about `rarity` over the whole bankroll, so its error moves the answer about so far.
    stride = 1 + int(money * (at(money).high - at(money).low) / risk / max(rarity, 1))
    least, most = money, money
    while at(least - 1).low < risk * (1 - 1e-11):
        least = max(least - max(stride, money - least), 1)
    while most < enough and at(most).high > risk * (1 + 1e-11):
        most = min(most + max(stride, most - money), enough)
    if least < most:
        caution(
            "the bankroll rests on a chance of ruin that is too much work to compute exactly, but it is sure to be "
            f"from {least:,} to {most:,}. Rounder pays, such as 10/11 for 0.909, are less work"
        )
    return money


def _whole_above(money: float) -> int:
    """A whole bankroll above this one. Refuses one that is too large to find to the unit."""
    if money > _LARGEST:
        raise TooBig(
            "the bankroll is too large to find to the unit: count the money in larger units, or accept more risk"
        )
    return int(money) + 2


def _diffusion(game: Game, rounds: int | None) -> Callable[[float], float]:
    """The log of the chance of ruin from a bankroll, roughly, as for a Brownian motion. It only guides the search."""
    values, chances = game.values, game.chances
    mean = float(chances @ values)
    deviation = math.hypot(*(np.sqrt(chances) * (values - mean)).tolist()) or 1e-9
    length = min(rounds or 1e30, 1e30)

    def log_tail(z: float) -> float:
        return math.log(math.erfc(z / math.sqrt(2)) / 2) if z < 30 else -z * z / 2 - math.log(2.5 * z)

    def log_ruin(money: float) -> float:
        far, drift = money / deviation / math.sqrt(length), mean / deviation * math.sqrt(length)
        return float(np.logaddexp(log_tail(far + drift), log_tail(far - drift) - 2 * far * drift))

    return log_ruin


def _bisect(meets: Callable[[int], bool], short: int, enough: int) -> int:
    """The least whole number that `meets` the test, given one that is short and one that is enough."""
    while enough - short > 1:
        middle = (short + enough) // 2
        short, enough = (short, middle) if meets(middle) else (middle, enough)
    return enough


def _least_bankroll(chance: Callable[[int], float], risk: float, enough: int, guide: Callable[[float], float]) -> int:
    """The least whole bankroll whose `chance` of ruin is at most the risk, given one that is enough.

    Each chance is costly, so the next try is by the secant through the last two, measured along the `guide`.
    """
    short, tries, target = 0, [(0.0, 0.0)], math.log(risk)
    while enough - short > 1:
        aim = target
        if len(tries) > 1:
            (guess, found), (last_guess, last_found) = tries[-2:]
            rise = last_found - found
            aim = last_guess + (target - last_found) * (last_guess - guess) / rise if rise else math.nan
        if (len(tries) > 6 and len(tries) % 2) or not math.isfinite(aim):
            money = (short + enough) // 2
        else:
            money = min(_bisect(lambda money: guide(money) <= aim, short, enough), enough - 1)  # noqa: B023
        tries.append((guide(money), math.log(max(chance(money), 1e-320))))
        short, enough = (short, money) if chance(money) <= risk else (money, enough)
    return enough
