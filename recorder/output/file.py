"""Names and creates the output file, without losing an earlier one."""

import contextlib
import itertools
import os
import re
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from recorder.errors import RecorderError
from recorder.locks import lock_within

_CREATE_NEW = os.O_RDWR | os.O_CREAT | os.O_EXCL
_LOCK_SECONDS = 1


def timestamp(epoch_seconds: float) -> str:
    """A time as it appears in file names, here and in the agent."""
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime(epoch_seconds))


@dataclass(frozen=True)
class Names:
    """The names of a recording's files. Without a %n there is one, which the newest file has."""

    first: Path
    parts: tuple[str, ...] = ()
    """What lies around each %n in the last part of the name."""
    count: int = 0
    """The MAX of %n{MAX}, after which the numbers start again; or 0."""

    def numbered(self, index: int) -> Path:
        number = index % self.count if self.count else index
        return self.first.with_name(str(number).join(self.parts))

    def as_pattern(self) -> str:
        """For the agent, which will expand it again."""
        folder, *parts = (
            each.replace("%", "%%")
            for each in (str(self.first.parent), *(self.parts or [self.first.name]))
        )
        return os.path.join(folder, f"%n{{{self.count}}}".join(parts))


def resolve_names(pattern: str, pid: int) -> Names:
    """What a name means here, with %p, %t, %n and %% expanded."""
    values = {"p": str(pid), "t": timestamp(time.time()), "%": "%"}
    counts = []

    def expand(match: re.Match[str]) -> str:
        if match[1] in values:
            return values[match[1]]
        counts.append(int(match[2] or 0))
        return "\0"

    name = re.sub(r"%([pt%]|n(?:\{(\d+)\})?(?!.*/))", expand, pattern)
    parts = tuple(os.path.basename(name).split("\0")) if counts else ()
    name = name.replace("\0", "0")
    if name.endswith("/") or name == "-":
        raise RecorderError(f"cannot write to {name}: give a file's name, such as out.jfr")
    try:
        path = Path(os.path.expanduser(name)).absolute()
    except FileNotFoundError:
        raise RecorderError(f"cannot write to {name}: the current folder is gone") from None
    return Names(Path(os.path.realpath(path.parent), path.name), parts, *counts[:1])


def resolve(pattern: str, pid: int) -> Path:
    """The absolute path of the first file."""
    return resolve_names(pattern, pid).first


def require_writable(path: Path) -> None:
    """Refuses a path at which a new recording cannot be made. Changes nothing."""
    try:
        if not stat.S_ISDIR(path.parent.stat().st_mode):
            raise _cannot_write(path, f"{path.parent} is not a folder")
        if not os.access(path.parent, os.W_OK | os.X_OK, effective_ids=True):
            raise _cannot_write(path, "its folder is not writable")
        with contextlib.suppress(FileNotFoundError):
            _require_replaceable(path)
    except FileNotFoundError:
        raise _cannot_write(path, "its folder does not exist") from None
    except OSError as error:
        raise _cannot_write(path, error.strerror) from None


def _require_replaceable(path: Path) -> None:
    mode = path.lstat().st_mode
    if not stat.S_ISREG(mode):
        kinds = {stat.S_IFDIR: "a folder", stat.S_IFLNK: "a symbolic link"}
        raise _cannot_write(path, f"it is {kinds.get(stat.S_IFMT(mode), 'not a regular file')}")
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except PermissionError:
        return
    try:
        # A child that the last target has just forked may hold the file for a moment longer.
        if not lock_within(descriptor, _LOCK_SECONDS, shared=True):
            raise _cannot_write(path, "another recording is writing to it")
    finally:
        os.close(descriptor)


def create(path: Path) -> int:
    """A new file, locked for as long as anyone, the agent included, has this descriptor."""
    descriptor = os.open(path, _CREATE_NEW, 0o666)
    lock_within(descriptor, _LOCK_SECONDS)
    return descriptor


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[tuple[int, Path | None]]:
    """Gives a descriptor, and the new name of an earlier file. An error undoes both."""
    with contextlib.ExitStack() as undo:
        try:
            earlier = set_aside(path)
            if earlier:
                undo.callback(os.rename, earlier, path)
            descriptor = create(path)
        except OSError as error:
            raise _cannot_write(path, error.strerror) from None
        undo.callback(path.unlink, missing_ok=True)
        try:
            yield descriptor, earlier
        finally:
            os.close(descriptor)
        undo.pop_all()


def set_aside(path: Path) -> Path | None:
    """Renames out.jfr, if there is one, to the first free out.old-N.jfr."""
    try:
        if path.lstat().st_size == 0:
            path.unlink()
            return None
    except FileNotFoundError:
        return None
    names = (path.with_name(f"{path.stem}.old-{n}{path.suffix}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))


def _cannot_write(path: Path, reason: str | None) -> RecorderError:
    return RecorderError(f"cannot write to {path}: {reason}; choose another file with -o")
