"""Choices as the engines take them: each is a function of what it sees, so no roll can move in or out of an option."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple, Protocol

from xldice import budget, limits
from xldice.core import records, tree
from xldice.core.builtin import POOL, VALUE, Builtin, whole
from xldice.core.builtins import pools
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.values import Hand, shown
from xldice.errors import BadValue, Impossible, TooBig

Situation = tuple[Any, ...]
"""A value for each parameter of a choice."""
TIE = 1e-12
"""Means are equal if they differ by no more than this share of their size."""


def _span(low: Any, high: Any) -> range:
    if type(low) is not int or type(high) is not int:
        raise BadValue(f"a choice among numbers needs whole ends, but they can be {shown(low)} and {shown(high)}")
    return range(low, high + 1)


span = Builtin("span", (VALUE, VALUE), _span)
span.words = "{0} to {1}"
among = Builtin("the choice", (POOL,), lambda dice: dice)
"""In no tree. The checker runs the lint rules on a call of it, to show them that a choice reads a pool's dice."""
throws = Builtin("throws", (whole("the number of times to throw again in hold", 0),), lambda times: times)
throws.words = "{0}"


class Choice(tree.Function):
    """A `best` or a `least`. Its parameters are all that it sees, and its body rolls the option that is `Picked`.

    An *option* is the place of a listed roll, or else the number, die or part of a pool that the one roll is made for.
    """

    form: tree.Form
    sense: int
    """1 takes the highest mean, and -1 the lowest."""
    aim: str | None
    """The field that records are judged by."""
    rolls: tuple[Node, ...]
    texts: tuple[str, ...]
    """The rolls as they were written."""
    bound: str
    """The name of the option, unless the rolls are listed."""
    source: Node
    """Gives the span or the pool that the options come from. It rolls nothing."""
    labels: tuple[Any, ...] = ()
    """The order of the options that were listed in braces."""
    hold: "Hold | None" = None

    def options(self, source: Any) -> Sequence[Any]:
        """The options, given the value of `source`. Their order settles ties."""
        if self.form == "listed":
            return range(len(self.rolls))
        if self.form == "parts":
            return parts_of(source)
        if not source:
            what = "pool has no dice" if self.form == "dice" else f"span is {source.start}..{source.stop - 1}"
            raise Impossible(f"{self.name} has no options when its {what}: use if to say what happens then")
        if self.form == "span":
            limit_options(source.stop - source.start)
            return source  # type: ignore[no-any-return]
        places = {label: place for place, label in enumerate(self.labels, 1)}
        return sorted(dict.fromkeys(reversed(source)), key=lambda die: places.get(die, 0))

    def taking(self, option: Any) -> tuple[Node, dict[str, Any]]:
        """The roll for an option, and the binding that it needs besides the parameters."""
        return (self.rolls[option], {}) if self.form == "listed" else (self.rolls[0], {self.bound: option})

    def scope(self, situation: Situation) -> dict[str, Any]:
        """The value of each parameter in a situation, by name."""
        return {name.name: value for name, value in zip(self.parameters, situation, strict=True)}


class Hold(tree.Function):
    """`hold`, from the moment that some dice are held. Its body throws the rest, and then calls its choice.

    Its parameters are the held dice, the number of dice, the throws left after this one, and the names around it.
    Those of its choice are the dice, the throws left, and the names around it.
    """

    choice: Choice
    die: Node
    bound: str
    payoff: Node


class Picked(Node):
    """The option that best play takes, given the parameters of a choice."""

    random = True

    def __init__(self, choice: Choice, seen: Sequence[Node]) -> None:
        self.choice, self.is_pool = choice, choice.form == "parts"
        self._holds(choice, tuple(seen))

    def with_children(self, children: Sequence[Node]) -> Node:
        return Picked(self.choice, children)


class Decision(NamedTuple):
    """What best play does in one situation: the option that it takes, and that option's mean."""

    option: Any
    mean: float
    next_mean: float | None
    """The mean of the best other option, if there is one."""


class Player(Protocol):
    """What the simulator asks for its choices."""

    def decisions(self, choice: Choice, situations: Sequence[Situation]) -> list[Decision]: ...


def limit_options(count: int) -> None:
    """Refuses a choice that has too many options."""
    if count > limits.SITUATIONS:
        raise TooBig(f"a choice has {large(count)} options, and the limit is {limits.SITUATIONS:,}: offer fewer")


def large(count: int) -> str:
    """A count as a reason shows it: in full, or as a power of ten."""
    return f"{count:,}" if count < 10**15 else f"about 1e{math.log10(count):.0f}"


def parts_of(hand: Hand) -> list[Hand]:
    """Each distinct pool of none, some or all of the dice: the fewest first, then by their lowest dice."""
    counts = Counter(hand)
    limit_options(size := math.prod(times + 1 for times in counts.values()))
    budget.spend(5000 + size * (600 + 40 * len(hand)))
    budget.hold(size * (60 + 4 * len(hand)))
    runs = [[(face,) * taken for taken in range(times, -1, -1)] for face, times in reversed(counts.items())]
    return sorted([sum(reversed(taken), ()) for taken in product(*runs)], key=len)


def worth(outcome: Any, aim: str | None) -> Rational:
    """The number that an outcome or a hand is judged by."""
    if type(outcome) is tuple:
        outcome = pools.total.meaning(outcome)
    if aim is not None:
        outcome = records.fields_of(outcome).get(aim, 0)
    if type(outcome) in records.SYMBOLIC:
        raise BadValue(f"a choice goes by means, but an option can give {shown(outcome)}, which has none: give numbers")
    return outcome  # type: ignore[no-any-return]


def decided(choice: Choice, options: Sequence[Any], means: Sequence[float]) -> Decision:
    """The decision among options with these means. It takes the first whose mean ties with the best."""
    scores = [choice.sense * mean for mean in means]
    enough = (top := max(scores)) - TIE * abs(top)
    place = next(place for place, score in enumerate(scores) if score >= enough)
    del scores[place]
    return Decision(options[place], means[place], choice.sense * max(scores) if scores else None)
