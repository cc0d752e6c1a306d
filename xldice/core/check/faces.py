"""The faces of a die that are listed in braces, or that come from cells."""

import re
from collections.abc import Iterable, Iterator, Mapping

from xldice import cautions, limits
from xldice.core import records, tree, types
from xldice.core.builtins.symbols import Literal
from xldice.core.check import symbols
from xldice.core.check.checker import Checker, Scope
from xldice.core.check.inputs import Shows
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.values import Die, Faces, Value, shown
from xldice.core.written import ListedDie, Slot
from xldice.errors import BadValue, Impossible, TooBig

_JOINER = re.compile(r" and |[&/;]")
_WORD = re.compile(r"(?!x(?![^\W\d]))[^\W\d]+")
# What follows a number that is part of a name: a linking word, as in '7 of hearts', or more figures.
_NO_SYMBOL = re.compile(r"(?:of|or|to|in|for|and|out|per|de|du|di|von|van) |d['’]|d?[0-9]", re.IGNORECASE)
_NUMBER = re.compile(r"-?[0-9.]+")


def listed_die(checker: Checker, node: ListedDie, scope: Scope, *, is_deck: bool) -> Node:
    """Checks `d{...}`, and gives a constant die. Text is a list of symbols, or in a deck the name of a card."""
    first, _, weights = node.faces[0]
    if isinstance(first, Slot) and first.takes_range:
        listed = list(checker.inputs.faces(first, weights if isinstance(weights, Slot) else None))
    else:
        listed = list(_in_braces(checker, node, scope))
    if all(isinstance(shows, Rational) for shows, _ in listed):
        return checker.made(tree.Constant(Die(Faces.merged(listed))), node)  # type: ignore[arg-type]
    faces = [(_face(checker, shows, is_deck), weight) for shows, weight in listed]
    its_type = types.of_outcomes(face for face, _ in faces)
    if is_deck:
        checker.cards.update(its_type.symbols)
        _caution_counted_cards(its_type.symbols)
    else:
        _caution_split_name(shows for shows, _ in listed if isinstance(shows, str))
        _caution_run_together(its_type.symbols)
    if its_type.is_symbolic and any(
        face == 0 and shows != 0 for (face, _), (shows, _) in zip(faces, listed, strict=True)
    ):
        # A face that shows nothing is a record.
        is_mixed = any(isinstance(shows, Rational) for shows, _ in listed)
        its_type = its_type._replace(number=is_mixed, fields=tuple(its_type.symbols.items()))
    if headings := next((shows for shows, _ in listed if isinstance(shows, Mapping)), None):
        fields = {checker.spellings.field(name): () for name in headings} | its_type.symbols
        its_type = its_type._replace(number=False, fields=tuple(fields.items()))
    return checker.made(tree.Constant(Die(Faces.merged(faces))), node, its_type)


def _caution_split_name(texts: Iterable[str]) -> None:
    """Cautions the first face that was read as symbols but looks like one name: '7 of hearts', 'Sword +1'."""
    for text in texts:
        if not any(map(str.isdigit, text)):
            continue
        face, counts = " ".join(text.split()), records.symbols_in(text)
        if counts == [(face, 1)]:
            continue
        plain = "_".join(face.replace("+", " plus ").translate(str.maketrans(",*×", "  x")).split())
        if len(counts) > 1 and (number := next((name for name, _ in counts if _NUMBER.fullmatch(name)), None)):
            cautions.caution(
                f"the face '{face}' is split at each + and comma, so '{number}' is a symbol: for a plain label, write "
                f"'{plain}'. A count goes before its symbol and has no comma, as in '1000 gold'"
            )
            return
        for name, count in counts:
            if _NO_SYMBOL.match(name) and (len(counts) == 1 or count != 1):
                cautions.caution(
                    f"in the face '{face}', {shown(count)} is read as a count of the symbol '{name}': for a plain "
                    f"label, write '{plain}'. In draw and deck, a card's name is taken whole"
                )
                return


def _caution_run_together(names: Iterable[str]) -> None:
    """Cautions a symbol such as '2hit', 'hits', 'hit x2' or 'hit & surge' that stands beside 'hit'."""
    spellings = {name.casefold(): name for name in names}
    for folded, name in spellings.items():
        parts = [part.strip() for part in _JOINER.split(folded)]
        words = [
            word if word in spellings and word != folded else word.removesuffix("s") for word in _WORD.findall(folded)
        ]
        meant = parts if len(parts) > 1 else words if set(words) <= spellings.keys() else []
        if other := next((spellings[each] for each in meant if each in spellings and each != folded), None):
            cautions.caution(
                f"'{name}' is a symbol of its own, and does not count as '{other}': spell a symbol one way, "
                f"put its count first, and join symbols with +, as in '2 {other} + surge'"
            )


def _caution_counted_cards(names: Iterable[str]) -> None:
    """Beside the card 'coin', the card '2 coin' is not two of them."""
    cards = {name.casefold(): name for name in names}
    for folded, name in cards.items():
        if others := [cards[part] for part, _ in records.symbols_in(folded) if part in cards and part != folded]:
            cautions.caution(
                f"a card's name is taken whole, so '{name}' does not count as '{others[0]}': for cards that show "
                f"symbols, write records, as in d{{({records.spelt_as_field(others[0])}: 2):3}}, or a column for each"
            )


def _face(checker: Checker, shows: Shows, is_deck: bool) -> Value:
    if isinstance(shows, Rational):
        return shows
    if isinstance(shows, Mapping):
        return symbols.counted(checker, shows.items())
    counts = records.symbols_in(shows)
    return checker.spellings.label(shows) if is_deck and counts else symbols.counted(checker, counts)


def _in_braces(checker: Checker, die: ListedDie, scope: Scope) -> Iterator[tuple[Shows, Rational]]:
    """Each face that is listed in braces, with its weight. A span gives each of its numbers."""

    def number(typed: Node) -> Rational:
        if (value := checker.built_in.constant(typed)) is None:
            raise BadValue(
                "listed faces and weights must be fixed, as in d{0,1,1,2} or d{'hit':3,'miss':5}: "
                "write {a,b} with no d for a pool of rolls"
            )
        return value

    def face(node: Node) -> Shows:
        typed = node if symbols.is_label(node) else checker.typed(node, scope)
        if symbols.is_label(typed):
            return str(typed.value)
        if isinstance(typed, tree.Call) and isinstance(typed.function, Literal):
            return dict(zip(typed.function.fields, map(number, typed.arguments), strict=True))
        return number(typed)

    count = 0
    for entry in die.faces:
        first, weight = face(entry.first), number(checker.typed(entry.weight, scope)) if entry.weight else 1
        if entry.last is None:
            yield first, weight
            continue
        first, last = (number(checker.typed(end, scope)) for end in (entry.first, entry.last))
        if not (isinstance(first, int) and isinstance(last, int)):
            raise BadValue(f"the span {shown(first)}..{shown(last)} must run between whole numbers")
        if first > last:
            raise Impossible(f"the span {first}..{last} has no faces: write the lower number first")
        if (count := count + last - first + 1) > limits.LISTED_FACES:
            raise TooBig(f"a die can list at most {limits.LISTED_FACES:,} faces: write a long span as dN+k")
        yield from ((each, weight) for each in range(first, last + 1))
