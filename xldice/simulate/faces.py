"""A plain die or a deck: its faces, and fair rolls and draws of them.

A roll picks one of a die's `tickets`, which are equally likely and numbered from 0. A face has as many as its weight.
"""

import bisect
import itertools
import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from xldice.core.numbers import Rational
from xldice.core.records import SYMBOLIC
from xldice.core.values import Faces
from xldice.errors import Impossible, TooBig
from xldice.simulate.adding import common_denominator
from xldice.simulate.arrays import LARGEST, Array, Values, fits, int_type, listed
from xldice.simulate.bits import Bits
from xldice.simulate.work import CALL, spend

_MOST_TICKETS_TABULATED = 2**16
_SIDES_AS_TABLE = 64
_WEIGHT_BITS = 2**30
_CARDS_DEALT_TOGETHER = 256


class Numbered:
    """Equally likely faces, from `first` up in steps of 1."""

    def __init__(self, first: int, faces: int) -> None:
        self.first, self.tickets = first, faces
        self.highest: Rational = first + faces - 1
        self.is_whole = fits(first, max(first + faces - 1, faces))
        """Whether its rolls need no table."""

    def roll(self, bits: Bits, count: int) -> Values:
        if self.is_whole:
            return Values(bits.dice(self.tickets, count, self.first), self.first, self.first + self.tickets - 1)
        return listed([self.first + bits.below(self.tickets) for _ in range(count)], np.arange(count))

    def showing(self, tickets: Array) -> Values:
        """The face of each ticket."""
        last = self.first + self.tickets - 1
        return Values(
            np.add(tickets, self.first, dtype=int_type(self.first, max(last, self.tickets))), self.first, last
        )

    def chances(self, cuts: list[Rational]) -> dict[Any, float]:
        """The chance of each run of faces that no test at these `cuts` tells apart, keyed by its highest face.

        A face that could be the top one after rerolls is a run by itself.
        """
        last = self.first + self.tickets - 1
        tops = {top - back for top in [last, *map(math.floor, cuts)] for back in (0, 1, 2)}
        faces = sorted(top for top in tops if self.first <= top <= last)
        return {face: (face - below) / self.tickets for below, face in itertools.pairwise([self.first - 1, *faces])}


class Weighted:
    """Listed faces with weights, sampled by inverting their cumulative tickets."""

    def __init__(self, faces: Faces) -> None:
        self._weighted = faces.rows
        weights = [weight for _, weight in faces.rows]
        if (scale := common_denominator(weights, _WEIGHT_BITS // len(weights))) is None:
            raise TooBig("the weights of this die have too many different denominators: round them to decimals")
        self._scale = scale
        self._faces = listed([face for face, _ in faces.rows], np.arange(len(faces.rows)))
        if all(type(face) is int and fits(face, face) for face, _ in faces.rows):
            wholes = [int(face) for face, _ in faces.rows]
            self._faces = Values(np.array(wholes, int_type(wholes[0], wholes[-1])), wholes[0], wholes[-1])
        self.is_whole = self._faces.is_plain
        self.tickets = sum(self._shares())
        self._is_symbolic = type(faces.rows[-1][0]) in SYMBOLIC
        self.highest: Rational = self.tickets if self._is_symbolic else faces.rows[-1][0]
        """Symbols have no highest, so there it is the number of sides."""

    def _shares(self) -> Iterator[int]:
        return (weight.numerator * (self._scale // weight.denominator) for _, weight in self._weighted)

    @cached_property
    def _ends(self) -> Array:
        """Where each face's tickets end, in units so coarse that they fit 62 bits if the tickets do not."""
        units = min(self.tickets, LARGEST)
        return np.array([end * units // self.tickets for end in itertools.accumulate(self._shares())], np.int64)

    @cached_property
    def _by_ticket(self) -> Values:
        return self._faces[self._ends.searchsorted(np.arange(self.tickets), "right")]

    @cached_property
    def _sides(self) -> list[Any]:
        return self._by_ticket.outcomes()

    def showing(self, tickets: Array) -> Values:
        """The face of each ticket."""
        if self._is_symbolic and self.tickets <= _SIDES_AS_TABLE:
            return listed(self._sides, tickets)
        if self.tickets <= _MOST_TICKETS_TABULATED:
            spend(tickets.size * 1.5, CALL)
            return self._by_ticket.with_array(self._by_ticket.array.take(tickets))
        spend(tickets.size * 7 * len(self._ends).bit_length(), 2 * CALL)
        return self._faces[self._ends.searchsorted(tickets, "right")]

    def roll(self, bits: Bits, count: int) -> Values:
        if self.tickets <= LARGEST:
            return self.showing(bits.dice(self.tickets, count))
        units = bits.dice(LARGEST, count)
        spend(count * 7 * len(self._ends).bit_length(), 5 * CALL)
        places = self._ends.searchsorted(units, "left")
        # A unit in which a face ends is shared with the next face, so more bits must say which one was rolled.
        for at in (self._ends[places] == units).nonzero()[0]:
            ticket = (int(units[at]) * self.tickets + bits.below(self.tickets)) // LARGEST
            places[at] = bisect.bisect_right(list(itertools.accumulate(self._shares())), ticket)
        return self._faces[places]

    def chances(self, cuts: list[Rational]) -> dict[Any, float]:
        """The chance of each face."""
        return {face: share / self.tickets for (face, _), share in zip(self._weighted, self._shares(), strict=True)}


Plain = Numbered | Weighted


@lru_cache(maxsize=32)
def with_faces(faces: Faces, deck: bool = False) -> Plain:
    """The simplest plain die with these faces. For a `deck`, weights are copies of cards, so they are not reduced."""
    (first, weight), count = faces.rows[0], len(faces.rows)
    if any(other != weight for _, other in faces.rows) or (deck and weight != 1):
        return Weighted(faces)
    in_a_row = type(first) is int and all(face == first + step for step, (face, _) in enumerate(faces.rows))
    if in_a_row and fits(first, first + count):
        return Numbered(first, count)
    return Weighted(Faces(tuple((face, 1) for face, _ in faces.rows)))


def draw(bits: Bits, deck: Plain, cards: int, hands: int) -> Values:
    """Sampling without replacement: a pool of `cards` for each of `hands` trials, each from a full deck."""
    if cards > deck.tickets:
        raise Impossible(f"cannot draw {cards:,} cards from a deck of {deck.tickets:,}")
    if deck.tickets >= LARGEST:
        raise TooBig(f"a deck of {deck.tickets:.3g} cards is too big to shuffle: roll dice instead")
    tickets = np.empty((cards, hands), int_type(0, deck.tickets))
    if cards > _CARDS_DEALT_TOGETHER:
        for hand in range(hands):
            tickets[:, hand] = _large_hand(bits, deck.tickets, cards)
        return deck.showing(tickets)
    # Each card is a place among those still in the deck. Going backwards, later places skip the card taken.
    for card in reversed(range(cards)):
        spend(tickets[card:].nbytes * 0.15, 3 * CALL)
        tickets[card] = bits.dice(deck.tickets - card, hands)
        tickets[card + 1 :] += tickets[card + 1 :] >= tickets[card]
    return deck.showing(tickets)


def _large_hand(bits: Bits, deck: int, cards: int) -> Array:
    """Picks cards until enough differ. For more than half of the deck, it picks those to leave behind."""
    wanted = min(cards, deck - cards)
    picked: Array = np.empty(0, np.int64)
    while picked.size < wanted:
        spend(wanted * 15, 8 * CALL)
        more = np.sort(np.concatenate([picked, bits.dice(deck, wanted - picked.size)]))
        picked = more[np.diff(more, prepend=-1) != 0]
    return picked if wanted == cards else np.delete(np.arange(deck), picked.astype(np.intp))
