"""Says what a recording could not see."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from jfr.analysis import units
from jfr.analysis.facts import Facts
from jfr.analysis.model import Note, Site, View

# Three samples are expected of it, so it has at least one 19 times in 20.
_INTERVALS_IN_SMALLEST_LEAK = 3
_SHORT_SECONDS = 10

OUT_OF_ORDER = (
    "out-of-order",
    "Rotated files were joined in the wrong order, and those that came too late were left out. "
    "Give them as separate files.",
)


def notes_on(facts: Facts, view: View, unseen_frees: int, invalid_events: int) -> Iterator[Note]:
    yield from (Note(code, message) for code, message in facts.notices)
    yield from _losses(facts, view, unseen_frees, invalid_events)
    yield from _coverage(facts, view)
    yield from _sampling(facts, view)


def short_recording(facts: Facts, sites: Iterable[Site]) -> Iterator[Note]:
    is_doubtful = (site.verdict == "growing" and not site.classes for site in sites)
    if facts.end < _SHORT_SECONDS and any(is_doubtful):
        yield Note(
            "short",
            f"In {units.duration(facts.end)}, a cache or pool that is still filling looks like a "
            "leak. A longer recording tells them apart.",
        )


def _losses(facts: Facts, view: View, unseen_frees: int, invalid_events: int) -> Iterator[Note]:
    statistics = facts.statistics
    if statistics and statistics.declinedSamples:
        yield Note(
            "declined",
            f"The agent had no room for {units.plural(statistics.declinedSamples, 'sample')}, "
            f"worth {units.size(statistics.declinedSize)} of allocations. They are in no figure "
            "here; a larger nativemem= or memlimit= would keep them.",
        )
    # Both count the same frees, but the agent also knows those of files that were not read.
    unseen_frees = max(unseen_frees, statistics.unseenFrees if statistics else 0)
    if unseen_frees and view != "allocs":
        yield Note(
            "unseen-frees",
            f"The recording missed {units.plural(unseen_frees, 'free')} whose address was then "
            "used again. Those are not counted as live, but others like them may be.",
        )
    if invalid_events:
        yield Note("damaged-events", f"Left out {units.plural(invalid_events, 'damaged event')}.")
    if statistics and statistics.truncatedStacks:
        count = units.plural(statistics.truncatedStacks, "sample")
        yield Note("truncated-stacks", f"The stack is cut short in {count}.")
    if statistics and statistics.stacklessSamples:
        count = units.plural(statistics.stacklessSamples, "sample")
        yield Note("stackless-samples", f"There is no stack for {count}.")


def _coverage(facts: Facts, view: View) -> Iterator[Note]:
    if facts.gaps:
        spans = ", ".join(f"{units.duration(a)} to {units.duration(b)}" for a, b in facts.gaps[:3])
        effect = {
            "leaks": "The blocks that are still live were carried over, so the leaks are complete.",
            "allocs": "What was allocated then is not counted.",
            "peak": "A peak in that time is not seen.",
        }[view]
        more = " and more" if len(facts.gaps) > 3 else ""
        yield Note("rotated", f"The rotated files from {spans}{more} were not read. {effect}")
    if facts.is_ours and not facts.is_complete:
        yield Note(
            "unfinished",
            "The recording was not finished: it is still running, or its process was killed. "
            "Up to the last second is missing.",
        )
    limits = [f"minsize={size}" for size in [facts.number("minsize")] if size and size > 1]
    limits += [f"maxsize={size}" for size in [facts.number("maxsize")] if size and size < 2**62]
    if facts.settings.get("function", "") not in ("", "*"):
        limits.append(f"function={facts.settings['function']}")
    if limits:
        yield Note("filtered", f"Only allocations within {', '.join(limits)} were recorded.")


def _sampling(facts: Facts, view: View) -> Iterator[Note]:
    interval = facts.interval
    if facts.lacks_weights and interval is None:
        yield Note(
            "no-weights",
            "This recording has neither sample weights nor its interval, so each sample counts "
            "only its own size. If it was sampled, the figures are too low.",
        )
    elif facts.lacks_weights and interval and interval > 1:
        yield Note(
            "estimated-weights",
            "This recording has no sample weights, so they are estimated from its interval: each "
            f"sample counts as at least {units.size(interval)}. Its sampling is not random, so "
            "the intervals are a rough guide.",
        )
    what = "A leak" if view == "leaks" else "A site"
    highest = max(interval or 0, facts.statistics.highestInterval if facts.statistics else 0)
    if (every := facts.number("every") or 0) > 1:
        smallest = units.plural(_INTERVALS_IN_SMALLEST_LEAK * every, "block")
        yield Note(
            "smallest-leak",
            f"One call in {every:,} was sampled. {what} of under {smallest} may have no sample.",
        )
    elif highest > 1:
        sampled = f"One sample was taken for each {units.size(interval or highest)}"
        if interval and highest > interval:
            sampled += f", and for up to {units.size(highest)} when the rate limit was reached"
        smallest = units.size(_INTERVALS_IN_SMALLEST_LEAK * highest)
        yield Note("smallest-leak", f"{sampled}. {what} of under {smallest} may have no sample.")
