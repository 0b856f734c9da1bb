"""Sizes, times and rates as types of command-line options."""

from __future__ import annotations

from typing import Any

import click

from jfr.errors import UsageError
from jfr.quantities import parse_rate, parse_size, parse_time


class _Size(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return parse_size(str(value))
        except UsageError as error:
            self.fail(str(error), param, ctx)


class _Time(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "time"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            return parse_time(str(value))
        except UsageError:
            self.fail(
                f"{value!r} is no time since the recording began; write one like 30s or 1h15m",
                param,
                ctx,
            )


class _Rate(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "size/time"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            return parse_rate(str(value))
        except UsageError as error:
            self.fail(str(error), param, ctx)


SIZE, TIME, RATE = _Size(), _Time(), _Rate()
