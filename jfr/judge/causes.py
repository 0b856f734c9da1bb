"""Knows the well-known sources of native memory by their frames."""

from __future__ import annotations

import re
from functools import lru_cache

from jfr.model.history import History
from jfr.stacks.frames import is_jvm_internal

COMPILER_ARENAS = "compiler-arenas"
JVM_INTERNAL = "jvm-internal"

# Each cause's code, and an expression for the start of a frame's name. The first that matches
# any frame wins, so the specific ones come first.
_FRAMES = {
    "nio-buffers": r"sun\.nio\.ch\.Util\.getTemporaryDirectBuffer",
    "netty-pool": r"io\.netty\.buffer\.(PoolArena|AdaptivePoolingAllocator)",
    "zlib": r"java\.util\.zip\.(De|In)flater\.|Java_java_util_zip_(De|In)flater_",
    "direct-buffers": r"java\.nio\.(DirectByteBuffer\.<init>|ByteBuffer\.allocateDirect)",
    "jni-strings": r"(checked_)?jni_GetString(UTF)?Chars",
    "jni-arrays": r"(checked_)?jni_Get\w+ArrayElements",
    "rocksdb": r"org\.rocksdb\.|Java_org_rocksdb_",
    "zstd": r"com\.github\.luben\.zstd\.",
    "sqlite": r"org\.sqlite\.",
    "jna-memory": r"com\.sun\.jna\.Memory\.<init>",
    "jna-calls": r"com\.sun\.jna\.(Native\.(invoke|malloc)|Function\.invoke)",
    "foreign-segments": (
        r"jdk\.internal\.foreign\.(\w*Arena\w*|SegmentFactories|NativeMemorySegmentImpl)\."
    ),
    COMPILER_ARENAS: r"(Compile|CompileBroker|Compilation|C2Compiler)::",
}
# A cleaner or finalizer frees these once their Java object is collected.
_CLEANED = ("zlib", "direct-buffers", "jna-memory")
_CODES = tuple(_FRAMES)
_EXPRESSIONS = tuple(map(re.compile, _FRAMES.values()))
_ARENA = re.compile(r"Arena::|Chunk(Pool)?::")


def cause_of(history: History) -> str | None:
    """The code that a site's tracker gave it, or its kind's own, or what its frames suggest."""
    if history.description.cause or history.kind.remedy:
        return history.description.cause or history.kind.name
    stack = history.stack
    rules = [index for frame in stack if (index := _rule_of(frame.name)) is not None]
    if is_jvm_internal(stack):  # Such as a class that a library's call had to load.
        is_compiler = _CODES.index(COMPILER_ARENAS) in rules
        is_arena = any(_ARENA.match(frame.name) for frame in stack)
        return COMPILER_ARENAS if is_compiler and is_arena else JVM_INTERNAL
    return _CODES[min(rules)] if rules else None


def is_cleaned(cause: str | None) -> bool:
    """Whether a garbage collection can free such memory."""
    return cause in _CLEANED


@lru_cache(maxsize=1 << 16)
def _rule_of(name: str) -> int | None:
    return next((index for index, regex in enumerate(_EXPRESSIONS) if regex.match(name)), None)
