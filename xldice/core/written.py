"""What a front end hands to the checker: a tree as it was written, with a few kinds of node that checking replaces."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from xldice.core.tree import Constant, Given, Let, Node

Use = Literal["number", "condition", "faces", "weights", "table", "printed table"]
FORMS = {
    "if": "if(condition, a, b)",
    "ifs": "ifs(condition, a, condition, b, otherwise)",
    "draw": "draw(cards, pool)",
    "lookup": "lookup(x, @1) or lookup(x, @1, default)",
    "table": "table(x, @1) or table(x, y, @1)",
    "each": "each(x in pool, roll)",
    "eachset": "eachset(x, n in pool, roll)",
    "reroll": "reroll(dice, test, most)",
    "explode": "explode(dice, test, most)",
    "repeat": "repeat(s=start, next, stop)",
    "steps": "steps(s=start, next, stop)",
    "times": "times(count, s=start, next)",
    "best": "best(a, b, ...), best(n in 1..10, roll), best(x in pool, roll) or best(k in any(pool), roll)",
    "least": "least(a, b, ...), least(n in 1..10, roll), least(x in pool, roll) or least(k in any(pool), roll)",
    "hold": "hold(p=dice, times, roll)",
}
"""What is written as a call but is no built-in function, and how to write it."""
OMITTED = Constant(0)
"""The last part of `if(c, a)`: 0, or no dice."""


class Slot(Node):
    """`@1` to `@8`."""

    __match_args__ = ("number", "use")

    def __init__(self, number: int, use: Use = "number") -> None:
        self.number, self.use = number, use
        self._holds((number, use), ())

    @property
    def takes_range(self) -> bool:
        return self.use not in ("number", "condition")


class Listed(NamedTuple):
    """One face or a span of them in `d{...}`, and their weight."""

    first: Node
    last: Node | None
    weight: Node | None


class ListedDie(Node):
    """`d{...}`."""

    def __init__(self, faces: Sequence[Listed]) -> None:
        self.faces = tuple(faces)
        self._holds(self.faces, ())


class TableLookup(Node):
    """`lookup(key, @1, default)`, before the table is read from its cells."""

    def __init__(self, key: Node, table: Slot, default: Node | None) -> None:
        self.key, self.table, self.default = key, table, default
        self._holds(table, (key, default) if default else (key,))


class PrintedLookup(Node):
    """`table(x, @1)` or `table(x, y, @1)`."""

    def __init__(self, keys: Sequence[Node], table: Slot) -> None:
        self.keys, self.table = tuple(keys), table
        self._holds(table, self.keys)


class RecordOf(Node):
    """`(hit: a, surge: b)`."""

    def __init__(self, fields: Sequence[str], values: Sequence[Node]) -> None:
        self.fields = tuple(fields)
        self._holds(self.fields, tuple(values))


class FieldOf(Node):
    """`r.hit`."""

    def __init__(self, record: Node, field: str) -> None:
        self.record, self.field = record, field
        self._holds(field, (record,))


class Reshaped(Node):
    """`reroll(term, test, most)` or `explode(term, test, most)`."""

    def __init__(self, function: str, term: Node, test: Node, most: Node) -> None:
        self.function, self.term, self.test, self.most = function, term, test, most
        self._holds(function, (term, test, most))


class Parts(Node):
    """What stands in a form before the roll that it is for, such as the dice and the throws of `hold`."""

    def __init__(self, *parts: Node) -> None:
        self._holds(None, parts)


class Parameter(NamedTuple):
    """A parameter of a definition. A fresh one is rolled at each mention."""

    name: str
    is_fresh: bool


class Define(Node):
    """`let name(parameters) = value; body`."""

    def __init__(self, name: str, parameters: Sequence[Parameter], value: Node, body: Node) -> None:
        self.name, self.parameters, self.value, self.body = name, tuple(parameters), value, body
        self._holds((name, self.parameters), (value, body))


class Reference(Node):
    """A call of a definition, or a name that the text does not bind, which a rule table may."""

    def __init__(self, name: str, arguments: Sequence[Node] | None) -> None:
        self.name, self.arguments = name, arguments
        self._holds(name, tuple(arguments or ()))


class Template(NamedTuple):
    """A whole text as written."""

    root: Node
    slots: tuple[Slot, ...] = ()
    labels: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """The names that the text does not bind, and so leaves to rule tables."""
    parameters: tuple[Parameter, ...] = ()
    """The parameters, if the text is a rule such as `attack(ac)`."""
    stands_alone: bool = False
    """Whether it is a roll even if no rule table has its names."""

    @property
    def needs_rules(self) -> bool:
        return bool(self.names) and not self.stands_alone

    @property
    def is_conditioned(self) -> bool:
        root = self.root
        while isinstance(root, Let | Define):
            root = root.body
        return isinstance(root, Given)
