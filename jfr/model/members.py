"""The stacks of a bundle as columns of numbers: all that a flame graph needs of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from jfr.model.frames import Stack

if TYPE_CHECKING:
    from numpy.typing import NDArray


class RecordedStacks(NamedTuple):
    """All stacks of a recording, which its bundles share."""

    frames: Sequence[Stack]
    """What each recorded frame stands for: itself, after any that were inlined into it."""
    numbers: NDArray[Any]
    """Of the frames of each stack in turn, innermost first."""
    edges: NDArray[Any]
    """Where each stack begins in `numbers`, and where the last one ends."""


class Counted(NamedTuple):
    """What the view counts of some stacks, in each step of time that has any."""

    stacks: NDArray[Any]
    """Their positions, which never fall."""
    steps: NDArray[Any]
    bytes: NDArray[Any]


class Members(NamedTuple):
    recorded: RecordedStacks
    codes: NDArray[Any]
    """For each, twice the number of its stack, plus 1 if that is truncated."""
    counted: Counted
    """It adds up to the bundle's bytes exactly."""

    def stacks(self) -> Iterator[tuple[list[int], bool]]:
        """The numbers of each one's frames, and whether it is truncated."""
        _, numbers, edges = self.recorded
        stacks = self.codes >> 1
        bounds = edges[stacks].tolist(), edges[stacks + 1].tolist(), (self.codes & 1).tolist()
        for begin, end, is_truncated in zip(*bounds, strict=True):
            yield numbers[begin:end].tolist(), bool(is_truncated)

    def bytes(self) -> list[int]:
        import numpy as np

        sums = np.zeros(len(self.codes), np.int64)
        np.add.at(sums, self.counted.stacks, self.counted.bytes)
        return list(sums.tolist())
