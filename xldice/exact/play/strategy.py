"""Every situation that best play can meet, with its decision.

A *probe* is a roll cut short at one call: it gives that call's arguments, or 0 where the call is not reached.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.builtin import POOL, VALUE, Builtin
from xldice.core.choices import Choice, Decision, Situation
from xldice.core.roll import Roll
from xldice.core.tree import Function, Node
from xldice.errors import TooBig
from xldice.exact import engine
from xldice.exact.plan import run
from xldice.exact.plan.rewrite import ZERO
from xldice.exact.play.policy import Decider
from xldice.exact.process.routines import ONE, Calls, as_if, names_in, prepared_part, reached_from
from xldice.exact.weights.joint import Joint, column_of
from xldice.exact.weights.precision import Precision

Strategy = dict[Choice, dict[Situation, Decision]]
Chances = dict[Situation, float]
"""The chance of the shortest ways to each situation."""
Called = Iterator[tuple[Function, Situation, float]]
_MOST_DEPTH = 4000


def strategy(roll: Roll) -> Strategy:
    """Every decision of best play, by choice in the order met.

    An endless game is listed until next to no chance is left.
    """
    with Precision():
        return _Search(roll).strategy()


class _Search:
    def __init__(self, roll: Roll) -> None:
        self._start = _function([tree.Name(name) for name in roll.parameters], roll.root)
        self._values = tuple(roll.parameters.values())
        functions = {node.function for node in tree.walk(roll.root, calls=True) if isinstance(node, tree.Apply)}
        leading = (x for x in functions if any(isinstance(y, Choice) for y in (x, *reached_from(x))))
        self._chooses = Calls(frozenset(leading))
        self._probes: dict[Node, list[Node]] = {}
        self._codes: dict[tuple[Function, Situation], int] = {}
        self._calls: list[tuple[Function, Sequence[Situation]]] = [(self._start, ())]
        """By its code, what a probe has given: a function, and the situations that it is called in."""

    def strategy(self) -> Strategy:
        found: Strategy = {}
        decider, met, depth = Decider(), set[tuple[Function, Situation]](), 0
        waiting: dict[Function, Chances] = {self._start: {self._values: 1.0}}
        while waiting:
            level, waiting, depth = waiting, {}, depth + 1
            if decider.is_endless and sum(sum(own.values()) for own in level.values()) < limits.ENDLESS_TAIL:
                break
            rows = sum(map(len, found.values()))
            if depth > _MOST_DEPTH or rows > limits.RESULT_ROWS or len(met) > limits.SITUATIONS:
                raise TooBig(
                    f"best play meets {rows:,} situations in its first {depth:,} steps, and then still more, "
                    "which is too many to list: stop the game at a limit"
                )
            met.update((function, situation) for function, own in level.items() for situation in own)
            for function, situations in level.items():
                if isinstance(function, Choice):
                    decisions = decider.decisions(function, list(situations))
                    found.setdefault(function, {}).update(zip(situations, decisions, strict=True))
                    called = self._after_choice(function, situations, decisions)
                else:
                    called = self._called(function.body, [name.name for name in function.parameters], situations)
                for other, situation, chance in called:
                    if (other, situation) not in met:
                        own = waiting.setdefault(other, {})
                        own[situation] = own.get(situation, 0) + chance
        return found

    def _after_choice(self, choice: Choice, situations: Chances, decisions: list[Decision]) -> Called:
        taken: dict[Node, Chances] = {}
        for (situation, chance), decision in zip(situations.items(), decisions, strict=True):
            taken.setdefault(choice.taking(decision.option)[0], {})[*situation, decision.option] = chance
        for roll, rows in taken.items():
            yield from self._called(roll, [*(name.name for name in choice.parameters), choice.bound], rows)

    def _called(self, node: Node, names: list[str], rows: Chances) -> Called:
        """The calls that a node can make, with its names as in any of the rows."""
        budget.spend(20_000 + 1500 * len(rows))
        if node not in self._probes:
            self._probes[node] = list(map(prepared_part, self._probed(node)))
        for probe in self._probes[node]:
            budget.spend(150_000)
            columns = {name: column_of(own) for name, own in zip(names, zip(*rows, strict=True), strict=True)}
            leaves = run.leaves(engine.roll, probe, Joint.of(columns, {}, np.array(list(rows.values())), 1.0))
            for share, codes in run.parts(engine.roll, leaves):
                for code, chance in zip(codes.outcomes, codes.chances().tolist(), strict=True):
                    function, situations = self._calls[code]
                    budget.spend(1000 + 800 * len(situations))
                    yield from ((function, situation, share * chance) for situation in situations)

    def _probed(self, node: Node) -> list[Node]:
        """A probe for each call in a node that can lead to a choice."""
        if not self._chooses(node):
            return []
        budget.spend(20_000)
        if isinstance(node, tree.Logic | tree.Lookup) and len(node.children) > 1:
            node = as_if(node)
        elif isinstance(node, tree.Given):
            node = tree.If(node.condition, node.roll, ZERO)
        first = [
            probe for child in node.children[: 1 if node.binds else node.lazy_from] for probe in self._probed(child)
        ]
        match node:
            case tree.Let(name, value, body):
                return first + [tree.Let(name, value, probe) for probe in self._probed(body)]
            case tree.If(condition, then, otherwise):
                first += [tree.If(condition, probe, ZERO) for probe in self._probed(then)]
                return first + [tree.If(condition, ZERO, probe) for probe in self._probed(otherwise)]
            case tree.Repeat(times, roll):
                return first + [tree.If(times, probe, ZERO) for probe in self._probed(roll)]
            case tree.Apply(function, arguments) if function in self._chooses.functions:
                return [*first, self._probe(function, arguments)]
            case tree.Each(names, pool, body) if self._chooses(body):
                around = [name for name in names_in(body) if name.name not in names]
                function = _function([*map(tree.Name, names), *around], body)
                return [*first, self._probe(function, [pool, *around], each=len(names))]
            case tree.Loop() if self._chooses(node.next) or self._chooses(node.stop):
                return [*first, self._loop(node)]
        return first

    def _loop(self, loop: tree.Loop) -> Node:
        state, left = tree.Name(loop.name, loop.start.is_pool), tree.Name("steps left")
        around, is_counted = names_in(loop.next, loop.stop, but=loop.name), loop.function == "times"
        function = _function([state, left, *around], ZERO)
        again = tree.Apply(
            function, [loop.next, tree.Arithmetic([left, ONE], "-") if is_counted else ZERO, *around], False
        )
        function.body = tree.If(left, again, ZERO) if is_counted else tree.If(loop.stop, ZERO, again)
        self._chooses.functions |= {function}
        return self._probe(function, [loop.start, loop.stop if is_counted else ZERO, *around])

    def _probe(self, function: Function, arguments: Sequence[Node], each: int = 0) -> Node:
        """A roll that gives the code of a call's arguments.

        If `each` is not 0, the first argument is a pool, and there is a call for each face: with 2, for its count too.
        """

        def coded(*values: Any) -> int:
            if (function, values) not in self._codes:
                budget.spend(1500)
                faces = [(face, values[0].count(face))[:each] for face in dict.fromkeys(values[0])] if each else [()]
                self._codes[function, values] = len(self._calls)
                self._calls.append((function, [(*face, *values[bool(each) :]) for face in faces]))
            return self._codes[function, values]

        if not arguments:
            return tree.Constant(coded())
        return tree.Call(Builtin("probe", tuple(POOL if x.is_pool else VALUE for x in arguments), coded), *arguments)


def _function(parameters: Sequence[tree.Name], body: Node) -> Function:
    function = Function()
    function.parameters, function.body = tuple(parameters), body
    return function
