"""Numbers the distinct strings, functions or frames of a profile as they first appear."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


class Numbering(dict[Key, int]):
    """Looking up a new key gives it the next number."""

    def __init__(self, first: int = 0) -> None:
        super().__init__()
        self._first = first

    def __missing__(self, key: Key) -> int:
        number = self[key] = self._first + len(self)
        return number
