"""Compiles the Java in `recorder/java`, and checks the committed classes against their sources."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools import ROOT
from tools.jdks import Jdk
from tools.provision import provide_jdk

SOURCES = ROOT / "recorder" / "java"
# The oldest supported JDK. Each javac has output of its own, and this one's no longer changes.
COMPILER_VERSION = 8
_OPTIONS = ("-g", "-encoding", "UTF-8", "-Xlint:all", "-Werror", "-XDignore.symbol.file")


class JavaError(Exception):
    """javac refused a source; the message is its own."""


def write_classes(root: Path = SOURCES) -> None:
    fresh = _compile(root)
    for path in set(root.rglob("*.class")) - set(fresh):
        path.unlink()
    for path, content in fresh.items():
        path.write_bytes(content)


def stale_classes(root: Path = SOURCES) -> Iterator[str]:
    """A line for each class that is missing, left over, or not what its source compiles to."""
    fresh = _compile(root)
    present = {path: path.read_bytes() for path in root.rglob("*.class")}
    for path in sorted({*fresh, *present}):
        if fresh.get(path) != present.get(path):
            yield f"{path} does not match the sources: run ./dev java"


def _compile(root: Path) -> dict[Path, bytes]:
    jdk = provide_jdk(COMPILER_VERSION)
    classes: dict[Path, bytes] = {}
    for folder in root.iterdir():
        if sources := sorted(folder.rglob("*.java")):
            classes |= {folder / name: content for name, content in _javac(jdk, sources).items()}
    return classes


def _javac(jdk: Jdk, sources: list[Path]) -> dict[Path, bytes]:
    with tempfile.TemporaryDirectory() as output:
        command = [jdk.tool("javac"), *_OPTIONS, "-cp", output, "-d", output, *sources]
        done = subprocess.run([*map(str, command)], text=True, capture_output=True)
        if done.returncode:
            raise JavaError(done.stderr.strip())
        return {p.relative_to(output): p.read_bytes() for p in Path(output).rglob("*.class")}
