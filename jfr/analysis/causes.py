"""Well-known sources of native memory, and their usual remedies."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from jfr.analysis.frames import is_jvm_internal
from jfr.analysis.model import Cause, Stack


@dataclass(frozen=True)
class _Rule:
    frame: str
    """A regular expression for the start of a frame's name."""
    cause: Cause
    cleaned: bool = False
    """Whether a cleaner or finalizer frees the memory once its Java object is collected."""


COMPILER_ARENAS = Cause(
    "JIT compiler arenas",
    "This is JVM-internal memory that a compiler thread needs while it compiles, and is pooled "
    "for a few seconds after. If the spikes hurt, find the method with -XX:+PrintCompilation and "
    "exclude it with -XX:CompileCommand, or lower -XX:CICompilerCount.",
)
JVM_INTERNAL = Cause(
    "JVM-internal memory",
    "The JVM allocated this for itself. If it keeps growing, start the JVM with "
    "-XX:NativeMemoryTracking=summary and compare two runs of jcmd PID VM.native_memory.",
)

# The first rule that matches any frame wins, so the specific ones come first.
_RULES = (
    _Rule(
        r"sun\.nio\.ch\.Util\.getTemporaryDirectBuffer",
        Cause(
            "NIO's temporary direct buffers",
            "Each thread keeps a direct copy of the largest heap buffer that it has read or "
            "written. Set -Djdk.nio.maxCachedBufferSize=262144, or do I/O in smaller pieces.",
        ),
    ),
    _Rule(
        r"io\.netty\.buffer\.(PoolArena|AdaptivePoolingAllocator)",
        Cause(
            "Netty's buffer pool",
            "The pool keeps its chunks for reuse, and levels off if every ByteBuf is released. If "
            "it does not, find the missing release() with -Dio.netty.leakDetection.level=paranoid.",
        ),
    ),
    _Rule(
        r"java\.util\.zip\.(De|In)flater\.|Java_java_util_zip_(De|In)flater_",
        Cause(
            "zlib streams",
            "Close each GZIP, Zip, Deflater or Inflater stream with try-with-resources, and call "
            "end() on a Deflater or Inflater that you made yourself.",
        ),
        cleaned=True,
    ),
    _Rule(
        r"java\.nio\.(DirectByteBuffer\.<init>|ByteBuffer\.allocateDirect)",
        Cause(
            "direct buffers",
            "A direct buffer is freed only when its ByteBuffer is collected. Drop the references "
            "to it or reuse it, and bound the total with -XX:MaxDirectMemorySize.",
        ),
        cleaned=True,
    ),
    _Rule(
        r"(checked_)?jni_GetString(UTF)?Chars",
        Cause(
            "JNI strings",
            "Pair each GetStringUTFChars with ReleaseStringUTFChars, and each GetStringChars with "
            "ReleaseStringChars, on error paths too.",
        ),
    ),
    _Rule(
        r"(checked_)?jni_Get\w+ArrayElements",
        Cause(
            "JNI array copies",
            "Pair each Get<Type>ArrayElements with Release<Type>ArrayElements in mode 0 or "
            "JNI_ABORT; JNI_COMMIT does not free the copy.",
        ),
    ),
    _Rule(
        r"org\.rocksdb\.|Java_org_rocksdb_",
        Cause(
            "RocksDB handles",
            "Close every iterator, batch, snapshot and options object: no collection frees them, "
            "and a small one can pin much more (see --order-by count). Memtables and the block "
            "cache grow only to their configured sizes.",
        ),
    ),
    _Rule(
        r"com\.github\.luben\.zstd\.",
        Cause("zstd contexts", "Close every zstd stream, context and dictionary."),
    ),
    _Rule(
        r"org\.sqlite\.",
        Cause(
            "SQLite handles",
            "Close every Statement, ResultSet and Connection. The page cache grows only to "
            "PRAGMA cache_size.",
        ),
    ),
    _Rule(
        r"com\.sun\.jna\.Memory\.<init>",
        Cause("JNA memory", "Close each Memory, or it stays until it is collected."),
        cleaned=True,
    ),
    _Rule(
        r"com\.sun\.jna\.(Native\.(invoke|malloc)|Function\.invoke)",
        Cause(
            "native calls through JNA",
            "JNA never frees what a C function returns. Declare the result as a Pointer, not a "
            "String, and pass it to the library's own free function.",
        ),
    ),
    _Rule(
        r"jdk\.internal\.foreign\.(\w*Arena\w*|SegmentFactories|NativeMemorySegmentImpl)\.",
        Cause(
            "foreign memory segments",
            "Close the Arena. The global one never frees, and an automatic one only after a "
            "collection.",
        ),
    ),
    _Rule(r"(Compile|CompileBroker|Compilation|C2Compiler)::", COMPILER_ARENAS),
)
_EXPRESSIONS = tuple(re.compile(rule.frame) for rule in _RULES)
_ARENA = re.compile(r"Arena::|Chunk(Pool)?::")


def known_cause(stack: Stack) -> Cause | None:
    if is_jvm_internal(stack):  # Such as a class that a library's call had to load.
        is_compiler = any(_RULES[index].cause is COMPILER_ARENAS for index in _rules_of(stack))
        is_arena = any(_ARENA.match(frame.name) for frame in stack)
        return COMPILER_ARENAS if is_compiler and is_arena else JVM_INTERNAL
    first = min(_rules_of(stack), default=None)
    return None if first is None else _RULES[first].cause


def is_cleaned(cause: Cause | None) -> bool:
    """Whether a garbage collection can free such memory."""
    return any(rule.cleaned and rule.cause is cause for rule in _RULES)


def _rules_of(stack: Stack) -> list[int]:
    return [index for frame in stack if (index := _rule_of(frame.name)) is not None]


@lru_cache(maxsize=1 << 16)
def _rule_of(name: str) -> int | None:
    return next((index for index, regex in enumerate(_EXPRESSIONS) if regex.match(name)), None)
