"""Computing anyone's workbook and storing its values."""

from pathlib import Path

from xldice.books.files import read_file
from xldice.books.recalc.replacement import Replacement
from xldice.books.recalc.report import Report, report_on
from xldice.books.xlsx.opening import open_with_stored_results
from xldice.books.xlsx.package import NotAWorkbook, Package
from xldice.books.xlsx.reading import Reader
from xldice.books.xlsx.storing import ComputedWorkbook
from xldice.errors import CommandError
from xldice.formulas.book import Sheet
from xldice.formulas.syntax import without_calc_names
from xldice.hosts.files import write_atomically

__all__ = ["Report", "recalculate"]


def recalculate(book: Path, out: Path, *, values: bool = False) -> Report:
    """Writes `out`, or raises `CommandError` and writes nothing."""
    try:
        package = Package(read_file(book))
        _check_destination(book, out, package.suffix)
        computed = ComputedWorkbook(Reader(package))
        replacement = Replacement(computed, active=values)

        def rewrite(text: str, sheet: Sheet | None) -> str:
            return replacement.without_spill_references(without_calc_names(text), sheet)

        computed.store(as_values=replacement.formulas, rewrite=rewrite)
        replacement.drop_link_to_add_in()
        open_with_stored_results(computed)
        report = report_on(computed, replacement)
    except NotAWorkbook as fault:
        raise CommandError(f"{book} {fault}") from None
    write_atomically(out, package.packed())
    return report


def _check_destination(book: Path, out: Path, suffix: str) -> None:
    if out.exists() and out.samefile(book):
        raise CommandError(f"--out names {book} itself, which recalc never changes: choose another name")
    # Excel refuses a file whose ending belies its kind. A folder gets its own message when it is written.
    if out.suffix.lower() != suffix and not out.is_dir():
        raise CommandError(f"{book} is an {suffix} file, so --out must end in {suffix} too")
