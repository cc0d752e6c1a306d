"""What is done to a roll's `let`s once, before any planning, so that a name stays only where it ties parts together."""

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import POOL, VALUE, Builtin, Scored
from xldice.core.builtins import dice, pools
from xldice.core.builtins.symbols import Field
from xldice.core.tree import Node
from xldice.exact.plan.each import by_faces, with_copies
from xldice.exact.plan.fields import by_fields
from xldice.exact.plan.merges import with_fresh_dice_apart
from xldice.exact.plan.rewrite import ZERO, renamed, rewritten, substituted
from xldice.exact.plan.ties import with_ties

# A short formula is written out at each mention, where the planner can see what it reads.
_SHORT, _SHORT_EACH = 24, 200
_ROLLED = Builtin("rolled", (VALUE,), lambda outcome: 0)
_POOL_ROLLED = Builtin("rolled pool", (POOL,), lambda hand: 0)
_POOL_ROLLED.by_face = Scored(lambda face: 0)


def prepared(root: Node) -> Node:
    """The roll with its fields, `each`es, ties and merges rewritten, and the names that tie nothing written out."""
    used = {node.kind for node in tree.walk(root)}
    kinds, has_max = used | set(map(type, used)), {pools.highest, pools.count} <= used
    root = _with_counts(root) if tree.Loop in kinds else root
    root = with_copies(root) if tree.Each in kinds else root
    root = _with_fewer_names(by_fields(root) if Field in kinds else root, has_max=has_max)
    root = by_faces(root) if tree.Each in kinds else root
    return with_fresh_dice_apart(root) if pools.merge in kinds and root.has_let else root


def _with_counts(root: Node) -> Node:
    """The rolled count of `times` moves into its loop. It is still rolled once, and its values share their steps."""

    def change(node: Node) -> Node:
        match node:
            case tree.Let(name, count, tree.Loop("times", _, start, step, tree.Name(stop)) as loop):
                if stop == name and name not in start.free | step.free:
                    return substituted(loop, name, count)
        return node

    return rewritten(root, change, lambda node: node.has_let)


def _with_fewer_names(root: Node, *, has_max: bool) -> Node:
    def change(node: Node) -> Node:
        if not isinstance(node, tree.Let):
            return _outside_lets(node)
        if has_max and _mentions(body := with_ties(node), node.name) == 1:
            node = tree.Let(node.name, node.value, body)
        return _inlined(node)

    return rewritten(root, change, lambda node: node.has_let)


def _outside_lets(node: Node) -> Node:
    """A function of `let x=...; pool` moves inside the `let`, where it can read the pool face by face."""
    for position, let in enumerate(
        node.children if isinstance(node, tree.Call | tree.Deal) else node.children[: isinstance(node, tree.Each)]
    ):
        if isinstance(let, tree.Let) and let.is_pool:
            value, body = (moved := renamed(let, node.free)).children
            inside = node.with_children([*node.children[:position], body, *node.children[position + 1 :]])
            return tree.Let(moved.binds[0], value, _outside_lets(inside))
    return node


def _inlined(let: tree.Let) -> Node:
    """The `let` with its name written out, if it is used once or is a short formula."""
    name, value, body = let.name, let.value, let.body
    if _mentions(body, name) <= 1 or (
        not value.random and value.length <= (_SHORT_EACH if isinstance(value, tree.Each) else _SHORT)
    ):
        new = substituted(body, name, value)
    else:
        new = let
    if _always_reads(body, name) or not _can_fail(value):
        return new
    # A `let` rolls even if its name goes unread, so a fault in its roll must still be found.
    check = _outside_lets(tree.Call(_POOL_ROLLED if value.is_pool else _ROLLED, value))
    return tree.If(check, tree.Constant(()) if body.is_pool else ZERO, new)


def _mentions(node: Node, name: str) -> int:
    """How often a node may read a name: 0, 1, or 2 for more."""
    if name not in node.free:
        return 0
    if isinstance(node, tree.Name):
        return 1
    budget.spend(1000 + 300 * len(node.children))
    found = 0
    for position, child in enumerate(node.children[: 1 if name in node.binds else None]):
        found += _mentions(child, name) * (1 + (position >= node.repeats_from))
        if found > 1:
            return 2
    return found


def _always_reads(node: Node, name: str) -> bool:
    """Whether every way of rolling the node reads the name."""
    if name not in node.free or isinstance(node, tree.Name):
        return name in node.free
    budget.spend(1000 + 300 * len(node.children))
    if any(_always_reads(child, name) for child in node.children[: 1 if name in node.binds else node.lazy_from]):
        return True
    return isinstance(node, tree.If) and _always_reads(node.then, name) and _always_reads(node.otherwise, name)


def _can_fail(node: Node) -> bool:
    match node:
        case tree.Constant() | tree.Name():
            return False
        case tree.Dice(tree.Constant(int(count)), tree.Constant()):
            return count < 0
        case tree.Dice(tree.Constant(int(count)), tree.Call(dice.sides, (tree.Constant(int(size)),))):
            return count < 0 or size < 1
        case tree.Call(pools.total | pools.summed, (pool,)):
            return _can_fail(pool)
    return True
