"""Static analysis: what the tree says about how to roll it. Pinned trials depend on every rule here but `passes`."""

import math
from collections.abc import Container, Hashable, Iterator
from typing import Any

from xldice.core import terms, tree
from xldice.core.builtins import dice, hands, maths, pools, symbols
from xldice.core.records import SYMBOLIC
from xldice.core.tree import Node
from xldice.core.values import Die, Faces
from xldice.simulate.arrays import Values

_LONGEST_HARMLESS = 80
_MOST_HARMLESS_DICE = 8
_PASSES_OF_A_DIE = 10
_TOTALS = (pools.total, pools.summed)
_LATER_NODES = (tree.Deal, tree.Reroll, tree.Each, tree.Apply)
_LATER_FUNCTIONS = (dice.capped, hands.size, hands.nth, hands.only, hands.unique, hands.cancel, hands.block, hands.deck)
_OF_DICE = (*_TOTALS, pools.totals, pools.highest, pools.lowest)
_ON_NUMBERS = frozenset([tree.Logic, maths.negate, maths.negation, maths.absolute, *maths.COMPARE.values(), *_OF_DICE])


class Survey:
    """The analysis of one roll, and the caches that all its blocks share."""

    def __init__(self, root: Node) -> None:
        nodes = list(tree.walk(root, calls=True))
        fields: dict[str, dict[str, None]] = {}
        summed = set()
        for node in nodes:
            if node.children and isinstance(named := node.children[0], tree.Name):
                if isinstance(node.kind, symbols.FieldTotal):
                    fields.setdefault(named.name, {})[node.kind.field] = None
                # A field with labels may have no total, which matters only in the trials that ask for it.
                if node.kind in _TOTALS or any(named.type.symbols.values()):
                    summed.add(named.name)
        self.is_first_notation = is_first_notation(root)
        read, self.totalled = _uses(nodes, fields)
        """The `if`s and loops that may give a total in place of their dice."""
        self.held = read | (summed & fields.keys()) | (_held_at_first(nodes) if self.is_first_notation else set())
        """The names whose single dice are kept. The rest need only a total."""
        self.fields = {name: tuple(own) for name, own in fields.items() if name not in self.held}
        """The names of pools of which only some fields are read, with those fields."""
        self.decks: dict[Node, Values] = {}
        """The pools that never change, once they have been laid out."""
        self.step_tables: dict[Hashable, Any] = {}
        """Those that `step_tables` has made, or `None` for a loop that has none."""
        # Equal nodes of two rolls can differ in their types, so no verdict outlives its roll.
        self._harmless: dict[Node, bool] = {}
        self._passes: dict[Node, float] = {}

    def is_harmless(self, node: Node) -> bool:
        """Whether the node is quick and cannot raise an error, so long as its names are modest whole numbers."""
        if (verdict := self._harmless.get(node)) is None:
            verdict = self._harmless[node] = node.length <= _LONGEST_HARMLESS and all(
                map(_is_harmless, tree.walk(node))
            )
        return verdict

    def passes(self, node: Node) -> float:
        """The node's rough cost, in passes over a byte for each trial. It is infinite if it might raise an error."""
        if (passes := self._passes.get(node)) is None:
            is_safe = node.length <= _LONGEST_HARMLESS and all(map(_is_safe, tree.walk(node)))
            passes = self._passes[node] = _passes(node) if is_safe else math.inf
        return passes


def is_first_notation(root: Node) -> bool:
    """Whether the first release could roll it, in which case it must go on taking the same bits for the same dice."""
    return not any(map(_is_later, tree.walk(root)))


def _is_later(node: Node) -> bool:
    """Whether the first release's notation lacked this node."""
    if isinstance(node, tree.Constant):
        return (
            type(die := node.value) is Die and isinstance(die.faces, Faces) and type(die.faces.rows[-1][0]) in SYMBOLIC
        )
    if isinstance(node, tree.Loop):
        return node.function == "times"
    return node.kind in (*_LATER_NODES, *_LATER_FUNCTIONS) or isinstance(
        node.kind, symbols.Literal | symbols.Field | symbols.FieldTotal
    )


def _uses(nodes: list[Node], by_field: Container[str]) -> tuple[set[str], set[Node]]:
    """The names whose single dice can matter, and the `if`s and loops of pools whose dice cannot."""
    read: set[str] = set()
    seen: dict[bool, set[Node]] = {False: set(), True: set()}

    def visit(node: Node, *, for_dice: bool) -> None:
        if node in seen[for_dice := for_dice and node.is_pool]:
            return
        seen[for_dice].add(node)
        if isinstance(node, tree.Name):
            read.update([node.name] if for_dice else [])
        elif isinstance(node, tree.Let):
            visit(node.body, for_dice=for_dice)
            visit(node.value, for_dice=node.name in read or node.name in by_field)
        elif isinstance(node, tree.Loop):
            for child in node.children:
                visit(child, for_dice=False)
            if for_dice or node.name in read or node.name in by_field:
                seen[True].add(node)
                visit(node.next, for_dice=True)
                visit(node.start, for_dice=True)
        elif not (isinstance(node.kind, symbols.FieldTotal) and isinstance(node.children[0], tree.Name)):
            for child in node.children:
                visit(child, for_dice=for_dice if node.kind in (tree.If, pools.merge) else node.kind not in _TOTALS)

    for body in (nodes[0], *(node.function.body for node in nodes if isinstance(node, tree.Apply))):
        visit(body, for_dice=True)
    return read, {node for node in seen[False] - seen[True] if isinstance(node, tree.If | tree.Loop)}


def _held_at_first(nodes: list[Node]) -> set[str]:
    """The names whose single dice the first release held, which must still be held for seeds to give the same rolls.

    It held more than it had to, and held dice are rolled in another order than added ones. Its `if`s and loops gave
    totals.
    """
    lets = [node for node in nodes if isinstance(node, tree.Let)]
    totals: set[str] = set()

    def was_pool(node: Node) -> bool:
        if isinstance(node, tree.Let):
            return was_pool(node.body)
        is_total = isinstance(node, tree.If | tree.Loop) or (isinstance(node, tree.Name) and node.name in totals)
        return node.is_pool and not is_total

    def mentioned(node: Node) -> Iterator[str]:
        for child in node.children:
            inner = child.children[0] if child.kind is pools.total and node.kind is not tree.Let else child
            if isinstance(inner, tree.Name):
                yield inner.name

    while more := {let.name for let in lets if let.name not in totals and not was_pool(let.value)}:
        totals |= more
    reading = [
        node
        for node in nodes
        if node.kind not in (*_TOTALS, tree.If, tree.Loop)
        and (isinstance(node, tree.Let) or any(child.is_pool for child in node.children))
    ]
    held = {name for node in reading for name in mentioned(node)}
    return held - totals


def _is_harmless(node: Node) -> bool:
    on_numbers = not any(child.type.is_symbolic for child in node.children)
    match node:
        case tree.Constant(value):
            return type(value) in (int, str) and (type(value) is str or abs(value) < 2**31)
        case tree.Name() | tree.Let() | tree.Call(symbols.Field()):
            return True
        case tree.If(condition):
            return not condition.type.is_symbolic
        case tree.Arithmetic(operands, operators) if not on_numbers:
            of_counts = all(not x.type.number and not any(x.type.symbols.values()) for x in operands)
            return of_counts and set(operators) <= {"+", "-"}
        case tree.Arithmetic(_, operators):
            return set(operators) <= {"+", "-", "*"}
        case tree.Dice(tree.Constant(int(count)), die):
            return 0 <= count <= _MOST_HARMLESS_DICE and terms.plain_die(die) is die
        case tree.Call(dice.sides, (tree.Constant(int(size)),)):
            return size > 0
    return on_numbers and (node.kind in _ON_NUMBERS or isinstance(node.kind, symbols.Literal))


def _is_safe(node: Node) -> bool:
    """As `_is_harmless`, for the trials that are not pinned."""
    match node:
        case tree.Arithmetic((first, tree.Constant(int(divisor))), ("//",)):
            return divisor != 0 and not first.type.is_symbolic
        case tree.Arithmetic(operands, _) if not node.is_sum:
            # In a trial that does not take the branch, a product of rolls may be past numpy's numbers, and slow.
            return sum(not isinstance(factor, tree.Constant) for factor in operands) < 2 and _is_harmless(node)
        case tree.Call(function, (pool, tree.Constant(int(number)))) if function in pools.SELECTIONS.values():
            return number >= 0 and not pool.type.is_symbolic
        case tree.Call(symbols.FieldTotal(), (tree.Name(),)):
            return True
    return _is_harmless(node)


def _passes(node: Node) -> int:
    match node:
        case tree.Dice(tree.Constant(int(count)), die):
            return count * _PASSES_OF_A_DIE * (1 if die.kind is dice.sides else 4)
        case tree.Constant() | tree.Name():
            return 0
    own = 0 if node.kind in _TOTALS else len(node.children) * max(len(node.type.symbols), 1)
    return own + sum(map(_passes, node.children))
