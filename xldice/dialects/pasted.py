"""Rolls in the notation, inside the wrapping that a stat block or a chat message gives them.

The wrapping becomes spaces, so a column in a reason is still a column of what was typed.
"""

import re
from collections.abc import Callable
from fractions import Fraction

from xldice.core.check.checker import Checker, Scope
from xldice.core.source import Span
from xldice.core.tree import Node
from xldice.core.written import Template
from xldice.dialects import Deferred
from xldice.errors import BadValue, DiceError
from xldice.notation import is_function
from xldice.notation.scanner import LOOK_ALIKES

Parse = Callable[[str], Template]

_COMMAND = re.compile(
    r" *+(?:= *+)?(?P<inline>\[\[ *+)?"
    r"(?P<word>/(?:gm?|b|blind|self|s|public|p)?r(?:oll)?|!r(?:oll)?)(?![a-ce-vx-z])",
    re.IGNORECASE,
)
_END_OF_INLINE = re.compile(r"\]\] *+(?P<caption>(?:\{[^{}]*\})?) *+$")
_TYPES = "acid|bludgeoning|cold|fire|force|lightning|necrotic|piercing|poison|psychic|radiant|slashing|thunder"
_DAMAGE = re.compile(
    rf"(?<=[\w)!%]) ++(?:(?:{_TYPES})(?: ++damage)?|damage)(?= *+(?:$|[-+)\]#]|\. *+$))", re.IGNORECASE
)
_PART = re.compile(r"([-+]?) *+([0-9]{1,9})(?:d([0-9]{1,9}))? *+", re.IGNORECASE)
_STAT_BLOCK = re.compile(
    r" *+(?P<mean>[0-9]{1,9}) ++"
    r"\((?P<dice> *+[0-9]{1,9}d[0-9]{1,9} *+(?:[-+] *+[0-9]{1,9}(?:d[0-9]{1,9})? *+)*+)\) *+",
    re.IGNORECASE,
)
_TIMES = re.compile(r"(?<=[0-9)%]) *+(x) *+(?=[0-9(])", re.IGNORECASE)
# A `#` before words. If what follows starts as a roll does, it is a repeat, whatever fault comes later.
_COMMENT = re.compile(
    r"# *+(?:$|(?:[0-9]++ ++)?(?![dw] *+[0-9%{(@]|[dw]f\b|let |not )([^\W\d]\w*+)"
    r"(?![(#]| *+(?:[+*/<>=]|- *+[0-9@(]|- *+d[0-9])))",
    re.IGNORECASE,
)
_DICE = re.compile(r"(?<![^\W\d])[dw][0-9%]", re.IGNORECASE)


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def template(typed: str, parse: Parse) -> Template | None:
    """Parses the roll inside a wrapping with `parse`. Returns None if the text has no wrapping."""
    text = plain = typed.translate(LOOK_ALIKES)
    if command := _COMMAND.match(text):
        text = _blanked(text, *command.span("word"))
        end = len(text)
        if command["inline"] and (closing := _END_OF_INLINE.search(text)):
            text, end = _blanked(text, *closing.span("caption")), closing.start()
        return _without_comment(text, end, parse)
    text = _without_words(text)
    return _parsed(text, parse) if text != plain or _TIMES.search(text) else None


def _without_words(text: str) -> str:
    """Blanks damage types and a stat block's mean. Only beside dice and with no labels: `10 fire` may name a result."""
    if not _DICE.search(text) or "'" in text or '"' in text:
        return text
    text, types = _DAMAGE.subn(lambda found: " " * len(found[0]), text)
    text = re.sub(r"(?<= )\.(?= *+$)", " ", text) if types else text
    if not (block := _STAT_BLOCK.fullmatch(text)):
        return text
    parts = _PART.findall(block["dice"])
    mean = sum(int(sign + many) * (Fraction(int(faces) + 1, 2) if faces else 1) for sign, many, faces in parts)
    if int(block["mean"]) != mean // 1:
        everything, dice = Span(text, 0, len(text)), block["dice"].strip()
        Span(text, *block.span("mean")).refuse(
            f"a stat block would have {mean // 1} here, the mean of its dice rounded down",
            everything.rewrite(dice, "for the dice"),
            everything.rewrite(f"{block['mean']}*({dice})", "to multiply"),
        )
    return _blanked(text, *block.span("mean"))


def _parsed(text: str, parse: Parse) -> Template:
    """As `parse`, with a better reason if an `x` was meant to multiply."""
    try:
        return parse(text)
    except BadValue:
        if (times := _TIMES.search(text)) and _DICE.search(text, 0, times.start()):
            place = Span(text, *times.span(1))
            if _parsed_or_none(place.rewrite("*").roll, parse):
                place.refuse('"x" explodes in Foundry, and multiplies elsewhere', place.rewrite("*", "to multiply"))
        raise


def _parsed_or_none(text: str, parse: Parse) -> Template | None:
    try:
        return parse(text)
    except DiceError:
        return None


def _without_comment(text: str, end: int, parse: Parse) -> Template:
    """Parses the roll of a chat command, up to `end`. A `#` repeats what follows it, if that can be a roll."""
    uncut = _parsed_or_none(_without_words(text), parse)
    if uncut and not uncut.names:
        return uncut
    marks = (found for found in _COMMENT.finditer(text, 0, end) if not is_function((found[1] or "").lower()))
    if (mark := next(marks, None)) and (
        cut := _parsed_or_none(_without_words(_blanked(text, mark.start(), end)), parse)
    ):
        return _repeat_or_comment(uncut, cut) if uncut else cut
    return uncut or _parsed(_without_words(text), parse)


def _repeat_or_comment(uncut: Template, cut: Template) -> Template:
    """`3 # attack` repeats a rule if there is one of that name, and has a comment if there is none."""
    names_in_comment = set(uncut.names) - set(cut.names)
    if not names_in_comment:
        return uncut

    def chosen(checker: Checker, scope: Scope) -> Node:
        return checker.typed((cut if names_in_comment.isdisjoint(checker.inputs.names()) else uncut).root, scope)

    return uncut._replace(root=Deferred(chosen), stands_alone=not cut.names)
