"""Checks each file, and puts together the files that are about the same process."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from jfr.errors import JfrError
from jfr.fleet.files import Location, opened
from jfr.model.report import Skipped
from jfr.replay.identity import process_identity, recording_event

#: The files that must be read together.
Job = tuple[Location, ...]


class Checked(NamedTuple):
    """`subjects` names the recordings and processes that the file has a part of."""

    location: Location
    subjects: frozenset[Hashable]


def check_files(locations: Sequence[Location]) -> list[Checked | Skipped]:
    return [_check(location) for location in locations]


def _check(location: Location) -> Checked | Skipped:
    subjects: set[Hashable] = set()
    try:
        with opened(location) as recording:
            for chunk in recording.chunks():
                chunk.counts()
                chunk.pools.names()
                if ours := recording_event(chunk):
                    subjects |= {ours.id, process_identity(ours)}
                elif not subjects:  # another producer's, known again only as a copy
                    subjects.add(chunk.clock.start_nanos)
    except (JfrError, OSError) as error:
        return skipped(location, error)
    # A file that is cut may lack the frees of its blocks, and would show them as leaks.
    for damage in recording.warnings:
        if not damage.unflushed:
            return Skipped(location.name, f"at offset {damage.offset}: {damage.problem}")
    return Checked(location, frozenset(subjects))


def skipped(location: Location, error: Exception) -> Skipped:
    reason = str(getattr(error, "strerror", None) or error)
    for lead in (f"cannot read {location.name}: ", f"nothing can be read from {location.name}: "):
        reason = reason.removeprefix(lead)
    return Skipped(location.name, reason.replace(f"{location.name} ", "it ", 1))


def into_jobs(files: Iterable[Checked]) -> list[Job]:
    """Files that share a subject, also by way of a third, are one job."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(subject: Hashable) -> Hashable:
        while (above := leaders.setdefault(subject, subject)) != subject:
            leaders[subject] = leaders[above]
            subject = above
        return subject

    files = list(files)
    for file in files:
        first, *others = map(leader, file.subjects)
        leaders.update(dict.fromkeys(others, first))
    jobs: dict[Hashable, list[Location]] = {}
    for file in files:
        jobs.setdefault(leader(next(iter(file.subjects))), []).append(file.location)
    return [tuple(job) for job in jobs.values()]
