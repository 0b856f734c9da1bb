"""The instructions around a call, in both syntaxes and on both architectures."""

import re
import shutil
import struct
from dataclasses import replace

import pytest

from jfr.model.frames import NamedFrame
from jfr.symbols.disassemble import NoCodeError, disassemble
from jfr.symbols.elf_file import ElfFile, Segment
from jfr.symbols.locate import Locator
from jfr.symbols.symbolizer import DebugInfo
from tests.support import c_library, require_program, run
from tests.support.symbols import as_recorded

BASE = 0x1000


@pytest.fixture
def around_call(tmp_path, monkeypatch):
    """Disassembles one function's machine code, whatever this machine's architecture is."""

    def decode(machine, code, return_offset, syntax="att"):
        code = bytes.fromhex(code)
        index = b"\x01\x1b\x03\x3b" + struct.pack("<4i", 0, 1, BASE, 0)
        (tmp_path / "code").write_bytes(code + index)
        segments = (Segment(BASE, 0, len(code)),), Segment(0, len(code), len(index))
        binary = ElfFile(tmp_path / "code", 0, "abcd", machine, False, None, 0, *segments)
        monkeypatch.setattr(Locator, "binary", lambda *_: binary)
        frame = NamedFrame("f", "native", build_id="abcd", offset=BASE + return_offset)
        listed = disassemble(frame, None, DebugInfo(), syntax)
        return [f"{'> ' * each.is_call}{each.mnemonic} {each.operands}".strip() for each in listed]

    return decode


def test_x86_in_both_syntaxes(around_call):
    code = "bf10000000 ffd0 c3"
    assert around_call("EM_X86_64", code, 7) == ["movl $0x10, %edi", "> callq *%rax", "retq"]
    assert around_call("EM_X86_64", code, 7, "intel") == ["mov edi, 0x10", "> call rax", "ret"]


def test_aarch64(around_call):
    listed = around_call("EM_AARCH64", "000280d2 20003fd6 c0035fd6", 8)
    assert listed == ["mov x0, #0x10", "> blr x1", "ret"]


def test_an_address_inside_an_instruction_is_refused(around_call):
    with pytest.raises(NoCodeError, match="no instruction"):
        around_call("EM_X86_64", "bf10000000 ffd0 c3", 3)


def test_a_stripped_library_has_objdumps_instructions(tmp_path):
    binary = shutil.copy(c_library("inlined_leak", "-Wl,--build-id"), tmp_path / "libleak.so")
    frame, _ = as_recorded(binary)
    function = run(
        [require_program("objdump"), "--disassemble=_ZN5store4fillEi", "--no-show-raw-insn", binary]
    ).stdout
    run([require_program("strip"), binary])
    listed = disassemble(frame, binary, DebugInfo(), "att")
    expected = [int(address, 16) for address in re.findall(r"(?m)^ +([0-9a-f]+):", function)]
    after = expected.index(frame.offset)
    assert [each.address for each in listed] == expected[max(0, after - 9) : after + 4]
    assert all(each.source is None for each in listed)

    with pytest.raises(NoCodeError, match="no copy of"):
        disassemble(replace(frame, build_id="abcd"), binary, DebugInfo(), "att")
