"""`xldice workbooks` gives the committed files, the same each time, and never replaces someone's work."""

import io
import math
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from oletools.olevba import VBA_Parser

from tests.workbooks import books
from xldice.books.demos import DEMOS, is_untouched
from xldice.books.finish import finished
from xldice.catalogue import FUNCTIONS
from xldice.cli.commands.workbooks import command
from xldice.errors import CommandError

NUMBER = re.compile(r"<v>(-?[0-9.]+(?:E[-+]?[0-9]+)?)</v>", re.IGNORECASE)


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def differing_parts(one, other):
    """Processors differ in a float's last digit, and zlib versions in the bytes of a zip."""

    def same(first, second):
        first, second = (NUMBER.split(each.decode()) for each in (first, second))
        numbers = zip(map(float, first[1::2]), map(float, second[1::2]), strict=True)
        return first[::2] == second[::2] and all(math.isclose(a, b, rel_tol=1e-12) for a, b in numbers)

    one, other = parts(one), parts(other)
    return sorted(name for name in one | other if not same(one.get(name, b""), other.get(name, b"")))


def seen(data):
    """The sheets, charts and spills, less the names that VBA gives to sheets."""
    wanted = {name: part for name, part in parts(data).items() if re.match("xl/(worksheets|charts|metadata)", name)}
    return {name: re.sub(rb' codeName="\w+"', b"", part) for name, part in wanted.items()}


def changed(data, part, old, new):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts(data).items():
            assert name != part or old in content
            archive.writestr(name, content.replace(old, new) if name == part else content)
    return packed.getvalue()


def test_the_command_writes_the_committed_workbooks_and_their_twins(tmp_path):
    """One test, since the workbooks take some seconds to build."""
    out = tmp_path / "new folder" / "démos"
    run = [sys.executable, "-m", "xldice", "workbooks", "--out", out, "--excel"]
    done = subprocess.run(run, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "1"}, capture_output=True)
    assert (done.returncode, done.stderr, done.stdout.count(b"Wrote ")) == (0, b"", 2 * len(DEMOS))
    assert sorted(books.FOLDER.glob("*.xlsx")) == sorted(map(books.path, books.NAMES))
    for name in DEMOS:
        plain, twin = ((out / f"{name}{suffix}").read_bytes() for suffix in (".xlsx", ".xlsm"))
        assert differing_parts(plain, books.path(name).read_bytes()) == [], f"{name} is stale: run xldice workbooks"
        assert is_untouched(plain)
        assert is_untouched(twin)
        assert seen(twin) == seen(plain)

    # The smallest stands for all: they are packed alike, and have the same VBA.
    assert finished(DEMOS["repeated-dice"]()) == (out / "repeated-dice.xlsx").read_bytes()
    code = "\n".join(text for *_, text in VBA_Parser(str(out / "repeated-dice.xlsm")).extract_macros())
    assert set(FUNCTIONS) <= set(re.findall(r"Function (\w+)\(", code))


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        (b"<v>0.56395</v>", b"<v>0.5639500000000001</v>", False),
        (b"<v>0.56395</v>", b"<v>0.56396</v>", True),
        (b"DICE_PROB", b"DICE_MEAN", True),
    ],
)
def test_a_stale_workbook_is_told_from_rounding(old, new, stale):
    book, part = books.path("repeated-dice").read_bytes(), "xl/worksheets/sheet1.xml"
    assert differing_parts(book, changed(book, part, old, new)) == [part] * stale


def saved_again():
    packed = io.BytesIO()
    openpyxl.load_workbook(books.path("repeated-dice")).save(packed)
    return packed.getvalue()


@pytest.mark.parametrize("content", [saved_again, lambda: b"my notes", lambda: b""])
def test_a_file_that_someone_saved_is_kept(tmp_path, content):
    mine, data = tmp_path / "gallery.xlsx", content()
    mine.write_bytes(data)
    with pytest.raises(CommandError, match=r"nothing was written.*gallery\.xlsx.*--out"):
        command(tmp_path)
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(mine, data)]


def test_an_untouched_demo_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr("xldice.books.demos.DEMOS", {"carnival": DEMOS["repeated-dice"]})
    (tmp_path / "carnival.xlsx").write_bytes(books.path("carnival").read_bytes())
    command(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["carnival.xlsx"]
    assert openpyxl.load_workbook(tmp_path / "carnival.xlsx").sheetnames == ["Answer", "Curve"]


def test_out_must_be_a_folder(tmp_path):
    (tmp_path / "book.xlsx").write_text("mine")
    with pytest.raises(CommandError, match="takes a folder"):
        command(tmp_path / "book.xlsx")
    assert (tmp_path / "book.xlsx").read_text() == "mine"
