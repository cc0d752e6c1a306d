"""Office files with our VBA inside: the add-in, and a workbook that needs none."""

import re
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.vba import VBAModuleKind

from xldice.errors import CommandError
from xldice.hosts.excel import source
from xldice.hosts.zips import unzipped, zipped

_CONTENT_TYPES = "[Content_Types].xml"
_PLAIN_WORKBOOK = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_MACRO_WORKBOOK = b"application/vnd.ms-excel.sheet.macroEnabled.main+xml"

# Excel leaves an add-in's macros out of its Macros list, so this one needs a button.
_RIBBON = b"""<customUI xmlns="http://schemas.microsoft.com/office/2006/01/customui"><ribbon><tabs>
<tab idMso="TabFormulas"><group id="xldice" label="xldice">
<button id="xldiceReenter" label="Re-enter Formulas" size="large" imageMso="RefreshAll" onAction="XldiceButton"
 supertip="Enters every xldice formula of this workbook again. Use it when they show #NAME?."/>
</group></tab></tabs></ribbon></customUI>"""
_RIBBON_LINK = (
    b'<Relationship Id="xldiceRibbon" Type="http://schemas.microsoft.com/office/2006/relationships/ui/extensibility"'
    b' Target="customUI/customUI.xml"/>'
)
_PROPERTIES = b"""<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"
 xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>xldice</dc:title><dc:creator>xldice</dc:creator>
<dc:description>Exact dice odds and simulation as formulas</dc:description></cp:coreProperties>"""


@dataclass(frozen=True)
class Versions:
    """What an add-in was built from."""

    xldice: str
    xlwings: str


def build(python: str = "") -> bytes:
    """The .xlam. It uses `python` where that exists, and else the Python that the user's settings name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "xldice.xlam")
        with ExcelFile.create_new(path) as addin:
            addin.vba_project().delete_module("Module1")
            _save_with_modules(addin, python)
        parts = unzipped(path.read_bytes())
    parts["docProps/core.xml"] = _PROPERTIES
    parts["customUI/customUI.xml"] = _RIBBON
    parts["_rels/.rels"] = parts["_rels/.rels"].replace(b"</Relationships>", _RIBBON_LINK + b"</Relationships>")
    return zipped(parts)


def with_wrappers(xlsx: bytes) -> bytes:
    """The .xlsm twin of a finished .xlsx, for this Python. Its cells, charts and spills stay as they are."""
    try:
        parts = unzipped(xlsx)
    except zipfile.BadZipFile:
        parts = {}
    if _PLAIN_WORKBOOK not in parts.get(_CONTENT_TYPES, b""):
        raise CommandError("the xldice functions can be put only into an .xlsx workbook, and this is not one")
    parts[_CONTENT_TYPES] = parts[_CONTENT_TYPES].replace(_PLAIN_WORKBOOK, _MACRO_WORKBOOK)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "twin.xlsm")
        path.write_bytes(zipped(parts))
        with ExcelFile(path) as twin:
            twin.add_vba_project()
            _save_with_modules(twin, sys.executable)
        return path.read_bytes()


def versions(addin: Path) -> Versions | None:
    """`None` if the file is no add-in of ours."""
    try:
        with ExcelFile(addin) as file:
            facts = file.get_module(source.FACTS_MODULE)
    # A damaged file can fail anywhere in the zip, compound-file and VBA readers.
    except Exception:
        return None
    found = dict(re.findall(r'Const (XLDICE|XLWINGS)_VERSION As String = "([^"]+)"', facts))
    return Versions(found["XLDICE"], found["XLWINGS"]) if len(found) == 2 else None


def _save_with_modules(file: ExcelFile, python: str) -> None:
    for name, text in source.modules(python).items():
        kind = VBAModuleKind.other if name == source.CLASS_MODULE else VBAModuleKind.standard
        file.vba_project().add_module(name, text, kind=kind)
    file.save()
