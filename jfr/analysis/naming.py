"""Turns a recording's stack traces into the stacks that sites are told apart by."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from jfr.analysis.model import Frame, Stack, Symbolizer

if TYPE_CHECKING:
    from jfr.format import stacks as recorded

#: Marks an inlined native function in a symbolized recording. In Java it means `synthetic`.
INLINED_MODIFIER = 0x1000

# The numbers in a generated class's name differ from run to run.
_GENERATED_SUFFIX = re.compile(r"(?<=\$\$Lambda)[$/.+].*|[/.+](0x[0-9a-f]+(\.\d+)?|\d+)$")
# A C compiler's copies and parts of a function are still that function.
_CLONE_SUFFIX = re.compile(r"(\.(part|isra|constprop|cold|lto_priv|llvm|localalias)(\.\d+)?)+$")
_BUILD_ID = re.compile(r"(?:[0-9a-f]{2})+")
_ASYNC_PROFILER_HOOK = re.compile(
    r"(malloc|calloc|realloc|posix_memalign|aligned_alloc)_hook(_dummy)?(\(.*)?"
)


class StackNamer:
    """Names each distinct frame once, so that stacks share their frames."""

    def __init__(self) -> None:
        self.symbolizer: Symbolizer | None = None
        self._named: dict[recorded.Frame, Stack] = {}

    def stack(self, trace: recorded.StackTrace) -> Stack:
        frames: list[Frame] = []
        for frame in trace.frames:
            named = self._named.get(frame)
            if named is None:
                named = self._named[frame] = self._name(frame)
            frames += named
        return tuple(frames)

    def _name(self, frame: recorded.Frame) -> Stack:
        line = frame.line if frame.line > 0 else None
        if not frame.is_native:
            owner = _GENERATED_SUFFIX.sub("", frame.class_name)
            return (Frame(f"{owner}.{frame.method}" if owner else frame.method, "java", line=line),)
        if hook := _ASYNC_PROFILER_HOOK.fullmatch(frame.method):
            return (Frame(hook[1], "native"),)
        build_id = frame.loader if _BUILD_ID.fullmatch(frame.loader or "") else None
        native = Frame(
            _readable(frame.method),
            "native",
            library=frame.class_name or None,
            file=frame.source_file,
            line=line,
            build_id=build_id,
            inlined=bool(frame.modifiers & INLINED_MODIFIER),
            offset=frame.bytecode_index & 0xFFFFFFFF
            if frame.bytecode_index not in (0, -1)
            else None,
        )
        return self.symbolizer(native) if self.symbolizer else (native,)


def _readable(symbol: str) -> str:
    if not symbol.startswith(("_Z", "_R")):
        return _CLONE_SUFFIX.sub("", symbol)
    from jfr.symbols.demangle import readable_name

    return readable_name(symbol)
