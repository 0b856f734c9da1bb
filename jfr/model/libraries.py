"""What is known of Java libraries. `jfr/stacks/libraries.yaml` has the built-in part."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class KnownCause:
    """A source of native memory that can be told by its frames."""

    code: str
    name: str
    frames: tuple[str, ...] = ()
    """Patterns for the start of a frame's name."""
    advice: str = ""
    """True of any site that has this cause."""
    remedy: str = ""
    """True only of a site whose memory piles up."""
    held_by: tuple[str, ...] = ()
    """The codes of the handles that keep such memory alive."""
    bounded: bool = False
    """Whether it stops at a configured size, unless handles hold it."""
    pool: bool = False
    """Whether these are a pool's chunks, so that their stacks say nothing of who keeps them."""
    partly_held: bool = False
    """Whether handles hold only a little of it each, so that its growth is no sign of them."""


@dataclass(frozen=True, eq=False)
class KnownLibraries:
    """What `jfr.read_libraries` returns, for the `libraries` option of `jfr.leaks`."""

    packages: tuple[str, ...] = ()
    """Not the user's code. Each ends with a dot."""
    bindings: tuple[str, ...] = ()
    """The same, of libraries that only wrap native code."""
    causes: tuple[KnownCause, ...] = ()
    """The first that matches any frame of a stack is its cause."""
