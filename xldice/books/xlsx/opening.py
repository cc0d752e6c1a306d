"""What a workbook asks Excel to calculate as it opens.

Without the add-in, calculating one of our formulas turns its stored result into #NAME?.
"""

from xldice.books.xlsx import markup
from xldice.books.xlsx.package import Package
from xldice.books.xlsx.reading import Reader
from xldice.books.xlsx.storing import ComputedWorkbook

# The calculation engine of Excel 2019 and later. Excel recalculates a file that names an older one, or none.
_CALC_ID = 191029
_FULL_CALCULATION = ("fullCalcOnLoad", "forceFullCalc", "calcCompleted")
# The schema fixes the order of a workbook's elements.
_BEFORE_CALC_PR = ("sheets", "functionGroups", "externalReferences", "definedNames")


def open_with_stored_results(computed: ComputedWorkbook) -> None:
    """Changes a stored workbook so that Excel calculates, on opening, only the formulas that were not computed."""
    _mark_not_computed(computed)
    _drop_full_calculation(computed.package)


def _mark_not_computed(computed: ComputedWorkbook) -> None:
    failed = {(each.sheet.name, each.area.corner) for each in computed.formulas if computed.outcomes[each].failure}
    if not failed:
        return
    # Storing has moved the XML since it was read.
    for sheet, part in Reader(computed.package).parts.items():
        formulas = [part.cells[place].all("f")[0] for place in part.formulas if (sheet.name, place) in failed]
        edits = [markup.retagging(each, each.attributes | {"ca": "1"}) for each in formulas]
        computed.package.patch(part.name, part.root, edits)


def _drop_full_calculation(package: Package) -> None:
    root = package.xml(package.workbook)
    stated = root.first("calcPr")
    attributes = (
        {name: text for name, text in stated.attributes.items() if name not in _FULL_CALCULATION} if stated else {}
    )
    calc_id = attributes.get("calcId", "")
    if not calc_id.isdecimal() or int(calc_id) < _CALC_ID:
        attributes["calcId"] = str(_CALC_ID)
    if stated:
        edit = markup.retagging(stated, attributes)
    else:
        end = max(each.end for each in root.children if each.name in _BEFORE_CALC_PR)
        edit = markup.Edit(end, end, markup.written(f"{root.prefix}calcPr", attributes))
    package.patch(package.workbook, root, [edit])
