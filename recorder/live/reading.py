"""Reads what `recorder top` shows from a running recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jfr
from jfr.report.notes import no_frees_sentence

# Rotation bounds the disk that is used, however long the view stays open.
OPTIONS = "rotate=4m,keep=1"


@dataclass(frozen=True)
class Reading:
    memory: jfr.ResidentMemory | None = None
    sites: tuple[jfr.Site, ...] = ()
    problem: str | None = None
    """Why there are no sites to show."""


class LiveReader:
    """Each reading takes from the file only what was flushed since the one before."""

    def __init__(self, path: Path, own: Sequence[str] = ()) -> None:
        self._name = str(path)
        self._follower = jfr.Follower(path, on_damage=lambda _: None)
        self._analysis = jfr.Analysis("memory", own=own)

    def read(self) -> Reading:
        try:
            for chunk in self._follower.poll():
                self._analysis.feed(chunk)
            report = self._analysis.report()
        except jfr.JfrError as error:
            return Reading(problem=str(error))
        problem = None if report.records_frees else no_frees_sentence(self._name)
        return Reading(report.memory, report.sites, problem)

    def close(self) -> None:
        self._follower.close()
