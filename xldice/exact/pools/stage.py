"""One stage of a walk: some sources show their dice on one step's faces, and each state branches.

The ways to branch depend only on a state's core: the dice left, what the streams carry, and what the readers hold
that do more than add. So they are listed once for each core, and once for all like steps, and the sums are added after.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from xldice import budget
from xldice.exact.pools.adding import Links, Sums
from xldice.exact.pools.layout import STAGE_WORK, Layout
from xldice.exact.pools.streams import Dealt, Filter, Merge, Shown, Sliced, Source, Stepping, Stream
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Weights
from xldice.exact.weights.joint import Joint, Pile, batches, distinct, fanned_out, summed_by_kind, take_rows

_STREAM_WORK = 8000
# Of one row that is added into a table of sums.
_ADDING_WORK = 11
_ONE_BATCH_BYTES = 2**20
# Below these, states are quicker branched as they are than by their cores.
_FEW_ROWS, _FEW_BRANCHES, _FEW_STATES_A_CORE = 6000, 3, 3
# More moves of cores, a longer table of sums, or the moves of more stages would take too much memory.
_MOST_MOVES, _MOST_SUMS, _MOST_LISTED = 600_000, 12_000_000, 4
# Past so many, states are held in 16 bits where they fit, and are written a batch at a time.
_MANY_STATES = 100_000


class Memory(NamedTuple):
    """What the stages of one walk learn for the later ones, by their sources."""

    last: dict[Hashable, "_KeptMoves"]
    """The moves that were last listed."""
    sparse: set[Hashable]
    """The sources whose sums have proved too sparse for a table."""


class _Moves(NamedTuple):
    """Each way for some states to branch, in the order of those states."""

    origins: Weights
    counts: dict[Stream, Any]
    lefts: dict[Source, Weights]
    """The dice that each source that shows had left."""
    freed: dict[Source, Weights]
    """The dice of each source that may now fall anywhere."""
    dealt: list[Weights]
    """The dealers' factors."""


class _KeptMoves(NamedTuple):
    stage: "Stage"
    names: list[str]
    codes: Weights
    moves: _Moves
    links: Links


class Stage(NamedTuple):
    layout: Layout
    memory: Memory
    step: int
    sources: list[Source]
    waiting: set[Source]
    """The sources that show later in this step."""
    streams: list[Stream]
    live: list[str]
    is_first: bool
    repeats: int
    """How many later steps are sure to branch every state that this one does, and every state that it leads to."""

    def applied(self, states: Joint) -> Joint:
        """The states once these sources have shown."""
        budget.spend(STAGE_WORK + _STREAM_WORK * len(self.streams))
        branches = self._branches(states)
        rows = float(branches.sum())
        is_large = rows > _FEW_ROWS and rows >= _FEW_BRANCHES * len(states)
        if is_large and (found := self._by_cores(states, branches, rows)):
            return found
        width, is_long = len(states.names), states.weights.dtype == object
        row_work, row_bytes = self._row_work(width, is_long), 24 * width + is_long * (40 + self.layout.bits / 8)
        if rows * row_bytes < _ONE_BATCH_BYTES:
            budget.spend(rows * row_work)
            moves, links = self._linked(list(states.names), states.codes, states.weights.dtype)
            weights = summed_by_kind(
                self._weighed(states.weights[moves.origins], moves), links.end_of, links.ends.shape[1]
            )
            return Joint(states.names, links.ends, states.values, states.fixed, weights, states.total)
        # Merging is charged as it is done.
        least_work = row_work + 7 + 3 * width
        budget.foresee(rows * least_work * (1 + self.repeats))
        budget.spend(rows * row_work)
        budget.hold(branches.max() * 100)
        pile, seen = Pile(), None
        # The states with the most dice left come last, and they tell soonest how large the next step will be.
        for batch in reversed(list(batches(branches, row_bytes))):
            pile.add(self._branched(states, batch))
            if self.repeats and pile.first is not seen:
                budget.foresee(self._branches(seen := pile.first).sum() * least_work * self.repeats)
        return pile.joint()

    def _row_work(self, width: int, is_long: bool) -> float:
        work = 2.0 + 2 * width + 9 * len(self.sources) + 2 * len(self.streams)
        return work + is_long * (1 + len(self.sources)) * self._product_work()

    def _product_work(self) -> float:
        return precision.product_work(self.layout.bits / 2, self.layout.bits / 8)

    def _branches(self, states: Joint) -> Weights:
        """How many rows each state becomes, before any deal."""
        branches: Any = 1.0
        for number, source in enumerate(self.sources):
            left = states.codes[states.names.index(self.layout.column[source])]
            own = self.layout.supplies[source].branches(self.step, left)
            branches = np.minimum(branches * own, 1e100) if number else own
        return branches if isinstance(branches, np.ndarray) else np.ones(len(states))

    def _branched(self, states: Joint, batch: slice) -> Joint:
        moves, codes = self._moves(list(states.names), states.codes[:, batch], states.weights.dtype)
        weights = self._weighed(states.weights[batch][moves.origins], moves)
        return Joint(states.names, codes, states.values, states.fixed, weights, states.total).merged()

    def _moves(self, names: list[str], codes: Weights, dtype: Any) -> tuple[_Moves, Weights]:
        """The moves of these states, and the codes that each leads to. A reader with no column here is left out."""
        layout, step, codes = self.layout, self.step, codes.astype(np.int64)
        row_of = {name: place for place, name in enumerate(names)}
        implied = [each for each in layout.implied if each[0] in row_of and each[1] in row_of]
        for seen, left, size, most_seen in implied:
            codes[row_of[seen]] = np.minimum(size - codes[row_of[left]], most_seen)
        counts: dict[Stream, Any] = {}
        dealt: list[Weights] = []
        origins: Weights | None = None

        def fan(rows: Weights) -> None:
            nonlocal codes, origins
            codes, origins = take_rows(codes, rows), rows if origins is None else origins[rows]
            counts.update({stream: its[rows] for stream, its in counts.items() if _is_array(its)})
            dealt[:] = [factors[rows] for factors in dealt]

        for source in self.sources:
            supply = layout.supplies[source]
            fewest, most = supply.choices(step, codes[row_of[layout.column[source]]])
            if fewest is most:
                counts[source] = most.copy()
                continue
            rows, shown = fanned_out((most - (fewest - 1)).astype(np.intp, copy=False))
            fan(rows)
            counts[source] = shown + fewest[rows] if supply.is_deck else shown.astype(np.int64, copy=False)
        for stream in self.streams:
            place = row_of.get(layout.column[stream])
            if not isinstance(stream, Dealt):
                self._flow(stream, counts, None if place is None else codes[place])
            elif (showing := counts.get(stream.pool)) is not None:
                showing = showing if _is_array(showing) else np.full(codes.shape[1], showing)
                rows, shown, factors, held = layout.dealers[stream].branches(codes[place], showing, dtype)
                fan(rows)
                counts[stream], codes[place] = shown, held
                dealt.append(factors)
        columns, lefts = dict(zip(names, codes, strict=True)), {}
        for source in self.sources:
            lefts[source] = columns[layout.column[source]].copy()
            columns[layout.column[source]] -= counts[source]
        for name in self.live:
            if f" {name}" in columns:
                columns[f" {name}"][:] = self._advanced(name, columns[f" {name}"], counts)
        freed = self._forget_unneeded(columns, dealt, dtype)
        for seen, *_ in implied:
            columns[seen][:] = 0
        return _Moves(np.arange(codes.shape[1]) if origins is None else origins, counts, lefts, freed, dealt), codes

    def _advanced(self, name: str, held: Weights, counts: dict[Stream, Any]) -> Weights:
        reader = self.layout.readers[name]
        if counts.keys().isdisjoint(reader.streams):
            return held
        return reader.advance(held, self.layout.route.steps[self.step][0], counts)

    def _flow(self, stream: Stream, counts: dict[Stream, Any], carried: Any) -> None:
        """Adds what a stream shows to `counts`, from the counts of its inputs, and changes what it carries."""
        route = self.layout.route
        places = route.steps[self.step]
        face = route.faces[places[0]]
        if isinstance(stream, Shown):
            if self.is_first and (shown := sum([stream.counts[route.faces[place]] for place in places])):
                counts[stream] = shown
        elif not (arriving := [counts[each] for each in stream.inputs if each in counts]):
            return
        elif isinstance(stream, Merge):
            counts[stream] = sum(arriving[1:], arriving[0])
        elif isinstance(stream, Filter):
            if face in route.faces_of[stream]:
                counts[stream] = arriving[0]
        elif isinstance(stream, Sliced):
            (skip, take), seen = self.layout.ranks[stream] or (0, None), carried
            now = seen + arriving[0] if take is None else np.minimum(seen + arriving[0], skip + take)
            counts[stream] = np.maximum(now, skip) - np.maximum(seen, skip) if skip else now - seen
            seen[:] = np.minimum(now, skip) if take is None else now
        elif isinstance(stream, Stepping):
            arguments = [counts.get(each, 0) if isinstance(each, Stream) else each for each in stream.arguments]
            if not stream.rule.carries:
                counts[stream] = np.asarray(stream.rule.step(*arguments), dtype=np.int64)
                return
            counts[stream], carried[:] = stream.rule.step(carried.copy(), *arguments)
            if stream.rule.straight and face + (-1 if route.falling else 1) not in route.faces_of[stream]:
                carried[:] = 0

    def _forget_unneeded(self, columns: dict[str, Weights], dealt: list[Weights], dtype: Any) -> dict[Source, Weights]:
        """Forgets what a stream holds where it can no longer change a reading. Gives the dice that are set free."""
        layout, freed = self.layout, {}
        is_open: dict[Stream, Any] = {}

        def needs(stream: Stream, where: Any) -> None:
            so_far = is_open.get(stream, False)
            is_open[stream] = True if where is True or so_far is True else where if so_far is False else so_far | where

        for name in self.live:
            reader = layout.readers[name]
            for stream in reader.streams:
                needs(stream, True if reader.most is None else columns[f" {name}"] < reader.most)
        for stream in reversed(self.streams):
            where, held = is_open[stream], columns.get(layout.column[stream])
            if isinstance(stream, Sliced) and (ranks := layout.ranks[stream]) and ranks[1] is not None:
                assert held is not None
                if is_open.get(stream.pool) is not True:
                    has_room = held < ranks[0] + ranks[1]
                    where = has_room if where is True else has_room & where
            elif where is not True and held is not None:
                if isinstance(stream, Source) and layout.counts_ways:
                    freed[stream] = held * ~where
                elif isinstance(stream, Dealt) and layout.counts_ways:
                    dealt.append(layout.dealers[stream].ways(held * ~where, dtype))
                held *= where
            for each in stream.inputs:
                needs(each, where)
        return freed

    def _weighed(self, weights: Weights, moves: _Moves) -> Weights:
        """Multiplies a weight for each move by the move's own, in place."""
        layout, step = self.layout, self.step
        for source, left in moves.lefts.items():
            if layout.counts_ways or step < layout.supplies[source].last:
                weights *= layout.supplies[source].factors(step, left, moves.counts[source], weights.dtype)
        for source, left in moves.freed.items():
            weights *= layout.supplies[source].all_ways(step + (source not in self.waiting), left, weights.dtype)
        for factors in moves.dealt:
            weights *= factors
        return weights

    def _linked(self, names: list[str], codes: Weights, dtype: Any) -> tuple[_Moves, Links]:
        """The moves of these states and where they lead. Those of the last step serve, if it was like this one."""
        last = self.memory.last.get(key := tuple(self.sources))
        is_alike = last and last.codes.shape == codes.shape and last.names == names
        if last and is_alike and last.stage.signature(names) == self.signature(names) and (last.codes == codes).all():
            return last.moves, last.links
        moves, reached = self._moves(names, codes, dtype)
        firsts, end_of = distinct(reached)
        links = Links(take_rows(reached, firsts), end_of)
        if last or len(self.memory.last) < _MOST_LISTED:
            self.memory.last[key] = _KeptMoves(self, names, codes, moves, links)
        return moves, links

    def signature(self, names: list[str]) -> list[Hashable]:
        """All that the moves of states with these columns depend on, other than their codes."""
        layout, route = self.layout, self.layout.route
        place = route.steps[self.step][0]
        found: list[Hashable] = [*self.live, *[self.step == layout.supplies[source].last for source in self.sources]]
        found += [route.marks[layout.readers[name]][place] for name in self.live if f" {name}" in names]
        for stream in self.streams:
            if isinstance(stream, Filter):
                found.append(route.faces[place] in route.faces_of[stream])
            elif varies_by_face(stream):
                found.append(self.step)
        return found

    def _by_cores(self, states: Joint, branches: Weights, rows: float) -> Joint | None:
        """The states after the stage, from the moves of their cores. None if that would not be quicker."""
        layout, names, is_long = self.layout, states.names, states.weights.dtype.kind == "O"
        adders = {f" {name}": name for name in self.live if layout.readers[name].only_adds}
        outside = [place for place, name in enumerate(names) if name[0] != " " or name in adders]
        if not outside or layout.dealers or tuple(self.sources) in self.memory.sparse:
            return None
        core, room = [place for place in range(len(names)) if place not in outside], 0.1 if is_long else 1
        firsts, core_of = distinct(states.codes[core])
        if (size := float(branches[firsts].sum())) > min(_MOST_MOVES * room, rows / _FEW_STATES_A_CORE):
            return None
        row_work = _ADDING_WORK + is_long * 2 * self._product_work()
        budget.foresee(rows * row_work * (1 + self.repeats))
        budget.spend(2 * STAGE_WORK + size * self._row_work(len(core), is_long))
        cores = take_rows(states.codes, firsts)[core]
        moves, links = self._linked([names[place] for place in core], cores, states.weights.dtype)
        nothing = np.zeros(len(links.end_of), dtype=np.int64)
        added = [
            self._advanced(adders[names[x]], nothing, moves.counts) if names[x] in adders else nothing for x in outside
        ]
        sums = Sums([states.codes[place] for place in outside], added)
        if (places := sums.size * links.ends.shape[1]) > min(4 * rows + 20_000, _MOST_SUMS * room):
            self.memory.sparse.add(tuple(self.sources))
            return None
        budget.spend(rows * row_work + places * 4 + len(states) * (15 + 4 * len(names)))
        factors = self._weighed(np.ones(len(nothing), dtype=states.weights.dtype), moves)
        keys, weights = sums.moved(states.weights, core_of, np.bincount(moves.origins), links, factors)
        del core_of
        furthest = max(sums.furthest, int(abs(links.ends).max()), *[source.size for source in layout.supplies])
        codes = np.empty(
            (len(names), len(keys)), np.int16 if len(keys) > _MANY_STATES and furthest < 2**14 else np.int64
        )
        for start in range(0, len(keys), _MANY_STATES):
            batch = slice(start, start + _MANY_STATES)
            ends = keys[batch] // sums.size
            codes[core, batch] = take_rows(links.ends, ends)
            for place, column in zip(outside, sums.unpacked(keys[batch] - ends * sums.size), strict=True):
                codes[place, batch] = column
        return Joint(names, codes, states.values, states.fixed, weights, states.total)


def varies_by_face(stream: Stream) -> bool:
    """Whether a stream's moves differ from step to step, even where none of the rolled dice show."""
    if isinstance(stream, Source):
        return stream.cards is not None
    return isinstance(stream, Shown | Dealt) or (isinstance(stream, Stepping) and stream.rule.straight)


def _is_array(counts: Any) -> bool:
    """Whether the counts differ from state to state. Dice that are known already are counted by one number."""
    return isinstance(counts, np.ndarray) and counts.ndim > 0
