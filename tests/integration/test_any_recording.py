"""Profiles, answers, tables and copies from recordings by the JDK and async-profiler."""

import pickle
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas
import pytest

import jfr
from benchmarks.agent.profilers import async_library
from jfr.report.text import text_report
from tests.support import (
    Target,
    each_jdk,
    java_command,
    jdk_events,
    jdk_jfr,
    jfr_json,
    jfr_read,
    jmc_counts,
    jmc_events,
    require_jdk,
    run,
)
from tests.support.attaching import ready, wait_until
from tests.support.converters import jfrconv
from tests.support.profiles import pprof_text
from tests.support.recordings import START, written
from tests.support.round_trip import by_jdk, differences

SECRET = "swordfish-in-the-environment"
SMALL = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One leaking JVM, as the JDK, async-profiler and our agent saw it; and a healthy one."""
    folder = tmp_path_factory.mktemp("any")
    jdk_records = "-XX:StartFlightRecording=settings=profile,path-to-gc-roots=true,filename={}"
    events = "event=itimer,wall=20ms,alloc=64k,lock=1ms"
    with_peer = f"-agentpath:{async_library()}=start,{events},file=peer.jfr"
    of_live = f"-agentpath:{async_library()}=start,alloc=64k,live,file=live.jfr"
    tracked = "-XX:NativeMemoryTracking=summary"
    jvms = [
        (25, ["leak", 11], [tracked, jdk_records.format("jdk.jfr")], "file=ours.jfr"),
        (25, ["healthy", 11], [jdk_records.format("healthy.jfr")], None),
        (17, ["leak", 3], [with_peer], None),
        (17, ["leak", 3], [of_live], None),
    ]
    targets = [
        Target(
            java_command(require_jdk(v), "Restocking", *words, flags=[*SMALL, *flags], agent=agent),
            cwd=folder,
            env={"PASSWORD": SECRET},
        )
        for v, words, flags, agent in jvms
    ]
    for each in targets:
        each.finish()
    return folder


def total_of_view(path, view):
    """Of the column of samples or counts."""
    tool = require_jdk(25)
    table = jdk_jfr("view", "--width", 200, view, path, jdk=tool).stdout
    return [int(each.replace(",", "")) for each in re.findall(r"\) +([\d,]+) ", table)]


def test_the_jdks_profiles_have_its_own_totals(folder):
    path = folder / "jdk.jfr"
    by_method = Counter()
    for site in jfr.profile(path, "cpu").sites:
        by_method[site.stack[0].name] += site.bytes
    theirs = total_of_view(path, "hot-methods")
    assert by_method.total() >= sum(theirs) > 0
    assert by_method.total() == len(jdk_events(path, "jdk.ExecutionSample"))

    weights = [e["values"]["weight"] for e in jdk_events(path, "jdk.ObjectAllocationSample")]
    assert jfr.profile(path, "alloc").total_bytes == sum(weights)
    waits = jfr.profile(path, "lock")
    assert waits.total.samples == sum(total_of_view(path, "contention-by-site")) > 0
    entered = jmc_events(path, "jdk.JavaMonitorEnter")
    nanos = sum(each["values"]["duration"] for each in entered)
    assert (waits.unit, waits.total_bytes) == ("nanoseconds", pytest.approx(nanos, rel=1e-6))
    assert jfr.profile(path, "live").sites[0].place.name == "Restocking.remember"
    assert "has no wall samples" in jfr_read(path, "--profile", "wall", status=1).stderr


@pytest.mark.parametrize("kind", ["cpu", "wall", "alloc", "lock", "live"])
def test_async_profilers_have_the_totals_of_its_converter(folder, kind):
    path = folder / ("live.jfr" if kind == "live" else "peer.jfr")
    theirs = jfrconv(path, f"--{kind}", *(() if kind in ("cpu", "wall") else ("--total",)))
    ours = jfr_json(path, "--profile", kind)
    assert ours["total"] == pytest.approx(theirs.total(), rel=1e-6) and ours["total"] > 0
    assert sum(site["value"] for site in ours["sites"]) == ours["total"]


def test_a_profile_has_the_filters_groups_diffs_fleets_and_outputs(folder, tmp_path):
    path, kind = folder / "jdk.jfr", "ThreadSleep:duration"
    whole = jfr.profile(path, kind)
    halves = jfr.profile(path, kind, end=5), jfr.profile(path, kind, begin=5)
    assert sum(each.total_bytes for each in halves) == whole.total_bytes
    threads = jfr.profile(path, kind, group_by="thread", include="*.hold")
    assert {site.group for site in threads.sites} == {"main", "rival"}
    assert jfr.profile(path, kind, base=path).change.bytes == 0
    assert re.search(
        r"Waited for locks: [\d.]+ m?s, against", text_report(jfr.profile(path, "lock", base=path))
    )
    both = jfr_json(path, folder / "healthy.jfr", "--profile", kind, "--jobs", 1)
    assert (
        both["total"] == whole.total_bytes + jfr.profile(folder / "healthy.jfr", kind).total_bytes
    )

    files = {name: tmp_path / name for name in ("collapsed", "pprof", "flame", "csv", "html")}
    jfr_read(path, "--profile", "cpu", *(f"--{name}={file}" for name, file in files.items()))
    samples = jfr.profile(path).total_bytes
    assert sum(int(line.split()[-1]) for line in files["collapsed"].open()) == samples
    assert f"of {samples} total" in pprof_text(files["pprof"], "-top")
    assert f"{samples:,} samples" in files["flame"].read_text()
    assert "bytes" not in files["csv"].read_text().splitlines()[0]
    for wrong, said in (
        ("ThreadSlep", "did you mean"),
        ("CPULoad", "no stack"),
        ("ThreadSleep:x", "it has duration"),
    ):
        assert said in jfr_read(path, "--profile", wrong, status=1).stderr


def test_a_heap_leak_is_named_from_the_jdks_recording_alone_and_beside_ours(folder):
    for files in (["jdk.jfr"], ["ours.jfr", "jdk.jfr"]):
        found = jfr_json(*files, "--diagnose", cwd=folder)
        first = found["findings"][0]
        assert (found["status"], first["cause"]) == ("leak", "java-heap"), found["conclusion"]
        assert first["place"]["name"] == "Restocking.remember"
        assert "Restocking.SESSIONS" in first["remedy"]
    assert "cannot name a line" in text_report(jfr.diagnose(folder / "jdk.jfr"))
    memory = jfr_json(folder / "jdk.jfr", "--memory")
    figures = {each["name"]: each for each in memory["figures"]}
    assert memory["rss"] == figures["rss"]["last"] == sum(memory["parts"].values())
    assert figures["heap"]["growing"] and not figures["nmt:Thread"]["growing"]
    assert jfr.diagnose(folder / "healthy.jfr").answer.status != "leak"
    assert "Restocking.remember" in jfr.diagnose(folder / "live.jfr").answer.conclusion
    said = jfr_read("ours.jfr", "healthy.jfr", "--diagnose", cwd=folder, status=2).stderr
    assert "other processes" in said


def test_constants_are_equal_across_chunks_and_survive_pickling(folder, tmp_path):
    twice = jfr.open([folder / "jdk.jfr", shutil.copy(folder / "jdk.jfr", tmp_path)])
    once = jfr.open(folder / "jdk.jfr")
    for field in ("objectClass", "stackTrace", "eventThread"):
        single, double = (
            Counter(e[field] for e in r.events("ObjectAllocationSample")) for r in (once, twice)
        )
        assert double == single + single and len(single) > 1
    events = [*once.events("OldObjectSample")]
    copies = pickle.loads(pickle.dumps(events))
    assert copies == events and set(copies) == set(events)
    assert jfr.stack_of(copies[0].stackTrace) == jfr.stack_of(events[0].stackTrace)
    with pytest.warns(jfr.UnknownTypeWarning, match="did you mean jdk.ExecutionSample"):
        assert list(once.events("ExecutionSampel")) == []

    table = pandas.DataFrame(twice.columns("ObjectAllocationSample"))
    for field in ("objectClass", "stackTrace", "eventThread"):
        assert table.groupby(field).weight.sum().sum() == table.dropna(subset=field).weight.sum()


def test_tables_have_paths_frames_and_java_names(folder):
    recording = jfr.open(folder / "jdk.jfr")
    events = list(recording.events("OldObjectSample"))
    paths = ["object.type.name", "eventThread.javaThreadId", "stackTrace.frames.lineNumber"]
    columns = recording.columns("OldObjectSample", paths)
    assert list(columns[paths[0]]) == [each.object.type.name for each in events]
    assert columns[paths[1]].dtype.kind == "i"
    table = recording.to_arrow(
        "OldObjectSample", [*paths, "stackTrace"], java_names=True, frames=True
    )
    row = next(
        each
        for each in table.to_pylist()
        if each[paths[0]] == "byte[]" and each["stackTrace"][0]["name"] == "Restocking.remember"
    )
    assert row[paths[2]] == [frame["line"] for frame in row["stackTrace"]]
    classes = recording.columns("ObjectAllocationSample", ["objectClass"], java_names=True)
    assert {"byte[]", "java.lang.String"} <= set(classes["objectClass"])
    both = recording.to_arrow("CPULoad, ThreadSleep")["event_type"].to_pylist()
    assert set(both) == {"jdk.CPULoad", "jdk.ThreadSleep"}
    with pytest.raises(jfr.JfrError, match="type has no field 'nam'; it has classLoader"):
        recording.columns("OldObjectSample", ["object.type.nam"])


@each_jdk(8, 25)
def test_a_recording_survives_read_write_and_read(jdk, tmp_path):
    flag = "-XX:StartFlightRecording=settings=profile,filename=jdk.jfr,dumponexit=true"
    run(java_command(jdk, "Busy", flags=[flag]), cwd=tmp_path)
    assert differences(tmp_path / "jdk.jfr", tmp_path / "copy.jfr") == {}


@dataclass
class Line:
    article: jfr.JavaClass | None
    price: float


@jfr.event("shop.Order")
@dataclass
class Order:
    startTime: datetime
    eventThread: jfr.Thread
    placedBy: jfr.JavaMethod
    first: Line
    lines: list[Line]
    codes: list[int]
    notes: tuple[str, ...]


def test_arrays_structs_classes_and_methods_go_beside_events_that_were_read(folder, tmp_path):
    line = Line(jfr.JavaClass("shop.Book", "app"), 9.5)
    method = jfr.JavaMethod(jfr.JavaClass("shop.Till"), "ring", "(I)V")
    read = list(jfr.open(folder / "jdk.jfr").events("ThreadSleep"))[:3]
    order = Order(
        read[0].startTime, jfr.Thread("t", 1), method, line, [line, Line(None, 1)], [1, 2], ("a",)
    )
    path = tmp_path / "out.jfr"
    with jfr.Writer(path) as writer:
        for each in (order, read[0], order, *read[1:]):
            writer.write(each)
    assert list(jfr.open(path).events("ThreadSleep")) == read
    for back in jfr.open(path).events("Order"):
        assert (jfr.method_of(back.placedBy), jfr.class_of(back.first.article)) == (
            method,
            line.article,
        )
        assert ([e.price for e in back.lines], back.codes, back.notes) == ([9.5, 1], [1, 2], ["a"])
    assert len(by_jdk(path)) == 2
    assert jmc_counts(path) == [{"shop.Order": 2, "jdk.ThreadSleep": 3}]
    printed = jdk_events(path, "Order")[0]["values"]
    assert (printed["placedBy"]["name"], printed["lines"][0]["price"]) == ("ring", 9.5)


def test_rewriting_filters_merges_and_leaves_no_secret(folder, tmp_path):
    path, out = folder / "jdk.jfr", tmp_path / "out.jfr"
    assert SECRET.encode() in path.read_bytes()
    jfr_read(path, "--rewrite", out, "--drop", "secrets")
    assert SECRET.encode() not in out.read_bytes()
    assert by_jdk(out) < by_jdk(path)
    assert (
        "did you mean"
        in jfr_read(path, "--rewrite", out, "--drop", "InitialEnviron", status=1).stderr
    )

    files = [path, folder / "healthy.jfr"]
    jfr_read(*files, "--rewrite", out, "--events", "ThreadSleep,CPULoad", "--drop", "CPULoad")
    assert list(jfr.open(out).events()) == list(jfr.open(files).events("ThreadSleep"))
    assert b"java/lang/Double" not in out.read_bytes()
    printed = [e["values"]["eventThread"]["osThreadId"] for e in jdk_events(out)]
    assert Counter(printed) == Counter(e.eventThread.osThreadId for e in jfr.open(out).events())

    begin = jfr.Instant.from_nanos(jfr.open(path).summary().start_nanos) + timedelta(seconds=3)
    jfr_read(path, "--rewrite", out, "--from", "3s", "--to", "4s")
    expected = jfr.open(path).events(start=begin, end=begin + timedelta(seconds=1))
    assert list(jfr.open(out).events()) == list(expected)
    assert jmc_counts(out)[0]["jdk.ThreadSleep"] == jfr.open(out).counts()["jdk.ThreadSleep"]


def test_a_follower_goes_through_the_jdks_repository(jdk, launch, tmp_path):
    flags = [
        "-XX:StartFlightRecording=name=all,settings=profile",
        "-XX:FlightRecorderOptions=repository=repo",
    ]
    jvm = ready(launch(java_command(jdk, "Restocking", "healthy", 300, flags=[*SMALL, *flags])))
    [first] = (tmp_path / "repo").rglob("*.jfr")
    followers = {jfr.Follower(each): [] for each in (tmp_path / "repo", first)}

    def files_seen():
        for follower, seen in followers.items():
            seen += [
                (c.region.storage.name, e) for c in follower.poll() for e in c.events("ThreadSleep")
            ]
        return min(len({name for name, _ in seen}) for seen in followers.values())

    for count in (1, 2, 3):
        wait_until(lambda: files_seen() >= count)  # noqa: B023
        run([jdk.tool("jcmd"), jvm.pid, "JFR.dump", "name=all", f"filename={tmp_path}/dump.jfr"])
    jvm.kill()
    files_seen()
    whole = Counter(jfr.open(tmp_path / "repo", on_damage=lambda _: None).events("ThreadSleep"))
    for seen in followers.values():
        assert Counter(each.startTime.nanos for _, each in seen) == Counter(
            e.startTime.nanos for e in whole
        )


def test_much_damage_is_summed_up_and_nothing_readable_is_a_failure(tmp_path):
    whole = written([Order(START, jfr.Thread("t", 1), None, Line(None, 1), [], [], ())])
    (tmp_path / "gaps.jfr").write_bytes((whole + b"stray") * 50)
    said = jfr_read(tmp_path / "gaps.jfr").stderr
    assert said.count("\n") == 6 and "45 more places of damage" in said
    [event] = next(jfr.open(whole).chunks()).runs()
    (tmp_path / "cut.jfr").write_bytes(whole[: whole.index(event) + 1])
    done = jfr_read(tmp_path / "cut.jfr", status=1)
    assert "no event can be read" in done.stderr and "--repair" not in done.stdout + done.stderr
