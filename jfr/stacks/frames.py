"""Which frames of a stack tell the story: the allocating function and its callers."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import Generic, TypeVar

from jfr.model.frames import NamedFrame, Stack
from jfr.model.sites import Site
from jfr.stacks.libraries import built_in
from jfr.stacks.native_names import without_templates

_Value = TypeVar("_Value")

#: The method of the frame that stands for the handler which last received a pooled buffer.
RECEIVED = "<received>"
_WRAPPER = re.compile(
    r"(_*(libc|GI|je|tc|mi)_+)*"
    r"(x?(m|c|re|v|pv)allocx?|rallocx|reallocarray|(posix_)?memalign|aligned_alloc|strn?dup"
    r"|mmap(64)?|mremap)"
    r"|operator new.*|os::(malloc|realloc|strdup.*)|(A|Rea)llocateHeap|CHeapObj.*::operator new.*"
    r"|zcalloc|(__gnu_cxx::|std::_*)(new_)?allocator(_traits)?<.*|__(rust|rdl)_(re)?alloc(_zeroed)?"
)
_JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala.")
_RUNTIME_LIBRARY = re.compile(
    r"(ld-|lib(c|m|dl|pthread|stdc\+\+|c\+\+|gcc_s|z|jvm|java|jli|zip|nio|net|jimage"
    r"|jemalloc|tcmalloc\w*|mimalloc)[.-])"
)
# Templates of the C++ and Rust standard libraries are compiled into their user.
_STANDARD = re.compile(r"<?(std|__gnu_cxx|core|alloc|hashbrown)::")
_PLUMBING = re.compile(
    r"java\.lang\.(invoke\.|reflect\.|Thread\.run|VirtualThread)|(jdk\.internal|sun)\.reflect\."
    r"|jdk\.internal\.(vm\.Continuation|foreign\.abi\.)|.*\$\$Lambda\b"
    r"|java\.util\.concurrent\.(ThreadPoolExecutor|FutureTask|Executors|ForkJoin)"
    r"|(_*clone3?|start_thread|thread_start|_start|__libc_start_\w+|thread_native_entry"
    r"|java_start|Thread::call_run|JavaThread::(run|thread_main_inner)|call_stub)$|JavaCalls::"
)


class PerFrame(Generic[_Value]):
    """A function's values for the frames of many stacks, which share their frames' objects."""

    def __init__(self, function: Callable[[NamedFrame], _Value]) -> None:
        self._function = function
        self._values: dict[int, _Value] = {}
        self._kept: list[NamedFrame] = []
        """So that no other frame gets the `id` of one."""

    def __call__(self, stack: Stack) -> list[_Value]:
        try:
            return list(map(self._values.__getitem__, map(id, stack)))
        except KeyError:
            for frame in stack:
                if id(frame) not in self._values:
                    self._values[id(frame)] = self._function(frame)
                    self._kept.append(frame)
            return self(stack)


def label(frame: NamedFrame, *, with_line: bool = True, in_full: bool = False) -> str:
    """The frame's name, with its line if that is known. Long template arguments are left out."""
    if is_unnamed(frame) and frame.library:
        return f"{frame.library}+{frame.name}"
    name = frame.name if in_full or frame.kind == "java" else without_templates(frame.name)
    if frame.line is None or not with_line:
        return name
    if frame.file:
        return f"{name} ({frame.file.rpartition('/')[2]}:{frame.line})"
    return f"{name}:{frame.line}"


def is_boilerplate(frame: NamedFrame) -> bool:
    """Whether the frame only passes a call on: a thread's start, reflection, malloc's wrappers."""
    return is_wrapper(frame.name) or _is_plumbing(frame.name)


def is_jdk(frame: NamedFrame) -> bool:
    return frame.kind == "java" and frame.name.startswith(_JDK_PACKAGES)


def allocating_frame(stack: Stack) -> NamedFrame | None:
    """The function that asked for the memory: the first that does not just wrap the allocator.

    One without a symbol gives way to its nearest caller in the same library that has one.
    """
    first = next((i for i, frame in enumerate(stack) if not is_wrapper(frame.name)), None)
    if first is None:
        return stack[-1] if stack else None
    same_library = takewhile(lambda frame: frame.library == stack[first].library, stack[first:])
    return next((frame for frame in same_library if not is_unnamed(frame)), stack[first])


def own_frame(stack: Stack) -> NamedFrame | None:
    """The nearest frame outside the JDK, the C runtime and the bindings, or the next best.

    This needs only the stack. `OwnCode` knows the process, and gives a site its `place`.
    """
    nearest, least = None, math.inf
    for frame in stack:
        if (distance := foreignness(frame)) < least:
            nearest, least = frame, distance
            if not least:
                break
    return nearest


def place_of(site: Site) -> NamedFrame | None:
    """Its `place`. One that was not made by an analysis has only its stack to go by."""
    return site.place or own_frame(site.stack)


def native_top(stack: Stack) -> Stack:
    """The native frames above the first Java frame."""
    return tuple(takewhile(lambda frame: frame.kind == "native", stack))


def is_jvm_internal(stack: Stack) -> bool:
    """Whether the JVM allocated for itself, and not for JNI or Unsafe on a caller's behalf."""
    caller = allocating_frame(stack)
    return (
        caller is not None
        and not caller.name.startswith(("JVM_DefineClass", "JVM_LookupDefineClass"))
        and (caller.library or "").startswith("libjvm.")
        and not any(_FOR_CALLER.match(frame.name) for frame in native_top(stack))
    )


def is_called_by_address(stack: Stack) -> bool:
    """Whether Java called native code through a library that keeps the address of free."""
    return any(frame.name.startswith(_FOREIGN_CALLS) for frame in stack)


def traits(frame: NamedFrame) -> tuple[bool, bool]:
    """What the two functions above look for, beyond the top of a stack."""
    return bool(_FOR_CALLER.match(frame.name)), frame.name.startswith(_FOREIGN_CALLS)


_FOREIGN_CALLS = (
    "com.sun.jna.",
    "com.kenai.jffi.",
    "org.lwjgl.",
    "jdk.internal.foreign.abi.",
    "ffi_call",
)
_FOR_CALLER = re.compile(
    r"Unsafe_(Re)?[Aa]llocateMemory|(checked_)?jni_(Get\w+(Chars|Elements|Critical)|New\w*Ref)"
)


def is_unnamed(frame: NamedFrame) -> bool:
    """A function without a symbol is called after its address in the library."""
    return frame.name.startswith("0x")


@lru_cache(maxsize=1 << 16)
def is_wrapper(name: str) -> bool:
    return _WRAPPER.fullmatch(name) is not None


@lru_cache(maxsize=1 << 16)
def _is_plumbing(name: str) -> bool:
    return _PLUMBING.match(name) is not None


@lru_cache(maxsize=1 << 16)
def foreignness(frame: NamedFrame) -> float:
    if is_boilerplate(frame):
        return 7
    if frame.kind == "native":
        is_runtime = _RUNTIME_LIBRARY.match(frame.library or "") or _STANDARD.match(frame.name)
        return (6 if is_runtime else 3) + is_unnamed(frame) / 2
    if is_jdk(frame):
        return 5 if frame.line is None else 4
    if frame.name.startswith(built_in().bindings):
        return 2
    return 1 if frame.line is None else 0
