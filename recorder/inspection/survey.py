"""What the agent says of the process's memory. native/agent/inspection/survey.h has the format."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from recorder.agent.channel import Channel

_WRITABLE, _SHARED, _FILE = 2, 4, 8
_OF_MALLOC = ("heap", "arena", "block")


class Area(NamedTuple):
    owner: str
    start: int
    end: int
    flags: int

    @property
    def is_malloc(self) -> bool:
        return self.owner in _OF_MALLOC

    @property
    def is_ownerless(self) -> bool:
        """Anonymous, and neither the JVM's nor glibc's."""
        return self.owner in ("none", "mapping")

    @property
    def is_file(self) -> bool:
        return bool(self.flags & _FILE)

    @property
    def is_shared(self) -> bool:
        return bool(self.flags & _SHARED)

    @property
    def is_writable(self) -> bool:
        return bool(self.flags & _WRITABLE)


@dataclass
class Survey:
    areas: list[Area] = field(default_factory=list)
    main_arena: tuple[int, int] = (0, 0)
    fast_bins: list[tuple[int, int]] = field(default_factory=list)
    """The first chunk of each, and the size of its chunks."""
    cache_key: int | None = None
    """None unless the allocator is glibc's, with a layout that the agent knows."""
    size_classes: dict[int, int] = field(default_factory=dict)
    samples: dict[int, int] = field(default_factory=dict)

    @property
    def has_blocks(self) -> bool:
        return self.cache_key is not None

    @property
    def malloc_ranges(self) -> list[tuple[int, int]]:
        """Other allocators' memory bears no mark, so any that has no owner may be theirs."""
        return [
            (each.start, each.end)
            for each in self.areas
            if (each.is_malloc if self.has_blocks else each.is_ownerless)
        ]


def take_survey(channel: Channel) -> Survey:
    with open(os.memfd_create("survey"), "r+", encoding="ascii") as file:
        channel.request("survey", file.fileno())
        lines = [line.split() for line in file]
    survey = Survey()
    for word, *numbers in lines:
        first, second, third = (int(each, 16) for each in numbers)
        if word == "main-arena":
            survey.main_arena = first, second
        elif word == "fast":
            survey.fast_bins.append((first, second))
        elif word == "cache-key":
            survey.cache_key = first
        elif word == "size-class":
            survey.size_classes[first] = second
        elif word == "sample":
            survey.samples[first] = second
        else:
            survey.areas.append(Area(word, first, second, third))
    return survey
