"""Each rotated file stands alone, and together they count nothing twice."""

import time

import jfr
from tests.support import jdk_jfr, jfr_json, jmc_counts
from tests.support.scenarios import request, run_workload, start_workload


def bytes_kept(report):
    return sum(site.bytes for site in report.sites if site.stack[1].name == "keep")


def test_the_last_file_alone_and_all_together_give_the_same_leak(tmp_path):
    steps = ["keep 700 1001", "dump", "release", *["keep 200 1003", "churn 300 55", "dump"] * 4]
    outcome = run_workload(tmp_path, "nativemem=0,rotate=4k", *steps)
    files = sorted(tmp_path.iterdir())

    assert len(files) == 6
    assert files[-1] == outcome.file
    facts = [next(iter(jfr.open(path).events("profiler.Recording"))) for path in files]
    assert [(fact.id, fact.fileIndex) for fact in facts] == [
        (outcome.status["id"], index) for index in range(6)
    ]
    assert bytes_kept(jfr.leaks(files[-1])) == 800 * 1003
    assert bytes_kept(jfr.leaks(files[::-1])) == 800 * 1003
    assert bytes_kept(jfr.leaks(files[2])) == 400 * 1003
    assert bytes_kept(jfr.allocs(files)) == 700 * 1001 + 800 * 1003
    assert all(jfr_json(path)["complete"] for path in files)
    assert jmc_counts(files[-1])[0]["profiler.LiveBlock"] >= 800
    assert "allocationTime" in jdk_jfr("print", files[-1]).stdout


def test_blocks_keep_their_ages_and_sites_their_history(launch, tmp_path):
    target = start_workload(launch, tmp_path / "out.jfr", "nativemem=0,rotate=700ms,keep=2")
    kept, deadline = 0, time.monotonic() + 120
    while request(target, "dump")["file_index"] < 3 and time.monotonic() < deadline:
        target.ask("keep 1 1001", "done")
        kept += 1
        time.sleep(0.02)  # The pace of the leak; nothing waits on it.
    target.finish()

    assert len(list(tmp_path.iterdir())) == 2
    recording = jfr.open(tmp_path / "out.jfr")
    blocks = [e for e in recording.events("profiler.LiveBlock") if e.size == 1001]
    assert len(blocks) == kept
    assert min(block.raw("allocationTime") for block in blocks) < 0.4 * blocks[0].raw("startTime")
    stack = blocks[0].raw("stackTrace")
    history = [
        e.liveSize for e in recording.events("profiler.SiteHistory") if e.raw("stackTrace") == stack
    ]
    assert len(history) >= 3
    assert history == sorted(history)
    assert history[0] < history[-1] <= kept * 1001
    assert jfr.leaks(recording).sites[0].verdict == "growing"


def test_what_is_carried_over_does_not_count_toward_the_size(tmp_path):
    steps = ["keep 10000 101", *["dump", "keep 1 103"] * 5]
    outcome = run_workload(tmp_path, "nativemem=0,rotate=20k", *steps)
    assert outcome.status["file_bytes"] > 200_000
    assert outcome.status["file_index"] == outcome.statuses[0]["file_index"] > 0
