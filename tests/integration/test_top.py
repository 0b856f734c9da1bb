"""`recorder top` in a real terminal."""

import re
import shlex
import time

import pytest

from recorder.attaching import running_status
from recorder.target.process import Process
from tests.support import recorder, require_program, run
from tests.support.commands import RECORDER
from tests.support.growth import grow_command
from tools import ROOT


class Terminal:
    """An 80 by 24 tmux window, on a server of its own."""

    def __init__(self, folder):
        self._tmux = [require_program("tmux"), "-u", "-f", "/dev/null", "-S", folder / "tmux"]
        self._scratch = folder / "scratch"
        self._scratch.mkdir()

    def start_top(self, pid):
        top = shlex.join(["env", f"TMPDIR={self._scratch}", *RECORDER, "top", "--jvm", str(pid)])
        script = f'{top}; echo "status $?"; cat'
        run([*self._tmux, "new", "-d", "-x", 80, "-y", 24, "-c", ROOT, "sh", "-c", script])

    def press(self, key):
        run([*self._tmux, "send-keys", key])

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not re.search(pattern, screen := run([*self._tmux, "capture-pane", "-p"]).stdout):
            assert time.monotonic() < deadline and not re.search(r"status \d", screen), screen
            time.sleep(0.1)
        return screen

    def leftovers(self):
        return list(self._scratch.iterdir())

    def close(self):
        run([*self._tmux, "kill-server"], status=None)


@pytest.fixture
def terminal(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("top"))
    yield terminal
    terminal.close()


@pytest.fixture
def target(jdk, launch, tmp_path):
    target = launch(grow_command(jdk, tmp_path))
    target.wait_for("ready")
    return target


def test_it_shows_the_parts_and_a_sites_stack_and_leaves_nothing(terminal, target):
    terminal.start_top(target.pid)
    terminal.wait_for("Java heap")
    target.ask("malloc 64 20", "done")
    screen = terminal.wait_for(r"MiB .* Grow\.step:\d+")
    assert re.search(r"malloc, in use +[\d.]+ MiB", screen)
    terminal.press("Enter")
    terminal.wait_for(r"Java_Grow_leakBlock +libgrow\.so[\s\S]*Grow\.main")
    terminal.press("Escape")
    terminal.wait_for("Unexplained")
    terminal.press("q")
    terminal.wait_for("status 0")
    assert running_status(Process.find(target.pid)) is None
    assert terminal.leftovers() == []
    target.ask("malloc 1 0", "done")


def test_a_recording_that_already_runs_is_shown_and_left_running(terminal, target, tmp_path):
    recorder("attach", "--jvm", target.pid, "--detach", "-o", tmp_path / "out.jfr")
    target.ask("mapping 8 0", "done")
    terminal.start_top(target.pid)
    terminal.wait_for(r"8\.00 MiB .* Grow\.step")
    terminal.press("C-c")
    terminal.wait_for("status 0")
    assert running_status(Process.find(target.pid)).file == str(tmp_path / "out.jfr")


def test_the_last_figures_stay_when_the_process_dies(terminal, target):
    terminal.start_top(target.pid)
    terminal.wait_for("Java heap")
    target.kill()
    assert "Java heap" in terminal.wait_for("has ended")
    terminal.press("q")
    terminal.wait_for("status 0")
    assert terminal.leftovers() == []


def test_without_a_terminal_it_says_what_to_use():
    assert "diagnose" in recorder("top", "--jvm", 1 << 29, status=1).stderr
