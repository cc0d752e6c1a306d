"""`--values`: what else must change when our formulas give way to their results."""

import re

from xldice.books.xlsx import markup
from xldice.books.xlsx.reading import link_id
from xldice.books.xlsx.storing import ComputedWorkbook
from xldice.errors import DiceError
from xldice.formulas import references, syntax
from xldice.formulas.addresses import Area, address
from xldice.formulas.book import CannotCompute, Form, Sheet


class Replacement:
    def __init__(self, computed: ComputedWorkbook, *, active: bool) -> None:
        self.computed, self.active, outcomes = computed, active, computed.outcomes
        self.formulas = {
            each for each in computed.formulas if active and outcomes[each].ours and not outcomes[each].failure
        }
        self._spills = {
            (each.sheet, each.area.corner): computed.area(each)
            for each in self.formulas
            if each.form is not Form.ORDINARY
        }

    def without_spill_references(self, formula: str, sheet: Sheet | None) -> str:
        """`B2#` is #REF! once B2 holds a value, so it becomes the range that the spill filled."""
        if not self._spills:
            return formula
        return syntax.with_spills_as(formula, lambda first: self._range(first, sheet or self.computed.book.sheets[0]))

    def _range(self, first: str, sheet: Sheet) -> str | None:
        try:
            target = references.resolve(self.computed.book, first, sheet, (1, 1))
        except (DiceError, CannotCompute):
            return None
        if isinstance(target, references.Name):
            return self._range(target.formula, sheet) if "$" in target.formula else None
        area: Area | None = self._spills.get((target[0][0], target[0][1].corner)) if target else None
        if area is None:
            return None
        corners = [re.sub(r"([A-Z]+)", r"$\1$", address(corner)) for corner in (area[:2], area[2:])]
        return "".join(first.rpartition("!")[:2]) + ":".join(corners)

    def drop_link_to_add_in(self) -> None:
        """Or Excel would still ask the reader about a link to the add-in.

        Formulas name a link by its position, so only the last can go.
        """
        package = self.computed.package
        root = package.xml(package.workbook)
        links = root.all("externalReferences", "externalReference")
        mark = f"[{len(links)}]"
        if not links or not any(mark in formula.text for formula in self.formulas):
            return
        if any(mark.encode() in data for name, data in package.parts.items() if name.endswith((".xml", ".vml"))):
            return
        if link := package.links(package.workbook).get(link_id(links[-1])):
            gone = links[-1] if len(links) > 1 else root.all("externalReferences")[0]
            package.patch(package.workbook, root, [markup.replacing(gone, "")])
            package.remove(link.target)
