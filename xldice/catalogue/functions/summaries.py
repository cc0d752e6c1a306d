"""A roll summed up in a number or a few."""

import math
from fractions import Fraction
from typing import Annotated, Any

from xldice import exact
from xldice.catalogue import results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.odds import AnyRoll
from xldice.catalogue.functions.plain_dice import CATEGORY
from xldice.catalogue.kinds import Amount, Unrounded
from xldice.errors import Impossible


@worksheet(
    category=CATEGORY,
    values=True,
    together=exact.means,
    examples=[
        Example("3d6kh2", gives=203 / 24),
        Example("d6!", gives=4.2),
        Example("d{@1:@2}", [["Face"], [1], [2], [10]], [["Weight"], [0.5], [0.3], [0.2]], gives=3.1),
        Example("d6r1", error="#VALUE!", mentions="ro1"),
        Example("lookup(d4,@1)", [[1, 10], [2, 20]], error="#N/A", mentions="3"),
    ],
)
def dice_mean(roll: AnyRoll) -> float:
    """The mean of a roll."""
    return float(exact.mean(roll))


@worksheet(
    category=CATEGORY,
    values=True,
    together=exact.deviations,
    examples=[
        Example("@1*2-@1", "d4+1", gives=2.5),
        Example("if(d2=1,'hit','miss')", error="#VALUE!", mentions="label"),
    ],
)
def dice_stdev(roll: AnyRoll) -> float:
    """The standard deviation of a roll."""
    variance = exact.variance(roll)
    # The variance may lie outside the range of a float although its root does not.
    halvings = (variance.numerator.bit_length() - variance.denominator.bit_length()) // 2
    scaled = variance / 4**halvings if halvings > 0 else variance * 4**-halvings
    return math.ldexp(math.sqrt(scaled), halvings)


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("9d4>6d6", gives="48679795/84934656"),
        Example("2d6", gives="7"),
        Example("d6!", gives="21/5"),
        Example("3d6!kh2", error="#NUM!", mentions="endless"),
    ],
)
def dice_fraction(roll: Annotated[Unrounded, "A roll, or an event."]) -> str:
    """The mean of a roll, or the probability of an event, as a fraction in lowest terms."""
    mean = exact.fraction(roll)
    return results.digits(mean.numerator) + (f"/{results.digits(mean.denominator)}" if mean.denominator > 1 else "")


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("4d6kh3", 0.5, gives=12),
        Example("d20", "25%", gives=5),
        Example("d20", 25, error="#NUM!", mentions="25%"),
    ],
)
def dice_percentile(roll: AnyRoll, p: Annotated[Amount, "A share from 0 to 1, such as 0.5 or 90%."]) -> float:
    """The least outcome whose chance of "at most" reaches p."""
    if not 0 <= p <= 1:
        raise Impossible(f"p must be from 0 to 1, as in 0.25 or 25%, but it is {float(p):.15g}")
    return float(exact.percentile(roll, p))


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            "2d6",
            gives=[
                ["mean", 7],
                ["stdev", math.sqrt(35 / 6)],
                ["variance", 35 / 6],
                ["min", 2],
                ["median", 7],
                ["mode", 7],
                ["max", 12],
            ],
        ),
        Example("2d6+", error="#VALUE!", mentions="column 5"),
    ],
)
def dice_stats(roll: AnyRoll) -> list[list[Any]]:
    """Rows of label and value: mean, stdev, variance, min, median, mode and max.

    Of several likeliest outcomes, the mode is the lowest. Where an endless roll has no min or max, it is "no limit".
    """
    mean = dice_mean(roll)
    least, greatest = ("no limit" if end is None else float(end) for end in exact.bounded(roll))
    return [
        ["mean", mean],
        ["stdev", dice_stdev(roll)],
        ["variance", float(exact.variance(roll))],
        ["min", least],
        ["median", dice_percentile(roll, Fraction(1, 2))],
        ["mode", float(exact.mode(roll))],
        ["max", greatest],
    ]
