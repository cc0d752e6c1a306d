"""The main.py that users paste. xldice is on no package index, so the file carries it as a zip."""

import base64
import hashlib
import re
import textwrap
import zipfile
import zlib
from importlib import resources

from xldice import __version__
from xldice.catalogue import FUNCTIONS, Function
from xldice.hosts import bundle
from xldice.hosts.zips import zipped

STEPS = """\
1. In Excel, choose Home > Add-ins, search for xlwings Lite, and add it.
2. In its pane, open requirements.txt. Add a line that says numpy, if there is none, and choose Menu > Restart.
3. Open main.py in the pane, and replace all of it with all of this file.
4. Type =DICE_BEATS(9,4,6,6) into a cell. It gives 0.5731441.
Lite keeps the code in the workbook, so repeat steps 2 and 3 for each workbook.
Cautions appear under Output in the pane, and =DICE_CHECK() lists them."""

_HEAD = '''\
# xldice {version} for xlwings Lite: dice odds and simulation as formulas. MIT licence.
#
{steps}

import base64
import importlib
import os
import sys
import tempfile
import zlib

import numpy
from xlwings import arg, func


def _load(packed):
    """Imports xldice from the zip at the end of this file, in place of any that was pasted before."""
    name = "xldice-{digest}.zip"
    if name not in getattr(sys.modules.get("xldice"), "__file__", ""):
        for module in [module for module in sys.modules if module.split(".")[0] == "xldice"]:
            del sys.modules[module]
        path = os.path.join(tempfile.mkdtemp(), name)
        with open(path, "wb") as file:
            file.write(zlib.decompress(base64.b64decode(packed)))
        sys.path.insert(0, path)
    return importlib.import_module("xldice.hosts.lite.cells").reply
'''


def build() -> bytes:
    files = bundle.files(resources.files("xldice"), "hosts/lite/cells.py")
    # The whole zip packs smaller than its files one by one.
    archive = zlib.compress(zipped(files, zipfile.ZIP_STORED), 9)
    head = _HEAD.format(
        version=__version__, steps=textwrap.indent(STEPS, "# "), digest=hashlib.sha256(archive).hexdigest()[:12]
    )
    tail = f'_reply = _load("""\n{base64.encodebytes(archive).decode()}""")\n'
    # ASCII survives any editor and clipboard.
    return "\n\n".join([head, *map(_stub, FUNCTIONS.values()), tail]).encode("ascii")


def is_ours(script: bytes) -> bool:
    """Whether any release of xldice wrote it."""
    return re.match(rb"# xldice \S+ for xlwings Lite", script) is not None


def _stub(function: Function) -> str:
    names = [parameter.name for parameter in function.parameters]
    declared = ", ".join(each.name + "=None" * each.optional for each in function.parameters)
    lines = [
        "@func(volatile=True)" if function.volatile else "@func",
        # Without these options, a row and a column look alike and an error value looks blank.
        *(f"@arg({each.name!a}, ndim=2, err_to_str=True, doc={each.help!a})" for each in function.parameters),
        f"def {function.name}({declared}):",
        f"    {function.summary!a}",
        f"    return _reply({', '.join([ascii(function.name), *names])})\n",
    ]
    return "\n".join(lines)
