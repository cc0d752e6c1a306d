"""`xldice install`: set up the add-in for Excel or the extension for Calc."""

from typing import Annotated

import typer


def command(
    calc: Annotated[bool, typer.Option("--calc", help="Install in LibreOffice Calc, on any system.")] = False,
) -> None:
    """Give Excel on Windows, or Calc, the xldice functions."""
    if calc:
        from xldice.hosts.calc import install
    else:
        from xldice.hosts.excel import install
    typer.echo(install())
