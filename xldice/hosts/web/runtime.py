"""The Python that the browser runs: Pyodide, numpy and xldice, with what a start imports compiled beforehand."""

import re
import tempfile
import zipfile
from pathlib import Path

from xldice.hosts import bundle
from xldice.hosts.web import downloads
from xldice.hosts.zips import Files, unzipped, zipped

HERE = Path(__file__).parent
# What a visitor would download for nothing.
_NUMPY_UNUSED = re.compile(
    r"/(tests|testing|f2py|include|_examples|_pyinstaller)/|_tests\.|/(_simd|lapack_lite)\.|\.(pyi|pxd|a)$|/RECORD$"
)
STDLIB_UNUSED = re.compile(
    r"(_pyrepl|bdb|cProfile|dbm|doctest|email|ftplib|http|imaplib|mailbox|modulefinder|multiprocessing|optparse|pdb"
    r"|pickletools|plistlib|poplib|profile|pstats|pydoc|smtplib|socketserver|sqlite3|unittest|wsgiref|xml|xmlrpc)[/.]"
    r"|encodings/(cp(?!437)|iso|mac_|koi|euc|gb|big5|shift_jis)"
)


def files_in(folder: Path) -> Files:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def package_files() -> Files:
    """The part of xldice that runs in the browser."""
    return bundle.files(HERE.parents[1], "hosts/web/jobs.py")


def build() -> tuple[Files, bytes]:
    """Pyodide with numpy, and xldice as a zip. The first seldom changes, so browsers can keep it."""
    pyodide = downloads.pyodide_files()
    node = downloads.node_program("node")
    stdlib, numpy = unzipped(pyodide["python_stdlib.zip"]), unzipped(downloads.fetch(downloads.NUMPY).read_bytes())
    sources = {
        "python_stdlib": {name: data for name, data in stdlib.items() if not STDLIB_UNUSED.match(name)},
        "numpy": {name: data for name, data in numpy.items() if "licenses/" in name or not _NUMPY_UNUSED.search(name)},
        "xldice": package_files(),
    }
    # Bytecode is particular to a version of Python, so Pyodide itself must compile it.
    with tempfile.TemporaryDirectory() as folder:
        inputs = pyodide | {f"{part}.zip": zipped(sources[part], zipfile.ZIP_STORED) for part in ("numpy", "xldice")}
        for name, data in inputs.items():
            Path(folder, name).write_bytes(data)
        downloads.run("compile the site's Python with Node.js", [node, str(HERE / "compile.mjs")], folder)
        built = {part: zipped(_compiled(files, files_in(Path(folder, part)))) for part, files in sources.items()}
    return pyodide | {"python_stdlib.zip": built["python_stdlib"], "numpy.zip": built["numpy"]}, built["xldice"]


def _compiled(sources: Files, bytecode: Files) -> Files:
    """The files, with each `.pyc` in the place of its `.py`."""
    return {name: data for name, data in sources.items() if f"{name}c" not in bytecode} | bytecode
