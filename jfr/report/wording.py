"""Makes figures readable, and text from a recording safe to show."""

from __future__ import annotations

from jfr.analysis.units import duration, plural, rate, size
from jfr.format.text import printable

__all__ = ["duration", "plural", "printable", "rate", "size"]
