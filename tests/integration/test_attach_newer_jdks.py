"""What JDK 26 to 28 changed for attach, imitated by older JDKs with a few words of libjvm changed.

`tests/unstable` has the real ones.
"""

import pytest

import recorder as api
from recorder.jvm import flags, folder
from recorder.target.process import Process
from tests.support import recorder, require_jdk
from tests.support.altered_jdk import altered, libraries_of
from tests.support.attaching import attached_command, ready, record_a_leak, require_ptrace
from tests.support.containers import require_namespaces

NO_COUNTERS = "-XX:+PerfDisableSharedMem"
with_and_without_counters = pytest.mark.parametrize(
    "counters", [[], [NO_COUNTERS]], ids=["counters", "no counters"]
)


def forbid_reading_memory(monkeypatch):
    """As for a user whom Yama keeps from ptrace."""
    monkeypatch.setattr(flags, "switches_in_memory", lambda *_: None)
    monkeypatch.setattr(folder, "text_flag_in_memory", lambda *_: None)


@with_and_without_counters
def test_a_threads_name_decides_nothing(jdk, counters, launch, tmp_path):
    require_ptrace()
    names = {"Signal Dispatch": "Renamed", "Attach Listener": "Other", "Service Thread": "Third"}
    command = attached_command(altered(jdk, tmp_path, names), *counters)
    jvm = ready(launch(command, env=libraries_of(jdk)))
    assert "Renamed" in Process.find(jvm.pid).threads().values()
    record_a_leak(jvm, tmp_path / "out.jfr")
    assert jvm.lines == ["ready", "leaked"]


def test_shortened_names_where_memory_cannot_be_read(jdk, launch, tmp_path, monkeypatch):
    forbid_reading_memory(monkeypatch)
    like_26 = altered(jdk, tmp_path, {"Signal Dispatch": "Signal ..atcher"})
    jvm = ready(launch(attached_command(like_26), env=libraries_of(jdk)))
    with api.attach(jvm.pid, tmp_path / "out.jfr") as session:
        assert session.status().recording


def launch_with_temporary_folder(launch, home, flags=(), prefix=()):
    """A JVM whose temporary folder is `ab` in `home`, and whose flag says so."""
    jdk = require_jdk(11)  # The last to look its flags up by their names alone.
    (home / "ab").mkdir()
    like_28 = altered(jdk, home, {"\0/tmp\0": "\0./ab\0", "HeapDumpPath\0": "AltTempDir\0"})
    command = attached_command(like_28, f"-XX:AltTempDir={home}/ab", *flags)
    return ready(launch([*prefix, *command], env=libraries_of(jdk), cwd=home))


def test_another_temporary_folder_since_tmp_is_read_only(launch, tmp_path_factory):
    require_namespaces()
    home = tmp_path_factory.mktemp("ro")  # Short enough for a socket's name.
    mounts = f"""mount --bind /tmp /tmp; mount -o remount,bind,ro /tmp
        mount --bind {home} {home}; mount -o remount,bind,rw {home}; cd {home}; exec "$@" """
    prefix = ["unshare", "--mount", "sh", "-ec", mounts, "-"]
    jvm = launch_with_temporary_folder(launch, home, prefix=prefix)
    recorder("doctor", "--jvm", jvm.pid)
    record_a_leak(jvm, home / "out.jfr")
    assert jvm.lines == ["ready", "leaked"]


@with_and_without_counters
def test_another_temporary_folder(counters, launch, tmp_path, monkeypatch):
    require_ptrace()
    jvm = launch_with_temporary_folder(launch, tmp_path, counters)

    recorder("doctor", "--jvm", jvm.pid)
    record_a_leak(jvm, tmp_path / "out.jfr")
    assert (tmp_path / f"ab/.java_pid{jvm.pid}").is_socket()
    assert jvm.lines == ["ready", "leaked"]
    forbid_reading_memory(monkeypatch)
    assert folder.temporary_folder(Process.find(jvm.pid)) == f"{tmp_path}/ab"


@with_and_without_counters
def test_a_jvm_that_ignores_the_flag(counters, launch, tmp_path):
    require_ptrace()
    command = attached_command(require_jdk(17), f"-XX:AltTempDir={tmp_path}", *counters)
    jvm = ready(launch(command))
    record_a_leak(jvm, tmp_path / "out.jfr")
    assert jvm.lines == ["ready", "leaked"]
