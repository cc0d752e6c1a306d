"""`xldice uninstall`: remove what `xldice install` set up."""

from typing import Annotated

import typer


def command(
    calc: Annotated[bool, typer.Option("--calc", help="Remove them from LibreOffice Calc.")] = False,
) -> None:
    """Remove the xldice functions from Excel on Windows, or from Calc."""
    if calc:
        from xldice.hosts.calc import uninstall
    else:
        from xldice.hosts.excel import uninstall
    typer.echo(uninstall())
