"""`recorder watch`, with real JVMs, a real Prometheus and pprof."""

import json
import re
import shlex
import signal
import socket
import time
import urllib.error
from pathlib import Path

import pytest
import yaml

import jfr
from recorder.target.usage import Usage, group_usages
from recorder.watching.identity import Identity
from recorder.watching.store import Store
from tests.support import java_command, recorder, require_program, run
from tests.support.attaching import (
    QUIET_JVM,
    agents_in,
    attached_command,
    ready,
    refusal,
    wait_until,
)
from tests.support.cgroups import JOIN_AND_RUN, limited_group
from tests.support.containers import in_container, pid_inside, require_namespaces
from tests.support.watching import address_of, get, samples, value, watch_command
from tools import ROOT

DEPLOY = ROOT / "deploy"
MIB = 1 << 20


def service(jdk, mode):
    return java_command(jdk, "Service", mode, flags=[*QUIET_JVM, "-XX:MaxDirectMemorySize=4g"])


def slowly(condition):
    return wait_until(lambda: time.sleep(0.3) or condition())


def start_prometheus(launch, folder, address):
    rules = re.sub(r"for: \w+", "for: 3s", (DEPLOY / "alerts.yml").read_text())
    (folder / "alerts.yml").write_text(rules)
    target = {"targets": [address.removeprefix("http://")]}
    configuration = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["alerts.yml"],
        "scrape_configs": [{"job_name": "watch", "static_configs": [target]}],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump(configuration))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    files = f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data"
    server = launch(
        [require_program("prometheus"), *files, f"--web.listen-address=127.0.0.1:{port}"]
    )
    server.wait_for("ready to receive web requests")
    return f"http://127.0.0.1:{port}"


def firing(prometheus):
    alerts = json.loads(get(f"{prometheus}/api/v1/alerts"))["data"]["alerts"]
    labels = (each["labels"] for each in alerts if each["state"] == "firing")
    return {(each["alertname"], each.get("pid")) for each in labels}


def test_a_leak_fires_the_alert_and_a_killed_jvm_leaves_its_diagnosis(jdk, launch, tmp_path):
    leaking, healthy = (ready(launch(service(jdk, mode))) for mode in ("leak", "healthy"))
    folder = tmp_path / "recordings"
    watcher = launch(watch_command(folder, "--jvm", leaking.pid, "--jvm", healthy.pid))
    address = address_of(watcher)
    prometheus = start_prometheus(launch, tmp_path, address)
    slowly(lambda: ("JvmMemoryLeak", str(leaking.pid)) in firing(prometheus))
    assert {pid for _, pid in firing(prometheus)} == {str(leaking.pid)}
    assert value(address, "status", pid=healthy.pid, status="leak") == 0

    [site] = samples(address, "site_growth_bytes_per_second", pid=leaking.pid, status="leak")
    assert site.labels["place"] == "Service.cache:24"
    assert 1e6 < site.value < 6e6
    assert value(address, "resident_bytes", pid=leaking.pid, part="malloc_in_use") > 20 * MIB
    assert value(address, "time_to_limit_seconds", pid=leaking.pid) > 0
    check = [require_program("promtool"), "check", "metrics"]
    run(check, input=get(f"{address}/metrics").decode())
    url = f"{address}/debug/pprof/heap?pid={leaking.pid}"
    pprof = [require_program("go"), "tool", "pprof", "-top", "-cum", "-symbolize=none", url]
    top = run(pprof, env={"PPROF_TMPDIR": tmp_path}, timeout=280).stdout
    assert float(re.search(r"([\d.]+)% +Service\.cache", top)[1]) > 90
    for path in ("/debug/pprof/heap", "/debug/pprof/heap?pid=1", "/", "/../recordings"):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            get(address + path)
    with pytest.raises(urllib.error.HTTPError, match="501"):
        get(f"{address}/metrics", b"")

    leaking.kill()
    diagnosis = Path(watcher.wait_for("was killed").split()[-1])
    assert "Service.cache" in diagnosis.read_text()
    assert json.loads(diagnosis.with_suffix(".json").read_text())["status"] == "leak"
    assert diagnosis.with_name("recording.jfr").exists()
    slowly(lambda: ("JvmKilled", None) in firing(prometheus))
    assert samples(address, "status", pid=leaking.pid) == []

    stranger, successor = ready(launch(attached_command(jdk))), ready(launch(service(jdk, "leak")))
    watcher.wait_for(f"Recording Service (process {successor.pid})")
    assert agents_in(stranger.pid) == set()
    watcher.process.send_signal(signal.SIGTERM)
    watcher.finish()
    assert "is not being recorded" in refusal("status", "--jvm", healthy.pid)


@pytest.mark.parametrize("is_contained", [False, True])
def test_a_new_watcher_takes_over_and_keeps_the_bound(jdk, launch, tmp_path, is_contained):
    command, folder = attached_command(jdk), tmp_path / "recordings"
    jvm = ready(launch(in_container(tmp_path / "root", command) if is_contained else command))
    pid = pid_inside(jvm) if is_contained else jvm.pid
    watch = watch_command(
        folder, "--jvm", pid, "--max-disk", "1m", "flush=5ms,chunksize=1k,nativemem=0"
    )
    first = launch(watch)
    first.wait_for("Recording Attached")
    assert "another `recorder watch`" in refusal(*watch[3:])
    jvm.ask("leak 100", "leaked")
    first.kill()
    jvm.ask("leak 200", "leaked")

    second = launch(watch)
    second.wait_for("Going on with the recording")
    index = json.loads(recorder("status", "--jvm", pid, "--json").stdout)["file_index"]
    wait_until(lambda: list(folder.glob(f"*/*-{index + 1:06}.jfr")))
    second.kill()
    jvm.kill()

    third = launch(watch)
    diagnosis = Path(third.wait_for("has ended").split()[-1])
    sites = jfr.leaks(jfr.open(diagnosis.parent, on_damage=lambda _: None), include="*.leak").sites
    assert max(site.count for site in sites) == 300
    assert sum(path.stat().st_size for path in folder.glob("*/*")) <= MIB


def test_pruning_takes_old_files_then_the_ended_and_nothing_else(tmp_path):
    store = Store(tmp_path, 1000)
    living, ended = (Identity(pid, 0, "boot", "../shop.Main", "") for pid in (1, 2))
    names = ["recording.20260101-000000-000000.jfr", "recording.20260101-000000-000001.jfr"]
    for jvm in (ended, living):
        for name in (*names, "recording.jfr", "mine.jfr"):
            (store.folder_for(jvm) / name).write_bytes(bytes(300))
    folders = dict(store.folders)
    store.prune([living], room=100)
    assert store.used == 900
    assert (folders[living] / names[1]).exists() and (folders[ended] / "recording.jfr").exists()
    store.prune([living], room=10_000)
    left = {path.relative_to(tmp_path).parts[1] for path in folders[living].iterdir()}
    assert left == {"recording.jfr", "mine.jfr", "process.json"}
    assert [path.name for path in folders[ended].iterdir()] == ["mine.jfr"]


def test_all_finds_each_jvm_in_its_namespace_with_the_units_capabilities(jdk, launch, tmp_path):
    require_namespaces()
    unit = (DEPLOY / "jfr-recorder-watch.service").read_text()
    named = re.findall(r"CAP_(\w+)", unit)
    [pod] = yaml.safe_load((DEPLOY / "daemonset.yml").read_text())["spec"]["template"]["spec"][
        "containers"
    ]
    assert pod["securityContext"]["capabilities"]["add"] == named
    bounded = ["setpriv", "--no-new-privs", f"--bounding-set=-all,+{',+'.join(named).lower()}"]
    commands = [
        service(jdk, "healthy"),
        [*bounded, *watch_command(tmp_path / "recordings", "--all")],
        in_container(tmp_path / "root", service(jdk, "healthy")),
    ]
    first, watch, later = (shlex.join(map(str, each)) for each in commands)
    script = f"{first} & {watch} & read line; {later} & wait"
    namespace = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    shell = launch([*namespace, "sh", "-c", script])
    address = address_of(shell)
    shell.wait_for("Recording Service")
    shell.send()
    slowly(lambda: len(samples(address, "conclusive")) == 2)
    assert "Trouble" not in shell.output


def test_start_at_waits_for_that_share_of_the_limit(jdk, launch, tmp_path):
    with (
        limited_group(400 * MIB) as (group, _),
        launch(["sh", "-c", JOIN_AND_RUN, group, *attached_command(jdk)]) as jvm,
    ):
        watcher = launch(
            watch_command(tmp_path / "r", "--jvm", ready(jvm).pid, "--start-at", "50%")
        )
        address = address_of(watcher)
        watcher.wait_for("waits for 50% of its limit")
        assert value(address, "limit_bytes") == 400 * MIB
        assert (value(address, "recording"), value(address, "failing")) == (0, 0)
        assert agents_in(jvm.pid) == set()
        jvm.ask("leak 3000", "leaked")
        watcher.wait_for("Recording Attached")
        assert value(address, "used_bytes") > 200 * MIB


def test_a_version_2_group_is_found_through_the_process_and_above_it(tmp_path):
    for folder, limit in (("its/sys/fs/cgroup", "900"), ("our/sys/fs/cgroup/pod", "800")):
        for below, most in (("", limit), ("app", "max")):
            group = tmp_path / folder / below
            group.mkdir(parents=True)
            (group / "cgroup.procs").write_text("7\n")
            (group / "memory.max").write_text(most)
            (group / "memory.current").write_text("700")
            (group / "memory.stat").write_text("anon 1\nactive_file 20\ninactive_file 80\n")
    roots = tmp_path / "our", tmp_path / "its"
    assert list(group_usages(7, "0::/pod/app\n", *roots)) == [Usage(600, 800)]
    assert list(group_usages(7, "0::/../other\n", *roots)) == [Usage(600, 900)]
    assert list(group_usages(8, "0::/pod/app\n", *roots)) == []


def test_the_rules_and_the_unit_pass_their_own_checks():
    run([require_program("promtool"), "check", "rules", DEPLOY / "alerts.yml"])
    unit = DEPLOY / "jfr-recorder-watch.service"
    assert run([require_program("systemd-analyze"), "verify", unit]).stderr == ""


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "either --jvm PID or --all"),
        (["--jvm", "999999999", "--start-at", "120%"], "no share of the limit"),
        (["--jvm", "999999999", "--listen", "localhost"], "is no address"),
        (["--jvm", "999999999", "--max-disk", "10k"], "1m or more"),
        (["--jvm", "999999999", "rotate=1h"], "no nofree, duration or rotate"),
    ],
)
def test_wrong_usage_gets_one_line(words, complaint, tmp_path):
    assert complaint in refusal("watch", *words, status=2, cwd=tmp_path)
