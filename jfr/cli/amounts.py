"""Sizes and times as they are typed on the command line."""

from __future__ import annotations

import re
from typing import Any

import click

_NUMBER = r"(\d{1,20}(?:\.\d*)?|\.\d+) *"
_SIZE = re.compile(rf"{_NUMBER}(?:([kmgt])(?:i?b)?|b?)", re.IGNORECASE | re.ASCII)
_TIME_PART = re.compile(rf"{_NUMBER}(ms|s|min|m|h|d|$) *", re.IGNORECASE | re.ASCII)
_SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}


class _Size(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = _SIZE.fullmatch(str(value).strip())
        if not match:
            self.fail(f"{value!r} is no size; write one like 4096, 512k or 1.5g", param, ctx)
        number = int(match[1]) if match[1].isdigit() else float(match[1])
        return round(number * (1 << 10 * " kmgt".index((match[2] or " ").lower())))


class _Time(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "time"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip()
        if not text or _TIME_PART.sub("", text):
            self.fail(
                f"{value!r} is no time since the recording began; write one like 30s or 1h15m",
                param,
                ctx,
            )
        return sum(float(n) * _SECONDS[unit.lower()] for n, unit in _TIME_PART.findall(text))


SIZE, TIME = _Size(), _Time()
