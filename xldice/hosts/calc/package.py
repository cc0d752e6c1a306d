"""The extension file, made from the catalogue. Calc reads the source of a type library, so no SDK is needed."""

import json
import sys
from importlib import resources
from typing import Any

from xldice import __version__, limits
from xldice.catalogue import FUNCTIONS, Function
from xldice.hosts.calc import extension
from xldice.hosts.calc.extension.names import INTERFACE, JOB, SERVICE
from xldice.hosts.zips import zipped

IDENTIFIER = SERVICE
# LibreOffice puts every extension's `pythonpath` folder on one path, so the package needs a name of its own.
_PACKAGE = "xldice_calc"
SETTINGS = f"pythonpath/{_PACKAGE}/settings.json"

_MANIFEST = """\
<?xml version="1.0" encoding="UTF-8"?>
<manifest:manifest xmlns:manifest="http://openoffice.org/2001/manifest">
  <manifest:file-entry manifest:full-path="functions.idl"
    manifest:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
  <manifest:file-entry manifest:full-path="xldice.components"
    manifest:media-type="application/vnd.sun.star.uno-components"/>
  <manifest:file-entry manifest:full-path="Jobs.xcu"
    manifest:media-type="application/vnd.sun.star.configuration-data"/>
</manifest:manifest>
"""
_DESCRIPTION = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006" xmlns:xlink="http://www.w3.org/1999/xlink">
  <identifier value="{IDENTIFIER}"/>
  <version value="{__version__}"/>
  <display-name><name lang="en">xldice</name></display-name>
  <extension-description><src lang="en" xlink:href="about.txt"/></extension-description>
</description>
"""
_COMPONENTS = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<components xmlns="http://openoffice.org/2010/uno-components">
  <component loader="com.sun.star.loader.Python" uri="loader.py">
    <implementation name="{SERVICE}">
      <service name="{SERVICE}"/>
      <service name="com.sun.star.sheet.AddIn"/>
    </implementation>
    <implementation name="{JOB}"><service name="{JOB}"/></implementation>
  </component>
</components>
"""
_JOBS = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<oor:component-data xmlns:oor="http://openoffice.org/2001/registry" oor:package="org.openoffice.Office" oor:name="Jobs">
  <node oor:name="Jobs">
    <node oor:name="{JOB}" oor:op="replace">
      <prop oor:name="Service"><value>{JOB}</value></prop>
      <prop oor:name="Context"><value>com.sun.star.sheet.SpreadsheetDocument</value></prop>
    </node>
  </node>
  <node oor:name="Events">
    <node oor:name="onDocumentAdded" oor:op="fuse">
      <node oor:name="JobList"><node oor:name="{JOB}" oor:op="replace"/></node>
    </node>
  </node>
</oor:component-data>
"""


def worker_command() -> list[str]:
    # Without -P, a numpy.py in the folder that Calc was started from would be run.
    return [sys.executable, "-P", "-m", "xldice.hosts.calc.worker"]


def files() -> dict[str, bytes]:
    """Every file of the extension, by its path inside it."""
    settings = {
        "command": worker_command(),
        "patience": limits.CALC_PATIENCE_SECONDS,
        "functions": {name: _described(function) for name, function in FUNCTIONS.items()},
    }
    texts = {
        "META-INF/manifest.xml": _MANIFEST,
        "description.xml": _DESCRIPTION,
        "about.txt": "Exact dice odds and Monte Carlo simulation as spreadsheet formulas.\n",
        "xldice.components": _COMPONENTS,
        "Jobs.xcu": _JOBS,
        "functions.idl": _interface(),
        "loader.py": f"from {_PACKAGE}.component import IMPLEMENTATIONS as g_ImplementationHelper\n",
        SETTINGS: json.dumps(settings, indent=1),
    }
    for source in resources.files(extension).iterdir():
        if source.name.endswith(".py"):
            texts[f"pythonpath/{_PACKAGE}/{source.name}"] = source.read_text(encoding="utf-8")
    return {path: text.encode() for path, text in sorted(texts.items())}


def build() -> bytes:
    """The .oxt file, bound to the running Python."""
    return zipped(files())


def _described(function: Function) -> dict[str, Any]:
    # The wizard marks every argument that takes both text and numbers as optional.
    parameters = [
        {"name": each.name, "help": each.help.replace("`", "") + ("" if each.optional else " Required.")}
        for each in function.parameters
    ]
    return {
        "summary": function.summary.replace("`", ""),
        "volatile": function.volatile,
        "sweeps": function.sweeps,
        "seed": next((at for at, each in enumerate(function.parameters) if each.kind.is_seed), None),
        "text": _can_be_all_text(function),
        "parameters": parameters,
    }


def _can_be_all_text(function: Function) -> bool:
    """These return their results by a slower way, which `extension.results` explains."""
    one_value = function.body.__annotations__["return"] in (str, float | str)
    return one_value or function.name == "DICE_ROLLS"


def _method(function: Function) -> str:
    result = "any" if function.volatile or _can_be_all_text(function) else "sequence< sequence< any > >"
    parameters = ", ".join(f"[in] any argument{position}" for position in range(len(function.parameters)))
    return f"  {result} {function.name}({parameters});\n"


def _interface() -> str:
    *modules, name = INTERFACE.split(".")
    opened = "".join(f"module {module} {{ " for module in modules)
    return f"{opened}interface {name} {{\n{''.join(map(_method, FUNCTIONS.values()))}}};{' };' * len(modules)}\n"
