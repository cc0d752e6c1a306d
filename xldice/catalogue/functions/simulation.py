"""Functions that roll the dice."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Annotated

from xldice import budget, exact, limits, simulate
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.carnival import Dice, Faces, Pays, Stake, game
from xldice.catalogue.functions.plain_dice import at_least_one
from xldice.catalogue.kinds import Event, Roll, Seed, Seeds, Whole
from xldice.catalogue.results import check_shape, shown
from xldice.core.values import Outcome
from xldice.games import histogram

CATEGORY = "Simulation"
Rolled = Annotated[Roll, "The dice, such as 3d6."]
Trials = Annotated[Whole, "How many times to roll."]
AnySeed = Annotated[
    Seed | None, "Any number or text: the same seed gives the same rolls. Omit it to roll anew, or give RAND()."
]


@contextmanager
def _stream(roll: Roll, seed: str | None) -> Iterator[simulate.Stream]:
    """Trials that may spend what is left of the call's budget, and are charged to it."""
    around, player = budget.current(), exact.Policy()
    stream = simulate.Stream(roll, seed, around.left, player)
    try:
        yield stream
    finally:
        around.left -= stream.spent + player.spent


def _rolls(roll: Roll, count: int, seed: str | None) -> list[Outcome]:
    outcomes: list[Outcome] = []
    with _stream(roll, seed) as stream:
        stream.feed(count, lambda batch: outcomes.extend(batch.outcomes()))
    return outcomes


def _tally(roll: Roll, trials: int, seed: str | None) -> list[tuple[Outcome, int]]:
    tally = simulate.Tally(roll)
    with _stream(roll, seed) as stream:
        stream.feed(trials, tally.add)
    return tally.rows()


def _trace(roll: Roll, trials: int, seed: str | None) -> list[list[float]]:
    roll.refuse_records()
    with _stream(roll, seed) as stream:
        totals = simulate.trace(stream, trials)
        return [[float(trial), float(total), float(Fraction(total, trial))] for trial, total in totals]


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    values=True,
    examples=[
        Example("3d6", 7, gives=17),
        Example("@1d6+@2", "lucky", 4, 2, gives=11),
        Example("if(d20>=11,'hit','miss')", 1, gives="hit"),
        Example("d20", [[1, 2, 3]], gives=[[19, 9, 3]]),
        Example("d1!", 7, error="#NUM!", mentions="never end"),
    ],
)
def dice_roll(roll: Rolled, seed: AnySeed = None) -> float | str:
    """Rolls the dice once.

    Without a seed it rolls anew whenever its cell is recalculated. With RAND() as the seed, F9 rolls it again.
    """
    return shown(_rolls(roll, 1, seed)[0])


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    values=True,
    examples=[
        Example("3d6", 5, 7, gives=[[17], [11], [5], [6], [6]]),
        Example("4d6kh3", 6, "hero", gives=[[17], [10], [17], [8], [9], [11]]),
        Example("d20", 1, [[1, 2, 3]], gives=[[19, 9, 3]]),
        Example("3d6", 0, error="#NUM!", mentions="at least 1"),
        Example("3d6", 1_000_000, error="#NUM!", mentions="200,000"),
    ],
)
def dice_rolls(
    roll: Rolled,
    count: Annotated[Whole, "How many rolls to list."],
    seed: Annotated[
        Seeds | None, "Any number or text: the same seed gives the same rolls. A row of seeds gives a column for each."
    ] = None,
) -> list[list[float | str]]:
    """A column of rolls, or one for each of a row of seeds.

    With one seed, a longer column begins with the shorter one, and its first roll is that of DICE_ROLL. Without a seed
    it rolls anew whenever its cell is recalculated.
    """
    at_least_one(count=count)
    seeds = seed or [None]
    check_shape(count, len(seeds))
    return [list(map(shown, row)) for row in zip(*(_rolls(roll, count, own) for own in seeds), strict=True)]


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    values=True,
    examples=[
        Example("d4", 1000, 1, gives=[[1, 257, 0.257], [2, 253, 0.253], [3, 231, 0.231], [4, 259, 0.259]]),
        Example("if(d20>=11,'hit','miss')", 100, 1, gives=[["hit", 55, 0.55], ["miss", 45, 0.45]]),
        Example("3d6", 2.5, error="#VALUE!", mentions="whole number"),
        Example("3d6", 1e15, error="#NUM!", mentions="xldice sim"),
    ],
)
def dice_sim(roll: Rolled, trials: Trials, seed: AnySeed = None) -> list[list[float | str]]:
    """Rolls the dice many times: rows of outcome, count and share.

    Only outcomes that came up are listed.
    """
    at_least_one(trials=trials)
    return [[shown(outcome), float(count), count / trials] for outcome, count in _tally(roll, trials, seed)]


_HISTOGRAM = ["outcome", "simulated", "exact"]


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    values=True,
    examples=[
        Example(
            "d4", 1000, 1, gives=[_HISTOGRAM, [1, 0.257, 0.25], [2, 0.253, 0.25], [3, 0.231, 0.25], [4, 0.259, 0.25]]
        ),
        Example("d4", 1000, 1, 2, gives=[_HISTOGRAM, [1.5, 0.51, 0.5], [3.5, 0.49, 0.5]]),
        Example("3d6", 100, 1, 0, error="#NUM!", mentions="at least 1"),
    ],
)
def dice_histogram(
    roll: Rolled,
    trials: Trials,
    seed: AnySeed = None,
    bins: Annotated[Whole | None, "How many equal bins. A row for each outcome if left out."] = None,
) -> list[list[float | str]]:
    """A heading row, then each outcome, seen or not, with its simulated share and its exact chance.

    The rows are those of DICE_DIST, and the trials those of DICE_SIM. Each bin is named by its middle.
    """
    at_least_one(trials=trials, bins=1 if bins is None else bins)
    check_shape(1 + (bins or exact.fewest_rows(roll)))
    with budget.Budget(limits.EXACT_WORK):
        table = exact.table(roll)
    check_shape(1 + (bins or len(table.outcomes)))
    rows = histogram.lined_up(roll, table, dict(_tally(roll, trials, seed)))
    rows = rows if bins is None else histogram.binned(rows, bins)
    return [list(_HISTOGRAM), *([shown(outcome), count / trials, chance] for outcome, count, chance in rows)]


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    values=True,
    examples=[
        Example("9d4>6d6", 10_000, 1, gives=[[0.5723, 0.5625772334307028, 0.5819672404048973, 0.004947450959837803]]),
        Example("4d6kh3", 10_000, 1, gives=[[12.3216, 12.265837932124583, 12.377362067875417, 0.028447113523638608]]),
        Example("sum(2d6)>12", 100, 1, gives=[[0, 0, 0.03699349820698568, 0]]),
        Example("3d6", -5, error="#NUM!", mentions="at least 1"),
        Example("if(d2=1,'heads','tails')", 100, 1, error="#VALUE!", mentions="label"),
    ],
)
def dice_estimate(
    roll: Annotated[Event, "A roll such as 4d6kh3, or an event such as 9d4>6d6."], trials: Trials, seed: AnySeed = None
) -> list[list[float]]:
    """Estimates a roll's mean or an event's chance: one row of estimate, 95% low, 95% high and standard error.

    An event gets Wilson's interval, which has some width even if the event was never seen. A mean gets Student's.
    """
    at_least_one(trials=trials)
    roll.refuse_records()
    sums = simulate.Sums()
    with _stream(roll, seed) as stream:
        stream.feed(trials, sums.add)
    return [list(simulate.estimate(roll, sums))]


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    values=True,
    examples=[
        Example("3d6", 4, 7, gives=[[1, 17, 17], [2, 28, 14], [3, 33, 11], [4, 39, 9.75]]),
        Example("6/(d6-1)", 100, 7, error="#DIV/0!", mentions="zero"),
    ],
)
def dice_trace(roll: Rolled, trials: Trials, seed: AnySeed = None) -> list[list[float]]:
    """A run to chart: rows of trial number, running total and running mean.

    Up to 600 trials each get a row. A longer run gets 600 evenly spaced rows, and the last is the last trial.
    """
    at_least_one(trials=trials)
    return _trace(roll, trials, seed)


@worksheet(
    category=CATEGORY,
    work=limits.SIMULATION_WORK,
    examples=[
        Example(
            4, 7, gives=[[1, 2, 2, -17 / 216], [2, 1, 0.5, -17 / 216], [3, 0, 0, -17 / 216], [4, -1, -1 / 4, -17 / 216]]
        ),
        Example(2, 7, 3, 6, [[1, 2, 10]], 5, gives=[[1, 10, 10, -50 / 216], [2, 5, 2.5, -50 / 216]]),
        Example(0, error="#NUM!", mentions="at least 1"),
    ],
)
def carnival_sim(
    bets: Annotated[Whole, "How many bets to play."],
    seed: AnySeed = None,
    dice: Dice = None,
    faces: Faces = None,
    pays: Pays = None,
    stake: Stake = None,
) -> list[list[float]]:
    """Plays the carnival game: rows of bet number, total winnings, winnings per bet and the exact mean.

    With a seed, raising `bets` by one plays one more bet of the same game. The rows are spaced as in DICE_TRACE.
    """
    at_least_one(bets=bets)
    carnival = game(dice, faces, pays, stake)
    exact_mean = float(carnival.mean())
    return [[*row, exact_mean] for row in _trace(carnival.bet, bets, seed)]
