"""Runs a program. Each statement and expression is first compiled to a closure over the run."""

from collections.abc import Callable
from difflib import get_close_matches
from itertools import repeat
from typing import NamedTuple

from xldice import budget, cautions, limits
from xldice.dialects.anydice import calls, syntax, values
from xldice.dialects.anydice.arithmetic import LARGEST, ON_NUMBERS, refuse_size
from xldice.dialects.anydice.calls import BATCH, Evaluator, Executor, Function, Variables
from xldice.dialects.anydice.dice import EMPTY, Die
from xldice.dialects.anydice.library import LIBRARY, Settings
from xldice.dialects.anydice.memo import Memo
from xldice.dialects.anydice.syntax import Block, Program, Signature
from xldice.dialects.anydice.values import Value
from xldice.errors import BadValue, DiceError, TooBig, quoted

Lookup = Callable[[str], Value | None]
"""The value that cells give to a variable, if any."""
_NODE_WORK, _ELEMENT_WORK, _VALUE_WORK, _DIE_WORK, _CALL_WORK = 180, 40, 700, 5000, 7000
_ORDERS = {"highest first": True, "lowest first": False}
_DEPTHS = {"explode depth": "explode_depth", "maximum function depth": "function_depth"}


class Output(NamedTuple):
    """What one `output` statement gave. `at` is its offset in the text."""

    name: str
    die: Die
    at: int


class Run:
    """The state of one run of a program, and the compiler of its closures."""

    def __init__(self, program: Program, lookup: Lookup) -> None:
        self.program, self.lookup = program, lookup
        self.settings, self.memo = Settings(), Memo()
        self.functions: dict[Signature, Function] = {}
        self.outputs: list[Output] = []
        self.uncharged = 0.0
        """Work that has been done since the last `charge`."""
        self._depth = self._deepest = 0
        """The depth of the call stack now, and the greatest that the current call has reached."""
        self._nodes = 0
        """How many expressions have been compiled, which gives the work of a block."""
        self._is_cut = False
        """Whether a call has gone past the maximum function depth."""
        self._constants: set[Evaluator] = set()
        self._cautioned: set[tuple[int, str]] = set()

    def run(self) -> list[Output]:
        """Runs the program, and returns its outputs."""
        budget.spend(len(self.program.text) * 1500)
        self._block(self.program.body)({})
        self.charge()
        return self.outputs

    def charge(self) -> None:
        """Charges the budget for the work so far, and trims the memo."""
        owed, self.uncharged = self.uncharged, 0
        budget.spend(owed)
        self.memo.trim()

    def caution(self, at: int, text: str) -> None:
        """Raises a caution about the text at this offset, only the first time."""
        if (at, text) not in self._cautioned:
            self._cautioned.add((at, text))
            cautions.caution(f"{self.program.place(at)}: {text}")

    def _block(self, block: Block) -> Executor:
        before = self._nodes
        steps = [self._statement(statement) for statement in block]
        work, self._nodes = (self._nodes - before + len(block) + 2) * _NODE_WORK, before

        def run(variables: Variables) -> Value | None:
            self.uncharged += work
            for step in steps:
                if (result := step(variables)) is not None:
                    return result
            return None

        return run

    def _statement(self, statement: syntax.Statement) -> Executor:
        match statement:
            case syntax.Result():
                return self.evaluator(statement.value)
            case syntax.Assignment():
                name, value = statement.name, self.evaluator(statement.value)

                def assign(variables: Variables) -> None:
                    variables[name] = value(variables)

                return assign
            case syntax.If():
                return self._if(statement)
            case syntax.Loop():
                return self._loop(statement)
            case syntax.Output():
                return self._output(statement)
            case syntax.Setting():
                return self._setting(statement)
        return self._definition(statement)

    def _if(self, statement: syntax.If) -> Executor:
        condition, then = self.evaluator(statement.condition), self._block(statement.then)
        otherwise = self._block(statement.otherwise) if statement.otherwise else None

        def choose(variables: Variables) -> Value | None:
            if type(holds := condition(variables)) is not int:
                mend = "pass it to a function, as a parameter with :n" if isinstance(holds, Die) else "compare it"
                if holds is EMPTY and self._is_cut:
                    mend = 'a call past the "maximum function depth" gives the empty die, so set that to more'
                reason = f"a condition must be a number, but this is {values.described(holds)}: {mend}"
                raise self.program.fault(statement.at, reason)
            return then(variables) if holds else otherwise(variables) if otherwise else None

        return choose

    def _loop(self, statement: syntax.Loop) -> Executor:
        name, over, body = statement.name, self.evaluator(statement.over), self._block(statement.body)

        def loop(variables: Variables) -> Value | None:
            try:
                if not isinstance(numbers := over(variables), tuple):
                    raise BadValue(f"a loop needs a sequence such as {{1..6}}, but this is {values.described(numbers)}")
                for variables[name] in numbers:
                    if (result := body(variables)) is not None:
                        return result
                    if self.uncharged > BATCH:
                        self.charge()
            except DiceError as error:
                raise self.program.fault(statement.at, error) from None
            return None

        return loop

    def _output(self, statement: syntax.Output) -> Executor:
        value = self.evaluator(statement.value)

        def piece(part: str | syntax.Variable, variables: Variables) -> str:
            if isinstance(part, str):
                return part
            found = variables[part.name] if part.name in variables else self.lookup(part.name)
            return f"[{part.name}]" if found is None else values.shown(found)

        def output(variables: Variables) -> None:
            if len(self.outputs) + 1 >= limits.RESULT_COLUMNS:
                raise self.program.fault(statement.at, TooBig("there are more outputs than a sheet has columns"))
            die, name = values.as_output(value(variables)), f"output {len(self.outputs) + 1}"
            if statement.name is not None:
                self.uncharged += len(statement.name) * _VALUE_WORK
                name = "".join([piece(part, variables) for part in statement.name])[: limits.CELL_TEXT]
            self.outputs.append(Output(name, die, statement.at))

        return output

    def _setting(self, statement: syntax.Setting) -> Executor:
        name, given = " ".join(statement.name.split()), statement.value
        value = (lambda _: " ".join(given.split())) if isinstance(given, str) else self.evaluator(given)

        def change(variables: Variables) -> None:
            wanted = value(variables)
            if name == "position order" and isinstance(wanted, str) and wanted in _ORDERS:
                self.settings.highest_first = _ORDERS[wanted]
            elif name in _DEPTHS and isinstance(wanted, int) and wanted > 0:
                setattr(self.settings, _DEPTHS[name], wanted)
            else:
                reason = f'{quoted(name)} is not "position order", "explode depth" or "maximum function depth"'
                if name == "position order" or name in _DEPTHS:
                    allowed = "a number of at least 1" if name in _DEPTHS else '"highest first" or "lowest first"'
                    reason = f'"{name}" must be {allowed}'
                raise self.program.fault(statement.at, reason)
            self.memo.clear()

        return change

    def _definition(self, statement: syntax.Definition) -> Executor:
        function = Function(statement, self._block(statement.body), self)

        def define(_: Variables) -> None:
            self.functions[statement.signature] = function
            self.uncharged += len(self.functions) * _VALUE_WORK
            self.memo.clear()
            for each in self.functions.values():
                each.clear_caches()

        return define

    def evaluator(self, expression: syntax.Expression) -> Evaluator:
        """Compiles an expression to a closure, which takes the variables and returns the value."""
        self._nodes += 1
        match expression:
            case syntax.Number():
                value = expression.value
                self._constants.add(evaluate := lambda _: value)
                return evaluate
            case syntax.Variable():
                return self._variable(expression)
        parts = [self.evaluator(part) for part in syntax.parts(expression)]
        match expression:
            case syntax.Call():
                return self._call(expression, parts)
            case syntax.Braces():
                made = self._braces(expression, parts)
            case syntax.Unary():
                made = self._unary(expression, *parts)
            case syntax.Binary():
                made = self._binary(expression, *parts)
                # What @ gives depends on a setting.
                if expression.symbol == "@":
                    return made
        return self._constant(made) if self._constants.issuperset(parts) else made

    def _constant(self, evaluate: Evaluator) -> Evaluator:
        """Wraps a constant expression, so that it is evaluated only once."""
        found: Value | None = None

        def constant(variables: Variables) -> Value:
            nonlocal found
            if found is None:
                found = evaluate(variables)
            return found

        self._constants.add(constant)
        return constant

    def _variable(self, variable: syntax.Variable) -> Evaluator:
        name = variable.name

        def unset() -> Value:
            try:
                if (found := self.lookup(name)) is None:
                    raise BadValue(f"{name} has no value: set it before it is used, or name it in a rule table")
            except DiceError as error:
                raise self.program.fault(variable.at, error) from None
            self.uncharged += _VALUE_WORK
            return found

        def read(variables: Variables) -> Value:
            try:
                return variables[name]
            except KeyError:
                return unset()

        return read

    def _unary(self, expression: syntax.Unary, operand: Evaluator) -> Evaluator:
        symbol = expression.symbol

        def unary(variables: Variables) -> Value:
            value = operand(variables)
            if symbol == "#" and type(value) is tuple:
                return len(value)
            try:
                self.uncharged += _VALUE_WORK + (len(value) * _ELEMENT_WORK if type(value) is tuple else 0)
                if symbol != "d" and not isinstance(value, Die):
                    return values.unary(symbol, value)
                if (found := self.memo.get(key := (symbol, value))) is None:
                    self.uncharged += _DIE_WORK
                    found = self.memo[key] = values.unary(symbol, value)
            except DiceError as error:
                raise self.program.fault(expression.at, error) from None
            return found

        return unary

    def _binary(self, expression: syntax.Binary, left: Evaluator, right: Evaluator) -> Evaluator:
        symbol, settings = expression.symbol, self.settings
        on_numbers = ON_NUMBERS.get(symbol)
        counts = on_numbers if symbol in syntax.COMPARISONS else None

        def operate(a: Value, b: Value) -> Value:
            if on_numbers:
                return values.binary(symbol, a, b)
            if symbol == "d":
                return values.many_dice(a, b)
            return values.at_positions(a, b, highest_first=settings.highest_first)

        def binary(variables: Variables) -> Value:
            a, b = left(variables), right(variables)
            try:
                if type(a) is int:
                    if on_numbers and type(b) is int:
                        return number if -LARGEST < (number := +on_numbers(a, b)) < LARGEST else refuse_size()
                    if symbol == "@" and type(b) is tuple:
                        return b[a - 1] if 0 < a <= len(b) else 0
                elif counts and type(a) is tuple and type(b) is int:
                    self.uncharged += _VALUE_WORK + len(a) * _ELEMENT_WORK
                    return a.count(b) if symbol == "=" else sum(map(counts, a, repeat(b)))
                numbers = (len(a) if type(a) is tuple else 0) + (len(b) if type(b) is tuple else 0)
                self.uncharged += 2 * _VALUE_WORK + numbers * _ELEMENT_WORK
                if symbol != "d" and not isinstance(a, Die) and not isinstance(b, Die):
                    found = operate(a, b)
                    return refuse_size() if type(found) is int and abs(found) >= LARGEST else found
                if (die := self.memo.get(key := (symbol, a, b))) is None:
                    self.uncharged += _DIE_WORK
                    die = self.memo[key] = operate(a, b)
            except DiceError as error:
                raise self.program.fault(expression.at, error) from None
            return die

        return binary

    def _braces(self, expression: syntax.Braces, parts: list[Evaluator]) -> Evaluator:
        waiting = iter(parts)
        elements = [
            (next(waiting), None if last is None else next(waiting), None if times is None else next(waiting))
            for _, last, times in expression.elements
        ]

        def braces(variables: Variables) -> Value:
            numbers: list[int] = []
            try:
                for first, last, times in elements:
                    value = first(variables)
                    if last:
                        start = values.number(value, "a range's end")
                        stop = values.number(last(variables), "a range's end")
                        values.check_length(max(0, stop - start))
                    more = range(start, stop + 1) if last else values.elements(value)
                    if times:
                        repeats = max(0, values.number(times(variables), "the number of repeats")) if more else 0
                        values.check_length(len(more) * repeats)
                        more = tuple(more) * repeats
                    numbers += more
                    if len(numbers) > 100:
                        values.check_length(len(numbers))
            except DiceError as error:
                raise self.program.fault(expression.at, error) from None
            self.uncharged += _VALUE_WORK + len(elements) * 300
            return tuple(numbers)

        return braces

    def _call(self, expression: syntax.Call, parts: list[Evaluator]) -> Evaluator:
        signature, builtin, settings = expression.signature, LIBRARY.get(expression.signature), self.settings

        def call(variables: Variables) -> Value:
            try:
                arguments, has_dice = [], False
                for part in parts:
                    arguments.append(argument := part(variables))
                    if type(argument) is tuple:
                        self.uncharged += len(argument) * _ELEMENT_WORK
                    elif type(argument) is not int:
                        has_dice = True
                function = self.functions.get(signature)
                if (function or builtin) and self._depth >= settings.function_depth:
                    return self._too_deep(expression.at)
                if function:
                    return self._invoke(function, tuple(arguments), variables)
                if builtin is None:
                    raise BadValue(self._unknown_function(signature))
                self.uncharged += 3 * _VALUE_WORK
                if self._depth >= self._deepest:
                    self._deepest = self._depth + 1
                if not has_dice:
                    return calls.call_builtin(builtin, settings, arguments)
                if (found := self.memo.get(key := (signature, *arguments))) is None:
                    self.uncharged += _DIE_WORK
                    found = self.memo[key] = calls.call_builtin(builtin, settings, arguments)
            except DiceError as error:
                raise self.program.fault(expression.at, error) from None
            except RecursionError:
                reason = TooBig('the calls go too deep: lower the "maximum function depth"')
                raise self.program.fault(expression.at, reason) from None
            return found

        return call

    def _too_deep(self, at: int) -> Value:
        if not self._is_cut:
            self.caution(
                at,
                f"this call goes past the function depth of {self._depth}, where it gives the empty die, as in "
                'AnyDice: to follow it further, set "maximum function depth" to more',
            )
        self._deepest, self._is_cut = self._depth + 1, True
        return EMPTY

    def _invoke(self, function: Function, arguments: tuple[Value, ...], variables: Variables) -> Value:
        """A memoised call. The key is the arguments, the free variables, and the depth if some call went too deep."""
        depth, most = self._depth, self.settings.function_depth
        inputs = function.inputs
        seen = tuple(map(variables.get, inputs))
        self.uncharged += _CALL_WORK + sum([len(x) * 10 if type(x) is tuple else 200 for x in seen])
        if self.uncharged > BATCH:
            self.charge()
        key = (function, arguments, seen)
        # An entry is the result, and how many levels of calls it took.
        entry: tuple[Value, int] | None = self.memo.get(key)
        if entry is None or depth + entry[1] > most:
            entry = self.memo.get((key, depth))
        if entry is None:
            outer, self._depth, self._deepest = self._deepest, depth + 1, depth + 1
            own = {name: value for name, value in zip(inputs, seen, strict=True) if value is not None}
            entry = function.call(arguments, own), self._deepest - depth
            self.memo[key if self._deepest <= most else (key, depth)] = entry
            self._depth, self._deepest = depth, outer
        result, levels = entry
        self._deepest = max(self._deepest, depth + levels)
        return result

    def _unknown_function(self, signature: Signature) -> str:
        spelt = syntax.spelt(signature)
        known = [*self.functions, *LIBRARY]
        if any([x for x in each if x] == [x for x in signature if x] and len(each) > len(signature) for each in known):
            return f"{spelt} has too few arguments: where two stand side by side, put each in round brackets"
        near = get_close_matches(spelt, [syntax.spelt(each) for each in known], 1)
        return f"there is no function {spelt}: " + (
            f"the nearest is {near[0]}" if near else "define it before it is used"
        )
