"""Once a name is rolled: take the branches that it decides, and merge the rows that the rest cannot tell apart."""

from collections.abc import Iterator
from contextlib import nullcontext

from xldice.core import tree
from xldice.core.tree import Node
from xldice.exact.plan.columns import computed, with_columns
from xldice.exact.plan.faults import EAGER, tentative_faults
from xldice.exact.plan.folding import Folded, Fork, Names, folded, fork
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.joint import Joint

NEVER = tree.Name("ruled out by a wrong guess")
"""In place of a roll, it drops the rows that reach it."""


def simplified(root: Node, joint: Joint, care: int, *, forks: bool = False) -> Iterator[tuple[Node, Joint]]:
    """What is left of a roll, in one or more branches, each with the merged rows that lead to it.

    Branches are parted while names remain to be rolled, since each may need fewer of them, or else only with `forks`.
    Columns whose names start with a space are kept.
    """
    waiting = [(root, joint)]
    while waiting:
        node, joint = waiting.pop()
        if _is_ruled_out(node):
            continue
        known = frozenset(filter(joint.has, node.free))
        step = remembered((_plan, node, known, care, forks), lambda: _plan(node, known, care, forks), node.length)  # noqa: B023
        if isinstance(step, Fork):
            taken = computed(step.selector, joint).codes
            for holds, branch in enumerate(step.branches):
                if len(rows := (taken == holds).nonzero()[0]):
                    waiting.append((branch, joint if len(rows) == len(joint) else joint.rows(rows)))
            continue
        with tentative_faults() if step.is_eager else nullcontext():
            less = with_columns(joint, step.columns, [name for name in joint.names if name[0] == " "])
        yield step.rest, less.merged()


def _is_ruled_out(node: Node) -> bool:
    while isinstance(node, tree.Let):
        node = node.body
    return node == NEVER


def _plan(node: Node, known: Names, care: int, forks: bool) -> Fork | Folded:
    can_part = forks or node.has_let or node.free != known
    return (can_part and fork(node, known)) or folded(node, known, careful=care > EAGER)
