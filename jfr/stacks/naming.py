"""Turns a recording's stack traces into the stacks that sites are told apart by."""

from __future__ import annotations

import re

from jfr.format.stacks import INLINED_MODIFIER, Frame, StackTrace
from jfr.model.frames import NamedFrame, Stack, Symbolizer
from jfr.stacks.native_names import readable_name

# The numbers in a generated class's name differ from run to run.
_GENERATED_SUFFIX = re.compile(r"(?<=\$\$Lambda)[$/.+].*|[/.+](0x[0-9a-f]+(\.\d+)?|\d+)$")
# A C compiler's copies and parts of a function are still that function.
_CLONE_SUFFIX = re.compile(r"(\.(part|isra|constprop|cold|lto_priv|llvm|localalias)(\.\d+)?)+$")
_BUILD_ID = re.compile(r"(?:[0-9a-f]{2})+")
_ASYNC_PROFILER_HOOK = re.compile(
    r"(malloc|calloc|realloc|posix_memalign|aligned_alloc)_hook(_dummy)?(\(.*)?"
)

# What a recorded frame becomes, and a number that is the same where that is equal.
_Named = tuple[int, Stack]


class StackNamer:
    """Names each distinct frame once. Equal stacks are one object, so `id` can stand for them."""

    def __init__(self) -> None:
        self.symbolizer: Symbolizer | None = None
        self._named: dict[Frame, _Named] = {}
        self._numbers: dict[Stack, int] = {}
        self._stacks: dict[tuple[int, ...], Stack] = {}
        # Hashing a frame is slow, and a chunk makes each of its frames only once.
        self._by_id: dict[int, _Named] = {}
        self._kept: list[Frame] = []

    def stack(self, trace: StackTrace) -> Stack:
        known = self._by_id.get
        named = [known(id(frame)) or self._look_up(frame) for frame in trace.frames]
        numbers = tuple([number for number, _ in named])
        if numbers not in self._stacks:
            self._stacks[numbers] = tuple([frame for _, frames in named for frame in frames])
        return self._stacks[numbers]

    def leave_chunk(self) -> None:
        self._by_id, self._kept = {}, []

    def _look_up(self, frame: Frame) -> _Named:
        named = self._named.get(frame)
        if named is None:
            frames = self._name(frame)
            named = self._numbers.setdefault(frames, len(self._numbers)), frames
        self._named[frame] = self._by_id[id(frame)] = named
        self._kept.append(frame)
        return named

    def _name(self, frame: Frame) -> Stack:
        line = frame.line if frame.line > 0 else None
        if not frame.is_native:
            owner = _GENERATED_SUFFIX.sub("", frame.class_name)
            return (
                NamedFrame(f"{owner}.{frame.method}" if owner else frame.method, "java", line=line),
            )
        if hook := _ASYNC_PROFILER_HOOK.fullmatch(frame.method):
            return (NamedFrame(hook[1], "native"),)
        build_id = frame.loader if _BUILD_ID.fullmatch(frame.loader or "") else None
        native = NamedFrame(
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
    is_mangled = symbol.startswith(("_Z", "_R"))
    return readable_name(symbol) if is_mangled else _CLONE_SUFFIX.sub("", symbol)
