"""The grammar of calls, and of what binds a name: `let`, definitions, loops and choices."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NoReturn

from xldice.core import tree, written
from xldice.core.builtin import Builtin, Shape
from xldice.core.builtins import BUILTINS, pools
from xldice.core.tree import Node
from xldice.core.written import FORMS, Parameter, Slot
from xldice.errors import Impossible, quoted
from xldice.notation.dice_terms import WORD, TermParser
from xldice.notation.scanner import pattern

KEYWORDS = {"let", "given", "and", "or", "not"}
_READS_AS_DIE = re.compile(r"[dw](?:[0-9]|f$)")
_FRESH = pattern(r"fresh(?= +[^\W\d])")
_IN = pattern(r"in(?![^\W\d])")
_LET_NAME = pattern(r"let(?= +[^\W\d])")
_NEXT_BINDING = pattern(r", *+(?:let +)?[^\W\d]\w* *+(?:\([\w ,;]*\) *+)?=(?!=)")
_NAME_IN = pattern(r"[^\W\d]\w* +in(?![^\W\d])")
_ANY = pattern(r"any *+\(")
_DIE_FIRST = pattern(r"[dw][0-9]")
_ASSIGNMENT = pattern(r"[^\W\d]\w* *+=")


def is_function(name: str) -> bool:
    """Whether the notation has a function or a special form of this name."""
    return name in FORMS or (name in BUILTINS and bool(BUILTINS[name].usage))


def _is_reserved(name: str) -> bool:
    return name in KEYWORDS or name in ("sum", "count") or bool(_READS_AS_DIE.match(name))


class CallParser(TermParser):
    """Parses calls and bindings, and tracks the lexical scope.

    A special form, such as `if` or `each`, has a grammar of its own. Its method takes its name and the offset of that
    name, and starts after the opening bracket.
    """

    def __init__(self, typed: str) -> None:
        super().__init__(typed)
        self.scope: dict[str, bool] = {}
        """The names in scope at the cursor, each with whether it is a definition, which takes arguments."""

    @contextmanager
    def binding(self, names: Mapping[str, bool]) -> Iterator[None]:
        """Adds these names to the scope inside the block."""
        outer, self.scope = self.scope, {**self.scope, **names}
        yield
        self.scope = outer

    def condition(self, node: Node) -> Node:
        """The node, where it is used as a condition. A bare `@1` is recorded as one."""
        return self.used_as(node, "condition") if isinstance(node, Slot) else node

    def arguments(self, closer: str = ")", function: Builtin | None = None) -> list[Node]:
        """Parses a list, from after its opening bracket through `closer`. `function` says which items are tests."""
        arguments: list[Node] = []
        separators: set[str] = set()
        if closer == ")" and self.skip(closer):
            return []
        while not arguments or self.separated(separators):
            is_test = function and function.parameter(len(arguments)).shape is Shape.TEST
            arguments.append(self.test() if is_test else self.expression())
        self.expect(closer, "or a comma")
        return arguments

    def call(self, name: str, at: int) -> Node:
        """Parses a call of a built-in function or a special form, from after its opening bracket."""
        if name in FORMS:
            return _FORM_PARSERS[name](self, name, at)
        function, start = BUILTINS[name], self.at
        arguments = self.arguments(")", function)
        if function.gathers and len(arguments) > 1:
            arguments = [tree.Call(pools.totals, *arguments).at(self.span(start))]
        if len(arguments) != len(function.parameters) and not function.repeats:
            self._refuse_argument_count(name, arguments, at)
        return tree.Call(function, *arguments)

    def _refuse_form(self, name: str, at: int) -> NoReturn:
        self.refuse(f"write {FORMS[name]}", at)

    def _refuse_argument_count(self, name: str, arguments: list[Node], at: int) -> NoReturn:
        usage = FORMS.get(name) or BUILTINS[name].usage
        self.refuse(f"write {usage}, not {name} with {len(arguments) or 'nothing'} in its brackets", at)

    def _fixed_arguments(self, name: str, at: int, *counts: int) -> list[Node]:
        """Parses the arguments of a form, whose number must be one of `counts`."""
        arguments = self.arguments()
        return arguments if len(arguments) in counts else self._refuse_argument_count(name, arguments, at)

    def _comma(self, name: str, at: int) -> None:
        """Moves past the comma before the next part of a form, or refuses."""
        if not self.separated(set()):
            self._refuse_form(name, at)

    def _last_argument(self, name: str, at: int) -> Node:
        self._comma(name, at)
        last = self.arguments()
        return last[0] if len(last) == 1 else self._refuse_form(name, at)

    def new_name(self) -> str:
        """Parses a name that is being bound, and refuses a reserved word."""
        word = self.take(WORD) or self.expected("a name")
        if _is_reserved(name := word[1].casefold()):
            self.refuse(f"{quoted(name)} already means something in a roll: choose another name", word.start())
        return name

    def _assignment(self) -> tuple[str, Node]:
        """Parses `name = expression`."""
        name = self.new_name()
        self.expect("=", "after the name")
        return name, self.expression()

    def parameters(self) -> tuple[Parameter, ...]:
        """Parses the parameters of a definition, from after the opening bracket."""
        found: list[Parameter] = []
        while not self.skip(")"):
            if found and not self.separated(set()):
                self.expected('")" or a comma')
            at, is_fresh = self.at, bool(self.take(_FRESH))
            found.append(Parameter(self.new_name(), is_fresh))
            if any(earlier.name == found[-1].name for earlier in found[:-1]):
                self.refuse(f"two arguments are named {quoted(found[-1].name)}: rename one", at)
        return tuple(found)

    def let(self, body: Callable[[], Node]) -> Node:
        """Parses a binding, from after the word `let` or a comma in its place. `body` parses what follows the `;`."""
        start, name = self.at, self.new_name()
        parameters = self.parameters() if self.skip("(") else None
        self.expect("=", "after the name")
        with self.binding({} if parameters is None else {name: True} | {each.name: False for each in parameters}):
            value = self.expression()
        with self.binding({name: parameters is not None}):
            if self.text.startswith(",", self.at) and self._take_next_binding():
                self.deeper()
                rest = self.let(body)
                self.depth -= 1
            else:
                self.expect(";", "after the roll that let names")
                rest = body()
        node = tree.Let(name, value, rest) if parameters is None else written.Define(name, parameters, value, rest)
        return node.at(self.span(start))

    def _take_next_binding(self) -> bool:
        if not self.peek(_NEXT_BINDING):
            return False
        self.skip(",")
        self.take(_LET_NAME)
        return True

    def _if(self, name: str, at: int) -> Node:
        condition, then, *otherwise = self._fixed_arguments(name, at, 2, 3)
        return tree.If(self.condition(condition), then, otherwise[0] if otherwise else written.OMITTED)

    def _ifs(self, name: str, at: int) -> Node:
        arguments, depth = self.arguments(), self.depth
        if len(arguments) < 3 or len(arguments) % 2 == 0:
            self.refuse(f"ifs needs a last part, for when no condition holds: write {FORMS[name]}", at)
        node = arguments.pop()
        while arguments:
            self.deeper()
            then, condition = arguments.pop(), arguments.pop()
            node = tree.If(self.condition(condition), then, node).at(self.span(at))
        self.depth = depth
        return node

    def _draw(self, name: str, at: int) -> Node:
        return tree.Draw(*self._fixed_arguments(name, at, 2))

    def _table_slot(self, node: Node, use: written.Use, name: str, at: int) -> Slot:
        if not isinstance(node, Slot):
            self.refuse(f"{name} takes its table from cells: write {FORMS[name]}", at)
        return self.used_as(node, use)

    def _lookup(self, name: str, at: int) -> Node:
        key, cells, *default = self._fixed_arguments(name, at, 2, 3)
        return written.TableLookup(key, self._table_slot(cells, "table", name, at), default[0] if default else None)

    def _table(self, name: str, at: int) -> Node:
        *keys, cells = self._fixed_arguments(name, at, 2, 3)
        return written.PrintedLookup(keys, self._table_slot(cells, "printed table", name, at))

    def _each(self, name: str, at: int) -> Node:
        names = [self.new_name()] if self.peek(WORD) and not self.peek(_DIE_FIRST) else []
        if name == "eachset" and names:
            self._comma(name, at)
            names.append(self.new_name())
        if not self.take(_IN) or len(set(names)) < len(names):
            self._refuse_form(name, at)
        pool = self.expression()
        with self.binding(dict.fromkeys(names, False)):
            return tree.Each(names, pool, self._last_argument(name, at))

    def _reroll_or_explode(self, name: str, at: int) -> Node:
        term = self.expression()
        self._comma(name, at)
        return written.Reshaped(name, term, self.test(), self._last_argument(name, at))

    def _loop(self, name: str, at: int) -> Node:
        at = self.at
        state, start = self._assignment()
        with self.binding({state: False}):
            rest = self.arguments() if self.separated(set()) else []
        if len(rest) != 2:
            self._refuse_form(name, at)
        step, stop = rest
        return tree.Loop(name, state, start, step, self.condition(stop))

    def _times(self, name: str, at: int) -> Node:
        count = self.expression()
        self._comma(name, at)
        if not self.peek(_ASSIGNMENT):
            self._refuse_form(name, at)
        state, start = self._assignment()
        with self.binding({state: False}):
            return tree.Loop(name, state, start, self._last_argument(name, at), count)

    def _choice(self, word: str, at: int) -> Node:
        if self.text.startswith(")", self.at):
            raise Impossible(f"column {at + 1}: {word} has no options: write {FORMS[word]}")
        if not self.peek(_NAME_IN):
            return self._options(word, "listed", "", written.OMITTED, at)
        name = self.new_name()
        self.take(_IN)
        start = self.at
        if not self.scope.get("any") and self.take(_ANY):
            pool = self.expression()
            self.expect(")", "after the pool of any")
            return self._options(word, "parts", name, pool, at)
        first = self.expression()
        if self.skip_dots():
            return self._options(word, "span", name, written.Parts(first, self.expression()).at(self.span(start)), at)
        return self._options(word, "dice", name, first, at)

    def _hold(self, word: str, at: int) -> Node:
        if not self.peek(_ASSIGNMENT):
            self._refuse_form(word, at)
        name, term = self._assignment()
        self._comma(word, at)
        return self._options(word, "hold", name, written.Parts(term, self.expression()), at)

    def _options(self, word: str, form: tree.Form, name: str, source: Node, at: int) -> Node:
        """Parses the rolls of a choice, through its closing bracket. `name` is bound to each option in `source`."""
        rolls, texts, separators = list[Node](), list[str](), set[str]()
        if name:
            self._comma(word, at)
        with self.binding({name: False} if name else {}):
            while not rolls or self.separated(separators):
                start = self.at
                rolls.append(self.expression())
                texts.append(self.span(start).text)
        self.expect(")", "or a comma")
        if name and len(rolls) > 1:
            self._refuse_form(word, at)
        return tree.Choose(word, form, name, source, rolls, texts)


_FORM_PARSERS: dict[str, Callable[[CallParser, str, int], Node]] = {
    "if": CallParser._if,
    "ifs": CallParser._ifs,
    "draw": CallParser._draw,
    "lookup": CallParser._lookup,
    "table": CallParser._table,
    "each": CallParser._each,
    "eachset": CallParser._each,
    "reroll": CallParser._reroll_or_explode,
    "explode": CallParser._reroll_or_explode,
    "repeat": CallParser._loop,
    "steps": CallParser._loop,
    "times": CallParser._times,
    "best": CallParser._choice,
    "least": CallParser._choice,
    "hold": CallParser._hold,
}
