"""Static analysis of a block: its free variables, and how it reads a sequence.

AnyDice's scope is dynamic: a function sees the variables of whatever called it.
"""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from xldice.dialects.anydice import syntax
from xldice.dialects.anydice.syntax import Block, Expression, Signature, Variable

COUNT: Signature = ("count", None, "in", None)
CONTAINS: Signature = (None, "contains", None)


class Flow:
    """The data flow of a block: the variables that it reads and sets, and its calls. `parameters` start as set."""

    def __init__(self, block: Block, parameters: Iterable[str] = ()) -> None:
        self.reads: set[str] = set()
        """The variables that it may read before it sets them."""
        self.sets: set[str] = set()
        """The variables that it may set."""
        self.calls: dict[Signature, frozenset[str]] = {}
        """For each function that it calls, the variables that are sure to be set by then."""
        self._follow(block, frozenset(parameters))

    def _follow(self, block: Block, known: frozenset[str]) -> frozenset[str] | None:
        """The variables that are sure to be set after the block, or None if it is sure to give a result."""
        for statement in block:
            for root in syntax.expressions(statement):
                for part in syntax.walk(root):
                    if type(part) is Variable and part.name not in known:
                        self.reads.add(part.name)
                    elif type(part) is syntax.Call:
                        self.calls[part.signature] = self.calls.get(part.signature, known) & known
            match statement:
                case syntax.Assignment():
                    self.sets.add(statement.name)
                    known |= {statement.name}
                case syntax.Loop():
                    self.sets.add(statement.name)
                    self._follow(statement.body, known | {statement.name})
                case syntax.If():
                    ends = [self._follow(branch, known) for branch in (statement.then, statement.otherwise)]
                    if not (open_ends := [end for end in ends if end is not None]):
                        return None
                    known = frozenset.intersection(*open_ends)
                case syntax.Result():
                    return None
        return known


def inputs(root: Flow, called: Callable[[Signature], Iterable[Flow]]) -> set[str]:
    """The free variables of a block and of all that it calls. `called` gives the definitions of a signature."""
    flows, found = [root], {root: set(root.reads)}
    for flow in flows:
        for callee in (callee for signature in flow.calls for callee in called(signature)):
            if callee not in found:
                flows.append(callee)
                found[callee] = set(callee.reads)
    # Functions may call each other, so this repeats until no set grows.
    size = 0
    while size < (size := sum(map(len, found.values()))):
        for flow in reversed(flows):
            for signature, known in flow.calls.items():
                for callee in called(signature):
                    found[flow] |= found[callee] - known
    return found[root]


class Use(NamedTuple):
    """One way in which a function reads a sequence."""

    kind: Literal["sum", "left", "right", "count", "@"]
    """With "left" or "right", the sequence stands on that side of a comparison."""
    other: Expression = syntax.Number(0)
    """What it is compared with, what is counted in it, or the positions that are taken from it."""
    symbol: str = ""
    """The comparison. It is "=" for `contains`, whose other operand must also be a number."""


def uses(block: Block, name: str) -> list[Use] | None:
    """Each way in which a block reads the sequence `name`, or None if some mention needs all of its numbers."""
    found: list[Use] = []
    mentions = lengths = 0

    def is_sequence(expression: Expression) -> bool:
        return type(expression) is Variable and expression.name == name

    for statement in syntax.statements(block):
        # A function that is called for each roll of a die has its result added up.
        if isinstance(statement, syntax.Result) and is_sequence(statement.value):
            found.append(Use("sum"))
        for part in (part for root in syntax.expressions(statement) for part in syntax.walk(root)):
            match part:
                case Variable():
                    mentions += part.name == name
                case syntax.Unary("#", operand):
                    lengths += is_sequence(operand)
                case syntax.Binary(symbol, left, right) if symbol in syntax.COMPARISONS:
                    found += [Use("left", right, symbol)] * is_sequence(left) + [
                        Use("right", left, symbol)
                    ] * is_sequence(right)
                case syntax.Binary("@", left, right):
                    found += [Use("@", left)] * is_sequence(right)
                case syntax.Binary(symbol, left, right) if symbol != "d":
                    found += [Use("sum")] * (is_sequence(left) + is_sequence(right))
                case syntax.Call(signature, (first, second)) if signature in (COUNT, CONTAINS):
                    wanted, among = (first, second) if signature == COUNT else (second, first)
                    found += [Use("count", wanted, "" if signature == COUNT else "=")] * is_sequence(among)
    return found if mentions == lengths + len(found) else None
