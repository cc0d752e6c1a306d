"""`xldice carlo`: a bet played live in a window."""

from typing import Annotated

import typer

from xldice.errors import BadValue, Impossible, quoted

# So that `carlo -5` is refused as a number of bets, not as an unknown option.
TAKES_A_ROLL = True


def command(
    bets: Annotated[
        str | None,
        typer.Argument(
            metavar="N | 0 | run",
            help="Make N bets and stop, or run on with 0 or run. Without it, the window waits.",
        ),
    ] = None,
    roll: Annotated[
        str | None,
        typer.Option(metavar="BET", help='Play another bet: a roll that gives the net win, such as "if(d6=6,4,-1)".'),
    ] = None,
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Any number or text. It gives the same bets as in a cell.")
    ] = None,
) -> None:
    """Play Sam Loyd's carnival game live, and watch the earnings per bet close in on the exact mean."""
    from xldice.catalogue import kinds
    from xldice.cli.cautions import printed
    from xldice.live import bet, opening
    from xldice.live.session import Session

    goal = None if bets is None else _goal(bets)
    with printed():
        played = bet.carnival() if roll is None else bet.on_roll(_not_blank(roll, "--roll"))
    session = Session(played, None if seed is None else kinds.SEED.read(_not_blank(seed, "--seed"), "--seed", ()))
    try:
        if goal is not None:
            session.start(goal)
        if not opening.show(session):
            raise typer.Exit(130)
    finally:
        session.close()


def _not_blank(typed: str, name: str) -> str:
    from xldice.catalogue import cells

    if not cells.tidy(typed):
        raise BadValue(f"{name} is blank")
    return typed


def _goal(typed: str) -> int:
    """The number of bets to make, or 0 for no end."""
    from xldice.catalogue import cells

    if cells.tidy(typed).lower() == "run":
        return 0
    goal = cells.number_in_text(typed.replace("_", ""), comma="thousands")
    if not isinstance(goal, int):
        raise BadValue(
            f"give a whole number of bets, or run, but not {quoted(typed)}. The options are --roll and --seed"
        )
    if goal < 0:
        raise Impossible(f"the number of bets cannot be below 0, but it is {quoted(typed)}")
    return goal
