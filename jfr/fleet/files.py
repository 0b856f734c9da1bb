"""Expands files, folders, globs and URLs into recordings, and opens each where it is read."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from jfr.errors import JfrError, MissingExtraError
from jfr.read.recording import Recording
from jfr.read.sources import SUFFIXES, recordings_in


class Location(NamedTuple):
    """`name` is for people. `address` is an absolute path, or a URL for fsspec."""

    name: str
    address: str

    def for_cluster(self) -> Location:
        return self if is_url(self.address) else self._replace(address=f"file://{self.address}")


def is_url(source: str) -> bool:
    return "://" in source and not os.path.lexists(source)


def expand(sources: Iterable[str | os.PathLike[str]]) -> list[Location]:
    """Each file once, in an order that does not depend on how the files were named."""
    found: dict[str, Location] = {}
    for source in (os.fspath(each) for each in sources):
        for location in _expand_url(source) if is_url(source) else _expand_path(source):
            found.setdefault(location.address, location)
    return [found[address] for address in sorted(found)]


def _expand_path(source: str) -> list[Location]:
    matched = [source] if os.path.lexists(source) else glob.glob(source, recursive=True)
    if not matched:
        problem = "no file matches" if glob.has_magic(source) else "No such file or directory"
        raise JfrError(f"cannot read {source}: {problem}")
    paths = [
        path
        for each in matched
        for path in (recordings_in(each) if os.path.isdir(each) else [each])
    ]
    if not paths:
        raise JfrError(f"there is no .jfr file in {source}")
    return [Location(path, os.path.realpath(path)) for path in paths]


def _expand_url(source: str) -> list[Location]:
    try:
        system, path = _fsspec().core.url_to_fs(source)
        paths = []
        for each in system.glob(path) if glob.has_magic(path) else [path]:
            if system.isdir(each):
                paths += [one for one in system.find(each) if one.lower().endswith(SUFFIXES)]
            elif system.exists(each):
                paths.append(each)
    except (ImportError, OSError, ValueError) as error:  # ImportError: the protocol's own package
        raise JfrError(f"cannot read {source}: {error}") from error
    if not paths:
        raise JfrError(f"cannot read {source}: there is no recording there")
    return [Location(url, url) for url in (_url(source, path, each, system) for each in paths)]


def _url(source: str, root: str, path: str, system: Any) -> str:
    """The URL of a path, with the host and the user that only `source` still has."""
    bare = source.rstrip("/")
    if "://" not in path and bare.endswith(root.rstrip("/")):
        return bare.removesuffix(root.rstrip("/")) + path
    return str(system.unstrip_protocol(path))


@contextmanager
def opened(location: Location) -> Iterator[Recording]:
    """The recording, whose damage is collected in its `warnings`."""
    with ExitStack() as stack:
        source: Any = location.address
        if is_url(source):
            system, path = _fsspec().core.url_to_fs(source)
            source = stack.enter_context(system.open(path, "rb"))
        yield stack.enter_context(Recording(source, name=location.name, on_damage=lambda _: None))


def _fsspec() -> Any:
    try:
        import fsspec
    except ImportError as error:
        raise MissingExtraError.of("Reading a URL", "dask") from error
    return fsspec
