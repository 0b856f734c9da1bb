"""Globs for the names of event types."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(type_name: str, patterns: Iterable[str]) -> bool:
    """Whether a glob fits a type's name, or the part of it after the last dot."""
    short_name = type_name.rpartition(".")[2]
    return any(fnmatchcase(type_name, each) or fnmatchcase(short_name, each) for each in patterns)


def listed(patterns: str | Iterable[str]) -> list[str]:
    """The globs in a text, or in several, with commas between them."""
    texts = [patterns] if isinstance(patterns, str) else patterns
    return [each.strip() for text in texts for each in text.split(",") if each.strip()]
