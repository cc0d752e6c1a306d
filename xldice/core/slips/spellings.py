"""Spellings that mean something else in a rule book or in another dice tool."""

import re

from xldice.core import terms, tree
from xldice.core.builtins import dice, pools
from xldice.core.constants import Parameters
from xldice.core.roll import Roll
from xldice.core.slips.rules import behind, bracketed, rule, text, tree_rule, within
from xldice.core.source import Span
from xldice.core.tree import Node
from xldice.errors import quoted

_DIGIT_DICE = (33, 44, 66, 88, 666)
_INLINE_ROLL = re.compile(r" *=? *\[\[")
_CRITICAL = re.compile(r"cs", re.IGNORECASE)
_BONUS_AND_NOTE = re.compile(r"(?<![\[ ]) *\[ *([-+] *(?:[0-9]*d)?[0-9]+) +([^][]+)\]", re.IGNORECASE)
_LISTED = re.compile(r"[dw] *(\{[-0-9, ]+\})", re.IGNORECASE)
_DICE_AS_LABEL = re.compile(r"[0-9]*d[0-9]+(?:k[hl]?[0-9]*|!)?(?: *[-+] *(?:[0-9]*d)?[0-9]+)*", re.IGNORECASE)


def _count(term: tree.Dice, size: Span) -> str:
    """What stands before the `d` of a term, if the size follows it."""
    assert term.span
    return term.span._replace(end=size.start).text.rstrip("( ")[:-1].rstrip()


@rule(tree.Dice)
def _digits(term: tree.Dice, _: Parameters) -> None:
    """`D66`. A size in brackets is taken to be meant."""
    die = terms.plain_die(term.die)
    size = die.children[0] if die.kind is dice.sides else None
    if not (isinstance(size, tree.Constant) and size.value in _DIGIT_DICE and size.span and term.span):
        return
    if not within(term.span, size) or size.span.source[: size.span.start].rstrip().endswith("("):
        return
    digits, count = str(size.value), _count(term, size.span)
    rewrites = [size.span.rewrite(f"({digits})", f"for {digits} faces")]
    if die is term.die:
        roll = "+".join([f"100*d{digits[0]}", f"10*d{digits[0]}", f"d{digits[0]}"][-len(digits) :])
        roll = roll if count in ("", "1") else f"{count}#({roll})"
        rewrites.insert(0, term.span.rewrite(bracketed(term.span, roll), "for the digits"))
    term.span.caution(f"d{digits} is one die here, but in many games it is a d{digits[0]} for each digit", *rewrites)


@rule(tree.Dice)
def _rolled_size(term: tree.Dice, _: Parameters) -> None:
    """`10d(4d4+18)`. A size that `if` or `lookup` chooses, or that is written with `sum`, is taken to be meant."""
    if term.die.kind is not dice.sides or not term.span:
        return
    [written] = term.die.children
    if isinstance(written, tree.Constant) or term.count == tree.Constant(1):
        return
    size = behind(written)
    parts = size.children if isinstance(size, tree.Arithmetic) else [size]
    rolls = [behind(part.children[0]) for part in parts if part.kind is pools.total]
    if not any(roll.random for roll in rolls):
        return
    cause = f"{quoted(text(term))} rolls one size for all its dice, where AnyDice makes that many copies of the roll"
    if not (written.span and within(term.span, written)):
        term.span.caution(f"{cause}: for copies, write # in place of the d")
        return
    copies = f"{_count(term, written.span)}#({text(rolls[0] if size.kind is pools.total else size)})"
    term.span.caution(
        cause,
        term.span.rewrite(bracketed(term.span, copies), "for copies"),
        written.span.rewrite(f"sum({text(written)})", "for one size"),
    )


@rule(tree.Dice)
def _drop_after_a_pool(term: tree.Dice, _: Parameters) -> None:
    """`pool(3d6,2d8)d1`."""
    is_pool = term.count.kind is pools.total and term.count.children[0].kind is pools.merge
    if is_pool and term.span and (found := re.fullmatch(r"(pool *\(.*\)) *d *([0-9]+)", text(term), re.IGNORECASE)):
        term.span.caution(
            'a "d" after a pool rolls as many dice as its total',
            term.span.rewrite(f"{found[1]}dl{found[2]}", "to drop the lowest"),
            term.span.rewrite(f"({found[1]})d{found[2]}", "for that many dice"),
        )


def _critical(count: Node) -> None:
    """Cautions a count that is written with `cs`."""
    term = count.children[0]
    if count.span and term.span and within(count.span, term):
        mark = count.span.after(term.span)
        if _CRITICAL.match(mark.text) and count.children[1].kind in dice.TESTS.values():
            count.span.caution(
                '"cs" counts the dice that pass here, but in Roll20 it only marks a critical',
                mark.rewrite("", "for the roll itself"),
                count.span.rewrite(f"count({text(term)},{mark.text[2:].strip()})", "to count"),
            )


@rule(pools.count)
def _critical_inline(count: tree.Call, _: Parameters) -> None:
    """`[[1d20cs20]]`, since those brackets are Roll20's."""
    if count.span and _INLINE_ROLL.match(count.span.source):
        _critical(count)


@rule(tree.Arithmetic)
def _critical_with_a_bonus(node: tree.Arithmetic, _: Parameters) -> None:
    """`1d20cs20+5`."""
    match node.operands[0]:
        case tree.Call(pools.count, (tree.Dice(tree.Constant(1), _), _)) as count if node.is_sum:
            if not any(operand.kind is pools.count for operand in node.operands[1:]):
                _critical(count)


@tree_rule()
def _texts(nodes: list[Node], _: Parameters) -> None:
    """`d20[+3 str]` and `d{1,500, 2,500}`. They leave no trace in the tree, so each text is searched."""
    for source in {node.span.source: None for node in nodes if node.span}:
        for tag in _BONUS_AND_NOTE.finditer(source) if "[" in source else ():
            # In 1d8+1[+1 sword], the tag explains a bonus that is written out.
            if not source[: tag.start()].replace(" ", "").endswith(tag[1].replace(" ", "")):
                place = Span(source, *tag.span())
                place.caution(
                    f"the tag {place.text} is only a note, so its bonus is left out",
                    place.rewrite(f"{tag[1]}[{tag[2]}]", "to count it"),
                )
        for faces in _LISTED.finditer(source) if ", " in source else ():
            joined = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", faces[1])
            if joined != faces[1] and ", " in joined and not re.search(r",\S", joined):
                place = Span(source, *faces.span(1))
                place.caution("each comma parts two faces", place.rewrite(joined, "if some mark thousands"))


@rule(Roll)
def _dice_in_quotes(root: Node, _: Parameters) -> None:
    """`'2d6'`."""
    if isinstance(root, tree.Constant) and root.span and _DICE_AS_LABEL.fullmatch(str(root.value)):
        root.span.caution("text in single quotes is a label, and is not rolled", root.span.rewrite(root.value))
