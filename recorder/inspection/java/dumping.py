"""Has a JVM write a heap dump where that does no harm, and leaves no file behind."""

import contextlib
import os
import re
import shutil
import stat
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from jfr.report.units import size
from recorder.attaching import turn_at
from recorder.errors import RecorderError
from recorder.jvm.folder import temporary_folder
from recorder.jvm.perfdata import read_counters
from recorder.jvm.protocol import ask, open_connection
from recorder.target.files import open_inside
from recorder.target.owner import as_owner
from recorder.target.placing import permits
from recorder.target.process import Process

# A dump has eight bytes for each reference, where the heap often has four, and longer headers.
_FILE_FOR_HEAP, _NAMES_AND_CLASSES = 2, 32 << 20
# From JDK 22 the JVM writes parts, and then joins them.
_ROOM_FOR_FILE = 2
_SLOW_BYTES_PER_SECOND = 100 << 20
_IN_MEMORY = ("tmpfs", "ramfs", "devtmpfs")
_NAME = "heap.hprof"
_USED = re.compile(r"sun\.gc\.generation\.(0\.space\.0\.capacity|\d\.space\.\d\.used)")
# A loader's line, or the line of its hidden classes that follows. Then: classes, chunks, blocks.
_LOADER_LINE = re.compile(r"(?:(?:0x\w+ +){3}| +)\d+ +(\d+) +(\d+) +(\S.*)")


@dataclass(frozen=True)
class DumpPlan:
    folder: str
    """As the JVM sees it."""
    most_bytes: int
    most_seconds: float


def plan_dump(process: Process, resident_heap: int, folder: str | None) -> DumpPlan:
    """Refuses if no folder is fit for it."""
    counters = read_counters(process)
    # The counters are as of the last collection, so all of eden may have been filled since.
    used = sum(int(value) for name, value in counters.items() if _USED.fullmatch(name))
    is_current = any(name.endswith("0.space.1.used") for name in counters) and used
    heap = min(used, resident_heap) if is_current else resident_heap
    most = _FILE_FOR_HEAP * heap + _NAMES_AND_CLASSES
    faults = {}
    for path in [folder] if folder else dict.fromkeys([temporary_folder(process), "/var/tmp"]):
        if not (fault := _fault(process, path, _ROOM_FOR_FILE * most)):
            return DumpPlan(path, most, 1 + heap / _SLOW_BYTES_PER_SECOND)
        faults[path] = fault
    reasons = ", and ".join(f"{path} {fault}" for path, fault in faults.items())
    raise RecorderError(
        f"JVM {process.pid} has no place for a heap dump of up to {size(most)}: {reasons}. Name a "
        "folder on a disk with --dump-dir, as the JVM sees it"
    )


def _fault(process: Process, path: str, room: int) -> str | None:
    try:
        folder = open_inside(process, f"{path}/.")
    except OSError as error:
        return f"cannot be opened ({error.strerror})"
    try:
        status, disk = os.fstat(folder), os.fstatvfs(folder)
    finally:
        os.close(folder)
    device = f"{os.major(status.st_dev)}:{os.minor(status.st_dev)}"
    mounts = (line.split() for line in os.fsdecode(process.read("mountinfo")).splitlines())
    if any(each[2] == device and each[each.index("-") + 1] in _IN_MEMORY for each in mounts):
        return "is a tmpfs, whose files count as the container's memory"
    is_allowed = process.uid == 0 or permits(process, status, os.W_OK)
    if not stat.S_ISDIR(status.st_mode) or disk.f_flag & os.ST_RDONLY or not is_allowed:
        return "is no folder that the JVM may write to"
    if (free := disk.f_bavail * disk.f_frsize) < room:
        return f"has {size(free)} free, and writing may take {size(room)}"
    return None


def take_dump(process: Process, plan: DumpPlan) -> tuple[BinaryIO, float]:
    """A file that has no name any more, and how long the JVM took. It collects nothing first."""
    with _private_folder(process, plan.folder) as (path, folder), turn_at(process):
        with open_connection(process) as connection:
            began = time.monotonic()
            reply = ask(process, connection, ("dumpheap", f"{path}/{_NAME}", "-all", ""), None)
            seconds = time.monotonic() - began
        if not reply.startswith("0\n") or "Heap dump file created" not in reply:
            process.require_running()
            reason = " ".join(reply.split()[1:]) or "it gave no reason"
            raise RecorderError(f"JVM {process.pid} wrote no whole heap dump: {reason}")
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        return open(os.open(_NAME, flags, dir_fd=folder), "rb"), seconds


@contextlib.contextmanager
def _private_folder(process: Process, path: str) -> Iterator[tuple[str, int]]:
    name = f".jfr-recorder-dump-{os.urandom(8).hex()}"
    with contextlib.ExitStack() as undo:
        parent = open_inside(process, path)
        undo.callback(os.close, parent)
        try:
            as_owner(process, lambda: os.mkdir(name, 0o700, dir_fd=parent))
        except OSError as error:
            raise RecorderError(
                f"cannot make a folder for the heap dump in {path}: {error.strerror}; name another "
                "with --dump-dir"
            ) from None
        undo.callback(shutil.rmtree, f"/proc/self/fd/{parent}/{name}", ignore_errors=True)
        folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        undo.callback(os.close, folder)
        yield f"{path.rstrip('/')}/{name}", folder


def metaspace_by_loader(process: Process) -> Counter[str]:
    """By the name of the loaders' class. The JVM pauses for a moment to count."""
    with turn_at(process), open_connection(process) as connection:
        reply = ask(process, connection, ("jcmd", "VM.classloader_stats", "", ""))
    sizes: Counter[str] = Counter()
    name = ""
    lines = list(filter(None, map(_LOADER_LINE.fullmatch, reply.splitlines())))
    # Some JDKs, such as 17, count words. Bytes always come in whole words.
    unit = 8 if any(int(line[2]) % 8 for line in lines) else 1
    for line in lines:
        name = name if line[3].startswith("+") else line[3].strip()
        sizes[name] += unit * int(line[1])
    return sizes
