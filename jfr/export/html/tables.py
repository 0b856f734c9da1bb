"""The page's small tables, as text: pools, the container's parts, and the JVM's own figures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jfr.export.stacks import site_label
from jfr.format.text import printable
from jfr.model.report import Report
from jfr.report.figures import figure_rows
from jfr.report.units import size

_MOST_ROWS = 8


def small_tables(report: Report) -> list[dict[str, Any]]:
    tables = [
        _table("pools", "Pooled buffers", ("Site", "Allocated", "Chunks held"), _pools(report)),
        _table(
            "container", "What the container is charged for", ("Part", "Resident"), _parts(report)
        ),
        _table(
            "jvm-figures",
            "By the JVM's own count",
            ("Figure", "At the end", "Change", "Trend"),
            figure_rows(report.figures),
        ),
    ]
    return [each for each in tables if each["rows"]]


def _table(
    name: str, title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]
) -> dict[str, Any]:
    texts = [list(map(printable, each)) for each in rows]
    return {"id": name, "title": title, "columns": columns, "rows": texts}


def _pools(report: Report) -> Iterator[tuple[str, ...]]:
    for site in [each for each in report.sites if each.kind == "pool"][:_MOST_ROWS]:
        pinned = size(site.pinned_bytes) if site.pinned_bytes else "not known"
        yield site_label(site), size(site.bytes), pinned


def _parts(report: Report) -> Iterator[tuple[str, ...]]:
    if report.memory and (group := report.memory.container):
        parts = {
            "In all": group.charged,
            "Page cache, which the kernel can drop": group.page_cache,
            "Shared memory and tmpfs": group.shared_memory,
            "The kernel": group.kernel,
            "Child processes": group.children,
            "Other processes": group.others,
        }
        yield from ((name, size(nbytes)) for name, nbytes in parts.items() if nbytes)
