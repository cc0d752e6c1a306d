"""The route of a walk: which way the faces come, which of them are taken as one step, and which dice show together."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from xldice import budget
from xldice.core.builtins.pools import whole_face
from xldice.core.values import hand
from xldice.exact.pools.readers import Reader
from xldice.exact.pools.streams import (
    Dealt,
    Filter,
    Merge,
    NoRouteError,
    Shown,
    Sliced,
    Source,
    Stepping,
    Stream,
    upstream,
)
from xldice.exact.weights.distribution import ENTRY_BYTES


class Route:
    def __init__(self, readers: Sequence[Reader]) -> None:
        self.streams = upstream(stream for reader in readers for stream in reader.streams)
        self.sources = [stream for stream in self.streams if isinstance(stream, Source)]
        listed = sum(len(source.die) for source in self.sources)
        budget.hold(listed * ENTRY_BYTES * (2 + len(readers)))
        budget.spend(listed * 500 * len(self.streams))
        self.faces_of = _faces_of(self.streams)
        for reader in readers:
            reader.faces_of = self.faces_of
        self.falling = self._falls(readers)
        if any(isinstance(stream, Sliced) and stream.along(self.falling) is None for stream in self.streams):
            raise NoRouteError
        faces = hand({face for stream in self.streams if not stream.inputs for face in self.faces_of[stream]}) or (0,)
        self.faces = faces if self.falling else faces[::-1]
        marks = [reader.prepare(self.faces) for reader in readers]
        self.marks = dict(zip(readers, marks, strict=True))
        self.steps = self._steps(list(zip(*marks, strict=True)), readers)
        """For each step, the places of its faces."""
        self.last_step = [self._last_step(reader, own) for reader, own in zip(readers, marks, strict=True)]
        """For each reader, the last step that can change it."""
        self._order = {source: place for place, source in enumerate(reversed(self.sources))}
        self._is_at_once = self._shows_at_once()

    def _falls(self, readers: Sequence[Reader]) -> bool:
        """Whether the faces come highest first. They do unless the other order is needed, or sure to end sooner."""
        parts = [stream for stream in self.streams if isinstance(stream, Sliced)]
        if any(isinstance(stream, Stepping) and stream.rule.falling for stream in self.streams):
            return True
        for part in parts:
            if part.pool.size is None:
                return part.kept.from_highest
        if parts:
            return not all(part.stop == part.pool.size for part in parts)
        if len(readers) < 3:
            return True
        # A roll that reads one face after another is settled soonest by taking them in that order.
        faces = hand({face for stream in self.sources for face in self.faces_of[stream]})
        read = [place for place, mark in enumerate(readers[0].prepare(faces or (0,))) if mark is not None]
        return not read or read[-1] <= len(faces) - 1 - read[0]

    def _steps(self, marks: list[tuple[Any, ...]], readers: Sequence[Reader]) -> list[list[int]]:
        """Groups the places of the faces into steps. Faces share a step if nothing tells them apart."""
        places = range(len(self.faces))
        for stream in self.streams:
            if isinstance(stream, Stepping):
                return [[place] for place in places]
            if isinstance(stream, Filter):
                marks = [(mark, face in self.faces_of[stream]) for mark, face in zip(marks, self.faces, strict=True)]
        if any(isinstance(stream, Sliced) for stream in self.streams):
            return [list(alike) for _, alike in groupby(places, key=marks.__getitem__)]
        by_mark: dict[Any, list[int]] = {}
        for place in places:
            by_mark.setdefault(marks[place], []).append(place)
        # The faces that nothing reads need not be walked at all, if they come last.
        return sorted(by_mark.values(), key=lambda alike: marks[alike[0]] == (None,) * len(readers))

    def _last_step(self, reader: Reader, marks: Sequence[Any]) -> int:
        faces = {face for stream in reader.streams for face in self.faces_of[stream]}
        steps = enumerate(self.steps)
        return max(
            (at for at, alike in steps if any(marks[x] is not None and self.faces[x] in faces for x in alike)),
            default=0,
        )

    def stages(self, sources: list[Source]) -> list[list[Source]]:
        """Groups a step's sources into stages: one each if states can be merged between them, and else all in one."""
        if self._is_at_once or not sources:
            return [sources]
        return [[source] for source in sorted(sources, key=self._order.__getitem__)]

    def _shows_at_once(self) -> bool:
        order = self._order
        for stream in self.streams:
            if isinstance(stream, Dealt):
                return True
            if isinstance(stream, Stepping):
                sides = [[order[x] for x in upstream([side]) if isinstance(x, Source)] for side in stream.inputs]
                is_staged = stream.rule.staged and min(sides[0], default=len(order)) > max(sides[1], default=-1)
                is_shown = any(isinstance(each, Shown) for each in upstream([stream]))
                if is_shown or (len({place for side in sides for place in side}) > 1 and not is_staged):
                    return True
        return False

    def role(self, source: Source, readers: Sequence[Reader]) -> tuple[Stream, ...] | None:
        """The merges that hold a source, if nothing else sees it. Sources of one role are only ever seen together."""
        holders = tuple(stream for stream in self.streams for each in stream.inputs if each is source)
        is_read = any(source in reader.streams for reader in readers)
        return None if is_read or source.cards or not all(isinstance(each, Merge) for each in holders) else holders


def _faces_of(streams: list[Stream]) -> dict[Stream, set[Any]]:
    """The faces on which each stream may have something to show."""
    faces: dict[Stream, set[Any]] = {}
    for stream in streams:
        if isinstance(stream, Source | Shown):
            faces[stream] = set(stream.die.outcomes if isinstance(stream, Source) else stream.counts)
            continue
        faces[stream] = set().union(*(faces[each] for each in stream.inputs))
        if isinstance(stream, Filter):
            faces[stream] = set(filter(stream.keeps, faces[stream]))
        elif isinstance(stream, Stepping) and stream.rule.straight:
            for face in faces[stream]:
                whole_face(face)
    return faces
