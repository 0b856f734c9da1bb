"""Threads carry their Java and OS names and ids."""

import time

import pytest

from tests.support import each_jdk, java_command, recorder, require_jdk, run
from tests.support.commands import TIMEOUT
from tests.support.stacks import OPTIONS, witnessed

NAMES = ["main", "worker", "a name that is longer than the kernel keeps", "café", "線🧵", None]


def assert_named(jdk, flags, folder):
    command = java_command(jdk, "NamedThreads", flags=flags, agent=OPTIONS, jni=["witness"])
    lines = run(command, cwd=folder).stdout.splitlines()
    ids = [int(line.split()[2]) for line in lines if line.startswith("allocated")]
    threads = [sample.thread for _, sample in sorted(witnessed(folder / "out.jfr").items())]
    assert [(thread.java_name, thread.java_id) for thread in threads] == list(
        zip(NAMES, ids, strict=True)
    )
    assert len({thread.os_id for thread in threads}) == len(NAMES)
    assert threads[1].os_name in ({"worker", "java"} if jdk.version == 8 else {"worker"})


@each_jdk(others=True)
def test_names_and_ids(jdk, tmp_path):
    assert_named(jdk, [], tmp_path)


@pytest.mark.parametrize(
    ("version", "flags"),
    [
        (8, "-XX:-UseCompressedOops"),
        (11, "-XX:-CompactStrings -Xmx31g"),
        (17, "-XX:+UseShenandoahGC"),
        (17, "-XX:-UseCompressedClassPointers"),
        (21, "-XX:+UseZGC -Xmx64m"),
        (25, "-XX:+UseZGC -Xmx64m"),
        (25, "-XX:+UseCompactObjectHeaders"),
    ],
)
def test_each_layout_of_the_heap(version, flags, tmp_path):
    assert_named(require_jdk(version), flags.split(), tmp_path)


def test_a_new_name_is_noticed(jdk, launch, tmp_path):
    target = launch(java_command(jdk, "NamedThreads", agent=OPTIONS, jni=["witness"]))
    target.wait_for("ready")
    deadline = time.monotonic() + TIMEOUT
    name = None
    while name != "renamed" and time.monotonic() < deadline:
        target.ask("", "allocated")
        recorder("dump", "--jvm", target.pid)
        name = witnessed(tmp_path / "out.jfr")[70_100].thread.java_name
    assert name == "renamed"
