"""datetime and timedelta with the nanoseconds that a recording has and they lack."""

from __future__ import annotations

from collections.abc import Callable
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

    __slots__ = ("__dict__", "__weakref__", "_nanosecond")

    @classmethod
    def from_nanos(cls, epoch_nanos: int) -> Instant:
        """Raises OverflowError outside the years 1 to 9999."""
        seconds, nanos = divmod(epoch_nanos, 1_000_000_000)
        state = _pickled_second(seconds) + (nanos // 1000).to_bytes(3, "big")
        instant = cls(state, _UTC)  # type: ignore[arg-type, call-arg]
        instant._nanosecond = nanos % 1000
        return instant

    @property
    def nanosecond(self) -> int:
        """Those beyond the microsecond."""
        return getattr(self, "_nanosecond", 0)

    @nanosecond.setter
    def nanosecond(self, nanos: int) -> None:
        self._nanosecond = nanos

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


def instant_maker(to_nanos: Callable[[int], int]) -> Callable[[int], Instant | None]:
    """As `Instant.from_nanos`, for stored times, which mostly share their second with the last."""
    latest = 0, 0, b""

    def instant(stored: int) -> Instant | None:
        nonlocal latest
        if stored == NO_VALUE:
            return None
        nanos = to_nanos(stored)
        begin, end, second = latest
        if not begin <= nanos < end:
            try:
                second = _pickled_second(nanos // 1_000_000_000)
            except OverflowError:
                return None
            begin = nanos - nanos % 1_000_000_000
            latest = begin, begin + 1_000_000_000, second
        nanos -= begin
        state = second + (nanos // 1000).to_bytes(3, "big")
        made = Instant(state, _UTC)  # type: ignore[arg-type, call-arg]
        made._nanosecond = nanos % 1000
        return made

    return instant


@lru_cache(maxsize=4096)
def _pickled_second(epoch_seconds: int) -> bytes:
    """Up to the microseconds. From its pickled state, a datetime is made in a third of the time."""
    moment = _EPOCH + timedelta(0, epoch_seconds)
    return bytes((*divmod(moment.year, 256), *moment.timetuple()[1:6]))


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
