"""A function's first instructions work in their new place, or it is refused."""

import platform
import re

import pytest

from tests.support import cannot_run_here, native_test, require_program, run
from tests.support.unwinder import BASE, on_aarch64

SOURCES = ["agent/detour/prologue_*.c", "agent/detour/entries.c", "agent/detour/x86_decode.c"]
SOURCES += ["agent/detour/stubs.c", "agent/process/lines.c", *BASE]
OUTCOMES = """\
plain: 1042 1040 42
landing_pad: 1042 1040 42
other_landing_pad: 1042 1040 42
relative_data: 1042 1040 42
branch: 1042 1007 42
jump: 1042 1040 42
too_short: is shorter than a jump
early_call: 1042 1040 42
call_by_slot: 1042 1040 42
call: holds a call
breakpoint: holds a breakpoint, as of a debugger or a uprobe
loop: is the target of a branch
"""


@pytest.fixture(scope="module")
def program():
    return native_test("prologues", *SOURCES)


def test_prologues(program):
    assert run([program]).stdout == OUTCOMES


def test_prologues_on_aarch64():
    assert run(on_aarch64("prologues", *SOURCES)).stdout == OUTCOMES


@pytest.mark.parametrize("name", ["libc.so.6", "libjemalloc.so.2"])
def test_instruction_lengths_equal_objdumps(program, name):
    if platform.machine() != "x86_64":
        cannot_run_here("the system's libraries are not x86-64 code")
    path = run(["cc", f"-print-file-name={name}"]).stdout.strip()
    if path == name:
        pytest.skip(f"{name} is not installed")
    listing = run([require_program("objdump"), "-d", "--insn-width=15", "-j.text", path]).stdout
    # objdump shows fwait as a part of the instruction after it.
    lines = re.findall(r":\t(?!9b)([0-9a-f ]+)\t(.*)", listing)
    expected = {code.replace(" ", ""): "(%rip)" in text for code, text in lines}
    assert len(expected) > 20_000
    decoded = run([program, "lengths"], input="\n".join(expected)).stdout.splitlines()
    pairs = zip(expected.items(), decoded, strict=True)
    assert [code for (code, rip), got in pairs if got != f"{len(code) // 2} {rip:d}"] == []
