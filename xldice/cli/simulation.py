"""A simulation in the terminal: its progress, and its estimate beside the exact answer."""

import math
import secrets
import time
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from xldice import budget, exact, limits, simulate
from xldice.catalogue import FUNCTIONS, cells, kinds, results
from xldice.catalogue.call import call
from xldice.catalogue.functions.plain_dice import at_least_one
from xldice.cli.cautions import printed
from xldice.core.roll import Roll
from xldice.core.values import Outcome, shown
from xldice.errors import BadValue, DiceError, TooBig

Answer = TypeVar("Answer")


class _Totals:
    """What is kept of the trials: sums for the mean, and a tally of outcomes if there may be labels or records."""

    def __init__(self, roll: Roll) -> None:
        self.sums: simulate.Sums | None = simulate.Sums()
        self.tally = simulate.Tally(roll) if roll.root.type.is_symbolic else None

    def add(self, batch: simulate.Values) -> None:
        if self.tally:
            self.tally.add(batch)
        if self.sums:
            try:
                self.sums.add(batch)
            except BadValue:
                self.sums = None


def run(text: str, values: Sequence[Any], trials_typed: str, seed_typed: str | None) -> bool:
    """Simulates a roll and prints the result. Returns False if Ctrl-C stopped it."""
    with printed():
        roll = _read(kinds.EVENT, text, "the roll", values)
    trials = _read(kinds.WHOLE, trials_typed.replace("_", ""), "--trials")
    at_least_one(**{"--trials": trials})
    seed = str(secrets.randbelow(10**9)) if seed_typed is None else _read(kinds.SEED, seed_typed, "--seed")
    totals, start = _Totals(roll), time.perf_counter()
    finished = _simulate(simulate.Stream(roll, seed, player=exact.Policy()), trials, totals)
    seconds = max(time.perf_counter() - start, 1e-9)
    # Whoever pressed Ctrl-C does not want to wait for the exact answer.
    exact_work = limits.EXACT_WORK if finished else limits.SECOND

    tallied = totals.tally.rows() if totals.tally and not totals.sums else []
    played = totals.sums.so_far[0] if totals.sums else sum(count for _, count in tallied)
    lines = [("trials", f"{played:,}" if finished else f"{played:,} of {trials:,}, stopped by Ctrl-C")]
    lines += [("speed", f"{_rate(played / seconds)} trials a second, for {seconds:.2f} s"), ("seed", seed)]
    if totals.sums and played:
        lines[:0] = _estimate_lines(roll, totals.sums, exact_work)
    console = Console(markup=False, highlight=False, emoji=False)
    if tallied:
        console.print(_chances([text, *values], tallied, played, exact_work), "")
    for label, fact in lines:
        console.print(Text.assemble((f"{label:14}", "bold"), fact), soft_wrap=True)
    return finished


def _read(kind: kinds.Kind, typed: str, name: str, values: Sequence[Any] = ()) -> Any:
    """Reads a command-line word as a worksheet function would read a cell of this kind."""
    if (cell := cells.cell(typed)) is None:
        raise BadValue(f"{name} is blank")
    return kind.read(cell, name, values)


def _simulate(stream: simulate.Stream, trials: int, totals: _Totals) -> bool:
    """Runs the trials under a progress bar. Returns False if Ctrl-C stopped them."""
    console = Console(stderr=True)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("", total=trials)

            def note(batch: simulate.Values) -> None:
                totals.add(batch)
                played, total, _ = totals.sums.so_far if totals.sums else (0, 0, 0)
                so_far = f"so far {float(total / played):.7g}" if played else ""
                progress.update(task, completed=stream.played, description=so_far)

            stream.feed(trials, note)
    except KeyboardInterrupt:
        return False
    return True


def _exact_or_reason(compute: Callable[[], Answer], work: int) -> Answer | str:
    """The exact answer, or why there is none."""
    try:
        with budget.Budget(work):
            return compute()
    except KeyboardInterrupt:
        return "skipped by Ctrl-C"
    except (TooBig, MemoryError, OverflowError, RecursionError):
        return "too much work to compute" if work == limits.EXACT_WORK else "skipped by Ctrl-C"
    except DiceError as error:
        return f"none: {error.code} {error}"


def _estimate_lines(roll: Roll, sums: simulate.Sums, exact_work: int) -> list[tuple[str, str]]:
    with printed():
        estimate = simulate.estimate(roll, sums)
    written = _formatter(estimate.high - estimate.low)
    truth = _exact_or_reason(lambda: exact.mean(roll), exact_work)
    if isinstance(truth, str):
        verdict = truth
    else:
        short = isinstance(truth, Fraction) and truth.denominator > 1 and _has_few_digits(truth)
        place = "inside" if estimate.low <= float(truth) <= estimate.high else "outside"
        verdict = f"{written(float(truth))}{f' ({truth})' if short else ''}, {place} the interval"
    return [
        ("chance" if simulate.is_event(roll.filled()) else "mean", written(estimate.mean)),
        ("95% interval", f"{written(estimate.low)} to {written(estimate.high)}"),
        ("exact", verdict),
    ]


def _has_few_digits(fraction: Fraction) -> bool:
    return abs(fraction.numerator * fraction.denominator) < 10**20


def _chances(arguments: list[Any], tallied: list[tuple[Outcome, int]], played: int, exact_work: int) -> Table:
    rows: Any = _exact_or_reason(lambda: call(FUNCTIONS["DICE_DIST"], arguments)[0], exact_work)
    truths = {} if isinstance(rows, str) else {outcome: chance for outcome, chance, *_ in rows}
    table = Table("outcome", "chance", "95% interval", "exact", box=None, pad_edge=False)
    for outcome, count in tallied:
        low, high = simulate.chance_interval(count, played)
        written, truth = _formatter(high - low), truths.get(results.shown(outcome))
        exactly = "" if truth is None else written(truth)
        table.add_row(shown(outcome), written(count / played), f"{written(low)} to {written(high)}", exactly)
    return table


def _formatter(width: float) -> Callable[[float], str]:
    """A function that writes a number with the decimals that an interval of this width bears out, and two more."""

    def written(number: float) -> str:
        places = max(2 - math.floor(math.log10(width)), 0) if width else 0
        if not width or places > 14 or abs(number) >= 1e15 or 0 < abs(number) < 10.0**-places:
            return f"{number:.15g}" if not width or abs(number) > width else f"{number:.3g}"
        return f"{number:.{places}f}"

    return written


def _rate(per_second: float) -> str:
    return f"{per_second / 1e6:.1f} million" if per_second >= 1e6 else f"{per_second:,.{0 if per_second >= 10 else 2}f}"
