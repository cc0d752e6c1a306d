"""The evaluator: rolls a tree for all the trials of a scope. A scope is never empty, so dead branches are not rolled.

`value` and `pool` dispatch on the kind of node. Names and arithmetic are here, and other modules register the other
kinds with `outcomes_of` and `dice_of`. A built-in function that none registers goes by its declared meaning.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from xldice.core import tree, values
from xldice.core.builtin import Shape
from xldice.core.builtins import maths, symbols
from xldice.core.builtins import pools as pool_functions
from xldice.core.records import Record
from xldice.core.tree import Node
from xldice.simulate import die, meanings, pools
from xldice.simulate.arithmetic import calculate, compare, negation, rounded_or_abs
from xldice.simulate.arrays import (
    Index,
    Records,
    Values,
    constant,
    listed,
    tabulated,
    truths,
    within,
)
from xldice.simulate.mixing import gathered
from xldice.simulate.pieces import Pieces, Ragged, all_pools, check_held, pieces_of, under
from xldice.simulate.scope import Scope
from xldice.simulate.work import CALL, spend

_VALUE_OF: dict[Any, Callable[[Any, Scope], Values]] = {}
_POOL_OF: dict[Any, Callable[[Any, Scope], Pieces]] = {}
_GivesOutcomes = TypeVar("_GivesOutcomes", bound=Callable[[Any, Scope], Values])
_GivesDice = TypeVar("_GivesDice", bound=Callable[[Any, Scope], Pieces])


def outcomes_of(*kinds: Any) -> Callable[[_GivesOutcomes], _GivesOutcomes]:
    """Registers the function that `value` calls for these classes of node, built-in functions, or classes of those."""

    def declare(roll: _GivesOutcomes) -> _GivesOutcomes:
        _VALUE_OF.update(dict.fromkeys(kinds, roll))
        return roll

    return declare


def dice_of(*kinds: Any) -> Callable[[_GivesDice], _GivesDice]:
    """Registers the function that `pool` calls for these kinds of node."""

    def declare(throw: _GivesDice) -> _GivesDice:
        _POOL_OF.update(dict.fromkeys(kinds, throw))
        return throw

    return declare


def value(node: Node, scope: Scope) -> Values:
    """One outcome for each trial. A pool gives its total."""
    spend(0, CALL)
    return (_VALUE_OF.get(node.kind) or _VALUE_OF.get(type(node.kind), _by_meaning))(node, scope)


def pool(node: Node, scope: Scope) -> Pieces:
    """The dice of each trial."""
    spend(0, 2 * CALL)
    if node.kind in (tree.If, tree.Loop) and node in scope.tray.survey.totalled:
        return pieces_of(value(node, scope))
    return _POOL_OF.get(node.kind, _dice_by_meaning)(node, scope)


def rolled(node: Node, scope: Scope) -> Any:
    """The node as a name would stand for it: outcomes, or pools, which may be `Ragged`."""
    if isinstance(node, tree.Name) and node.is_pool:
        return scope.names[node.name]
    return all_pools(pool(node, scope), scope.size) if node.is_pool else value(node, scope)


def reading(read: Callable[[Values], Values], node: Node, scope: Scope) -> Values:
    """Rolls a pool, and applies `read` to its dice for one outcome in each trial."""
    return gathered([(index, read(dice)) for index, dice in pool(node, scope)], scope.size)


def whole_numbers(node: Node, scope: Scope, what: str, least: int) -> Values:
    """Outcomes that must be whole numbers of at least `least`. `what` names them in the refusal."""
    numbers = value(node, scope)
    if numbers.table is None and numbers.low >= least:
        return numbers
    found, positions = numbers.distinct()
    return listed([values.whole(number, what, least) for number in found], positions).decoded()


def arguments(nodes: Sequence[Node], scope: Scope) -> Iterator[tuple[Index, list[Values]]]:
    """For each group of trials whose pools have the same sizes, the arguments in order."""
    if not nodes:
        yield None, []
        return
    for outer, first in pool(nodes[0], scope) if nodes[0].is_pool else [(None, value(nodes[0], scope))]:
        needed = frozenset().union(*[node.free for node in nodes[1:]])
        for inner, others in arguments(nodes[1:], scope.narrowed(outer, needed)):
            yield within(outer, inner), [first.of_trials(inner), *others]


def _by_meaning(node: Node, scope: Scope) -> Values:
    """The fallback of `value`, which serves any built-in function."""
    if node.is_pool:
        return reading(pools.total, node, scope)
    if node.kind.gives in (Shape.DIE, Shape.TEST):
        settings = [value(setting, scope) for setting in die.settings(node)] or [constant(0, scope.size)]
        return tabulated(lambda *own: die.described(node, iter(own)), *settings)
    pieces = [(index, meanings.outcomes(node.kind, own)) for index, own in arguments(node.children, scope)]
    return gathered(pieces, scope.size)


def _dice_by_meaning(node: tree.Call, scope: Scope) -> Pieces:
    if node.random or node.free:
        return _hands_by_meaning(node, scope)
    # A deck is the same in every trial, and can be long.
    if node not in scope.tray.survey.decks:
        [(_, scope.tray.survey.decks[node])] = _hands_by_meaning(node, Scope(scope.tray, 1, {}, None))
    return pieces_of(scope.tray.survey.decks[node].rearranged(lambda one: np.broadcast_to(one, (len(one), scope.size))))


def _hands_by_meaning(node: tree.Call, scope: Scope) -> Pieces:
    for index, own in arguments(node.arguments, scope):
        yield from under(index, meanings.hands(node.function, own))


@outcomes_of(tree.Constant)
def _constant(node: tree.Constant, scope: Scope) -> Values:
    return constant(node.value, scope.size)


class FieldTotals(Node):
    """The total of a pool, with only some of its fields."""

    def __init__(self, pool: Node, fields: tuple[str, ...]) -> None:
        self.pool, self.fields = pool, fields
        self._holds(fields, (pool,))


def _named(node: tree.Let, scope: Scope) -> Iterator[tuple[Index, Scope]]:
    """Rolls a `let`'s value. Gives each group of trials, with a scope in which the name is bound."""
    if not node.value.is_pool or node.name not in scope.tray.survey.held:
        fields = scope.tray.survey.fields.get(node.name)
        yield None, scope.naming(node.name, value(FieldTotals(node.value, fields) if fields else node.value, scope))
        return
    for index, dice in pool(node.value, scope):
        named = scope.narrowed(index, node.body.free - {node.name}).naming(node.name, dice)
        check_held(named.held_dice)
        yield index, named


@outcomes_of(tree.Let)
def _let(node: tree.Let, scope: Scope) -> Values:
    return gathered([(index, value(node.body, named)) for index, named in _named(node, scope)], scope.size)


@dice_of(tree.Let)
def _let_dice(node: tree.Let, scope: Scope) -> Pieces:
    for index, named in _named(node, scope):
        yield from under(index, pool(node.body, named))


@outcomes_of(tree.Name)
def _name(node: tree.Name, scope: Scope) -> Values:
    named: Values | Ragged = scope.names[node.name]
    return reading(pools.total, node, scope) if isinstance(named, Ragged) or len(named.shape) == 2 else named


@dice_of(tree.Name)
def _name_dice(node: tree.Name, scope: Scope) -> Pieces:
    return pieces_of(scope.names[node.name])


@outcomes_of(symbols.Literal)
def _record(node: tree.Call, scope: Scope) -> Values:
    assert isinstance(node.function, symbols.Literal)
    columns = [value(argument, scope) for argument in node.arguments]
    for at, column in enumerate(columns):
        if isinstance(column, Records) or any(type(outcome) is Record for outcome in column.table or ()):
            columns[at] = tabulated(node.function.parameter(at).check or str, column)
    return Records(dict(zip(node.function.fields, columns, strict=True)))


@outcomes_of(symbols.Field)
def _field(node: tree.Call, scope: Scope) -> Values:
    return value(node.arguments[0], scope).field(node.kind.field)


@outcomes_of(tree.Arithmetic)
def _arithmetic(node: tree.Arithmetic, scope: Scope) -> Values:
    result = value(node.operands[0], scope)
    for symbol, operand in zip(node.operators, node.operands[1:], strict=True):
        result = calculate(symbol, result, value(operand, scope))
    return result


@outcomes_of(maths.negate)
def _negate(node: tree.Call, scope: Scope) -> Values:
    return calculate("-", constant(0, scope.size), value(node.arguments[0], scope))


@outcomes_of(maths.mod)
def _mod(node: tree.Call, scope: Scope) -> Values:
    return calculate("mod", *[value(argument, scope) for argument in node.arguments])


@outcomes_of(maths.negation)
def _not(node: tree.Call, scope: Scope) -> Values:
    return negation(value(node.arguments[0], scope))


@outcomes_of(maths.floor, maths.ceil, maths.nearest, maths.absolute)
def _rounded_or_abs(node: tree.Call, scope: Scope) -> Values:
    return rounded_or_abs(node.function.name, value(node.arguments[0], scope))


@outcomes_of(*maths.COMPARE.values())
def _compare(node: tree.Call, scope: Scope) -> Values:
    comparison = node.function.name
    match node.arguments:
        case tree.Call(pool_functions.match, (dice,)), tree.Constant(int(size)):
            enough = size if comparison in (">=", "<") else size + 1
            left = reading(lambda own: pools.match_up_to(own, enough), dice, scope)
        case _:
            left = value(node.arguments[0], scope)
    return truths(compare(comparison, left, value(node.arguments[1], scope)))
