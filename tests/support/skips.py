"""Skips, and the `--no-skips` option that turns those that an install would cure into failures."""

import shutil
from typing import NoReturn

import pytest

UNAVOIDABLE = "cannot run here: "


def require_program(name: str) -> str:
    """The path of a program, or a skip that names it."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def cannot_run_here(reason: str) -> NoReturn:
    """Skip for a reason that no install cures, such as a kernel without a feature."""
    pytest.skip(UNAVOIDABLE + reason)


def fail_avoidable_skip(report: pytest.TestReport | pytest.CollectReport) -> None:
    if report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2]
        if UNAVOIDABLE not in reason:
            report.outcome = "failed"
            report.longrepr = f"{reason} (--no-skips makes this a failure)"
