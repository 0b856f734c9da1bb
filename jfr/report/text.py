"""A report as text: the conclusion, the sites, and what was not seen."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from click import echo, style, unstyle

from jfr.format.text import printable
from jfr.model.report import Report
from jfr.model.sites import Cause, Site
from jfr.report.conclusion import (
    BLIND,
    BOUNDED_GROWTH,
    UNEXPLAINED_GROWTH,
    amount,
    block_classes,
    conclusion,
    difference,
    place,
    untouched_label,
)
from jfr.report.figures import figure_lines
from jfr.report.holders_text import holder_lines, inspection_lines, table_lines
from jfr.report.profiles import profile_site_lines
from jfr.report.stack import stack_lines
from jfr.report.units import duration, formatter, plural, rate, size
from jfr.report.wrapping import wrap
from jfr.streams import wants_colour

_COLOURS = {"growing": "red", "gc-bound": "yellow", "recent": "cyan", "steady": "green"}
_INDENT = "    "
_MOST_LISTED = 4
_BAR_WIDTH = 24
_IN_THE_ANSWER = (BLIND, UNEXPLAINED_GROWTH, BOUNDED_GROWTH, "smallest-leak", "short", "reserved")


@dataclass(frozen=True)
class TextOptions:
    sites: int | None = 10
    """How many sites to show. Leaking ones are shown beyond that, as many again."""
    full_stacks: bool = False
    histograms: bool = False
    width: int = 100
    appendix: Callable[[Site], Iterable[str]] | None = None
    """More lines, already printable, to put under each site."""
    unicode: bool = True
    """Whether the memory view may draw with block characters."""


def text_report(report: Report, options: TextOptions | None = None) -> str:
    """Plain text, such as for an assertion's message."""
    return unstyle("\n".join(text_lines(report, options or TextOptions())))


def print_report(report: Report, options: TextOptions) -> None:
    """To standard output, within its width and with the colours and characters that it has."""
    fitted = replace(
        options,
        width=min(options.width, shutil.get_terminal_size((options.width, 0)).columns),
        unicode=(sys.stdout.encoding or "").lower().startswith("utf"),
    )
    echo("\n".join(text_lines(report, fitted)), color=wants_colour(sys.stdout))


def text_lines(report: Report, options: TextOptions) -> Iterator[str]:
    """Lines with ANSI styles, which `click.echo` drops where the output is no terminal."""
    if report.view == "memory" and report.memory:
        from jfr.report.memory_text import memory_text

        yield from memory_text(report.memory, unicode=options.unicode).split("\n")
        yield from figure_lines(report.figures)
        return
    headline, *details = conclusion(report)
    yield from (style(line, bold=True) for line in wrap(headline, options.width))
    for sentence in details:
        yield from wrap(sentence, options.width)
    if report.view in ("diagnose", "memory") and report.answer:
        from jfr.report.answer_text import finding_lines

        yield from finding_lines(report.answer, options.width, fold=not options.full_stacks)
        yield from figure_lines(report.figures)
        if report.inspection:
            yield from inspection_lines(report.inspection, options.width)
        notes = [note for note in report.notes if note.code not in _IN_THE_ANSWER]
    elif report.view == "holders" and report.inspection:
        yield from holder_lines(report.inspection, options.width, options.sites)
        yield from table_lines(report.inspection)
        notes = list(report.notes)
    else:
        yield from _sites_lines(report, options)
        notes = [note for note in report.notes if printable(note.message) not in details]
    if notes:
        yield ""
    for note in notes:
        yield from (style(line, dim=True) for line in wrap(f"Note: {note.message}", options.width))


def _sites_lines(report: Report, options: TextOptions) -> Iterator[str]:
    shown = _shown(report, options.sites)
    first_with_cause: dict[Cause, int] = {}
    for number, site in shown:
        yield ""
        if report.profile:
            yield from profile_site_lines(report, site, number, fold=not options.full_stacks)
            continue
        yield f"{f'#{number}':<3} {_title(site)}"
        yield from _site_lines(site, options)
        if site.cause:
            first = first_with_cause.setdefault(site.cause, number)
            remedy = site.cause.remedy and (
                site.cause.remedy if first == number else f"See #{first}."
            )
            said = f"Known cause: {site.cause.name}. {remedy}".strip()
            yield from wrap(said, options.width, _INDENT)
        if options.appendix:
            yield from (_INDENT + line for line in options.appendix(site))
    if rest := len(report.sites) + report.omitted_sites - len(shown):
        nbytes = report.total.bytes - sum(site.bytes for _, site in shown)
        hint = "" if report.omitted_sites else " Use --top N to show more."
        yield ""
        yield f"Not shown: {formatter(report.unit)(nbytes)} in {plural(rest, 'more site')}.{hint}"


def _shown(report: Report, limit: int | None) -> list[tuple[int, Site]]:
    numbered = list(enumerate(report.sites if report.change else _handles_first(report), 1))
    if limit is None:
        return numbered
    leaking = [
        (n, site) for n, site in numbered[limit:] if site.verdict == "growing" or site.lost_bytes
    ]
    return numbered[:limit] + leaking[:limit]


def _handles_first(report: Report) -> list[Site]:
    """A site of handles moves up to stand before the first site that it keeps alive."""

    def key(site: Site) -> Hashable:
        return site.place if report.group_by == "code" else replace(site, group=None).key

    holders = {key(site.held_by) for site in report.sites if site.held_by}
    if not holders:
        return list(report.sites)
    listed = {key(site): site for site in reversed(report.sites)}
    ordered: dict[int, Site] = {}
    for site in report.sites:
        for each in (listed.get(key(site.held_by), site) if site.held_by else site, site):
            ordered.setdefault(id(each), each)
    return list(ordered.values())


def _title(site: Site) -> str:
    parts = [style(size(site.bytes), bold=True)]
    if site.change:
        noise = "" if site.change.significant else ", within noise" if site.change.bytes else ""
        change = f"{difference(site.change)}{noise}"
        parts = [style(change, bold=site.change.significant), f"now {size(site.bytes)}"]
    if site.classes:
        colour = "red" if site.lost_bytes else "green"
        parts.append(style(site.classes[0].kind.replace("_", " "), fg=colour, bold=True))
    elif site.diagnosis:
        verdict = site.diagnosis.verdict
        speed = f" {rate(site.diagnosis.bytes_per_second)}" if verdict == "growing" else ""
        if speed and untouched_label(site):
            speed += f" ({rate(site.diagnosis.bytes_per_second * site.touched)} resident)"
        parts.append(style(verdict + speed, fg=_COLOURS[verdict], bold=True))
    return "  ".join([*parts, printable(place(site))])


def _site_lines(site: Site, options: TextOptions) -> Iterator[str]:
    for sentence in _sentences(site):
        yield from wrap(sentence, options.width, _INDENT)
    if options.histograms:
        yield from (_INDENT + line for line in _histogram(site))
    if site.stacks > 1:
        yield f"{_INDENT}The largest of {site.stacks:,} small stacks that end alike:"
    elif site.group:
        yield f"{_INDENT}{'Its largest stack' if len(site.verdict_bytes) < 2 else 'That stack'}:"
    yield from (_INDENT + line for line in stack_lines(site, fold=not options.full_stacks))


def _sentences(site: Site) -> Iterator[str]:
    if len(site.classes) > 1:
        yield f"At exit: {block_classes(site.classes)}."
    elif site.diagnosis and not site.classes:
        yield site.diagnosis.evidence
    if site.bytes:
        yield f"{_measures(site)} {untouched_label(site)}".rstrip()
    if site.spread:
        spread = site.spread
        growing = f", growing in {spread.growing_in:,}" if site.diagnosis else ""
        yield f"In {plural(spread.processes, 'process')}{growing}; the worst is {spread.worst}."
    if site.estimate == site.live and site.threads and site.threads[0][0] != site.group:
        if len(site.threads) == 1:
            yield f"Thread: {site.threads[0][0]}"
        else:
            yield f"Threads: {_some([f'{name} {size(nbytes)}' for name, nbytes in site.threads])}"
    yield from site.details


def _measures(site: Site) -> str:
    is_exact = site.estimate.variance == 0
    count = site.count if is_exact else float(f"{site.count:.3g}")
    blocks = plural(count, site.noun)
    text = f"{amount(site.estimate)} in {'' if is_exact else 'about '}{blocks}"
    if len(site.histogram) == 1 and site.count > 1:
        text += f" of {size(site.bytes / site.estimate.count)}"
    elif len(site.histogram) > 1:
        text += f" between {size(site.histogram[0].size)} and {size(2 * site.histogram[-1].size)}"
    if not is_exact:
        text += f", from {plural(site.samples, 'sample')}"
    if site.age is not None and site.estimate == site.live:
        text += f"; mean age {duration(site.age)}"
    return text + "."


def _histogram(site: Site) -> Iterator[str]:
    most = max((each.count for each in site.histogram), default=0)
    for each in site.histogram:
        bar = "#" * max(1, round(_BAR_WIDTH * each.count / most))
        bounds = f"{size(each.size):>8} to {size(2 * each.size):<8}"
        yield f"  {bounds} {round(each.count):>11,}  {size(each.bytes):>8}  {bar}"


def _some(items: list[str]) -> str:
    if len(items) <= _MOST_LISTED + 1:
        return ", ".join(items)
    return f"{', '.join(items[:_MOST_LISTED])} and {len(items) - _MOST_LISTED:,} more"
