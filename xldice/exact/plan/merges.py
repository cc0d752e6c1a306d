"""A tally of named and fresh dice in one pool is two tallies, so the fresh dice need not join the walk."""

from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.tree import Node
from xldice.exact.plan.groups import is_tally, streams_in
from xldice.exact.plan.rewrite import rewritten, sum_of


def with_fresh_dice_apart(root: Node) -> Node:
    """The roll with each tally such as `sum(pool(p, 9d6))` written as `sum(p) + sum(9d6)`."""
    return rewritten(root, _split, lambda node: bool(node.children))


def _split(node: Node) -> Node:
    # A rolled setting, such as the target of a count, is rolled once for all the dice.
    if not is_tally(node) or any(setting.random for setting in node.children[1:]):
        return node
    pool, *settings = node.children
    named, fresh = list[Node](), list[Node]()
    for part in _parts(pool):
        (named if streams_in(part) else fresh).append(part)
    if not (named and fresh):
        return node
    return sum_of(("+", node.with_children([_merged(parts), *settings])) for parts in (named, fresh))


def _parts(pool: Node) -> list[Node]:
    return [part for child in pool.children for part in _parts(child)] if pool.kind is pools.merge else [pool]


def _merged(parts: list[Node]) -> Node:
    return tree.Call(pools.merge, *parts) if len(parts) > 1 else parts[0]
