"""Growth that is no block of the program's gets its cause, and its line where it has one."""

import pytest

import jfr
from jfr.report.text import text_report
from tests.support import each_jdk
from tests.support.leaks import is_at, record_paced

CAUSES = ("threads", "classes", "children", "java-heap")
TABLES = ("interned-strings", "jni-global-references", "monitors")
# The compiler would be the largest thing that moves in so short a recording.
CALM = ["-XX:TieredStopAtLevel=1", "-Xmx256m"]


@each_jdk(8, 17, 25)
def test_each_kind_that_piles_up_leads_the_answer(jdk, tmp_path):
    *leaking, fixed = record_paced(jdk, tmp_path, "Piles", *CAUSES, "fixed", flags=CALM, steps=300)
    said = {}
    for cause, recording in zip(CAUSES, leaking, strict=True):
        report = jfr.diagnose(recording)
        first, said[cause] = report.answer.findings[0], " ".join(text_report(report).split())
        assert (first.cause, first.status) == (cause, "leak"), said[cause]
        assert not first.place if cause == "java-heap" else is_at(first.site, "Piles", cause)
    assert "named pool-*-thread-1" in said["threads"]
    assert "of class java.net.URLClassLoader, begun by Piles$Plugin" in said["classes"]
    assert "named perl" in said["children"]

    report = jfr.diagnose(fixed)
    assert report.answer.status != "leak", text_report(report)
    assert {site.kind for site in report.sites} <= {"malloc", "mmap"}


def test_the_newest_rotated_file_has_them_all(jdk, tmp_path):
    settings = {"flags": CALM, "steps": 300, "options": "rotate=1s"}
    [newest] = record_paced(jdk, tmp_path, "Piles", "threads classes children", **settings)
    files = sorted(tmp_path.glob("*.jfr"))
    assert len(files) > 2

    def counts(report):
        return {site.kind: site.count for site in report.sites if site.kind in CAUSES}

    assert counts(jfr.leaks(newest)) == counts(jfr.leaks(files))
    assert set(counts(jfr.leaks(newest))) == {"threads", "classes", "children"}


def test_the_jvms_tables_are_named_with_their_own_remedy(jdk, tmp_path):
    never_swept = ["-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedAsyncDeflationInterval=0"]
    flags = [*CALM, *never_swept, "-XX:MonitorUsedDeflationThreshold=0"]
    settings = {"flags": flags, "jni": ["natives"], "steps": 300, "options": "nativemem=64k"}
    recordings = record_paced(jdk, tmp_path, "Tables", *TABLES, **settings)
    remedies = ("intern", "DeleteGlobalRef", "DeflationInterval")
    for table, remedy, recording in zip(TABLES, remedies, recordings, strict=True):
        report = jfr.diagnose(recording)
        first = report.answer.findings[0]
        assert (first.cause, first.status) == ("jvm", "leak"), text_report(report)
        assert is_at(first.site, "Tables", table)
        assert (first.site.cause.code, remedy in first.remedy) == (table, True)


@each_jdk(8, 17, 25)
@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_the_totals_of_direct_buffers_are_read(jdk, tmp_path, collector):
    flags = [f"-XX:+Use{collector}GC"]
    [recording] = record_paced(jdk, tmp_path, "Tables", "monitors", flags=flags, steps=5)
    buffers = jfr.explain_memory(recording).memory.direct_buffers
    assert (buffers.count, buffers.bytes) == (3, 3 << 20)


def test_stacks_that_are_resident_but_unused_are_put_down_to_huge_pages(jdk, tmp_path):
    [recording] = record_paced(jdk, tmp_path, "IdleStacks", "idle", jni=["natives"])
    [finding] = jfr.diagnose(recording).answer.findings
    assert (finding.cause, finding.reason, finding.status) == ("threads", "huge-pages", "no-leak")
    assert finding.resident_bytes == pytest.approx(24 * (2 << 20), rel=0.2)
