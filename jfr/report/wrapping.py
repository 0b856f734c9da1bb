"""Breaks a report's sentences into lines that are safe for a terminal."""

import re
import textwrap

from jfr.format.text import printable

_BEFORE_UNIT = re.compile(r"(?<=\d) (?=([KMGTP]iB|B|m?s|min|h)\b)")


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    # No printable text has a NUL, so one can hold a number and its unit together.
    lines = textwrap.wrap(
        _BEFORE_UNIT.sub("\0", printable(text)),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]
