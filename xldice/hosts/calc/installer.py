"""Installing the extension for this user, with LibreOffice's own `unopkg`, and checking on it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from xldice.errors import CommandError
from xldice.hosts.calc import package, uno_path
from xldice.hosts.calc.extension import protocol
from xldice.hosts.calc.extension.link import Link, WorkerFailed
from xldice.hosts.calc.places import Office, find_office
from xldice.hosts.findings import Finding

_REINSTALL = "Close LibreOffice and run: xldice install --calc"
_DEBIAN = "On Debian or Ubuntu: sudo apt install libreoffice-calc python3-uno"
_UNOPKG_SECONDS = 180


def install() -> str:
    office = _office()
    for finding in [*_parts(office), _worker(package.worker_command())]:
        if not finding.ok:
            raise CommandError(f"{finding.text}. {finding.mend}")
    with tempfile.TemporaryDirectory() as folder:
        extension = Path(folder, "xldice.oxt")
        extension.write_bytes(package.build())
        _unopkg(office, "add", "--force", str(extension))
    uno_path.add(office, Path(sys.prefix))
    return (
        f"Installed the xldice extension in LibreOffice. It uses the Python at {sys.executable}.\n"
        'Start Calc, or close and restart it if it is open, and type =DICE_MEAN("2d6") in a cell: it gives 7.'
    )


def uninstall() -> str:
    office = _office()
    if not office.installed(package.SETTINGS):
        return "The xldice extension is not installed in LibreOffice, so there is nothing to remove."
    _unopkg(office, "remove", package.IDENTIFIER)
    uno_path.remove(Path(sys.prefix))
    return "Removed the xldice extension from LibreOffice. If Calc is open, it keeps the functions until it is closed."


def diagnose() -> list[Finding]:
    office = find_office()
    if office is None:
        return [_no_office()]
    findings = [Finding(True, f"LibreOffice is in {office.program}"), *_parts(office)]
    folder = office.installed(package.SETTINGS)
    if folder is None:
        return [*findings, Finding(False, "The xldice extension is not installed in LibreOffice", _REINSTALL)]
    try:
        command = [str(word) for word in json.loads((folder / package.SETTINGS).read_bytes())["command"]]
        python = command[0]
        current = all((folder / path).read_bytes() == data for path, data in package.files().items())
    except (OSError, ValueError, LookupError, TypeError):
        return [*findings, Finding(False, "The xldice extension is damaged, or from another release", _REINSTALL)]
    if Path(python).parent != Path(sys.executable).parent:
        findings.append(Finding(False, f"The xldice extension uses another Python, {python}", _REINSTALL))
    elif not current and python == sys.executable:
        findings.append(Finding(False, "The xldice extension is from another release of xldice", _REINSTALL))
    elif not office.is_enabled(folder):
        findings.append(Finding(False, "The xldice extension is turned off", "Enable it under Tools > Extensions"))
    else:
        findings.append(Finding(True, "The xldice extension is installed and up to date"))
    if environment := uno_path.crashing_environment(office):
        text = f"Calc may crash if it is started from this terminal, where the environment {environment} is active"
        findings.append(Finding(False, text, "Start Calc from the desktop's menu, or run: xldice install --calc"))
    return [*findings, _worker(command)]


def _no_office() -> Finding:
    return Finding(
        False,
        "LibreOffice was not found (a Flatpak or Snap cannot be used, since it cannot start your Python)",
        f"Install it from libreoffice.org, or put the folder of its soffice program on PATH. {_DEBIAN}",
    )


def _office() -> Office:
    office = find_office()
    if office is None:
        raise CommandError(f"{_no_office().text}. {_no_office().mend}")
    return office


def _parts(office: Office) -> list[Finding]:
    """Linux distributions package these apart, and the Windows installer can leave them out."""
    parts = {"Calc": office.has("calc.xcd"), "Python support": office.has("pythonloader.py")}
    return [
        Finding(True, f"LibreOffice has its {part}")
        if present
        else Finding(False, f"LibreOffice lacks its {part}", f"Add it with LibreOffice's installer. {_DEBIAN}")
        for part, present in parts.items()
    ]


def _worker(command: list[str]) -> Finding:
    """Starts the worker as Calc does, and asks it something."""
    link = Link(command, 30)
    mend = "Install xldice in that Python with pip, then run: xldice install --calc"
    try:
        protocol.reply(link.ask(protocol.call_line("DICE_WHY", [], [])))
    except WorkerFailed as failure:
        return Finding(False, failure.cause, mend)
    finally:
        link.close()
    return Finding(True, f"The extension's Python, {command[0]}, answers")


def _unopkg(office: Office, *arguments: str) -> None:
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        raise CommandError("LibreOffice keeps extensions for each user, and refuses root: run this without sudo")
    unopkg = shutil.which("unopkg", path=office.program)
    by_hand = "Or run: xldice addin calc --out xldice.oxt, and add that file in Calc under Tools > Extensions"
    if unopkg is None:
        raise CommandError(f"there is no unopkg program in {office.program}. Reinstall LibreOffice. {by_hand}")
    try:
        done = subprocess.run(
            [unopkg, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=_UNOPKG_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise CommandError(f"LibreOffice's unopkg gave no answer. Close LibreOffice and try again. {by_hand}") from None
    if done.returncode:
        said = " ".join((done.stderr + done.stdout).replace(b"\0", b"").decode(errors="replace").split())
        raise CommandError(f'LibreOffice\'s unopkg said "{said}". Close LibreOffice and try again. {by_hand}')
