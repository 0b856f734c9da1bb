"""The watcher's folder: one folder in it for each JVM, and a bound on the bytes of all."""

import contextlib
import dataclasses
import json
import os
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from recorder.errors import RecorderError
from recorder.locks import lock_within
from recorder.output.file import timestamp
from recorder.watching.identity import Identity

NEWEST = "recording.jfr"
DIAGNOSIS = "diagnosis.txt"
_IDENTITY = "process.json"
_ROTATED = re.compile(r"recording\.(\d{8}-\d{6}-\d+|old-\d+)\.jfr")
_LAST_WORD = re.compile(r"recording\.jfr(\.next|\.part)?|diagnosis\.(txt|json|html)")


class Store:
    """It deletes only files of the names that it gives, in the folders that it has made."""

    def __init__(self, root: Path, most_bytes: int) -> None:
        self.root, self.most_bytes = Path(os.path.realpath(root)), most_bytes
        self.used = 0
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(self.root, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            raise RecorderError(f"cannot use the folder {root}: {error.strerror}") from None
        if not os.access(self.root, os.W_OK, effective_ids=True):
            raise RecorderError(f"cannot write to {root}; choose another folder with -o")
        if not lock_within(self._lock, 1):
            raise RecorderError(f"another `recorder watch` uses {root}; choose a folder with -o")
        self.folders: dict[Identity, Path] = dict(self._found())

    def folder_for(self, jvm: Identity) -> Path:
        if jvm not in self.folders or not (self.folders[jvm] / _IDENTITY).exists():
            name = re.sub(r"[^A-Za-z0-9_.-]", "_", jvm.main).lstrip(".-")
            folder = self.folders.get(jvm, self.root / f"{name}-{jvm.pid}-{timestamp(time.time())}")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _IDENTITY).write_text(json.dumps(dataclasses.asdict(jvm)))
            self.folders[jvm] = folder
        return self.folders[jvm]

    def prune(self, living: Collection[Identity], room: int) -> None:
        """Frees `room` for the living to grow into, as far as it can. Their newest files stay.

        Rotated files go first, the oldest first. Then what is left of the JVMs that have ended.
        """
        files = {jvm: list(_files_in(folder)) for jvm, folder in self.folders.items()}
        self.used = sum(size for each in files.values() for _, size, _ in each)
        rotated = [e for each in files.values() for e in each if _ROTATED.fullmatch(e[2].name)]
        for _, size, path in sorted(rotated):
            if self.used + room > self.most_bytes:
                path.unlink(missing_ok=True)
                self.used -= size
        ended = [jvm for jvm in files if jvm not in living]
        for jvm in sorted(ended, key=lambda each: max(files[each], default=(0,))[0]):
            if not files[jvm] or self.used + room > self.most_bytes:
                self._remove(self.folders.pop(jvm))

    def _remove(self, folder: Path) -> None:
        for _, size, path in _files_in(folder):
            path.unlink(missing_ok=True)
            self.used -= size
        (folder / _IDENTITY).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Somebody has put other files there.
            folder.rmdir()

    def _found(self) -> Iterator[tuple[Identity, Path]]:
        for path in sorted(self.root.glob(f"*/{_IDENTITY}")):
            with contextlib.suppress(OSError, TypeError, ValueError):  # It is not ours.
                yield Identity(**json.loads(path.read_bytes())), path.parent


def _files_in(folder: Path) -> Iterator[tuple[float, int, Path]]:
    with contextlib.suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if _ROTATED.fullmatch(entry.name) or _LAST_WORD.fullmatch(entry.name):
                with contextlib.suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    yield status.st_mtime, status.st_size, folder / entry.name
