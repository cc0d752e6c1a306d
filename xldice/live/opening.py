"""Starting Qt, or saying what this computer lacks for it."""

import importlib
import os
import signal
import sys
from typing import Any

from xldice.errors import CommandError
from xldice.live.session import Session

_WITHOUT_A_WINDOW = 'Without a window, use `xldice sim` or `xldice eval "CARNIVAL_SIM(1000)"`'
_LIBRARIES = (
    "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


def show(session: Session) -> bool:
    """Shows the window until it is closed. Returns False if Ctrl-C closed it."""
    application = start_qt()
    from xldice.live.window import Window

    window, interrupted = Window(session), False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        application.exit()

    # The window's timer runs Python often enough for the handler to be called.
    before = signal.signal(signal.SIGINT, interrupt)
    try:
        window.show()
        application.exec()
    finally:
        signal.signal(signal.SIGINT, before)
        window.close()
    return not interrupted


def start_qt() -> Any:
    """The one QApplication, started if need be. If Qt cannot start, the error says what to install or set."""
    _import_qt()
    from PySide6 import QtCore, QtWidgets

    if started := QtWidgets.QApplication.instance():
        return started
    if _has_no_screen():
        raise CommandError(
            "carlo needs a screen, but neither DISPLAY nor WAYLAND_DISPLAY is set: "
            f"run it on a desktop, or connect with `ssh -X`. {_WITHOUT_A_WINDOW}"
        )
    messages: list[str] = []

    def listen(kind: QtCore.QtMsgType, _: object, message: str) -> None:
        messages.append(message)
        if kind == QtCore.QtMsgType.QtFatalMsg:
            # Qt aborts the process as soon as this returns, and no exception can pass through it.
            print(f"xldice: {_why_qt_failed(messages)}", file=sys.stderr, flush=True)
            os._exit(1)

    QtCore.qInstallMessageHandler(listen)
    try:
        application = QtWidgets.QApplication(["xldice"])
    finally:
        QtCore.qInstallMessageHandler(None)
    if application.primaryScreen() is None:
        raise CommandError(f"carlo needs a screen, but Qt found none: run it on a desktop. {_WITHOUT_A_WINDOW}")
    # At Python's usual 5 ms, a redraw would queue behind the other threads for each of its many calls.
    sys.setswitchinterval(0.0005)
    return application


def _import_qt() -> None:
    try:
        # pyqtgraph uses whichever Qt was imported before it.
        for module in "PySide6.QtWidgets", "pyqtgraph":
            importlib.import_module(module)
    except ModuleNotFoundError as missing:
        raise CommandError(
            f'carlo needs the extra "live", but {missing.name} is not installed: '
            'run `pip install ".[live]"` in the folder that you installed xldice from'
        ) from None
    except ImportError as broken:
        raise CommandError(f"carlo cannot load Qt: {broken}. {_how_to_repair()}") from None


def _has_no_screen() -> bool:
    chosen = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return sys.platform not in ("win32", "darwin") and not chosen


def _why_qt_failed(messages: list[str]) -> str:
    """An explanation for the user, from the messages that Qt logged before it gave up."""
    if any("connect to display" in line or "wl_display" in line for line in messages):
        return (
            "carlo cannot reach the screen that DISPLAY or WAYLAND_DISPLAY names: "
            f"run it on a desktop, or connect with `ssh -X`. {_WITHOUT_A_WINDOW}"
        )
    reason = messages[0].strip().partition("\n")[0].rstrip(".")
    unset = "Unset QT_QPA_PLATFORM and try again. " if os.environ.get("QT_QPA_PLATFORM") else ""
    return f"carlo cannot open a window. Qt says: {reason}. {unset}{_how_to_repair()}"


def _how_to_repair() -> str:
    return _LIBRARIES if sys.platform == "linux" else "Run `pip install --force-reinstall PySide6-Essentials`"
