"""With no standard output, or no reader of it, a command does its work and keeps its status."""

import os
import subprocess
from pathlib import Path

import pytest

import jfr
from tests.support.commands import JFR_READ, RECORDER, TIMEOUT, command_words, run
from tests.support.native import c_program

RECORDING = Path(__file__).parents[1] / "data" / "format-1.jfr"


@pytest.fixture(params=["closed", "reader gone"])
def unread(request, tmp_path):
    """Runs a command whose output nobody reads, and gives its exit status."""

    def status_of(*command):
        reading, writing = os.pipe()
        os.close(reading)
        shell = ["sh", "-c", 'exec "$@" >&-', "-"] if request.param == "closed" else []
        with open(writing, "wb") as pipe:
            done = subprocess.run(
                command_words([*shell, *command]),
                stdout=pipe,
                stderr=subprocess.PIPE,
                text=True,
                cwd=tmp_path,
                timeout=TIMEOUT,
            )
        assert "Traceback" not in done.stderr
        assert "Broken pipe" not in done.stderr
        return done.returncode

    return status_of


@pytest.mark.parametrize(
    "arguments",
    ["", "--help", "--leaks --json", "--peak --csv -", "--memory", "--metadata", "--events *"],
)
def test_jfr_read(arguments, unread):
    assert unread(*JFR_READ, RECORDING, *arguments.split()) == 0


def test_a_limit_still_fails_and_files_are_still_written(unread, tmp_path):
    exports = ["--csv", "-", "--html", "a.html"]
    assert unread(*JFR_READ, RECORDING, "--allocs", "--fail-over", 1) == 3
    assert unread(*JFR_READ, RECORDING, "--allocs", "--fail-over", 1, *exports) == 3
    assert (tmp_path / "a.html").read_text().rstrip().endswith("</html>")


@pytest.mark.parametrize(
    "arguments", ["--version", "--help", "attach --help", "list -j", "agent-path"]
)
def test_recorder(arguments, unread):
    assert unread(*RECORDER, *arguments.split()) == 0


@pytest.mark.parametrize("command", ["heap", "leak", "run"])
def test_the_status_is_still_the_programs(command, unread):
    assert unread(*RECORDER, command, "--", "sh", "-c", "exit 7") == 7


def test_commands_on_a_running_process(unread, launch, tmp_path):
    target = launch([c_program("busy")])
    target.wait_for("ready")
    process = ["--pid", target.pid]
    assert unread(*RECORDER, "top", *process) == 1
    assert unread(*RECORDER, "trace", *process, "--limit-events", 5, "-d", "5s") == 0
    assert unread(*RECORDER, "attach", *process, "-d", "200ms", "--report") == 0
    assert "jdk.ActiveSetting" in jfr.open(tmp_path / "out.jfr").counts()


def test_a_program_finds_its_output_as_closed_as_it_was_given(tmp_path):
    program = ["sh", "-c", "if echo lost; then exit 1; fi"]
    run(["sh", "-c", 'exec "$@" >&-', "-", *RECORDER, "run", "--", *program], cwd=tmp_path)


def test_jfr_read_needs_no_standard_error():
    assert "chunk" in run(["sh", "-c", 'exec "$@" 2>&-', "-", *JFR_READ, RECORDING]).stdout
