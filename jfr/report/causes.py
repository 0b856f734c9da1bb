"""The name and the usual remedy of each well-known source of native memory."""

from __future__ import annotations

from jfr.model.kinds import Kind
from jfr.model.sites import Cause
from jfr.report.units import plural_of

_WORDS = {
    "nio-buffers": (
        "NIO's temporary direct buffers",
        "Each thread keeps a direct copy of the largest heap buffer that it has read or "
        "written. Set -Djdk.nio.maxCachedBufferSize=262144, or do I/O in smaller pieces.",
    ),
    "netty-pool": (
        "Netty's buffer pool",
        "The pool keeps its chunks for reuse, and levels off if every ByteBuf is released. If "
        "it does not, find the missing release() with -Dio.netty.leakDetection.level=paranoid.",
    ),
    "zlib": (
        "zlib streams",
        "Close each GZIP, Zip, Deflater or Inflater stream with try-with-resources, and call "
        "end() on a Deflater or Inflater that you made yourself.",
    ),
    "direct-buffers": (
        "direct buffers",
        "A direct buffer is freed only when its ByteBuffer is collected. Drop the references "
        "to it or reuse it, and bound the total with -XX:MaxDirectMemorySize.",
    ),
    "jni-strings": (
        "JNI strings",
        "Pair each GetStringUTFChars with ReleaseStringUTFChars, and each GetStringChars with "
        "ReleaseStringChars, on error paths too.",
    ),
    "jni-arrays": (
        "JNI array copies",
        "Pair each Get<Type>ArrayElements with Release<Type>ArrayElements in mode 0 or "
        "JNI_ABORT; JNI_COMMIT does not free the copy.",
    ),
    "rocksdb": (
        "RocksDB handles",
        "Close every iterator, batch, snapshot and options object: no collection frees them, "
        "and a small one can pin much more (see --order-by count). Memtables and the block "
        "cache grow only to their configured sizes.",
    ),
    "zstd": ("zstd contexts", "Close every zstd stream, context and dictionary."),
    "sqlite": (
        "SQLite handles",
        "Close every Statement, ResultSet and Connection. The page cache grows only to "
        "PRAGMA cache_size.",
    ),
    "jna-memory": ("JNA memory", "Close each Memory, or it stays until it is collected."),
    "jna-calls": (
        "native calls through JNA",
        "JNA never frees what a C function returns. Declare the result as a Pointer, not a "
        "String, and pass it to the library's own free function.",
    ),
    "foreign-segments": (
        "foreign memory segments",
        "Close the Arena. The global one never frees, and an automatic one only after a "
        "collection.",
    ),
    "compiler-arenas": (
        "JIT compiler arenas",
        "This is JVM-internal memory that a compiler thread needs while it compiles, and is pooled "
        "for a few seconds after. If the spikes hurt, find the method with -XX:+PrintCompilation "
        "and exclude it with -XX:CompileCommand, or lower -XX:CICompilerCount.",
    ),
    "jvm-internal": (
        "JVM-internal memory",
        "The JVM allocated this for itself. If it keeps growing, start the JVM with "
        "-XX:NativeMemoryTracking=summary and compare two runs of jcmd PID VM.native_memory.",
    ),
    "mapped-files": (
        "mapped files",
        "Closing or deleting a file does not unmap it, and a deleted file keeps its disk space. "
        "Java unmaps a MappedByteBuffer only when it is collected: drop the references, or map "
        "into an Arena and close that. In C, call munmap.",
    ),
    "anonymous-mappings": (
        "anonymous mappings",
        "Pair each mmap with a munmap of its whole length. If this is a library's own allocator, "
        "look at what the library is asked to keep. Only the pages that were touched are resident.",
    ),
}
CAUSES = {code: Cause(name, remedy, code) for code, (name, remedy) in _WORDS.items()}


def cause_named(code: str | None, kind: Kind) -> Cause | None:
    """A kind that has a remedy is a cause itself, under its own name."""
    if code == kind.name and kind.remedy:
        return Cause(plural_of(kind.noun), kind.remedy, code)
    return CAUSES[code] if code else None
