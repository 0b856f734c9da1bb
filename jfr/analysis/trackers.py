"""How memory that does not come from malloc becomes sites with timelines and verdicts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from jfr.analysis.model import Cause, Note, SiteKind
    from jfr.read.chunk import Chunk


class Ledger(Protocol):
    """Takes exactly known blocks in time order.

    `key` is any non-zero number that no other live block has, such as its address. Times are
    ticks, and `stack` and `thread` are pool keys, of this chunk or of an earlier one.
    """

    def allocate(self, key: int, ticks: int, size: int, stack: int, thread: int) -> None: ...

    def free(self, key: int, ticks: int, thread: int) -> None:
        """End a block. A key that is not live is ignored."""

    def keep(self, key: int, ticks: int, size: int, stack: int, thread: int, born: int) -> None:
        """Add a block that is no new allocation: one carried over, or the rest of a split one."""

    def forget(self, key: int, ticks: int) -> None:
        """Take a block out without counting a free, before `keep` puts it or its parts back."""


@dataclass(frozen=True, slots=True)
class Description:
    details: tuple[str, ...] = ()
    cause: Cause | None = None


class Tracker(Protocol):
    """Follows one kind of memory through the chunks of one recording."""

    @property
    def kind(self) -> SiteKind: ...

    def read(self, chunk: Chunk, ledger: Ledger) -> None: ...

    def describe(self, keys: Sequence[int]) -> Description:
        """Say more about the site whose live blocks are `keys`."""

    def notes(self) -> Sequence[Note]: ...


def new_trackers() -> list[Tracker]:
    """A fresh tracker for each kind of memory besides malloc's."""
    from jfr.memory.tracker import MappingTracker

    return [MappingTracker()]
