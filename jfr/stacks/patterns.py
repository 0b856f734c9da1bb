"""Frame patterns, for --include, --exclude and suppression files."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from jfr.errors import JfrError
from jfr.model.frames import NamedFrame, Stack
from jfr.stacks.frames import label

_LARGEST_FILE = 1 << 20
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_COMMENT = re.compile(r"(^|\s)#.*")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


class Patterns:
    """A pattern matches whole words anywhere in a frame; `*` is any text, `?` one character."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._expressions = {pattern: _compile(pattern) for pattern in patterns}
        self._matches: dict[NamedFrame, bool] = {}
        self.unused = dict.fromkeys(self._expressions)

    def __bool__(self) -> bool:
        return bool(self._expressions)

    def match(self, stack: Stack) -> bool:
        # Every frame is looked at, so that `unused` is right.
        return bool(self) and sum(map(self._match_frame, stack)) > 0

    def _match_frame(self, frame: NamedFrame) -> bool:
        matches = self._matches.get(frame)
        if matches is None:
            text = f"{label(frame, in_full=True)}\n{label(frame)}\n{frame.library or ''}"
            found = [each for each, regex in self._expressions.items() if regex.search(text)]
            for pattern in found:
                self.unused.pop(pattern, None)
            matches = self._matches[frame] = bool(found)
        return matches


def read_patterns(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """Read one pattern a line. Blank lines, and comments from `#` on, are left out."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise JfrError(f"cannot read the suppressions in {path}: {error.strerror}") from error
    text = unicodedata.normalize("NFC", _decode(data)).translate(_INVISIBLE)
    if len(data) > _LARGEST_FILE or _CONTROL.search(text) or text.startswith("{\\rtf"):
        raise JfrError(f"{path} is no list of suppressions: give plain text, one pattern a line")
    lines = (" ".join(_COMMENT.sub("", line).split()) for line in text.splitlines())
    return tuple(line for line in lines if line)


def _decode(data: bytes) -> str:
    # Detectors that go by statistics misread short lists, even plain ASCII such as "?\nab".
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252" if encoding == "utf-8" else encoding, "replace")


def _compile(pattern: str) -> re.Pattern[str]:
    pieces = [re.escape(piece).replace(r"\?", ".") for piece in pattern.split("*")]
    if re.match(r"\w", pattern):
        pieces[0] = rf"(?<!\w){pieces[0]}"
    if re.search(r"\w$", pattern):
        pieces[-1] += r"(?!\w)"
    pieces = [piece for piece in pieces if piece]
    # The first fit of each piece is as good as any later one. Matching it in a lookahead, which
    # never backtracks, keeps a pattern with many stars from taking for ever.
    steps = (rf"(?=(?P<p{index}>.*?{piece}))(?P=p{index})" for index, piece in enumerate(pieces))
    return re.compile("^" + "".join(steps), re.MULTILINE)
