"""The sentence that says why a site has its verdict."""

from __future__ import annotations

from jfr.model.judgements import Judgement
from jfr.model.kinds import Kind
from jfr.model.sites import Diagnosis
from jfr.report.units import duration, plural, plural_of, rate, size


def diagnosis(judgement: Judgement, kind: Kind) -> Diagnosis:
    evidence = _evidence(judgement, plural_of(kind.noun_in_verdicts or kind.noun))
    if judgement.similar_stacks:
        others = plural(judgement.similar_stacks, "similar stack")
        evidence = f"Judged with {others}: {evidence[0].lower()}{evidence[1:]}"
    return Diagnosis(judgement.verdict, evidence, judgement.bytes_per_second, judgement.reason)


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
        case "warm-up":
            return (
                f"It rose by {amount} in {time}, as the JVM's own memory does while it warms up; "
                "record for 5 minutes to tell."
            )
        case "replaced":
            return f"Its {blocks} are freed and replaced, and its live bytes do not keep rising."
        case "stopped":
            return f"It has not grown in the last {time}."
        case "few-samples":
            return (
                f"Its {plural(found.number, 'sample')} show no trend; a longer recording would "
                "show a slow one."
            )
        case "no-trend":
            return "It grew in bursts or ever more slowly, and shows no lasting trend."
        case "unseen-frees":
            return (
                "Its frees bypass the recorder, as those through JNA's or dlsym's pointer to free "
                f"do: {found.number:,.0f} of its {blocks} had their address used again."
            )
        case "turnover":
            total = rate(found.allocator_rate) if found.allocator_rate > 0 else "nothing"
            return (
                f"It replaces {blocks} from before the recording: it seems to add "
                f"{rate(found.apparent_rate)}, but the allocator's own total adds {total}."
            )
