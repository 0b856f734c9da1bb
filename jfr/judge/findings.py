"""Finds what a part's growth or size means, and which site stands behind it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from jfr.judge import thresholds
from jfr.judge.resident import has_huge_pages, is_code_cache
from jfr.model.judgements import PartJudgement, PartReason
from jfr.stacks.frames import is_jvm_internal

if TYPE_CHECKING:
    from jfr.events.process import ResidentParts
    from jfr.model.memory import Folder, Part
    from jfr.model.sites import Site

_PLAIN_REASONS: dict[str, PartReason] = {
    "java_heap": "java-heap",
    "jvm": "jvm",
    "malloc_retained": "retention",
    "agent": "recorder",
}


class Evidence(NamedTuple):
    """What a recording offers toward a finding."""

    first: ResidentParts
    last: ResidentParts
    first_threads: int
    last_threads: int
    sees_malloc: bool
    sites: tuple[Site, ...] | None
    """None without recorded frees."""
    folders: tuple[Folder, ...]
    malloc_before_recording: int | None
    records_mappings: bool


def judge_part(part: Part, evidence: Evidence) -> PartJudgement:
    site = _leading_site(part, evidence)
    match part.name:
        case "thread_stacks":
            return _thread_stacks(part, site, evidence)
        case "jvm" if is_code_cache(evidence.first, evidence.last):
            return PartJudgement(part, "code-cache")
        case "malloc_in_use":
            return _malloc_in_use(part, site, evidence)
        case "mappings":
            leaks = site is not None and site.verdict == "growing"
            return PartJudgement(part, "mapping-leak" if leaks else "mappings", site)
        case "files":
            return _files(part, site, evidence)
        case "unexplained":
            return PartJudgement(part, _why_unexplained(evidence), site)
    return PartJudgement(part, _PLAIN_REASONS[part.name], site)


def is_confirmed_leak(part: Part, evidence: Evidence) -> bool:
    """Whether the program's own growing sites, or new threads, account for the part's growth."""
    new_stacks = evidence.last.stackCount - evidence.first.stackCount
    if part.name == "thread_stacks" and new_stacks > thresholds.SPARE_STACKS:
        return part.growing
    rate = sum(
        site.bytes_per_second or 0
        for site in evidence.sites or ()
        if site.verdict == "growing" and site.part == part.name and not is_jvm_internal(site.stack)
    )
    return part.growing and rate * thresholds.AGREEMENT >= part.bytes_per_second


def _leading_site(part: Part, evidence: Evidence) -> Site | None:
    sites = [site for site in evidence.sites or () if site.part == part.name]
    growing = [site for site in sites if site.verdict == "growing"]
    largest = max(sites, key=lambda site: site.bytes, default=None)
    if largest and not any(site.bytes >= largest.bytes / 10 for site in growing):
        return largest
    return max(growing, key=lambda site: site.bytes_per_second or 0, default=None)


def _thread_stacks(part: Part, site: Site | None, evidence: Evidence) -> PartJudgement:
    ended = evidence.last.stackCount - evidence.last_threads
    are_unjoined = ended > max(
        thresholds.SPARE_STACKS, evidence.last_threads - evidence.first_threads
    )
    reason: PartReason = "unjoined-threads" if are_unjoined else "threads"
    if evidence.last.stackCount - evidence.first.stackCount <= thresholds.SPARE_STACKS:
        if has_huge_pages(evidence.last):
            reason = "huge-pages"
        elif part.bytes > evidence.last.stackCount * thresholds.DEEP_STACK_BYTES:
            reason = "deep-stacks"
    return PartJudgement(
        part, reason, site, ended_threads=ended if ended > thresholds.SPARE_STACKS else 0
    )


def _malloc_in_use(part: Part, site: Site | None, evidence: Evidence) -> PartJudgement:
    if site and site.bytes < (part.bytes - part.history[0]) / 20:
        site = None
    if site and is_jvm_internal(site.stack):
        return PartJudgement(part, "malloc-by-jvm", site)
    if site and site.verdict == "growing":
        return PartJudgement(part, "malloc-leak", site)
    if evidence.sites is None:
        return PartJudgement(part, "malloc-without-frees")
    if (evidence.malloc_before_recording or 0) > part.bytes / 2:
        site = site if site and site.bytes > part.bytes / 10 else None
        return PartJudgement(part, "malloc-before-recording", site)
    return PartJudgement(part, "malloc", site)


def _files(part: Part, site: Site | None, evidence: Evidence) -> PartJudgement:
    folders = tuple(
        folder
        for folder in evidence.folders
        if folder.resident_bytes > part.bytes / 4 or folder.count > evidence.last.mappingCount / 3
    )
    is_cache = evidence.last.reclaimable > part.bytes / 2
    return PartJudgement(part, "page-cache" if is_cache else "files", site, folders)


def _why_unexplained(evidence: Evidence) -> PartReason:
    if not evidence.sees_malloc:
        return "no-allocator-totals"
    return "unseen-mappings" if evidence.records_mappings else "mappings-not-recorded"
