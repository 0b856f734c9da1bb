"""`recorder attach`, `status`, `dump` and `stop` on real JVMs."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import socket
import subprocess
import termios
from pathlib import Path

import pytest

from tests.support import each_jdk, jfr_json, recorder
from tests.support.attaching import (
    BLOCK,
    agents_in,
    attached_command,
    leaked_blocks,
    ready,
    record_a_leak,
    refusal,
    wait_until,
)
from tests.support.commands import RECORDER, TIMEOUT


@pytest.fixture
def jvm(jdk, launch, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return ready(launch(attached_command(jdk), cwd=tmp_path / "elsewhere"))


@pytest.fixture
def foreground(jvm, launch):
    attach = launch([*RECORDER, "attach", "--jvm", jvm.pid, "nativemem=0"])
    attach.wait_for("Recording process")
    jvm.ask("leak 2", "leaked")
    return attach


def leftovers(pid, tmp_path):
    """An earlier process with this pid may have been killed, and left its own."""
    began = (tmp_path / "elsewhere").stat().st_mtime_ns
    found = [*Path("/tmp").glob(f".jfr-recorder-{pid}-*"), *Path("/tmp").glob(f".attach_pid{pid}")]
    return [path for path in found if path.lstat().st_mtime_ns >= began]


@each_jdk()
def test_attach_stop_attach_gives_two_clean_recordings(jvm, tmp_path):
    record_a_leak(jvm, tmp_path / "out.jfr", count=3)
    record_a_leak(jvm, tmp_path / "out.jfr", count=5)

    assert leaked_blocks(tmp_path / "out.old-1.jfr") == 3
    assert len(agents_in(jvm.pid)) == 1
    assert leftovers(jvm.pid, tmp_path) == []
    jvm.finish()
    assert set(jvm.lines) == {"ready", "leaked"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_finishes_the_file_where_the_command_was_typed(foreground, tmp_path, number):
    foreground.process.send_signal(number)
    foreground.finish()

    assert foreground.lines[-1] == "Next: jfr-read out.jfr --diagnose"
    assert "\x1b" not in foreground.output
    assert leaked_blocks(tmp_path / "out.jfr") == 2
    assert jfr_json(tmp_path / "out.jfr")["complete"]


def test_the_targets_exit_ends_the_command(jvm, foreground, tmp_path):
    jvm.finish()
    foreground.finish()

    assert "Wrote out.jfr" in foreground.output
    assert leaked_blocks(tmp_path / "out.jfr") == 2


def test_the_targets_death_is_told_and_its_socket_removed(jvm, foreground, tmp_path):
    recorder("dump", "--jvm", jvm.pid)
    jvm.kill()
    foreground.finish()

    assert f"Process {jvm.pid} died" in foreground.output
    assert leaked_blocks(tmp_path / "out.jfr") == 2
    assert leftovers(jvm.pid, tmp_path) == []


def test_stop_finishes_the_file_of_a_recorder_that_was_killed(jvm, foreground, tmp_path):
    foreground.kill()
    jvm.ask("leak 1", "leaked")
    stopped = recorder("stop", "--jvm", jvm.pid, cwd=tmp_path)

    assert stopped.stderr.endswith("Next: jfr-read out.jfr --diagnose\n")
    assert leaked_blocks(tmp_path / "out.jfr") == 3
    assert jfr_json(tmp_path / "out.jfr")["complete"]


def test_report_follows_a_stop_from_elsewhere(jvm, launch):
    attach = launch([*RECORDER, "attach", "--jvm", jvm.pid, "nativemem=0", "--report"])
    attach.wait_for("Recording process")
    jvm.ask("leak 40", "leaked")
    recorder("stop", "--jvm", jvm.pid)
    attach.finish()

    assert "Attached.leak" in attach.output


def test_duration_and_name_patterns(jvm, tmp_path):
    result = recorder("attach", "--jvm", jvm.pid, "-d", "200ms", "-o", "a,b %p.jfr", cwd=tmp_path)

    assert result.stdout == ""
    assert f"Next: jfr-read 'a,b {jvm.pid}.jfr' --diagnose" in result.stderr
    assert jfr_json(tmp_path / f"a,b {jvm.pid}.jfr")["complete"]
    assert "is not being recorded" in refusal("status", "--jvm", jvm.pid)


def test_status_dump_and_a_second_attach(jvm, foreground, tmp_path):
    recorder("dump", "--jvm", jvm.pid)
    assert leaked_blocks(tmp_path / "out.jfr") == 2

    status = json.loads(recorder("status", "--jvm", jvm.pid, "--json").stdout)
    assert status["recording"] and status["live_bytes"] >= 2 * BLOCK and status["memory"] > 0
    assert re.search(r"^State +recording$", recorder("status", "--pid", jvm.pid).stdout, re.M)

    second = refusal("attach", "--jvm", jvm.pid, cwd=tmp_path)
    assert f"already being recorded to {tmp_path}/out.jfr" in second
    assert [path.name for path in tmp_path.glob("*.jfr")] == ["out.jfr"]


def test_a_file_in_use_is_not_taken_over(foreground, jdk, launch, tmp_path):
    other = ready(launch(attached_command(jdk)))
    assert "another recording is writing" in refusal("attach", "--jvm", other.pid, cwd=tmp_path)


def test_of_simultaneous_attaches_one_wins_and_the_jvm_prints_nothing(jvm, launch, tmp_path):
    command = [*RECORDER, "attach", "--jvm", jvm.pid, "--detach", "-o"]
    attaches = [launch([*command, f"{number}.jfr"]) for number in range(3)]

    assert sorted(attach.finish(status=None) for attach in attaches) == [0, 1, 1]
    assert len(list(tmp_path.glob("*.jfr"))) == 1
    jvm.finish()
    assert jvm.lines == ["ready"]


@each_jdk(8, 25)
def test_a_jvm_that_is_still_starting(jdk, launch, tmp_path):
    import recorder as api

    jvm = launch(attached_command(jdk))
    with api.attach(jvm.pid, tmp_path / "out.jfr", nativemem=0):
        ready(jvm).ask("leak 1", "leaked")

    assert leaked_blocks(tmp_path / "out.jfr") == 1
    assert jvm.lines == ["ready", "leaked"]


def test_a_recording_from_agentpath_is_controlled_and_its_agent_reused(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk, agent="file=first.jfr")))
    assert "first.jfr" in refusal("attach", "--jvm", jvm.pid, cwd=tmp_path)
    recorder("stop", "--jvm", jvm.pid)

    record_a_leak(jvm, tmp_path / "second.jfr")
    assert len(agents_in(jvm.pid)) == 1


def test_the_agent_rotates_by_itself_where_it_can(jvm, tmp_path):
    started = recorder("attach", "--jvm", jvm.pid, "rotate=1s", "--detach", cwd=tmp_path)

    assert "rotates the files" not in started.stderr
    wait_until(lambda: list(tmp_path.glob("out.*-000000.jfr")))


def test_a_terminal_gets_a_live_line(jvm, tmp_path):
    terminal, device = pty.openpty()
    command = [*RECORDER, "attach", "--jvm", str(jvm.pid)]
    shown = b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stderr=device, cwd=tmp_path, env=environment) as attach:
        try:
            while shown.count(b"not freed") < 2:
                assert select.select([terminal], [], [], TIMEOUT)[0], shown
                shown += os.read(terminal, 4096)
        finally:
            attach.terminate()
    os.close(terminal)
    os.close(device)

    assert re.search(rb"\r\x1b\[K[\d.]+ m?s, \d+ samples?, about .* not freed, file ", shown)
    assert attach.returncode == 0


def test_a_request_outlasts_a_pause_of_the_process(jvm, foreground, tmp_path):
    [address] = leftovers(jvm.pid, tmp_path)
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(address))
        client.sendall(b"sta")
        wait_until(lambda: not any(fcntl.ioctl(client, termios.TIOCOUTQ, bytes(4))))
        jvm.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, jvm.pid, os.WSTOPPED)
        jvm.process.send_signal(signal.SIGCONT)
        client.sendall(b"tus\n")
        with client.makefile() as replies:
            assert json.loads(replies.readline())["ok"]
