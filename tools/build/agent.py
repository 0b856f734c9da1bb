"""Builds the agent from `native/agent` and the schema that is generated from `jfr/events`."""

import dataclasses
import runpy
import tempfile
from pathlib import Path

from tools import BUILD, ROOT
from tools.build import pool_helper
from tools.build.compiler import C_FLAGS, build_library, compile_all, is_stale, write_if_changed
from tools.build.toolchain import Toolchain, host_platform

SOURCES = ROOT / "native" / "agent"
GENERATED = BUILD / "generated"
VERSION: str = runpy.run_path(str(ROOT / "jfr" / "version.py"))["VERSION"]

AGENT_FLAGS = (
    *C_FLAGS,
    "-fvisibility=hidden",
    "-fasynchronous-unwind-tables",
    f'-DAGENT_VERSION="{VERSION}"',
    f"-I{SOURCES}",
    f"-I{GENERATED}",
)
# nodelete: programs copy pointers to the hooks. now: lazy binding would take the loader's lock.
LINK_FLAGS = (
    "-Wl,-z,nodelete,-z,now,-z,defs,-z,noexecstack",
    "-Wl,-soname,libjfr-recorder.so",
    "-lm",
    "-ldl",
    "-lpthread",
)


def agent_path(platform: str | None = None, root: Path = ROOT) -> Path:
    """Where the agent for a platform, by default this machine's, is built."""
    return root / "recorder" / "lib" / f"libjfr-recorder-{platform or host_platform()}.so"


def build_agent(toolchain: Toolchain, *, into: Path = ROOT, strict: bool = False) -> Path:
    """Build into the tree at `into`; `strict` adds -Werror."""
    output = agent_path(toolchain.platform, into)
    flags = [*AGENT_FLAGS, *(["-Werror"] if strict else [])]
    return build_library(output, _sources(), toolchain, flags, LINK_FLAGS)


def build_debug_agent(toolchain: Toolchain) -> Path:
    """An agent that stops the process when it takes its locks out of order."""
    output = BUILD / "debug" / "libjfr-recorder.so"
    return build_library(output, _sources(), _debugging(toolchain), AGENT_FLAGS, LINK_FLAGS)


def debug_objects(toolchain: Toolchain) -> list[Path]:
    """The same, for a test to link with."""
    return compile_all(_sources(), _debugging(toolchain), AGENT_FLAGS)


def _debugging(toolchain: Toolchain) -> Toolchain:
    command = (*toolchain.command, "-DAGENT_DEBUG")
    return dataclasses.replace(toolchain, name=f"{toolchain.name}-debug", command=command)


def _sources() -> list[Path]:
    generate_schema()
    return sorted([*SOURCES.rglob("*.[cS]"), *GENERATED.glob("*.c")])


def schema_inputs() -> list[Path]:
    folders = [ROOT / "jfr" / name for name in ("events", "format", "write")]
    inputs = [*(ROOT / "tools" / "build").glob("*schema*.py")]
    return inputs + [path for folder in folders for path in folder.rglob("*.py")]


def generate_schema() -> None:
    write_if_changed(GENERATED / "pools" / "helper_class.h", pool_helper.header())
    stamp = GENERATED / "stamp"
    if not is_stale(stamp, schema_inputs()):
        return
    from tools.build.agent_schema import generate

    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch))
        for path in Path(scratch).iterdir():
            write_if_changed(GENERATED / path.name, path.read_text())
    stamp.touch()
