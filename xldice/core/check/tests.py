"""Tests of dice: a comparison, a span, a symbol or a list."""

from xldice.core import tree
from xldice.core.builtin import Builtin
from xldice.core.builtins import dice, pools
from xldice.core.check import symbols
from xldice.core.check.checker import Checker, Scope, caution, refuse
from xldice.core.tree import Node
from xldice.core.types import Type

_LIST_TESTS = {dice.TESTS["="]: dice.any_of, dice.TESTS["<>"]: dice.none_of}


def checked_test(checker: Checker, node: Node, scope: Scope, faces: Type) -> Node:
    """Checks a written test, for dice whose faces have this type."""
    assert isinstance(node, tree.Call)
    targets = [checker.typed(target, scope) for target in node.arguments]
    if node.function not in _LIST_TESTS:
        test = checker.made(tree.Call(node.function, *map(checker.total, targets)), node)
        if faces.is_symbolic and not faces.number:
            reason = f"these dice show symbols, which have no order: test for one, as in '{next(iter(faces.symbols))}'"
            checker.later(test, lambda: refuse(node, reason))
        return test
    if (listed := _listed(targets[0])) is None:
        return _equal(checker, node.function, checker.total(targets[0]), node, faces)
    if all(map(_is_fixed, listed)):
        tests = [_equal(checker, dice.TESTS["="], target, node, faces) for target in listed]
        return checker.made(tree.Call(_LIST_TESTS[node.function], *tests), node)
    test = _equal(checker, node.function, checker.total(targets[0]), node, faces)
    advice = "a list with a roll in it tests for its total. For any of them, add up a count of each"
    checker.later(test, lambda: caution(node, advice))
    return test


def _listed(target: Node) -> tuple[Node, ...] | None:
    """The items of a target such as `{5,6}`, or None if it is no list."""
    while isinstance(target, tree.Name) and target.named:
        target = target.named
    return target.children if target.kind is pools.totals and len(target.children) > 1 else None


def _is_fixed(node: Node) -> bool:
    """Whether it is the same in every roll."""
    if isinstance(node, tree.Name):
        return _is_fixed(node.named) if node.named else node.name.startswith("@")
    return not node.random and all(map(_is_fixed, node.children))


def _equal(checker: Checker, function: Builtin, target: Node, source: Node, faces: Type) -> Node:
    """The checked test for `=` or `<>` with one target. A label that no face shows is refused."""
    missing = None
    if label := symbols.label_behind(target):
        target, missing = symbols.label_as_face(checker, label, faces)
    test = checker.made(tree.Call(function, target), source)
    if missing is not None:
        checker.later(test, lambda: refuse(source, symbols.missing_reason(missing, faces.symbols, "symbol")))
    elif target.type.is_symbolic:
        symbols.caution_whole_label(checker, test, faces.symbols, target.type.symbols)
        symbols.caution_unmatched_label(checker, test, target.type, faces)
    return test


def passes_only_numbers(test: Node) -> bool:
    """Whether no symbol can pass a checked test."""
    if test.kind is dice.any_of:
        return all(map(passes_only_numbers, test.children))
    return test.kind not in (dice.TESTS["<>"], dice.none_of) and not test.children[0].type.is_symbolic
