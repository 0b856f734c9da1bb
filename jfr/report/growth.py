"""Puts one cause of growth into words: what it is, the evidence, and what to do."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jfr.model.answer import GrowthFinding
from jfr.model.memory import PART_LABELS
from jfr.report.beyond import buffer_totals, container_evidence, heap_evidence
from jfr.report.conclusion import is_partly_untouched, place, stack_count
from jfr.report.findings import advice_on, describe_folder
from jfr.report.units import plural, plural_of, rate, size
from jfr.stacks.frames import place_of

if TYPE_CHECKING:
    from jfr.model.frames import NamedFrame
    from jfr.model.growth import Growth, GrowthReason
    from jfr.model.judgements import PartReason
    from jfr.model.observed import Observed

_NOTHING_TO_FIX = "There is nothing to fix."
_FIND_OBJECTS = (
    "Run recorder inspect --heap-dump to see which field holds it. That stops the JVM while it "
    "writes a heap dump."
)
_AS_PART: dict[GrowthReason, PartReason] = {
    "retained": "retention",
    "more-threads": "threads",
    "deeper-stacks": "deep-stacks",
    "huge-pages": "huge-pages",
    "more-classes": "jvm",
    "code-cache": "code-cache",
    "frees-not-recorded": "malloc-without-frees",
    "ownerless": "unseen-mappings",
}
_REMEDIES: dict[GrowthReason, str] = {
    "grows": "Free what this line allocates, or close the object that owns it.",
    "waits": "Close the objects that own this memory, so that it need not wait.",
    "waits-and-grows": "Close the objects that own this memory, so that it need not wait.",
    "unsampled": (
        "Some code calls the allocator by its address, as JNA and the foreign function API do, or "
        "another profiler holds the hooks. Record with the option entries, as recorder diagnose "
        "does by itself."
    ),
    "filtered": "Record again without minsize, maxsize and function.",
    "spread": "Run recorder diagnose, which samples more densely, or record for longer.",
    "jvm-rises": "Record for at least five minutes, since the JVM cleans up only now and then.",
    "jvm-spaces": (
        "Start the JVM with -XX:NativeMemoryTracking=summary, and compare two runs of jcmd PID "
        "VM.native_memory."
    ),
    "own-allocator": "Record with the option entries, as recorder diagnose does by itself.",
    "survives": _FIND_OBJECTS,
    "may-survive": (
        "Run jcmd PID GC.run while recording. If the growth stays, the objects are reachable. "
        + _FIND_OBJECTS
    ),
    "larger-children": "Diagnose that process, or end it and start a new one from time to time.",
    "tmpfs": (
        "Delete the files and close their descriptors, or keep them on a disk. du shows the files, "
        "and ls -l /proc/PID/fd those that are deleted or from memfd_create."
    ),
    "kernel": (
        "Count the open sockets, pipes and other descriptors with ls -l /proc/PID/fd. ss -m shows "
        "sockets whose data nobody reads."
    ),
    "cached-files": _NOTHING_TO_FIX,
    "file-pages": _NOTHING_TO_FIX,
    "pinned-pages": "Keep such files on a disk, or allow for their whole size in the limit.",
}
# Where a stack only shows who happened to need more of something that all share.
_HAS_NO_PLACE = ("pool-grows", "own-allocator", "fills", "fills-or-is-held")


def finding_of(growth: Growth, observed: Observed) -> GrowthFinding:
    lead = growth.lead
    is_measured = bool(observed.resident)
    return GrowthFinding(
        cause=growth.cause,
        status=growth.status,
        conclusive=growth.conclusive,
        bytes=round(growth.bytes),
        resident_bytes=round(growth.resident_bytes) if is_measured else None,
        bytes_per_second=growth.rate,
        interval=growth.interval,
        place=place_of(lead) if lead and growth.reason not in _HAS_NO_PLACE else None,
        related=_related(growth),
        stack=lead.stack if lead else (),
        summary=_summary(growth),
        evidence=tuple(dict.fromkeys(_evidence(growth, observed))),
        remedy=_remedy(growth, observed),
        reason=growth.reason,
        site=lead,
    )


def _related(growth: Growth) -> tuple[NamedFrame, ...]:
    lead = growth.lead
    if lead is None or growth.reason in _HAS_NO_PLACE:
        return ()
    others = (*lead.related, *map(place_of, growth.sites))
    return tuple(dict.fromkeys(each for each in others if each and each != place_of(lead)))


def _summary(growth: Growth) -> str:
    """One sentence that can follow a headline's colon."""
    lead, amount, speed = growth.lead, size(growth.resident_bytes), rate(growth.rate)
    where = place(lead) if lead else ""
    name = lead.cause.name if lead and lead.cause else ""
    by = f" by {speed}" if growth.rate > 0 else ""
    match growth.reason:
        case "grows" if lead and growth.cause in ("threads", "classes", "children"):
            return f"{plural_of(lead.noun)} from {where} pile up, and take {speed}."
        case "grows" if growth.cause == "pool":
            return f"{speed} of pooled buffers that are not released, from {where}."
        case "grows" if growth.cause == "jvm" and name:
            return f"{speed} of {name} from {where}."
        case "grows":
            return f"{speed} from {where}."
        case "trickles":
            return f"a trickle of {speed} comes from {where}."
        case "may-grow" if lead and growth.cause in ("threads", "classes", "children"):
            return f"{plural_of(lead.noun)} from {where} pile up, and may or may not be a leak."
        case "may-grow":
            return f"{amount} from {where} may or may not be a leak."
        case "waits":
            return f"{amount} from {where} waits for a garbage collection."
        case "waits-and-grows":
            return f"{speed} from {where} piles up, and only a garbage collection frees it."
        case "fills" if growth.cause == "cache":
            return f"{name} gained {amount}, and will stop at a configured size."
        case "fills" | "file-pages":
            return f"{amount} more of mapped files is in the page cache, which the kernel can drop."
        case "fills-or-is-held":
            return f"{name} gained {amount}: they may be filling, or be held by open handles."
        case "levelled":
            return f"{amount} came from {where}, which has stopped growing."
        case "pool-grows":
            return f"{name or 'a pool of buffers'} grows{by}."
        case "own-allocator":
            return f"the allocator inside a library grows{by}, and its blocks were not recorded."
        case "jvm-rises" if lead and lead.cause and lead.cause.code != "jvm-internal":
            return f"{name} rose by {amount} at {where}."
        case "jvm-rises":
            return f"the JVM's own memory rose by {amount}" + (f" at {where}." if lead else ".")
        case "unsampled" | "filtered":
            return f"malloc's memory grows{by} through calls that the recording could not see."
        case "frees-not-recorded":
            return f"malloc's memory grows{by}, and without frees no site can be named."
        case "spread":
            return f"malloc's memory grows{by}, but no site has enough samples to be named."
        case "touched":
            what = "mappings" if growth.part == "mappings" else "blocks"
            return f"{what} that were taken earlier are being filled, by {amount} so far."
        case "retained" if growth.status == "no-leak":
            return f"malloc keeps {amount} that the program has freed."
        case "retained":
            return f"malloc keeps ever more memory that the program has freed: {speed}."
        case "more-threads":
            return f"threads pile up, and their stacks grow{by}."
        case "deeper-stacks":
            return f"the stacks of the same threads gained {amount}."
        case "more-classes":
            return f"classes pile up, and their memory grows{by}."
        case "huge-pages":
            return (
                f"{amount} of thread stacks is resident but was never used, as huge pages make it."
            )
        case "code-cache":
            return f"the code cache gained {amount}, and will stop at its limit."
        case "jvm-spaces":
            return f"the JVM's metadata or the collector's tables gained {amount}."
        case "survives":
            return f"what survives collections on the Java heap grows{by}."
        case "may-survive":
            return f"what survives young collections on the Java heap grows{by}."
        case "larger-children":
            return f"child processes grow{by}."
        case "tmpfs":
            went = f"grow{by}" if growth.status != "no-leak" else f"gained {amount}"
            return f"files in tmpfs and shared memory {went}, and cannot be reclaimed."
        case "kernel":
            went = f"grows{by}" if growth.status != "no-leak" else f"gained {amount}"
            return f"the kernel's memory for this container {went}."
        case "cached-files":
            return f"the container's page cache holds {amount} more, which the kernel can drop."
        case "pinned-pages":
            return f"{amount} more of shared memory is resident, and cannot be reclaimed."
        case "ownerless":
            return f"memory that was mapped out of the recording's sight grows{by}."


def _evidence(growth: Growth, observed: Observed) -> Iterator[str]:
    lead, snapshots = growth.lead, observed.snapshots
    if lead is None:
        if snapshots and growth.reason in _AS_PART:
            yield from advice_on(_AS_PART[growth.reason], snapshots).evidence
        if snapshots and growth.part == "files":
            yield from map(describe_folder, snapshots.folders[:1])
        if snapshots and growth.part not in PART_LABELS:
            yield from container_evidence(growth, snapshots)
        if snapshots and growth.cause == "java-heap":
            yield from heap_evidence(growth, snapshots)
        if growth.cause == "unseen":
            yield from (text for code, text in observed.coverage.notices if text and code)
        return
    if snapshots and lead.cause and lead.cause.code in ("direct-buffers", "mapped-files"):
        yield from buffer_totals(snapshots, is_mapped=lead.cause.code == "mapped-files")
    first = growth.sites[0]
    if first.diagnosis and growth.reason != "fills":
        stacks = plural(stack_count(growth.sites), "stack")
        said = first.diagnosis.evidence
        yield said if len(growth.sites) == 1 else f"The largest of {stacks}: {said}"
    if is_partly_untouched(growth.bytes, growth.resident_bytes):
        yield (
            f"Of {size(growth.bytes)} that was allocated, {size(growth.resident_bytes)} is "
            "resident. The rest has not been touched, and takes no memory yet."
        )
    if growth.reason == "own-allocator":
        yield from (
            text for code, text in observed.coverage.notices if text and "allocator" in code
        )
    elif growth.reason == "pool-grows" and observed.coverage.follows_pools:
        yield "Its buffers were followed, and so far none are known to pile up."
    elif growth.reason == "pool-grows":
        yield "Its stacks show who made the pool take a chunk, and not who keeps the buffers."
    elif growth.reason in _HAS_NO_PLACE:
        yield from (each for each in lead.details if each != lead.caveat)
    else:
        yield from lead.details


def _remedy(growth: Growth, observed: Observed) -> str:
    lead = growth.lead
    if growth.reason == "own-allocator":
        return _REMEDIES[growth.reason]
    if growth.reason == "pool-grows" and observed.coverage.follows_pools:
        return "A pool takes chunks up to its peak of use. Record for longer, to see it level off."
    if growth.reason == "levelled":
        return "If that is too much, look for the size setting of a cache or a pool there."
    if growth.cause == "page-cache":
        return _NOTHING_TO_FIX
    if growth.reason == "fills-or-is-held" and not observed.coverage.sees_small_blocks:
        return "Run recorder diagnose, which also samples the small handles that could hold it."
    if growth.reason == "jvm-rises" and lead and lead.cause and lead.cause.code != "jvm-internal":
        return f"{_REMEDIES[growth.reason]} {lead.cause.remedy}"
    is_unmapped_late = growth.cause == "gc-bound" and growth.part == "mappings"
    if (
        lead
        and lead.cause
        and lead.cause.remedy
        and growth.reason != "jvm-rises"
        and not is_unmapped_late
    ):
        return lead.cause.remedy
    if observed.snapshots and growth.reason in _AS_PART:
        return advice_on(_AS_PART[growth.reason], observed.snapshots).remedy
    return _REMEDIES.get(growth.reason, "")
