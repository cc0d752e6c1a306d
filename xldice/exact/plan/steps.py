"""The next step of a plan, given the names that are known. The order follows from dependence, never from the text."""

from typing import NamedTuple

from xldice.core import tree
from xldice.core.builtins import maths, pools
from xldice.core.tree import Node
from xldice.exact.evaluation import EXTREMES
from xldice.exact.plan import lets
from xldice.exact.plan.faults import BY_HANDS, EAGER
from xldice.exact.plan.folding import Names, Row, folded, is_known
from xldice.exact.plan.gauges import Problem, gauged
from xldice.exact.plan.groups import Group, can_guess, group_of, is_tally, settings_in
from xldice.exact.plan.rewrite import (
    Bindings,
    found_at,
    fresh,
    path_to_first,
    put_at,
    renamed,
    replaced,
    substituted,
    sum_of,
    terms_of,
    wrapped,
)
from xldice.exact.plan.simplify import NEVER
from xldice.exact.pools.pool_roller import has_stream


class RollStep(NamedTuple):
    """Give a name each outcome of a roll, or each hand of a pool."""

    name: str
    value: Node
    rest: Node


class CompareStep(NamedTuple):
    """Give a name 1 or 0, by whether a roll passes a test against a known target."""

    name: str
    value: Node
    comparison: str
    target: Node
    rest: Node


class GuessStep(NamedTuple):
    """Give a name each outcome that a roll can have, with no weight. The rest drops the rows that guessed wrong.

    That is how a reading can use another of the same pool, as in `count(p, max(p))`, with no list of hands.
    """

    name: str
    value: Node
    rest: Node


class ReadStep(NamedTuple):
    """Read a group of pools. The rest uses the problem's results."""

    problem: Problem
    rest: Node


Step = RollStep | CompareStep | GuessStep | ReadStep


def next_step(root: Node, varying: Names, care: int) -> Step | Node:
    """The next step, or the roll without its `let`s if no name is left that ties parts together.

    All the free names are known, and those that are `varying` differ from row to row.
    """
    node = lets.narrowed(root)
    if NEVER.name in node.free and not isinstance(node, tree.Let):
        # A guess must be checked here, since only a joint can drop rows.
        assert isinstance(node, tree.If)
        name = fresh("is right", node.free)
        return RollStep(name, node.condition, put_at(node, [0], tree.Name(name)))
    if not isinstance(node, tree.Let):
        return node
    bindings, body = _with_inner_lets(*lets.opened(node))
    formulas = [name for name, value in bindings.items() if not value.random and value.free.isdisjoint(bindings)]
    return _step_for(formulas[0] if formulas else next(iter(bindings)), bindings, body, varying, care, set())


def _with_inner_lets(bindings: Bindings, body: Node) -> tuple[Bindings, Node]:
    """Lifts out each `let` in the body that uses a named pool. It may give a reading its target, so it goes first."""
    while named := {name for name, value in bindings.items() if value.is_pool}:
        path = path_to_first(
            body,
            lambda node: isinstance(node, tree.Let) and not node.free.isdisjoint(named),
            lambda node: node.has_let,
        )
        if path is None:
            break
        let = renamed(found_at(body, path), body.free)
        bindings, body = lets.opened(
            tree.Let(let.binds[0], let.children[0], put_at(body, path, let.children[1])), bindings
        )
    return lets.needed_by(bindings, body), body


def _rolled(name: str, bindings: Bindings, body: Node) -> RollStep:
    return RollStep(
        name, bindings[name], wrapped({other: bindings[other] for other in bindings if other != name}, body)
    )


def _step_for(name: str, bindings: Bindings, body: Node, varying: Names, care: int, tried: set[str]) -> Step:
    """The step that rolls a name, or first one that its readings need. Its roll must use no name that is unrolled."""
    value = bindings[name]
    if not (value.is_pool and value.random and has_stream(value)) or care == BY_HANDS or name in tried:
        return _rolled(name, bindings, body)
    group = group_of(name, bindings, body)
    if tree.Name(name, True) in group.readings and len(group.pools) == 1:
        return _rolled(name, bindings, body)
    parts = [*group.pools.values(), *group.readings]
    waiting = [setting for part in parts for setting in settings_in(part) if not setting.free.isdisjoint(bindings)]
    waiting += [
        tree.Name(other, True) for part in parts for other in sorted(part.free) if _is_pool_outside(other, group)
    ]
    for setting in waiting:
        for needed in lets.needed_by(bindings, setting):
            if needed not in group.downstream:
                return _step_for(needed, bindings, body, varying, care, tried | {name})
    if not waiting:
        return _read(group, varying, care)
    # Around a pool, the check of a guess would be a setting of that pool, and be guessed in its turn.
    if body.is_pool or not all(map(can_guess, waiting)):
        return _rolled(name, bindings, body)
    return _guess(waiting[0], bindings, body)


def _is_pool_outside(name: str, group: Group) -> bool:
    return name in group.others and group.others[name].is_pool


def _guess(setting: Node, bindings: Bindings, body: Node) -> GuessStep:
    name = tree.Name(fresh("guess", {*bindings, *wrapped(bindings, body).free}))
    guessed = {other: replaced(value, {setting: name}) for other, value in bindings.items()}
    checked = tree.If(tree.Call(maths.COMPARE["="], setting, name), replaced(body, {setting: name}), NEVER)
    return GuessStep(name.name, wrapped(lets.needed_by(bindings, setting), setting), wrapped(guessed, checked))


def _read(group: Group, varying: Names, care: int) -> ReadStep:
    """The step that reads a group, with as much of the rest as depends only on the readings folded into its results."""
    readings = frozenset(f"#{place}" for place in range(len(group.readings)))
    root = wrapped(group.others, group.body)
    # Targets let a walk forget more. But without them, the cells of a sweep can share what is quick anyway.
    is_quick = len(readings) == 1 or (len(readings) == 2 and all(map(is_tally, group.readings)))
    settings = {name for part in (*group.readings, *group.pools.values()) for name in part.free}
    known = readings | (root.free & settings) if is_quick else root.free - (varying - settings) - {NEVER.name}
    formulas, rest, _ = folded(root, known, careful=care > EAGER, prefix="=", using=readings)
    gauges, results = gauged(group.readings, Row(*formulas.values()))
    names: dict[Node, Node] = {
        tree.Name(name, True): tree.Name(f"pool {place}", True) for place, name in enumerate(group.pools)
    }
    own = tuple((f"pool {place}", replaced(pool, names)) for place, pool in enumerate(group.pools.values()))
    read = tuple(replaced(reading, names) for reading in group.readings)
    used = {name for part in (results, *read, *(pool for _, pool in own)) for name in part.free}
    free = frozenset(used - dict(own).keys() - gauges.keys())
    return ReadStep(Problem(own, read, tuple(gauges.items()), results, free), rest)


def split_step(value: Node, varying: Names, around: RollStep | None) -> RollStep | CompareStep | None:
    """A step that takes one part of a roll that differs from row to row: the first that few scopes serve, or None.

    `around` is the step that `value` is the roll of. Without one, `value` is all that is left of the roll.
    """
    value = _with_shared_terms_bracketed(value, varying)
    path = path_to_first(value, lambda node: node.random and not _is_divisible(node, varying), lambda node: node.random)
    if not path and not (path == [] and isinstance(value, tree.Let) and _is_named_outcome(value, varying)):
        return None
    assert path is not None
    root = value if around is None else tree.Let(around.name, value, around.rest)
    name, part = fresh("part", {*root.free, *root.binds}), found_at(value, path)

    def rest(at: list[int], new: Node) -> Node:
        return put_at(root, at if around is None else [0, *at], new)

    if isinstance(part, tree.Let) and _is_named_outcome(part, varying):
        return RollStep(name, part.value, rest(path, substituted(part.body, part.name, tree.Name(name))))
    parent = found_at(value, path[:-1])
    if isinstance(parent, tree.Call) and parent.function.name in maths.COMPARE and path[-1] == 0:
        target = parent.arguments[1]
        if is_known(target, target.free) and not target.free.isdisjoint(varying):
            return CompareStep(name, part, parent.function.name, target, rest(path[:-1], tree.Name(name)))
    return RollStep(name, part, rest(path, tree.Name(name, part.is_pool)))


def as_read(step: RollStep, varying: Names, care: int) -> ReadStep | None:
    """A step from `split_step` as a `ReadStep` with the rest folded in, if it only reads a pool that it names.

    So the rest tests or merges each batch of outcomes as it comes, and the tables of all the scopes are never held.
    """
    if not isinstance(step.value, tree.Let) or step.value.body.random or step.value.is_pool or step.rest.random:
        return None
    let = renamed(step.value, step.rest.free)
    [name], (pool, formula) = let.binds, let.children
    if not pool.is_pool or pool.has_let or formula.has_let or NEVER.name in step.rest.free:
        return None
    found = _step_for(name, {name: pool}, substituted(step.rest, step.name, formula), varying, care, set())
    return found if isinstance(found, ReadStep) else None


def _is_named_outcome(let: tree.Let, varying: Names) -> bool:
    return not let.value.is_pool and not let.free.isdisjoint(varying)


def _is_divisible(node: Node, varying: Names) -> bool:
    is_extreme = node.kind in EXTREMES and node.children[0].kind is pools.totals
    return not node.free.isdisjoint(varying) and (is_extreme or lets.takes_outcomes(node))


def _with_shared_terms_bracketed(node: Node, varying: Names) -> Node:
    """A sum, with the rolled terms that are the same in every row bracketed as one."""
    if not (isinstance(node, tree.Arithmetic) and node.is_sum):
        return node
    terms = terms_of(node)
    shared = [term for term in terms if term[1].random and term[1].free.isdisjoint(varying)]
    if not 1 < len(shared) < len(terms):
        return node
    return sum_of(
        [("+", sum_of(shared)), *(term for term in terms if not (term[1].random and term[1].free.isdisjoint(varying)))]
    )
