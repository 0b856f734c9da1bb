"""The file is whole whatever happens to the process or the disk, and the process is unharmed."""

import contextlib
import ctypes
import os
import re
import resource
import shutil
import time
from pathlib import Path

import pytest

import jfr
from stress.kills import kill_and_read
from tests.support import agent_path, c_program, cannot_run_here, jdk_jfr, jfr_json, jmc_counts, run
from tests.support.leaky import leaky_command, load_library
from tests.support.scenarios import (
    blocks_in,
    request,
    run_workload,
    scenario_environment,
    start_workload,
)


def assert_both_readers_open(*paths):
    for path, counts in zip(paths, jmc_counts(*paths), strict=True):
        ours = jfr_json(path)["events"]
        assert isinstance(counts, dict), counts
        assert counts.get("profiler.Malloc") == ours.get("profiler.Malloc")
        printed = jdk_jfr("print", "--events", "profiler.Malloc", path).stdout
        assert printed.count("profiler.Malloc {") == ours.get("profiler.Malloc", 0)


def test_chunks_without_a_stack_or_an_allocation_open_everywhere(tmp_path):
    idle = run_workload(tmp_path, "nativemem=1024g").file.rename(tmp_path / "idle.jfr")
    assert "profiler.Malloc" not in jfr_json(idle)["events"]
    steps = ["keep 300 101", "dump", "release", "dump", "dump"]
    frees_alone = run_workload(tmp_path, "nativemem=0,chunksize=1k", *steps).file
    counts = [chunk.counts() for chunk in jfr.open(frees_alone).chunks()]
    assert any("profiler.Free" in each and "profiler.Malloc" not in each for each in counts)
    assert_both_readers_open(idle, frees_alone)


def test_a_killed_jvm_leaves_a_file_that_reads(jdk, tmp_path):
    kills = [kill_and_read(jdk, tmp_path / f"{seed}.jfr", seed) for seed in range(3)]
    assert all(kill.samples > 0 and not kill.complete for kill in kills)
    assert_both_readers_open(*(kill.repaired for kill in kills))


@pytest.fixture
def small_disk(tmp_path):
    """A command prefix that puts a file system of 300 KiB on a folder, for that program alone."""
    folder = tmp_path / "disk"
    folder.mkdir()
    script = f'mount -t tmpfs -o size=300k none {folder} && exec "$@"'
    user = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]
    prefix = ["unshare", *user, "--mount", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or run([*prefix, "true"], status=None).returncode:
        cannot_run_here("a mount namespace cannot be made")
    return prefix, folder


def test_a_full_disk_ends_the_recording_and_not_the_jvm(jdk, launch, small_disk, tmp_path):
    prefix, folder = small_disk
    jvm = launch([*prefix, *leaky_command(jdk)])
    jvm.wait_for("ready")
    load_library(jvm)
    # As jcmd does it: with no recorder to tell, the agent speaks on standard error.
    options = f'"nativemem=0,flush=10ms,file={folder}/out.jfr"'
    run([jdk.tool("jcmd"), jvm.pid, "JVMTI.agent_load", agent_path(), options])
    jvm.ask("small 100 4099", "done")
    inside = Path(f"/proc/{jvm.pid}/root{folder}/out.jfr")
    wait_until(lambda: sum(block.size == 4099 for block in blocks_in(inside)) == 100)

    jvm.send("churn 500000 0")
    assert "No space left on device" in jvm.wait_for("jfr-recorder: the recording ended early")
    jvm.ask("small 1 1", "done")
    saved = Path(shutil.copy(inside, tmp_path))
    jvm.finish()
    assert sum(block.size == 4099 for block in blocks_in(saved)) == 100
    assert not jfr_json(saved)["complete"]
    assert_both_readers_open(saved)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline


def test_a_disk_that_fills_during_a_rotation_keeps_the_finished_files(launch, small_disk):
    prefix, folder = small_disk
    target = start_workload(launch, folder / "out.jfr", "nativemem=0,rotate=1k", prefix)
    while (status := request(target, "dump"))["recording"]:
        target.ask("keep 500 101", "done")
    assert "No space left" in status["failure"]
    files = sorted(Path(f"/proc/{target.pid}/root{folder}").iterdir())
    assert len(files) > 2
    assert files[-1].name == "out.jfr"
    for path in files:
        recording = jfr.open(path)
        assert list(recording.events("profiler.Recording"))
        assert recording.warnings == []


def test_a_limit_on_file_size_does_not_signal_the_program(launch, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    target = start_workload(launch, tmp_path / "out.jfr", "nativemem=0", preexec_fn=limit)
    target.ask("churn 400000 101", "done")
    assert "File too large" in request(target, "stop")["failure"]
    target.finish()
    assert jfr_json(tmp_path / "out.jfr")["chunks"] == 1


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("missing/out.jfr", "cannot create .*No such file"),
        ("folder", "name a plain file"),
        ("link.jfr", "name a plain file"),
    ],
)
def test_an_unusable_name_is_refused_and_nothing_is_touched(name, complaint, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "precious").write_text("precious")
    (tmp_path / "link.jfr").symlink_to("precious")
    env = scenario_environment(tmp_path / name, "nativemem=0")
    refused = run([c_program("workload")], input="start\n", env=env, status=1)
    assert re.search(complaint, refused.stderr)
    assert (tmp_path / "link.jfr").read_text() == "precious"


def test_earlier_files_are_kept_and_names_expand(tmp_path):
    steps = ["stop", "start", "stop", "start", "stop", r"start file=a\,b-%p-%t-100%%.jfr"]
    run_workload(tmp_path, "nativemem=0", *steps)
    odd, *others = sorted(path.name for path in tmp_path.iterdir())
    assert others == ["out.jfr", "out.old-1.jfr", "out.old-2.jfr"]
    assert re.fullmatch(r"a,b-\d+-\d{8}-\d{6}-100%\.jfr", odd)


def test_two_processes_with_one_name_get_a_file_each(launch, tmp_path):
    first, second = (start_workload(launch, tmp_path / "out.jfr", "nativemem=0") for _ in range(2))
    assert request(first, "stop")["file"] == str(tmp_path / "out.jfr")
    status = request(second, "stop")
    assert [notice["code"] for notice in status["notices"]] == ["name-in-use"]
    assert {path.name for path in tmp_path.iterdir()} == {"out.jfr", f"out.{second.pid}.jfr"}


def test_a_recording_ends_after_its_duration_and_leaves_nothing_behind(launch, tmp_path):
    target = start_workload(launch, tmp_path / "out.jfr", "nativemem=0,duration=200ms")
    wait_until(lambda: not request(target, "status")["recording"])
    wait_until(lambda: len(os.listdir(f"/proc/{target.pid}/task")) == 1)
    assert sorted(os.listdir(f"/proc/{target.pid}/fd")) == ["0", "1", "2"]
    assert not list(Path("/tmp").glob(f".jfr-recorder-{target.pid}-*"))
    assert request(target, "stop")["memory"] == 0
    assert jfr_json(tmp_path / "out.jfr")["complete"]


@contextlib.contextmanager
def writer_held(pid):
    """Stop the writer thread alone, as a hung disk would."""
    seize, interrupt, detach, any_thread = 0x4206, 0x4207, 17, 0x40000000
    tasks = Path(f"/proc/{pid}/task").iterdir()
    [writer] = [int(task.name) for task in tasks if (task / "comm").read_text() == "jfr-writer\n"]
    ptrace = ctypes.CDLL(None).ptrace
    if ptrace(seize, writer, None, None) != 0:
        cannot_run_here("ptrace is not allowed")
    ptrace(interrupt, writer, None, None)
    os.waitpid(writer, any_thread)
    try:
        yield
    finally:
        ptrace(detach, writer, None, None)


def test_a_stalled_writer_stalls_no_program_and_makes_no_false_leak(launch, tmp_path):
    target = start_workload(launch, tmp_path / "out.jfr", "nativemem=0,flush=60s")
    target.ask("keep 1000 101", "done")
    with writer_held(target.pid):
        target.ask("churn 200000 103", "done")
        target.ask("release", "done")
    status = request(target, "stop")
    assert [notice["code"] for notice in status["notices"]] == ["writer-behind"]
    sizes = jfr.open(tmp_path / "out.jfr").columns("profiler.Malloc")["size"]
    assert (sizes == 103).sum() + status["declined_samples"] == 200000
    assert jfr.leaks(tmp_path / "out.jfr").total_bytes < 10_000
