"""Many recordings as one report."""

import gzip
import json
import random
import shutil

import duckdb
import fsspec
import numpy as np
import pytest

import jfr
from jfr.events.carried import LiveBlock
from jfr.events.recorder import Statistics
from jfr.fleet.run import analyze_fleet
from jfr.model.estimate import Estimate
from tests.support import jfr_json, jfr_read, run
from tests.support.commands import JFR_READ
from tests.support.fleet import CACHE, LEAK, POOL, service, write_fleet
from tests.support.synthetic import KIB, Script, by_name, ticks


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Pids 1 to 4 are release 1, and do not leak. Pids 5 and 6 are release 2, and do."""
    return write_fleet(tmp_path_factory.mktemp("fleet"), steady=4, leaking=2)


def test_a_site_says_where_it_grows_and_only_that_is_called_a_leak(fleet):
    report = jfr_json(fleet, "--leaks")
    sites = {site["stack"][1]["name"]: site for site in report["sites"]}
    leak = sites["shop.Cart.add"]
    assert (leak["processes"], leak["growing_in"], leak["verdict"]) == (6, 2, "growing")
    assert leak["worst_process"] == "pid 6 on host"
    assert (leak["growing_bytes"], leak["bytes"]) == (1100 * KIB, 1140 * KIB)
    assert leak["bytes_per_second"] == pytest.approx(110 * KIB, rel=0.05)
    assert report["conclusion"].startswith("Leak: 1.07 MiB")
    assert (sites["shop.Pool.fill"]["growing_in"], len(report["processes"])) == (0, 6)


def test_files_folders_globs_and_copies_count_once(fleet, tmp_path):
    once = analyze_fleet(fleet, jobs=1)
    first = sorted(fleet.iterdir())[0]
    (tmp_path / "copy.jfr.gz").write_bytes(gzip.compress(first.read_bytes()))
    (tmp_path / "link.jfr").symlink_to(first)
    (tmp_path / "empty folder").mkdir()
    again = analyze_fleet([first, fleet / "*.jfr", fleet, tmp_path / "*", first], jobs=1)
    assert (again.sites, again.total) == (once.sites, once.total)
    assert once.sites == jfr.leaks(sorted(fleet.iterdir())).sites


def test_blocks_are_correlated_within_a_process_and_through_its_rotated_files(tmp_path):
    first, second, other = Script(5), Script(10), Script(10)
    first.malloc(1, 100, LEAK, address=16)
    first.malloc(1, 20, LEAK, address=32)
    for block in first.events:
        second.add(LiveBlock(ticks(5), *list(vars(block).values())[1:], block.startTime, 0))
    second.free(6, 16)
    other.free(6, 32)
    other.malloc(7, 3, POOL, address=16)
    first.write(tmp_path / "z.jfr", pid=1)
    second.write(tmp_path / "a.jfr", pid=1, file_index=1, begin=5)
    other.write(tmp_path / "m.jfr", pid=2)
    report = analyze_fleet(tmp_path, "allocs", jobs=1)
    assert (report.total_bytes, len(report.processes)) == (123, 2)
    assert [site.bytes for site in analyze_fleet(tmp_path, jobs=1).sites] == [20, 3]


def test_intervals_combine_as_one_larger_sample(tmp_path):
    for pid in range(8):
        script = Script(interval=64 * KIB, seed=pid)
        for time in script.every(0.005):
            script.malloc(time, KIB, LEAK)
        script.write(tmp_path / f"{pid}.jfr", pid=pid)
    parts = [jfr.leaks(path).total for path in sorted(tmp_path.iterdir())]
    [site] = analyze_fleet(tmp_path, jobs=1).sites
    assert site.estimate == Estimate.sum(parts)
    assert site.bytes_low < 8 * 2000 * KIB < site.bytes_high
    widths = sum(part.interval[1] - part.interval[0] for part in parts)
    assert site.bytes_high - site.bytes_low == pytest.approx(widths / 8**0.5, rel=0.1)


def test_timelines_do_not_drift_with_the_order_of_recordings(tmp_path):
    for pid in range(12):
        script = Script(10 * 1.3**pid)
        script.malloc(9, 1000, POOL)
        script.write(tmp_path / f"{pid:02}.jfr", pid=pid)
    paths = sorted(tmp_path.iterdir())
    report = jfr.leaks(paths)
    live = report.sites[0].timeline.live
    assert np.interp([4, 16, report.times[-1]], report.times, live) == pytest.approx(
        [0, 12e3, 12e3]
    )
    assert report.duration == pytest.approx(10 * 1.3**11)
    random.Random(1).shuffle(paths)
    assert jfr.leaks(paths).sites[0].timeline.live == pytest.approx(live)


def test_groups_by_label_and_by_pid(fleet):
    by_release = analyze_fleet(fleet, group_by="release", jobs=1)
    assert [(s.group, s.verdict, s.spread.processes) for s in by_release.sites] == [
        ("release=2", "growing", 2),
        ("release=1", "steady", 4),
    ]
    assert by_release.sites[0].bytes_judged("growing") == 1100 * KIB
    by_pid = jfr_json(fleet, "--leaks", "--group-by", "pid", "--where", "pid=[156]")
    assert [site["group"] for site in by_pid["sites"]] == ["pid=6", "pid=5", "pid=1"]


@pytest.mark.parametrize("base", ["release=1", "label:release=1", "label=release:1"])
def test_one_release_against_another_of_a_different_size(fleet, base):
    report = analyze_fleet(fleet, where="release=2", base_where=base, jobs=1)
    changes = {name: site.change.bytes for name, site in by_name(report).items()}
    assert changes == {"shop.Cart.add": 1080 * KIB, "shop.Pool.fill": 0}
    assert "scaled to the 2" in report.notes[0].message


def test_a_base_may_be_a_condition_or_a_folder(fleet, tmp_path):
    for pid in range(1, 7):
        (folder := tmp_path / ("old" if pid < 5 else "new")).mkdir(exist_ok=True)
        shutil.copy(fleet / f"{pid}.jfr", folder)
    by_label = jfr_json(fleet, "--leaks", "--diff", "release=1", "--fail-over", "1m", status=3)
    assert by_label == jfr_json(tmp_path / "new", "--leaks", "--diff", tmp_path / "old")


def test_files_that_cannot_be_used_are_named_and_skipped(fleet, tmp_path):
    shutil.copytree(fleet, tmp_path, dirs_exist_ok=True)
    (tmp_path / "6.jfr").write_bytes((fleet / "6.jfr").read_bytes()[:-300])
    (tmp_path / "empty.jfr").touch()
    without_frees = service(7, leaks=False)
    without_frees.events = [each for each in without_frees.events if isinstance(each, jfr.Malloc)]
    without_frees.settings["nofree"] = "true"
    without_frees.write(tmp_path / "nofree.jfr", pid=7)

    done = jfr_read(".", "--leaks", "--json", cwd=tmp_path, status=1)
    report = json.loads(done.stdout)
    assert [each["file"] for each in report["skipped"]] == ["6.jfr", "empty.jfr", "nofree.jfr"]
    assert [line[:42] for line in done.stderr.splitlines()[1:]] == [
        "jfr-read: skipped empty.jfr: it is empty; ",
        "jfr-read: skipped nofree.jfr: it holds no ",
    ]
    assert done.stderr.startswith("jfr-read: skipped 6.jfr: at offset ")
    assert report["total_bytes"] == analyze_fleet(fleet, where="pid=[1-5]", jobs=1).total_bytes


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"group_by": "relaese"}, "no recording has the label 'relaese'; use .*label:release"),
        ({"where": "release"}, "write KEY=VALUE"),
        ({"where": "release=3"}, "no process has release=3"),
        ({"base_where": "host=other"}, "no process has host=other"),
        ({"base_where": "host=*"}, "every process is in the base"),
        ({"base": "no-such-*.jfr"}, "no file matches"),
    ],
)
def test_a_question_without_an_answer_says_why(fleet, options, complaint):
    with pytest.raises(jfr.JfrError, match=complaint):
        analyze_fleet(fleet, **{"jobs": 1} | options)


def test_notes_do_not_multiply_with_processes(tmp_path):
    for pid in range(1, 6):
        script = service(pid, leaks=False)
        script.add(Statistics(0, truncatedStacks=pid))
        script.malloc(1, 1, CACHE if pid == 1 else POOL)
        script.write(tmp_path / f"{pid}.jfr", pid=pid)
    notes = analyze_fleet(tmp_path, exclude=["*.Cache.*", "nothing"], jobs=1).notes
    [truncated] = [note.message for note in notes if note.code == "truncated-stacks"]
    assert truncated.startswith("In pid 1 on host, and likewise in 4 more: ")
    assert ["'nothing'" in note.message for note in notes if note.code == "unused-pattern"] == [
        True
    ]


def test_the_number_of_workers_changes_nothing(fleet):
    assert jfr_json(fleet, "--peak", "--jobs", 1) == jfr_json(fleet, "--peak", "--jobs", 3)


def test_urls_are_read_through_fsspec(fleet):
    memory = fsspec.filesystem("memory")
    memory.put(f"{fleet}/", "/fleet", recursive=True)
    try:
        expected = analyze_fleet(fleet, jobs=1)
        for url in ("memory://fleet", "memory://fleet/*.jfr"):
            assert analyze_fleet(url, jobs=1) == expected
    finally:
        memory.rm("/fleet", recursive=True)


def test_duckdb_reads_the_table_of_sites(fleet, tmp_path):
    jfr_read(fleet, "--leaks", "--parquet", tmp_path / "sites.parquet")
    columns = "caller, processes, growing_in, worst_process"
    query = f"select {columns} from '{tmp_path}/sites.parquet' where verdict = 'growing'"
    assert duckdb.sql(query).fetchall() == [("shop.Cart.add", 6, 2, "pid 6 on host")]


@pytest.mark.parametrize("view", ["--leaks", "--diagnose", "--summary"])
def test_there_may_be_more_rotated_files_than_descriptors(tmp_path, view):
    live = []
    for index in range(150):
        script = Script(index + 1)
        for block in live:
            script.add(LiveBlock(ticks(index), *list(vars(block).values())[1:], block.startTime, 0))
        script.malloc(index + 0.5, 10, LEAK, address=16 * (index + 1))
        live.append(script.events[-1])
        script.write(tmp_path / f"{index}.jfr", pid=1, file_index=index, begin=index)
    words = [*JFR_READ, tmp_path / "*.jfr", view, "--json"]
    assert run(["prlimit", "--nofile=100", *words]).stdout == run(words).stdout
    assert jfr.leaks(sorted(tmp_path.iterdir())).total_bytes == 1500
