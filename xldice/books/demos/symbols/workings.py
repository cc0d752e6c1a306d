"""The sheet that turns typed cells into rolls, and the formulas that all three tasks use."""

from collections.abc import Mapping, Sequence

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.formulas import refusal
from xldice.books.demos.page import Page

_WORKING = style.CODE.but(wrap=True)
_LINE_POINTS = 12.5
REASON = style.WARNING.but(size=9, wrap=True, top=True)


class Workings:
    """Rows of a label and a formula, each added under the last."""

    def __init__(self, book: Workbook) -> None:
        subtitle = "The other sheets' cells, put together as rolls. There is nothing to change here."
        self.page = Page(book, "Workings", "Workings", subtitle, [30, 135])
        self.page.sheet.sheet_properties.tabColor = style.FAINT
        self._row = 3

    def heading(self, text: str) -> None:
        self._row += 2
        self.page.heading(f"B{self._row}:C{self._row}", text)

    def array(self, labels: str | Sequence[str], formula: str, name: str = "", lines: int = 1) -> str:
        """One array formula, with a cell for each label and room for so many lines. Gives `name`, or the address."""
        top = self._row + 1
        for label in [labels] if isinstance(labels, str) else labels:
            self._row += 1
            self.page.text(f"B{self._row}", label)
            self.page.height(self._row, 4 + _LINE_POINTS * lines)
        at = f"C{top}" if top == self._row else f"C{top}:C{self._row}"
        self.page.array(at, f"={formula}", _WORKING)
        if name:
            self.page.name(at, name)
        return name or self.page.ref(at)

    def column(self, label: str, formulas: Sequence[str], lines: int = 1) -> str:
        """A numbered row for each formula. Gives their address."""
        top = self._row + 1
        for row, formula in zip(numbered(label, len(formulas)), formulas, strict=True):
            self.array(row, formula, lines=lines)
        return self.page.ref(f"C{top}:C{self._row}")

    def rules(self, name: str, rolls: Mapping[str, str]) -> None:
        """A rule table called `name`, whose rolls are the results of formulas."""
        top = self._row + 1
        for rule, formula in rolls.items():
            self.array(rule, formula, lines=4)
        self.page.name(f"B{top}:C{self._row}", name)

    def unread_symbols(self, die: str, rules: str) -> str:
        """A cell that lists the symbols of a die which no roll in a rule table mentions."""
        words = joined(" ", f"INDEX({rules},0,2)")
        # In two steps, since old Excel nests few functions.
        for marks in (".,;:()'{}", "+-*/<>=#_"):
            for mark in marks:
                words = f'SUBSTITUTE({words},"{mark}"," ")'
            words = self.array("The words of the rules", words, lines=2)
        symbols = f'INDEX(DICE_JOINT({die}),1,0)&""'
        wanted = f'" "&LOWER(SUBSTITUTE(SUBSTITUTE({symbols},"_"," "),"-"," "))&" "'
        # The last heading of DICE_JOINT is "chance", and a face that is called blank needs no rule.
        listed = joined(", ", f'IF(ISNUMBER(FIND({wanted}," chance blank "&LOWER({words})&" ")),"",{symbols})')
        return self.array("Symbols in no rule", f'IFERROR({listed},"")')


def numbered(label: str, last: int) -> list[str]:
    return [f"{label} {number}" for number in range(1, last + 1)]


def face(cells: str) -> str:
    """What is typed, as a face in the notation: a number, a label, or "" for an empty cell.

    A decimal comma would start another face, and an apostrophe would end the label.
    """
    text = f"TRIM({cells})"
    # VALUE also reads dates, so a number is text that reads back as it was typed.
    unsigned = f'IF(LEFT({text},1)="+",MID({text},2,99),{text})'
    label = f"""\"'"&SUBSTITUTE({text},"'","")&"'\""""
    return f'IF({text}="","",IF(IFERROR(VALUE({text}),"x")&""={unsigned},SUBSTITUTE({unsigned},",","."),{label}))'


def count(cells: str) -> str:
    """A whole number, even one that is typed as text. An empty cell gives 0, and anything else -1."""
    text = f"TRIM({cells})"
    return f'IF({text}="",0,IF(IFERROR(INT(ABS(VALUE({text}))),-1)&""={text},VALUE({text}),-1))'


def joined(separator: str, texts: str) -> str:
    return f'_xlfn.TEXTJOIN("{separator}",TRUE,{texts})'


def reason(arguments: str, advice: str) -> str:
    """As `refusal`, where `advice` is followed by a pointer to DICE_WHY."""
    return refusal(arguments, f"{advice} =DICE_WHY() in a free cell says more.")


def message(page: Page, at: str, formula: str, look: style.Look = REASON) -> None:
    """Text that wraps over several cells. Merged cells cannot hold an array, so the formula must need none."""
    page.formula(at, f"={formula}", look)
    page.merge(at)
