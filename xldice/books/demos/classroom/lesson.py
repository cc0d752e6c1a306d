"""What every lesson has: two headlines, settings, a seed, rules, things to try, and its working below the screen."""

from collections.abc import Sequence
from typing import NamedTuple

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.formulas import first_that_holds, refusal
from xldice.books.demos.page import Page, Rule

CHART = "F5:M23"
WORKING = 34
"""The first row that is neither projected nor printed."""
SEED = f"$C${WORKING + 1}"
NUMBER = "#,##0.000"
_NO_ANSWER = '"-"'
_SETTINGS = 10
_NO_NUMBER = "These rules give no number, or are too big to work out. Type =DICE_WHY() in a free cell to read why."


class Setting(NamedTuple):
    label: str
    """Rules know the setting by this name."""
    value: int
    least: int
    most: int
    meaning: str


class Lesson(Page):
    """Settings start at C10, and `gap` rows are left free between them and the rules.

    `rules` is the arguments that hand a roll the settings and the rule table. `setting` gives, by label, the cell
    that formulas must read: it is an error while the yellow cell holds no whole number within its bounds.
    """

    def __init__(
        self,
        book: Workbook,
        name: str,
        question: str,
        settings: Sequence[Setting],
        rules: Sequence[Rule],
        right: Sequence[float] = (11,) * 8,
        gap: int = 1,
    ) -> None:
        super().__init__(book, name, name, question, [17, 31, 42, 2, *right])
        self.sheet.page_setup.fitToHeight = 1
        self.sheet.print_area = f"A1:{self.sheet.cell(WORKING - 2, 5 + len(right)).coordinate}"
        self.headers("B9:D9", ["Setting", "Value", "Meaning"], left=3)
        meaning = style.CODE.but(indent=1)
        for row, setting in enumerate(settings, _SETTINGS):
            self.text(f"B{row}", setting.label)
            self.whole_input(f"C{row}", [setting.value], setting.least, setting.most)
            self.paint(f"C{row}", style.INPUT.but(number=style.WHOLE, align="left"))
            self.text(f"D{row}", setting.meaning, meaning)
        seed = _SETTINGS + len(settings)
        self.text(f"B{seed}", "Seed")
        self.text_input(f"C{seed}", ["class"])
        self.text(f"D{seed}", "Any word or number. Another seed rolls again.", meaning)
        table = f"{name.replace(' ', '_')}_rules"
        self._last_rule = self.rule_table("B:D", seed + gap + 1, rules, table, spare=2)
        self.heading(f"B{WORKING}:D{WORKING}", "The working: there is nothing to change below here")
        self._worked = WORKING
        # With no seed, each formula would roll its own trials, and the chart would disagree with the headline.
        self.work("seed", f'IF(C{seed}="","blank",C{seed})', "The seed in use")
        self.setting: dict[str, str] = {}
        self._unfit: list[tuple[str, str]] = []
        for row, (label, _, least, most, _) in enumerate(settings, _SETTINGS):
            # A pasted value gets past the cell's validation, and so does a cleared one.
            typed = f'VALUE(C{row}&"")'
            fits = f"AND({typed}=INT({typed}),{typed}>={least},{typed}<={most})"
            self.setting[label] = cell = self.work(label, f"IF({fits},{typed},NA())", "The setting, if it fits")
            self._unfit.append((f"ISERROR({cell})", f'"{label} must be a whole number from {least:,} to {most:,}."'))
        self.rules = f"$B${WORKING + 2}:$C${self._worked},{table}"

    def work(self, label: str, formula: str, meaning: str) -> str:
        """Adds a row to the working, and gives the cell of its value."""
        self._worked += 1
        row = self._worked
        self.text(f"B{row}", label)
        self.array(f"C{row}", f"={formula}")
        self.text(f"D{row}", meaning, style.CODE.but(indent=1))
        self.colour_if(f"C{row}", f"ISERROR(C{row})", style.FAINT)
        return f"$C${row}"

    def headlines(self, number: str, *answers: tuple[str, str]) -> None:
        """Two of them, each a formula and its caption."""
        for columns, (formula, caption) in zip(("B:C", "D:D"), answers, strict=True):
            self.answer(columns, 5, f"=IFERROR({formula},{_NO_ANSWER})", number, caption)

    def refusals(self, arguments: str, needed: str, *special: tuple[str, str]) -> None:
        """Shows the cautions for a roll and its values, and says in red why any cell of `needed` is an error.

        `special` are conditions, each with a formula for the words to show. The first that holds is shown.
        """
        self.cautions(arguments)
        faults = {f"IFERROR({condition},FALSE)": words for condition, words in [*self._unfit, *special]}
        formula = first_that_holds(faults | {f"ISERROR(SUM({needed}))": refusal(arguments, _NO_NUMBER)})
        cell = self.work("refusal", formula, "Shown in red under the headlines")
        self.paint(cell.replace("$", ""), style.CODE.but(shrink=True))
        self.formula("B8:D8", f"={cell}", style.WARNING.but(wrap=True, size=9))
        self.merge("B8:D8")
        self.height(8, 27)

    def keep_small(self, at: str) -> None:
        """A number that is tiny but real must not read as 0.000."""
        size = f"ABS({at.partition(':')[0]})"
        self.number_if(at, f"AND({size}>1E-12,{size}<0.0005)", "0.00E+00")

    def things_to_try(self, *things: str) -> None:
        """Two rows each, under the rules."""
        row = self._last_rule + 2
        self.heading(f"B{row}:D{row}", "Things to try")
        for place, thing in enumerate(things):
            at = f"B{row + 1 + 2 * place}:D{row + 2 + 2 * place}"
            self.text(at, thing, style.PLAIN.but(wrap=True, top=True))
            self.merge(at)

    def beside(self, headers: Sequence[str], *rows: tuple[str, str, Sequence[str]]) -> None:
        """The table under the chart, from row 26. A row is a label, a number format and a formula for each header."""
        self.headers("F25:M25", [None] * (8 - len(headers)) + [*headers], left=0)
        for row, (label, number, formulas) in enumerate(rows, 26):
            self.text(f"F{row}:M{row}", label)
            for column, formula in zip("IJKLM"[-len(headers) :], formulas, strict=True):
                self.array(f"{column}{row}", f"=IFERROR({formula},{_NO_ANSWER})", style.figure(number).but(shrink=True))

    def column(self, letter: str, rows: int, header: str, formula: str, number: str = NUMBER) -> str:
        """Adds a column to the working, and gives its range. `{row}` in the formula makes it one for each row."""
        top, look = WORKING + 1, style.figure(number).but(shrink=True)
        at = f"{letter}{top}:{letter}{WORKING + rows}"
        self.text(f"{letter}{WORKING}", header, style.HEADER.but(shrink=True))
        if "{row}" in formula:
            for row in range(top, top + rows):
                self.array(f"{letter}{row}", "=" + formula.replace("{row}", str(row)), look)
        else:
            self.array(at, f"={formula}", look)
        self.colour_if(at, f"ISERROR({letter}{top})", style.FAINT)
        return at

    def counted(self, letter: str, rows: int, header: str) -> str:
        """Adds a column of 1, 2, 3 and so on to the working, and gives its range."""
        at = f"{letter}{WORKING + 1}:{letter}{WORKING + rows}"
        self.text(f"{letter}{WORKING}", header, style.HEADER)
        self.texts(at, range(1, rows + 1), style.figure(style.WHOLE))
        return at
