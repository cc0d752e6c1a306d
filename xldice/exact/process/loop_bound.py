"""How many states a loop can have if they are finite, so that an endless loop is known before many are listed."""

from collections.abc import Iterator

from xldice import limits
from xldice.core import tree
from xldice.core.builtins import maths
from xldice.core.tree import Node
from xldice.errors import DiceError
from xldice.exact.roller import Roller
from xldice.exact.weights.joint import Scope


def most_states(roll: Roller, loop: tree.Loop, scope: Scope) -> int:
    """A loop that has more states than this has endlessly many, or more than the limit.

    Take a state that is only added to and compared, and the sum of the sizes of all that it meets. Further out than
    that sum, every state makes the same comparisons, so one that can move still further out can do so for ever. Each
    mention of the state in the step can carry it out by that sum, once on each side of 0.
    """
    reach = loop.length
    for part in [loop.start, *_terms(loop.next, loop.name), *_terms(loop.stop, loop.name)]:
        if part is None or part.is_pool:
            return limits.LOOP_STATES
        try:
            outcomes = roll(part, scope).outcomes
        except DiceError:
            # It may lie in a branch that is never taken.
            return limits.LOOP_STATES
        if not (isinstance(outcomes, range) or all(type(outcome) is int for outcome in outcomes)):
            return limits.LOOP_STATES
        reach += max(-outcomes[0], outcomes[-1])
    return min(2 * (_mentions(loop.next, loop.name) + 1) ** 2 * reach, limits.LOOP_STATES)


def _terms(node: Node, state: str) -> Iterator[Node | None]:
    """The largest parts that do not read the state, and None wherever it is more than added to or compared."""
    if state not in node.free:
        yield node
    elif _only_adds_or_compares(node):
        for child in node.children:
            yield from _terms(child, state)
    else:
        yield None


def _only_adds_or_compares(node: Node) -> bool:
    is_sum = isinstance(node, tree.Arithmetic) and node.is_sum
    return is_sum or isinstance(node, tree.Name | tree.If | tree.Logic) or node.kind in maths.COMPARE.values()


def _mentions(node: Node, state: str) -> int:
    return isinstance(node, tree.Name) + sum(_mentions(child, state) for child in node.children if state in child.free)
