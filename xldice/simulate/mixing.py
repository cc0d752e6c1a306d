"""Merges several `Values` into one: by concatenating, by scattering to their trials, or by a condition."""

from collections.abc import Sequence

import numpy as np

from xldice import limits
from xldice.core.values import Value
from xldice.simulate.arrays import Array, Index, Records, Values, filled, int_type, listed
from xldice.simulate.work import CALL, spend


def fields_in(parts: Sequence[Values]) -> list[str]:
    """The fields of all the parts. There are none if a part cannot be held as columns, or if they would be too many."""
    names: dict[str, None] = {}
    for part in parts:
        if (own := part.field_names()) is None:
            return []
        names.update(dict.fromkeys(own))
    return list(names) if len(names) <= limits.RECORD_FIELDS else []


def by_field(parts: Sequence[Values]) -> dict[str, list[Values]]:
    """If some of the parts are held as columns, and all can be: each field's column of each part."""
    if not any(isinstance(part, Records) for part in parts):
        return {}
    return {name: [part.field(name) for part in parts] for name in fields_in(parts)}


def aligned(parts: Sequence[Values]) -> list[Values]:
    """The same values with one table, one pair of bounds and one type, so that their arrays can be mixed."""
    spend(0, CALL * len(parts))
    if any(part.table is not parts[0].table for part in parts):
        parts = [Values.decoded(part) for part in parts]
    table = parts[0].table
    if all(part.table is table for part in parts):
        low, high = min(part.low for part in parts), max(part.high for part in parts)
        kind = int_type(low, high)
        return [Values(part.array.astype(kind, copy=False), low, high, table) for part in parts]
    places: dict[Value, int] = {}
    moves = []
    for part in parts:
        found, positions = part.distinct()
        spend(positions.size * 1.5, 700 * len(found))
        moves.append(([places.setdefault(outcome, len(places)) for outcome in found], positions))
    table, kind = list(places), int_type(0, len(places))
    return [listed(table, np.array(move, kind).take(positions)) for move, positions in moves]


def joined(parts: Sequence[Values]) -> Values:
    """End to end. For pools, that is all their dice."""
    if len(parts) == 1:
        return parts[0]
    if fields := by_field(parts):
        return Records({name: joined(columns) for name, columns in fields.items()})
    parts = aligned(parts)
    spend(sum(part.array.nbytes for part in parts) * 0.1, CALL)
    return parts[0].with_array(np.concatenate([part.array for part in parts]))


def gathered(pieces: Sequence[tuple[Index, Values]], size: int) -> Values:
    """Scatters each piece's values to its trials' places among `size`. A later piece overwrites an earlier one."""
    if len(pieces) == 1 and pieces[0][0] is None:
        return pieces[0][1]
    if fields := by_field([values for _, values in pieces]):
        places = [index for index, _ in pieces]
        return Records({name: gathered(list(zip(places, own, strict=True)), size) for name, own in fields.items()})
    parts = aligned([values for _, values in pieces])
    spend(size * 1.2, CALL * len(pieces))
    merged = np.empty(size, parts[0].array.dtype)
    for (index, _), part in zip(pieces, parts, strict=True):
        merged[slice(None) if index is None else index] = part.array
    return parts[0].with_array(merged)


def blended(holds: Array, then: Values, otherwise: Values) -> Values:
    """`then` where the condition holds, and `otherwise` elsewhere."""
    if fields := by_field([then, otherwise]):
        return Records({name: blended(holds, *columns) for name, columns in fields.items()})
    if then is otherwise:
        return then
    then, otherwise = aligned([then, otherwise])
    spend(then.array.nbytes * 0.2, 3 * CALL)
    # Arithmetic has no branch to mispredict, unlike np.where, and stays true when it wraps in a narrow type.
    chosen = np.subtract(then.array, otherwise.array)
    chosen *= holds.view(np.int8)
    chosen += otherwise.array
    return then.with_array(chosen)


def masked(holds: Array, values: Values) -> Values:
    """The values where the condition holds, and 0 elsewhere."""
    if isinstance(values, Records):
        return Records({name: masked(holds, column) for name, column in values.fields.items()})
    if values.table is not None:
        return blended(holds, values, filled(0, values.shape))
    spend(values.array.nbytes * 0.07, CALL)
    return Values(values.array * holds.view(np.int8), min(values.low, 0), max(values.high, 0))
