"""What `recalc` has to tell."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xldice.books.recalc.replacement import Replacement
from xldice.books.xlsx.markup import decoded
from xldice.books.xlsx.storing import ComputedWorkbook, rules_of
from xldice.errors import DiceError
from xldice.formulas.addresses import Area, Place, on_sheet
from xldice.formulas.book import Form, Formula, Outcome, Sheet
from xldice.formulas.references import uses_ours


@dataclass
class Report:
    formulas: int
    computed: int = 0
    replaced: int = 0
    cautions: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    not_computed: list[str] = field(default_factory=list)
    cut: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def report_on(computed: ComputedWorkbook, replacement: Replacement) -> Report:
    report = Report(len(computed.formulas), replaced=len(replacement.formulas))
    for formula in computed.formulas:
        outcome = computed.outcomes[formula]
        if outcome.failure:
            report.not_computed.append(f"{formula.where}  {outcome.failure}; {_what_it_holds(formula, outcome)}")
            continue
        report.computed += 1
        report.errors += _errors(formula, outcome)
        if outcome.is_cut and formula.form is not Form.SPILL:
            needed = Area.at(formula.area.corner, *outcome.whole)
            report.cut.append(
                f"{on_sheet(formula.sheet.name, formula.area)}  holds part of a result of {needed.height:,} by "
                f"{needed.width:,}: enter it as an array formula over {needed}"
            )
    report.cautions += _cautions(computed)
    report.notes += _notes(computed, replacement)
    return report


def _cautions(computed: ComputedWorkbook) -> Iterator[str]:
    """A formula that was filled down gives one line for all its cells."""
    places: dict[tuple[str, str], list[Place]] = {}
    for formula in computed.formulas:
        outcome = computed.outcomes[formula]
        for caution in () if outcome.failure else outcome.cautions:
            places.setdefault((formula.sheet.name, caution), []).append(formula.area.corner)
    for (sheet, caution), found in places.items():
        for area in _blocks(sorted(found)):
            yield f"{on_sheet(sheet, area)}  {caution}"


def _what_it_holds(formula: Formula, outcome: Outcome) -> str:
    if outcome.rows != formula.stored:
        return "its old value was out of date, so it holds #N/A"
    return "it has no stored value" if outcome.rows[0][0] is None else "it keeps its old value"


def _errors(formula: Formula, outcome: Outcome) -> Iterator[str]:
    places: dict[str, list[Place]] = {}
    for row, cells in enumerate(outcome.rows, formula.area.top):
        for column, cell in enumerate(cells, formula.area.left):
            if isinstance(cell, DiceError):
                places.setdefault(f"{cell.code} {cell}", []).append((row, column))
    for error, found in places.items():
        for area in _blocks(found):
            yield f"{on_sheet(formula.sheet.name, area)}  {error}"


def _blocks(places: list[Place]) -> list[Area]:
    """Places, given row by row, as few rectangles."""
    runs: list[Area] = []
    for row, column in places:
        if runs and runs[-1][2:] == (row, column - 1):
            runs[-1] = runs[-1]._replace(right=column)
        else:
            runs.append(Area.at((row, column)))
    by_last_row: dict[tuple[int, int, int], Area] = {}
    for run in runs:
        above = by_last_row.pop((run.top - 1, run.left, run.right), run)
        by_last_row[run.top, run.left, run.right] = run._replace(top=above.top)
    return sorted(by_last_row.values())


def _notes(computed: ComputedWorkbook, replacement: Replacement) -> Iterator[str]:
    reader = computed.reader
    if any(each.get("fullPrecision") in ("0", "false") for each in reader.root.all("calcPr")):
        yield "The workbook is set to precision as displayed, but it was computed at full precision."
    if any(name.startswith("_xmlsignatures/") for name in computed.package.parts):
        yield "The workbook was signed, and the signature does not hold for the new file."
    if replacement.active:
        yield from (f"{what} still needs the add-in." for what in _still_ours(computed))


def _still_ours(computed: ComputedWorkbook) -> Iterator[str]:
    """Whatever calls our functions after `--values`, directly or through a name."""
    reader, package = computed.reader, computed.package

    def is_ours(text: str, sheet: Sheet) -> bool:
        return uses_ours(computed.book, Formula(sheet, Area.at((1, 1)), text.removeprefix("=")))

    for formula in computed.formulas:
        if computed.outcomes[formula].failure and uses_ours(computed.book, formula):
            yield f"{formula.where} was not computed, so it keeps its formula, which"
    for name in reader.root.all("definedNames", "definedName"):
        if is_ours(name.text, computed.book.sheets[int(name.get("localSheetId") or 0)]):
            yield f"The defined name {name.get('name')}"
    for sheet, part in reader.parts.items():
        if any(is_ours(rule.text, sheet) for rule in rules_of(part)):
            yield f"A conditional format or validation on {sheet.name}"
        for table in map(package.xml, package.linked(part.name, "table")):
            for column in table.all("tableColumns", "tableColumn"):
                # Excel fills each new row of the table with the column's formula.
                formulas = column.all("calculatedColumnFormula") + column.all("totalsRowFormula")
                if any(is_ours(each.text, sheet) for each in formulas):
                    name_of_table = table.get("displayName", table.get("name"))
                    yield f"The formula of the table column {name_of_table}[{decoded(column.get('name'))}]"
