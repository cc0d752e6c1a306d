"""Foundry VTT's rolls. Modifiers apply from left to right, each to the dice that lie on the table."""

import re
from typing import NamedTuple

from xldice.core import tree
from xldice.core.builtins import dice, pools, powers
from xldice.core.tree import Node
from xldice.dialects import arithmetic
from xldice.dialects.arithmetic import greatest, least
from xldice.dialects.chat import DIGITS, ROUNDINGS, ChatParser, Function, calling
from xldice.dialects.foundry_dice import Score, Term
from xldice.dialects.throws import ONE, SELECTIONS, ZERO, Test, Throw, die_of
from xldice.errors import quoted
from xldice.notation.dice_terms import FATE
from xldice.notation.scanner import pattern

_POOL_MODIFIERS = (*SELECTIONS, "cs", "cf")
_FATE_MODIFIERS = (*SELECTIONS, "r", "rr")
_DICE_MODIFIERS = (*_FATE_MODIFIERS, "x", "xo", "min", "max", "even", "odd", "cs", "cf", "df", "sf", "ms")
_DIE = pattern("d(?=[0-9%fc(@])")
_LETTERS = pattern("[a-z]+")
_COMPARISON = pattern("<=|>=|[<>=]")
_TAKES_NUMBER = re.compile("[0-9<>=(@]")
_FLAVOUR = pattern(r"#(?:(?!\]\]).)*")
_CAPTION = pattern(r"\{[^{}]*\}")
_COIN = die_of(0, 1)


class _Kind(NamedTuple):
    """A kind of term: its name in messages, the modifiers that it takes, and the faces that a bare one tests for."""

    name: str
    modifiers: tuple[str, ...]
    lowest: Node | None = None
    highest: Node | None = None


class _Parser(ChatParser):
    tool = "Foundry"
    command = pattern(r"/(?:(?:gm|b|blind|self|s|public|p)?r(?:oll)?)(?![a-ce-z])")
    remainder = arithmetic.remainder
    functions = {  # noqa: RUF012
        **ROUNDINGS,
        "trunc": calling(arithmetic.truncated),
        "sign": calling(arithmetic.sign),
        "pow": calling(powers.power, 2),
        "min": Function(least, None),
        "max": Function(greatest, None),
        "clamp": Function(lambda x, low, high: least(greatest(x, low), high), 3),
        **{name: calling(function) for name, function in arithmetic.REAL_FUNCTIONS.items()},
    }

    def message(self) -> Node:
        is_inline = self.skip("[[")
        command = self.take(self.command)
        roll = self.expression()
        self.has_loose_words = bool(self.take(_FLAVOUR)) and not (command or is_inline)
        if is_inline:
            self.expect("]]", "to close the inline roll")
            self.take(_CAPTION)
        return roll

    def _amount(self) -> Node | None:
        return self.number(DIGITS) or self.value() or self.bracketed()

    def term(self) -> Node:
        start, throw = self.at, Throw(self.bound_names)
        if self.skip("{"):
            throw.pool = tree.Call(pools.totals, *self.listed("}", start))
            return self._modified(throw, _Kind("a pool", _POOL_MODIFIERS, ONE))
        count = self.number() or self.value() or self.bracketed() or self.call()
        if not (self.take_adjacent(_DIE) if count else self.take(_DIE)):
            return count or self.expected("a number, a die such as d6, or a bracket")
        if self.skip("f") or self.skip("F"):
            die, kind = FATE, _Kind("Fate dice", _FATE_MODIFIERS, tree.Constant(-1))
        elif self.skip("c") or self.skip("C"):
            die, kind = _COIN, _Kind("coins", ("c",))
        else:
            faces = throw.bind(tree.Constant(100) if self.skip("%") else self._number("d"))
            die = die_of(0) if faces == ZERO else tree.Call(dice.sides, faces)
            kind = _Kind("dice", _DICE_MODIFIERS, ONE, faces)
        throw.roll(count or ONE, die)
        return self._modified(throw, kind)

    def _number(self, word: str) -> Node:
        return (self.is_adjacent and self._amount()) or self.expected(f'a number straight after "{word}"')

    def _words(self, letters: re.Match[str], kind: _Kind) -> list[str]:
        """Splits a run of letters, such as `xkh`, into modifiers. Longer names are tried first."""
        run = letters[0].rstrip().lower()
        words = re.findall("|".join(sorted(kind.modifiers, key=len, reverse=True)), run)
        if "".join(words) != run:
            known = ", ".join(kind.modifiers)
            self.refuse(f"Foundry has no modifier {quoted(run)} for {kind.name}. It has {known}", letters.start())
        if len(words) > 1 and self.is_adjacent and _TAKES_NUMBER.match(self.text, self.at):
            self.refuse(
                f"Foundry loses the number after {quoted(run)}, since modifiers run together there: "
                f'give "{words[-2]}" its own number first, as in 4d6x6kh3',
                letters.start(),
            )
        return words

    def _modified(self, throw: Throw, kind: _Kind) -> Node:
        """Parses a term's modifiers, and returns its result. `ms` applies last, wherever it is written."""
        term, margin = Term(throw), None
        while letters := self.take_adjacent(_LETTERS):
            for word in self._words(letters, kind):
                self.deeper()
                if word == "ms":
                    comparison = self.take_adjacent(_COMPARISON)
                    margin = bool(comparison and "<" in comparison[0]), self._number(word)
                else:
                    self._modify(term, word, kind, letters.start())
        result = throw.with_bindings(term.total())
        if margin:
            is_below, target = margin
            return tree.Arithmetic([target, result] if is_below else [result, target], "-")
        return result

    def _modify(self, term: Term, word: str, kind: _Kind, at: int) -> None:
        throw = term.throw
        if word in ("even", "odd"):
            term.score(Score(word))
        elif word in ("min", "max"):
            term.score(Score(word, bound=throw.bind(self._number(word))))
        elif word in SELECTIONS:
            if term.earlier:
                self._refuse_order(word, at)
            throw.select(SELECTIONS[word], (self.is_adjacent and self._amount()) or ONE)
        elif word in ("r", "rr", "x", "xo"):
            most, test = self._test(throw, word, kind.highest if word[0] == "x" else kind.lowest, may_limit=True)
            assert test
            # A limit takes the first dice that pass, which is known only if they are alike or lie as they fell.
            order_is_known = word[0] == "x" or test.is_one_face or throw.is_unmodified
            if most and (term.earlier or not order_is_known):
                self._refuse_order(word, at)
            term.roll_again(word, test, most)
        else:
            default = kind.highest if word == "cs" else None if word in ("df", "sf") and term.is_marked else kind.lowest
            _, test = self._test(throw, word, default, may_limit=False)
            if not test and word not in ("df", "sf"):
                self.expected(f'a number after "{word}"')
            term.score(Score(word, test))

    def _refuse_order(self, word: str, at: int) -> None:
        self.refuse(
            f'what "{word}" does here depends on the order in which the dice lie, which is not followed: '
            "reroll first, then explode, keep, and count last",
            at,
        )

    def _test(
        self, throw: Throw, word: str, default: Node | None, *, may_limit: bool
    ) -> tuple[Node | None, Test | None]:
        """Parses the limit and the test, as the 2 and `<3` of `r2<3`. With no number, it tests for `default`."""
        first = self._amount() if self.is_adjacent else None
        first = first and throw.bind(first)
        if (may_limit or not first) and (comparison := self.take_adjacent(_COMPARISON)):
            return first, Test.of(comparison[0].rstrip(), throw.bind(self._number(word + comparison[0].rstrip())))
        return None, Test.of("=", target) if (target := first or default) else None


template, reads = _Parser.template, _Parser.reads
