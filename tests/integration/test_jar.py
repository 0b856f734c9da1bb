"""The jar: its API and its JUnit extension, also from the sample Maven and Gradle projects."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import agent_path, each_jdk, java_command, maven_jars, require_program, run
from tests.support.attaching import leaked_blocks
from tests.support.holders import ROCKSDB
from tests.support.java import SOURCES
from tools import ROOT
from tools.gradle import gradle, publish_jar

JUNIT = (
    "org.junit.jupiter:junit-jupiter:5.13.4",
    "org.junit.platform:junit-platform-launcher:1.13.4",
)


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    return publish_jar(agent_path().parent, tmp_path_factory.mktemp("repository"))


def sample(name, folder):
    ignored = shutil.ignore_patterns("build", "target", ".gradle")
    return shutil.copytree(ROOT / "jar" / "samples" / name, folder / name, ignore=ignored)


@each_jdk(8, 25)
def test_among_parallel_tests_only_those_that_leak_fail(jdk, jar, tmp_path):
    jars = [jar, *maven_jars(*JUNIT), *maven_jars(ROCKSDB)]
    flags = [f"-Djava.io.tmpdir={tmp_path}", "-XX:TieredStopAtLevel=1"]
    command = java_command(jdk, SOURCES / "junit" / "Checked.java", jars=jars, flags=flags)
    lines = run(command, cwd=tmp_path, env={"LC_ALL": "C.UTF-8"}).stdout.splitlines()
    outcomes = dict(line.split("\t") for line in lines)
    failed = {name[:-2]: said for name, said in outcomes.items() if said != "passed"}
    assert outcomes["closesStreams()"] == outcomes["records()"] == "passed", failed
    assert "'much' is no size" in failed.pop("hasNoSize")
    assert sorted(failed) == ["dropsAnOpenDeflater", "forgetsBatch", "keepsBuffersOnAnotherThread"]
    for name, said in failed.items():
        assert re.search(rf"Checked\$Leaking\.(lambda\$)?{name}\S*:\d+\|", said), said
    assert "left 1.0 MiB of native memory; the limit is 128.0 KiB" in failed["forgetsBatch"]
    assert "freed only by a collection" in failed["dropsAnOpenDeflater"]
    assert len(list(tmp_path.glob("native-leaks-*.jfr"))) == len(failed)
    assert leaked_blocks(tmp_path / "a,é.jfr") == 1


def test_the_maven_sample(jar, tmp_path):
    # Maven would take the jar of an earlier run from its own repository.

    shutil.rmtree(Path.home() / ".m2" / "repository" / "jfrrecorder", ignore_errors=True)
    words = "--batch-mode", f"-Drecorder.repository={jar.parents[3]}", "test"
    options = {"cwd": sample("maven", tmp_path), "env": {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}}
    said = run([require_program("mvn"), *words], status=1, timeout=280, **options).stdout
    assert "Tests run: 2, Failures: 1, Errors: 0" in said, said[-3000:]
    assert "shop.CompressionTest.failsSinceItDoesNot:16" in said


def test_the_gradle_sample(jar, tmp_path):
    done = gradle(sample("gradle", tmp_path), {"repository": jar.parents[3]}, "test", quietly=True)
    assert "2 tests completed, 1 failed" in done.stdout, done.stdout[-3000:]
    assert "shop.RecordingTest.failsSinceItLeaks:26" in done.stdout
