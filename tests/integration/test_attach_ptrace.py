"""`recorder attach --pid` loads the agent, and the program goes on as if nothing had happened."""

import os
import shutil
import signal
from pathlib import Path

import pytest

import recorder as api
from recorder.agent import builds
from recorder.ptrace import loading
from recorder.target.process import Process
from tests.support import c_program, cannot_run_here, jfr_json, require_program
from tests.support.attaching import (
    agents_in,
    leaked_blocks,
    ready,
    record_a_leak,
    refusal,
    require_ptrace,
    require_undisturbed,
    wait_until,
)
from tests.support.commands import RECORDER
from tests.support.containers import UID, require_root
from tests.support.platforms import released_agent, system


@pytest.fixture(autouse=True)
def _allowed():
    require_ptrace()


def asleep(program):
    wait_until(lambda: Process.find(program.pid).status()["State"].startswith("S"))
    return program


@pytest.mark.parametrize("flags", [[], ["-no-pie"]])
def test_a_program_blocked_in_read(launch, tmp_path, flags):
    program = ready(launch([c_program("attached", *flags)]))
    record_a_leak(program, tmp_path / "out.jfr", flag="--pid")
    record_a_leak(program, tmp_path / "out.jfr", flag="--pid", count=5)

    stack = jfr_json(tmp_path / "out.jfr", "--leaks")["sites"][0]["stack"]
    assert [frame["name"] for frame in stack[:3]] == ["malloc", "leak", "main"]
    program.finish()
    assert program.lines == ["ready", "leaked", "leaked"]


@pytest.mark.parametrize("call", ["poll", "ppoll", "epoll", "sigtimedwait", "nanosleep"])
def test_an_interrupted_wait_goes_on(launch, tmp_path, call):
    program = ready(launch([c_program("waiting"), call]))
    for _ in range(2):
        api.attach(asleep(program).pid, tmp_path / "out.jfr").stop()
    asleep(program)

    if call == "sigtimedwait":
        program.process.send_signal(signal.SIGUSR1)
    if call != "nanosleep":
        program.ask("wake", "woke")
    assert program.process.poll() is None and "disturbed" not in program.output


@pytest.mark.parametrize("place", ["loader", "handler"])
def test_a_thread_in_an_unsafe_place_is_not_borrowed(launch, tmp_path, monkeypatch, place):
    monkeypatch.setattr(loading, "_SEARCH_SECONDS", 0.3)
    program = asleep(ready(launch([c_program("waiting"), place])))
    with pytest.raises(api.RecorderError, match="the loader, a signal handler"):
        api.attach(program.pid, tmp_path / "out.jfr")
    assert agents_in(program.pid) == set()

    monkeypatch.undo()
    program.ask("wake", "woke")
    api.attach(program.pid, tmp_path / "out.jfr").stop()
    program.finish()


@pytest.mark.parametrize("threads", [0, 3])
def test_a_program_that_never_waits(launch, tmp_path, threads):
    program = ready(launch([c_program("busy"), threads]))
    for _ in range(5):
        with api.attach(program.pid, tmp_path / "out.jfr", nativemem="64k") as session:
            wait_until(lambda session=session: session.status().samples)

    program.finish()
    assert program.lines == ["ready", "done"]


@pytest.mark.parametrize("link", ["-ljemalloc", "-l:libjemalloc_pic.a"])
def test_a_busy_program_with_jemalloc(launch, tmp_path, link):
    if not any(Path("/usr/lib").glob("*/libjemalloc_pic.a")):
        pytest.skip("libjemalloc-dev is not installed")
    program = ready(launch([c_program("busy", link, "-lm"), 1]))
    api.attach(program.pid, tmp_path / "out.jfr").stop()

    program.finish()
    assert program.lines == ["ready", "done"]


@pytest.mark.parametrize("platform", ["x86_64-musl", "x86_64-glibc"])
def test_musl_and_the_oldest_glibc(launch, tmp_path, monkeypatch, platform):
    other = system(platform)
    built = c_program("attached", *other.flags, compiler=other.compiler)
    program = ready(launch(other.command(built, {})))
    agent = released_agent(platform)
    monkeypatch.setattr(builds, "_LIBRARY_FOLDER", agent.parent)
    for count in (2, 3):
        with api.attach(program.pid, tmp_path / "out.jfr", nativemem=0):
            program.ask(f"leak {count}", "leaked")
        assert leaked_blocks(tmp_path / "out.jfr") == count
    assert agents_in(program.pid) == {str(agent)}
    program.finish()


def test_killing_recorder_does_not_strand_the_borrowed_thread(launch, tmp_path):
    program = ready(launch([c_program("attached")]))
    process = Process.find(program.pid)
    attach = launch([*RECORDER, "attach", "--pid", program.pid], start_new_session=True)
    while process.status()["TracerPid"] == "0" and not agents_in(program.pid):
        assert attach.process.poll() is None, attach.output
    os.killpg(attach.pid, signal.SIGKILL)

    wait_until(lambda: agents_in(program.pid) and process.status()["TracerPid"] == "0")
    program.ask("ping", "pong")
    program.finish()
    assert program.lines == ["ready", "pong"]


def test_a_static_program(launch, tmp_path):
    program = ready(launch([c_program("attached", "-static")]))
    assert "statically linked" in refusal("attach", "--pid", program.pid, cwd=tmp_path)
    require_undisturbed(program)


def test_a_setuid_program(launch, tmp_path):
    require_root()
    # On the machine's own glibc: the other user may not read the cache that holds a newer one.
    copy = Path(shutil.copy(c_program("attached", compiler=require_program("cc")), tmp_path))
    os.chown(copy, UID, UID)
    copy.chmod(0o4755)
    program = ready(launch([copy]))
    if Process.find(program.pid).uid != UID:
        cannot_run_here("setuid has no effect in this folder")

    assert "setuid" in refusal("attach", "--pid", program.pid, cwd=tmp_path)
    assert "is setuid" in refusal("run", "--", copy, cwd=tmp_path)
    require_undisturbed(program)


def test_a_program_under_a_debugger(launch, tmp_path):
    tracer = ready(launch([require_program("strace"), "-o", os.devnull, c_program("attached")]))
    pid = int(Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children").read_text())

    assert f"traced by process {tracer.pid}" in refusal("attach", "--pid", pid, cwd=tmp_path)
    require_undisturbed(tracer, pid)
