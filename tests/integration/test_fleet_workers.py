"""Fleets of real processes, on local workers and on a real Dask cluster on loopback."""

import os
import signal
import socket
import sys
import time

import psutil
import pytest

import jfr
from jfr.fleet import cluster
from jfr.fleet.run import analyze_fleet
from tests.support import jfr_json
from tests.support.fleet import write_fleet
from tests.support.scenarios import run_workload
from tools import ROOT

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
BUSY_WORKERS = """
import time
from jfr.fleet.workers import local_workers
with local_workers(2, 2) as workers:
    results = workers.map(time.sleep, [0, 600, 600])
    next(results)
    print("busy", flush=True)
    list(results)
"""


def test_real_processes_merge_whatever_their_load_addresses(tmp_path):
    for count in (1, 2, 3):
        (folder := tmp_path / str(count)).mkdir()
        options = f"nativemem=0,label=release:{count % 2},label=zone:a"
        run_workload(folder, options, f"keep {count * 10} 1234")
    only_kept = ["--leaks", "--min-alloc-size", 1234, "--max-alloc-size", 1234]
    [site] = jfr_json(tmp_path, *only_kept)["sites"]
    assert (site["bytes"], site["processes"]) == (60 * 1234, 3)
    for key, expected in (
        ("release", {"release=1": 40, "release=0": 20}),
        ("host", {f"host={socket.gethostname()}": 60}),
    ):
        sites = jfr_json(tmp_path, *only_kept, "--group-by", key, "--where", "zone=a")["sites"]
        assert {each["group"]: each["count"] for each in sites} == expected


def test_two_recordings_of_one_process_are_one_process(tmp_path):
    second = f"start nativemem=0,file={tmp_path / 'second.jfr'}"
    run_workload(tmp_path, "nativemem=0", "keep 1 1234", "stop", second, "keep 2 1234")
    [site] = analyze_fleet(tmp_path, min_alloc_size=1234, max_alloc_size=1234, jobs=1).sites
    assert (site.count, site.spread.processes) == (3, 1)


@pytest.mark.parametrize("ending", ["interrupt", "kill the parent", "kill a worker"])
def test_no_worker_outlives_the_command(ending, launch):
    parent = launch([sys.executable, "-c", BUSY_WORKERS], cwd=ROOT)
    parent.wait_for("busy")
    workers = psutil.Process(parent.pid).children()
    assert len(workers) == 2
    victim = workers[0].pid if ending == "kill a worker" else parent.pid
    os.kill(victim, signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
    parent.finish(status=None)
    assert ("try fewer with --jobs" in parent.output) == (ending == "kill a worker")
    while any(map(is_running, workers)):  # pytest bounds the wait
        time.sleep(0.01)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_dask_gives_the_local_result_also_when_a_worker_is_killed(launch, tmp_path):
    (folder := tmp_path / "fleet").mkdir()
    write_fleet(folder, steady=20, leaking=20)
    (folder / "empty.jfr").touch()
    dask = [sys.executable, "-m", "dask"]
    scheduler = launch([*dask, "scheduler", *LOOPBACK, "--port", 0])
    address = scheduler.wait_for("Scheduler at:").split()[-1]
    options = [*LOOPBACK, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    command = [*dask, "worker", address, *options]
    workers = [launch(command, env={"PYTHONPATH": ROOT}) for _ in range(2)]
    for worker in workers:
        worker.wait_for("Registered to:")

    local = jfr_json(folder, "--leaks", status=1)
    assert jfr_json(folder, "--leaks", "--scheduler", address, status=1) == local

    def kill_midway(done, total):
        if done > total / 2 and workers[0].process.poll() is None:
            workers[0].kill()

    survived = analyze_fleet(folder, scheduler=address, on_progress=kill_midway)
    assert workers[0].process.returncode == -signal.SIGKILL
    assert survived == analyze_fleet(folder, jobs=1)
    assert survived.sites[0].spread.growing_in == 20


def test_a_scheduler_that_is_not_there(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    write_fleet(tmp_path, steady=1, leaking=0)
    for wrong in ("nonsense://", "tcp://127.0.0.1", "127.0.0.1:port"):
        with pytest.raises(jfr.JfrError, match="write tcp://HOST:PORT"):
            analyze_fleet(tmp_path, scheduler=wrong)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(jfr.JfrError, match=f"^cannot reach a Dask scheduler at {address}: .*$"):
            analyze_fleet(tmp_path, scheduler=address)
