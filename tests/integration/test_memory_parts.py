"""`--memory` on JVMs that grow in a known way."""

import re
from pathlib import Path

import pytest

import jfr
from tests.support import each_jdk, java_command, jfr_json, jfr_read, maven_jars, require_jdk
from tests.support.growth import (
    MIB,
    STEPS,
    WAYS,
    gain,
    grow_command,
    kernel_rss,
    record,
    resident_by_nmt,
    started,
)

JEMALLOC, TCMALLOC = "libjemalloc.so.2", "libtcmalloc_minimal.so.4"
CASES = [
    *((version, way, "") for version in (8, 17, 25) for way in WAYS),
    *((17, way, JEMALLOC) for way in ("malloc", "mapping", "classes")),
    (17, "malloc", TCMALLOC),
]


def grow(version, way, allocator, folder):
    """The report, the bytes by which the program says it grew, and the kernel's RSS."""
    command = grow_command(require_jdk(version), folder)
    with started(command, env={"LD_PRELOAD": allocator}) as target:
        if allocator and allocator not in Path(f"/proc/{target.pid}/maps").read_text():
            pytest.skip(f"{allocator} is not installed")
        report = record(target, folder / "out.jfr", f"{way} {STEPS} 5")
        return report, int(target.lines[-1].split()[1]), kernel_rss(target.pid)


@pytest.mark.parametrize(("version", "way", "allocator"), CASES)
def test_the_growing_part_is_named_with_its_size(version, way, allocator, tmp_path):
    report, grown, rss = grow(version, way, allocator, tmp_path)
    assert report.findings[0].part == WAYS[way]
    assert gain(report, WAYS[way]) == pytest.approx(grown, rel=0.1)
    assert report.part("unexplained").bytes < 0.05 * report.rss
    assert report.rss == pytest.approx(rss, rel=0.05)
    assert min(min(part.history) for part in report.parts) >= 0
    assert sum(part.bytes for part in report.parts) == report.rss
    if way in ("malloc", "mapping", "files"):
        assert any(frame.startswith("Grow.step:") for frame in report.findings[0].stack)


@pytest.mark.parametrize(
    ("version", "collector"), [(8, "Parallel"), (11, "Serial"), (17, "G1"), (25, "G1"), (25, "Z")]
)
def test_the_jvms_parts_agree_with_native_memory_tracking(version, collector, tmp_path):
    """All of it is older than the recording, and so is a mapping that nobody may claim."""
    jdk = require_jdk(version)
    flags = [f"-XX:+Use{collector}GC", "-XX:NativeMemoryTracking=detail"]
    with started(grow_command(jdk, tmp_path, flags)) as target:
        for line in ("classes 70 0", "heap 100 0", "threads 20 0", "large 30 0", "mapping 40 0"):
            target.ask(line, "done")
        report = record(target, tmp_path / "out.jfr")
        for name, resident in resident_by_nmt(jdk, target.pid).items():
            assert report.part(name).bytes == pytest.approx(resident, rel=0.05), name
    assert report.part("unexplained").bytes == pytest.approx(40 * MIB, rel=0.1)
    assert 30 * MIB < report.malloc_before_recording <= report.malloc_handed_out


def test_a_slow_leak_leads_a_heap_that_grows_much_faster(jdk, tmp_path):
    # What survived collections would be a leak too, and the faster one.
    never_collected = ["-XX:+UseSerialGC", "-Xms1g", "-Xmn900m"]
    with started(grow_command(jdk, tmp_path, never_collected)) as target:
        report = record(
            target, tmp_path / "out.jfr", *["heap 24 1", "malloc 1 60"] * 20, nativemem="16k"
        )
    assert [finding.part for finding in report.findings[:2]] == ["malloc_in_use", "java_heap"]


def test_zgcs_three_views_of_one_heap_are_said(tmp_path):
    flags = ["-XX:+UseZGC", "-Xms64m", "-XX:+AlwaysPreTouch"]
    with started(grow_command(require_jdk(17), tmp_path, flags)) as target:
        report = record(target, tmp_path / "out.jfr")
    assert report.part("java_heap").bytes == 3 * 64 * MIB
    assert any("RSS overstates it by 128 MiB" in note for note in report.notes)


def test_retention_is_told_from_untouched_blocks_and_goes_with_a_trim(jdk, tmp_path):
    with started(grow_command(jdk, tmp_path)) as target:
        target.ask("untouched 60 0", "done")
        target.ask("holes 64 0", "done")
        before = record(target, tmp_path / "before.jfr")
        after = record(target, tmp_path / "after.jfr", "trim 1 0")
    assert before.part("malloc_retained").bytes == pytest.approx(64 * MIB, rel=0.1)
    assert after.part("malloc_retained").bytes < 16 * MIB
    in_use = before.part("malloc_in_use").bytes
    assert after.part("malloc_in_use").bytes == pytest.approx(in_use, rel=0.05)
    assert in_use < before.malloc_handed_out / 3
    text = " ".join(jfr_read(tmp_path / "before.jfr", "--memory").stdout.split())
    assert re.search("retention, not a leak.*trim.*MALLOC_ARENA_MAX", text)


def test_deleted_files_are_shown_with_their_stack_and_the_limit_on_mappings(jdk, tmp_path):
    with started(grow_command(jdk, tmp_path)) as target:
        record(target, tmp_path / "out.jfr", "files 40 10")
    limit = int(Path("/proc/sys/vm/max_map_count").read_text())
    for view in ("--memory", "--leaks"):
        text = " ".join(jfr_read(tmp_path / "out.jfr", view).stdout.split())
        for expected in ("Grow.mapDeletedFile", f"{tmp_path}/segment-", "deleted", f"{limit:,}"):
            assert expected in text, view
    site = jfr_json(tmp_path / "out.jfr", "--leaks")["sites"][0]
    assert (site["kind"], site["bytes"], site["count"]) == ("mmap", 40 * MIB, 40)
    printed = jfr_json(tmp_path / "out.jfr", "--memory")
    assert list(printed["parts"]) == [
        *("java_heap", "jvm", "thread_stacks", "malloc_in_use", "malloc_retained"),
        *("mappings", "files", "agent", "unexplained"),
    ]
    assert sum(printed["parts"].values()) == printed["rss"]


def test_without_mappings_the_jvm_is_still_found_and_the_programs_are_unexplained(jdk, tmp_path):
    with started(grow_command(jdk, tmp_path)) as target:
        report = record(target, tmp_path / "out.jfr", "classes 96 5", "mapping 48 0", nommap=True)
    assert gain(report, "unexplained") == pytest.approx(48 * MIB, rel=0.1)
    assert any("nommap" in finding.remedy for finding in report.findings)


def test_the_last_snapshot_finds_what_the_jvm_has_only_just_mapped(jdk, tmp_path):
    with started(grow_command(jdk, tmp_path)) as target:
        report = record(target, tmp_path / "out.jfr", "classes 96 0", nommap=True)
    assert gain(report, "jvm") > 80 * MIB
    assert gain(report, "unexplained") < 5 * MIB


@each_jdk(8, 25)
def test_what_the_jvm_maps_from_its_start_is_no_site(jdk, tmp_path, launch):
    command = java_command(jdk, "Grow", tmp_path, jni=["grow"], agent=f"file={tmp_path}/out.jfr")
    target = launch(command)
    for line in ("heap 64 0", "classes 64 0", "threads 4 0", "large 8 0"):
        target.ask(line, "done")
    target.finish()
    mapped = [site for site in jfr.leaks(tmp_path / "out.jfr").sites if site.kind == "mmap"]
    assert [site for site in mapped if site.cause.name == "anonymous mappings"] == []
    assert sum(site.bytes for site in mapped) < 4 * MIB
    parts = jfr_json(tmp_path / "out.jfr", "--memory")["parts"]
    assert parts["unexplained"] < 0.05 * sum(parts.values())


def test_a_rocksdb_workload_is_explained(jdk, tmp_path):
    jars = maven_jars("org.rocksdb:rocksdbjni:10.2.1:linux64")
    with started(java_command(jdk, "RocksLoad", tmp_path / "db", jars=jars)) as target:
        target.ask("40000", "done")
        report = record(target, tmp_path / "out.jfr", "60000")
    assert report.part("malloc_in_use").bytes > 10 * MIB
    assert report.part("unexplained").bytes < 0.05 * report.rss
