"""What a profile counts. In its report, every figure that is named for bytes is in its unit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

ProfileUnit = Literal["bytes", "nanoseconds", "samples", "events", "count"]


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    """`cpu`, `wall`, `alloc`, `lock`, `live`, or an event type with its field."""
    unit: ProfileUnit
    events: tuple[str, ...]
    """The types that it is made from."""
