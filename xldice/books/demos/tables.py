"""Tables whose length follows the inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from xldice import limits
from xldice.books.demos import style
from xldice.books.demos.page import Page

DISTRIBUTION = [("Outcome", style.GENERAL), *((view, style.CHANCE) for view in ("Exactly", "At least", "At most"))]
"""The columns of DICE_DIST."""
_REFUSED = "xldice refused an input. Type =DICE_WHY() in a free cell to read why."
_CUT = "A table is cut short or out of date: "


@dataclass(frozen=True)
class Table:
    """Where a table's first value is, under its headers. Columns count from A = 1."""

    page: Page
    left: int
    top: int
    warning: str
    """The cell that says when the table is not whole."""

    @property
    def corner(self) -> str:
        return self.page.ref(f"{get_column_letter(self.left)}{self.top}")

    def column(self, number: int) -> str:
        """A whole column of the sheet, where 1 is the table's first. Only text stands above a table."""
        letter = get_column_letter(self.left + number - 1)
        return self.page.ref(f"{letter}:{letter}")


def growing_table(
    page: Page,
    left: int,
    row: int,
    call: str,
    columns: Sequence[tuple[str, str]],
    *,
    counted: int = 2,
    all_numbers: bool = True,
    unused: str = "",
) -> Table:
    """A warning in `row`, headers under it, and then the call's result, with nothing below. Columns count from A = 1.

    `call` is one function of ours and nothing more, since that is all that the Calc extension resizes. Excel before
    2021 resizes nothing, so the warning compares the rows on the sheet with the rows of the result. `columns` are
    header and number format, with no headers if the result brings its own. The rows are counted in the table's
    column number `counted`, which may hold text unless `all_numbers`. The warning is off while
    the formula `unused` holds.
    """
    own_headers = not any(header for header, _ in columns)
    first, last = get_column_letter(left), get_column_letter(left + len(columns) - 1)
    for place, (_, number) in enumerate(columns, left):
        style.PLAIN.but(align="right", number=number, shrink=True).apply(
            page.sheet.column_dimensions[get_column_letter(place)]
        )
    page.headers(f"{first}{row + 1}:{last}{row + 1}", [header or None for header, _ in columns], left=0)
    corner = f"{first}{row + 1 if own_headers else row + 2}"
    page.spill(
        corner, f"={call}", style.HEADER if own_headers else style.PLAIN.but(align="right", number=columns[0][1])
    )
    table = Table(page, left, row + 2, page.ref(f"{first}{row}"))
    # Not the whole column, since Calc warns of a formula that reads text, such as headers, in a long result.
    letter = get_column_letter(left + counted - 1)
    shown = f"{'COUNT' if all_numbers else 'COUNTA'}({letter}{table.top}:{letter}{table.top + limits.RESULT_ROWS})"
    whole = f"ROWS({call})={shown}" + "+1" * own_headers
    if own_headers:
        across = f"{first}{table.top}:{last}{table.top}"
        whole = f"AND({whole},OR(ROWS({call})=1,COLUMNS({call})=SUM(ISNUMBER({across})+ISTEXT({across}))))"
    cut = f'"{_CUT}enter {page.sheet.title}!{corner} again over "&ROWS({call})&" rows."'
    check = f'IF(ISERROR(INDEX({call},1,1)),"{_REFUSED}",IF({whole},"",{cut}))'
    page.formula(f"{first}{row}", f'=IF({unused},"",{check})' if unused else f"={check}", style.WARNING)
    # Calc keeps the size of a table that is refused, and fills it with the error value.
    page.hide_errors(f"{corner}:{last}{limits.RESULT_ROWS}")
    return table
