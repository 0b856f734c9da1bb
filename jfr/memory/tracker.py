"""Makes sites of the mappings that the program left, for the allocation views."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from posixpath import dirname
from typing import TYPE_CHECKING, Any

from jfr.analysis import units
from jfr.analysis.context import context_events, recording_event
from jfr.analysis.model import Cause, Note, SiteKind
from jfr.analysis.trackers import Description, Ledger
from jfr.memory.snapshots import Folders, Series

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

MAPPED_FILES = Cause(
    "mapped files",
    "Closing or deleting a file does not unmap it, and a deleted file keeps its disk space. Java "
    "unmaps a MappedByteBuffer only when it is collected: drop the references, or map into an "
    "Arena and close that. In C, call munmap.",
)
ANONYMOUS_MAPPINGS = Cause(
    "anonymous mappings",
    "Pair each mmap with a munmap of its whole length. If this is a library's own allocator, "
    "look at what the library is asked to keep. Only the pages that were touched are resident.",
)

_NOT_NEW = ("split", "carried")
_MOST_EXAMPLES = 3
_LEAST_RESERVATION_NOTED = 1 << 20


class MappingTracker:
    """The agent has resolved splits and overlaps, so a range lives and ends like a block."""

    kind: SiteKind = "mmap"

    def __init__(self) -> None:
        self._paths: dict[int, str | None] = {}
        self._reserved: dict[int, int] = {}
        self._file_index: int | None = None
        self._folders, self._parts = Folders(), Series()

    @property
    def reserved_bytes(self) -> int:
        return sum(self._reserved.values())

    def read(self, chunk: Chunk, ledger: Ledger | None = None) -> None:
        self._leave_earlier_file(chunk, ledger)
        events = context_events(chunk, "profiler.Mapping", "profiler.Unmapping")
        for event in sorted(events, key=lambda each: int(each.raw("startTime"))):
            if "committed" in event:
                self._map(event, ledger)
            else:
                self._unmap(event, ledger)
        if any(self._paths.values()):
            self._folders.read(chunk)
            self._parts.read(chunk, "profiler.ResidentParts")

    def describe(self, keys: Sequence[int]) -> Description:
        paths = Counter(path for key in keys if (path := self._paths.get(key)))
        if not paths:
            return Description(cause=ANONYMOUS_MAPPINGS)
        examples = ", ".join(path for path, _ in paths.most_common(_MOST_EXAMPLES))
        others = len(paths) - _MOST_EXAMPLES
        details = [f"Maps {examples}{f' and {others:,} more' if others > 0 else ''}."]
        own_folders = {dirname(path) for path in paths}
        details += [
            f"Of the {folder.count:,} mappings from {folder.path}, {folder.deleted_count:,} are "
            "of deleted files."
            for folder in self._folders.all()
            if folder.deleted_count and folder.path in own_folders
        ]
        if (latest := self._parts.last) and latest.mappingLimit:
            details.append(count_against_limit(latest.mappingCount, latest.mappingLimit))
        return Description(tuple(details), MAPPED_FILES)

    def notes(self) -> Sequence[Note]:
        if self.reserved_bytes < _LEAST_RESERVATION_NOTED:
            return ()
        return [Note("reserved", reserved_note(self.reserved_bytes))]

    def _leave_earlier_file(self, chunk: Chunk, ledger: Ledger | None) -> None:
        """A rotated file states all that is live, and the files before it may be missing."""
        if recording := recording_event(chunk):
            if self._file_index not in (None, recording.fileIndex):
                for address in self._paths:
                    if ledger:
                        ledger.forget(address, chunk.clock.start_ticks)
                self._paths, self._reserved = {}, {}
            self._file_index = recording.fileIndex

    def _map(self, event: Any, ledger: Ledger | None) -> None:
        if not event.committed:
            self._reserved[event.address] = event.size
            return
        self._paths[event.address] = event.path
        block = event.address, event.raw("startTime"), event.size
        origin = event.raw("stackTrace"), event.raw("eventThread")
        if ledger and event.cause in _NOT_NEW:
            ledger.keep(*block, *origin, event.raw("allocationTime"))
        elif ledger:
            ledger.allocate(*block, *origin)

    def _unmap(self, event: Any, ledger: Ledger | None) -> None:
        self._reserved.pop(event.address, None)
        self._paths.pop(event.address, None)
        if ledger and event.releasedSize < event.size:
            ledger.forget(event.address, event.raw("startTime"))
        elif ledger:
            ledger.free(event.address, event.raw("startTime"), event.raw("eventThread"))


def count_against_limit(count: int, limit: int) -> str:
    return f"The process has {count:,} mappings, of the {limit:,} that vm.max_map_count allows."


def reserved_note(reserved: int) -> str:
    return (
        f"Mappings made while recording reserve another {units.size(reserved)} of address "
        "space. That is not memory, and is in no figure."
    )
