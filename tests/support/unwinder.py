"""Builds the native tests of the agent's `elf/` and `detour/` folders."""

import platform
from pathlib import Path

from tests.support import c_library, c_program, native_test, run
from tests.support.native import NATIVE_TESTS
from tests.support.platforms import system
from tools.build import agent
from tools.build.toolchain import cross_toolchain

BASE = ["agent/base/*.c"]
PARSERS = [
    f"agent/elf/{name}.c"
    for name in (
        *("eh_frame", "frame_rules", "expression", "layout", "loaded", "image"),
        *("symbol_table", "symbol_index", "short_name", "demangle"),
    )
]
OWN_FRAMES = "-DUNWIND_OWN_FRAMES"
OLD_GLIBC = '-DFIND_OBJECT_SYMBOL="_dl_find_nothing"'


def unwinder_test(name: str, *flags: str, sanitizer: str | None = "address") -> Path:
    flags = (OWN_FRAMES, *flags)
    return native_test(name, "agent/elf/*.c", *BASE, sanitizer=sanitizer, flags=flags)


def on_aarch64(name: str, *patterns: str) -> list[object]:
    """The command that runs a native test as an aarch64 program."""
    sources = sorted(path for each in patterns for path in agent.SOURCES.parent.glob(each))
    flags = (
        *agent.AGENT_FLAGS,
        OWN_FRAMES,
        "-fomit-frame-pointer",
        "-lm",
        "-ldl",
        "-lpthread",
        "-lunwind",
    )
    compiler = cross_toolchain("aarch64-glibc").command
    program = c_program(NATIVE_TESTS / f"{name}.c", *sources, *flags, compiler=compiler)
    return (
        [program] if platform.machine() == "aarch64" else [*system("aarch64-glibc").runner, program]
    )


def parser_test(name: str, sanitizer: str = "address") -> Path:
    return native_test(name, *PARSERS, *BASE, sanitizer=sanitizer)


def fuzz_parsers(corpus: Path, *options: str) -> str:
    """Run the fuzzer on `corpus`, with small real libraries as seeds. Raises on any finding."""
    corpus.mkdir(parents=True, exist_ok=True)
    for style in ("gnu", "sysv"):
        flags = f"-Wl,--hash-style={style},--build-id,-z,noseparate-code,-z,norelro"
        (corpus / style).write_bytes(c_library("callback", "-g0", flags).read_bytes())
    fuzzer = parser_test("elf_fuzzer", sanitizer="fuzzer")
    command = [fuzzer, corpus, "-timeout=20", f"-artifact_prefix={corpus.parent}/", *options]
    return run(command, timeout=None).stderr
