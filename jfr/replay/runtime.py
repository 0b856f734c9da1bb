"""Keeps the names of the threads and classes that are live, to describe their sites."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from jfr.events.runtime import ClassCollection, ClassNames, LiveThread, ThreadStarted
from jfr.model.history import Classes, Description, Threads
from jfr.read.declared import declared_events

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts
    from jfr.replay.resource import Ledger

_Named = TypeVar("_Named", bound=ThreadStarted | LiveThread | ClassNames)

# A count, an address, or a hash such as those in the names of generated classes.
_NUMBER = re.compile(r"(0x[0-9a-f]+|(?<![a-z])[0-9a-f]{6,}(?![a-z])|\d+)")
_HIDDEN = re.compile(r"[/+]0x[0-9a-f]+$")


class _Names(Generic[_Named]):
    reserved_bytes = 0

    def __init__(self) -> None:
        self._events: dict[int, _Named] = {}
        self._count_when_pruned = 0

    def _keep(self, events: Iterable[_Named], ledger: Ledger) -> None:
        self._events.update((each.id, each) for each in events if ledger.follow(each.id))
        if len(self._events) > 2 * self._count_when_pruned:
            self._events = {key: each for key, each in self._events.items() if ledger.follow(key)}
            self._count_when_pruned = len(self._events)


class ThreadTracker(_Names[ThreadStarted | LiveThread]):
    def read(self, chunk: Chunk, facts: Facts, ledger: Ledger) -> None:
        events: Iterator[ThreadStarted | LiveThread]
        events = declared_events(chunk, ThreadStarted, LiveThread)
        self._keep(events, ledger)

    def describe(self, keys: Sequence[int]) -> Description:
        names = [self._events[key].name or "" for key in keys]
        pools = len({name.rstrip("0123456789") for name in names})
        return Description(threads=Threads(patterns((name, 1) for name in names), pools))


class ClassTracker(_Names[ClassNames]):
    def __init__(self) -> None:
        super().__init__()
        self._collected: float | None = None

    def read(self, chunk: Chunk, facts: Facts, ledger: Ledger) -> None:
        self._keep(declared_events(chunk, ClassNames), ledger)
        for collection in declared_events(chunk, ClassCollection):
            self._collected = max(self._collected or 0, facts.seconds(chunk, collection.covered))

    def describe(self, keys: Sequence[int]) -> Description:
        events = [self._events[key] for key in keys]
        loaders: Counter[str] = Counter()
        for each in events:
            loaders[_dotted(each.loaderClass)] += each.isFirst
        # A hidden class's name ends with its address, so it is never a copy.
        copies = Counter(each.name for each in events if each.isFirst and each.name)
        classes = Classes(
            names=patterns((_dotted(each.name), _count(each.weight)) for each in events),
            loaders=tuple(loaders.most_common()),
            copies=max(copies.values(), default=0),
            collected=self._collected,
        )
        return Description(classes=classes)


def patterns(names: Iterable[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
    """Adds up the counts of the names that differ only in their numbers."""
    counts: Counter[tuple[str, ...]] = Counter()
    alike: defaultdict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for name, count in names:
        pieces = _NUMBER.split(name)
        counts[words := tuple(pieces[::2])] += count
        alike[words].append(pieces)
    return tuple((_pattern(alike[words]), count) for words, count in counts.most_common())


def _pattern(names: Sequence[Sequence[str]]) -> str:
    return "".join(each[0] if len(set(each)) == 1 else "*" for each in zip(*names, strict=True))


def _dotted(name: str | None) -> str:
    return _HIDDEN.sub("", name or "").replace("/", ".")


def _count(weight: float) -> int:
    return round(weight) if 1 <= weight < 2**32 else 1
