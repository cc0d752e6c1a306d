"""Lambda lifting, the last step for a roll with choices: each `Choose` becomes a call of a function of what it sees.

A planner may then move the arguments as it likes, since a call rolls them before it looks at an option.
"""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from xldice.core import choices, tree
from xldice.core.builtins import hands, pools, symbols
from xldice.core.check.checker import switch, total_type
from xldice.core.choices import Choice, Hold, Picked
from xldice.core.tree import Node
from xldice.core.types import NUMBER, Type

_Made = TypeVar("_Made", bound=Node)
_READERS_OF_NUMBERS = (*pools.SUMS, pools.highest, pools.lowest)
_READERS_OF_ANY_DICE = (pools.count, pools.match, hands.size)


def enclosed(root: Node) -> Node:
    """The checked tree, with a call of a `Choice` or a `Hold` in place of each `Choose`."""
    encloser = _Encloser()
    root = encloser.node(root)
    while encloser.waiting:
        old, new, is_totalled = encloser.waiting.pop()
        new.body = encloser.total(old.body) if is_totalled else encloser.node(old.body)
    return root


def _stamped(new: _Made, old: Node, its_type: Type | None = None) -> _Made:
    """The new node, given the span of the old, and `its_type` or else the old one's type."""
    new.span, new.type = old.span, its_type or old.type
    return new


def _name(text: str, its_type: Type = NUMBER) -> tree.Name:
    name = tree.Name(text, its_type.pool)
    name.type = its_type
    return name


def _replaced(root: Node, changes: Mapping[Node, Node]) -> Node:
    """The tree with some nodes replaced. Each of them must have a free name."""
    names, done = frozenset[str]().union(*(old.free for old in changes)), {}

    def change(node: Node) -> Node:
        if names.isdisjoint(node.free):
            return node
        if id(node) not in done:
            done[id(node)] = changes.get(node) or _stamped(node.rebuilt(change), node)
        return done[id(node)]

    return change(root)


def _as_first_written(name: tree.Name) -> tuple[int, str]:
    """A sort key that puts names in the order of their first mention in the text."""
    word = re.escape(tree.as_written(name.name))
    found = name.span and re.search(rf"(?<!\w){word}(?!\w)", name.span.source, re.IGNORECASE)
    return found.start() if found else -1, name.name


def _is_reading(node: Node, name: tree.Name) -> bool:
    """Whether a node is a number that the named pool alone decides, and that cannot be refused."""
    if node.random or node.free != {name.name} or node.children[0] != name:
        return False
    if isinstance(node.kind, symbols.FieldTotal):
        return not node.type.is_symbolic
    is_fixed = all(isinstance(part, tree.Constant) for test in node.children[1:] for part in test.children)
    return (node.kind in _READERS_OF_ANY_DICE and is_fixed) or (
        node.kind in _READERS_OF_NUMBERS and not name.type.is_symbolic
    )


class _Encloser:
    def __init__(self) -> None:
        self._done: dict[tuple[int, bool], Node] = {}
        self._chooses: dict[int, bool] = {}
        self._functions: dict[tuple[tree.Function, bool], tree.Function] = {}
        self.waiting: list[tuple[tree.Function, tree.Function, bool]] = []
        """The functions whose bodies are still to be made, each with whether it gives a total in place of dice."""

    def _has_choice(self, node: Node) -> bool:
        key = id(node.function if isinstance(node, tree.Apply) else node)
        if node.random and key not in self._chooses:
            parts = tree.walk(node.function.body, calls=True) if isinstance(node, tree.Apply) else ()
            self._chooses[key] = any(isinstance(part, tree.Choose) for part in (node, *parts)) or (
                not parts and any(map(self._has_choice, node.children))
            )
        if isinstance(node, tree.Apply):
            return self._chooses[key] or any(map(self._has_choice, node.arguments))
        return node.random and self._chooses[key]

    def node(self, node: Node) -> Node:
        """A node with its choices lifted."""
        if not self._has_choice(node):
            return node
        if node.kind in pools.SUMS:
            return self.total(node.children[0])
        if (key := (id(node), False)) not in self._done:
            is_call = isinstance(node, tree.Choose | tree.Apply)
            self._done[key] = _stamped(self._call(node, False) if is_call else node.rebuilt(self.node), node)
        return self._done[key]

    def total(self, pool: Node) -> Node:
        """A pool's total, moved into the options, so that no hands are listed and an added call stays linear."""
        if pool.kind is pools.single:
            return self.node(pool.children[0])
        if (key := (id(pool), True)) not in self._done:
            new: Node
            match pool:
                case tree.If(condition, then, otherwise):
                    new = tree.If(self.node(condition), self.total(then), self.total(otherwise))
                case tree.Let(name, value, body):
                    new = tree.Let(name, self.node(value), self.total(body))
                case tree.Choose() | tree.Apply():
                    new = self._call(pool, True)
                case _:
                    new = tree.Call(pools.total, self.node(pool))
            self._done[key] = _stamped(new, pool, total_type(pool))
        return self._done[key]

    def _call(self, node: Node, is_totalled: bool) -> Node:
        if isinstance(node, tree.Apply):
            old, arguments = node.function, [self.node(argument) for argument in node.arguments]
            if (old, is_totalled) not in self._functions:
                new = self._functions[old, is_totalled] = tree.Function()
                new.name, new.parameters, new.written = old.name, old.parameters, old.written
                self.waiting.append((old, new, is_totalled))
            return tree.Apply(self._functions[old, is_totalled], arguments, node.is_pool and not is_totalled)
        assert isinstance(node, tree.Choose)
        rolls = [self.total(roll) if is_totalled else self.node(roll) for roll in node.rolls]
        like = _stamped(tree.Constant(0), node, total_type(node) if is_totalled else node.type)
        return self._hold(node, rolls[0], like) if node.form == "hold" else self._choice(node, rolls, like)

    def _captured(self, parts: list[Node], own: Sequence[str]) -> dict[tree.Name, Node]:
        """The parameters that the parts need, with their arguments. It changes the parts to use them.

        A pool that is only counted or added up is passed as those numbers, which have far fewer ways to fall.
        """
        free = frozenset[str]().union(*(part.free for part in parts)).difference(own)
        nodes = [node for part in parts for node in tree.walk(part)]
        names = {node.name: node for node in nodes if isinstance(node, tree.Name) and node.name in free}
        seen: dict[tree.Name, Node] = {}
        for name in sorted(names.values(), key=_as_first_written):
            uses = dict.fromkeys(node for node in nodes if name in node.children) if name.is_pool else {}
            if not uses or name in parts or not all(_is_reading(use, name) for use in uses):
                seen[name] = name
                continue
            changes: dict[Node, Node] = {}
            for use in uses:
                text = use.span.text if use.span and use.kind is not pools.total else tree.as_written(name.name)
                changes[use] = reading = _name(f"{text}′{name.name} {len(changes)}")
                seen[reading] = use
            parts[:] = [_replaced(part, changes) for part in parts]
        return seen

    def _choice(self, node: tree.Choose, rolls: list[Node], like: Node) -> Node:
        rolled: dict[tree.Name, Node] = {}

        def known(part: Node) -> Node:
            if not part.random:
                return part
            name = _name(f"{part.span.text if part.span else 'the roll'}′ {len(rolled)}", part.type)
            rolled[name] = self.node(part)
            return name

        parts = [node.source.rebuilt(known) if node.form == "span" else known(node.source), *rolls]
        seen = self._captured(parts, [*node.binds, *(name.name for name in rolled)]) | rolled
        choice = _choice(node, node.form, list(seen), parts[0], parts[1:], node.name, like)
        if node.source.kind is pools.totals:
            written = (getattr(part, "value", None) for part in node.source.children)
            choice.labels = tuple(dict.fromkeys(value for value in written if type(value) is str))
        return tree.Apply(choice, list(seen.values()), rolls[0].is_pool)

    def _hold(self, node: tree.Choose, payoff: Node, like: Node) -> Node:
        term, times = node.source.children
        count, die = term.children
        seen = self._captured(parts := [die, payoff], node.binds)
        dice, held, size, left = _name(node.name, term.type), _name("held ", term.type), _name("size "), _name("left ")
        hold = Hold()
        hold.name, hold.parameters, hold.written = "hold", (held, size, left, *seen), 0
        hold.bound, (hold.die, hold.payoff) = node.name, parts
        fewer = tree.Arithmetic([left, tree.Constant(1)], "-")
        again = _stamped(tree.Apply(hold, [held, tree.Call(hands.size, dice), fewer, *seen], payoff.is_pool), like)
        hold.choice = choice = _choice(node, "parts", [dice, left, *seen], dice, [again], held.name, like)
        choice.hold = hold
        thrown = _stamped(tree.Dice(tree.Arithmetic([size, tree.Call(hands.size, held)], "-"), hold.die), term)
        rest = tree.If(left, _stamped(tree.Apply(choice, choice.parameters, payoff.is_pool), like), hold.payoff)
        hold.body = _stamped(
            tree.Let(dice.name, _stamped(tree.Call(pools.merge, held, thrown), term), _stamped(rest, like)), like
        )
        start = [_stamped(tree.Call(pools.merge), term), self.node(count), tree.Call(choices.throws, self.node(times))]
        return tree.Apply(hold, [*start, *seen.values()], payoff.is_pool)


def _choice(
    node: tree.Choose, form: tree.Form, seen: list[tree.Name], source: Node, rolls: list[Node], bound: str, like: Node
) -> Choice:
    """The function for one choice. `seen` are its parameters, and `like` has the span and type of its result."""
    choice = Choice()
    choice.name, choice.parameters, choice.written = node.word, tuple(seen), len(seen)
    choice.form, choice.sense, choice.aim = form, -1 if node.word == "least" else 1, node.aim
    choice.source, choice.rolls, choice.texts, choice.bound = source, tuple(rolls), node.texts, bound or "option "
    its_type = source.type if form == "parts" else source.type.as_die() if form == "dice" else NUMBER
    picked = _stamped(Picked(choice, seen), like, its_type)
    choice.body = _stamped(
        tree.Let(choice.bound, picked, switch(_name(choice.bound), list(enumerate(rolls)), like, like.type)), like
    )
    return choice
