"""Families: cases that differ only in their numbers of dice, as those of an exploding pool do, and share one walk."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from xldice import budget
from xldice.exact.pools.readers import Reading
from xldice.exact.pools.streams import Merge, Shown, Sliced, Source, Stepping, Stream, upstream
from xldice.exact.weights.distribution import Chance
from xldice.exact.weights.mixture import Cases

Taken = Sequence[Reading | Stream]
"""What one case reads: each reading, or the stream of a whole hand."""
Members = Cases[dict[Stream, Stream]]
"""For each case of a family, its chance, and its own stream for each stream of the largest case."""
_STREAM_WORK = 3000


class Family(NamedTuple):
    chance: Chance
    """The chance of a case that is alone. It is 1 where there are members, which have their own."""
    taken: Taken
    """What its largest case reads. The walk is laid out for that case."""
    members: Members | None = None


def families(cases: Iterable[tuple[Chance, Taken]]) -> Iterator[Family]:
    """Groups cases into families. A case whose chance is exact stays alone, since a family's walk is in floats."""
    alike: dict[Hashable, list[tuple[Any, Taken, list[Stream]]]] = defaultdict(list)
    for chance, taken in cases:
        if not isinstance(chance, float):
            yield Family(chance, taken)
            continue
        ends = [each.stream if isinstance(each, Reading) else each for each in taken]
        streams = upstream(ends)
        budget.spend(len(streams) * _STREAM_WORK)
        places = {stream: place for place, stream in enumerate(streams)}
        scores = [each.score if isinstance(each, Reading) else Stream for each in taken]
        shape = (*scores, *map(places.get, ends), *[_shape(stream, places) for stream in streams])
        alike[shape].append((chance, taken, streams))
    for waiting in alike.values():
        while waiting:
            budget.spend(len(waiting) * _STREAM_WORK)
            _, taken, largest = max(waiting, key=lambda case: sum([stream.size or 0 for stream in case[2]]))
            members = [case for case in waiting if _fits(case[2], largest)]
            waiting = [case for case in waiting if not _fits(case[2], largest)]
            yield Family(1, taken, [(chance, dict(zip(largest, own, strict=True))) for chance, _, own in members])


def _fits(streams: list[Stream], largest: list[Stream]) -> bool:
    """Whether a case can join the walk of the largest, whose readers have room for twice the dice that it has."""
    return all((own.size or 0) <= 2 * (its.size or 0) for own, its in zip(streams, largest, strict=True))


def _shape(stream: Stream, places: dict[Stream, int]) -> Hashable:
    """A key that is equal for streams that differ only in size. A class that is not listed is equal to no other."""
    own: Hashable = stream
    if type(stream) is Source:
        own = id(stream.die), stream.size if stream.cards else None
    elif type(stream) is Shown:
        own = tuple(stream.counts.items())
    elif type(stream) is Merge:
        own = None
    elif type(stream) is Stepping:
        own = stream.function, *[None if isinstance(each, Stream) else each for each in stream.arguments]
    elif type(stream) is Sliced and stream.pool.size is None:
        own = stream.kept
    elif type(stream) is Sliced:
        above, below = stream.start > 0, stream.stop < (stream.pool.size or 0)
        # A state holds one number for a slice, which can say where it starts or where it ends, but not both.
        own = above, below, stream.size if above and below else None
    return type(stream), own, stream.size == 1, *[places[each] for each in stream.inputs]
