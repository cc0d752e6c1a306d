"""The parser of a whole roll: operators by precedence climbing, and the terms between them."""

import re
from typing import NoReturn

from xldice.core import tree, written
from xldice.core.builtins import dice, maths, pools, powers
from xldice.core.source import Slip
from xldice.core.tree import Node
from xldice.core.written import Template
from xldice.errors import BadValue, DiceError, quoted
from xldice.notation import slips
from xldice.notation.calls import KEYWORDS, CallParser, is_function
from xldice.notation.dice_terms import COMPARISON, DIE, ONE, WORD, comparison_symbol
from xldice.notation.scanner import pattern

_OPERATOR = pattern(r"<=|>=|<>|==|!=|//|[-+*/=<>≥≤≠]|and|or")
_SIGN = pattern("([-+])")
_NOT = pattern(r"not(?![^\W\d])")
_GIVEN = pattern("given")
_LET = pattern(r"let(?= )")
_COUNT = pattern(r"count(?![^\W\d])")
_SUM = pattern(r"sum(?![^\W\d])")
# Fast paths: most dice terms start with the first, and most other terms end at the second.
_PLAIN_DICE = pattern(r"([0-9]{0,9})d([0-9]{1,9})(?![0-9.])")
_END_OF_TERM = pattern(r"[-+*/^<>=,;)}]|$")
# What may follow a name and yet starts as a word or a number does.
_MAY_FOLLOW_NAME = pattern(r"(?![\w@])|and|or|given|cs|k[hl]?(?![a-z])|d[hl](?![a-z])|[dw] *+[0-9%f{(@]")

# An operand that starts with one of these has no sign and no "not" before it.
_NO_PREFIX = frozenset("0123456789'\"(@{")

# Precedence, from the loosest to the tightest.
_OR, _AND, _NEGATION, _COMPARE, _ADD, _MULTIPLY = range(6)
_PRECEDENCE = {"or": _OR, "and": _AND, "+": _ADD, "-": _ADD, "*": _MULTIPLY, "/": _MULTIPLY, "//": _MULTIPLY}


def parse(text: str, own: frozenset[str] = frozenset(), parameters: str | None = None) -> Template:
    """Parses a roll into its tree as written.

    `own` names the built-in functions that rules replace. If the roll is the body of a rule such as `attack(ac)`,
    `parameters` is the text in those brackets.
    """
    try:
        return _parsed(text, own, parameters)
    except Slip as slip:
        raise Slip(slip.advice.proofread(lambda roll: _parsed(roll, own, parameters))) from None


def _parsed(text: str, own: frozenset[str], parameters: str | None) -> Template:
    # A roll that was pasted with its quotes on would otherwise be one label.
    if not text[:1].isalnum() and (inside := slips.unquoted(text)):
        try:
            if (roll := _parsed(inside, own, parameters)).root.random or roll.slots:
                return roll
        except Slip:
            raise
        except DiceError:
            pass
    parser = _Parser(text, own)
    try:
        bound = _Parser(f"{parameters})", own).parameters() if parameters else ()
    except DiceError:
        raise BadValue("the brackets after its name must hold the names of its arguments, as in attack(ac)") from None
    for each in bound:
        parser.scope[each.name] = False
    root = parser.roll()
    return Template(root, tuple(parser.slots.values()), tuple(parser.labels), tuple(parser.names), bound)


class _Parser(CallParser):
    def __init__(self, typed: str, own: frozenset[str]) -> None:
        super().__init__(typed)
        self.own = own
        self.names: dict[str, None] = {}
        """The free names, in order. A rule table must define them."""

    def roll(self) -> Node:
        """Parses all of the text."""
        self.expect_roll()
        roll = self._outermost()
        self.expect_end("an operator such as + or *")
        return roll

    def _outermost(self) -> Node:
        """Parses the top level, the only place where `given` may stand."""
        start = self.at
        if self.take(_LET):
            self.deeper()
            return self.let(self._outermost).at(self.span(start))
        roll = self.expression(outermost=True)
        if self.at == len(self.text) or not self.take(_GIVEN):
            return roll
        return tree.Given(roll, self.condition(self.expression())).at(self.span(start))

    def expression(self, *, outermost: bool = False) -> Node:
        self.deeper()
        node = self._operators(_OR)
        self.depth -= 1
        if not outermost and self.peek(_GIVEN):
            self.refuse('"given" conditions the whole roll: use it once, at the end, outside all brackets')
        return node

    def test(self) -> Node:
        at, found = self.at, self.take(COMPARISON)
        target = self.expression()
        if not found and self.skip_dots():
            return tree.Call(dice.between, target, self.expression()).at(self.span(at))
        return tree.Call(dice.TESTS[comparison_symbol(found) if found else "="], target).at(self.span(at))

    def _operators(self, loosest: int) -> Node:
        """Parses an expression whose operators have at least the precedence `loosest`."""
        start, compared = self.at, False
        if self.text[start : start + 1] in _NO_PREFIX:
            left = self._unsigned()
        else:
            left = self._negation(start) if loosest <= _NEGATION and self.take(_NOT) else self._signed()
        while self.at < len(self.text) and (found := self.peek(_OPERATOR)):
            level = _PRECEDENCE.get(found[0].rstrip().lower(), _COMPARE)
            if level < loosest:
                break
            if level != _COMPARE:
                left = self._chain(left, level).at(self.span(start))
            elif compared:
                self.refuse("comparisons do not chain: name the roll, as in let x=2d6; x>3 and x<9")
            else:
                left, compared = self._comparison(left, start, found), True
        return left

    def _negation(self, start: int) -> Node:
        self.deeper()
        operand = self._operators(_NEGATION)
        self.depth -= 1
        return tree.Call(maths.negation, self.condition(operand)).at(self.span(start))

    def _chain(self, first: Node, level: int) -> Node:
        """Parses a run of operators of one precedence into one flat node."""
        operands, operators = [first], []
        while (found := self.peek(_OPERATOR)) and _PRECEDENCE.get(symbol := found[0].rstrip().lower()) == level:
            self.at = found.end()
            operators.append(symbol)
            operands.append(self._operators(level + 1))
        if level > _COMPARE:
            return tree.Arithmetic(operands, operators)
        return tree.Logic("or" if level == _OR else "and", [self.condition(operand) for operand in operands])

    def _comparison(self, left: Node, start: int, found: re.Match[str]) -> Node:
        self.at = found.end()
        return tree.Call(maths.COMPARE[comparison_symbol(found)], left, self._operators(_ADD)).at(self.span(start))

    def _signed(self) -> Node:
        start, negative = self.at, False
        while sign := self.take(_SIGN):
            negative ^= sign[1] == "-"
        operand, node = self.at, self._unsigned()
        if not negative:
            return node
        slips.check_power(node, self.span(start, operand), "sign")
        if isinstance(node, tree.Constant) and not isinstance(node.value, str):
            return tree.Constant(-node.value).at(self.span(start))
        return tree.Call(maths.negate, node).at(self.span(start))

    def _unsigned(self) -> Node:
        """Parses a term, and any `#` or `^` after it."""
        start, node = self.at, self._term()
        if self.skip("#"):
            return tree.Repeat(node, self._right_side(start, "#")).at(self.span(start))
        if self.skip("^"):
            return tree.Call(powers.power, node, self._right_side(start, "^")).at(self.span(start))
        return node

    def _right_side(self, start: int, operator: str) -> Node:
        self.deeper()
        before, node = self.span(start), self._signed()
        self.depth -= 1
        slips.check_power(node, before, operator)
        return node

    def _term(self) -> Node:
        start = self.at
        if plain := self.take(_PLAIN_DICE):
            count: Node = tree.Constant(int(plain[1])).at(self.span(start, plain.end(1))) if plain[1] else ONE
            die: Node = tree.Call(dice.sides, tree.Constant(int(plain[2])).at(self.span(plain.start(2))))
            return self.with_field(self.with_modifiers(count, start, die), start)
        count = self.amount() or self._name_or_die() or self._other_atom()
        if count.span is None and count is not ONE:
            count.at(self.span(start))
        if self.peek(_END_OF_TERM):
            return count
        self.skip_tags()
        count = self.with_field(count, start)
        if letter := self.take(DIE):
            die = self.die()
            slips.check_count(count, self.span(start, letter.start()), self.span(letter.start()))
            return self.with_field(self.with_modifiers(count, start, die), start)
        return count if self.text[start].isdigit() else self.with_field(self.with_modifiers(count, start), start)

    def _name_or_die(self) -> Node | None:
        """Parses a name in scope. Before a bare `d6`, it returns the count of 1 and does not move."""
        if self.scope and (word := self.peek(WORD)) and (name := word[1].casefold()) in self.scope:
            if self.scope[name]:
                self.at = word.end()
                return written.Reference(name, self.arguments() if self.skip("(") else None)
            if not ((is_function(name) or name in self.own) and self.text.startswith("(", word.end())):
                self.at = word.end()
                return tree.Name(name)
        return ONE if self.peek(DIE) else None

    def _other_atom(self) -> Node:
        if label := self.label():
            return tree.Constant(label)
        if self.skip("{"):
            return tree.Call(pools.totals, *self.arguments("}"))
        if self.take(_LET):
            return self.let(self.expression)
        if self.take(_COUNT):
            return self._count()
        if (found := self.take(_SUM)) and not self.text.startswith("(", self.at):
            self.deeper()
            pool = self._signed()
            self.depth -= 1
            return tree.Call(pools.summed, pool)
        word = found or self.take(WORD)
        if not word or (name := word[0].rstrip().casefold()) in KEYWORDS:
            self.at = word.start() if word else self.at
            self.expected("a number, a die such as d6, or a bracket")
        has_brackets = self.skip("(")
        if has_brackets and is_function(name) and name not in self.own:
            return self.call(name, word.start())
        if not has_brackets and not self.peek(_MAY_FOLLOW_NAME):
            self._refuse_word(name, word.start())
        self.names[name] = None
        return written.Reference(name, self.arguments() if has_brackets else None)

    def _refuse_word(self, name: str, at: int) -> NoReturn:
        """Refuses a word that another word or a number follows."""
        if name in ("d", "w"):
            self.expected("the number of faces, as in d6")
        if is_function(name):
            self.expected(f'"(" after {name}')
        joined = f"write {name}_{second[1].lower()} for a name of two words, " if (second := self.peek(WORD)) else ""
        self.refuse(
            f"{quoted(name)} is no die, function or name. Name a roll first with let, {joined}"
            "put a label in 'quotes', or pass a cell as @1",
            at,
        )

    def _count(self) -> Node:
        """Parses what follows `count`: `(pool, test)`, or a comparison as Troll writes it."""
        start = self.at
        if self.skip("("):
            pool = self.expression()
            if self.separated(set()):
                test = self.test()
                self.expect(")", "after the test")
                return tree.Call(pools.count, pool, test)
            self.expect(")", "or a comma and a test, as in count(5d10,>=8)")
            pool = self.with_modifiers(pool, start)
        else:
            self.deeper()
            pool = self._operators(_ADD)
            self.depth -= 1
        found = self.peek(COMPARISON)
        if not found or not self._follows_no_operator(start):
            self.refuse("count needs a test, as in count(5d10,>=8)", start)
        comparison = self._comparison(pool, start, found)
        slips.check_troll_count(comparison, self.span(start))
        return comparison

    def _follows_no_operator(self, after_count: int) -> bool:
        before = self.text[:after_count].rstrip()[: -len("count")].rstrip()
        return not before.endswith(tuple("+-*/^#<>≥≤≠"))
