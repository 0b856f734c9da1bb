"""The first commands that a user types, on the JDKs and the glibc of Debian unstable."""

import signal
from pathlib import Path

import pytest

from tests.support import each_jdk, java_command, jfr_json, jfr_read, recorder, require_jdk
from tests.support.attaching import attached_command, ready, record_a_leak
from tests.support.commands import RECORDER
from tests.support.containers import require_namespaces
from tests.support.java import SOURCES
from tools import unstable


@each_jdk()
def test_attach_and_leaks_name_the_line(jdk, launch, tmp_path):
    source = (SOURCES / "Exporter.java").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "new Deflater" in text)
    jvm = ready(launch(java_command(jdk, "Exporter", flags=["-XX:+EnableDynamicAgentLoading"])))
    assert f"{unstable.SYSTEM / unstable.LIBRARIES}/libc.so.6" in _maps(jvm.pid)

    assert "prints a warning" in recorder("doctor", "--jvm", jvm.pid).stdout
    attach = launch([*RECORDER, "attach", "--jvm", jvm.pid, "nativemem=512k"])
    attach.wait_for("Recording")
    jvm.ask("", "exported")
    attach.process.send_signal(signal.SIGINT)
    attach.finish()

    site = jfr_json("out.jfr", "--leaks", cwd=tmp_path)["sites"][0]
    assert site["verdict"] == "growing"
    assert ("Exporter.export", line) in [(frame["name"], frame["line"]) for frame in site["stack"]]
    assert f"Exporter.export:{line}" in jfr_read("out.jfr", "--leaks", cwd=tmp_path).stdout
    assert jvm.lines == ["ready", "exported"]


def _maps(pid):
    return Path(f"/proc/{pid}/maps").read_text()


@pytest.mark.parametrize("flags", [[], ["-XX:+PerfDisableSharedMem"], ["-Xrs"]])
def test_another_temporary_folder(flags, launch, tmp_path):
    command = attached_command(require_jdk(28), f"-XX:AltTempDir={tmp_path}", *flags)
    jvm = ready(launch(command))
    record_a_leak(jvm, tmp_path / "out.jfr")
    assert (tmp_path / f".java_pid{jvm.pid}").is_socket()
    assert jvm.lines == ["ready", "leaked"]


def test_another_temporary_folder_since_tmp_is_read_only(launch, tmp_path):
    require_namespaces()
    mounts = 'mount -t tmpfs -o ro none /tmp && mount -t tmpfs none /mnt && exec "$@"'
    command = attached_command(require_jdk(28), "-XX:AltTempDir=/mnt")
    jvm = ready(launch(["unshare", "--mount", "sh", "-c", mounts, "-", *command], cwd="/"))
    assert "/mnt stands in" in recorder("doctor", "--jvm", jvm.pid).stdout
    record_a_leak(jvm, tmp_path / "out.jfr")
    assert jvm.lines == ["ready", "leaked"]
