"""Finds the chunks in a file, and salvages those that are cut or whose header is wrong."""

from __future__ import annotations

from collections.abc import Iterator

from jfr.errors import FormatError
from jfr.format.header import HEADER_SIZE, MAGIC, METADATA_TYPE_ID, ChunkHeader
from jfr.read import limits
from jfr.read.chunk import Chunk
from jfr.read.metadata import Metadata, parse_metadata
from jfr.read.region import WINDOW_BYTES, Region
from jfr.read.storage import Storage

_MAJOR_VERSIONS = (1, 2)
_SIGNATURE = MAGIC + b"\0"
# The JDK keeps copies of the header in its checkpoints: one constant, an array of 68 bytes.
_BEFORE_HEADER_COPY = bytes([1, HEADER_SIZE])
# The signature with the version, and the ticks a second.
_ALIKE_IN_HEADERS = (slice(0, 8), slice(56, 64))
# A writer changes the header in place, so one read may see half of a change.
_HEADER_READS = 100


def check_version(storage: Storage) -> None:
    """Refuse a file whose first chunk has a format that we do not read."""
    head = storage.read(0, HEADER_SIZE)
    major, minor = int.from_bytes(head[4:6], "big"), int.from_bytes(head[6:8], "big")
    if len(head) >= 8 and major not in _MAJOR_VERSIONS:
        raise FormatError(
            f"{storage.name} has JFR format {major}.{minor}; 0.9, 1.0, 2.0 and 2.1 are supported"
        )
    if len(head) < HEADER_SIZE:
        raise FormatError(f"{storage.name} is cut at offset {len(head)}, inside its first header")


def read_header(storage: Storage, offset: int) -> ChunkHeader | None:
    """The header at an offset, if one is there."""
    encoded = storage.read(offset, HEADER_SIZE)
    for _ in range(_HEADER_READS):
        previous, encoded = encoded, storage.read(offset, HEADER_SIZE)
        if encoded == previous:
            break
    if len(encoded) < HEADER_SIZE or not encoded.startswith(MAGIC):
        return None
    header = ChunkHeader.parse(encoded)
    return header if header.major in _MAJOR_VERSIONS and header.ticks_per_second > 0 else None


def read_metadata(region: Region, offset: int) -> Metadata:
    found = region.landmark(offset, METADATA_TYPE_ID)
    if not found:
        raise FormatError("it is missing")
    if found.size > limits.MAX_METADATA_BYTES:
        raise FormatError(f"it is over the limit of {limits.MAX_METADATA_BYTES >> 20} MiB")
    return parse_metadata(region.read(found.body, found.offset + found.size - found.body))


def locate_chunks(storage: Storage) -> Iterator[Chunk]:
    """Every chunk of which something can be read. All else is reported as damage."""
    offset = 0
    while True:
        header = read_header(storage, offset)
        if header is None:
            end = _next_header(storage, offset + 1)
            storage.warn(offset, f"{end - offset} bytes that are no chunk were skipped")
        else:
            end = _chunk_end(storage, offset, header)
        # Decided before the caller takes its time: what is appended meanwhile may belong to
        # this chunk, under a header that we have not seen.
        is_last = end >= storage.size() or not read_header(storage, end)
        if header and read_header(storage, offset) != header:  # flushed while we looked
            is_last, end = True, max(min(end, offset + header.size), offset + HEADER_SIZE)
        if header and (chunk := _chunk(storage, offset, end, header)):
            yield chunk
        if is_last:
            return
        offset = end


def _chunk_end(storage: Storage, offset: int, header: ChunkHeader) -> int:
    """Where the next chunk starts or the file ends, whatever this chunk's size says."""
    end, size = offset + header.size, storage.size()
    if header.size >= HEADER_SIZE and (end == size or (end < size and read_header(storage, end))):
        return end
    return _next_header(storage, offset + HEADER_SIZE)


def _chunk(storage: Storage, offset: int, end: int, header: ChunkHeader) -> Chunk | None:
    if not HEADER_SIZE <= header.size <= end - offset:
        return _salvage(Region(storage, offset, end - offset), header)
    region = Region(storage, offset, header.size)
    chunk = None
    if header.size > HEADER_SIZE:  # or else it is begun, and not yet flushed
        try:
            chunk = Chunk(region, header, read_metadata(region, header.metadata))
        except FormatError:
            chunk = _salvage(region, header)
    if extra := end - offset - header.size:
        is_open = not (header.is_last or (chunk and chunk.finished))
        unflushed = is_open and _may_be_half_a_flush(storage, offset, end - extra, end)
        problem = "after the last whole flush" if unflushed else "that are no chunk"
        storage.warn(end - extra, f"{extra} bytes {problem} were left out", unflushed=unflushed)
    return chunk


def _may_be_half_a_flush(storage: Storage, chunk: int, begin: int, end: int) -> bool:
    """Whether the bytes after a chunk end the file, and are no chunk with a damaged header."""
    header, tail = storage.read(chunk, HEADER_SIZE), storage.read(begin, HEADER_SIZE)
    is_header = len(tail) == HEADER_SIZE and any(tail[s] == header[s] for s in _ALIKE_IN_HEADERS)
    return tail[:1] != b"\0" and not is_header and not read_header(storage, end)


def _salvage(region: Region, header: ChunkHeader) -> Chunk | None:
    found = region.search_landmarks()
    reason = "it is missing"
    # A later metadata event has all the types of those before it. Two tries bound the work.
    for offset in (header.metadata, *found.metadata[:-3:-1]):
        try:
            metadata = read_metadata(region, offset)
        except FormatError as error:
            reason = str(error)
            continue
        region.warn(found.end, "the chunk is cut or unfinished; the events before here were read")
        whole = Region(region.storage, region.offset, found.end)
        return Chunk(whole, header, metadata, salvaged=found.checkpoints)
    region.warn(0, f"a chunk of {region.size} bytes has no usable metadata ({reason})")
    return None


def _next_header(storage: Storage, offset: int) -> int:
    """The offset of the next chunk, or the size of the file."""
    false_headers = 0
    while window := storage.read(offset, WINDOW_BYTES + len(_SIGNATURE) - 1):
        index = window.find(_SIGNATURE)
        while index >= 0:
            found = offset + index
            is_copy = storage.read(max(found - 2, 0), 2) == _BEFORE_HEADER_COPY
            if not is_copy and read_header(storage, found):
                return found
            false_headers += 1
            if false_headers > limits.MAX_FALSE_HEADERS:
                raise FormatError(f"{storage.name} is full of false headers up to offset {found}")
            index = window.find(_SIGNATURE, index + 1)
        offset += min(len(window), WINDOW_BYTES)
    return storage.size()
