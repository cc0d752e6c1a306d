"""The names of a roll, in the order of what depends on what, and moved in to the parts that share them."""

from collections.abc import Iterable, Iterator

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Shape
from xldice.core.builtins.symbols import Field
from xldice.core.tree import Node
from xldice.exact.plan.rewrite import VISIT_WORK, Bindings, Term, opposite, renamed, sum_of, terms_of, wrapped


def opened(node: Node, bindings: Bindings | None = None) -> tuple[Bindings, Node]:
    """The bindings of the `let`s at the top of a node, added to any that lie around it, and the body inside them."""
    bindings = dict(bindings or {})
    taken = {*bindings, *node.free, *(name for value in bindings.values() for name in value.free)}

    def inside(node: Node) -> Node:
        while isinstance(node, tree.Let):
            let = renamed(node, taken)
            [name], (value, node) = let.binds, let.children
            taken.add(name)
            bindings[name] = inside(value) if value.is_pool else value
        return node

    return bindings, inside(node)


def _mentioned(node: Node, names: frozenset[str]) -> Iterator[str]:
    """Which of the names the node uses, in the order that they are first written."""
    left, waiting = set(node.free & names), [node]
    while left:
        node = waiting.pop()
        budget.spend(500)
        if len(here := node.free & left) == 1 or (here and not node.children):
            left -= here
            yield from here
        elif here:
            waiting += reversed(node.children)


def needed_by(bindings: Bindings, *nodes: Node) -> Bindings:
    """The bindings that the nodes need, in the order that they come to need them, whichever way they were written."""
    ordered: Bindings = {}
    names = frozenset(bindings)

    def visit(node: Node) -> None:
        for name in _mentioned(node, names):
            if name not in ordered:
                visit(bindings[name])
                ordered[name] = bindings[name]

    for node in nodes:
        visit(node)
    return ordered


def narrowed(node: Node, around: Bindings | None = None) -> Node:
    """The node with each `let` moved in to the least part that uses its name, so the other parts are rolled once."""
    if not around and not isinstance(node, tree.Let):
        return node
    bindings, body = opened(node, around)
    if not (bindings := needed_by(bindings, body)):
        return body
    budget.spend(VISIT_WORK * (1 + len(body.children)))
    if isinstance(body, tree.Name):
        return narrowed(bindings.pop(body.name), bindings)
    if isinstance(body, tree.Arithmetic) and body.is_sum and len(groups := _independent(bindings, body)) > 1:
        # A group that began with a minus would gain a 0, and be parted from it for ever.
        parts = [("+", sum_of(x)) if x[0][0] == "+" else ("-", sum_of(opposite(x))) for x in groups]
        return sum_of((sign, narrowed(part, needed_by(bindings, part))) for sign, part in parts)
    needs = [needed_by(bindings, child) for child in body.children]
    stuck = _stuck(body, needs)
    staying = {name: value for name, value in bindings.items() if name in stuck}
    for own in needs:
        # The names that a shared pool's readings use stay with it, so that they can be rolled first.
        if any(bindings[name].is_pool for name in own if name in stuck):
            staying.update(own)
    moving = [{name: value for name, value in own.items() if name not in staying} for own in needs]
    children = [narrowed(child, own) if own else child for child, own in zip(body.children, moving, strict=True)]
    return wrapped({name: bindings[name] for name in bindings if name in staying}, body.with_children(children))


def _stuck(body: Node, needs: list[Bindings]) -> set[str]:
    """The names that cannot move into one child."""
    if isinstance(body, tree.If):
        return {name for name in needs[0] if name in needs[1] or name in needs[2]}
    # A field moves in through a `let`, so the `let` must not move back.
    if not takes_outcomes(body) or isinstance(body.kind, Field):
        return {name for own in needs for name in own}
    seen: set[str] = set()
    shared: set[str] = set()
    for own in needs:
        shared.update(seen.intersection(own))
        seen.update(own)
    return shared


def takes_outcomes(node: Node) -> bool:
    """Whether a node is worked out from single outcomes of its children, each rolled at most once."""
    if isinstance(node, tree.Call):
        return all(node.function.parameter(position).shape is Shape.VALUE for position in range(len(node.arguments)))
    return isinstance(node, tree.Arithmetic | tree.Logic | tree.If | tree.Lookup)


def _independent(bindings: Bindings, total: tree.Arithmetic) -> list[list[Term]]:
    """The terms of a sum, in groups that share no name."""
    groups: list[tuple[set[str], list[Term]]] = []
    for term in terms_of(total):
        names: Iterable[str] = needed_by(bindings, term[1])
        touching = [group for group in groups if not group[0].isdisjoint(names)] if names else []
        if not touching:
            groups.append((set(names), [term]))
            continue
        for other in touching[1:]:
            touching[0][0].update(other[0])
            touching[0][1].extend(other[1])
            groups.remove(other)
        touching[0][0].update(names)
        touching[0][1].append(term)
    return [terms for _, terms in groups]
