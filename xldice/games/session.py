"""The table of the net win after some rounds, which stop early when the player is broke or at the goal."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import partial

import numpy as np

from xldice import budget, exact, limits
from xldice.cautions import caution
from xldice.core.numbers import Rational, plain
from xldice.core.roll import Roll
from xldice.errors import TooBig
from xldice.exact.kernels import sums
from xldice.exact.weights.distribution import Distribution, common_denominator, normalised, running
from xldice.games import forward, rounding
from xldice.games.forward import FULL_RARITY, SCALE, Play
from xldice.games.martingales import FallBound, lifetime
from xldice.games.walk import Game, game_of, try_within

# What play leaves out, in e-foldings, when a table is to stop at `ENDLESS_TAIL`.
_LIKELY_RARITY = 56
# The chance that rounded pays stray further than a caution says.
_STRAY = 1e-9
_MOST_LISTED_ROUNDS = 300
# Rounds are summed as any dice are if they have few enough cells, or half of them have few enough different totals.
_MOST_SUMMED_CELLS, _MOST_SUMS = 2 * 10**7, 5000
_TOO_MUCH = (
    "this is too much work to compute closely: try a smaller bankroll, fewer rounds or rounder pays, such as 10/11 for "
    "0.909, or play it out with DICE_SIM or DICE_TRACE"
)


def session(bet: Roll, rounds: int, bankroll: Rational | None, goal: Rational | None) -> exact.Table:
    """The table of the net win after so many rounds. It gives a caution if it left out rows or rounded the pays."""
    game = game_of(bet, bankroll, goal)
    wins, cut = exact.odds(bet)
    if not rounds or not game.broke or not game.goal:
        return exact.tabulated(sums.ZERO)
    try:
        net = _in_full(game, wins, rounds)
        if net is None or len(net) > limits.RESULT_ROWS:
            return _likely_rows(game, rounds)
    except budget.OverBudget:
        raise TooBig(_TOO_MUCH) from None
    return _without_tails(net) if cut else exact.tabulated(net)


def _in_full(game: Game, wins: Distribution, rounds: int) -> Distribution | None:
    """The distribution with every row that a float can hold, or `None` if that is too much work."""
    never_stops = game.broke > -game.pays[0] * (rounds - 1) and game.goal > game.pays[-1] * (rounds - 1)
    cells = rounds * (game.pays[-1] - game.pays[0]) / game.spacing
    few = cells < limits.RESULT_ROWS or math.comb(min(rounds // 2, 200) + len(wins) - 1, len(wins) - 1) <= _MOST_SUMS
    if never_stops and few and (net := try_within(limits.EXACT_WORK, partial(_summed, wins, rounds))):
        return net
    # With so many rounds of each pay, the cells fill up.
    is_crowded = rounds * game.chances.min() > 100 and len(wins) > 2
    if never_stops and is_crowded and _width(game, rounds, FULL_RARITY) > game.spacing * limits.RESULT_ROWS * 1.1:
        return None
    work = _work_estimator(game, rounds, FULL_RARITY)(float(game.spacing))
    if work < limits.EXACT_WORK and (play := try_within(limits.EXACT_WORK, partial(_play, game, rounds, FULL_RARITY))):
        return _nets(play)
    if never_stops and not few and cells <= _MOST_SUMMED_CELLS:
        return try_within(limits.EXACT_WORK, partial(_summed, wins, rounds))
    return try_within(limits.SECOND, partial(_listed, game, rounds)) if rounds <= _MOST_LISTED_ROUNDS else None


def _width(game: Game, rounds: int, rarity: float) -> float:
    """How much money lies between the tails that are so rare, if play never stops."""
    centred = game.values - game.chances @ game.values
    return sum(FallBound(side, game.chances).reach(rounds, rarity) for side in (centred, -centred))


def _summed(wins: Distribution, rounds: int) -> Distribution:
    """The sum of so many rounds, for play that never stops early."""
    net = sums.power(wins, rounds)
    if len(net) <= limits.RESULT_ROWS or net.whole:
        return net
    seen = np.flatnonzero(net.weights)
    return normalised([net.outcomes[place] for place in seen.tolist()], net.weights[seen])


def _work_estimator(game: Game, rounds: int, rarity: float) -> forward.WorkEstimator:
    length = lifetime(game) * rarity / 40
    # The games that drift away from the only barrier are still to be played.
    ends = (game.broke if game.chances @ game.values < 0 else game.goal) != math.inf
    return forward.work_estimator(game, min(rounds, length if ends else 1e15), rarity)


def _play(game: Game, rounds: int, rarity: float, *, itemised: bool = True) -> Play:
    return Play(game, rarity, itemised=itemised).through(rounds)


def _nets(play: Play) -> Distribution:
    """The distribution of the net win, over the games that were lost, won and still playing."""
    nets: dict[int, float] = defaultdict(float)
    for ends, way in ((play.lost, -1), ({play.lowest: play.playing.chances}, 1), (play.won, 1)):
        for start, scaled in ends.items():
            chances = scaled / SCALE
            seen = np.flatnonzero(chances)
            budget.spend(5000 + 3000 * len(seen))
            for place, chance in zip(seen.tolist(), chances[seen].tolist(), strict=True):
                nets[start + way * place * play.spacing] += chance
    return _in_money(nets, play.unit.denominator)


def _in_money(nets: dict[int, float], parts: int) -> Distribution:
    """A distribution from the chances of net wins that are counted in units of 1/`parts`."""
    rising = sorted(net for net, chance in nets.items() if chance)
    return normalised([plain(Fraction(net, parts)) for net in rising], np.array([nets[net] for net in rising]))


def _listed(game: Game, rounds: int) -> Distribution:
    """Plays forward with a dictionary of net wins, which suits a few rounds of fine pays."""
    parts = common_denominator(game.pays)
    moves = list(zip([int(pay * parts) for pay in game.pays], game.chances.tolist(), strict=True))
    bottom, top = (far if far == math.inf else math.ceil(far * parts) for far in (game.broke, game.goal))
    playing, ended = {0: 1.0}, defaultdict[int, float](float)
    for _ in budget.paced(range(rounds)):
        budget.spend(len(playing) * len(moves) * 300)
        before, playing = playing, defaultdict(float)
        for net, chance in before.items():
            for move, share in moves:
                (playing if -bottom < net + move < top else ended)[net + move] += chance * share
    budget.spend((len(playing) + len(ended)) * 3000)
    return _in_money(ended | playing, parts)


def _without_tails(net: Distribution) -> exact.Table:
    """The table without the rows at either end that together are rarer than `ENDLESS_TAIL`."""
    table = exact.tabulated(net)
    rare = [int((running(chances) < limits.ENDLESS_TAIL / 2).sum()) for chances in (table.exactly, table.exactly[::-1])]
    return table.rows(rare[0], len(net) - rare[1], len(net))


def _likely_rows(game: Game, rounds: int) -> exact.Table:
    """The table without its rarest rows, and with rounded pays if even the others are too many."""
    work_at, allowed = _work_estimator(game, rounds, _LIKELY_RARITY), limits.EXACT_WORK * 0.7
    if work_at(float(game.spacing)) < allowed and (
        play := try_within(allowed, partial(_play, game, rounds, _LIKELY_RARITY))
    ):
        table = _without_tails(_nets(play))
        if len(table.outcomes) <= limits.RESULT_ROWS:
            caution(
                "the rarest net wins are left out, as they would be too much work or too many rows. No chance is off "
                f"by more than {_rounded_up(limits.ENDLESS_TAIL + 2 * play.error_bound / SCALE)}"
            )
            return table
    return _rounded(game, rounds, work_at)


def _rounded(game: Game, rounds: int, work_at: forward.WorkEstimator) -> exact.Table:
    """The table with rounded pays, and a caution that says how far they can move the total."""
    values, chances = game.values, game.chances
    centred = values - chances @ values
    width = min(_width(game, rounds, 40), float(game.broke + game.goal)) + values[-1] - values[0]
    fixed = work_at(float(values[-1] - values[0]))
    budget.foresee(fixed)
    least = max(rounding.finest(game, work_at, fixed * 1.5 + limits.SECOND), 2 * width / limits.RESULT_ROWS)
    step, choices = rounding.best_step(game, least, np.round), []
    length = min(rounds, 1e15)
    for pays in ([round(pay / step) * step for pay in game.pays], rounding.fitted(game, least)):
        stray = max(fall.reach(length, math.log(2 / _STRAY)) for fall in rounding.errors(game, pays))
        rough = game.with_pays(pays)
        # Where the cells shift from round to round, the games that end are put in the nearest row beyond the barrier.
        shifting = bool(rough.pays[0] % step) and min(game.broke, game.goal) < math.inf
        choices.append((stray + shifting * float(rough.spacing), not shifting, rough))
    stray, itemised, rough = min(choices, key=lambda choice: choice[0])
    spread = math.sqrt(length) * math.hypot(*(np.sqrt(chances) * centred).tolist())
    if stray > limits.SESSION_SHARE * min(spread, game.broke, game.goal):
        raise TooBig(_TOO_MUCH)
    table = _without_tails(_nets(_play(rough, rounds, _LIKELY_RARITY, itemised=itemised)))
    stops = ", so a session that comes that close to stopping may stop at another round"
    caution(
        "the pays are rounded, as exact ones would be too much work or too many rows. In all but one session in a "
        f"billion, that never moves the running total by more than {_rounded_up(stray)}"
        + stops
        * (min(game.broke, game.goal) < math.inf)
    )
    return table


def _rounded_up(bound: float) -> str:
    """A bound as text, to two digits and never less than it is."""
    return f"{float(f'{bound * 1.05:.2g}'):.15g}"
