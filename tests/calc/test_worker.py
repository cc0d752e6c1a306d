"""The worker's life: it is replaced when it dies or hangs, and it ends when Calc does."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.calc import office
from xldice.hosts.calc.extension import protocol
from xldice.hosts.calc.extension.link import Link, WorkerFailed
from xldice.hosts.calc.package import worker_command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the worker in /proc")
PATIENCE = 2
# The real worker, but for one roll that it never finishes.
STICKING = """
import pathlib, sys, time
from xldice.hosts.calc import worker
reply = worker.reply
worker.reply = lambda line: pathlib.Path(sys.argv[1]).touch() or time.sleep(60) if b"stick" in line else reply(line)
worker.main()
"""
SLOW = """
import time
from xldice.hosts.calc import worker
reply = worker.reply
worker.reply = lambda line: time.sleep(0.6) or reply(line)
worker.main()
"""
# As a virtual environment's python.exe does on Windows. The worker's parent then never changes.
LAUNCHER = "import subprocess, sys; subprocess.run(sys.argv[1:])"


def workers_below(ancestor):
    parents, commands = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            commands[int(folder.name)] = (folder / "cmdline").read_bytes()
            parents[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
    family = [ancestor]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return [pid for pid in family[1:] if b"xldice.hosts" in commands[pid]]


def worker_of(calc):
    (pid,) = workers_below(calc.process.pid)
    return pid


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.fixture(scope="module")
def stuck(tmp_path_factory):
    """A file that appears once the worker has stuck."""
    return tmp_path_factory.mktemp("worker") / "stuck"


@pytest.fixture(scope="module")
def impatient(stuck):
    with office.Calc(command=[sys.executable, "-c", STICKING, str(stuck)], patience=PATIENCE) as calc:
        yield calc


@pytest.fixture
def working(impatient, stuck):
    stuck.unlink(missing_ok=True)
    impatient.new()
    impatient.type("A1", '=DICE_MEAN("2d6")')
    assert impatient.value("A1") == 7
    return impatient


def assert_failed_and_recovers(calc, reason):
    assert calc.value("B1").code == "#VALUE!"
    assert calc.state()["warnings"] == ["worker"]
    calc.type("A2", '=DICE_MEAN("3d6")')
    assert calc.value("A2") == 10.5
    calc.type("A3", "=DICE_WHY()")
    assert calc.read("A3:B3") == [["DICE_MEAN()", "#VALUE!"]]
    assert reason in calc.value("C3")


def test_a_worker_killed_between_calls_is_replaced_unnoticed(working):
    first = worker_of(working)
    os.kill(first, signal.SIGKILL)
    assert soon(lambda: has_ended(first) and len(list(Path(f"/proc/{first}/task").glob("*"))) < 2)
    working.type("A2", '=DICE_MEAN("3d6")')
    assert working.value("A2") == 10.5
    assert working.state()["warnings"] == []
    assert worker_of(working) != first


def test_a_worker_killed_in_a_call_fails_that_call_alone(working, stuck):
    pid = worker_of(working)
    killer = threading.Thread(target=lambda: soon(stuck.exists) and os.kill(pid, signal.SIGKILL))
    killer.start()
    working.type("B1", '=DICE_MEAN("stick")')
    killer.join()
    assert_failed_and_recovers(working, "ended during this call (it was killed)")


def test_a_hung_worker_is_stopped_and_fails_that_call_alone(working):
    pid = worker_of(working)
    os.kill(pid, signal.SIGSTOP)
    working.type("B1", '=DICE_MEAN("d6")')
    assert has_ended(pid)
    assert_failed_and_recovers(working, f"no answer in {PATIENCE} seconds")
    working.recalculate()
    assert working.value("B1") == 3.5


def test_the_worker_holds_no_socket(working):
    open_files = [str(link.readlink()) for link in Path(f"/proc/{worker_of(working)}/fd").iterdir()]
    assert any(name.startswith("pipe:") for name in open_files)
    assert not any(name.startswith("socket:") for name in open_files)


def test_the_worker_ends_when_calc_quits():
    with office.Calc() as calc:
        calc.new()
        calc.type("A1", '=DICE_MEAN("2d6")')
        calc.type("A2", "=DICE_WHY()")
        pid = worker_of(calc)
        calc.quit()
        assert calc.process.wait(30) == 0
        assert soon(lambda: has_ended(pid))


@pytest.mark.parametrize("launcher", [[], ["-c", LAUNCHER, sys.executable]], ids=["child", "behind a launcher"])
def test_a_busy_worker_ends_when_calc_crashes(tmp_path, launcher):
    stuck = tmp_path / "stuck"
    parent = "import sys; from xldice.hosts.calc.extension.link import Link; Link(sys.argv[1:], 60).ask(b'stick\\n')"
    with subprocess.Popen([sys.executable, "-c", parent, sys.executable, *launcher, "-c", STICKING, stuck]) as process:
        assert soon(stuck.exists)
        family = workers_below(process.pid)
        process.kill()
    assert family and soon(lambda: all(map(has_ended, family)))


def test_a_slow_call_is_answered_whole():
    link = Link([sys.executable, "-c", SLOW], 30)
    try:
        assert protocol.reply(link.ask(protocol.call_line("DICE_MEAN", ["2d6"], []))).rows == [[7]]
    finally:
        link.close()


def test_a_python_that_is_gone_is_named_in_calc(tmp_path):
    with office.Calc(command=[str(tmp_path / "python")]) as calc:
        calc.new()
        calc.type("A1", '=DICE_MEAN("2d6")')
        calc.type("A2", "=DICE_WHY()")
        assert calc.value("A1").code == "#VALUE!"
        assert calc.state()["warnings"] == ["worker"]
        assert str(tmp_path / "python") in calc.value("C2")
        assert "xldice doctor" in calc.value("C2")


def test_a_python_without_xldice_is_tried_once_and_quoted(tmp_path):
    tries = tmp_path / "tries"
    link = Link([sys.executable, "-c", f"open({str(tries)!r}, 'a').write('x'); import no_xldice"], PATIENCE)
    for _ in range(3):
        with pytest.raises(WorkerFailed, match="No module named 'no_xldice'"):
            link.ask(protocol.call_line("DICE_WHY", [], []))
    assert tries.read_text() == "x"


def test_the_worker_ignores_calcs_python_settings_and_the_folder_it_starts_in(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the wrong numpy')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    link = Link(worker_command(), 30)
    try:
        assert protocol.reply(link.ask(protocol.call_line("DICE_MEAN", ["2d6"], []))).rows == [[7]]
    finally:
        link.close()
