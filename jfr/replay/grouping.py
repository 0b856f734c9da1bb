"""Chooses the stacks that a query asks for, and puts them into its groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from jfr.model.estimate import Estimate
from jfr.model.history import History, add_histories
from jfr.model.observed import Group
from jfr.model.query import Query
from jfr.stacks.frames import allocating_frame, label, own_frame
from jfr.stacks.patterns import Patterns

_NO_STACK = "(no stack)"


class Grouped(NamedTuple):
    groups: list[Group]
    suppressed: Estimate
    unused_patterns: tuple[str, ...]


def group(histories: Iterable[History], query: Query) -> Grouped:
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
        groups[name, (history.kind.name, id(stack) if name is None else None)].append(history)
    members = [Group(name, add_histories(each)) for (name, _), each in groups.items()]
    return Grouped(members, suppressed, (*include.unused, *exclude.unused))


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
