"""Under a seccomp filter that kills, every feature works and the process lives."""

import shutil

import pytest

import jfr
from tests.support import agent_path, c_program, each_jdk, jfr_json, recorder, run
from tests.support.attaching import attached_command, leaked_blocks, ready, wait_until
from tests.support.commands import RECORDER
from tests.support.containers import require_root
from tests.support.sandbox import containers_allow, documented_calls, killed_unless, systemd_allows
from tests.support.scenarios import request, start_workload

# What the loader and the C test programs call without any agent.
PROGRAMS_OWN = {"execve", "access", "arch_prctl", "set_tid_address", "exit_group", "wait4"}
EVERY_OPTION = [
    "nativemem=0,trace,totals,exitscan,children",
    "nativemem=1k,rotate=1k,keep=2,chunksize=1k,cstack=vmx,label=a:b",
    "every=3,nofree,nommap,cstack=fp,duration=1h",
]


def strictly(*more):
    return killed_unless(documented_calls() | PROGRAMS_OWN | set(more))


def as_a_service():
    return killed_unless(systemd_allows() & containers_allow())


def test_systemd_and_containers_allow_every_documented_call():
    assert documented_calls() - systemd_allows() == set()
    assert documented_calls() - containers_allow() == set()


def test_the_filter_does_kill():
    command = killed_unless((documented_calls() | PROGRAMS_OWN) - {"write"})
    run([*command, c_program("host")], status=-31)


@pytest.mark.parametrize("options", EVERY_OPTION)
def test_a_recording_makes_only_the_documented_calls(options, launch, tmp_path):
    path = tmp_path / "out.jfr"
    target = start_workload(launch, path, options, strictly())
    for step in ("keep 3000 70001", "churn 20000 100", "spread 200 8 2"):
        target.ask(step, "done")
        request(target, "dump")
    path.unlink()
    recorder("dump", "--pid", target.pid)
    assert request(target, "status")["memory"] > 0
    assert request(target, "stop")["failure"] is None
    target.finish()
    assert jfr_json(path, "--memory")["parts"]["malloc_in_use"] > 0


@pytest.mark.parametrize("preload", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_a_whole_life_makes_only_the_documented_calls(preload, tmp_path):
    require_root()
    tmp_path.chmod(0o777)
    own = ("setresuid", "setresgid", "capset")
    # Other allocators make calls of their own.
    prefix = as_a_service() if preload else strictly(*own)
    steps = ["leak", "map", "fork", "nobody", "leak"]
    command = ["run", "-q", "nativemem=0,exitscan", "--", *prefix, c_program("host"), *steps]
    assert recorder(*command, cwd=tmp_path, env={"LD_PRELOAD": preload}).stdout == "done\n"
    assert leaked_blocks(tmp_path / "out.jfr") == 2


def test_without_descriptors_of_its_own_the_agent_outlasts_a_daemons_closing_them(tmp_path):
    prefix = killed_unless(documented_calls() - {"close_range"} | PROGRAMS_OWN | {"-close_range"})
    steps = ["list", "leak", "close", "reuse-stderr", "fork", "map", "leak"]
    result = recorder("run", "nativemem=0", "--", *prefix, c_program("host"), *steps, cwd=tmp_path)
    assert result.stdout.startswith("0 1 2 900 ")
    assert leaked_blocks(tmp_path / "out.jfr") == 2
    assert (tmp_path / "data").read_text() == ""


def test_a_static_allocator_at_launch(tmp_path):
    program = c_program("linked_in", "-DPREFIXED")
    command = [*as_a_service(), *RECORDER, "run", "nativemem=0,static", "--", program]
    run(command, input="\n", cwd=tmp_path)
    assert 7007 in jfr.open(tmp_path / "out.jfr").columns("profiler.Malloc")["size"]


@each_jdk(8, 17, 25)
def test_attaching_to_a_service(jdk, launch, tmp_path):
    jvm = ready(launch([*as_a_service(), *attached_command(jdk)]))
    path = tmp_path / "out.jfr"
    for options in EVERY_OPTION[1::-1]:
        recorder("attach", "--jvm", jvm.pid, options, "--detach", "-o", path)
        jvm.ask("leak 3", "leaked")
        wait_until(lambda: "profiler.ResidentParts" in jfr_json(path)["events"])
        recorder("status", "--jvm", jvm.pid)
        recorder("stop", "--jvm", jvm.pid)
    assert leaked_blocks(path) == 3
    assert jfr_json(path, "--memory")["parts"]["java_heap"] > 0
    jvm.ask("ping", "pong")
    jvm.finish()


def test_a_service_that_starts_with_two_copies_of_the_agent(jdk, tmp_path):
    copy = shutil.copy(agent_path(), tmp_path / "copy.so")
    flags = [f"-agentpath:{copy}", f"-agentpath:{agent_path()}=nativemem=0,file=second.jfr"]
    run([*as_a_service(), *attached_command(jdk, *flags)], input="leak 2\n", cwd=tmp_path)
    assert leaked_blocks(tmp_path / "second.jfr") == 2
