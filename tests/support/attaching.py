"""What the tests of `recorder` share: a JVM to attach to, and checks on the outcome."""

import os
import time
from pathlib import Path

import jfr
from recorder.ptrace.permission import yama_scope
from tests.support.commands import TIMEOUT, recorder
from tests.support.java import java_command
from tests.support.skips import cannot_run_here

BLOCK = 70_001
"""The size of each block that `Attached.java` and `attached.c` leak."""

# Quick to start, and silent when an agent is attached.
QUIET_JVM = (
    "-Xmx256m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+EnableDynamicAgentLoading",
)


def attached_command(jdk, *flags, **options):
    return java_command(jdk, "Attached", flags=[*QUIET_JVM, *flags], **options)


def require_ptrace() -> None:
    if os.uname().machine != "x86_64":
        cannot_run_here("attach --pid works on x86-64 only")
    if (scope := yama_scope()) == 3 or (scope and os.geteuid() != 0):
        cannot_run_here(f"kernel.yama.ptrace_scope is {scope}")


def ready(target):
    target.wait_for("ready")
    return target


def leaked_blocks(path) -> int:
    """How many of the target's own blocks a recording holds. The JVM may round their size up."""
    sizes = (event.size for event in jfr.open(path).events("profiler.Malloc"))
    return sum(BLOCK <= size <= BLOCK + 64 for size in sizes)


def record_a_leak(target, path, *, pid=None, flag="--jvm", count=3, **options) -> None:
    """Attaches, has the target leak, stops, and requires exactly that leak in the file."""
    pid = pid or target.pid
    recorder("attach", flag, pid, "nativemem=0", "--detach", "-o", path, **options)
    target.ask(f"leak {count}", "leaked")
    recorder("stop", flag, pid, **options)
    assert leaked_blocks(path) == count


def refusal(*arguments, status=1, **options) -> str:
    """The one line with which `recorder` refuses."""
    result = recorder(*arguments, status=status, **options)
    assert result.stdout == ""
    assert result.stderr.startswith("recorder: ") and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def require_undisturbed(target, pid=None) -> None:
    """The target answers, has printed nothing else, and holds no agent."""
    target.ask("ping", "pong")
    assert agents_in(pid or target.pid) == set()
    target.finish()
    assert set(target.lines) == {"ready", "pong"}


def agents_in(pid) -> set[str]:
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {line.split(None, 5)[5] for line in lines if "libjfr-recorder" in line}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result
