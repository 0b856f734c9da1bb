"""Sentences on what no site shows: the container's charge, the Java heap, and NIO's totals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jfr.report.units import duration, plural, size

if TYPE_CHECKING:
    from jfr.model.growth import Growth
    from jfr.model.memory import Container
    from jfr.model.observed import Snapshots


def container_evidence(growth: Growth, snapshots: Snapshots) -> Iterator[str]:
    first, last = snapshots.container[0][1], snapshots.container[-1][1]
    if growth.cause == "children":
        yield (
            f"They went from {first.childCount:,} with {size(first.children)} to "
            f"{last.childCount:,} with {size(last.children)}. The largest is {last.largestChild}."
        )
        return
    if growth.cause == "shared-memory" and last.tmpfsGain * 2 > growth.bytes:
        yield f"The tmpfs at {last.tmpfs} gained {size(last.tmpfsGain)}."
    if growth.cause == "kernel" and (last.sockets - first.sockets) * 2 > growth.bytes:
        yield f"The buffers of sockets gained {size(last.sockets - first.sockets)}."
    yield (
        f"This is not in RSS. The container's charge went from {size(first.charged)} to "
        f"{size(last.charged)}."
    )
    if growth.status == "undecided":
        yield "Other processes share the container, so this may be theirs."


def container_sentence(container: Container) -> str:
    others = {
        "page cache": container.page_cache,
        "shared memory": container.shared_memory,
        "the kernel's": container.kernel,
        "child processes'": container.children,
        "other processes'": container.others,
    }
    listed = ", ".join(f"{size(nbytes)} is {name}" for name, nbytes in others.items() if nbytes)
    return f"Its cgroup is charged {size(container.charged)}" + (f": {listed}." if listed else ".")


def heap_evidence(growth: Growth, snapshots: Snapshots) -> Iterator[str]:
    first, last = snapshots.survivors[0][1], snapshots.survivors[-1][1]
    yield f"After collections it held {size(first.size)} at first, and {size(last.size)} at last."
    if growth.reason == "may-survive":
        yield "The whole heap has not been collected since, so some of that may be garbage."
    limit = snapshots.parts[-1][1].javaHeapLimit
    if growth.reason == "survives" and limit > last.size:
        left = duration((limit - last.size) / growth.rate)
        yield f"At this rate it fills the heap's maximum of {size(limit)} within {left}."


def buffer_totals(snapshots: Snapshots, *, is_mapped: bool) -> Iterator[str]:
    last = snapshots.parts[-1][1]
    count, nbytes, noun = last.directBufferCount, last.directBuffers, "direct buffer"
    if is_mapped:
        count, nbytes, noun = last.mappedBufferCount, last.mappedBuffers, "mapped buffer"
    if count > 0:
        yield f"By the JVM's own count, there is {size(nbytes)} in {plural(count, noun)} in all."
