"""Makes a report's site from its history and the judge's codes, and says more about it."""

from __future__ import annotations

from collections.abc import Iterator

from jfr.model.history import Children, Classes, History, MappedFiles, Pinned, Threads
from jfr.model.judgements import Judgement
from jfr.model.libraries import KnownLibraries
from jfr.model.observed import Group
from jfr.model.sites import LOST, Site
from jfr.report.causes import cause_named
from jfr.report.conclusion import block_classes, untouched_label
from jfr.report.units import plural, size
from jfr.report.verdicts import diagnosis
from jfr.stacks.frames import RECEIVED
from jfr.stacks.ownership import Place

_MOST_EXAMPLES = 3
_NOWHERE = Place()


def site_of(
    group: Group,
    cause: str | None = None,
    judgement: Judgement | None = None,
    place: Place = _NOWHERE,
    known: KnownLibraries | None = None,
    resident_share: float | None = None,
) -> Site:
    name, history = group.name, group.history
    kind, description = history.kind, history.description
    details = list(_of_files(description.files)) if description.files else []
    if description.threads:
        details += _of_threads(description.threads, history)
    if description.classes:
        details += _of_classes(description.classes, history)
    if description.children:
        details += _of_children(description.children, history)
    pinned = description.pinned
    if pinned and pinned.bytes > history.live.bytes:
        details.append(_of_pinned(pinned, history))
    if history.stack and history.stack[0].method == RECEIVED:
        handler = history.stack[0].class_name
        details.append(f"Netty allocated them, and {handler} was the last handler to receive them.")
    if place.is_library and judgement and judgement.verdict == "growing":
        details.append("No frame of this stack is known to be your own; --own PACKAGE names yours.")
    return Site(
        stack=history.stack,
        estimate=history.counted,
        kind=kind.name,
        group=name,
        truncated=history.truncated,
        allocated=history.allocated,
        live=history.live,
        histogram=history.histogram,
        timeline=history.timeline,
        threads=history.threads,
        age=history.byte_seconds / history.live.bytes if history.live.bytes else None,
        diagnosis=diagnosis(judgement, kind) if judgement else None,
        cause=cause_named(cause, kind, known, piles_up=_may_pile_up(history, judgement)),
        details=tuple(details),
        classes=history.classes,
        noun=kind.noun,
        part=description.part or kind.part,
        place=place.frame,
        library_frame=place.library_frame,
        resident_share=resident_share,
        pinned_bytes=max(pinned.bytes, history.live.bytes) if pinned else None,
        kept_samples=history.samples,
        stacks=history.stacks,
        members=history.bundle.members if history.bundle else None,
    )


def _may_pile_up(history: History, judgement: Judgement | None) -> bool:
    """Whether advice to free the memory can fit. Only the leaks view has evidence against it."""
    if history.classes:
        return any(each.kind in LOST for each in history.classes)
    if judgement is None or judgement.verdict in ("growing", "gc-bound"):
        return True
    return judgement.verdict == "recent" and not history.frees.freed_samples


def story(site: Site) -> list[str]:
    """What the page says of a site, beside its figures."""
    said = [site.diagnosis.evidence] if site.diagnosis else []
    if site.classes:
        said = [f"At exit: {block_classes(site.classes)}."]
    if spread := site.spread:
        said.append(
            f"Seen in {spread.processes} of the processes, growing in {spread.growing_in}; "
            f"the worst is {spread.worst}."
        )
    if site.stacks > 1:
        said.append(f"It is the sum of {site.stacks:,} small stacks that end alike.")
    return [*said, *filter(None, [untouched_label(site)]), *site.details]


def count_against_limit(count: int, limit: int) -> str:
    return f"The process has {count:,} mappings, of the {limit:,} that vm.max_map_count allows."


def _of_files(files: MappedFiles) -> Iterator[str]:
    others = len(files.paths) - _MOST_EXAMPLES
    more = f" and {others:,} more" if others > 0 else ""
    yield f"Maps {', '.join(files.paths[:_MOST_EXAMPLES])}{more}."
    for folder, count, deleted in files.deleted:
        yield f"Of the {count:,} mappings from {folder}, {deleted:,} are of deleted files."
    if files.mapping_limit:
        yield count_against_limit(files.mapping_count, files.mapping_limit)


def _of_pinned(pinned: Pinned, history: History) -> str:
    at_least = "at least " if history.live.variance else ""
    return (
        f"These {size(history.live.bytes)} of buffers pin {at_least}{size(pinned.bytes)} of the "
        f"pool, in {plural(pinned.chunks, 'chunk')}."
    )


def _of_threads(threads: Threads, history: History) -> Iterator[str]:
    alive, ended = history.live.count, history.allocated.count - history.live.count
    yield (
        f"Alive: {_counted(threads.names)}; {max(ended, 0):,.0f} more have ended. Each has about "
        f"{size(history.live.bytes / alive)} of stack resident."
    )


def _of_classes(classes: Classes, history: History) -> Iterator[str]:
    loader, new_loaders = classes.loaders[0]
    of_class = f" of class {loader}" if loader else ""
    if new_loaders:
        first = classes.names[0][0]
        yield f"They are in {plural(new_loaders, 'new loader')}{of_class}, begun by {first}."
    else:
        yield f"They are in an older loader{of_class}: about {_counted(classes.names)}."
    unloaded = max(history.allocated.count - history.live.count, 0)
    yield (
        f"{unloaded:,.0f} more were unloaded. Sizes are those of the class files; the JVM's "
        "metadata usually takes more."
    )


def _of_children(children: Children, history: History) -> Iterator[str]:
    hold = size(history.live.bytes)
    yield f"Alive, with their descendants: {_counted(children.names)}. They hold {hold}."
    if children.zombies:
        yield f"{children.zombies:,} of them have ended, and nothing has waited for them."


def _counted(names: tuple[tuple[str, int], ...]) -> str:
    others = sum(count for _, count in names[_MOST_EXAMPLES:])
    said = ", ".join(f"{count:,} named {name}" for name, count in names[:_MOST_EXAMPLES])
    return f"{said} and {others:,} more" if others else said
