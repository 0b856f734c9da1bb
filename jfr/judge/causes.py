"""Knows the well-known sources of native memory by their frames."""

from __future__ import annotations

import re

from jfr.model.frames import Stack
from jfr.model.history import History
from jfr.model.libraries import KnownLibraries
from jfr.stacks.frames import is_jvm_internal, native_top
from jfr.stacks.libraries import built_in, cause_matcher

COMPILER_ARENAS = "compiler-arenas"
JVM_INTERNAL = "jvm-internal"
MONITORS = "monitors"
#: The JVM sweeps these tables after a collection.
SWEPT_TABLES = ("interned-strings", "symbols")
#: Native code fills these, so they have nothing to do with warm-up.
JNI_REFERENCES = ("jni-global-references", "jni-local-references")

# A cleaner or finalizer frees these once their Java object is collected.
_CLEANED = ("zlib", "direct-buffers", "jna-memory")
_ARENA = re.compile(r"Arena::|Chunk(Pool)?::")


def cause_of(history: History, known: KnownLibraries | None = None) -> str | None:
    """The code that a site's tracker gave it, or its kind's own, or what its frames suggest."""
    if history.description.cause or history.kind.remedy:
        return history.description.cause or history.kind.name
    known, stack = known or built_in(), history.stack
    rule_of = cause_matcher(known)
    rules = {rule_of(frame.name) for frame in stack}
    codes = [known.causes[rule].code for rule in sorted(rule for rule in rules if rule is not None)]
    # The JVM has such references too, as for each thread. Only those of JNI calls count.
    codes = [code for code in codes if code not in JNI_REFERENCES or _is_jni_call(stack)]
    if references := [code for code in codes if code in JNI_REFERENCES]:
        return references[0]
    if is_jvm_internal(stack):  # Such as a class that a library's call had to load.
        if any(_ARENA.match(frame.name) for frame in stack) and COMPILER_ARENAS in codes:
            return COMPILER_ARENAS
        return next((code for code in codes if code in (MONITORS, *SWEPT_TABLES)), JVM_INTERNAL)
    return codes[0] if codes else None


def _is_jni_call(stack: Stack) -> bool:
    return any(frame.name.startswith(("jni_", "checked_jni_")) for frame in native_top(stack))


def is_jvms_own(cause: str | None) -> bool:
    return cause in (JVM_INTERNAL, COMPILER_ARENAS, MONITORS, *SWEPT_TABLES)


def is_cleaned(cause: str | None) -> bool:
    """Whether a garbage collection can free such memory."""
    return cause in _CLEANED


def is_temporary(cause: str | None) -> bool:
    """Whether a library drops it at once, so that the next collection surely frees it."""
    return cause == "jna-arguments"


def has_own_limit(cause: str | None) -> bool:
    """Whether the JVM starts a collection when there is too much of it."""
    return cause == "direct-buffers"
