"""Says what a block is, by its first bytes. Only `typical_strings` gives any of them away."""

import re
import struct
from collections import Counter
from collections.abc import Iterable

from recorder.inspection.native.libraries import Libraries
from recorder.inspection.native.pages import Pages

DEFLATE, INFLATE = "zlib deflate state", "zlib inflate state"
LOOKED_AT = 256

# zlib's state points to its stream, which points back. A status follows that pointer.
_ZLIB_STATE = struct.Struct("<QI")
STATE_IN_STREAM = 56
_DEFLATE_STATUSES = (42, 57, 69, 73, 91, 103, 113, 666)
_INFLATE_MODES = range(16180, 16212)

_TEXT = re.compile(rb"[ -~\t\r\n]{6,}")
_MOST_STRINGS, _LONGEST_STRING = 3, 60


def type_of(pages: Pages, libraries: Libraries, start: int) -> str | None:
    return libraries.type_with_vtable(pages.word(start)) or zlib_state_at(pages, start)


def zlib_state_at(pages: Pages, start: int) -> str | None:
    content = pages.peek(start, _ZLIB_STATE.size).ljust(_ZLIB_STATE.size, b"\0")
    stream, status = _ZLIB_STATE.unpack(content)
    is_zlib = status in _DEFLATE_STATUSES or status in _INFLATE_MODES
    if not is_zlib or pages.word(stream + STATE_IN_STREAM) != start:
        return None
    return DEFLATE if status in _DEFLATE_STATUSES else INFLATE


def pattern_of(content: bytes) -> str:
    """For memory of no known type."""
    used = len(content) - content.count(0)
    if used <= len(content) // 16:
        return "zeros"
    return "text" if sum(map(len, _TEXT.findall(content))) >= 0.8 * used else "other data"


def typical_strings(contents: Iterable[bytes]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    for content in contents:
        found = (" ".join(each.decode().split()) for each in _TEXT.findall(content))
        counts.update(dict.fromkeys((each[:_LONGEST_STRING] for each in found if each), 1))
    return tuple(text for text, _ in counts.most_common(_MOST_STRINGS))
