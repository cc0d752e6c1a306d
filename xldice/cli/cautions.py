"""Cautions go to standard error, so that they are seen even when the results go to a file."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from xldice import cautions


def print_caution(text: str) -> None:
    typer.echo(f"Caution: {text}.", err=True)


@contextmanager
def printed() -> Iterator[None]:
    """Prints the cautions that are raised inside the block, once it ends."""
    with cautions.collected() as raised:
        yield
    for text in raised:
        print_caution(text)
