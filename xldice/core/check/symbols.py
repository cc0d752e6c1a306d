"""Records, their fields, and the uses of a value that may be a symbol."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeGuard

from xldice import limits
from xldice.core import records, tree, types, written
from xldice.core.builtins import dice, pools, symbols
from xldice.core.check.checker import Checker, Scope, caution, checks, refuse
from xldice.core.check.spellings import loosely, nearest
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.core.types import NUMBER, POOL, Type
from xldice.core.values import Value
from xldice.errors import TooBig

_MOST_LISTED = 20


def limit_fields(count: int) -> None:
    if count > limits.RECORD_FIELDS:
        raise TooBig(f"a record or a face can have at most {limits.RECORD_FIELDS} fields, but this has {count:,}")


def counted(checker: Checker, counts: Iterable[tuple[str, Rational]]) -> Value:
    """The face that shows so many of each symbol."""
    fields: dict[str, Rational] = {}
    for name, count in counts:
        symbol = checker.spellings.field(name)
        fields[symbol] = fields.get(symbol, 0) + count
    limit_fields(len(fields))
    face: Value = records.record(fields)
    return face


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:_MOST_LISTED]) + (f" and {len(every) - _MOST_LISTED:,} more" * (len(every) > _MOST_LISTED))


def _spelling_in(name: str, among: Mapping[str, object]) -> str | None:
    return name if name in among else next((each for each in among if loosely(each) == loosely(name)), None)


def missing_reason(name: str, among: Mapping[str, object], what: str) -> str:
    """The reason to give for a name that is not `among` those a value can have. `what` is "field" or the like."""
    if not among:
        return f"this gives only numbers, so it has no {what} '{name}'"
    guess = f"Did you mean '{found}'? " if (found := nearest(name, among)) else ""
    return f"this never has the {what} '{name}'. {guess}It can have: {_listed(among)}"


@checks(written.RecordOf)
def _record(checker: Checker, node: written.RecordOf, scope: Scope) -> Node:
    limit_fields(len(node.fields))
    names = [checker.spellings.field(name) for name in node.fields]
    if twice := [name for place, name in enumerate(names) if name in names[:place]]:
        refuse(node, f"the record has the field '{twice[0]}' twice: rename or remove one")
    values = [checker.value(value, scope) for value in node.children]
    fields = tuple((name, tuple(value.type.symbols)) for name, value in zip(names, values, strict=True))
    return checker.made(tree.Call(symbols.Literal(names), *values), node, Type(number=False, fields=fields))


@checks(written.FieldOf)
def _field(checker: Checker, node: written.FieldOf, scope: Scope) -> Node:
    record = checker.typed(node.record, scope)
    known = record.type.symbols
    name = _spelling_in(node.field, known) or node.field
    function = symbols.FieldTotal(name) if record.is_pool else symbols.Field(name)
    field = checker.made(tree.Call(function, record), node, Type(labels=known[name]) if known.get(name) else NUMBER)
    if name not in known:
        checker.later(field, lambda: refuse(node, missing_reason(name, known, "field")))
    else:
        caution_whole_label(checker, field, known, [name])
    return field


def guarded_from_numbers(checker: Checker, term: Node) -> Node:
    """A term of a sum with a record in it, wrapped so that any number but 0 is refused."""
    if not term.type.number or term == tree.Constant(0):
        return term
    return checker.made(tree.Call(symbols.no_number, term), term, term.type._replace(number=False))


def label_as_face(checker: Checker, label: tree.Constant, its_type: Type) -> tuple[Node, str | None]:
    """The outcome of this type that a written label spells, and None. Or the label, and what the type lacks."""
    known = its_type.symbols
    if found := _spelling_in(label.value, known):
        outcome: Value = found
    else:
        parts = records.symbols_in(label.value)
        missing = [name for name, _ in parts if not _spelling_in(name, known)]
        if missing or not its_type.is_symbolic:
            return label, missing[0] if len(parts) > 1 else label.value
        outcome = counted(checker, [(_spelling_in(name, known) or name, count) for name, count in parts])
    return checker.made(tree.Constant(outcome), label, types.of_outcomes([outcome])), None


def is_label(node: Node) -> TypeGuard[tree.Constant]:
    return isinstance(node, tree.Constant) and type(node.value) is str


def label_behind(node: Node) -> tree.Constant | None:
    """The written label that a node is, or that a name stands for."""
    while isinstance(node, tree.Name) and node.named:
        node = node.named
    return node if is_label(node) else None


def caution_whole_label(checker: Checker, node: Node, labels: Iterable[str], wanted: Iterable[str]) -> None:
    """Cautions if a node looks for one of the `wanted` symbols, and meets a label such as '2 hit' that only names it.

    Such a label comes from an `if` or a table. A deck has its own caution.
    """
    for label in labels:
        if label.isalpha() or label in checker.cards:
            continue
        parts = {loosely(name) for name, _ in records.symbols_in(label)} - {loosely(label)}
        if symbol := next((name for name in wanted if loosely(name) in parts), None):
            reason = (
                f"'{label}' is one label here, and does not count as '{symbol}': only a die's faces are read as "
                f"symbols, so write d{{'{label}'}}"
            )
            checker.later(node, partial(caution, node, reason))
            return


def caution_unmatched_label(checker: Checker, node: Node, target: Type, faces: Type) -> None:
    """Cautions if a node matches faces with a rolled label, such as '2 hit', that spells one of them but is not it."""
    known = faces.symbols
    caution_whole_label(checker, node, [label for label in target.labels if label not in known], known)


def compared(checker: Checker, left: Node, right: Node) -> list[Node]:
    """The checked sides of `=` or `<>`. Beside a record, '2 hit' becomes that record."""
    if not (left.type.is_symbolic or right.type.is_symbolic):
        return [left, right]
    if left.type.fields:
        right = label_behind(right) or right
    if right.type.fields:
        left = label_behind(left) or left
    if is_label(left) == is_label(right):
        for one, other in ((left, right), (right, left)):
            if other.type.fields:
                caution_unmatched_label(checker, one, one.type, other.type)
        return [left, right]
    label, other = (left, right) if is_label(left) else (right, left)
    assert isinstance(label, tree.Constant)
    if other.type.fields:
        side, missing = label_as_face(checker, label, other.type)
    else:
        side, missing = label, None if label.value in other.type.labels else label.value
    if missing is not None:
        side = checker.made(tree.Constant(label.value), label, label.type)
        reason = missing_reason(missing, other.type.symbols, "label")
        checker.later(side, lambda: caution(label, f"what it is compared with is never equal: {reason}"))
    return [side, right] if label is left else [left, side]


def ordered(checker: Checker, pool: Node) -> Node:
    """A checked pool, guarded for a function that ranks its dice. A symbol among them is refused."""
    if not pool.type.is_symbolic:
        return pool
    if pool.kind in (pools.totals, pools.single):
        outcomes = [
            checker.made(tree.Call(pools.one_number, each), each) if each.type.is_symbolic else each
            for each in pool.children
        ]
        return checker.made(pool.with_children(outcomes), pool, POOL)
    numbers = checker.made(tree.Call(pools.numbers, pool), pool, POOL)
    if not pool.type.number:
        checker.later(numbers, lambda: refuse(pool, _unordered(pool.type, "kept, dropped or ranked")))
    return numbers


def _unordered(its_type: Type, how: str) -> str:
    symbol = next(iter(its_type.symbols))
    return (
        f"symbols have no order, so these dice cannot be {how}: count a symbol, as in count(p, '{symbol}'), "
        f"or give each die a number, as in each(x in p, x.{records.spelt_as_field(symbol)})"
    )


def check_modifier(call: Node) -> None:
    """Refuses a modifier that needs an order of faces, on a die with symbols."""
    if call.kind in (dice.MODIFIERS["min"], dice.MODIFIERS["max"], dice.MODIFIERS["!p"]):
        refuse(call, _unordered(call.type, "raised or lowered"))
    if call.kind in dice.EXPLOSIONS and len(call.children) == 1:
        symbol = next(iter(call.type.symbols))
        refuse(call, f"symbols have no highest face: name the one that explodes, as in !('{symbol}')")


def as_text(checker: Checker, root: Node) -> Node:
    """A checked node, wrapped so that a record comes out as its text, which cells show and tables have for keys."""
    if not root.type.fields:
        return root
    its_type = Type(number=root.type.number, labels=tuple(root.type.symbols))
    if tree.is_conditioned(root):
        at = int(isinstance(root, tree.Let))
        children = [as_text(checker, child) if place == at else child for place, child in enumerate(root.children)]
        shown = root.with_children(children)
    else:
        shown = tree.Call(symbols.Text(its_type.labels, gives_numbers=its_type.number), root)
    shown.span, shown.type = root.span, its_type
    return shown
