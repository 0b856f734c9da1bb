"""Compiles the C and C++ programs in `tests/targets/c` and `tests/native`."""

import functools
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.jdks import jdk_with
from tests.support.skips import require_program
from tools import ROOT, unstable
from tools.build import agent, decoder
from tools.cache import cached_folder

SOURCES = ROOT / "tests" / "targets" / "c"
NATIVE_TESTS = ROOT / "tests" / "native"
# -fno-builtin, or the compiler would remove allocations whose result is not used.
TARGET_FLAGS = ("-D_GNU_SOURCE", "-O1", "-g", "-fno-builtin", "-pthread")
SANITIZERS = {"address": "address,undefined", "fuzzer": "fuzzer,address,undefined"}

Compiler = str | Sequence[str] | None


def c_program(source: str | Path, *flags: object, compiler: Compiler = None) -> Path:
    """An executable from NAME.c, NAME.cpp or a path. `flags` come last, so libraries work."""
    path = _find(source)
    if unstable.IS_UNDER_TEST and compiler in (None, "cc", "c++", "clang"):
        flags += unstable.LINK_FLAGS
    return _build(path.stem, [path], TARGET_FLAGS, [*flags, "-ldl"], compiler)


def c_library(source: str | Path, *flags: object, compiler: Compiler = None) -> Path:
    """`libNAME.so`, in a folder of its own. A source that includes `jni.h` gets a JDK's."""
    path = _find(source)
    before = [*TARGET_FLAGS, "-shared", "-fPIC"]
    if any(re.search(r"include .(jni|jvmti)\.h", each.read_text()) for each in _included([path])):
        include = jdk_with("javac").home / "include"
        before += [f"-I{include}", f"-I{include / 'linux'}"]
    return _build(f"lib{path.stem}.so", [path], before, [*flags, "-ldl"], compiler)


def native_test(
    name: str, *sources: str, sanitizer: str | None = "address", flags: Sequence[str] = ()
) -> Path:
    """`tests/native/NAME.c`, linked with `sources`: globs under `native/`, or `schema.c`.

    `sanitizer` is "address" (with UBSan), "undefined", "thread", "fuzzer" (libFuzzer, with ASan
    and UBSan) or None. Any finding makes the program exit with a status other than 0.
    """
    agent.generate_schema()
    paths = [NATIVE_TESTS / f"{name}.c"]
    for pattern in sources:
        matches = sorted([*(ROOT / "native").glob(pattern), *agent.GENERATED.glob(pattern)])
        assert matches, f"nothing under native/ matches {pattern}"
        paths += matches
    before = [*agent.AGENT_FLAGS, f"-I{decoder.SOURCES}", "-O1", "-fno-omit-frame-pointer"]
    compiler = "cc"
    if sanitizer:
        option = f"-fsanitize={SANITIZERS.get(sanitizer, sanitizer)}"
        before += [option, "-fno-sanitize-recover=all"]
        compiler = require_program("clang") if sanitizer == "fuzzer" else _sanitizing(option)
    return _build(name, paths, before, [*flags, "-pthread", "-lm", "-ldl"], compiler)


@functools.cache
def _sanitizing(option: str) -> str:
    """`cc`, if it has this sanitizer's runtime and the kernel lets that start."""
    with tempfile.TemporaryDirectory() as scratch:
        probe = Path(scratch) / "probe"
        command = ["cc", option, "-x", "c", "-", "-o", probe]
        built = run(command, input="int main(void) { return 0; }", status=None)
        if built.returncode or run([probe], status=None).returncode:
            pytest.skip(f"programs built with {option} do not run on this machine")
    return "cc"


def _find(source: str | Path) -> Path:
    if isinstance(source, Path):
        return source
    cpp = SOURCES / f"{source}.cpp"
    return cpp if cpp.exists() else SOURCES / f"{source}.c"


def _build(
    name: str,
    sources: Sequence[Path],
    before: Sequence[str],
    after: Sequence[object],
    compiler: Compiler,
) -> Path:
    compiler = compiler or ("c++" if sources[0].suffix == ".cpp" else "cc")
    words = [require_program(compiler)] if isinstance(compiler, str) else compiler
    command = [*words, *before, *sources, *after]
    inputs = [*command, *_included(sources)]
    return cached_folder(name, inputs, lambda folder: run([*command, "-o", folder / name])) / name


def _included(sources: Sequence[Path]) -> list[Path]:
    """The sources, and every file of ours that they include."""
    files = list(sources)
    for path in files:
        for name in re.findall(r'#\s*include "(.+?)"', path.read_text()):
            for folder in (path.parent, agent.SOURCES, agent.GENERATED, decoder.SOURCES):
                if (header := (folder / name).resolve()).exists() and header not in files:
                    files.append(header)
    return files
