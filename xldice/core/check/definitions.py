"""Definitions and the rows of rule tables. Each call is written out in place, unless the definition calls itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from xldice import limits
from xldice.core import tree, written
from xldice.core.builtins import BUILTINS
from xldice.core.check import basics
from xldice.core.check.checker import Checker, Scope, checks, is_only_totalled, refuse, too_long
from xldice.core.check.spellings import nearest
from xldice.core.tree import Node
from xldice.core.types import NOTHING, NUMBER, Type
from xldice.errors import BadValue, Impossible, quoted

_ATOMS = (tree.Constant, tree.Name)


@dataclass(eq=False)
class _Recursion:
    """What is known so far of a definition that calls itself. It is checked again until this stops widening."""

    fresh: dict[int, Node]
    """The arguments that are rolled at each mention, by position."""
    types: dict[int, Type]
    """The types of the other arguments, by position."""
    function: tree.Function = field(default_factory=tree.Function)
    result: Type = NOTHING
    outer: dict[str, tree.Name] = field(default_factory=dict)
    """The names from outside that it uses."""
    totalled: set[int] = field(default_factory=set)
    """The positions of the arguments whose dice it never reads."""


@dataclass(eq=False)
class Definition:
    """A `let` with brackets, or a row of a rule table, with the scope that it was written in."""

    name: str
    parameters: tuple[written.Parameter, ...]
    value: Node
    scope: Scope
    place: str | None
    is_open: bool = False
    """Whether a call of it is being checked."""
    calls_itself: bool = False
    recursion: _Recursion | None = None
    typed: Node | None = None
    """The checked body, kept for every later call if it takes no arguments."""

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(each.name for each in self.parameters)})"


class _SelfCallError(Exception):
    """A definition was met inside itself, so its call must be checked anew."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition


@checks(written.Define)
def _define(checker: Checker, node: written.Define, scope: Scope) -> Node:
    inner = dict(scope)
    inner[node.name] = Definition(node.name, node.parameters, node.value, inner, checker.place)
    return checker.typed(node.body, inner)


@checks(written.Reference)
def _reference(checker: Checker, node: written.Reference, scope: Scope) -> Node:
    meant = scope[node.name] if isinstance(scope.get(node.name), Definition) else _rule(checker, node, scope)
    if isinstance(meant, tree.Name):
        if node.arguments:
            refuse(node, f"{quoted(node.name)} is rolled once for the whole roll, and takes no arguments")
        return basics.mention_of(checker, node, scope, meant)
    if len(node.arguments or ()) != len(meant.parameters):
        count = len(node.arguments or ())
        wanted = meant.usage if meant.parameters or not meant.place else meant.name
        refuse(node, f"write {wanted}, not {node.name} with {count or 'nothing'} in its brackets")
    arguments = [checker.typed(argument, scope) for argument in node.arguments or ()]
    return checker.staying_pool(meant.typed or _call(checker, meant, arguments, node))


def _rule(checker: Checker, node: written.Reference, scope: Scope) -> Definition | tree.Name:
    """The definition for a name in the rule tables, or its binder if the rule is rolled once for the whole roll."""
    key = node.name
    if key not in checker.rules:
        if (rule := checker.inputs.rule(node.name)) is None:
            _refuse_unknown(checker, node, scope)
        definition = Definition(node.name, rule.roll.parameters, rule.roll.root, {}, rule.place)
        checker.rules[key] = None if rule.is_shared else definition
        if rule.is_shared:
            try:
                value = _body(checker, definition, [])
            except _SelfCallError:
                del checker.rules[key]
                raise
            checker.rules[key] = checker.binder(node.name, value.type, value)
            checker.shared.append((checker.rules[key].name, value))
    meant: Definition | tree.Name | None = checker.rules[key]
    if meant is None:
        raise Impossible(f"{quoted(node.name)} is rolled once for the whole roll, so it cannot use itself")
    return meant


def _refuse_unknown(checker: Checker, node: written.Reference, scope: Scope) -> NoReturn:
    """Refuses a name that nothing defines, and suggests the nearest."""
    name, functions = node.name, sorted({*written.FORMS, *(x.name for x in BUILTINS.values() if x.usage)})
    own = [*scope, *checker.inputs.names()]
    if hint := checker.inputs.hint(name):
        refuse(node, f"{quoted(name)} has no rule: {hint}")
    if node.arguments is not None:
        guess = f"Did you mean {found}? " if (found := nearest(name, [*own, *functions])) else ""
        refuse(node, f"there is no function {quoted(name)}. {guess}These exist: {', '.join(functions)}")
    if name in ("d", "w") and not own:
        refuse(node, f'expected the number of faces after "{name}", as in d6')
    if name in functions:
        refuse(node, f'expected "(" after {name}')
    found = nearest(name, own)
    if label := None if found else nearest(name, checker.spellings.all()):
        found = f"'{label}'"
    if found:
        refuse(node, f"{quoted(name)} is no die, function or name. Did you mean {found}?")
    refuse(
        node,
        f"{quoted(name)} is no die, function or name. Name a roll first with let or in a rule table, "
        "put a label in 'quotes', or pass a cell as @1",
    )


def _body(checker: Checker, definition: Definition, meanings: Sequence[Node]) -> Node:
    """Checks a definition's body, with each parameter standing for its node in `meanings`."""
    names = {parameter.name: meant for parameter, meant in zip(definition.parameters, meanings, strict=True)}
    checker.depth += 1
    definition.is_open = True
    try:
        with checker.within(definition.place):
            if checker.depth > limits.NESTING:
                raise BadValue(f"rules and definitions use each other more than {limits.NESTING} deep: join some")
            if written.Template(definition.value).is_conditioned:
                raise BadValue('"given" conditions the whole roll: move it there')
            body = checker.typed(definition.value, {**definition.scope, **names})
    finally:
        definition.is_open = False
        checker.depth -= 1
    if body.length > 10 * limits.WRITTEN_OUT:
        raise too_long()
    return body


def _call(checker: Checker, definition: Definition, arguments: list[Node], source: Node) -> Node:
    """Checks a call: it is written out in place, or becomes an `Apply` if the definition calls itself."""
    if definition.recursion:
        return _applied(checker, definition, definition.recursion, arguments, source)
    if definition.is_open:
        raise _SelfCallError(definition)
    typed = None
    if not definition.calls_itself:
        try:
            typed = _written_out(checker, definition, arguments, source)
        except _SelfCallError as met:
            if met.definition is not definition:
                raise
            definition.calls_itself = True
    typed = typed or _recursive(checker, definition, arguments, source)
    # Inside a definition that is still being checked, a call may hold types that are too narrow.
    if not definition.parameters and not checker.recursions:
        definition.typed = typed
    return typed


def _written_out(checker: Checker, definition: Definition, arguments: list[Node], source: Node) -> Node:
    """The body in place of a call, under a `let` for each argument that must be rolled only once."""
    meanings = [
        argument if is_fresh or isinstance(argument, _ATOMS) else checker.binder(name, argument.type, argument)
        for (name, is_fresh), argument in zip(definition.parameters, arguments, strict=True)
    ]
    body = _body(checker, definition, meanings)
    for meant, argument in zip(meanings[::-1], arguments[::-1], strict=True):
        if meant is not argument:
            assert isinstance(meant, tree.Name)
            body = checker.bound(meant, argument, body, source)
    return body


def _recursive(checker: Checker, definition: Definition, arguments: list[Node], source: Node) -> Node:
    """Checks the first call of a definition that calls itself, widening its types until they are stable."""
    fresh = {at: argument for at, argument in enumerate(arguments) if definition.parameters[at].is_fresh}
    known = definition.recursion = _Recursion(fresh, {at: x.type for at, x in enumerate(arguments) if at not in fresh})
    checker.recursions += 1
    try:
        while not _at_fixed_point(checker, definition, known):
            pass
    finally:
        definition.recursion = None
        checker.recursions -= 1
    if _always_calls(known.function.body, known.function):
        place = f" ({definition.place})" if definition.place else ""
        raise Impossible(
            f"{quoted(definition.name)}{place} always comes back to itself, so it never ends: stop it with if"
        )
    return _applied(checker, definition, known, arguments, source)


def _at_fixed_point(checker: Checker, definition: Definition, known: _Recursion) -> bool:
    """Checks the body once more, and updates `known`. True if nothing in it changed."""
    before = dict(known.types), known.result, dict(known.outer), set(known.totalled)
    names = {at: checker.binder(definition.parameters[at].name, its_type) for at, its_type in known.types.items()}
    body = _body(checker, definition, [(names | known.fresh)[at] for at in range(len(definition.parameters))])
    body = checker.as_pool(body) if known.result.pool else body
    known.result = body.type if known.result is NOTHING else known.result.joined(body.type)
    own = {name.name for name in names.values()}
    for node in tree.walk(body):
        if isinstance(node, tree.Name) and node.name in body.free and node.name not in own:
            known.outer.setdefault(node.name, node)
    if before == (known.types, known.result, known.outer, known.totalled):
        # Totals are far fewer than hands.
        for at, name in names.items():
            if name.is_pool and is_only_totalled(name, body):
                known.totalled.add(at)
                known.types[at] = name.type.added() if name.type.is_symbolic else NUMBER
    function = known.function
    function.name, function.written, function.body = definition.name, len(names), body
    function.parameters = (*names.values(), *known.outer.values())
    return before == (known.types, known.result, known.outer, known.totalled)


def _applied(checker: Checker, definition: Definition, known: _Recursion, arguments: list[Node], source: Node) -> Node:
    """The `Apply` for one call of a recursive definition. Its arguments widen the types in `known`."""
    for at, first in known.fresh.items():
        if arguments[at] != first:
            name = definition.parameters[at].name
            refuse(source, f"where {definition.name} calls itself, it must pass on its fresh {name} unchanged")
    passed = []
    for at in known.types:
        argument = checker.total(arguments[at]) if at in known.totalled else arguments[at]
        known.types[at] = known.types[at].joined(argument.type)
        passed.append(checker.as_pool(argument) if known.types[at].pool else argument)
    call = tree.Apply(known.function, [*passed, *known.outer.values()], known.result.pool)
    return checker.made(call, source, known.result)


def _always_calls(node: Node, function: tree.Function) -> bool:
    """Whether every way through a node calls the function."""
    if isinstance(node, tree.Apply) and node.function is function:
        return True
    if any(_always_calls(child, function) for child in node.children[: node.lazy_from] if child.random):
        return True
    return isinstance(node, tree.If) and _always_calls(node.then, function) and _always_calls(node.otherwise, function)
