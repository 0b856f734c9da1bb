"""Tells in bulk which stacks take the same route from the user's line to the allocator.

Such stacks differ only in callers that no place, cause or filter depends on.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jfr.stacks.frames import foreignness, is_unnamed, is_wrapper, traits
from jfr.stacks.libraries import built_in, cause_matcher
from jfr.stacks.patterns import Patterns

if TYPE_CHECKING:
    from jfr.model.frames import NamedFrame, Stack
    from jfr.model.query import Query
    from jfr.stacks.naming import StackNamer
    from jfr.stacks.ownership import OwnCode

_FRAMES_AT_ONCE = 1 << 18
_POSITION_BITS = 32


def route_keys(namer: StackNamer, code: OwnCode, query: Query) -> Any:
    """For each stack of the table, a hash of its route."""
    kins, ends = namer.table.arrays(of_kins=True)
    named = namer.kins
    scorers: list[Callable[[NamedFrame], float]] = [
        code.distance,
        foreignness,
        lambda frame: is_wrapper(frame.name) or is_unnamed(frame),
        lambda frame: frame.kind == "native",
    ]
    scores = [
        np.array([round(2 * min(map(score, each), default=99)) for each in named], np.int64)
        << _POSITION_BITS
        for score in scorers
    ]
    marks = list(_mark_bits(named, query))
    hashes = _mixed(np.arange(1, len(named) + 1, dtype=np.uint64))
    begins = np.concatenate([[0], ends[:-1]])
    keys = np.zeros(len(ends), np.uint64)
    filled = np.flatnonzero(ends > begins)
    blocks = np.flatnonzero(np.diff(ends[filled] // _FRAMES_AT_ONCE)) + 1
    for stacks in filter(len, np.split(filled, blocks)):
        first, lengths = begins[stacks[0]], ends[stacks] - begins[stacks]
        frames, starts = kins[first : ends[stacks[-1]]].astype(np.intp), begins[stacks] - first
        position = np.arange(len(frames)) - np.repeat(starts, lengths)
        # The route goes as far as the first frame with the least score, whichever the score.
        firsts = [np.minimum.reduceat(each[frames] | position, starts) for each in scores]
        last = np.max(np.array(firsts) & ((1 << _POSITION_BITS) - 1), axis=0)
        terms = _mixed(hashes[frames] + position.astype(np.uint64))
        key = np.add.reduceat(terms * (position <= np.repeat(last, lengths)), starts)
        for bits in marks:
            key = _mixed(key) + np.bitwise_or.reduceat(bits[frames], starts)
        keys[stacks] = key
    return keys


def _mark_bits(named: Sequence[Stack], query: Query) -> Iterator[Any]:
    """A bit for each thing that a frame can mean, wherever in a stack it stands."""
    rules = [cause_matcher(each) for each in {built_in(), query.libraries or built_in()}]
    patterns = [Patterns([each]) for each in (*query.include, *query.exclude, *query.suppress)]
    numbers: dict[Hashable, int] = {}

    def mark(frames: Stack) -> int:
        causes = [rule(frame.name) for frame in frames for rule in rules]
        meanings = *causes, *map(traits, frames), *(each.match(frames) for each in patterns)
        return numbers.setdefault(meanings, len(numbers))

    marks = np.array(list(map(mark, named)), np.uint64)
    for word in range((len(numbers) + 63) // 64):
        yield np.where(marks // 64 == word, np.uint64(1) << marks % np.uint64(64), np.uint64(0))


def _mixed(values: Any) -> Any:
    values = values * np.uint64(0x9E3779B97F4A7C15)
    return (values ^ values >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
