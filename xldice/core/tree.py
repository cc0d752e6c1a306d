"""The immutable tree of a roll.

Once checked, a tree is explicit: a pool stands only where a pool is taken, and every name has a binder, or is a
parameter such as `@1`. Each mention of a node that rolls is a fresh roll.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import is_
from typing import Any, ClassVar, Literal, Self

from xldice.core.builtin import Builtin, Shape
from xldice.core.source import Span
from xldice.core.types import NUMBER, Type
from xldice.core.values import Die, Table

_NO_NAMES: frozenset[str] = frozenset()
_ALL = 1 << 30


class Node:
    """Nodes are equal if they mean the same, wherever they were written. They are cache keys, so each hashes once."""

    kind: Any
    """Its class, or the built-in function that it calls."""
    children: tuple["Node", ...] = ()
    free: frozenset[str] = _NO_NAMES
    """The names that it uses and does not bind itself."""
    binds: tuple[str, ...] = ()
    """The names that it binds, in every child but the first."""
    random = False
    """Whether it rolls or loops. If not, it has one value once its free names have theirs."""
    is_pool = False
    length = 1
    """How many nodes, faces and rows it holds, counting a shared one at each mention."""
    has_let = False
    """Whether it holds a `Let` or an `Each`, which the planner must look at."""
    span: Span | None = None
    type: Type = NUMBER
    """Set by the checker. A node that an engine makes for itself has only `is_pool`."""
    stays_pool = False
    """Set by the checker: whether it is a pool even as the branch of an `if` or the start of a loop."""
    lazy_from: ClassVar[int] = _ALL
    """The children from this position on are rolled only if they are needed."""
    repeats_from: ClassVar[int] = _ALL
    """The children from this position on may be rolled many times."""
    _own: Any
    _hash: int

    def _holds(self, own: Any, children: tuple["Node", ...]) -> None:
        """Sets the children and all that follows from them. `own` is whatever else tells such nodes apart."""
        free, random, has_let, length, hashes = _NO_NAMES, self.random, self.has_let, 1, [own]
        for child in children:
            if child.free:
                free = free | child.free if free else child.free
            random, has_let = random or child.random, has_let or child.has_let
            length += child.length
            hashes.append(child._hash)
        if self.binds:
            free = free.difference(self.binds) | children[0].free
        self.children, self.free, self.random, self.has_let, self.length = children, free, random, has_let, length
        self._own, self._hash = own, hash((self.__class__, *hashes))

    def __init_subclass__(cls) -> None:
        cls.kind = cls

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        if self is other:
            return True
        is_alike = other.__class__ is self.__class__ and self._hash == other._hash
        return is_alike and self._own == other._own and self.children == other.children

    def __repr__(self) -> str:
        return f"{self.__class__.__name__}({', '.join(map(repr, [self._own, *self.children]))})"

    def with_children(self, children: Sequence["Node"]) -> "Node":
        """A node of the same kind with these children."""
        return self.__class__(*children)

    def binding(self, names: Sequence[str], children: Sequence["Node"]) -> "Node":
        """As `with_children`, for a node that binds names, with these in their place."""
        raise NotImplementedError

    def rebuilt(self, change: Callable[["Node"], "Node"]) -> "Node":
        """The same node with `change` applied to each child."""
        children = [change(child) for child in self.children]
        return self if all(map(is_, children, self.children)) else self.with_children(children)

    def at(self, span: Span | None) -> Self:
        """Notes where a new node was written."""
        self.span = span
        return self


class Constant(Node):
    """A number, a label or a record, or a hand, a die, a test or a table."""

    __match_args__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = self._own = value
        self._hash = hash(value)
        if type(value) is tuple:
            self.is_pool, self.length = True, 1 + len(value)
        elif type(value) is Die and not isinstance(value.faces, int):
            self.length = 1 + len(value.faces)


class Name(Node):
    __match_args__ = ("name",)
    named: Node | None = None
    """Set by the checker: the roll that a `let` gave this name."""

    def __init__(self, name: str, is_pool: bool = False) -> None:
        self.name, self.is_pool, self.free = name, is_pool, frozenset([name])
        self._own = name, is_pool
        self._hash = hash(name)


class Call(Node):
    """A built-in function. All of its arguments are rolled, from left to right."""

    __match_args__ = ("function", "arguments")

    def __init__(self, function: Builtin, *arguments: Node) -> None:
        self.function = self.kind = function
        self.arguments, self.is_pool = arguments, function.gives is Shape.POOL
        self._holds(function, arguments)

    def with_children(self, children: Sequence[Node]) -> Node:
        return Call(self.function, *children)


class Arithmetic(Node):
    """A chain of `+ -`, or of `* / //`, from left to right. It is flat, so that a long sum is not a deep tree."""

    __match_args__ = ("operands", "operators")

    def __init__(self, operands: Sequence[Node], operators: Sequence[str]) -> None:
        self.operands, self.operators = tuple(operands), tuple(operators)
        self.is_sum = operators[0] in "+-"
        self._holds(self.operators, self.operands)

    def with_children(self, children: Sequence[Node]) -> Node:
        return Arithmetic(children, self.operators)


class Logic(Node):
    """`and` or `or`. Anything but 0 is true, and an operand is rolled only while the answer is still open."""

    __match_args__ = ("operator", "operands")
    lazy_from = 1

    def __init__(self, operator: str, operands: Sequence[Node]) -> None:
        self.operator, self.operands = operator, tuple(operands)
        self._holds(operator, self.operands)

    def with_children(self, children: Sequence[Node]) -> Node:
        return Logic(self.operator, children)


class If(Node):
    __match_args__ = ("condition", "then", "otherwise")
    lazy_from = 1

    def __init__(self, condition: Node, then: Node, otherwise: Node) -> None:
        self.condition, self.then, self.otherwise, self.is_pool = condition, then, otherwise, then.is_pool
        self._holds(None, (condition, then, otherwise))


class Lookup(Node):
    """The result for a key in a table. The default is rolled only when the key is missing."""

    __match_args__ = ("key", "table", "default")
    lazy_from = 1

    def __init__(self, key: Node, table: Table, default: Node | None = None) -> None:
        self.key, self.table, self.default = key, table, default
        self._holds(table, (key, default) if default else (key,))
        self.length += len(table)

    def with_children(self, children: Sequence[Node]) -> Node:
        return Lookup(children[0], self.table, *children[1:])


class Let(Node):
    """Rolls `value` once, and gives it a name in `body`."""

    __match_args__ = ("name", "value", "body")
    has_let = True

    def __init__(self, name: str, value: Node, body: Node) -> None:
        self.name, self.value, self.body, self.binds, self.is_pool = name, value, body, (name,), body.is_pool
        self._holds(name, (value, body))

    def with_children(self, children: Sequence[Node]) -> Node:
        return Let(self.name, *children)

    def binding(self, names: Sequence[str], children: Sequence[Node]) -> Node:
        return Let(names[0], *children)


class Given(Node):
    """Keeps only the rolls where a condition holds. It stands at the root, under nothing but the bodies of `Let`s."""

    __match_args__ = ("roll", "condition")

    def __init__(self, roll: Node, condition: Node) -> None:
        self.roll, self.condition = roll, condition
        self._holds(None, (roll, condition))


class Dice(Node):
    """So many of one die. The numbers that shape the die are rolled once, for all of them."""

    __match_args__ = ("count", "die")
    random = is_pool = True

    def __init__(self, count: Node, die: Node) -> None:
        self.count, self.die = count, die
        self._holds(None, (count, die))


class Draw(Node):
    """So many cards of a deck, not put back. The deck is a plain die whose weights count its cards."""

    __match_args__ = ("count", "deck")
    random = is_pool = True

    def __init__(self, count: Node, deck: Node) -> None:
        self.count, self.deck = count, deck
        self._holds(None, (count, deck))


class Deal(Node):
    """So many dice of any pool, taken at random and not put back."""

    __match_args__ = ("count", "pool")
    random = is_pool = True

    def __init__(self, count: Node, pool: Node) -> None:
        self.count, self.pool = count, pool
        self._holds(None, (count, pool))


class Reroll(Node):
    """As `Dice`, after at most so many of those that pass a test, lowest first, are rolled once more.

    The die does not explode. The count, the die, the test and the limit are each rolled once, in that order.
    """

    __match_args__ = ("count", "die", "test", "most")
    random = is_pool = True

    def __init__(self, count: Node, die: Node, test: Node, most: Node) -> None:
        self.count, self.die, self.test, self.most = count, die, test, most
        self._holds(None, (count, die, test, most))


class Each(Node):
    """One pool of all the dice that `body` gives, made afresh for each die of `pool`, whose face is the one name.

    With two names, it is made for each face that shows, and the second is how many dice show it.
    """

    __match_args__ = ("binds", "pool", "body")
    is_pool = has_let = True
    lazy_from = repeats_from = 1

    def __init__(self, names: Sequence[str], pool: Node, body: Node) -> None:
        self.binds, self.pool, self.body = tuple(names), pool, body
        self._holds(self.binds, (pool, body))

    def with_children(self, children: Sequence[Node]) -> Node:
        return Each(self.binds, *children)

    def binding(self, names: Sequence[str], children: Sequence[Node]) -> Node:
        return Each(names, *children)


class Repeat(Node):
    """`times#roll`: a pool of outcomes, each rolled afresh."""

    __match_args__ = ("times", "roll")
    random = is_pool = True
    lazy_from = repeats_from = 1

    def __init__(self, times: Node, roll: Node) -> None:
        self.times, self.roll = times, roll
        self._holds(None, (times, roll))


class Loop(Node):
    """`repeat` gives the last state, and `steps` counts the steps. `stop` is tried before each, the first included.

    `times` gives the last state too. Its `stop` is the number of steps, which rolls nothing and cannot see the state.
    """

    __match_args__ = ("function", "name", "start", "next", "stop")
    random = True
    lazy_from = repeats_from = 1

    def __init__(self, function: str, name: str, start: Node, next: Node, stop: Node) -> None:
        self.function, self.name, self.start, self.next, self.stop = function, name, start, next, stop
        self.binds, self.is_pool = (name,), start.is_pool and function != "steps"
        self._holds((function, name), (start, next, stop))

    def with_children(self, children: Sequence[Node]) -> Node:
        return Loop(self.function, self.name, *children)

    def binding(self, names: Sequence[str], children: Sequence[Node]) -> Node:
        return Loop(self.function, names[0], *children)


Form = Literal["listed", "span", "dice", "parts", "hold"]
"""What a choice is among: listed rolls, `n in 1..10`, `x in p`, `k in any(p)`, or the dice to hold."""


class Choose(Node):
    """`best`, `least` or `hold`. No engine sees one: the checker ends by making each a call of a `choices.Choice`.

    The source gives the options, which have the name in the one roll. Listed rolls have neither source nor name.
    """

    random = True
    lazy_from = repeats_from = 1
    aim: str | None = None
    """Set by the checker: the field that records are judged by."""

    def __init__(
        self, word: str, form: Form, name: str, source: Node, rolls: Sequence[Node], texts: Sequence[str]
    ) -> None:
        self.word, self.form, self.name, self.source = word, form, name, source
        self.rolls, self.texts, self.is_pool = tuple(rolls), tuple(texts), rolls[0].is_pool
        self.binds = (name,) if name else ()
        self._holds((word, form, name), (source, *rolls))

    def with_children(self, children: Sequence[Node]) -> Node:
        return Choose(self.word, self.form, self.name, children[0], children[1:], self.texts)


class Function:
    """A definition that calls itself, perhaps through others. The checker writes out every other definition in place.

    Functions are told apart by identity. The body's only free names are the parameters: what it uses from outside it,
    `@1` included, is passed after the arguments that were written.
    """

    name: str
    parameters: tuple[Name, ...]
    written: int
    """How many of the parameters were written."""
    body: Node


class Apply(Node):
    """A call of a `Function`. Each argument is rolled once, from left to right, and a pool stays a pool."""

    __match_args__ = ("function", "arguments")
    random = True

    def __init__(self, function: Function, arguments: Sequence[Node], is_pool: bool) -> None:
        self.function, self.arguments, self.is_pool = function, tuple(arguments), is_pool
        self._holds(function, self.arguments)

    def with_children(self, children: Sequence[Node]) -> Node:
        return Apply(self.function, children, self.is_pool)


def walk(root: Node, *, calls: bool = False) -> Iterator[Node]:
    """Each node once, parents first and in written order. With `calls`, those in the bodies of functions too."""
    seen = set()
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen.add(id(node))
            yield node
            if calls and isinstance(node, Apply):
                waiting.append(node.function.body)
            waiting += node.children[::-1]


def as_written(name: str) -> str:
    """A name without the mark that tells it from others of the same spelling."""
    return name.partition("′")[0]


def is_conditioned(root: Node) -> bool:
    """Whether a checked roll has a `given`."""
    while isinstance(root, Let):
        root = root.body
    return isinstance(root, Given)
