"""A table as a book prints it, once its keys are read: what its results are, and which one a roll finds."""

from collections.abc import Collection
from functools import cache

from xldice import budget
from xldice.catalogue import ranges
from xldice.catalogue.cells import number_or_none, tidy
from xldice.catalogue.mentions import Names, template_or_none
from xldice.catalogue.ranges import figures
from xldice.catalogue.ranges.bands import refuse_band
from xldice.core.check.inputs import PrintedTable
from xldice.core.numbers import plain
from xldice.core.values import Outcome, shown
from xldice.core.written import Template
from xldice.errors import BadValue, NotFound


def parsed(table: ranges.Printed, name: str, own: Names, rules: Collection[str]) -> PrintedTable:
    """Parses a table's results. `rules` are the rule tables' names, and `own` the functions that they override."""
    entries = [entry for row in table.results for entry in row if entry.value is not None]
    if not entries:
        raise BadValue(f"{name} has keys, but no results beside them")
    # Equal results are one, so that the engines tell fewer cases apart.
    firsts = {(type(entry.value), entry.value): entry for entry in reversed(entries)}
    distinct = sorted(firsts.values(), key=lambda entry: (entry.row, entry.column))
    places = {(type(entry.value), entry.value): place for place, entry in enumerate(distinct)}

    def line(keys: list[ranges.Key], outcome: Outcome, what: str) -> int:
        if (found := ranges.line_of(keys, outcome)) is None:
            raise NotFound(
                f"{name} has no {what} for {shown(outcome)}: add one, or widen a key, as in 10+ or 3 or less"
            )
        return found

    @cache
    def result_for(*outcomes: Outcome) -> int:
        row = table.results[line(table.rows, outcomes[0], "row")]
        entry = row[line(table.columns, outcomes[1], "column") if table.columns else 0]
        if entry.value is None:
            raise NotFound(f"{name} has no result for {' and '.join(map(shown, outcomes))}: {entry.place} is blank")
        return places[type(entry.value), entry.value]

    def find(*outcomes: Outcome) -> int:
        budget.spend(100 * (len(table.rows) + len(table.columns)))
        return result_for(*outcomes)

    results = [(_result(entry, name, own, rules), entry) for entry in distinct]
    for column in zip(*table.results, strict=True):
        _caution_mixture([results[places[type(x.value), x.value]] for x in column if x.value is not None], name)
    return PrintedTable(find, [(result, f"{name}, {entry.place}") for result, entry in results])


def _caution_mixture(results: list[tuple[Outcome | Template, ranges.Entry]], name: str) -> None:
    """Cautions a column with both "d6" and "2d6 goblins", whose second looks rolled too."""
    roll = next((entry for result, entry in results if isinstance(result, Template)), None)
    labels = [entry for result, entry in results if isinstance(result, str) and not figures.is_quoted(str(entry.value))]
    if roll and labels:
        labels[0].caution(
            name, f"is a label, but {roll.place} is rolled. Write a roll without words, or put each label in 'quotes'"
        )


def _result(entry: ranges.Entry, name: str, own: Names, rules: Collection[str]) -> Outcome | Template:
    """A cell as a number, a roll or a label. Words are a roll if they hold dice, or rules give all their names."""
    if (number := number_or_none(entry.value)) is not None:
        return plain(number)
    if not isinstance(entry.value, str):
        entry.refuse(name, "a number, a roll or a label")
    refuse_band(entry.value, f"{name}, {entry.place},")
    roll = None if figures.is_quoted(entry.value) else template_or_none(entry.value, own)
    if roll and (roll.root.random or roll.stands_alone or all(each in rules for each in roll.names)):
        return roll
    return figures.label(tidy(entry.value)) or entry.refuse(name, "a number, a roll or a label")
