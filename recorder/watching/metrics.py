"""The watcher's state as Prometheus metrics. docs/containers.md says what each means."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from jfr.format.text import printable
from jfr.model.answer import Answer, GrowthStatus
from jfr.stacks.frames import label
from recorder.watching.watched import Watched
from recorder.watching.watcher import Watcher

_PREFIX = "jfr_recorder_"
_MOST_SITES = 5
_LONGEST_PLACE = 150

#: The help of each gauge of a JVM, and its labels beyond `pid` and `main`.
_GAUGES: dict[str, tuple[str, tuple[str, ...]]] = {
    "recording": ("1 while the JVM is recorded.", ()),
    "failing": ("1 if it should be recorded, and is not.", ()),
    "used_bytes": ("What counts against its limit.", ()),
    "limit_bytes": ("The memory limit of its container, or the machine's memory.", ()),
    "resident_bytes": ("Resident memory, by its owner.", ("part",)),
    "judged_timestamp_seconds": ("When its recording was last read.", ()),
    "status": ("1 for the answer: leak, no-leak or undecided.", ("status",)),
    "conclusive": ("0 where a longer recording may well give another answer.", ()),
    "growth_bytes_per_second": ("Resident growth that has no known bound.", ()),
    "time_to_limit_seconds": ("Until the limit is reached. Absent unless it will be.", ()),
    "site_growth_bytes_per_second": (
        "The growth of the first findings.",
        ("cause", "place", "status"),
    ),
}

_Row = tuple[str, tuple[str, ...], float]


class WatchCollector(Collector):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def collect(self) -> Iterable[Metric]:
        gauges = {
            name: GaugeMetricFamily(_PREFIX + name, text, labels=("pid", "main", *labels))
            for name, (text, labels) in _GAUGES.items()
        }
        for pid, jvm in self._watcher.jvms.items():
            for name, labels, value in _rows(jvm):
                gauges[name].add_metric((str(pid), printable(jvm.identity.main), *labels), value)
        yield from gauges.values()
        yield GaugeMetricFamily(
            f"{_PREFIX}disk_bytes", "The size of all recordings.", self._watcher.store.used
        )
        yield CounterMetricFamily(
            f"{_PREFIX}killed", "JVMs that were killed while recorded.", self._watcher.deaths
        )


def _rows(jvm: Watched) -> Iterator[_Row]:
    session, usage, report, judged_at = jvm.session, jvm.usage, jvm.report, jvm.judged_at
    yield "recording", (), session is not None
    yield "failing", (), session is None and jvm.next_attempt > 0
    if usage:
        yield "used_bytes", (), usage.used
        yield "limit_bytes", (), usage.limit
    if report and report.answer and judged_at:
        yield "judged_timestamp_seconds", (), judged_at
        for part in report.memory.parts if report.memory else ():
            yield "resident_bytes", (part.name,), part.bytes
        yield from _answer(report.answer)


def _answer(answer: Answer) -> Iterator[_Row]:
    for status in get_args(GrowthStatus):
        yield "status", (status,), status == answer.status
    yield "conclusive", (), answer.conclusive
    yield "growth_bytes_per_second", (), answer.bytes_per_second
    if answer.limit and answer.limit.seconds_left is not None:
        yield "time_to_limit_seconds", (), answer.limit.seconds_left
    rates: Counter[tuple[str, ...]] = Counter()
    for each in answer.findings[:_MOST_SITES]:
        place = printable(label(each.place))[-_LONGEST_PLACE:] if each.place else ""
        rates[each.cause, place, each.status] += round(each.bytes_per_second)
    for labels, rate in rates.items():
        yield "site_growth_bytes_per_second", labels, rate
