"""The few sentences that a report leads with: how much, how fast, and where."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from jfr.format.text import printable
from jfr.model.estimate import Estimate
from jfr.model.report import Report
from jfr.model.sites import LOST, BlockClass, Change, Site, Verdict
from jfr.report.holders import holders_conclusion
from jfr.report.profiles import profile_conclusion
from jfr.report.titles import leak_title, title_of
from jfr.report.units import duration, formatter, plural, rate, signed, size
from jfr.stacks.frames import allocating_frame, is_boilerplate, is_jvm_internal, label, place_of

if TYPE_CHECKING:
    from jfr.model.answer import Answer
    from jfr.model.memory import Limit

UNEXPLAINED_GROWTH, BOUNDED_GROWTH = "unexplained-growth", "bounded-growth"
BLIND = "blind"
_MOSTLY = 0.8
_NO_INSPECTION = "The process has not been inspected."


def conclusion(report: Report) -> list[str]:
    """The first sentence is the headline. All are printable."""
    # What is listed must not change what is concluded.
    report = replace(report, sites=report.sites + report.unlisted, unlisted=())
    if report.change:
        sentences = _of_change(report, report.change)
    elif report.profile:
        sentences = profile_conclusion(report)
    elif report.answer and (
        report.view == "diagnose" or (report.view == "memory" and not report.memory)
    ):
        sentences = list(report.answer.sentences)
    elif report.view == "holders":
        sentences = holders_conclusion(report.inspection) if report.inspection else [_NO_INSPECTION]
    else:
        of_view = {"leaks": _of_leaks, "allocs": _of_allocs, "peak": _of_peak, "memory": _of_memory}
        sentences = of_view[report.view](report)
    if report.suppressed.bytes:
        sentences.append(
            f"Suppressions took away another {formatter(report.unit)(report.suppressed.bytes)}."
        )
    return [printable(sentence) for sentence in sentences]


class HeadlineGrowth(NamedTuple):
    bytes_per_second: float
    memory: str
    """Which bytes those are: `allocated`, `resident` or `Java heap`."""
    places: int


def headline_growth(report: Report) -> HeadlineGrowth | None:
    """The rate that the conclusion leads with, if it has one."""
    report, answer = replace(report, sites=report.sites + report.unlisted), report.answer
    if report.view not in ("leaks", "diagnose") or report.change or report.classes:
        return None
    if answer and (report.view == "diagnose" or _leads(answer)):
        first = next((each for each in answer.findings[:1] if each.status == "leak"), None)
        if first is None or not first.bytes_per_second:
            return None
        memory = "allocated" if first.resident_bytes is None else "resident"
        return HeadlineGrowth(
            first.bytes_per_second, "Java heap" if first.cause == "java-heap" else memory, 0
        )
    if not (growing := _judged(report, "growing")):
        return None
    allocating, resident = sum(each.bytes_per_second or 0 for each in growing), _speed(growing)
    speed = (
        (resident, "resident")
        if is_partly_untouched(allocating, resident)
        else (allocating, "allocated")
    )
    return HeadlineGrowth(*speed, len(_by_line(growing)))


def place(site: Site) -> str:
    """The user's own frame, and the library's frame or native function that allocates for it."""
    if site.group:
        return site.group
    own, allocating = place_of(site), site.library_frame or allocating_frame(site.stack)
    if own is None or allocating is None:
        return "(no stack)"
    if is_boilerplate(allocating):  # A method handle that calls malloc itself.
        allocating = site.stack[0]
    is_implied = site.kind not in ("malloc", "mmap") and not site.library_frame
    return (
        label(own)
        if own is allocating or is_implied
        else f"{label(own)}, through {label(allocating)}"
    )


def stack_count(sites: Sequence[Site]) -> int:
    return sum(each.stacks for each in sites)


def amount(estimate: Estimate) -> str:
    """The bytes, with their interval unless they are exact."""
    low, high = map(size, estimate.interval)
    return size(estimate.bytes) + ("" if low == high else f" (95%: {low} to {high})")


def is_partly_untouched(nbytes: float, resident: float | None) -> bool:
    """Whether the two figures differ by enough to puzzle a reader."""
    return resident is not None and resident < _MOSTLY * nbytes


def untouched_label(site: Site) -> str:
    """For the end of a site's figures, which are of allocated bytes."""
    if not is_partly_untouched(1, site.resident_share):
        return ""
    return f"Only {size(site.resident_bytes or 0)} of it is resident; the rest is untouched."


def difference(change: Change, words: Callable[[float], str] = size) -> str:
    low, high = signed(change.bytes_low, words), signed(change.bytes_high, words)
    return signed(change.bytes, words) + ("" if low == high else f" (95%: {low} to {high})")


def block_classes(classes: Sequence[BlockClass]) -> str:
    return ", ".join(
        f"{size(each.bytes)} {each.kind.replace('_', ' ')} in {plural(each.blocks, 'block')}"
        for each in classes
    )


def limit_sentence(limit: Limit) -> str:
    whose = "container's limit" if limit.of_container else "machine's memory"
    named = f"the {whose} of {size(limit.bytes)}"
    if limit.seconds_left is None:
        return f"There is no forecast for {named}: no growth is known to last that far."
    soonest = duration(limit.seconds_left_low or limit.seconds_left)
    if limit.seconds_left_high is None:
        when = soonest + (" or more" if limit.seconds_left_low else "")
    else:
        when = " to ".join(dict.fromkeys([soonest, duration(limit.seconds_left_high)]))
    return f"At this rate it reaches {named} in {when}."


def _of_leaks(report: Report) -> list[str]:
    if report.classes:
        return _of_scan(report)
    unexplained, bounded = (
        [note.message for note in report.notes if note.code == code]
        for code in (UNEXPLAINED_GROWTH, BOUNDED_GROWTH)
    )
    total = [f"Not freed in all: {amount(report.total)}{_verdict_shares(report)}."]
    growing, answer = _judged(report, "growing"), report.answer
    if answer and _leads(answer):
        return _led_by(answer, report, total if report.total.bytes else [])
    if growing:
        headline, *untouched = _leak_headline(report, growing)
        return [headline, _origin(growing), *untouched, *total, *_doubts(growing), *unexplained]
    time, total = duration(report.duration), total if report.total.bytes else []
    undecided = [site for site in report.sites if site.conclusive is False]
    waiting, waiting_bytes = _judged(report, "gc-bound"), _bytes(report, "gc-bound")
    most_waits = waiting_bytes > report.total.bytes / 4
    if unexplained:
        sentences = [f"Memory grew in {time}, but no site explains it.", *unexplained, *total]
    elif undecided:
        nbytes = sum(site.bytes_judged(site.verdict or "recent") for site in undecided)
        what = (
            f"{size(nbytes)} at {plural(stack_count(undecided), 'site')} may or may not be a leak"
        )
        if all(is_jvm_internal(site.stack) and site.reason != "warm-up" for site in undecided):
            what = f"the program shows no leak, but the JVM holds {size(nbytes)} more for itself"
        sentences = [f"Undecided after {time}: {what}.", *total]
        if most_waits and waiting_bytes > nbytes:
            most = place(waiting[0].held_by or waiting[0])
            return [
                f"After {time}, {size(waiting_bytes)} waits for a collection.",
                f"The most comes from {most}.",
                *total,
                f"Another {size(nbytes)} at {plural(stack_count(undecided), 'site')} is undecided.",
                *_doubts(undecided),
                *bounded,
            ]
    elif most_waits:
        headline = f"No lasting leak in {time}, but {size(waiting_bytes)} waits for a collection."
        most = place(waiting[0].held_by or waiting[0])
        return [headline, f"The most comes from {most}.", *total, *bounded]
    elif total:
        largest = place(max(report.sites, key=lambda site: site.bytes))
        sentences = [f"No growing leak in {time}.", *total, f"The largest site is {largest}."]
    else:
        sentences = [f"No leak found: of what was recorded in {time}, nothing is left."]
    if most_waits:
        most = place(waiting[0].held_by or waiting[0])
        sentences.append(f"The most of what waits for a collection comes from {most}.")
    if undecided:
        first = max(undecided, key=lambda site: site.bytes)
        sentences += [f"The largest undecided site is {place(first)}.", *_doubts([first])]
    return [*sentences, *bounded]


def _leads(answer: Answer) -> bool:
    return not (answer.status == "leak" and answer.findings[0].reason == "grows")


def _led_by(answer: Answer, report: Report, total: Sequence[str]) -> list[str]:
    """Where no growing site is the main thing, the sites alone would mislead."""
    sentences = [answer.sentences[0], *total]
    if answer.status == "leak" and (growing := _judged(report, "growing")):
        if answer.findings[0].site is None:
            fastest = max(growing, key=lambda site: _speed([site]))
            sentences.append(f"The fastest site here is {place(fastest)}.")
    elif total and not answer.findings:
        sentences.append(f"The largest site is {place(max(report.sites, key=lambda s: s.bytes))}.")
    if answer.status == "no-leak" and answer.warm_up:
        gained = size(sum(nbytes for _, nbytes in answer.warm_up))
        sentences.append(f"Outside these sites, the JVM's warm-up and the recorder took {gained}.")
    if answer.findings:
        sentences.append("jfr-read --diagnose has the evidence, and what to do.")
    if answer.seconds_needed:
        sentences.append(f"Record for about {duration(answer.seconds_needed)} longer to be sure.")
    return sentences


def _leak_headline(report: Report, growing: Sequence[Site]) -> list[str]:
    """Of resident bytes. Where many are not, a second sentence says so."""
    leaked, speed = _bytes(report, "growing"), _speed(growing)
    allocating = sum(site.bytes_per_second or 0 for site in growing)
    untouched = []
    if is_partly_untouched(allocating, speed):
        untouched = [
            f"That is what is resident. It allocated {size(leaked)}, or {rate(allocating)}, but "
            "the rest is untouched and takes no memory yet."
        ]
        leaked = round(sum(site.bytes_judged("growing") * site.touched for site in growing))
    else:
        speed = allocating
    hourly = f" ({size(speed * 3600)} an hour)" if speed >= 1024 else ""
    is_sure = any(site.conclusive for site in growing)
    if report.answer and report.answer.status == "leak":
        is_sure = report.answer.conclusive
    has_paused = all(site.reason == "paused" for site in growing)
    what = "Possible leak" if has_paused else leak_title(is_sure)
    time = duration(report.duration)
    return [f"{what}: {size(leaked)} in {time}, growing by {rate(speed)}{hourly}.", *untouched]


def _doubts(sites: Sequence[Site]) -> list[str]:
    """What would settle it, unless one of the sites already does."""
    first = max(sites, key=lambda site: site.bytes).diagnosis
    if first is None or any(site.conclusive for site in sites):
        return []
    if first.seconds_needed:
        return [f"Record for about {duration(first.seconds_needed)} longer to be sure."]
    if first.reason == "piles-up-without-collection":
        return ["A collection might free it. To be sure, run jcmd PID GC.run while recording."]
    return []


def _of_scan(report: Report) -> list[str]:
    """A scan at exit knows what is lost, so nothing is guessed from how sites grew."""
    lost = sum(each.bytes for each in report.classes if each.kind in LOST)
    sentences = [f"Leak: {size(lost)} was lost at exit." if lost else "Nothing was lost at exit."]
    worst = max(report.sites, key=lambda site: site.lost_bytes, default=None)
    if worst and worst.lost_bytes:
        sentences.append(f"The most comes from {place(worst)}.")
    return [*sentences, f"Not freed in all: {block_classes(report.classes)}."]


def _by_line(growing: Sequence[Site]) -> dict[object, list[Site]]:
    """One line of the user's often leaks through several stacks, and keeps others' memory alive."""
    by_line: defaultdict[object, list[Site]] = defaultdict(list)
    for site in growing:
        lead = site.held_by or site
        by_line[lead.group if lead.group and not lead.related else place_of(lead)].append(site)
    return by_line


def _origin(growing: Sequence[Site]) -> str:
    by_line = _by_line(growing)
    fastest = max(by_line.values(), key=_speed)
    largest = max(fastest, key=lambda site: (site.held_by is not None, site.bytes))
    where = place(largest.held_by or largest)
    if largest.held_by and (held := largest.held_by.related):
        verb = "keeps" if largest.held_by.verdict == "growing" else "seems to keep"
        where += f", which {verb} alive what {label(held[0])} allocates"
    caveat = f" {largest.caveat}" if largest.caveat else ""
    if len(by_line) == 1:
        return f"It comes from {where}.{caveat}"
    speed = rate(_speed(fastest))
    return f"Of {len(by_line):,} places that grow, the fastest is {where}: {speed}.{caveat}"


def _verdict_shares(report: Report) -> str:
    meanings: dict[Verdict, str] = {
        "steady": "is steady",
        "gc-bound": "waits for a garbage collection",
        "recent": "is too recent to judge",
    }
    shares = [
        f"{size(nbytes)} {meaning}"
        for verdict, meaning in meanings.items()
        if (nbytes := _bytes(report, verdict))
    ]
    if len(shares) > 1:
        shares = [", ".join(shares[:-1]), shares[-1]]
    return f", of which {' and '.join(shares)}" if shares else ""


def _of_allocs(report: Report) -> list[str]:
    time, total = duration(report.duration), report.total
    if not total.bytes:
        return [f"No allocation was recorded in {time}."]
    speed = f", or {rate(total.bytes / report.duration)}" if report.duration else ""
    blocks = plural(total.count, "block")
    return [f"Allocated {amount(total)} in {blocks} over {time}{speed}.", *_first_site(report)]


def _of_peak(report: Report) -> list[str]:
    if not report.total.bytes:
        return [f"Nothing that was recorded in {duration(report.duration)} was live at a peak."]
    when = (
        "Each process's own peak, added up"
        if report.peak_time is None
        else f"At the peak, {duration(report.peak_time)} into the recording"
    )
    return [f"{when}: {amount(report.total)} was live.", *_first_site(report)]


def _of_memory(report: Report) -> list[str]:
    memory = report.memory
    if memory is None:
        return ["The recording holds no snapshot of the process's memory."]
    return [memory.conclusion, *([limit_sentence(memory.limit)] if memory.limit else [])]


def _first_site(report: Report) -> list[str]:
    return [
        f"{site.bytes / report.total.bytes:.0%} of it comes from {place(site)}."
        for site in report.sites[:1]
    ]


def _of_change(report: Report, total: Change) -> list[str]:
    what = {"leaks": "Not freed", "allocs": "Allocated", "peak": "At the peak"}[report.view]
    what, words = title_of(report) if report.profile else what, formatter(report.unit)
    headline = (
        f"{what}: {words(report.total.bytes)}, against {words(total.base.bytes)} in the base. "
    )
    if total.significant:
        sentences = [f"{headline}That is {difference(total, words)}."]
    else:
        sentences = [headline + ("That is within sampling noise." if total.bytes else "No change.")]
    changed = [(s.change.bytes, s) for s in report.sites if s.change and s.change.significant]
    for word, sign in (("rise", 1), ("fall", -1)):
        nbytes, site = max(changed, key=lambda each: sign * each[0], default=(0, None))
        if site and sign * nbytes > 0:
            sentences.append(f"The largest {word} is {signed(nbytes, words)}, at {place(site)}.")
    return sentences


def _judged(report: Report, verdict: str) -> list[Site]:
    return [site for site in report.sites if site.verdict == verdict]


def _speed(sites: Sequence[Site]) -> float:
    return sum((site.bytes_per_second or 0) * site.touched for site in sites)


def _bytes(report: Report, verdict: Verdict) -> int:
    return sum(site.bytes_judged(verdict) for site in report.sites)
