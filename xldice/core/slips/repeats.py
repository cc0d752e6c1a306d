"""What is rolled once where the writer may expect it afresh, and the other way round."""

from collections.abc import Iterable

from xldice.core import tree
from xldice.core.builtin import Shape
from xldice.core.builtins import pools
from xldice.core.constants import Parameters
from xldice.core.slips.rules import behind, bracketed, edited, mentions, named_rolls, rule, text, tree_rule, within
from xldice.core.source import Span
from xldice.core.tree import Node
from xldice.errors import quoted


def _is_event(node: Node) -> bool:
    return isinstance(node, tree.Logic) or (isinstance(node, tree.Call) and node.function.gives is Shape.TRUTH)


def _caution_rolled_once(place: Span | None, names: Iterable[tree.Name], how_often: str) -> None:
    """Cautions that these mentions of names share one roll each, and offers their rolls in their place."""
    written = [(name.span, name.named) for name in names if name.span and name.named and within(place, name)]
    if not (place and written):
        return
    mention, roll = written[0]
    if roll.span and not within(mention._replace(start=0), roll):
        place.caution(
            f"{mention.text} is rolled once, {how_often}. To roll it afresh, write "
            f'"fresh {mention.text}" for an argument, or name its row without "let"'
        )
        return
    cause = f"{mention.text} is rolled once, at its let, {how_often}"
    if not all(roll.random and text(roll) for _, roll in written):
        place.caution(f"{cause}: write its dice in its place to roll them afresh")
        return
    afresh = edited(place, [(span, bracketed(span, text(roll))) for span, roll in written])
    place.caution(cause, place.rewrite(afresh, "to roll it afresh"))


@rule(tree.Repeat, tree.Loop)
def _repeated_name(node: tree.Repeat | tree.Loop, _: Parameters) -> None:
    """`let hit=d6>=3; 10#hit`. Beside other dice, a named number is a fair thing to share, but hardly a named hit."""
    repeated = node.children[1]
    rolls = any(part.random for part in node.children[1:])
    names = [name for name in mentions(repeated) if not rolls or (name.named and _is_event(name.named))]
    if not rolls or isinstance(node, tree.Repeat):
        _caution_rolled_once(node.span, filter(named_rolls, names), "and is the same each time that it is repeated")


@rule(tree.Arithmetic, pools.totals, pools.merge)
def _name_twice(node: Node, _: Parameters) -> None:
    """`let damage=2d6; damage+damage`, and `max(a, a)`."""
    if not node.free or (isinstance(node, tree.Arithmetic) and not node.is_sum):
        return
    met, again = set(), []
    for part in node.children:
        name = part.children[0] if part.kind in (pools.total, pools.single) else part
        if isinstance(name, tree.Name) and name.named and name.named.random:
            again += [name] if name.name in met else []
            met.add(name.name)
    _caution_rolled_once(node.span, again, "so each mention of it has the same value")


def _caution_reshuffle(draw: tree.Draw | tree.Deal, times: Node | None) -> None:
    """Cautions that a draw starts from the full deck again. `times` is the node that repeats it, if any."""
    if not (draw.span and draw.count.span):
        return
    cause = f"the deck of {quoted(text(draw))} is whole again at each draw"
    deck = draw.span.after(draw.count.span).text.lstrip("),; ")[:-1]
    if isinstance(draw, tree.Deal) or draw.count != tree.Constant(1) or not within(draw.span, draw.count):
        draw.span.caution(f"{cause}: if the cards stay out, take them in one draw, or draw from cancel(deck, hand)")
        return
    put_back = draw.span.rewrite(deck, "if the cards are put back")
    is_alone = isinstance(times, tree.Repeat) and times.roll == tree.Call(pools.total, draw)
    if is_alone and times and times.span and within(times.span, times.children[0], draw):
        draw.span.caution(
            cause, times.span.rewrite(f"draw({text(times.children[0])},{deck})", "if they stay out"), put_back
        )
    else:
        draw.span.caution(f"{cause}. Cards that stay out must all be taken in one draw", put_back)


def _changes(deck: Node, repeater: Node | None) -> bool:
    """Whether a pool is rolled for this draw, or may be what earlier steps have left."""
    return deck.is_pool and (deck.random or bool(repeater and deck.free - repeater.free))


@tree_rule(tree.Draw, tree.Deal)
def _deck_drawn_again(nodes: list[Node], _: Parameters) -> None:
    """`steps(s=0, draw(1,deck), s=1)`, `7#draw(1,deck)`, and `draw(1,deck)=1 and draw(1,deck)=1`.

    Repeating a hand of several cards is a fair way to play several games, and a draw in a branch may well follow a
    shuffle, as a mulligan does.
    """
    seen: set[int] = set()

    def visit(node: Node, decks: set[Node], repeater: Node | None) -> None:
        if not node.random or id(node) in seen:
            return
        seen.add(id(node))
        if isinstance(node, tree.Draw | tree.Deal) and not _changes(deck := node.children[1], repeater):
            is_one_card = behind(node.count) == tree.Constant(1)
            if deck in decks or isinstance(repeater, tree.Loop) or (repeater and is_one_card):
                _caution_reshuffle(node, repeater)
            decks.add(deck)
        for at, child in enumerate(node.children):
            is_branch = at > 0 and isinstance(node, tree.If)
            visit(child, set() if is_branch else decks, node if at >= node.repeats_from else repeater)

    visit(nodes[0], set(), None)
