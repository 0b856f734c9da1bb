"""Folders of build products that are made once, keyed by what went into them."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from tools import BUILD


def cached_folder(
    name: str,
    inputs: Iterable[object],
    make: Callable[[Path], object],
    parent: Path = BUILD / "targets",
) -> Path:
    """Return a folder that `make` has filled. An input that is a file counts by its content."""
    digest = hashlib.sha256()
    for item in inputs:
        content = item.read_bytes() if isinstance(item, Path) and item.is_file() else None
        digest.update((str(item).encode() if content is None else content) + b"\0")
    folder = parent / f"{name}-{digest.hexdigest()[:16]}"
    done = folder / ".done"
    if not done.exists():
        parent.mkdir(parents=True, exist_ok=True)
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
    return folder
