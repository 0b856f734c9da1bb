"""The agent's parsers of call frame programs, expressions and names, under sanitizers."""

import platform
import re

import pytest

from tests.support import each_jdk, require_program, run
from tests.support.unwinder import fuzz_parsers, parser_test

# Register N holds 1000 N, and the word at address A holds A + 1.
EXPRESSIONS = {
    "7708": 7008,  # breg7 8
    "767806": 5993,  # breg6 -8; deref
    "770880003f1a3b2a332422": 7008,  # a PLT stub before its push: rip = 16000
    "7708800c3f1a3b2a332422": 7016,  # and after it
    "09fe351e": -10,  # const1s -2; lit5; mul
    "0a3412": 0x1234,
    "11807f19": 128,  # consts -128; abs
    "313233171c1c": 4,  # rot gives 3 1 2
    "3132161c": 1,  # swap
    "37381501": 7,  # pick 1
    "353128010039": 5,  # a branch that is taken
    "353028010039": 9,
    "0a34129401": 0x35,  # deref_size 1
    "0e000000000000008009ff1b": -(2**63),  # the one quotient that overflows
    "31301b": None,  # division by 0
    "2ffdff": None,  # an endless loop
    "2f0010": None,  # a jump out of the expression
    "22": None,  # an empty stack
    "3006": None,  # unreadable memory
    "8f00": None,  # an unknown register
    "0c01": None,  # cut short
    "31" * 40: None,  # too deep a stack
}
NAMES = {
    "_ZN2os6mallocEm8MEMFLAGS": "os::malloc",
    "_ZNK3Foo3barEv": "Foo::bar",
    "_ZN3Foo3barEv.cold": "Foo::bar",
    "_Znwm": "operator new",
    "_ZN3FooclEi": "Foo::operator()",
    "_ZN3FoocviEv": "Foo::operator int",
    "_ZN12_GLOBAL__N_14workEPFviE": "(anonymous namespace)::work",
    "_Z4makeIiEPT_m": "make<int>",
    "_Z4makeIjESt4pairIT_S1_Ev": "make<unsigned int>",
    "_ZlsIiEbR3FooT_": "operator<< <int>",
    "_ZZ4mainENKUlvE_clEv": "main::{lambda()#1}::operator()",
    "_ZThn8_N3Foo3barEv": "non-virtual thunk to Foo::bar",
    "_ZN5alloc7raw_vec19RawVec$LT$T$C$A$GT$4grow17h0123456789abcdefE": (
        "alloc::raw_vec::RawVec<T,A>::grow"
    ),
    "_Zbroken": "_Zbroken",
    "_Z2000" + "a" * 2000 + "v": "_Z2000" + "a" * 2000 + "v",
}
REGISTER_NUMBERS = {"rsp": 7, "rbp": 6, "rbx": 3, "sp": 31, "x29": 29}


def parse(lines, *arguments):
    return run([parser_test("elf_parsers"), *arguments], input="\n".join(lines)).stdout.splitlines()


def test_expressions():
    expected = ["refused" if value is None else str(value) for value in EXPRESSIONS.values()]
    assert parse(EXPRESSIONS, "expression") == expected


def test_names_are_cut_to_the_qualified_name():
    assert parse(NAMES, "demangle", "libstdc++.so.6") == list(NAMES.values())


@each_jdk(others=True)
def test_every_jvm_brings_a_demangler(jdk):
    libjvm = next(jdk.home.glob("**/server/libjvm.so"))
    symbols = run([require_program("readelf"), "-sW", libjvm]).stdout
    expected = "os::malloc" if "__cxa_demangle" in symbols else "_ZN2os6mallocEm"
    command = [parser_test("elf_parsers", sanitizer="undefined"), "demangle", libjvm]
    assert run(command, input="_ZN2os6mallocEm").stdout.strip() == expected


def readelf_rows(path):
    """Each address where a rule changes, with the CFA's, fp's and return address's rules."""
    fp = "x29" if platform.machine() == "aarch64" else "rbp"
    text = run([require_program("readelf"), "-wFN", path]).stdout
    rows = {}
    for start, end, table in re.findall(r"FDE .*pc=(\w+)\.\.(\w+)\n((?:.+\n)+)", text):
        header, *lines = (re.sub(r" \(\w+\)", "", line).split() for line in table.splitlines())
        for row in (dict(zip(header, line, strict=True)) for line in lines):
            cfa = re.fullmatch(r"(\w+)([-+]\d+)", row["CFA"])
            saved = [row.get(fp, "u"), row.get("ra", "u")]
            known = cfa and cfa[1] in REGISTER_NUMBERS and saved[1].startswith("c")
            if known and not saved[0].startswith("r") and start <= row["LOC"] < end:
                rows[row["LOC"]] = [f"{cfa[2]}@{REGISTER_NUMBERS[cfa[1]]}", *saved]
    return rows


@pytest.mark.parametrize("name", ["libc.so.6", "libstdc++.so.6"])
def test_rules_equal_readelfs(name):
    path = run(["c++", f"-print-file-name={name}"]).stdout.strip()
    rows = readelf_rows(path)
    assert len(rows) > 5000
    assert [line.split() for line in parse(rows, "rules", path)] == list(rows.values())


def test_a_short_fuzz_run_finds_nothing(tmp_path):
    assert "Done 10000 runs" in fuzz_parsers(tmp_path / "corpus", "-runs=10000", "-seed=1")
