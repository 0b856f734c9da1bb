"""How a kind of resource is declared. `kinds.py` has the declarations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from jfr.model.kinds import Kind

if TYPE_CHECKING:
    from jfr.model.history import Description
    from jfr.read.chunk import Chunk
    from jfr.replay.facts import Facts


@dataclass(frozen=True, kw_only=True)
class Resource(Kind):
    """A kind, and the events that its sites are made from.

    Each event begins with `startTime`, and may have `eventThread`. One that takes also has
    `stackTrace`, and a float `weight` if it is sampled. One that carries over is like one that
    takes, with the `allocationTime` besides.
    """

    taken: tuple[str, ...] = ()
    """The names of event types."""
    given_back: tuple[str, ...] = ()
    carried: tuple[str, ...] = ()
    """At the start of a rotated file, these list all that is live."""
    inherited: tuple[str, ...] = ()
    """These say how much of what was just taken predates the recording."""
    peaks: tuple[str, ...] = ()
    """These mark a new highest total."""
    key: str = "address"
    """The field that tells the live ones apart, which is never 0. Each kind has its own keys."""
    others_key: str | None = None
    """The same, in the events of another producer."""
    size: str = "size"
    tracker: Callable[[], Tracker] | None = None
    """For events that need more than this table can say, or to describe the sites."""
    tracked: tuple[str, ...] = ()
    """The tracker starts at the first chunk that has one of these events."""

    @property
    def event_names(self) -> tuple[str, ...]:
        return *self.taken, *self.given_back, *self.carried, *self.inherited, *self.peaks


class Tracker(Protocol):
    """Follows one kind through the chunks of one recording, in Python."""

    @property
    def reserved_bytes(self) -> int:
        """Address space that it holds, and that is no memory."""

    def read(self, chunk: Chunk, facts: Facts, ledger: Ledger) -> None: ...

    def describe(self, keys: Sequence[int]) -> Description:
        """Say more about the site whose live blocks came through the ledger as `keys`."""


class Ledger(Protocol):
    """Takes one kind's blocks in time order.

    `key` is any non-zero number that no other live block has, such as its address. Times are
    ticks, and `stack` and `thread` are pool keys, of this chunk or of an earlier one.
    """

    def allocate(
        self, key: int, ticks: int, size: int, stack: int, thread: int, weight: float = 1
    ) -> None: ...

    def free(self, key: int, ticks: int, thread: int) -> None:
        """End a block. A key that is not live is ignored."""

    def keep(
        self, key: int, ticks: int, size: int, stack: int, thread: int, born: int, weight: float = 1
    ) -> None:
        """Add a block that is no new allocation: one carried over, or the rest of a split one."""

    def forget(self, key: int, ticks: int) -> None:
        """Take a block out without counting a free, before `keep` puts it or its parts back."""

    def follow(self, key: int) -> bool:
        """Have a block described that the kind's own events took. False once it has ended."""
