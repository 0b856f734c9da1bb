"""datetime and timedelta with the nanoseconds that a recording has and they lack."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from functools import lru_cache
from typing import Any

_UTC = timezone.utc
_EPOCH = datetime(1970, 1, 1, tzinfo=_UTC)
_MICROSECOND = timedelta(microseconds=1)

#: What the JDK writes for a time or a span that has no value, and for a span without end.
NO_VALUE = -(1 << 63)
FOREVER = (1 << 63) - 1


class Instant(datetime):
    """A moment in UTC. Comparisons and arithmetic see only whole microseconds."""

    nanosecond = 0

    @classmethod
    def from_nanos(cls, epoch_nanos: int) -> Instant:
        """Raises OverflowError outside the years 1 to 9999."""
        nanos = epoch_nanos % 1_000_000_000
        year, month, day, hour, minute, second = _calendar(epoch_nanos // 1_000_000_000)
        instant = cls(year, month, day, hour, minute, second, nanos // 1000, _UTC)
        instant.nanosecond = nanos % 1000
        return instant

    @property
    def nanos(self) -> int:
        """Nanoseconds since 1970."""
        return epoch_nanos(self)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.from_nanos, (self.nanos,)


class Duration(timedelta):
    """A length of time. Comparisons and arithmetic see only whole microseconds."""

    nanosecond = 0

    @classmethod
    def from_nanos(cls, nanos: int) -> Duration:
        """Raises OverflowError beyond a billion days."""
        duration = cls(0, 0, nanos // 1000)
        duration.nanosecond = nanos % 1000
        return duration

    @property
    def nanos(self) -> int:
        return span_nanos(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_nanos, (self.nanos,)


@lru_cache(maxsize=4096)
def _calendar(epoch_seconds: int) -> tuple[int, int, int, int, int, int]:
    """Adding to a subclass of datetime is slow, and events come many to the second."""
    moment = _EPOCH + timedelta(0, epoch_seconds)
    return moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second


def epoch_nanos(moment: datetime) -> int:
    """A datetime without a time zone is local time, as elsewhere in Python."""
    aware = moment if moment.tzinfo else moment.astimezone()
    return datetime.__sub__(aware, _EPOCH) // _MICROSECOND * 1000 + getattr(moment, "nanosecond", 0)


def span_nanos(span: timedelta) -> int:
    return span // _MICROSECOND * 1000 + getattr(span, "nanosecond", 0)


def iso_instant(moment: Instant) -> str:
    """ISO 8601 with nine decimals, so that text order is time order."""
    whole = datetime.isoformat(moment, timespec="microseconds").removesuffix("+00:00")
    return f"{whole}{moment.nanosecond:03}Z"


def exact_nanos(span: timedelta) -> int:
    """Nanoseconds, with the JDK's number for a span without end."""
    return FOREVER if span == timedelta.max else span_nanos(span)
