"""Faults that the planner meets early, in work that the roll may turn out not to need."""

from xldice.errors import DiceError, TooBig

EAGER, CAREFUL, BY_HANDS = range(3)
"""The levels of *care*: how much the planner may work out before it knows that the roll needs it.

At each `TentativeError` it starts again a level up: first with nothing worked out for a branch that may not be taken,
and then with the hands of named pools listed too. It also goes to that last level when a walk is too big.
"""


class TentativeError(Exception):
    """A fault that may lie in a branch that is never taken."""

    def __init__(self, fault: DiceError) -> None:
        self.fault = fault


class tentative_faults:
    """Inside `with tentative_faults():`, any fault but too much work becomes a `TentativeError`."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> None:
        if isinstance(fault, DiceError) and not isinstance(fault, TooBig):
            raise TentativeError(fault) from None


class skipping_faults:
    """Inside `with skipping_faults():`, any fault but too much work only ends the block. A slower way will find it."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> bool:
        return isinstance(fault, DiceError) and not isinstance(fault, TooBig)
