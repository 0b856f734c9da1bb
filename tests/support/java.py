"""Compiles the programs in `tests/targets/java`, and makes the commands that run them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from tests.support.commands import run
from tests.support.jdks import Jdk, jdk_with
from tests.support.native import c_library
from tools import ROOT
from tools.build.agent import agent_path
from tools.cache import cached_folder

SOURCES = ROOT / "tests" / "targets" / "java"
QUICK_START = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC")


def java_classes(source: str | Path, *, jars: Sequence[Path] = (), release: int = 8) -> Path:
    """The class folder of a program (a name, or a path) and the classes beside it that it uses."""
    path = source if isinstance(source, Path) else SOURCES / f"{source}.java"

    def compile_into(folder: Path) -> None:
        jdk = jdk_with("javac", minimum=release)
        level = ["--release", release] if jdk.version > 8 else []
        paths = ["-sourcepath", path.parent, "-cp", _joined([folder, *jars]), "-d", folder]
        run([jdk.tool("javac"), *QUICK_START, "-g", "-encoding", "UTF-8", *level, *paths, path])

    return cached_folder(path.stem, [*_used_sources(path), *map(str, jars), release], compile_into)


def java_command(
    jdk: Jdk,
    source: str | Path,
    *arguments: object,
    flags: Sequence[str] = (),
    agent: str | None = None,
    jni: Sequence[str | Path] = (),
    jars: Sequence[Path] = (),
    release: int = 8,
) -> list[str]:
    """The command that runs a program.

    `agent` is the options for `-agentpath`. `jni` names sources in `tests/targets/c`, or built
    libraries, for `System.loadLibrary` to find.
    """
    command = [str(jdk.java), *flags]
    if agent is not None:
        command.append(f"-agentpath:{agent_path()}={agent}")
    if jni:
        built = [item if str(item).endswith(".so") else c_library(item) for item in jni]
        command.append(f"-Djava.library.path={_joined([Path(each).parent for each in built])}")
    if jdk.version >= 22:
        command.append("--enable-native-access=ALL-UNNAMED")
    classes = java_classes(source, jars=jars, release=release)
    return [*command, "-cp", _joined([classes, *jars]), Path(source).stem, *map(str, arguments)]


def _used_sources(path: Path) -> list[Path]:
    used = [path]
    for source in used:
        words = set(re.findall(r"\w+", source.read_text(encoding="utf-8")))
        used += [p for p in sorted(path.parent.glob("*.java")) if p.stem in words and p not in used]
    return used


def _joined(paths: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, paths))
