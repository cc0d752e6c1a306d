"""The Monte Carlo simulator: it rolls every die of a checked roll, and shares only the core with the exact engine.

Start at `Stream`, which rolls a run in `blocks` of trials. `rolling` evaluates the tree for all the trials of a block
at once, on the arrays of `arrays`. The first 200,000 trials are *pinned*: every release must give them the same dice,
so their order of drawing bits cannot change. Later blocks may take quicker ways (`rounds`, `step_tables`).
"""

from xldice.simulate.arrays import Values
from xldice.simulate.intervals import Estimate, chance_interval, estimate, is_event
from xldice.simulate.scope import Shown
from xldice.simulate.stream import Stream
from xldice.simulate.summaries import Sums, Tally, trace

__all__ = ["Estimate", "Shown", "Stream", "Sums", "Tally", "Values", "chance_interval", "estimate", "is_event", "trace"]
