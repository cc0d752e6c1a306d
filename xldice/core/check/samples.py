"""`mean`, `median` and `stdev`, written out as totals of their pool, so that neither engine need list its hands."""

from xldice.core import terms, tree
from xldice.core.builtins import hands, maths, pools, powers, samples
from xldice.core.check import basics
from xldice.core.check.checker import Checker, Scope, checks
from xldice.core.tree import Call, Constant, Name, Node

_POOL, _DIE = Name("pool"), Name("die")
_ONE, _TWO = Constant(1), Constant(2)


@checks(samples.mean, samples.median, samples.stdev)
def _statistic(checker: Checker, node: Call, scope: Scope) -> Node:
    """Writes a statistic out under a `let`. Its name is the function's and " of", which no user's name can be."""
    call = basics.checked_call(checker, node, scope)
    [pool] = call.children
    if pool.kind is pools.single:
        return call
    name = checker.binder(f"{node.function.name} of", pool.type, pool)
    size = _fixed_size(pool) or Call(hands.size, _POOL)
    if node.function is samples.mean:
        body = Call(samples.mean_of, _POOL, size)
    elif node.function is samples.median:
        upper = Call(pools.SELECTIONS["kh"], _POOL, tree.Arithmetic([tree.Arithmetic([size, _TWO], ["//"]), _ONE], "+"))
        middle = Call(pools.SELECTIONS["kl"], upper, tree.Arithmetic([_TWO, Call(maths.mod, size, _TWO)], "-"))
        body = Call(samples.median_of, middle, size)
    else:
        squares = tree.Each([_DIE.name], _POOL, tree.Arithmetic([_DIE, _DIE], "*"))
        body = Call(powers.sqrt, Call(samples.variance_of, _POOL, squares, size))
    return checker.bound(name, pool, checker.value(body, {_POOL.name: name}), node)


def _fixed_size(pool: Node) -> Node | None:
    """The constant for a pool's number of dice, or None if that can vary."""
    if isinstance(pool, Name) and pool.named:
        return _fixed_size(pool.named)
    if isinstance(pool, tree.Repeat | tree.Draw) or (isinstance(pool, tree.Dice) and not terms.explodes(pool.die)):
        return count if isinstance(count := pool.children[0], Constant) else None
    return None
