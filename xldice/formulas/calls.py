"""Calls from formulas to our functions."""

import datetime
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from xldice.catalogue import Function, refusals, reply
from xldice.errors import DiceError
from xldice.formulas import serials
from xldice.formulas.book import CannotCompute, Formula, Rows
from xldice.formulas.operands import Array, Date

_LAST_SERIAL = 2_950_000


class _Call(NamedTuple):
    rows: Rows
    cautions: tuple[str, ...]
    listed_refusals: list[refusals.Refusal]
    listed_cautions: list[refusals.Caution]
    """What it adds to the lists of DICE_WHY and DICE_CHECK, oldest first."""


class Caller:
    """With `repeatable`, a call that has no seed is given one."""

    def __init__(self, *, repeatable: bool) -> None:
        self.repeatable = repeatable
        self.volatile: dict[Formula, None] = {}
        """The formulas that list the other formulas' refusals or cautions."""
        self._latest: dict[Formula, list[_Call]] = {}
        self._earlier: dict[tuple[Formula, int, bytes], _Call] = {}

    def begin(self, formula: Formula) -> None:
        """Starts an attempt at a formula. Only its last attempt's refusals and cautions count."""
        self._latest.pop(formula, None)

    def cautions(self, formula: Formula) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for call in self._latest.get(formula, ()) for text in call.cautions))

    def answer(self, formula: Formula, function: Function, given: Sequence[Array]) -> Rows:
        calls = self._latest.setdefault(formula, [])
        arguments: list[object] = list(map(_with_dates, given))
        for position, parameter in enumerate(function.parameters if self.repeatable else ()):
            if parameter.kind.is_seed:
                arguments += [None] * (position + 1 - len(arguments))
                if arguments[position] in (None, [[None]], [[""]]):
                    arguments[position] = f"{formula.where} {len(calls)}"
        # A formula is attempted again whenever it meets a cell that is still to be computed. Its calls are not made
        # again: that would be slow, and would reroll just those rolls which had led to such a cell.
        key = formula, len(calls), hashlib.sha256(ascii((function.name, arguments)).encode()).digest()
        if function.volatile:
            self.volatile[formula] = None
        if function.volatile or key not in self._earlier:
            self._earlier[key] = self._call(function, arguments)
        calls.append(self._earlier[key])
        return calls[-1].rows

    def _call(self, function: Function, arguments: list[object]) -> _Call:
        """Swaps the process's lists of refusals and cautions for this book's own while the call is made."""
        refused, cautioned = refusals.LATEST, refusals.CAUTIONS
        with refusals.restored():
            refused.clear()
            cautioned.clear()
            if function.volatile:
                calls = [call for made in self._latest.values() for call in made]
                refused.extendleft(dict.fromkeys(each for call in calls for each in call.listed_refusals))
                cautioned.extendleft(dict.fromkeys(each for call in calls for each in call.listed_cautions))
            answer = reply(function.name, arguments)
            if isinstance(first := answer.rows[0][0], DiceError) and str(first).startswith("a fault in xldice"):
                raise CannotCompute(str(first))
            listed = ([], []) if function.volatile else (list(reversed(refused)), list(reversed(cautioned)))
            return _Call([list(row) for row in answer.rows], answer.cautions, *listed)


def _with_dates(array: Array) -> Sequence[Sequence[object]]:
    """A 1-6 that became a date must not be read as a roll of 46028."""
    if Date not in array.types:
        return array.rows
    return [
        [
            serials.epoch() + datetime.timedelta(cell) if isinstance(cell, Date) and 0 <= cell < _LAST_SERIAL else cell
            for cell in row
        ]
        for row in array.rows
    ]
