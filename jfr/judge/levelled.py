"""Accounts for what sites gained before they became steady, as a cache does when it fills."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.causes import is_jvms_own
from jfr.judge.resident import part_gain
from jfr.model.growth import Growth
from jfr.stacks.frames import place_of

if TYPE_CHECKING:
    from jfr.judge.resident import Points
    from jfr.model.sites import Site

_PARTS = ("malloc_in_use", "mappings")


def with_levelled(
    told: Sequence[Growth], sites: Sequence[Site], caches: Collection[str], points: Points
) -> list[Growth]:
    """A full cache also holds new blocks, so sites count only as far as their part has grown."""
    result = list(told)
    for part in _PARTS if points else ():
        rest = part_gain(points, part) - sum(g.resident_bytes for g in told if g.part == part)
        if rest < thresholds.NOTABLE_BYTES:
            continue
        lines: defaultdict[Hashable, list[Site]] = defaultdict(list)
        for site in sorted(sites, key=lambda site: -site.bytes * site.touched):
            code = site.cause.code if site.cause else ""
            if site.part == part and site.verdict == "steady" and not is_jvms_own(code):
                lines[code if code in caches else place_of(site)].append(site)
        held = sum(site.bytes * site.touched for line in lines.values() for site in line)
        for subject, line in lines.items():
            _add(result, _levelled(line, rest / max(held, rest), is_cache=subject in caches))
    return result


def _levelled(sites: Sequence[Site], share: float, *, is_cache: bool) -> Growth:
    return Growth(
        *("cache", "fills" if is_cache else "levelled", "no-leak", sites[0].part),
        bytes=share * sum(site.bytes for site in sites),
        resident_bytes=share * sum(site.bytes * site.touched for site in sites),
        rate=0.0,
        interval=(0.0, 0.0),
        sites=tuple(sites),
    )


def _add(told: list[Growth], new: Growth) -> None:
    """One cache is one finding, even if some of its stacks still rise."""
    for index, old in enumerate(told if new.reason == "fills" else ()):
        if old.reason == "fills" and _code(old) == _code(new):
            told[index] = old._replace(
                bytes=old.bytes + new.bytes,
                resident_bytes=old.resident_bytes + new.resident_bytes,
                sites=old.sites + new.sites,
            )
            return
    told.append(new)


def _code(growth: Growth) -> str | None:
    return growth.sites[0].cause.code if growth.sites[0].cause else None
