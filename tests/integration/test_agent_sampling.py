"""Estimates stay unbiased under sampling, rate control, thinning and limits."""

import math
import time

import pytest

import jfr
from tests.support import cannot_run_here, jfr_json, jfr_read
from tests.support.scenarios import request, run_workload, start_workload, within_noise

KIB, MIB = 1 << 10, 1 << 20


def last_statistics(outcome):
    return list(jfr.open(outcome.file).events("profiler.Statistics"))[-1]


def test_the_weight_is_the_inverse_of_the_chance(tmp_path):
    sizes = (256, 64 * KIB, MIB)
    steps = [f"keep {min(64 * MIB // size, 200_000)} {size}" for size in sizes]
    outcome = run_workload(tmp_path, "nativemem=512k", *steps)
    for size in sizes:
        weights = {block.weight for block in outcome.blocks(size)}
        assert list(weights) == [pytest.approx(1 / (1 - math.exp(-size / (512 * KIB))))]


def test_gaps_beyond_the_countdowns_range_are_drawn_again_without_bias(tmp_path):
    interval, count, size = 8 << 30, 30_000, 1 << 28
    outcome = run_workload(tmp_path, "nativemem=8g,rate=0,nommap", f"churn {count} {size}")
    assert within_noise(outcome.allocated(size), count * size, interval)


def test_no_countdown_outlives_its_recording(tmp_path):
    steps = ["churn 10 100", "stop", "start nativemem=64", "keep 50 4001"]
    outcome = run_workload(tmp_path, "nativemem=1g", *steps)
    assert len(outcome.blocks(4001)) == 50


def test_nofree_records_no_free(tmp_path):
    outcome = run_workload(tmp_path, "nativemem=0,nofree", "churn 100 4001")
    assert "profiler.Free" not in jfr_json(outcome.file)["events"]
    assert len(outcome.blocks(4001)) == 100


def test_the_rate_caps_walks_and_estimates_hold_while_the_interval_moves(tmp_path):
    rate, count, size = 4000, 30_000_000, 1000
    outcome = run_workload(tmp_path, f"nativemem=16k,rate={rate}", f"churn {count} {size} 100")
    statistics = last_statistics(outcome)
    assert statistics.highestInterval > 16 * KIB
    # One second's worth may come as a burst.
    assert statistics.samples < 1.25 * rate * (1 + outcome.status["elapsed_ms"] / 1000)
    leaked = count // 100 * (size + 1)
    assert within_noise(outcome.leaked(size + 1), leaked, statistics.highestInterval)
    heaviest = max(block.bytes for block in outcome.blocks(size))
    assert within_noise(outcome.allocated(size), count * size, heaviest)
    assert outcome.leaked(size) == 0


def test_the_interval_comes_back_down_when_the_burst_is_over(tmp_path, launch):
    target = start_workload(launch, tmp_path / "out.jfr", "nativemem=4k,rate=1000,flush=20ms")
    target.ask("churn 1000000 1000", "done")
    deadline = time.monotonic() + 120
    while request(target, "dump")["interval"] != 4096:
        assert time.monotonic() < deadline
    target.finish()
    statistics = jfr.open(tmp_path / "out.jfr").columns("profiler.Statistics")
    assert statistics["highestInterval"][-1] > statistics["interval"][-1] == 4096


def test_auto_records_every_call_of_a_quiet_process(tmp_path):
    outcome = run_workload(tmp_path, "nativemem=auto", "keep 100 1", "keep 100 4001")
    assert [block.weight for block in outcome.blocks(1) + outcome.blocks(4001)] == [1] * 200
    report = jfr.leaks(outcome.file)
    assert report.processes[0].interval == 0
    assert "smallest-leak" not in {note.code for note in report.notes}


def test_auto_samples_rare_small_blocks_beside_heavy_churn(tmp_path):
    steps = ["churn 50000 100000", "keep 1 41"] * 30
    outcome = run_workload(tmp_path, "nativemem=auto,nommap", *steps)
    statistics = last_statistics(outcome)
    assert statistics.highestInterval > MIB
    # The first second's worth comes at once, and then a few more for each step of the interval.
    assert statistics.samples < 1500 * (1 + outcome.status["elapsed_ms"] / 1000)
    assert len(outcome.blocks(41)) >= 15
    assert outcome.leaked(41) == pytest.approx(30 * 41, rel=0.4)
    report = jfr.leaks(outcome.file)
    assert report.processes[0].interval == statistics.highestInterval
    assert any("more of rare allocations" in note.message for note in report.notes)


def test_thinning_keeps_the_sum_every_live_block_and_a_brief_huge_one(tmp_path):
    steps = ["keep 300 1048577", "spike 1 900000001", "churn 40000 65537", "spike 1 800000001"]
    outcome = run_workload(tmp_path, "nativemem=64k,rate=1000000,nommap", *steps)
    written = outcome.blocks(65537)
    assert len(written) < 100 * (2 + outcome.status["elapsed_ms"] / 1000)
    assert last_statistics(outcome).thinnedSamples > 20_000
    assert within_noise(outcome.allocated(65537), 40000 * 65537, max(b.bytes for b in written))
    assert outcome.fates(1048577) == [False] * 300
    assert [block.weight for block in outcome.blocks() if block.size > 100 * MIB] == [1, 1]


def test_the_peak_is_taken_before_thinning(tmp_path):
    steps = ["churn 5000 100001", "spike 2000 100003", "churn 5000 100001"]
    outcome = run_workload(tmp_path, "nativemem=4k,rate=1000000", *steps)
    assert last_statistics(outcome).thinnedSamples > 5000
    assert jfr.peak(outcome.file).sites[0].bytes == 2000 * 100003


def test_at_the_limit_of_samples_no_free_is_lost_and_the_report_says_so(tmp_path):
    steps = ["keep 50000 101", "release", "dump", "keep 7 103"]
    outcome = run_workload(tmp_path, "nativemem=0,memlimit=1m", *steps)
    recorded = outcome.fates(101)
    assert all(recorded)
    assert len(recorded) + outcome.status["declined_samples"] == 50000
    assert outcome.status["declined_bytes"] == 101 * outcome.status["declined_samples"] > 0
    assert outcome.fates(103) == [False] * 7
    assert jfr_json(outcome.file)["dropped"] == outcome.status["declined_samples"]
    assert "sample-limit" in outcome.notices
    assert "memlimit" in jfr_read(outcome.file, "--leaks").stdout


def test_at_the_limit_of_stacks_bytes_are_still_counted(tmp_path):
    outcome = run_workload(tmp_path, "nativemem=0,memlimit=1m", "spread 3000 60 1")
    assert outcome.fates(555) == [False] * 3000
    assert 0 < last_statistics(outcome).stacklessSamples < 3000
    assert "stack-limit" in outcome.notices
    assert jfr.leaks(outcome.file).total_bytes >= 3000 * 555


def test_stacks_that_no_live_block_needs_are_swept(tmp_path):
    steps = ["spread 400 40 100", "dump"] * 30
    outcome = run_workload(tmp_path, "nativemem=0,memlimit=2m,chunksize=64k", *steps)
    assert outcome.notices == set()
    assert outcome.leaked(555) == 4 * 30 * 555
    assert {block.frames.count("descend") for block in outcome.blocks(555)} == {41}
    keys = jfr.open(outcome.file).columns("profiler.Malloc")
    assert len(set(keys["stackTrace"][keys["size"] == 555])) == 400 * 30


def test_mlockall_does_not_make_the_agents_limit_resident(tmp_path):
    outcome = run_workload(tmp_path, "nativemem=0", "lock", "keep 50000 101")
    [added] = [int(line.split()[1]) for line in outcome.lines if line.startswith("locked")]
    if added < 0:
        cannot_run_here("locking memory is not allowed")
    assert added < 80 * MIB
    assert outcome.fates(101) == [False] * 50000
