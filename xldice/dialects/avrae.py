"""Avrae's rolls, as its d20 library reads them."""

import re
from collections.abc import Callable
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from xldice.core import tree
from xldice.core.builtins import dice, maths, pools
from xldice.core.tree import Node
from xldice.dialects import arithmetic
from xldice.dialects.chat import DIGITS, ChatParser, as_number
from xldice.dialects.throws import (
    ONE,
    ZERO,
    ComparePoint,
    Test,
    Throw,
    die_of,
    merged,
    pool_in,
    selected,
    size,
    total,
    without,
)
from xldice.notation.dice_terms import comparison_symbol
from xldice.notation.scanner import pattern

_COMPARISON = pattern("==|>=|<=|!=|[<>≥≤≠]")
_DIE = pattern("d(?=[0-9%@{])")
_OPERATOR = pattern("(rr|ro|ra|mi|ma|e|k|p)([lh<>]?)(?=[0-9@{])")
_ADVANTAGE = re.compile(r"(?<= )(adv|dis)(?= |$)", re.IGNORECASE)
_MAY_GIVE_FRACTION = re.compile(r"(?<!/)/(?!/)|[.@{]")
_TENS = die_of(*range(0, 100, 10))
_TWENTY = tree.Constant(20)


class _Selector(NamedTuple):
    """An operator with the dice that it selects, such as `kh3` or `ro<2`."""

    operator: str
    kind: str
    """h or l for so many of the highest or the lowest, or else a comparison."""
    number: Node
    at: int


class _Parser(ChatParser):
    tool = "Avrae"
    command = pattern(r"!(?:(?P<count>rrr|iterroll)|(?P<add>rr|multiroll)|roll|r)(?![a-ce-z])")
    product = pattern(r"//|[*/%](?![*])")
    remainder = maths.mod
    attribute = pattern(ChatParser.attribute.pattern.removesuffix(" *+") + r"|\{([^\W\d]\w*)\}")
    stray_modifier = re.compile(r"(?:rr|ro|ra|mi|ma|e|k|p)[lh<>]? ?[0-9]+", re.IGNORECASE)
    _advantage: str | None = None
    """What "adv" or "dis" keeps of a 1d20, until the first number or dice have been read."""

    def message(self) -> Node:
        command = self.take(self.command)
        times = self._integer("the number of rolls") if command and command.lastgroup else None
        if advantage := _ADVANTAGE.search(self.text, self.at):
            self._advantage = "kh" if advantage[1].lower() == "adv" else "kl"
            self.text = f"{self.text[: advantage.start()]}   {self.text[advantage.end() :]}"
            self.skip("")
        start, roll = self.at, self.expression()
        # Avrae drops the fraction of the result, and of nothing before that.
        if _MAY_GIVE_FRACTION.search(self.text, start, self.at):
            roll = tree.Call(arithmetic.truncated, roll)
        if times and command and command["count"]:
            roll = Test.of(">=", self._integer("the number to reach")).counted(tree.Repeat(times, roll))
        elif times:
            roll = tree.Repeat(times, roll)
        self.skip_comment(len(self.text), is_command=bool(command))
        return roll

    def expression(self) -> Node:
        depth, left = self.depth, super().expression()
        while found := self.take(_COMPARISON):
            self.deeper()
            left = tree.Call(maths.COMPARE[comparison_symbol(found)], left, super().expression())
        self.depth = depth
        return left

    def factor(self, signs: str) -> Node:
        node = super().factor(signs)
        return as_number(node) if signs and node.kind is pools.total else node

    def _integer(self, what: str) -> Node:
        return self.number(DIGITS) or self.value() or self.expected(what)

    def term(self) -> Node:
        start, throw = self.at, Throw(self.bound_names)
        if self.skip("("):
            throw.pool = self._set(start)
        else:
            advantage, self._advantage = self._advantage, None
            count = self.number() or self.value()
            if not (self.take_adjacent(_DIE) if count else self.take(_DIE)):
                return count or self.expected("a number, a die such as d6, or a bracket")
            die = _TENS if self.skip("%") else tree.Call(dice.sides, throw.bind(self._integer("the number of faces")))
            if advantage and (count or ONE) == ONE and die.children == (_TWENTY,):
                throw.roll(tree.Constant(2), die)
                throw.select(advantage, ONE)
            else:
                throw.roll(count or ONE, die)
        # Neighbours with one operator are one operation, on all the dice that any of them selects.
        for operator, selectors in groupby(self._selectors(throw), key=lambda selector: selector.operator):
            self._operate(throw, operator, list(selectors))
        if throw.pool.kind is pools.single:
            return throw.pool.children[0]
        return total(throw.with_bindings(throw.pool))

    def _set(self, start: int) -> Node:
        """Parses `(a, b)` into a pool of totals. Brackets with no comma hand on the dice inside them."""
        members, has_comma = [], False
        while not self.skip(")"):
            members.append(self.expression())
            if not self.skip(","):
                self.expect(")", f"to close the bracket at {self.place(start)}")
                break
            has_comma = True
        self._advantage = None
        if has_comma or not members:
            return tree.Call(pools.totals, *members) if members else merged()
        [only] = members
        return pool_in(only) if only.kind is pools.total else tree.Call(pools.single, only)

    def _selectors(self, throw: Throw) -> list[_Selector]:
        selectors = []
        while found := self.take_adjacent(_OPERATOR):
            self.deeper()
            number = throw.bind(self._integer("a number"))
            selectors.append(_Selector(found[1].lower(), found[2].lower() or "=", number, found.start()))
        return selectors

    def _operate(self, throw: Throw, operator: str, selectors: list[_Selector]) -> None:
        first = selectors[0]
        if operator not in ("k", "p") and not throw.die:
            self.refuse(f'"{operator}" works only straight after dice, as in 4d6{operator}2', first.at)
        if operator in ("mi", "ma"):
            for selector in selectors:
                if selector.kind != "=":
                    self.refuse(f'"{operator}" takes a plain number, as in 4d6{operator}2', selector.at)
                throw.clamp("min" if operator == "mi" else "max", selector.number)
        elif operator == "ra":
            passing = size(_chosen(throw.bind_pool(), selectors))
            throw.pool = merged(throw.pool, throw.new_dice(tree.Call(maths.COMPARE[">"], passing, ZERO)))
        elif all(selector.kind not in "hl" for selector in selectors):
            _by_face(
                throw, operator, Test(tuple(ComparePoint(selector.kind, selector.number) for selector in selectors))
            )
        elif operator == "rr":
            self.refuse('some die is always the highest or the lowest, so "rr" never ends: write "ro"', first.at)
        elif operator in ("k", "p") and len(selectors) == 1:
            throw.select(("k" if operator == "k" else "d") + first.kind, first.number)
        else:
            _by_rank(throw, operator, selectors)


def _by_face(throw: Throw, operator: str, test: Test) -> None:
    """Applies an operator whose selectors all test faces."""
    if operator in ("k", "p"):
        throw.pool = (test.passing if operator == "k" else test.failing)(throw.pool)
    elif operator == "e":
        throw.explode(test, again=True)
    else:
        throw.reroll(test, again=operator == "rr")


def _by_rank(throw: Throw, operator: str, selectors: list[_Selector]) -> None:
    """Applies an operator that has a selector of the highest or the lowest dice."""
    pool = throw.bind_pool()
    chosen = _chosen(pool, selectors)
    if operator == "e":
        later = throw.new_name("pool")

        def step(before: Node, many: Node, again: Callable[..., Node]) -> Node:
            newly = size(without(_chosen(later, selectors), _chosen(before, selectors)))
            return tree.If(
                many, tree.Let(later.name, merged(before, throw.new_dice(many)), again(later, newly)), merged(before)
            )

        throw.pool = throw.recursion(pool, size(chosen), step)
    elif operator == "ro":
        throw.pool = merged(without(pool, chosen), throw.new_dice(size(chosen)))
    else:
        throw.pool = chosen if operator == "k" else without(pool, chosen)


def _chosen(pool: Node, selectors: list[_Selector]) -> Node:
    """The dice that any selector takes. Each takes the first among equal dice, so those that they take overlap."""
    ranked = {
        kind: selected(f"k{kind}", pool, numbers[0] if len(numbers) == 1 else arithmetic.greatest(*numbers))
        for kind in "hl"
        if (numbers := [selector.number for selector in selectors if selector.kind == kind])
    }
    points = tuple(ComparePoint(each.kind, each.number) for each in selectors if each.kind not in "hl")
    parts = [*ranked.values(), *([Test(points).passing(pool)] if points else [])]
    return reduce(lambda ours, theirs: merged(ours, without(theirs, ours)), parts)


template, reads = _Parser.template, _Parser.reads
