"""Reads what `recorder top` shows from the newest file of a running recording."""

from dataclasses import dataclass
from pathlib import Path

from jfr.analysis.model import Site
from jfr.analysis.views import leaks
from jfr.errors import JfrError
from jfr.memory.explain import explain
from jfr.memory.model import MemoryReport
from jfr.read.recording import Recording

# Each file stands alone, so rotation keeps a reading quick however long the view stays open.
OPTIONS = "rotate=4m,keep=1"


@dataclass(frozen=True)
class Reading:
    memory: MemoryReport | None = None
    sites: tuple[Site, ...] = ()
    problem: str | None = None
    """Why there is nothing to show, which for the first moments of a file is normal."""


def read(path: Path) -> Reading:
    try:
        with Recording(path, on_damage=lambda _: None) as recording:
            try:
                report = leaks(recording)
            except JfrError as error:
                return Reading(explain(recording), problem=str(error))
            return Reading(explain(recording, report), report.sites)
    except JfrError as error:
        return Reading(problem=str(error))


def recording_id(path: Path) -> str | None:
    try:
        with Recording(path, on_damage=lambda _: None) as recording:
            return next((str(each.id) for each in recording.events("profiler.Recording")), None)
    except JfrError:
        return None
