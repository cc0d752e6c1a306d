"""What `xldice odds` prints: the table of one roll or of several, and their means."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import typer

from xldice.catalogue import FUNCTIONS, mentions
from xldice.catalogue.call import call
from xldice.catalogue.cells import number_in_text
from xldice.catalogue.mentions import Values
from xldice.cli import formats
from xldice.cli.cautions import print_caution
from xldice.cli.formats import Form
from xldice.errors import CommandError, DiceError, quoted

_SUMMARIES = {"mean": "DICE_MEAN", "deviation": "DICE_STDEV"}


def report(words: Sequence[str], values: Values, view: str | None, form: Form) -> str:
    """The table of the rolls in these command-line words, for standard output. Cautions go to standard error."""
    rolls = _split_rolls(words, values)
    tables = [_table(roll, values, named=len(rolls) > 1) for roll in rolls]
    headings, rows = list(formats.HEADINGS), tables[0]
    if is_comparison := len(rolls) > 1 or view is not None:
        headings = ["outcome", *rolls]
        rows = _result("DICE_COMPARE", [[roll] for roll in rolls], view, *values)[1:]
    if form == "csv":
        return formats.as_csv(headings, rows)
    if form == "json":
        return formats.as_json(headings if is_comparison else [name.replace(" ", "_") for name in headings], rows)
    summaries = {
        label: [_summary(function, roll, table, values) for roll, table in zip(rolls, tables, strict=True)]
        for label, function in _SUMMARIES.items()
    }
    footer = [[label, *figures] for label, figures in summaries.items() if any(figures)]
    return formats.side_by_side(headings, rows, footer) if is_comparison else formats.with_bars(rows, footer)


def _split_rolls(words: Sequence[str], values: Values) -> list[str]:
    """Groups words into rolls. A shell splits `d6 + 2`, so words that make one roll are one, unless `vs` parts them."""
    joined = " ".join(words)
    groups = [list(group) for is_vs, group in groupby(words, lambda word: word.lower() in ("vs", "vs.")) if not is_vs]
    # Another tool's roll would take "vs 2d6" for its comment.
    are_rolls = len(groups) > 1 and all(_parses(" ".join(group), values) for group in groups)
    if (mentions.reads_as_roll(joined) and not are_rolls) or not groups:
        groups = [list(words)]
    elif len(groups) == 1 and len(groups[0]) < len(words):
        raise CommandError("vs needs a roll on each side, as in: xldice odds 2d6 vs d12")
    return list(dict.fromkeys(roll for group in groups for roll in _one_or_each(group, values)))


def _one_or_each(words: list[str], values: Values) -> list[str]:
    """The words as one roll, or as a roll each if they parse only so."""
    joined = " ".join(words)
    if len(words) == 1 or not all(_parses(word, values) for word in words):
        return [joined]
    if not _parses(joined, values):
        return words
    if not any(word.startswith(("+", "-")) for word in words[1:]):
        print_caution(f"{quoted(joined)} is read as one roll: to compare rolls, put vs between them")
    return [joined]


def _parses(text: str, values: Values) -> bool:
    return mentions.template_or_none(text, mentions.mentions([text], values).own) is not None


def _result(function: str, *arguments: object) -> Any:
    return call(FUNCTIONS[function], arguments)[0]


def _table(roll: str, values: Values, *, named: bool) -> formats.Rows:
    """The rows of DICE_DIST. With `named`, its cautions and refusals say which roll they are about."""
    where = f"in {quoted(roll)}, " if named else ""
    try:
        rows, cautions = call(FUNCTIONS["DICE_DIST"], [roll, *_values_for(roll, values)])
    except DiceError as error:
        raise DiceError(f"{where}{error}", error.code) from None
    for caution in cautions:
        print_caution(f"{where}{caution}")
    assert isinstance(rows, list)
    return rows


def _values_for(roll: str, values: Values) -> Values:
    """The values to pass with a roll. A function refuses any after a plain number, so that gets none."""
    return () if number_in_text(roll) is not None else values


def _summary(function: str, roll: str, table: formats.Rows, values: Values) -> str:
    """A mean or a deviation as text, or "" for a roll with labels. If it is refused, this prints why."""
    if any(isinstance(outcome, str) for outcome, *_ in table):
        return ""
    try:
        return formats.figure(_result(function, roll, *_values_for(roll, values)))
    except DiceError as error:
        typer.echo(f"{function} of {quoted(roll)} is {error.code} {error}", err=True)
        return error.code
