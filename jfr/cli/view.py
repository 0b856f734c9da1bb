"""What a module of this package provides to add a view, and what the view is then given.

A module may define `VIEWS`, a sequence of View, and `OPTIONS`, a sequence of click.Option.
Every module is imported at each start, so it imports the rest inside its functions.
"""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from jfr.cli.terminal import say
from jfr.progress import Progress

if TYPE_CHECKING:
    from jfr.read.recording import Recording


@dataclass(frozen=True)
class Request:
    """A command line. `options` has every option by its click name, and `given` those typed."""

    files: tuple[str, ...]
    view: str
    options: Mapping[str, Any]
    given: frozenset[str]
    progress: Progress

    @property
    def json(self) -> bool:
        return bool(self.options["json"])

    def open(self, file: str) -> Recording:
        """Open a file, a folder or `-`, with warnings and progress on standard error."""
        from jfr.read.recording import Recording

        return Recording(
            sys.stdin.buffer if file == "-" else file,
            name="standard input" if file == "-" else None,
            on_damage=lambda warning: say(f"warning: {warning}"),
            on_progress=self.progress.update,
        )

    def recordings(self) -> list[Recording]:
        from jfr.read.recording import gathered

        return gathered(map(self.open, self._paths()))

    def _paths(self) -> Iterator[str]:
        """A glob that the shell left alone is expanded."""
        for file in self.files:
            matched = [] if os.path.lexists(file) else sorted(glob.glob(file, recursive=True))
            yield from matched or [file]


@dataclass(frozen=True)
class View:
    """One thing that `jfr-read` can do, chosen by `option`. `run` may return an exit status.

    `accepts` names the options that apply, by their click names. Any other is wrong usage.
    """

    option: click.Option
    run: Callable[[Request], int | None]
    accepts: Collection[str] = ("json",)
    many_files: bool = True
