"""Exact sums of many dice, whether they show whole numbers, fractions or symbols."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from xldice import limits
from xldice.core.builtins import maths
from xldice.core.numbers import plain
from xldice.core.records import fields_of
from xldice.core.values import Value
from xldice.simulate.arrays import Array, Records, Values, entries_of, fits, int_type, listed, tabulated
from xldice.simulate.mixing import fields_in
from xldice.simulate.work import CALL, spend

Add = Callable[[Array, Any], Array]
_LONGEST_LOOKUP = 4096


def common_denominator(numbers: list[Any], most_bits: int) -> int | None:
    """The least common denominator of the numbers, or `None` if it is longer than `most_bits`."""
    denominator = 1
    for each in {number.denominator for number in numbers}:
        denominator = math.lcm(denominator, each)
        if denominator.bit_length() > most_bits:
            return None
    return denominator


def added(values: Values, most_terms: int, add: Add, least_terms: int = 1) -> Values:
    """Exact sums of groups of the values, each group having from `least_terms` to `most_terms` of them.

    `add(array, dtype)` says what the groups are: it sums an array shaped like the values, in that type.
    """
    if values.is_symbolic:
        if (sums := _added_by_field(values, most_terms, add)) is not None:
            return sums
        values = values.pruned()
        if values.is_symbolic:
            return _added_one_by_one(values, add)
    if values.table is None:
        low = min(values.low * least_terms, values.low * most_terms)
        high = max(values.high * least_terms, values.high * most_terms)
        if fits(low, high):
            kind = int_type(min(low, values.low), max(high, values.high))
            spend(values.array.size * (0.06 if kind is np.int8 else 0.4), 3 * CALL)
            return Values(add(values.array, kind), low, high)
    found, positions = values.distinct()
    spend(0, 1_000 * len(found))
    denominator = common_denominator(found, limits.NUMBER_BITS)
    if denominator is None:
        # Unlike fractions make a sum longer with each term.
        spend(0, positions.size * (3_000 + most_terms * max(each.denominator for each in found).bit_length()))
        exact = add(np.array(found, object).take(positions), object).tolist()
        return listed([plain(each) for each in exact], np.arange(len(exact)))
    scaled = listed([int(each * denominator) for each in found], positions).decoded()
    if scaled.table is None and fits(scaled.low * most_terms, scaled.high * most_terms):
        tops = added(scaled, most_terms, add, least_terms)
    else:
        spend(0, positions.size * 100)
        wide = add(
            np.array(scaled.table or [int(each * denominator) for each in found], object).take(positions), object
        )
        tops = listed(wide.tolist(), np.arange(len(wide)))
    return tabulated(lambda top: plain(Fraction(top, denominator)), tops)


def _added_by_field(values: Values, most_terms: int, add: Add) -> Values | None:
    """Sums of records, a field at a time. `None` if a field may hold a label or a plain number may be among them."""
    if not (names := fields_in([values])):
        return None
    if not isinstance(values, Records) and (packed := _added_packed(values, names, most_terms, add)) is not None:
        return packed
    fields = {}
    for name in names:
        if (column := values.field(name)).is_symbolic:
            return None
        fields[name] = added(column, most_terms, add)
    return Records(fields)


def _added_packed(dice: Values, names: list[str], most_terms: int, add: Add) -> Values | None:
    """Sums of symbol dice, with each face's counts packed into one word, so one lookup and sum serve all fields."""
    faces = [fields_of(face) for face in dice.table or ()]
    spend(0, 300 * len(faces) * len(names))
    if not all(type(count) is int and count >= 0 for face in faces for count in face.values()):
        return None
    highs = [max(face.get(name, 0) for face in faces) * most_terms for name in names]
    if not fits(0, max(highs)):
        return None
    lane = np.dtype(int_type(0, max(highs))).newbyteorder("<")
    fields, each = {}, 8 // lane.itemsize
    for first in range(0, len(names), each):
        own = names[first : first + each]
        lanes = 1 << (len(own) - 1).bit_length()
        word = np.dtype(f"<i{lanes * lane.itemsize}")
        counts = [[face.get(name, 0) for name in own] + [0] * (lanes - len(own)) for face in faces]
        spend(dice.array.size * (1 + 0.1 * word.itemsize), (8 + len(own)) * CALL)
        words = np.array(counts, lane).view(word).ravel()
        is_wide_pool = dice.array.ndim == 2 and dice.shape[1] >= _LONGEST_LOOKUP
        sums = _looked_up_together(words, dice.array) if is_wide_pool else add(words.take(dice.array), word.type)
        columns = np.ascontiguousarray(sums, word).view(lane).reshape(-1, lanes)
        for at, name in enumerate(own):
            fields[name] = Values(columns[:, at].astype(lane.type), 0, highs[first + at])
    return Records(fields)


def _looked_up_together(words: Array, pool: Array) -> Array:
    """The sum of the words of each trial's dice. A lookup is the slow part, so each one serves a handful of dice."""
    tables = [words]
    while len(tables) < len(pool) and tables[-1].size * words.size <= _LONGEST_LOOKUP:
        tables.append(np.add.outer(tables[-1], words).ravel())
    spend(0, 2 * CALL * len(pool))
    sums = np.zeros(pool.shape[1], words.dtype)
    for first in range(0, len(pool), len(tables)):
        handful = pool[first : first + len(tables)]
        places = handful[0].astype(int_type(0, tables[-1].size))
        for row in handful[1:]:
            places *= words.size
            places += row
        sums += entries_of(tables[len(handful) - 1], places)
    return sums


class _Addend:
    """An outcome that numpy can add, by the notation's rules."""

    __slots__ = ("outcome",)

    def __init__(self, outcome: Value) -> None:
        self.outcome = outcome

    def __add__(self, other: "_Addend") -> "_Addend":
        spend(0, 5_000)
        return _Addend(maths.OPERATORS["+"](self.outcome, other.outcome))


def _added_one_by_one(values: Values, add: Add) -> Values:
    """The slow general way, in Python. It raises the notation's error for outcomes that cannot be added."""
    found, positions = values.distinct()
    sums = add(np.array([_Addend(outcome) for outcome in found], object).take(positions), object)
    return listed([each.outcome for each in sums], np.arange(len(sums)))
