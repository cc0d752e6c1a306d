"""How far the part of an endless roll that was not followed can move the mean of an option."""

import math

from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.errors import Impossible
from xldice.exact.answers import tail_bound
from xldice.exact.weights.joint import Scope
from xldice.exact.weights.precision import Precision

TRUSTED = 1e-13
"""A choice is made once the means of its options are known to this share of their size."""


def beyond_cut(root: Node, scope: Scope, now: Precision) -> float:
    """The most that a unit of the chance that was cut can add to a mean, whichever options are taken."""
    size = tail_bound.log_left_out(Roll(root, scope), now, power=1) - math.log(now.cut)
    if size == math.inf:
        raise Impossible(
            "an option of a choice may grow faster than its chance of going on shrinks, so it may have no finite mean: "
            "cap its numbers with min or max, or stop at a limit"
        )
    return math.exp(min(size, 700))
