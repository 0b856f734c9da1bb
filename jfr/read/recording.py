"""A recording: the chunks of a file or a folder, read lazily."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from jfr.errors import DamageWarning, FormatError, JfrError, UnknownTypeWarning
from jfr.format.types import Type
from jfr.read.chunk import Chunk
from jfr.read.globs import listed, matches
from jfr.read.locate import check_version, locate_chunks
from jfr.read.record import Record
from jfr.read.selection import Period, chosen_events, no_match
from jfr.read.sources import Source, open_storage, recordings_in, source_name
from jfr.read.storage import DamageHandler, Storage

if TYPE_CHECKING:
    import pyarrow
    from numpy.typing import NDArray

    from jfr.read.summary import Summary

# The rest are summed up in one.
_MOST_WARNINGS = 5
# Far below the usual limit on descriptors. The others are opened for each pass.
_MOST_OPEN = 64


class Recording:
    """What `jfr.open` returns. Each method reads the file anew, as it is at that moment."""

    def __init__(
        self,
        source: Source | Sequence[Source],
        *,
        name: str | None = None,
        on_damage: DamageHandler | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.name = name or source_name(source)
        #: The damage that has been met so far.
        self.warnings: list[DamageWarning] = []
        self._on_damage = on_damage or warnings.warn
        self._on_progress = on_progress
        self._told = _MOST_WARNINGS
        self._held: list[DamageWarning] | None = []
        self._reported: set[tuple[str, int]] = set()
        self._members: list[str | Storage] = []
        """Files are opened one at a time, so there may be any number."""
        self._storage: Storage | None = None
        self._path = source_name(source) if _is_file(source) else None
        if isinstance(source, list | tuple) or _is_folder(source):
            for each in source if isinstance(source, list | tuple) else [source]:
                self._members += self._members_of(cast("Source", each))
            if not self._members:
                raise FormatError(f"there is no .jfr file in {self.name}")
        else:
            self._storage = self._open(cast("Source", source), self.name)

    def chunks(self) -> Iterator[Chunk]:
        """Every chunk of which something is whole. Raises FormatError if there is none."""
        for storage, done, total in self._storages():
            for chunk in locate_chunks(storage):
                self._release_warnings()
                if self._on_progress:
                    chunk.on_progress = partial(self._progress, done + chunk.region.offset, total)
                yield chunk
        self._sum_up_damage()
        if self._held:
            raise FormatError(f"nothing can be read from {self._held[0]}")
        if self._held is not None:
            raise FormatError(f"{self.name} has no flushed data yet; try again in a second")

    def types(self) -> dict[str, Type]:
        """Every declared type by name. Where chunks disagree, the last one holds."""
        found: dict[str, Type] = {}
        for chunk in self.chunks():
            found |= chunk.types
        return found

    def counts(self) -> dict[str, int]:
        """The number of events of each type that has any."""
        total: Counter[str] = Counter()
        for chunk in self.chunks():
            total.update(chunk.counts())
        return dict(total)

    def summary(self) -> Summary:
        from jfr.read.summary import summarize

        return summarize([self])

    def events(
        self, *patterns: str, start: datetime | None = None, end: datetime | None = None
    ) -> Iterator[Record]:
        """The events whose type matches a glob and that start in [start, end), in file order.

        A glob may leave out the package: `ExecutionSample` finds `jdk.ExecutionSample`. One that
        matches no declared type gives a warning at the end.
        """
        globs, declared = listed(patterns) or list(patterns), set[str]()
        yield from chosen_events(self, globs, Period(start, end), declared)
        for pattern in globs:
            if not any(matches(name, [pattern]) for name in declared):
                warnings.warn(no_match(pattern, declared), UnknownTypeWarning, stacklevel=2)

    def columns(
        self,
        type_name: str,
        fields: Iterable[str] | None = None,
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        java_names: bool = False,
    ) -> dict[str, NDArray[Any]]:
        """One event type as numpy arrays by field name, with real times and constants.

        A field may be a path, such as `sampledThread.javaThreadId`. With `java_names`, a class is
        its name as Java writes it: `byte[]`, and not `[B`.
        """
        from jfr.read.columns import read_columns

        return read_columns(self, type_name, fields, Period(start, end), java_names=java_names)

    def to_arrow(
        self,
        pattern: str | Iterable[str],
        fields: Iterable[str] | None = None,
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        java_names: bool = False,
        frames: bool = False,
    ) -> pyarrow.Table:
        """Events as an Arrow table, for pandas, Polars and DuckDB. Needs the `arrow` extra.

        With `frames`, a stack is a list of its frames, and not one text.
        """
        from jfr.read.arrow import TableStyle, arrow_reader

        period, style = Period(start, end), TableStyle(java_names, frames)
        return arrow_reader([self], listed(pattern) or [""], fields, period, style=style).read_all()

    def reads(self, path: str | os.PathLike[str]) -> bool:
        """Whether a path leads to this recording, so that writing there would destroy it."""
        names = (e if isinstance(e, str) else e.name for e in self._members or [self.name])
        own = [each for each in names if os.path.exists(each)]
        return os.path.exists(path) and any(os.path.samefile(path, each) for each in own)

    def close(self) -> None:
        for each in (self._storage, *self._members):
            if isinstance(each, Storage):
                each.close()

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<jfr.Recording {self.name!r}>"

    def _open(self, source: Source, name: str) -> Storage:
        storage = open_storage(source, name, self._report)
        try:
            check_version(storage)
        except FormatError:
            storage.close()
            raise
        return storage

    def _members_of(self, source: Source) -> Sequence[str | Storage]:
        if _is_folder(source):
            return recordings_in(source_name(source))
        if _is_file(source):
            return [source_name(source)]
        return [self._open(source, source_name(source))]

    def _close_until_read(self) -> None:
        if self._storage and self._path:
            self._storage.close()
            self._storage, self._members = None, [self._path]

    def _storages(self) -> Iterator[tuple[Storage, int, int]]:
        """Each file, with the bytes before it and the bytes of all."""
        if self._storage:
            yield self._storage, 0, self._storage.size()
        for index, member in enumerate(self._members):
            name = self.name if self._path else str(member)
            try:
                storage = self._open(member, name) if isinstance(member, str) else member
            except JfrError as error:
                self._report(DamageWarning(name, 0, f"skipped: {error}"))
            else:
                size = storage.size()  # taken for the size of all, which are not open yet
                yield storage, index * size, len(self._members) * size

    def _progress(self, before: int, total: int, position: int) -> None:
        if self._on_progress:
            self._on_progress(before + position, total)

    def _report(self, warning: DamageWarning) -> None:
        # Held back until a chunk is found: a file without one gets an error instead.
        if self._held is not None:
            self._held.append(warning)
        elif (warning.source, warning.offset) not in self._reported:
            self._reported.add((warning.source, warning.offset))
            self.warnings.append(warning)
            if len(self.warnings) <= _MOST_WARNINGS:
                self._on_damage(warning)

    def _sum_up_damage(self) -> None:
        if untold := self.warnings[self._told :]:
            self._told = len(self.warnings)
            summed = f"and {len(untold):,} more places of damage, up to offset {untold[-1].offset}"
            self._on_damage(DamageWarning(untold[0].source, untold[0].offset, summed))

    def _release_warnings(self) -> None:
        held, self._held = self._held, None
        for warning in held or ():
            self._report(warning)


def _is_folder(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isdir(source)


def _is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isfile(source)


def gathered(opening: Iterable[Recording]) -> list[Recording]:
    """Any number of recordings that are opened in turn, with few descriptors."""
    recordings: list[Recording] = []
    for each in opening:
        if len(recordings) >= _MOST_OPEN:
            each._close_until_read()
        recordings.append(each)
    return recordings


def open_recording(
    source: Source | Sequence[Source],
    *,
    name: str | None = None,
    on_damage: DamageHandler | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Recording:
    """Open a path, a folder of chunks, bytes, a binary file object, a pipe, or a list of those.

    gzip, zip and LZ4 are known by their content. Damage goes to `on_damage`, by default as a
    Python warning. `on_progress` gets the bytes done and the bytes in all.
    """
    return Recording(source, name=name, on_damage=on_damage, on_progress=on_progress)


#: A recording, anything that `jfr.open` takes, or a list of those, such as rotated files.
Sources = Recording | Source | Sequence[Recording | Source]


@contextmanager
def open_each(sources: Sources) -> Iterator[list[Recording]]:
    """From one source or a list of them. Those that were open already stay open."""
    listed: Any = sources if isinstance(sources, list | tuple) else [sources]
    with ExitStack() as opened:
        unopened = (each for each in listed if not isinstance(each, Recording))
        ours = iter(gathered(opened.enter_context(Recording(each)) for each in unopened))
        yield [each if isinstance(each, Recording) else next(ours) for each in listed]
