"""What `--memory` concludes from snapshots whose course is known."""

import dataclasses
import json
import random

import pytest

import jfr
from jfr.events.process import MappedFolder, ProcessMemory, ResidentParts
from jfr.events.recorder import RecordingEvent
from jfr.report.json import memory_json
from jfr.report.memory_text import memory_text
from tests.support import jfr_read
from tests.support.memory import explain

MIB, GIB = 1 << 20, 1 << 30
BASE = {"javaHeap": 300 * MIB, "jvm": 80 * MIB, "mallocInUse": 50 * MIB, "files": 30 * MIB}
PARTS = (*BASE, "threadStacks", "mallocRetained", "mappings", "agent", "unexplained")


def blank(event_class, ticks, **values):
    empty = {each.name: "" if each.type is str else 0 for each in dataclasses.fields(event_class)}
    return event_class(**empty | {"startTime": ticks} | values)


@pytest.fixture
def write(tmp_path):
    def write(*, seconds=300, name="a", extra=(), heap_limit=GIB, **courses):
        """Each course gives a part's extra bytes at a time."""
        path = tmp_path / f"{name}.jfr"
        with jfr.Writer(path, start_ticks=0) as writer:
            writer.write(blank(RecordingEvent, 0, id=name, formatVersion=1, allocator="libc.so.6"))
            for second in range(seconds + 1):
                parts = {
                    part: BASE.get(part, 0) + int(courses.get(part, lambda _: 0)(second))
                    for part in PARTS
                }
                ticks, rss = second * 10**9, sum(parts.values())
                sizes = {"rss": rss, "reclaimable": parts["files"], "javaHeapLimit": heap_limit}
                writer.write(blank(ResidentParts, ticks, **sizes, **parts))
                writer.write(
                    blank(ProcessMemory, ticks, rss=rss, limit=2 * GIB, machineMemory=64 * GIB)
                )
            for event in extra:
                writer.write(event)
        return path

    return write


def rising(second):
    return second * MIB


def start_up(second):
    return min(second, 30) * 20 * MIB


def test_a_leak_has_its_rate_and_its_time_to_the_limit(write):
    report = explain(write(mallocInUse=rising))
    assert [part.name for part in report.parts if part.growing] == ["malloc_in_use"]
    assert report.bytes_per_second == pytest.approx(MIB)
    assert report.limit.of_container
    assert report.limit.seconds_left == pytest.approx(2048 - 430 - 300)
    assert "container's limit of 2.00 GiB in 22.0 min" in memory_text(report)


def test_the_heap_stops_at_its_maximum(write):
    report = explain(write(javaHeap=rising))
    assert "Only the Java heap grows" in report.conclusion
    assert report.limit.seconds_left is None
    beyond = explain(write(name="b", javaHeap=rising, heap_limit=4 * GIB))
    assert beyond.limit.seconds_left == pytest.approx(2048 - 430 - 300)


def test_a_leak_leads_a_faster_heap_and_goes_on_after_it(write):
    report = explain(write(javaHeap=lambda second: 2 * rising(second), mallocInUse=rising))
    assert [finding.part for finding in report.findings] == ["malloc_in_use", "java_heap"]
    assert report.limit.seconds_left == pytest.approx(2048 - 1024 - 130 - 300)


def test_the_page_cache_does_not_run_into_the_limit(write):
    report = explain(write(files=rising))
    assert report.findings[0].part == "files"
    assert report.limit.seconds_left is None


def test_a_slow_leak_leads_a_large_start_up(write):
    report = explain(write(javaHeap=start_up, mallocInUse=lambda second: second * MIB / 20))
    assert report.findings[0].part == "malloc_in_use"
    assert not report.part("java_heap").growing


@pytest.mark.parametrize(
    "course",
    [
        lambda second: 0,
        start_up,
        lambda second: second % 43 * MIB,
        lambda second: second % 101 * MIB,
        lambda second: random.Random(second).randrange(40 * MIB),
        lambda second: 200 * MIB * (second >= 299),
        lambda second: 200 * MIB * (second > 150),
        lambda second: 200 * MIB * (second > 230),
    ],
    ids=["level", "start-up", "saw", "slow saw", "noise", "last spike", "step", "late step"],
)
def test_what_does_not_keep_rising_is_not_growing(write, course):
    report = explain(write(mallocInUse=course))
    assert not report.part("malloc_in_use").growing
    assert report.limit.seconds_left is None


def test_large_retention_is_said_though_it_is_level(write):
    report = explain(write(mallocRetained=lambda _: GIB, jvm=lambda second: second * 10_000))
    assert "retention, not a leak" in report.conclusion
    assert "MALLOC_ARENA_MAX" in report.findings[0].remedy


def test_a_long_recording_keeps_its_ends_in_few_points(write):
    report = explain(write(seconds=5000, mappings=lambda second: second * 1000))
    assert 300 < len(report.seconds) <= 600
    assert (report.seconds[0], report.seconds[-1]) == (0, 5000)
    assert report.part("mappings").bytes_per_second == pytest.approx(1000)


def test_one_snapshot_is_enough(write):
    report = explain(write(seconds=0))
    assert "Java heap" in memory_text(report, unicode=False).encode("ascii").decode()
    assert json.loads(memory_json(report))["rss"] == sum(BASE.values())


def test_a_files_name_stays_text(write):
    folder = MappedFolder(0, "/d\x1b[2J", "/d\x1b[2J/\n", 99, 99, GIB, 30 * MIB)
    text = memory_text(explain(write(extra=[folder])))
    assert "/d\\x1b[2J" in text
    assert "\x1b" not in text


def test_snapshots_with_a_damaged_type_are_left_out(write):
    damaged = write().read_bytes().replace(b"mallocRetained", b"mallocRetainex")
    assert explain(damaged) is None


def test_two_processes_or_no_snapshots_get_one_line(write):
    both = jfr_read(write(), write(name="b"), "--memory", status=2)
    assert "one process" in both.stderr
    none = jfr_read(write(name="c", seconds=-1), "--memory", status=1)
    assert "holds no snapshots" in none.stderr
    assert len(both.stderr.splitlines()) == len(none.stderr.splitlines()) == 1
