"""Reads the events that give allocations their context, where they have the expected fields."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from jfr.errors import FormatError
from jfr.events import FORMAT_VERSION
from jfr.format.types import INTEGER_BITS, MOMENTS, SPANS, STRING_TYPE, Field

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.read.record import Record

_NUMBERS = (*INTEGER_BITS, "boolean")
_KEYS = ("eventThread", "stackTrace")
# These are read raw. Any other number must not turn into a time when it is read.
_TIMES = ("startTime", "time", "allocationTime", "processStart", "snapshotCost")
# For each type: the fields that must be numbers, and those that must be strings.
_NEEDED = {
    "profiler.Recording": ("formatVersion fileIndex processStart pid", "id host commandLine"),
    "profiler.Statistics": (
        "startTime declinedSamples declinedSize thinnedSamples truncatedStacks stacklessSamples "
        "unseenFrees highestInterval",
        "",
    ),
    "profiler.Notice": ("", "code message"),
    "profiler.Library": ("baseAddress", "name path buildId"),
    "profiler.Collection": ("startTime", ""),
    "profiler.AllocatorTotals": ("startTime inUse retained", ""),
    "profiler.ProcessMemory": ("startTime rss swap limit machineMemory threads", ""),
    "profiler.ResidentParts": (
        "startTime rss javaHeap jvm threadStacks mallocInUse mallocRetained mappings files "
        "agent unexplained reclaimable repeated javaHeapLimit loadedClasses stackCount "
        "mappingCount mappingLimit snapshotCost",
        "",
    ),
    "profiler.MappedFolder": ("startTime count deletedCount size resident", "path example"),
    "profiler.SiteHistory": ("stackTrace time liveSize", ""),
    "profiler.SiteTotals": ("stackTrace freedSamples freedAfterCollection", ""),
    "profiler.Mapping": (
        "startTime eventThread stackTrace address size committed allocationTime",
        "cause path",
    ),
    "profiler.Unmapping": ("startTime eventThread address size releasedSize", "cause"),
    "profiler.Reachability": ("address size", "kind"),
    "jdk.ActiveSetting": ("id", "name value"),
    "jdk.JVMInformation": ("pid", "javaArguments"),
}


def context_events(chunk: Chunk, *type_names: str) -> Iterator[Record]:
    """A type that another producer, or damage, has given other fields is passed over."""
    present = [name for name in type_names if name in chunk.counts() and _fits(chunk, name)]
    return chunk.events(*present) if present else iter(())


def recording_event(chunk: Chunk) -> Record | None:
    """The chunk's profiler.Recording, which only our agent writes."""
    recording = next(context_events(chunk, "profiler.Recording"), None)
    if recording and (version := recording.raw("formatVersion")) > FORMAT_VERSION:
        raise FormatError(
            f"{chunk.region.storage.name} has version {version} of the agent's events, and this "
            f"jfr-recorder knows only up to {FORMAT_VERSION}; upgrade it"
        )
    return recording


def process_identity(recording: Record) -> Hashable:
    """Pids are used again, and in containers they are all alike."""
    return recording.host, recording.pid, recording.raw("processStart")


def _fits(chunk: Chunk, type_name: str) -> bool:
    field = chunk.types[type_name].field
    numbers, strings = (map(field, names.split()) for names in _NEEDED[type_name])
    return all(map(_is_number, numbers)) and all(map(_is_string, strings))


def _is_number(field: Field | None) -> bool:
    if field is None or field.array or field.pooled:
        return field is not None and not field.array and field.name in _KEYS
    return field.type in _NUMBERS and (field.name in _TIMES or field.unit not in MOMENTS + SPANS)


def _is_string(field: Field | None) -> bool:
    return field is not None and not field.array and field.type == STRING_TYPE
