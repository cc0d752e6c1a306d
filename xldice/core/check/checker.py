"""The state of one check, and the steps that every kind of node shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, NoReturn, TypeVar

from xldice import cautions, limits
from xldice.core import slips, terms, tree
from xldice.core.builtins import maths, pools
from xldice.core.check.inputs import Inputs, PlacedError
from xldice.core.check.spellings import Spellings
from xldice.core.constants import Parameters
from xldice.core.numbers import Rational
from xldice.core.roll import Roll
from xldice.core.source import Caution, Slip
from xldice.core.tree import Node
from xldice.core.types import NUMBER, Type
from xldice.core.values import Outcome
from xldice.errors import BadValue, DiceError, TooBig

Scope = Mapping[str, Any]
"""For each written name, the typed node that stands for it at each mention, or its definition."""
Check = Callable[["Checker", Any, Scope], Node]
Declared = TypeVar("Declared", bound=Check)
_CHECKS: dict[Any, Check] = {}
_ZERO, _ONE = tree.Constant(0), tree.Constant(1)


def checks(*kinds: Any) -> Callable[[Declared], Declared]:
    """Declares how to check the written nodes of some classes, or the calls of some built-in functions."""

    def declare(check: Declared) -> Declared:
        _CHECKS.update(dict.fromkeys(kinds, check))
        return check

    return declare


@contextmanager
def _within(place: str | None) -> Iterator[None]:
    """Faults and cautions inside the block are said to lie in this place, unless they name one of their own."""
    if place is None:
        yield
        return
    try:
        with cautions.collected() as raised:
            yield
    except PlacedError:
        raise
    except Slip as slip:
        raise Slip(slip.advice.lying_in(place)) from None
    except DiceError as error:
        raise PlacedError(f"in {place}, {error}", error.code) from None
    for text in raised:
        if isinstance(text, Caution):
            cautions.caution(Caution(text.advice.lying_in(place)))
        else:
            cautions.caution(text if text.startswith("in ") else f"in {place}, {text}")


class Checker:
    """The state of one check. `typed`, `value` and `pool` take a written node, and give the checked one."""

    def __init__(self, parameters: Mapping[str, Rational], inputs: Inputs, stand_ins: Mapping[int, Outcome]) -> None:
        self.parameters, self.inputs = parameters, inputs
        self.stand_ins = stand_ins
        """By slot number, the constants that stand for values which are not read as rolls."""
        self.built_in = Parameters(parameters)
        """Folds constants. Once it has read a parameter, that number is built into the tree."""
        self.spellings = Spellings()
        self.rechecks: list[tuple[slips.Rule, Node]] = []
        self.shared: list[tuple[str, Node]] = []
        """The rules that are rolled once for the whole roll. Each may use those before it."""
        self.slot_rolls: dict[str, Node | None] = {}
        """The checked roll of each value that holds one, by a name such as "@1". None while it is being checked."""
        self.rules: dict[str, Any] = {}
        """By name, each rule met so far: its `Definition`, or if it is shared its binder, which is None at first."""
        self.depth = 0
        """How many bodies of definitions are being checked, one inside another."""
        self.recursions = 0
        """How many of those call themselves."""
        self.totalled: Node | None = None
        """The written node whose total is about to be taken."""
        self.has_choices = False
        self.cards: set[str] = set()
        """The names of the cards in the roll's decks."""
        self._place: str | None = None
        self._binders: dict[str, int] = {}
        self._later: dict[int, list[tuple[Node, str | None, Callable[[], None]]]] = {}
        self._steps = 0

    def typed(self, node: Node, scope: Scope) -> Node:
        """Checks a node as it is: a pool if it is one, and otherwise an outcome, a test or a die."""
        self._steps += 1
        if self._steps > limits.WRITTEN_OUT:
            raise too_long()
        if type(node) is tree.Constant and type(node.value) is int:
            return node
        return (_CHECKS.get(node.kind) or _CHECKS[node.__class__])(self, node, scope)

    def value(self, node: Node, scope: Scope) -> Node:
        """Checks a node where one outcome is needed, so that a pool gives its total."""
        self.totalled = node
        typed = self.typed(node, scope)
        return self.total(typed) if typed.is_pool else typed

    def pool(self, node: Node, scope: Scope) -> Node:
        """Checks a node where dice are needed, so that an outcome is a pool of one."""
        return self.as_pool(self.typed(node, scope))

    def total(self, typed: Node) -> Node:
        """A checked node as one outcome."""
        if not typed.is_pool:
            return typed
        if isinstance(typed, tree.If):
            then, otherwise = (self._branch_total(branch) for branch in typed.children[1:])
            return self.made(tree.If(typed.condition, then, otherwise), typed, either_branch(then, otherwise))
        return self.made(tree.Call(pools.total, typed), typed, total_type(typed))

    def _branch_total(self, branch: Node) -> Node:
        return branch.children[0] if branch.kind is pools.single else self.total(branch)

    def as_pool(self, typed: Node) -> Node:
        """A checked node as a pool."""
        if typed.is_pool:
            return typed
        if isinstance(typed, tree.Let):
            return self.made(tree.Let(typed.name, typed.value, self.as_pool(typed.body)), typed, typed.type.as_pool())
        return self.made(tree.Call(pools.single, typed), typed, typed.type.as_pool())

    def made(self, new: Node, source: Node, its_type: Type = NUMBER) -> Node:
        """Gives a new node its type and the span of `source`, runs the lint rules for its kind, and returns it."""
        new.span, new.type = source.span, its_type
        if rules := slips.RULES.get(new.kind):
            self._apply(rules, new)
        return new

    def _apply(self, rules: Iterable[slips.Rule], node: Node) -> None:
        """Runs lint rules on a node. One that reads a parameter is put off until its number is known."""
        if not self.parameters:
            # No verdict can depend on a number, so none need be held back.
            for rule in rules:
                rule(node, self.built_in)
            return
        for rule in rules:
            parameters = Parameters(self.parameters)
            with cautions.collected() as raised:
                rule(node, parameters)
            if parameters.asked:
                self.rechecks.append((_placed(rule, self._place), node))
            for text in () if parameters.asked else raised:
                cautions.caution(text)

    def binder(self, written: str, its_type: Type, named: Node | None = None) -> tree.Name:
        """A name that no other binder of the roll has, so that a definition can be written out anywhere."""
        earlier = self._binders.get(written, 0)
        self._binders[written] = earlier + 1
        name = tree.Name(f"{written}′{earlier}" if earlier else written, its_type.pool)
        name.type, name.named = its_type, named
        return name

    def bound(self, name: tree.Name, value: Node, body: Node, source: Node) -> Node:
        """The checked `let` that gives `value` this name in `body`."""
        let = self.made(tree.Let(name.name, value, body), source, body.type)
        let.stays_pool = body.stays_pool
        return let

    @contextmanager
    def within(self, place: str | None) -> Iterator[None]:
        """Faults and cautions inside the block are said to lie in `place`, such as a rule's cell."""
        outer, self._place = self._place, place
        try:
            with _within(place or (outer and "the roll")):
                yield
        finally:
            self._place = outer

    @property
    def place(self) -> str | None:
        return self._place

    def later(self, node: Node, remark: Callable[[], None]) -> None:
        """Puts off a refusal or a caution until the end, and drops it if this node is no longer in the tree.

        A loop or a call is checked again until its types stop widening, and what was said of narrower ones is void.
        """
        self._later.setdefault(id(node), []).append((node, self._place, remark))

    def staying_pool(self, typed: Node) -> Node:
        """A pool with `stays_pool` set. It is a copy, since the node may stand elsewhere too."""
        if not typed.is_pool or typed.stays_pool:
            return typed
        marked = copy(typed)
        marked.stays_pool = True
        if id(typed) in self._later:
            self._later[id(marked)] = [(marked, *rest) for _, *rest in self._later[id(typed)]]  # type: ignore[misc]
        return marked

    def finish(self, root: Node) -> None:
        """Makes the remarks that `later` put off, and runs the lint rules for the whole roll."""
        # A fault within a part is the cause of any in what holds that part.
        remarked = [node for node in tree.walk(root, calls=True) if id(node) in self._later] if self._later else []
        for node in sorted(remarked, key=lambda node: node.length):
            for _, place, remark in self._later[id(node)]:
                with _within(place):
                    remark()
        self._apply(slips.RULES[Roll], root)


def _placed(rule: slips.Rule, place: str | None) -> slips.Rule:
    def placed(node: Node, parameters: Parameters) -> None:
        with _within(place):
            rule(node, parameters)

    return placed if place else rule


def refuse(node: Node, reason: str) -> NoReturn:
    """Refuses the roll, at the node's column if it has one."""
    if node.span:
        node.span.refuse(reason)
    raise BadValue(reason)


def caution(node: Node, reason: str) -> None:
    """Adds a caution that offers no rewrite, at the node's column if it has one."""
    cautions.caution(f"column {node.span.start + 1}: {reason}" if node.span else reason)


def switch(index: Node, cases: Sequence[tuple[int, Node]], source: Node, its_type: Type | None = None) -> Node:
    """A balanced tree of `if`s that gives the roll of the case whose number is `index`. The numbers must rise.

    Each `if` has the span of `source`, and `its_type` or else the type of its branches.
    """
    if len(cases) == 1:
        return cases[0][1]
    half = len(cases) // 2
    low, high = switch(index, cases[:half], source, its_type), switch(index, cases[half:], source, its_type)
    branch = tree.If(tree.Call(maths.COMPARE["<"], index, tree.Constant(cases[half][0])), low, high)
    branch.span, branch.type = source.span, its_type or low.type.joined(high.type)
    return branch


def too_long() -> TooBig:
    return TooBig(
        f"the roll has more than {limits.WRITTEN_OUT:,} parts once its rules and definitions are written out: "
        "write 10#a in place of a+a+..., or use fewer rules"
    )


def either_branch(then: Node, otherwise: Node) -> Type:
    """The type of an `if` with these branches. Beside a record, 0 is the record that has no field."""
    for one, other in ((then, otherwise), (otherwise, then)):
        if one.type.fields and other == _ZERO:
            return one.type
    return then.type.joined(otherwise.type)


def is_one_die(pool: Node) -> bool:
    """Whether a checked pool is sure to hold exactly one die."""
    if isinstance(pool, tree.Name):
        return pool.named is not None and is_one_die(pool.named)
    if isinstance(pool, tree.Dice | tree.Draw | tree.Deal | tree.Repeat | tree.Reroll):
        return pool.children[0] == _ONE and not terms.explodes(pool.children[1])
    return pool.kind is pools.single


def total_type(pool: Node) -> Type:
    """The type of a checked pool's total."""
    if not pool.type.is_symbolic:
        return NUMBER
    return pool.type.as_die() if is_one_die(pool) else pool.type.added()


def is_only_totalled(name: tree.Name, *nodes: Node) -> bool:
    """Whether nothing in these nodes reads the dice of a named pool."""
    parents = (parent for node in nodes for parent in tree.walk(node) if name in parent.children)
    return name not in nodes and all(parent.kind is pools.total for parent in parents)
