"""Readers: the state machine of each reading in the walk over faces, which holds one whole number in each state."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from xldice import budget
from xldice.core.builtin import Builtin, Scored, Shape
from xldice.core.builtins.maths import OPERATORS
from xldice.core.numbers import Rational, plain
from xldice.core.values import Test, hand
from xldice.exact.kernels.scores import FACE, Score, score
from xldice.exact.pools import streams
from xldice.exact.pools.streams import Gathering, Source, Stepping, Stream
from xldice.exact.weights.distribution import ENTRY_BYTES, Weights, common_denominator
from xldice.exact.weights.joint import Column, column_of, distinct

Counts = Mapping[Stream, Any]
"""How many dice of each stream show the face in hand, in each state. A stream that is missing shows none."""

_OF_ARRAYS: dict[Any, np.ufunc] = {max: np.maximum, min: np.minimum, OPERATORS["+"]: np.add}


class Reading(NamedTuple):
    """The sum of the scores of a stream's dice. With no score, it is the sum or the peak of a `Stepping`'s amounts."""

    stream: Stream
    score: Score | None = None

    @property
    def is_peak(self) -> bool:
        return self.score is None and isinstance(self.stream, Stepping) and self.stream.rule.peak


def reading(function: Builtin, arguments: Sequence[Any]) -> Reading:
    """The reading of a call of a built-in function that gives one outcome. Its pools come as streams."""
    assert function.gives is not Shape.POOL
    stream = streams.applied(function, arguments)
    if isinstance(function.by_face, Scored):
        return Reading(stream, score(function, tuple(arguments[1:])))
    is_own = isinstance(stream, Gathering) or (isinstance(stream, Stepping) and stream.function is function)
    return Reading(stream, None if is_own else FACE)


class Reader:
    """The state machine of a reading. It holds 0 before any face has shown."""

    streams: list[Stream]
    most: int | None = None
    """What it holds once nothing more can change its result."""
    only_adds = False
    """Whether a face adds the same to it, whatever it holds."""
    faces_of: Mapping[Stream, Collection[Any]]
    """Set by the route: the faces that each stream may show."""

    def prepare(self, faces: Sequence[Any]) -> Sequence[Any]:
        """Learns the faces in the order that they will come. Gives a mark for each: equal marks are read alike.

        A face whose mark is None changes nothing.
        """
        raise NotImplementedError

    def advance(self, held: Weights, place: int, counts: Counts) -> Weights:
        """The state transition, for all states at once: what it holds once the face at this place has shown."""
        raise NotImplementedError

    def results(self, held: Weights) -> Column:
        """The reading's result in each state, from what it holds there."""
        return Column(held)


class _Listing(Reader):
    """A reader whose results need not be small whole numbers. It holds a place in a list of the results so far."""

    def __init__(self, start: Any) -> None:
        self._places = {start: 0}
        self._results = [start]

    def _place_of(self, result: Any) -> int:
        if (place := self._places.setdefault(result, len(self._results))) == len(self._results):
            self._results.append(result)
        return place

    def _changed(self, held: Weights, amounts: Any, change: Callable[[Any, int], Any]) -> Weights:
        """What it holds once `change(result, amount)` is applied in each state whose amount is not 0."""
        pairs = np.array([held, np.broadcast_to(amounts, held.shape)], dtype=np.int64)
        rows, kinds = distinct(pairs)
        budget.spend(len(rows) * 1500)
        places = []
        for place, amount in pairs[:, rows].T.tolist():
            if amount:
                place = self._place_of(change(self._results[place], amount))
            places.append(place)
        budget.hold(len(self._results) * ENTRY_BYTES)
        return np.array(places, dtype=np.int64)[kinds]


class Hands(_Listing):
    """Reads the whole hand, for a roll that uses a pool in a way that no reading covers."""

    def __init__(self, pool: Stream) -> None:
        super().__init__(())
        self.streams = [pool]
        for part in pool.inputs if isinstance(pool, streams.Merge) else [pool]:
            if isinstance(part, Source) and not part.cards:
                hands = math.comb(min(part.size, 1000) + len(part.die) - 1, min(part.size, 1000))
                budget.hold(min(hands, 10**30) * (100 + 8 * part.size))

    def prepare(self, faces: Sequence[Any]) -> Sequence[Any]:
        self._faces = faces
        return range(len(faces))

    def advance(self, held: Weights, place: int, counts: Counts) -> Weights:
        face = (self._faces[place],)
        return self._changed(held, counts[self.streams[0]], lambda dice, times: dice + face * times)

    def results(self, held: Weights) -> Column:
        rows, kinds = distinct(held[None])
        budget.spend(len(rows) * (1000 + 50 * len(self._results[-1])))
        return Column(kinds, [hand(self._results[place]) for place in held[rows].tolist()])


class GatheringReader(_Listing):
    """Reads the result of a `Gathered` function."""

    def __init__(self, stream: Gathering) -> None:
        super().__init__(None)
        self.streams, self._amount, self._join = [stream], cache(stream.amount), stream.join

    def prepare(self, faces: Sequence[Any]) -> Sequence[Any]:
        self._faces = faces
        return range(len(faces))

    def advance(self, held: Weights, place: int, counts: Counts) -> Weights:
        face, showing = self._faces[place], counts[self.streams[0]] + 0 * held
        shown = np.bincount(showing.astype(np.intp)).nonzero()[0].tolist()
        budget.spend(20_000 + len(held) * 15 + len(self._results) * 150)
        amounts = {times: own for times in shown if times and (own := self._amount(face, times)) is not None}
        if not all(type(each) is int and abs(each) < 2**60 for each in [*amounts.values(), *self._results[1:]]):
            return self._changed(held, showing, lambda so_far, times: self._joined(so_far, amounts.get(times)))
        own, has_one = np.zeros((2, shown[-1] + 1), dtype=np.int64)
        own[list(amounts)], has_one[list(amounts)] = list(amounts.values()), 1
        if not len(rows := has_one[showing].nonzero()[0]):
            return held
        earlier, new, held = held[rows], own[showing[rows]], held.copy()
        joined = np.where(
            earlier, _OF_ARRAYS[self._join](np.array([0, *self._results[1:]], np.int64)[earlier], new), new
        )
        firsts, kinds = distinct(joined[None])
        budget.spend(len(firsts) * 400)
        budget.hold((len(self._results) + len(firsts)) * ENTRY_BYTES)
        held[rows] = np.array(list(map(self._place_of, joined[firsts].tolist())))[kinds]
        return held

    def _joined(self, so_far: Any, amount: Any) -> Any:
        if so_far is None or amount is None:
            return amount if so_far is None else so_far
        return self._join(so_far, amount)

    def results(self, held: Weights) -> Column:
        codes, values = column_of([result or 0 for result in self._results])
        return Column(codes[held], values)


def _thresholds(tests: Sequence[Test]) -> tuple[int, int]:
    """Two whole numbers. These tests cannot tell apart the results up to the first, nor those from the second on."""
    least = min(math.floor(x) if test in (">", "<=") else math.ceil(x) - 1 for test, x in tests)
    return least, max(math.ceil(x) if test in (">=", "<") else math.floor(x) + 1 for test, x in tests)


class Peak(Reader):
    """Reads the greatest of a stream's amounts."""

    def __init__(self, stream: Stream, tests: Sequence[Test]) -> None:
        self.streams = [stream]
        self._least, self.most = (max(bound, 0) for bound in _thresholds(tests)) if tests else (0, None)

    def prepare(self, faces: Sequence[Any]) -> Sequence[Any]:
        return [0] * len(faces)

    def advance(self, held: Weights, place: int, counts: Counts) -> Weights:
        held = np.maximum(held, counts[self.streams[0]])
        return held if self.most is None else np.minimum(np.maximum(held, self._least), self.most)


class Total(_Listing):
    """Reads a linear combination of readings. If there are `tests`, nothing but they will see the result."""

    def __init__(self, terms: Sequence[tuple[Rational, Reading]], tests: Sequence[Test] = ()) -> None:
        super().__init__(0)
        self._terms, self._tests = terms, tests
        self.streams = list(dict.fromkeys(each.stream for _, each in terms))
        self._unit: int | None = 1
        """What the scores are multiplied by to be whole. None if the results must be listed."""

    def prepare(self, faces: Sequence[Any]) -> Sequence[Any]:
        budget.spend(len(faces) * len(self._terms) * 800)
        by_stream: dict[Stream, Sequence[Any]] = {}
        for times, (stream, scored) in self._terms:
            # A face of another stream may be one that cannot be scored.
            shown = self.faces_of[stream]
            own: Sequence[Any] = [
                0 if face not in shown else face if scored is FACE else scored.of_face(face) if scored else 1
                for face in faces
            ]
            own = own if times == 1 else [OPERATORS["*"](times, each) for each in own]
            by_stream[stream] = list(map(OPERATORS["+"], by_stream[stream], own)) if stream in by_stream else own
        self._scores = self._made_whole(list(by_stream.values()))
        self.only_adds = self._unit is not None and self.most is None
        return [mark if any(mark) else None for mark in zip(*self._scores, strict=True)]

    def _made_whole(self, scores: list[Sequence[Any]]) -> list[Sequence[Any]]:
        """The scores as small whole numbers, scaled or capped, if they can be. It sets `_unit` and `most` to match."""
        every = [each for own in scores for each in own]
        kinds = set(map(type, every))
        unit = 1 if kinds == {int} else common_denominator(every) if kinds <= {int, Fraction} else None
        dice = sum(each.size or 0 for each in streams.upstream(self.streams))
        if unit is None or max(map(abs, every)) * unit * (dice + 1) * len(scores) >= 2**61:
            self._unit = None
            return scores
        if unit > 1:
            self._unit = unit
            return [[int(each * unit) for each in own] for own in scores]
        if self._tests and len(scores) == 1 and self.streams[0].size == 1 and self._terms[0][1].score:
            least, most = _thresholds(self._tests)
            return [[min(max(each, least), most) for each in scores[0]]]
        if self._tests and min(every) >= 0:
            self.most = max(_thresholds(self._tests)[1], 0)
        return scores

    def advance(self, held: Weights, place: int, counts: Counts) -> Weights:
        for stream, scores in zip(self.streams, self._scores, strict=True):
            if stream in counts and (each := scores[place]):
                held = self._added(held, counts[stream], each)
        return held if self.most is None else np.minimum(held, self.most)

    def _added(self, held: Weights, counts: Any, each: Any) -> Weights:
        if self._unit is None:
            return self._changed(
                held, counts, lambda so_far, times: OPERATORS["+"](so_far, OPERATORS["*"](times, each))
            )
        added: Weights = held + (counts if each == 1 else np.multiply(counts, each, dtype=np.int64))
        return added

    def results(self, held: Weights) -> Column:
        if self._unit == 1:
            return Column(held)
        rows, kinds = distinct(held[None])
        budget.spend(len(rows) * 2000)
        found = held[rows].tolist()
        unit = self._unit
        codes, values = column_of([plain(Fraction(x, unit)) if unit else self._results[x] for x in found])
        return Column(codes[kinds], values)


def reader(terms: Sequence[tuple[Rational, Reading]], tests: Sequence[Test] = ()) -> Reader:
    """The reader of one reading, or of a linear combination of several that are no peaks."""
    tests = tests if all(isinstance(x, Rational) and -(2**31) < x < 2**31 for _, x in tests) else ()
    if isinstance(first := terms[0][1].stream, Gathering):
        return GatheringReader(first)
    return Peak(terms[0][1].stream, tests) if terms[0][1].is_peak else Total(terms, tests)
