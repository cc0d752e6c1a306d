"""A checked roll in plain words, for DICE_EXPLAIN. Each helper gives the phrase for one kind of node."""

from collections.abc import Callable

from xldice.core import terms, tree
from xldice.core.builtin import Shape
from xldice.core.builtins import BUILTINS, dice, maths, pools, symbols
from xldice.core.choices import Choice, Hold
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.core.values import Faces, shown

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "//": "divided, rounding down, by"}
_SELECTING = {"kh": "keep the highest", "kl": "keep the lowest", "dh": "drop the highest", "dl": "drop the lowest"}
_ONE = tree.Constant(1)
_MOST_LISTED = 12
# A value from a cell is spelt out at each mention, so a short text can stand for a huge tree.
_MOST_NODES = 20_000
_TOO_LONG = "The roll can be read, but it is too long to put in words."
_IMPLICIT = (pools.total, pools.single, pools.numbers, pools.one_number, symbols.no_number)


class _PoolIf(tree.If):
    """An `if` that gives dice, not their total."""


def explain(roll: Roll) -> str:
    """Describes a roll in sentences: its definitions, its names, its `given`, and then what it gives."""
    root = roll.filled()
    if _node_count(root) > _MOST_NODES:
        return _TOO_LONG
    functions = dict.fromkeys(node.function for node in tree.walk(root, calls=True) if isinstance(node, tree.Apply))
    if sum(_node_count(function.body) for function in functions) > _MOST_NODES:
        return _TOO_LONG
    root, sentences = _stripped(root), [_definition(x) for x in functions if not isinstance(x, Choice | Hold)]
    sentences = list(dict.fromkeys(sentences))
    while isinstance(root, tree.Let) and not isinstance(root.value.kind, symbols.Line):
        sentences.append(
            f"Let {_name(root.name)} be {_pool(root.value)}" + (", rolled once." if root.value.random else ".")
        )
        root = root.body
    if isinstance(root, tree.Given):
        sentences.append(f"Count only the rolls where {_condition(root.condition)}.")
        root = root.roll
    return " ".join([*sentences, _last_sentence(root)])


def _definition(function: tree.Function) -> str:
    """The sentence for a function. It lists the parameters as written, not those that the checker added."""
    call = f"{function.name}({', '.join(_name(each.name) for each in function.parameters[: function.written])})"
    return f"Each time that it is used, {call} is {_pool(_stripped(function.body))}."


def _node_count(root: Node) -> int:
    """The size of a tree, with a shared node counted at each mention. It stops just past the limit."""
    waiting, seen = [root], 0
    while waiting and seen <= _MOST_NODES:
        seen += 1
        waiting += waiting.pop().children
    return seen


def _stripped(node: Node) -> Node:
    """The tree as the user wrote it: without implicit conversions, and with `stdev` and the like as calls again."""
    is_implicit = node.kind in _IMPLICIT or isinstance(node.kind, symbols.Text)
    if isinstance(node, tree.Let) and (name := _name(node.name)).endswith(" of"):
        return tree.Call(BUILTINS[name.removesuffix(" of")], _stripped(node.value))
    if isinstance(node, tree.If) and node.is_pool:
        return _PoolIf(*map(_stripped, node.children))
    return _stripped(node.children[0]) if is_implicit else node.rebuilt(_stripped)


def _is_condition(node: Node) -> bool:
    return isinstance(node, tree.Logic) or (isinstance(node, tree.Call) and node.function.gives is Shape.TRUTH)


def _last_sentence(node: Node) -> str:
    if _is_condition(node):
        return f"Give 1 if {_condition(node)}, and otherwise 0."
    steps: list[str] = []
    pool = node
    while isinstance(pool, tree.Call) and pool.function.name in _SELECTING:
        steps.insert(0, f"{_SELECTING[pool.function.name]} {_operand(pool.arguments[1])}")
        pool = pool.arguments[0]
    if not isinstance(pool, tree.Dice | tree.Reroll):
        return f"Give {_number(node)}."
    return f"Roll {', '.join([_pool(pool), *steps])}{'' if _is_one_die(node) else ', and add them up'}."


def _name(name: str) -> str:
    return tree.as_written(name)


def _is_one_die(node: Node) -> bool:
    return isinstance(node, tree.Dice) and node.count == _ONE and not terms.explodes(node.die)


def _is_plain_term(node: Node) -> bool:
    """Whether it is as simple as `3d6`."""
    return isinstance(node, tree.Dice) and node.length == 4 and not terms.modifiers(node.die)


def _series(words: list[str], last: str = "and") -> str:
    """ "a, b and c". A long list ends with how many more there are."""
    if len(words) > _MOST_LISTED:
        words = [*words[: _MOST_LISTED - 1], f"{len(words) - _MOST_LISTED + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def _operand(node: Node) -> str:
    """A number inside a larger phrase, bracketed if its own words could run on into that phrase."""
    return _number(node) if not node.children or (_is_one_die(node) and _is_plain_term(node)) else f"({_number(node)})"


def _arithmetic_operand(node: Node) -> str:
    """As `_operand`, beside an operator, where a plain term such as `3d6` needs no brackets."""
    return _number(node) if _is_plain_term(node) else _operand(node)


def _pool_operand(node: Node) -> str:
    """A pool inside a larger phrase, bracketed unless it is a name or a plain term."""
    return _pool(node) if not node.children or _is_plain_term(node) else f"({_pool(node)})"


def _argument(call: tree.Call, position: int) -> str:
    shape, argument = call.function.parameter(position).shape, call.arguments[position]
    if shape is Shape.DIE:
        return _cards(argument)
    return (
        _pool_operand(argument)
        if shape is Shape.POOL
        else _number(argument)
        if shape is Shape.TEST
        else _operand(argument)
    )


def _cards(deck: Node) -> str:
    return _faces(deck.value.faces, "×") if isinstance(deck, tree.Constant) else f"1 to {_operand(deck.children[0])}"


def _call(call: tree.Call) -> str:
    if not call.arguments:
        return "no dice"
    arguments = [_argument(call, position) for position in range(len(call.arguments))]
    return call.function.words.format(
        *arguments, all=_series(arguments, "or" if call.function.gives is Shape.TEST else "and")
    )


def _dice(count: Node, die: Node) -> str:
    noun = "die" if count == _ONE else "dice"
    few = _COUNTS[count.value] if isinstance(count, tree.Constant) and count.value in range(len(_COUNTS)) else ""
    if isinstance(die, tree.Constant):
        kind = f"{noun} with the faces {_faces(die.value.faces, 'weight ')}"
    elif isinstance(size := die.children[0], tree.Constant) and (few or count.children):
        kind = f"{shown(size.value)}-sided {noun}"
    else:
        kind = f"{noun} of {_operand(size)} sides"
    return f"as many {kind} as {_operand(count)} gives" if count.children else f"{few or _number(count)} {kind}"


def _faces(faces: Faces, measure: str) -> str:
    """Lists faces. If their weights differ, each is followed by `measure` and its weight."""
    even = all(weight == 1 for _, weight in faces.rows)
    return _series(
        [shown(face) if even else f"{shown(face)} ({measure}{shown(weight)})" for face, weight in faces.rows]
    )


def _modifier(call: tree.Call) -> str:
    if call.function is dice.capped:
        return call.function.words.format(_argument(call, 1), _argument(call, 2))
    settings = " or ".join(_argument(call, position) for position in range(1, len(call.arguments)))
    return call.function.words.format(settings or ("its highest face" if call.function in dice.EXPLOSIONS else ""))


def _pool(node: Node) -> str:
    """The phrase for a node as dice, not added up."""
    match node:
        case tree.Dice(count, die):
            return ", ".join([_dice(count, terms.plain_die(die)), *map(_modifier, terms.modifiers(die))])
        case tree.Draw(count, deck):
            return f"{_operand(count)} cards drawn from a deck of {_cards(deck)}"
        case tree.Deal(count, pool):
            return f"{_operand(count)} taken at random from {_pool_operand(pool)}"
        case tree.Reroll(count, die, test, most):
            again = f"rerolling once at most {_operand(most)} that are {_number(test)}, lowest first"
            return f"{_pool(tree.Dice(count, die))}, {again}"
        case tree.Each((face, *times), pool, body):
            each = f"face {_name(face)} that shows {_name(times[0])} times" if times else f"die {_name(face)}"
            return f"a pool of {_pool_operand(body)} for each {each} in {_pool_operand(pool)}"
        case _PoolIf(condition, then, otherwise):
            return f"{_pool_operand(then)} if {_condition(condition)}, and otherwise {_pool_operand(otherwise)}"
        case tree.Repeat(times, roll):
            return f"{_operand(times)} separate rolls of {_operand(roll)}"
        case tree.Call() if node.is_pool:
            return _call(node)
        case tree.Let(name, value, body) if not isinstance(value.kind, symbols.Line):
            return f"{_pool_operand(body)}, where {_name(name)} is one roll of {_pool_operand(value)}"
    return _number(node)


def _choice(call: tree.Apply) -> str:
    """The phrase for a `best`, a `least` or a `hold`."""
    function = call.function
    passed = {name.name: argument for name, argument in zip(function.parameters, call.arguments, strict=True)}

    def filled(node: Node) -> Node:
        if node.free.isdisjoint(passed):
            return node
        return passed[node.name] if isinstance(node, tree.Name) else node.rebuilt(filled)

    def words(node: Node, how: Callable[[Node], str] = _pool_operand) -> str:
        return how(filled(_stripped(node)))

    choice = function.choice if isinstance(function, Hold) else function
    assert isinstance(choice, Choice)
    aim = f"the {'highest' if choice.sense > 0 else 'lowest'} mean{f' {choice.aim}' if choice.aim else ''}"
    if isinstance(function, Hold):
        (_, count, *_), (_, _, throws, *_) = function.parameters, call.arguments
        dice, times = words(tree.Dice(count, function.die), _pool), _operand(throws.children[0])
        return (
            f"{words(function.payoff)}, where {_name(function.bound)} is {dice}, of which any may be held and the rest "
            f"thrown again, {'once' if times == '1' else f'up to {times} times'}, for {aim}"
        )
    if choice.form == "listed":
        return f"whichever of {_series(list(map(words, choice.rolls)))} has {aim}, chosen before any of them is rolled"
    source = words(choice.source, _number if choice.form == "span" else _pool_operand)
    among = {"span": "number from", "dice": "one among", "parts": "choice of none, some or all of"}[choice.form]
    return f"{words(choice.rolls[0])}, where {_name(choice.bound)} is the {among} {source} that gives this {aim}"


def _condition(node: Node) -> str:
    """The clause that follows "if" or "where"."""
    match node:
        case tree.Call(maths.negation, (operand,)):
            return f"it is not so that ({_condition(operand)})"
        case tree.Call(function, sides) if function.gives is Shape.TRUTH:
            return function.words.format(
                *(_number(x) if isinstance(x, tree.Arithmetic) else _arithmetic_operand(x) for x in sides)
            )
        case tree.Logic(word, operands):
            parts = [f"({_condition(each)})" if isinstance(each, tree.Logic) else _condition(each) for each in operands]
            return f" {word} ".join(parts)
    return f"{_operand(node)} is not 0"


def _number(node: Node) -> str:
    """The phrase for a node as one value. A pool is "the total of" its dice."""
    match node:
        case tree.Constant(value):
            return shown(value)
        case tree.Name(name):
            return _name(name)
        case tree.Arithmetic(operands, operators):
            rest = [
                f"{_OPERATORS[symbol]} {_arithmetic_operand(each)}"
                for symbol, each in zip(operators, operands[1:], strict=True)
            ]
            return " ".join([_arithmetic_operand(operands[0]), *rest])
        case _ if _is_condition(node):
            return f"1 if {_condition(node)}, and otherwise 0"
        case tree.Call() if not node.is_pool:
            return _call(node)
        case tree.If(condition, then, otherwise):
            rest_of_it = _number(otherwise) if isinstance(otherwise, tree.If) else _arithmetic_operand(otherwise)
            return f"{_arithmetic_operand(then)} if {_condition(condition)}, and otherwise {rest_of_it}"
        case tree.Lookup(key, table, default):
            missing = f", or {_operand(default)} if it has none" if default else ""
            return f"the entry for {_operand(key)} in a table of {len(table):,} rows{missing}"
        case tree.Let(_, tree.Call(symbols.Line()) as line):
            return _call(line)
        case tree.Apply(Choice() | Hold()):
            return _choice(node)
        case tree.Apply(function, arguments):
            return f"{function.name}({', '.join(map(_pool, arguments[: function.written]))})"
        case tree.Loop("times", name, start, then, count):
            loop = f"starts as {_operand(start)} and becomes {_operand(then)}, {_operand(count)} times"
            return f"the last {_name(name)}, when {_name(name)} {loop}"
        case tree.Let(name, value, body):
            return f"{_operand(body)}, where {_name(name)} is one roll of {_pool_operand(value)}"
        case tree.Loop(function, name, start, then, stop):
            loop = f"{_name(name)} starts as {_operand(start)} and becomes {_operand(then)} until {_condition(stop)}"
            return f"the {'number of steps' if function == 'steps' else f'last {_name(name)}'}, when {loop}"
    if _is_one_die(node):
        return _pool(node)
    return f"the total of {_pool_operand(node) if isinstance(node, tree.Dice) else _pool(node)}"
