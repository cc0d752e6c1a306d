"""The rolls that DICE_FIND tries: one text, with every combination of its values."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import product

from xldice import limits
from xldice.catalogue import kinds, mentions, ranges
from xldice.catalogue.cells import Cell, Grid, number_or_none, tidy
from xldice.catalogue.ranges import figures, headings
from xldice.core.numbers import plain, written
from xldice.core.roll import Roll
from xldice.core.source import Span
from xldice.errors import BadValue, TooBig

_ENDS_A_TERM = re.compile(r" *(?:$|[-+)},;<>=≥≤≠])")
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


def candidates(text: str, values: mentions.Values) -> list[tuple[str, Callable[[], Roll]]]:
    """Each candidate's text with its values filled in, and a function that checks it.

    A range that the roll takes as one argument, or for its rules, is the same in all.
    """
    found = mentions.mentions([text], values)
    template = mentions.template(text, found.own)
    numbers = sorted({x.number for x in found.slots} - {x.number for x in found.slots if x.takes_range})
    lists = {n: _listed(values[n - 1] if n <= len(values) else None, n, values) for n in numbers}
    if (count := math.prod(map(len, lists.values()))) > limits.CANDIDATES:
        sizes = " × ".join(f"{len(own):,}" for own in lists.values())
        raise TooBig(
            f"there are {count:,} candidates ({sizes}) and the limit is {limits.CANDIDATES:,}: give fewer values"
        )
    places = [(slot.span, slot.number) for slot in template.slots if slot.span and slot.number in lists]
    rolls: list[tuple[str, Callable[[], Roll]]] = []
    for taken in product(*lists.values()):
        chosen = dict(zip(lists, taken, strict=True))
        own = [chosen.get(n, given) for n, given in enumerate(values, 1)]
        rolls.append((_filled(text, places, chosen), partial(kinds.ROLL.read, text, "roll", own)))
    return rolls


def _listed(given: Cell | Grid, number: int, values: mentions.Values) -> list[Cell]:
    """The cells of a list, less its headings, blanks and repeats. Numbers and labels are read as a die's faces are."""
    cells: list[Cell] = [entry.value for row in ranges.entries(given) for entry in row if entry.value is not None]
    if not cells:
        raise BadValue(f"the roll uses @{number}, but value {number} after the targets is blank or missing")
    rolls = [cell for cell in cells if figures.face(cell) is None and mentions.is_roll(str(cell), values)]
    if not rolls:
        cells = [face.entry.value for face in ranges.faces(given, f"@{number}")]
    elif cells[0] not in rolls and isinstance(cells[0], str) and not headings.has_digit(cells[0]):
        cells = cells[1:]
    return list({_text(cell): cell for cell in reversed(cells)}.values())[::-1]


def _text(cell: Cell) -> str:
    number = int(cell) if isinstance(cell, bool) else number_or_none(cell)
    return tidy(str(cell)) if number is None else written(plain(number))


def _filled(text: str, places: list[tuple[Span, int]], chosen: Mapping[int, Cell]) -> str:
    """The text with its values in it as a person would write them: `2d8-2`. One that only a rule uses goes in a tag."""
    for span, number in sorted(places, reverse=True):
        value, before, after = _text(chosen[number]), text[: span.start], text[span.start + len(span.text) :]
        sign, is_term = before.rstrip()[-1:], bool(_ENDS_A_TERM.match(after))
        is_added = is_term and sign in ("+", "-") and re.search(r"[\w)}!%] *.$", before.rstrip())
        if is_added and value == "0":
            before, value = before.rstrip()[:-1].rstrip(), ""
        elif is_added and value[0] == "-" and _PLAIN_NUMBER.fullmatch(value[1:]):
            at = before.rindex(sign)
            before, value = before[:at] + ("-" if sign == "+" else "+") + before[at + 1 :], value[1:]
        elif not _PLAIN_NUMBER.fullmatch(value) and (before.strip() or after.strip()):
            value = f"({value})"
        text = before + value + after
    unseen = [f"@{number}={_text(cell)}" for number, cell in chosen.items() if number not in {n for _, n in places}]
    return text.strip() + (f" [{', '.join(unseen)}]" if unseen else "")
