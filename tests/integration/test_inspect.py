"""`recorder inspect` on processes that have already grown."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

import jfr
import recorder as api
from jfr.report.text import text_report
from recorder.agent.remote import RemoteChannel
from recorder.attaching import Target
from recorder.inspection.recording import Wishes, inspect
from recorder.target.process import Process
from tests.support import c_program, each_jdk, java_command, jfr_json, jfr_read, recorder
from tests.support.attaching import (
    BLOCK,
    attached_command,
    ready,
    refusal,
    require_ptrace,
    wait_until,
)
from tests.support.browser import chromium, opened
from tests.support.commands import RECORDER
from tests.support.containers import in_container, pid_inside
from tests.support.holders import (
    COLLECTORS,
    ROCKSDB,
    WAYS,
    faults,
    grown,
    inspected,
    lost_share,
)
from tests.support.jdks import require_jdk
from tests.support.maven import maven_jars
from tests.support.readers import jdk_events, jmc_events
from tests.support.scenarios import allocator

MIB = 1 << 20
SECRET = "password=swordfish"
# `./dev stress holders` has every way on every JDK and collector.
CASES = [
    ("direct", 8, "Parallel"),
    ("deflater", 8, "G1"),
    ("loader", 17, "G1"),
    ("rocks", 17, "G1"),
    ("jna", 17, "ZGC"),
    ("arena", 25, "ZGC"),
    ("netty", 17, "Parallel"),
    ("cache", 11, "G1"),
    ("heap", 21, "G1"),
    ("dropped", 17, "G1"),
    ("linked", 17, "Parallel"),
    ("list", 25, "G1"),
]


def dumps_in(folder):
    return list(Path(folder).glob(".jfr-recorder-dump-*"))


@pytest.mark.parametrize(("name", "release", "collector"), CASES)
def test_the_right_holder_comes_first_with_its_bytes(name, release, collector, tmp_path):
    with grown(require_jdk(release), name, tmp_path, COLLECTORS[collector]) as (jvm, truth):
        found = inspected(jvm.pid, tmp_path, "--heap-dump", "--dump-dir", tmp_path)
    first = found["holders"][0]
    assert faults(name, first, truth) == [], (truth, first)
    assert first["bytes_low"] <= first["bytes"] <= first["bytes_high"]
    assert sum(e["bytes"] for e in found["holders"]) == pytest.approx(found["total_bytes"], abs=200)
    assert lost_share(found) < 0.02
    assert dumps_in(tmp_path) == []
    if name == "deflater":
        assert first["noun"] == "zlib stream"
        assert first["count"] == pytest.approx(WAYS[name].steps, rel=0.02)
        said = jfr_read(tmp_path / "out.jfr", "--holders").stdout
        assert "Keeper.RETRIES → ArrayDeque → Keeper$Job.packer → Deflater\n" in said


def test_a_lost_block_is_unknown_without_a_dump_and_a_certain_leak_with_one(jdk, tmp_path):
    with grown(jdk, "lost", tmp_path) as (jvm, truth):
        recorder("attach", "--jvm", jvm.pid, "-d", "1s", "-o", tmp_path / "plain.jfr")
        blind = inspected(jvm.pid, tmp_path, "-o", "blind.jfr")
        found = inspected(jvm.pid, tmp_path, "--heap-dump", "--show-content")
    assert "run recorder inspect" in jfr.diagnose(tmp_path / "plain.jfr").answer.conclusion
    assert "holds no inspection" in jfr_read(tmp_path / "plain.jfr", "--holders", status=1).stderr

    assert (blind["holders"][0]["state"], lost_share(blind)) == ("unknown", 0)
    assert blind["sizes"][0]["count"] >= WAYS["lost"].steps
    assert SECRET not in json.dumps(blind)
    assert SECRET.encode() not in (tmp_path / "blind.jfr").read_bytes()
    assert jfr.diagnose(tmp_path / "blind.jfr").answer.status != "leak"

    assert faults("lost", found["holders"][0], truth) == []
    assert found["holders"][0]["content"] == [SECRET]
    assert jfr_json(tmp_path / "out.jfr", "--holders") == found
    answer = jfr.diagnose(tmp_path / "out.jfr").answer
    assert (answer.status, answer.conclusive, answer.findings[0].reason) == ("leak", True, "lost")
    for events in (
        jdk_events(tmp_path / "out.jfr", "profiler.Holder"),
        jmc_events(tmp_path / "out.jfr", "profiler.Holder"),
    ):
        assert len(events) == len(found["holders"])


def test_during_a_recording_a_site_has_its_holder_and_a_holder_its_stack(jdk, tmp_path):
    path = tmp_path / "recording.jfr"
    with grown(jdk, "direct", tmp_path) as (jvm, _), api.attach(jvm.pid, path) as session:
        jvm.ask("", "ready")
        found = inspected(jvm.pid, tmp_path, "--heap-dump", "-o", "copy.jfr")
        assert session.status().recording
    assert found["holders"][0]["place"]["name"] == "Keeper.keepThumbnail"
    for file in (path, tmp_path / "copy.jfr"):
        assert jfr.holders(file).inspection.holders[0].stack
    site = jfr_json(path, "--leaks")["sites"][0]
    assert (site["place"]["name"], site["holder"]["path"][0]) == (
        "Keeper.keepThumbnail",
        "Keeper.THUMBNAILS",
    )
    chain = "Keeper.THUMBNAILS → HashMap → DirectByteBuffer"
    assert f"Held by {chain}" in text_report(jfr.leaks(path))
    assert chain in text_report(jfr.diagnose(path))
    jfr_read(path, "--diagnose", "--html", tmp_path / "page.html")
    with chromium() as browser, opened(browser, tmp_path / "page.html") as page:
        assert chain in page.inner_text("#holders-body tr:first-child")


def test_old_mappings_threads_and_freed_blocks(jdk, tmp_path):
    with grown(jdk, "mapping", tmp_path) as (jvm, _):
        found = inspected(jvm.pid, tmp_path)
    of_text = sum(each["resident_bytes"] for each in found["mappings"] if each["name"] == "text")
    assert of_text == pytest.approx(1500 * 65536, rel=0.1)
    assert "anonymous mappings" in found["conclusion"].partition(". ")[0]
    assert {"VM Thread", "Finalizer"} <= {each["name"] for each in found["threads"]}
    with grown(jdk, "discarded", tmp_path) as (jvm, _):
        assert inspected(jvm.pid, tmp_path)["blocks"] < 100_000


@pytest.mark.parametrize("name", ["jemalloc", "tcmalloc"])
def test_another_allocator_gives_what_it_can_and_says_what_is_missing(jdk, name, tmp_path):
    with grown(jdk, "direct", tmp_path, env={"LD_PRELOAD": allocator(name)}) as (jvm, _):
        found = inspected(jvm.pid, tmp_path, "--heap-dump")
    assert faults("direct", found["holders"][0], 1500 * 65536) == []
    assert found["malloc_bytes"] > 1500 * 65536
    assert "no-blocks" in [note["code"] for note in found["notes"]]
    counts = [row["count"] for row in found["sizes"] if row["sizes"] == [65536, 65536]]
    assert counts == ([pytest.approx(1500, rel=0.05)] if name == "jemalloc" else [])


def test_a_busy_healthy_store_has_next_to_nothing_lost(jdk, launch, tmp_path):
    jvm = ready(launch(java_command(jdk, "RocksLoad", "store", jars=maven_jars(ROCKSDB))))
    jvm.ask("60000", "done")
    jvm.send("10000000")
    found = inspected(jvm.pid, tmp_path, "--heap-dump")
    assert lost_share(found) < 0.02
    assert found["holders"][0]["owner"].startswith("org.rocksdb.")


def test_a_program_that_is_no_jvm_needs_no_dump(launch, tmp_path):
    require_ptrace()
    program = ready(launch([c_program("attached")]))
    program.ask("leak 500", "leaked")
    first = inspected(program.pid, tmp_path, flag="--pid")["holders"][0]
    assert (first["state"], first["bytes"]) == ("lost", pytest.approx(500 * BLOCK, rel=0.02))
    assert first["resident_bytes"] < first["bytes"] / 4
    assert "is not a JVM" in refusal("inspect", "--pid", program.pid, "--heap-dump")


@each_jdk(8, 25)
def test_in_a_container_a_tmpfs_is_refused_and_a_disk_is_used(jdk, launch, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    disk.chmod(0o777)
    setup = f"mkdir data; mount --bind {disk} data"
    pid = pid_inside(
        ready(launch(in_container(tmp_path / "root", attached_command(jdk), setup=setup)))
    )
    said = refusal("inspect", "--jvm", pid, "--heap-dump", cwd=tmp_path)
    assert "/tmp is a tmpfs" in said and "--dump-dir" in said
    done = recorder("inspect", "--jvm", pid, "--heap-dump", "--dump-dir", "/data", cwd=tmp_path)
    assert done.stderr.startswith("The heap dump may stop the JVM for up to about")
    assert jfr.holders(tmp_path / "out.jfr").inspection.heap_bytes > 0
    assert list(disk.iterdir()) == []


def test_a_disk_without_room_is_refused_before_the_jvm_stops(jdk, launch, tmp_path, monkeypatch):
    jvm = ready(launch(attached_command(jdk)))
    full = os.statvfs_result((4096, 4096, 1 << 20, 10, 10, 1, 1, 1, 0, 255))
    monkeypatch.setattr(os, "fstatvfs", lambda _: full)
    wishes = Wishes(heap_dump=True, dump_folder=str(tmp_path))
    with pytest.raises(api.RecorderError, match=r"has 40\.0 KiB free"):
        inspect(Target(jvm.pid), str(tmp_path / "out.jfr"), wishes, print, lambda *_: None)
    assert not (tmp_path / "out.jfr").exists()


def test_an_interrupted_dump_is_private_and_leaves_nothing(jdk, tmp_path):
    with grown(jdk, "linked", tmp_path) as (jvm, _):
        words = ["inspect", "--jvm", str(jvm.pid), "--heap-dump", "--dump-dir", str(tmp_path)]
        command = subprocess.Popen([*RECORDER, *words], cwd=tmp_path, stderr=subprocess.PIPE)
        [folder] = wait_until(lambda: dumps_in(tmp_path))
        assert folder.stat().st_mode & 0o777 == 0o700
        command.send_signal(signal.SIGTERM)
        assert b"Traceback" not in command.communicate()[1]
        assert (command.returncode, dumps_in(tmp_path)) == (130, [])
        assert "is not being recorded" in refusal("status", "--jvm", jvm.pid)


def test_without_ptrace_the_agent_opens_the_memory_but_only_after_an_attach(
    jdk, tmp_path, monkeypatch
):
    real_open = os.open

    def as_under_yama(path, *arguments, **options):
        if str(path).endswith("/mem"):
            raise PermissionError(path)
        return real_open(path, *arguments, **options)

    with grown(jdk, "cache", tmp_path) as (jvm, truth), api.attach(jvm.pid, tmp_path / "out.jfr"):
        monkeypatch.setattr(os, "open", as_under_yama)
        path = inspect(Target(jvm.pid), None, Wishes(), print, lambda *_: None)
        channel, (ours, theirs) = RemoteChannel(Process.find(jvm.pid)), socket.socketpair()
        with ours, theirs, pytest.raises(api.RecorderError, match="just attached"):
            channel.request("open-memory", theirs.fileno())
        channel.close()
    assert faults("cache", jfr_json(path, "--holders")["holders"][0], truth) == []
