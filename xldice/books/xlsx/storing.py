"""The last pass over a workbook, which `finish` and `recalc` share: compute every formula and store what it gives."""

from collections.abc import Callable, Collection, Iterator
from xml.sax.saxutils import escape

from xldice.books.xlsx import cells, markup
from xldice.books.xlsx.cells import Content
from xldice.books.xlsx.charts import charts_of
from xldice.books.xlsx.markup import Element
from xldice.books.xlsx.package import Package
from xldice.books.xlsx.reading import Reader, SheetPart, link_id
from xldice.formulas import calculate
from xldice.formulas.addresses import Area, Place
from xldice.formulas.book import Form, Formula, Sheet

Rewrite = Callable[[str, Sheet | None], str]
"""From a formula's text and the sheet that it belongs to, if any, to the text to store."""


class ComputedWorkbook:
    def __init__(self, reader: Reader, *, repeatable: bool = False) -> None:
        self.reader, self.package, self.book = reader, reader.package, reader.book
        self.formulas = list(self.book.formulas)
        """Those in cells."""
        links, entries = self.package.links(self.package.workbook), reader.root.all("sheets", "sheet")
        sheets = zip(map(link_id, entries), self.book.sheets, strict=True)
        self._charts = charts_of(self.package, {links[key].target: sheet for key, sheet in sheets if key in links})
        self.book.formulas += [source for chart in self._charts for source in chart.sources]
        self.outcomes = calculate(self.book, repeatable=repeatable)

    def area(self, formula: Formula) -> Area:
        """The cells that the formula now fills."""
        rows = self.outcomes[formula].rows
        return Area.at(formula.area.corner, len(rows), len(rows[0]))

    def store(self, *, as_values: Collection[Formula] = (), rewrite: Rewrite = lambda text, _: text) -> Package:
        for sheet, part in self.reader.parts.items():
            contents = self._contents(part, as_values, rewrite)
            edits = [*cells.edits(part, contents)] if contents else []
            self.package.patch(part.name, part.root, [*edits, *_rewritten(rules_of(part), sheet, rewrite)])
        names = self.reader.root.all("definedNames", "definedName")
        self.package.patch(self.package.workbook, self.reader.root, _rewritten(names, None, rewrite))
        for chart in self._charts:
            chart.store(self.outcomes)
        # Excel repairs a file whose calculation order lists a cell that has no formula, and rebuilds one that is gone.
        if as_values or any(self.area(formula) != formula.area for formula in self.formulas):
            for order in self.package.linked(self.package.workbook, "calcChain"):
                self.package.remove(order)
        return self.package

    def _contents(self, part: SheetPart, as_values: Collection[Formula], rewrite: Rewrite) -> dict[Place, Content]:
        formulas = part.formulas.values()
        texts = {formula: rewrite(formula.text, formula.sheet) for formula in formulas}
        elements = {formula: part.cells[formula.area.corner].all("f")[0] for formula in formulas}
        # A shared formula lives in its first cell, so a change to one of its cells gives each its own text.
        unshared = {elements[each].get("si") for each in formulas if each in as_values or texts[each] != each.text}
        # A spill that shrank leaves empty cells, which another may now fill.
        contents = {
            place: Content(None) for each in formulas if self.area(each) != each.area for place in each.area.places()
        }
        for formula in formulas:
            outcome, element, area = self.outcomes[formula], elements[formula], self.area(formula)
            attributes = dict(element.attributes)
            if attributes.get("t") == "shared" and element.get("si") in unshared:
                attributes = {name: text for name, text in attributes.items() if name not in ("t", "si", "ref")}
            if area != formula.area:
                attributes["ref"] = str(area)
            if outcome.failure and outcome.rows != formula.stored:
                # Asks the spreadsheet program to compute this cell, or our #N/A could outstay its cause.
                attributes["ca"] = "1"
            untouched = attributes == element.attributes and texts[formula] == formula.text
            if outcome.failure and untouched:
                continue
            values = (cell for row in outcome.rows for cell in row)
            for place, value in zip(area.places(), values, strict=True):
                contents[place] = Content(value, computed=formula not in as_values)
            if formula not in as_values:
                first, text = contents[area.corner], markup.encoded(texts[formula])
                first.formula = element.xml if untouched else markup.written(element.tag, attributes, text)
                first.spill_mark = part.cells[area.corner].get("cm", "1") if formula.form is Form.SPILL else ""
        return contents


def rules_of(part: SheetPart) -> list[Element]:
    """The formulas of a sheet's conditional formats and validations."""
    inner = (each for child in part.root.children if child.name != "sheetData" for each in child.descendants())
    return [each for each in inner if each.name in ("formula", "formula1", "formula2", "f") and not each.children]


def _rewritten(formulas: list[Element], sheet: Sheet | None, rewrite: Rewrite) -> Iterator[markup.Edit]:
    for element in formulas:
        if (text := rewrite(element.text, sheet)) != element.text:
            yield markup.replacing(element, markup.written(element.tag, element.attributes, escape(text)))
