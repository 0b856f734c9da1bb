"""Finds the handles that keep other sites' memory alive, and who fails to close them.

Any two steady leaks grow in step, so that alone links nothing. A link needs a known pair of
causes, or a constructor and a method of one class. Growing at other times then rules it out.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, takewhile

from jfr.model.estimate import Estimate
from jfr.model.frames import NamedFrame
from jfr.model.judgements import Link, Maker
from jfr.model.libraries import KnownLibraries
from jfr.model.sites import Site
from jfr.model.sums import add_series
from jfr.stacks.frames import is_boilerplate, is_jdk, is_jvm_internal, native_top

# Handles are small, and often get too few samples for a verdict. They then count if they stand
# for this many blocks, and have this share of the age of what they hold: younger ones are in use.
_LEAST_BLOCKS, _LEAST_AGE = 30, 0.25
# A link that rests on stacks alone, and not on a known pair of causes, needs this many samples.
_LEAST_SAMPLES = 3
# A stream fills a few buffers at one stack. More blocks than that are a leak of their own.
_MOST_BLOCKS_A_HANDLE = 8
# The share of the bytes by which one site may be ahead of the other, beyond sampling noise.
_MOST_LEAD = 0.25
_KOLMOGOROV_99 = 1.63
# So many samples of an object's own memory must have been freed, to show that it is closed.
_LEAST_FREED = 10
# Each site is compared with the largest of its possible handles only.
_MOST_CANDIDATES = 16

_Line = list[int]
"""The indexes of the sites that one call has, the largest first."""


def find_links(sites: Sequence[Site], known: KnownLibraries) -> list[Link]:
    holders_of = {cause.code: cause.held_by for cause in known.causes}
    holding = {code for codes in holders_of.values() for code in codes}
    open_sites = [index for index, site in enumerate(sites) if _is_open(site)]
    open_sites.sort(key=lambda index: -sites[index].bytes)
    handles = [index for index in open_sites if _code(sites[index]) in holding]
    by_cause = _lines(sites, handles, lambda site: (_code(site), site.place))
    made = [index for index in open_sites if _object_made(sites[index])]
    by_class = _lines(sites, made, lambda s: (_object_made(s), (s.place, s.library_frame)))
    links = []
    for index in open_sites:
        site = sites[index]
        if holders := holders_of.get(_code(site)):
            lines = [line for code in holders for line in by_cause[code] if index not in line]
            links += [Link(line[0], index, "known") for line in _in_step(site, lines, sites)]
        elif by_class and not _object_made(site):
            used = dict.fromkeys(frame.class_name for frame in _wrapping(site))
            in_step = _in_step(site, (line for each in used for line in by_class[each]), sites)
            if line := _constructor_of(site, in_step, sites):
                links.append(Link(line[0], index, "constructor"))
    return links


def find_makers(sites: Sequence[Site], released: Sequence[Site]) -> dict[int, Maker]:
    """Who made the objects that pile up, by the index of their site, where the stack shows it."""
    made = {i: site for i, site in enumerate(sites) if _is_open(site) and _object_made(site)}
    places = {site.place for site in made.values()}
    native_calls: defaultdict[Hashable, list[Site]] = defaultdict(list)
    for site in (*sites, *released):
        if site.place in places and (method := _native_method(site)):
            native_calls[site.place, method.class_name].append(site)
    makers = {}
    for index, site in made.items():
        called = list(_called(site))
        constructors = [frame for frame in called if frame.method == "<init>"]
        if not constructors:
            continue
        part, whole = constructors[0], constructors[-1]
        own_memory = native_calls[site.place, whole.class_name]
        if whole.class_name != part.class_name and _outlives(site, own_memory):
            makers[index] = Maker("closed-owner", whole, part.class_name)
        elif _piles_up(site) and called[-1] is whole:
            makers[index] = Maker("caller", whole, whole.class_name)
        elif _piles_up(site) and site.library_frame and is_jdk(part):
            makers[index] = Maker("library", site.library_frame, part.class_name)
    return makers


def _piles_up(site: Site) -> bool:
    return site.verdict in ("growing", "gc-bound")


def _is_open(site: Site) -> bool:
    """Whether it piles up, or may: it has too few samples to tell, and none was freed."""
    is_kept = site.live.samples == site.allocated.samples
    is_possible = _piles_up(site) or site.verdict == "recent" or is_kept
    return is_possible and site.place is not None and not is_jvm_internal(site.stack)


def _code(site: Site) -> str:
    return site.cause.code if site.cause else ""


def _wrapping(site: Site) -> Iterator[NamedFrame]:
    """The innermost Java methods, as far as their package goes. One's object has the memory."""
    frames = (frame for frame in _called(site) if frame.line)
    yield (first := next(frames, site.place or site.stack[0]))
    package = first.class_name.rpartition(".")[0]
    yield from takewhile(lambda frame: frame.class_name.rpartition(".")[0] == package, frames)


def _native_method(site: Site) -> NamedFrame | None:
    return next(iter(site.stack[len(native_top(site.stack)) :]), None)


def _object_made(site: Site) -> str:
    if not any(frame.name.endswith(".<init>") for frame in site.stack):  # Quicker to tell.
        return ""
    return next((frame.class_name for frame in _wrapping(site) if frame.method == "<init>"), "")


def _called(site: Site) -> Iterator[NamedFrame]:
    """The Java frames that the site's place calls, innermost first."""
    inner = takewhile(lambda frame: frame is not site.place, site.stack)
    return (frame for frame in inner if frame.kind == "java" and not is_boilerplate(frame))


def _lines(
    sites: Sequence[Site], indexes: Iterable[int], key_of: Callable[[Site], tuple[str, Hashable]]
) -> defaultdict[str, list[_Line]]:
    """The sites of each call, by kind of handle. A key is that kind, and the call."""
    lines: defaultdict[tuple[str, Hashable], _Line] = defaultdict(list)
    for index in indexes:
        lines[key_of(sites[index])].append(index)
    found: defaultdict[str, list[_Line]] = defaultdict(list)
    for (key, _), line in lines.items():
        if len(found[key]) < _MOST_CANDIDATES:
            found[key].append(line)
    return found


def _total(line: _Line, sites: Sequence[Site]) -> Estimate:
    return Estimate.sum(sites[index].estimate for index in line)


def _in_step(held: Site, lines: Iterable[_Line], sites: Sequence[Site]) -> Iterator[_Line]:
    """Those whose blocks were born at the same times as the site's, by Kolmogorov and Smirnov."""
    for line in lines:
        members, total = [sites[index] for index in line], _total(line, sites)
        age = sum((each.age or 0) * each.bytes for each in members) / total.bytes
        stays = total.count >= _LEAST_BLOCKS and age >= _LEAST_AGE * (held.age or 0)
        if not (any(map(_piles_up, members)) or (stays and _piles_up(held))):
            continue
        noise = math.sqrt(1 / max(held.samples, 1) + 1 / max(total.samples, 1))
        pairs = zip(_born_by([held]), _born_by(members), strict=True)
        lead = max((abs(ours - theirs) for ours, theirs in pairs), default=0)
        if lead <= _MOST_LEAD + _KOLMOGOROV_99 * noise:
            yield line


def _born_by(sites: Sequence[Site]) -> list[float]:
    """The share of their live bytes that was allocated by the end of each step."""
    steps = add_series([site.timeline.series[2] for site in sites if site.timeline])
    total = sum(steps) or 1
    return [each / total for each in accumulate(steps)]


def _constructor_of(held: Site, lines: Iterable[_Line], sites: Sequence[Site]) -> _Line | None:
    """The one that has the most callers in common with the site. A tie is no answer."""
    fewest_blocks = held.estimate.count * held.bytes_low / held.bytes
    ranked: defaultdict[int, list[_Line]] = defaultdict(list)
    for line in lines:
        total = _total(line, sites)
        most_handles = total.count * total.interval[1] / total.bytes
        if (
            total.samples >= _LEAST_SAMPLES
            and fewest_blocks <= _MOST_BLOCKS_A_HANDLE * most_handles
        ):
            ranked[_common_callers(held, sites[line[0]])].append(line)
    most = max(ranked, default=0)
    return ranked[most][0] if most and len(ranked[most]) == 1 else None


def _common_callers(one: Site, other: Site) -> int:
    pairs = zip(reversed(one.stack), reversed(other.stack), strict=False)
    common = takewhile(lambda pair: pair[0].name == pair[1].name, pairs)
    return sum(1 + (ours == theirs) for ours, theirs in common if not is_boilerplate(ours))


def _outlives(part: Site, owner: Sequence[Site]) -> bool:
    """Whether the part stays, although the native memory of the object that made it is freed."""
    freed = sum(site.allocated.samples - site.live.samples for site in owner)
    least_age = _LEAST_AGE * (part.age or 0)
    kept = sum(site.live.samples for site in owner if (site.age or 0) >= least_age)
    return (
        part.estimate.count >= _LEAST_BLOCKS
        and part.verdict != "gc-bound"
        and (_piles_up(part) or part.live.samples == part.allocated.samples)
        and freed >= _LEAST_FREED
        and kept < part.samples / 2
        and not any(map(_piles_up, owner))
    )
