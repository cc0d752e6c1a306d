"""One sheet of a demo: its banner, its inputs and its formulas."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from textwrap import wrap
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import ColorScale, FormatObject
from openpyxl.formatting.rule import Rule as Format
from openpyxl.styles import Color, Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import BUILTIN_FORMATS_REVERSE, NumberFormat
from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname, rows_from_range
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from xldice import limits
from xldice.books.demos import style
from xldice.books.demos.formulas import first_that_holds
from xldice.books.demos.style import Look
from xldice.books.finish import Spill, put_text
from xldice.catalogue import FUNCTIONS

AUTHOR = "xldice"
ROW_POINTS = 16.5
_MARGIN = 1.5
_NAME_HELP = (
    "Seeing #NAME? Install xldice, restart, and in Excel press Formulas > Re-enter Formulas."
    " For the reason behind any other error, type =DICE_WHY() in a free cell."
)
# Room for that line.
_LEAST_WIDTH = 138
_OUR_CALL = re.compile(rf"\b({'|'.join(FUNCTIONS)})\(")
# A conditional format names its number format by an id. Ours are past those that openpyxl gives to cells.
_FORMAT_IDS = {**BUILTIN_FORMATS_REVERSE, style.CHANCE: 300, style.ROUGH_CHANCE: 301}

Content = str | float | None


class Rule(NamedTuple):
    name: str
    roll: str
    meaning: str


def new_book(title: str) -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.title, book.properties.creator = title, AUTHOR
    return book


def whole_numbers(count: int, separator: str) -> str:
    """From 1, as an array constant: a column with ";" and a row with a comma."""
    return f"{{{separator.join(map(str, range(1, count + 1)))}}}"


def _corner(at: str) -> str:
    return at.partition(":")[0]


class Page:
    """Column A is a margin, so `widths` start at B. Rows 1 to 3 are the banner, and row 4 is for cautions.

    `at` is a cell or a range. All of a range takes the look, and its first cell the content.
    """

    def __init__(self, book: Workbook, name: str, title: str, subtitle: str, widths: Sequence[float]) -> None:
        self.book = book
        self._styles: dict[Look, Any] = {}
        if sum(widths) < _LEAST_WIDTH:
            widths = [*widths, _LEAST_WIDTH - sum(widths)]
        self.sheet: Worksheet = book.create_sheet(name)
        sheet, last = self.sheet, get_column_letter(len(widths) + 1)
        sheet.sheet_view.showGridLines = False
        sheet.sheet_format.defaultRowHeight, sheet.sheet_format.customHeight = ROW_POINTS, True
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        for column, width in enumerate([_MARGIN, *widths], 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
        self.paint(f"A1:{last}2", style.TITLE)
        self.text("B1", title, style.TITLE)
        self.text("B2", subtitle, style.SUBTITLE)
        self.text("B3", _NAME_HELP, style.NOTE)
        for row, points in {1: 30, 2: 20, 4: 6}.items():
            self.height(row, points)

    def ref(self, at: str) -> str:
        """The absolute address with the sheet's name, as another sheet or a chart needs it."""
        return f"{quote_sheetname(self.sheet.title)}!{absolute_coordinate(at)}"

    def name(self, at: str, name: str) -> None:
        self.book.defined_names[name] = DefinedName(name, attr_text=self.ref(at))

    def height(self, row: int, points: float) -> None:
        self.sheet.row_dimensions[row].height = points

    def fix_heights(self, rows: range) -> None:
        """Calc refits a row with no height of its own when it is typed in, and a chart then covers the row below."""
        for row in rows:
            self.height(row, ROW_POINTS)

    def cells(self, at: str) -> list[Cell]:
        return [self.sheet[address] for row in rows_from_range(at) for address in row]

    def paint(self, at: str, look: Look) -> None:
        """Gives cells a look."""
        # openpyxl is slow to look up a style, so each look is applied once and then copied.
        if look not in self._styles:
            sample: Any = Cell(self.sheet, 1, 1)
            look.apply(sample)
            self._styles[look] = sample._style
        for cell in self.cells(at):
            cell._style = copy(self._styles[look])  # type: ignore[attr-defined]

    def freeze(self, at: str) -> None:
        self.sheet.freeze_panes = at

    def merge(self, at: str) -> None:
        self.sheet.merge_cells(at)

    def text(self, at: str, content: Content, look: Look = style.LABEL) -> None:
        """Text, even if it looks like a formula, or a number."""
        self.paint(at, look)
        if isinstance(content, str):
            put_text(self.sheet[_corner(at)], content)
        else:
            self.sheet[_corner(at)] = content

    def texts(self, at: str, contents: Sequence[Content], look: Look = style.LABEL) -> None:
        """A `text` for each cell, row by row."""
        self.paint(at, look)
        for cell, content in zip(self.cells(at), contents, strict=False):
            self.text(cell.coordinate, content, look)

    def heading(self, at: str, text: str) -> None:
        self.text(at, text, style.HEADING)

    def headers(self, at: str, texts: Sequence[Content], *, left: int = 1) -> None:
        """A row of column headers. The first `left` of them stand over text, and the rest over numbers."""
        self.texts(at, texts, style.HEADER)
        for cell in self.cells(at)[:left]:
            self.paint(cell.coordinate, style.ROW_HEADER)

    def long_text(self, at: str, formula: str, look: Look = style.PARAGRAPH) -> None:
        """Text wrapped over merged cells. It is an ordinary formula, since they cannot hold an array."""
        self.paint(at, look.but(wrap=True, top=True))
        self.sheet[_corner(at)] = formula
        self.height(self.sheet[_corner(at)].row, ROW_POINTS)
        self.merge(at)

    def formula(self, at: str, formula: str, look: Look = style.FIGURE) -> None:
        """An ordinary formula, or a `spill` if it calls one of our functions."""
        if _OUR_CALL.search(formula):
            self.spill(at, formula, look)
        else:
            self.paint(at, look)
            self.sheet[_corner(at)] = formula

    def spill(self, at: str, formula: str, look: Look = style.FIGURE) -> None:
        """A dynamic array formula, which takes as many cells as its result needs."""
        self.paint(at, look)
        self.sheet[_corner(at)] = Spill(formula)

    def array(self, at: str, formula: str, look: Look = style.FIGURE) -> None:
        """An array formula over just these cells. Calc would not let a spill that was once one blank grow back."""
        self.paint(at, look)
        self.sheet[_corner(at)] = ArrayFormula(at, formula)

    def fraction(self, at: str, arguments: str, room: int, look: Look = style.LABEL, *, unless: str) -> None:
        """DICE_FRACTION, if it has at most `room` characters, or a blank while the formula `unless` holds."""
        # Cut short, it would read as another fraction.
        call = f"DICE_FRACTION({arguments})"
        self.formula(at, f'=IF({unless},"",IF(LEN({call})>{room},"too long to show",{call}))', look)

    def cautions(self, arguments: str, names: str = "") -> None:
        """Shows what DICE_CHECK finds, just above the inputs. `names` is a range that says which roll each is about."""
        # Calc 7.4 misplaces the rest of an array when it joins text to an error value in it.
        check = f'IFERROR(DICE_CHECK({arguments}),"ok")'
        shown = f'{names}&". "&{check}' if names else check
        self.array("B4", f'=_xlfn.TEXTJOIN(" ",TRUE,IF(LEFT({check},2)="ok","",{shown}))', style.CAUTION)
        self.height(4, 14)

    def required(self, at: str, labels: Mapping[str, str]) -> str:
        """A red line that asks for the first input that is blank, from each one's name or address to its label.

        Gives a formula, for any sheet, that holds while one is.
        """
        asks = {f'TRIM({cell})=""': f'"Type a number for {label}."' for cell, label in labels.items()}
        self.formula(at, f"={first_that_holds(asks)}", style.WARNING)
        return f'{self.ref(at)}<>""'

    def answer(self, columns: str, row: int, formula: str, number: str, caption: str) -> None:
        """A large figure in two rows, over its caption. Merged cells cannot hold an array, so it quotes a cell."""
        left, _, right = columns.partition(":")
        figure, under = f"{left}{row}:{right}{row + 1}", f"{left}{row + 2}:{right}{row + 2}"
        self.formula(figure, formula, style.ANSWER.but(number=number))
        (self.formula if caption.startswith("=") else self.text)(under, caption, style.CAPTION)
        self.height(row, ROW_POINTS + 6)
        self.merge(figure)
        self.merge(under)

    def whole_input(
        self, at: str, values: Sequence[Content], least: int | str, most: int | str, name: str = "", hint: str = ""
    ) -> None:
        """Bounds that are formulas need a `hint` that says them in words."""
        rule = DataValidation("whole", str(least), str(most), operator="between")
        hint = hint or f"Type a whole number from {least:,} to {most:,}."
        self._input(at, values, style.INPUT.but(number=style.WHOLE, shrink=True), rule, hint, name)

    def amount_input(self, at: str, values: Sequence[Content], least: float, most: int, name: str = "") -> None:
        rule = DataValidation("decimal", str(least), str(most), operator="between")
        self._input(at, values, style.INPUT.but(shrink=True), rule, f"Type a number from {least:,} to {most:,}.", name)

    def text_input(self, at: str, values: Sequence[Content], name: str = "", look: Look = style.INPUT) -> None:
        """Formatted as Text, or a roll such as 1-6 would become a date and =d20+5 a formula."""
        rule = DataValidation("textLength", str(limits.NOTATION_LENGTH), operator="lessThanOrEqual")
        hint = f"Type at most {limits.NOTATION_LENGTH:,} characters."
        self._input(at, values, look.but(number=style.TEXT, align="left"), rule, hint, name)

    def list_input(self, at: str, values: Sequence[Content], choices: Sequence[str] | str, name: str = "") -> None:
        """A drop-down of some words, or of the cells of a range."""
        source = choices if isinstance(choices, str) else f'"{",".join(choices)}"'
        look = style.INPUT.but(number=style.TEXT, align="left", shrink=True)
        self._input(at, values, look, DataValidation("list", source), "Pick one from the list.", name)

    def rule_table(self, columns: str, row: int, rules: Sequence[Rule], name: str, spare: int = 3) -> int:
        """A header in `row`, the rules under it, and `spare` blank rows. Gives the last row.

        `columns` are three neighbours such as "B:D": the name, the roll and its meaning. `name` covers the first two.
        """
        left, middle, right = (cell.column_letter for cell in self.cells(columns.replace(":", f"{row}:") + str(row)))
        top, bottom, wrapped = row + 1, row + len(rules) + spare, style.INPUT.but(size=10, wrap=True)
        self.headers(f"{left}{row}:{right}{row}", ["Rule", "Roll", "Meaning"], left=3)
        self.text_input(f"{left}{top}:{left}{bottom}", [rule.name for rule in rules], look=wrapped.but(bold=True))
        self.text_input(f"{middle}{top}:{middle}{bottom}", [rule.roll for rule in rules], look=wrapped)
        self.texts(
            f"{right}{top}:{right}{bottom}", [rule.meaning for rule in rules], style.CODE.but(wrap=True, indent=1)
        )
        self.name(f"{left}{top}:{middle}{bottom}", name)
        widths = [self.sheet.column_dimensions[letter].width for letter in (left, middle, right)]
        for place, rule in enumerate(rules, top):
            lines = max(len(wrap(text, int(width))) for text, width in zip(rule, widths, strict=True))
            self.height(place, max(ROW_POINTS + 2, 13 * lines + 4))
        return bottom

    def _input(
        self, at: str, values: Sequence[Content], look: Look, rule: DataValidation, hint: str, name: str
    ) -> None:
        self.texts(at, values, look)
        rule.allow_blank = rule.showErrorMessage = True
        rule.errorTitle, rule.error = "That does not fit here", hint
        rule.add(at)
        self.sheet.add_data_validation(rule)
        if name:
            self.name(at, name)

    def colour_if(self, at: str, condition: str, colour: str) -> None:
        """Colours text where `condition`, written for the first cell, holds. In Calc it cannot call our functions."""
        self.sheet.conditional_formatting.add(
            at, Format("expression", formula=[condition], dxf=DifferentialStyle(Font(color=colour)))
        )

    def hide_errors(self, at: str) -> None:
        """For a table whose fault is told in words beside it."""
        self.colour_if(at, f"ISERROR({_corner(at)})", style.WHITE)

    def number_if(self, at: str, condition: str, number: str) -> None:
        """As `colour_if`, for a number format."""
        shown = DifferentialStyle(numFmt=NumberFormat(_FORMAT_IDS[number], number))
        self.sheet.conditional_formatting.add(at, Format("expression", formula=[condition], dxf=shown))

    def verdicts(self, at: str, good: str) -> None:
        """Green where a cell starts with `good`, and otherwise red."""
        starts = f'LEFT({_corner(at)},{len(good)})="{good}"'
        self.colour_if(at, starts, style.GREEN)
        self.colour_if(at, f"NOT({starts})", style.RED)

    def shade(self, at: str, look: Look) -> None:
        """Colours numbers from white at 0 to blue at the greatest of them."""
        self.paint(at, look)
        scale = ColorScale([FormatObject("num", 0), FormatObject("max")], [Color(each) for each in style.HEAT[1:]])
        self.sheet.conditional_formatting.add(at, Format("colorScale", colorScale=scale))

    def heat(self, at: str) -> None:
        """Colours chances on a fixed scale, so that a colour keeps its meaning as the inputs change."""
        self.paint(at, style.figure(style.ROUGH_CHANCE))
        stops = [FormatObject("num", chance) for chance in (0, 0.5, 1)]
        scale = ColorScale(stops, [Color(colour) for colour in style.HEAT])
        self.sheet.conditional_formatting.add(at, Format("colorScale", colorScale=scale))
        self.plain_ends(at)

    def plain_ends(self, at: str) -> None:
        """What is impossible or certain reads as 0% or 100%, where the number format has no room for two more cases."""
        self.number_if(at, f"OR({_corner(at)}=0,{_corner(at)}=1)", "0%")
