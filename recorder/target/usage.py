"""How near a process is to its memory limit, read from outside it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recorder.target.process import Process

_MOUNT = "sys/fs/cgroup"


class Usage(NamedTuple):
    used: int
    """What the kernel cannot drop: the cgroup's charge without its page cache, or else RSS."""
    limit: int

    @property
    def share(self) -> float:
        return self.used / self.limit


class _Version(NamedTuple):
    folder: str
    limit: str
    charged: str
    cache: tuple[str, ...]


_V1 = _Version(
    "memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)
_V2 = _Version("", "memory.max", "memory.current", ("active_file", "inactive_file"))


def usage_of(process: Process) -> Usage:
    """Of the fullest cgroup that it lies in. Without a limit, that is the machine's memory."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    roots = Path("/"), Path(f"/proc/{process.pid}/root")
    groups = group_usages(process.pid, os.fsdecode(process.read("cgroup")), *roots)
    limited = (each for each in groups if 0 < each.limit < machine)
    return max(limited, key=lambda each: each.share, default=None) or Usage(
        process.status_bytes("VmRSS"), machine
    )


def group_usages(pid: int, membership: str, our_root: Path, its_root: Path) -> Iterator[Usage]:
    """A group outside our own cgroup namespace can be reached only through the process's mount."""
    lines = [line.split(":", 2) for line in membership.splitlines()]
    paths = {name: path.lstrip("/") for _, names, path in lines for name in names.split(",")}
    version, path = (_V1, paths["memory"]) if "memory" in paths else (_V2, paths.get("", ""))
    for root, below in ((our_root, path), (its_root, "")):
        top = root / _MOUNT / version.folder
        with contextlib.suppress(OSError):
            if str(pid) in (top / below / "cgroup.procs").read_text().split():
                for folder in (Path(below), *Path(below).parents):
                    with contextlib.suppress(OSError, ValueError):  # No limit is set here.
                        yield _usage(top / folder, version)
                return


def _usage(folder: Path, version: _Version) -> Usage:
    limit, charged = (int((folder / e).read_text()) for e in (version.limit, version.charged))
    rows = map(str.split, (folder / "memory.stat").read_text().splitlines())
    return Usage(charged - sum(int(size) for name, size in rows if name in version.cache), limit)
