"""Calls of built-in functions, and of those that a program defines."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Any, NamedTuple, Protocol

from xldice.dialects.anydice import flow, syntax, values
from xldice.dialects.anydice.arithmetic import ON_NUMBERS
from xldice.dialects.anydice.dice import EMPTY, Die
from xldice.dialects.anydice.expansion import coerced, mixed, on_one_scale, rolls_of
from xldice.dialects.anydice.hands import Readings, Weighted
from xldice.dialects.anydice.library import Builtin, Settings
from xldice.dialects.anydice.syntax import Signature
from xldice.dialects.anydice.values import Value
from xldice.errors import DiceError

Variables = dict[str, Value]
Evaluator = Callable[[Variables], Value]
"""A compiled expression."""
Executor = Callable[[Variables], Value | None]
"""A compiled statement or block. It returns the value of a `result:`, or None if it meets none."""
BATCH = 1e6
"""Work is charged in batches of this size, since charging each step would cost more than the step."""


class Interpreter(Protocol):
    """What a function needs of the `interpreter.Run` that calls it."""

    settings: Settings
    functions: dict[Signature, "Function"]
    uncharged: float

    def evaluator(self, expression: syntax.Expression) -> Evaluator: ...

    def charge(self) -> None: ...

    def caution(self, at: int, text: str) -> None: ...


def call_builtin(builtin: Builtin, settings: Settings, arguments: Sequence[Value]) -> Value:
    """Calls a built-in function: once, or for each roll of a die that it takes as a number."""
    taken, rolled = coerced(builtin.types, arguments) if builtin.types.strip("?") else (list(arguments), [])
    if not rolled:
        return builtin.meaning(settings, *taken)
    # No built-in function has two parameters that roll.
    (index,) = rolled
    if (die := values.as_die(taken[index])).is_empty:
        return EMPTY
    (rolls,) = on_one_scale([rolls_of(die, builtin.types[index], settings)])
    before, after = taken[:index], taken[index + 1 :]
    return mixed((builtin.meaning(settings, *before, roll, *after), weight) for roll, weight in rolls)


class _CompiledUse(NamedTuple):
    use: flow.Use
    other: Evaluator
    names: set[str]
    """The variables that the other operand reads."""


class Function:
    """A function that the program defines, with its compiled body."""

    def __init__(self, definition: syntax.Definition, body: Executor, interpreter: Interpreter) -> None:
        self.definition, self.body, self.interpreter = definition, body, interpreter
        self.flow = flow.Flow(definition.body, definition.names)
        names = definition.names
        self.names = [name if name not in names[:index] else f"{name} again" for index, name in enumerate(names)]
        """The parameters. If two share a name, the body sees the first, so the second is renamed."""
        self._cautioned_no_result = False
        self._uses: dict[str, list[_CompiledUse] | None] = {}

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The caller's variables that it may read, itself or through the functions that it calls."""
        functions = self.interpreter.functions
        self.interpreter.uncharged += 3000 * len(functions)
        return tuple(flow.inputs(self.flow, lambda called: [functions[called].flow] if called in functions else []))

    def clear_caches(self) -> None:
        """Drops what depends on other functions. It is called whenever one is defined."""
        self.__dict__.pop("inputs", None)
        self._uses.clear()

    def call(self, arguments: Sequence[Value], variables: Variables) -> Value:
        """Runs the body: once, or for each roll of the dice that it expands. It changes `variables`, so pass a copy."""
        taken, rolled = coerced(self.definition.types, arguments)
        variables.update(zip(self.names, taken, strict=True))
        if not rolled:
            result = self.body(variables)
            return EMPTY if result is None else result
        dice = {index: values.as_die(taken[index]) for index in rolled}
        if any(die.is_empty for die in dice.values()):
            return EMPTY
        types, settings = self.definition.types, self.interpreter.settings
        rolls = [
            rolls_of(die, types[index], settings, partial(self._readings, index, dice, variables))
            for index, die in dice.items()
        ]
        return mixed(self._results(dict(zip(rolled, on_one_scale(rolls), strict=True)), taken, variables))

    def _results(
        self, rolls: dict[int, Weighted], taken: list[Value], variables: Variables
    ) -> Iterator[tuple[Value, Any]]:
        """The body's result for each way that the dice can fall.

        As in AnyDice, the first die changes fastest, and what the body sets is still set for the next roll. That goes
        for the parameter of a slower die too, until that die moves on. The other parameters are set anew each time.
        """
        interpreter, body, names, sets = self.interpreter, self.body, self.names, self.flow.sets
        name, fastest = names[min(rolls)], rolls.pop(min(rolls))
        slower = {names[index]: rolls[index] for index in reversed(rolls)}
        reset = {x: value for x, value in zip(names, taken, strict=True) if x in sets and x not in slower}
        last: tuple[Any, ...] = (None,) * len(slower)
        for outer in product(*slower.values()):
            moved = zip(slower, outer, last, strict=True)
            variables.update({other: roll[0] for other, roll, before in moved if roll is not before})
            last, share = outer, prod([weight for _, weight in outer])
            watched = {other: roll[0] for other, roll in zip(slower, outer, strict=True) if other in sets}
            for roll, weight in fastest:
                if reset:
                    variables.update(reset)
                if watched and (stale := [other for other in watched if variables[other] != watched[other]]):
                    self._caution_leak(stale[0])
                    watched.clear()
                variables[name] = roll
                if (result := body(variables)) is not None:
                    yield result, weight * share
                elif not self._cautioned_no_result:
                    self._caution_no_result()
                if interpreter.uncharged > BATCH:
                    interpreter.charge()

    def _caution_leak(self, name: str) -> None:
        self.interpreter.caution(
            self.definition.at,
            f"{syntax.spelt(self.definition.signature)} changes its parameter {name}, and as in AnyDice the change "
            f"carries over from one roll to the next: copy {name} to another variable, and change that",
        )

    def _caution_no_result(self) -> None:
        self._cautioned_no_result = True
        self.interpreter.caution(
            self.definition.at,
            f"{syntax.spelt(self.definition.signature)} has no result for some rolls, so they are left out and the "
            'rest share their chance: end it with "result: 0" to count them, or "result: d{}" to leave them out',
        )

    def _uses_of(self, name: str) -> list[_CompiledUse] | None:
        """Each way in which the body reads the sequence parameter `name`. None if its hands must be listed."""
        functions, sets = self.interpreter.functions, self.flow.sets
        called = [functions[signature] for signature in self.flow.calls if signature in functions]
        if (
            not sets.isdisjoint([*self.inputs, *self.names])
            or any(name in each.inputs or each.definition.signature in (flow.COUNT, flow.CONTAINS) for each in called)
            or (uses := flow.uses(self.definition.body, name)) is None
        ):
            return None
        found = []
        for use in uses:
            parts = syntax.walk(use.other)
            # The length of the sequence is the same for every hand, so `#ROLL@ROLL` is a fixed position.
            lengths = [x.operand for x in parts if type(x) is syntax.Unary and x.symbol == "#"]
            names = {x.name for x in parts if type(x) is syntax.Variable and not (x.name == name and x in lengths)}
            if syntax.Call in map(type, parts) or not sets.isdisjoint(names):
                return None
            found.append(_CompiledUse(use, self.interpreter.evaluator(use.other), names))
        return found

    def _readings(self, index: int, dice: dict[int, Die], variables: Variables) -> Readings | None:
        """All that the body reads of the pool at this index, or None if that is not the same for every roll."""
        name, count = self.names[index], dice[index].count
        if name not in self._uses:
            self._uses[name] = self._uses_of(name)
        if (uses := self._uses[name]) is None:
            return None
        values.check_length(count)
        rolled, variables = {self.names[at] for at in dice}, variables | {name: (0,) * count}
        scores: dict[Any, Callable[[int], int]] = {}
        ranks: dict[Any, list[int]] = {}
        for (kind, _, symbol), evaluate, names in uses:
            if not rolled.isdisjoint(names):
                return None
            try:
                other = evaluate(variables)
            except DiceError:
                # It may lie in a branch that is never taken.
                return None
            if isinstance(other, Die) or (symbol and not isinstance(other, int)):
                return None
            if kind == "@":
                ranks[other] = [at - 1 for at in values.elements(other) if 0 < at <= count]
            elif kind in ("sum", "count"):
                scores[kind, other] = int if kind == "sum" else Counter(values.elements(other)).__getitem__
            else:
                scores[kind, other, symbol] = partial(_passes, ON_NUMBERS[symbol], other, kind == "left")
        return Readings(list(scores.values()), list(ranks.values()))


def _passes(compare: Callable[[int, int], int], other: Any, is_left: bool, face: int) -> int:
    return +(compare(face, other) if is_left else compare(other, face))
