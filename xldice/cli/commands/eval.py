"""`xldice eval`: one formula, with no spreadsheet."""

from collections.abc import Sequence
from typing import Annotated

import typer

from xldice.errors import CommandError, DiceError

TAKES_A_ROLL = True


def command(
    formula: Annotated[list[str], typer.Argument(help="Such as '=DICE_BEATS(9,4,6,6)'.", metavar="FORMULA")],
) -> None:
    """Compute a spreadsheet formula, with no spreadsheet."""
    from xldice.formulas.book import CannotCompute
    from xldice.formulas.calculation import outcome_of
    from xldice.formulas.prompt import tidied

    try:
        outcome = outcome_of(tidied(" ".join(formula)))
    except CannotCompute as failure:
        raise CommandError(f"cannot compute this formula: {failure}") from None
    try:
        _print(outcome.rows)
    finally:
        for caution in outcome.cautions:
            typer.echo(f"Caution: {caution}", err=True)


def _print(rows: Sequence[Sequence[object]]) -> None:
    """Prints a value or a table, with the reason for each error value in it. A lone error value is raised."""
    if len(rows) == len(rows[0]) == 1:
        if isinstance(rows[0][0], DiceError):
            raise rows[0][0]
        typer.echo(_shown(rows[0][0], 15))
        return
    columns = [_aligned(column) for column in zip(*rows, strict=True)]
    typer.echo("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))
    reasons: dict[str, str] = {}
    for down, row in enumerate(rows, 1):
        for across, cell in enumerate(row, 1):
            if isinstance(cell, DiceError):
                reasons.setdefault(f"{cell.code} {cell}", f"row {down}, column {across}")
    for reason, first in reasons.items():
        typer.echo(f"{first}: {reason}", err=True)


def _shown(cell: object, digits: int) -> str:
    if isinstance(cell, float):
        return f"{cell + 0.0:.{16 if cell.is_integer() and abs(cell) < 2**53 else digits}g}"
    if isinstance(cell, DiceError):
        return cell.code
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _aligned(column: Sequence[object]) -> list[str]:
    """Numbers line up on their decimal points, and text on the left."""
    texts = [_shown(cell, 10) for cell in column]
    wholes = {at: len(texts[at].split(".")[0].split("e")[0]) for at, cell in enumerate(column) if type(cell) is float}
    widest = max(wholes.values(), default=0)
    texts = [" " * (widest - wholes.get(at, widest)) + text for at, text in enumerate(texts)]
    width = max(map(len, texts))
    return [text.ljust(width) for text in texts]
