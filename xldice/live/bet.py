"""The bet that is played, and what the exact engine knows about it."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from xldice import budget, exact, limits
from xldice.catalogue import kinds
from xldice.catalogue.functions.carnival import game
from xldice.core.roll import Roll
from xldice.errors import DiceError, Impossible, TooBig
from xldice.notation import explain

_OUT_OF_REACH = (TooBig, MemoryError, OverflowError, RecursionError)
_FRACTION_DIGITS = 20


class Bet(NamedTuple):
    """A bet, with the words and dice that the window shows for it."""

    roll: Roll
    """The net win of one bet."""
    title: str
    rule: str
    text: str = ""
    """The roll as it was typed, if it was."""
    dice: int = 1
    """How many blank dice to show before the first bet."""
    backed: int | None = None
    """The face that wins."""


def carnival() -> Bet:
    """The default bet."""
    rule = "Stake 1 and roll three dice. Win 1 for each six, or lose the stake if there is none."
    return Bet(game(None, None, None, None).bet, "Sam Loyd’s carnival game", rule, dice=3, backed=6)


def on_roll(text: str) -> Bet:
    """The bet that was typed after `--roll`."""
    roll = kinds.ROLL.read(text, "--roll", ())
    rule = explain(roll)
    return Bet(roll, " ".join(text.split()), f"The net win of each bet: {rule[0].lower()}{rule[1:]}", text)


class Moments(NamedTuple):
    """The exact mean and standard deviation of a bet. Each is `None` if it was not found."""

    mean: float | None = None
    stdev: float | None = None
    note: str = ""
    """The mean as a short fraction, or why there is no mean."""
    final: bool = True
    """False if more work might find more."""
    may_be_infinite: bool = False
    """If so, no interval can be trusted."""


def exact_moments(roll: Roll, work: float) -> Moments:
    """The moments that this much work finds. Refuses a roll that can give a label or divide by zero."""
    found = Moments(note="out of reach")
    try:
        with budget.Budget(work):
            mean = exact.mean(roll)
            found = Moments(float(mean))
            found = found._replace(stdev=math.sqrt(exact.variance(roll)))
            return found._replace(note=_short_fraction(roll, mean))
    except _OUT_OF_REACH:
        return found._replace(final=False)
    except Impossible:
        return Moments(note="there may be none", may_be_infinite=True) if found.mean is None else found


def _short_fraction(roll: Roll, mean: Fraction) -> str:
    """The mean as a fraction, such as `-17/216`. It is empty if the mean is whole, or the fraction long or slow."""
    if mean.denominator > 1:
        # `mean` may have come from floats or from a cut roll, so it is not itself the true fraction.
        with suppress(DiceError, *_OUT_OF_REACH), budget.Budget(limits.SECOND / 10):
            true = exact.fraction(roll)
            if true.denominator > 1 and abs(true.numerator) * true.denominator < 10**_FRACTION_DIGITS:
                return str(true)
    return ""
