"""A bankroll: its chance of ruin, its sessions, and how much to bring and to stake."""

from typing import Annotated, Any

from xldice import limits
from xldice.catalogue import results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.carnival import CATEGORY
from xldice.catalogue.kinds import Amount, Roll, Whole
from xldice.core.values import shown
from xldice.errors import Impossible
from xldice.games import staking
from xldice.games.ruin import ruin
from xldice.games.session import session
from xldice.games.walk import game_of

Bet = Annotated[Roll, 'The net win of one round, as a roll: "if(d37<=18,1,-1)".']
MostRounds = Annotated[Whole | None, "The most rounds to play. No limit if left out."]
Goal = Annotated[Amount | None, "The size of bankroll at which to stop. No goal if left out."]


def _check_rounds(rounds: int | None) -> None:
    if rounds is not None and rounds < 0:
        raise Impossible(f"rounds cannot be negative, but it is {rounds:.15g}")


@worksheet(
    category=CATEGORY,
    values=True,
    work=limits.RUIN_WORK,
    examples=[
        Example("d{1,-1}", 3, 10, gives=0.7),
        Example("d{1:3,-1:2}", 5, gives=(2 / 3) ** 5),
        Example("d{1,-1}", 1, None, 3, gives=5 / 8),
        Example("d{1,-1}", 100, 50, error="#NUM!", mentions="goal"),
    ],
)
def dice_ruin(
    bet: Bet,
    bankroll: Annotated[Amount, "The money at the start."],
    goal: Goal = None,
    rounds: MostRounds = None,
) -> float:
    """Chance of the bankroll falling to 0 or below before it reaches the goal, within `rounds` if that is given.

    Where an exact answer would be too much work, a caution gives two bounds that are sure to hold it.
    """
    _check_rounds(rounds)
    return ruin(game_of(bet, bankroll, goal, unending=goal is None and rounds is None), rounds)


@worksheet(
    category=CATEGORY,
    values=True,
    work=limits.RUIN_WORK,
    examples=[
        Example("d{1,-1}", 3, 1, gives=[[-1, 5 / 8, 1, 5 / 8], [1, 1 / 4, 3 / 8, 7 / 8], [3, 1 / 8, 1 / 8, 1]]),
        Example("d{1,-1}", -3, error="#NUM!", mentions="negative"),
    ],
)
def dice_session(
    bet: Bet,
    rounds: Annotated[Whole, "How many rounds to play."],
    bankroll: Annotated[
        Amount | None, "The money at the start. Play stops when it is gone. No limit if left out."
    ] = None,
    goal: Goal = None,
) -> list[list[Any]]:
    """A DICE_DIST table of the net win after some rounds, stopping early when broke or at the goal.

    With a goal and no bankroll, the goal is a net win. A very long session may leave out its rarest rows, or have its
    pays rounded. A caution then says how far off it can be.
    """
    _check_rounds(rounds)
    return results.rows(*session(bet, rounds, bankroll, goal))


@worksheet(
    category=CATEGORY,
    values=True,
    work=limits.SWEEP_WORK,
    examples=[
        Example("d{1:3,-1:2}", 0.05, gives=8),
        Example("d{1,-1}", 0.25, 3, gives=2),
        Example("d{1:18,-1:19}", 0.05, error="#NUM!", mentions="no edge"),
    ],
)
def dice_bankroll(
    bet: Bet,
    risk: Annotated[Amount, "The greatest chance of ruin to accept, such as 5%."],
    rounds: MostRounds = None,
) -> float:
    """The least whole bankroll whose DICE_RUIN is at most `risk`, within `rounds` if that is given."""
    _check_rounds(rounds)
    if not 0 <= risk < 1:
        raise Impossible(
            f"risk is a chance of ruin, from 0 to below 1, but it is {shown(risk)}: write 5% or 0.05 for one in twenty"
        )
    return staking.bankroll(game_of(bet, None, None, unending=rounds is None), float(risk), rounds)


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("d{1:3,-1:2}", gives=0.2),
        Example("d{1:18,-1:19}", gives=0),
        Example("d{0,2}", error="#NUM!", mentions="cannot lose"),
    ],
)
def dice_kelly(bet: Bet) -> float:
    """Kelly's stake: the share of a bankroll to stake on each round for the fastest growth. 0 without an edge.

    The bet gives the net win for each unit staked. If it never loses a whole unit, the share can be more than 1.
    """
    return staking.kelly(game_of(bet, None, None))
