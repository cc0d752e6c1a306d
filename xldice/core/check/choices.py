"""`best`, `least` and `hold`."""

from xldice.core import choices, terms, tree, written
from xldice.core.check import basics
from xldice.core.check.checker import Checker, Scope, checks, refuse, total_type
from xldice.core.check.spellings import loosely
from xldice.core.tree import Node
from xldice.core.types import NUMBER, Type, either

_ZERO = tree.Constant(0)


@checks(tree.Choose)
def _choose(checker: Checker, node: tree.Choose, scope: Scope) -> Node:
    checker.has_choices = True
    source, its_type = _source(checker, node, scope)
    name = checker.binder(node.name, its_type) if node.name else None
    inner = {**scope, node.name: name} if name else scope
    rolls = [checker.typed(roll, inner) for roll in node.rolls]
    totals = [total_type(roll) if roll.is_pool else roll.type for roll in rolls if roll != _ZERO] or [NUMBER]
    has_fields = any(total.fields for total in totals)
    if is_pool := any(roll.is_pool for roll in rolls):
        rolls = [basics.as_dice(checker, written.OMITTED if has_fields and x == _ZERO else x) for x in rolls]
    typed = tree.Choose(node.word, node.form, name.name if name else "", source, rolls, node.texts)
    typed.aim, typed.stays_pool = _aim(checker, node, either(totals)), is_pool
    if fault := _fault(node.word, totals, typed.aim):
        checker.later(typed, lambda: refuse(node, fault))
    return checker.made(typed, node, either(roll.type for roll in rolls if not (has_fields and roll == _ZERO)))


def _source(checker: Checker, node: tree.Choose, scope: Scope) -> tuple[Node, Type]:
    """What the options come from, and the type of an option."""
    source = node.source
    if node.form == "listed":
        return source, NUMBER
    if node.form == "span":
        return tree.Call(choices.span, *[checker.value(end, scope) for end in source.children]).at(source.span), NUMBER
    if node.form != "hold":
        pool = checker.pool(source, scope)
        checker.made(tree.Call(choices.among, pool), source, pool.type)
        return pool, pool.type if node.form == "parts" else pool.type.as_die()
    term, times = checker.typed(source.children[0], scope), checker.value(source.children[1], scope)
    if not isinstance(term, tree.Dice) or terms.explodes(term.die) or term.die.random:
        refuse(
            node,
            "hold takes dice of one kind that are not yet rolled, kept or exploded, as in hold(p=5d6, 2, match(p)). "
            "A definition gets such dice if its argument is marked fresh",
        )
    return source.with_children([term, times]), term.type


def _aim(checker: Checker, node: tree.Choose, result: Type) -> str | None:
    """The field that records are judged by: the first that is written in the call, or else in the whole roll."""
    if not result.fields:
        return None
    known = {loosely(name): name for name in result.symbols}
    inside = [name for part in tree.walk(node) if isinstance(part, written.RecordOf) for name in part.fields]
    written_first = (known.get(loosely(name)) for name in (*inside, *checker.spellings.all(), *result.symbols))
    return next(filter(None, written_first))


def _fault(word: str, totals: list[Type], aim: str | None) -> str | None:
    """The reason why options of these types have no means to compare, or None."""
    for total in totals:
        labels = total.symbols.get(aim or "") if total.fields else total.labels
        if labels:
            return (
                f"{word} goes by means, but an option can give the label '{labels[0]}', which has none: "
                "give a number, or a record whose first field is the aim, as in (score: 3, result: 'win')"
            )
        if aim and total.number and not total.fields:
            return f"one option of {word} gives a record and another a number: put the number in the field '{aim}'"
    return None
