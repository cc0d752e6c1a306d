"""Definitions that call themselves, rewritten so that each way through one ends in a single jump.

That can be done where a call's outcome is only added to, multiplied or handed back, which makes the definition
*linear*. The planner then takes many situations at once up to their jumps, and never sees a call that comes back.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Builtin, whole
from xldice.core.builtins import maths, pools
from xldice.core.choices import Choice
from xldice.core.tree import Function, Node
from xldice.exact.plan.folding import as_truth, branches
from xldice.exact.plan.prepare import prepared
from xldice.exact.plan.rewrite import VISIT_WORK, ZERO, fresh, renamed, replaced, sum_of, terms_of, wrapped
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.joint import Scope

ONE = tree.Constant(1)
_SHORT = 100
_COUNTED = Builtin("counted", (whole("the number of rolls before #", 0),), lambda times: times)


class Routine:
    """A definition, a choice or a loop's step, as parts that end in jumps. With arguments it is a *situation*.

    Its outcome is the sum of those of its parts. The parts of a choice are its options, and only one is taken.
    """

    def __init__(self, parameters: Iterable[str], function: Function | None = None, fixed: Scope | None = None) -> None:
        self.parameters, self.function = tuple(parameters), function
        self.fixed = fixed or {}
        """The values of any other names that it uses."""
        self.branches = False
        """Whether some way through it makes several calls that come back."""
        self.is_step = True
        """False for a choice that leaves every call of a definition to another routine."""
        self.family: dict[Function, Routine] = {}
        """The routines of all the functions that recur with this one."""
        self.parts: list[Node] = []
        """Each is a tree of `let` and `if`, with a `Jump` at every end."""
        self.times: str | None = None
        """The parameter that says how often each part is rolled, if not once."""


class Jump(Node):
    """`offset + scale * outcome`, of a situation of the routine. With no routine it is the offset, even a hand."""

    random = True

    def __init__(self, routine: Routine | None, offset: Node, scale: Node, *arguments: Node) -> None:
        self.routine = routine
        self._holds(routine, (offset, scale, *arguments))

    def with_children(self, children: Sequence[Node]) -> Node:
        return Jump(self.routine, *children)


class Later(Node):
    """A part that the planner leaves alone. It rolls the `let`s around it, and hands back what is inside."""

    random = True
    lazy_from = 0

    def __init__(self, inside: Node) -> None:
        self._holds(None, (inside,))


def jump(routine: Routine | None, *parts: Node) -> Node:
    """A `Jump` whose parts are rolled first."""
    taken = frozenset[str]().union(*(part.free for part in parts))
    names = (new for number in count() if (new := f"jump {number}") not in taken)
    named = [tree.Name(next(names), part.is_pool) if part.random else part for part in parts]
    node: Node = Jump(routine, *named)
    for name, part in zip(named[::-1], parts[::-1], strict=True):
        node = tree.Let(name.name, part, node) if isinstance(name, tree.Name) and part.random else node
    return node


def ending_in(routine: Routine, *arguments: Node) -> Node:
    """A call whose outcome is handed back as it is."""
    return jump(routine, ZERO, ONE, *arguments)


def names_in(*nodes: Node, but: str = "") -> list[tree.Name]:
    """The free names of these nodes, in alphabetical order."""
    free = frozenset[str]().union(*(node.free for node in nodes)) - {but}
    found = {part.name: part for node in nodes for part in tree.walk(node) if isinstance(part, tree.Name)}
    return [found[name] for name in sorted(free)]


def counted(times: Node) -> Node:
    return tree.Call(_COUNTED, times)


def prepared_part(node: Node) -> Node:
    """A part of a function's body, with its `let`s prepared for the planner."""
    if not (node.random or node.has_let):
        return node
    return remembered((prepared_part, node), lambda: prepared(node), node.length)


def body_of(function: Function) -> Node:
    return prepared_part(function.body)


@lru_cache(maxsize=256)
def reached_from(function: Function) -> frozenset[Function]:
    return frozenset(node.function for node in tree.walk(function.body, calls=True) if isinstance(node, tree.Apply))


@lru_cache(maxsize=256)
def recurring_with(function: Function) -> frozenset[Function]:
    """The functions that it calls and that call it, however indirectly."""
    return frozenset(other for other in reached_from(function) if function in reached_from(other))


def is_game(function: Function) -> bool:
    """Whether it comes back to itself by way of a choice."""
    return any(isinstance(other, Choice) for other in recurring_with(function))


def is_truth(root: Node) -> bool:
    """Whether a roll gives only 1 or 0, as far as its text shows."""
    waiting, met = [root], set[Function]()
    while waiting:
        match node := waiting.pop():
            case tree.Apply(function):
                if function not in met:
                    met.add(function)
                    waiting += function.rolls if isinstance(function, Choice) else [function.body]
            case tree.If() | tree.Let():
                waiting += node.children[1:]
            case tree.Arithmetic((first, second), operators) if first == ONE and operators[0] == "-":
                waiting.append(second)
            case _ if node not in (ZERO, ONE) and as_truth(node) is not node:
                return False
    return True


class Calls:
    """Tells whether a node calls any of some functions."""

    def __init__(self, functions: frozenset[Function]) -> None:
        self.functions = functions
        self._known: dict[Node, bool] = {}

    def __call__(self, node: Node) -> bool:
        if not node.random:
            return False
        if node not in self._known:
            budget.spend(2000)
            is_call = isinstance(node, tree.Apply) and node.function in self.functions
            self._known[node] = is_call or any(map(self, node.children))
        return self._known[node]


def as_if(node: tree.Logic | tree.Lookup) -> Node:
    """The same roll, with `if` for what is rolled only sometimes."""
    if isinstance(node, tree.Lookup) and node.key.random:
        return tree.Let("the key", node.key, as_if(tree.Lookup(tree.Name("the key"), node.table, node.default)))
    selector, no, yes = branches(node)
    return tree.If(selector, yes, no)


class _NotLinearError(Exception):
    pass


def routine_of(function: Function) -> Routine | None:
    """A function as a routine, or None unless it is linear. Calls that never come back to it are left to the engine."""

    def made() -> Routine | None:
        try:
            routine = (rewriter := _Rewriter(recurring_with(function))).routine(function)
        except _NotLinearError:
            return None
        routine.branches, routine.family = rewriter.branches, rewriter.routines
        return routine

    return remembered((routine_of, function), made, 4 * function.body.length)


def _as_total(let: tree.Let) -> Node:
    """If only the total of a named pool is used, the name stands for that, since numbers are worked out as arrays."""
    if not let.value.is_pool:
        return let
    dice, total = tree.Name(let.name, True), tree.Name(fresh("total", let.body.free | let.free))
    body = replaced(let.body, {tree.Call(pools.total, dice): total})
    return let if let.name in body.free else tree.Let(total.name, tree.Call(pools.total, let.value), body)


def _leads_to_choice(function: Function) -> bool:
    """Whether it rolls nothing before it ends or comes to a choice. Written out in place, it needs no situations."""

    def leads(node: Node) -> bool:
        if isinstance(node, tree.If):
            return not node.condition.random and leads(node.then) and leads(node.otherwise)
        is_choice = isinstance(node, tree.Apply) and isinstance(node.function, Choice)
        return not any(part.random for part in (node.children if is_choice else [node]))

    return function.body.length < _SHORT and not isinstance(function, Choice) and leads(function.body)


class _Rewriter:
    def __init__(self, functions: frozenset[Function]) -> None:
        self._calls = Calls(functions)
        self.branches = self._has_step = False
        self.routines: dict[Function, Routine] = {}
        self._names = (tree.Name(f"factor {number}") for number in count())

    def routine(self, function: Function) -> Routine:
        if function not in self.routines:
            made = self.routines[function] = Routine([name.name for name in function.parameters], function)
            rolls = map(prepared_part, function.rolls) if isinstance(function, Choice) else [body_of(function)]
            outer, self._has_step = self._has_step, not isinstance(function, Choice)
            made.parts = [self._ended(roll, ZERO, ONE) for roll in rolls]
            made.is_step, self._has_step = self._has_step, outer
        return self.routines[function]

    def _ended(self, node: Node, offset: Node, scale: Node) -> Node:
        """`offset + scale * node`, ending in jumps. The scale rolls nothing."""
        budget.spend(3 * VISIT_WORK)
        calls = self._calls
        if not calls(node):
            return jump(None, _plus(offset, _times(scale, node)), ONE)
        match node:
            case tree.Apply(function, arguments) if not any(map(calls, arguments)) and _leads_to_choice(function):
                return self._written_out(function, arguments, offset, scale)
            case tree.Apply(function, arguments) if not any(map(calls, arguments)):
                return jump(self.routine(function), offset, scale, *arguments)
            case tree.If(condition, then, otherwise) if not calls(condition):
                return tree.If(condition, self._ended(then, offset, scale), self._ended(otherwise, offset, scale))
            case tree.Logic() | tree.Lookup() if not calls(node.children[0]):
                return self._ended(as_if(node), offset, scale)
            case tree.Call(maths.truth, (inside,)) if is_truth(inside):
                return self._ended(inside, offset, scale)
            case tree.Call(maths.negation, (inside,)) if is_truth(inside):
                return self._sum(tree.Arithmetic([ONE, inside], "-"), offset, scale)
            case tree.Let(_, value) if not calls(value):
                let = renamed(_as_total(node), offset.free | scale.free)
                return tree.Let(let.binds[0], let.children[0], self._ended(let.children[1], offset, scale))
            case tree.Call(maths.negate, (operand,)):
                return self._ended(operand, offset, tree.Call(maths.negate, scale))
            case tree.Arithmetic():
                return self._sum(node, offset, scale) if node.is_sum else self._product(node, offset, scale)
            case tree.Call(pools.total | pools.summed, (tree.Repeat(times, roll),)) if not calls(times):
                name = next(self._names)
                many = self._added([roll], offset, scale, name.name)
                return tree.Let(name.name, counted(times), tree.If(name, many, jump(None, offset, ONE)))
        raise _NotLinearError

    def _written_out(self, function: Function, arguments: Sequence[Node], offset: Node, scale: Node) -> Node:
        self._has_step = True
        named = [tree.Name(next(self._names).name, x.is_pool) if x.random else x for x in arguments]
        body = replaced(body_of(function), dict[Node, Node](zip(function.parameters, named, strict=True)))
        rolled = {
            name.name: x for name, x in zip(named, arguments, strict=True) if isinstance(name, tree.Name) and x.random
        }
        return wrapped(rolled, self._ended(body, offset, scale))

    def _sum(self, node: Node, offset: Node, scale: Node) -> Node:
        terms = terms_of(node)
        if plain := [term for term in terms if not self._calls(term[1])]:
            offset = _plus(offset, _times(scale, sum_of(plain)))
        calling = [part if sign == "+" else tree.Call(maths.negate, part) for sign, part in terms if self._calls(part)]
        return self._ended(calling[0], offset, scale) if len(calling) == 1 else self._added(calling, offset, scale)

    def _product(self, node: tree.Arithmetic, offset: Node, scale: Node) -> Node:
        at, *others = [place for place, operand in enumerate(node.operands) if self._calls(operand)]
        if others or "//" in node.operators[max(at - 1, 0) :] or (at and node.operators[at - 1] == "/"):
            raise _NotLinearError
        name, factor = next(self._names), node.with_children([*node.operands[:at], ONE, *node.operands[at + 1 :]])
        return tree.Let(name.name, factor, self._ended(node.operands[at], offset, _times(scale, name)))

    def _added(self, parts: list[Node], offset: Node, scale: Node, times: str | None = None) -> Node:
        """A jump to a new routine, which adds up several parts that each call."""
        names = names_in(*parts, *([tree.Name(times)] if times else []))
        routine = Routine(name.name for name in names)
        self.branches = True
        routine.parts, routine.times = [self._ended(part, ZERO, ONE) for part in parts], times
        return jump(routine, offset, scale, *names)


def _plus(left: Node, right: Node) -> Node:
    return right if left == ZERO else tree.Arithmetic([left, right], "+")


def _times(left: Node, right: Node) -> Node:
    return right if left == ONE else tree.Arithmetic([left, right], "*")
