"""How many dice tie for the highest is one reading, though it is written as two."""

from collections import Counter
from typing import Any

import numpy as np

from xldice.core import terms, tree
from xldice.core.builtin import ORDERED, Builtin, Shape, Stepped
from xldice.core.builtins import dice, pools
from xldice.core.tree import Node
from xldice.exact.plan.rewrite import replaced


def _first(has_shown: Any, showing: Any) -> tuple[Any, Any]:
    return showing * (has_shown == 0), np.maximum(has_shown, showing > 0)


TIES = Builtin("ties", (ORDERED,), lambda hand: Counter(hand)[hand[0]] if hand else 0)
TIES.gives, TIES.by_face = Shape.COUNT, Stepped(_first, carries=True, falling=True)


def with_ties(let: tree.Let) -> Node:
    """The body of a `let`, with `count(p, max(p))` as one reading if the name is of dice of one kind."""
    if not isinstance(let.value, tree.Dice | tree.Repeat) or terms.explodes(let.value.children[1]):
        return let.body
    pool = tree.Name(let.name, True)
    tests = [tree.Call(dice.TESTS[symbol], tree.Call(pools.highest, pool)) for symbol in ("=", ">=")]
    return replaced(let.body, {tree.Call(pools.count, pool, test): tree.Call(TIES, pool) for test in tests})
