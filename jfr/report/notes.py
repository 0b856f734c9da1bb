"""Says what a recording could not see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jfr.model.observed import Coverage, Observed
from jfr.model.report import Note, ViewName
from jfr.model.sites import Site
from jfr.report import units

# Three samples are expected of it, so it has at least one 19 times in 20.
_INTERVALS_IN_SMALLEST_LEAK = 3
_LEAST_RESERVATION_NOTED = 1 << 20
_REPLAY_NOTICES = {
    "out-of-order": "Rotated files were joined in the wrong order, and those that came too late "
    "were left out. Give them as separate files.",
}


def chunk_notes(chunks: Sequence[Site], view: ViewName) -> Iterator[Note]:
    """For the sites that are left out, since the buffers in them are listed."""
    if view == "leaks" and (taken := sum(each.bytes for each in chunks if each.kind != "pool")):
        yield Note(
            "pool-chunks",
            f"Pools took {units.size(taken)} for their buffers while recording. That is left out "
            "here, where the buffers are counted.",
        )


def notes_on(observed: Observed, view: ViewName, *, is_too_short: bool) -> Iterator[Note]:
    seen = observed.coverage
    for pattern in seen.unused_patterns:
        yield Note("unused-pattern", f"No frame matches the pattern {pattern!r}.")
    if seen.reserved_bytes >= _LEAST_RESERVATION_NOTED:
        yield Note("reserved", reserved_sentence(seen.reserved_bytes))
    if is_too_short:
        yield Note(
            "short",
            f"In {units.duration(observed.end)}, a cache or pool that is still filling looks like "
            "a leak. A longer recording tells them apart.",
        )
    for code, message in seen.notices:
        yield Note(code, _REPLAY_NOTICES[code] if message is None else message)
    yield from _losses(seen, view)
    yield from _coverage(seen, view)
    yield from _sampling(seen, view)


def reserved_sentence(reserved: int) -> str:
    return (
        f"Mappings made while recording reserve another {units.size(reserved)} of address "
        "space. That is not memory, and is in no figure."
    )


def no_frees_sentence(name: str) -> str:
    return (
        f"{name} holds no frees, so it cannot tell what is still allocated; "
        "use --allocs, or record again without 'nofree'"
    )


def _losses(seen: Coverage, view: ViewName) -> Iterator[Note]:
    statistics = seen.statistics
    if statistics and statistics.declinedSamples:
        yield Note(
            "declined",
            f"The agent had no room for {units.plural(statistics.declinedSamples, 'sample')}, "
            f"worth {units.size(statistics.declinedSize)} of allocations. They are in no figure "
            "here; a larger nativemem= or memlimit= would keep them.",
        )
    # Both count the same frees, but the agent also knows those of files that were not read.
    unseen_frees = max(seen.unseen_frees, statistics.unseenFrees if statistics else 0)
    if unseen_frees and view != "allocs":
        yield Note(
            "unseen-frees",
            f"The recording missed {units.plural(unseen_frees, 'free')} whose address was then "
            "used again. Those are not counted as live, but others like them may be.",
        )
    if seen.invalid_events:
        count = units.plural(seen.invalid_events, "damaged event")
        yield Note("damaged-events", f"Left out {count}.")
    if statistics and statistics.truncatedStacks:
        count = units.plural(statistics.truncatedStacks, "sample")
        yield Note("truncated-stacks", f"The stack is cut short in {count}.")
    if statistics and statistics.stacklessSamples:
        count = units.plural(statistics.stacklessSamples, "sample")
        yield Note("stackless-samples", f"There is no stack for {count}.")


def _coverage(seen: Coverage, view: ViewName) -> Iterator[Note]:
    if seen.gaps:
        spans = ", ".join(f"{units.duration(a)} to {units.duration(b)}" for a, b in seen.gaps[:3])
        effect = {
            "leaks": "The blocks that are still live were carried over, so the leaks are complete.",
            "allocs": "What was allocated then is not counted.",
            "peak": "A peak in that time is not seen.",
        }[view]
        more = " and more" if len(seen.gaps) > 3 else ""
        yield Note("rotated", f"The rotated files from {spans}{more} were not read. {effect}")
    if seen.is_unfinished:
        yield Note(
            "unfinished",
            "The recording was not finished: it is still running, or its process was killed. "
            "Up to the last second is missing.",
        )
    limits = [f"minsize={size}" for size in [seen.number("minsize")] if size and size > 1]
    limits += [f"maxsize={size}" for size in [seen.number("maxsize")] if size and size < 2**62]
    if seen.settings.get("function", "") not in ("", "*"):
        limits.append(f"function={seen.settings['function']}")
    if limits:
        yield Note("filtered", f"Only allocations within {', '.join(limits)} were recorded.")


def _sampling(seen: Coverage, view: ViewName) -> Iterator[Note]:
    interval = seen.number("nativemem")
    if seen.lacks_weights and interval is None:
        yield Note(
            "no-weights",
            "This recording has neither sample weights nor its interval, so each sample counts "
            "only its own size. If it was sampled, the figures are too low.",
        )
    elif seen.lacks_weights and interval and interval > 1:
        yield Note(
            "estimated-weights",
            "This recording has no sample weights, so they are estimated from its interval: each "
            f"sample counts as at least {units.size(interval)}. Its sampling is not random, so "
            "the intervals are a rough guide.",
        )
    what = "A leak" if view == "leaks" else "A site"
    highest = max(interval or 0, seen.statistics.highestInterval if seen.statistics else 0)
    if (every := seen.number("every") or 0) > 1:
        smallest = units.plural(_INTERVALS_IN_SMALLEST_LEAK * every, "block")
        yield Note(
            "smallest-leak",
            f"One call in {every:,} was sampled. {what} of under {smallest} may have no sample.",
        )
    elif highest > 1 and seen.settings.get("nativemem") == "auto":
        smallest = units.size(_INTERVALS_IN_SMALLEST_LEAK * highest)
        yield Note(
            "smallest-leak",
            f"At least one sample was taken for each {units.size(highest)}, and more of rare "
            f"allocations. {what} of under {smallest} among frequent ones may have no sample.",
        )
    elif highest > 1:
        sampled = f"One sample was taken for each {units.size(interval or highest)}"
        if interval and highest > interval:
            sampled += f", and for up to {units.size(highest)} when the rate limit was reached"
        smallest = units.size(_INTERVALS_IN_SMALLEST_LEAK * highest)
        yield Note("smallest-leak", f"{sampled}. {what} of under {smallest} may have no sample.")
