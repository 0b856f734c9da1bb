"""A file that is deleted, truncated or moved during a recording is never reported as written."""

import os
import signal

import pytest

import jfr
from tests.support import c_program, jfr_json, jmc_counts, recorder
from tests.support.attaching import BLOCK, attached_command, ready, refusal, wait_until
from tests.support.commands import RECORDER
from tests.support.containers import in_container, pid_inside
from tests.support.scenarios import request, start_workload


def zero_the_start(path):
    """What is left when a write comes just after a truncation."""
    size = path.stat().st_size
    os.truncate(path, 0)
    os.truncate(path, size)


SPOILERS = {
    "rm": (os.unlink, "file-deleted"),
    "copytruncate": (lambda path: os.truncate(path, 0), "file-truncated"),
    "cut short": (lambda path: os.truncate(path, 500), "file-truncated"),
    "hole": (zero_the_start, "file-truncated"),
}


def blocks_not_freed(path, size):
    sites = jfr_json(path, "--leaks")["sites"]
    return sum(site["count"] for site in sites if size <= site["bytes"] / site["count"] < size + 64)


@pytest.mark.parametrize("name", SPOILERS)
@pytest.mark.parametrize("options", ["flush=60s", "flush=60s,rotate=1h"])
def test_the_recording_goes_on_in_a_file_that_reads_alone(name, options, launch, tmp_path):
    spoil, code = SPOILERS[name]
    path = tmp_path / "out.jfr"
    target = start_workload(launch, path, f"nativemem=0,{options}")
    for step in ("keep 50 3001", "dump", "release", "keep 20 2001", "dump"):
        target.ask(step, "done")
    spoil(path)
    target.ask("keep 5 2001", "done")
    status = request(target, "stop")

    assert (status["failure"], [notice["code"] for notice in status["notices"]]) == (None, [code])
    assert os.listdir(tmp_path) == ["out.jfr"]
    assert jfr.open(path).warnings == []
    assert (blocks_not_freed(path, 2001), blocks_not_freed(path, 3001)) == (25, 0)
    assert jmc_counts(path)[0]["profiler.LiveBlock"] >= 20


def test_a_file_that_is_moved_is_reported_under_its_new_name(launch, tmp_path):
    target = ready(launch([*RECORDER, "run", "-q", "nativemem=0", "--", c_program("attached")]))
    (tmp_path / "out.jfr").rename(tmp_path / "elsewhere.jfr")
    target.ask("leak 2", "leaked")
    assert "Wrote elsewhere.jfr" in recorder("stop", "--pid", target.pid, cwd=tmp_path).stderr
    assert blocks_not_freed(tmp_path / "elsewhere.jfr", BLOCK) == 2


@pytest.fixture
def contained_jvm(jdk, launch, tmp_path):
    """A JVM that cannot reach the output's folder, and its pid."""
    jvm = ready(launch(in_container(tmp_path / "root", attached_command(jdk))))
    return jvm, pid_inside(jvm)


@pytest.mark.parametrize("at_the_last_moment", [False, True])
def test_attach_hands_in_a_new_file(at_the_last_moment, contained_jvm, launch, tmp_path):
    jvm, pid = contained_jvm
    path = tmp_path / "out.jfr"
    attach = launch([*RECORDER, "attach", "--jvm", pid, "nativemem=0"])
    attach.wait_for("Recording process")
    jvm.ask("leak 3", "leaked")
    path.unlink()
    if not at_the_last_moment:
        wait_until(path.exists)
    attach.process.send_signal(signal.SIGINT)
    attach.finish()
    assert "was deleted during the recording, and was begun again" in attach.output
    assert blocks_not_freed(path, BLOCK) == 3


def test_with_nobody_to_hand_one_in_the_loss_is_an_error(contained_jvm, tmp_path):
    jvm, pid = contained_jvm
    recorder("attach", "--jvm", pid, "--detach", cwd=tmp_path)
    (tmp_path / "out.jfr").unlink()
    assert "out.jfr was deleted" in refusal("dump", "--jvm", pid)
    assert "out.jfr was deleted" in recorder("status", "--jvm", pid).stdout
    assert "out.jfr was deleted" in refusal("stop", "--jvm", pid)
    jvm.ask("ping", "pong")
