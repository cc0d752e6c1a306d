"""The walk over faces: dynamic programming for any readings of any pools together.

It goes face by face, and remembers only what the readings need. A state is how many dice of each source have yet to
show, what each stream carries, and what each reader holds.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from xldice import budget
from xldice.exact.pools.families import Members
from xldice.exact.pools.layout import Layout
from xldice.exact.pools.readers import Reader
from xldice.exact.pools.stage import Memory, Stage, varies_by_face
from xldice.exact.pools.streams import Sliced, Source, Stepping, Stream, upstream
from xldice.exact.weights import precision
from xldice.exact.weights.joint import EXACT_FLOATS, Column, Joint, Scope

# With so few states, a walk is too short to be worth foreseeing.
_FEW_STATES = 1000


class Walk:
    """One walk. Its states are the rows of a joint, where its own columns have names that start with a space.

    A reader's result becomes a column under the reader's name, as soon as no later face can change it. With the
    `members` of a family, it starts from a state for each, and its weights include their chances.
    """

    def __init__(self, readers: Mapping[str, Reader], members: Members | None = None) -> None:
        self._members: Members = members or [(1, {})]
        self._layout = layout = Layout(readers, is_family=bool(members))
        self._readers, self._route, self._column, self._supplies = readers, layout.route, layout.column, layout.supplies
        self.steps = layout.steps
        self._last_step = dict(zip(readers, layout.route.last_step, strict=True))
        self._roles = {source: layout.route.role(source, list(readers.values())) for source in layout.supplies}
        self._can_fuse = sum(map(bool, self._roles.values())) > 1
        self._memory = Memory({}, set())
        self._feeding: dict[tuple[str, ...], list[Stream]] = {}

    def start(self, scope: Scope) -> Joint:
        """The states before any face has shown."""
        chances = [chance for chance, _ in self._members]
        columns = {f" {name}": [0] * len(chances) for name in self._readers}
        for stream in self._route.streams:
            if isinstance(stream, Source | Sliced) or (isinstance(stream, Stepping) and stream.rule.carries):
                budget.spend(len(chances) * 1000)
                columns[self._column[stream]] = [self._first(stream, own.get(stream)) for _, own in self._members]
        columns |= {
            self._column[stream]: [dealer.start] * len(chances) for stream, dealer in self._layout.dealers.items()
        }
        codes = np.array(list(columns.values()), dtype=np.int64)
        if not self._layout.counts_ways:
            return Joint(list(columns), codes, {}, scope, np.array(chances, dtype=np.float64), 1.0)
        budget.spend(precision.product_work(self._layout.bits, self._layout.bits) * self.steps)
        total = math.prod(supply.ways(0, supply.size) for supply in self._supplies.values())
        total *= math.prod(math.comb(each.pool.size or 0, each.size) for each in self._layout.dealers)
        if not self._layout.is_exact:
            return Joint(list(columns), codes, {}, scope, np.array([1 / total]), 1.0)
        weights = np.ones(1, dtype=object if total >= EXACT_FLOATS else np.float64)
        return Joint(list(columns), codes, {}, scope, weights, total)

    def _first(self, stream: Stream, twin: Any) -> Any:
        """What a state holds for a stream at the start. `twin` is the stream in its place in a member of a family.

        A slice of a smaller pool starts as if some dice had shown.
        """
        if isinstance(stream, Source):
            return (twin or stream).size
        if not (twin and isinstance(stream, Sliced) and (ranks := self._layout.ranks[stream])):
            return 0
        (skip, take), (own_skip, own_take) = ranks, twin.along(self._route.falling)
        return skip - own_skip if skip or take is None else take - own_take

    def _upstream(self, live: list[str]) -> list[Stream]:
        if (names := tuple(live)) not in self._feeding:
            self._feeding[names] = upstream(stream for name in live for stream in self._readers[name].streams)
        return self._feeding[names]

    def advanced(self, states: Joint, step: int, wanted: frozenset[str]) -> Joint:
        """The states once one more step's faces have shown. Only the readers that are `wanted` go on."""
        if not (live := self.live(states, wanted)):
            return self.pruned(states, step, [])
        streams = self._upstream(live)
        states = self._fused(self.pruned(states, step, live), step)
        showing = [source for source in self._sources(states) if self._supplies[source].weights[step] is not None]
        waiting, repeats = set(showing), self._repeats(states, step, live) if len(states) > _FEW_STATES else 0
        for number, sources in enumerate(self._route.stages(showing)):
            waiting.difference_update(sources)
            stage = Stage(self._layout, self._memory, step, sources, waiting, streams, live, not number, repeats)
            states = stage.applied(states)
        return self._finished(states, step, live)

    def _repeats(self, states: Joint, step: int, live: list[str]) -> int:
        """How many of the next steps are sure to have these states and more, since it may be that no die shows."""
        # Once a reader has ended, the next step may forget dice that only it needed.
        if not step or step - 1 in self._route.last_step:
            return 0
        sources = self._sources(states)
        if any(map(varies_by_face, self._upstream(live))) or self._can_fuse:
            return 0
        supplies = [self._supplies[source] for source in sources]
        last = min([self._last_step[name] for name in live] + [supply.last - 1 for supply in supplies])
        for later in range(step, last + 1):
            if any(supply.weights[later] is None for supply in supplies):
                return max(later - step - 1, 0)
        return max(last - step, 0)

    def live(self, states: Joint, wanted: frozenset[str]) -> list[str]:
        """The wanted readers that have no result yet."""
        return [name for name in self._readers if name in wanted and f" {name}" in states.names]

    def _sources(self, states: Joint) -> list[Source]:
        return [source for source in self._supplies if self._column[source] in states.names]

    def pruned(self, states: Joint, step: int, live: list[str]) -> Joint:
        """The states with only the columns that the `live` readers need. A dropped source's dice may fall anywhere."""
        needed = {*[f" {name}" for name in live], *[self._column[stream] for stream in self._upstream(live)]}
        weights = states.weights
        for source in self._sources(states):
            name, supply = self._column[source], self._supplies[source]
            if step > supply.last:
                needed.discard(name)
            elif name not in needed and self._layout.counts_ways:
                weights = weights * supply.all_ways(step, states.column(name).codes, weights.dtype)
        for stream, dealer in self._layout.dealers.items():
            if self._layout.counts_ways and (name := self._column[stream]) in states.names and name not in needed:
                weights = weights * dealer.ways(states.column(name).codes, weights.dtype)
        kept = [place for place, name in enumerate(states.names) if name in needed or name[0] != " "]
        if len(kept) == len(states.names):
            return states
        names = [states.names[place] for place in kept]
        return Joint(names, states.codes[kept], states.values, states.fixed, weights, states.total).merged()

    def _fused(self, states: Joint, step: int) -> Joint:
        """Joins the sources that can no longer be told apart, as a d12 and a d10 from 10 down."""
        if not self._can_fuse:
            return states
        first_of: dict[Any, Source] = {}
        names, codes = list(states.names), states.codes
        for source in self._sources(states):
            if role := self._roles[source]:
                supply, place = self._supplies[source], names.index(self._column[source])
                kind = (role, supply.rest[step], supply.last)
                twin = self._supplies[first_of[kind]] if kind in first_of else None
                if twin is None or twin.weights[step:] != supply.weights[step:]:
                    first_of[kind] = source
                    continue
                codes = codes.astype(np.int64)
                codes[names.index(self._column[first_of[kind]])] += codes[place]
                codes = np.delete(codes, place, axis=0)
                del names[place]
        if len(names) == len(states.names):
            return states
        return Joint(names, codes, states.values, states.fixed, states.weights, states.total).merged()

    def _finished(self, states: Joint, step: int, live: list[str]) -> Joint:
        """The states with the results of the readers that no later step can change."""
        done = [name for name in live if self._last_step[name] <= step]
        if not done:
            return states
        columns = {name: states.column(name) for name in states.names}
        columns |= {name: self._readers[name].results(columns.pop(f" {name}").codes) for name in done}
        states = Joint.of(columns, states.fixed, states.weights, states.total)
        return self.pruned(states, step + 1, [name for name in live if name not in done])


def read_alone(reader: Reader, members: Members | None = None) -> tuple[Joint, Column]:
    """The states at the end of a walk with one reader, and its results."""
    walk, wanted = Walk({"result": reader}, members), frozenset(["result"])
    states = walk.start({})
    for step in budget.paced(range(walk.steps)):
        states = walk.advanced(states, step, wanted)
    return states, states.column("result")
