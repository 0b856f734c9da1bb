"""Opens paths as another process sees them.

The kernel resolves an absolute link under /proc/PID/root against our root, not the process's, so
a link planted in a container could lead anywhere on the host. Here links stay inside.
"""

import errno
import os
import stat

from recorder.errors import RecorderError
from recorder.target.process import Process, access_error

_MOST_LINKS = 40


def open_inside(process: Process, path: str) -> int:
    """An O_PATH descriptor for `path`, resolved within the process's root. Raises OSError."""
    if not path.startswith("/"):
        path = f"{os.readlink(f'/proc/{process.pid}/cwd')}/{path}"
    opened = [os.open(f"/proc/{process.pid}/root", os.O_PATH | os.O_DIRECTORY)]
    pending = path.split("/")[::-1]
    links = 0
    try:
        while pending:
            name = pending.pop()
            if name == ".." and len(opened) > 1:
                os.close(opened.pop())
            if name in ("", ".", ".."):
                continue
            opened.append(os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=opened[-1]))
            if not stat.S_ISLNK(os.fstat(opened[-1]).st_mode):
                continue
            if (links := links + 1) > _MOST_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
            destination = os.readlink("", dir_fd=opened[-1])
            os.close(opened.pop())
            while destination.startswith("/") and len(opened) > 1:
                os.close(opened.pop())
            pending += destination.split("/")[::-1]
        return opened.pop()
    finally:
        for descriptor in opened:
            os.close(descriptor)


def open_temporary_folder(process: Process, path: str = "/tmp") -> int:
    """A folder of the process's, where the JVM or the agent puts its socket."""
    try:
        return open_inside(process, path)
    except PermissionError as error:
        raise access_error(process.pid, error) from None
    except OSError:
        process.require_running()
        raise RecorderError(
            f"process {process.pid} has no {path}, which attach needs for a socket: mount one"
        ) from None


def stat_inside(process: Process, path: str) -> os.stat_result | None:
    try:
        descriptor = open_inside(process, path)
    except OSError:
        return None
    try:
        return os.fstat(descriptor)
    finally:
        os.close(descriptor)


def sees_same_file(process: Process, path: str) -> bool:
    """Whether an absolute path means the same file or folder to the process as to us."""
    theirs = stat_inside(process, path)
    return theirs is not None and os.path.samestat(theirs, os.stat(path))


def read_inside(process: Process, path: str, limit: int) -> bytes | None:
    """The start of a regular file, or None. A pipe or a device of that name is never opened."""
    try:
        descriptor = open_inside(process, path)
        try:
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                return None
            with open(f"/proc/self/fd/{descriptor}", "rb") as file:
                return file.read(limit)
        finally:
            os.close(descriptor)
    except OSError:
        return None
