"""Gathers what a recording says of its main jar, and of where classes were loaded from."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace

from jfr.events.java_code import ClassSource, MainJar
from jfr.model.processes import JavaCode

_LONGEST_MANIFEST = 1 << 20


def with_events(
    code: JavaCode, jars: Sequence[MainJar], sources: Sequence[ClassSource]
) -> JavaCode:
    if jars and not code.main_jar:
        code = replace(code, main_jar=jars[0].path, main_class=_main_class(jars[0]))
    if sources:
        new = {(each.name or "").replace("/", "."): each.path or "" for each in sources}
        code = replace(code, sources=tuple((dict(code.sources) | new).items()))
    return code


def _main_class(jar: MainJar) -> str | None:
    try:
        data = bytes.fromhex(jar.manifest or "")
        if jar.isDeflated:
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, _LONGEST_MANIFEST)
    except (ValueError, zlib.error):
        return None
    # A line that begins with a space goes on from the one before, even within a character.
    text = re.sub(rb"\r\n?", b"\n", data).replace(b"\n ", b"").decode(errors="replace")
    # Spring Boot's Main-Class is its own launcher.
    for key in ("Start-Class", "Main-Class"):
        if found := re.search(rf"^{key}: *(\S+)", text, re.MULTILINE | re.IGNORECASE):
            return found[1].replace("/", ".")
    return None
