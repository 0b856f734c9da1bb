"""What a recording offers toward a finding, and which of its sites stand behind a part."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from jfr.analysis.frames import is_jvm_internal
from jfr.analysis.model import Site
from jfr.memory.model import Folder, Part
from jfr.memory.tracker import MAPPED_FILES

#: libc keeps about this many stacks for reuse, and the JVM starts as many threads on demand.
SPARE_STACKS = 16


@dataclass(frozen=True)
class Evidence:
    """`first` and `last` are profiler.ResidentParts. `sites` is None without recorded frees."""

    first: Any
    last: Any
    first_threads: int
    last_threads: int
    totals: Any | None
    sees_malloc: bool
    allocator: str
    sites: tuple[Site, ...] | None
    folders: tuple[Folder, ...]
    malloc_before_recording: int | None
    records_mappings: bool


def leading_site(part: Part, evidence: Evidence) -> Site | None:
    sites = [site for site in evidence.sites or () if _part_of(site) == part.name]
    growing = [site for site in sites if site.verdict == "growing"]
    largest = max(sites, key=lambda site: site.bytes, default=None)
    if largest and not any(site.bytes >= largest.bytes / 10 for site in growing):
        return largest
    return max(growing, key=lambda site: site.bytes_per_second or 0, default=None)


def is_confirmed_leak(part: Part, evidence: Evidence) -> bool:
    """Whether the program's own growing sites, or new threads, account for the part's growth."""
    if part.name == "thread_stacks":
        return part.growing and evidence.last.stackCount > evidence.first.stackCount + SPARE_STACKS
    rate = sum(
        site.bytes_per_second or 0
        for site in evidence.sites or ()
        if site.verdict == "growing"
        and _part_of(site) == part.name
        and not is_jvm_internal(site.stack)
    )
    return part.growing and rate >= part.bytes_per_second / 3


def _part_of(site: Site) -> str:
    if site.kind == "malloc":
        return "malloc_in_use"
    return "files" if site.cause is MAPPED_FILES else "mappings"
