"""Checks that the agent's includes point downward through its layers, and form no cycle."""

import re
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

AGENT = "native/agent/"
# The agent's folders, lowest first. One may include only those in earlier rows.
LAYERS = (
    ("base", "jvmti"),
    ("freeze", "libc", "options"),
    ("constants",),
    ("elf",),
    ("frames", "functions"),
    ("hotspot",),
    ("stack",),
    ("output",),
    ("bytecode", "resources"),
    ("allocations", "mappings", "trace"),
    ("description", "process"),
    ("children", "classes", "inspection", "pools", "reachability", "threads"),
    ("hooks",),
    ("detour",),
    ("control",),
)
# Folders that the others reach through one header.
ONLY_HEADERS = {"hotspot": "hotspot/hotspot.h"}

_HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer}
_INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)"')


def wrong_includes(root: Path, files: Iterable[str]) -> Iterator[str]:
    """Yield one line for each include in `files` that breaks a rule."""
    names = [name for name in files if name.startswith(AGENT)]
    for name in names:
        own = name.removeprefix(AGENT).partition("/")[0]
        if own not in _HEIGHTS:
            yield f"{name}:1: give the folder {own} a layer in tools/includes.py"
            continue
        for number, header in _includes(root / name):
            if complaint := _complaint(own, header):
                yield f"{name}:{number}: {complaint}"
    if names:
        yield from _cycles(root / AGENT)


def _includes(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if found := _INCLUDE.match(line):
            yield number, found[1]


def _complaint(own: str, header: str) -> str | None:
    # The generated event writers append to a buffer of the output's.
    folder = "output" if header == "schema.h" else header.partition("/")[0]
    if folder == own:
        return None
    if _HEIGHTS.get(folder, len(LAYERS)) >= _HEIGHTS[own]:
        return f"{own} may not include {header}, which is not in a lower layer"
    if ONLY_HEADERS.get(folder, header) != header:
        return f"reach {folder} through {ONLY_HEADERS[folder]} alone"
    return None


def _cycles(sources: Path) -> Iterator[str]:
    graph = {
        str(path.relative_to(sources)): [header for _, header in _includes(path)]
        for path in sources.rglob("*.h")
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield f"{AGENT}: headers include each other: {' → '.join(error.args[1])}"
