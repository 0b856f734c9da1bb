"""Chooses the stacks that a query asks for, and adds up the rows of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from jfr.model.estimate import Estimate
from jfr.model.history import History, add_histories
from jfr.model.observed import Group
from jfr.model.query import Query
from jfr.stacks.patterns import Patterns


class Grouped(NamedTuple):
    groups: list[Group]
    suppressed: Estimate
    unused_patterns: tuple[str, ...]


def group(histories: Iterable[History], query: Query) -> Grouped:
    include, exclude, suppress = map(Patterns, (query.include, query.exclude, query.suppress))
    suppressed = Estimate()
    groups: defaultdict[tuple[str, int], list[History]] = defaultdict(list)
    for history in histories:
        stack = history.stack
        is_included, is_excluded = include.match(stack) or not include, exclude.match(stack)
        if is_excluded or not is_included:
            continue
        if suppress.match(stack):
            suppressed += history.counted
            continue
        groups[history.kind.name, id(stack)].append(history)
    by_thread = query.group_by == "thread"
    members = [
        Group(None, add_histories(each), tuple(each) if by_thread else ())
        for each in groups.values()
    ]
    return Grouped(members, suppressed, (*include.unused, *exclude.unused))
