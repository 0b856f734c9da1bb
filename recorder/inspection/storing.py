"""Hands the result to the agent, which writes it into the recording."""

import os
import struct
from collections.abc import Iterator, Mapping

from jfr.events.inspection import HolderEvent, InspectedGroup, InspectionEvent
from jfr.format.declare import declared_type
from jfr.format.types import Type
from jfr.model.holders import Inspection
from jfr.write.constants import Constants
from jfr.write.encoder import Encoder
from recorder.agent.channel import Channel
from recorder.agent.status import Status

_LONGEST_TEXT = 2000


def store(
    channel: Channel,
    types: Mapping[str, Type],
    inspection: Inspection,
    held: list[tuple[int, int, int]],
) -> None:
    """`held` has the address, the bytes and the holder's index of each sampled block."""
    time = Status.from_reply(channel.request("status")).elapsed_ms * 1_000_000
    encoder = Encoder(types, Constants())  # With the agent's ids for the types.
    with open(os.memfd_create("inspection"), "wb") as file:
        file.write(struct.pack("=qQ", time, len(held)))
        file.writelines(struct.pack("=3Q", *each) for each in held)
        for event in _events(inspection, time):
            file.write(encoder.event(declared_type(type(event)).name, event)[0])
        file.flush()
        channel.request("store", file.fileno())


def _events(found: Inspection, time: int) -> Iterator[object]:
    for index, each in enumerate(found.holders):
        yield HolderEvent(
            time,
            index,
            each.kind,
            each.state,
            each.bytes,
            each.bytes_low,
            each.bytes_high,
            _known(each.resident_bytes),
            each.count,
            each.noun[:_LONGEST_TEXT],
            each.block_size or 0,
            (each.owner or "")[:_LONGEST_TEXT],
            _lines(each.path),
            each.is_cleaned,
            _lines(each.content),
        )
    for table in ("sizes", "types", "mappings", "threads"):
        for row in getattr(found, table):
            name, resident = row.name[:_LONGEST_TEXT], _known(row.resident_bytes)
            yield InspectedGroup(
                time, table, name, row.count, row.bytes, resident, *(row.sizes or (0, 0))
            )
    yield InspectionEvent(
        time,
        found.allocator,
        found.is_jvm,
        found.has_blocks,
        found.pause is not None,
        round((found.pause or 0) * 1e9),
        found.malloc_bytes,
        found.block_count,
        found.heap_bytes,
        found.classes_bytes,
        found.unread_bytes,
        found.swapped_bytes,
    )


def _known(size: int | None) -> int:
    return -1 if size is None else size


def _lines(items: tuple[str, ...]) -> str:
    """Too long a list loses its middle."""
    lines = [each.replace("\n", " ")[: _LONGEST_TEXT // 4] for each in items]
    while sum(map(len, lines)) > _LONGEST_TEXT:
        del lines[len(lines) // 2]
    return "\n".join(lines)
