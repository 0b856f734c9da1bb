"""The sentence that says why a site has its verdict."""

from __future__ import annotations

import math

from jfr.model.judgements import Judgement
from jfr.model.kinds import Kind
from jfr.model.sites import Diagnosis
from jfr.report.units import duration, plural, plural_of, rate, size


def diagnosis(judgement: Judgement, kind: Kind) -> Diagnosis:
    evidence = _evidence(judgement, plural_of(kind.noun_in_verdicts or kind.noun))
    if judgement.reason == "warm-up" and kind.only_growth_counts:
        evidence = (
            f"It rose by {size(judgement.bytes)} in {duration(judgement.seconds)}, but a program "
            f"that warms up or fills a pool also gains {plural_of(kind.noun)}."
        )
    evidence = judged_with(evidence, judgement.similar_stacks)
    needed = judgement.seconds_needed and float(math.ceil(judgement.seconds_needed))
    if needed:
        evidence += f" Record for about {duration(needed)} longer to tell."
    return Diagnosis(
        verdict=judgement.verdict,
        evidence=evidence,
        bytes_per_second=judgement.bytes_per_second,
        reason=judgement.reason,
        conclusive=judgement.conclusive,
        interval=judgement.interval,
        seconds_needed=needed,
    )


def judged_with(evidence: str, others: int) -> str:
    if not others:
        return evidence
    return f"Judged with {plural(others, 'similar stack')}: {evidence[0].lower()}{evidence[1:]}"


def _evidence(found: Judgement, blocks: str) -> str:
    amount, time = size(found.bytes), duration(found.seconds)
    piled_up = f"{amount} piled up over {time}"
    match found.reason:
        case "piles-up":
            return f"{piled_up}, and nothing was freed."
        case "piles-up-beside-frees":
            return f"Other {blocks} were freed, but {piled_up} and stayed."
        case "piles-up-without-collection":
            return (
                f"{piled_up}, and nothing was freed; no garbage collection was seen, and one "
                "might free them."
            )
        case "piles-up-despite-collection":
            return f"{piled_up}, and nothing was freed, not even by a garbage collection."
        case "outlives-collections":
            return (
                f"Collections free some of its {blocks}, but {amount} that outlived them piled up "
                f"over {time}."
            )
        case "level-rises":
            return (
                f"Its {blocks} are freed and replaced, but its live bytes rose by {amount} over "
                f"{time}."
            )
        case "sizes-rise":
            return (
                f"Its {blocks} are replaced by ever larger ones, which grew by {amount} over "
                f"{time}."
            )
        case "freed-by-collections":
            return (
                f"Its {blocks} are freed only after a garbage collection, and {amount} or more "
                "piled up in between."
            )
        case "too-young":
            return f"Its {blocks} are {time} old on average: too young to tell."
        case "total-rises":
            return (
                f"The allocator's own total rose by {amount} over {time}, and most of what was "
                f"sampled and stayed is here: {plural(found.number, 'sample')}."
            )
        case "paused":
            return f"{piled_up}, but nothing since: a leak that pauses, or a pool that is now full."
        case "warm-up":
            return (
                f"It rose by {amount} in {time}, but the JVM's own memory does that while it warms "
                "up, and between its clean-ups."
            )
        case "cache-fills":
            return f"It rose by {amount} in {time}, but this is a cache with a configured size."
        case "cache-or-held":
            return (
                f"It rose by {amount} in {time}. This is a cache with a configured size, but open "
                "handles can hold it beyond that."
            )
        case "page-cache":
            return (
                f"It mapped another {amount} of files in {time}. They are in use, and the kernel "
                "drops their pages when memory is short."
            )
        case "awaits-unloading":
            return (
                f"{piled_up}, but they may only wait for a collection that unloads classes. "
                "jcmd PID GC.run forces one."
            )
        case "saw-tooth":
            return f"{piled_up}, but all that piled up before that was freed."
        case "may-grow":
            return "It may be rising, but chance or a cache that fills could look the same."
        case "replaced":
            return f"Its {blocks} are freed and replaced, and its live bytes do not keep rising."
        case "stopped":
            return f"It has not grown in the last {time}."
        case "levels-off":
            return "It grew ever more slowly, and has levelled off."
        case "total-is-level":
            return f"The allocator's own total was level for {time}."
        case "few-samples":
            return (
                f"With {plural(found.number, 'sample')}, growth of up to "
                f"{rate(found.interval[1])} cannot be ruled out."
            )
        case "no-trend":
            return "It grew in bursts or ever more slowly, and may not have stopped."
        case "unseen-frees":
            sign = f"{found.number:,.0f} of its {blocks} had their address used again"
            return (
                "Its frees bypass the recorder, as those through JNA's or dlsym's pointer to free "
                f"do: {sign if found.number else 'the allocator has gained less than it'}. The "
                "option entries would see them."
            )
        case "turnover":
            total = rate(found.allocator_rate) if found.allocator_rate > 0 else "nothing"
            return (
                f"It replaces {blocks} from before the recording: it seems to add "
                f"{rate(found.apparent_rate)}, but the allocator's own total adds {total}."
            )
