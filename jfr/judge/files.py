"""What the mapped files in RSS gained beyond their sites, and whether the kernel can drop it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jfr.judge import thresholds
from jfr.judge.resident import is_page_cache, part_gain
from jfr.model.growth import Growth

if TYPE_CHECKING:
    from jfr.judge.resident import Points
    from jfr.judge.trend import Trend


def file_growth(points: Points, trend: Trend, told: Sequence[Growth]) -> Iterator[Growth]:
    """Pages of a mapping that is no new one can grow only to its size."""
    at_sites = sum(each.resident_bytes for each in told if each.part == "files")
    gained = part_gain(points, "files")
    if gained < max(thresholds.NOTABLE_BYTES, thresholds.AGREEMENT * at_sites):
        return
    rest = gained - at_sites
    figures = rest, rest, trend.rate, (trend.low, trend.high)
    if is_page_cache(points):
        yield Growth("page-cache", "file-pages", "no-leak", "files", *figures)
    else:
        yield Growth("shared-memory", "pinned-pages", "no-leak", "files", *figures)
