"""The grammar of a dice term: its die and its modifiers."""

import re
from abc import ABC, abstractmethod
from fractions import Fraction

from xldice import limits
from xldice.core import tree, written
from xldice.core.builtins import dice, maths, pools
from xldice.core.numbers import plain
from xldice.core.source import Span
from xldice.core.tree import Node
from xldice.core.values import Die, Faces
from xldice.core.written import Listed, Slot
from xldice.errors import TooBig
from xldice.notation import slips
from xldice.notation.scanner import Scanner, pattern

ONE = tree.Constant(1)
FATE: Node = tree.Constant(Die(Faces([(-1, 1), (0, 1), (1, 1)])))
DIE = pattern(r"[dw](?= *+[0-9%f{(@])")
WORD = pattern(r"([^\W\d]\w*)")
LABEL = pattern(r"""'([^']*)'|"([^"]*)\"""")
COMPARISON = pattern(r"<=|>=|<>|==|!=|[=<>≥≤≠]")
_SPELLINGS = {"==": "=", "!=": "<>", "≥": ">=", "≤": "<=", "≠": "<>"}

_NUMBER = pattern(r"([0-9]+(?:\.[0-9]+)?|\.[0-9]+)")
_SLOT = pattern(r"@ *+([0-9]*)")
_STARTS_TEST = pattern(r"[0-9(@']")
_STARTS_RECORD = pattern(r"""(?:[^\W\d][\w ]*+|'[^']*' *+|"[^"]*" *+):""")
_FIELD = pattern(r"""\.(?=[^\W\d]|['"])""")
_FIELD_NAME = pattern(r"([^\W\d][\w ]*+)")
_FATE_LETTER = pattern("f")
_TAG = pattern(r"\[[^][]*\]")
_SEPARATOR = pattern("[,;]")
_MODIFIER = pattern(r"ro|rr|r(?![a-z])|min|max|!!|! *+p|!|k[hl]?|d[hl]|cs|[dw](?= *+[0-9%f{(@])")
_STAGES = {
    **dict.fromkeys(("ro", "rr", "r", "min", "max"), slips.RESHAPE),
    **dict.fromkeys(("!", "!!", "!p"), slips.EXPLODE),
    "cs": slips.COUNT,
}


def comparison_symbol(found: re.Match[str]) -> str:
    """The one spelling that the core has for a matched comparison, such as `<>` for `!=`."""
    symbol = found[0].rstrip()
    return _SPELLINGS.get(symbol, symbol)


class TermParser(Scanner, ABC):
    """Parses numbers, labels, records, dice and modifiers. A method returns None if its part does not come next."""

    def __init__(self, typed: str) -> None:
        super().__init__(typed)
        self.depth = -1
        self.slots: dict[Span | None, Slot] = {}
        """Each mention of `@1` to `@8`, by where it stands."""
        self.labels: list[str] = []

    @abstractmethod
    def expression(self) -> Node: ...

    @abstractmethod
    def test(self) -> Node:
        """Parses a test of a face that is written without its dice, as in `count(p, >=5)`."""

    def deeper(self) -> None:
        """Adds one to the nesting depth, and refuses past the limit. The caller restores `depth`."""
        self.depth += 1
        if self.depth > limits.NESTING:
            self.refuse(f"the roll is nested more than {limits.NESTING} deep: write it with fewer brackets")

    def amount(self) -> Node | None:
        """Parses a number, `@1`, `(expression)` or a record."""
        start = self.at
        if number := self.take(_NUMBER):
            digits = number[1]
            if len(digits) > 300:
                raise TooBig(f"column {start + 1}: no cell can hold a number of more than 300 digits")
            return tree.Constant(plain(Fraction(digits)) if "." in digits else int(digits)).at(self.span(start))
        if self.skip("("):
            inner = self._record(start) if self.peek(_STARTS_RECORD) else self.expression()
            self.expect(")", f"to close the bracket at column {start + 1}")
            return inner
        return self.slot()

    def label(self) -> str | None:
        """Parses text in quotes."""
        if not (found := self.take(LABEL)):
            return None
        text = self.typed[slice(*found.span(found.lastindex or 1))].strip()
        self.labels.append(text or self.refuse("a label needs some text", found.start()))
        return text

    def _record(self, start: int) -> Node:
        names: list[str] = []
        values, separators = [], set[str]()
        while not names or self.separated(separators):
            names.append(self.label() or (self.take(_FIELD_NAME) or self.expected("the name of a field"))[1].strip())
            self.expect(":", "after the name of the field")
            values.append(self.expression())
        return written.RecordOf(names, values).at(self.span(start)._replace(end=self.at + 1))

    def with_field(self, node: Node, start: int) -> Node:
        """The node, or its field if a point and a name come next, as in `r.hit`."""
        if not (self.text.startswith(".", self.at) and self.take(_FIELD)):
            return node
        name = self.label() or (self.take(WORD) or self.expected("the name of a field"))[1]
        return written.FieldOf(node, name).at(self.span(start))

    def slot(self) -> Slot | None:
        """Parses `@1` to `@8`."""
        if not (found := self.take(_SLOT)):
            return None
        return self.used_as(Slot(self.slot_number(found)).at(self.span(found.start())), "number")

    def used_as(self, slot: Slot, use: written.Use) -> Slot:
        """Records what this mention of `@1` is for, which decides whether it takes a whole range."""
        self.slots[slot.span] = Slot(slot.number, use).at(slot.span)
        return self.slots[slot.span]

    def separated(self, used: set[str]) -> bool:
        """Moves past a `,` or `;`, and returns whether there was one.

        `used` gathers the separators of one list. A list that has both may hold decimal commas, so it is refused.
        """
        separator = self.take(_SEPARATOR)
        if separator:
            slips.check_separator(self.span(separator.start()))
            used.add(separator[0][0])
            if len(used) > 1:
                self.refuse('use "," or ";" in one list, not both, and write decimals as 1.5', separator.start())
        return bool(separator)

    def skip_dots(self) -> bool:
        """Moves past the `..` of a range such as `1..6`. Returns whether it was there."""
        return self.skip("..") or self.skip("…")

    def die(self) -> Node:
        """Parses what follows the `d`: a number of sides, `%`, `F` or faces in braces."""
        if self.skip("%"):
            return tree.Call(dice.sides, tree.Constant(100))
        if self.take(_FATE_LETTER):
            return FATE
        if self.skip("{"):
            return self._listed_faces()
        return tree.Call(dice.sides, self.amount() or self.expected("the number of faces"))

    def _listed_faces(self) -> Node:
        faces: list[Listed] = []
        separators: set[str] = set()
        while not faces or self.separated(separators):
            at, first = self.at, self.expression()
            slips.check_face(first, self.span(at))
            last = self.expression() if self.skip_dots() else None
            faces.append(Listed(first, last, self.expression() if self.skip(":") else None))
        self.expect("}", "after the faces")
        match faces:
            case [Listed(Slot() as cells, None, None)]:
                faces = [Listed(self.used_as(cells, "faces"), None, None)]
            case [Listed(Slot() as cells, None, Slot() as weights)]:
                faces = [Listed(self.used_as(cells, "faces"), None, self.used_as(weights, "weights"))]
        return written.ListedDie(faces)

    def with_modifiers(self, pool: Node, start: int, die: Node | None = None) -> Node:
        """Parses the modifiers after a pool. Given a `die`, this is a dice term and `pool` is its count."""
        count, seen = pool, []
        head, depth = self.span(start), self.depth
        if die:
            pool = tree.Dice(count, die).at(head)
        while self.at < len(self.text) and (found := self._next_modifier(dice_term=die is not None)):
            word = found[0].lower().replace(" ", "")
            stage = _STAGES.get(word, slips.SELECT)
            if word in ("d", "w"):
                self.die()
                slips.refuse_dice_of_dice(self.span(start, found.start()), self.span(found.start()))
            if stage >= slips.SELECT:
                self.deeper()
                function = pools.count if word == "cs" else pools.SELECTIONS["kh" if word == "k" else word]
                pool = tree.Call(function, pool, self._modifier_test(word) if word == "cs" else self.amount() or ONE)
            elif die:
                die = (self._rerolled_or_clamped if stage == slips.RESHAPE else self._exploding)(
                    word, die, start, found.start()
                )
                pool = tree.Dice(count, die)
            else:
                self.refuse(f'"{word}" works only straight after a die, as in 4d6ro1 or 4d6!', found.start())
            pool.at(self.span(start))
            seen.append((stage, self.span(found.start())))
            if len(seen) > 1:
                slips.check_order(head, seen)
        if die and isinstance(pool, tree.Dice) and self.at > head.end:
            pool.at(self.span(start))
        self.depth = depth
        return pool

    def _next_modifier(self, *, dice_term: bool) -> re.Match[str] | None:
        if self.text.startswith("[", self.at):
            self.skip_tags()
        if not dice_term and self.text.startswith("!=", self.at):
            return None
        return self.take(_MODIFIER)

    def skip_tags(self) -> None:
        """Moves past notes in square brackets, such as `[fire]`."""
        while tag := self.take(_TAG):
            slips.check_tag(self.span(tag.start()))

    def _rerolled_or_clamped(self, word: str, die: Node, start: int, at: int) -> Node:
        if word == "r":
            self.take(COMPARISON)
            self.amount()
            slips.refuse_reroll(self.span(start, at), self.span(at))
        modifier = dice.MODIFIERS[word]
        if word in ("min", "max"):
            return tree.Call(modifier, die, self._face(word))
        # Neighbouring rerolls of one kind are one reroll with several tests.
        return tree.Call(modifier, *(die.children if die.kind is modifier else [die]), self._modifier_test(word))

    def _exploding(self, word: str, die: Node, start: int, at: int) -> Node:
        if word != "!p" and self.skip("="):
            self.skip("=")
            self.amount()
            slips.refuse_exploding_equals(self.span(start, at), word, self.span(at))
        return tree.Call(dice.MODIFIERS[word], die, *([self._modifier_test(word)] if self.peek(_STARTS_TEST) else []))

    def _face(self, word: str) -> Node:
        negative = self.skip("-")
        face = self.amount() or self.expected(f'a number after "{word}"')
        return tree.Call(maths.negate, face) if negative else face

    def _modifier_test(self, word: str) -> Node:
        """Parses the test after the modifier `word`, such as the `<=2` of `ro<=2`."""
        start = self.at
        found = self.take(COMPARISON)
        if not found and self.skip("("):
            test = self.test()
            self.expect(")", "after the test")
            return test
        if not found and (label := self.label()):
            return tree.Call(dice.TESTS["="], tree.Constant(label).at(self.span(start))).at(self.span(start))
        comparison = comparison_symbol(found) if found else "="
        operand_at = self.at
        operand = self._face(word)
        if found and comparison in ("<", ">"):
            slips.refuse_strict_test(self.span(found.start()))
        return tree.Call(dice.TESTS[comparison], operand).at(self.span(operand_at))
