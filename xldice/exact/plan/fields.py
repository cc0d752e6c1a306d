"""Only the fields of a record that are read are worked out. A field of a sum is the sum of that field."""

from xldice import budget
from xldice.core import records, tree
from xldice.core.builtins import maths, pools
from xldice.core.builtins.symbols import Field, FieldTotal, Literal
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.exact.plan.rewrite import VISIT_WORK, ZERO, fresh, renamed, substituted


def pushed(call: tree.Call) -> Node:
    """A call of `Field`, moved in to the parts that have the field."""
    assert isinstance(call.function, Field)
    field, [record] = call.function, call.arguments
    budget.spend(VISIT_WORK)

    def of(part: Node) -> Node:
        return pushed(tree.Call(field, part))

    match record:
        case tree.Constant(value):
            return tree.Constant(records.fields_of(value).get(field.field, 0))
        case tree.Call(Literal(fields=names), values):
            return values[names.index(field.field)] if field.field in names else ZERO
        case tree.Call(pools.total | pools.summed, (pool,)):
            return tree.Call(FieldTotal(field.field), pool)
        case tree.Call(maths.negate) | tree.Arithmetic(is_sum=True):
            return record.rebuilt(of)
        case tree.Arithmetic(operands) if (scaled := _scaled_operand(record)) is not None:
            return record.with_children([of(x) if place == scaled else x for place, x in enumerate(operands)])
        case tree.If(condition, then, otherwise):
            return tree.If(condition, of(then), of(otherwise))
        case tree.Let(name, value, body):
            return tree.Let(name, value, of(body))
    return call


def _scaled_operand(product: tree.Arithmetic) -> int | None:
    """The place of the one operand that is no plain number, if the others only scale it."""
    others = [at for at, x in enumerate(product.operands) if not isinstance(getattr(x, "value", None), Rational)]
    if len(others) != 1 or (others[0] and set(product.operators[: others[0]]) != {"*"}):
        return None
    return others[0]


def by_fields(root: Node) -> Node:
    """The roll with every field moved in to the parts that have it, through the names of records too."""
    done: dict[Node, Node] = {}

    def change(node: Node) -> Node:
        if node.children and node not in done:
            budget.spend(VISIT_WORK + 200 * len(node.children))
            new = node.rebuilt(change)
            if isinstance(new, tree.Let) and (parted := _in_parts(new)):
                new = change(parted)
            done[node] = pushed(new) if isinstance(new, tree.Call) and isinstance(new.function, Field) else new
        return done.get(node, node)

    return change(root)


def _as_one_pool(value: Node) -> Node:
    """A sum of the totals of dice terms is the total of one pool, whose fields are then read in one go."""
    if not (isinstance(value, tree.Arithmetic) and set(value.operators) == {"+"}):
        return value
    if not all(
        part.kind in (pools.total, pools.summed) and part.children[0].kind is tree.Dice for part in value.operands
    ):
        return value
    return tree.Call(pools.total, tree.Call(pools.merge, *(part.children[0] for part in value.operands)))


def _in_parts(let: tree.Let) -> Node | None:
    """The `let` with a name for each part of its record, if the record's fields are read. None for any other."""
    value, name = let.value, tree.Name(let.name)
    is_made = isinstance(value, tree.Arithmetic | tree.Let | tree.Name) or isinstance(value.kind, Literal)
    if value.is_pool or not (is_made or value.kind in (pools.total, pools.summed, maths.negate)):
        return None
    budget.spend(min(let.body.length, 100_000) * 500)
    if not any(isinstance(node.kind, Field) and node.children[0] == name for node in tree.walk(let.body)):
        return None
    taken, value = {*let.free, *let.body.free}, _as_one_pool(value)
    if isinstance(value, tree.Let):
        inner = renamed(value, taken)
        return tree.Let(inner.binds[0], inner.children[0], tree.Let(let.name, inner.children[1], let.body))
    parts: dict[str, Node] = {}

    def named(part: Node) -> Node:
        if not (part.children or part.random):
            return part
        parts[new := fresh(f"{let.name} {len(parts)}", taken)] = part
        return tree.Name(new, part.is_pool)

    result = substituted(let.body, let.name, value.rebuilt(named))
    for part_name, part in reversed(parts.items()):
        result = tree.Let(part_name, part, result)
    return result
