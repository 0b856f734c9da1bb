"""Says what each part's growth or size means, and what to do about it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from jfr.analysis import units
from jfr.analysis.frames import is_boilerplate, is_jvm_internal, label, own_frame
from jfr.analysis.model import Site
from jfr.memory.evidence import SPARE_STACKS, Evidence, leading_site
from jfr.memory.model import Finding, Folder, Part
from jfr.memory.tracker import ANONYMOUS_MAPPINGS, MAPPED_FILES, count_against_limit

_MOST_FRAMES = 8


def explain_part(part: Part, evidence: Evidence) -> Finding:
    return _EXPLAINERS[part.name](part, evidence)


def _change(part: Part) -> str:
    gained = part.bytes - part.history[0]
    if part.growing:
        return f"{units.size(part.bytes)}, growing by {units.rate(part.bytes_per_second)}"
    if gained > part.bytes / 10:
        return f"{units.size(part.bytes)}, up by {units.size(gained)} while recording"
    return units.size(part.bytes)


def _with_site(finding: Finding, site: Site | None) -> Finding:
    if site is None:
        return finding
    own = own_frame(site.stack)
    blocks = units.plural(site.count, "block" if site.kind == "malloc" else "mapping")
    where = f"{label(own) if own else 'A site without a stack'} holds {units.size(site.bytes)}"
    shown = [frame for frame in site.stack if not is_boilerplate(frame) or frame is site.stack[0]]
    length = max(_MOST_FRAMES, shown.index(own) + 1 if own in shown else 0)
    said = (f"{where} in {blocks} ({site.verdict}).", *site.details)
    return replace(
        finding,
        evidence=(*said, *(each for each in finding.evidence if each not in said)),
        remedy=site.cause.remedy if site.cause else finding.remedy,
        stack=tuple(label(frame) for frame in shown[:length]),
    )


def _java_heap(part: Part, evidence: Evidence) -> Finding:
    limit = evidence.last.javaHeapLimit
    return Finding(
        part.name,
        f"The Java heap: {_change(part)}.",
        (f"It stops at its maximum, {units.size(limit)}.",) if limit else (),
        "This part is no native leak: heap pages become resident as the JVM first uses them. Lower "
        "-Xmx to bound it. If objects pile up, look with jcmd PID GC.class_histogram.",
    )


def _jvm(part: Part, evidence: Evidence) -> Finding:
    before, after = evidence.first.loadedClasses, evidence.last.loadedClasses
    classes = f"Loaded classes went from {before:,} to {after:,}."
    return Finding(
        part.name,
        f"The JVM's own memory: {_change(part)}.",
        ("This is metaspace, compiled code and the collector's tables.",)
        + ((classes,) if after else ()),
        "If classes pile up, find the class loaders that stay reachable with jcmd PID "
        "VM.classloader_stats, and set -XX:MaxMetaspaceSize. -XX:NativeMemoryTracking=summary "
        "splits this part further.",
    )


def _thread_stacks(part: Part, evidence: Evidence) -> Finding:
    said = [f"Threads went from {evidence.first_threads:,} to {evidence.last_threads:,}."]
    remedy = (
        "Find who starts the threads with jcmd PID Thread.print: often an executor that is never "
        "shut down. A smaller -Xss helps only where stacks are deep."
    )
    ended = evidence.last.stackCount - evidence.last_threads
    if ended > SPARE_STACKS:
        said.append(f"{ended:,} stacks belong to threads that have ended.")
    if ended > max(SPARE_STACKS, evidence.last_threads - evidence.first_threads):
        remedy = "A native thread keeps its stack until it is joined: join or detach each one."
    return Finding(part.name, f"Thread stacks: {_change(part)}.", tuple(said), remedy)


def _malloc_in_use(part: Part, evidence: Evidence) -> Finding:
    site = leading_site(part, evidence)
    if site and site.bytes < (part.bytes - part.history[0]) / 20:
        site = None
    name = "Blocks from malloc"
    remedy = "jfr-read --leaks lists the sites, with a verdict for each."
    if site and is_jvm_internal(site.stack):
        name = "Blocks from malloc, led by the JVM's own"
    elif site and site.verdict == "growing":
        name, remedy = "A malloc leak", f"Free what this site allocates. {remedy}"
    elif evidence.sites is None:
        remedy = "Record again without nofree to see which sites hold it."
    elif (evidence.malloc_before_recording or 0) > part.bytes / 2:
        site = site if site and site.bytes > part.bytes / 10 else None
        remedy = "Most of it is older than the recording. Record from the start: recorder run."
    return _with_site(Finding(part.name, f"{name}: {_change(part)}.", (), remedy), site)


def _malloc_retained(part: Part, evidence: Evidence) -> Finding:
    if "jemalloc" in evidence.allocator:
        remedy = (
            "Let it return pages sooner: MALLOC_CONF=background_thread:true,dirty_decay_ms:1000."
        )
    elif "tcmalloc" in evidence.allocator:
        remedy = "Let it return pages sooner: TCMALLOC_RELEASE_RATE=10."
    else:
        remedy = (
            "Trim it with jcmd PID System.trim_native_heap or -XX:TrimNativeHeapInterval=60000 on "
            "a current JDK, or by calling malloc_trim(0). Start with MALLOC_ARENA_MAX=2, or "
            "preload jemalloc, to keep it low."
        )
    held = evidence.last.mallocInUse + part.bytes
    return Finding(
        part.name,
        f"Allocator retention, not a leak: {_change(part)}.",
        (
            f"malloc has {units.size(held)} resident, and {units.size(held - part.bytes)} of it "
            "is in use. The rest was freed, but not given back to the kernel.",
        ),
        remedy,
    )


def _mapping_count(evidence: Evidence) -> Iterator[str]:
    if evidence.last.mappingLimit:
        yield count_against_limit(evidence.last.mappingCount, evidence.last.mappingLimit)


def _mappings(part: Part, evidence: Evidence) -> Finding:
    site = leading_site(part, evidence)
    name = "A mapping leak" if site and site.verdict == "growing" else "Anonymous mappings"
    said = tuple(_mapping_count(evidence))
    return _with_site(
        Finding(part.name, f"{name}: {_change(part)}.", said, ANONYMOUS_MAPPINGS.remedy), site
    )


def _files(part: Part, evidence: Evidence) -> Finding:
    said = [
        describe_folder(folder)
        for folder in evidence.folders
        if folder.resident_bytes > part.bytes / 4 or folder.count > evidence.last.mappingCount / 3
    ]
    said += _mapping_count(evidence)
    if evidence.last.reclaimable > part.bytes / 2:
        said.append("Most of these pages are cache, which the kernel drops when memory is short.")
    finding = Finding(
        part.name, f"Mapped files: {_change(part)}.", tuple(said), MAPPED_FILES.remedy
    )
    site = leading_site(part, evidence)
    return _with_site(finding, site and replace(site, details=site.details[:1]))


def describe_folder(folder: Folder) -> str:
    deleted = f", {folder.deleted_count:,} of them of deleted files" if folder.deleted_count else ""
    return (
        f"{folder.path or 'Many folders'}: {units.plural(folder.count, 'mapping')}{deleted}, "
        f"{units.size(folder.resident_bytes)} resident of {units.size(folder.bytes)}, such as "
        f"{folder.example}."
    )


def _agent(part: Part, _: Evidence) -> Finding:
    return Finding(
        part.name,
        f"The recorder itself: {_change(part)}.",
        (),
        "This is bounded, and is given back when the recording ends. A larger nativemem interval "
        "needs less.",
    )


def _unexplained(part: Part, evidence: Evidence) -> Finding:
    if not evidence.sees_malloc:
        why = f"The allocator in {evidence.allocator} gave no totals, so its memory is here."
        remedy = "jfr-read --leaks still shows what was allocated while recording."
    elif not evidence.records_mappings:
        why = "Mappings were not recorded, so the program's anonymous ones are here."
        remedy = "Record again without nommap."
    else:
        why = "These pages were mapped before the recording, or by a direct system call."
        remedy = "Record from the start, with recorder run, to see who maps them."
    return Finding(part.name, f"Memory without a known owner: {_change(part)}.", (why,), remedy)


_EXPLAINERS: dict[str, Callable[[Part, Evidence], Finding]] = {
    "java_heap": _java_heap,
    "jvm": _jvm,
    "thread_stacks": _thread_stacks,
    "malloc_in_use": _malloc_in_use,
    "malloc_retained": _malloc_retained,
    "mappings": _mappings,
    "files": _files,
    "agent": _agent,
    "unexplained": _unexplained,
}
