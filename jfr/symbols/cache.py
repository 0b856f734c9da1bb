"""Keeps the line tables of large libraries on disk, by build id."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from symbolic.exceptions import SymbolicError
from symbolic.symcache import SYMCACHE_LATEST_VERSION, SymCache

from jfr.symbols.build_id import is_build_id
from jfr.symbols.line_table import LineTable

MOST_BYTES = 2 << 30
_SUFFIX = f".v{SYMCACHE_LATEST_VERSION}.symcache"


def cache_folder() -> Path:
    """Where the tables are kept."""
    if chosen := os.environ.get("JFR_SYMBOL_CACHE"):
        return Path(chosen)
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(base, "jfr-recorder", "symbols")


def load(build_id: str) -> LineTable | None:
    """The saved table of this build. A damaged one counts as absent."""
    if not is_build_id(build_id):
        return None
    with suppress(OSError):
        for path in cache_folder().glob(f"{build_id}-*{_SUFFIX}"):
            with suppress(SymbolicError, ValueError):
                load_address = int(path.name.removesuffix(_SUFFIX).partition("-")[2], 16)
                table = LineTable(SymCache.open(str(path)), load_address)
                with suppress(OSError):
                    path.touch()
                return table
    return None


@contextmanager
def turn_to_index() -> Iterator[None]:
    """Wait for others who index, so that a fleet's workers do not all read the same libjvm."""
    with ExitStack() as held:
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            folder = os.open(cache_folder(), os.O_RDONLY)
            held.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def save(build_id: str, table: LineTable) -> None:
    """Keep a table, where the disk allows it: a report never fails for its cache."""
    folder = cache_folder()
    with suppress(OSError):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, "draft")
            with draft.open("wb") as stream:
                table.index.dump_into(stream)
            draft.replace(folder / f"{build_id}-{table.load_address:x}{_SUFFIX}")
        _drop_least_recently_used(folder)


def _drop_least_recently_used(folder: Path) -> None:
    tables = [(path.stat(), path) for path in folder.glob("*.symcache")]
    kept = 0
    for status, path in sorted(tables, key=lambda entry: -entry[0].st_mtime):
        if kept and kept + status.st_size > MOST_BYTES:
            path.unlink()
        kept += status.st_size
