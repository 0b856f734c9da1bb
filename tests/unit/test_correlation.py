"""Allocations meet their frees, whatever the order of the file and the reuse of addresses."""

import dataclasses
import gzip
import random
from collections import Counter

import pytest

import jfr
from jfr.events.allocation import Inherited, Peak
from jfr.events.recorder import Statistics
from jfr.read import region
from stress.fuzz_correlation import fuzz
from tests.support.synthetic import KIB, MIB, Script, by_name, stack, ticks


def random_history(seed):
    """A script in which 40 addresses are used again and again, and its right answers."""
    chance, script = random.Random(seed), Script(seed=seed)
    live, allocated, peak = {}, Counter(), Counter()

    def live_by_site():
        return sum((Counter({name: size}) for name, size in live.values()), Counter())

    for time in script.every(0.01):
        address, thread = 16 * chance.randint(1, 40), f"worker-{chance.randrange(4)}"
        if address in live:
            script.free(time, address, thread=thread)
            del live[address]
            continue
        name, size = f"Shop.site{chance.randrange(6)}", chance.randint(1, 1 << 20)
        script.malloc(time, size, name, address=address, thread=thread)
        live[address] = name, size
        allocated[name] += size
        peak = max(peak, live_by_site(), key=Counter.total)
    return script, {jfr.leaks: live_by_site(), jfr.allocs: allocated, jfr.peak: peak}


@pytest.mark.parametrize(("seed", "chunks", "shuffle"), [(1, 1, False), (2, 1, True), (3, 7, True)])
@pytest.mark.parametrize("window", [97, region.WINDOW_BYTES])
def test_views_equal_a_plain_replay(tmp_path, monkeypatch, seed, chunks, shuffle, window):
    monkeypatch.setattr(region, "WINDOW_BYTES", window)
    script, answers = random_history(seed)
    path = script.write(tmp_path / "out.jfr", chunks=chunks, shuffle=shuffle)
    for view, expected in answers.items():
        report = view(path)
        assert {name: site.bytes for name, site in by_name(report).items()} == expected
        assert report.total_bytes == expected.total()
        assert [site.bytes for site in report.sites] == sorted(expected.values(), reverse=True)
        for site in report.sites:
            assert site.bytes_low == site.bytes == site.bytes_high
            assert site.timeline.counted.sum() == site.bytes
            assert sum(each.bytes for each in site.histogram) == site.bytes
            assert site.timeline.live[-1] == answers[jfr.leaks][site.stack[1].name]


def test_a_malloc_at_a_live_address_is_an_unseen_free(tmp_path):
    script = Script()
    script.malloc(1, 100, "Shop.first", address=16)
    script.malloc(2, 200, "Shop.second", address=16)
    report = jfr.leaks(script.write(tmp_path / "out.jfr"))
    assert list(by_name(report)) == ["Shop.second"]
    assert "missed 1 free " in {note.code: note.message for note in report.notes}["unseen-frees"]


def test_a_free_of_an_older_block_does_not_hide_the_next_one_at_its_address(tmp_path):
    script = Script()
    script.free(1, 16)
    script.malloc(2, 100, "Shop.kept", address=16)
    assert jfr.leaks(script.write(tmp_path / "out.jfr", shuffle=True)).total_bytes == 100


def test_events_with_one_stamp_keep_the_order_of_the_file(tmp_path):
    script = Script()
    script.free(1, script.malloc(1, 100, "Shop.brief", address=16))
    script.malloc(1, 200, "Shop.kept", address=16)
    assert jfr.leaks(script.write(tmp_path / "out.jfr")).total_bytes == 200


def test_inherited_bytes_are_allocated_but_no_leak_and_no_peak(tmp_path):
    script = Script()
    script.add(Inherited(ticks(1), 16, 100 * MIB))
    script.malloc(1, 101 * MIB, "Shop.grow", address=16)
    script.add(Inherited(ticks(2), 32, 100 * MIB))
    script.malloc(2, 50 * MIB, "Shop.shrink", address=32)
    script.free(4, script.malloc(3, 5 * MIB, "Shop.brief"))
    path = script.write(tmp_path / "out.jfr")
    assert [(site.bytes, site.count) for site in jfr.leaks(path).sites] == [(MIB, 1)]
    assert jfr.allocs(path).total_bytes == 156 * MIB
    assert (jfr.peak(path).total_bytes, jfr.peak(path).peak_time) == (6 * MIB, 3)


def test_weights_give_bytes_counts_and_an_interval(tmp_path):
    script = Script(interval=512 * KIB)
    for time in script.every(1):
        script.malloc(time, 256, "Shop.small", weight=2048.5)
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (site.bytes, site.count, site.samples) == (10 * 524_416, 20_485, 10)
    assert 2.5 * MIB < site.bytes_low < 2.7 * MIB < 8.5 * MIB < site.bytes_high < 9 * MIB
    assert site.age == pytest.approx(5)


def test_a_thinned_sample_makes_no_peak(tmp_path):
    script = Script(interval=512 * KIB)
    script.free(3, script.malloc(2, 8 * MIB, "Shop.real", weight=1))
    script.add(Peak(ticks(2), 8 * MIB))
    script.free(5.001, script.malloc(5, KIB, "Shop.churn", weight=100_000))
    script.add(Statistics(ticks(9), thinnedSamples=200))
    assert list(by_name(jfr.peak(script.write(tmp_path / "out.jfr")))) == ["Shop.real"]


def test_stacks_that_differ_only_in_compilation_are_one_site(tmp_path):
    script = Script()
    top, java = stack("Shop.add:12").frames
    for number, how in enumerate(["Interpreted", "JIT compiled", "Inlined"]):
        lambda_class = f"Shop$$Lambda${number}/0x00007f00{number}"
        frames = (
            top,
            dataclasses.replace(java, type=how, bytecode_index=number),
            jfr.Frame(lambda_class, "run"),
        )
        script.malloc(1, 100, jfr.StackTrace(frames))
    script.malloc(1, 50, "Shop.add:13")
    first, second = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (first.bytes, second.bytes) == (300, 50)
    assert [frame.name for frame in first.stack] == ["malloc", "Shop.add", "Shop$$Lambda.run"]


def test_mangled_names_are_demangled(tmp_path):
    script = Script()
    script.malloc(1, 100, stack("libdb.so!_ZN7rocksdb5Arena16AllocateNewBlockEm", "libdb.so!_Z9x"))
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert [frame.name for frame in site.stack[1:]] == ["rocksdb::Arena::AllocateNewBlock", "_Z9x"]


@pytest.mark.parametrize(("size", "weight"), [(-5, 1), (5, 0.5), (5, float("nan")), (1 << 62, 1)])
def test_an_impossible_sample_is_left_out_and_mentioned(tmp_path, size, weight):
    script = Script()
    script.malloc(1, 100, "Shop.kept")
    script.add(jfr.Malloc(ticks(2), None, None, 16, size, weight, 0))
    report = jfr.leaks(script.write(tmp_path / "out.jfr"))
    assert report.total_bytes == 100
    assert "damaged-events" in [note.code for note in report.notes]


def test_a_sample_without_stack_or_thread_still_counts(tmp_path):
    script = Script()
    script.add(jfr.Malloc(ticks(2), None, None, 16, 100, 1, 100))
    path = script.write(tmp_path / "out.jfr")
    for group_by in ("stack", "caller", "code", "library", "thread"):
        [site] = jfr.leaks(path, group_by=group_by).sites
        assert (site.bytes, site.stack) == (100, ())


def test_a_copy_counts_once_and_another_process_adds(tmp_path):
    script = Script()
    script.malloc(1, 100, "Shop.kept", address=16)
    first = script.write(tmp_path / "first.jfr")
    (copy := tmp_path / "copy.jfr").write_bytes(gzip.compress(first.read_bytes()))
    other = script.write(tmp_path / "other.jfr", pid=101)
    assert jfr.leaks([first, copy]).total_bytes == 100
    assert [site.bytes for site in jfr.leaks([first, other]).sites] == [200]


@pytest.mark.filterwarnings("ignore::jfr.DamageWarning")
def test_a_damaged_file_gives_a_report_or_one_error(tmp_path):
    script, _ = random_history(4)
    del script.events[150:]
    whole = script.write(tmp_path / "out.jfr", chunks=2).read_bytes()
    chance, reports = random.Random(4), 0
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            reports += chance.choice([jfr.leaks, jfr.allocs, jfr.peak])(bytes(data)).total_bytes > 0
        except jfr.JfrError as error:
            assert "\n" not in str(error)
    assert reports > 50


def test_a_short_fuzz_run():
    assert fuzz("-runs=10000", "-seed=1") >= 10_000


@jfr.event("datadog.NativeMemoryAllocation")
@dataclasses.dataclass(frozen=True)
class DatadogAllocation:
    startTime: jfr.Ticks
    eventThread: jfr.Thread | None
    stackTrace: jfr.StackTrace | None
    address: jfr.Address
    context: str
    size: jfr.Bytes
    weight: jfr.Float32
    spanId: int


def test_weighted_allocations_with_other_fields_and_no_frees(tmp_path):
    with jfr.Writer(path := tmp_path / "out.jfr") as writer:
        for time in range(3):
            writer.write(DatadogAllocation(time, None, stack("Shop.add"), 16, "cart", 100, 2.5, 7))
    assert [(site.bytes, site.samples) for site in jfr.allocs(path).sites] == [(750, 3)]
    with pytest.raises(jfr.JfrError, match="holds no frees"):
        jfr.leaks(path)
