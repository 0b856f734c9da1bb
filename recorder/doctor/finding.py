"""One result of a check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from recorder.errors import RecorderError


@dataclass(frozen=True)
class Check:
    level: Literal["ok", "note", "problem"]
    """A problem means that attach will fail."""
    topic: str
    message: str


def checked(topic: str, check: Callable[[], str]) -> Check:
    """What the check returns, or the very error that attach would give."""
    try:
        return Check("ok", topic, check())
    except RecorderError as error:
        return Check("problem", topic, str(error))
