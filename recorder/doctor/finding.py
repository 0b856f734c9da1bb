"""One result of a check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from recorder.errors import RecorderError


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "problem"]
    """A problem means that attach will fail."""
    topic: str
    message: str


def checked(topic: str, check: Callable[[], str]) -> Finding:
    """What the check returns, or the very error that attach would give."""
    try:
        return Finding("ok", topic, check())
    except RecorderError as error:
        return Finding("problem", topic, str(error))
