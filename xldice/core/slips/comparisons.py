"""A comparison such as `5d10>=8` that is used as a number: Roll20 tests each die there, and other tools the total."""

from collections.abc import Iterator

from xldice.core import terms, tree
from xldice.core.builtins import maths, pools
from xldice.core.constants import Parameters
from xldice.core.numbers import Rational
from xldice.core.slips.conditions import conditions
from xldice.core.slips.rules import behind, rule, tree_rule
from xldice.core.source import Rewrite, Span
from xldice.core.tree import Node


@rule(tree.Arithmetic, tree.Repeat, maths.negate)
def _in_arithmetic(node: Node, parameters: Parameters) -> None:
    """`(5d10>=8)+1`."""
    for operand in node.children:
        _refuse(operand, parameters)


@tree_rule(*maths.COMPARATORS)
def _in_other_numbers(nodes: list[Node], parameters: Parameters) -> None:
    """`(5d10>=8)d6`, and `let hits=5d10>=8; hits+1`."""
    if not any(_compares_dice(node) for node in nodes[1:] if node.kind in maths.COMPARATORS):
        return
    seen: set[int] = set()
    for node in nodes:
        if not isinstance(node, tree.Let | tree.If | tree.Given | tree.Logic):
            for child in node.children:
                if not any(child is condition for condition in conditions(node)):
                    _caution(child, parameters, seen)


def _compares_dice(comparison: Node) -> bool:
    left = comparison.children[0]
    return left.kind is pools.total and left.children[0].kind is tree.Dice


def refuse_doubtful_number(root: Node, parameters: Parameters) -> None:
    """Refuses a whole roll such as `5d10>=8` that is wanted as a number, and not as an event."""
    if isinstance(root, tree.Call) and root.kind not in maths.COMPARATORS:
        return
    _refuse(root, parameters)
    _caution(root, parameters, set())


def _refuse(node: Node, parameters: Parameters) -> None:
    if found := _ambiguity(node, parameters):
        place, cause, rewrites = found
        place.refuse(cause, *rewrites)


def _caution(node: Node, parameters: Parameters, seen: set[int]) -> None:
    for source in _sources(node, seen):
        if found := _ambiguity(source, parameters):
            place, cause, rewrites = found
            place.caution(cause.replace("elsewhere", "here"), *rewrites)


def _sources(node: Node, seen: set[int]) -> Iterator[Node]:
    """The nodes, other than those seen, whose value may become this node's."""
    if id(node := behind(node)) in seen:
        return
    seen.add(id(node))
    if isinstance(node, tree.If | tree.Given):
        for child in node.children[1:] if isinstance(node, tree.If) else [node.roll]:
            yield from _sources(child, seen)
    else:
        yield node


def _ambiguity(node: Node, parameters: Parameters) -> tuple[Span, str, list[Rewrite]] | None:
    """The place, the cause and the rewrites, if a node compares a dice term with a number that one die can show."""
    if not (node.kind in maths.COMPARATORS and node.span and _compares_dice(node)):
        return None
    left, right = node.children
    [term] = left.children
    if not (isinstance(term, tree.Dice) and term.span and term.span[:2] == node.span[:2]):
        return None
    explodes, shaped = terms.explodes(term.die), terms.plain_die(term.die) is not term.die
    if not explodes and (shaped or parameters.constant(term.count) in (0, 1)):
        return None
    if not _can_show(terms.plain_die(term.die), parameters.constant(right), parameters):
        return None
    rest = node.span.after(term.span)
    text, symbol, number = term.span.text, node.kind.name, rest.text.lstrip("<>=!≥≤≠ ")
    # Roll20 has no strict comparisons.
    test = (f"{symbol}=" if symbol in ("<", ">") else symbol) + number
    rewrites = [(f"count({text},{test})", "to count the dice that pass")]
    if explodes and len(term.die.children) == 1:
        rewrites.insert(0, (f"{text}({test})", "to explode on those faces"))
    rewrites[0] = rewrites[0][0], f"{rewrites[0][1]}, as Roll20 does"
    total = Rewrite(node.span, f"sum({text}){symbol}{number}", "for the total", as_read=True)
    cause = f"as a number, {text}{symbol}{number} tests each die in Roll20 and the total elsewhere"
    return rest, cause, [*(node.span.rewrite(*rewrite) for rewrite in rewrites), total]


def _can_show(die: Node, face: Rational | None, parameters: Parameters) -> bool:
    if isinstance(die, tree.Constant):
        return any(face == listed for listed, _ in die.value.faces.rows)
    size = parameters.constant(die.children[0])
    return isinstance(face, int) and face >= 1 and (size is None or face <= size)
