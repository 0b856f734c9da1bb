"""Attach across real mount, PID and user namespaces, and to other users."""

import json
import os
import re
import stat
from pathlib import Path

import pytest

import jfr
from recorder.jvm.protocol import open_connection
from recorder.target.process import Process
from tests.support import agent_path, c_program, cannot_run_here, each_jdk, jfr_json, recorder, run
from tests.support.attaching import (
    BLOCK,
    agents_in,
    attached_command,
    leaked_blocks,
    ready,
    record_a_leak,
    refusal,
    require_ptrace,
    require_undisturbed,
    wait_until,
)
from tests.support.commands import RECORDER
from tests.support.containers import UID, as_user, in_container, pid_inside
from tools import ROOT

NOEXEC_TMP = "mount -o remount,noexec tmp"


@pytest.fixture
def contained(jdk, launch, tmp_path):
    """Starts the JVM, or another command, and returns it with its pid in our namespace."""

    def start(command=None, **options):
        command = in_container(tmp_path / "root", command or attached_command(jdk), **options)
        target = ready(launch(command))
        return target, pid_inside(target)

    return start


def ours_in(pid, *folders):
    paths = (path for folder in folders for path in Path(f"/proc/{pid}/root/{folder}").iterdir())
    return [path for path in paths if "jfr-recorder" in path.name or "attach_pid" in path.name]


@each_jdk(8, 17, 25)
def test_own_root_pids_and_user(contained, tmp_path):
    jvm, pid = contained()
    record_a_leak(jvm, tmp_path / "first.jfr", pid=pid)
    record_a_leak(jvm, tmp_path / "second.jfr", pid=pid)

    assert (tmp_path / "first.jfr").stat().st_uid == os.geteuid()
    assert len(agents_in(pid)) == 1
    assert ours_in(pid, "tmp") == []
    assert set(jvm.lines) == {"ready", "leaked"}


def test_only_a_private_socket_and_no_folder_of_ours_is_inside(contained, tmp_path):
    _, pid = contained()
    recorder("attach", "--jvm", pid, "--detach", cwd=tmp_path)

    (socket,) = (path.lstat() for path in ours_in(pid, "tmp"))
    assert (socket.st_uid, socket.st_mode) == (UID, stat.S_IFSOCK | 0o600)
    assert str(tmp_path) not in map(os.path.realpath, Path(f"/proc/{pid}/fd").iterdir())
    (listed,) = (jvm for jvm in json.loads(recorder("list", "-j").stdout) if jvm["pid"] == pid)
    assert listed["in_container"] and listed["recording"] and listed["main"] == "Attached"


def test_a_read_only_root_with_a_noexec_tmp(contained, tmp_path):
    jvm, pid = contained(setup=NOEXEC_TMP, read_only=True)
    record_a_leak(jvm, tmp_path / "out.jfr", pid=pid)
    assert ours_in(pid, "tmp", "dev") == []


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        (f"{NOEXEC_TMP}; mount -o remount,noexec dev", "not mounted noexec"),
        ("mount -o remount,ro tmp", "writable"),
    ],
)
def test_no_usable_folder(contained, tmp_path, setup, reason):
    jvm, pid = contained(setup=setup, read_only=True)

    assert reason in refusal("attach", "--jvm", pid, cwd=tmp_path)
    assert reason in recorder("doctor", "--jvm", pid, status=1).stdout
    assert ours_in(pid, "tmp", "dev") == []
    require_undisturbed(jvm, pid)


def test_a_tmp_that_is_a_link_is_followed_inside_only(contained, tmp_path):
    jvm, pid = contained(setup="umount tmp; rmdir tmp; mkdir -m 1777 var; ln -s /var tmp")
    untouched = os.stat("/var").st_mtime_ns

    record_a_leak(jvm, tmp_path / "out.jfr", pid=pid)
    assert os.stat("/var").st_mtime_ns == untouched


def test_a_link_in_place_of_the_trigger_file_is_not_followed(contained, tmp_path):
    jvm, pid = contained(setup=f"ln -s {tmp_path}/victim tmp/.attach_pid1")

    assert ".attach_pid1 is in the way" in refusal("attach", "--jvm", pid, cwd=tmp_path)
    assert not (tmp_path / "victim").exists()
    require_undisturbed(jvm, pid)


def test_sockets_left_by_an_earlier_pid_1(contained, tmp_path):
    jvm, pid = contained()
    for name in (".java_pid1", ".jfr-recorder-1-stale"):
        os.mknod(f"/proc/{pid}/root/tmp/{name}", stat.S_IFSOCK | 0o600)
        os.chown(f"/proc/{pid}/root/tmp/{name}", UID, UID)
    record_a_leak(jvm, tmp_path / "out.jfr", pid=pid)


def test_a_socket_left_by_another_user(contained, tmp_path):
    jvm, pid = contained(setup="touch tmp/.java_pid1")
    assert "which user 0 left there" in refusal("attach", "--jvm", pid, cwd=tmp_path)
    require_undisturbed(jvm, pid)


def test_an_open_socket_that_cannot_be_reached_draws_no_signal(contained, tmp_path):
    jvm, pid = contained()
    open_connection(Process.find(pid)).close()
    os.chmod(f"/proc/{pid}/root/tmp/.java_pid1", 0)

    assert "cannot connect" in refusal("attach", "--jvm", pid, cwd=tmp_path)
    require_undisturbed(jvm, pid)


def test_a_user_namespace_as_in_a_rootless_container(contained, jdk, tmp_path):
    wrapper = ["unshare", "--user", "--map-root-user", "--mount"]
    if run([*wrapper, "true"], status=None).returncode:
        cannot_run_here("this machine does not allow user namespaces")
    own_tmp = ["sh", "-c", 'mount -t tmpfs tmp /tmp && exec "$@"', "sh"]
    jvm, pid = contained(wrapper=[*wrapper, *own_tmp])
    record_a_leak(jvm, tmp_path / "out.jfr", pid=pid)


def unprivileged(uid):
    """The one capability lets that user read this checkout and its Python, wherever they are."""
    return [*as_user(uid), "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]


@pytest.mark.parametrize("is_root", [True, False])
def test_a_sidecar_that_shares_only_the_pids(contained, tmp_path, is_root):
    jvm, pid = contained()
    tmp_path.chmod(0o777)
    sidecar = ["nsenter", f"--target={pid}", "--pid", "unshare", "--mount", "--mount-proc"]
    sidecar += [] if is_root else unprivileged(UID)
    run([*sidecar, *RECORDER, "attach", "--jvm", 1, "nativemem=0", "--detach"], cwd=tmp_path)
    jvm.ask("leak 4", "leaked")
    run([*sidecar, *RECORDER, "stop", "--jvm", 1])

    assert leaked_blocks(tmp_path / "out.jfr") == 4


def test_another_user_can_neither_start_nor_stop(contained, tmp_path):
    _, pid = contained()
    recorder("attach", "--jvm", pid, "--detach", cwd=tmp_path)

    for command in ("attach", "stop"):
        result = run([*unprivileged(UID + 1), *RECORDER, command, "--jvm", pid], status=1)
        assert "run as its user, or as root" in result.stderr
    recorder("status", "--jvm", pid)


def test_a_full_disk_is_told_and_the_jvm_can_be_recorded_again(contained, launch, tmp_path):
    jvm, pid = contained()
    (tmp_path / "small").mkdir()
    script = 'mount -t tmpfs -o size=64k small small && cd small && exec "$@"'
    arguments = ["attach", "--jvm", pid, "nativemem=0"]
    attach = launch(["unshare", "--mount", "sh", "-c", script, "sh", *RECORDER, *arguments])
    attach.wait_for("Recording process")
    jvm.ask("leak 3000", "leaked")
    attach.finish(status=1)

    assert "No space left on device" in attach.lines[-1]
    record_a_leak(jvm, tmp_path / "out.jfr", pid=pid, count=1)


def test_the_always_on_recipe(contained, jdk, tmp_path):
    recipe = re.search(r"value: (-agentpath:.*)", (ROOT / "docs" / "containers.md").read_text())[1]
    setup = f"mkdir opt; mkdir -m 777 recordings; cp {agent_path()} opt/libjfr-recorder.so"
    variable = f"JAVA_TOOL_OPTIONS={recipe.replace('rotate=1h', 'rotate=1s')}"
    _, pid = contained(setup=setup, wrapper=["env", variable])
    folder = Path(f"/proc/{pid}/root/recordings")
    finished = wait_until(lambda: next(folder.glob("app-*-000000.jfr"), None))

    assert jfr.leaks(finished).processes[0].labels == (("release", "1.4"),)


def test_root_without_the_capability_is_told_which(contained, tmp_path):
    jvm, pid = contained()
    dropped = ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"]
    result = run([*dropped, *RECORDER, "attach", "--jvm", pid], cwd=tmp_path, status=1)

    assert "SYS_PTRACE" in result.stderr
    require_undisturbed(jvm, pid)


def test_rotation_outside_the_targets_reach(contained, tmp_path):
    jvm, pid = contained()
    folder = tmp_path / "files"
    folder.mkdir()
    options = "nativemem=0,rotate=1s,keep=2"
    started = recorder("attach", "--jvm", pid, options, "--detach", cwd=folder)
    assert "rotates the files" in started.stderr
    jvm.ask("leak 30", "leaked")
    wait_until(lambda: any(int(p.stem.rpartition("-")[2]) for p in folder.glob("out.*-*.jfr")))
    recorder("stop", "--jvm", pid)
    wait_until(lambda: len(list(folder.iterdir())) == 2 and not (folder / "out.jfr.next").exists())

    assert 30 * BLOCK <= jfr_json(folder / "out.jfr", "--leaks")["sites"][0]["bytes"] < 31 * BLOCK


def test_a_program_that_is_no_jvm(contained, tmp_path):
    require_ptrace()
    program, pid = contained([c_program("attached")], setup=NOEXEC_TMP)
    record_a_leak(program, tmp_path / "first.jfr", pid=pid, flag="--pid")
    record_a_leak(program, tmp_path / "second.jfr", pid=pid, flag="--pid")
    assert len(agents_in(pid)) == 1
