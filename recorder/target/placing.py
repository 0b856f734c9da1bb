"""Puts a private file into another process's file system, for as long as it is needed."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from recorder.errors import RecorderError
from recorder.target.files import open_inside, sees_same_file
from recorder.target.owner import as_owner
from recorder.target.process import Process

_USUAL_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run")
_NOT_FOR_FILES = ("/proc", "/sys", "/dev/pts", "/dev/mqueue", "/dev/hugepages")
_CREATE_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW


@contextlib.contextmanager
def private_file(process: Process, folder: int, name: str, content: bytes = b"") -> Iterator[None]:
    """A new file that only the process's user can read, removed afterwards. Raises OSError."""
    as_owner(process, lambda: _create(process, folder, name, content))
    with _removed(folder, name):
        yield


@contextlib.contextmanager
def library_inside(process: Process, library: Path) -> Iterator[str]:
    """A path from which the process can load `library`: its own, or a short-lived copy's."""
    if _can_load(process, library):
        yield str(library)
        return
    content = library.read_bytes()
    name = f".{library.stem}-{os.urandom(8).hex()}.so"
    for path, folder in executable_folders(process):
        try:
            _create_anyhow(process, folder, name, content)
        except OSError:
            continue
        with _removed(folder, name):
            yield f"{path.rstrip('/')}/{name}"
        return
    raise no_place_error(process)


def has_place_for(process: Process, library: Path) -> bool:
    """Whether `library_inside` should succeed, judged without writing anything."""
    return _can_load(process, library) or any(
        os.access(f"/proc/self/fd/{folder}", os.W_OK) for _, folder in executable_folders(process)
    )


def no_place_error(process: Process) -> RecorderError:
    return RecorderError(
        f"process {process.pid} has no folder that is both writable and not mounted noexec, "
        "so it cannot load the agent: mount one, or start it with -agentpath"
    )


def executable_folders(process: Process) -> Iterator[tuple[str, int]]:
    """The folders that are neither read-only nor noexec, the usual ones first."""
    for path in dict.fromkeys((*_USUAL_FOLDERS, *_mount_points(process))):
        try:
            folder = open_inside(process, f"{path}/.")
        except OSError:
            continue
        try:
            usable = not os.fstatvfs(folder).f_flag & (os.ST_NOEXEC | os.ST_RDONLY)
            if usable and permits(process, os.fstat(folder), os.X_OK):
                yield path, folder
        finally:
            os.close(folder)


def _mount_points(process: Process) -> list[str]:
    escaped = [line.split(b" ")[4] for line in process.read("mountinfo").splitlines()]
    paths = (re.sub(rb"\\([0-7]{3})", lambda m: bytes([int(m[1], 8)]), path) for path in escaped)
    return [path for path in map(os.fsdecode, paths) if not path.startswith(_NOT_FOR_FILES)]


def _can_load(process: Process, library: Path) -> bool:
    if not sees_same_file(process, str(library)):
        return False
    descriptor = open_inside(process, str(library))
    try:
        noexec = os.fstatvfs(descriptor).f_flag & os.ST_NOEXEC
    finally:
        os.close(descriptor)
    return (
        not noexec
        and permits(process, library.stat(), os.R_OK)
        and all(permits(process, folder.stat(), os.X_OK) for folder in library.parents)
    )


def permits(process: Process, file: os.stat_result, access: int) -> bool:
    """Whether a file's mode lets the process in. Root's own privileges are not counted on."""
    shift = 6 if file.st_uid == process.uid else 3 if file.st_gid == process.gid else 0
    return bool(file.st_mode >> shift & access)


def _create_anyhow(process: Process, folder: int, name: str, content: bytes) -> None:
    try:
        as_owner(process, lambda: _create(process, folder, name, content))
    except PermissionError:
        # In a locked-down container the only executable folder may be root's, such as /dev.
        _create(process, folder, name, content)


def _create(process: Process, folder: int, name: str, content: bytes) -> None:
    descriptor = os.open(name, _CREATE_NEW, 0o400, dir_fd=folder)
    try:
        with open(descriptor, "wb") as file:
            if os.geteuid() != process.uid:
                os.fchown(descriptor, process.uid, process.gid)
            file.write(content)
    except OSError:
        os.unlink(name, dir_fd=folder)
        raise


@contextlib.contextmanager
def _removed(folder: int, name: str) -> Iterator[None]:
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)
