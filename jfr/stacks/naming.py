"""Turns a recording's stack traces into the stacks that sites are told apart by."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from jfr.format.stacks import INLINED_MODIFIER, Frame, StackTrace
from jfr.model.frames import NamedFrame, Stack, Symbolizer
from jfr.read.stack_table import FrameName, StackTable
from jfr.stacks.native_names import readable_name

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

# The numbers in a generated class's name differ from run to run.
_GENERATED_SUFFIX = re.compile(r"(?<=\$\$Lambda)[$/.+].*|[/.+](0x[0-9a-f]+(\.\d+)?|\d+)$")
# A C compiler's copies and parts of a function are still that function.
_CLONE_SUFFIX = re.compile(r"(\.(part|isra|constprop|cold|lto_priv|llvm|localalias)(\.\d+)?)+$")
_BUILD_ID = re.compile(r"(?:[0-9a-f]{2})+")
_ASYNC_PROFILER_HOOK = re.compile(
    r"(malloc|calloc|realloc|posix_memalign|aligned_alloc)_hook(_dummy)?(\(.*)?"
)


class StackNamer:
    """Names each distinct frame once, and a stack only when it is asked for.

    Equal stacks are one object, so `id` can stand for them.
    """

    def __init__(self) -> None:
        self.symbolizer: Symbolizer | None = None
        self.table = StackTable()
        self.referred_to: set[int] = set()
        """The numbers of the stacks that `stack` has given."""
        self._names: dict[Frame, FrameName] = {}
        self.frames: list[Stack] = []
        """What each recorded frame has become, by its number. Some stand for inlined ones too."""
        self._kins: dict[Stack, int] = {}
        self._stacks: dict[int, Stack] = {}

    @property
    def kins(self) -> list[Stack]:
        return list(self._kins)

    def stack(self, trace: StackTrace) -> Stack:
        number = self.table.add(list(map(self._look_up, trace.frames)))
        self.referred_to.add(number)
        return self.stack_at(number)

    def read(self, chunk: Chunk, key: int) -> int:
        """Twice the number of a chunk's stack, plus 1 if it is truncated."""
        return self.table.read(chunk, key, self._look_up)

    def read_many(self, chunk: Chunk, keys: Sequence[int]) -> list[int]:
        return self.table.read_many(chunk, keys, self._look_up)

    def stack_at(self, number: int) -> Stack:
        stack = self._stacks.get(number)
        if stack is None:
            named = map(self.frames.__getitem__, self.table.frames(number))
            stack = self._stacks[number] = tuple(chain.from_iterable(named))
        return stack

    def leave_chunk(self) -> None:
        self.table.leave_chunk()

    def _look_up(self, frame: Frame) -> FrameName:
        name = self._names.get(frame)
        if name is None:
            frames = self._name(frame)
            kin = self._kins.setdefault(frames, len(self._kins))
            name = self._names[frame] = len(self.frames), kin
            self.frames.append(frames)
        return name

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
