"""What `xldice odds --anydice` prints: the outputs of the program in a file."""

import sys
from pathlib import Path
from typing import Any

from xldice.books.files import decoded, read_file
from xldice.books.xlsx.package import NotAWorkbook
from xldice.catalogue import FUNCTIONS, programs
from xldice.catalogue.call import call
from xldice.catalogue.mentions import Values
from xldice.cli import formats
from xldice.cli.cautions import print_caution
from xldice.cli.formats import Form
from xldice.errors import CommandError


def report(source: str, values: Values, view: str | None, form: Form) -> str:
    """Runs the program in the file `source`, and returns the text to print. Cautions go to standard error."""
    text = _read_program(source)
    table, cautions = _run(text, view, values)
    for caution in cautions:
        print_caution(caution)
    headings, *rows = table
    if form != "text":
        return formats.as_csv(headings, rows) if form == "csv" else formats.as_json(headings, rows)
    columns = programs.columns(table if view is None else _run(text, None, values)[0])
    if view is None:
        return "\n\n".join(map(_output_table, columns))
    footer = [
        [label, *(formats.figure(column.figures[label]) if column.figures else "" for column in columns)]
        for label in ("mean", "deviation")
    ]
    return formats.side_by_side(headings, rows, footer)


def _read_program(source: str) -> str:
    if Path(source).is_dir():
        raise CommandError(f"{source or '.'} is a folder: name the file that holds the program")
    try:
        text = decoded(sys.stdin.buffer.read() if source == "-" else read_file(Path(source)))
    except NotAWorkbook as error:
        raise CommandError(f"{source} {error}") from None
    if "\0" in text or text.startswith("{\\rtf"):
        raise CommandError(f"{source} is not plain text: save the program as a text file in UTF-8")
    if not text.strip():
        raise CommandError(f"{source} is empty")
    return text


def _run(text: str, view: str | None, values: Values) -> tuple[formats.Rows, tuple[str, ...]]:
    table: Any
    table, cautions = call(FUNCTIONS["DICE_ANYDICE"], [text, view, *values])
    return table, cautions


def _output_table(column: programs.Column) -> str:
    footer = [[label, formats.figure(figure)] for label, figure in column.figures.items()]
    return (
        f"{' '.join(column.name.split())}\n{formats.with_bars(column.rows, footer) if column.rows else 'no outcomes'}"
    )
