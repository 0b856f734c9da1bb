"""Mappings as sites, to the byte, and snapshots of programs that are no JVM."""

import os
import re
import time
from collections import Counter
from pathlib import Path

import pytest

import jfr
import recorder
from recorder.attaching import control
from recorder.target.process import Process
from tests.support import agent_path, c_program, cannot_run_here, jdk_events, jfr_read, run
from tests.support.growth import MIB
from tests.support.memory import explain

UNIT = 64 << 10
SHAPES = {
    "whole": 3,
    "trimmed": 13,
    "mapped_over": 7,
    "fixed": 4,
    "committed": 6,
    "grown": 17,
    "shrunk": 5,
    "from_before": 2,
    "failed": 9,
    "of_file": 10,
}


@pytest.fixture
def start(launch, tmp_path):
    """Runs map_calls under the agent until it has made its mappings."""

    def start(*arguments, options="", preload="", program=None, **popen):
        env = {
            "LD_PRELOAD": f"{agent_path()} {preload}",
            "JFR_RECORDER_OPTIONS": f"file={tmp_path}/out.jfr,{options}",
        }
        target = launch(
            [program or c_program("map_calls"), *arguments], env=env, cwd=tmp_path, **popen
        )
        target.wait_for("ready")
        target.ask("", "done")
        return target

    return start


def mapped_units(source):
    units = Counter()
    for site in jfr.leaks(source).sites:
        if site.kind == "mmap":
            assert site.bytes_low == site.bytes == site.bytes_high
            units[site.stack[1].name] += site.bytes / UNIT
    return dict(units)


def test_every_shape_of_call_is_exact_after_an_attach(launch, tmp_path):
    target = launch([c_program("map_calls"), "shapes"], cwd=tmp_path)
    target.wait_for("ready")
    with recorder.attach(target.pid, tmp_path / "out.jfr"):
        target.ask("", "done")
    assert mapped_units(tmp_path / "out.jfr") == SHAPES
    assert explain(tmp_path / "out.jfr").reserved_bytes == 1000 * UNIT
    assert "reserve another 62.5 MiB" in " ".join(
        jfr_read(tmp_path / "out.jfr", "--leaks").stdout.split()
    )
    events = [event["values"] for event in jdk_events(tmp_path / "out.jfr", "profiler.Mapping")]
    assert [each["path"] for each in events if each["path"]] == [f"{tmp_path}/data.bin"]


FROM_THE_START = SHAPES | {"from_before": 502}


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_what_an_allocator_maps_is_not_counted_again(start, tmp_path, allocator):
    target = start("shapes", preload=allocator)
    if "cannot be preloaded" in target.output:
        pytest.skip(f"{allocator} is not installed")
    target.finish()
    assert mapped_units(tmp_path / "out.jfr") == FROM_THE_START
    totals = sorted(
        jfr.open(tmp_path / "out.jfr").events("AllocatorTotals"), key=lambda e: e.startTime
    )
    assert totals[-1].inUse == pytest.approx(512 * UNIT, rel=0.05)


@pytest.mark.parametrize("options", ["nommap", "function=malloc", "minsize=1g"])
def test_options_leave_mappings_out(start, tmp_path, options):
    start("shapes", options=options).finish()
    assert "profiler.Mapping" not in jfr.open(tmp_path / "out.jfr").counts()


@pytest.mark.parametrize("options", ["flush=10ms", "nativemem=0"])
def test_addresses_that_threads_hand_each_other_give_no_false_or_hidden_leak(
    start, tmp_path, options
):
    start("churn", options=options).finish()
    assert mapped_units(tmp_path / "out.jfr") == {"churn": 8 * 50, "main": 510}


@pytest.mark.parametrize(
    ("seed", "options"), [(1, "flush=10ms"), (2, "flush=10ms,rate=0,rotate=64k")]
)
def test_random_calls_leave_what_the_program_counted(start, tmp_path, seed, options):
    target = start("random", seed, options=options)
    target.finish()
    expected = int(re.search(r"(\d+) pages", target.output)[1]) * os.sysconf("SC_PAGESIZE") / UNIT
    assert mapped_units(tmp_path / "out.jfr")["at_random"] == expected
    assert mapped_units(sorted(tmp_path.glob("*.jfr")))["at_random"] == expected


def test_rotated_files_carry_mappings_and_history_over(start, tmp_path):
    target = start("shapes", options="rotate=1s")
    while control(Process.find(target.pid), "dump").file_index < 2:
        time.sleep(0.05)
    target.finish()
    files = sorted(tmp_path.glob("out*.jfr"))
    for chosen in ([tmp_path / "out.jfr"], files, [files[0], tmp_path / "out.jfr"]):
        assert mapped_units(chosen) == FROM_THE_START
        report = explain(chosen)
        assert report.reserved_bytes == 1000 * UNIT
        assert report.seconds[0] < report.seconds[-1] - 1


def test_60000_mappings_are_counted_and_named(start, tmp_path):
    start("pile", 60_000).finish()
    report = explain(tmp_path / "out.jfr")
    assert report.mapping_count > 60_000
    assert report.part("files").bytes == pytest.approx(60_000 * os.sysconf("SC_PAGESIZE"), rel=0.05)
    assert report.part("agent").bytes < 32 * MIB
    assert "60,000 of them of deleted files" in " ".join(report.findings[0].evidence)
    assert jfr.leaks(tmp_path / "out.jfr").sites[0].count == 60_000


def test_a_full_table_is_said_and_gives_no_false_leak(start, tmp_path):
    start("pile", 40_000, options="memlimit=8m").finish()
    report = jfr.leaks(tmp_path / "out.jfr")
    assert 0 < report.sites[0].count < 40_000
    assert "mappings-limit" in [note.code for note in report.notes]


@pytest.mark.parametrize("way", ["read", "as-nobody"])
def test_only_pages_that_were_written_are_resident(start, tmp_path, way):
    if way == "as-nobody" and os.geteuid() != 0:
        cannot_run_here("only root can change its user")
    start(way).finish()
    report = explain(tmp_path / "out.jfr")
    assert report.part("mappings").bytes == pytest.approx(256 * UNIT, rel=0.1)


def test_threads_that_were_never_joined_keep_their_stacks(start, tmp_path):
    target = start("unjoined")
    while len(os.listdir(f"/proc/{target.pid}/task")) > 3:
        time.sleep(0.01)
    target.finish()
    last = max(jfr.open(tmp_path / "out.jfr").events("ResidentParts"), key=lambda e: e.startTime)
    assert last.stackCount == 64 + 3  # With the first thread's, and the agent's two.
    assert last.threadStacks > 64 * os.sysconf("SC_PAGESIZE")


@pytest.mark.parametrize("chunk_size", [256, 48])
def test_glibc_is_not_asked_to_count_a_multitude_of_free_chunks(launch, tmp_path, chunk_size):
    target = launch([c_program("map_calls"), "fragment", chunk_size - 8], cwd=tmp_path)
    target.ask("", "done")
    with recorder.attach(target.pid, tmp_path / "out.jfr"):
        pass
    assert "profiler.AllocatorTotals" not in jfr.open(tmp_path / "out.jfr").counts()
    report = explain(tmp_path / "out.jfr")
    assert any("would stall" in note for note in report.notes)
    held = report.part("malloc_in_use").bytes + report.part("malloc_retained").bytes
    assert held == pytest.approx(400_000 * chunk_size, rel=0.05)
    if chunk_size > 128:  # Smaller ones are in the fast bins.
        assert report.part("malloc_retained").bytes == pytest.approx(held / 2, rel=0.05)


def test_glibc_is_no_longer_asked_once_a_multitude_has_been_freed(start, tmp_path):
    start("fragment", 248).finish()
    assert "profiler.AllocatorTotals" in jfr.open(tmp_path / "out.jfr").counts()
    assert any("would stall" in note for note in explain(tmp_path / "out.jfr").notes)


def test_a_containers_limit_reaches_the_report(tmp_path):
    """The program sees a tree of cgroups of the test's making, in a mount namespace of its own."""
    mounts = Path("/proc/self/mountinfo").read_text()
    found = re.search(r" (\S+) \S+( \S+:\d+)* - cgroup \S+ \S*memory", mounts)
    found = found or re.search(r" (\S+) \S+( \S+:\d+)* - cgroup2 ", mounts)
    if not found or run(["unshare", "-rm", "true"], status=None).returncode:
        cannot_run_here("no cgroups, or no mount namespaces")
    (tmp_path / "groups").mkdir()
    for name in ("memory.max", "memory.limit_in_bytes"):
        (tmp_path / "groups" / name).write_text(f"{300 * MIB}\n")
    script = 'mount --bind groups "$0" && exec env "$@"'
    agent = [f"LD_PRELOAD={agent_path()}", "JFR_RECORDER_OPTIONS=file=out.jfr"]
    program = [c_program("map_calls"), "read"]
    run(["unshare", "-rm", "sh", "-c", script, found[1], *agent, *program], cwd=tmp_path)
    limit = explain(tmp_path / "out.jfr").limit
    assert (limit.bytes, limit.of_container) == (300 * MIB, True)
