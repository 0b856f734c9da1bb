"""The native unwinder gets through every kind of frame, on both processors."""

import pytest

from tests.support import run
from tests.support.unwinder import BASE, on_aarch64, unwinder_test

STACKS = {
    "plain": "inner plain main",
    "huge_frame": "inner huge_frame main",
    "realigned": "inner realigned main",
    "ends_in_call": "inner leave ends_in_call main",
    "thread": "inner thread_main",
    "fault": "inner handler faulting_leaf fault main",
    "signal_stack": "inner handler faulting_leaf fault signal_stack main",
}


def walk(*command):
    """The names of the frames, and how the walk ended."""
    *frames, ending = run(command).stdout.split()
    return " ".join(frame.partition(":")[2] for frame in frames), ending


@pytest.fixture(scope="module")
def optimized():
    return unwinder_test("unwind_frames", "-O2", "-fomit-frame-pointer", sanitizer=None)


@pytest.fixture(scope="module")
def sanitized():
    return unwinder_test("unwind_frames")


@pytest.fixture(scope="module")
def aarch64():
    return on_aarch64("unwind_frames", "agent/elf/*.c", *BASE)


@pytest.mark.parametrize("scenario", STACKS)
def test_reaches_the_first_frame_without_frame_pointers(optimized, scenario):
    names, ending = walk(optimized, scenario)
    assert names.startswith(STACKS[scenario] + " ")
    assert ending == "outermost"


@pytest.mark.parametrize("scenario", STACKS)
def test_aarch64(aarch64, scenario):
    assert walk(*aarch64, scenario)[0].startswith(STACKS[scenario] + " ")


@pytest.mark.parametrize("scenario", ["plain", "huge_frame", "realigned", "thread"])
def test_frame_pointers(sanitized, scenario):
    assert walk(sanitized, scenario, "fp")[0].startswith(STACKS[scenario] + " ")


def test_a_coroutine_ends_with_its_own_stack(optimized):
    names = walk(optimized, "coroutine")[0].split()
    assert names[:2] == ["inner", "plain"]
    assert "main" not in names


def test_agrees_with_libgcc_at_any_instruction(optimized):
    assert run([optimized, "anywhere"]).stdout == "agreed\n"


@pytest.mark.parametrize("method", [[], ["fp"]], ids=["eh_frame", "fp"])
def test_wrong_registers_never_fault(sanitized, aarch64, method):
    assert run([sanitized, "garbage", *method]).stdout == "survived\n"
    assert run([*aarch64, "garbage", *method]).stdout == "survived\n"
