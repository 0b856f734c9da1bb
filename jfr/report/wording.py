"""Makes figures readable, and text from a recording safe to show."""

from __future__ import annotations

from jfr.analysis.units import duration, plural, rate, size

__all__ = ["duration", "plural", "printable", "rate", "size"]


def printable(text: str) -> str:
    """Escape what could steer a terminal, break a line or reorder text, and lone surrogates."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
