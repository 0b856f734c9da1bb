"""The process that a recording is of."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Library:
    name: str
    path: str
    build_id: str | None = None
    base_address: int = 0


@dataclass(frozen=True, slots=True)
class JavaCode:
    """Where a JVM's code came from, as far as the recording says."""

    main_jar: str | None = None
    main_class: str | None = None
    """From that jar's manifest."""
    sources: tuple[tuple[str, str], ...] = ()
    """A package with its last dot, or a class without a package. Then the path of its URL."""


@dataclass(frozen=True, slots=True)
class RecordedProcess:
    """The process that a recording is of. What its producer did not write is None."""

    recording_id: str | None = None
    host: str | None = None
    pid: int | None = None
    command: str | None = None
    start: float | None = None
    """When the recording began, in seconds since the epoch."""
    interval: int | None = None
    """The mean bytes between samples that was asked for; 0 when every allocation is recorded.

    Under `nativemem=auto`, the highest that the agent chose.
    """
    labels: tuple[tuple[str, str], ...] = ()
    libraries: tuple[Library, ...] = field(default=(), repr=False)
    records_frees: bool = True
    identity: Hashable = field(default=None, repr=False)
    """Equal for all the recordings of one process."""
    java_command: str | None = field(default=None, repr=False)
    """The main class or jar, and its arguments."""
    java_code: JavaCode = field(default=JavaCode(), repr=False)
    file: str | None = field(default=None, compare=False, repr=False)
    """The first that was read of it."""

    @property
    def name(self) -> str:
        pid = "unknown pid" if self.pid is None else f"pid {self.pid}"
        return f"{pid} on {self.host}" if self.host else pid
