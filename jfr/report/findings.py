"""Says what each part's growth or size means, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from jfr.model.memory import Finding, Folder, Part
from jfr.report import units
from jfr.report.causes import CAUSES
from jfr.report.conclusion import untouched_label
from jfr.report.sites import count_against_limit
from jfr.stacks.frames import is_boilerplate, label, place_of

if TYPE_CHECKING:
    from jfr.model.judgements import PartJudgement, PartReason
    from jfr.model.observed import Snapshots
    from jfr.model.sites import Site

_MOST_FRAMES = 8

_MALLOC, _OWNERLESS = "Blocks from malloc", "Memory without a known owner"
_SEE_LEAKS = "jfr-read --leaks lists the sites, with a verdict for each."
# The subject of each finding, and its remedy.
_WORDS: dict[PartReason, tuple[str, str]] = {
    "java-heap": (
        "The Java heap",
        "This part is no native leak: heap pages become resident as the JVM first uses them. Lower "
        "-Xmx to bound it. If objects pile up, look with jcmd PID GC.class_histogram.",
    ),
    "jvm": (
        "The JVM's own memory",
        "If classes pile up, find the class loaders that stay reachable with jcmd PID "
        "VM.classloader_stats, and set -XX:MaxMetaspaceSize. -XX:NativeMemoryTracking=summary "
        "splits this part further.",
    ),
    "threads": (
        "Thread stacks",
        "Find who starts the threads with jcmd PID Thread.print: often an executor that is never "
        "shut down. A smaller -Xss helps only where stacks are deep.",
    ),
    "deep-stacks": (
        "Deep thread stacks",
        "A stack stays resident as deep as it has ever been, until its thread ends. Find the deep "
        "recursion or the large local arrays. A smaller -Xss bounds each stack.",
    ),
    "huge-pages": (
        "Thread stacks that huge pages keep resident",
        "Use an -Xss of under 2m, or set transparent huge pages to madvise. A current JDK avoids "
        "them by itself, unless -XX:-THPStackMitigation or -XX:+AlwaysPreTouchStacks is set.",
    ),
    "code-cache": (
        "The code cache",
        "-XX:ReservedCodeCacheSize bounds it, and jcmd PID Compiler.codecache shows its parts. If "
        "it keeps filling, look for classes or scripts that are generated again and again.",
    ),
    "unjoined-threads": (
        "Thread stacks",
        "A native thread keeps its stack until it is joined: join or detach each one.",
    ),
    "malloc": (_MALLOC, _SEE_LEAKS),
    "malloc-leak": ("A malloc leak", f"Free what this site allocates. {_SEE_LEAKS}"),
    "malloc-by-jvm": (f"{_MALLOC}, led by the JVM's own", _SEE_LEAKS),
    "malloc-without-frees": (_MALLOC, "Record again without nofree to see which sites hold it."),
    "malloc-before-recording": (
        _MALLOC,
        "Most of it is older than the recording. To see who holds it, run recorder inspect.",
    ),
    "retention": (
        "Allocator retention, not a leak",
        "Trim it with jcmd PID System.trim_native_heap or -XX:TrimNativeHeapInterval=60000 on "
        "a current JDK, or by calling malloc_trim(0). Start with MALLOC_ARENA_MAX=2, or "
        "preload jemalloc, to keep it low.",
    ),
    "mappings": ("Anonymous mappings", CAUSES["anonymous-mappings"].remedy),
    "mapping-leak": ("A mapping leak", CAUSES["anonymous-mappings"].remedy),
    "files": ("Mapped files", CAUSES["mapped-files"].remedy),
    "page-cache": ("Mapped files", CAUSES["mapped-files"].remedy),
    "recorder": (
        "The recorder itself",
        "This is bounded, and is given back when the recording ends. A larger nativemem interval "
        "needs less.",
    ),
    "no-allocator-totals": (
        _OWNERLESS,
        "jfr-read --leaks still shows what was allocated while recording.",
    ),
    "mappings-not-recorded": (_OWNERLESS, "Record again without nommap."),
    "unseen-mappings": (
        _OWNERLESS,
        "recorder inspect lists them. To see who maps them, record from the start with recorder "
        "run.",
    ),
}
# The remedy for retention, where the allocator is not glibc's.
_RETURN_SOONER = {
    "jemalloc": "MALLOC_CONF=background_thread:true,dirty_decay_ms:1000",
    "tcmalloc": "TCMALLOC_RELEASE_RATE=10",
}


def finding_of(judged: PartJudgement, snapshots: Snapshots) -> Finding:
    part, site = judged.part, judged.site
    evidence, remedy = advice_on(judged.reason, snapshots)
    summary = f"{_WORDS[judged.reason][0]}: {_change(part)}."
    evidence = (*map(describe_folder, judged.folders), *evidence)
    if judged.ended_threads:
        evidence += (f"{judged.ended_threads:,} stacks belong to threads that have ended.",)
    finding = Finding(part.name, summary, evidence, remedy, (), judged.reason)
    if site is None:
        return finding
    # The finding speaks of the folders itself.
    return _with_site(
        finding, replace(site, details=site.details[:1]) if part.name == "files" else site
    )


class Advice(NamedTuple):
    evidence: tuple[str, ...]
    remedy: str


def advice_on(reason: PartReason, snapshots: Snapshots) -> Advice:
    remedy = _WORDS[reason][1]
    settings = [
        each for name, each in _RETURN_SOONER.items() if name in (snapshots.allocator or "")
    ]
    if reason == "retention" and settings:
        remedy = f"Let it return pages sooner: {settings[0]}."
    return Advice(tuple(_evidence(reason, snapshots)), remedy)


def _evidence(reason: PartReason, snapshots: Snapshots) -> Iterator[str]:
    first, last = snapshots.parts[0][1], snapshots.parts[-1][1]
    match reason:
        case "java-heap" if last.javaHeapLimit:
            yield f"It stops at its maximum, {units.size(last.javaHeapLimit)}."
        case "jvm":
            yield "This is metaspace, compiled code and the collector's tables."
            if last.loadedClasses:
                yield f"Loaded classes went from {first.loadedClasses:,} to {last.loadedClasses:,}."
        case "code-cache":
            used, most = map(units.size, (last.codeCache, last.codeCacheLimit))
            yield f"It has {used} of its limit of {most}."
        case "deep-stacks" | "huge-pages":
            each = units.size(last.threadStacks / max(last.stackCount, 1))
            yield f"Each of {units.plural(last.stackCount, 'stack')} has about {each} resident."
            if reason == "huge-pages":
                yield f"About {units.size(last.unusedStacks)} of that holds only zeros."
        case "threads" | "unjoined-threads":
            counts = [counters.threads for _, counters in snapshots.counters] or [0]
            yield f"Threads went from {counts[0]:,} to {counts[-1]:,}."
        case "retention":
            held, used = map(units.size, (last.mallocInUse + last.mallocRetained, last.mallocInUse))
            yield (
                f"malloc has {held} resident, and {used} of it is in use. The rest was freed, but "
                "not given back to the kernel."
            )
        case "mappings" | "mapping-leak" | "files" | "page-cache":
            if last.mappingLimit:
                yield count_against_limit(last.mappingCount, last.mappingLimit)
            if reason == "page-cache":
                yield "Most of these pages are cache, which the kernel drops when memory is short."
        case "no-allocator-totals":
            allocator = snapshots.allocator or "use"
            yield f"The allocator in {allocator} gave no totals, so its memory is here."
        case "mappings-not-recorded":
            yield "Mappings were not recorded, so the program's anonymous ones are here."
        case "unseen-mappings":
            yield "These pages were mapped before the recording, or by a direct system call."


def _change(part: Part) -> str:
    gained = part.bytes - part.history[0]
    if part.growing:
        return f"{units.size(part.bytes)}, growing by {units.rate(part.bytes_per_second)}"
    if gained > part.bytes / 10:
        return f"{units.size(part.bytes)}, up by {units.size(gained)} while recording"
    return units.size(part.bytes)


def _with_site(finding: Finding, site: Site) -> Finding:
    own = place_of(site)
    blocks = units.plural(site.count, site.noun)
    where = f"{label(own) if own else 'A site without a stack'} holds {units.size(site.bytes)}"
    shown = [frame for frame in site.stack if not is_boilerplate(frame) or frame is site.stack[0]]
    length = max(_MOST_FRAMES, shown.index(own) + 1 if own in shown else 0)
    said = (
        f"{where} in {blocks} ({site.verdict}). {untouched_label(site)}".rstrip(),
        *site.details,
    )
    return replace(
        finding,
        evidence=(*said, *(each for each in finding.evidence if each not in said)),
        remedy=(site.cause and site.cause.remedy) or finding.remedy,
        stack=tuple(label(frame) for frame in shown[:length]),
    )


def describe_folder(folder: Folder) -> str:
    deleted = f", {folder.deleted_count:,} of them of deleted files" if folder.deleted_count else ""
    return (
        f"{folder.path or 'Many folders'}: {units.plural(folder.count, 'mapping')}{deleted}, "
        f"{units.size(folder.resident_bytes)} resident of {units.size(folder.bytes)}, such as "
        f"{folder.example}."
    )
