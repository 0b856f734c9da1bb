"""`recorder trace` on real processes."""

import os
import pty
import re
import signal
import subprocess
import time

import pytest

from recorder.attaching import running_status
from recorder.live.signatures import spell_call
from recorder.target.process import Process
from tests.support import c_program, recorder
from tests.support.commands import RECORDER, TIMEOUT
from tests.support.growth import grow_command

CALLS = [
    "malloc(1001) = A",
    "realloc(A, 2002) = A",
    "free(A)",
    "calloc(3, 1003) = A",
    "free(A)",
    f"malloc({1 << 60}) = NULL ENOMEM (Cannot allocate memory)",
    "posix_memalign(A, 3, 1004) = EINVAL (Invalid argument)",
    "operator new[](1005, nothrow) = A",
    "operator delete[](A)",
    "mmap(NULL, 8192, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = A",
    "mprotect(A, 8192, PROT_NONE) = 0",
    "mremap(A, 8192, 4096, 0) = A",
    "munmap(A, 4096) = 0",
    "mmap(NULL, 4096, PROT_READ, MAP_SHARED, 999, 0) = MAP_FAILED EBADF (Bad file descriptor)",
]


@pytest.fixture
def caller(launch):
    target = launch([c_program("traced_calls")])
    target.ask("", "done")
    return target


@pytest.fixture
def trace(launch, tmp_path):
    def trace(target, *options, flag="--pid"):
        command = [*RECORDER, "trace", flag, target.pid, *options]
        tracer = launch(command, env={"TMPDIR": tmp_path}, cwd=tmp_path)
        tracer.wait_for("Tracing")
        return tracer

    return trace


def calls(lines, pid):
    start = re.compile(rf"\d\d:\d\d:\d\d\.\d{{6}} \[caller {pid}\] ")
    return [re.sub("0x[0-9a-f]+", "A", start.sub("", each)) for each in lines if start.match(each)]


def test_each_call_is_a_line_while_the_process_runs(caller, trace, tmp_path):
    tracer = trace(caller)
    caller.ask("c", "done")
    tracer.wait_for("EBADF")
    tracer.process.send_signal(signal.SIGINT)
    tracer.finish()
    assert calls(tracer.lines, caller.pid) == CALLS
    assert "\x1b" not in tracer.output
    assert running_status(Process.find(caller.pid)) is None
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--function", "m*map"], [CALLS[9], CALLS[11], CALLS[12], CALLS[13]]),
        (["--min-size", "1002", "--max-size", "2k"], [CALLS[1], CALLS[6], CALLS[7]]),
        (["--limit-events", "2"], CALLS[:2]),
    ],
)
def test_filters_and_a_file(caller, trace, tmp_path, options, expected):
    (tmp_path / "calls.txt").write_text("earlier")
    tracer = trace(caller, *options, "-o", "calls.txt")
    caller.ask("c", "done")
    caller.finish()
    tracer.finish()
    assert calls((tmp_path / "calls.txt").read_text().splitlines(), caller.pid) == expected
    assert (tmp_path / "calls.old-1.txt").read_text() == "earlier"


def test_a_flood_is_shown_or_counted(caller, trace):
    tracer = trace(caller)
    caller.ask("f", "done")
    caller.finish()
    tracer.finish()
    missing = re.findall(r"--- ([\d,]+) calls are missing", tracer.output)
    shown = len(calls(tracer.lines, caller.pid))
    assert shown + sum(int(each.replace(",", "")) for each in missing) == 60_000


def test_stacks_have_java_lines_and_native_files(jdk, launch, trace, tmp_path):
    target = launch(grow_command(jdk, tmp_path))
    target.wait_for("ready")
    options = ["--stack", "--function", "mmap", "--min-size", "1m", "--max-size", "1m"]
    tracer = trace(target, *options, "--limit-events", 1, flag="--jvm")
    target.ask("mapping 1 0", "done")
    tracer.finish()
    assert re.search(
        r"\[main \d+\] mmap\(NULL, 1048576.*\n"
        r" +Java_Grow_leakMapping \(grow\.c:\d+\) in libgrow\.so\n"
        r" +Grow\.leakMapping\n +Grow\.step:\d+",
        tracer.output,
    )


def test_a_terminal_gets_colour_but_no_control_codes_from_the_process(launch):
    target = launch([c_program("traced_calls"), "a\x1b[2Jb"])
    target.ask("", "done")
    screen, terminal = pty.openpty()
    command = [*RECORDER, "trace", "--pid", str(target.pid), "--limit-events", "1"]
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    with subprocess.Popen(
        command, stdout=terminal, stderr=subprocess.PIPE, env=env | {"TERM": "xterm"}
    ) as tracer:
        assert b"Tracing" in tracer.stderr.readline()
        target.ask("c", "done")
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert "\x1b[36m[a\\x1b[2Jb" in shown


def test_a_tracer_that_is_killed_leaves_nothing_behind(caller, trace, tmp_path):
    trace(caller).kill()
    deadline = time.monotonic() + TIMEOUT
    while list(tmp_path.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert running_status(Process.find(caller.pid)) is None
    caller.ask("c", "done")


@pytest.mark.parametrize(
    "options", [["--function", "nothing"], ["--min-size", "big"], ["-o", "/no/such/folder/x"]]
)
def test_a_wrong_option_gets_one_line(caller, options):
    done = recorder("trace", "--pid", caller.pid, *options, status=None)
    assert done.returncode in (1, 2)
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("symbol", "spelled"),
    [
        ("mi_malloc_small", "mi_malloc_small(16)"),
        ("mi_aligned_alloc", "mi_aligned_alloc(16, 16)"),
        ("mi_realloc_aligned_at", "mi_realloc_aligned_at(0x10, 16, 16, 16)"),
        ("tc_deletearray_sized_aligned", "tc_deletearray_sized_aligned(0x10, 16, 16)"),
        ("tc_new_aligned_nothrow", "tc_new_aligned_nothrow(16, 16)"),
    ],
)
def test_an_allocators_own_functions_are_spelled_with_their_arguments(symbol, spelled):
    assert spell_call(symbol, lambda field: 16) == spelled
