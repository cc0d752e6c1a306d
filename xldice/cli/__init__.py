"""The command line. Each module in `commands` is the command of that name."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from xldice import __version__, stack
from xldice.cli import commands
from xldice.errors import CommandError, DiceError

_NO_ENGINE = (
    "this command needs formualizer, which has no build for a 32-bit or ARM64 Python on Windows. "
    "Run xldice-setup.exe, or use a 64-bit (x64) Python and run there: python -m pip install formualizer==0.13.*"
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"xldice {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Exact dice odds and Monte Carlo simulation as spreadsheet formulas."""


def application() -> typer.Typer:
    """The Typer application, with a command for each module in `commands`."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=found.name)
        else:
            # A roll may start with a minus sign, and must not be taken for an option.
            settings = {"ignore_unknown_options": getattr(module, "TAKES_A_ROLL", False)}
            app.command(found.name, context_settings=settings)(module.command)
    return app


def main() -> None:
    """Runs a command. Whatever goes wrong ends in one line and exit status 1, never a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        # Else, on Windows, `6*d6` would match file names, and `%OS%`, `$A` or `~` in a formula would be replaced.
        with stack.room():
            application()(prog_name="xldice", windows_expand_args=False)
    except DiceError as error:
        sys.exit(f"{error.code} {error}")
    except CommandError as error:
        sys.exit(f"xldice: {error}")
    except OSError as error:
        sys.exit(f"xldice: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
    except Exception as fault:
        if isinstance(fault, ModuleNotFoundError) and fault.name == "formualizer":
            sys.exit(f"xldice: {_NO_ENGINE}")
        sys.exit(f"xldice: a fault in xldice, please report it: {type(fault).__name__}: {fault}")
