"""Recordings with known answers, written from a script of allocations and frees."""

import itertools
import math
import random
from datetime import datetime, timezone
from pathlib import Path

import jfr
from jfr.events.allocation import Free, Malloc
from jfr.events.jdk import ActiveSetting
from jfr.events.recorder import RecordingEvent

KIB, MIB = 1 << 10, 1 << 20
START = datetime(2030, 1, 1, tzinfo=timezone.utc)


def ticks(seconds: float) -> int:
    return round(seconds * 1e9)


def stack(*frames: str) -> jfr.StackTrace:
    """`malloc`, then frames written `com.shop.Cart.add:12` or `libcart.so!cart_add`."""
    return jfr.StackTrace(tuple(map(_frame, ("libc.so.6!malloc", *frames))))


def _frame(text: str) -> jfr.Frame:
    if "!" in text:
        return jfr.Frame(*text.split("!"), type="Native", descriptor="()L;")
    name, _, line = text.partition(":")
    owner, _, method = name.rpartition(".")
    return jfr.Frame(owner, method, int(line or -1))


class Script:
    """Times are seconds. With an `interval`, allocations are sampled as the agent does it."""

    def __init__(self, seconds: float = 10, *, interval: int = 0, seed: int = 1) -> None:
        self.seconds = seconds
        self.interval = interval
        self.random = random.Random(seed)
        self.events: list = []
        self.settings = {"enabled": "true", "nativemem": str(interval), "nofree": "false"}
        self._addresses = itertools.count(0x7F00_0000_0000, 16)
        self._threads: dict[str, jfr.Thread] = {}

    def malloc(self, time, size, where, *, address=None, thread="main", weight=None) -> int | None:
        """The block's address, or None if it was not sampled. A given weight skips sampling."""
        if weight is None:
            chance = -math.expm1(-size / self.interval) if self.interval else 1
            if self.random.random() >= chance:
                return None
            weight = 1 / chance
        address = address or next(self._addresses)
        trace = stack(where) if isinstance(where, str) else where
        estimated = round(size * weight)
        self.add(Malloc(ticks(time), self.thread(thread), trace, address, size, weight, estimated))
        return address

    def free(self, time, address, *, thread="main") -> None:
        """A free after the recording's end, or of a block that was not sampled, is not written."""
        if address and time < self.seconds:
            self.add(Free(ticks(time), self.thread(thread), None, address))

    def add(self, event) -> None:
        self.events.append(event)

    def thread(self, name: str) -> jfr.Thread:
        number = len(self._threads) + 1
        return self._threads.setdefault(name, jfr.Thread(name, number, name, number))

    def every(self, step: float, begin: float = 0, end: float | None = None) -> list[float]:
        end = self.seconds if end is None else end
        return [begin + (index + 0.5) * step for index in range(int((end - begin) / step))]

    def write(self, path: Path, *, chunks=1, shuffle=False, pid=100, file_index=0, begin=0.0):
        """Write the events from `begin` on, in chunks of equal length."""
        ends = [ticks(begin + (self.seconds - begin) * (n + 1) / chunks) for n in range(chunks)]
        events = sorted(self.events, key=lambda event: event.startTime)
        with jfr.Writer(path, start=START, start_ticks=ticks(begin)) as writer:
            malloc = writer.type_id(Malloc)
            for first, end in itertools.pairwise([ticks(begin), *ends]):
                if first != ticks(begin):
                    writer.rotate()
                within = [event for event in events if first <= event.startTime < end]
                if shuffle:
                    self.random.shuffle(within)
                about = ("host", pid, 0, 0, "java Shop", "glibc", "1")
                within.append(RecordingEvent(end, f"id-{pid}", 1, file_index, *about))
                within += [ActiveSetting(end, malloc, *item) for item in self.settings.items()]
                for event in within:
                    writer.write(event)
        return path


def by_name(report) -> dict:
    """The sites by the name of the frame that called the allocator."""
    return {site.stack[1].name: site for site in report.sites}
