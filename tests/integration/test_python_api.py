"""`recorder.record`, `recorder.attach` and the pytest fixture."""

import re
import sys
from datetime import timedelta

import pytest

import jfr
import recorder
from tests.support import each_jdk, java_classes, run
from tests.support.attaching import BLOCK, attached_command, leaked_blocks, ready
from tools import ROOT

USERS_TESTS = """
import jpype
import pytest

@pytest.fixture(scope="session")
def Deflater():
    jpype.startJVM({library!r}, "-XX:TieredStopAtLevel=1")
    return jpype.JClass("java.util.zip.Deflater")

def test_without_a_jvm(no_native_leaks):
    with no_native_leaks(over=0):
        pass

def test_leaking(no_native_leaks, Deflater):
    with no_native_leaks(over="1m"):
        kept = [Deflater() for _ in range(8)]

def test_under_the_limit(no_native_leaks, Deflater):
    with no_native_leaks(over="1m"):
        kept = Deflater()

def test_suppressed(no_native_leaks, Deflater):
    with no_native_leaks(over="8k", suppress="Deflater.*"):
        kept = Deflater()

def test_closed_while_python_keeps_memory(no_native_leaks, Deflater):
    with no_native_leaks(over="8k"):
        kept = bytearray(10 << 20)
        for _ in range(8):
            Deflater().end()
"""


def jvm_library(jdk):
    return str(next(jdk.home.glob("**/server/libjvm.so")))


@each_jdk(11, 17, 25)
def test_record_a_jpype_jvm_again_and_again(jdk, tmp_path):
    script = ROOT / "tests" / "targets" / "embedded.py"
    run([sys.executable, script, jvm_library(jdk), java_classes("Attached")], cwd=tmp_path)

    for count in (1, 2, 3, 4):
        path = tmp_path / f"{count}.jfr"
        sites = jfr.leaks(path, include="Attached.leak", min_alloc_size=BLOCK).sites
        assert [site.count for site in sites] == [count]
        assert jfr.open(path).summary().complete


def test_attach(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    options = {"nativemem": 0, "nofree": False, "label": {"release": "1,4"}}
    with recorder.attach(jvm.pid, tmp_path / "out.jfr", "depth=64", **options) as session:
        jvm.ask("leak 2", "leaked")
        assert session.dump().recording
        assert leaked_blocks(session.path) == 2
        with pytest.raises(recorder.RecorderError, match="already being recorded"):
            recorder.attach(jvm.pid, tmp_path / "other.jfr")

    assert not session.status().recording
    assert jfr.leaks(session.path).processes[0].labels == (("release", "1,4"),)


def test_an_ended_session_leaves_a_later_recording_alone(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    first = recorder.attach(jvm.pid, tmp_path / "1.jfr", duration=timedelta(milliseconds=1))
    assert not first.wait(240).recording
    with recorder.attach(jvm.pid, tmp_path / "2.jfr") as second:
        first.stop()
        assert second.status().recording


def test_an_exception_in_the_block_still_finishes_the_file(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    with pytest.raises(ZeroDivisionError), recorder.attach(jvm.pid, tmp_path / "out.jfr"):
        raise ZeroDivisionError
    assert jfr.open(tmp_path / "out.jfr").summary().complete


@pytest.mark.parametrize("options", [{"nativemem": -1}, {"colour": "red"}, {"function": "a\0b"}])
def test_wrong_options(tmp_path, options):
    with pytest.raises(recorder.OptionError):
        recorder.record(tmp_path / "out.jfr", **options)
    assert list(tmp_path.iterdir()) == []


def test_the_fixture(jdk, tmp_path):
    (tmp_path / "test_user.py").write_text(USERS_TESTS.format(library=jvm_library(jdk)))
    plugins = ["-p", "no:faulthandler", "-p", "recorder.pytest_plugin"]
    command = [sys.executable, "-m", "pytest", *plugins, f"--basetemp={tmp_path}/base"]
    output = run(command, cwd=tmp_path, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}, status=1).stdout

    assert "2 failed, 3 passed" in output
    assert "the process has no JVM" in output
    assert re.search(r"Java code left 2\.\d+ MiB of native memory; the limit is 1\.00 MiB", output)
    assert "java.util.zip.Deflater.<init>" in output
