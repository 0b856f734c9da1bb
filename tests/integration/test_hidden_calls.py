"""Calls that go round the hooks are foretold, noticed, and seen with the option `entries`."""

import pytest

import jfr
import recorder as api
from benchmarks.agent.profilers import async_profiler
from jfr.report.text import text_report
from tests.support import java_command, maven_jars, recorder
from tests.support.attaching import QUIET_JVM, ready, wait_until
from tests.support.leaks import PROGRAMS, is_at


@pytest.fixture
def through_jna(jdk, launch, tmp_path):
    flags = [*QUIET_JVM, f"-Djava.io.tmpdir={tmp_path}"]
    jars = maven_jars("net.java.dev.jna:jna:5.17.0")
    return ready(launch(java_command(jdk, PROGRAMS / "JnaBlocks.java", jars=jars, flags=flags)))


def first_finding(path):
    report = jfr.diagnose(path)
    assert report.answer.findings, text_report(report)
    return report.answer.findings[0]


def test_doctor_warns_and_diagnose_finds_the_line(through_jna, tmp_path):
    assert "calls that JNA makes" in recorder("doctor", "--jvm", through_jna.pid).stdout
    through_jna.send()
    said = recorder("diagnose", "--jvm", through_jna.pid, "-d", "14s", cwd=tmp_path).stderr

    assert "Recording anew with the option `entries`" in said
    assert first_finding(tmp_path / "out.old-1.jfr").cause == "unseen"
    seen = first_finding(tmp_path / "out.jfr")
    assert seen.cause == "malloc"
    assert is_at(seen.site, "JnaBlocks")


def test_a_gentle_diagnosis_only_says_the_way_out(through_jna, tmp_path):
    through_jna.send()
    recorder("diagnose", "--jvm", through_jna.pid, "-d", "8s", "--gentle", cwd=tmp_path)

    unseen = first_finding(tmp_path / "out.jfr")
    assert (unseen.cause, unseen.status, unseen.place) == ("unseen", "leak", None)
    assert "option entries" in unseen.remedy
    assert not (tmp_path / "out.old-1.jfr").exists()


@pytest.mark.parametrize("options", ["nativemem=64k", "nativemem=64k,entries"])
def test_after_async_profiler_has_stopped(jdk, launch, tmp_path, options):
    flags = [*QUIET_JVM, *async_profiler("nativemem=512k,timeout=1").flags]
    source = PROGRAMS / "Tables.java"
    jvm = ready(
        launch(java_command(jdk, source, "jni-global-references", flags=flags, jni=["natives"]))
    )
    wait_until(lambda: jfr.open(tmp_path / "out.jfr").summary().complete)
    assert "its hooks may stay" in " ".join(recorder("doctor", "--jvm", jvm.pid).stdout.split())
    with api.attach(jvm.pid, tmp_path / "ours.jfr", options):
        jvm.send()
        jvm.wait_for("step 300")

    first = first_finding(tmp_path / "ours.jfr")
    if "entries" in options:
        assert is_at(first.site, "Tables", "jni-global-references")
    else:
        notices = jfr.open(tmp_path / "ours.jfr").events("profiler.Notice")
        told = " ".join(each.message for each in notices if each.code == "foreign-hooks")
        assert "libjvm.so" in told
        assert "libjava.so" in told
        assert first.cause == "unseen"
