"""A stack as lines of text, with the frames that say little folded away."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from click import style

from jfr.format.text import printable
from jfr.model.frames import NamedFrame, Stack
from jfr.model.sites import Site
from jfr.report.units import plural
from jfr.stacks.frames import (
    allocating_frame,
    is_boilerplate,
    is_unnamed,
    label,
    native_top,
    place_of,
)

_CONTEXT_FRAMES = 6
"""How many frames to show on each side of the user's own."""


def stack_lines(site: Site, *, fold: bool) -> Iterator[str]:
    stack = site.stack
    own = place_of(site)
    own_index = stack.index(own) if own else 0
    shown = _telling(stack, own_index, site.library_frame) if fold else set(range(len(stack)))
    for is_shown, run in groupby(range(len(stack)), shown.__contains__):
        indexes = list(run)
        if is_shown or len(indexes) == 1:  # A line that says "1 frame" saves nothing.
            yield from (_line(stack[index], index == own_index, not fold) for index in indexes)
        else:
            yield style(f"  ... {plural(len(indexes), 'frame')}", dim=True)
    if site.truncated or not stack:
        yield style("  (the stack is cut short here)" if stack else "  (no stack)", dim=True)


def _telling(stack: Stack, own_index: int, library_frame: NamedFrame | None) -> set[int]:
    allocating = allocating_frame(stack)
    if allocating is None:
        return set()
    plain = [
        index
        for index, frame in enumerate(stack)
        if not is_boilerplate(frame) and not is_unnamed(frame)
    ]
    inner = [index for index in plain if index < own_index]
    outer = [index for index in plain if index > own_index]
    half, boundary = _CONTEXT_FRAMES // 2, len(native_top(stack))
    return {
        *(0, stack.index(allocating), own_index, stack.index(library_frame or allocating)),
        *(index for index in inner if abs(index - boundary + 0.5) < 2),  # JNI function and caller
        *inner[:half],
        *inner[-half:],
        *outer[:_CONTEXT_FRAMES],
    }


def _line(frame: NamedFrame, is_own: bool, in_full: bool) -> str:
    name = printable(label(frame, in_full=in_full))
    text = style(f"> {name}", bold=True) if is_own else f"  {name}"
    if frame.library and not name.startswith(frame.library):
        text += style(f"  {printable(frame.library)}", dim=True)
    return text + (style(" (inlined)", dim=True) if frame.inlined else "")
