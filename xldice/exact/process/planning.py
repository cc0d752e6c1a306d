"""The moves of a part of a routine, for many situations at once, by the planner."""

from collections.abc import Iterator

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.tree import Node
from xldice.exact.plan import run
from xldice.exact.plan.columns import computed
from xldice.exact.plan.faults import CAREFUL
from xldice.exact.plan.folding import as_truth
from xldice.exact.plan.rewrite import fresh
from xldice.exact.plan.simplify import simplified
from xldice.exact.process.listing import may_have_many_hands
from xldice.exact.process.routines import Jump, Later
from xldice.exact.roller import Roller
from xldice.exact.weights.distribution import Distribution
from xldice.exact.weights.joint import Joint, joined

_FEW_OUTCOMES = 24
_FEW_ROWS = 5000


def jumps(roll: Roller, root: Node, start: Joint) -> Iterator[tuple[Jump, Joint]]:
    """Each jump that the rows of the start come to, with the values that it needs."""
    waiting = [(root, start)]
    while waiting:
        node, joint = waiting.pop()
        budget.spend(60_000)
        match node:
            case Jump():
                yield node, joint
            case Later():
                waiting.append((node.children[0], joint))
            case tree.If(condition, then, otherwise) if condition.random:
                name = tree.Name(fresh("holds", node.free))
                named = tree.Let(name.name, condition, Later(tree.If(name, then, otherwise)))
                waiting += run.leaves(roll, named, joint)
            case tree.If(condition, then, otherwise) if len(joint) <= _FEW_ROWS:
                holds = computed(as_truth(condition), joint).codes
                sides = (then, holds.nonzero()[0]), (otherwise, (holds == 0).nonzero()[0])
                waiting += [(branch, joint.rows(rows)) for branch, rows in sides if len(rows)]
            case tree.If():
                waiting += simplified(node, joint, CAREFUL, forks=True)
            case tree.Let(name, _, body) if joint is start and (die := _shared_die(roll, node, joint)):
                kinds = np.zeros(len(joint), np.intp)
                waiting += [(body, rows) for rows in joined(joint, kinds, [Joint.single(name, die)])]
            case _:
                waiting += run.leaves(roll, node, joint)


def _shared_die(roll: Roller, let: tree.Let, joint: Joint) -> Distribution | None:
    """The roll of a `let`, if it is the same in every row, and so small that merging its rows would not pay."""
    if let.value.free or joint.has(let.name) or may_have_many_hands(let.value):
        return None
    rolled = roll(let.value, {})
    return rolled if len(rolled) <= _FEW_OUTCOMES and len(rolled) * len(joint) <= _FEW_ROWS else None
