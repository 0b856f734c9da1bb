"""Reads the counters that a JVM publishes in its hsperfdata file."""

import os
import struct
from dataclasses import dataclass

from recorder.target.files import read_inside
from recorder.target.process import Process, access_error

_MAGIC = b"\xca\xfe\xc0\xc0"
_PROLOGUE = struct.Struct("<4s20xii")
_ENTRY = struct.Struct("<iiic3xi")
_LARGEST_FILE = 2 << 20

Counters = dict[str, int | str]


@dataclass(frozen=True)
class CountersFile:
    folder: str
    """The JVM's temporary folder, as the JVM sees it."""
    path: str
    is_deleted: bool


def counters_file(process: Process) -> CountersFile | None:
    """None if the JVM publishes no counters, as under -XX:+PerfDisableSharedMem."""
    # The mapping names this JVM's own file; a search of /tmp could find a dead JVM's.
    for mapping in process.mappings("/hsperfdata_"):
        if mapping.name == str(process.inner_pid):
            folder, user, _ = _without_root(process, mapping.path).rsplit("/", 2)
            path = f"{folder}/{user}/{mapping.name}"
            return CountersFile(folder or "/", path, not mapping.path.endswith(mapping.name))
    return None


def read_counters(process: Process) -> Counters:
    file = counters_file(process)
    return parse_counters(read_inside(process, file.path, _LARGEST_FILE) or b"") if file else {}


def _without_root(process: Process, path: str) -> str:
    """After a chroot, the kernel shows us a process's paths with its root in front."""
    try:
        return path.removeprefix(os.readlink(f"/proc/{process.pid}/root").rstrip("/"))
    except OSError as error:
        raise access_error(process.pid, error) from None


def parse_counters(data: bytes) -> Counters:
    """The counters up to the first that is not whole."""
    counters: Counters = {}
    if len(data) < _PROLOGUE.size or not data.startswith(_MAGIC):
        return counters
    _, position, count = _PROLOGUE.unpack_from(data)
    for _ in range(count):
        if not 0 <= position <= len(data) - _ENTRY.size:
            break
        length, name_at, _, kind, value_at = _ENTRY.unpack_from(data, position)
        if length < _ENTRY.size or position + length > len(data):
            break
        entry = data[position : position + length]
        value = entry[value_at:]
        counters[_text(entry[name_at:])] = (
            int.from_bytes(value[:8], "little", signed=True) if kind == b"J" else _text(value)
        )
        position += length
    return counters


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")
