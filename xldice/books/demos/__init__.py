"""The demo workbooks. Each has a module of its own, whose `build` gives it before its values are computed."""

import io
import zipfile
from collections.abc import Callable

from openpyxl import Workbook

from xldice.books.demos import (
    bench,
    carnival,
    classroom,
    damage,
    gallery,
    peter_and_colin,
    repeated_dice,
    symbols,
    table_games,
    wargame,
)
from xldice.books.demos.page import AUTHOR

DEMOS: dict[str, Callable[[], Workbook]] = {
    "peter-and-colin": peter_and_colin.build,
    "repeated-dice": repeated_dice.build,
    "carnival": carnival.build,
    "designers-bench": bench.build,
    "damage-per-round": damage.build,
    "wargame-attacks": wargame.build,
    "symbols-and-cards": symbols.build,
    "classroom": classroom.build,
    "table-games": table_games.build,
    "gallery": gallery.build,
}


def is_untouched(file: bytes) -> bool:
    """Whether this is a demo that nobody has saved since. Every spreadsheet program stamps a file as it saves it."""
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive, archive.open("docProps/core.xml") as part:
            properties = part.read(10_000).decode()
    # A damaged zip can fail in many ways, and all of them mean that it is not ours.
    except Exception:
        return False
    return f">{AUTHOR}</dc:creator>" in properties and ">2000-01-01T00:00:00Z</dcterms:modified>" in properties
