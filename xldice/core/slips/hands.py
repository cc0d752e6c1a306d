"""Pools that are taken for something else: a number for dice, one symbol for another, a total for a count."""

from typing import Any

from xldice.core import tree
from xldice.core.builtins import dice, hands, maths, pools, samples
from xldice.core.constants import Parameters
from xldice.core.numbers import Rational
from xldice.core.slips.rules import behind, rule, text, within
from xldice.core.tree import Node
from xldice.errors import quoted


def _constant(node: Node) -> Any:
    """The value of a constant, or None."""
    return node.value if isinstance(node, tree.Constant) else None


@rule(hands.size, hands.nth, hands.only, hands.unique, tree.Each)
def _number_as_dice(reader: Node, _: Parameters) -> None:
    """`each(x in 3, d6)` and `nth(2, 4d6)`."""
    if (pool := reader.children[0]).kind is not pools.single:
        return
    if reader.span and _constant(number := pool.children[0]) is not None and within(reader.span, number):
        mend = "write the dice first" if isinstance(reader, tree.Call) else f"to repeat a roll, write {text(number)}#"
        reader.span.caution(f"in {quoted(text(reader))}, {text(number)} is one die that always shows that: {mend}")


@rule(samples.mean, samples.median)
def _sample_of_one(call: tree.Call, _: Parameters) -> None:
    """`d6-mean(d6)`, where 3.5 is meant."""
    pool = behind(call.arguments[0])
    is_one_die = isinstance(pool, tree.Dice) and _constant(pool.count) == 1
    if call.span and (is_one_die or pool.kind is pools.single):
        call.span.caution(
            f"{quoted(text(call))} is of the dice as they fell, and not of all that they can show: "
            "for that, work it out with DICE_MEAN or DICE_PERCENTILE, and pass it as @1"
        )


@rule(hands.cancel)
def _nothing_in_common(call: tree.Call, _: Parameters) -> None:
    """`cancel(attack, defence)`, where an evade is meant to cancel a hit."""
    ours, theirs = ([name for name in pool.type.symbols if name.casefold() != "blank"] for pool in call.arguments)
    if call.span and ours and theirs and set(ours).isdisjoint(theirs):
        call.span.caution(
            f"cancel removes only equal dice, so '{theirs[0]}' does not cancel '{ours[0]}': "
            f"subtract one count from the other, as in max(0, count(a,'{ours[0]}')-count(b,'{theirs[0]}'))"
        )


@rule(*maths.COMPARE.values())
def _total_for_count(comparison: tree.Call, _: Parameters) -> None:
    """`only(4d6,>=5)>=2`, where any one die is past the target, and `3d{'hit','miss'}='hit'`."""
    total, target = comparison.arguments[0], _constant(comparison.arguments[1])
    if total.kind is not pools.total or not (place := total.children[0].span):
        return
    match behind(total.children[0]):
        case tree.Call(hands.only, (_, test)) if test.kind is dice.TESTS[">="] and isinstance(target, Rational):
            if 1 < target < (_constant(test.children[0]) or 0):
                cause = f"{quoted(place.text)} stands for the total of its dice"
                place.caution(cause, place.rewrite(f"size({place.text})", "to count them"))
        case tree.Dice(count) as term if type(target) is str and term.type.labels and not term.type.fields:
            if isinstance(many := _constant(count), int) and many > 1 and comparison.span:
                cause = f"{quoted(place.text)} stands for all of its symbols together, which are never one '{target}'"
                counted = comparison.span.rewrite(f"count({place.text},'{target}')", "to count the dice that show it")
                comparison.span.caution(cause, counted)
