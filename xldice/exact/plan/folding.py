"""Partial evaluation: once some names are known, the least that must be kept of them for the rest of a roll."""

from typing import Any, NamedTuple

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import VALUE, Builtin, Shape
from xldice.core.builtins import maths, pools
from xldice.core.tree import Node
from xldice.exact.plan.rewrite import VISIT_WORK, Term, found_at, opposite, put_at, sum_of, terms_of

Names = frozenset[str]
_ORDERINGS = [maths.COMPARE[symbol] for symbol in ("<", "<=", ">", ">=")]
_ROW = Builtin("row", (VALUE,), lambda *values: values)


class Row(tree.Call):
    """Several results that are wanted side by side. It counts as rolled, so that it is never folded into one."""

    random = True

    def __init__(self, *results: Node) -> None:
        super().__init__(_ROW, *results)

    def with_children(self, children: Any) -> Node:
        return Row(*children)


class Folded(NamedTuple):
    columns: dict[str, Node]
    """New names, each with its formula in the known ones."""
    rest: Node
    """The roll, in the new names."""
    is_eager: bool
    """Whether a formula comes from a branch that may not be taken, so that a fault in it may be no fault."""


def is_known(node: Node, known: Names) -> bool:
    return not node.random and node.free <= known


def as_truth(node: Node) -> Node:
    is_truth = isinstance(node, tree.Logic) or (isinstance(node, tree.Call) and node.function.gives is Shape.TRUTH)
    return node if is_truth else tree.Call(maths.truth, node)


def folded(root: Node, known: Names, *, careful: bool, prefix: str = "$", using: Names | None = None) -> Folded:
    """The roll with a new name for each largest part that is known. The old names leave no trace in the rest.

    With `careful`, nothing is worked out for a branch that may not be taken. With `using`, a part is folded only if it
    uses one of those names.
    """
    names: dict[Node, Node] = {}
    is_eager = False

    def fold(node: Node, known: Names, is_lazy: bool) -> Node:
        nonlocal is_eager
        if node.free.isdisjoint(known if using is None else using):
            return node
        budget.spend(VISIT_WORK + 300 * len(node.children))
        # The target of a test is named, not the test, so that a walk can see where else that number is used.
        is_test = isinstance(node, tree.Call) and node.function.gives is Shape.TEST
        if is_known(node, known) and not is_test and not (is_lazy and careful and node.children):
            is_eager |= is_lazy and bool(node.children)
            return names.get(node) or names.setdefault(node, tree.Name(f"{prefix}{len(names)}", node.is_pool))
        node = node if is_lazy and careful else _regrouped(node, known)
        inner = known.difference(node.binds) if node.binds else known
        return node.with_children(
            [
                fold(child, inner if position else known, is_lazy or position >= node.lazy_from)
                for position, child in enumerate(node.children)
            ]
        )

    rest = fold(root, known, False)
    return Folded({f"{prefix}{place}": formula for place, formula in enumerate(names)}, rest, is_eager)


def _regrouped(node: Node, known: Names) -> Node:
    """The node with its known operands bracketed together, and each known condition as 1 or 0."""

    def apart(terms: list[Term]) -> tuple[list[Term], list[Term]]:
        known_terms = [term for term in terms if is_known(term[1], known)]
        return known_terms, [term for term in terms if not is_known(term[1], known)]

    match node:
        case tree.Arithmetic() if node.is_sum:
            known_terms, others = apart(terms_of(node))
            return sum_of([("+", sum_of(known_terms)), *others]) if len(known_terms) > 1 and others else node
        case tree.Call(function, (left, right)) if function in _ORDERINGS:
            (ours, lefts), (theirs, rights) = (apart(terms_of(side)) for side in (left, right))
            if ours and theirs and lefts:
                return tree.Call(function, sum_of(lefts), sum_of([("+", sum_of(theirs + opposite(ours))), *rights]))
        case tree.Call(pools.highest | pools.lowest as function, (tree.Call(pools.totals, outcomes),)):
            fixed = [outcome for outcome in outcomes if is_known(outcome, known)]
            if 1 < len(fixed) < len(outcomes):
                rolled = [outcome for outcome in outcomes if not is_known(outcome, known)]
                extreme = tree.Call(function, tree.Call(pools.totals, *fixed))
                return tree.Call(function, tree.Call(pools.totals, extreme, *rolled))
        case tree.If(condition, then, otherwise) if is_known(condition, known):
            return tree.If(as_truth(condition), then, otherwise)
        case tree.Logic(word, operands):
            return tree.Logic(word, [as_truth(each) if is_known(each, known) else each for each in operands])
    return node


class Fork(NamedTuple):
    """A choice of branch that the known names decide."""

    selector: Node
    """The formula that chooses, by giving 1 or 0."""
    branches: tuple[Node, Node]
    """The whole roll, if it gives 0 and if it gives 1."""


def fork(root: Node, known: Names) -> Fork | None:
    """The first fork that the roll is sure to meet, among parts that are not yet known."""
    path = _path_to_fork(root, known)
    if path is None:
        return None
    selector, *both = branches(found_at(root, path))
    no, yes = (put_at(root, path, branch) for branch in both)
    return Fork(selector, (no, yes))


def _path_to_fork(node: Node, known: Names) -> list[int] | None:
    if node.free.isdisjoint(known) or is_known(node, known):
        return None
    budget.spend(1000)
    if isinstance(node, tree.If | tree.Logic | tree.Lookup) and is_known(node.children[0], known):
        return []
    for position, child in enumerate(node.children[: node.lazy_from]):
        if (path := _path_to_fork(child, known.difference(node.binds) if position else known)) is not None:
            return [position, *path]
    return None


def branches(node: Node) -> tuple[Node, Node, Node]:
    """An `if`, an `and`, an `or` or a lookup with a default, as a selector and the rolls for its 0 and its 1."""
    match node:
        case tree.If(condition, then, otherwise):
            return as_truth(condition), otherwise, then
        case tree.Logic(word, (first, *others)):
            rest = tree.Logic(word, others) if len(others) > 1 else as_truth(others[0])
            no, yes = (tree.Constant(0), rest) if word == "and" else (rest, tree.Constant(1))
            return as_truth(first), no, yes
    assert isinstance(node, tree.Lookup) and node.default
    return tree.Call(_HAS_ROW, node.key, tree.Constant(node.table)), node.default, tree.Lookup(node.key, node.table)


_HAS_ROW = Builtin("has a row", (VALUE,), lambda key, table: int(table.get(key) is not None))
