"""Reads back a recording that this package made."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import jfr
from recorder.agent.status import Status

if TYPE_CHECKING:
    from jfr.model.query import Query
    from jfr.model.report import Report, ViewName


def read_report(
    path: Path, view: ViewName, query: Query, on_damage: Callable[[Warning], None] = lambda _: None
) -> Report:
    from jfr.api.views import analyze

    with jfr.open(path, on_damage=on_damage) as recording:
        return analyze([recording], view, query)


def find_file(status: Status, pid: int) -> Path | None:
    """Where a recording can be read from here. Its name is the agent's own, or its starter's."""
    name = status.file or ""
    inside = f"/proc/{pid}/{'root' if os.path.isabs(name) else 'cwd'}/{name}"
    paths = (Path(name), Path(inside))
    return next((p for p in paths if os.path.isfile(p) and _recording_id(p) == status.id), None)


def _recording_id(path: Path) -> str | None:
    try:
        with jfr.open(path, on_damage=lambda _: None) as recording:
            return next((str(each.id) for each in recording.events("profiler.Recording")), None)
    except jfr.JfrError:
        return None
