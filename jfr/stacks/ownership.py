"""Tells the user's code from that of libraries, and finds the frame of a stack to change."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from functools import cache
from itertools import compress
from typing import NamedTuple

from jfr.model.frames import NamedFrame, Stack
from jfr.model.libraries import KnownLibraries
from jfr.model.processes import RecordedProcess
from jfr.stacks.frames import RECEIVED, PerFrame, is_boilerplate, is_jdk, native_top, own_frame
from jfr.stacks.sources import LoadedFrom, source_key, sources_of

# The start of a package that names its owner: com.shop, io.github.ann, uk.co.shop, or just shop.
_ROOT = re.compile(
    r"((com|org|net|edu|gov|dev|biz|xyz|info|tech|[a-z]{2})\."
    r"((github|gitlab|bitbucket|sourceforge|sf|co|com|org|net|ac|edu|gov)\.)?)?[^.]+\."
)
_CLASS_NAME = re.compile(r"([\w.]+/)?(?P<name>[\w$]+(\.[\w$]+)*)")
_ARCHIVES = (".jar", ".war", ".ear", ".zip")
_DEFAULT_PACKAGE = ""
# Many programs carry a copy of it under a package of their own.
_SHADED_NETTY = ".io.netty."


class Place(NamedTuple):
    frame: NamedFrame | None = None
    """The user's own where the stack has one, else the library's."""
    library_frame: NamedFrame | None = None
    """The frame of a Java library that allocates for the user's."""
    is_library: bool = False
    """Whether `frame` is known to be Java code that is not the user's."""


class _Owner(IntEnum):
    USER = 0
    UNKNOWN = 1
    DEPENDENCY = 2
    """From a jar, and in no list. Under a launcher such as Flink's, the user's job is one."""
    LIBRARY = 3


class OwnCode:
    """The user's code in one process."""

    def __init__(
        self,
        named: tuple[str, ...],
        process: RecordedProcess,
        stacks: Collection[Stack],
        known: KnownLibraries,
    ) -> None:
        """`named` are the packages and classes that the user gave. They end all guessing."""
        self._named, self._libraries = named, known.packages + known.bindings
        self._bindings = known.bindings
        self._owners: dict[str, _Owner] = {}
        self._distances = PerFrame(self.distance)
        self._ranks_as_library = PerFrame(self._rank_as_library)
        self._roots: set[str] = set()
        self._wrappers: set[str] = set()
        self._sources = sources_of(process.java_code)
        if named:
            return
        self._roots = self._find_roots(process, stacks)
        # A package with native methods is a binding, unless the main class shows it to be ours.
        self._wrappers = {_package(each.class_name) for each in _native_methods(stacks)}

    def place(self, stack: Stack) -> Place:
        distances = self._distances(stack)
        least = min(distances, default=2 * _Owner.LIBRARY)
        owner = least // 2
        if owner == _Owner.LIBRARY:
            nearest = own_frame(stack)
            return Place(nearest, None, nearest is not None and nearest.kind == "java")
        best = distances.index(least)
        if owner == _Owner.DEPENDENCY and self._roots:
            return Place(stack[best], None, is_library=True)
        ranks = self._ranks_as_library(stack[:best])
        called = list(compress(stack, map(owner.__lt__, ranks)))
        nearest = own_frame(tuple(called))
        if nearest and (not nearest.line or nearest.name.startswith(self._bindings)):
            nearest = called[-1]  # Of a mere binding, the method that was called says most.
        return Place(stack[best], nearest)

    def distance(self, frame: NamedFrame) -> int:
        """`place` takes the first frame with the least, unless that is a library's."""
        owner = self._owner(frame) if frame.kind == "java" else _Owner.LIBRARY
        return 2 * owner + (owner != _Owner.LIBRARY and _is_vague(frame))

    def unused(self, stacks: Collection[Stack]) -> list[str]:
        """The named packages that are in no stack."""
        names = {frame.name for stack in stacks for frame in stack} if self._named else ()
        return [each for each in self._named if not any(_is_in(name, each) for name in names)]

    def _rank_as_library(self, frame: NamedFrame) -> int:
        """Only a frame with a higher one than the user's can be named beside it."""
        is_named = frame.kind == "java" and not (is_jdk(frame) or is_boilerplate(frame))
        return self._owner(frame) if is_named else _Owner.USER

    def _owner(self, frame: NamedFrame) -> _Owner:
        owner = self._owners.get(frame.name)
        if owner is None:
            owner = self._owners[frame.name] = self._find_owner(frame)
        return owner

    def _find_owner(self, frame: NamedFrame) -> _Owner:
        if self._named:
            is_named = any(_is_in(frame.name, each) for each in self._named)
            return _Owner.USER if is_named and not is_boilerplate(frame) else _Owner.LIBRARY
        source = self._sources.get(source_key(frame.class_name))
        if source is LoadedFrom.APPLICATION and not is_boilerplate(frame):
            return _Owner.USER
        if self._is_library(frame):
            return _Owner.LIBRARY
        if _root(frame.class_name) in self._roots:
            return _Owner.USER
        if _package(frame.class_name) in self._wrappers:
            return _Owner.LIBRARY
        # The main jar's other packages are left unknown, since libraries are often shaded into it.
        return _Owner.DEPENDENCY if source is LoadedFrom.DEPENDENCY else _Owner.UNKNOWN

    def _find_roots(self, process: RecordedProcess, stacks: Collection[Stack]) -> set[str]:
        """A root covers the jars of the user's other modules too."""
        roots: dict[LoadedFrom, set[str]] = {source: set() for source in LoadedFrom}
        for name, source in self._sources.items():
            if not self._is_library(NamedFrame(f"{name}.", "java")):
                roots[source].add(_root(name))
        main = process.java_code.main_class or _main_class(process.java_command)
        is_users = main is not None and not self._is_library(NamedFrame(f"{main}.main", "java"))
        mains = set(map(_root, [main] if main and is_users else self._mains(stacks)))
        if roots[LoadedFrom.APPLICATION]:  # A main class from a jar beside it is the server's.
            mains -= roots[LoadedFrom.DEPENDENCY]
        return (
            roots[LoadedFrom.APPLICATION] | roots[LoadedFrom.FOLDER] | mains
            or roots[LoadedFrom.MAIN_JAR]
        )

    def _is_library(self, frame: NamedFrame) -> bool:
        is_listed = frame.name.startswith(self._libraries) or _SHADED_NETTY in frame.name
        return is_jdk(frame) or is_boilerplate(frame) or is_listed

    def _mains(self, stacks: Collection[Stack]) -> Iterator[str]:
        """The classes whose `main` the JVM or a launcher called, as for a jar."""
        is_library = cache(self._is_library)
        for stack in stacks:
            java = (frame for frame in reversed(stack) if frame.kind == "java")
            outermost = next((frame for frame in java if not is_library(frame)), None)
            if outermost and outermost.method == "main":
                yield outermost.class_name


def nearest_library_frame(stack: Stack) -> NamedFrame | None:
    return next((frame for frame in stack if frame.kind == "java" and not is_jdk(frame)), None)


def _is_vague(frame: NamedFrame) -> bool:
    return not frame.line and frame.method != RECEIVED


def _main_class(java_command: str | None) -> str | None:
    """The command starts with a class, `module/class`, or the path of a jar."""
    first = (java_command or "").partition(" ")[0]
    is_path = first.lower().endswith(_ARCHIVES) or (
        # A path with a space in it is cut there.
        any(word.lower().endswith(_ARCHIVES) for word in (java_command or "").split())
        and "." not in first.rpartition("/")[2]
    )
    match = None if is_path else _CLASS_NAME.fullmatch(first)
    return match["name"] if match else None


def _native_methods(stacks: Collection[Stack]) -> set[NamedFrame]:
    firsts = (stack[at] for stack in stacks if (at := len(native_top(stack))) < len(stack))
    # A frame with a line is no native method: the JVM allocated while it ran, as to load a class.
    return {frame for frame in firsts if frame.line is None and not is_boilerplate(frame)}


def _root(class_name: str) -> str:
    match = _ROOT.match(class_name)
    return match[0] if match else _DEFAULT_PACKAGE


def _package(class_name: str) -> str:
    return class_name.rpartition(".")[0]


def _is_in(name: str, prefix: str) -> bool:
    """A class also covers those nested in it."""
    return name.startswith((prefix, f"{prefix[:-1]}$"))
