"""Records `Grow.java` while it grows in a known way, and measures it independently."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import recorder
from jfr.model.memory import ResidentMemory
from tests.support import Jdk, Target, java_command, run
from tests.support.memory import explain

MIB = 1 << 20
STEPS = 96
# The part that each way makes grow.
WAYS = {
    "malloc": "malloc_in_use",
    "mapping": "mappings",
    "files": "files",
    "holes": "malloc_retained",
    "threads": "thread_stacks",
    "classes": "jvm",
    "heap": "java_heap",
}
_NMT_REGION = re.compile(r"^\[(0x\w+) - (0x\w+)\] reserved.* for (.+?)(?: from)?\s*$", re.MULTILINE)


def grow_command(jdk: Jdk, folder: Path, flags: Sequence[str] = ("-XX:+UseG1GC",)) -> list[str]:
    # A collection for metaspace's sake would make G1's bitmaps resident, by an unknown amount.
    sizes = ["-Xmx1g", "-Xms512m", "-XX:MetaspaceSize=512m"]
    return java_command(jdk, "Grow", folder, jni=["grow"], flags=[*sizes, *flags])


@contextmanager
def started(command: Sequence[str], **options) -> Iterator[Target]:
    with Target(command, **options) as target:
        target.wait_for("ready")
        yield target


def await_snapshot(session) -> None:
    """Growth counts from the first snapshot."""
    while explain(session.dump() and session.path) is None:
        pass


def record(target: Target, path: Path, *lines: str, **options) -> ResidentMemory:
    with recorder.attach(target.pid, path, **options) as session:
        await_snapshot(session)
        for line in lines:
            target.ask(line, "done")
    return explain(path)


def gain(report: ResidentMemory, name: str) -> int:
    return report.part(name).bytes - report.part(name).history[0]


def kernel_rss(pid: int) -> int:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def resident_by_nmt(jdk: Jdk, pid: int) -> dict[str, int]:
    """The resident bytes of the address ranges that Native Memory Tracking lists."""
    listing = run([jdk.tool("jcmd"), pid, "VM.native_memory", "detail"]).stdout
    maps = [line.split()[:2] for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
    readable = [[int(x, 16) for x in span.split("-")] for span, mode in maps if mode[0] == "r"]
    names = {"Java Heap": "java_heap", "Thread Stack": "thread_stacks"}
    resident = dict.fromkeys(("java_heap", "thread_stacks", "jvm"), 0)
    page = os.sysconf("SC_PAGESIZE")
    with open(f"/proc/{pid}/pagemap", "rb", buffering=0) as pagemap:
        for start, end, kind in _NMT_REGION.findall(listing):
            for low, high in readable:
                first, last = max(low, int(start, 16)) // page, min(high, int(end, 16)) // page
                if first < last:
                    entries = os.pread(pagemap.fileno(), (last - first) * 8, first * 8)
                    present = int((np.frombuffer(entries, np.uint64) >> 63).sum())
                    resident[names.get(kind, "jvm")] += present * page
    return resident
