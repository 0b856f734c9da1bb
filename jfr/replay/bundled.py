"""Tells the blocks of other allocators from those that the process's allocator counts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from jfr.replay.kinds import MALLOC

if TYPE_CHECKING:
    from jfr.model.history import History

_UNCOUNTED = replace(MALLOC, is_in_allocator_totals=False)


def told_apart(histories: Iterable[History], is_patched: Mapping[str, bool]) -> list[History]:
    """A stack's top frame is in the library of the allocator that was called."""
    return [
        each._replace(kind=_UNCOUNTED)
        if each.stack and is_patched.get(each.stack[0].library or "")
        else each
        for each in histories
    ]
