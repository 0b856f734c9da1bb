"""The joined answer on processes whose every byte is known, and that the views agree with it."""

import dataclasses
import json

import pytest

import jfr
from jfr.events.allocation import AllocatorTotals, Collection, TouchedBlock
from jfr.events.calls import Mapping
from jfr.events.process import HeapSurvivors, ProcessMemory, ResidentParts
from jfr.events.recorder import OtherAllocator, Statistics
from jfr.report.conclusion import conclusion
from tests.support import jfr_json, jfr_read
from tests.support.synthetic import KIB, MIB, Script, stack, ticks

GIB = 1 << 30
SECONDS = 60
CACHE = stack("librocksdbjni.so!rocksdb::BlockFetcher::ReadBlockContents", "com.shop.Store.get:7")


def blank(event_class, time, **values):
    empty = {each.name: 0 for each in dataclasses.fields(event_class)}
    return event_class(**empty | {"startTime": ticks(time)} | values)


class Process(Script):
    """Its snapshots follow from its blocks, and from `others`: a part's extra bytes by time."""

    def __init__(self, seconds=SECONDS, interval=16 * KIB, **others):
        super().__init__(seconds, interval=interval)
        self.others = others
        self._blocks = []

    def flow(self, where, size, step, *, life=None, touched=1.0, sampled=True, **times):
        for time in self.every(step, **times):
            end = time + life if life else float("inf")
            self._blocks.append((time, end, size, touched))
            if sampled:
                self.free(end, self.malloc(time, size, where))
        if touched < 1:
            self.add(TouchedBlock(ticks(self.seconds - 0.1), stack(where), GIB, int(GIB * touched)))
        return self

    def file(self, folder):
        for time in (0, *self.every(1), self.seconds - 0.001):
            live = [each[2:] for each in self._blocks if each[0] <= time < each[1]]
            parts = {"javaHeap": 300 * MIB, "jvm": 80 * MIB, "files": 30 * MIB}
            parts["mallocInUse"] = 50 * MIB + int(sum(size * share for size, share in live))
            for name, course in self.others.items():
                parts[name] = parts.get(name, 0) + int(course(time))
            rss = sum(parts.values())
            self.add(AllocatorTotals(ticks(time), 50 * MIB + sum(size for size, _ in live), 0))
            sizes = {"rss": rss, "reclaimable": parts["files"], "javaHeapLimit": GIB}
            self.add(blank(ResidentParts, time, **sizes, **parts))
            self.add(blank(ProcessMemory, time, rss=rss, limit=2 * GIB, machineMemory=64 * GIB))
        return self.write(folder / "out.jfr")


def leaking():
    return Process().flow("com.shop.Cart.add:12", 100 * KIB, 0.1)


def healthy():
    return Process().flow("com.shop.Cart.add:12", 100 * KIB, 0.1, life=0.5)


def untouched():
    return Process().flow("com.shop.Cart.add:12", 8 * MIB, 0.5, touched=0.05)


def blind():
    return healthy().flow("com.shop.Cart.add:13", 100 * KIB, 0.1, sampled=False)


def filling():
    return Process().flow(CACHE, 100 * KIB, 0.1)


def sparse():
    return Process(12, interval=512 * KIB).flow("com.shop.Cart.add:12", 4 * MIB, 3.7, life=1.4)


def answer_of(process, folder):
    return jfr.diagnose(process.file(folder)).answer


def test_a_leak_has_its_line_its_rate_and_a_range_of_time(tmp_path):
    found = jfr_json(leaking().file(tmp_path), "--diagnose")
    [finding] = found["findings"]
    assert (found["status"], found["conclusive"], found["explained"]) == ("leak", True, 1)
    assert (finding["cause"], finding["place"]["line"]) == ("malloc", 12)
    assert found["bytes_per_second_low"] <= 1000 * KIB <= found["bytes_per_second_high"]
    assert finding["resident_bytes"] == pytest.approx(SECONDS * 1000 * KIB, rel=0.02)
    limit, room = found["limit"], 2 * GIB - found["rss"] + 30 * MIB
    assert limit["seconds_left_low"] <= room / (1000 * KIB) <= limit["seconds_left_high"]


def test_a_healthy_process_has_no_finding_and_no_forecast(tmp_path):
    answer = answer_of(healthy(), tmp_path)
    assert (answer.status, answer.conclusive, answer.findings) == ("no-leak", True, ())
    assert answer.limit.seconds_left is None


def test_warm_up_and_the_recorder_are_named_and_are_no_finding(tmp_path):
    process = healthy()
    process.others = {"javaHeap": lambda t: t * MIB, "jvm": lambda t: t * 100 * KIB}
    process.others["agent"] = lambda t: t * 20 * KIB
    answer = answer_of(process, tmp_path)
    assert (answer.status, answer.findings, answer.limit.seconds_left) == ("no-leak", (), None)
    assert [name for name, _ in answer.warm_up] == ["java_heap", "jvm", "agent"]


def test_untouched_bytes_are_in_no_headline_and_are_labelled(tmp_path):
    file = untouched().file(tmp_path)
    [finding] = jfr.diagnose(file).answer.findings
    assert finding.bytes_per_second == pytest.approx(0.8 * MIB, rel=0.05)
    assert finding.resident_bytes == pytest.approx(0.05 * finding.bytes, rel=0.01)
    for options in ({}, {"group_by": "code"}):
        report = jfr.leaks(file, **options)
        assert report.sites[0].bytes_per_second == pytest.approx(16 * MIB, rel=0.05)
        text = " ".join(jfr.text_report(report).split())
        assert text.startswith("Leak: 48.0 MiB in 60.0 s, growing by 8")
        assert "KiB/s resident)" in text
        assert "Only 48.0 MiB of it is resident" in text
    assert "Only 48.0 MiB of it is resident" in " ".join(jfr_read(file, "--memory").stdout.split())


def test_the_leak_that_takes_more_memory_leads_one_that_allocates_more(tmp_path):
    process = untouched().flow("com.shop.Mail.send:3", 300 * KIB, 0.1)
    file = process.file(tmp_path)
    assert [each.place.line for each in jfr.diagnose(file).answer.findings] == [3, 12]
    assert "the fastest is com.shop.Mail.send:3" in conclusion(jfr.leaks(file))[1]


def test_growth_that_no_sample_stands_for_is_a_finding(tmp_path):
    answer = answer_of(blind(), tmp_path)
    [finding] = answer.findings
    assert (answer.status, finding.cause, finding.place) == ("leak", "unseen", None)
    assert answer.explained == 0
    assert finding.bytes_per_second == pytest.approx(1000 * KIB, rel=0.1)


def test_explained_is_the_share_that_has_a_cause(tmp_path):
    process = blind().flow("com.shop.Mail.send:3", 100 * KIB, 0.3)
    assert answer_of(process, tmp_path).explained == pytest.approx(0.25, abs=0.03)


def test_a_known_cache_that_fills_is_called_that(tmp_path):
    answer = answer_of(filling(), tmp_path)
    [finding] = answer.findings
    assert (answer.status, finding.cause, finding.place) == ("no-leak", "cache", None)
    assert "block cache" in answer.conclusion
    assert "lose" not in finding.remedy
    assert answer.limit.seconds_left is None


def test_a_leak_leads_a_cache_that_fills_faster(tmp_path):
    answer = answer_of(filling().flow("com.shop.Mail.send:3", 20 * KIB, 0.1), tmp_path)
    assert [each.cause for each in answer.findings] == ["malloc", "cache"]
    assert answer.bytes_per_second == pytest.approx(200 * KIB, rel=0.15)


def test_what_each_collection_frees_is_no_leak(tmp_path):
    script = Process()
    for count, time in enumerate(range(8, SECONDS, 8), 1):
        script.add(Collection(ticks(time), count))
    for time in script.every(0.1):
        end = time // 8 * 8 + 8.05
        script._blocks.append((time, end, 256 * KIB, 1))
        address = script.malloc(time, 256 * KIB, "com.shop.Zip.pack:5")
        script.free(end, address, thread="Common-Cleaner")
    answer = answer_of(script, tmp_path)
    assert (answer.status, answer.findings[0].cause) == ("no-leak", "gc-bound")
    assert answer.findings[0].place.line == 5


def test_too_few_samples_rule_out_nothing(tmp_path):
    answer = answer_of(sparse(), tmp_path)
    assert (answer.status, answer.conclusive) == ("undecided", False)
    assert answer.seconds_needed > 0


@pytest.mark.parametrize("make", [leaking, healthy, untouched, blind, filling, sparse])
def test_the_leaks_view_begins_as_the_answer_does(tmp_path, make):
    file = make().file(tmp_path)
    answer, headline = jfr.diagnose(file).answer, conclusion(jfr.leaks(file))[0]
    words = {"leak": "Leak", "no-leak": "No leak", "undecided": "Undecided"}
    assert headline.startswith(words[answer.status])
    assert answer.conclusion.startswith(words[answer.status])


@pytest.mark.parametrize(
    ("make", "limit", "status"),
    [
        (leaking, "10m/min", 3),
        (leaking, "2 MiB/s", 0),
        (untouched, "2m/s", 0),
        (filling, "1k/s", 0),
        (healthy, "1k/s", 0),
        (blind, "1g/s", 1),
    ],
)
def test_the_gate_is_on_resident_growth_and_fails_when_blind(tmp_path, make, limit, status):
    file = make().file(tmp_path)
    for view in ("--diagnose", "--leaks"):
        result = jfr_read(file, view, "--fail-growth", limit, "--json", status=status)
        assert json.loads(result.stdout)
        assert bool(result.stderr) == bool(status)


def test_a_blind_recording_cannot_pass_the_limit_on_bytes_even_in_a_fleet(tmp_path):
    file = blind().file(tmp_path)
    Script().write(tmp_path / "other.jfr", pid=7)
    for source in (file, tmp_path):
        assert "could not see" in jfr_read(source, "--leaks", "--fail-over", "1g", status=1).stderr


def test_a_line_that_grew_and_stopped_is_named_but_a_full_cache_is_not(tmp_path):
    process = Process().flow("com.shop.Index.load:5", 100 * KIB, 0.05, end=20)
    answer = jfr.diagnose(process.file(tmp_path)).answer
    [finding] = answer.findings
    assert (answer.status, finding.cause, finding.place.line) == ("no-leak", "cache", 5)
    assert finding.resident_bytes == pytest.approx(400 * 100 * KIB, rel=0.01)

    process.others["mallocInUse"] = lambda time: -min(time, 20) * 2000 * KIB
    assert not jfr.diagnose(process.file(tmp_path)).answer.findings


@pytest.mark.parametrize(("size", "step", "status"), [(32, 0.1, "leak"), (1000, 1.5, "no-leak")])
def test_a_trickle_is_a_leak_only_if_it_is_of_handles(tmp_path, size, step, status):
    process = Process(interval=0).flow("com.shop.Cart.add:12", size, step)
    assert jfr.diagnose(process.file(tmp_path)).answer.status == status


def test_a_cache_beside_leaking_handles_counts_in_the_rate_but_not_in_its_low_end(tmp_path):
    iterator = stack(
        "librocksdbjni.so!new", "org.rocksdb.RocksDB.newIterator:9", "com.shop.Scan.run:3"
    )
    process = filling().flow(iterator, 10 * KIB, 0.1)
    [finding] = jfr.diagnose(process.file(tmp_path)).answer.findings
    assert finding.place.name == "com.shop.Scan.run"
    assert finding.bytes_per_second == pytest.approx(1100 * KIB, rel=0.05)
    assert finding.interval[0] <= 100 * KIB


def test_a_block_that_is_freed_through_jna_is_no_leak_beside_one_that_is_unseen(tmp_path):
    strdup = stack("libc.so.6!strdup", "com.sun.jna.Native.invokePointer", "com.shop.Cart.add:12")
    process = Process().flow("com.shop.Cart.add:13", 60 * KIB, 0.1, sampled=False)
    for time in process.every(0.1):
        process.malloc(time, 100 * KIB, strdup)
    [finding] = jfr.diagnose(process.file(tmp_path)).answer.findings
    assert (finding.cause, finding.place) == ("unseen", None)
    assert finding.bytes_per_second == pytest.approx(600 * KIB, rel=0.05)


@pytest.mark.parametrize(("size", "status"), [(10 * KIB, "no-leak"), (MIB, "leak")])
def test_what_waits_for_a_finalizer_is_a_leak_only_once_it_is_large(tmp_path, size, status):
    process = Process()
    process.add(Collection(ticks(10), 1))
    for time in process.every(0.1):
        block = process.malloc(time, size, "com.shop.Cart.add:12")
        if time < 10:
            process.free(10.01, block, thread="jnr.ffi.util.ref.internal.Finalizer")
        process._blocks.append((time, 10.01 if time < 10 else SECONDS, size, 1))
    answer = jfr.diagnose(process.file(tmp_path)).answer
    assert (answer.status, answer.findings[0].cause) == (status, "gc-bound")


def test_a_burst_of_sparse_sampling_leaves_a_recording_conclusive(tmp_path):
    process = healthy()
    for time in process.every(0.5):
        interval = 64 * MIB if 30 < time < 31 else 16 * KIB
        process.add(Statistics(ticks(time), interval=interval, highestInterval=64 * MIB))
        process.add(AllocatorTotals(ticks(time + 0.1), 50 * MIB + int(time % 7 * 4 * MIB), 0))
    assert jfr.diagnose(process.file(tmp_path)).answer.status == "no-leak"


def collected(survivors, *, cycles):
    """A heap that fills, with a collection of 200 MiB every two seconds."""
    process = Process(javaHeap=lambda time: 5 * MIB * time)
    for number, time in enumerate(process.every(2)):
        sizes = int(survivors(time)), 200 * MIB * number
        process.add(HeapSurvivors(ticks(time), *sizes, 0, number // 3 if cycles else 0))
    return process


@pytest.mark.parametrize(
    ("survivors", "cycles", "expected"),
    [
        (lambda time: 40 * MIB, True, []),
        (lambda time: 10 * MIB * min(time, 8), True, []),
        (lambda time: 2 * MIB * time, True, [("java-heap", "leak")]),
        # Old objects may all be garbage, as long as nothing has looked.
        (lambda time: 2 * MIB * time, False, [("java-heap", "undecided")]),
    ],
)
def test_the_heap_is_judged_by_what_survives(tmp_path, survivors, cycles, expected):
    answer = answer_of(collected(survivors, cycles=cycles), tmp_path)
    assert [(each.cause, each.status) for each in answer.findings] == expected


def test_what_a_bundled_allocator_maps_is_not_blamed_on_its_caller(tmp_path):
    process = Process(mappings=lambda time: 2 * MIB * time)
    process.add(OtherAllocator(ticks(0), "libduckdb.so", patched=False))
    where = stack("libduckdb.so!duckdb_je_pages_map", "com.shop.Report.run:9")
    for time in process.every(1):
        now, address = ticks(time), GIB + int(time) * 4 * MIB
        process.add(Mapping(now, None, where, address, 2 * MIB, True, now, "mmap", None))
    [finding] = answer_of(process, tmp_path).findings
    assert (finding.cause, finding.status, finding.place) == ("unseen", "leak", None)
    assert "option entries" in finding.remedy
