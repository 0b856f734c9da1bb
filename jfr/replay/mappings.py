"""Follows the ranges that the program has mapped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import TYPE_CHECKING

from jfr.events.calls import Mapping, Unmapping
from jfr.events.process import ResidentParts
from jfr.model.history import Description, MappedFiles
from jfr.read.declared import declared_events, key_of
from jfr.replay.snapshots import EventSeries, Folders

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.replay.resource import Ledger

_NOT_NEW = ("split", "carried")


class MappingTracker:
    """The agent has resolved splits and overlaps, so a range lives and ends like a block."""

    def __init__(self) -> None:
        self._paths: dict[int, str | None] = {}
        self._reserved: dict[int, int] = {}
        self._folders, self._parts = Folders(), EventSeries(ResidentParts)

    @property
    def reserved_bytes(self) -> int:
        return sum(self._reserved.values())

    def read(self, chunk: Chunk, facts: Facts, ledger: Ledger) -> None:
        if facts.begins_later_file:  # It states all that is live, and earlier files may be missing.
            for address in self._paths:
                ledger.forget(address, chunk.clock.start_ticks)
            self._paths, self._reserved = {}, {}
        events: Iterator[Mapping | Unmapping] = declared_events(chunk, Mapping, Unmapping)
        for event in sorted(events, key=lambda each: each.startTime):
            if isinstance(event, Mapping):
                self._map(event, ledger)
            else:
                self._unmap(event, ledger)
        if any(self._paths.values()):
            self._folders.read(chunk)
            self._parts.read(chunk)

    def describe(self, keys: Sequence[int]) -> Description:
        paths = Counter(path for key in keys if (path := self._paths.get(key)))
        if not paths:
            return Description("anonymous-mappings")
        own_folders, latest = {dirname(path) for path in paths}, self._parts.last
        files = MappedFiles(
            paths=tuple(path for path, _ in paths.most_common()),
            deleted=tuple(
                (folder.path, folder.count, folder.deleted_count)
                for folder in self._folders.all()
                if folder.deleted_count and folder.path in own_folders
            ),
            mapping_count=latest.mappingCount if latest else 0,
            mapping_limit=latest.mappingLimit if latest else 0,
        )
        return Description("mapped-files", "files", files)

    def _map(self, event: Mapping, ledger: Ledger) -> None:
        if not event.committed:
            self._reserved[event.address] = event.size
            return
        self._paths[event.address] = event.path
        block = event.address, event.startTime, event.size
        origin = key_of(event.stackTrace), key_of(event.eventThread)
        if event.cause in _NOT_NEW:
            ledger.keep(*block, *origin, event.allocationTime)
        else:
            ledger.allocate(*block, *origin)

    def _unmap(self, event: Unmapping, ledger: Ledger) -> None:
        self._reserved.pop(event.address, None)
        self._paths.pop(event.address, None)
        if event.releasedSize < event.size:
            ledger.forget(event.address, event.startTime)
        else:
            ledger.free(event.address, event.startTime, key_of(event.eventThread))
