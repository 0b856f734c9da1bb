"""What valgrind's memcheck and `recorder` say of one program, under the same names."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from tests.support import recorder, require_program, run
from tools.unstable import IS_UNDER_TEST, LOADER

CLASSES = ("definitely_lost", "indirectly_lost", "possibly_lost", "still_reachable")
_HEAP = {
    r"in use at exit: (\d+) bytes in (\d+) blocks": ("allocated_at_exit", "blocks_at_exit"),
    r"usage: (\d+) allocs (\d+) frees (\d+) bytes": ("allocations", "frees", "allocated_total"),
}


def memcheck(command: Sequence[object], *options: str) -> dict[str, int]:
    valgrind = [require_program("valgrind"), "--default-suppressions=no", "--fair-sched=yes"]
    if IS_UNDER_TEST:  # valgrind cannot start on that glibc, so it answers for the machine's own.
        command = [Path("/", LOADER), "--inhibit-rpath", "", *command]
    text = run([*valgrind, *options, *command], status=None).stderr.replace(",", "")
    figures = {}
    for pattern, names in _HEAP.items():
        found = re.search(pattern, text)
        assert found, text
        figures |= dict(zip(names, map(int, found.groups()), strict=True))
    for name in CLASSES:
        found = re.search(rf"{name.replace('_', ' ')}: (\d+) bytes in (\d+) blocks", text)
        figures[name], figures[f"{name}_blocks"] = map(int, found.groups()) if found else (0, 0)
    return figures


def last_line(subcommand: str, command: Sequence[object], *options: str, **keywords) -> dict:
    done = recorder(subcommand, "-j", *options, "--", *command, **keywords)
    return json.loads(done.stdout.splitlines()[-1])


def heap_and_leak(command: Sequence[object]) -> dict[str, int]:
    leak = last_line("leak", command)
    names = [*CLASSES, *(f"{name}_blocks" for name in CLASSES)]
    return last_line("heap", command) | {name: leak[name] for name in names}
