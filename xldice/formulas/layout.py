"""Which formula fills which cells, and how a result is fitted to them or spills."""

from collections import defaultdict

from xldice.errors import DiceError
from xldice.formulas.addresses import WHOLE_SHEET, Area, Place, address
from xldice.formulas.book import Book, Form, Formula, Outcome, Rows, Sheet, Value
from xldice.formulas.operands import stretched


class Layout:
    """The constant or formula in each cell, from which a spill can tell whether it has room."""

    def __init__(self, book: Book) -> None:
        self.constants: dict[Sheet, dict[Place, Value]] = {sheet: dict(sheet.cells) for sheet in book.sheets}
        self._owners: dict[Sheet, dict[Place, Formula]] = defaultdict(dict)
        self._areas: dict[Formula, Area] = {}
        self._blocked: set[Formula] = set()
        self._closed = {sheet: [("the merged cells", area) for area in sheet.merged] for sheet in book.sheets}
        used = [place for sheet in book.sheets for place in sheet.cells]
        self.extent: Place = max((row for row, _ in used), default=1), max((column for _, column in used), default=1)
        """The last row and column in use on any sheet."""
        for table in book.tables.values():
            self._closed[table.sheet].append(("the table", table.area))
        for formula in book.formulas:
            if formula.form is not Form.QUESTION:
                for place in formula.area.places():
                    self.constants[formula.sheet].pop(place, None)
                self.occupy(formula, formula.area)

    def owner(self, sheet: Sheet, place: Place) -> Formula | None:
        return self._owners[sheet].get(place)

    def filled(self, formula: Formula) -> Area:
        return self._areas.get(formula, formula.area)

    def array_at(self, sheet: Sheet, first: Place) -> Area | None:
        """The cells of the array formula that starts there, unless it is blocked."""
        owner = self.owner(sheet, first)
        starts_here = owner and owner.area.corner == first and owner.form is not Form.ORDINARY
        return self.filled(owner) if owner and starts_here and owner not in self._blocked else None

    def occupy(self, formula: Formula, area: Area) -> None:
        if formula.form is Form.QUESTION or self._areas.get(formula) == area:
            return
        owners = self._owners[formula.sheet]
        for place in self._areas[formula].places() if formula in self._areas else ():
            if owners.get(place) is formula:
                del owners[place]
        owners.update(dict.fromkeys(area.places(), formula))
        self._areas[formula] = area
        self.extent = max(self.extent[0], area.bottom), max(self.extent[1], area.right)

    def place(self, formula: Formula, result: Rows) -> Rows:
        """What the formula's cells hold, given its result."""
        if formula.form is Form.QUESTION:
            return result
        result = [[0.0 if cell is None else cell for cell in row] for row in result]
        if formula.form is not Form.SPILL:
            return stretched(result, formula.area.height, formula.area.width)
        area = Area.at(formula.area.corner, len(result), len(result[0]))
        self._blocked.discard(formula)
        if area.size > 1 and (obstacle := self._obstacle(formula, area)):
            self._blocked.add(formula)
            reason = f"its {area.height:,} by {area.width:,} result runs into {obstacle}"
            result, area = [[DiceError(reason, "#SPILL!")]], Area.at(area.corner)
        self.occupy(formula, area)
        return result

    def misplaced(self, formula: Formula, outcome: Outcome) -> bool:
        """Whether a spill has gained or lost its room since it was placed. Of two, the one there first keeps it."""
        if formula.form is not Form.SPILL or outcome.failure or outcome.whole == (1, 1):
            return False
        return (formula in self._blocked) != bool(self._obstacle(formula, Area.at(formula.area.corner, *outcome.whole)))

    def _obstacle(self, formula: Formula, area: Area) -> str:
        if not WHOLE_SHEET.holds((area.bottom, area.right)):
            return "the edge of the sheet"
        for what, closed in self._closed[formula.sheet]:
            if closed.meets(area):
                return f"{what} {closed}"
        constants, owners = self.constants[formula.sheet], self._owners[formula.sheet]
        taken = (place for place in area.places() if place in constants or owners.get(place, formula) is not formula)
        return next((f"{address(place)}, which is not empty" for place in taken), "")
