"""Puts the class that the probes in Java's pools call into a header of the agent's."""

import re

from tools import ROOT

CLASS = ROOT / "recorder" / "java" / "pools" / "java" / "lang" / "JfrRecorderPools1.class"
# A text in the constant pool: a tag, its length, and a name or descriptor.
_UNSAFE = re.compile(rb"\x01\x00.((?:\(\))?L?)sun/misc/Unsafe(;?)", re.DOTALL)


def header() -> str:
    old = CLASS.read_bytes()
    arrays = {"helper_for_jdk_8": old, "helper_for_modules": _UNSAFE.sub(_internal_unsafe, old)}
    lines = [f"/* Generated from {CLASS.name} by tools/build/pool_helper.py. Do not edit. */"]
    for name, content in arrays.items():
        lines.append(f"static const unsigned char {name}[] = {{{','.join(map(str, content))}}};")
    return "\n".join(lines) + "\n"


def _internal_unsafe(match: re.Match[bytes]) -> bytes:
    """Code in the module java.base may not use sun.misc."""
    text = match[1] + b"jdk/internal/misc/Unsafe" + match[2]
    return b"\x01" + len(text).to_bytes(2, "big") + text
