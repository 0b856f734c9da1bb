"""A real memory cgroup for a test's own processes."""

import contextlib
import os
from pathlib import Path

from tests.support.skips import cannot_run_here

JOIN_AND_RUN = 'echo $$ > "$0/cgroup.procs" && exec "$@"'


def own_group():
    """Its folder, and the names of its files for the limit and for the most that was charged."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    paths = {name: path.lstrip("/") for _, names, path in lines for name in names.split(",")}
    if "memory" in paths:
        folder = Path("/sys/fs/cgroup/memory", paths["memory"])
        return folder, "memory.limit_in_bytes", "memory.max_usage_in_bytes"
    return Path("/sys/fs/cgroup", paths.get("", "")), "memory.max", "memory.peak"


@contextlib.contextmanager
def limited_group(limit: int):
    """A new child of this process's own group, with a limit; and its file for the peak."""
    parent, limit_file, peak_file = own_group()
    child = parent / f"jfr-recorder-test-{os.getpid()}"
    try:
        child.mkdir()
    except OSError as error:
        cannot_run_here(f"no child of {parent} can be made: {error.strerror}")
    try:
        if not (child / peak_file).exists():
            cannot_run_here(f"{parent} does not hand the memory controller to its children")
        (child / limit_file).write_text(str(limit))
        yield child, child / peak_file
    finally:
        child.rmdir()
