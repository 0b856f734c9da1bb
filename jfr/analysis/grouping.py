"""Chooses the stacks that a query asks for, and puts them into its groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

from jfr.analysis.estimate import Estimate
from jfr.analysis.frames import allocating_frame, label, own_frame
from jfr.analysis.history import History, add_histories
from jfr.analysis.model import Note
from jfr.analysis.patterns import Patterns
from jfr.analysis.query import Query

_NO_STACK = "(no stack)"


@dataclass(frozen=True)
class Groups:
    members: list[tuple[str | None, History]]
    """Each group's name, which is None when grouping by stack, and its history."""
    suppressed: Estimate
    notes: tuple[Note, ...]


def group(histories: Iterable[History], query: Query) -> Groups:
    include, exclude, suppress = map(Patterns, (query.include, query.exclude, query.suppress))
    name_of = _NAMES[query.group_by]
    suppressed = Estimate()
    groups: defaultdict[tuple[str | None, Hashable], list[History]] = defaultdict(list)
    for history in histories:
        stack = history.stack
        is_included, is_excluded = include.match(stack) or not include, exclude.match(stack)
        if is_excluded or not is_included:
            continue
        if suppress.match(stack):
            suppressed += history.counted
            continue
        name = name_of(history)
        groups[name, (history.kind, id(stack) if name is None else None)].append(history)
    notes = tuple(
        Note("unused-pattern", f"No frame matches the pattern {pattern!r}.")
        for pattern in (*include.unused, *exclude.unused)
    )
    members = [(name, add_histories(each)) for (name, _), each in groups.items()]
    return Groups(members, suppressed, notes)


def _caller(history: History) -> str:
    frame = allocating_frame(history.stack)
    return label(frame, with_line=False, in_full=True) if frame else _NO_STACK


def _code(history: History) -> str:
    frame = own_frame(history.stack)
    return label(frame) if frame else _NO_STACK


def _library(history: History) -> str:
    frame = allocating_frame(history.stack)
    return (frame.library or "(unknown library)") if frame else _NO_STACK


_NAMES: dict[str, Callable[[History], str | None]] = {
    "stack": lambda _history: None,
    "caller": _caller,
    "code": _code,
    "library": _library,
    "thread": lambda history: history.thread,
}
