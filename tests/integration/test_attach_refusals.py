"""Attach refuses, in one line, where it would fail or do harm; the target notices nothing."""

import os
import signal
from pathlib import Path

import pytest

from recorder.errors import RecorderError
from recorder.jvm.protocol import load_library, open_connection
from recorder.target.process import Process
from tests.support import c_program, each_jdk, recorder, run
from tests.support.attaching import (
    attached_command,
    ready,
    record_a_leak,
    refusal,
    require_ptrace,
    require_undisturbed,
    wait_until,
)

DISABLED = "-XX:+DisableAttachMechanism"
NO_COUNTERS = "-XX:+PerfDisableSharedMem"


def refused_attach(pid, folder, *arguments, **options):
    line = refusal("attach", "--jvm", pid, *arguments, cwd=folder, **options)
    assert not (folder / "out.jfr").exists()
    return line


def test_a_process_that_is_no_jvm(launch, tmp_path):
    program = ready(launch([c_program("attached")]))
    assert "(attached) is not a JVM" in refused_attach(program.pid, tmp_path)
    require_undisturbed(program)


def test_a_process_that_is_gone(launch, tmp_path):
    program = launch(["true"])
    os.waitid(os.P_PID, program.pid, os.WEXITED | os.WNOWAIT)
    assert "has exited" in refused_attach(program.pid, tmp_path)
    assert "there is no process 99999999" in refused_attach(99_999_999, tmp_path)


def test_a_thread_and_a_stopped_process(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    process = Process.find(jvm.pid)
    thread = next(id for id, name in process.threads().items() if name == "VM Thread")
    assert f"is a thread of process {jvm.pid}" in refused_attach(thread, tmp_path)

    jvm.process.send_signal(signal.SIGSTOP)
    wait_until(process.is_stopped)
    assert "is stopped" in refused_attach(jvm.pid, tmp_path)
    jvm.process.send_signal(signal.SIGCONT)
    require_undisturbed(jvm)


def test_wrong_options_and_paths_never_reach_the_target(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    (tmp_path / "link.jfr").symlink_to("elsewhere")
    for wrong, named in [
        (["nativemem=-1"], "nativemem"),
        (["nativmem=1k"], "nativmem"),
        (["-d", "soon"], "duration"),
        (["-d", "1s,nofree"], "duration"),
        (["nofree\nstop"], "nofree"),
        (["file=a.jfr", "-o", "b.jfr"], "two output files"),
        (["-o", ""], "empty"),
        (["--detach", "--report"], "--detach"),
        (["--pid", "1"], "not both"),
    ]:
        assert named in refused_attach(jvm.pid, tmp_path, *wrong, status=2)
    for path, reason in [
        ("missing/out.jfr", "folder does not exist"),
        (".", "it is a folder"),
        ("link.jfr", "symbolic link"),
        ("/dev/null", "cannot write"),
        ("x" * 300, "too long"),
    ]:
        assert reason in refused_attach(jvm.pid, tmp_path, "-o", path)

    assert not Process.find(jvm.pid).holds_socket(".java_pid")
    require_undisturbed(jvm)


@each_jdk(8, 25)
@pytest.mark.parametrize("flags", [[DISABLED], [DISABLED, "-Xrs"], [DISABLED, NO_COUNTERS]])
def test_a_disabled_attach_mechanism(jdk, launch, tmp_path, flags):
    jvm = ready(launch(attached_command(jdk, *flags)))
    assert DISABLED in refused_attach(jvm.pid, tmp_path)
    require_undisturbed(jvm)


@pytest.mark.parametrize("flag", ["@flags", "-XX:VMOptionsFile=flags"])
@pytest.mark.parametrize("is_file_kept", [True, False])
def test_a_disabling_flag_in_a_file(jdk, launch, tmp_path, flag, is_file_kept):
    (tmp_path / "flags").write_text(f"{NO_COUNTERS}\n{DISABLED}\n")
    jvm = ready(launch(attached_command(jdk, flag)))
    if not is_file_kept:
        require_ptrace()
        (tmp_path / "flags").unlink()
    assert DISABLED in refused_attach(jvm.pid, tmp_path)
    require_undisturbed(jvm)


@each_jdk(8, 25)
@pytest.mark.parametrize(
    "flags", [["-Xrs"], [DISABLED, "-XX:-DisableAttachMechanism", NO_COUNTERS]]
)
def test_flags_that_still_allow_attach(jdk, launch, tmp_path, flags):
    jvm = ready(launch(attached_command(jdk, *flags)))
    record_a_leak(jvm, tmp_path / "out.jfr")
    assert jvm.lines == ["ready", "leaked"]


def test_xrs_after_a_cleaner_removed_the_socket(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk, "-Xrs")))
    socket = Path(f"/tmp/.java_pid{jvm.pid}")
    wait_until(socket.exists)
    socket.unlink()
    assert "-Xrs" in refused_attach(jvm.pid, tmp_path)
    require_undisturbed(jvm)


@each_jdk(8, 11, 25)
def test_a_cleaner_removed_the_socket(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    open_connection(Process.find(jvm.pid)).close()
    Path(f"/tmp/.java_pid{jvm.pid}").unlink()

    recorder("attach", "--jvm", jvm.pid, "-d", "1ms", cwd=tmp_path)
    jvm.finish()
    assert jvm.lines == ["ready"]


@each_jdk(21)
@pytest.mark.parametrize("has_socket", [False, True])
def test_dynamic_loading_is_off(jdk, launch, tmp_path, has_socket):
    (tmp_path / "out.jfr").write_text("earlier")
    jvm = ready(launch(attached_command(jdk, "-XX:-EnableDynamicAgentLoading")))
    if has_socket:
        run([jdk.tool("jcmd"), jvm.pid, "VM.version"])

    assert "-XX:-EnableDynamicAgentLoading" in refusal("attach", "--jvm", jvm.pid, cwd=tmp_path)
    assert (tmp_path / "out.jfr").read_text() == "earlier"
    require_undisturbed(jvm)


@each_jdk(8, 17, 21)
def test_a_failed_load_is_a_failure_whatever_the_status(jdk, launch, tmp_path):
    (tmp_path / "broken.so").write_bytes(b"")
    process = Process.find(ready(launch(attached_command(jdk))).pid)
    reason = "no reason" if jdk.version == 8 else "too short"

    with open_connection(process) as connection, pytest.raises(RecorderError, match=reason):
        load_library(process, connection, str(tmp_path / "broken.so"), "listen")
