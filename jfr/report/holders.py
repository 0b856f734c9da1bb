"""The sentences of an inspection: who holds the memory, and what could not be told."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from jfr.model.answer import GrowthFinding
from jfr.model.report import Note
from jfr.report.units import duration, plural, size
from jfr.stacks.collections import is_collection
from jfr.stacks.frames import label

if TYPE_CHECKING:
    from jfr.events.process import ResidentParts
    from jfr.model.holders import Holder, HolderState, InspectedRow, Inspection
    from jfr.model.sites import Site

LOST = "lost"
_MOST_STEPS = 7
# Less than this share of malloc's bytes, or of RSS, gets no mention in the conclusion.
_WORTH_SAYING = 0.02
_STATES: dict[HolderState, str] = {
    "java": "is held by Java objects",
    "garbage": "belongs to Java objects that are garbage",
    "native": "is held by native variables and stacks",
    "lost": "is lost",
    "unknown": "has no certain holder, as when it changed while it was read",
}
_PARTS = {
    "javaHeap": "the Java heap",
    "mallocInUse": "malloc's blocks in use",
    "mallocRetained": "memory that was freed, and that malloc keeps",
    "unexplained": "anonymous mappings",
    "jvm": "the JVM's classes and code",
    "files": "mapped files",
    "threadStacks": "thread stacks",
    "mappings": "newer mappings",
}
_KINDS = {"malloc": "", "java-heap": " on the Java heap", "classes": ", in metaspace"}
_FIND_THE_LINE = "To find the line that allocates more of them, run recorder diagnose."


def holders_conclusion(found: Inspection) -> list[str]:
    """The largest thing comes first."""
    said = [(found.malloc_bytes, _of_malloc(found))]
    for kind, whole, name in (
        ("java-heap", found.heap_bytes, "The Java heap has {} of reachable objects"),
        ("classes", found.classes_bytes, "Class loaders that could unload have {} of metaspace"),
    ):
        first = next((each for each in found.holders if each.kind == kind and each.path), None)
        if first and first.bytes >= 0.1 * found.total_bytes:
            most = f", and {chain(first, whole=False)} holds {size(first.bytes)} of that."
            said.append((whole, name.format(size(whole)) + most))
    parts = found.parts
    if parts and parts.mallocRetained > found.malloc_bytes:
        kept = f"malloc keeps {size(parts.mallocRetained)} that was freed. Nobody holds that"
        said.append((parts.mallocRetained, f"{kept}; jfr-read --memory says how to get it back."))
    mapped = sum(each.resident_bytes or 0 for each in found.mappings)
    if found.has_blocks and mapped > found.malloc_bytes / 2:
        whose = "that are neither malloc's nor the JVM's"
        said.append((mapped, f"{size(mapped)} is resident in anonymous mappings {whose}."))
    sentences = [sentence for _, sentence in sorted(said, key=lambda each: -each[0])]
    return sentences + (list(_of_rss(parts)) if parts else [])


def _of_malloc(found: Inspection) -> str:
    whole = size(found.malloc_bytes)
    if not found.has_blocks:
        seen = sum(each.bytes for each in found.holders if each.kind == "malloc")
        held = f", and direct buffers take {size(seen)}" if seen else ""
        if not found.malloc_bytes:
            return f"The allocator does not say how much is in use{held}."
        return f"{found.allocator} has handed out {whole}{held}."
    phrases = dict(_STATES)
    if found.is_jvm and found.pause is None:
        phrases["unknown"] = "has no native holder, so it is held by Java objects or is lost"
    elif found.swapped_bytes:
        phrases["unknown"] = "has no holder in what is resident"
    (most, state), *others = sorted(((found.malloc_in(s), s) for s in phrases), reverse=True)
    rest = [
        f" {size(nbytes)} {phrases[each]}."
        for nbytes, each in others
        if nbytes >= _WORTH_SAYING * found.malloc_bytes
    ]
    return f"{size(most)} of malloc's {whole} {phrases[state]}.{''.join(rest)}"


def _of_rss(parts: ResidentParts) -> Iterator[str]:
    sizes = sorted(((getattr(parts, name), text) for name, text in _PARTS.items()), reverse=True)
    listed = "; ".join(f"{size(n)} in {text}" for n, text in sizes[:3] if n >= 0.1 * parts.rss)
    yield f"RSS is {size(parts.rss)}: {listed}." if listed else f"RSS is {size(parts.rss)}."
    totals = (
        f"{size(nbytes)} in {plural(count, noun)}"
        for nbytes, count, noun in (
            (parts.directBuffers, parts.directBufferCount, "direct buffer"),
            (parts.mappedBuffers, parts.mappedBufferCount, "mapped buffer"),
        )
        if count > 0 and nbytes >= _WORTH_SAYING * parts.rss
    )
    if counted := " and ".join(totals):
        yield f"The JVM counts {counted}."


def amount_of(holder: Holder) -> str:
    """`3,280 direct buffers`, or `790 blocks of 40 KiB`."""
    of_size = holder.noun == "block" and holder.block_size
    said = plural(holder.count, holder.noun) + (f" of {size(of_size)}" if of_size else "")
    return said + _KINDS[holder.kind]


def chain(holder: Holder, *, whole: bool = True) -> str:
    """`shop.Export.RETRIES → ArrayDeque → Job.packer → Deflater`, or the last field of that."""
    if holder.state == "native":
        library, *names = holder.path or ("",)
        steps = [f"{names[0]} in {library}", *names[1:]] if names else [library.strip("()")]
        steps = ["the JVM itself", *names] if library == "libjvm.so" else steps
    else:
        steps = _java_steps(holder)
    if len(steps) > _MOST_STEPS:
        steps[3:-3] = ["…"]
    return " → ".join(steps) if whole else steps[0]


def _java_steps(holder: Holder) -> list[str]:
    first, *fields = holder.path or ("",)
    classes = [each.rpartition(".")[0] for each in fields]
    if holder.kind == "malloc":  # The owner stands for its own fields.
        ends = [index for index, name in enumerate(classes) if name == holder.owner]
        fields = fields[: ends[-1]] if ends else fields
    steps = [f"a local variable of {first[:-2]}" if first.endswith("()") else first.strip("()")]
    for field, name in zip(fields, classes, strict=False):
        member = "" if is_collection(name) else field[len(name) :]
        steps.append(_simple(name) + member)
    is_static = len(holder.path) == 1 and first.rpartition(".")[0] == holder.owner
    return steps + ([_simple(holder.owner)] if holder.owner and not is_static else [])


def _simple(class_name: str) -> str:
    return class_name.rpartition(".")[2]


def held_how(holder: Holder) -> str:
    """For the line of a holder, after its amount."""
    if holder.path:
        return chain(holder)
    if holder.state == "garbage" and holder.owner:
        if holder.is_cleaned or holder.kind == "classes":
            return f"garbage: a collection will free these, with each {_simple(holder.owner)}"
        return f"garbage: each {_simple(holder.owner)} was dropped, and no cleaner will free these"
    if holder.state == "lost":
        return "lost: nothing points to these"
    if holder.state == "unknown":
        return "holder unknown"
    return f"smaller holders ({holder.state})"


def holder_details(holder: Holder) -> Iterator[str]:
    low, high = size(holder.bytes_low), size(holder.bytes_high)
    if holder.bytes_high > 1.1 * holder.bytes:
        yield f"95%: {low} to {high}."
    if holder.resident_bytes is not None and holder.resident_bytes < 0.8 * holder.bytes:
        yield f"Only {size(holder.resident_bytes)} of it is resident."
    if holder.place:
        is_all = holder.stack_bytes > holder.bytes / 2
        lead = "Allocated at" if is_all else f"The newest {size(holder.stack_bytes)} came from"
        yield f"{lead} {label(holder.place)}."
    if holder.content:
        yield f"Typical strings: {', '.join(map(repr, holder.content))}"


def tables_of(found: Inspection) -> list[tuple[str, tuple[InspectedRow, ...]]]:
    tables = (
        ("malloc's blocks by size, with their headers", found.sizes),
        ("malloc's blocks by what they are", found.types),
        ("Anonymous mappings without a known owner, by size", found.mappings),
        ("Threads by name", found.threads),
    )
    return [(title, rows) for title, rows in tables if rows]


def row_name(row: InspectedRow) -> str:
    sizes = " to ".join(dict.fromkeys(map(size, row.sizes))) if row.sizes else ""
    return ", ".join(filter(None, [sizes, row.name]))


def inspection_notes(found: Inspection) -> Iterator[Note]:
    if found.is_jvm and found.pause is None:
        yield Note(
            "no-heap-dump",
            "Add --heap-dump to see which Java objects hold memory, and what is lost. That stops "
            "the JVM while it writes its heap.",
        )
    if found.pause is not None:
        yield Note("heap-dump", f"The heap dump stopped the JVM for up to {duration(found.pause)}.")
    if not found.has_blocks:
        yield Note(
            "no-blocks",
            f"Only glibc's blocks can be read one by one. For {found.allocator}, their "
            f"{'' if found.sizes else 'sizes, '}types and native holders are missing, and so is "
            "what is lost. Of what Java holds, only direct buffers are known. The mappings include "
            "the allocator's own.",
        )
    if found.swapped_bytes:
        yield Note(
            "swapped",
            f"{size(found.swapped_bytes)} is swapped out, and was left there. It may point to any "
            "block, so none is called lost.",
        )
    if found.unread_bytes > _WORTH_SAYING * found.malloc_bytes:
        yield Note(
            "unread",
            f"The blocks in {size(found.unread_bytes)} of malloc's heaps are in no figure, since "
            "their headers changed while they were read. Inspect again.",
        )


def with_holder(site: Site, holder: Holder) -> Site:
    how = held_how(holder)
    said = f"Held by {how}." if holder.path else f"When it was inspected: {how}."
    return replace(site, holder=holder, details=(*site.details, said))


def with_lost(findings: list[GrowthFinding], found: Inspection) -> list[GrowthFinding]:
    """A lost block is a leak, whatever time has shown. Such findings come first."""
    lost = found.leaks
    settled = [
        replace(each, status="leak", conclusive=True, reason=each.reason if is_leak else LOST)
        if each.site and each.site.holder in lost
        else each
        for each in findings
        for is_leak in [each.status == "leak"]
    ]
    explained = [each.site.holder for each in findings if each.site]
    settled += [_finding(each) for each in lost if each not in explained]
    return sorted(settled, key=lambda each: each.status != "leak" or not each.conclusive)


def _finding(holder: Holder) -> GrowthFinding:
    return GrowthFinding(
        cause="malloc",
        status="leak",
        conclusive=True,
        bytes=holder.bytes,
        resident_bytes=holder.resident_bytes,
        bytes_per_second=0.0,
        interval=(0.0, 0.0),
        place=holder.place,
        related=(),
        stack=holder.stack,
        summary=f"{size(holder.bytes)} is lost, in {amount_of(holder)} that nothing points to.",
        evidence=("An inspection found them. They may be older than the recording.",),
        remedy=_FIND_THE_LINE,
        reason=LOST,
    )
