"""The situations that mislead native-memory profilers, each in a real JVM."""

import pytest

import jfr
from jfr.report.text import text_report
from tests.support import agent_path, c_program, each_jdk, jfr_json, jfr_read, recorder, run
from tests.support.leaks import is_at, line_of, record_paced

MIB = 1 << 20


def growing(report):
    return [site for site in report.sites if site.verdict == "growing"]


@each_jdk(8, 17)
def test_unclosed_gzip_streams_wait_for_a_collection(jdk, tmp_path):
    flags = ["-Xmn256m"]  # Large enough that only System.gc() collects.
    collected, never = record_paced(jdk, tmp_path, "UnclosedGzip", "collect", "keep", flags=flags)

    peak = jfr.peak(collected)
    assert is_at(peak.sites[0], "UnclosedGzip")
    assert peak.total_bytes > 60 * 2 * 262 * 1024 * 0.6
    report = jfr.leaks(collected)
    site = next(site for site in report.sites if is_at(site, "UnclosedGzip"))
    assert (site.verdict, site.cause.name) == ("gc-bound", "zlib streams")
    assert not growing(report)
    assert peak.total_bytes >= report.total_bytes

    first = jfr.leaks(never).sites[0]
    assert is_at(first, "UnclosedGzip")
    assert (first.verdict, first.cause.name) == ("growing", "zlib streams")
    assert "no garbage collection was seen, and one might free them" in first.diagnosis.evidence


def test_a_full_cache_that_turns_over_is_no_leak(jdk, tmp_path):
    turning, leaking = record_paced(jdk, tmp_path, "FullCache", "evict", "leak", jni=["natives"])
    report = jfr.leaks(turning)
    assert is_at(report.sites[0], "FullCache")
    assert "replaces blocks from before the recording" in report.sites[0].diagnosis.evidence
    assert not growing(report)
    assert jfr.leaks(leaking).sites[0].verdict == "growing"


def test_a_buffer_that_grows_by_realloc_is_a_leak_but_one_realloc_is_not(jdk, tmp_path):
    recordings = record_paced(jdk, tmp_path, "GrowingBuffer", "seldom", "often", jni=["natives"])
    for report in map(jfr.leaks, recordings):
        first = report.sites[0]
        assert is_at(first, "GrowingBuffer")
        assert (first.verdict, first.count) == ("growing", 1), text_report(report)
        [once] = [site for site in report.sites if is_at(site, "GrowingBuffer", "once")]
        assert once.bytes == pytest.approx(MIB, abs=8192)
        assert once.verdict == "steady"


def test_a_small_handle_leads_by_count(jdk, tmp_path):
    [recording] = record_paced(
        jdk, tmp_path, "PinningHandles", "", jni=["natives"], options="nativemem=4k", steps=100
    )
    assert is_at(jfr.leaks(recording).sites[0], "PinningHandles", "the cache")
    first = jfr.leaks(recording, order_by="count").sites[0]
    assert is_at(first, "PinningHandles")
    assert first.verdict == "growing"


def test_a_stream_that_fills_at_its_first_read_leads_to_the_line_that_made_it(jdk, tmp_path):
    [recording] = record_paced(jdk, tmp_path, "LazyInflaters", "", options="nativemem=4k")
    report = jfr.leaks(recording)
    assert report.processes[0].java_command.split() == ["LazyInflaters"]
    assert is_at(report.sites[0], "LazyInflaters", "the read")
    assert is_at(report.sites[0].held_by, "LazyInflaters")


def test_unreleased_chars_name_the_jni_function_and_its_caller(jdk, tmp_path):
    [recording] = record_paced(jdk, tmp_path, "UnreleasedChars", "", jni=["natives"], steps=100)
    text = jfr_read(recording, "--leaks", "--top", 1).stdout
    is_sure = jfr.diagnose(recording).answer.conclusive  # Not if it took under ten seconds.
    assert text.startswith("Leak: " if is_sure else "Probable leak: ")
    assert f":{line_of('UnreleasedChars')}, through jni_GetStringUTFChars" in text
    assert "Java_Natives_lengthWithoutRelease" in text
    assert "ReleaseStringUTFChars" in text


def test_nio_temporary_buffers_are_shown_by_thread(jdk, tmp_path):
    [recording] = record_paced(jdk, tmp_path, "HeapBufferWrites", "", steps=4)
    report = jfr.leaks(recording)
    expected = [(f"writer-{n}", pytest.approx(n * 8 * MIB, abs=8192)) for n in (3, 2, 1)]
    assert list(report.sites[0].threads) == expected
    by_thread = jfr.leaks(recording, group_by="thread", include="getTemporaryDirectBuffer")
    assert [(site.group, site.bytes) for site in by_thread.sites] == expected
    text = text_report(report)
    assert "writer-3 24.0 MiB, writer-2 16.0 MiB, writer-1 8.00 MiB" in text
    assert "jdk.nio.maxCachedBufferSize" in text


def test_compiler_arenas_are_the_jvms_own(jdk, tmp_path):
    recording = tmp_path / "out.jfr"
    agent = f"-agentpath:{agent_path()}=nativemem=16k,file={recording}"
    run([jdk.java, agent, "-Xcomp", "-XX:-TieredCompilation", "-version"])
    first = jfr.peak(recording, group_by="thread", include="CompileBroker").sites[0]
    assert first.group.startswith("C2 Compiler")
    assert first.cause.name == "JIT compiler arenas"
    assert "JVM-internal memory" in first.cause.remedy
    assert not growing(jfr.leaks(recording))


def test_a_scan_at_exit_replaces_the_verdicts(tmp_path):
    recording = tmp_path / "out.jfr"
    recorder("run", "nativemem=0,exitscan", "-o", recording, "--", c_program("lost_and_kept"))
    report = jfr_json(recording, "--leaks")
    assert report["classes"]["definitely_lost"] == {"bytes": 3003, "blocks": 3}
    classes = {site["stack"][1]["name"]: site["classes"] for site in report["sites"]}
    assert classes["lose"] == {"definitely_lost": {"bytes": 3003, "blocks": 3}}
    assert classes["keep"] == {"still_reachable": {"bytes": 50_005, "blocks": 1}}
    text = text_report(jfr.leaks(recording))
    assert text.startswith("Leak: 2.93 KiB was lost at exit.\nThe most comes from lose.")
    assert "48.8 KiB  still reachable  keep" in text
