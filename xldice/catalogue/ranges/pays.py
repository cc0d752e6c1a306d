"""Pay tables: the net win for each outcome, or for each number of matches."""

import re
from collections.abc import Collection

from xldice.catalogue.cells import Cell, Grid, tidy
from xldice.catalogue.ranges import figures, layout, lists
from xldice.catalogue.ranges.pairs import pairs
from xldice.core.numbers import Rational
from xldice.core.values import Outcome
from xldice.errors import BadValue

_KEY = re.compile(r"([0-9]{1,3}|[a-z]+)( [a-z]+)?")
_MATCHES = {"no": 0, "none": 0, "one": 1, "single": 1, "two": 2, "double": 2, "pair": 2, "three": 3, "triple": 3}


def _pays(block: layout.Block, name: str, labels: Collection[str]) -> dict[Outcome, Rational]:
    table = pairs(block, name, labels, label_results=False)
    return {key: pay for key, pay in table.items() if not isinstance(pay, str)}


def pay_table(given: Cell | Grid, name: str, labels: Collection[str]) -> dict[Outcome, Rational]:
    """The net win for each outcome. An outcome is a number, or one of the `labels` (in lower case) of the roll."""
    return _pays(layout.entries(given), name, labels)


def _matches(cell: Cell) -> Cell:
    """The number of matches that a key such as "2 sixes" or "Triple" stands for. Any other cell is left as it is."""
    if isinstance(cell, str) and figures.pay(cell) is None and (key := _KEY.fullmatch(tidy(cell).lower())):
        return int(key[1]) if key[1].isdigit() else _MATCHES.get(key[1], cell)
    return cell


def pays_by_matches(given: Cell | Grid, name: str, dice: int) -> dict[Outcome, Rational]:
    """The net win for each number of matches, from a list that starts at 1 match or from a table."""
    block = layout.entries(given)
    trimmed = layout.trimmed(block)
    if len(trimmed) > 1 and len(trimmed[0]) > 1:
        block = [[entry._replace(value=_matches(entry.value)) for entry in row] for row in block]
    body = lists.body(block, figures.pay)
    if body.is_block:
        return _pays(block, name, ())
    table = body.across if len(body.rows) > 1 else body.down
    names = table.headings()
    cells = layout.without_total([[entry] for entry in table.rows[0]], names, name, figures.pay) if names else []
    listed = lists.numbers_in(cells, name, figures.pay)
    if len(listed) > dice and listed[0][0] < 0:
        raise BadValue(f"{name} starts with a loss, at {listed[0][1].place}: leave out the pay for no match")
    body.check_headings(name)
    if len(layout.non_blank(names)) > 1:
        layout.non_blank(names)[0].caution(
            name, "is no number of matches, so the pays were taken in order from 1 match. Write 1, 2, 3 beside them"
        )
    if gap := lists.first_gap(block, [entry for _, entry in listed]):
        gap.caution(name, "was skipped, so each later pay counts for one match fewer. Write its pay: 0 for a push")
    return dict(enumerate((pay for pay, _ in listed), 1))
