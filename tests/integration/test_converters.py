"""async-profiler's converter and Grafana's parser, on the agent's files and on views of them."""

import shutil

import pytest

import jfr
from tests.support import Target, default_jdk, jdk_events, jfr_json, jfr_read, recorder
from tests.support.attaching import BLOCK, attached_command, ready, refusal, wait_until
from tests.support.containers import in_container, pid_inside
from tests.support.converters import grafana, jfrconv, through

LEAKED = 1500
PASTED = "start,event=nativemem,jfr,jstackdepth=64"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Sampled, of several chunks, with the JVM's own start as noise."""
    path = tmp_path_factory.mktemp("converters") / "out.jfr"
    agent = f"{PASTED},nativemem=128k,chunksize=8k,flush=20ms,file={path}"
    with Target(attached_command(default_jdk(), agent=agent)) as jvm:
        ready(jvm)
        for _ in range(5):
            jvm.ask(f"leak {LEAKED // 5}", "leaked")
            recorder("dump", "--jvm", jvm.pid)
        recorder("stop", "--jvm", jvm.pid)
    assert len(list(jfr.open(path).chunks())) > 1
    return path


def sampled_bytes(path, view):
    sites = view(path, include="Attached.leak").sites
    return sum(site.estimate.sampled_bytes for site in sites)


def test_both_find_the_sites_in_a_file_straight_from_the_agent(recording):
    allocated = jfrconv(recording, "--nativemem", "--total")
    assert allocated.total() == jfr.open(recording).columns("Malloc")["size"].sum()
    assert through(allocated, "Attached.leak") == sampled_bytes(recording, jfr.allocs) > 20 << 20
    leaked = jfrconv(recording, "--nativemem", "--leak", "--tail", "0", "--total")
    assert through(leaked, "Attached.leak") == sampled_bytes(recording, jfr.leaks)
    frames = leaked.most_common(1)[0][0].split(";")
    assert (frames[0], frames[-1]) == ("Attached.main_[0]", "malloc")
    assert not any(frame.endswith("_[k]") for frame in frames)

    parsed = grafana(recording)
    assert parsed.total() == allocated.total()
    assert through(parsed, "Attached.leak") == through(allocated, "Attached.leak")


@pytest.mark.parametrize("view", ["--leaks", "--allocs", "--peak"])
def test_their_sums_of_a_copy_are_our_estimates(recording, view, tmp_path):
    copy = tmp_path / "copy.jfr"
    ours = jfr_json(recording, view, "--async-profiler", copy)
    of_leak = sum(
        site["bytes"]
        for site in ours["sites"]
        if any(frame["name"] == "Attached.leak" for frame in site["stack"])
    )
    assert of_leak == pytest.approx(LEAKED * BLOCK, rel=0.2)
    for theirs in (jfrconv(copy, "--nativemem", "--total"), grafana(copy)):
        assert (theirs.total(), through(theirs, "Attached.leak")) == (ours["total_bytes"], of_leak)


def test_a_view_holds_what_it_counts_and_says_what_it_is(recording, tmp_path):
    view, choice = tmp_path / "view.jfr", ("--include", "Attached.leak")
    jfr_read(recording, "--leaks", "--jfr", view)
    [diagnosis] = jdk_events(view, "profiler.Diagnosis")
    assert diagnosis["values"]["conclusion"] == jfr.diagnose(recording).answer.conclusion

    ours = jfr_json(recording, "--leaks", *choice, "--group-by", "thread", "--jfr", view)
    assert jfr_json(view, "--allocs")["total_bytes"] == ours["total_bytes"]
    originals = {(e.address, e.size, e.weight) for e in jfr.open(recording).events("Malloc")}
    assert {(e.address, e.size, e.weight) for e in jfr.open(view).events("Malloc")} <= originals
    assert "only the samples of one view" in jfr_read(view, "--leaks", status=1).stderr

    other = shutil.copy(recording, tmp_path / "other.jfr")
    assert "is a recording" in jfr_read(recording, "--leaks", "--jfr", other, status=2).stderr
    assert "is a recording" in jfr_read(view, "--allocs", "--jfr", view, status=2).stderr
    words = "--leaks", "--diff", other, "--async-profiler", view
    assert "do not go with --diff" in jfr_read(recording, *words, status=2).stderr


def test_the_jdks_own_events_have_the_jdks_figures(jdk, launch, tmp_path):
    both = "-XX:StartFlightRecording=filename=jdk.jfr", "-Xlog:disable"
    jvm = ready(launch(attached_command(jdk, *both, agent="")))
    recorder("dump", "--jvm", jvm.pid)
    wait_until(
        lambda: jfr.open(tmp_path / "out.jfr").summary().events.get("jdk.ResidentSetSize", 0) > 8
    )
    jvm.finish()
    ours, theirs = jfr.open(tmp_path / "out.jfr"), jfr.open(tmp_path / "jdk.jfr")
    for name in ("jdk.JavaThreadStatistics", "jdk.ClassLoadingStatistics"):
        expected = next(theirs.events(name))
        found = min(ours.events(name), key=lambda e: abs(e.startTime - expected.startTime))
        for field in list(found)[1:]:
            assert found[field] == pytest.approx(expected[field], rel=0.02, abs=2), field
    sizes, counters = ours.columns("ResidentSetSize"), ours.columns("ProcessMemory")
    assert list(sizes["size"]) == list(counters["rss"])
    assert all(sizes["peak"] >= sizes["size"])


def numbered(folder):
    return sorted(path.name for path in folder.glob("p-*.jfr"))


def test_loop_and_timeout_number_the_files(jdk, launch, tmp_path):
    (tmp_path / "p-1.jfr").write_text("earlier")
    jvm = ready(launch(attached_command(jdk, agent="start,loop=200ms,flush=50ms,file=p-%n{3}.jfr")))
    wait_until(lambda: jfr_index(tmp_path / "p-0.jfr") >= 3)
    jvm.finish()
    assert numbered(tmp_path) == ["p-0.jfr", "p-1.jfr", "p-1.old-1.jfr", "p-2.jfr"]
    assert [jfr_index(tmp_path / f"p-{n}.jfr") % 3 for n in range(3)] == [0, 1, 2]


def jfr_index(path):
    return next(jfr.open(path, on_damage=lambda _: None).events("profiler.Recording")).fileIndex


@pytest.mark.parametrize("is_contained", [False, True])
def test_an_attach_numbers_them_too(jdk, launch, tmp_path, is_contained):
    command = attached_command(jdk)
    jvm = ready(launch(in_container(tmp_path / "root", command) if is_contained else command))
    pid = pid_inside(jvm) if is_contained else jvm.pid
    words = "loop=300ms,timeout=2,keep=2,flush=50ms"
    said = recorder("attach", "--jvm", pid, words, "-o", "p-%n.jfr", cwd=tmp_path).stderr
    last = max(jfr_index(tmp_path / name) for name in numbered(tmp_path))
    assert last >= 2
    assert numbered(tmp_path) == sorted([f"p-{last - 1}.jfr", f"p-{last}.jfr"])
    assert f"jfr-read p-{last}.jfr" in said


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["event=cpu"], "only nativemem here"),
        (["start,alloc=2m"], "'alloc' is an option of async-profiler"),
        (["interval=1m"], "write nativemem=SIZE"),
        (["flamegraph"], "jfr-read --leaks makes --html"),
        (["loop=12:00:00"], "no time of day"),
        (["file=leaks.html"], "leaks.html would hold JFR"),
        (["-o", "leaks.HTML"], "leaks.HTML would hold JFR"),
    ],
)
def test_what_has_no_equal_is_refused_by_name(words, complaint, tmp_path):
    assert complaint in refusal("run", *words, "--", "true", status=2, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []
