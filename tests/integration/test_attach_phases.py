"""A JVM that is starting or ending is refused for that reason, and one that is held is not."""

import os
import threading

import pytest

import recorder as api
from recorder.jvm import phase, protocol
from recorder.jvm.perfdata import counters_file
from recorder.target.process import Process
from tests.support import c_library, each_jdk, recorder, run
from tests.support.attaching import (
    attached_command,
    leaked_blocks,
    ready,
    record_a_leak,
    refusal,
    require_ptrace,
    require_undisturbed,
    wait_until,
)

NO_COUNTERS = "-XX:+PerfDisableSharedMem"


@pytest.fixture(autouse=True)
def _no_patience(monkeypatch):
    require_ptrace()
    monkeypatch.setattr(phase, "START_UP_SECONDS", 0)


def stalling(jdk, point, *flags):
    return attached_command(jdk, f"-agentpath:{c_library('stall')}={point}", *flags)


def end_main(jvm):
    """`Attached` ends on this line, while its standard input stays open for the stall."""
    ready(jvm).ask("leak none", "stalled")


@each_jdk(8, 17, 25)
def test_a_jvm_that_is_slow_to_start(jdk, launch, tmp_path):
    jvm = launch(stalling(jdk, "load"))
    jvm.wait_for("stalled")
    with pytest.raises(api.RecorderError, match="is still starting"):
        api.attach(jvm.pid, tmp_path / "out.jfr")
    jvm.send()
    jvm.lines.remove("stalled")
    require_undisturbed(ready(jvm))


def test_a_launcher_that_has_not_loaded_its_jvm(jdk, launch, tmp_path):
    os.mkfifo(tmp_path / "arguments")
    launcher = launch([jdk.java, "@arguments"])
    with open(tmp_path / "arguments", "w"):
        assert "is still starting" in refusal("attach", "--jvm", launcher.pid, cwd=tmp_path)


@each_jdk(8, 25)
@pytest.mark.parametrize("flags", [[], [NO_COUNTERS]], ids=["counters", "no counters"])
def test_a_jvm_that_an_agent_holds_before_main_is_recorded(jdk, flags, launch, tmp_path):
    jvm = launch(stalling(jdk, "init", *flags))
    jvm.wait_for("stalled")
    with api.attach(jvm.pid, tmp_path / "out.jfr", nativemem=0):
        jvm.send()
        ready(jvm).ask("leak 2", "leaked")
    assert leaked_blocks(tmp_path / "out.jfr") == 2


@each_jdk(8, 17, 25)
@pytest.mark.parametrize("has_socket", [False, True])
def test_a_jvm_that_is_slow_to_exit(jdk, has_socket, launch, tmp_path):
    jvm = launch(stalling(jdk, "exit"))
    if has_socket:
        wait_until(lambda: "ready" in jvm.lines)
        run([jdk.tool("jcmd"), jvm.pid, "VM.version"])
    end_main(jvm)
    assert "is ending" in refusal("attach", "--jvm", jvm.pid, cwd=tmp_path)
    assert "is ending" in recorder("doctor", "--jvm", jvm.pid, status=1).stdout


@each_jdk(8, 25)
def test_deleted_counters_alone_are_no_end(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    os.unlink(counters_file(Process.find(jvm.pid)).path)
    record_a_leak(jvm, tmp_path / "out.jfr")


def test_a_jvm_without_counters_that_is_slow_to_exit(jdk, launch, tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "_SOCKET_SECONDS", 0.2)
    jvm = launch(stalling(jdk, "exit", NO_COUNTERS))
    end_main(jvm)
    with pytest.raises(api.RecorderError, match="seems to be ending"):
        api.attach(jvm.pid, tmp_path / "out.jfr")
    assert jvm.process.poll() is None


def test_a_jvm_that_is_killed_during_the_attach(jdk, launch, tmp_path):
    jvm = launch(stalling(jdk, "exit", NO_COUNTERS))
    end_main(jvm)

    def kill_once_signalled():
        wait_until(lambda: os.path.exists(f"/tmp/.attach_pid{jvm.pid}"))
        jvm.process.kill()

    threading.Thread(target=kill_once_signalled, daemon=True).start()
    with pytest.raises(api.RecorderError, match="has exited"):
        api.attach(jvm.pid, tmp_path / "out.jfr")
