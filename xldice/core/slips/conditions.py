"""Conditions that can do nothing, or that look at other dice than the writer thinks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from xldice.core import terms, tree
from xldice.core.builtins import dice, maths, pools
from xldice.core.constants import Parameters
from xldice.core.slips.rules import behind, bracketed, edited, named_rolls, new_name, rule, text, within
from xldice.core.source import Rewrite, Span
from xldice.core.tree import Node
from xldice.errors import quoted


def conditions(node: Node) -> Sequence[Node]:
    """The children of a node that are taken as true or false."""
    if isinstance(node, tree.Logic) or node.kind is maths.negation:
        return node.children
    if isinstance(node, tree.If | tree.Given):
        return [node.condition]
    return [node.stop] if isinstance(node, tree.Loop) and node.function != "times" else []


@rule(tree.Logic)
def _bare_number(node: tree.Logic, _: Parameters) -> None:
    """`x=7 or 11`."""
    for before, operand in pairwise(node.operands):
        is_number = isinstance(operand, tree.Constant) and operand.type.number and operand.value not in (0, 1)
        if is_number and before.kind in maths.COMPARE.values() and node.span and within(node.span, before, operand):
            assert before.span
            place = before.span._replace(start=before.span.end)
            place.refuse("a bare number is always true here, so repeat the comparison", *_compared_again(node, before))


def _compared_again(node: tree.Logic, comparison: Node) -> list[Rewrite]:
    """The rewrite of `x=7 or 11` as `x=7 or x=11`. A subject that rolls is named first."""
    subject = comparison.children[0]
    if not (node.span and within(comparison.span, subject)):
        return []
    name = text(subject) if isinstance(subject, tree.Name) or subject.kind is pools.total else f"({text(subject)})"
    name = new_name(node.span) if subject.random else name
    numbers = [operand for operand in node.operands if isinstance(operand, tree.Constant) and operand.span]
    edits = [(number.span, f"{name}{comparison.kind.name}{text(number)}") for number in numbers]
    if not subject.random:
        return [node.span.rewrite(edited(node.span, edits))]
    named = f"let {name}={text(subject)}; {edited(node.span, [(subject.span, name), *edits])}"
    return [node.span.rewrite(bracketed(node.span, named))]


@rule(*dice.TESTS.values())
def _alternatives(test: tree.Call, parameters: Parameters) -> None:
    """`count(4d6, 5 or 6)`, where `5 or 6` is true, which is 1, and so would test for a 1."""
    [target] = test.arguments
    if isinstance(target, tree.Logic) and test.span:
        for part in target.operands:
            if part.kind in (tree.Constant, tree.Name) and parameters.constant(part) is not None:
                test.span.refuse("a test takes one face or one range: write >=5 for 5 or 6, or ro1ro2 for two rerolls")


@rule(tree.If, tree.Logic, tree.Given, tree.Loop, maths.negation)
def _always_true(node: Node, _: Parameters) -> None:
    """`if(d20, a, b)`, and `2d6 and d8` for `2d6+d8`."""
    for condition in conditions(node):
        total = behind(condition)
        term = behind(total.children[0]) if total.kind is pools.total else None
        is_plain = isinstance(term, tree.Dice) and terms.plain_die(term.die).kind is dice.sides
        if (
            is_plain
            and term
            and isinstance(count := term.children[0], tree.Constant)
            and count.value
            and condition.span
        ):
            condition.span.caution(
                f"{quoted(text(condition))} is never 0, so as a condition it always holds: compare it with a number, "
                "or use + to add dice"
            )


@rule(tree.Loop)
def _constant_stop(loop: tree.Loop, _: Parameters) -> None:
    """`repeat(s=0, s+d6, 3)`, which stops before its first step."""
    stop, name = loop.stop, tree.as_written(loop.name)
    if loop.function == "times" or stop.random or loop.name in stop.free or not loop.span:
        return
    cause = f"the last part of {loop.function} says when to stop, but {quoted(text(stop))} is the same at every step"
    if not (stop.span and within(loop.span, stop)):
        loop.span.refuse(f"{cause}: compare {name} with it")
    rewrite = stop.span.rewrite(f"{name}>={text(stop)}", f"to stop once {name} reaches it")
    stop.span.refuse(cause, *([rewrite] if stop.kind in (tree.Constant, tree.Name, pools.total) else []))


def _terms(node: Node) -> Iterator[Node]:
    """The outermost pools that a node rolls."""
    if node.is_pool and node.random and not node.has_let:
        yield node
    else:
        for child in node.children:
            yield from _terms(child) if child.random else ()


def _named_once(place: Span, first: Node, second: Node) -> list[Rewrite]:
    """The rewrite of a place with one name for two alike rolls. A roll from a cell is known by its `@`."""
    name = new_name(place)
    if within(place, first, second):
        roll, rest = text(first), edited(place, [(first.span, name), (second.span, name)])
    elif twice := re.search(r"(@[1-8]).*\1", place.text):
        roll, rest = twice[1], place.text.replace(twice[1], f"({name})")
    else:
        return []
    return [place.rewrite(f"let {name}={roll}; {rest}", "for one roll")]


@rule(tree.Given)
def _given_other_dice(node: tree.Given, _: Parameters) -> None:
    """`d20>=15 given d20>=10`."""
    if not node.span:
        return
    rolled = {term: term for term in reversed(list(_terms(node.roll)))}
    twin = next((term for term in _terms(node.condition) if term in rolled), None)
    rewrites = _named_once(node.span, rolled[twin], twin) if twin else []
    place = node.condition.span if node.condition.span and within(node.span, node.condition) else node.span
    if named_rolls(node.roll).isdisjoint(named_rolls(node.condition)):
        cause = 'what follows "given" shares no roll with the rest, so it changes nothing. Name the dice with let'
        place.refuse(cause, *rewrites)
    if twin:
        place.caution(f'{quoted(text(twin))} after "given" is rolled afresh, and is not the one before it', *rewrites)
