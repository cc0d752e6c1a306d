"""Choices that may not aim at what their writer wants."""

import re

from xldice.core import tree
from xldice.core.builtin import Shape
from xldice.core.builtins import maths, pools
from xldice.core.constants import Parameters
from xldice.core.slips.rules import behind, mentions, rule, text, within
from xldice.core.source import Rewrite
from xldice.core.tree import Node


def _sees_a_roll(node: Node) -> bool:
    """Whether a node uses a name that depends on a roll. Any argument, state or option may."""
    named = {name.name: name.named for name in mentions(node) if name.named}
    unnamed = (name for name in node.free if name not in named and not name.startswith("@"))
    return any(unnamed) or any(value.random or _sees_a_roll(value) for value in named.values())


@rule(tree.Choose)
def _sees_nothing(choice: tree.Choose, _: Parameters) -> None:
    """`best(d20, d20)`."""
    if choice.form != "listed" or not choice.span or not any(roll.random for roll in choice.rolls):
        return
    if _sees_a_roll(choice) or any(isinstance(x, tree.Apply | tree.Choose) for y in choice.rolls for x in tree.walk(y)):
        return
    function, end = ("max", "highest") if choice.word == "best" else ("min", "lowest")
    rewrite = choice.span.rewrite(f"{function}({', '.join(choice.texts)})", f"to roll first and keep the {end}")
    choice.span.caution(
        f"{choice.word} chooses before anything is rolled, so it always takes the option with the {end} mean",
        *([] if choice.type.is_symbolic else [rewrite]),
    )


def _choice_behind(node: Node, met: set[tree.Function]) -> tree.Choose | None:
    """The choice whose result this is, perhaps through names, definitions and branches."""
    node = behind(node)
    if node.kind in (pools.total, pools.summed, pools.single):
        return _choice_behind(node.children[0], met)
    if isinstance(node, tree.If):
        return _choice_behind(node.then, met) or _choice_behind(node.otherwise, met)
    if isinstance(node, tree.Apply) and node.function not in met and hasattr(node.function, "body"):
        met.add(node.function)
        return _choice_behind(node.function.body, met)
    return node if isinstance(node, tree.Choose) else None


def _gives_event(node: Node) -> bool:
    """Whether a node may give only 1 or 0, through any branches and options."""
    node = behind(node)
    if isinstance(node, tree.If | tree.Choose):
        return all(map(_gives_event, node.children[1:]))
    is_truth = isinstance(node, tree.Call) and node.function.gives is Shape.TRUTH
    return is_truth or isinstance(node, tree.Logic | tree.Apply) or getattr(node, "value", None) in (0, 1)


@rule(*maths.COMPARE.values())
def _compared_afterwards(comparison: tree.Call, _: Parameters) -> None:
    """`let r=d6; best(r, d6)>=5`."""
    for side, other in (comparison.arguments, comparison.arguments[::-1]):
        choice = _choice_behind(side, set()) if side.random or side.free else None
        if choice is None or not (place := comparison.span) or choice.type.is_symbolic or _gives_event(choice):
            continue
        rewrites = _compared_inside(comparison, side, other, choice)
        end = "lowest" if choice.word == "least" else "highest"
        place.caution(
            f"{choice.word} plays for the {end} mean, and knows nothing of the comparison after it"
            + ": to play for that, compare inside its options" * (not rewrites),
            *rewrites,
        )
        return


def _compared_inside(comparison: tree.Call, side: Node, other: Node, choice: tree.Choose) -> list[Rewrite]:
    """The choice with the comparison inside each option, where that is a matter of moving its text."""
    place, own = comparison.span, choice.span
    is_direct = choice is side or choice in side.children[:1]
    if not (place and own and is_direct and within(place, choice, other)) or other.random or not text(other):
        return []
    if tree.as_written(choice.name) in map(tree.as_written, other.free):
        return []
    rest, aimed = own.text.removesuffix(")"), ""
    for roll in reversed(choice.texts):
        rest, _, between = rest.rpartition(roll)
        sides = [f"({roll})" if re.search("[<>=;≤≥≠]| (and|or) |^not", roll, re.IGNORECASE) else roll, text(other)]
        aimed = (
            comparison.function.name.join(sides if side is comparison.arguments[0] else sides[::-1]) + between + aimed
        )
    start = "best" + rest[len("least") :] if choice.word == "least" else rest
    return [place.rewrite(f"{start}{aimed})", "for the best chance of that")]
