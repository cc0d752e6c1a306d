"""Constants, names, values from cells, calls, arithmetic and conditions."""

from xldice.core import tree, types, written
from xldice.core.builtin import Builtin, Shape
from xldice.core.builtins import hands, maths, pools
from xldice.core.check import symbols, tests
from xldice.core.check.checker import Checker, Scope, checks, either_branch, total_type
from xldice.core.tree import Node
from xldice.core.types import NUMBER, POOL, Type
from xldice.core.written import Slot, Template
from xldice.errors import BadValue, DiceError

_POOL_LITERALS = (pools.totals, pools.merge)
_SELECTIONS = tuple(pools.SELECTIONS.values())


@checks(tree.Constant)
def _constant(checker: Checker, node: tree.Constant, _: Scope) -> Node:
    if type(node.value) is not str:
        return node
    label = checker.spellings.label(node.value)
    return checker.made(tree.Constant(label), node, types.of_outcomes([label]))


@checks(tree.Name)
def mention_of(checker: Checker, node: Node, scope: Scope, meant: Node | None = None) -> Node:
    """A node for one mention of a written name. `meant` is what it stands for, if that is not in the scope."""
    meant = meant or scope[getattr(node, "name", "")]
    if not isinstance(meant, tree.Name):
        return meant
    name = tree.Name(meant.name, meant.is_pool)
    name.named = meant.named
    return checker.made(name, node, meant.type)


@checks(Slot)
def _slot(checker: Checker, slot: Slot, _: Scope) -> Node:
    if (name := f"@{slot.number}") in checker.parameters:
        return checker.made(tree.Name(name), slot)
    if slot.number in checker.stand_ins:
        return checker.typed(tree.Constant(checker.stand_ins[slot.number]).at(slot.span), {})
    if name not in checker.slot_rolls:
        checker.slot_rolls[name] = None
        with checker.within(name):
            checker.slot_rolls[name] = roll_in_cell(checker, checker.inputs.roll(slot), "a value")
    if (typed := checker.slot_rolls[name]) is None:
        raise DiceError(f"{name} uses a rule that uses {name} again: give the roll a name in the rule table", "#NUM!")
    return typed


def roll_in_cell(checker: Checker, inner: Template, where: str) -> Node:
    """Checks the roll that a value or a table holds. `where` names that in a refusal."""
    if inner.slots or inner.is_conditioned:
        raise BadValue(f'a roll in {where} can hold neither @ nor "given": move them to the main roll')
    return checker.typed(inner.root, {})


@checks(tree.Call)
def checked_call(checker: Checker, node: tree.Call, scope: Scope) -> Node:
    """Checks a call of a built-in function, taking each argument in the shape that its parameter wants."""
    function = node.function
    arguments: list[Node] = []
    for position, argument in enumerate(node.arguments):
        parameter = function.parameter(position)
        if parameter.shape is Shape.POOL:
            pool = checker.pool(argument, scope)
            arguments.append(symbols.ordered(checker, pool) if parameter.is_ordered else pool)
        elif parameter.shape is Shape.TEST:
            arguments.append(tests.checked_test(checker, argument, scope, arguments[0].type))
        else:
            arguments.append(checker.value(argument, scope))
    if function.name in ("=", "<>"):
        arguments = symbols.compared(checker, *arguments)
    call = checker.made(tree.Call(function, *arguments), node, _result_type(function, arguments))
    if function.gives is Shape.DIE and call.type.is_symbolic:
        symbols.check_modifier(call)
    if call.is_pool:
        call.stays_pool = arguments[0].stays_pool if function in _SELECTIONS else bool(function.usage)
    return call


def _result_type(function: Builtin, arguments: list[Node]) -> Type:
    if function in _POOL_LITERALS:
        return types.either(argument.type for argument in arguments).as_pool()
    if not (first := arguments[0].type).is_symbolic:
        return POOL if function.gives is Shape.POOL else NUMBER
    if function.gives is Shape.POOL:
        return POOL if function is hands.only and tests.passes_only_numbers(arguments[1]) else first.as_pool()
    if function.gives is Shape.DIE:
        return first.added() if function.name == "die !!" else first
    return (
        total_type(arguments[0]) if function is pools.summed else first.added() if function is maths.negate else NUMBER
    )


@checks(tree.Arithmetic)
def _arithmetic(checker: Checker, node: tree.Arithmetic, scope: Scope) -> Node:
    operands = [checker.value(operand, scope) for operand in node.operands]
    symbolic = [operand.type for operand in operands if operand.type.is_symbolic]
    its_type = NUMBER
    if node.is_sum and any(each.fields and not each.number for each in symbolic):
        operands = [symbols.guarded_from_numbers(checker, operand) for operand in operands]
    if symbolic:
        # A label with nothing but numbers added to it is still that label, or is refused when it is rolled.
        is_unchanged = len(symbolic) == 1 and set(node.operators) == {"+"}
        its_type = types.either(symbolic)._replace(number=all(each.number for each in symbolic))
        its_type = its_type if is_unchanged else its_type.added()
    return checker.made(tree.Arithmetic(operands, node.operators), node, its_type)


@checks(tree.Logic)
def _logic(checker: Checker, node: tree.Logic, scope: Scope) -> Node:
    return checker.made(tree.Logic(node.operator, [checker.value(operand, scope) for operand in node.operands]), node)


@checks(tree.If)
def _if(checker: Checker, node: tree.If, scope: Scope) -> Node:
    typed = _with_pools(checker, node, scope)
    return typed if typed.stays_pool else _totalled(checker, typed)


def _with_pools(checker: Checker, node: Node, scope: Scope) -> Node:
    """Checks a chain of `if`s without totalling its branches, since one pool among them makes all of them pools."""
    if not isinstance(node, tree.If):
        return checker.typed(node, scope)
    condition = checker.value(node.condition, scope)
    branches = [_with_pools(checker, branch, scope) for branch in node.children[1:]]
    chain = _Undecided(condition, *branches).at(node.span)
    chain.stays_pool = any(branch.stays_pool for branch in branches)
    return as_dice(checker, chain) if chain.stays_pool else chain


class _Undecided(tree.If):
    """An `if` that may yet give a pool or a total."""


def _totalled(checker: Checker, typed: Node) -> Node:
    """A checked node as one outcome. Each branch of an undecided `if` is totalled."""
    if not isinstance(typed, _Undecided):
        return checker.total(typed)
    then, otherwise = (_totalled(checker, branch) for branch in typed.children[1:])
    return checker.made(tree.If(typed.condition, then, otherwise), typed, either_branch(then, otherwise))


def as_dice(checker: Checker, typed: Node) -> Node:
    """A checked node as a pool. Each branch of an undecided `if` becomes one, and an omitted branch is no dice."""
    if typed is written.OMITTED:
        return checker.made(tree.Call(pools.merge), typed, types.NOTHING.as_pool())
    if not isinstance(typed, _Undecided):
        return checker.as_pool(typed)
    then, otherwise = (as_dice(checker, branch) for branch in typed.children[1:])
    choice = checker.made(tree.If(typed.condition, then, otherwise), typed, then.type.joined(otherwise.type))
    choice.stays_pool = True
    return choice


def dice_of(checker: Checker, node: Node, scope: Scope) -> Node:
    """Checks a node that must be a pool, so that an `if` in it keeps the dice of its branches."""
    if not isinstance(node, tree.Let):
        return as_dice(checker, _with_pools(checker, node, scope))
    name, value = _named(checker, node, scope)
    return checker.bound(name, value, dice_of(checker, node.body, {**scope, node.name: name}), node)


def _named(checker: Checker, let: tree.Let, scope: Scope) -> tuple[tree.Name, Node]:
    value = checker.typed(let.value, scope)
    return checker.binder(let.name, value.type, value), value


@checks(tree.Let)
def _let(checker: Checker, node: tree.Let, scope: Scope) -> Node:
    name, value = _named(checker, node, scope)
    return checker.bound(name, value, checker.typed(node.body, {**scope, node.name: name}), node)


@checks(tree.Given)
def _given(checker: Checker, node: tree.Given, scope: Scope) -> Node:
    roll = checker.value(node.roll, scope)
    return checker.made(tree.Given(roll, checker.value(node.condition, scope)), node, roll.type)
