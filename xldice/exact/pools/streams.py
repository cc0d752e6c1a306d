"""Streams: pools as the walk sees them. For each face in turn, a stream gives how many of its dice show that face.

Its counts, sizes and explosions are fixed. A pool that rolls for those is several streams, each with its chance.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from xldice.core.builtin import Builtin, Gathered, Ranked, Scored, Shape, Slice, Stepped
from xldice.core.builtins import hands, pools
from xldice.core.values import Hand
from xldice.errors import Impossible
from xldice.exact.weights.distribution import Distribution, tabled

Origin = tuple[Hashable, frozenset["Stream"]]
"""A pool, and the hands that have been dealt from it and are gone."""


class NoRouteError(Impossible):
    """No single walk over the faces serves these readings, so hands must be listed."""

    def __init__(self) -> None:
        super().__init__(
            "this is too much work to compute exactly: use fewer dice or faces, "
            "or estimate it with DICE_SIM or DICE_ESTIMATE"
        )


class Stream:
    """Streams are told apart by identity: two readings of one stream see the same dice."""

    inputs: Sequence["Stream"] = ()
    size: int | None = None
    """How many dice it has, if that is sure."""
    dealt_from: Origin | None = None
    """For a hand that was dealt, the pool as it was then."""
    left_of: Origin | None = None
    """For what is left of a pool after deals, that pool and those hands."""


class Source(Stream):
    """Dice of one kind, rolled once."""

    size: int

    def __init__(self, size: int, die: Distribution, cards: Sequence[int] | None = None) -> None:
        self.size, self.die = size, die
        self.cards = cards
        """For a draw without replacement, how many cards show each face."""


class Shown(Stream):
    """Dice that are known already."""

    def __init__(self, hand: Hand) -> None:
        self.size, self.counts = len(hand), Counter(hand)


class Dealt(Stream):
    """`size` dice taken at random out of a pool whose size is sure."""

    size: int

    def __init__(self, pool: Stream, size: int) -> None:
        self.pool, self.inputs, self.size = pool, [pool], size


class Merge(Stream):
    """The dice of several pools together."""

    def __init__(self, inputs: Sequence[Stream]) -> None:
        self.inputs = inputs
        sizes = [part.size for part in inputs if part.size is not None]
        self.size = sum(sizes) if len(sizes) == len(inputs) else None


class Sliced(Stream):
    """Some of a pool's dice by rank. If the pool's size is sure, they are ranks `start` to `stop` from the highest."""

    def __init__(self, pool: Stream, kept: Slice) -> None:
        self.pool, self.inputs, self.kept = pool, [pool], kept
        if pool.size is not None:
            self.start, self.stop = kept.ranks(pool.size)
            self.size = self.stop - self.start

    def along(self, falling: bool) -> tuple[int, int | None] | None:
        """How many dice to skip and then to take, when the faces come in this order. None if that is not known."""
        if self.pool.size is None:
            return (self.kept.skip, self.kept.take) if self.kept.from_highest == falling else None
        skip, reaches_end = (
            (self.start, self.stop == self.pool.size) if falling else (self.pool.size - self.stop, not self.start)
        )
        return skip, None if reaches_end else self.size


class Filter(Stream):
    """The dice of a pool whose faces pass `keeps`."""

    def __init__(self, pool: Stream, keeps: Callable[[Any], Any]) -> None:
        self.inputs, self.keeps = [pool], keeps


class Stepping(Stream):
    """A `Stepped` function of pools. If it gives a number, its amounts take the place of counts of dice."""

    def __init__(self, function: Builtin, arguments: Sequence[Any]) -> None:
        assert isinstance(function.by_face, Stepped)
        self.function, self.rule, self.arguments = function, function.by_face, arguments
        self.inputs = [argument for argument in arguments if isinstance(argument, Stream)]


class Gathering(Stepping):
    """The dice of a pool, a whole face at a time, for a `Gathered` function."""

    def __init__(self, pool: Stream, amount: Callable[[Any, int], Any], join: Callable[[Any, Any], Any]) -> None:
        super().__init__(pools.merge, [pool])
        self.amount, self.join = amount, join


def _origin(pool: Stream) -> Origin:
    return pool.left_of or (frozenset(pool.counts.items()) if isinstance(pool, Shown) else pool, frozenset())


def dealt(pool: Stream, count: int) -> Stream:
    """The stream of `count` dice dealt from a pool."""
    if pool.size is None:
        raise NoRouteError
    if count > pool.size:
        raise Impossible(f"cannot draw {count:.15g} cards from a deck of {pool.size:.15g}")
    if not count:
        return Merge([])
    hand: Stream = Dealt(pool, count)
    if isinstance(pool, Shown):
        faces = tabled(pool.counts, pool.size)
        hand = Source(count, faces, [pool.counts[face] for face in faces.outcomes])
    hand.dealt_from = _origin(pool)
    return hand


def _cancelled(pool: Stream, removed: Stream) -> Stream:
    """The stream of `cancel(pool, removed)`. Its size is sure if all that is removed was dealt from it, none twice."""
    if removed.size == 0:
        return pool
    left, (base, gone) = Stepping(hands.cancel, [pool, removed]), _origin(pool)
    for hand in removed.inputs if isinstance(removed, Merge) else [removed]:
        if not (hand.dealt_from and hand.dealt_from[0] == base and all(_are_apart(hand, other) for other in gone)):
            return left
        gone |= {hand}
    if pool.size is not None and removed.size is not None:
        left.size, left.left_of = pool.size - removed.size, (base, gone)
    return left


def _are_apart(one: Stream, other: Stream) -> bool:
    """Whether two hands can share no card, since one was dealt from what the other left."""
    assert one.dealt_from and other.dealt_from
    return one in other.dealt_from[1] or other in one.dealt_from[1]


def merged(parts: Iterable[Stream]) -> Stream:
    """The stream of several pools together, with inner merges flattened and empty pools left out."""
    flat = [each for part in parts for each in (part.inputs if isinstance(part, Merge) else [part]) if each.size != 0]
    return flat[0] if len(flat) == 1 else Merge(flat)


def sliced(pool: Stream, kept: Slice) -> Stream:
    """The stream of some of a pool's dice by rank, as simple as the pool's size allows."""
    if pool.size is None:
        return Sliced(pool, kept)
    start, stop = kept.ranks(pool.size)
    if stop - start in (0, pool.size):
        return pool if stop > start else Merge([])
    if isinstance(pool, Sliced):
        return Sliced(pool.pool, Slice(True, pool.start + start, stop - start))
    return Sliced(pool, kept)


def applied(function: Builtin, arguments: Sequence[Any]) -> Stream:
    """The stream of a call of a built-in function, or of the dice whose scores it adds. Its settings must be valid."""
    if function is pools.merge:
        return merged(arguments)
    pool, *settings = arguments
    match function.by_face:
        case Gathered(amount, join):
            return Gathering(pool, lambda face, times: amount(face, times, *settings), join)
        case Ranked() if function is pools.lowest and pool.size is None:
            # Then the faces may come in whichever order the other readings need.
            return Gathering(pool, lambda face, _: face, min)
        case Ranked(kept):
            return sliced(pool, kept(*settings))
        case Scored(score):
            return Filter(pool, lambda face: score(face, *settings)) if function.gives is Shape.POOL else pool
    return _cancelled(*arguments) if function is hands.cancel else Stepping(function, arguments)


def upstream(ends: Iterable[Stream]) -> list[Stream]:
    """These streams and all that feed them, in topological order: each once, and after its inputs."""
    found: dict[Stream, None] = {}

    def visit(stream: Stream) -> None:
        if stream not in found:
            for each in stream.inputs:
                visit(each)
            found[stream] = None

    for end in ends:
        visit(end)
    return list(found)


def kinds_of_dice(pool: Stream) -> list[tuple[int, Distribution]] | None:
    """The number and the die of each kind in a pool. None unless it is just independent dice."""
    parts = pool.inputs if isinstance(pool, Merge) else [pool]
    kinds: dict[int, tuple[int, Distribution]] = {}
    for part in parts:
        if not isinstance(part, Source) or part.cards:
            return None
        kinds[id(part.die)] = (part.size + kinds.get(id(part.die), (0,))[0], part.die)
    return list(kinds.values()) if len(set(parts)) == len(parts) else None
