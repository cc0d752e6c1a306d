"""The one reader of users' ranges. It gives plain data, and parses no roll. docs/ranges.md states its rule.

`name` is how a reason names the range, `labels` are a roll's labels in lower case, and `is_roll` says whether a text
reads as a roll by itself. An `Entry` is a cell's `value` with its `place`, and can `refuse` or `caution` by that place.

`layout` finds titles, headings, totals and direction, from the words in `headings` and the numbers in `figures`.
Each of the other modules reads one kind of range, or a part of one.
"""

from xldice.catalogue.ranges.bets import Bet, bets
from xldice.catalogue.ranges.comparisons import series
from xldice.catalogue.ranges.dice import faces, weighted_faces
from xldice.catalogue.ranges.layout import Entry, entries
from xldice.catalogue.ranges.logs import tallies
from xldice.catalogue.ranges.pairs import lookup_table
from xldice.catalogue.ranges.pays import pay_table, pays_by_matches
from xldice.catalogue.ranges.printed import Key, Printed, line_of, printed_grid, printed_table
from xldice.catalogue.ranges.rules import Rule, Rules
from xldice.catalogue.ranges.weighted import is_distribution, is_table, may_be_table, outcomes

__all__ = [
    "Bet",
    "Entry",
    "Key",
    "Printed",
    "Rule",
    "Rules",
    "bets",
    "entries",
    "faces",
    "is_distribution",
    "is_table",
    "line_of",
    "lookup_table",
    "may_be_table",
    "outcomes",
    "pay_table",
    "pays_by_matches",
    "printed_grid",
    "printed_table",
    "series",
    "tallies",
    "weighted_faces",
]
