"""The joint table of a record's fields."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xldice import budget, limits
from xldice.core import records, tree
from xldice.core.builtins.symbols import Text
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.core.values import shown
from xldice.errors import BadValue
from xldice.exact.answers import questions


class Combinations(NamedTuple):
    fields: Sequence[str]
    rows: list[list[Any]]
    """Each combination of the fields' values, sorted by the first field, then by the next."""
    chances: list[float]


def _as_record(root: Node) -> Node:
    """The root, without the last step that turns its record into text."""
    if isinstance(root, tree.Let):
        return tree.Let(root.name, root.value, _as_record(root.body))
    if isinstance(root, tree.Given):
        return tree.Given(_as_record(root.roll), root.condition)
    return root.children[0] if isinstance(root.kind, Text) else root


def joint(roll: Roll) -> Combinations:
    """Each combination of a roll's fields, with its chance.

    An endless roll leaves out its rarest rows, which together have next to no chance.
    """
    fields = roll.text.fields if roll.text else roll.root.type.labels or roll.labels
    found, cut = questions.odds(roll._replace(root=_as_record(roll.root)))
    for outcome in found.outcomes[: found.numbers]:
        if outcome or not fields:
            raise BadValue(
                f"the roll can give the number {shown(outcome)}, which has no fields: "
                "write a record, as in let p=2d6; (low: min(p), high: max(p))"
            )
    budget.spend(len(found) * (3000 + 800 * len(fields)))
    values = ([records.fields_of(outcome).get(name, 0) for name in fields] for outcome in found.outcomes)
    rows = list(zip(values, found.chances().tolist(), strict=True))
    if cut:
        rows.sort(key=lambda row: row[1], reverse=True)
        left_out = 0.0
        while (left_out := left_out + rows[-1][1]) < limits.ENDLESS_TAIL:
            rows.pop()
    rows.sort(key=lambda row: [(type(value) is str, value) for value in row[0]])
    return Combinations(fields, [row for row, _ in rows], [chance for _, chance in rows])
