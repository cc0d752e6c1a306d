"""The situations and the decisions of best play, in plain words."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from xldice.core import records, tree
from xldice.core.choices import Choice, Decision, Situation
from xldice.core.tree import Node
from xldice.core.values import Hand, shown

_TAG = re.compile(r"\[([^\[\]]+)\][ )]*$")
_LONGEST_TEXT = 60


class Row(NamedTuple):
    """One row of DICE_STRATEGY."""

    situation: str
    decision: str
    mean: float
    next_best: float | None
    """The mean of the next best option, if there is another."""


def strategy_rows(strategy: Mapping[Choice, Mapping[Situation, Decision]]) -> list[Row]:
    """A row for each situation of each choice. If there are several choices, they are numbered as they are met."""
    tables = list(dict.fromkeys(tuple(_rows(choice, decisions)) for choice, decisions in strategy.items()))
    return [
        row._replace(situation=(f"choice {number}: " if len(tables) > 1 else "") + (row.situation or "always"))
        for number, table in enumerate(tables, 1)
        for row in table
    ]


def _rows(choice: Choice, decisions: Mapping[Situation, Decision]) -> list[Row]:
    # The first two parameters of a hold are its dice and its throws, which have words of their own.
    situations, first = list(decisions), 2 if choice.hold else 0
    varying = [
        (index, tree.as_written(name.name))
        for index, name in enumerate(choice.parameters)
        if index >= first
        and not name.name.startswith("@")
        and (len(situations) == 1 or len({situation[index] for situation in situations}) > 1)
    ]
    listed = (
        [_listed_option_words(choice, index) for index in range(len(choice.rolls))] if choice.form == "listed" else []
    )
    rows = []
    for situation in sorted(situations, key=lambda x: [records.rank(value) for value in _sort_key(choice, x)]):
        option, mean, other = decisions[situation]
        seen = [_with_blanks(value, name) for value, name in zip(situation, choice.parameters, strict=True)]
        option = option if listed else _with_blanks(option, choice.source)
        parts = [_named(name, seen[index]) for index, name in varying]
        if choice.hold:
            hand, left = seen[:2]
            parts += [f"the dice show {_dice(hand)}" if hand else "no dice", f"{left} throw{'s' * (left != 1)} left"]
            words = _hold_words(option, len(hand))
        else:
            words = listed[option] if listed else _option_words(tree.as_written(choice.bound), option)
        rows.append(Row("; ".join(parts), words, _rounded(mean), None if other is None else _rounded(other)))
    return rows


def _rounded(mean: float) -> float:
    """Rounds to the digits that are sure, so that equal means look equal."""
    return float(f"{mean:.14g}") + 0.0


def _sort_key(choice: Choice, situation: Situation) -> Situation:
    """The values that rows are sorted by. For a hold: its other names, the earliest throw first, then the dice."""
    if not choice.hold:
        return situation
    hand, throws_left, *others = situation
    return (*others, -throws_left, hand)


def _with_blanks(value: Any, source: Node) -> Any:
    """The value or hand with "blank" for each 0, if `source` gives symbols."""
    if source.type.number:
        return value
    return tuple(die or "blank" for die in value) if type(value) is tuple else value or "blank"


def _value(value: Any) -> str:
    return records.text(value) if type(value) in records.SYMBOLIC else shown(value)


def _dice(hand: Hand) -> str:
    """Lists a hand: its symbols in alphabetical order, then its numbers from the highest."""
    faces = sorted(_value(face) for face in hand if type(face) in records.SYMBOLIC)
    faces = [f"({face})" if " + " in face else face for face in faces]
    return ", ".join([*faces, *map(shown, hand[len(faces) :])]) or "no dice"


def _named(name: str, value: Any) -> str:
    if type(value) is not tuple:
        return f"{name} is {_value(value)}"
    return f"{name} {'shows' if len(value) > 1 else 'is' if value else 'has'} {_dice(value)}"


def _hold_words(held: Hand, dice: int) -> str:
    every = {1: "it", 2: "both"}.get(dice, f"all {dice}")
    if len(held) == dice:
        return f"stop, and keep {every}"
    if not held:
        return f"throw {every} again"
    others = dice - len(held)
    return f"hold {_dice(held)} and throw the other {'one' if others == 1 else others}"


def _option_words(name: str, option: Any) -> str:
    return f"take {_dice(option)} as {name}" if type(option) is tuple else f"choose {_value(option)} as {name}"


def _listed_option_words(choice: Choice, index: int) -> str:
    """Describes one of the rolls of `best(a, b)`. A tag at its end, such as `[stop]`, is its name."""
    roll, text = choice.rolls[index], choice.texts[index]
    if tag := _TAG.search(text):
        return tag[1].strip()
    if isinstance(roll, tree.Let) and roll.value.random and roll.value.span:
        words = f"roll {roll.value.span.text} and go on"
    elif any(isinstance(part, tree.Apply) for part in tree.walk(roll)):
        words = f"go on with {text}"
    else:
        words = f"{'roll' if roll.random else 'take'} {text}"
    return f"option {index + 1}: {words if len(words) <= _LONGEST_TEXT else words[: _LONGEST_TEXT - 3] + '...'}"
