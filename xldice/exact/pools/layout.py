"""What is fixed before a walk starts: its route, the columns of its states, and how their weights are held."""

import math
from collections.abc import Mapping

from xldice import budget
from xldice.exact.pools.dealing import Dealer
from xldice.exact.pools.readers import Reader
from xldice.exact.pools.route import Route
from xldice.exact.pools.streams import Dealt, Sliced, Source
from xldice.exact.pools.supply import TABULATED, Supply
from xldice.exact.weights import precision
from xldice.exact.weights.joint import EXACT_FLOATS, FLOAT_BITS

STAGE_WORK = 60_000


class Layout:
    """The layout for some readers. With `is_family`, the walk starts from pools of several sizes, and is in chances."""

    def __init__(self, readers: Mapping[str, Reader], *, is_family: bool) -> None:
        self.readers = readers
        self.route = route = Route(list(readers.values()))
        self.steps = max(route.last_step) + 1
        budget.spend(len(route.faces) * len(route.sources) * 1000)
        budget.foresee(self.steps * STAGE_WORK)
        budget.hold(sum(source.size for source in route.sources) * 64)
        deals = [stream for stream in route.streams if isinstance(stream, Dealt)]
        has_ways = not is_family and all(source.die.whole for source in route.sources)
        self.bits = sum(map(_bits, route.sources)) + sum(map(_bits, deals)) if has_ways else 0
        self.is_exact = has_ways and (2 ** min(self.bits, 60) < EXACT_FLOATS / 2 or precision.current().whole)
        has_cards = bool(deals) or any(source.cards for source in route.sources)
        is_modest = self.bits < FLOAT_BITS and all(source.size <= TABULATED for source in route.sources)
        # A hand's ways are one binomial where its chance takes three, so they are counted even if they are rounded.
        self.counts_ways = self.is_exact or (has_ways and has_cards and is_modest)
        faces = [[route.faces[place] for place in alike] for alike in route.steps]
        self.supplies = {source: Supply(source, faces, self.counts_ways) for source in route.sources}
        self.dealers = {deal: Dealer(deal, self.counts_ways) for deal in deals}
        self.column = {stream: f" {number}" for number, stream in enumerate(route.streams)}
        """The name of the column that holds what a stream carries, or a source's dice left."""
        self.ranks = {part: part.along(route.falling) for part in route.streams if isinstance(part, Sliced)}
        """For each slice, the dice that it skips and then takes."""
        self.implied = [
            (self.column[part], self.column[part.pool], part.pool.size, ranks[0] + (ranks[1] or 0))
            for part, ranks in self.ranks.items()
            if ranks and isinstance(part.pool, Source) and not is_family
        ]
        """For each slice of one source: its column, the source's, the source's size, and the most that it sees.

        The dice that it has seen follow from the dice left. So between stages its column is 0, and states pack closely.
        """


def _bits(source: Source | Dealt) -> float:
    """About the base-2 logarithm of the ways for a source or a deal to fall, and no less."""
    if isinstance(source, Source) and not source.cards:
        return source.size * math.log2(source.die.total)
    cards = sum(source.cards or ()) if isinstance(source, Source) else source.pool.size or 0
    return sum(
        math.log2((cards - drawn) / (drawn + 1)) for drawn in range(min(source.size, cards - source.size, 10**4))
    )
