"""What a function gives, checked against what a sheet can hold."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from xldice import budget, limits
from xldice.catalogue.declaration import Result
from xldice.errors import TooBig


def check_shape(height: int, columns: int = 1) -> None:
    """Refuses a result that is too large for a sheet. A function calls this before it builds one."""
    if height > limits.RESULT_ROWS:
        raise TooBig(
            f"the result would have {height:,.15g} rows and the limit is {limits.RESULT_ROWS:,}: ask for less, "
            "for one number such as DICE_PROB or DICE_MEAN gives, or for a sample from DICE_SIM"
        )
    if columns > limits.RESULT_COLUMNS or height * columns > limits.RESULT_CELLS:
        raise TooBig(
            f"the result would be {height:,} rows by {columns:,.15g} columns, and the limits are "
            f"{limits.RESULT_COLUMNS:,} columns and {limits.RESULT_CELLS:,} cells: ask for less"
        )


def rows(outcomes: Sequence[Any], *columns: Any) -> list[list[Any]]:
    """Outcomes beside their columns, which are arrays or lists of floats. A label stays text."""
    check_shape(len(outcomes), 1 + len(columns))
    if set(map(type, columns)) == {list}:
        first = map(float if isinstance(outcomes, range) else shown, outcomes)
        return list(map(list, zip(first, *columns, strict=True)))
    if isinstance(outcomes, range) and max(abs(outcomes[0]), abs(outcomes[-1])) < 2**52:
        numbers = np.arange(len(outcomes), dtype=np.float64) * outcomes.step + outcomes[0]
        return np.array([numbers, *columns]).T.tolist()  # type: ignore[no-any-return]
    others = np.array(columns, dtype=np.float64).T.tolist()
    return [[shown(outcome), *row] for outcome, row in zip(outcomes, others, strict=True)]


def shown(outcome: Any) -> float | str:
    """An outcome as a cell holds it."""
    return outcome if isinstance(outcome, str) else float(outcome)


def digits(number: int) -> str:
    """A whole number as text, in full."""
    if number.bit_length() > limits.CELL_TEXT * 3.3:
        raise TooBig(f"the answer has more digits than the {limits.CELL_TEXT:,} that a cell holds")
    budget.spend(number.bit_length() * (3 + number.bit_length() / 300))
    # `str` refuses an integer of more than 4,300 digits.
    return f"{Decimal(number):f}"


def count(number: int) -> float | str:
    """A count as a cell holds it. A cell keeps 15 digits of a number, so a longer count is text."""
    return float(number) if number < 10**15 else digits(number)


def fitted(result: Any) -> Result:
    """A body's result, if a sheet can hold it. One number becomes a float. Rows must already hold floats and text."""
    if isinstance(result, list):
        check_shape(len(result), len(result[0]))
        return result
    if isinstance(result, str):
        if len(result) > limits.CELL_TEXT:
            raise TooBig(f"the answer has {len(result):,} characters and a cell holds {limits.CELL_TEXT:,}")
        return result
    return float(result)
