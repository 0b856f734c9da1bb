"""`recorder run` records a program, and leaves it its arguments, streams, signals and status."""

import os
import signal

import pytest

from tests.support import c_program, each_jdk, jfr_json, recorder, run
from tests.support.attaching import attached_command, leaked_blocks, ready, refusal
from tests.support.commands import RECORDER


@each_jdk(8, 17, 25)
def test_java(jdk, tmp_path):
    command = [*attached_command(jdk), 7]
    result = recorder(
        "run", "nativemem=0", "--", *command, input="leak 4\n", cwd=tmp_path, status=7
    )

    assert result.stdout == "ready\nleaked\n"
    assert result.stderr == "Recording to out.jfr. Afterwards: jfr-read out.jfr --diagnose\n"
    assert leaked_blocks(tmp_path / "out.jfr") == 4
    assert jfr_json(tmp_path / "out.jfr")["complete"]


def test_java_behind_a_start_script_has_java_frames(jdk, tmp_path):
    script = ["sh", "-c", 'cd / && exec "$@"', "sh", *attached_command(jdk)]
    recorder("run", "nativemem=0", "--", *script, input="leak 300\n", cwd=tmp_path)

    sites = jfr_json(tmp_path / "out.jfr", "--leaks")["sites"]
    assert "Attached.leak" in [frame["name"] for frame in sites[0]["stack"]]
    assert "mmap" not in [site["kind"] for site in sites]


def test_any_program(tmp_path):
    path = tmp_path / "50%, a\\b.jfr"
    path.write_text("earlier")
    command = ["--", c_program("attached"), 3]
    result = recorder("run", "-q", "nativemem=0", "-o", path, *command, input="leak 2\n", status=3)

    assert (result.stdout, result.stderr) == ("ready\nleaked\n", "")
    assert leaked_blocks(path) == 2
    assert path.with_suffix(".old-1.jfr").read_text() == "earlier"


def test_arguments_arrive_untouched(tmp_path):
    arguments = ["--help", "--", "", "-o", "a b", "é"]
    result = recorder("run", "--", "printf", "[%s]", *arguments, cwd=tmp_path)
    assert result.stdout == "[--help][--][][-o][a b][é]"


def test_the_environment_gains_only_the_agents_variables(tmp_path):
    bare = ["env", "-i", f"PATH={os.environ['PATH']}"]
    output = run([*bare, *RECORDER, "run", "--", "env"], cwd=tmp_path).stdout
    names = {line.partition("=")[0] for line in output.splitlines()}
    assert names - {"LD_PRELOAD", "JFR_RECORDER_OPTIONS", "JFR_RECORDER_PID"} == {"PATH"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGPIPE])
def test_a_signal_ends_the_program_as_it_would(launch, tmp_path, number):
    program = ready(launch([*RECORDER, "run", "nativemem=0", "--", c_program("attached")]))
    program.ask("leak 2", "leaked")
    recorder("dump", "--pid", program.pid)
    program.process.send_signal(number)

    program.finish(status=-number)
    assert leaked_blocks(tmp_path / "out.jfr") == 2


@pytest.mark.parametrize(("flags", "expected"), [([], [0]), (["--children"], [1, 2])])
def test_children(tmp_path, flags, expected):
    script = 'echo leak 1 | "$0"; echo leak 2 | "$0"; true'
    command = ["sh", "-c", script, c_program("attached")]
    recorder("run", "nativemem=0", *flags, "--", *command, cwd=tmp_path)

    counts = sorted(leaked_blocks(path) for path in tmp_path.glob("*.jfr"))
    assert (list(filter(None, counts)) or counts) == expected
    assert leaked_blocks(tmp_path / "out.jfr") == 0


def test_refusals_run_nothing_and_write_nothing(tmp_path):
    (tmp_path / "text").write_text("echo ran\n")
    (tmp_path / "script").write_text("#!/no/such/shell\n")
    (tmp_path / "script").chmod(0o755)
    for arguments, status, reason in [
        (["echo", "ran"], 2, "after `--`"),
        (["depth=many", "--", "echo", "ran"], 2, "depth"),
        (["-o", "missing/out.jfr", "--", "echo", "ran"], 1, "does not exist"),
        (["--", "no-such-program"], 127, "no such program"),
        (["--", "./text"], 126, "not an executable"),
        (["--", "./script"], 127, "/no/such/shell"),
        (["--", c_program("attached", "-static")], 1, "statically linked"),
        (["--", c_program("attached", "-static-pie")], 1, "statically linked"),
    ]:
        assert reason in refusal("run", *arguments, status=status, cwd=tmp_path)
    assert list(tmp_path.glob("*.jfr")) == []
