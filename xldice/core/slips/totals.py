"""One total that is read as if it still were its dice, and explosions that a keep throws away."""

from collections.abc import Iterator

from xldice.core import choices, tree
from xldice.core.builtin import BUILTINS, Shape
from xldice.core.builtins import dice, hands, pools, samples
from xldice.core.constants import Parameters
from xldice.core.slips.rules import behind, bracketed, edited, rule, text, tree_rule, within
from xldice.core.source import Rewrite, Span
from xldice.core.tree import Node
from xldice.errors import quoted

_SELECTIONS = tuple(pools.SELECTIONS.values())
_KEEPS = (pools.SELECTIONS["kh"], pools.SELECTIONS["kl"])
_BY_RANK = (*_SELECTIONS, pools.highest, pools.lowest)
_ADDING_DICE = (dice.MODIFIERS["!"], dice.MODIFIERS["!p"])


def _lone_total(pool: Node) -> tuple[Node, Node] | None:
    """The node that makes a pool of one total of several dice, and that total. None for any other pool."""
    if pool.kind is tree.Dice:
        return None
    pool = behind(pool)
    while pool.kind is pools.merge and len(pool.children) == 1:
        pool = behind(pool.children[0])
    if pool.kind not in (pools.single, pools.totals) or len(pool.children) > 1:
        return None
    total = behind(pool.children[0])
    return (pool, total) if _dice_in(total, {}) > 1 else None


def _dice_in(node: Node, known: dict[int, int]) -> int:
    """How many dice a value may add up, or a pool may hold, with 2 for any more than one."""
    node = behind(node)
    if id(node) not in known:
        known[id(node)] = min(_count_dice(node, known), 2)
    return known[id(node)]


def _count_dice(node: Node, known: dict[int, int]) -> int:
    match node:
        case tree.Dice(tree.Constant(int(count)), die):
            return count * (2 if die.kind in _ADDING_DICE else 1)
        case tree.Draw(tree.Constant(int(count)), _) | tree.Repeat(tree.Constant(int(count)), _):
            return count
        case tree.Call(function, (_, tree.Constant(1))) if function in _KEEPS:
            return 1
        case tree.If(_, then, otherwise):
            return max(_dice_in(then, known), _dice_in(otherwise, known))
        case tree.Arithmetic():
            return sum(_dice_in(operand, known) for operand in node.operands)
        case tree.Call(function, parts) if function in (*pools.SUMS, pools.merge, pools.single, pools.totals):
            return sum(_dice_in(part, known) for part in parts)
    return 2 if node.is_pool else int(node.random)


def _dice_and_bonus(total: Node) -> tuple[str, str] | None:
    """A total as text for a pool of its dice, and the bonus that it adds to them. None if it is no such sum."""
    if total.kind in pools.SUMS:
        pool = total.children[0]
        return (f"({text(pool)})" if isinstance(pool, tree.Repeat | tree.Let) else text(pool)), ""
    if (
        isinstance(total, tree.If)
        and total.span
        and within(total.span, *(written := [x for x in total.children[1:] if x.span]))
    ):
        branches = [(branch, _dice_and_bonus(branch) or (text(branch), "")) for branch in written]
        if any(bonus for _, (_, bonus) in branches):
            return None
        edits = [(branch.span, _as_pool(pool)) for branch, (pool, _) in branches]
        return edited(total.span, edits), ""
    if not (isinstance(total, tree.Arithmetic) and total.is_sum and within(total.span, *total.operands)):
        return None
    parts, bonus = [], ""
    for sign, operand in zip(("+", *total.operators), total.operands, strict=True):
        if not _dice_in(operand, {}):
            bonus += sign + (f"({text(operand)})" if operand.children else text(operand))
        elif sign == "-":
            return None
        else:
            parts.append(text(operand))
    return (f"pool({','.join(parts)})" if len(parts) > 1 else parts[0]), bonus


def _as_pool(dice_text: str) -> str:
    if dice_text.startswith(("pool(", "if(")):
        return dice_text
    return "pool()" if dice_text == "0" else f"pool({dice_text})"


def _place(pool: Node, total: Node) -> Span | None:
    """Where a total's dice must be written instead: with its braces, or with brackets that only enclose it."""
    span = pool.span if pool.kind is pools.totals and within(pool.span, total) else total.span
    if span and span.source[span.end : span.end + 1] == ")" and span.source[: span.start].endswith("("):
        is_call = span.source[: span.start - 1].rstrip()[-1:].isalnum()
        return span if is_call else Span(span.source, span.start - 1, span.end + 1)
    return span


def _as_dice(reader: Node, pool: Node, total: Node) -> list[Rewrite]:
    """The rewrite that gives `reader` the dice of a total, in a list, which is empty if there is none."""
    split, place = _dice_and_bonus(total), _place(pool, total)
    if not (split and place and reader.span):
        return []
    dice_text, bonus = split
    purpose = "to read the dice"
    if not bonus:
        return [place.rewrite(dice_text, purpose)]
    if reader.kind in _BY_RANK and within(reader.span, total):
        return [reader.span.rewrite(bracketed(reader.span, edited(reader.span, [(place, dice_text)]) + bonus), purpose)]
    return [place.rewrite(dice_text, f"{purpose}, and allow for the {bonus} elsewhere")]


def _span_to_blame(reader: tree.Call, total: Node) -> Span:
    """The span that a message points at: the reader's, unless the total is in another cell."""
    assert reader.span
    return total.span if total.span and total.span.source is not reader.span.source else reader.span


@rule(*_BY_RANK, pools.match, pools.sets, pools.run)
def _total_ranked_or_matched(reader: tree.Call, _: Parameters) -> None:
    """`(d6+2d8)kh2` and `max(if(c,2d6,3d6))`."""
    if reader.span and (found := _lone_total(reader.arguments[0])):
        cause = f"{quoted(text(found[1]))} is one total, so {reader.function.name} cannot see its dice"
        rewrites = _as_dice(reader, *found)
        _span_to_blame(reader, found[1]).refuse(
            cause if rewrites else f"{cause}: list them as pool(a, b), and calculate after", *rewrites
        )


@rule(hands.size, hands.nth, hands.only, hands.unique, hands.cancel, hands.block, tree.Each, choices.among)
@rule(samples.mean, samples.median, samples.stdev)
def _total_as_pool(reader: Node, _: Parameters) -> None:
    """`size(2d6+d8)` and `each(x in d6+d8, x)`."""
    name = reader.function.name if isinstance(reader, tree.Call) else "each"
    for argument in reader.children[: 1 if isinstance(reader, tree.Each) else None]:
        if reader.span and argument.is_pool and (found := _lone_total(argument)) and found[0].kind is pools.single:
            cause = f"{quoted(text(found[1]))} is one total, so {name} cannot see its dice"
            rewrites = _as_dice(reader, *found)
            reader.span.refuse(cause if rewrites else f"{cause}: list them as pool(a, b)", *rewrites)


@rule(pools.count, pools.wins)
def _count_of_a_total(reader: tree.Call, _: Parameters) -> None:
    """`count(4d6+1,>=5)`."""
    for argument in reader.arguments:
        if reader.span and argument.is_pool and (found := _lone_total(argument)):
            _span_to_blame(reader, found[1]).caution(
                f"{quoted(text(found[1]))} is one total, so {reader.function.name} gives only 1 or 0",
                *(_each_die(reader, found[1]) or _as_dice(reader, *found)),
            )


def _each_die(count: tree.Call, total: Node) -> list[Rewrite]:
    """The rewrites of `count(4d6+1,>=5)` that test each die, and that test the total."""
    test, split = count.arguments[1], _dice_and_bonus(total)
    if not (count.span and split and test.kind in dice.TESTS.values() and within(count.span, total, *test.children)):
        return []
    (dice_text, bonus), [target] = split, test.children
    passes = test.kind.name.removeprefix("test ") + (f"({text(target)})" if target.children else text(target))
    less_bonus = f"-({bonus[1:] if bonus[0] == '+' else bonus})" if bonus[1:].strip("0123456789.@") else ""
    less_bonus = less_bonus or bonus.translate(str.maketrans("+-", "-+"))
    return [
        count.span.rewrite(
            f"count({dice_text},{passes}{less_bonus})", "to test each die" + " with the bonus" * bool(bonus)
        ),
        count.span.rewrite(bracketed(count.span, f"sum({text(total)}){passes}"), "to test the total"),
    ]


@rule(tree.Loop)
def _dice_of_a_state(loop: tree.Loop, _: Parameters) -> None:
    """`repeat(s=3d6, s+1, max(s)>9)`, whose state is a total."""
    state = tree.Call(pools.single, tree.Name(loop.name))
    for part in (loop.next, loop.stop):
        for node in tree.walk(part):
            if node.kind in _READERS_OF_DICE and state in node.children and loop.span:
                start = loop.start.children[0] if loop.start.kind is pools.total else loop.start
                cause = f"{tree.as_written(loop.name)} is a total, not its dice, unless it starts as pool(...)"
                can_mend = start.span and within(loop.span, start)
                loop.span.refuse(
                    cause, *([start.span.rewrite(f"pool({text(start)})")] if start.span and can_mend else [])
                )


_READERS_OF_DICE = {
    function
    for function in BUILTINS.values()
    if function.parameters[0].shape is Shape.POOL
    and function not in (pools.summed, pools.merge, pools.wins, hands.cancel, hands.block)
} | {tree.Each}


def _branches(node: Node) -> Iterator[Node]:
    """The branches of a chain of `if`s."""
    for branch in node.children[1:]:
        yield from _branches(branch) if isinstance(branch, tree.If) else [branch]


@tree_rule(tree.If)
def _no_dice_as_a_total(nodes: list[Node], _: Parameters) -> None:
    """`if(c, 2d6, 0d6)`. Whoever writes 0d6 for 0 expects a pool."""
    choices = [node for node in nodes if isinstance(node, tree.If) and not node.is_pool]
    inner = {id(branch) for choice in choices for branch in choice.children[1:]}
    for choice in choices:
        terms = [] if id(choice) in inner else [x.children[0] for x in _branches(choice) if x.kind is pools.total]
        if any(pool.stays_pool for pool in terms):
            continue
        for term in terms:
            if isinstance(term, tree.Dice) and term.count == tree.Constant(0) and term.span:
                term.span.caution(
                    f"this if gives a total, so {quoted(text(term))} is the number 0 and the other dice are added up",
                    term.span.rewrite("pool()", "to keep the dice"),
                    term.span.rewrite("0", "for the total"),
                )


def _terms_with_extra_dice(pool: Node, *, through_one: bool) -> Iterator[tree.Dice]:
    """The terms of a pool whose extra dice stand alone. `pool(3d6!)` says that they should, unless `through_one`."""
    waiting, seen = [pool], set()
    while waiting:
        if id(node := behind(waiting.pop())) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, tree.Dice) and node.die.kind is dice.MODIFIERS["!"]:
            yield node
        elif node.kind is pools.merge and (through_one or len(node.children) > 1):
            waiting += reversed(node.children)


@rule(*_SELECTIONS, pools.highest)
def _explosions_under_a_keep(reader: tree.Call, _: Parameters) -> None:
    """`2d6!k1`, which is never above 6."""
    pool, *number = reader.arguments
    if isinstance(pool, tree.Dice) and pool.die.kind not in _ADDING_DICE:
        return
    keeps_one = not number or (reader.function is _KEEPS[0] and number == [tree.Constant(1)])
    exploding = list(_terms_with_extra_dice(pool, through_one=keeps_one))
    if not (reader.span and exploding and (first := exploding[0].span)):
        return
    source = Span(first.source, 0, len(first.source))
    spans = [term.span for term in exploding if term.span and within(source, term)]
    added = edited(source, [(span, span.text.replace("!", "!!", 1)) for span in spans])
    rewrites = [source.rewrite(added, "to add each explosion into its die")]
    if not keeps_one and behind(pool) is exploding[0]:
        rewrites.append(first.rewrite(f"pool({first.text})", "to leave them apart"))
    first.caution(
        f"each extra die of {quoted(first.text)} stands alone, so {reader.function.name} sees only single faces",
        *rewrites,
    )
