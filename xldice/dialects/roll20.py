"""Roll20's rolls, as its Dice Reference gives them.

Wherever modifiers are written, a die is rerolled, then explodes, then is kept or dropped, and then is counted.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NoReturn

from xldice.core import tree
from xldice.core.builtins import dice, maths, pools, powers
from xldice.core.check.checker import Checker, Scope
from xldice.core.tree import Node
from xldice.dialects import Deferred, arithmetic
from xldice.dialects.chat import DIGITS, ROUNDINGS, ChatParser, as_number
from xldice.dialects.throws import ONE, SELECTIONS, ZERO, Test, Throw, added, chained, die_of, merged, pool_in, total
from xldice.errors import quoted
from xldice.notation.dice_terms import FATE
from xldice.notation.scanner import pattern

_DIE = pattern(r"d(?=[0-9%f(@?]|\[\[)")
_GROUP_MODIFIERS = pattern(r"k[hl]?|d[hl]?|f|(?=[<>=≥≤])")
_DICE_MODIFIERS = pattern(r"!!|!p|!|ro|r|k[hl]?|d[hl]?|cs|cf|f|mt?|s[ad]?|(?=[<>=≥≤])")
_COMPARISON = pattern("[<>]=?|[=≥≤]")
_COMPARISONS = {">": ">=", "≥": ">=", "<": "<=", "≤": "<=", "=": "="}
_NEGATIVE = pattern("-[0-9]+")
_OPTION = pattern(r"&\{(?:tracker(?::[-+])?|noerror)\}")
_STARTS_TALK = pattern(r"/(?:w|me|em|emas|as|desc|ooc)\b|&\{template|(?!d[0-9%f(@[]|\w+ *\()[^\W\d]")
_INLINE = re.compile(r"(?<!\$)\[\[")
_WITHOUT_ODDS = {
    pattern(r"\?\{[^{}]*\}?"): (
        "a query, which has no odds: write the answer in its place, or @1 to take it from a cell"
    ),
    pattern(r"t\[[^\]]*\]?"): "a rollable table, whose rows only Roll20 has: list them in a range, and roll d{@1}",
    pattern(r"#[^\W\d][\w-]*"): "a macro, whose text only Roll20 has: paste in that text",
    pattern(r"%\{[^{}]*\}?"): "an ability, whose text only Roll20 has: paste in that text",
    pattern(r"\$\[\[[0-9]*\]*"): "a roll that is shown again, and cannot be calculated with",
}


@dataclass
class _Modifiers:
    """The modifiers of a term or a group, by kind. `start` is the offset of the first."""

    start: int
    shaping: dict[str, list[Test]] = field(default_factory=dict)
    """The tests of each kind of reroll and explosion."""
    selections: list[tuple[str, Node]] = field(default_factory=list)
    successes: list[Test] = field(default_factory=list)
    failures: list[Test] = field(default_factory=list)
    matches: tuple[Node, Test | None] | None = None
    """For `mt`: how many equal dice make a match, and the test of the faces that count."""

    def score(self, value: Node) -> Node:
        """What one value counts for: 1 for each success test that it passes, less 1 for each failure test."""
        parts = [test.holds(value) for test in (*self.successes, *self.failures)]
        return chained(parts, "+" * (len(self.successes) - 1) + "-" * len(self.failures))


def _is_arithmetic(node: Node) -> bool:
    return isinstance(node, tree.Arithmetic | tree.Call) and node.kind not in (pools.total, pools.summed)


def _leaves(node: Node) -> Iterator[Node]:
    """The dice terms and the numbers that an expression calculates with."""
    if _is_arithmetic(node):
        for child in node.children:
            yield from _leaves(child)
    else:
        yield node


def _with_leaves(node: Node, change: Callable[[Node], Node]) -> Node:
    """The expression with `change` applied to each of its leaves."""
    return node.rebuilt(lambda child: _with_leaves(child, change)) if _is_arithmetic(node) else change(node)


def _summands(node: Node) -> Iterator[Node]:
    """The parts of a sum, each with its sign."""
    if isinstance(node, tree.Arithmetic) and node.is_sum:
        for sign, operand in zip(("+", *node.operators), node.operands, strict=True):
            yield from _summands(operand) if sign == "+" else [tree.Call(maths.negate, operand)]
    else:
        yield node


class _Parser(ChatParser):
    tool = "Roll20"
    command = pattern(r"/(?:gmroll|roll|gr|r)(?![a-ce-z])")
    product = pattern(r"[*/]|%(?!\{)")
    remainder = arithmetic.remainder
    functions = ROUNDINGS
    stray_modifier = re.compile(r"(?:ro?|k[hl]?|d[hl]|c[sf]|f|mt?)[<>=]* ?[0-9]+|(?:[kd][hl]|mt)\b", re.IGNORECASE)

    def __init__(self, typed: str, start: int) -> None:
        super().__init__(typed, start)
        self._counted: list[Node] = []
        """The terms so far that count successes or matches."""

    def message(self) -> Node:
        command = self.take(self.command)
        if not command and self.peek(_STARTS_TALK) and (inline := _INLINE.search(self.text, self.at)):
            return self._roll_in_talk(inline.start())
        roll = self.expression()
        self._refuse_what_has_no_odds()
        self.skip_comment(len(self.text), is_command=bool(command))
        return roll

    def _roll_in_talk(self, at: int) -> Node:
        """Parses the one inline roll, at the offset `at`, of a message that is otherwise words."""
        self.has_loose_words, self.at = self.text[self.at] not in "/&", at
        roll = self._inline()
        assert roll
        if second := _INLINE.search(self.text, self.at):
            self.refuse("this is a second inline roll, and a cell holds one: give each a cell", second.start())
        self.at = len(self.text)
        return roll

    def _refuse_what_has_no_odds(self) -> None:
        for token, what in _WITHOUT_ODDS.items():
            if found := self.peek(token):
                self.refuse(f"{quoted(found[0])} is {what}")

    def expected(self, what: str) -> NoReturn:
        self._refuse_what_has_no_odds()
        super().expected(what)

    def skip_labels(self) -> None:
        super().skip_labels()
        while self.take(_OPTION):
            super().skip_labels()

    def factor(self, signs: str) -> Node:
        base, at = super().factor(signs), self.at
        if not self.skip("**"):
            return base
        is_negative = self.skip("-")
        exponent = super().factor("")
        if "-" in signs or self.text.startswith("**", self.at):
            self.refuse("Roll20 does not say what comes first in -a**b or a**b**c: add brackets", at)
        return tree.Call(powers.power, base, tree.Call(maths.negate, exponent) if is_negative else exponent)

    def _inline(self) -> Node | None:
        inner = self.bracketed("[[", "]]")
        return inner and as_number(inner)

    def _amount(self) -> Node | None:
        if not self.is_adjacent:
            return None
        return self.number(DIGITS) or self.value() or self._inline() or self.bracketed()

    def term(self) -> Node:
        start, throw = self.at, Throw(self.bound_names)
        if self.skip("{"):
            return as_number(self._group(throw, self.listed("}", start)))
        count = self.number() or self.value() or self._inline() or self.bracketed() or self.call()
        if not (self.take_adjacent(_DIE) if count else self.take(_DIE)):
            return count or self.expected("a number, a die such as d6, or a bracket")
        highest: Node
        if self.skip("f") or self.skip("F"):
            die, lowest, highest = FATE, tree.Constant(-1), ONE
        else:
            faces = tree.Constant(100) if self.skip("%") else self._amount() or self.expected("the number of faces")
            lowest, highest = ONE, throw.bind(faces)
            die = die_of(0) if faces == ZERO else tree.Call(dice.sides, highest)
        modifiers = self._modifiers(throw, _DICE_MODIFIERS, lowest, highest)
        if len(modifiers.shaping.keys() - {"rr", "ro"}) > 1:
            self.refuse("dice can explode, compound or penetrate, but only one of these", modifiers.start)
        for rule in ("rr", "ro", "!", "!!", "!p"):
            if tests := modifiers.shaping.get(rule):
                die = tree.Call(dice.MODIFIERS[rule], die, Test.any(tests).node)
        throw.roll(_rounded_count(count or ONE), die)
        if counted := self._count(throw, modifiers):
            self._counted.append(as_number(throw.with_bindings(counted)))
            return self._counted[-1]
        return total(throw.with_bindings(throw.pool))

    def _test(self, throw: Throw) -> Test | None:
        """Parses a compare point, in which `>` means at least and `<` at most."""
        found = self.take_adjacent(_COMPARISON)
        target = (self.number(_NEGATIVE) if found else None) or self._amount()
        if not target:
            return self.expected(f'a number straight after "{found[0].rstrip()}"') if found else None
        return Test.of(_COMPARISONS[found[0][0]] if found else "=", throw.bind(target))

    def _modifiers(self, throw: Throw, words: re.Pattern[str], lowest: Node = ONE, highest: Node = ONE) -> _Modifiers:
        modifiers = _Modifiers(self.at)
        while found := self.take_adjacent(words):
            self.deeper()
            word = found[0].rstrip().lower()
            if word in SELECTIONS:
                modifiers.selections.append((SELECTIONS[word], self._amount() or ONE))
            elif word in ("", "f"):
                test = self._test(throw) or self.expected('a number straight after "f"')
                (modifiers.failures if word else modifiers.successes).append(test)
            elif word[0] in "r!":
                test = self._test(throw) or Test.of("=", lowest if word[0] == "r" else highest)
                modifiers.shaping.setdefault("rr" if word == "r" else word, []).append(test)
            elif word[0] == "m":
                matches = self._amount() or tree.Constant(2), self._test(throw)
                modifiers.matches = matches if word == "mt" else modifiers.matches
            elif word[0] == "c":
                # `cs` and `cf` only mark dice, so their test is read and dropped.
                self._test(Throw(self.bound_names))
        if modifiers.failures and not modifiers.successes:
            self.refuse('"f" works only with a test for successes, as in 3d6>4f1', modifiers.start)
        if modifiers.matches and (modifiers.successes or modifiers.selections):
            self.refuse('Roll20 does not say what "mt" counts beside a keep, a drop or successes', modifiers.start)
        return modifiers

    def _count(self, throw: Throw, modifiers: _Modifiers, value: Callable[[Node], Node] | None = None) -> Node | None:
        """Applies keeps and drops, and returns the count of successes or matches, or None if neither is asked for.

        `value` builds what is tested from the face of a die.
        """
        for rule, many in modifiers.selections:
            throw.select(rule, many)
        if modifiers.matches:
            alike, test = modifiers.matches
            return tree.Call(pools.sets, test.passing(throw.pool) if test else throw.pool, alike)
        if not modifiers.successes:
            return None
        if len(modifiers.successes) == 1 and not (modifiers.failures or value):
            return modifiers.successes[0].counted(throw.pool)
        return total(throw.each(throw.pool, lambda face: modifiers.score(value(face) if value else face)))

    def _group(self, throw: Throw, members: list[Node]) -> Node:
        """Parses the modifiers after `{a, b}`, and returns its result."""
        modifiers = self._modifiers(throw, _GROUP_MODIFIERS)
        if len(members) == 1 and (modifiers.selections or modifiers.successes):
            members = [_with_leaves(members[0], lambda leaf: self._checked_leaf(leaf, modifiers.start))]
            if any(leaf.kind is pools.total for leaf in _leaves(members[0])):
                return throw.with_bindings(self._across_dice(throw, members[0], modifiers))
        throw.pool = tree.Call(pools.totals, *members)
        return throw.with_bindings(self._count(throw, modifiers) or total(throw.pool))

    def _checked_leaf(self, leaf: Node, at: int) -> Node:
        """A leaf of a group whose modifiers act on each die. It is refused if it hides dice from them."""
        if any(leaf is counted for counted in self._counted):
            self.refuse("Roll20 does not say how a group acts on dice that are counted: put those in [[ ]]", at)

        def fixed(checker: Checker, scope: Scope) -> Node:
            if (typed := checker.value(leaf, scope)).random:
                self.refuse("this acts on each die of the group, so write its dice in it, and not in a cell", at)
            return typed

        return Deferred(fixed) if isinstance(leaf, Deferred) else leaf

    def _across_dice(self, throw: Throw, member: Node, modifiers: _Modifiers) -> Node:
        """The result of a group of one roll. It keeps among all its dice, and tests each with its arithmetic."""
        if len(terms := [leaf for leaf in _leaves(member) if leaf.kind is pools.total]) > 1:
            parts = list(_summands(member))
            others = [part for part in parts if part.kind is not pools.total]
            if len(parts) - len(others) < len(terms) or (others and modifiers.successes):
                self.refuse(
                    "Roll20 does not say how this acts on several dice terms with arithmetic among them: "
                    "part them with commas, or put the whole in [[ ]] for its total",
                    modifiers.start,
                )
            terms = [total(merged(*map(pool_in, terms)))]
            member = added(*terms, *others)
        [term] = terms
        throw.pool = pool_in(term)
        member = _with_leaves(member, lambda leaf: leaf if leaf is term else throw.bind(leaf))

        def around(part: Node) -> Node:
            return _with_leaves(member, lambda leaf: part if leaf is term else leaf)

        return self._count(throw, modifiers, None if member is term else around) or around(total(throw.pool))


def _rounded_count(number: Node) -> Node:
    """A computed number of dice, rounded unless it is sure to be an integer."""
    parts = list(tree.walk(number))
    divides = any(isinstance(node, tree.Arithmetic) and "/" in node.operators for node in parts)
    is_integer = number.kind in (maths.floor, maths.ceil) or not (divides or any(map(_may_be_fraction, parts)))
    return number if is_integer else tree.Call(arithmetic.rounded, number)


def _may_be_fraction(node: Node) -> bool:
    return isinstance(node, Deferred) or node.kind is powers.power or type(getattr(node, "value", 0)) is Fraction


template, reads = _Parser.template, _Parser.reads
