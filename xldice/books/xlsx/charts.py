"""The copy of its data that a chart keeps, which is what previews and Protected View draw."""

from collections.abc import Iterator, Mapping

from xldice.books.xlsx import markup
from xldice.books.xlsx.cells import spelled
from xldice.books.xlsx.markup import Edit, Element, written
from xldice.books.xlsx.package import Package
from xldice.errors import DiceError
from xldice.formulas.addresses import Area
from xldice.formulas.book import Form, Formula, Outcome, Sheet, Value


class Chart:
    def __init__(self, package: Package, part: str, sheet: Sheet) -> None:
        self.package, self.part, self.root = package, part, package.xml(part)
        self.sources = {
            Formula(sheet, Area.at((1, 1)), source.text.removeprefix("="), Form.QUESTION): (holder, reference, source)
            for holder in self.root.descendants()
            for reference in holder.all("numRef") + holder.all("strRef")
            for source in reference.all("f")
        }

    def store(self, outcomes: Mapping[Formula, Outcome]) -> None:
        self.package.patch(self.part, self.root, self._edits(outcomes))

    def _edits(self, outcomes: Mapping[Formula, Outcome]) -> Iterator[Edit]:
        for formula, (holder, reference, source) in self.sources.items():
            outcome = outcomes[formula]
            if not outcome.failure and 1 in outcome.whole:
                points = [cell for row in outcome.rows for cell in row]
                yield markup.replacing(reference, _with_cache(holder, reference, source, points))


def charts_of(package: Package, sheets: Mapping[str, Sheet]) -> list[Chart]:
    """`sheets` are by the name of their part."""
    found = {
        chart: sheet
        for part, sheet in sheets.items()
        for drawing in package.linked(part, "drawing")
        for chart in package.linked(drawing, "chart")
    }
    return [Chart(package, part, sheet) for part, sheet in found.items()]


def _with_cache(holder: Element, reference: Element, source: Element, points: list[Value]) -> str:
    # openpyxl declares all categories as numbers, and a cache of numbers cannot hold their labels.
    has_labels = holder.name in ("cat", "xVal") and any(isinstance(point, str) and point for point in points)
    kind = "str" if reference.name == "strRef" or has_labels else "num"
    prefix, cache = reference.prefix, []
    if kind == "num":
        codes = [code.xml for code in reference.all("numCache", "formatCode")]
        cache = codes or [written(f"{prefix}formatCode", {}, "General")]
    cache.append(written(f"{prefix}ptCount", {"val": str(len(points))}))
    for index, point in enumerate(points):
        if point is not None and not isinstance(point, DiceError) and (kind == "str" or isinstance(point, float)):
            text = str(point).upper() if isinstance(point, bool) else spelled(point)
            cache.append(written(f"{prefix}pt", {"idx": str(index)}, written(f"{prefix}v", {}, text)))
    inside = [source.xml, written(f"{prefix}{kind}Cache", {}, "".join(cache))]
    inside += [extension.xml for extension in reference.all("extLst")]
    return written(f"{prefix}{kind}Ref", reference.attributes, "".join(inside))
