"""Refusals of spellings that are ambiguous or would be misread, each with the rewrites that say what was meant.

A `check_` function refuses only if it finds its slip, and a `refuse_` function always does. `head` is the term so far.
Only refusals belong here, since a parsed text is cached. Cautions are in `core.slips`, which sees the text too.
"""

import re
from collections.abc import Sequence
from typing import NoReturn

from xldice.core import tree
from xldice.core.builtins import powers
from xldice.core.source import Span
from xldice.core.tree import Node

RESHAPE, EXPLODE, SELECT, COUNT = range(4)
"""The stages of a term's modifiers, in the order in which they must be written."""

_IN_QUOTES = re.compile(r'\s*+=?\s*+["“”„＂]([^"“”„＂]+)["“”„＂]\s*')
_BONUS = re.compile(r"\[ *((?:[-+*] *(?:[0-9]*[dw][0-9]+|[0-9]+(?:\.[0-9]+)?|@[1-8]) *)+)\]", re.IGNORECASE)
_PADDED = re.compile(r",0[0-9]{2}")
_THOUSANDS = re.compile(r"(?<![\w.@])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])")
# By what stands before a power: the ambiguity, and what each reading is for.
_BEFORE_POWER = {
    "sign": ("Excel takes a minus sign before ^, and algebra after it", "as Excel reads it", "as algebra does"),
    "^": ("Excel takes a^b^c from the left, and algebra from the right", "as Excel reads it", "as algebra does"),
    "#": ("the power may be of the total or of each roll", "for the total", "for each roll"),
}


def unquoted(typed: str) -> str | None:
    """The text with spaces for the double quotes around it, if it has them."""
    found = _IN_QUOTES.fullmatch(typed)
    return found and " " * found.start(1) + found[1]


def check_tag(tag: Span) -> None:
    """Refuses a bonus in square brackets, as in `2d6[+3]`."""
    if bonus := _BONUS.fullmatch(tag.text):
        tag.refuse(
            "a tag in square brackets is only a note, so this bonus would be left out",
            tag.rewrite(bonus[1].strip(), "to count it"),
            tag.rewrite("", "to leave it out"),
        )


def check_separator(comma: Span) -> None:
    """Refuses a comma that marks thousands, as in `d{1,000}`. Nobody writes a number of its own as 000 or 050."""
    if not _PADDED.match(comma.source, comma.start):
        return
    for found in _THOUSANDS.finditer(comma.source):
        if found.start() < comma.start < found.end():
            # A group after a 000 that does not start with 0 is the next number, as in 1,000,250,000.
            joined = re.sub(r",(?=0)", "", found[0])
            comma.refuse(
                "a comma parts two numbers, and cannot mark thousands",
                Span(comma.source, *found.span()).rewrite(joined),
            )


def check_face(face: Node, place: Span) -> None:
    """Refuses a dash that was meant as a range, as in `d{1-6}`."""
    match face:
        case tree.Arithmetic((tree.Constant(int(low)), tree.Constant(int(high))), ("-",)) if low < high:
            place.refuse(
                "a dash between faces subtracts",
                place.rewrite(f"{low}..{high}", "for a span of faces"),
                place.rewrite(f"{low - high}", "for that one face"),
            )


def check_power(node: Node, before: Span, operator: str) -> None:
    """Refuses `-a^b`, `a^b^c` and `3#a^b`. `before` runs up to the node, and ends with the operator."""
    if node.kind is powers.power and node.span and node.span.start == before.end:
        cause, to_left, to_right = _BEFORE_POWER[operator]
        exponent, whole = node.children[1].span or node.span, before.through(node.span)
        caret = Span(whole.source, whole.source.rindex("^", node.span.start, exponent.start), whole.end)
        caret.refuse(
            cause,
            whole.rewrite(f"({whole._replace(end=caret.start).text}){caret.text}", to_left),
            whole.rewrite(f"{before.text}({node.span.text})", to_right),
        )


def check_count(count: Node, head: Span, die: Span) -> None:
    """Refuses `{7d%}d3`, which drops three dice in Roll20. `die` runs from the `d`."""
    number = die.text[1:].strip()
    if head.text.startswith("{") and die.text[0] in "dD" and number.isdecimal():
        [first, *others] = count.children
        dice = first.span.text if first.is_pool and first.span and not others else head.text
        term = head.through(die)
        die.refuse(
            'a "d" after braces drops dice in Roll20, and counts dice elsewhere',
            term.rewrite(f"{dice}dl{number}", "to drop the lowest"),
            term.rewrite(f"({dice})d{number}", "for that many dice"),
        )


def refuse_dice_of_dice(head: Span, die: Span) -> NoReturn:
    """Refuses `4d6d1`, which may drop a die or roll more. `die` runs from the second `d`."""
    term, size = head.through(die), die.text[1:].strip()
    drop = [term.rewrite(f"{head.text}dl{size}", "to drop the lowest")] if size[0] in "0123456789(@" else []
    die.refuse(
        'a second "d" has several readings',
        *drop,
        term.rewrite(f"({head.text})d{size}", "for that many dice"),
        term.rewrite(f"{head.text}+d{size}", "to add one"),
    )


def check_order(head: Span, modifiers: Sequence[tuple[int, Span]]) -> None:
    """Refuses if the last modifier is out of order, or explodes or counts again. Each comes with its stage."""
    (before, _), (stage, last) = modifiers[-2:]
    if stage < before:
        ordered = "".join(span.text for _, span in sorted(modifiers, key=lambda modifier: modifier[0]))
        last.refuse(
            "dice tools disagree on the order here. Reroll, explode, keep, then count",
            head.through(last).rewrite(head.text + ordered),
        )
    if stage == before and stage in (EXPLODE, COUNT):
        last.refuse(f"a term can {'explode' if stage == EXPLODE else 'count'} only once", last.rewrite(""))


def refuse_reroll(head: Span, reroll: Span) -> NoReturn:
    """Refuses `d6r1`, which may reroll once or for ever. `reroll` runs from the `r`."""
    term, test = head.through(reroll), reroll.text[1:].strip() or "1"
    reroll.refuse(
        '"r" rerolls once in Foundry and for ever in Roll20',
        term.rewrite(f"{head.text}ro{test}", "for once"),
        term.rewrite(f"{head.text}rr{test}", "for ever"),
    )


def refuse_exploding_equals(head: Span, word: str, rest: Span) -> NoReturn:
    """Refuses `d6!=6`, which may explode or compare. `rest` runs from the `!`."""
    term, face = head.through(rest), rest.text.lstrip("!= ")
    if not face:
        rest.refuse(f'"{word}=" has several readings: use "<>" for "not equal", and put an exploded total in brackets')
    rest.refuse(
        f'"{word}=" has several readings',
        term.rewrite(f"{head.text}{word}{face}", f"to explode on {face}"),
        term.rewrite(f"{head.text}<>{face}", f"for anything but {face}"),
        term.rewrite(f"sum({head.text}{word})={face}", "for the exploded total"),
    )


def refuse_strict_test(test: Span) -> NoReturn:
    """Refuses `ro<2` and `cs>7`, which include that face in Roll20 alone. `test` runs from the comparison."""
    symbol, number = test.text[0], test.text[1:].strip()
    shift = 1 if symbol == ">" else -1
    strict = int(number) + shift if number.isdecimal() else f"({number}{shift:+})"
    test.refuse(
        f'Roll20 reads "{symbol}" here as "{symbol}=" and other tools do not',
        test.rewrite(f"{symbol}={number}", "to include that face"),
        test.rewrite(f"{symbol}={strict}", "to leave it out"),
    )


def check_troll_count(comparison: Node, after_count: Span) -> None:
    """Refuses `count 7<5d10`, where Troll counts the dice that pass. `after_count` is the comparison as written."""
    assert isinstance(comparison, tree.Call)
    left, right = comparison.arguments
    if left.random or not isinstance(right, tree.Dice) or right.count == tree.Constant(1):
        return
    assert left.span and right.span
    mirrored = comparison.function.name.translate(str.maketrans("<>", "><")).replace("><", "<>")
    dice, test = right.span.text, mirrored + left.span.text
    whole = after_count._replace(start=len(after_count.source[: after_count.start].rstrip()) - len("count"))
    after_count.refuse(
        "Troll counts single dice here",
        whole.rewrite(f"count({dice},{test})", "to count the dice that pass"),
        whole.rewrite(f"sum({dice}){test}", "for the total"),
    )
