"""The words for a profile of any event."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from click import style

from jfr.format.text import printable
from jfr.model.profiles import Profile
from jfr.model.report import Note, Report
from jfr.model.sites import Site
from jfr.report.stack import stack_lines
from jfr.report.titles import title_of
from jfr.report.units import duration, formatter, plural, signed
from jfr.stacks.frames import label, place_of

_INDENT = "    "
_CAVEATS = {
    "jdk.OldObjectSample": "The JDK keeps a few hundred old objects, so these are their own sizes, "
    "and no estimate of the heap.",
    "profiler.LiveObject": "These are the sampled objects' own sizes, and no estimate of the heap.",
    "jdk.JavaMonitorEnter": "Waits below the recording's threshold are missing.",
}


def profile_notes(profile: Profile, unused_patterns: Iterable[str]) -> Iterator[Note]:
    yield from (Note("profile", _CAVEATS[each]) for each in profile.events if each in _CAVEATS)
    yield from (Note("unused-pattern", f"No frame matches {each!r}.") for each in unused_patterns)


def profile_conclusion(report: Report) -> list[str]:
    """Of a report that lists all its sites."""
    amount, total = formatter(report.unit), report.total.bytes
    sentences = [f"{title_of(report)}: {amount(total)} in {duration(report.duration)}."]
    by_top: Counter[str] = Counter()
    for site in report.sites:
        by_top[site.group or (site.stack[0].name if site.stack else "no stack")] += site.bytes
    sentences += [f"The most, {n / total:.0%}, is in {name}." for name, n in by_top.most_common(1)]
    return sentences


def profile_site_lines(report: Report, site: Site, number: int, *, fold: bool) -> Iterator[str]:
    amount = formatter(report.unit)
    figures = f"{amount(site.bytes)}  {site.bytes / max(report.total.bytes, 1):.1%}"
    if site.change:
        noise = ", within noise" if site.change.bytes and not site.change.significant else ""
        figures = f"{signed(site.change.bytes, amount)}{noise}  now {amount(site.bytes)}"
    own = place_of(site)
    named = dict.fromkeys(map(label, filter(None, (*site.stack[:1], own))))
    where = site.group or ", from ".join(named) or "(no stack)"
    yield f"{f'#{number}':<3} {style(figures, bold=True)}  {printable(where)}"
    if report.unit not in ("samples", "events") and site.samples:
        yield f"{_INDENT}From {plural(site.samples, site.noun)}."
    if site.spread:
        yield f"{_INDENT}In {plural(site.spread.processes, 'process')}."
    if site.group:
        yield f"{_INDENT}Its largest stack:"
    yield from (_INDENT + line for line in stack_lines(site, fold=fold))
