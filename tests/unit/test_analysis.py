"""An analysis is fed chunks, and can be asked for its report at any time."""

import pytest

import jfr
from jfr.errors import UsageError
from jfr.read.storage import FileStorage
from recorder.live.reading import LiveReader
from tests.support.scenarios import request, start_workload
from tests.support.synthetic import KIB, Script


def busy_script():
    script = Script(60, interval=64 * KIB)
    for index, time in enumerate(script.every(0.05)):
        script.malloc(time, 20 * KIB, "Shop.leak:1")
        script.free(time + 7, script.malloc(time, 30 * KIB, "Shop.queue:2", thread="worker"))
        script.free(time + 0.049, script.malloc(time, (64 + index) * KIB, "Shop.buffer:3"))
    return script


def figures(report):
    timelines = [[list(each) for each in site.timeline.series] for site in report.sites]
    return jfr.json_report(report), timelines


@pytest.mark.parametrize("view", [jfr.leaks, jfr.allocs, jfr.peak])
def test_asking_on_the_way_changes_no_report(view, tmp_path):
    path = busy_script().write(tmp_path / "out.jfr", chunks=6)
    analysis, on_the_way = jfr.Analysis(view.__name__), []
    for chunk in jfr.open(path).chunks():
        analysis.feed(chunk)
        report = analysis.report()
        on_the_way.append((report, figures(report), chunk.region.offset + chunk.region.size))
    for report, as_it_was, size in on_the_way:
        assert figures(report) == as_it_was == figures(view(path.read_bytes()[:size]))


def test_what_is_given_twice_counts_once(tmp_path):
    path = busy_script().write(tmp_path / "out.jfr", chunks=3)
    analysis = jfr.Analysis(top=1)
    analysis.read(path)
    analysis.read([path, path])
    assert figures(analysis.report()) == figures(jfr.leaks(path, top=1))


def test_nothing_read_is_no_answer():
    with pytest.raises(jfr.JfrError, match="has been read yet"):
        jfr.Analysis().report()
    assert "no snapshot" in jfr.text_report(jfr.Analysis("memory").report())
    with pytest.raises(UsageError, match="no view 'leeks'"):
        jfr.Analysis("leeks")


def leak(workload, blocks):
    workload.ask(f"keep {blocks} 7777", "done")
    request(workload, "dump")


def leaked(sites):
    return sum(site.count for site in sites if site.bytes == 7777 * site.count)


def test_a_growing_file_can_be_read_again_and_again(launch, tmp_path):
    path, analysis = tmp_path / "out.jfr", jfr.Analysis()
    workload = start_workload(launch, path, "nativemem=0")
    for total in (10, 20, 30):
        leak(workload, 10)
        analysis.read(path)
        assert leaked(analysis.report().sites) == total
    assert "unseen-frees" not in [note.code for note in analysis.report().notes]


@pytest.mark.parametrize("rounds_a_reading", [1, 3])
def test_top_follows_rotation_also_past_files_that_are_gone(rounds_a_reading, launch, tmp_path):
    workload = start_workload(launch, tmp_path / "out.jfr", "nativemem=0,rotate=1k,keep=1")
    reader = LiveReader(tmp_path / "out.jfr")
    for reading in range(1, 5):
        for _ in range(rounds_a_reading):
            leak(workload, 100)
        assert leaked(reader.read().sites) == reading * rounds_a_reading * 100
    request(workload, "stop")
    assert reader.read().memory.rss == jfr.explain_memory(tmp_path / "out.jfr").memory.rss
    reader.close()


def test_top_reads_only_what_is_new(launch, tmp_path, monkeypatch):
    path = tmp_path / "out.jfr"
    workload, reader = start_workload(launch, path, "nativemem=0"), LiveReader(path)
    leak(workload, 20_000)
    assert leaked(reader.read().sites) == 20_000
    leak(workload, 1)
    asked, read = [], FileStorage.read
    monkeypatch.setattr(FileStorage, "read", lambda s, at, n: asked.append(n) or read(s, at, n))
    assert leaked(reader.read().sites) == 20_001
    assert sum(asked) < path.stat().st_size / 10
    reader.close()
