"""Once a name is rolled: take the branches that it decides, and merge the rows that the rest cannot tell apart."""

from collections.abc import Iterator
from contextlib import nullcontext

from xldice.core import tree
from xldice.core.tree import Node
from xldice.errors import DiceError, TooBig
from xldice.exact.plan.columns import computed, with_columns
from xldice.exact.plan.folding import Folded, Fork, Names, folded, fork
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.joint import Joint

EAGER, CAREFUL, BY_HANDS = range(3)
"""How much the planner may work out before it knows that the roll needs it. It backs off a level at each fault."""
NEVER = tree.Name("ruled out by a wrong guess")
"""In place of a roll, it drops the rows that reach it."""


class UnsureError(Exception):
    """A fault that may lie in a branch that is never taken."""

    def __init__(self, fault: DiceError) -> None:
        self.fault = fault


class doubting_faults:
    """Inside `with doubting_faults():`, any fault but too much work becomes an `UnsureError`."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> None:
        if isinstance(fault, DiceError) and not isinstance(fault, TooBig):
            raise UnsureError(fault) from None


class skipping_faults:
    """Inside `with skipping_faults():`, any fault but too much work only ends the block. A slower way will find it."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> bool:
        return isinstance(fault, DiceError) and not isinstance(fault, TooBig)


def settled(root: Node, joint: Joint, care: int, *, forks: bool = False) -> Iterator[tuple[Node, Joint]]:
    """The rests of a roll, each with the rows that lead to it. Columns whose names start with a space are kept.

    Branches are parted while names remain to be rolled, since each may need fewer of them, or else only with `forks`.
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
        with doubting_faults() if step.is_eager else nullcontext():
            less = with_columns(joint, step.columns, [name for name in joint.names if name[0] == " "])
        yield step.rest, less.merged()


def _is_ruled_out(node: Node) -> bool:
    while isinstance(node, tree.Let):
        node = node.body
    return node == NEVER


def _plan(node: Node, known: Names, care: int, forks: bool) -> Fork | Folded:
    can_part = forks or node.has_let or node.free != known
    return (can_part and fork(node, known)) or folded(node, known, careful=care > EAGER)
