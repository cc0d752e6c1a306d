import os
import signal
import subprocess
import sys

import pytest

from xldice import cli

SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@pytest.fixture
def carlo(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["xldice", "carlo", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code

    return run


@pytest.fixture
def watched(qt, carlo):
    """Runs the command, and ends it once `enough` holds. Gives the exit status and the figures then on show."""
    from PySide6.QtCore import QTimer

    from tests.live.user import User
    from xldice.live.window import Window

    def run(*arguments, enough=lambda user: user.window.session.is_idle, end=Window.close):
        seen, timer = {}, QTimer(interval=5)

        def look():
            [user] = [User(each) for each in qt.topLevelWidgets() if isinstance(each, Window) and each.isVisible()]
            if enough(user):
                timer.stop()
                seen.update({heading: user.figure(heading) for heading in user.board.figures})
                seen["button"] = user.controls.run.text()
                end(user.window)

        timer.timeout.connect(look)
        timer.start()
        return carlo(*arguments), seen

    return run


def in_a_process(before="", **environment):
    """The exit status and what `xldice carlo` said, with no screen but those named."""
    unset = {name: value for name, value in os.environ.items() if name not in SCREENS}
    program = f"import sys\n{before}\nfrom xldice.cli import main\nmain()"
    ended = subprocess.run(
        [sys.executable, "-c", program, "carlo", "run"],
        env=unset | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert len(ended.stderr.splitlines()) == 1, ended.stderr
    return ended.returncode, ended.stderr


def test_with_no_argument_it_waits(watched):
    status, seen = watched()
    assert (status, seen["Bets"], seen["button"]) == (0, "0", "Run")


def test_a_number_makes_that_many_bets_with_the_seed_of_a_cell(watched):
    status, seen = watched("4e0", "--seed", " 7.0")
    assert (status, seen["Bets"], seen["Earnings"], seen["button"]) == (0, "4", "−1", "Run")


def test_a_roll_may_start_with_a_minus(watched):
    assert watched("3", "--roll", "-d1")[1]["Earnings"] == "−3"


@pytest.mark.parametrize("word", ["0", "run", "RUN"])
def test_zero_and_run_go_on(watched, word):
    status, seen = watched(word, enough=lambda user: user.number("Bets") > 30)
    assert (status, seen["button"]) == (0, "Stop")


def test_ctrl_c_closes_it(watched):
    status, _ = watched(
        "run", enough=lambda user: user.number("Bets"), end=lambda _: signal.raise_signal(signal.SIGINT)
    )
    assert status == 130


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["-5"], "cannot be below 0"),
        (["2.5"], "whole number of bets"),
        (["3d6"], "--roll"),
        (["--roll", " "], "--roll is blank"),
        (["--seed", ""], "--seed is blank"),
        (["--roll", "2d"], "column"),
        (["--roll", "5d10>=8"], "count(5d10,>=8)"),
        (["--roll", "if(d2=1,'heads','tails')"], "label"),
        (["--roll", "6/(d6-1)"], "#DIV/0!"),
    ],
)
def test_bad_input_is_refused_before_any_window_opens(carlo, monkeypatch, arguments, reason):
    monkeypatch.setattr("xldice.live.opening.show", lambda session: pytest.fail("it opened"))
    assert reason in carlo(*arguments)


def test_without_the_extra_it_names_the_install_command():
    status, said = in_a_process("sys.modules['PySide6'] = None")
    assert status == 1
    assert 'pip install ".[live]"' in said


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs these libraries")
def test_without_a_system_library_it_names_the_packages(tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open shared object file')")
    status, said = in_a_process(f"sys.path.insert(0, {str(tmp_path)!r})")
    assert status == 1
    assert "libEGL.so.1" in said
    assert "apt install libegl1" in said


@pytest.mark.skipif(sys.platform != "linux", reason="Windows and macOS always have a screen")
def test_without_a_screen_it_says_so(qt):
    status, said = in_a_process()
    assert status == 1
    assert "needs a screen" in said


def test_qt_cannot_abort_the_process(qt):
    status, said = in_a_process(QT_QPA_PLATFORM="nonesuch")
    assert status == 1
    assert "Unset QT_QPA_PLATFORM" in said
