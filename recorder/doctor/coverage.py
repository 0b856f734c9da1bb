"""Tells which allocator a process uses, and what a recording of it will not see."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator

from jfr.report.units import duration, size
from recorder.doctor.finding import Check
from recorder.target.memory import Memory, find_symbol
from recorder.target.platform import platform_of
from recorder.target.process import MappedRange, Process

_ALLOCATOR_LIBRARY = re.compile(r"lib(jemalloc|tcmalloc|mimalloc|snmalloc|tbbmalloc|hoard)")
_OTHER_PROFILERS = ("libasyncProfiler", "libjavaProfiler", "libheaptrack")
_MARKS_OF_AN_ALLOCATOR = (
    "malloc",
    "mallctl",
    "je_malloc",
    "_rjem_malloc",
    "tc_malloc",
    "mi_malloc",
    "duckdb_je_malloc",
)
# By the native library that each loads. JNA and jnr unpack theirs under a name with a number.
_CALLERS_BY_ADDRESS = {
    r"jna\d+\.tmp|libjnidispatch": "JNA",
    r"(lib)?jffi": "jnr",
    r"liblwjgl": "LWJGL",
    r"libsyslookup": "the foreign function API",
}
_ADD_ENTRIES = "add the option `entries`, as `recorder diagnose` does by itself"
_C_LIBRARY = ("libc.", "libc-", "ld-")


def examine_coverage(process: Process) -> Iterator[Check]:
    mappings = process.mappings()
    libraries = {m.path: m.name for m in mappings if "x" in m.permissions and m.path[0] == "/"}
    yield from _allocators(process, mappings, libraries)
    resident = process.status_bytes("RssAnon")
    age = duration(process.age_seconds())
    yield Check(
        "note",
        "Not seen",
        f"what was allocated in the {age} before the attach ({size(resident)} is resident) has no "
        "stack; `recorder run` records from the start",
    )
    if process.is_jvm():
        message = "objects on the Java heap; `recorder diagnose` says whether they pile up"
        yield Check("note", "Not seen", message)
    for name in libraries.values():
        if name.startswith(_OTHER_PROFILERS):
            message = (
                f"{name} can hook malloc too, and its hooks may stay after it stops: do not record "
                f"native memory with both at once, and afterwards {_ADD_ENTRIES}"
            )
            yield Check("note", "Conflict", message)
    for pattern, caller in _CALLERS_BY_ADDRESS.items():
        if any(re.match(pattern, name) for name in libraries.values()):
            message = f"calls that {caller} makes by the address of malloc or free; {_ADD_ENTRIES}"
            yield Check("note", "Not seen", message)


def _allocators(
    process: Process, mappings: list[MappedRange], libraries: dict[str, str]
) -> Iterator[Check]:
    program = os.readlink(f"/proc/{process.pid}/exe")
    shared = [m[1] for name in libraries.values() if (m := _ALLOCATOR_LIBRARY.match(name))]
    private = _with_own_allocator(process, mappings, libraries)
    libc = platform_of(process).libc
    if program in private:
        yield Check("ok", "Allocator", "the program's own, linked statically")
    elif shared and _is_linked_at_start(process, shared[0]):
        yield Check("ok", "Allocator", shared[0])
    else:
        yield Check("ok", "Allocator", libc + "".join(f"; {n} is loaded too" for n in shared))
        if libc == "glibc" and not shared and "MALLOC_ARENA_MAX" not in process.environment():
            message = "glibc may keep freed memory in up to 8 arenas a core; MALLOC_ARENA_MAX=2"
            yield Check("note", "Allocator", f"{message} limits that")
    for path in private:
        remedy = "add the option `static` to record it" if path == program else _ADD_ENTRIES
        message = f"{libraries[path]} has an allocator of its own; {remedy}"
        yield Check("note", "Not seen", message)


def _is_linked_at_start(process: Process, allocator: str) -> bool:
    """A JVM's launcher links none, so one that was not preloaded serves a single library."""
    return allocator in process.environment().get("LD_PRELOAD", "") or not process.is_jvm()


def _with_own_allocator(
    process: Process, mappings: list[MappedRange], libraries: dict[str, str]
) -> list[str]:
    others = [
        path
        for path, name in libraries.items()
        if not (name.startswith(_C_LIBRARY) or _ALLOCATOR_LIBRARY.match(name) or "jfr-rec" in name)
    ]
    starts = defaultdict(list)
    for mapping in mappings:
        starts[mapping.path].append(mapping)
    try:
        with contextlib.closing(Memory(process)) as memory:
            return [
                path
                for path in others
                if any(find_symbol(memory, starts[path], path, n) for n in _MARKS_OF_AN_ALLOCATOR)
            ]
    except OSError:
        return []  # Without ptrace's permission; the agent raises a notice when it starts.
