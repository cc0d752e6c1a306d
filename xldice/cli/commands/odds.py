"""`xldice odds`: the exact table of a roll, of several side by side, or of an AnyDice program's outputs."""

from typing import Annotated

import typer

from xldice.cli import rules as rule_files
from xldice.errors import CommandError

TAKES_A_ROLL = True


def command(
    roll: Annotated[
        list[str] | None,
        typer.Argument(help='A roll, in quotes: "4d6kh3". Or several: "2d6" vs "d12".', metavar="ROLL"),
    ] = None,
    anydice: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="An AnyDice program to run, or - for standard input."),
    ] = None,
    rules: rule_files.Option = None,
    view: Annotated[
        str | None, typer.Option(metavar="WHICH", help='The chances to compare: "exactly", "at least" or "at most".')
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print comma-separated values.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print each outcome of a roll with its chance, then its mean and deviation. Several rolls are compared."""
    from xldice.cli import formats, odds, programs

    if csv and json:
        raise CommandError("choose --csv or --json, not both")
    if unknown := [word for word in roll or () if word.startswith("--")]:
        raise CommandError(f"odds has no option {unknown[0]}: it has --anydice, --rules, --view, --csv and --json")
    if bool(roll) == (anydice is not None):
        raise CommandError('give either a roll, as in: xldice odds "4d6kh3", or a program, as in: --anydice FILE')
    form: formats.Form = "csv" if csv else "json" if json else "text"
    with rule_files.values_of(rules) as values:
        if roll:
            typer.echo(odds.report(roll, values, view, form))
        else:
            typer.echo(programs.report(anydice or "", values, view, form))
