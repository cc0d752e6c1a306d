"""The exact engine: from a checked roll to its distribution, within a counted budget."""

from xldice.exact.answers.questions import (
    bounded,
    chance,
    fraction,
    mean,
    mean_and_variance,
    odds,
    variance,
    versus,
    ways,
)
from xldice.exact.answers.record_table import joint
from xldice.exact.answers.swept_chances import chances
from xldice.exact.answers.swept_moments import deviations, means
from xldice.exact.answers.tables import Table, columns, fewest_rows, mode, percentile, side_by_side, table, tabulated
from xldice.exact.play.policy import Policy
from xldice.exact.play.strategy import strategy
from xldice.exact.weights.cache import KEPT
from xldice.exact.weights.distribution import Distribution

__all__ = [
    "KEPT",
    "Distribution",
    "Policy",
    "Table",
    "bounded",
    "chance",
    "chances",
    "columns",
    "deviations",
    "fewest_rows",
    "fraction",
    "joint",
    "mean",
    "mean_and_variance",
    "means",
    "mode",
    "odds",
    "percentile",
    "side_by_side",
    "strategy",
    "table",
    "tabulated",
    "variance",
    "versus",
    "ways",
]
