"""From a running JVM to the report: known leaks come out at their line, with their size."""

import contextlib
import json
import shutil

import pytest

import jfr
from tests.support import c_library, jdk_events, jdk_jfr, jfr_json, jfr_read, recorder
from tests.support.leaky import bytes_at, leaky_command, line_of, load_library, names, sites_at
from tests.support.scenarios import resident_bytes, within_noise

KIB, MIB = 1 << 10, 1 << 20


@pytest.fixture
def jvm(jdk, launch):
    target = launch(leaky_command(jdk))
    target.wait_for("ready")
    return target


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jfr"


@contextlib.contextmanager
def attached(jvm, out, options):
    recorder("attach", "--jvm", jvm.pid, options, "-o", out, "--detach")
    yield
    recorder("stop", "--jvm", jvm.pid)


def leaks(out):
    return jfr_json(out, "--leaks", "--no-symbols")


def test_leaks_match_to_the_byte_and_churn_is_none(jvm, out):
    load_library(jvm)
    with attached(jvm, out, "nativemem=0"):
        for step in ("large 300 100003", "churn 50000 0", "threads 32 5000", "elsewhere 3 50021"):
            jvm.ask(step, "done")
    report = leaks(out)

    first = report["sites"][0]
    assert (first["bytes"], first["count"]) == (300 * 100003, 300)
    assert names(first)[:4] == ["malloc", "Java_Leaky_lose", "Leaky.lose", "Leaky.leak"]
    assert first["stack"][3]["line"] == line_of("large")
    assert bytes_at(report, "threads") == 32 * 50 * 79
    callers = {names(site)[1] for site in report["sites"] if len(site["stack"]) > 1}
    assert not callers & {"Java_Leaky_churn", "Java_Leaky_trade"}
    [elsewhere] = [site for site in report["sites"] if "lose_on_native_thread" in names(site)]
    assert elsewhere["bytes"] == 3 * 50021
    assert {frame["kind"] for frame in elsewhere["stack"]} == {"native"}

    allocated = jfr_json(out, "--allocs", "--no-symbols")["sites"]
    assert sum(site["count"] for site in allocated if "Java_Leaky_trade" in names(site)) == 160000


def test_sampled_leaks_of_any_block_size_are_estimated_without_bias(jvm, out):
    # The larger blocks are never touched, so they cost address space alone.
    leaked = {"small": (256, 512 * MIB), "medium": (64 * KIB, 1024 * MIB), "large": (MIB, 1 << 31)}
    load_library(jvm)
    with attached(jvm, out, "nativemem=512k,rate=0"):
        for kind, (size, total) in leaked.items():
            jvm.ask(f"{kind} {total // size} {size}", "done")
    report = leaks(out)
    for kind, (_, total) in leaked.items():
        assert within_noise(bytes_at(report, kind), total, 512 * KIB), kind


def test_a_deflater_and_a_direct_buffer_are_traced_to_their_lines(jvm, out):
    with attached(jvm, out, "nativemem=512k"):
        jvm.ask("deflater 2000 0", "done")
        jvm.ask("buffer 100 2000000", "done")
    report = leaks(out)

    assert report["sites"][0] in sites_at(report, "deflater")
    assert "java.util.zip.Deflater.<init>" in names(report["sites"][0])
    assert names(report["sites"][0])[1].startswith("deflateInit2")
    buffers = bytes_at(report, "buffer", through="java.nio.ByteBuffer.allocateDirect")
    assert buffers == pytest.approx(100 * 2000000, rel=0.1)
    text = jfr_read(out, "--leaks", "--no-symbols").stdout
    assert f"Leaky.leak:{line_of('deflater')}" in text.split("#2")[0]


def test_the_jdks_own_tool_reads_every_chunk(jvm, out):
    load_library(jvm)
    with attached(jvm, out, "nativemem=0,chunksize=1k"):
        for _ in range(3):
            jvm.ask("small 100 4099", "done")
            recorder("dump", "--jvm", jvm.pid)
    ours = jfr_json(out)
    summary = [line.split() for line in jdk_jfr("summary", out).stdout.splitlines()]
    counts = {words[0]: words[1] for words in summary if len(words) > 1}

    assert int(counts["Chunks:"]) == ours["chunks"] > 3
    assert {name: int(counts[name]) for name in ours["events"]} == ours["events"]
    events = [event["values"] for event in jdk_events(out, "profiler.Malloc")]
    stacks = [event["stackTrace"]["frames"] for event in events if event["size"] == 4099]
    assert [stack[3]["lineNumber"] for stack in stacks] == [line_of("small")] * 300
    assert "Leaky.leak(String, int) line:" in jdk_jfr("print", out).stdout


def test_a_jni_library_that_comes_later_is_seen_and_finds_its_siblings(jvm, out, tmp_path):
    library = shutil.copy(c_library("leaky", "-Wl,--enable-new-dtags,-rpath,$ORIGIN"), tmp_path)
    for name in ("libplugin.so", "libother.so"):
        shutil.copy(c_library("plugin"), tmp_path / name)
    with attached(jvm, out, "nativemem=0"):
        load_library(jvm, library)
        assert jvm.ask("sibling 0 0", "sibling") == "sibling true"
    sizes = {}
    for site in leaks(out)["sites"]:
        sizes[names(site)[1]] = sizes.get(names(site)[1], 0) + site["bytes"]
    assert (sizes["JNI_OnLoad"], sizes["set_up"]) == (7001, 2 * 6001)


def test_the_agent_adds_little_memory_and_knows_how_much(jvm, out):
    load_library(jvm)
    work = ("churn 3000000 0", "threads 32 2000")
    for step in work:
        jvm.ask(step, "done")
    before = resident_bytes(jvm.pid)
    with attached(jvm, out, "nativemem=512k"):
        for step in work:
            jvm.ask(step, "done")
        recorder("dump", "--jvm", jvm.pid)
        status = json.loads(recorder("status", "--jvm", jvm.pid, "--json").stdout)
        added = resident_bytes(jvm.pid) - before
    assert added < 32 * MIB
    assert 0 < status["memory"] < 32 * MIB
    assert jfr.open(out).columns("profiler.Statistics")["samples"][-1] >= status["samples"] > 0
