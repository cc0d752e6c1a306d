"""The chance of going broke: exact where that is in reach, and otherwise between two proved bounds."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from xldice import budget, limits
from xldice.cautions import caution
from xldice.errors import TooBig
from xldice.exact.kernels import sums
from xldice.exact.weights.distribution import Distribution, Weights, running
from xldice.games import forward, levels, rounding
from xldice.games.forward import FULL_RARITY, SCALE, Play
from xldice.games.martingales import FallBound, lifetime, lundberg_exponent, wald_bounds
from xldice.games.walk import Game, try_within, walk

# Bounds this close, as a share of the chance, are no further apart than the rounding of floats.
_EXACT = 1e-12
_CLOSE = 2e-3
# Pairs of work and share: so much work is tried while the bounds differ by more than that share of the chance.
_EFFORTS = ((limits.SECOND / 50, _EXACT), (limits.SECOND / 8, 1e-6), (limits.SECOND, _CLOSE))
# What play leaves out is so many e-foldings rarer than ruin: for an exact answer, and for a bound.
_EXACT_RARITY, _ROUGH_RARITY = 44, 24
# The chance that a fit strays past its margin is so many e-foldings rarer than ruin.
_STRAY_RARITY = 11
_MOST_ROUNDS = 10**15
_MOST_MIXED_ROUNDS = 2 * 10**6
_TOO_MUCH = "this is too much work to compute: try a smaller bankroll or fewer rounds, or play it out with DICE_SIM"


class Bounds(NamedTuple):
    """An estimate of a chance, with proved bounds on it."""

    low: float
    estimate: float
    high: float

    def closer_than(self, share: float) -> bool:
        """Whether the bounds differ by at most this share of the chance."""
        return self.high - self.low <= share * self.high + 1e-305

    def narrowed(self, other: "Bounds") -> "Bounds":
        """The intersection of the two, with the estimate of the narrower."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        closer = min(self, other, key=lambda bounds: bounds.high - bounds.low)
        return Bounds(min(low, high), min(max(closer.estimate, low), high), high)

    def __str__(self) -> str:
        """Rounded outward, past the error of floats, to the digits that tell them apart."""
        digits = min(2 + int(math.log10(self.high / (self.high - self.low))), 12)
        low, high = (
            float(Context(digits, way).plus(Decimal(end)))
            for end, way in ((self.low * (1 - _EXACT), ROUND_FLOOR), (min(self.high * (1 + _EXACT), 1), ROUND_CEILING))
        )
        return f"between {low:.15g} and {high:.15g}"


def _exact_bounds(chance: float) -> Bounds:
    return Bounds(chance, chance, chance)


def ruin(game: Game, rounds: int | None) -> float:
    """The chance of going broke within so many rounds, or ever if `None`. It gives a caution if it is not exact."""
    found = close_enough(bounds(game, rounds))
    if not found.closer_than(_EXACT):
        caution(
            f"the chance of ruin is not exact, since pays so fine or play so long would be too much work, but it is "
            f"sure to be {found}. Rounder pays, such as 10/11 for 0.909, are less work"
        )
    return found.estimate


def close_enough(found: Bounds) -> Bounds:
    """The same bounds, or a refusal if they are too far apart to price a game by."""
    if found.high - found.low > max(min(found.high * limits.RUIN_SHARE, limits.RUIN_GAP), limits.RUIN_TRIFLE):
        if not found.low:
            raise TooBig(_TOO_MUCH)
        raise TooBig(
            f"this is too much work to compute closely, and all that is sure is a chance of ruin {found}: try rounder "
            "pays, such as 10/11 for 0.909, a smaller bankroll or fewer rounds, or play it out with DICE_SIM"
        )
    return found


def bounds(game: Game, rounds: int | None) -> Bounds:
    """The closest bounds on the chance of ruin that the budget allows. `rounds` is `None` for no last round."""
    try:
        return _with_no_last_round(game) if rounds is None else _with_a_last_round(game, min(rounds, _MOST_ROUNDS))
    except budget.OverBudget:
        raise TooBig(_TOO_MUCH) from None


def _trivial(game: Game, rounds: float | None) -> float | None:
    """The chance of ruin where it is plainly 0 or 1, or else `None`."""
    if game.broke <= 0:
        return 1.0
    if game.goal <= 0 or game.pays[0] >= 0:
        return 0.0
    if rounds is not None:
        return 0.0 if -game.pays[0] * rounds < game.broke else None
    return 1.0 if game.pays[-1] <= 0 or (game.goal == math.inf and not game.has_edge) else None


def _by_levels(game: Game) -> Bounds:
    trivial = _trivial(game, None)
    return _exact_bounds(levels.ruin(walk(game)) if trivial is None else trivial)


def by_wald(game: Game, rate: float) -> Bounds:
    """Wald's bounds on ruin with no last round, which cost next to nothing. `rate` is Lundberg's exponent."""
    low, high = map(float, wald_bounds(game, rate, np.float64(0)))
    return Bounds(low, (low + high) / 2, high)


def _with_no_last_round(game: Game, exact_work: float = limits.EXACT_WORK) -> Bounds:
    """Tries the exact chain, for up to `exact_work`, and then Wald's bounds, narrowed by rounding the pays."""
    if (trivial := _trivial(game, None)) is not None:
        return _exact_bounds(trivial)
    game = game.restricted_to(bool)
    if quick := try_within(limits.SECOND / 2, partial(_by_levels, game)):
        return quick
    rate = lundberg_exponent(game)
    found = by_wald(game, rate)
    if forward.work_estimator(game, min(lifetime(game), 1e5), _EXACT_RARITY)(float(game.spacing)) < limits.SECOND:
        found = found.narrowed(_played(game, math.inf, _EXACT_RARITY, effort=limits.SECOND))
    if found.closer_than(_EXACT):
        return found
    if slow := try_within(exact_work, partial(_by_levels, game)):
        return slow
    values = game.values
    far = 40 / abs(rate) - values[0] if rate else math.inf
    room = min(float(game.broke), far if rate < 0 else math.inf) + min(float(game.goal), far if rate > 0 else math.inf)
    for effort, share in _EFFORTS:
        if found.closer_than(share) or room > 1e100:
            break
        least = rounding.finest(game, partial(levels.estimated_work, (values[0], values[-1]), room), effort)
        bracket = rounding.down_and_up(game, least, 1)
        found = found.narrowed(try_within(4 * effort, partial(_bracketed, bracket, _by_levels)) or found)
    return found


def _with_a_last_round(game: Game, rounds: int) -> Bounds:
    """Tries to play the true game forward, and then games with rounder pays on either side of it."""
    if (trivial := _trivial(game, rounds)) is not None:
        return _exact_bounds(trivial)
    rarity = FallBound(game.values, game.chances).rarity(float(game.broke), rounds)
    if rarity > FULL_RARITY:
        return _exact_bounds(0.0)
    game, found = _capped(game, rounds), Bounds(0.0, 0.0, math.exp(-rarity))
    length = min(rounds, lifetime(game))
    for depth, allowed in ((_EXACT_RARITY, limits.EXACT_WORK), (_ROUGH_RARITY, limits.EXACT_WORK * 0.6)):
        simpler = _simplified(game, rounds, rarity + depth)[0]
        # Where play may end early, its length is only a guess.
        work = forward.work_estimator(simpler, length, rarity + depth)(float(simpler.spacing)) / (
            1 if length == rounds else 3
        )
        if work < allowed * 1.2 and (played := try_within(allowed, partial(_played, game, rounds, depth))):
            return played
    if (late := _late_ruin(game, rounds)) < found.high * _CLOSE:
        ever = _with_no_last_round(game, limits.SECOND)
        found = found.narrowed(ever._replace(low=max(ever.low - late, 0.0)))
    work_at = forward.work_estimator(game, length, rarity + _ROUGH_RARITY)
    # Each round costs something however coarse the pays are.
    fixed = work_at(float(game.pays[-1] - game.pays[0]))
    for effort, share in _EFFORTS:
        if found.closer_than(share) or fixed > limits.EXACT_WORK / 4:
            break
        if effort < min(fixed, _EFFORTS[-1][0]):
            continue
        least = rounding.finest(game, work_at, fixed * 1.5 + effort)
        typical = min(rounds, length / 4) if length < rounds else rounds
        bracket = min(
            rounding.down_and_up(game, least, typical),
            rounding.around_a_fit(game, least, typical, rarity + _STRAY_RARITY),
            key=lambda bracket: bracket.width,
        )
        task = partial(_bracketed, bracket, partial(_played, rounds=rounds, depth=_ROUGH_RARITY))
        found = found.narrowed(try_within(4 * (fixed * 1.5 + effort), task) or found)
    return found


def for_every_bankroll(game: Game, rounds: int, rarity: float, allowed: float) -> Callable[[int], Bounds] | None:
    """A function from a bankroll to its chance of ruin with no goal, or `None` if that is more work than `allowed`.

    By Lindley's recursion, the deepest that play falls has the distribution of a debt that each round adds to or pays
    off, but never below 0. So one pass serves all bankrolls.
    """
    # A pay of 0, if only with no chance, puts the floor on a cell in every round.
    debt = Game([*game.pays, 0], np.append(game.weights, 0), math.inf, math.inf)
    debt = debt.with_pays(-pay for pay in debt.pays)
    step = debt.spacing
    debt = debt._replace(broke=step)
    if forward.work_estimator(debt, rounds, rarity)(float(step)) > allowed:
        return None
    play = try_within(2 * allowed, lambda: Play(debt, rarity, floored=True).through(rounds))
    if play is None:
        return None
    chances, lowest, error_bound = play.playing.chances / SCALE, play.lowest * play.unit, play.error_bound / SCALE

    def at(money: int) -> Bounds:
        chance = float(chances[max(math.ceil((money - lowest) / step), 0) :].sum())
        return Bounds(max(chance * (1 - 1e-10) - error_bound, 0.0), chance, chance * (1 + 1e-10) + error_bound)

    return at


def work_of(game: Game, rounds: int, rarity: float) -> float:
    """About how much work the exact chance takes, if it is about exp(-rarity)."""
    simpler = _simplified(game, rounds, rarity + _EXACT_RARITY)[0]
    return forward.work_estimator(simpler, min(rounds, lifetime(game)), rarity + _EXACT_RARITY)(float(simpler.spacing))


def _bracketed(bracket: rounding.Bracket, solve: Callable[[Game], Bounds]) -> Bounds:
    """Bounds on the true game's ruin, from solving the worse and the better game.

    A game that is never behind another is never broke unless the other is.
    """
    worse, better = solve(bracket.worse), solve(bracket.better)
    estimate = worse.estimate ** (1 - bracket.share) * better.estimate**bracket.share
    return Bounds(max(better.low - bracket.error_bound, 0.0), estimate, min(worse.high + bracket.error_bound, 1.0))


def _late_ruin(game: Game, rounds: int) -> float:
    """A bound on the chance of going broke only after so many rounds: of being so far down then, or no further."""
    values, chances, broke = game.values, game.chances, float(game.broke)
    return math.exp(-max(FallBound(way * values, chances).late_rarity(way * broke, rounds) for way in (1, -1)))


def _capped(game: Game, rounds: int) -> Game:
    """An equivalent game with no pay much larger than it takes to decide play, so that it needs few cells."""
    step, room = game.spacing, game.broke + game.goal
    most = Fraction(min(room, -game.pays[0] * rounds))
    least = Fraction(min(room, game.broke + max(game.pays[-1], 0) * rounds))
    return game.with_pays(
        pay - max((pay - most) // step, 0) * step + max((-least - pay) // step, 0) * step for pay in game.pays
    )


def _simplified(game: Game, rounds: float, rarity: float) -> tuple[Game, Callable[[], Weights | None]]:
    """The game without a jackpot that puts ruin out of reach, or else without pushes that make the cells finer.

    With it comes a function for the chance, for each n, that the simpler game gets to its nth round. That gives `None`
    if the game is unchanged.
    """
    if len(game.pays) > 2 and rounds <= _MOST_MIXED_ROUNDS:
        rest = game.restricted_to(lambda pay: pay < game.pays[-1])
        safe = min(game.broke + game.goal, FallBound(rest.values, rest.chances).reach(rounds, rarity))
        if game.pays[-1] >= safe and game.chances[-1] < 0.5:
            return rest, lambda: np.exp(np.arange(rounds + 1) * math.log1p(-game.chances[-1]))
        simpler = game.restricted_to(bool)
        if simpler.spacing > game.spacing:
            return simpler, partial(_reached, game, int(rounds))
    return game, lambda: None


def _reached(game: Game, rounds: int) -> Weights:
    """For each n, the chance that at least n of the rounds are no push."""
    push = game.chances[game.pays.index(0)]
    moves = sums.power(Distribution(range(2), np.array([push, game.chances[game.values != 0].sum()]), 1.0), rounds)
    at_least = running(moves.chances()[::-1])[::-1]
    return np.asarray(at_least / at_least[0])


def _played(game: Game, rounds: float, depth: float, effort: float = math.inf) -> Bounds:
    """Bounds on ruin from playing forward: to the last round, until the rest can add nothing, or for this effort.

    It leaves out what is exp(`depth`) times rarer than a bound on the answer.
    """
    if (trivial := _trivial(game, None if rounds == math.inf else rounds)) is not None:
        return _exact_bounds(trivial)
    stop, rate = budget.current().left - effort, lundberg_exponent(game)
    ever = -math.log(max(by_wald(game, rate).high, 1e-320))
    soon = 0 if rounds == math.inf else FallBound(game.values, game.chances).rarity(float(game.broke), rounds)
    rarity = min(max(ever, soon) + depth, FULL_RARITY + 20)
    simpler, reached = _simplified(game, rounds, rarity)
    play = Play(simpler, rarity, counted=reached())
    lost = low = high = 0.0
    for _ in play.stages(rounds):
        lost = sum(float(part.sum()) for part in play.lost.values())
        chances = play.playing.chances
        budget.spend(60_000 + 60 * len(chances))
        nets = float(play.lowest * play.unit) + float(play.spacing * play.unit) * np.arange(len(chances))
        low, high = (float(chances @ each) for each in wald_bounds(game, rate, nets))
        if rounds != math.inf:
            low, high = 0.0, high * (play.rounds < rounds)
        if high - low <= lost * math.exp(10 - depth) or budget.current().left < stop:
            break
    error_bound = play.error_bound + math.exp(math.log(SCALE) - rarity)
    ends = lost + low - error_bound, lost + (low + high) / 2, lost + high + error_bound
    return Bounds(*(min(max(end / SCALE, 0.0), 1.0) for end in ends))
