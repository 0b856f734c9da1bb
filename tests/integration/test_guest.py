"""The agent's threads and descriptors change nothing that a program or its launcher notices."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import jfr
from recorder.output.file import timestamp
from tests.support import (
    agent_path,
    c_program,
    cannot_run_here,
    java_command,
    jfr_json,
    recorder,
    require_program,
    run,
)
from tests.support.attaching import attached_command, leaked_blocks, ready
from tests.support.commands import RECORDER
from tests.support.containers import require_root

LAUNCHERS = {
    "setpriv": ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"],
    "setpriv with groups": ["setpriv", "--reuid=65534", "--regid=65534", "--init-groups"],
    "unshare": ["unshare", "--user", "--map-root-user"],
    "nsenter": ["unshare", "--mount", "nsenter", "--mount=/proc/self/ns/mnt", "--wd=."],
    "gosu": ["env", "gosu", "65534:65534"],
    "su": ["su", "nobody", "-s", "/bin/sh", "-c", 'exec "$0" "$@"'],
    "tini": ["tini", "-s", "--"],
}
FORKING = {"su", "tini"}


@functools.cache
def require_user_namespaces():
    if run(["unshare", "--user", "true"], status=None).returncode:
        cannot_run_here("this machine does not allow user namespaces")


def preloading(path, agent=None, options="nativemem=0"):
    return {"LD_PRELOAD": agent or agent_path(), "JFR_RECORDER_OPTIONS": f"{options},file={path}"}


@pytest.fixture
def public():
    """A folder like /tmp, with a copy of the agent and a program that any user can run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o1777)
        shutil.copy(agent_path(), folder / "libjfr-recorder.so")
        shutil.copy(c_program("host"), folder)
        yield folder


@pytest.mark.parametrize("name", LAUNCHERS)
def test_the_program_behind_a_launcher_runs_and_is_recorded(name, public):
    require_root()
    require_user_namespaces()
    require_program(name.split()[0])
    options = "nativemem=0,children" if name in FORKING else "nativemem=0"
    env = preloading(public / "out.jfr", public / "libjfr-recorder.so", options)
    # The shell gives its pid to the launcher, as `recorder run` does.
    start = 'JFR_RECORDER_PID=$$ LD_PRELOAD=$AGENT exec "$@"'
    env["AGENT"] = env.pop("LD_PRELOAD")
    command = ["sh", "-c", start, "sh", *LAUNCHERS[name], public / "host", "leak"]
    assert run(command, env=env, cwd=public).stdout == "done\n"
    assert sum(leaked_blocks(path) for path in public.glob("*.jfr")) == 1


def test_run_goes_through_a_launcher_that_is_linked_statically(tmp_path):
    require_root()
    command = [require_program("gosu"), "root", c_program("host"), "leak"]
    assert recorder("run", "nativemem=0", "--", *command, cwd=tmp_path).stdout == "done\n"
    assert leaked_blocks(tmp_path / "out.jfr") == 1


@pytest.mark.parametrize("flags", [[], ["--children"]])
def test_run_says_what_a_launcher_that_forks_needs(flags, tmp_path):
    command = [require_program("tini"), "-s", "--", c_program("host"), "leak"]
    result = recorder("run", "nativemem=0", *flags, "--", *command, cwd=tmp_path)
    assert ("add --children" in result.stderr) == (not flags)
    assert sum(map(leaked_blocks, tmp_path.glob("*.jfr"))) == len(flags)


@pytest.mark.parametrize("step", ["nobody", "user-namespace"])
def test_the_recording_goes_on_across_a_change_of_privileges(step, launch, tmp_path):
    require_root()
    require_user_namespaces()
    steps = ["leak", step, "list", "leak", "wait"]
    host = launch([*RECORDER, "run", "-q", "nativemem=0", "--", c_program("host"), *steps])
    host.wait_for("waiting")
    recorder("stop", "--pid", host.pid)
    host.ask("", "done")
    host.finish()
    assert host.lines == ["0 1 2 are open", "waiting", "done"]
    assert leaked_blocks(tmp_path / "out.jfr") == 2


def test_a_process_that_can_have_no_more_threads_gets_its_file_finished(tmp_path):
    require_user_namespaces()
    command = [c_program("host"), "leak", "pid-namespace", "list"]
    result = run(command, env=preloading(tmp_path / "out.jfr"))
    assert result.stdout == "0 1 2 are open\ndone\n"
    assert "can no longer have the agent's threads" in result.stderr
    assert leaked_blocks(tmp_path / "out.jfr") == 1
    assert jfr_json(tmp_path / "out.jfr")["complete"]


def test_the_program_sees_no_descriptor_of_ours_and_can_close_none(tmp_path):
    command = [c_program("host"), "list", "leak", "close", "leak", "list"]
    result = run(command, env=preloading(tmp_path / "out.jfr"))
    assert (result.stdout, result.stderr) == ("0 1 2 are open\n" * 2 + "done\n", "")
    assert leaked_blocks(tmp_path / "out.jfr") == 2


def test_an_attach_adds_no_descriptor_and_keeps_none_of_the_programs_open(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    recorder("attach", "--jvm", jvm.pid, "--detach", cwd=tmp_path)
    tasks = Path(f"/proc/{jvm.pid}/task").iterdir()
    [writer] = [task for task in tasks if (task / "comm").read_text() == "jfr-writer\n"]
    ours, programs = (
        {os.readlink(fd) for fd in folder.iterdir() if fd.exists()}
        for folder in (writer / "fd", Path(f"/proc/{jvm.pid}/fd"))
    )
    assert str(tmp_path / "out.jfr") in ours
    assert not {file for file in ours & programs if not file.startswith(("/proc", "/sys"))}


@pytest.mark.parametrize("steps", [["map"], ["map", "fork"]])
def test_a_notice_never_goes_into_a_file_that_took_standard_errors_number(steps, tmp_path):
    env = preloading(tmp_path / "out.jfr", options="nativemem=512k")
    assert "jfr-recorder: " in run([c_program("host"), *steps], env=env, cwd=tmp_path).stderr
    env = preloading(tmp_path / "out.jfr", options="nativemem=512k,children")
    run([c_program("host"), "reuse-stderr", *steps], env=env, cwd=tmp_path)
    assert (tmp_path / "data").read_text() == ""


def test_a_daemon_that_closes_standard_error_lets_its_reader_go(tmp_path):
    env = os.environ | {name: str(value) for name, value in preloading("out.jfr").items()}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [c_program("host"), "reuse-stderr", "wait"]
    with subprocess.Popen(command, env=env, cwd=tmp_path, **streams) as host:
        assert host.stderr.read() == b""
        assert host.communicate(b"\n")[0] == b"waiting\ndone\n"


def test_a_name_has_the_time_in_utc_and_the_program_still_chooses_its_zone(tmp_path):
    result = run([c_program("host"), "zone"], env=preloading(tmp_path / "%t.jfr"))
    assert result.stdout == "hour 5\ndone\n"
    [path] = tmp_path.iterdir()
    [recording] = jfr.open(path).events("profiler.Recording")
    assert path.stem == timestamp(recording.raw("recordingStart") / 1000)


@pytest.mark.parametrize("kibibytes", [2040, 20000])
def test_large_thread_local_variables(kibibytes, tmp_path):
    program = c_program("host", f"-DTHREAD_LOCAL_BYTES={kibibytes << 10}")
    assert run([program, "leak"], env=preloading(tmp_path / "out.jfr")).stderr == ""
    assert leaked_blocks(tmp_path / "out.jfr") == 1


@pytest.fixture
def stalling_disk(launch, tmp_path):
    """The file system's process, a prefix for commands that see it, and its two folders."""
    require_root()
    if not Path("/usr/include/fuse3").exists():
        pytest.skip("libfuse3-dev is not installed")
    if (
        not os.access("/dev/fuse", os.W_OK)
        or run(["unshare", "-m", "true"], status=None).returncode
    ):
        cannot_run_here("FUSE cannot be mounted")
    store, mounted = tmp_path / "store", tmp_path / "mounted"
    store.mkdir()
    mounted.mkdir()
    disk = launch(["unshare", "--mount", c_program("stalling_disk", "-lfuse3"), store, mounted])
    disk.wait_for("mounted")
    return disk, ["nsenter", f"--mount=/proc/{disk.pid}/ns/mnt"], store, mounted


@pytest.mark.parametrize("language", ["c", "java"])
def test_a_stalled_disk_stalls_no_child_process(language, stalling_disk, jdk, launch):
    disk, prefix, store, mounted = stalling_disk
    program = [c_program("host"), "wait", "fork", "wait"]
    command = program if language == "c" else java_command(jdk, "Spawner")
    target = launch([*prefix, *RECORDER, "run", "-q", "-o", mounted / "out.jfr", "--", *command])
    target.wait_for("waiting")
    (store / "stall").touch()
    try:
        disk.wait_for("stalled")
        target.send()
        target.wait_for("waiting" if language == "c" else "done", timeout=60)
        assert "recording" in recorder("status", "--pid", target.pid).stdout
    finally:
        (store / "stall").unlink()
    target.send()
    target.finish()
    assert jfr_json(store / "out.jfr")["complete"]


@pytest.mark.parametrize("behind_script", [False, True])
@pytest.mark.parametrize("is_copy", [False, True])
def test_run_beside_the_agent_in_java_tool_options(behind_script, is_copy, jdk, tmp_path):
    agent = shutil.copy(agent_path(), tmp_path / "libjfr-recorder.so") if is_copy else agent_path()
    env = {"JAVA_TOOL_OPTIONS": f"-agentpath:{agent}=file=app-%t.jfr,rotate=1h,keep=24"}
    command = [*(["sh", "-c", 'exec "$@"', "sh"] if behind_script else []), *attached_command(jdk)]
    result = recorder("run", "nativemem=0", "--", *command, input="leak 3\n", env=env, cwd=tmp_path)

    assert result.stdout == "ready\nleaked\n"
    assert "given twice, so the options file=app-%t.jfr" in result.stderr
    assert [path.name for path in tmp_path.glob("*.jfr")] == ["out.jfr"]
    assert leaked_blocks(tmp_path / "out.jfr") == 3


def test_an_attach_goes_through_the_copy_that_is_already_there(jdk, launch, tmp_path):
    copy = shutil.copy(agent_path(), tmp_path / "renamed.so")
    jvm = ready(launch(attached_command(jdk, f"-agentpath:{copy}=file=first.jfr")))
    load = [jdk.tool("jcmd"), jvm.pid, "JVMTI.agent_load", agent_path(), '"file=second.jfr"']
    run(load, status=None)
    jvm.wait_for("first.jfr is already running")
    assert not (tmp_path / "second.jfr").exists()
