"""Sizes and times as people type them. The agent's `quantity.c` takes the same spellings."""

from __future__ import annotations

import re

from jfr.errors import UsageError

_NUMBER = r"(\d{1,20}(?:\.\d*)?|\.\d+)[ \t\r\n]*"
_SIZE = re.compile(rf"{_NUMBER}(?:([kmgt])(?:i?b)?|b?)", re.IGNORECASE | re.ASCII)
_TIME_PART = re.compile(rf"{_NUMBER}(ms|sec|s|min|m|h|d|$)[ \t\r\n]*", re.IGNORECASE | re.ASCII)
_UNIT_WORD = re.compile(r"(sec(?=ond)|min(?=ute)|h(?=our|r)|d(?=ay))[a-z]*$", re.IGNORECASE)
_SECONDS = {"ms": 0.001, "": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}


def parse_size(text: str) -> int:
    """The bytes in `4096`, `512 k` or `.5MiB`. Units are powers of 1024."""
    match = _SIZE.fullmatch(text.strip())
    if not match:
        raise UsageError(f"{text!r} is no size; write one like 4096, 512k or 1.5g")
    number = int(match[1]) if match[1].isdigit() else float(match[1])
    return round(number * (1 << 10 * " kmgt".index((match[2] or " ").lower())))


def parse_rate(text: str) -> float:
    """The bytes a second in `100k/s`, `1 GiB/day` or `50m/10min`."""
    amount, _, time = text.partition("/")
    unit = _UNIT_WORD.sub(lambda word: word[1], time.strip())
    try:
        return parse_size(amount) / parse_time(unit if unit[:1] in "0123456789." else f"1{unit}")
    except (UsageError, ZeroDivisionError):
        raise UsageError(f"{text!r} is no rate; write one like 100k/s or 50m/h") from None


def parse_time(text: str) -> float:
    """The seconds in `90`, `500ms` or `1h 15m`."""
    parts = text.strip()
    if not parts or _TIME_PART.sub("", parts):
        raise UsageError(f"{text!r} is no time; write one like 30s or 1h15m")
    return sum(float(n) * _SECONDS[unit.lower()] for n, unit in _TIME_PART.findall(parts))
