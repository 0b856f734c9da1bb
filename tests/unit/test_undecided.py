"""What a leak report says when it cannot tell, and when the totals disagree with its sites."""

import json
from dataclasses import replace

import pytest

import jfr
from jfr.events.allocation import AllocatorTotals
from jfr.events.process import ProcessMemory, ResidentParts
from jfr.report.conclusion import conclusion
from jfr.report.json import json_report
from jfr.report.text import text_report
from tests.support import reports
from tests.support.synthetic import KIB, MIB, Script, stack, ticks

SITE = "Shop.site:1"
MONITOR = stack("libjvm.so!os::malloc", "libjvm.so!ObjectSynchronizer::inflate", SITE)


@pytest.fixture
def script():
    return Script(60, interval=512 * KIB)


def sample(script, time, where=SITE):
    return script.malloc(time, KIB, where, weight=512.5)


def totals(script, course):
    for time in script.every(1):
        script.add(AllocatorTotals(ticks(time), 500 * MIB + int(course(time)), 0))


def resident(script, part, course):
    for time in script.every(1):
        size = 100 * MIB + int(course(time))
        empty = vars(ResidentParts(ticks(time), size, *[0] * 17))
        script.add(ResidentParts(**empty | {part: size}))
        script.add(ProcessMemory(ticks(time), size, 0, 1024 * MIB, 4096 * MIB, 1))


def test_a_few_samples_are_undecided_and_say_how_long_to_record(script, tmp_path):
    for time in (3, 25):
        sample(script, time)
    report = jfr.leaks(script.write(tmp_path / "out.jfr"))
    [site] = json.loads(json_report(report))["sites"]
    assert (site["verdict"], site["conclusive"], site["reason"]) == ("recent", False, "few-samples")
    assert site["bytes_per_second_low"] == 0 < 30 * KIB < site["bytes_per_second_high"]
    assert site["seconds_needed"] == 840
    assert conclusion(report)[0].startswith("Undecided after 60.0 s")
    assert "Record for about" in conclusion(report)[-1]


@pytest.mark.parametrize(
    ("rate", "verdict", "reason"),
    [(0, "steady", "total-is-level"), (30 * KIB, "growing", "total-rises")],
)
def test_the_allocators_total_settles_a_few_samples(script, tmp_path, rate, verdict, reason):
    for time in (3, 25, 41):
        sample(script, time)
    totals(script, lambda time: rate * time)
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (site.verdict, site.reason) == (verdict, reason)
    assert site.bytes_per_second == pytest.approx(rate)


def test_a_total_that_grows_without_a_site_is_the_headline(script, tmp_path):
    totals(script, lambda time: MIB * time)
    path = script.write(tmp_path / "out.jfr")
    text = text_report(jfr.leaks(path))
    assert text.startswith("Leak: malloc's memory grows by 1.00 MiB/s through calls that the rec")


def test_a_suppressed_leak_is_no_unexplained_growth(script, tmp_path):
    totals(script, lambda time: MIB * time)
    for time in script.every(0.5):
        sample(script, time)
    report = jfr.leaks(script.write(tmp_path / "out.jfr"), suppress="Shop.site")
    assert conclusion(report)[0].startswith("No leak found")


@pytest.mark.parametrize("part", ["threadStacks", "jvm", "unexplained", "files", "javaHeap"])
def test_growth_of_rss_is_always_said(script, tmp_path, part):
    resident(script, part, lambda time: MIB * time)
    said = " ".join(conclusion(jfr.leaks(script.write(tmp_path / "out.jfr"))))
    assert "59.0 MiB" in said or "1.00 MiB/s" in said


def test_a_tooth_that_began_in_the_recording_is_undecided(script, tmp_path):
    for time in script.every(0.2):
        script.free(12 if time < 12 else 100, sample(script, time))
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (site.verdict, site.reason) == ("recent", "saw-tooth")


def test_the_jvms_own_memory_gets_no_forecast_before_its_next_clean_up(script, tmp_path):
    for time in script.every(0.25):
        sample(script, time, MONITOR)
    resident(script, "mallocInUse", lambda time: 2 * MIB * time)
    path = script.write(tmp_path / "out.jfr")
    assert conclusion(jfr.leaks(path))[0].startswith("Undecided")
    assert jfr.explain_memory(path).memory.limit.seconds_left is None


def test_the_time_to_the_limit_is_a_range(script, tmp_path):
    resident(script, "mallocInUse", lambda time: MIB * (time + script.random.random()))
    report = jfr.explain_memory(script.write(tmp_path / "out.jfr"))
    limit = report.memory.limit
    assert limit.seconds_left_low < 1024 - 160 < limit.seconds_left_high
    assert limit.seconds_left_low < limit.seconds_left < limit.seconds_left_high
    assert " min to " in conclusion(report)[1]


def test_a_fleet_adds_intervals_and_one_sure_leak_settles_it(tmp_path):
    for pid, end in ((1, 60), (2, 46)):
        script = Script(60, interval=512 * KIB)
        for time in script.every(0.1 / pid, end=end):
            sample(script, time)
        script.write(tmp_path / f"{pid}.jfr", pid=pid)
    sure, paused = (jfr.leaks(tmp_path / f"{pid}.jfr") for pid in (1, 2))
    assert conclusion(paused)[0].startswith("Undecided")
    [site] = jfr.analyze_fleet(tmp_path, jobs=1).sites
    assert (site.conclusive, site.reason, paused.sites[0].conclusive) == (True, "piles-up", False)
    lows = (each.sites[0].bytes_per_second_low for each in (sure, paused))
    assert site.bytes_per_second_low == pytest.approx(sum(lows))
    assert site.bytes_per_second_low < 15 * MIB < site.bytes_per_second_high


def test_much_that_waits_for_a_collection_leads_a_little_that_is_undecided():
    frames = [reports.MALLOC, reports.MAIN]
    waiting = reports.site(frames, 50 * MIB, [1, 2], "gc-bound")
    young = reports.site(frames, MIB, [9], "recent")
    young = replace(young, diagnosis=replace(young.diagnosis, conclusive=False))
    sentences = conclusion(reports.report([waiting, young]))
    assert sentences[0].endswith("100 MiB waits for a collection.")
    assert "Another 1.00 MiB at 1 site is undecided." in sentences
