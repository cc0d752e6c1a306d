"""`repeat`, `steps` and `times`."""

from xldice import cautions
from xldice.core import tree
from xldice.core.builtins.symbols import Literal
from xldice.core.check import basics
from xldice.core.check.checker import Checker, Scope, checks, is_only_totalled
from xldice.core.check.spellings import nearest
from xldice.core.tree import Node
from xldice.core.types import NUMBER


@checks(tree.Loop)
def _loop(checker: Checker, node: tree.Loop, scope: Scope) -> Node:
    is_totalled = checker.totalled is node or node.function == "steps"
    start = checker.typed(node.start, scope)
    if node.function != "times":
        return _with_state(checker, node, scope, start, None, is_totalled)
    count = checker.value(node.stop, scope)
    if not count.random:
        return _with_state(checker, node, scope, start, count, is_totalled)
    name = checker.binder("steps", count.type, count)
    loop = _with_state(checker, node, scope, start, basics.mention_of(checker, node.stop, scope, name), is_totalled)
    return checker.bound(name, count, loop, node)


def _with_state(
    checker: Checker, node: tree.Loop, scope: Scope, start: Node, count: Node | None, is_totalled: bool
) -> Node:
    """Checks a loop, widening its state's type until it is stable. `count` is the steps of `times`, or None."""
    start = start if start.stays_pool else checker.total(start)
    state = checker.binder(node.name, start.type)
    inner, check = {**scope, node.name: state}, basics.dice_of if start.is_pool else Checker.value
    # A step may give what the start cannot, and the next step must be ready for that.
    while (wider := state.type.joined((step := check(checker, node.next, inner)).type)) != state.type:
        state.type = wider
    stop = count or checker.value(node.stop, inner)
    if start.is_pool and is_totalled and is_only_totalled(state, step, stop):
        # Totals are far fewer than hands.
        return _with_state(checker, node, scope, checker.total(start), count, is_totalled)
    loop = tree.Loop(node.function, state.name, start, step, stop)
    loop.stays_pool = loop.is_pool
    if isinstance(start.kind, Literal) and (slip := _field_slip(node.name, start, step)):
        checker.later(loop, lambda: cautions.caution(slip))
    return checker.made(loop, node, NUMBER if node.function == "steps" else state.type)


def _field_slip(name: str, start: Node, step: Node) -> str | None:
    """A caution for a step that misspells a field of the start or leaves it out, which would make it 0. Or None."""
    before, after = start.type.symbols, step.type.symbols
    for field in after:
        if field not in before and (meant := nearest(field, before)):
            return (
                f"the loop's step has the field '{field}', and its start has '{meant}': spell it one way, or start both"
            )
    for field in before:
        if field not in after:
            return f"the loop's step has no field '{field}', so it becomes 0: give it, or add a record to {name}"
    return None
