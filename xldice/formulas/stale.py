"""Which formulas depend on one that the engine cannot compute, and what their cells may then hold."""

from collections.abc import Mapping

from xldice.errors import DiceError
from xldice.formulas.addresses import Area
from xldice.formulas.book import Book, Formula, Outcome
from xldice.formulas.dependents import Reads, downstream
from xldice.formulas.operands import same


def mark_dependents(book: Book, reads: Reads, outcomes: Mapping[Formula, Outcome]) -> None:
    """No formula gets a new value from one that was not computed.

    Its dependents were computed from its stored value, only to test their own stored values. Those that pass are
    kept. Those that fail, or that rest on a stored value whose inputs have changed, become #N/A.
    """

    def filled(formula: Formula) -> Area:
        return Area.at(formula.area.corner, len(outcomes[formula].rows), len(outcomes[formula].rows[0]))

    failed = [formula for formula, outcome in outcomes.items() if outcome.failure]
    if not failed:
        return
    changed = [formula for formula, outcome in outcomes.items() if not same(outcome.rows, formula.stored)]
    after_change = downstream(changed, reads, filled)
    stale = downstream([formula for formula in failed if formula in after_change], reads, filled)
    for formula, source in downstream(failed, reads, filled).items():
        outcome, stored = outcomes[formula], formula.stored
        if outcome.failure:
            continue
        outcome.failure = f"it depends on {source.where}"
        placeholder = book.zero_is_placeholder and same([stored[0][:1]], [[0.0]])
        trusted = same(outcome.rows, stored) and formula not in stale and not placeholder
        unknown = DiceError(f"{outcome.failure}, which was not computed, and its old value is out of date", "#N/A")
        outcome.rows = [
            [cell if trusted or cell is None or isinstance(cell, DiceError) else unknown for cell in row]
            for row in stored
        ]
