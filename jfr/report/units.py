"""Sizes, times and counts as people read them."""

from __future__ import annotations

from collections.abc import Callable

_SIZE_UNITS = ("KiB", "MiB", "GiB", "TiB", "PiB", "EiB")


def size(amount: float) -> str:
    """`512 B`, `1.50 KiB`, `64.0 MiB`: three digits, in powers of 1024."""
    if abs(amount) < 1023.5:
        return f"{round(amount)} B"
    for unit in _SIZE_UNITS:
        amount /= 1024
        if abs(amount) < 1023.5 or unit == _SIZE_UNITS[-1]:
            break
    decimals = 2 if abs(amount) < 9.995 else 1 if abs(amount) < 99.95 else 0
    return f"{amount:.{decimals}f} {unit}"


def rate(bytes_per_second: float) -> str:
    """In the unit of time that gives a readable size."""
    if 0 < abs(bytes_per_second) < 1024:
        return f"{size(bytes_per_second * 3600)}/h"
    return f"{size(bytes_per_second)}/s"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    if seconds < 7200:
        return f"{seconds / 60:.1f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:.1f} days"


def formatter(unit: str) -> Callable[[float], str]:
    """For amounts in a profile's unit."""
    if unit in ("samples", "events"):
        return lambda count: plural(count, unit[:-1])
    return {"bytes": size, "nanoseconds": _waited}.get(unit, lambda count: f"{round(count):,}")


def signed(amount: float, words: Callable[[float], str] = size) -> str:
    return f"+{words(amount)}" if amount > 0 else words(amount)


def _waited(nanos: float) -> str:
    for unit, scale in (("ns", 1), ("µs", 1e3), ("ms", 1e6)):
        if abs(nanos) < 999.5 * scale:
            return f"{nanos / scale:.3g} {unit}"
    return "-" * (nanos < 0) + duration(abs(nanos) / 1e9)


def plural(count: float, noun: str) -> str:
    whole = round(count)
    return f"{whole:,} {noun if whole == 1 else plural_of(noun)}"


def plural_of(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")
