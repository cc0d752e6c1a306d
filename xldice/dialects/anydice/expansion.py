"""Expanding a call over dice. A die in index of a number or a sequence gives a call for each of its rolls."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

from xldice import budget
from xldice.dialects.anydice import hands, values
from xldice.dialects.anydice.dice import EMPTY, Die, Tabled
from xldice.dialects.anydice.hands import Readings, Weighted
from xldice.dialects.anydice.library import Settings
from xldice.dialects.anydice.values import Value
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Distribution, tabled
from xldice.exact.weights.mixture import mix

_ROLL_WORK = 900
# With fewer hands than this, it is quicker to list them than to find out which of them read alike.
_FEW_HANDS = 60
# Results that are dice are mixed in batches of this size, to bound the memory that they hold.
_WAITING_DICE = 200


def coerced(types: str, arguments: Sequence[Value]) -> tuple[list[Value], list[int]]:
    """Converts arguments to the types of their parameters. Also returns the indexes of the dice to be rolled."""
    taken, rolled = list(arguments), []
    for index, kind in enumerate(types):
        argument = taken[index]
        if kind == "?" or (kind == "n" and type(argument) is int):
            continue
        if kind == "s" and not isinstance(argument, Die):
            taken[index] = (argument,) if isinstance(argument, int) else argument
            continue
        taken[index] = values.as_die(argument)
        if kind != "d":
            rolled.append(index)
    return taken, rolled


def rolls_of(
    die: Die, kind: str, settings: Settings, readings: Callable[[], Readings | None] | None = None
) -> Weighted:
    """Each value that a parameter of type n or s takes from a die, with its weight, in AnyDice's order.

    If `readings` can say all that the function reads of a pool, one hand stands for all that read alike.
    """
    if kind == "n":
        return hands.weighted_faces(die.odds)
    faces = hands.weighted_faces(die.single_die.odds, die.count)
    if die.count == 1:
        return [((face,), weight) for face, weight in faces]
    if settings.highest_first:
        faces.reverse()
    if readings and len(faces) ** min(die.count, 9) > _FEW_HANDS * die.count and (asked := readings()):
        return hands.distinct_hands(die.count, faces, asked)
    return hands.all_hands(die.count, faces)


def on_one_scale(rolls: list[Weighted]) -> list[Weighted]:
    """Turns all weights into chances if any is a float, since an integer can be too long to multiply by one."""
    budget.spend(prod(map(len, rolls)) * _ROLL_WORK)
    if len(rolls) == 1 or all(type(each[0][1]) is int for each in rolls):
        return rolls
    totals = [sum([weight for _, weight in each]) for each in rolls]
    return [[(x, weight / total) for x, weight in each] for each, total in zip(rolls, totals, strict=True)]


def mixed(results: Iterable[tuple[Value, Any]]) -> Die:
    """The mixture of weighted results, as one die. A sequence is added up, and an empty die is left out."""
    numbers: dict[int, Any] = {}
    dice: dict[Die, Any] = {}
    for result, weight in results:
        if isinstance(result, Die):
            if not result.is_empty:
                dice[result] = dice.get(result, 0) + weight
                if len(dice) > _WAITING_DICE:
                    dice = {_blend({}, dice): sum(dice.values())}
        else:
            outcome = result if isinstance(result, int) else sum(result)
            numbers[outcome] = numbers.get(outcome, 0) + weight
    return _blend(numbers, dice) if numbers or dice else EMPTY


def _blend(numbers: dict[int, Any], dice: dict[Die, Any]) -> Die:
    """The mixture of some numbers and some dice, each with its weight."""
    if len(dice) == 1 and not numbers:
        return values.single(*dice)
    with precision.among(len(dice)):
        parts: list[tuple[Any, Distribution]] = [(weight, die.odds) for die, weight in dice.items()]
    if numbers:
        weight = sum(numbers.values())
        odds = tabled(numbers, weight)
        if not dice:
            return Tabled(odds)
        parts.append((weight, odds if odds.whole else Distribution(odds.outcomes, odds.weights / (weight or 1), 1.0)))
    return Tabled(mix(parts, sum([weight for weight, _ in parts]) or budget.refuse()))
