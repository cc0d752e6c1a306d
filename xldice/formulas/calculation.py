"""Computing every formula of a book, each after those whose cells it reads."""

import datetime
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator

from xldice import limits
from xldice.formulas import references, syntax
from xldice.formulas.addresses import Area
from xldice.formulas.book import Book, CannotCompute, Form, Formula, Outcome, Region, Rows, Sheet
from xldice.formulas.calls import Caller
from xldice.formulas.context import Workspace
from xldice.formulas.dependents import Areas, Readers, downstream
from xldice.formulas.evaluator import result_of
from xldice.formulas.layout import Layout
from xldice.formulas.serials import FROM_1904
from xldice.formulas.stale import mark_dependents
from xldice.formulas.store import CellStore

_CIRCULAR = "it is part of a circular reference"


def calculate(book: Book, *, repeatable: bool = False) -> dict[Formula, Outcome]:
    """With `repeatable`, RAND(), NOW() and rolls with no seed give the same each time."""
    outer = FROM_1904.set(book.from_1904)
    try:
        return _Calculation(book, repeatable).run()
    finally:
        FROM_1904.reset(outer)


def evaluate(text: str) -> Rows:
    """The whole result of one formula, on an empty sheet. Raises `CannotCompute`."""
    return outcome_of(text).rows


def outcome_of(text: str) -> Outcome:
    """As `evaluate`, with the formula's cautions."""
    sheet = Sheet("Sheet1")
    formula = Formula(sheet, Area.at((1, 1)), text.removeprefix("="), Form.QUESTION)
    outcome = calculate(Book([sheet], [formula]))[formula]
    if outcome.failure:
        raise CannotCompute(outcome.failure)
    outcome.rows = [
        [float(cell or 0) if isinstance(cell, float | None) else cell for cell in row] for row in outcome.rows
    ]
    return outcome


class _NotYet(Exception):
    """A formula reads cells that these formulas are still to compute."""

    def __init__(self, formulas: list[Formula]) -> None:
        self.formulas = formulas


class _Waiting:
    """The formulas that a pass has yet to compute."""

    def __init__(self, formulas: Iterable[Formula], layout: Layout) -> None:
        self.formulas, self.layout = dict.fromkeys(formulas), layout
        on_sheets: dict[Sheet, list[Formula]] = defaultdict(list)
        for formula in self.formulas:
            if formula.form is not Form.QUESTION:
                on_sheets[formula.sheet].append(formula)
        self._areas = {sheet: (Areas(list(map(layout.filled, found))), found) for sheet, found in on_sheets.items()}
        self._clear: set[Region] = set()

    def within(self, region: Region) -> list[Formula]:
        sheet, area = region
        if sheet not in self._areas or region in self._clear:
            return []
        if area.size <= 16:
            owners = (self.layout.owner(sheet, place) for place in area.places())
            return [owner for owner in owners if owner and owner in self.formulas]
        areas, formulas = self._areas[sheet]
        met = areas.meeting(area)
        areas.drop([position for position in met if formulas[position] not in self.formulas])
        found = [formulas[position] for position in met if formulas[position] in self.formulas]
        if not found:
            self._clear.add(region)
        return found


class _Calculation:
    def __init__(self, book: Book, repeatable: bool) -> None:
        self.book, self.layout = book, Layout(book)
        self.store, self.caller = CellStore(), Caller(repeatable=repeatable)
        for sheet, cells in self.layout.constants.items():
            self.store.write(sheet, cells.items())
        now, seed = (
            (datetime.datetime(2000, 1, 1), "") if repeatable else (datetime.datetime.now(), secrets.token_hex())
        )
        self.workspace = Workspace(book, self.layout, self.store, self._require, now, seed)
        self.waiting = _Waiting([], self.layout)
        self.reads: dict[Formula, list[Region]] = {}
        self.outcomes: dict[Formula, Outcome] = {}
        self.circular: set[Formula] = set()

    def run(self) -> dict[Formula, Outcome]:
        self._settle(self.book.formulas)
        # DICE_WHY lists what the rest of the book refused, so it is computed again at the end.
        self._settle(list(self.caller.volatile))
        outcomes = {formula: self.outcomes[formula] for formula in self.book.formulas}
        mark_dependents(self.book, self.reads, outcomes)
        return outcomes

    def _settle(self, formulas: list[Formula]) -> None:
        """Computes in passes. A spill's size is unknown beforehand, so early readers of its new cells go again."""
        passes = 0
        while formulas:
            passes += 1
            if passes > limits.CALCULATION_PASSES:
                self.circular.update(formulas)
            self.waiting = _Waiting([*formulas, *downstream(formulas, self.reads, self.layout.filled)], self.layout)
            before = {formula: self.layout.filled(formula) for formula in self.waiting.formulas}
            # Spills go first, which leaves few to go again.
            firsts = sorted(before, key=lambda formula: formula.form is not Form.SPILL)
            order = [done for first in firsts for done in self._compute_with_precedents(first)]
            moved = [formula for formula in order if self.layout.filled(formula) != before[formula]]
            misplaced = [formula for formula, found in self.outcomes.items() if self.layout.misplaced(formula, found)]
            formulas = [*misplaced, *self._early_readers(order, moved)]

    def _early_readers(self, order: list[Formula], moved: list[Formula]) -> Iterator[Formula]:
        readers, turn = Readers(self.reads if moved else {}), {formula: at for at, formula in enumerate(order)}
        for spill in reversed(moved):
            for reader in readers.take(spill.sheet, self.layout.filled(spill)):
                if turn.get(reader, -1) <= turn[spill] and reader not in self.circular:
                    yield reader

    def _compute_with_precedents(self, first: Formula) -> Iterator[Formula]:
        """Depth first, on a stack of its own, since a chain of formulas is often longer than Python's."""
        stack, path = [first], dict[Formula, None]()
        while stack:
            formula = stack[-1]
            if formula not in self.waiting.formulas:
                stack.pop()
                continue
            path[formula] = None
            try:
                self._compute(formula)
            except _NotYet as needed:
                if loop := next((each for each in needed.formulas if each in path), None):
                    self.circular.update(list(path)[list(path).index(loop) :])
                else:
                    stack += reversed(needed.formulas)
            else:
                del self.waiting.formulas[formula], path[formula]
                yield formula

    def _require(self, region: Region) -> None:
        if needed := self.waiting.within(region):
            raise _NotYet(needed)

    def _compute(self, formula: Formula) -> None:
        before = self.layout.filled(formula)
        try:
            result = self._result(formula)
            outcome = Outcome(self.layout.place(formula, result), whole=(len(result), len(result[0])))
            outcome.ours = references.uses_ours(self.book, formula)
            outcome.cautions = self.caller.cautions(formula)
        except CannotCompute as failure:
            outcome = Outcome(formula.stored, str(failure))
            self.layout.occupy(formula, formula.area)
            # What it would read tells whether its stored value is stale.
            self.reads[formula] += references.mentioned(self.book, formula)
        self.outcomes[formula] = outcome
        if formula.form is not Form.QUESTION:
            sheet, area = formula.sheet, self.layout.filled(formula)
            if area != before:
                self.store.write(sheet, ((at, None) for at in before.places() if not self.layout.owner(sheet, at)))
                self.store.forget(sheet, before)
            self.store.write(sheet, zip(area.places(), (cell for row in outcome.rows for cell in row), strict=True))
            self.store.forget(sheet, area)

    def _result(self, formula: Formula) -> Rows:
        """Raises `CannotCompute` or `_NotYet`, and nothing else: a fault in the engine costs one formula."""
        reads = self.reads[formula] = []
        if formula in self.circular:
            raise CannotCompute(_CIRCULAR)
        try:
            return result_of(formula, self.workspace, self.caller, reads)
        except (CannotCompute, _NotYet):
            raise
        except RecursionError:
            raise CannotCompute(syntax.TOO_LONG) from None
        except Exception as fault:
            raise CannotCompute(f"the engine failed on it ({type(fault).__name__}: {fault})") from fault
