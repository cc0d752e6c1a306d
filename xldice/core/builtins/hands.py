"""Functions that take dice out of a pool, or that count what is left."""

from collections import Counter
from typing import Any

import numpy as np

from xldice import limits
from xldice.core import values
from xldice.core.builtin import DIE, ORDERED, POOL, TEST, Ranked, Scored, Shape, Slice, Stepped, builtin, whole
from xldice.core.values import Die, Hand, Test
from xldice.errors import TooBig


@builtin(
    "size",
    POOL,
    gives=Shape.COUNT,
    usage="size(pool)",
    words="how many dice there are in {0}",
    example=("size(3d6!)", 3.6),
    by_face=Scored(lambda face: 1),
)
def size(dice: Hand) -> int:
    """How many dice."""
    return len(dice)


@builtin(
    "nth",
    ORDERED,
    whole("the place in nth", 1),
    usage="nth(pool, k)",
    words="die number {1} from the highest of {0}",
    example=("nth(3d20, 2)", 10.5),
    by_face=Ranked(lambda place: Slice(True, place - 1, 1)),
)
def nth(dice: Hand, place: int) -> Any:
    """The k-th highest die, or 0 if there are fewer."""
    return dice[place - 1] if place <= len(dice) else 0


@builtin(
    "only",
    POOL,
    TEST,
    gives=Shape.POOL,
    usage="only(pool, test)",
    words="those of {0} that are {1}",
    example=("only(4d6, >=5)", 22 / 3),
    by_face=Scored(lambda face, test: test.passes(face)),
)
def only(dice: Hand, test: Test) -> Hand:
    """The dice that pass."""
    return tuple(filter(test.passes, dice))


@builtin(
    "unique",
    POOL,
    gives=Shape.POOL,
    usage="unique(pool)",
    words="one die of each face among {0}",
    example=("size(unique(3d6))", 91 / 36),
    by_face=Stepped(lambda showing: showing > 0),
)
def unique(dice: Hand) -> Hand:
    """One die of each face."""
    return tuple(dict.fromkeys(dice))


@builtin(
    "cancel",
    POOL,
    POOL,
    gives=Shape.POOL,
    usage="cancel(a, b)",
    words="what is left of {0} once each of {1} has removed one equal die",
    example=("size(cancel(2d6, d6))", 61 / 36),
    by_face=Stepped(lambda ours, theirs: np.maximum(ours - theirs, 0)),
)
def cancel(ours: Hand, theirs: Hand) -> Hand:
    """`a`, after each die of `b` has removed one equal die."""
    return tuple((Counter(ours) - Counter(theirs)).elements())


def _block_step(spare: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Gives our dice that are left on a face, and the new `spare`: their higher dice that have removed nothing."""
    return np.maximum(ours - spare - theirs, 0), np.maximum(spare + theirs - ours, 0)


@builtin(
    "block",
    ORDERED,
    ORDERED,
    gives=Shape.POOL,
    usage="block(a, b)",
    words="what is left of {0} once each of {1} has removed the highest die that is no higher",
    example=("size(block(d6, d6))", 15 / 36),
    by_face=Stepped(_block_step, carries=True, falling=True, staged=True),
)
def block(ours: Hand, theirs: Hand) -> Hand:
    """`a`, after each die of `b`, highest first, has removed the highest die left that is no higher."""
    left, used = [], 0
    for die in ours:
        if used < len(theirs) and theirs[used] >= die:
            used += 1
        else:
            left.append(die)
    return tuple(left)


@builtin(
    "deck",
    DIE,
    gives=Shape.POOL,
    usage="deck(die)",
    words="a deck of {0}",
    example=("draw(7, deck(d{'land':24, 'spell':36})).land", 2.8),
)
def deck(die: Die) -> Hand:
    """A pool of all the cards. The weight of a face is its number of copies."""
    cards = die.faces if isinstance(die.faces, int) else sum(copies for _, copies in die.faces.rows)
    if cards > limits.DECK_CARDS:
        raise TooBig(
            f"a deck can hold at most {limits.DECK_CARDS:,} cards, but this has {cards:,}: "
            "draw straight from the die, as in draw(7, d{1:4, 0:56})"
        )
    if isinstance(die.faces, int):
        return tuple(range(die.faces, 0, -1))
    return values.hand(face for face, copies in die.faces.rows for _ in range(copies))
