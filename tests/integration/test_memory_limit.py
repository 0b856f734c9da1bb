"""The limit, and the time to it, in a real memory cgroup."""

import os
from pathlib import Path

import pytest

from tests.support import c_program, jfr_json, recorder
from tests.support.skips import cannot_run_here

MIB = 1 << 20
LIMIT = 512 * MIB
BYTES_PER_SECOND = 16 * MIB
JOIN_AND_RUN = 'echo $$ > "$0/cgroup.procs" && exec "$@"'


def own_group():
    """Its folder, and the names of its files for the limit and for the most that was charged."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    paths = {name: path.lstrip("/") for _, names, path in lines for name in names.split(",")}
    if "memory" in paths:
        folder = Path("/sys/fs/cgroup/memory", paths["memory"])
        return folder, "memory.limit_in_bytes", "memory.max_usage_in_bytes"
    return Path("/sys/fs/cgroup", paths.get("", "")), "memory.max", "memory.peak"


@pytest.fixture
def group():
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
        (child / limit_file).write_text(str(LIMIT))
        yield child, child / peak_file
    finally:
        child.rmdir()


def test_the_limit_and_the_time_to_it_agree_with_what_the_kernel_charges(group, tmp_path):
    folder, peak = group
    command = ["sh", "-c", JOIN_AND_RUN, folder, c_program("steady_growth")]
    recorder("run", "-q", "-o", tmp_path / "out.jfr", "--", *command)
    limit = jfr_json(tmp_path / "out.jfr", "--memory")["limit"]
    assert (limit["bytes"], limit["of_container"]) == (LIMIT, True)
    room = LIMIT - int(peak.read_text())
    assert room < LIMIT - 64 * MIB
    assert limit["seconds_left"] == pytest.approx(room / BYTES_PER_SECOND, rel=0.1)
