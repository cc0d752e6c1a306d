"""Rounder pays in place of fine ones, with games on either side of the true one."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xldice import budget
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.lattice import shared_step
from xldice.games.martingales import FallBound
from xldice.games.walk import Game

_STEPS_TRIED = 2000
_ROUND_DENOMINATOR = 100


class Bracket(NamedTuple):
    """Two games that bound the true one: on the same throws, it is never behind `worse` nor ahead of `better`.

    That may fail with a chance of at most `error_bound`.
    """

    worse: Game
    better: Game
    error_bound: float
    share: float
    """How far the true game's mean is along the way from the worse game's to the better's."""
    width: float
    """About how much money lies between them in the end."""


def finest(game: Game, work: Callable[[float], float], allowed: float) -> float:
    """The least step whose work is within what is allowed, or failing that the span of the pays."""
    step = float(game.pays[-1] - game.pays[0])
    for factor in (1 / 8, 0.85):
        for _ in range(12):
            budget.spend(40_000)
            if work(step * factor) <= allowed:
                step *= factor
    return step


def _parts(length: Fraction, least: float, game: Game) -> tuple[Weights, Weights]:
    """Some numbers of parts to cut a length into, none shorter than `least`, and the size of each's parts."""
    most = int(min(length / least, 1e12))
    parts = np.arange(max(most - min(_STEPS_TRIED, 10**6 // len(game.pays)), 0), most, dtype=np.float64) + 1
    budget.spend(50_000 + len(parts) * len(game.pays) * 40)
    return parts, float(length) / parts


def best_step(game: Game, least: float, to_integer: Callable[[Any], Any]) -> Fraction:
    """The step, of at least `least`, whose multiples the pays are nearest to on average when rounded by `to_integer`.

    It divides the pays that are round already, or the likeliest. One fine pay so gets its best rational approximation.
    """
    values, chances = game.values, game.chances
    likeliest = game.pays[int((chances * (values != 0)).argmax())]
    round_ones = shared_step([0, *(pay for pay in game.pays if pay.denominator <= _ROUND_DENOMINATOR)])
    found = [(math.inf, Fraction(2) ** math.ceil(math.log2(least)))]
    for length in {abs(Fraction(each)) for each in (round_ones, likeliest) if not -least < each < least}:
        parts, steps = _parts(length, least, game)
        moves = values / steps[:, None]
        moved = abs(to_integer(moves.round(7)) - moves) @ chances * steps
        found += [(moved[best], length / int(parts[best])) for best in moved.argsort(kind="stable")[:1]]
    return min(found)[1]


def down_and_up(game: Game, least: float, rounds: float) -> Bracket:
    """The bracket with every pay rounded down, and every pay rounded up, to steps of at least `least`."""
    down, up = best_step(game, least, np.floor), best_step(game, least, np.ceil)
    worse, better = [pay // down * down for pay in game.pays], [-(-pay // up) * up for pay in game.pays]
    below, above = (
        float(game.chances @ [abs(float(new - pay)) for new, pay in zip(pays, game.pays, strict=True)])
        for pays in (worse, better)
    )
    gap = below + above
    return Bracket(game.with_pays(worse), game.with_pays(better), 0.0, gap and below / gap, gap * rounds)


def fitted(game: Game, least: float) -> list[Fraction]:
    """Pays that differ by whole steps of about `least` or more, fitted by least squares. They keep the mean."""
    values, chances = game.values, game.chances
    first, second = (game.pays[place] for place in np.argsort(-chances, kind="stable")[:2])
    steps = np.append(_parts(Fraction(abs(first - second)), least, game)[1], least)
    moves = ((values - float(first)) / steps[:, None]).round()
    centred, mean = moves - (moves @ chances)[:, None], float(chances @ values)
    slopes = centred * (values - mean) @ chances / np.maximum(centred**2 @ chances, 1e-300)
    best = ((values - mean - slopes[:, None] * centred) ** 2 @ chances).argmin()
    step, start = Fraction(slopes[best]), Fraction(mean - slopes[best] * (moves[best] @ chances))
    return [start + step * int(move) for move in moves[best]]


def errors(game: Game, pays: list[Fraction]) -> tuple[FallBound, FallBound]:
    """How far the true running total can fall behind that of these pays, and how far it can get ahead."""
    budget.spend(len(pays) * 5000)
    excess = np.array([float(true - pay) for true, pay in zip(game.pays, pays, strict=True)])
    return FallBound(excess, game.chances), FallBound(-excess, game.chances)


def around_a_fit(game: Game, least: float, rounds: float, rarity: float) -> Bracket:
    """The bracket around `fitted` pays, which fails with a chance of at most exp(-rarity).

    Their errors mostly cancel, so in long play the bracket widens only as the root of the rounds.
    """
    pays, sides, width = fitted(game, least), [], 0.0
    for sign, fall in zip((-1, 1), errors(game, pays), strict=True):
        margin, slope = fall.line(rounds, rarity)
        start = sign * Fraction(margin)
        side = game.with_pays([pay + sign * Fraction(slope) for pay in pays])
        sides.append(side._replace(broke=game.broke + start, goal=game.goal - start))
        width += margin + slope * rounds
    # A start that is moved at all puts the games that end exactly on a barrier in doubt.
    return Bracket(sides[0], sides[1], math.exp(-rarity), 0.5, width + min(float(game.spacing), least) + least)
