"""A reading of `each` whose body rolls nothing is a reading of the pool itself, which can be taken face by face."""

from collections import Counter
from functools import cache, reduce
from typing import Any

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import POOL, VALUE, Builtin, Gathered, Scored, Shape, whole
from xldice.core.builtins import hands, pools
from xldice.core.builtins.maths import OPERATORS
from xldice.core.builtins.symbols import Made
from xldice.core.tree import Node
from xldice.core.values import Hand
from xldice.exact.evaluation import EXTREMES, NODE_WORK, formula
from xldice.exact.plan.rewrite import VISIT_WORK, replaced, rewritten


class _OfFaces(Made):
    """A reading of an `each`, as a function of its pool. `inner` is a formula in the `each`'s names and in `others`.

    It gives an amount to add, or with `extreme` a hand of which the highest or the lowest die counts.
    """

    def __init__(self, names: tuple[str, ...], others: tuple[str, ...], inner: Node, extreme: Any) -> None:
        every_name, work, compiled = (*names, *others), 1500 + inner.length * NODE_WORK, cache(lambda: formula(inner))

        def amount(*values: Any) -> Any:
            budget.spend(work)
            return compiled()(dict(zip(every_name, values, strict=True)))

        def of_set(face: Any, times: int, *settings: Any) -> Any:
            own = amount(face, *[times] * (len(names) - 1), *settings)
            if extreme:
                return extreme(own) if own else None
            return own if len(names) == 2 else OPERATORS["*"](own, times)

        def meaning(dice: Hand, *settings: Any) -> Any:
            amounts = [own for shown in Counter(dice).items() if (own := of_set(*shown, *settings)) is not None]
            return reduce(join, amounts) if amounts else 0

        join = extreme or OPERATORS["+"]
        super().__init__((names, others, inner, extreme), POOL, meaning)
        self.parameters = (POOL, VALUE)
        self.by_face = Gathered(of_set, join) if extreme or len(names) == 2 else Scored(amount)


def _copies(times: int, outcome: Any) -> Hand:
    budget.hold(times * 50)
    return (outcome,) * times


_COPIES = Builtin("copies", (whole("the number of rolls before #", 0), VALUE), _copies)
_COPIES.gives = Shape.POOL


def with_copies(root: Node) -> Node:
    """Rewrites `n#x` of a name inside `each` as a formula, and an `each` that ignores its die as plain dice."""

    def change(node: Node, is_inside: bool) -> Node:
        if not (node.has_let or (is_inside and node.random)):
            return node
        budget.spend(VISIT_WORK)
        if (
            isinstance(node, tree.Repeat)
            and is_inside
            and not (node.times.random or node.roll.random or node.roll.children)
        ):
            return tree.Call(_COPIES, *node.children)
        match node := node.rebuilt(lambda child: change(child, is_inside or isinstance(node, tree.Each))):
            case tree.Each((name,), pool, tree.Call(pools.single, (roll,))) if roll.random and name not in roll.free:
                return tree.Repeat(tree.Call(hands.size, pool), roll)
            case tree.Each((name,), pool, tree.Dice(tree.Constant(int()) as count, die)) if not (
                die.random or name in die.free
            ):
                return tree.Dice(tree.Arithmetic([tree.Call(hands.size, pool), count], "*"), die)
        return node

    return change(root, False)


def by_faces(root: Node) -> Node:
    """The roll with each such reading of an `each` rewritten as a reading of its pool."""
    return rewritten(root, _as_reading_of_pool, lambda node: node.has_let)


def _as_reading_of_pool(call: Node) -> Node:
    if not (isinstance(call, tree.Call) and call.arguments and isinstance(each := call.arguments[0], tree.Each)):
        return call
    settings, extreme = call.arguments[1:], EXTREMES.get(call.function)
    if call.is_pool or not (extreme or isinstance(call.function.by_face, Scored)):
        return call
    # Dice that nothing else reads are quicker changed one by one, and then ranked.
    if extreme and len(each.binds) == 1 and isinstance(each.pool, tree.Dice | tree.Repeat):
        return call
    inner = each.body if extreme else tree.Call(call.function, each.body, *settings)
    if inner.random or any(not setting.free.isdisjoint(each.binds) for setting in settings):
        return call
    # A reading of a named pool is the same for every die, so it is taken once, outside.
    outer = inner.free.difference(each.binds)
    readings = [
        x for x in tree.walk(inner) if getattr(x.kind, "by_face", None) and not x.is_pool and x.free and x.free <= outer
    ]
    names: dict[Node, Node] = {reading: tree.Name(f"reading {at}") for at, reading in enumerate(readings)}
    inner = replaced(inner, names) if names else inner
    others = tuple(sorted(inner.free.difference(each.binds)))
    if any(isinstance(part, tree.Name) and part.is_pool and part.name in others for part in tree.walk(inner)):
        return call
    meant = {name: reading for reading, name in names.items()}
    arguments = [meant.get(name, name) for name in map(tree.Name, others)]
    return _as_reading_of_pool(tree.Call(_OfFaces(each.binds, others, inner, extreme), each.pool, *arguments))
