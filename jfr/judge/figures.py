"""Judges the JVM's own figures, which say what grows and seldom why."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jfr.judge import thresholds
from jfr.judge.resident import total_trend
from jfr.judge.trend import NO_TREND
from jfr.model.figures import COUNTS, NMT, Figure, JudgedFigure, JvmReadings, OldObjects, Readings

# What a concurrent cycle marks as garbage is surely gone only by the end of the next.
_COLLECTIONS_TO_CLEAR = 2
# These repeat what another figure says, or follow the recording itself.
_NO_FINDING = ("heap_committed", f"{NMT}Java Heap", f"{NMT}Tracing", f"{NMT}Native Memory Tracking")
_SAME_AS = {f"{NMT}Thread Stack": "threads", f"{NMT}Other": "direct_buffers"}
_SAME_AS |= {f"{NMT}Class": "classes", f"{NMT}Metaspace": "classes", f"{NMT}Thread": "threads"}


def figures_of(readings: JvmReadings) -> list[Figure]:
    return [_figure(name, points) for name, points in readings.series.items()]


def judge_figures(figures: Sequence[Figure], readings: JvmReadings) -> list[JudgedFigure]:
    """Those that may be a leak, the gravest first."""
    growing = {each.name for each in figures if each.growing}
    found = [
        judged
        for each in figures
        if each.growing and each.name not in ("rss", *_NO_FINDING)
        if _SAME_AS.get(each.name) not in growing
        for judged in _judged(each, readings)
    ]
    found += _beyond_the_jvm({each.name: each for each in figures}, found)
    # Whatever keeps a buffer or a thread keeps its Java object too.
    return sorted(
        found,
        key=lambda e: (
            e.status != "leak",
            e.figure.unit == "bytes",
            e.figure.first - e.figure.last,
        ),
    )


def piling_up(readings: JvmReadings) -> OldObjects | None:
    """The old objects with the most samples, of those that kept coming while recording."""
    least = thresholds.YOUNG_SHARE * readings.seconds
    lasting = [
        each
        for each in readings.old_objects
        if each.samples >= thresholds.LEAST_GAINS and each.born[1] - max(each.born[0], 0) >= least
    ]
    return max(lasting, key=lambda each: each.samples, default=None)


def _figure(name: str, points: Readings) -> Figure:
    # A count is tested as if each were a page, since the estimator's least gain is in bytes.
    scale = thresholds.PAGE_BYTES * (thresholds.FEW_THREADS if name == "threads" else 1)
    scale = scale if name in COUNTS else 1
    times, values = [time for time, _ in points], [value * scale for _, value in points]
    trend = total_trend(times, values).scaled(1 / scale) if len(points) > 1 else NO_TREND
    is_growing = trend.is_established() and not trend.is_paused
    return Figure(
        name, points[0][1], points[-1][1], trend.rate, (trend.low, trend.high), is_growing
    )


def _judged(figure: Figure, readings: JvmReadings) -> Iterator[JudgedFigure]:
    gained, is_long = figure.last - figure.first, readings.seconds >= thresholds.JVM_CYCLE_SECONDS
    late = sum(time >= readings.seconds / 2 for time in readings.whole_collections)
    if figure.name == "threads":
        least, is_sure = thresholds.FEW_THREADS, gained > thresholds.LARGEST_POOL
    elif figure.name == "classes":
        least = thresholds.MOST_GENERATED_CLASSES
        is_sure = is_long and late >= _COLLECTIONS_TO_CLEAR
    elif figure.name.startswith(NMT):
        least, is_sure = thresholds.JVM_WARM_UP_BYTES, is_long
    else:
        least, is_sure = thresholds.NOTABLE_BYTES, late >= _COLLECTIONS_TO_CLEAR
    if gained >= least:
        reason = "tracked" if figure.name.startswith(NMT) else figure.name
        yield JudgedFigure(figure, "leak" if is_sure else "undecided", reason)


def _beyond_the_jvm(
    figures: dict[str, Figure], found: Sequence[JudgedFigure]
) -> list[JudgedFigure]:
    """Pages that the JVM has committed become resident at any time, so all of those may be it."""
    rss = figures.get("rss")
    if rss is None or not rss.growing or rss.last - rss.first < thresholds.NOTABLE_BYTES:
        return []
    tracked = [each for name, each in figures.items() if name.startswith(NMT)]
    own = tracked or [figures[n] for n in ("heap_committed", "direct_buffers") if n in figures]
    knows_heap = bool(tracked) or "heap_committed" in figures
    most = sum(each.last for each in own) + (0 if tracked else thresholds.JVM_SWING_BYTES)
    if knows_heap and rss.last - rss.first > most:
        return [JudgedFigure(rss, "leak", "outside")]
    return [] if found else [JudgedFigure(rss, "undecided", "resident")]
