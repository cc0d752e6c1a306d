"""Changes to a tree that keep its meaning, and that the rest of the planner is built from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from xldice import budget
from xldice.core import tree
from xldice.core.builtins import maths
from xldice.core.tree import Node

Bindings = dict[str, Node]
"""The rolls of some names. Each may use those before it."""
Term = tuple[str, Node]
"""A sign and an operand of a sum."""
ZERO = tree.Constant(0)
VISIT_WORK = 4000


def fresh(name: str, taken: Collection[str]) -> str:
    """The name, with primes added until it is not taken."""
    while name in taken:
        name += "′"
    return name


def rewritten(root: Node, change: Callable[[Node], Node], is_entered: Callable[[Node], bool]) -> Node:
    """The tree with `change` applied to each node that is entered, children first. A shared node is changed once."""
    done: dict[int, Node] = {}

    def visit(node: Node) -> Node:
        if not is_entered(node):
            return node
        if id(node) not in done:
            budget.spend(VISIT_WORK + 200 * len(node.children))
            done[id(node)] = change(node.rebuilt(visit))
        return done[id(node)]

    return visit(root)


def replaced(node: Node, changes: Mapping[Node, Node]) -> Node:
    """The node with each of these subtrees replaced, wherever their names mean what they do outside it."""
    needed = frozenset[str]().union(*(old.free for old in changes))
    brought = frozenset[str]().union(*(new.free for new in changes.values()))
    done: dict[int, Node] = {}

    def change(node: Node) -> Node:
        if node.free.isdisjoint(needed):
            return node
        if id(node) not in done:
            budget.spend(VISIT_WORK + 200 * len(node.children))
            done[id(node)] = changes.get(node) or (under_binder(node) if node.binds else node.rebuilt(change))
        return done[id(node)]

    def under_binder(node: Node) -> Node:
        if needed.isdisjoint(node.binds) and brought.isdisjoint(node.binds):
            return node.rebuilt(change)
        first, *others = (node := renamed(node, needed | brought)).children
        return node.with_children([replaced(child, changes) for child in (first, *others)])

    return change(node)


def substituted(node: Node, name: str, value: Node) -> Node:
    return replaced(node, {tree.Name(name, value.is_pool): value})


def renamed(binder: Node, taken: Collection[str]) -> Node:
    """The node with new names for any of those that it binds that are taken."""
    used = {*taken, *binder.binds, *(name for child in binder.children for name in child.free)}
    names = {name: fresh(name, used) for name in binder.binds if name in taken}
    if not names:
        return binder
    changes: dict[Node, Node] = {
        tree.Name(old, is_pool): tree.Name(new, is_pool) for old, new in names.items() for is_pool in (False, True)
    }
    first, *others = binder.children
    return binder.binding(
        [names.get(name, name) for name in binder.binds], [first, *(replaced(x, changes) for x in others)]
    )


def wrapped(bindings: Bindings, body: Node) -> Node:
    """The body inside a `let` for each binding."""
    for name, value in reversed(bindings.items()):
        body = tree.Let(name, value, body)
    return body


def path_to_first(
    node: Node, is_wanted: Callable[[Node], bool], is_entered: Callable[[Node], bool]
) -> list[int] | None:
    """The path to the first wanted node that is sure to be rolled, once, and uses no name that is bound on the way."""
    budget.spend(1000)
    if is_wanted(node):
        return []
    if is_entered(node):
        for position, child in enumerate(node.children[: 1 if node.binds else node.lazy_from]):
            if (path := path_to_first(child, is_wanted, is_entered)) is not None:
                return [position, *path]
    return None


def found_at(node: Node, path: Sequence[int]) -> Node:
    for position in path:
        node = node.children[position]
    return node


def put_at(node: Node, path: Sequence[int], new: Node) -> Node:
    if not path:
        return new
    budget.spend(VISIT_WORK + 200 * len(node.children))
    children = list(node.children)
    children[path[0]] = put_at(children[path[0]], path[1:], new)
    return node.with_children(children)


def terms_of(node: Node, sign: str = "+") -> list[Term]:
    """A node's terms, as a flat sum."""
    opposite = "-" if sign == "+" else "+"
    if node.kind is maths.negate:
        return terms_of(node.children[0], opposite)
    if not (isinstance(node, tree.Arithmetic) and node.is_sum):
        return [(sign, node)]
    signs = (sign if symbol == "+" else opposite for symbol in ("+", *node.operators))
    return [term for own, operand in zip(signs, node.operands, strict=True) for term in terms_of(operand, own)]


def sum_of(terms: Iterable[Term]) -> Node:
    listed = list(terms)
    if not listed or listed[0][0] == "-":
        listed.insert(0, ("+", ZERO))
    signs, operands = zip(*listed, strict=True)
    return tree.Arithmetic(operands, signs[1:]) if len(operands) > 1 else listed[0][1]


def opposite(terms: Iterable[Term]) -> list[Term]:
    return [("-" if sign == "+" else "+", operand) for sign, operand in terms]
