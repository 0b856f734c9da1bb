"""A debug build checks the order of locks, and a new kind of resource needs only declaring."""

import json

import pytest

from tests.support import c_program, jfr_json, native_test, run
from tests.support.attaching import attached_command, leaked_blocks
from tests.support.native import NATIVE_TESTS
from tools.build import agent
from tools.build.toolchain import host_toolchain

EVERYTHING = "nativemem=0,trace,exitscan,rotate=64k,chunksize=16k,flush=20ms,memlimit=4m"


@pytest.fixture(scope="module")
def debug_agent():
    return agent.build_debug_agent(host_toolchain())


def test_the_check_on_the_order_of_locks_can_fail():
    program = native_test("lock_order", "agent/base/*.c", flags=["-DAGENT_DEBUG"], sanitizer=None)
    assert run([program]).stdout == "ok\n"
    assert "is wanted under lock" in run([program, "backwards"], status=-4).stderr


@pytest.mark.parametrize("options", [EVERYTHING, "nativemem=4k,flush=20ms,children"])
def test_locks_are_taken_in_order_in_native_programs(options, debug_agent, tmp_path):
    env = {"LD_PRELOAD": debug_agent, "JFR_RECORDER_OPTIONS": options}
    run([c_program("host"), "leak", "map", "fork", "3"], env=env, cwd=tmp_path)
    run([c_program("suspender"), 4, 10], env=env, cwd=tmp_path)
    env = {"AGENT": debug_agent, "OPTIONS": options}
    steps = "start\nspread 30000 16 50\ndump\nspread 30000 16 50\nstop\n"
    run([c_program("workload")], input=steps, env=env, cwd=tmp_path)
    assert jfr_json(tmp_path / "out.jfr")["complete"]


def test_locks_are_taken_in_order_in_a_jvm(debug_agent, jdk, tmp_path):
    command = attached_command(jdk, f"-agentpath:{debug_agent}=nativemem=0,trace,flush=20ms")
    run(command, input="leak 5\n", cwd=tmp_path)
    assert leaked_blocks(tmp_path / "out.jfr") == 5


def test_a_new_kind_has_weights_stacks_and_keys_of_its_own(tmp_path):
    objects = agent.debug_objects(host_toolchain())
    program = c_program(NATIVE_TESTS / "new_resource.c", *agent.AGENT_FLAGS, *objects, "-lm")
    *events, status = run([program, tmp_path / "out.jfr"]).stdout.splitlines()

    assert events == [
        "taken 16 300 stack",
        "taken 32 300 stack",
        "given_back 16 0 -",
        "carried 32 300 stack",
    ]
    assert json.loads(status)["live_bytes"] == 7016
    assert jfr_json(tmp_path / "out.jfr", "--leaks")["total_bytes"] == 7016
