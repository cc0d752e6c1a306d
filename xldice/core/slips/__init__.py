"""Lint rules, for rolls that can be read, but whose number would look right and be wrong.

A roll that is of no use to anyone is refused. One with a fair reading keeps its value, and gets a caution. Each rule's
docstring gives a roll that it catches.
"""

from xldice.core.slips import choices, conditions, hands, repeats, spellings, totals
from xldice.core.slips.comparisons import refuse_doubtful_number
from xldice.core.slips.rules import RULES, Rule

__all__ = [
    "RULES",
    "Rule",
    "choices",
    "conditions",
    "hands",
    "refuse_doubtful_number",
    "repeats",
    "spellings",
    "totals",
]
